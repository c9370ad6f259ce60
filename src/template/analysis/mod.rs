//! What a template uses and what is wrong with it, found on every branch without rendering.
//!
//! Each syntax has one walker, which describes its parse tree to a [`Builder`]. To answer a new
//! question about templates, add a field to [`Analysis`] and fill it in the builder.

mod builder;
mod persona;

use std::collections::BTreeSet;
use std::ops::Range;

use indexmap::IndexMap;

pub(super) use self::builder::{Builder, Guard};
pub(super) use self::persona::Comparison;
pub use self::persona::persona_test_in_plain_text;
use super::cms::Branch;
use super::error::{BoxedError, TemplateError};
use crate::diagnostic::MAX_FINDINGS;
use crate::prompt::Argument;

/// The variables that every template can read, except that a Twig macro can't read `args`.
pub const GLOBALS: [&str; 4] = ["args", "cms", "groups", "persona"];

#[derive(Debug, Default)]
pub struct Analysis {
    /// If false, the analysis holds only errors and a guess at the arguments.
    pub is_parsed: bool,
    /// In source order. A template with an error is never rendered.
    pub errors: Vec<TemplateError>,
    pub conditional_errors: Vec<ConditionalError>,
    /// Calls in Twig to methods that don't exist, which return nothing.
    pub empty_calls: Vec<TemplateError>,

    /// The arguments that are read by name, in order of first use.
    pub arguments: IndexMap<String, ArgumentUse>,
    /// The template may read any argument, as with `args[key]` or a loop over `args`.
    pub reads_any_argument: bool,
    /// It keeps some of its output as a value, which it may then test or filter.
    pub captures_output: bool,
    /// It reads `persona` or `groups`.
    pub reads_caller: bool,
    /// It reads `groups`.
    pub reads_groups: bool,
    /// The groups that it tests for, as in `'eng' in groups`.
    pub groups: BTreeSet<String>,
    /// It reads `cms`.
    pub reads_site: bool,
    /// All that it may read through `cms`.
    pub site_data: BTreeSet<SiteData>,
    /// It calls a date filter or function, which depends on the time zone and may read the clock.
    pub uses_dates: bool,
    /// It calls Twig's `random`.
    pub uses_random: bool,
    /// The collections and views that it names, each with the first call that does.
    pub content: Vec<(ContentId, Range<usize>)>,
    pub fields: Vec<FieldUse>,

    pub includes: Vec<Include>,
    /// The first include whose name is only known while rendering.
    pub computed_include: Option<Range<usize>>,

    /// The first read of each variable that the template doesn't define.
    pub undefined: Vec<UndefinedVariable>,
    /// Every name that the template defines anywhere or passes to a partial.
    pub defined: BTreeSet<String>,
    /// It passes variables whose names are only known while rendering.
    pub defines_any: bool,
    /// Variables under `is defined`, `default` or `??`.
    pub guarded: BTreeSet<String>,
    /// Variables that are a whole condition, as in `{% if extra %}`.
    pub tested: BTreeSet<String>,
}

impl Analysis {
    pub(super) fn unparsed(errors: Vec<TemplateError>) -> Self {
        Self {
            errors,
            ..Self::default()
        }
    }

    pub(super) fn add_printed_argument(&mut self, name: &str, range: Range<usize>) {
        self.arguments
            .entry(name.to_owned())
            .or_insert(ArgumentUse {
                range,
                is_optional: false,
                is_only_printed: true,
                is_only_printed_or_tested: true,
                compared_with: BTreeSet::new(),
            });
    }

    pub(super) fn sort_errors(&mut self) {
        let start = |error: &TemplateError| error.range.as_ref().map(|range| range.start);
        self.errors.sort_by_key(start);
        self.errors.truncate(MAX_FINDINGS + 1);
    }

    pub fn uses_partials(&self) -> bool {
        !self.includes.is_empty() || self.computed_include.is_some()
    }
}

