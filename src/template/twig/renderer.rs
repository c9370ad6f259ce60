//! Renders tags: output, branches, loops, scopes, includes and macros.

use std::mem;
use std::ops::Range;

use minijinja::Value;

use super::tree::{Bindings, Expr, For, Include, Kind, Macro, MacroName, Name, Node, Program};
use super::variables::{Loop, Parent, Slot, Variables};
use crate::template::Scope;
use crate::template::error::{Result, excerpt, render_error};
use crate::template::lexer::end_line;
use crate::template::limits::{
    BYTES_PER_STEP, Budget, MAX_CALL_DEPTH, Meter, calls_too_deep, charge_size,
};
use crate::template::origins::Recorder;
use crate::template::php::{self, array};

/// The template being rendered, with its name if it is a partial.
type Source<'a> = (Option<&'a str>, &'a Program);

pub struct Renderer<'a> {
    pub scope: &'a Scope<'a>,
    pub budget: &'a mut Budget,
    pub out: String,
    pub variables: Variables<'a>,
    /// The variables around each running loop that reads `loop.parent`.
    pub parents: Vec<(Parent, Variables<'a>)>,
    /// How deep the evaluator has recursed.
    pub depth: usize,
    text: Source<'a>,
    loops: usize,
    calls: usize,
    /// Set only in a traced render.
    recorder: Option<&'a Recorder>,
}

impl<'a> Renderer<'a> {
    pub fn new(
        program: &'a Program,
        scope: &'a Scope<'a>,
        budget: &'a mut Budget,
        recorder: Option<&'a Recorder>,
    ) -> Self {
        let mut variables = Variables::default();
        variables.push("args", scope.args.clone());
        Self {
            scope,
            budget,
            out: String::with_capacity(program.length + 256),
            variables,
            parents: Vec::new(),
            depth: 0,
            text: (None, program),
            loops: 0,
            calls: 0,
            recorder,
        }
    }

    #[inline]
    pub fn record(&self, event: impl FnOnce(&Recorder)) {
        if let Some(recorder) = self.recorder {
            event(recorder);
        }
    }

    pub fn nodes(&mut self, nodes: &'a [Node]) -> Result<()> {
        self.depth += 2;
        for node in nodes {
            match node {
                Node::Text(text, range) => self.print_plain(text, range),
                Node::Print(value) => self.print(value),
                Node::If(branches, otherwise) => self.render_if(branches, otherwise),
                Node::For(for_loop) => self.render_for(for_loop),
                Node::Set(assignments) => self.assign(assignments),
                Node::With(bindings, body) => self.with(bindings, body),
                Node::Do(value) => self.budget.spend(1).and(self.evaluate(value).map(drop)),
            }?;
        }
        self.depth -= 2;
        Ok(())
    }

    fn print_plain(&mut self, text: &str, range: &Range<usize>) -> Result<()> {
        self.record(|it| it.print_plain(self.text.0, range.clone(), text));
        self.budget.append(&mut self.out, text)
    }

    fn print(&mut self, expression: &'a Expr) -> Result<()> {
        let value = self.evaluate(expression)?;
        let printed = php::text(&value).and_then(|text| {
            self.record(|it| it.print(self.text.0, expression.range.clone(), &text));
            self.budget.append(&mut self.out, &text)
        });
        printed.map_err(|fault| fault.at(expression.range.clone()))
    }

    fn render_if(
        &mut self,
        branches: &'a [(Expr, Box<[Node]>)],
        otherwise: &'a [Node],
    ) -> Result<()> {
        for (condition, body) in branches {
            self.budget.spend(1)?;
            if self.is_true(condition)? {
                return self.nodes(body);
            }
        }
        self.nodes(otherwise)
    }

