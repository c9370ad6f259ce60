//! Translates Jinja's tags to Twig.

use std::collections::HashMap;

use crate::template::jinja::ast::{Expr, ForLoop, IfCond, Stmt};

use super::output::add_text;
use super::twig_code::{Helpers, Presence, TwigCode, Type, not_in_twig};
use crate::prompt::Argument;
use crate::template::error::Result;
use crate::template::jinja;

/// Names that Twig or cuedeck already uses.
const RESERVED_NAMES: &[&str] = &[
    "args", "cms", "loop", "persona", "groups", "null", "none", "true", "false", "matches",
    "starts", "ends", "has",
];

pub struct Translator<'a> {
    pub arguments: &'a [Argument],
    pub variables: HashMap<&'a str, TwigCode>,
    pub helpers: Helpers,
    out: String,
    loops: usize,
}

pub fn to_twig<'a>(tree: &'a Stmt, arguments: &'a [Argument]) -> Result<String> {
    let mut translator = Translator {
        arguments,
        variables: HashMap::from([
            ("persona", TwigCode::atom("persona", Type::Text)),
            ("groups", TwigCode::atom("groups", Type::TextList)),
        ]),
        helpers: Helpers::default(),
        out: String::new(),
        loops: 0,
    };
    translator.statements(jinja::statements(tree))?;
    Ok(translator.out + &translator.helpers.definitions())
}

fn assignable_name<'a>(expression: &Expr<'a>) -> Result<&'a str> {
    match expression {
        Expr::Var(variable)
            if variable.id.starts_with(|c: char| c.is_ascii_alphabetic())
                && !RESERVED_NAMES
                    .iter()
                    .any(|reserved| variable.id.eq_ignore_ascii_case(reserved)) =>
        {
            Ok(variable.id)
        }
        _ => Err(not_in_twig("setting this name")),
    }
}

impl<'a> Translator<'a> {
    /// Twig drops the line feed after a tag, so one is added wherever a line is to start.
    fn tag(&mut self, inside: &str) {
        let starts_line = self.out.is_empty() || self.out.ends_with('\n');
        let line_feed = if starts_line { "\n" } else { "" };
        self.out.extend(["{% ", inside, " %}", line_feed]);
    }

    fn statements(&mut self, statements: &'a [Stmt]) -> Result<()> {
        statements.iter().try_for_each(|statement| {
            self.statement(statement)
                .map_err(|fault| fault.at(jinja::place_of(statement)))
        })
    }

    fn statement(&mut self, statement: &'a Stmt) -> Result<()> {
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
            Stmt::ForLoop(for_loop) => self.for_loop(for_loop)?,
            Stmt::Set(assignment) => {
                let (name, value) = (
                    assignable_name(&assignment.target)?,
                    self.value(&assignment.expr)?,
                );
                // Jinja would forget the change after each iteration, and Twig would keep it.
                if self.loops > 0 && self.variables.contains_key(name) {
                    return Err(not_in_twig("changing a variable inside a loop"));
                }
                self.tag(&format!("set {name} = {}", value.code));
                let presence = value.presence.or(Presence::Always);
                self.variables.insert(
                    name,
                    TwigCode::atom(name, value.kind).with_presence(presence),
                );
            }
            _ => return Err(not_in_twig("this tag")),
        }
        Ok(())
    }

    fn branch(&mut self, word: &str, branch: &'a IfCond) -> Result<()> {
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
        // A name that only one branch sets can't be read from here on, but still counts as declared.
        for (name, variable) in &mut self.variables {
            *variable = match after_true.get(name) {
                Some(other) => TwigCode::atom(*name, variable.kind.or(other.kind))
                    .with_presence(variable.presence.or(other.presence)),
                None => TwigCode::atom("", Type::Opaque),
            };
        }
        for name in after_true.into_keys() {
            self.variables
                .entry(name)
                .or_insert(TwigCode::atom("", Type::Opaque));
        }
        Ok(())
    }

    fn for_loop(&mut self, for_loop: &'a ForLoop) -> Result<()> {
        if for_loop.recursive {
            return Err(not_in_twig("a recursive loop"));
        }
        let name = assignable_name(&for_loop.target)?;
        let (mut items, item) = self.value(&for_loop.iter)?.items(name, &mut self.helpers)?;
        let outside = self.variables.clone();
        self.variables.insert(name, item);
        self.variables.remove("loop");
        if let Some(filter) = &for_loop.filter_expr {
            let condition = self.condition(filter)?;
            let list = TwigCode::compound(format!("{} ?: []", items.operand()), Type::List);
            items = list.filtered(&format!("filter({name} => {})", condition.code), Type::List);
        }
        self.tag(&format!("for {name} in {}", items.code));
        self.variables
            .insert("loop", TwigCode::atom("loop", Type::Loop));
        self.loops += 1;
        self.statements(&for_loop.body)?;
        if !for_loop.else_body.is_empty() {
            self.variables = outside.clone();
            self.variables.remove("loop");
            self.tag("else");
            self.statements(&for_loop.else_body)?;
        }
        self.loops -= 1;
        self.variables = outside;
        self.tag("endfor");
        Ok(())
    }
}
