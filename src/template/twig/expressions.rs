//! Parses operators, by Twig's precedence, and the values between them.

use minijinja::Value;

use self::Infix::{Builtin, Concat, Matches, Plain, Test};
use super::literals;
use super::parser::Parser;
use super::pcre::Matcher;
use super::tree::{Expr, Kind, Operator};
use crate::template::builtins::{self, EVERY, RANGE, SOME};
use crate::template::error::{Result, syntax_error};
use crate::template::lexer::{self, Lexeme};
use crate::template::limits::check_chain;
use crate::template::php::Arithmetic;

#[derive(Clone, Copy)]
enum Infix {
    Plain(Operator),
    Builtin(&'static builtins::Builtin),
    Concat,
    Matches,
    Test { negated: bool },
}

const fn arithmetic(operator: Arithmetic) -> Infix {
    Plain(Operator::Arithmetic(operator))
}

// Precedences of operators that the parser treats specially.
const NOT: u16 = 50;
const SIGN: u16 = 500;
/// Operators of this precedence or higher are right-associative.
const POWER: u16 = 200;

/// Each operator with its precedence. One that is a prefix of another comes after it.
const OPERATORS: &[(&str, u16, Infix)] = &[
    ("or", 10, Plain(Operator::Or)),
    ("xor", 12, Plain(Operator::Xor)),
    ("and", 15, Plain(Operator::And)),
    ("b-or", 16, arithmetic(Arithmetic::BitOr)),
    ("b-xor", 17, arithmetic(Arithmetic::BitXor)),
    ("b-and", 18, arithmetic(Arithmetic::BitAnd)),
    ("==", 20, Plain(Operator::Equal)),
    ("!=", 20, Plain(Operator::NotEqual)),
    ("<=>", 20, Plain(Operator::Spaceship)),
    ("<", 20, Plain(Operator::Less)),
    ("<=", 20, Plain(Operator::LessOrEqual)),
    (">", 20, Plain(Operator::Greater)),
    (">=", 20, Plain(Operator::GreaterOrEqual)),
    ("in", 20, Plain(Operator::In)),
    ("not in", 20, Plain(Operator::NotIn)),
    ("matches", 20, Matches),
    ("starts with", 20, Plain(Operator::StartsWith)),
    ("ends with", 20, Plain(Operator::EndsWith)),
    ("has some", 20, Builtin(&SOME)),
    ("has every", 20, Builtin(&EVERY)),
    ("..", 25, Builtin(&RANGE)),
    ("+", 30, arithmetic(Arithmetic::Add)),
    ("-", 30, arithmetic(Arithmetic::Subtract)),
    ("~", 40, Concat),
    ("*", 60, arithmetic(Arithmetic::Multiply)),
    ("/", 60, arithmetic(Arithmetic::Divide)),
    ("//", 60, arithmetic(Arithmetic::FloorDivide)),
    ("%", 60, arithmetic(Arithmetic::Remainder)),
    ("is not", 100, Test { negated: true }),
    ("is", 100, Test { negated: false }),
    ("**", POWER, arithmetic(Arithmetic::Power)),
    ("??", 300, Plain(Operator::Coalesce)),
];

impl<'s> Parser<'s> {
    pub fn expression(&mut self) -> Result<Expr> {
        self.operation(0)
    }

    /// Parses an expression whose operators have at least this precedence.
    pub fn operation(&mut self, min_precedence: u16) -> Result<Expr> {
        let first = self.peek(0);
        check_chain(self.open_expressions).map_err(|fault| fault.at(first.range()))?;
        self.open_expressions += 1;
        let mut left = self.operand()?;
        while let Some((precedence, infix)) = self.infix(min_precedence) {
            left = self.infix_operation(first.start, left, precedence, infix)?;
        }
        while min_precedence == 0 && self.eat("?") {
            left = self.conditional(first.start, left)?;
        }
        self.open_expressions -= 1;
        Ok(left)
    }

    fn infix(&mut self, min_precedence: u16) -> Option<(u16, Infix)> {
        let next = Some(self.peek(0)).filter(|next| next.is(next.text))?;
        let mut candidates = (OPERATORS.iter()).filter(|(spelling, precedence, _)| {
            *precedence >= min_precedence && spelling.starts_with(next.text)
        });
        let found = candidates.find(|(spelling, ..)| self.eat_operator(spelling));
        found.map(|&(_, precedence, infix)| (precedence, infix))
    }

