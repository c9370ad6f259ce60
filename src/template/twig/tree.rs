//! The syntax tree of a Twig template.

use std::collections::HashMap;
use std::ops::Range;

use minijinja::Value;

use super::pcre::Matcher;
use crate::template::builtins::Builtin;
use crate::template::php::Arithmetic;

pub type Name = Box<str>;
pub type Body = Box<[Node]>;

pub struct Program {
    pub body: Box<[Node]>,
    /// By lower-case name, because PHP's method names ignore case.
    pub(super) macros: HashMap<String, Macro>,
    /// The source's length, used to size the output buffer.
    pub(super) length: usize,
}

pub enum Node {
    /// With its place in the source.
    Text(Box<str>, Range<usize>),
    Print(Expr),
    /// Each condition with its branch, then the `else` branch.
    If(Box<[(Expr, Body)]>, Body),
    For(Box<For>),
    Set(Box<[(Name, Expr)]>),
    With(Box<Bindings>, Body),
    Do(Expr),
}

pub struct For {
    pub key: Name,
    pub item: Name,
    pub items: Expr,
    pub body: Body,
    pub otherwise: Body,
    /// Whether the body names `parent`, for which the variables around the loop must be kept.
    pub keeps_parent: bool,
}

/// The variables that a `with` or an include starts from.
pub struct Bindings {
    pub added: Option<Expr>,
    pub inherits: Expr,
}

pub struct Macro {
    /// Where it is defined in the source.
    pub start: usize,
    /// Each name with its default value.
    pub parameters: Box<[(Name, Option<Expr>)]>,
    pub body: Body,
}

pub struct Expr {
    pub kind: Kind,
    pub range: Range<usize>,
    /// The longest chain of operations in it.
    pub chain_length: usize,
}

pub enum Kind {
    Constant(Value),
    Variable(Name),
    List(Box<[Expr]>),
    /// An undefined key stands for the next integer.
    Map(Box<[(Expr, Expr)]>),
    /// `...value`, as an item of a map or an argument. A list that has one is kept as a map.
    Spread(Box<Expr>),
    Concat(Vec<Expr>),
    /// A value, and the key to look up in it.
    Attribute(Box<[Expr; 2]>),
    Method(Box<Expr>, Name, Box<[Expr]>),
    Not(Box<Expr>),
    /// Multiplies by 1 or -1, as PHP does.
    Sign(i64, Box<Expr>),
    Binary(Operator, Box<[Expr; 2]>),
    Matches(Box<[Expr; 2]>, Matcher),
    /// A condition and its two results.
    Conditional(Box<[Expr; 3]>),
    Defined(Box<Expr>),
    Call(Box<Call>),
    Macro(Box<MacroName>, Box<[Expr]>),
    Include(Box<Include>),
    /// Fails unless the partial can be loaded.
    Import(Name),
    Capture(Body),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Or,
    Xor,
    And,
    /// `?:`
    Elvis,
    /// `??`
    Coalesce,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    /// `<=>`
    Spaceship,
    In,
    NotIn,
    StartsWith,
    EndsWith,
    Arithmetic(Arithmetic),
}

/// A call of a filter, a function or a test.
pub struct Call {
    pub builtin: &'static Builtin,
    /// In parameter order, after the subject.
    pub arguments: Box<[Expr]>,
    pub arrow: Option<Arrow>,
    /// Set if an argument is spread, so arguments from this index on are counted while rendering.
    pub spread_from: Option<usize>,
}

pub struct Arrow {
    pub parameters: Box<[Name]>,
    pub body: Expr,
}

#[derive(Clone)]
pub struct MacroName {
    /// `None` means the template that makes the call.
    pub partial: Option<Name>,
    pub name: String,
}

pub struct Include {
    pub names: Expr,
    pub bindings: Bindings,
    pub optional: Expr,
    /// The tag is on a line of its own, so what it prints must end that line.
    pub ends_line: bool,
}

impl Expr {
    pub fn constant(value: impl Into<Value>, range: Range<usize>) -> Self {
        Self {
            kind: Kind::Constant(value.into()),
            range,
            chain_length: 0,
        }
    }

    pub fn as_text(&self) -> Option<&str> {
        match &self.kind {
            Kind::Constant(value) => value.as_str(),
            _ => None,
        }
    }

    pub fn is_spread(&self) -> bool {
        matches!(self.kind, Kind::Spread(_))
    }

    pub fn is_variable(&self, name: &str) -> bool {
        matches!(&self.kind, Kind::Variable(own) if **own == *name)
    }
}

impl Kind {
    /// The longest chain of operations in any operand.
    pub fn operand_chain_length(&self) -> usize {
        let mut longest = 0;
        self.each_operand(|operand| longest = longest.max(operand.chain_length));
        longest
    }

    pub fn each_operand<'e>(&'e self, mut visit: impl FnMut(&'e Expr)) {
        match self {
            Self::Constant(_) | Self::Variable(_) | Self::Import(_) | Self::Capture(_) => {}
            Self::List(items) | Self::Macro(_, items) => items.iter().for_each(visit),
            Self::Concat(parts) => parts.iter().for_each(visit),
            Self::Map(entries) => {
                let both = entries.iter().flat_map(|(key, item)| [key, item]);
                both.for_each(visit)
            }
            Self::Attribute(pair) | Self::Binary(_, pair) | Self::Matches(pair, _) => {
                pair.iter().for_each(visit)
            }
            Self::Method(subject, _, arguments) => {
                visit(subject);
                arguments.iter().for_each(visit)
            }
            Self::Not(operand)
            | Self::Spread(operand)
            | Self::Sign(_, operand)
            | Self::Defined(operand) => visit(operand),
            Self::Conditional(all) => all.iter().for_each(visit),
            Self::Call(call) => {
                let arrow = call.arrow.iter().map(|arrow| &arrow.body);
                call.arguments.iter().chain(arrow).for_each(visit)
            }
            Self::Include(include) => {
                let Bindings { added, inherits } = &include.bindings;
                let rest = [&include.names, inherits, &include.optional];
                added.iter().chain(rest).for_each(visit)
            }
        }
    }
}
