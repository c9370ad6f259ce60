//! The texts that `include` can read, compiled on first use in the includer's syntax.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use super::error::{Fault, Outcome, excerpt, render_error};
use super::{jinja, twig};

#[derive(Default)]
pub struct Partials {
    sources: BTreeMap<String, Arc<str>>,
    jinja: OnceLock<Arc<jinja::Includes>>,
    twig: OnceLock<BTreeMap<String, OnceLock<Outcome<twig::Program>>>>,
}

impl Partials {
    /// Each name is a path from `_partials/`.
    pub fn new(sources: impl IntoIterator<Item = (String, Arc<str>)>) -> Self {
        Self {
            sources: sources.into_iter().collect(),
            ..Self::default()
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.sources.keys().map(String::as_str)
    }

    pub fn source(&self, name: &str) -> Option<&str> {
        self.sources.get(name).map(AsRef::as_ref)
    }

    pub(super) fn as_jinja(&self) -> &Arc<jinja::Includes> {
        self.jinja
            .get_or_init(|| Arc::new(jinja::Includes::compile(self.sources.clone())))
    }

    /// The partial's own name and its program. A broken one is an error.
    pub(super) fn as_twig(&self, name: &str) -> Outcome<Option<(&str, &twig::Program)>> {
        let cells = || {
            self.names()
                .map(|name| (name.to_owned(), OnceLock::new()))
                .collect()
        };
        let Some((name, cell)) = self.twig.get_or_init(cells).get_key_value(name) else {
            return Ok(None);
        };
        match cell.get_or_init(|| twig::Program::compile(&self.sources[name])) {
            Ok(program) => Ok(Some((name, program))),
            Err(fault) => Err(fault.clone().within(name)),
        }
    }
}

impl fmt::Debug for Partials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.names()).finish()
    }
}

pub fn missing<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Fault {
    render_error(format!("there is no partial `{}`", excerpt(name)))
        .hint("a partial is named by its path from `_partials/`, with its ending")
        .suggest(name, known)
}
