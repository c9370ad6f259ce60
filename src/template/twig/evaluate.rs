//! Evaluates Twig expressions.

use std::borrow::Cow;
use std::cmp::Ordering;

use jiff::tz::TimeZone;
use minijinja::Value;

use super::renderer::Renderer;
use super::tree::{Arrow, Call, Expr, Kind, Operator};
use super::variables::{Loop, Parent};
use crate::template::builtins::Host;
use crate::template::cms::Branch;
use crate::template::error::{Result, excerpt, render_error, while_rendering};
use crate::template::limits::{
    BYTES_PER_STEP, MAX_EVALUATION_DEPTH, Meter, calls_too_deep, charge_size,
};
use crate::template::origins::Recorder;
use crate::template::partial_lookup::PartialLookup;
use crate::template::php::{self, Arithmetic, Interval, Moment, array, or_null};

impl<'a> Renderer<'a> {
    pub fn evaluate(&mut self, expression: &'a Expr) -> Result<Value> {
        match &expression.kind {
            Kind::Constant(value) => Ok(value.clone()),
            Kind::Variable(name) => self.variable(name).map(or_null),
            kind => self.evaluate_operation(kind),
        }
        .map_err(|fault| fault.at(expression.range.clone()))
    }

    /// Each arm is one call, to keep this frame small: it is on the stack once per chained operation.
    fn evaluate_operation(&mut self, kind: &'a Kind) -> Result<Value> {
        self.budget.spend(1)?;
        self.depth += 1;
        let value = match kind {
            _ if self.depth > MAX_EVALUATION_DEPTH => Err(calls_too_deep()),
            Kind::Constant(_) | Kind::Variable(_) | Kind::Attribute(_) => {
                self.read(kind).map(or_null)
            }
            Kind::List(items) => self.list(items),
            Kind::Map(entries) => self.map(entries),
            Kind::Spread(_) => Err(render_error("`...` is not supported in this call")),
            Kind::Concat(parts) => self.concatenate(parts).map(Value::from),
            Kind::Method(subject, name, arguments) => {
                self.method(subject, name, arguments).map(or_null)
            }
            Kind::Not(operand) => self.is_true(operand).map(|is_true| (!is_true).into()),
            Kind::Sign(sign, operand) => self.apply_sign(*sign, operand),
            Kind::Binary(operator, operands) => self.binary(*operator, operands),
            Kind::Matches(operands, matcher) => (self.evaluate_all(&**operands))
                .and_then(|values| matcher.test(&values[0], &values[1], self.budget)),
            Kind::Conditional(all) => (self.is_true(&all[0]))
                .and_then(|is_true| self.evaluate(&all[if is_true { 1 } else { 2 }])),
            Kind::Defined(subject) => self.read(&subject.kind).map(|value| value.is_some().into()),
            Kind::Call(call) => self.call(call),
            Kind::Macro(name, arguments) => self.call_macro(name, arguments),
            Kind::Include(include) => self.include(include),
            Kind::Import(name) => self.import(name).map(|_| Value::UNDEFINED),
            Kind::Capture(body) => self.capture(body),
        };
        self.depth -= 1;
        value
    }

    pub fn is_true(&mut self, condition: &'a Expr) -> Result<bool> {
        let value = self.evaluate(condition)?;
        self.record(Recorder::condition);
        Ok(php::is_true(&value))
    }

    pub fn evaluate_all(&mut self, expressions: &'a [Expr]) -> Result<Vec<Value>> {
        self.budget.spend(expressions.len() / 2)?;
        let mut values = Vec::with_capacity(expressions.len());
        for expression in expressions {
            match &expression.kind {
                Kind::Spread(list) => self.spread_arguments(list, &mut values)?,
                _ => values.push(self.evaluate(expression)?),
            }
        }
        Ok(values)
    }

    fn spread_arguments(&mut self, list: &'a Expr, values: &mut Vec<Value>) -> Result<()> {
        for (key, item) in self.spread(list)? {
            if !key.is_undefined() {
                return Err(render_error(
                    "spreading a map into named arguments is not supported",
                ));
            }
            values.push(or_null(Some(item)));
        }
        Ok(())
    }

    /// The entries of `...items`. Integer keys become undefined, so that they are numbered again.
    fn spread(&mut self, items: &'a Expr) -> Result<Vec<array::Entry>> {
        let mut entries = array::entries(&self.evaluate(items)?, self.budget)?;
        for (key, _) in entries.iter_mut().filter(|(key, _)| key.is_integer()) {
            *key = Value::UNDEFINED;
        }
        Ok(entries)
    }

    /// `cms`, `persona` and `groups` are globals, which macros and `only` scopes see too.
    fn variable(&mut self, name: &str) -> Result<Option<Value>> {
        Ok(match (self.variables.get(name, self.budget)?, name) {
            (None, "cms") => Some(Value::from_object(Branch::ROOT)),
            (None, "persona") => Some(self.scope.persona.into()),
            (None, "groups") => {
                self.budget.spend(self.scope.groups.len())?;
                Some(self.scope.groups.iter().collect())
            }
            (found, _) => found.inspect(|value| self.record(|it| it.variable(value))),
        })
    }