    fn infix_operation(
        &mut self,
        start: usize,
        left: Expr,
        precedence: u16,
        infix: Infix,
    ) -> Result<Expr> {
        let min_precedence = precedence + u16::from(precedence < POWER);
        let kind = match infix {
            Test { negated } => return self.test(start, left, negated),
            Builtin(builtin) => return self.operator_call(start, builtin, left, min_precedence),
            Concat => {
                let right = self.operation(min_precedence)?;
                return self.concat(start, left, right);
            }
            Matches => Kind::Matches(
                Box::new([left, self.operation(min_precedence)?]),
                Matcher::default(),
            ),
            Plain(operator) => {
                let right = self.operation(min_precedence)?;
                return self.binary(start, operator, left, right);
            }
        };
        self.finish(start, kind)
    }

    fn binary(&self, start: usize, operator: Operator, left: Expr, right: Expr) -> Result<Expr> {
        let is_power = operator == Operator::Arithmetic(Arithmetic::Power);
        let is_parenthesized = left.range.start != start;
        match left.kind {
            // PHP reads `-2 ** 2` as `-(2 ** 2)`, and Twig leaves the reading to PHP.
            Kind::Sign(sign, base) if is_power && !is_parenthesized => {
                let power = self.binary(base.range.start, operator, *base, right)?;
                self.finish(start, Kind::Sign(sign, Box::new(power)))
            }
            // The same goes for the cast to an integer that ends `//`.
            Kind::Binary(Operator::Arithmetic(Arithmetic::FloorDivide), _) if is_power => {
                let power = self.finish(start, Kind::Binary(operator, Box::new([left, right])))?;
                let zero = Expr::constant(0, start..start);
                self.binary(start, Operator::Arithmetic(Arithmetic::BitOr), power, zero)
            }
            _ => {
                if operator == Operator::Coalesce {
                    check_definable(&left, "??")?;
                }
                self.finish(start, Kind::Binary(operator, Box::new([left, right])))
            }
        }
    }

    fn concat(&self, start: usize, left: Expr, right: Expr) -> Result<Expr> {
        let chain_length = left.chain_length.max(right.chain_length) + 1;
        check_chain(chain_length).map_err(|fault| fault.at(right.range.clone()))?;
        let mut parts = match left.kind {
            Kind::Concat(parts) => parts,
            _ => vec![left],
        };
        parts.push(right);
        let (kind, range) = (Kind::Concat(parts), self.range_from(start));
        Ok(Expr {
            kind,
            range,
            chain_length,
        })
    }

    fn conditional(&mut self, start: usize, condition: Expr) -> Result<Expr> {
        if self.eat(":") {
            let otherwise = self.expression()?;
            return self.binary(start, Operator::Elvis, condition, otherwise);
        }
        let then = self.expression()?;
        let otherwise = match self.eat(":") {
            true => self.expression()?,
            false => Expr::constant("", then.range.clone()),
        };
        self.finish(
            start,
            Kind::Conditional(Box::new([condition, then, otherwise])),
        )
    }

    fn operand(&mut self) -> Result<Expr> {
        let first = self.peek(0);
        let value = if first.is("not") && self.eat_operator("not") {
            let operand = Box::new(self.operation(NOT)?);
            self.finish(first.start, Kind::Not(operand))
        } else if self.eat("-") || self.eat("+") {
            let operand = Box::new(self.operation(SIGN)?);
            let sign = if first.is("-") { -1 } else { 1 };
            self.finish(first.start, Kind::Sign(sign, operand))
        } else {
            self.value()
        };
        self.postfix(first.start, value?)
    }

    fn value(&mut self) -> Result<Expr> {
        use lexer::Kind::{Name, Number, String, StringStart};
        let first = self.peek(0);
        if !matches!(first.kind, Name | Number | String | StringStart)
            && !["(", "[", "{"].iter().any(|opener| first.is(opener))
        {
            return Err(self.unexpected("a value"));
        }
        self.next();
        let kind = match (first.kind, first.text) {
            (Name, _) => return self.name_expression(first),
            (StringStart, _) => return self.nested(|parser| parser.interpolation(first)),
            (Number | String, _) => return constant(first),
            (_, "(") => {
                let inside = self.nested(Self::expression)?;
                return self.expect(")").map(|()| inside);
            }
            (_, "[") => list(self.items("]", Self::item)?),
            _ => Kind::Map(self.items("}", Self::entry)?.into()),
        };
        self.finish(first.start, kind)
    }

