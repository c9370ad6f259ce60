//! Jinja's tags as Twig.

use std::collections::HashMap;

use crate::template::jinja::ast::{Expr, ForLoop, IfCond, Stmt};

use super::add_text;
use super::typed::{Helpers, Presence, Type, Typed, refuse};
use crate::prompt::Argument;
use crate::template::error::Outcome;
use crate::template::jinja;

/// Names that mean something else to Twig or to us.
const TAKEN: &[&str] = &[
    "args", "cms", "loop", "persona", "groups", "null", "none", "true", "false", "matches",
    "starts", "ends", "has",
];

pub struct Translator<'a> {
    pub arguments: &'a [Argument],
    pub variables: HashMap<&'a str, Typed>,
    pub helpers: Helpers,
    out: String,
    loops: usize,
}

pub fn to_twig<'a>(tree: &'a Stmt, arguments: &'a [Argument]) -> Outcome<String> {
    let mut translator = Translator {
        arguments,
        variables: HashMap::from([
            ("persona", Typed::tight("persona", Type::Text)),
            ("groups", Typed::tight("groups", Type::Texts)),
        ]),
        helpers: Helpers::default(),
        out: String::new(),
        loops: 0,
    };
    translator.statements(jinja::statements(tree))?;
    Ok(translator.out + &translator.helpers.definitions())
}

fn target<'a>(expression: &Expr<'a>) -> Outcome<&'a str> {
    match expression {
        Expr::Var(variable)
            if variable.id.starts_with(|c: char| c.is_ascii_alphabetic())
                && !TAKEN
                    .iter()
                    .any(|taken| variable.id.eq_ignore_ascii_case(taken)) =>
        {
            Ok(variable.id)
        }
        _ => Err(refuse("setting this name")),
    }
}

impl<'a> Translator<'a> {
    /// Twig drops the line feed after a tag, so one is added wherever a line is to start.
    fn tag(&mut self, inside: &str) {
        let starts_line = self.out.is_empty() || self.out.ends_with('\n');
        self.out.push_str(&format!(
            "{{% {inside} %}}{}",
            if starts_line { "\n" } else { "" }
        ));
    }

    fn statements(&mut self, statements: &'a [Stmt]) -> Outcome<()> {
        statements.iter().try_for_each(|statement| {
            self.statement(statement)
                .map_err(|fault| fault.at(jinja::place_of(statement)))
        })
    }

    fn statement(&mut self, statement: &'a Stmt) -> Outcome<()> {
        match statement {
            Stmt::EmitRaw(text) => {
                if text.raw.starts_with('\n') && self.out.ends_with("%}") {
                    self.out.push('\n');
                }
                add_text(&mut self.out, text.raw);
            }
            Stmt::EmitExpr(print) => {
                let text = self.value(&print.expr)?.printed(&mut self.helpers)?;
                self.out.push_str(&format!("{{{{ {} }}}}", text.code));
            }
            Stmt::IfCond(branch) => {
                self.branch("if", branch)?;
                self.tag("endif");
            }
            Stmt::ForLoop(repetition) => self.repetition(repetition)?,
            Stmt::Set(assignment) => {
                let (name, value) = (target(&assignment.target)?, self.value(&assignment.expr)?);
                // Jinja would forget the change after each round, and Twig would keep it.
                if self.loops > 0 && self.variables.contains_key(name) {
                    return Err(refuse("changing a variable inside a loop"));
                }
                self.tag(&format!("set {name} = {}", value.code));
                let presence = value.presence.or(Presence::Always);
                self.variables
                    .insert(name, Typed::tight(name, value.kind).present(presence));
            }
            _ => return Err(refuse("this tag")),
        }
        Ok(())
    }

    fn branch(&mut self, word: &str, branch: &'a IfCond) -> Outcome<()> {
        let condition = self.condition(&branch.expr)?;
        self.tag(&format!("{word} {}", condition.code));
        let before = self.variables.clone();
        self.statements(&branch.true_body)?;
        let after_true = std::mem::replace(&mut self.variables, before);
        match &branch.false_body[..] {
            [] => {}
            [Stmt::IfCond(next)] => self.branch("elseif", next)?,
            body => {
                self.tag("else");
                self.statements(body)?;
            }
        }
        // A name that only one branch sets can't be read from here on, but is still taken.
        for (name, own) in &mut self.variables {
            *own = match after_true.get(name) {
                Some(other) => Typed::tight(*name, own.kind.or(other.kind))
                    .present(own.presence.or(other.presence)),
                None => Typed::tight("", Type::Opaque),
            };
        }
        for name in after_true.into_keys() {
            self.variables
                .entry(name)
                .or_insert(Typed::tight("", Type::Opaque));
        }
        Ok(())
    }

    fn repetition(&mut self, repetition: &'a ForLoop) -> Outcome<()> {
        if repetition.recursive {
            return Err(refuse("a recursive loop"));
        }
        let name = target(&repetition.target)?;
        let (mut items, item) = self
            .value(&repetition.iter)?
            .items(name, &mut self.helpers)?;
        let outside = self.variables.clone();
        self.variables.insert(name, item);
        self.variables.remove("loop");
        if let Some(filter) = &repetition.filter_expr {
            let condition = self.condition(filter)?;
            let list = Typed::loose(format!("{} ?: []", items.operand()), Type::List);
            items = list.filtered(&format!("filter({name} => {})", condition.code), Type::List);
        }
        self.tag(&format!("for {name} in {}", items.code));
        self.variables
            .insert("loop", Typed::tight("loop", Type::Loop));
        self.loops += 1;
        self.statements(&repetition.body)?;
        if !repetition.else_body.is_empty() {
            self.variables = outside.clone();
            self.variables.remove("loop");
            self.tag("else");
            self.statements(&repetition.else_body)?;
        }
        self.loops -= 1;
        self.variables = outside;
        self.tag("endfor");
        Ok(())
    }
}
