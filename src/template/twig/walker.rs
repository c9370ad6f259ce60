//! Walks a Twig parse tree once, to build its analysis.

use std::mem::replace;
use std::ops::Range;

use super::tree::{Bindings, Call, Expr, Include, Kind, Macro, Node, Operator};
use crate::prompt::Syntax;
use crate::template::analysis::{Analysis, Builder, Comparison, Guard, Operand};
use crate::template::methods;

pub fn analyze<'t>(
    source: &'t str,
    body: &'t [Node],
    macros: impl Iterator<Item = &'t Macro>,
) -> Analysis {
    let mut builder = Builder::new(source);
    nodes(body, &mut builder);
    // Macros are stored in no order.
    let mut macros: Vec<&Macro> = macros.collect();
    macros.sort_by_key(|definition| definition.start);
    for definition in macros {
        builder.twig_macro(|builder| {
            let names = definition.parameters.iter().map(|(name, _)| &**name);
            for name in names.chain(["varargs"]) {
                builder.define_local(name, Operand::Unknown);
            }
            nodes(&definition.body, builder);
        });
    }
    builder.finish()
}

fn nodes<'t>(body: &'t [Node], builder: &mut Builder<'t>) {
    for node in body {
        let scope = builder.open_scope();
        match node {
            Node::Text(..) => {}
            Node::Print(printed) => {
                if let Kind::Include(it) = &printed.kind {
                    include(it, printed.range.clone(), builder);
                } else {
                    let printed = value(printed, builder);
                    builder.print(&printed);
                }
            }
            Node::Do(expression) => drop(value(expression, builder)),
            Node::If(branches, otherwise) => {
                for (condition, body) in branches {
                    let condition = guarded(Guard::Condition, condition, builder);
                    builder.condition(&condition);
                    nodes(body, builder);
                }
                nodes(otherwise, builder);
            }
            Node::For(it) => {
                let items = value(&it.items, builder);
                builder.define_local("loop", Operand::Unknown);
                builder.define_local(&it.key, Operand::Unknown);
                builder.define_local(&it.item, builder.item(items));
                nodes(&it.body, builder);
                nodes(&it.otherwise, builder);
            }
            Node::Set(assignments) => {
                for (name, assigned) in assignments {
                    let assigned = value(assigned, builder);
                    builder.assign(name, assigned);
                }
            }
            Node::With(bindings, body) => {
                let names = added_names(bindings, builder);
                let is_open = builder.in_open_scope || names.is_none();
                let was_open = replace(&mut builder.in_open_scope, is_open);
                for name in names.into_iter().flatten() {
                    builder.define_local(name, Operand::Unknown);
                }
                nodes(body, builder);
                builder.in_open_scope = was_open;
            }
        }
        builder.close_scope(scope);
    }
}

/// The variables that a `with` or an include adds, or `None` if their names are computed.
fn added_names<'t>(bindings: &'t Bindings, builder: &mut Builder<'t>) -> Option<Vec<&'t str>> {
    values(&bindings.added, builder);
    let names = match bindings.added.as_ref().map(|added| &added.kind) {
        None => Some(Vec::new()),
        Some(Kind::Map(entries)) => entries.iter().map(|(key, _)| key.as_text()).collect(),
        Some(_) => None,
    };
    builder.analysis.defines_any |= names.is_none();
    names
}

/// The variable that a chain of lookups and filters starts from.
fn root(chain: &Expr) -> Option<&str> {
    match &chain.kind {
        Kind::Variable(name) => Some(name),
        Kind::Attribute(pair) => root(&pair[0]),
        Kind::Call(call) => root(call.arguments.first()?),
        _ => None,
    }
}

fn guarded<'t>(guard: Guard, expression: &'t Expr, builder: &mut Builder<'t>) -> Operand<'t> {
    builder.guard(guard, root(expression));
    let outside = replace(&mut builder.in_guard, true);
    let operand = value(expression, builder);
    builder.in_guard = outside;
    operand
}

fn values<'t>(
    expressions: impl IntoIterator<Item = &'t Expr>,
    builder: &mut Builder<'t>,
) -> Vec<Operand<'t>> {
    let expressions = expressions.into_iter();
    expressions.map(|it| value(it, builder)).collect()
}

fn is_false(expression: &Expr) -> bool {
    matches!(&expression.kind, Kind::Constant(value) if !value.is_true())
}

