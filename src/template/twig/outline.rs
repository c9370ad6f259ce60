//! One walk over a parsed text, which follows its variables and checks its method calls.

use super::Program;
use super::tree::{Bindings, Expr, Kind, Node, Operator};
use crate::prompt::Syntax;
use crate::template::cms::Branch;
use crate::template::methods;
use crate::template::survey::{GLOBALS, Survey};

pub fn outline(program: &Program) -> Survey {
    let mut survey = Survey::default();
    nodes(&program.body, &mut survey);
    for definition in program.macros.values() {
        let mut inner = Survey::default();
        let names = definition.parameters.iter().map(|(name, _)| &**name);
        inner.scoped(names.chain(["varargs"]), |inner| {
            nodes(&definition.body, inner)
        });
        let inner = inner.finish(&GLOBALS[1..]);
        let unguarded = (inner.free.into_iter()).filter(|it| !inner.guarded.contains(&it.name));
        survey.sealed.extend(unguarded);
        survey.faults.extend(inner.faults);
        survey.empty_calls.extend(inner.empty_calls);
        survey.given.extend(inner.given);
        survey.gives_any |= inner.gives_any;
    }
    // Macros are kept in no order.
    survey.sealed.sort_by_key(|read| read.range.start);
    (survey.faults).sort_by_key(|fault| fault.range.as_ref().map(|range| range.start));
    if survey.given.contains("cms") {
        survey.faults.clear();
    }
    if survey.given.contains("args") {
        survey.empty_calls.clear();
    }
    survey.finish(&GLOBALS)
}

fn nodes(body: &[Node], survey: &mut Survey) {
    for node in body {
        match node {
            Node::Text(_) => {}
            Node::Print(printed) | Node::Do(printed) => value(printed, survey),
            Node::If(branches, otherwise) => {
                for (condition, body) in branches {
                    survey.tested.extend(root(condition));
                    value(condition, survey);
                    nodes(body, survey);
                }
                nodes(otherwise, survey);
            }
            Node::For(it) => {
                value(&it.items, survey);
                survey.scoped(["loop", &it.key, &it.item], |survey| {
                    nodes(&it.body, survey);
                    nodes(&it.otherwise, survey);
                });
            }
            Node::Set(assignments) => {
                for (name, assigned) in assignments {
                    value(assigned, survey);
                    survey.assign(name);
                }
            }
            Node::With(bindings, body) => {
                values(&bindings.added, survey);
                let (names, reads) = (keys(bindings, survey), survey.free.len());
                survey.scoped(names.iter().flatten().copied(), |it| nodes(body, it));
                if names.is_none() {
                    survey.free.truncate(reads);
                }
            }
        }
    }
}

/// The names that are added, unless only a render can tell them.
fn keys<'t>(bindings: &'t Bindings, survey: &mut Survey) -> Option<Vec<&'t str>> {
    let keys = match bindings.added.as_ref().map(|added| &added.kind) {
        None => Some(Vec::new()),
        Some(Kind::Map(entries)) => entries.iter().map(|(key, _)| key.as_text()).collect(),
        Some(_) => None,
    };
    survey.gives_any |= keys.is_none();
    keys
}

/// The variable that a chain of lookups and filters starts from.
fn root(chain: &Expr) -> Option<String> {
    match &chain.kind {
        Kind::Variable(name) => Some(name.to_string()),
        Kind::Attribute(pair) => root(&pair[0]),
        Kind::Call(call) => root(call.arguments.first()?),
        _ => None,
    }
}

fn branch(path: &Expr) -> Option<Branch> {
    match &path.kind {
        Kind::Attribute(pair) => branch(&pair[0])?.branch(pair[1].as_text()?),
        _ => path.is_variable("cms").then_some(Branch::ROOT),
    }
}

fn values<'t>(all: impl IntoIterator<Item = &'t Expr>, survey: &mut Survey) {
    all.into_iter().for_each(|each| value(each, survey));
}

fn value(expression: &Expr, survey: &mut Survey) {
    let range = || expression.range.clone();
    match &expression.kind {
        Kind::Variable(name) => survey.read(name, range()),
        Kind::Capture(body) => nodes(body, survey),
        Kind::Defined(subject) => survey.guarded.extend(root(subject)),
        Kind::Binary(Operator::Coalesce, pair) => survey.guarded.extend(root(&pair[0])),
        Kind::Binary(Operator::Otherwise | Operator::And | Operator::Or, pair) => {
            survey.tested.extend(root(&pair[0]))
        }
        Kind::Choice(all) => survey.tested.extend(root(&all[0])),
        Kind::Not(operand) => survey.tested.extend(root(operand)),
        Kind::Include(include) => {
            let names = keys(&include.bindings, survey).into_iter().flatten();
            survey.given.extend(names.map(str::to_owned));
        }
        Kind::Call(call) => {
            match call.builtin.name {
                "default" => survey.guarded.extend(root(expression)),
                "empty" | "null" | "none" => survey.tested.extend(root(expression)),
                _ => {}
            }
            values(&call.arguments, survey);
            if let Some(arrow) = &call.arrow {
                let names = arrow.parameters.iter().map(|name| &**name);
                survey.scoped(names, |survey| value(&arrow.body, survey));
            }
            return;
        }
        Kind::Method(subject, name, arguments) => {
            let is_args = subject.is_variable("args");
            if let Some(branch) = branch(subject) {
                let fault = branch.check_count(name, arguments.len()).err();
                let fault = fault.filter(|_| !arguments.iter().any(Expr::is_spread));
                survey.faults.extend(fault.map(|fault| *fault.at(range())));
            } else if is_args
                || matches!(&subject.kind, Kind::Attribute(pair) if pair[0].is_variable("args"))
            {
                let key = arguments.first().filter(|_| is_args);
                let fault = methods::unknown(Syntax::Twig, name, key.and_then(Expr::as_text));
                survey.empty_calls.push(*fault.at(range()));
            }
        }
        _ => {}
    }
    expression
        .kind
        .each_operand(|operand| value(operand, survey));
}
