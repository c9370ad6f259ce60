//! Translates Jinja's expressions to Twig.

use crate::template::jinja::ast::{BinOp, BinOpKind, Call, CallArg, Expr, Slice, UnaryOpKind};

use super::output::attribute;
use super::plain_text::jinja_attribute;
use super::statements::Translator;
use super::twig_code::{Presence, TwigCode, Type, not_in_twig};
use crate::prompt::Argument;
use crate::template::cms;
use crate::template::error::Result;
use crate::template::jinja;

/// Some operands are written twice, so without a limit the code could double at each level.
const MAX_CODE_BYTES: usize = 1 << 16;

/// `collection.object` for `cms.collection.object`.
fn cms_path(expression: &Expr) -> Option<String> {
    match expression {
        Expr::GetAttr(read) if matches!(&read.expr, Expr::Var(it) if it.id == "cms") => {
            Some(read.name.into())
        }
        Expr::GetAttr(read) => Some(format!("{}.{}", cms_path(&read.expr)?, read.name)),
        _ => None,
    }
}

fn negated(value: &TwigCode) -> TwigCode {
    TwigCode::boolean(format!("not {}", value.operand()))
}

impl Translator<'_> {
    pub fn value(&mut self, expression: &Expr) -> Result<TwigCode> {
        let value = self
            .translate_value(expression)
            .and_then(|value| match value.code.len() {
                ..MAX_CODE_BYTES => Ok(value),
                _ => Err(not_in_twig("an expression this long")),
            });
        value.map_err(|fault| fault.at(jinja::bytes(expression.span())))
    }

    /// Code that is true exactly when the Jinja is. Its value may differ.
    pub fn condition(&mut self, expression: &Expr) -> Result<TwigCode> {
        match expression {
            Expr::BinOp(both) if matches!(both.op, BinOpKind::ScAnd | BinOpKind::ScOr) => {
                let is_and = matches!(both.op, BinOpKind::ScAnd);
                let operator = if is_and { "and" } else { "or" };
                let left = self.condition(&both.left)?.operand();
                let right = self.condition(&both.right)?.operand();
                Ok(TwigCode::boolean(format!("{left} {operator} {right}")))
            }
            _ => self.value(expression)?.into_condition(),
        }
    }

    pub fn positional(&mut self, arguments: &[CallArg]) -> Result<Vec<TwigCode>> {
        let value = |argument: &CallArg| match argument {
            CallArg::Pos(value) => self.value(value),
            _ => Err(not_in_twig("a named argument")),
        };
        arguments.iter().map(value).collect()
    }

    fn translate_value(&mut self, expression: &Expr) -> Result<TwigCode> {
        if let Some(constant) = expression.as_const() {
            return TwigCode::constant(&constant);
        }
        match cms_path(expression).as_deref() {
            Some("collections") => return Ok(TwigCode::atom("cms.collections", Type::List)),
            Some("env") => return Ok(TwigCode::unknown("cms.env")),
            _ => {}
        }
        if let Some((subject, name)) = jinja_attribute(expression) {
            return self.attribute(subject, name);
        }
        match expression {
            Expr::Var(variable) => match self.variables.get(variable.id) {
                Some(known) if !known.code.is_empty() => Ok(known.clone()),
                _ => Err(not_in_twig("a variable that may not be set here")),
            },
            Expr::UnaryOp(unary) if matches!(unary.op, UnaryOpKind::Not) => {
                Ok(negated(&self.condition(&unary.expr)?))
            }
            Expr::BinOp(binary) => self.binary(binary),
            Expr::IfExpr(choice) => {
                let then = self.value(&choice.true_expr)?;
                let otherwise = match &choice.false_expr {
                    Some(otherwise) => self.value(otherwise)?,
                    None => TwigCode::atom("null", then.kind).with_presence(Presence::UnlessNull),
                };
                let condition = self.condition(&choice.test_expr)?;
                Ok(TwigCode::conditional(&condition, &then, &otherwise))
            }
            Expr::Test(test) if matches!(test.name, "defined" | "undefined") => {
                let is_defined = self.value(&test.expr)?.is_defined()?;
                Ok(match test.name {
                    "defined" => is_defined,
                    _ => negated(&is_defined),
                })
            }
            Expr::Test(test) => self.test(test),
            Expr::Filter(filter) => self.filter(filter),
            Expr::Call(call) => self.call(call),
            Expr::Slice(slice) => self.slice(slice),
            Expr::List(list) => {
                let items = list.items.iter().map(|item| self.value(item));
                Ok(TwigCode::list(&items.collect::<Result<Vec<_>>>()?))
            }
            Expr::Map(map) => {
                let entries = map.keys.iter().zip(&map.values);
                let entries = entries
                    .map(|(key, item)| Ok((key.as_const().unwrap_or_default(), self.value(item)?)));
                TwigCode::map(&entries.collect::<Result<Vec<_>>>()?)
            }
            _ => Err(not_in_twig(&format!("this {}", expression.description()))),
        }
    }

    fn attribute(&mut self, subject: &Expr, name: &str) -> Result<TwigCode> {
        if matches!(subject, Expr::Var(variable) if variable.id == "args") {
            let declared = self.arguments.iter().find(|argument| argument.name == name);
            return TwigCode::argument(declared.unwrap_or(&Argument::new(name)));
        }
        let subject = self.value(subject)?;
        let code = attribute(&subject.operand(), name);
        match (subject.kind, name) {
            (Type::Loop, _) if subject.code != "loop" => Err(not_in_twig("a stored `loop`")),
            (Type::Loop, "index" | "index0" | "revindex" | "revindex0" | "length") => {
                Ok(TwigCode::atom(code, Type::Count))
            }
            (Type::Loop, "first" | "last") => Ok(TwigCode::atom(code, Type::Boolean)),
            (Type::Unknown, _) if name.parse::<i64>().is_err() => {
                Ok(TwigCode::atom(code, Type::Unknown).with_presence(Presence::AsAttribute))
            }
            _ => Err(not_in_twig("this attribute")),
        }
    }

    fn call(&mut self, call: &Call) -> Result<TwigCode> {
        let known = cms_path(&call.expr).and_then(|path| cms::find(&path));
        let path = known.ok_or_else(|| not_in_twig("this call"))?.path;
        let arguments = self.positional(&call.args)?;
        let code = format!("cms.{path}({})", TwigCode::comma_separated(&arguments));
        Ok(match path {
            "collection.objectCount" => TwigCode::atom(code, Type::Count),
            "config" | "env" => TwigCode::unknown(code),
            "collection.objectUrl" | "collection.canonicalObjectUrl" => {
                TwigCode::atom(code, Type::Text)
            }
            "object" | "collection.object" | "collection.get" | "collection.byCategory" => {
                TwigCode::atom(code, Type::Unknown)
            }
            _ => TwigCode::atom(code, Type::List),
        })
    }

    fn slice(&mut self, slice: &Slice) -> Result<TwigCode> {
        let subject = self.value(&slice.expr)?;
        let mut bound =
            |end: &Option<Expr>| match end.as_ref().map(|end| self.value(end)).transpose()? {
                Some(end) if !end.is_always(Type::Count) => {
                    Err(not_in_twig("a slice whose ends may be negative"))
                }
                end => Ok(end.map(|end| end.operand())),
            };
        let (start, stop) = (bound(&slice.start)?, bound(&slice.stop)?);
        let slices_the_same = matches!(subject.kind, Type::Text | Type::TextList | Type::List);
        if !slices_the_same || subject.presence != Presence::Always || slice.step.is_some() {
            return Err(not_in_twig("this slice"));
        }
        let head = stop.map_or(String::new(), |stop| format!("[:{stop}]"));
        let tail = start.map_or(String::new(), |start| format!("[{start}:]"));
        let code = format!("{}{head}{tail}", subject.operand());
        Ok(TwigCode::atom(code, subject.kind))
    }

    fn binary(&mut self, binary: &BinOp) -> Result<TwigCode> {
        use BinOpKind::{Add, Concat, Eq, Gt, Gte, In, Lt, Lte, Ne, Rem, ScAnd, ScOr, Sub};
        use Type::{Boolean, Count, Integer, Text};
        let (left, right) = (self.value(&binary.left)?, self.value(&binary.right)?);
        let (a, b) = (left.operand(), right.operand());
        let both_are = |kind| left.is_always(kind) && right.is_always(kind);
        let are_integers = left.kind.is_integer() && right.kind.is_integer();
        let are_defined = left.presence.or(right.presence) == Presence::Always;
        let is_strict = left.is_always(Type::Text) && right.kind.or(Type::Unknown) == Type::Unknown
            || right.is_always(Type::Text) && left.kind.or(Type::Unknown) == Type::Unknown
            || are_integers
            || left.kind == right.kind && matches!(left.kind, Type::Text | Type::Boolean);
        let (code, kind) = match binary.op {
            ScOr | ScAnd => {
                let test = left.clone().into_condition()?;
                return Ok(match binary.op {
                    ScOr => TwigCode::conditional(&test, &left, &right),
                    _ => TwigCode::conditional(&test, &right, &left),
                });
            }
            Concat => {
                let left = left.printed(&mut self.helpers)?.operand();
                let right = right.printed(&mut self.helpers)?.operand();
                (format!("{left} ~ {right}"), Text)
            }
            Add if both_are(Text) => (format!("{a} ~ {b}"), Text),
            Add if both_are(Count) => (format!("{a} + {b}"), Integer),
            Sub if both_are(Count) => (format!("{a} - {b}"), Integer),
            Rem if both_are(Count) => (format!("{a} % {b}"), Count),
            Eq if is_strict => (format!("{a} is same as({})", right.code), Boolean),
            Ne if is_strict => (format!("{a} is not same as({})", right.code), Boolean),
            Lt if are_integers && are_defined => (format!("{a} < {b}"), Boolean),
            Lte if are_integers && are_defined => (format!("{a} <= {b}"), Boolean),
            Gt if are_integers && are_defined => (format!("{a} > {b}"), Boolean),
            Gte if are_integers && are_defined => (format!("{a} >= {b}"), Boolean),
            In if left.is_always(Text) && right.kind == Text => (format!("{a} in {b}"), Boolean),
            In if left.kind == Text && right.kind == Type::TextList
                || left.is_always(Text) && matches!(right.kind, Type::List | Type::Unknown) =>
            {
                let items = right.items("_item", &mut self.helpers)?.0.operand();
                let test = format!("_item is same as({})", left.code);
                (format!("{items} has some _item => {test}"), Boolean)
            }
            _ => return Err(not_in_twig("this operator on such values")),
        };
        Ok(TwigCode::compound(code, kind))
    }
}