fn value<'t>(expression: &'t Expr, builder: &mut Builder<'t>) -> Operand<'t> {
    let range = expression.range.clone();
    match &expression.kind {
        Kind::Constant(constant) => {
            let text = constant.as_str();
            return text.map_or(Operand::Unknown, |text| builder.text(text, range));
        }
        Kind::Variable(name) => return builder.variable(name, range),
        Kind::List(items) => {
            let items = values(items, builder);
            return builder.list(items);
        }
        Kind::Attribute(pair) => {
            let (subject, key) = (value(&pair[0], builder), value(&pair[1], builder));
            return builder.attribute(subject, key);
        }
        Kind::Method(subject, name, arguments) => {
            return method(expression, subject, name, arguments, builder);
        }
        Kind::Call(it) => return call(it, builder),
        Kind::Binary(operator, pair) => return binary(*operator, pair, builder),
        Kind::Capture(body) => {
            builder.analysis.captures_output = true;
            nodes(body, builder);
        }
        Kind::Defined(subject) => drop(guarded(Guard::Defined, subject, builder)),
        Kind::Not(operand) => drop(guarded(Guard::Condition, operand, builder)),
        Kind::Conditional(all) => {
            guarded(Guard::Condition, &all[0], builder);
            values(&all[1..], builder);
        }
        Kind::Import(name) => builder.include(builder.text(name, range.clone()), range, false),
        Kind::Include(it) => {
            builder.analysis.captures_output = true;
            include(it, range, builder);
        }
        other => other.each_operand(|operand| drop(value(operand, builder))),
    }
    Operand::Unknown
}

fn include<'t>(include: &'t Include, range: Range<usize>, builder: &mut Builder<'t>) {
    let names = value(&include.names, builder);
    builder.include(names, range, !is_false(&include.optional));
    values([&include.bindings.inherits, &include.optional], builder);
    let added = added_names(&include.bindings, builder).unwrap_or_default();
    let defined = &mut builder.analysis.defined;
    defined.extend(added.into_iter().map(str::to_owned));
}

fn binary<'t>(operator: Operator, pair: &'t [Expr; 2], builder: &mut Builder<'t>) -> Operand<'t> {
    use Operator::*;
    let left = match operator {
        Coalesce => guarded(Guard::Defined, &pair[0], builder),
        Elvis | And | Or => guarded(Guard::Condition, &pair[0], builder),
        _ => value(&pair[0], builder),
    };
    let right = value(&pair[1], builder);
    match operator {
        Equal | NotEqual => builder.compare(&left, Comparison::Equality, &right),
        In | NotIn => builder.compare(&left, Comparison::PartOf, &right),
        StartsWith | EndsWith => builder.compare(&right, Comparison::PartOf, &left),
        Or if is_persona_test(&pair[0]) => builder.or_after_persona_test(&right),
        Coalesce | Elvis => return builder.filter("default", left),
        _ => {}
    }
    Operand::Unknown
}

/// A filter, a test or a function.
fn is_persona_test(expression: &Expr) -> bool {
    let Kind::Binary(Operator::Equal | Operator::NotEqual, pair) = &expression.kind else {
        return false;
    };
    matches!(&pair[0].kind, Kind::Variable(name) if &name[..] == "persona")
}

fn call<'t>(call: &'t Call, builder: &mut Builder<'t>) -> Operand<'t> {
    let name = call.builtin.name;
    let Some((first, rest)) = call.arguments.split_first() else {
        return builder.filter(name, Operand::Unknown);
    };
    let subject = match name {
        "default" => guarded(Guard::Defined, first, builder),
        "empty" | "null" | "none" => guarded(Guard::Condition, first, builder),
        _ => value(first, builder),
    };
    match (name, &values(rest, builder)[..]) {
        ("same as", [other]) => builder.compare(&subject, Comparison::Equality, other),
        ("source", _) => {
            let before = builder.analysis.includes.len();
            builder.include(
                subject.clone(),
                first.range.clone(),
                !rest.iter().all(is_false),
            );
            for include in &mut builder.analysis.includes[before..] {
                include.is_raw = true;
            }
        }
        _ => {}
    }
    if let Some(arrow) = &call.arrow {
        let scope = builder.open_scope();
        let takes_item_first = matches!(name, "filter" | "find" | "map");
        for (n, parameter) in arrow.parameters.iter().enumerate() {
            let list = (n == 0 && takes_item_first).then(|| subject.clone());
            builder.define_local(parameter, builder.item(list.unwrap_or_default()));
        }
        value(&arrow.body, builder);
        builder.close_scope(scope);
    }
    // Twig's `slice` keeps some of the rows, while Jinja's makes columns of them.
    builder.filter(if name == "slice" { "filter" } else { name }, subject)
}

fn method<'t>(
    whole: &Expr,
    subject: &'t Expr,
    name: &'t str,
    arguments: &'t [Expr],
    builder: &mut Builder<'t>,
) -> Operand<'t> {
    let range = builder.find(name, subject.range.end);
    let (subject, given) = (value(subject, builder), values(arguments, builder));
    let is_args = matches!(subject, Operand::Arguments);
    if is_args || matches!(subject, Operand::Argument(..)) {
        let key = arguments.first().filter(|_| is_args);
        let error = methods::unknown(Syntax::Twig, name, key.and_then(Expr::as_text));
        builder
            .analysis
            .empty_calls
            .push(*error.at(whole.range.clone()));
    }
    let has_spread = arguments.iter().any(Expr::is_spread);
    builder.method(subject, (name, range), &given, has_spread)
}
