//! Classifies each name in a tag by the lexemes around it.

use crate::template::lexer::{Dialect, Kind, Lexeme};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Tag,
    Keyword,
    Constant,
    Filter,
    Test,
    Function,
    /// After a dot.
    Attribute,
    /// A key in a map or the name of an argument.
    Label,
    Variable,
}

/// Keywords only where an operator or a tag's option can stand, so `with` can still name a variable.
const INFIX: &[&str] = &[
    "and",
    "or",
    "xor",
    "in",
    "is",
    "if",
    "else",
    "as",
    "import",
    "with",
    "without",
    "only",
    "ignore",
    "recursive",
    "matches",
    "starts",
    "ends",
    "has",
    "b-and",
    "b-or",
    "b-xor",
];

const PAIRS: &[(&str, &str)] = &[
    ("not", "in"),
    ("starts", "with"),
    ("ends", "with"),
    ("has", "some"),
    ("has", "every"),
    ("ignore", "missing"),
    ("with", "context"),
    ("without", "context"),
];

const CONSTANTS: &[&str] = &["true", "false", "none", "null"];

/// The role of each lexeme that is a name.
pub fn roles(dialect: Dialect, lexemes: &[Lexeme]) -> Vec<Option<Role>> {
    let mut roles: Vec<Option<Role>> = Vec::with_capacity(lexemes.len());
    for (at, name) in lexemes.iter().enumerate() {
        let role = (name.kind == Kind::Name).then(|| role(dialect, lexemes, &roles, at));
        roles.push(role);
    }
    roles
}

/// A name is never the first lexeme, since a delimiter comes before it.
fn role(dialect: Dialect, lexemes: &[Lexeme], roles: &[Option<Role>], at: usize) -> Role {
    let (before, name) = (&lexemes[at - 1], lexemes[at].text);
    let next_is = |text| lexemes.get(at + 1).is_some_and(|next| next.is(text));
    let follows = |back: usize, role, word| {
        at >= back && roles[at - back] == Some(role) && lexemes[at - back].is(word)
    };
    let filter_tag = match dialect {
        Dialect::Jinja => "filter",
        Dialect::Twig => "apply",
    };
    let after_value = match roles[at - 1] {
        Some(role) => !matches!(role, Role::Tag | Role::Keyword) || before.is("missing"),
        None => before.kind != Kind::Symbol || matches!(before.text, ")" | "]" | "}"),
    } && !matches!(
        before.kind,
        Kind::OpenPrint | Kind::StringStart | Kind::StringMiddle
    );
    let is_pair = |role, pairs: &[(&str, &str)]| {
        roles[at - 1] == Some(role) && pairs.contains(&(before.text, name))
    };
    if before.kind == Kind::OpenTag {
        Role::Tag
    } else if before.is(".") {
        Role::Attribute
    } else if before.is("|") || follows(1, Role::Tag, filter_tag) {
        Role::Filter
    } else if name == "not" || is_pair(Role::Keyword, PAIRS) {
        Role::Keyword
    } else if follows(1, Role::Keyword, "is")
        || (before.is("not") && follows(2, Role::Keyword, "is"))
    {
        Role::Test
    } else if is_pair(Role::Test, &[("same", "as"), ("divisible", "by")])
        || (after_value && INFIX.contains(&name))
    {
        Role::Keyword
    } else if (before.is("{") || before.is(",") || before.is("(")) && (next_is(":") || next_is("="))
    {
        // Jinja reads a bare key as a variable.
        match dialect == Dialect::Jinja && next_is(":") {
            true => Role::Variable,
            false => Role::Label,
        }
    } else if CONSTANTS.iter().any(|word| name.eq_ignore_ascii_case(word)) {
        Role::Constant
    } else if next_is("(") {
        Role::Function
    } else {
        Role::Variable
    }
}
