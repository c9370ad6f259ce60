//! Walks minijinja's parse tree once, to build its analysis and list the steps for `type_check`.

use std::mem::replace;
use std::ops::Range;

use minijinja::machinery::ast::{
    BinOpKind, Call, CallArg, CompareOpKind, Expr, Filter, Macro, Stmt, Test, UnaryOpKind,
};

use super::numbers::Operation;
use super::parser::bytes;
use super::type_check::{self, Step, is_spread, operand, root};
use super::{folding, names, twig_hints};
use crate::prompt::Argument;
use crate::template::analysis::{Analysis, Builder, Comparison, GLOBALS, Guard, Operand};
use crate::template::error::Result;

pub fn analyze(source: &str, tree: &Stmt, arguments: &[Argument]) -> Analysis {
    let mut walker = Walker {
        builder: Builder::new(source),
        steps: Vec::new(),
    };
    walker.statement(tree);
    let mut analysis = walker.builder.finish();
    analysis
        .errors
        .extend(folding::check(&walker.steps).err().map(|error| *error));
    analysis
        .errors
        .extend(type_check::errors(&walker.steps, arguments));
    analysis
}

/// The variables that an assignment to `target` defines.
fn targets<'s>(target: &Expr<'s>) -> Vec<&'s str> {
    match target {
        Expr::Var(variable) => vec![variable.id],
        Expr::List(list) => list.items.iter().flat_map(targets).collect(),
        Expr::Tuple(tuple) => tuple.items.iter().flat_map(targets).collect(),
        _ => Vec::new(),
    }
}

/// The place of a name that ends an expression.
fn last_name(expression: &Expr, name: &str) -> Range<usize> {
    let end = bytes(expression.span()).end;
    end.saturating_sub(name.len())..end
}

struct Walker<'t, 's> {
    builder: Builder<'t>,
    steps: Vec<Step<'t, 's>>,
}