    /// A variable from before the loop keeps what the loop sets it to. A new one ends with the loop.
    fn render_for(&mut self, for_loop: &'a For) -> Result<()> {
        let range = || for_loop.items.range.clone();
        let items = self.evaluate(&for_loop.items)?;
        php::check_data(&items).map_err(|fault| fault.at(range()))?;
        self.record(|it| it.iterate(&items));
        self.budget.spend(2)?;
        self.loops += 1;
        let mut state = Loop {
            index: 0,
            length: array::len(&items).unwrap_or(0),
            parent: Parent(self.loops),
        };
        let (outside, parents) = (self.variables.len(), self.parents.len());
        if for_loop.keeps_parent {
            self.parents
                .push((state.parent, self.variables.copy(self.budget)?));
        }
        for name in ["loop", &for_loop.item, &for_loop.key] {
            let shadowed = self.variables.get(name, self.budget)?;
            self.variables.push(name, shadowed.unwrap_or_default());
        }
        for (key, item) in array::iter(&items) {
            self.variables.replace(outside, Value::from_object(state));
            self.variables.replace(outside + 2, key);
            self.variables
                .replace(outside + 1, php::or_null(Some(item)));
            let iteration = self
                .budget
                .spend(1)
                .and_then(|()| self.nodes(&for_loop.body));
            iteration.map_err(|fault| fault.at(range()))?;
            state.index += 1;
        }
        if state.index == 0 {
            self.variables.replace(outside, Value::from_object(state));
            self.nodes(&for_loop.otherwise)?;
        }
        self.variables.truncate(outside);
        self.parents.truncate(parents);
        Ok(())
    }

    fn assign(&mut self, assignments: &'a [(Name, Expr)]) -> Result<()> {
        self.budget.spend(assignments.len())?;
        if let [(name, value)] = assignments {
            let value = match &value.kind {
                Kind::Concat(parts) if parts[0].is_variable(name) && self.recorder.is_none() => {
                    return self
                        .extend_text(name, parts)
                        .map_err(|fault| fault.at(value.range.clone()));
                }
                Kind::Call(call)
                    if call.builtin.name == "merge"
                        && call.spread_from.is_none()
                        && call.arguments[0].is_variable(name) =>
                {
                    let merged = self.extend_array(name, &call.arguments);
                    merged.map_err(|fault| fault.at(value.range.clone()))?
                }
                _ => self.evaluate(value)?,
            };
            self.record(|it| it.assign(&value));
            return self.variables.set(name, value, self.budget);
        }
        let values = assignments
            .iter()
            .map(|(_, value)| self.evaluate_to_store(value));
        let values: Vec<Value> = values.collect::<Result<_>>()?;
        let mut pairs = assignments.iter().zip(values);
        pairs.try_for_each(|((name, _), value)| self.variables.set(name, value, self.budget))
    }

    fn evaluate_to_store(&mut self, expression: &'a Expr) -> Result<Value> {
        let value = self.evaluate(expression)?;
        self.record(|it| it.assign(&value));
        Ok(value)
    }

    /// `set a = a ~ b` and `set a = a|merge(b)` are how Twig builds up a value, so neither copies `a`.
    fn extend_text(&mut self, name: &'a str, parts: &'a [Expr]) -> Result<()> {
        let more = self.concatenate(&parts[1..])?;
        if let Some(Slot::Appendable(text)) = self.variables.slot(name, self.budget)? {
            return self.budget.append(text, &more);
        }
        let mut text = self.concatenate(&parts[..1])?;
        self.budget.append(&mut text, &more)?;
        self.variables.set(name, Value::UNDEFINED, self.budget)?;
        if let Some(slot) = self.variables.slot(name, self.budget)? {
            *slot = Slot::Appendable(text);
        }
        Ok(())
    }

    fn extend_array(&mut self, name: &'a str, arguments: &'a [Expr]) -> Result<Value> {
        let (array, more) = (self.evaluate(&arguments[0])?, self.evaluate(&arguments[1])?);
        self.variables.set(name, Value::UNDEFINED, self.budget)?;
        array::merge(array, &more, self.budget)
    }

