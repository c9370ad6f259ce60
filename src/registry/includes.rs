//! The include graph: which partials a prompt reaches, and which prompts reach a partial.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::entry::{Entry, template_problem};
use super::location::Location;
use super::snapshot::Snapshot;
use crate::diagnostic::{Code, Diagnostic};
use crate::prompt::{Slot, Syntax};
use crate::template::{Analysis, ErrorKind, Partials, Template, TemplateError};

/// A template that may run when a prompt is rendered: one of the prompt's own strings, or a
/// partial.
pub struct Text<'a> {
    pub source: &'a str,
    pub syntax: Syntax,
    pub analysis: &'a Analysis,
    /// The prompt's string that this template is, or that includes it directly or indirectly.
    pub slot: Slot,
    /// For a partial: its name, and the include in the prompt's string that leads to it.
    pub partial: Option<(&'a str, Range<usize>)>,
    location: &'a Location,
}

impl Text<'_> {
    /// Places a finding in the file that holds this text.
    pub fn in_own_file(&self, finding: Diagnostic, range: &Range<usize>) -> Diagnostic {
        match self.partial {
            Some((name, _)) => finding
                .in_file(self.location.partial_path(name))
                .within(range.clone()),
            None => self.in_prompt(finding, range),
        }
    }

    /// Places a finding in the prompt's file. For a partial, that is at the include.
    pub fn in_prompt(&self, mut finding: Diagnostic, range: &Range<usize>) -> Diagnostic {
        let mut range = range;
        if let Some((name, include)) = &self.partial {
            finding.message += &format!(", in the partial {name}");
            range = include;
        }
        finding.at(self.slot.field()).within(range.clone())
    }

    /// One of this text's errors, placed in the file that holds it.
    pub fn diagnostic(&self, mut error: TemplateError) -> Diagnostic {
        error.partial = self.partial.as_ref().map(|(name, _)| (*name).to_owned());
        template_problem(self.location, Path::new(""), self.slot, error)
    }

    /// An error for each partial that this text needs and the library lacks.
    pub fn missing_partials(&self, partials: &Partials) -> impl Iterator<Item = Diagnostic> {
        let includes = self.analysis.includes.iter();
        includes
            .filter(|it| !it.is_optional && partials.source(&it.name).is_none())
            .map(|include| {
                let error = *partials.missing(&include.name);
                let finding = Diagnostic {
                    hint: error.hint,
                    ..Diagnostic::new(Code::MissingPartial, error.message)
                };
                self.in_own_file(finding, &include.range)
            })
    }
}

/// Which includes to follow.
#[derive(Clone, Copy, PartialEq)]
pub enum Follow {
    /// Those that name a partial.
    Named,
    /// Also those with a computed name, which may reach any partial.
    Possible,
}

/// The prompt's own strings, then each partial that they reach, once and nearest first.
fn reach<'a>(entry: &'a Entry, partials: &'a Partials, follow: Follow) -> Vec<Text<'a>> {
    let own = entry.templates.iter().filter_map(|(slot, template)| {
        let prompt = entry.prompt.as_ref()?;
        Some(Text {
            source: prompt.text(*slot)?,
            syntax: prompt.syntax,
            analysis: template.analysis(),
            slot: *slot,
            partial: None,
            location: &entry.location,
        })
    });
    let mut texts: Vec<Text> = own.collect();
    let mut seen = HashSet::new();
    let mut next = 0;
    while let Some(includer) = texts.get(next) {
        let (analysis, slot, syntax) = (includer.analysis, includer.slot, includer.syntax);
        let first_include = includer.partial.clone().map(|(_, range)| range);
        let named = analysis.includes.iter().map(|include| {
            let syntax = if include.is_raw {
                Syntax::Literal
            } else {
                syntax
            };
            (include.name.as_str(), syntax, &include.range)
        });
        let computed = (analysis.computed_include.iter())
            .filter(|_| follow == Follow::Possible)
            .flat_map(|range| partials.names().map(move |name| (name, syntax, range)));
        for (name, syntax, range) in named.chain(computed) {
            if seen.insert((name, syntax))
                && let Some(source) = partials.source(name)
                && let Some(analysis) = partials.analysis(name, syntax)
            {
                let include = first_include.clone().unwrap_or(range.clone());
                texts.push(Text {
                    source,
                    syntax,
                    analysis,
                    slot,
                    partial: Some((name, include)),
                    location: &entry.location,
                });
            }
        }
        next += 1;
    }
    texts
}

/// An invalid persona test in any partial that the prompt may include. It stops the prompt from
/// being served.
///
/// This depends on the prompt, because an includer may define a `persona` of its own.
pub(super) fn persona_error(entry: &Entry, partials: &Partials) -> Option<Diagnostic> {
    let includes = |(_, template): &(_, Template)| template.analysis().uses_partials();
    if !entry.templates.iter().any(includes) || !partials.mention_callers() {
        return None;
    }
    let arguments = &entry.prompt.as_ref()?.arguments;
    let named = reach(entry, partials, Follow::Named);
    let includers: Vec<&Analysis> = named.iter().map(|text| text.analysis).collect();
    let possible = reach(entry, partials, Follow::Possible);
    let mut included = possible.iter().filter(|text| text.partial.is_some());
    included.find_map(|text| {
        let conditional = text.analysis.conditional_errors.iter();
        let conditional = conditional.filter(|it| it.applies(&includers, arguments));
        let mut errors = text
            .analysis
            .errors
            .iter()
            .chain(conditional.map(|it| &it.error));
        let error = errors.find(|error| error.kind == ErrorKind::PersonaTest)?;
        let finding = template_problem(&entry.location, &entry.path, text.slot, error.clone());
        Some(text.in_prompt(finding, error.range.as_ref()?))
    })
}

impl Snapshot {
    /// The prompt's own strings, then each partial that they reach, directly or not.
    pub fn texts<'a>(&'a self, entry: &'a Entry, follow: Follow) -> Vec<Text<'a>> {
        reach(entry, self.folder(entry).partials(), follow)
    }

    /// The prompts that name the partial at a path, directly or through other partials, in name
    /// order. The partial need not exist.
    pub fn includers<'a>(
        &'a self,
        partial: &Path,
    ) -> impl Iterator<Item = &'a Arc<Entry>> + use<'a> {
        let build = || {
            let mut includers = HashMap::<PathBuf, Vec<usize>>::new();
            for (index, entry) in self.entries.iter().enumerate() {
                let texts = self.texts(entry, Follow::Named);
                for include in texts.iter().flat_map(|text| &text.analysis.includes) {
                    let path = entry.location.partial_path(&include.name);
                    let entries = includers.entry(path).or_default();
                    if entries.last() != Some(&index) {
                        entries.push(index);
                    }
                }
            }
            includers
        };
        let indexes = self.includers.get_or_init(build).get(partial);
        indexes.into_iter().flatten().map(|&at| &self.entries[at])
    }

    /// The first missing or broken partial that the prompt reaches. It fails the requests that
    /// get that far.
    pub fn partial_error(&self, entry: &Entry) -> Option<Diagnostic> {
        self.texts(entry, Follow::Named).iter().find_map(|text| {
            let error = text.partial.as_ref().and(text.analysis.errors.first());
            let error = error.map(|error| text.diagnostic(error.clone()));
            let mut error =
                error.or_else(|| text.missing_partials(self.folder(entry).partials()).next())?;
            if text.partial.is_none() {
                error.file.clone_from(&entry.path);
            }
            Some(error)
        })
    }
}
