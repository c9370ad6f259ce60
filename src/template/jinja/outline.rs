//! One walk over minijinja's tree, which lists its expressions and follows its variables.

use minijinja::machinery::ast::{BinOpKind, Call, CallArg, Expr, Macro, Stmt, UnaryOpKind};

use super::bytes;
use crate::template::survey::Survey;

/// In the order of a render.
pub enum Step<'t, 's> {
    /// Any expression but a call, after those inside it.
    Value(&'t Expr<'s>),
    Call(&'t Call<'s>),
    /// A variable gets a value, which is known here if it is one expression's.
    Bind(&'s str, Option<&'t Expr<'s>>),
    /// A loop takes each item of this apart.
    Unpack(&'t Expr<'s>),
    /// A macro is defined or imported, so a value may hold one.
    Macro,
}

pub fn outline<'t, 's>(tree: &'t Stmt<'s>, survey: &mut Survey) -> Vec<Step<'t, 's>> {
    let mut walk = Walk(Vec::new());
    walk.statement(tree, survey);
    walk.0
}

pub fn operand<'t, 's>(argument: &'t CallArg<'s>) -> &'t Expr<'s> {
    let (CallArg::Pos(value)
    | CallArg::Kwarg(_, value)
    | CallArg::PosSplat(value)
    | CallArg::KwargSplat(value)) = argument;
    value
}

/// The variable that a chain of lookups, filters and calls starts from.
pub fn root<'s>(value: &Expr<'s>) -> Option<&'s str> {
    match value {
        Expr::Var(variable) => Some(variable.id),
        Expr::GetAttr(it) => root(&it.expr),
        Expr::GetItem(it) => root(&it.expr),
        Expr::Call(it) => root(&it.expr),
        Expr::Filter(it) => root(it.expr.as_ref()?),
        _ => None,
    }
}

fn names<'s>(target: &Expr<'s>) -> Vec<&'s str> {
    match target {
        Expr::Var(variable) => vec![variable.id],
        Expr::List(list) => list.items.iter().flat_map(names).collect(),
        Expr::Tuple(tuple) => tuple.items.iter().flat_map(names).collect(),
        _ => Vec::new(),
    }
}

fn test(condition: &Expr, survey: &mut Survey) {
    survey.tested.extend(root(condition).map(str::to_owned));
}

struct Walk<'t, 's>(Vec<Step<'t, 's>>);

