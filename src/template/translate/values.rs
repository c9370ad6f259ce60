//! Jinja's expressions as Twig.

use crate::template::jinja::ast::{BinOp, BinOpKind, Call, CallArg, Expr, Slice, UnaryOpKind};

use super::attribute;
use super::from_jinja::Translator;
use super::pieces::jinja_attribute;
use super::typed::{Presence, Type, Typed, refuse};
use crate::prompt::Argument;
use crate::template::cms;
use crate::template::error::Outcome;
use crate::template::jinja;

/// Some operands are written twice, which could double a text at each level.
const LONGEST: usize = 1 << 16;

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

fn negated(value: &Typed) -> Typed {
    Typed::loose(format!("not {}", value.operand()), Type::Boolean)
}

impl Translator<'_> {
    pub fn value(&mut self, expression: &Expr) -> Outcome<Typed> {
        let value = self
            .unchecked(expression)
            .and_then(|value| match value.code.len() {
                ..LONGEST => Ok(value),
                _ => Err(refuse("an expression this long")),
            });
        value.map_err(|fault| fault.at(jinja::bytes(expression.span())))
    }

    /// Only the truth of the result is Jinja's.
    pub fn condition(&mut self, expression: &Expr) -> Outcome<Typed> {
        match expression {
            Expr::BinOp(both) if matches!(both.op, BinOpKind::ScAnd | BinOpKind::ScOr) => {
                let word = if matches!(both.op, BinOpKind::ScAnd) {
                    "and"
                } else {
                    "or"
                };
                let (left, right) = (self.condition(&both.left)?, self.condition(&both.right)?);
                Ok(Typed::loose(
                    format!("{} {word} {}", left.operand(), right.operand()),
                    Type::Boolean,
                ))
            }
            _ => self.value(expression)?.truth(),
        }
    }

    pub fn positional(&mut self, arguments: &[CallArg]) -> Outcome<Vec<Typed>> {
        let value = |argument: &CallArg| match argument {
            CallArg::Pos(value) => self.value(value),
            _ => Err(refuse("a named argument")),
        };
        arguments.iter().map(value).collect()
    }

    fn unchecked(&mut self, expression: &Expr) -> Outcome<Typed> {
        if let Some(constant) = expression.as_const() {
            return Typed::constant(&constant);
        }
        match cms_path(expression).as_deref() {
            Some("collections") => return Ok(Typed::tight("cms.collections", Type::List)),
            Some("env") => {
                return Ok(Typed::tight("cms.env", Type::Unknown).present(Presence::Unknown));
            }
            _ => {}
        }
        if let Some((subject, name)) = jinja_attribute(expression) {
            return self.attribute(subject, name);
        }
        match expression {
            Expr::Var(variable) => {
                let known = self
                    .variables
                    .get(variable.id)
                    .filter(|known| !known.code.is_empty());
                known
                    .cloned()
                    .ok_or_else(|| refuse("a variable that may not be set here"))
            }
            Expr::UnaryOp(unary) if matches!(unary.op, UnaryOpKind::Not) => {
                Ok(negated(&self.condition(&unary.expr)?))
            }
            Expr::BinOp(binary) => self.binary(binary),
            Expr::IfExpr(choice) => {
                let then = self.value(&choice.true_expr)?;
                let otherwise = match &choice.false_expr {
                    Some(otherwise) => self.value(otherwise)?,
                    None => Typed::tight("null", then.kind).present(Presence::UnlessNull),
                };
                Ok(Typed::choice(
                    &self.condition(&choice.test_expr)?,
                    &then,
                    &otherwise,
                ))
            }
            Expr::Test(test) if matches!(test.name, "defined" | "undefined") => {
                let is_defined = self.value(&test.expr)?.is_defined()?;
                Ok(if test.name == "defined" {
                    is_defined
                } else {
                    negated(&is_defined)
                })
            }
            Expr::Test(test) => self.test(test),
            Expr::Filter(filter) => self.filter(filter),
            Expr::Call(call) => self.call(call),
            Expr::Slice(slice) => self.slice(slice),
            Expr::List(list) => {
                let items = list.items.iter().map(|item| self.value(item));
                Ok(Typed::list(&items.collect::<Outcome<Vec<_>>>()?))
            }
            Expr::Map(map) => {
                let entries = map.keys.iter().zip(&map.values);
                let entries = entries
                    .map(|(key, item)| Ok((key.as_const().unwrap_or_default(), self.value(item)?)));
                Typed::map(&entries.collect::<Outcome<Vec<_>>>()?)
            }
            _ => Err(refuse(&format!("this {}", expression.description()))),
        }
    }

    fn attribute(&mut self, subject: &Expr, name: &str) -> Outcome<Typed> {
        if matches!(subject, Expr::Var(variable) if variable.id == "args") {
            let declared = self.arguments.iter().find(|argument| argument.name == name);
            return Typed::argument(declared.unwrap_or(&Argument::new(name)));
        }
        let subject = self.value(subject)?;
        let code = attribute(&subject.operand(), name);
        match (subject.kind, name) {
            (Type::Loop, _) if subject.code != "loop" => Err(refuse("a stored `loop`")),
            (Type::Loop, "index" | "index0" | "revindex" | "revindex0" | "length") => {
                Ok(Typed::tight(code, Type::Count))
            }
            (Type::Loop, "first" | "last") => Ok(Typed::tight(code, Type::Boolean)),
            (Type::Unknown, _) if name.parse::<i64>().is_err() => {
                Ok(Typed::tight(code, Type::Unknown).present(Presence::AsAttribute))
            }
            _ => Err(refuse("this attribute")),
        }
    }

    fn call(&mut self, call: &Call) -> Outcome<Typed> {
        let known = cms_path(&call.expr).and_then(|path| cms::find(&path));
        let path = known.ok_or_else(|| refuse("this call"))?.path;
        let arguments = self.positional(&call.args)?;
        let codes: Vec<&str> = arguments.iter().map(|argument| &*argument.code).collect();
        let code = format!("cms.{path}({})", codes.join(", "));
        Ok(match path {
            "collection.objectCount" => Typed::tight(code, Type::Count),
            "config" | "env" => Typed::tight(code, Type::Unknown).present(Presence::Unknown),
            "collection.objectUrl" | "collection.canonicalObjectUrl" => {
                Typed::tight(code, Type::Text)
            }
            "object" | "collection.object" | "collection.get" | "collection.byCategory" => {
                Typed::tight(code, Type::Unknown)
            }
            _ => Typed::tight(code, Type::List),
        })
    }

    fn slice(&mut self, slice: &Slice) -> Outcome<Typed> {
        let subject = self.value(&slice.expr)?;
        let mut bound =
            |end: &Option<Expr>| match end.as_ref().map(|end| self.value(end)).transpose()? {
                Some(end) if end.kind != Type::Count || end.presence != Presence::Always => {
                    Err(refuse("a slice whose ends may be negative"))
                }
                end => Ok(end.map(|end| end.operand())),
            };
        let (start, stop) = (bound(&slice.start)?, bound(&slice.stop)?);
        let is_sliced_alike = matches!(subject.kind, Type::Text | Type::Texts | Type::List);
        if !is_sliced_alike || subject.presence != Presence::Always || slice.step.is_some() {
            return Err(refuse("this slice"));
        }
        let head = stop.map_or(String::new(), |stop| format!("[:{stop}]"));
        let tail = start.map_or(String::new(), |start| format!("[{start}:]"));
        Ok(Typed::tight(
            format!("{}{head}{tail}", subject.operand()),
            subject.kind,
        ))
    }

    fn binary(&mut self, binary: &BinOp) -> Outcome<Typed> {
        use BinOpKind::{Add, Concat, Eq, Gt, Gte, In, Lt, Lte, Ne, Rem, ScAnd, ScOr, Sub};
        let (left, right) = (self.value(&binary.left)?, self.value(&binary.right)?);
        let (a, b) = (left.operand(), right.operand());
        let is_sure = |side: &Typed, kind| side.kind == kind && side.presence == Presence::Always;
        let are = |kind| is_sure(&left, kind) && is_sure(&right, kind);
        let are_integers = left.kind.is_integer() && right.kind.is_integer();
        let are_sure = left.presence.or(right.presence) == Presence::Always;
        let is_strict = is_sure(&left, Type::Text) && right.kind.or(Type::Unknown) == Type::Unknown
            || is_sure(&right, Type::Text) && left.kind.or(Type::Unknown) == Type::Unknown
            || are_integers
            || left.kind == right.kind && matches!(left.kind, Type::Text | Type::Boolean);
        let flag = |code| Ok(Typed::loose(code, Type::Boolean));
        match binary.op {
            ScOr => Ok(Typed::choice(&left.clone().truth()?, &left, &right)),
            ScAnd => Ok(Typed::choice(&left.clone().truth()?, &right, &left)),
            Concat => {
                let (left, right) = (
                    left.printed(&mut self.helpers)?,
                    right.printed(&mut self.helpers)?,
                );
                Ok(Typed::loose(
                    format!("{} ~ {}", left.operand(), right.operand()),
                    Type::Text,
                ))
            }
            Add if are(Type::Text) => Ok(Typed::loose(format!("{a} ~ {b}"), Type::Text)),
            Add if are(Type::Count) => Ok(Typed::loose(format!("{a} + {b}"), Type::Integer)),
            Sub if are(Type::Count) => Ok(Typed::loose(format!("{a} - {b}"), Type::Integer)),
            Rem if are(Type::Count) => Ok(Typed::loose(format!("{a} % {b}"), Type::Count)),
            Eq if is_strict => flag(format!("{a} is same as({})", right.code)),
            Ne if is_strict => flag(format!("{a} is not same as({})", right.code)),
            Lt if are_integers && are_sure => flag(format!("{a} < {b}")),
            Lte if are_integers && are_sure => flag(format!("{a} <= {b}")),
            Gt if are_integers && are_sure => flag(format!("{a} > {b}")),
            Gte if are_integers && are_sure => flag(format!("{a} >= {b}")),
            In if is_sure(&left, Type::Text) && right.kind == Type::Text => {
                flag(format!("{a} in {b}"))
            }
            In if left.kind == Type::Text && right.kind == Type::Texts
                || is_sure(&left, Type::Text)
                    && matches!(right.kind, Type::List | Type::Unknown) =>
            {
                let (items, _) = right.items("_item", &mut self.helpers)?;
                flag(format!(
                    "{} has some _item => _item is same as({})",
                    items.operand(),
                    left.code
                ))
            }
            _ => Err(refuse("this operator on such values")),
        }
    }
}