    /// Reads a variable, attribute or method. `None` if it is not defined.
    fn read(&mut self, kind: &'a Kind) -> Result<Option<Value>> {
        match kind {
            Kind::Variable(name) => self.variable(name),
            Kind::Attribute(pair) => {
                let (subject, key) = (self.evaluate(&pair[0])?, self.evaluate(&pair[1])?);
                let found = self.attribute(&subject, &key)?;
                self.record(|it| it.field(&subject, &key, &or_null(found.clone())));
                Ok(found)
            }
            Kind::Method(subject, name, arguments) => self.method(subject, name, arguments),
            Kind::Macro(name, _) => Ok(self.find_macro(name)?.1.map(|_| true.into())),
            _ => Ok(Some(true.into())),
        }
    }

    fn attribute(&mut self, subject: &Value, key: &Value) -> Result<Option<Value>> {
        let name = key.as_str().unwrap_or_default();
        self.budget.spend(name.len() / BYTES_PER_STEP)?;
        if array::is_array(subject) {
            return Ok(array::get(subject, &array::key(key)?));
        }
        if let Some(state) = subject.downcast_object_ref::<Loop>() {
            return Ok(state.attribute(name));
        }
        if let Some(branch) = subject.downcast_object_ref::<Branch>() {
            return branch.read(name, &*self.scope.site, self.budget).map(Some);
        }
        if let Some(parent) = subject.downcast_object_ref::<Parent>() {
            let Some((_, outer)) = self.parents.iter_mut().find(|(own, _)| own == parent) else {
                return Err(render_error(
                    "`loop.parent` is only supported inside its own `for` tag",
                ));
            };
            return outer.get(name, self.budget);
        }
        if let Some(interval) = Interval::of(subject) {
            return interval.part(name).map(|part| Some(part.into()));
        }
        let moment = Moment::of(subject);
        moment
            .map(|moment| self.date_method(moment, name, &[]))
            .transpose()
    }

    fn method(
        &mut self,
        subject: &'a Expr,
        name: &str,
        arguments: &'a [Expr],
    ) -> Result<Option<Value>> {
        let (subject, arguments) = (self.evaluate(subject)?, self.evaluate_all(arguments)?);
        if let Some(branch) = subject.downcast_object_ref::<Branch>() {
            return branch
                .call(name, &arguments, &*self.scope.site, self.budget)
                .map(Some);
        }
        if let Some(interval) = Interval::of(&subject) {
            return match (name, &*arguments) {
                ("format", [pattern]) => {
                    interval.formatted(&php::strict_text(pattern)?, self.budget)
                }
                _ => Err(render_error(
                    "the only method of a `diff` is `format(letters)`",
                )),
            }
            .map(Some);
        }
        let moment = Moment::of(&subject);
        moment
            .map(|moment| self.date_method(moment, name, &arguments))
            .transpose()
    }

    fn date_method(&mut self, moment: &Moment, name: &str, arguments: &[Value]) -> Result<Value> {
        match (name, arguments) {
            ("timestamp" | "getTimestamp", []) => Ok(moment.unix().into()),
            ("modify", [change]) => {
                self.budget.spend(32)?;
                moment
                    .modified(&php::strict_text(change)?)
                    .map(Value::from_object)
            }
            ("diff", [other]) => {
                self.budget.spend(32)?;
                let other = Moment::of(other).ok_or_else(|| php::expected("a date", other))?;
                Interval::between(moment, other).map(Value::from_object)
            }
            ("format", [pattern]) => moment.formatted(&php::strict_text(pattern)?, self.budget),
            _ => Err(
                render_error(format!("`{}` of a date is not supported", excerpt(name)))
                    .hint("use `|date`, `|date_modify`, `.diff(…)` or `.timestamp`"),
            ),
        }
    }

    fn list(&mut self, items: &'a [Expr]) -> Result<Value> {
        let list = Value::from(self.evaluate_all(items)?);
        charge_size(&list, self.budget).map(|_| list)
    }

    fn map(&mut self, written: &'a [(Expr, Expr)]) -> Result<Value> {
        let mut entries = Vec::with_capacity(written.len());
        for (key, item) in written {
            match (&key.kind, &item.kind) {
                (_, Kind::Spread(items)) => entries.extend(self.spread(items)?),
                (Kind::Constant(next), _) if next.is_undefined() => {
                    entries.push((Value::UNDEFINED, self.evaluate(item)?))
                }
                _ => entries.push((array::key(&self.evaluate(key)?)?, self.evaluate(item)?)),
            }
        }
        let map = array::from_entries(array::fill_missing_keys(entries)?, self.budget)?;
        charge_size(&map, self.budget).map(|_| map)
    }

    pub fn concatenate(&mut self, parts: &'a [Expr]) -> Result<String> {
        let mut text = String::new();
        for part in parts {
            let value = self.evaluate(part)?;
            self.budget.append(&mut text, &php::text(&value)?)?;
        }
        Ok(text)
    }

