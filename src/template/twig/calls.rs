//! Parses what follows a value: attributes, slices, filters and tests, and the arguments of calls.

use minijinja::Value;

use super::expressions::{check_definable, constant};
use super::parser::Parser;
use super::tree::{Arrow, Bindings, Call, Expr, Include, Kind, MacroName, Name, Operator};
use crate::diagnostic::MAX_FINDINGS;
use crate::template::builtins::{self, AS_HTML, Builtin, FILTERS, FUNCTIONS, SLICE, TESTS};
use crate::template::error::{BoxedError, Result, syntax_error, unknown_name};
use crate::template::jinja::natives::{self, Native};
use crate::template::lexer::{self, Lexeme};

enum Argument {
    Value(Expr),
    Arrow(Arrow),
}

type CallArguments<'s> = Vec<(Option<&'s str>, Argument)>;

fn find(
    what: &str,
    name: Lexeme,
    table: &'static [Builtin],
    jinja_names: &[Native],
) -> Result<&'static Builtin> {
    builtins::find(table, name.text).ok_or_else(|| {
        let fault = unknown_name(what, name.text);
        let fault = match jinja_names.iter().any(|native| native.name() == name.text) {
            true => fault.hint("that is Jinja, not Twig"),
            false => fault,
        };
        let known = table.iter().map(|builtin| builtin.name);
        fault.suggest(name.text, known).at(name.range())
    })
}

/// Whether Twig can tell, without running it, that a value is HTML already.
fn is_html(value: &Expr) -> bool {
    match &value.kind {
        Kind::Constant(_) | Kind::Macro(..) | Kind::Include(_) => true,
        Kind::Conditional(all) => all[1..].iter().all(is_html),
        Kind::Binary(Operator::Elvis | Operator::Coalesce, both) => both.iter().all(is_html),
        Kind::Call(call) => match (call.builtin.name, &*call.arguments) {
            ("e" | "escape", [_, strategy]) => {
                matches!(strategy.as_text(), Some("html" | "html_attr"))
            }
            (name, _) => matches!(
                name,
                "e" | "escape" | "raw" | "nl2br" | "spaceless" | "source"
            ),
        },
        _ => false,
    }
}

impl<'s> Parser<'s> {
    pub fn postfix(&mut self, start: usize, mut value: Expr) -> Result<Expr> {
        loop {
            value = if self.eat(".") {
                self.attribute(start, value)?
            } else if self.eat("[") {
                self.nested(|parser| parser.subscript(start, value))?
            } else if self.eat("|") {
                self.filter(value)?
            } else {
                return Ok(value);
            };
        }
    }

    fn attribute(&mut self, start: usize, subject: Expr) -> Result<Expr> {
        let name = match self.peek(0).kind {
            lexer::Kind::Number => self.next(),
            _ => self.name()?,
        };
        self.parents += usize::from(name.text == "parent");
        let arguments = match self.eat("(") {
            true => Some(self.items(")", Self::item)?.into()),
            false => None,
        };
        let macro_source = match &subject.kind {
            Kind::Variable(own) if &**own == "_self" => Some(None),
            Kind::Variable(alias) => self.imported(|imports| imports.partials.get(&**alias)),
            _ => None,
        };
        let kind = match (macro_source, arguments) {
            (Some(partial), arguments) => {
                let name = name.text.to_ascii_lowercase();
                Kind::Macro(
                    Box::new(MacroName { partial, name }),
                    arguments.unwrap_or_default(),
                )
            }
            (None, Some(arguments)) => Kind::Method(Box::new(subject), name.text.into(), arguments),
            (None, None) => Kind::Attribute(Box::new([subject, constant(name)?])),
        };
        self.finish(start, kind)
    }

    fn subscript(&mut self, start: usize, subject: Expr) -> Result<Expr> {
        let first = match self.peek(0).is(":") {
            true => Expr::constant(0, self.peek(0).range()),
            false => self.expression()?,
        };
        if !self.eat(":") {
            self.expect("]")?;
            return self.finish(start, Kind::Attribute(Box::new([subject, first])));
        }
        let mut given = vec![(None, Argument::Value(first))];
        if !self.peek(0).is("]") {
            given.push((None, Argument::Value(self.expression()?)));
        }
        self.expect("]")?;
        self.call(start, &SLICE, Some(subject), given)
    }