/// An error that doesn't apply to a partial whose includer defines one of the variables.
#[derive(Debug)]
pub struct ConditionalError {
    /// An argument is written as `args.name`.
    pub unless_defined: Vec<String>,
    pub error: TemplateError,
}

impl ConditionalError {
    #[allow(clippy::boxed_local, reason = "template errors are always boxed")]
    fn new(variables: &[&str], error: BoxedError) -> Self {
        Self {
            unless_defined: variables.iter().map(|&name| name.to_owned()).collect(),
            error: *error,
        }
    }

    /// Whether it is an error under these includers, in a prompt with these arguments.
    pub fn applies(&self, includers: &[&Analysis], arguments: &[Argument]) -> bool {
        !self
            .unless_defined
            .iter()
            .any(|name| match name.strip_prefix("args.") {
                Some(name) => arguments.iter().any(|argument| argument.name == name),
                None => includers.iter().any(|includer| {
                    includer.defined.contains(name)
                        || includer.defines_any && !GLOBALS.contains(&&**name)
                }),
            })
    }
}

#[derive(Debug)]
pub struct ArgumentUse {
    /// The first place that names the argument.
    pub range: Range<usize>,
    /// The template allows for its absence, with a condition, a test or a default.
    pub is_optional: bool,
    /// Every use is an output tag that holds nothing else.
    pub is_only_printed: bool,
    /// Every use is such an output tag, or the whole condition of an `if`.
    pub is_only_printed_or_tested: bool,
    /// The constant strings that it is compared with.
    pub compared_with: BTreeSet<String>,
}

/// A part of the site's data, identified as precisely as a call's constant arguments allow.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SiteData {
    Everything,
    /// A key under `site` in the settings.
    Setting(String),
    Collection(String),
    Object {
        collection: String,
        id: String,
    },
    View(String),
}

impl SiteData {
    /// What the call `cms.PATH(arguments)` reads.
    fn of_call(path: &str, arguments: &[Operand]) -> Self {
        use Operand::Text;
        match (path, arguments) {
            ("env", _) => Self::Setting("env".to_owned()),
            ("config", [Text(key, _), ..]) => Self::Setting((*key).to_owned()),
            ("view.get", [Text(id, _)]) => Self::View((*id).to_owned()),
            ("object" | "collection.object", [Text(collection, _), Text(id, _)]) => Self::Object {
                collection: (*collection).to_owned(),
                id: (*id).to_owned(),
            },
            // This one also reads the site's domain.
            ("collection.canonicalObjectUrl", _) => Self::Everything,
            (_, [Text(id, _), ..]) => Self::Collection((*id).to_owned()),
            _ => Self::Everything,
        }
    }
}

#[derive(Debug)]
pub struct Include {
    pub name: String,
    pub range: Range<usize>,
    /// The template still renders if the partial is missing.
    pub is_optional: bool,
    /// The partial is read as plain text, by Twig's `source`.
    pub is_raw: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ContentId {
    pub is_view: bool,
    pub id: String,
}

/// The first read of a field from a collection's object or a view's row.
#[derive(Debug)]
pub struct FieldUse {
    pub content: ContentId,
    pub field: String,
    pub range: Range<usize>,
}

#[derive(Debug)]
pub struct UndefinedVariable {
    pub name: String,
    pub range: Range<usize>,
    /// A Twig macro sees only its parameters, so no includer can define the variable either.
    pub in_twig_macro: bool,
}

/// What is known about an expression's value without rendering.
#[derive(Clone, Default)]
pub(super) enum Operand<'t> {
    #[default]
    Unknown,
    Text(&'t str, Range<usize>),
    List(Vec<Operand<'t>>),
    /// A variable that the template has not defined, such as `persona`.
    Variable(&'t str, Range<usize>),
    /// `args` itself.
    Arguments,
    /// One argument, and the index of this read among all reads of arguments.
    Argument(&'t str, usize),
    /// `cms`, `cms.collection` or `cms.view`. `name` is the part after `cms.`.
    Site {
        branch: Branch,
        name: &'t str,
        start: usize,
    },
    Rows(ContentId),
    Row(ContentId),
}
