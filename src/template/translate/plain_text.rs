//! Translates templates that hold only text and arguments, which every syntax can express.

use crate::template::jinja::ast::{Expr, Stmt};

use super::output::{add_text, attribute, no_equivalent, quoted};
use super::twig_code::TwigCode;
use crate::prompt::{Argument, ArgumentKind, Syntax};
use crate::template::error::Result;
use crate::template::jinja;
use crate::template::placeholders::{Pattern, Reads};
use crate::template::twig::{self, tree};

pub enum Piece<'a> {
    Text(&'a str),
    Argument {
        name: &'a str,
        /// Printed before the value, if the argument is given.
        lead: &'a str,
        fallback: &'a str,
    },
}

fn plain_argument(name: &str) -> Piece<'_> {
    Piece::Argument {
        name,
        lead: "",
        fallback: "",
    }
}

/// The pieces insert typed text as it is given, without its tool's trimming and escaping.
pub fn from_pattern(pattern: &Pattern, to: Syntax) -> Result<Vec<Piece<'_>>> {
    let refuse = || no_equivalent("the way that a typed line is split into words", to);
    let named = pattern.word_names.len();
    let (mut pieces, mut done) = (Vec::new(), pattern.body.start);
    for hole in &pattern.holes {
        pieces.push(Piece::Text(&pattern.source[done..hole.range.start]));
        done = hole.range.end;
        match hole.reads {
            Reads::Escape => continue,
            Reads::Value => {}
            Reads::Line if named == 0 => {}
            Reads::NamedWord(_) if pattern.input.is_none() => {}
            Reads::Word(at) if at < named && pattern.input.is_none() => {}
            _ => return Err(refuse().at(hole.range.clone())),
        }
        pieces.push(Piece::Argument {
            name: hole.name.as_str().unwrap_or_default(),
            lead: "",
            fallback: &pattern.source[hole.fallback.clone()],
        });
    }
    pieces.push(Piece::Text(&pattern.source[done..pattern.body.end]));
    // A positional placeholder consumes the input only if that many words were typed.
    let mut certain = (pattern.holes.iter()).filter(|it| !matches!(it.reads, Reads::Word(_)));
    if !certain.any(|hole| pattern.takes_input(hole)) {
        if named > 0 {
            return Err(refuse());
        }
        pieces.extend(pattern.input.map(|name| Piece::Argument {
            name,
            lead: pattern.lead(),
            fallback: "",
        }));
    }
    Ok(pieces)
}

const TEMPLATE_LOGIC: &str = "anything but text and plain arguments";

pub fn from_jinja<'a>(tree: &'a Stmt, to: Syntax) -> Result<Vec<Piece<'a>>> {
    let piece = |statement: &'a Stmt| match statement {
        Stmt::EmitRaw(text) => Some(Piece::Text(text.raw)),
        Stmt::EmitExpr(print) => match (&print.expr, jinja_attribute(&print.expr)) {
            (Expr::Const(constant), _) => constant.value.as_str().map(Piece::Text),
            (_, Some((Expr::Var(subject), name))) if subject.id == "args" => {
                Some(plain_argument(name))
            }
            _ => None,
        },
        _ => None,
    };
    let refuse = |statement| no_equivalent(TEMPLATE_LOGIC, to).at(jinja::place_of(statement));
    let statements = jinja::statements(tree).iter();
    statements
        .map(|statement| piece(statement).ok_or_else(|| refuse(statement)))
        .collect()
}

/// The two sides of `a.b` or `a['b']`.
pub fn jinja_attribute<'a, 's>(expression: &'a Expr<'s>) -> Option<(&'a Expr<'s>, &'a str)> {
    match expression {
        Expr::GetAttr(read) => Some((&read.expr, read.name)),
        Expr::GetItem(read) if let Expr::Const(key) = &read.subscript_expr => {
            Some((&read.expr, key.value.as_str()?))
        }
        _ => None,
    }
}