    pub fn filter(&mut self, subject: Expr) -> Result<Expr> {
        let name = self.name()?;
        let builtin = match find("filter", name, FILTERS, natives::FILTERS) {
            Ok(builtin) => builtin,
            Err(error) => return self.unknown_call(error, name, Some(subject)),
        };
        let given = match self.eat("(") {
            true => self.arguments()?,
            false => Vec::new(),
        };
        // These two escape what they are given, even where escaping is off.
        let subject = match matches!(builtin.name, "nl2br" | "spaceless") && !is_html(&subject) {
            true => self.call(name.start, &AS_HTML, Some(subject), Vec::new())?,
            false => subject,
        };
        self.call(name.start, builtin, Some(subject), given)
    }

    pub fn test(&mut self, start: usize, subject: Expr, negated: bool) -> Result<Expr> {
        let mut name = self.name()?;
        for (first, second, both) in [
            ("same", "as", "same as"),
            ("divisible", "by", "divisible by"),
        ] {
            if name.text == first && self.eat(second) {
                name.text = both;
            }
        }
        let builtin = match find("test", name, TESTS, natives::TESTS) {
            Ok(builtin) => builtin,
            Err(error) => return self.unknown_call(error, name, Some(subject)),
        };
        let given = if self.eat("(") {
            self.arguments()?
        } else if builtin.parameters.is_empty() {
            Vec::new()
        } else {
            vec![(None, Argument::Value(self.operation(u16::MAX)?))]
        };
        let test = match builtin.name {
            "defined" => {
                check_definable(&subject, "is defined")?;
                if self.written(&subject).starts_with("_self.") {
                    return Err(syntax_error(
                        "Twig's releases disagree on `is defined` after `_self`",
                    )
                    .hint("write `import _self as name` first")
                    .at(subject.range));
                }
                let subject = self.as_imported_macro(subject);
                self.finish(start, Kind::Defined(Box::new(subject)))?
            }
            _ => self.call(start, builtin, Some(subject), given)?,
        };
        match negated {
            true => self.finish(start, Kind::Not(Box::new(test))),
            false => Ok(test),
        }
    }

    /// Records an unknown name, and returns a placeholder that holds the call's operands.
    /// A function has no subject, and its opening bracket has been taken.
    fn unknown_call(
        &mut self,
        error: BoxedError,
        name: Lexeme,
        subject: Option<Expr>,
    ) -> Result<Expr> {
        if self.unknown_names.len() > MAX_FINDINGS {
            return Err(error);
        }
        self.unknown_names.push(*error);
        let given = match subject.is_none() || self.eat("(") {
            true => self.arguments()?,
            false => Vec::new(),
        };
        let operands = given
            .into_iter()
            .filter_map(|(_, argument)| match argument {
                Argument::Value(value) => Some(value),
                Argument::Arrow(_) => None,
            });
        let operands = subject.into_iter().chain(operands).collect();
        self.finish(name.start, Kind::Concat(operands))
    }

    fn as_imported_macro(&self, mut subject: Expr) -> Expr {
        if let Kind::Variable(alias) = &subject.kind
            && let Some(name) = self.imported(|imports| imports.macros.get(&**alias))
        {
            subject.kind = Kind::Macro(Box::new(name), Box::default());
        }
        subject
    }

    /// Parses a function call, after its opening parenthesis.
    pub fn function(&mut self, name: Lexeme<'s>) -> Result<Expr> {
        if let Some(imported) = self.imported(|imports| imports.macros.get(name.text)) {
            let arguments = self.items(")", Self::item)?.into();
            return self.finish(name.start, Kind::Macro(Box::new(imported), arguments));
        }
        let builtin = match find("function", name, FUNCTIONS, natives::FUNCTIONS) {
            Ok(builtin) => builtin,
            Err(error) => return self.unknown_call(error, name, None),
        };
        let given = self.arguments()?;
        if builtin.has_body() {
            return self.call(name.start, builtin, None, given);
        }
        let range = self.range_from(name.start);
        let (values, _) = self.arrange_arguments(name.start, builtin, given)?;
        let mut values = values.into_iter();
        let mut next = || values.next().flatten();
        let or = |given: Option<Expr>, default: bool| {
            given.unwrap_or_else(|| Expr::constant(default, range.clone()))
        };
        let kind = match builtin.name {
            "attribute" => Kind::Attribute(Box::new([or(next(), false), or(next(), false)])),
            _ => Kind::Include(Box::new(Include {
                names: or(next(), false),
                bindings: Bindings {
                    added: next(),
                    inherits: or(next(), true),
                },
                optional: or(next(), false),
                ends_line: false,
            })),
        };
        self.finish(name.start, kind)
    }