impl<'t, 's> Walker<'t, 's> {
    fn body(&mut self, statements: &'t [Stmt<'s>]) {
        for statement in statements {
            self.statement(statement);
        }
    }

    /// Defines the variables of `target` with `define`. Only a lone variable gets the value.
    fn bind(
        &mut self,
        define: fn(&mut Builder<'t>, &'t str, Operand<'t>),
        target: &Expr<'s>,
        expression: Option<&'t Expr<'s>>,
        value: Operand<'t>,
    ) {
        let is_lone = matches!(target, Expr::Var(_));
        for name in targets(target) {
            self.steps
                .push(Step::Bind(name, expression.filter(|_| is_lone)));
            let value = if is_lone {
                value.clone()
            } else {
                Operand::Unknown
            };
            define(&mut self.builder, name, value);
        }
    }

    fn assign_unknown(&mut self, target: &Expr<'s>) {
        self.bind(Builder::assign, target, None, Operand::Unknown);
    }

    fn include(&mut self, names: &'t Expr<'s>, is_optional: bool) {
        let (range, names) = (type_check::range_of(names), self.value(names));
        self.builder.include(names, range, is_optional);
    }

    fn statement(&mut self, statement: &'t Stmt<'s>) {
        let scope = self.builder.open_scope();
        match statement {
            Stmt::Template(it) => self.body(&it.children),
            Stmt::EmitExpr(it) => {
                let printed = self.value(&it.expr);
                self.builder.print(&printed);
            }
            Stmt::Include(it) => self.include(&it.name, it.ignore_missing),
            Stmt::Do(it) => drop(self.call(&it.call)),
            Stmt::IfCond(it) => {
                let condition = self.guarded(Guard::Condition, &it.expr);
                self.builder.condition(&condition);
                self.body(&it.true_body);
                self.body(&it.false_body);
            }
            Stmt::ForLoop(it) => {
                let items = self.value(&it.iter);
                let item = self.builder.item(items);
                self.bind(Builder::define_local, &it.target, None, item);
                self.builder.define_local("loop", Operand::Unknown);
                if targets(&it.target).len() > 1 {
                    self.steps.push(Step::Unpack(&it.iter));
                }
                if let Some(condition) = &it.filter_expr {
                    self.guarded(Guard::Condition, condition);
                }
                self.body(&it.body);
                self.builder.close_scope(scope);
                self.body(&it.else_body);
            }
            Stmt::WithBlock(it) => {
                for (target, expression) in &it.assignments {
                    let value = self.value(expression);
                    self.bind(Builder::define_local, target, Some(expression), value);
                }
                self.body(&it.body);
            }
            Stmt::Set(it) => {
                let value = self.value(&it.expr);
                self.bind(Builder::assign, &it.target, Some(&it.expr), value);
            }
            Stmt::SetBlock(it) => {
                self.builder.analysis.captures_output = true;
                self.body(&it.body);
                self.values(&it.filter);
                self.assign_unknown(&it.target);
            }
            Stmt::FilterBlock(it) => {
                self.builder.analysis.captures_output = true;
                self.value(&it.filter);
                self.body(&it.body);
            }
            Stmt::Import(it) => {
                self.steps.push(Step::Macro);
                self.include(&it.expr, false);
                self.assign_unknown(&it.name);
            }
            Stmt::FromImport(it) => {
                self.steps.push(Step::Macro);
                self.include(&it.expr, false);
                for (name, alias) in &it.names {
                    self.assign_unknown(alias.as_ref().unwrap_or(name));
                }
            }
            Stmt::Macro(it) => {
                self.steps.push(Step::Bind(it.name, None));
                self.builder.assign(it.name, Operand::Unknown);
                self.definition(it);
            }
            Stmt::CallBlock(it) => {
                self.call(&it.call);
                self.definition(&it.macro_decl);
            }
            Stmt::EmitRaw(_) | Stmt::Continue(_) | Stmt::Break(_) => {}
            // The parser refuses these.
            Stmt::AutoEscape(_) | Stmt::Block(_) | Stmt::Extends(_) => {}
        }
        self.builder.close_scope(scope);
    }

    fn definition(&mut self, definition: &'t Macro<'s>) {
        self.builder.analysis.captures_output = true;
        self.steps.push(Step::Macro);
        self.builder.define_local("caller", Operand::Unknown);
        for parameter in &definition.args {
            self.bind(Builder::define_local, parameter, None, Operand::Unknown);
        }
        self.values(&definition.defaults);
        self.body(&definition.body);
    }

    /// Reports a filter or a test that doesn't exist.
    fn check_name(&mut self, check: fn(&str) -> Result<()>, name: &str, from: usize) {
        if !self.builder.is_full()
            && let Err(error) = check(name)
        {
            self.builder.error(error.at(self.builder.find(name, from)));
        }
    }

    fn call(&mut self, call: &'t Call<'s>) -> Operand<'t> {
        let subject = match &call.expr {
            Expr::Var(_) => Operand::Unknown,
            Expr::GetAttr(method) => self.value(&method.expr),
            other => self.value(other),
        };
        let arguments = self.values(call.args.iter().map(operand));
        self.steps.push(Step::Call(call));
        match &call.expr {
            Expr::Var(function) if self.builder.binding(function.id).is_none() => {
                if !self.builder.is_full()
                    && let Err(error) = names::check_function(function.id)
                {
                    let error = error.at(bytes(function.span()));
                    self.builder.error_unless_defined(&[function.id], error);
                }
                self.builder.filter(function.id, Operand::Unknown)
            }
            Expr::GetAttr(method) => {
                let name = (method.name, last_name(&call.expr, method.name));
                let has_spread = call.args.iter().any(is_spread);
                self.builder.method(subject, name, &arguments, has_spread)
            }
            _ => Operand::Unknown,
        }
    }

    fn filter(&mut self, filter: &'t Filter<'s>, start: usize) -> Operand<'t> {
        let subject = match (&filter.expr, filter.name) {
            (Some(subject), "default" | "d") => self.guarded(Guard::Defined, subject),
            (Some(subject), _) => self.value(subject),
            (None, _) => Operand::Unknown,
        };
        self.check_name(names::check_filter, filter.name, start);
        let arguments = self.values(filter.args.iter().map(operand));
        // These filters take the name of another filter, or of a test, as a string.
        let (position, check): (usize, fn(&str) -> Result<()>) = match filter.name {
            "map" => (0, names::check_filter),
            "select" | "reject" => (0, names::check_test),
            "selectattr" | "rejectattr" => (1, names::check_test),
            _ => return self.builder.filter(filter.name, subject),
        };
        if let Some(CallArg::Pos(Expr::Const(_))) = filter.args.get(position)
            && let Operand::Text(name, range) = &arguments[position]
            && !self.builder.is_full()
            && let Err(error) = check(name)
        {
            self.builder
                .error_unless_defined(&[], error.at(range.clone()));
        }
        self.builder.filter(filter.name, subject)
    }

    fn test(&mut self, test: &'t Test<'s>, start: usize) {
        let subject = match test.name {
            "defined" | "undefined" => self.guarded(Guard::Defined, &test.expr),
            _ => self.guarded(Guard::Condition, &test.expr),
        };
        self.check_name(names::check_test, test.name, start);
        let [other] = &self.values(test.args.iter().map(operand))[..] else {
            return;
        };
        match (test.name, Operation::of_test(test.name)) {
            ("sameas", _) | (_, Some(Operation::Equality)) => {
                self.builder.compare(&subject, Comparison::Equality, other)
            }
            ("in", _) => self.builder.compare(&subject, Comparison::PartOf, other),
            ("startingwith" | "endingwith", _) => {
                self.builder.compare(other, Comparison::PartOf, &subject)
            }
            _ => {}
        }
    }

    fn variable(&mut self, name: &'s str, range: Range<usize>) -> Operand<'t> {
        match twig_hints::by_name("name", name) {
            Some(error) if self.builder.binding(name).is_none() => {
                self.builder.error(error.at(range));
                Operand::Unknown
            }
            _ => self.builder.variable(name, range),
        }
    }

    fn guarded(&mut self, guard: Guard, expression: &'t Expr<'s>) -> Operand<'t> {
        self.builder.guard(guard, root(expression));
        let outside = replace(&mut self.builder.in_guard, true);
        let value = self.value(expression);
        self.builder.in_guard = outside;
        value
    }

    fn values(&mut self, all: impl IntoIterator<Item = &'t Expr<'s>>) -> Vec<Operand<'t>> {
        all.into_iter().map(|each| self.value(each)).collect()
    }

    fn value(&mut self, expression: &'t Expr<'s>) -> Operand<'t> {
        let range = bytes(expression.span());
        let value = match expression {
            Expr::Const(it) => {
                let text = it.value.as_str();
                return text.map_or(Operand::Unknown, |text| self.builder.text(text, range));
            }
            Expr::Var(it) => return self.variable(it.id, range),
            Expr::Call(it) => return self.call(it),
            Expr::Filter(it) => self.filter(it, range.start),
            Expr::GetAttr(it) => {
                let name = last_name(expression, it.name);
                if it.name == "parent" && matches!(&it.expr, Expr::Var(it) if it.id == "loop") {
                    self.variable("loop.parent", name.clone());
                }
                let subject = self.value(&it.expr);
                self.builder
                    .attribute(subject, Operand::Text(it.name, name))
            }
            Expr::GetItem(it) => {
                let (subject, key) = (self.value(&it.expr), self.value(&it.subscript_expr));
                self.builder.attribute(subject, key)
            }
            Expr::Slice(it) => {
                let subject = self.value(&it.expr);
                self.values([&it.start, &it.stop, &it.step].into_iter().flatten());
                self.builder.filter("list", subject)
            }
            Expr::List(it) => {
                let items = self.values(&it.items);
                self.builder.list(items)
            }
            Expr::Tuple(it) => {
                let items = self.values(&it.items);
                self.builder.list(items)
            }
            _ => {
                self.operation(expression);
                Operand::Unknown
            }
        };
        self.steps.push(Step::Value(expression));
        value
    }

    /// An expression whose value is never known.
    fn operation(&mut self, expression: &'t Expr<'s>) {
        match expression {
            Expr::Test(it) => self.test(it, bytes(it.span()).start),
            Expr::UnaryOp(it) if matches!(it.op, UnaryOpKind::Not) => {
                self.guarded(Guard::Condition, &it.expr);
            }
            Expr::UnaryOp(it) => drop(self.value(&it.expr)),
            Expr::BinOp(it) => {
                let left = match it.op {
                    BinOpKind::ScAnd | BinOpKind::ScOr => self.guarded(Guard::Condition, &it.left),
                    _ => self.value(&it.left),
                };
                let right = self.value(&it.right);
                let comparison = match it.op {
                    BinOpKind::Eq | BinOpKind::Ne => Comparison::Equality,
                    BinOpKind::In => Comparison::PartOf,
                    BinOpKind::ScOr if is_persona_test(&it.left) => {
                        return self.builder.or_after_persona_test(&right);
                    }
                    _ => return,
                };
                self.builder.compare(&left, comparison, &right);
            }
            Expr::Compare(it) => {
                let mut left = self.value(&it.expr);
                for link in &it.ops {
                    let right = self.value(&link.expr);
                    let comparison = match link.op {
                        CompareOpKind::In | CompareOpKind::NotIn => Comparison::PartOf,
                        _ => Comparison::Equality,
                    };
                    self.builder.compare(&left, comparison, &right);
                    left = right;
                }
            }
            Expr::IfExpr(it) => {
                self.value(&it.true_expr);
                self.guarded(Guard::Condition, &it.test_expr);
                self.values(&it.false_expr);
            }
            Expr::Map(it) => {
                for (key, value) in it.keys.iter().zip(&it.values) {
                    if let (Expr::Var(_), Operand::Variable(name, range)) = (key, self.value(key))
                        && !GLOBALS.contains(&name)
                    {
                        let error = twig_hints::bare_key().at(range);
                        self.builder.error_unless_defined(&[name], error);
                    }
                    self.value(value);
                }
            }
            _ => {}
        }
    }
}

fn is_persona_test(expression: &Expr) -> bool {
    let subject = match expression {
        Expr::BinOp(it) if matches!(it.op, BinOpKind::Eq | BinOpKind::Ne) => &it.left,
        Expr::Compare(it) => &it.expr,
        _ => return false,
    };
    matches!(subject, Expr::Var(it) if it.id == "persona")
}