    fn bind_variables(&mut self, bindings: &'a Bindings) -> Result<Variables<'a>> {
        self.budget.spend(4)?;
        let mut variables = match self.is_true(&bindings.inherits)? {
            true => self.variables.copy(self.budget)?,
            false => Variables::default(),
        };
        let Some(added) = &bindings.added else {
            return Ok(variables);
        };
        // A map literal is bound key by key, so passing a long list in it costs nothing.
        if let Kind::Map(entries) = &added.kind
            && entries.iter().all(|(key, _)| key.as_text().is_some())
        {
            self.budget.spend(entries.len())?;
            for (key, value) in entries {
                variables.push(
                    key.as_text().unwrap_or_default(),
                    self.evaluate_to_store(value)?,
                );
            }
            return Ok(variables);
        }
        let entries = array::entries(&self.evaluate(added)?, self.budget);
        for (key, value) in entries.map_err(|fault| fault.at(added.range.clone()))? {
            let name = php::strict_text(&key)?;
            self.budget.reserve(name.len())?;
            variables.push(name.into_owned(), php::or_null(Some(value)));
        }
        Ok(variables)
    }

    fn with(&mut self, bindings: &'a Bindings, body: &'a [Node]) -> Result<()> {
        let inside = self.bind_variables(bindings)?;
        let outside = mem::replace(&mut self.variables, inside);
        self.nodes(body)?;
        self.variables = outside;
        Ok(())
    }

    /// What `body` prints. Twig marks it as markup unless it is empty.
    pub fn capture(&mut self, body: &'a [Node]) -> Result<Value> {
        let start = self.out.len();
        self.record(Recorder::open);
        self.nodes(body)?;
        let value = match self.out.split_off(start) {
            text if text.is_empty() => text.into(),
            text => Value::from_safe_string(text),
        };
        self.record(|it| it.close(&value));
        Ok(value)
    }

    fn enter(
        &mut self,
        text: Source<'a>,
        variables: Variables<'a>,
        body: &'a [Node],
    ) -> Result<Value> {
        if self.calls >= MAX_CALL_DEPTH {
            return Err(calls_too_deep());
        }
        self.budget.spend(4)?;
        self.calls += 1;
        let caller = (
            mem::replace(&mut self.text, text),
            mem::replace(&mut self.variables, variables),
        );
        let printed = self.capture(body).map_err(|fault| match text.0 {
            Some(partial) => fault.within(partial),
            None => fault,
        })?;
        (self.text, self.variables) = caller;
        self.calls -= 1;
        Ok(printed)
    }

    fn partial(&mut self, name: &str) -> Result<Option<Source<'a>>> {
        self.budget.spend(1 + name.len() / BYTES_PER_STEP)?;
        let found = self.scope.partials.as_twig(name)?;
        Ok(found.map(|(name, program)| (Some(name), program)))
    }

    pub fn import(&mut self, name: &str) -> Result<Source<'a>> {
        let found = self.partial(name)?;
        found.ok_or_else(|| self.scope.partials.missing(name))
    }

    /// Renders the first of the given names that is a partial.
    pub fn include(&mut self, include: &'a Include) -> Result<Value> {
        let names = match self.evaluate(&include.names)? {
            names if array::is_array(&names) => array::values(&names, self.budget)?,
            name => vec![name],
        };
        let mut name = "".into();
        for candidate in &names {
            if php::is_null(candidate) {
                return Err(php::expected("a partial's name", candidate));
            }
            name = php::strict_text(candidate)?;
            if let Some(text) = self.partial(&name)? {
                let variables = self.bind_variables(&include.bindings)?;
                let printed = self.enter(text, variables, &text.1.body)?;
                if !include.ends_line {
                    return Ok(printed.to_str().into());
                }
                let mut text = printed.as_str().unwrap_or_default().to_owned();
                end_line(&mut text);
                return Ok(text.into());
            }
        }
        match self.is_true(&include.optional)? {
            true => Ok("".into()),
            false => Err(self.scope.partials.missing(&name)),
        }
    }

    pub fn find_macro(&mut self, name: &MacroName) -> Result<(Source<'a>, Option<&'a Macro>)> {
        self.budget.spend(name.name.len() / BYTES_PER_STEP)?;
        let text = match &name.partial {
            Some(partial) => self.import(partial)?,
            None => self.text,
        };
        Ok((text, text.1.macros.get(&name.name)))
    }

    pub fn call_macro(&mut self, name: &MacroName, arguments: &'a [Expr]) -> Result<Value> {
        let (text, found) = self.find_macro(name)?;
        let found = found.ok_or_else(|| {
            render_error(format!("there is no macro `{}`", excerpt(&name.name)))
                .suggest(&name.name, text.1.macros.keys().map(String::as_str))
        })?;
        self.budget.spend(found.parameters.len())?;
        let mut variables = Variables::default();
        let mut given = self.evaluate_all(arguments)?.into_iter();
        for (name, default) in &found.parameters {
            let value = match (given.next(), default) {
                (None, Some(default)) => self.evaluate(default)?,
                (given, _) => php::or_null(given),
            };
            variables.push(&**name, value);
        }
        let rest: Value = given.collect();
        charge_size(&rest, self.budget)?;
        variables.push("varargs", rest);
        self.enter(text, variables, &found.body)
    }
}
