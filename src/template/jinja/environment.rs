//! The one minijinja environment: what a template sees, how values print, and what errors become.

use std::borrow::Cow;
use std::error::Error as _;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

use jiff::tz::TimeZone;
use minijinja::value::{Object, ObjectRepr, Rest, ValueOrKwargs};
use minijinja::{Environment, Error, ErrorKind, State, UndefinedBehavior, Value};

use super::{Includes, filters, guards, printed, twigisms};
use crate::template::Scope;
use crate::template::builtins::Host;
use crate::template::cms::{Branch, Site};
use crate::template::error::{Fault, Outcome, TemplateError, render_error};
use crate::template::limits::{self, Effort, MAX_CALL_DEPTH, Meter};

/// minijinja counts a macro call as this many levels, and a loop or a `with` as one.
const LEVELS_PER_CALL: usize = 6;

/// Text that is captured and then printed is counted each time.
const PRINTS_PER_BYTE: usize = 4;

pub fn get(effort: Effort) -> &'static Environment<'static> {
    static QUICK: LazyLock<Environment> = LazyLock::new(|| build(Effort::Quick));
    static FULL: LazyLock<Environment> = LazyLock::new(|| build(Effort::Full));
    match effort {
        Effort::Quick => &QUICK,
        Effort::Full => &FULL,
    }
}

fn build(effort: Effort) -> Environment<'static> {
    let mut env = Environment::new();
    env.set_debug(false);
    env.set_fuel(Some(effort.steps()));
    env.set_recursion_limit(MAX_CALL_DEPTH * LEVELS_PER_CALL);
    env.set_undefined_behavior(UndefinedBehavior::Chainable);
    env.set_formatter(|out, state, value| {
        let text = printed(value, &mut Fuel(state)).map_err(raise)?;
        if text.len() > 32 {
            let root = Root::of(state).map_err(raise)?;
            let total = text.len() + root.printed.fetch_add(text.len(), Relaxed);
            limits::check_text(total / PRINTS_PER_BYTE).map_err(raise)?;
        }
        Ok(out.write_str(&text)?)
    });
    env.add_global("cms", Value::from_object(Branch::ROOT));
    filters::install(&mut env);
    guards::install(&mut env);
    env
}

/// The variables of one render, and what its guards keep count of.
pub struct Root {
    args: Value,
    persona: &'static str,
    groups: Vec<String>,
    zone: TimeZone,
    pub site: Arc<dyn Site>,
    pub effort: Effort,
    pub includes: Option<Arc<Includes>>,
    pub depth: AtomicUsize,
    pub printed: AtomicUsize,
}

impl Root {
    /// The variable that holds the root itself. No template can write this name.
    const SELF: &str = "#root";

    pub fn new(scope: &Scope, effort: Effort, includes: Option<Arc<Includes>>) -> Self {
        Self {
            args: scope.args.clone(),
            persona: scope.persona,
            groups: scope.groups.to_vec(),
            zone: scope.zone.clone(),
            site: scope.site.clone(),
            effort,
            includes,
            depth: AtomicUsize::new(0),
            printed: AtomicUsize::new(0),
        }
    }

    pub fn of(state: &State) -> Outcome<Arc<Self>> {
        let root = state.lookup(Self::SELF);
        root.and_then(|root| root.downcast_object())
            .ok_or_else(|| render_error("the template has no scope"))
    }
}

impl std::fmt::Debug for Root {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Root").finish_non_exhaustive()
    }
}

impl Object for Root {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.get_value_by_str(key.as_str()?)
    }

    fn get_value_by_str(self: &Arc<Self>, key: &str) -> Option<Value> {
        match key {
            "args" => Some(self.args.clone()),
            "persona" => Some(self.persona.into()),
            "groups" => Some(self.groups.iter().collect()),
            Self::SELF => Some(Value::from_dyn_object(self.clone())),
            _ => None,
        }
    }
}

impl Object for Branch {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let name = key.as_str()?;
        let unknown = || Value::from(raise(self.refuse(name)));
        Some(self.branch(name).map_or_else(unknown, Value::from_object))
    }

    fn call_method(
        self: &Arc<Self>,
        state: &mut State,
        name: &str,
        args: &[Value],
    ) -> Result<Value, Error> {
        let root = Root::of(state).map_err(raise)?;
        Branch::call(**self, name, args, &*root.site, &mut Fuel(state)).map_err(raise)
    }

    fn render(self: &Arc<Self>, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("cms")
    }
}

/// minijinja's fuel as the budget of a render.
pub struct Fuel<'a, 'template, 'env>(pub &'a State<'template, 'env>);

impl Meter for Fuel<'_, '_, '_> {
    fn spend(&mut self, steps: usize) -> Outcome<()> {
        self.0.consume_fuel(steps as u64).or_else(|_| {
            let root = Root::of(self.0)?;
            Err(root.effort.exhausted())
        })
    }
}

/// Runs a shared builtin.
pub struct Engine<'a, 'template, 'env>(pub Fuel<'a, 'template, 'env>, pub Arc<Root>);

impl Meter for Engine<'_, '_, '_> {
    fn spend(&mut self, steps: usize) -> Outcome<()> {
        self.0.spend(steps)
    }
}

impl Host for Engine<'_, '_, '_> {
    fn zone(&self) -> &TimeZone {
        &self.1.zone
    }

    fn text<'v>(&mut self, value: &'v Value) -> Outcome<Cow<'v, str>> {
        printed(value, self)
    }
}

pub type Arguments = Rest<ValueOrKwargs>;

/// Carries a fault through minijinja, which adds the place.
#[expect(clippy::boxed_local, reason = "faults always come boxed")]
pub fn raise(fault: Fault) -> Error {
    Error::from(ErrorKind::InvalidOperation).with_source(*fault)
}

pub fn fault(error: &Error, effort: Effort) -> Fault {
    let causes = std::iter::successors(error.source(), |cause| (*cause).source());
    let raised = causes.filter_map(|cause| cause.downcast_ref::<TemplateError>());
    let detail = error.detail().unwrap_or_default();
    let mut fault = match raised.last() {
        Some(raised) if raised.partial.is_some() => return Box::new(raised.clone()),
        Some(raised) => Box::new(raised.clone()),
        None if error.kind() == ErrorKind::OutOfFuel => effort.exhausted(),
        None if detail.contains("recursion limit") => limits::calls_too_deep(),
        None if detail == "repeated string is too large" => limits::text_too_large(),
        None if detail == "repeated sequence is too large" => Effort::Full.exhausted(),
        None if detail == "range has too many elements" => {
            limits::limit("`range` passes its limit of 100,000 items")
        }
        None if error.kind() == ErrorKind::CannotUnpack => twigisms::unpacking(detail),
        None if detail.is_empty() => render_error(error.kind().to_string()),
        None => render_error(detail),
    };
    fault.range = error.range();
    fault.partial = (error.name().filter(|name| !name.is_empty())).map(str::to_owned);
    fault
}
