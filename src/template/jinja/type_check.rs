//! Finds the errors that a Jinja render is certain to hit, from constants and argument types.

use std::collections::{HashMap, HashSet};
use std::mem::{Discriminant, discriminant};
use std::ops::Range;

use minijinja::Value;
use minijinja::machinery::ast::{
    BinOpKind, Call, CallArg, CompareOpKind, Expr, Filter, Test, UnaryOpKind,
};
use minijinja::value::ValueKind;

use super::numbers::{Operation, is_text_of};
use super::parser::bytes;
use super::twig_hints;
use crate::diagnostic::MAX_FINDINGS;
use crate::prompt::{Argument, ArgumentKind, Syntax};
use crate::template::analysis::GLOBALS;
use crate::template::cms::Branch;
use crate::template::error::{Result, TemplateError};
use crate::template::php::Number;
use crate::template::{builtins, methods};

/// Only the start of a long list is looked at. The guards see the rest.
const MAX_ITEMS: usize = 64;

/// The parts of a template, in the order that a render evaluates them.
pub enum Step<'t, 's> {
    /// Any expression but a call. It comes after the expressions inside it.
    Value(&'t Expr<'s>),
    Call(&'t Call<'s>),
    /// A variable is defined, with the expression if it gets that expression's whole value.
    Bind(&'s str, Option<&'t Expr<'s>>),
    /// A loop unpacks each item of this into several variables.
    Unpack(&'t Expr<'s>),
    /// A macro is defined or imported, so a value may hold one.
    Macro,
}

/// Everything about an argument that the check depends on, as a key for caching its result.
#[derive(PartialEq, Eq, Hash)]
pub struct ArgumentType(String, Discriminant<ArgumentKind>, bool);

impl ArgumentType {
    pub fn of(argument: &Argument) -> Self {
        let kind = discriminant(&argument.kind);
        Self(argument.name.clone(), kind, has_non_numeric_value(argument))
    }
}

fn has_non_numeric_value(argument: &Argument) -> bool {
    let choices = argument.choices.iter().flatten().map(String::as_str);
    let mut values = choices.chain(argument.given_default());
    values.any(|value| Number::parse(value).is_none())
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

/// What is known about the type of an expression.
#[derive(Clone, Default)]
struct Known<'a> {
    /// A value of the same kind. It is undefined where the kind is not known.
    sample: Value,
    /// The text argument that this is, or is made from.
    text: Option<&'a Argument>,
    /// Whether it is that argument with no filter applied.
    is_unfiltered: bool,
}

impl Known<'_> {
    fn like(sample: impl Into<Value>) -> Self {
        Self {
            sample: sample.into(),
            ..Self::default()
        }
    }

    fn refuse_text(&self) -> Result<()> {
        let error = |argument: &Argument| Err(twig_hints::text_as_number(Some(&argument.name)));
        self.text.map_or(Ok(()), error)
    }

    /// Whether its items or keys include a number without also including that number as text.
    fn lists_number(&self) -> bool {
        let items = self.sample.as_object().and_then(|it| it.try_iter());
        let items: Vec<Value> = items.into_iter().flatten().collect();
        let mut numbers = items.iter().filter(|item| item.is_number());
        numbers.any(|number| !items.iter().any(|item| is_text_of(item, number)))
    }
}

#[derive(Default)]
struct TypeChecker<'a, 's> {
    arguments: &'a [Argument],
    /// How often each variable is bound. Only one that is bound once is followed.
    bindings: HashMap<&'s str, usize>,
    variables: HashMap<&'s str, Known<'a>>,
    /// Arguments whose type the template tests, so it may handle either type.
    type_tested: HashSet<&'a str>,
    has_macros: bool,
}

pub fn errors(steps: &[Step], arguments: &[Argument]) -> Vec<TemplateError> {
    let mut checker = TypeChecker {
        arguments,
        ..TypeChecker::default()
    };
    for step in steps {
        match step {
            Step::Bind(name, _) => *checker.bindings.entry(name).or_default() += 1,
            Step::Macro => checker.has_macros = true,
            _ => {}
        }
    }
    let errors = steps.iter().filter_map(|step| checker.step(step).err());
    errors.map(|error| *error).take(MAX_FINDINGS + 1).collect()
}

