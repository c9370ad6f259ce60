//! A library's partials. Each is parsed on first use, once for each syntax that includes it.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::ops::Bound::{Excluded, Included, Unbounded};
use std::sync::{Arc, Mutex, OnceLock};

use super::analysis::Analysis;
use super::error::{BoxedError, Result, TemplateError, excerpt, render_error};
use super::jinja::{self, ArgumentType, CompiledPartials};
use super::partial_lookup::PartialLookup;
use super::{Program, Template, twig};
use crate::mutex::lock;
use crate::prompt::{Argument, Syntax};
use crate::spelling;

/// A missing name is compared with every partial of a library that has at most this many. In a
/// larger one that would be quadratic, so only its neighbours in sorted order are compared.
const MAX_COMPARED: usize = 200;
const NEIGHBOURS: usize = 5;

/// Cheap to clone. Clones share what has been parsed.
#[derive(Clone, Default)]
pub struct Partials(Arc<Shared>);

#[derive(Default)]
struct Shared {
    by_name: BTreeMap<String, Partial>,
    /// The partials compiled for Jinja: first without tracing probes, then with them.
    jinja: [OnceLock<CompiledPartials>; 2],
    mention_callers: OnceLock<bool>,
}

#[derive(Default)]
struct Partial {
    source: Arc<str>,
    /// The partial parsed as Jinja, as Twig and as plain text.
    templates: [OnceLock<Box<Template>>; 3],
    type_errors: Mutex<HashMap<Vec<ArgumentType>, Vec<TemplateError>>>,
}

impl Partial {
    fn template(&self, syntax: Syntax) -> &Template {
        let (index, syntax) = match syntax {
            Syntax::Jinja => (0, syntax),
            Syntax::Twig => (1, syntax),
            _ => (2, Syntax::Literal),
        };
        self.templates[index].get_or_init(|| Template::parse(syntax, &self.source, &[]).into())
    }
}

impl Partials {
    /// Each name is a path from `_partials/`.
    pub fn new(sources: impl IntoIterator<Item = (String, Arc<str>)>) -> Self {
        let partial = |source| Partial {
            source,
            ..Partial::default()
        };
        let by_name = sources
            .into_iter()
            .map(|(name, text)| (name, partial(text)));
        Self(Arc::new(Shared {
            by_name: by_name.collect(),
            ..Shared::default()
        }))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.by_name.keys().map(String::as_str)
    }

    pub fn source(&self, name: &str) -> Option<&str> {
        Some(&self.0.by_name.get(name)?.source)
    }

    pub fn analysis(&self, name: &str, syntax: Syntax) -> Option<&Analysis> {
        Some(self.0.by_name.get(name)?.template(syntax).analysis())
    }

    /// If false, no partial tests the caller, so none needs parsing to find a faulty test.
    pub fn mention_callers(&self) -> bool {
        let words = ["persona", "groups", "public", "authenticated", "admin"];
        let mentions = |partial: &Partial| words.iter().any(|word| partial.source.contains(word));
        *(self.0.mention_callers).get_or_init(|| self.0.by_name.values().any(mentions))
    }

    /// The errors that a Jinja partial has only because of the types of its includer's arguments.
    pub fn type_errors(&self, name: &str, arguments: &[Argument]) -> Vec<TemplateError> {
        let Some(partial) = self.0.by_name.get(name) else {
            return Vec::new();
        };
        let alone = partial.template(Syntax::Jinja).analysis();
        let is_computed_with = |argument: &&Argument| {
            let used = alone.arguments.get(&argument.name);
            used.is_some_and(|used| !used.is_only_printed)
        };
        let types = arguments.iter().filter(is_computed_with);
        let types: Vec<ArgumentType> = types.map(ArgumentType::of).collect();
        if types.is_empty() {
            return Vec::new();
        }
        let check = || {
            let mut errors = jinja::analyze(&partial.source, arguments).errors;
            errors.retain(|error| !alone.errors.contains(error));
            errors
        };
        let mut cache = lock(&partial.type_errors);
        cache.entry(types).or_insert_with(check).clone()
    }

    /// The error for including `name` when there is no such partial.
    pub fn missing(&self, name: &str) -> BoxedError {
        let path = name
            .trim_start_matches("_partials")
            .trim_start_matches(['.', '/']);
        let before = self.0.by_name.range::<str, _>((Unbounded, Excluded(path)));
        let after = self.0.by_name.range::<str, _>((Included(path), Unbounded));
        let is_large = self.0.by_name.len() > MAX_COMPARED;
        let count = if is_large { NEIGHBOURS } else { MAX_COMPARED };
        let neighbours = after.take(count).chain(before.rev().take(count));
        let known: Vec<&str> = neighbours.map(|(name, _)| name.as_str()).collect();
        let nearest_stem = spelling::nearest(stem(name), known.iter().copied().map(stem));
        let error = render_error(format!("there is no partial `{}`", excerpt(name)));
        match known.iter().find(|known| Some(stem(known)) == nearest_stem) {
            Some(meant) => error.hint(format!("did you mean `{meant}`?")),
            None => error
                .hint("name a partial by its path from `_partials/`, with its extension")
                .suggest(name, known),
        }
    }

    /// The partial's name and program, or `None` if it is missing. A broken partial is an error.
    fn usable(&self, name: &str, syntax: Syntax) -> Result<Option<(&str, &Program)>> {
        let Some((name, partial)) = self.0.by_name.get_key_value(name) else {
            return Ok(None);
        };
        match partial.template(syntax).program() {
            Ok(program) => Ok(Some((name, program))),
            Err(error) => Err(error.within(name)),
        }
    }

    pub(super) fn as_twig(&self, name: &str) -> Result<Option<(&str, &twig::Program)>> {
        Ok(match self.usable(name, Syntax::Twig)? {
            Some((name, Program::Twig(program))) => Some((name, program)),
            _ => None,
        })
    }

    /// minijinja needs the code of every partial before a render starts.
    pub(super) fn as_jinja(&self, has_probes: bool) -> &CompiledPartials {
        self.0.jinja[usize::from(has_probes)].get_or_init(|| {
            let usable = (self.0.by_name.iter())
                .filter(|(_, partial)| partial.template(Syntax::Jinja).program().is_ok())
                .map(|(name, partial)| (name.clone(), partial.source.clone()));
            CompiledPartials::compile(usable.collect(), has_probes)
        })
    }
}

impl PartialLookup for Partials {
    fn raw_text(&self, name: &str) -> Option<&str> {
        self.source(name)
    }

    fn has_jinja(&self, name: &str) -> Result<bool> {
        Ok(self.usable(name, Syntax::Jinja)?.is_some())
    }

    fn not_found(&self, name: &str) -> BoxedError {
        self.missing(name)
    }
}

impl fmt::Debug for Partials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.names()).finish()
    }
}

/// A file's name without its folder and extensions.
fn stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.split('.').next().unwrap_or(name)
}
