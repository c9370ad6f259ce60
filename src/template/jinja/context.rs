//! The state of one Jinja render, and the adapters that let shared code run inside minijinja.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use jiff::tz::TimeZone;
use minijinja::value::{Object, ObjectRepr, Rest, ValueKind, ValueOrKwargs};
use minijinja::{Error, ErrorKind, State, Value};

use crate::template::Scope;
use crate::template::builtins::Host;
use crate::template::cms::{Branch, Site};
use crate::template::error::{BoxedError, Result, render_error};
use crate::template::limits::{Effort, Meter, charge_size};
use crate::template::origins::Recorder;
use crate::template::partial_lookup::PartialLookup;

/// The variables of one render, and the counters that its guards keep.
pub struct Root {
    args: Value,
    persona: &'static str,
    groups: Vec<String>,
    zone: TimeZone,
    pub site: Arc<dyn Site>,
    pub effort: Effort,
    /// `None` for a template that includes nothing.
    pub partials: Option<Box<dyn PartialLookup>>,
    /// Set only in a traced render.
    pub recorder: Option<Arc<Recorder>>,
    pub include_depth: AtomicUsize,
    pub printed_bytes: AtomicUsize,
}

impl Root {
    /// The variable that holds the root itself. No template can write this name.
    const SELF: &str = "#root";

    pub fn new(
        scope: &Scope,
        effort: Effort,
        includes: bool,
        recorder: Option<Arc<Recorder>>,
    ) -> Self {
        Self {
            args: scope.args.clone(),
            persona: scope.persona,
            groups: scope.groups.to_vec(),
            zone: scope.zone.clone(),
            site: scope.site.clone(),
            effort,
            partials: includes.then(|| Box::new(scope.partials.clone()) as _),
            recorder,
            include_depth: AtomicUsize::new(0),
            printed_bytes: AtomicUsize::new(0),
        }
    }

    pub fn of(state: &State) -> Result<Arc<Self>> {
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

/// Charges work to minijinja's fuel, which is the budget of a Jinja render.
pub struct Fuel<'a, 'template, 'env>(pub &'a State<'template, 'env>);

impl Meter for Fuel<'_, '_, '_> {
    fn spend(&mut self, steps: usize) -> Result<()> {
        self.0.consume_fuel(steps as u64).or_else(|_| {
            let root = Root::of(self.0)?;
            Err(root.effort.exhausted())
        })
    }
}

/// What a builtin that is shared with Twig runs in.
pub struct BuiltinHost<'a, 'template, 'env>(pub Fuel<'a, 'template, 'env>, pub Arc<Root>);

impl Meter for BuiltinHost<'_, '_, '_> {
    fn spend(&mut self, steps: usize) -> Result<()> {
        self.0.spend(steps)
    }
}

impl Host for BuiltinHost<'_, '_, '_> {
    fn zone(&self) -> &TimeZone {
        &self.1.zone
    }

    fn text<'v>(&mut self, value: &'v Value) -> Result<Cow<'v, str>> {
        printed(value, self)
    }
}

pub type Arguments = Rest<ValueOrKwargs>;

/// Wraps our error so that it passes through minijinja, which adds its location.
#[expect(clippy::boxed_local, reason = "template errors are always boxed")]
pub fn raise(fault: BoxedError) -> Error {
    Error::from(ErrorKind::InvalidOperation).with_source(*fault)
}

/// A value as it is printed. Undefined and none print nothing.
pub fn printed<'v>(value: &'v Value, meter: &mut dyn Meter) -> Result<Cow<'v, str>> {
    if let Some(text) = value.as_str() {
        return Ok(text.into());
    }
    Ok(match value.kind() {
        ValueKind::Undefined | ValueKind::None => "".into(),
        ValueKind::Bool if value.is_true() => "true".into(),
        ValueKind::Bool => "false".into(),
        ValueKind::Number => value.to_string().into(),
        _ => {
            let bytes = charge_size(value, meter)?;
            meter.reserve(bytes)?;
            meter.spend(bytes / 4)?;
            value.to_string().into()
        }
    })
}
