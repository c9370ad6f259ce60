//! The `jinja` syntax: minijinja, with guards where it would print, misread or overflow unasked.

mod environment;
mod filters;
mod folding;
mod foresight;
mod guards;
mod machinery;
pub mod natives;
mod numbers;
mod outline;
mod twigisms;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use minijinja::Value;
use minijinja::machinery::ast::Stmt;
use minijinja::value::ValueKind;

use self::environment::Root;
use self::machinery::{Blocks, Code};
pub use self::machinery::{bytes, place_of, statements, tree};
use super::Scope;
use super::error::{Fault, Outcome};
use super::limits::{Budget, Meter, weigh};
use super::survey::{GLOBALS, Survey};
use crate::prompt::Argument;

/// Past this size a second compile would be felt, so the first one is kept.
const KEEP_FROM: usize = 16 << 10;

pub struct Program {
    source: Arc<str>,
    /// minijinja sets aside 12 KB for any program, and most prompts are only ever listed.
    code: OnceLock<Outcome<Code>>,
}

impl Program {
    pub fn compile(source: &str, arguments: &[Argument]) -> Outcome<Self> {
        let source: Arc<str> = source.into();
        let checked = Code::compile(source.clone(), arguments)?;
        let code = match source.len() < KEEP_FROM {
            true => OnceLock::new(),
            false => OnceLock::from(Ok(checked)),
        };
        Ok(Self { source, code })
    }

    pub fn render(&self, scope: &Scope, budget: &mut Budget) -> Outcome<String> {
        let compile = || Code::compile(self.source.clone(), &[]);
        let code = self.code.get_or_init(compile).as_ref();
        let code = code.map_err(Fault::clone)?;
        let includes = code.includes().then(|| scope.partials.as_jinja());
        let root = Root::new(scope, budget.effort(), includes.cloned());
        let (text, steps) = code.run(root, includes.map(|includes| &includes.0))?;
        budget.spend(steps)?;
        Ok(text)
    }
}

pub fn survey(source: &str, arguments: &[Argument]) -> Outcome<Survey> {
    let mut survey = survey_tree(&tree(source)?, arguments).finish(&GLOBALS);
    // Compiling refuses Twig's own names.
    survey
        .free
        .retain(|read| twigisms::by_name("name", &read.name).is_none());
    Ok(survey)
}

fn survey_tree(tree: &Stmt, arguments: &[Argument]) -> Survey {
    let mut survey = Survey::default();
    let steps = outline::outline(tree, &mut survey);
    survey.faults = foresight::faults(&steps, arguments);
    survey
}

/// Every partial of a library, compiled as Jinja.
pub struct Includes(Blocks);

impl Includes {
    pub fn compile(sources: BTreeMap<String, Arc<str>>) -> Self {
        Self(Blocks::compile(sources))
    }
}

/// Undefined and none print nothing, and booleans print as they are written.
pub fn printed<'v>(value: &'v Value, meter: &mut dyn Meter) -> Outcome<Cow<'v, str>> {
    if let Some(text) = value.as_str() {
        return Ok(text.into());
    }
    Ok(match value.kind() {
        ValueKind::Undefined | ValueKind::None => "".into(),
        ValueKind::Bool if value.is_true() => "true".into(),
        ValueKind::Bool => "false".into(),
        ValueKind::Number => value.to_string().into(),
        _ => {
            let bytes = weigh(value, meter)?;
            meter.reserve(bytes)?;
            meter.spend(bytes / 4)?;
            value.to_string().into()
        }
    })
}