pub fn from_twig<'a>(
    program: &'a twig::Program,
    to: Syntax,
    arguments: &[Argument],
) -> Result<Vec<Piece<'a>>> {
    let prints_the_same = |name: &str| {
        let mut declared = arguments.iter().filter(|argument| argument.name == name);
        declared.all(|it| matches!(it.kind, ArgumentKind::String | ArgumentKind::Integer))
    };
    let piece = |node: &'a tree::Node| match node {
        tree::Node::Text(text, _) => Ok(Piece::Text(text)),
        tree::Node::Print(value) => match (&value.kind, value.as_text()) {
            (_, Some(text)) => Ok(Piece::Text(text)),
            (tree::Kind::Attribute(pair), _)
                if let (true, Some(name)) = (pair[0].is_variable("args"), pair[1].as_text()) =>
            {
                let differs = || no_equivalent("the way that Twig prints numbers and booleans", to);
                prints_the_same(name)
                    .then(|| plain_argument(name))
                    .ok_or_else(differs)
            }
            _ => Err(no_equivalent(TEMPLATE_LOGIC, to)),
        }
        .map_err(|fault| fault.at(value.range.clone())),
        _ => Err(no_equivalent(TEMPLATE_LOGIC, to)),
    };
    program.body.iter().map(piece).collect()
}

pub fn write(pieces: &[Piece], to: Syntax, arguments: &[Argument]) -> Result<String> {
    let (mut out, mut text, mut ranges) = (String::new(), String::new(), Vec::new());
    let flush = |out: &mut String, text: &mut String| match to {
        Syntax::Jinja | Syntax::Twig => add_text(out, &std::mem::take(text)),
        _ => out.extend(text.drain(..)),
    };
    for piece in pieces {
        let (name, mut lead, mut fallback) = match *piece {
            Piece::Argument {
                name,
                lead,
                fallback,
            } => (name, lead, fallback),
            Piece::Text(more) => {
                text.push_str(more);
                continue;
            }
        };
        // An undeclared argument prints nothing.
        let Some(argument) = arguments.iter().find(|argument| argument.name == name) else {
            continue;
        };
        if argument.required || argument.default.is_some() {
            text.push_str(lead);
            (lead, fallback) = ("", "");
        }
        flush(&mut out, &mut text);
        let start = out.len();
        out.extend(["{{ ", &argument_code(argument, lead, fallback, to)?, " }}"]);
        ranges.push(start..out.len());
    }
    flush(&mut out, &mut text);
    if !matches!(to, Syntax::Jinja | Syntax::Twig) {
        let found = Pattern::compile(to, &out, arguments).holes;
        if !found.into_iter().map(|hole| hole.range).eq(ranges) {
            return Err(no_equivalent(
                "text that looks like a placeholder, or an argument that can't be named in one,",
                to,
            ));
        }
    }
    Ok(out)
}

fn argument_code(argument: &Argument, lead: &str, fallback: &str, to: Syntax) -> Result<String> {
    let read = attribute("args", &argument.name);
    let value = match to {
        Syntax::Jinja => read.clone(),
        Syntax::Twig => TwigCode::argument(argument)?
            .printed(&mut Default::default())?
            .operand(),
        _ if lead.is_empty() && fallback.is_empty() => return Ok(argument.name.clone()),
        _ => {
            let what = format!("text that depends on whether `{}` is given", argument.name);
            return Err(no_equivalent(&what, to));
        }
    };
    let (given, otherwise) = (format!("{} ~ {value}", quoted(lead)), quoted(fallback));
    Ok(match (lead, fallback, to) {
        ("", "", _) => value,
        ("", ..) => format!("{value}|default({otherwise})"),
        (.., Syntax::Twig) => format!("{read} is defined ? {given} : {otherwise}"),
        _ => format!("{given} if {read} is defined else {otherwise}"),
    })
}