    /// Parses an operator that a builtin implements, such as `..` or `has some`.
    pub fn operator_call(
        &mut self,
        start: usize,
        builtin: &'static Builtin,
        left: Expr,
        min_precedence: u16,
    ) -> Result<Expr> {
        match self.argument(min_precedence)? {
            right if builtin.parameters == ["arrow"] => {
                self.call(start, builtin, Some(left), vec![(None, right)])
            }
            right => self.call(
                start,
                builtin,
                None,
                vec![(None, Argument::Value(left)), (None, right)],
            ),
        }
    }

    fn arguments(&mut self) -> Result<CallArguments<'s>> {
        self.items(")", |parser| {
            let name = parser.peek(0);
            if name.is("...") {
                return Ok((None, Argument::Value(parser.item()?)));
            }
            let mark = parser.peek(1);
            let is_named = name.kind == lexer::Kind::Name && (mark.is("=") || mark.is(":"));
            if is_named {
                parser.next();
                parser.next();
            }
            Ok((is_named.then_some(name.text), parser.argument(0)?))
        })
    }

    fn argument(&mut self, min_precedence: u16) -> Result<Argument> {
        let is_parenthesized = self.peek(0).is("(");
        let mut end = usize::from(is_parenthesized) + 1;
        while is_parenthesized && self.peek(end).is(",") {
            end += 2;
        }
        if is_parenthesized && !self.peek(end).is(")")
            || !self.peek(end + usize::from(is_parenthesized)).is("=>")
        {
            return self.operation(min_precedence).map(Argument::Value);
        }
        let name = |parser: &mut Self| parser.name().map(|name| Name::from(name.text));
        let parameters = match self.eat("(") {
            true => self.items(")", name)?.into(),
            false => [name(self)?].into(),
        };
        self.expect("=>")?;
        let body = self.nested(Self::expression)?;
        Ok(Argument::Arrow(Arrow { parameters, body }))
    }

    /// The values in parameter order, with `true` in the place of the arrow function.
    fn arrange_arguments(
        &self,
        start: usize,
        builtin: &Builtin,
        given: CallArguments,
    ) -> Result<(Vec<Option<Expr>>, Option<Arrow>)> {
        let range = self.range_from(start);
        let placed = builtin
            .arrange(given)
            .map_err(|fault| fault.at(range.clone()))?;
        let (mut values, mut function) = (Vec::with_capacity(placed.len()), None);
        for (at, argument) in placed.into_iter().enumerate() {
            let takes_arrow =
                (builtin.parameters.get(at)).is_some_and(|name| name.starts_with("arrow"));
            values.push(match (argument, takes_arrow) {
                (None, _) => None,
                (Some(Argument::Value(value)), false) => Some(value),
                (Some(Argument::Arrow(arrow)), true) => {
                    function = Some(arrow);
                    Some(Expr::constant(true, range.clone()))
                }
                (Some(_), _) => {
                    let message = match takes_arrow {
                        true => format!(
                            "`{}` takes an arrow function, such as `x => x.title`",
                            builtin.name
                        ),
                        false => format!("`{}` takes no arrow function there", builtin.name),
                    };
                    return Err(syntax_error(message).at(range));
                }
            });
        }
        Ok((values, function))
    }

    /// The arguments as written. One is spread, so they are matched to parameters while rendering.
    fn spread_arguments(
        &self,
        start: usize,
        builtin: &Builtin,
        given: CallArguments,
    ) -> Result<Vec<Option<Expr>>> {
        let takes_arrow = builtin.parameters.iter().any(|it| it.starts_with("arrow"));
        let values = given.into_iter().map(|argument| match argument {
            (None, Argument::Value(value)) if !takes_arrow => Ok(Some(value)),
            _ => Err(syntax_error(
                "`...` beside a named argument or an arrow function is not supported",
            )
            .at(self.range_from(start))),
        });
        values.collect()
    }

    fn call(
        &self,
        start: usize,
        builtin: &'static Builtin,
        subject: Option<Expr>,
        given: CallArguments,
    ) -> Result<Expr> {
        let spreads =
            (given.iter()).any(|(_, it)| matches!(it, Argument::Value(it) if it.is_spread()));
        let spread_from = spreads.then_some(subject.iter().len());
        let (values, arrow) = match spreads {
            true => (self.spread_arguments(start, builtin, given)?, None),
            false => self.arrange_arguments(start, builtin, given)?,
        };
        let omitted = || Expr::constant(Value::UNDEFINED, start..start);
        let values = values
            .into_iter()
            .map(|value| value.unwrap_or_else(omitted));
        let call = Call {
            builtin,
            arguments: subject.into_iter().chain(values).collect(),
            arrow,
            spread_from,
        };
        self.finish(start, Kind::Call(Box::new(call)))
    }
}