/// The whole expression. minijinja's own span starts a token early for an operation, and at the
/// last dot for a lookup.
pub fn range_of(value: &Expr) -> Range<usize> {
    let mut first = match value {
        Expr::BinOp(it) => &it.left,
        Expr::Compare(it) => &it.expr,
        Expr::GetAttr(it) => &it.expr,
        Expr::GetItem(it) => &it.expr,
        Expr::Slice(it) => &it.expr,
        Expr::Test(it) => &it.expr,
        _ => return bytes(value.span()),
    };
    while let Expr::Filter(filter) = first
        && let Some(subject) = &filter.expr
    {
        first = subject;
    }
    range_of(first).start..bytes(value.span()).end
}

pub fn is_spread(argument: &CallArg) -> bool {
    matches!(argument, CallArg::PosSplat(_) | CallArg::KwargSplat(_))
}

fn name_of<'s>(argument: &CallArg<'s>) -> Option<&'s str> {
    match argument {
        CallArg::Kwarg(name, _) => Some(name),
        _ => None,
    }
}

impl<'a, 's> TypeChecker<'a, 's> {
    fn step(&mut self, step: &Step<'_, 's>) -> Result<()> {
        let (checked, place) = match *step {
            Step::Value(value) => (self.check(value), value),
            Step::Call(call) => (self.check_call(call), &call.expr),
            Step::Unpack(items) if self.is_global(items, "args") => {
                let error = twig_hints::unpacking("this loop gets only the names of the arguments");
                (Err(error), items)
            }
            Step::Bind(name, Some(value)) if self.bindings[name] == 1 => {
                self.variables.insert(name, self.known(value));
                return Ok(());
            }
            _ => return Ok(()),
        };
        checked.map_err(|error| error.at(range_of(place)))
    }

    fn is_global(&self, value: &Expr, name: &str) -> bool {
        matches!(value, Expr::Var(it) if it.id == name) && !self.bindings.contains_key(name)
    }