impl<'t, 's> Walk<'t, 's> {
    fn body(&mut self, statements: &'t [Stmt<'s>], survey: &mut Survey) {
        for statement in statements {
            self.statement(statement, survey);
        }
    }

    fn bind(&mut self, target: &Expr<'s>, value: Option<&'t Expr<'s>>) -> Vec<&'s str> {
        let value = value.filter(|_| matches!(target, Expr::Var(_)));
        let names = names(target);
        (self.0).extend(names.iter().map(|name| Step::Bind(name, value)));
        names
    }

    fn assign(&mut self, target: &Expr<'s>, value: Option<&'t Expr<'s>>, survey: &mut Survey) {
        for name in self.bind(target, value) {
            survey.assign(name);
        }
    }

    fn statement(&mut self, statement: &'t Stmt<'s>, survey: &mut Survey) {
        match statement {
            Stmt::Template(it) => self.body(&it.children, survey),
            Stmt::EmitExpr(it) => self.value(&it.expr, survey),
            Stmt::Include(it) => self.value(&it.name, survey),
            Stmt::Do(it) => self.call(&it.call, survey),
            Stmt::IfCond(it) => {
                test(&it.expr, survey);
                self.value(&it.expr, survey);
                self.body(&it.true_body, survey);
                self.body(&it.false_body, survey);
            }
            Stmt::ForLoop(it) => {
                self.value(&it.iter, survey);
                let names = self.bind(&it.target, None);
                self.0
                    .extend((names.len() > 1).then_some(Step::Unpack(&it.iter)));
                survey.scoped(names.into_iter().chain(["loop"]), |survey| {
                    self.values(&it.filter_expr, survey);
                    self.body(&it.body, survey);
                });
                self.body(&it.else_body, survey);
            }
            Stmt::WithBlock(it) => {
                let bound = it.assignments.iter().flat_map(|pair| names(&pair.0));
                survey.scoped(bound, |survey| {
                    for (target, value) in &it.assignments {
                        self.value(value, survey);
                        self.bind(target, Some(value));
                    }
                    self.body(&it.body, survey);
                });
            }
            Stmt::Set(it) => {
                self.value(&it.expr, survey);
                self.assign(&it.target, Some(&it.expr), survey);
            }
            Stmt::SetBlock(it) => {
                self.body(&it.body, survey);
                self.values(&it.filter, survey);
                self.assign(&it.target, None, survey);
            }
            Stmt::FilterBlock(it) => {
                self.value(&it.filter, survey);
                self.body(&it.body, survey);
            }
            Stmt::Import(it) => {
                self.0.push(Step::Macro);
                self.value(&it.expr, survey);
                self.assign(&it.name, None, survey);
            }
            Stmt::FromImport(it) => {
                self.0.push(Step::Macro);
                self.value(&it.expr, survey);
                for (name, alias) in &it.names {
                    self.assign(alias.as_ref().unwrap_or(name), None, survey);
                }
            }
            Stmt::Macro(it) => {
                self.0.push(Step::Bind(it.name, None));
                survey.assign(it.name);
                self.definition(it, survey);
            }
            Stmt::CallBlock(it) => {
                self.call(&it.call, survey);
                self.definition(&it.macro_decl, survey);
            }
            Stmt::EmitRaw(_) | Stmt::Continue(_) | Stmt::Break(_) => {}
            // These are refused before parsing.
            Stmt::AutoEscape(_) | Stmt::Block(_) | Stmt::Extends(_) => {}
        }
    }

    fn definition(&mut self, definition: &'t Macro<'s>, survey: &mut Survey) {
        self.0.push(Step::Macro);
        let mut names = vec!["caller"];
        names.extend(definition.args.iter().flat_map(|it| self.bind(it, None)));
        survey.scoped(names, |survey| {
            self.values(&definition.defaults, survey);
            self.body(&definition.body, survey);
        });
    }

    fn call(&mut self, call: &'t Call<'s>, survey: &mut Survey) {
        match &call.expr {
            // A function's name is no variable.
            Expr::Var(_) => {}
            Expr::GetAttr(method) => self.value(&method.expr, survey),
            other => self.value(other, survey),
        }
        self.values(call.args.iter().map(operand), survey);
        self.0.push(Step::Call(call));
    }

    fn values(&mut self, values: impl IntoIterator<Item = &'t Expr<'s>>, survey: &mut Survey) {
        for value in values {
            self.value(value, survey);
        }
    }

    fn value(&mut self, value: &'t Expr<'s>, survey: &mut Survey) {
        let mut inside: Vec<&Expr> = Vec::new();
        let mut guarded = None;
        match value {
            Expr::Const(_) => return,
            Expr::Var(it) => return survey.read(it.id, bytes(it.span())),
            Expr::Call(it) => return self.call(it, survey),
            Expr::GetAttr(it) => return self.value(&it.expr, survey),
            Expr::GetItem(it) => inside.extend([&it.expr, &it.subscript_expr]),
            Expr::Slice(it) => {
                inside.push(&it.expr);
                inside.extend([&it.start, &it.stop, &it.step].into_iter().flatten());
            }
            Expr::UnaryOp(it) => {
                if matches!(it.op, UnaryOpKind::Not) {
                    test(&it.expr, survey);
                }
                inside.push(&it.expr);
            }
            Expr::BinOp(it) => {
                if matches!(it.op, BinOpKind::ScAnd | BinOpKind::ScOr) {
                    test(&it.left, survey);
                }
                inside.extend([&it.left, &it.right]);
            }
            Expr::Compare(it) => {
                inside.push(&it.expr);
                inside.extend(it.ops.iter().map(|link| &link.expr));
            }
            Expr::IfExpr(it) => {
                test(&it.test_expr, survey);
                inside.extend([&it.true_expr, &it.test_expr]);
                inside.extend(&it.false_expr);
            }
            Expr::Filter(it) => {
                guarded = (it.expr.as_ref()).filter(|_| matches!(it.name, "default" | "d"));
                inside.extend(it.expr.iter().chain(it.args.iter().map(operand)));
            }
            Expr::Test(it) => {
                guarded = matches!(it.name, "defined" | "undefined").then_some(&it.expr);
                inside.push(&it.expr);
                inside.extend(it.args.iter().map(operand));
            }
            Expr::List(it) => inside.extend(&it.items),
            Expr::Tuple(it) => inside.extend(&it.items),
            Expr::Map(it) => inside.extend(it.keys.iter().chain(&it.values)),
        }
        (survey.guarded).extend(guarded.and_then(root).map(str::to_owned));
        self.values(inside, survey);
        self.0.push(Step::Value(value));
    }
}