    fn name_expression(&mut self, name: Lexeme<'s>) -> Result<Expr> {
        let value = match name.text {
            "true" | "TRUE" => Value::from(true),
            "false" | "FALSE" => Value::from(false),
            "null" | "NULL" | "none" | "NONE" => Value::from(()),
            _ if self.eat("(") => return self.function(name),
            "_self" if self.peek(0).is(".") => return Ok(variable(name)),
            "_self" | "_context" | "_charset" | "_parent" | "_seq" | "_iterated" => {
                let message = format!("`{}` is not supported as a value", name.text);
                return Err(syntax_error(message).at(name.range()));
            }
            _ => return Ok(variable(name)),
        };
        Ok(Expr::constant(value, name.range()))
    }

    /// An expression, which may be spread.
    pub fn item(&mut self) -> Result<Expr> {
        let start = self.peek(0).start;
        if !self.eat("...") {
            return self.expression();
        }
        let spread = Kind::Spread(Box::new(self.expression()?));
        self.finish(start, spread)
    }

    fn entry(&mut self) -> Result<(Expr, Expr)> {
        let first = self.peek(0);
        if first.is("...") {
            return self.item().map(without_key);
        }
        let key = match first.kind {
            lexer::Kind::Name | lexer::Kind::Number | lexer::Kind::String => constant(self.next())?,
            _ if first.is("(") => self.expression()?,
            _ => return Err(self.unexpected("a name, a string, a number or `(` as a key")),
        };
        if first.kind == lexer::Kind::Name && (self.peek(0).is(",") || self.peek(0).is("}")) {
            return Ok((key, variable(first)));
        }
        self.expect(":")?;
        Ok((key, self.expression()?))
    }

    /// A string that is one `#{…}` and nothing else is that value, whatever its type.
    fn interpolation(&mut self, first: Lexeme<'s>) -> Result<Expr> {
        let mut parts = Vec::new();
        let mut piece = first;
        loop {
            parts.extend(Some(constant(piece)?).filter(|text| text.as_text() != Some("")));
            if piece.kind == lexer::Kind::StringEnd {
                break;
            }
            parts.push(self.expression()?);
            piece = match self.peek(0).kind {
                lexer::Kind::StringMiddle => self.next(),
                _ => self.take(lexer::Kind::StringEnd, "`}`")?,
            };
        }
        match <[Expr; 1]>::try_from(parts) {
            Ok([only]) => Ok(only),
            Err(parts) => self.finish(first.start, Kind::Concat(parts)),
        }
    }
}

fn without_key(item: Expr) -> (Expr, Expr) {
    (Expr::constant(Value::UNDEFINED, item.range.clone()), item)
}

fn list(items: Vec<Expr>) -> Kind {
    match items.iter().any(Expr::is_spread) {
        true => Kind::Map(items.into_iter().map(without_key).collect()),
        false => Kind::List(items.into()),
    }
}

fn variable(name: Lexeme) -> Expr {
    Expr {
        kind: Kind::Variable(name.text.into()),
        range: name.range(),
        chain_length: 0,
    }
}

/// A number or a string, or a name as text.
pub fn constant(lexeme: Lexeme) -> Result<Expr> {
    let value: Value = match lexeme.kind {
        lexer::Kind::Name => lexeme.text.into(),
        lexer::Kind::Number => literals::number(lexeme)?.into(),
        _ => literals::string(lexeme)?.into(),
    };
    Ok(Expr::constant(value, lexeme.range()))
}

/// Twig allows `is defined` and `??` only after these kinds of expression.
pub fn check_definable(subject: &Expr, operator: &str) -> Result<()> {
    match subject.kind {
        Kind::Constant(_) | Kind::List(_) | Kind::Map(_) => Ok(()),
        Kind::Variable(_) | Kind::Attribute(_) | Kind::Method(..) | Kind::Macro(..) => Ok(()),
        _ => Err(syntax_error(format!(
            "`{operator}` needs a variable or an attribute before it"
        ))
        .hint("use `|default(…)`, or `set` a variable first")
        .at(subject.range.clone())),
    }
}