    fn apply_sign(&mut self, sign: i64, operand: &'a Expr) -> Result<Value> {
        let value = self.evaluate(operand)?;
        Arithmetic::Multiply.apply(&value, &sign.into(), self.budget)
    }

    fn binary(&mut self, operator: Operator, [left, right]: &'a [Expr; 2]) -> Result<Value> {
        let left = self.evaluate(left)?;
        match operator {
            Operator::Or if php::is_true(&left) => Ok(true.into()),
            Operator::And if !php::is_true(&left) => Ok(false.into()),
            Operator::Elvis if php::is_true(&left) => Ok(left),
            Operator::Coalesce if !php::is_null(&left) => Ok(left),
            _ => (self.evaluate(right))
                .and_then(|right| apply_operator(operator, &left, right, self.budget)),
        }
    }

    fn call(&mut self, call: &'a Call) -> Result<Value> {
        let values = self.evaluate_all(&call.arguments)?;
        if let Some(first) = call.spread_from {
            let given = vec![(None, ()); values.len() - first];
            call.builtin.arrange(given).map_err(while_rendering)?;
        }
        let parameters_at = self.variables.len();
        for name in call.arrow.iter().flat_map(|arrow| &arrow.parameters) {
            self.budget.spend(1)?;
            self.variables.push(&**name, Value::UNDEFINED);
        }
        let mut host = BuiltinHost {
            renderer: self,
            arrow: call.arrow.as_ref(),
            parameters_at,
        };
        let value = call.builtin.call(&mut host, &values);
        self.variables.truncate(parameters_at);
        self.record(|recorder| {
            if let ("source", [name, ..], Ok(text)) = (call.builtin.name, &*values, &value) {
                recorder.raw_partial(&name.to_string(), text);
            }
        });
        value
    }
}

/// Applies an operator that did not short-circuit.
fn apply_operator(operator: Operator, a: &Value, b: Value, meter: &mut dyn Meter) -> Result<Value> {
    let is_true = match operator {
        Operator::Elvis | Operator::Coalesce => return Ok(b),
        Operator::Arithmetic(arithmetic) => return arithmetic.apply(a, &b, meter),
        Operator::Spaceship => {
            return php::compare(a, &b, meter).map(|order| (order as i64).into());
        }
        Operator::Or | Operator::And => php::is_true(&b),
        Operator::Xor => php::is_true(a) != php::is_true(&b),
        Operator::Equal => php::compare(a, &b, meter)? == Ordering::Equal,
        Operator::NotEqual => php::compare(a, &b, meter)? != Ordering::Equal,
        Operator::Less => php::compare(a, &b, meter)?.is_lt(),
        Operator::LessOrEqual => php::compare(a, &b, meter)?.is_le(),
        // Values with no order compare as greater both ways, so these swap their operands.
        Operator::Greater => php::compare(&b, a, meter)?.is_lt(),
        Operator::GreaterOrEqual => php::compare(&b, a, meter)?.is_le(),
        Operator::In => php::contains(&b, a, meter)?,
        Operator::NotIn => !php::contains(&b, a, meter)?,
        Operator::StartsWith | Operator::EndsWith => {
            let Some((text, end)) = php::plain_text(a).zip(php::plain_text(&b)) else {
                return Ok(false.into());
            };
            meter.spend(end.len().min(text.len()) / 512)?;
            match operator {
                Operator::StartsWith => text.starts_with(end),
                _ => text.ends_with(end),
            }
        }
    };
    Ok(is_true.into())
}

/// Runs one builtin, with the arrow function that it was given.
struct BuiltinHost<'r, 'a> {
    renderer: &'r mut Renderer<'a>,
    arrow: Option<&'a Arrow>,
    parameters_at: usize,
}

impl Meter for BuiltinHost<'_, '_> {
    fn spend(&mut self, steps: usize) -> Result<()> {
        self.renderer.budget.spend(steps)
    }
}

impl Host for BuiltinHost<'_, '_> {
    fn zone(&self) -> &TimeZone {
        self.renderer.scope.zone
    }

    fn text<'v>(&mut self, value: &'v Value) -> Result<Cow<'v, str>> {
        php::strict_text(value)
    }

    fn partials(&self) -> Option<&dyn PartialLookup> {
        Some(self.renderer.scope.partials)
    }

    fn arrow(&mut self, values: &[&Value]) -> Result<Value> {
        let Some(arrow) = self
            .arrow
            .filter(|arrow| arrow.parameters.len() <= values.len())
        else {
            let message = format!(
                "the arrow function may have {} parameters at most",
                values.len()
            );
            return Err(render_error(message));
        };
        self.spend(1)?;
        for (at, value) in values.iter().take(arrow.parameters.len()).enumerate() {
            let value = or_null(Some((*value).clone()));
            self.renderer
                .variables
                .replace(self.parameters_at + at, value);
        }
        // Allow for the builtin's own stack frames.
        self.renderer.depth += 4;
        let value = self.renderer.evaluate(&arrow.body);
        self.renderer.depth -= 4;
        value
    }
}