    fn argument(&self, name: &str) -> Known<'a> {
        let declared = self.arguments.iter().find(|it| it.name == name);
        match declared.filter(|_| !self.type_tested.contains(name)) {
            Some(argument) if argument.kind == ArgumentKind::String => Known {
                sample: "".into(),
                text: Some(argument),
                is_unfiltered: true,
            },
            Some(argument) if argument.kind == ArgumentKind::Boolean => Known::like(true),
            Some(_) => Known::like(0),
            None => Known::default(),
        }
    }

    fn samples(&self, items: &[Expr]) -> impl Iterator<Item = Value> {
        // Containers are left out, so that samples never nest.
        let flat = |item| Some(self.known(item).sample).filter(|it| it.as_object().is_none());
        let items = items.iter().take(MAX_ITEMS);
        items.map(move |item| flat(item).unwrap_or_default())
    }

    fn known(&self, value: &Expr) -> Known<'a> {
        match value {
            Expr::Const(it) => Known::like(it.value.clone()),
            _ if self.is_global(value, "cms") => Known::like(Value::from_object(Branch::ROOT)),
            Expr::Var(it) => self.variables.get(it.id).cloned().unwrap_or_default(),
            Expr::GetAttr(it) if self.is_global(&it.expr, "args") => self.argument(it.name),
            Expr::GetItem(it) if self.is_global(&it.expr, "args") => match &it.subscript_expr {
                Expr::Const(key) => self.argument(key.value.as_str().unwrap_or_default()),
                _ => Known::default(),
            },
            Expr::GetAttr(it) => {
                let holder = self.known(&it.expr).sample;
                let branch = holder.downcast_object_ref::<Branch>();
                let branch = branch.and_then(|branch| branch.branch(it.name));
                Known::like(branch.map(Value::from_object).unwrap_or_default())
            }
            Expr::List(it) => Known::like(Value::from_iter(self.samples(&it.items))),
            Expr::Tuple(it) => Known::like(Value::from_iter(self.samples(&it.items))),
            Expr::Map(it) => {
                let pairs = self.samples(&it.keys).map(|key| (key, Value::UNDEFINED));
                Known::like(Value::from_object(
                    pairs.collect::<indexmap::IndexMap<_, _>>(),
                ))
            }
            Expr::UnaryOp(it) if matches!(it.op, UnaryOpKind::Neg) => Known::like(0),
            Expr::BinOp(it) => match it.op {
                BinOpKind::Concat => Known::like(""),
                BinOpKind::ScOr => self.or_else(&it.left),
                BinOpKind::Sub | BinOpKind::Div | BinOpKind::FloorDiv => Known::like(0),
                _ => Known::default(),
            },
            Expr::Call(it) if self.is_global(&it.expr, "range") => Known::like(vec![0]),
            Expr::Filter(it) => match (it.name, &it.expr) {
                ("default" | "d", Some(subject)) => self.or_else(subject),
                ("length" | "count" | "int" | "float", _) => Known::like(0),
                ("trim" | "lower" | "upper" | "title" | "replace" | "string", Some(subject)) => {
                    Known {
                        text: self.known(subject).text,
                        ..Known::like("")
                    }
                }
                _ => Known::default(),
            },
            _ => Known::default(),
        }
    }

    /// With a fallback, a text argument is still text whenever it is given.
    fn or_else(&self, value: &Expr) -> Known<'a> {
        let known = Some(self.known(value));
        known.filter(|it| it.text.is_some()).unwrap_or_default()
    }

    fn check(&mut self, value: &Expr) -> Result<()> {
        match value {
            Expr::BinOp(it) => {
                use BinOpKind::*;
                let used = match it.op {
                    ScAnd | ScOr | Concat => return Ok(()),
                    Mul => return self.check_product(&it.left, &it.right),
                    Eq | Ne => Operation::Equality,
                    Lt | Lte | Gt | Gte | Add => Operation::Order,
                    In => Operation::Membership,
                    Sub | Div | FloorDiv | Rem | Pow => Operation::Arithmetic,
                };
                // `'%s' % text` is formatting, not arithmetic.
                let is_format = matches!((it.op, &it.left), (Rem, Expr::Const(left)) if left.value.as_str().is_some());
                match is_format {
                    true => Ok(()),
                    false => self.check_pair(used, &it.left, &it.right),
                }
            }
            Expr::Compare(it) => {
                let lefts = [&it.expr]
                    .into_iter()
                    .chain(it.ops.iter().map(|it| &it.expr));
                lefts.zip(&it.ops).try_for_each(|(left, link)| {
                    let used = match link.op {
                        CompareOpKind::In | CompareOpKind::NotIn => Operation::Membership,
                        _ => Operation::Order,
                    };
                    self.check_pair(used, left, &link.expr)
                })
            }
            Expr::UnaryOp(it) if matches!(it.op, UnaryOpKind::Neg) => {
                self.check_numbers([&it.expr])
            }
            Expr::Slice(it) => {
                self.check_numbers([&it.start, &it.stop, &it.step].into_iter().flatten())
            }
            Expr::GetItem(it) => {
                let holder = self.known(&it.expr);
                let has_places = match holder.sample.kind() {
                    ValueKind::Seq => true,
                    _ => holder.lists_number(),
                };
                self.check_numbers(has_places.then_some(&it.subscript_expr))
            }
            Expr::Test(it) => self.check_test(it),
            Expr::Filter(it) => self.check_filter(it),
            _ => Ok(()),
        }
    }

    fn check_numbers<'e>(&self, values: impl IntoIterator<Item = &'e Expr<'e>>) -> Result<()> {
        (values.into_iter()).try_for_each(|value| self.known(value).refuse_text())
    }

    fn check_pair(&self, used: Operation, left: &Expr, right: &Expr) -> Result<()> {
        let (left, right) = (self.known(left), self.known(right));
        match used {
            Operation::Arithmetic => left.refuse_text().and(right.refuse_text()),
            Operation::Membership if right.lists_number() => left.refuse_text(),
            Operation::Equality | Operation::Order if right.sample.is_number() => {
                left.refuse_text()
            }
            Operation::Equality | Operation::Order if left.sample.is_number() => {
                right.refuse_text()
            }
            _ => Ok(()),
        }
    }

    /// Jinja repeats text, which is intended if the default or a choice is not a number.
    fn check_product(&self, left: &Expr, right: &Expr) -> Result<()> {
        [left, right].into_iter().try_for_each(|factor| {
            let factor = self.known(factor);
            let Some(argument) = factor.text.filter(|_| factor.is_unfiltered) else {
                return Ok(());
            };
            match has_non_numeric_value(argument) {
                true => Ok(()),
                false => Err(twig_hints::text_as_factor(&argument.name)),
            }
        })
    }

    fn check_test(&mut self, test: &Test) -> Result<()> {
        if matches!(test.name, "number" | "integer" | "int" | "float" | "string") {
            let type_tested = self.known(&test.expr).text;
            self.type_tested
                .extend(type_tested.map(|it| it.name.as_str()));
            (self.variables).retain(|_, known| type_tested.is_none() || known.text != type_tested);
        }
        match (Operation::of_test(test.name), &test.args[..]) {
            (Some(used), [CallArg::Pos(other)]) => self.check_pair(used, &test.expr, other),
            (Some(Operation::Arithmetic), []) => self.check_numbers([&test.expr]),
            _ => Ok(()),
        }
    }

    fn check_filter(&self, filter: &Filter) -> Result<()> {
        if filter.args.iter().any(is_spread) {
            return Ok(());
        }
        let shared = builtins::find(builtins::FILTERS, filter.name).filter(|it| it.shared);
        if let Some(builtin) = shared {
            let given = filter.args.iter().map(|it| (name_of(it), ()));
            return builtin.arrange(given.collect()).map(drop);
        }
        let placed = filter.args.iter().filter(|it| name_of(it).is_none());
        let placed = placed.map(operand);
        let subject = filter.expr.as_ref().map(|subject| self.known(subject));
        let samples = [subject.unwrap_or_else(|| Known::like(""))].into_iter();
        let samples = samples.chain(placed.clone().map(|it| self.known(it)));
        let samples: Vec<Value> = samples.map(|known| known.sample).collect();
        twig_hints::check_filter_call(filter.name, &samples)?;
        match filter.name {
            "abs" | "round" => self.check_numbers(filter.expr.iter().chain(placed)),
            "batch" | "slice" => self.check_numbers(placed.take(1)),
            _ => Ok(()),
        }
    }

    fn check_call(&self, call: &Call) -> Result<()> {
        let values = call.args.iter().map(operand);
        let Expr::GetAttr(method) = &call.expr else {
            return self.check_numbers(values.filter(|_| self.is_global(&call.expr, "range")));
        };
        let subject = self.known(&method.expr).sample;
        if subject.downcast_object_ref::<Branch>().is_some() {
            return Ok(());
        }
        let is_args = self.is_global(&method.expr, "args");
        // A variable may hold macros if it comes from an includer, or if this template defines or
        // imports any.
        let is_own = |name| self.bindings.contains_key(name) || GLOBALS.contains(&name);
        let is_data = match root(&method.expr) {
            Some("args") if !self.bindings.contains_key("args") => true,
            name => {
                !self.has_macros && name.is_some_and(is_own) && methods::is_pythons(method.name)
            }
        };
        if !is_data && matches!(subject.kind(), ValueKind::Undefined | ValueKind::Map) {
            return Ok(());
        }
        let key = values.take(1).find_map(|first| match first {
            Expr::Const(key) if is_args => key.value.as_str(),
            _ => None,
        });
        let end = bytes(method.span()).end;
        Err(methods::unknown(Syntax::Jinja, method.name, key).at(end - method.name.len()..end))
    }
}
