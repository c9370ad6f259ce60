//! Builds an [`Analysis`] from what a walker reports. It holds the rules that both syntaxes share.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::mem::take;
use std::ops::Range;

use indexmap::IndexMap;

use super::persona::{self, Comparison};
use super::{
    Analysis, ArgumentUse, ConditionalError, ContentId, FieldUse, GLOBALS, Include, Operand,
    SiteData, UndefinedVariable,
};
use crate::diagnostic::MAX_FINDINGS;
use crate::template::cms::{self, Branch};
use crate::template::error::{BoxedError, unknown_name};

/// Only this many items of a list are tracked, since each read of a variable copies them.
const MAX_LIST_ITEMS: usize = 64;

/// How a template allows for a missing value.
#[derive(Clone, Copy, PartialEq)]
pub enum Guard {
    /// `is defined`, `default` or `??`.
    Defined,
    /// A condition or a test.
    Condition,
}

/// The variables of a template, or of one Twig macro.
#[derive(Default)]
struct Variables<'t> {
    /// Those of the enclosing loops, macros and `with` tags, innermost last.
    locals: Vec<(&'t str, Operand<'t>)>,
    /// Those that `set` or an import defines. They count for the whole template, because a loop
    /// or a macro further up can read them.
    assigned: HashMap<&'t str, Operand<'t>>,
    reads: IndexMap<&'t str, Range<usize>>,
}

#[derive(Default)]
pub struct Builder<'t> {
    pub analysis: Analysis,
    /// The walker is inside an expression that allows for missing values.
    pub in_guard: bool,
    /// The walker is inside a Twig `with` tag that may define any variable.
    pub in_open_scope: bool,
    source: &'t str,
    variables: Variables<'t>,
    arguments: Vec<(&'t str, ArgumentUse)>,
    /// How often `args` is read. A read that names no argument may reach any of them.
    args_reads: usize,
    /// How often `cms` is read, and how often that leads to a call. Any other read may reach anything.
    site_reads: usize,
    site_calls: usize,
    /// Strings that are compared with an unknown value, which may be an item of `groups`.
    compared_strings: BTreeSet<&'t str>,
    /// How often `groups` is read other than to test for a named group.
    other_groups_reads: usize,
    content: IndexMap<ContentId, Range<usize>>,
    fields: HashSet<(ContentId, &'t str)>,
}

impl<'t> Builder<'t> {
    pub fn new(source: &'t str) -> Self {
        Self {
            source,
            ..Self::default()
        }
    }

    /// Whether there are enough errors that looking for more would be wasted.
    pub fn is_full(&self) -> bool {
        self.analysis.errors.len() + self.analysis.conditional_errors.len() > MAX_FINDINGS
    }

    #[allow(clippy::boxed_local, reason = "template errors are always boxed")]
    pub fn error(&mut self, error: BoxedError) {
        self.analysis.errors.push(*error);
    }

    pub fn error_unless_defined(&mut self, variables: &[&str], error: BoxedError) {
        let error = ConditionalError::new(variables, error);
        self.analysis.conditional_errors.push(error);
    }

    /// A constant string. Its range leaves out the quotes.
    pub fn text(&self, text: &'t str, range: Range<usize>) -> Operand<'t> {
        match self.source.as_bytes().get(range.clone()) {
            Some([b'"' | b'\'', .., b'"' | b'\'']) => {
                Operand::Text(text, range.start + 1..range.end - 1)
            }
            _ => Operand::Text(text, range),
        }
    }

    pub fn list(&self, mut items: Vec<Operand<'t>>) -> Operand<'t> {
        let is_nested = items.iter().any(|item| matches!(item, Operand::List(_)));
        if is_nested || items.len() > MAX_LIST_ITEMS {
            items = vec![Operand::Unknown];
        }
        Operand::List(items)
    }

    /// The place of the first `name` at or after `from`.
    pub fn find(&self, name: &str, from: usize) -> Range<usize> {
        let offset = self.source.get(from..).and_then(|rest| rest.find(name));
        offset.map_or(from..from, |at| from + at..from + at + name.len())
    }

    /// The value that the template itself has given to a variable by this point.
    pub fn binding(&self, name: &str) -> Option<&Operand<'t>> {
        let local = self.variables.locals.iter().rfind(|local| local.0 == name);
        let local = local.map(|(_, value)| value);
        local.or_else(|| self.variables.assigned.get(name))
    }

    pub fn variable(&mut self, name: &'t str, range: Range<usize>) -> Operand<'t> {
        let start = range.start;
        self.args_reads += usize::from(name == "args");
        match self.binding(name).cloned() {
            Some(Operand::Site { branch, name, .. }) => {
                self.site_reads += 1;
                return Operand::Site {
                    branch,
                    name,
                    start,
                };
            }
            Some(value) => return value,
            None if self.in_open_scope => {}
            None => drop(self.variables.reads.entry(name).or_insert(range.clone())),
        }
        self.analysis.reads_caller |= matches!(name, "persona" | "groups");
        self.analysis.reads_groups |= name == "groups";
        self.analysis.reads_site |= name == "cms";
        self.other_groups_reads += usize::from(name == "groups");
        self.site_reads += usize::from(name == "cms");
        match name {
            "args" => Operand::Arguments,
            "cms" => Operand::Site {
                branch: Branch::ROOT,
                name: "",
                start,
            },
            _ => Operand::Variable(name, range),
        }
    }

    pub fn assign(&mut self, name: &'t str, value: Operand<'t>) {
        self.analysis.defined.insert(name.to_owned());
        // After a second assignment, the value depends on the branch that was taken.
        let value = match self.binding(name) {
            Some(_) => Operand::Unknown,
            None => storable(value),
        };
        for local in self.variables.locals.iter_mut().filter(|it| it.0 == name) {
            local.1 = Operand::Unknown;
        }
        self.variables.assigned.insert(name, value);
    }

    /// Returns the value to pass to [`Self::close_scope`].
    pub fn open_scope(&self) -> usize {
        self.variables.locals.len()
    }

    pub fn define_local(&mut self, name: &'t str, value: Operand<'t>) {
        self.analysis.defined.insert(name.to_owned());
        self.variables.locals.push((name, storable(value)));
    }

    pub fn close_scope(&mut self, scope: usize) {
        self.variables.locals.truncate(scope);
    }

    /// Walks a Twig macro, which sees none of the template's variables.
    pub fn twig_macro(&mut self, walk: impl FnOnce(&mut Self)) {
        let outside = (take(&mut self.variables), take(&mut self.analysis.guarded));
        walk(self);
        let guarded = take(&mut self.analysis.guarded);
        self.report_undefined(true, &guarded);
        (self.variables, self.analysis.guarded) = outside;
    }

    /// Records the variable that a guarded expression starts from.
    pub fn guard(&mut self, guard: Guard, variable: Option<&str>) {
        let names = match guard {
            Guard::Defined => &mut self.analysis.guarded,
            Guard::Condition => &mut self.analysis.tested,
        };
        names.extend(variable.map(str::to_owned));
    }

    /// An output tag that prints `value`.
    pub fn print(&mut self, value: &Operand) {
        if let Operand::Argument(_, read) = value {
            self.arguments[*read].1.is_only_printed = true;
            self.arguments[*read].1.is_only_printed_or_tested = true;
        }
    }

    /// An `if` whose whole condition is `value`.
    pub fn condition(&mut self, value: &Operand) {
        if let Operand::Argument(_, read) = value {
            self.arguments[*read].1.is_only_printed_or_tested = true;
        }
    }

    /// `subject.key` or `subject[key]`.
    pub fn attribute(&mut self, subject: Operand<'t>, key: Operand<'t>) -> Operand<'t> {
        match (subject, key) {
            (Operand::Arguments, Operand::Text(name, range)) => {
                let read = ArgumentUse {
                    range,
                    is_optional: self.in_guard,
                    is_only_printed: false,
                    is_only_printed_or_tested: false,
                    compared_with: BTreeSet::new(),
                };
                self.arguments.push((name, read));
                return Operand::Argument(name, self.arguments.len() - 1);
            }
            (site @ Operand::Site { branch, start, .. }, Operand::Text(name, range)) => {
                match branch.branch(name) {
                    Some(branch) => {
                        return Operand::Site {
                            branch,
                            name,
                            start,
                        };
                    }
                    None => {
                        if let Some((path, _)) = self.site_path(&site, name, range) {
                            self.site_call(&path, &[]);
                        }
                    }
                }
            }
            (Operand::Row(content), Operand::Text(field, range)) => {
                let is_new = self.fields.insert((content.clone(), field));
                self.analysis.fields.extend(is_new.then(|| FieldUse {
                    content,
                    field: field.to_owned(),
                    range,
                }));
            }
            (Operand::Rows(content), Operand::Unknown) => return Operand::Row(content),
            _ => {}
        }
        Operand::Unknown
    }

    /// `subject.name(arguments)`. `has_spread` means that the number of arguments is unknown.
    pub fn method(
        &mut self,
        subject: Operand<'t>,
        (name, range): (&'t str, Range<usize>),
        arguments: &[Operand<'t>],
        has_spread: bool,
    ) -> Operand<'t> {
        // There are no methods, but `args.get("a")` shows which argument is meant.
        if let (Operand::Arguments, "get", [key, ..]) = (&subject, name, arguments) {
            self.attribute(subject, key.clone());
            return Operand::Unknown;
        }
        let (Operand::Site { branch, .. }, Some((path, range))) =
            (&subject, self.site_path(&subject, name, range))
        else {
            return Operand::Unknown;
        };
        if !has_spread && let Err(error) = branch.check_count(name, arguments.len()) {
            self.error(error.at(range.clone()));
        }
        self.site_call(&path, if has_spread { &[] } else { arguments });
        let content = match arguments.first() {
            Some(Operand::Text(id, _)) if path != "config" => ContentId {
                is_view: path.starts_with("view"),
                id: (*id).to_owned(),
            },
            _ => return Operand::Unknown,
        };
        self.content.entry(content.clone()).or_insert(range);
        match name {
            "object" => Operand::Row(content),
            "collection" | "objects" | "search" => Operand::Rows(content),
            "get" if content.is_view => Operand::Rows(content),
            _ => Operand::Unknown,
        }
    }

    fn site_call(&mut self, path: &str, arguments: &[Operand]) {
        self.site_calls += 1;
        (self.analysis.site_data).insert(SiteData::of_call(path, arguments));
    }

    /// The path after `cms.` and the place of the whole call, if there is such a call.
    fn site_path(
        &mut self,
        site: &Operand,
        last: &str,
        range: Range<usize>,
    ) -> Option<(String, Range<usize>)> {
        let (path, range) = match *site {
            Operand::Site {
                name: "", start, ..
            } => (last.to_owned(), start..range.end),
            Operand::Site { name, start, .. } => (format!("{name}.{last}"), start..range.end),
            _ => return None,
        };
        if cms::find(&path).is_some() {
            return Some((path, range));
        }
        if !self.is_full() {
            let mut error = unknown_name("call", &format!("cms.{path}")).at(range);
            error.hint = cms::unknown(&path).hint.or(error.hint);
            self.error_unless_defined(&["cms"], error);
        }
        None
    }

    /// A filter, or a function whose first argument is `subject`.
    pub fn filter(&mut self, name: &str, subject: Operand<'t>) -> Operand<'t> {
        self.analysis.uses_dates |= name.starts_with("date");
        self.analysis.uses_random |= name == "random";
        match (name, subject) {
            ("first" | "last" | "find", Operand::Rows(content)) => Operand::Row(content),
            (
                "filter" | "filterCollection" | "list" | "reject" | "rejectattr" | "reverse"
                | "select" | "selectattr" | "sort" | "sortCollection" | "unique",
                rows @ Operand::Rows(_),
            ) => rows,
            // These leave a persona's name as it is.
            (
                "d" | "default" | "e" | "escape" | "lower" | "raw" | "safe" | "string" | "trim",
                variable @ Operand::Variable(..),
            ) => variable,
            _ => Operand::Unknown,
        }
    }

    /// One item of `list`.
    pub fn item(&self, list: Operand<'t>) -> Operand<'t> {
        match list {
            Operand::Rows(content) => Operand::Row(content),
            _ => Operand::Unknown,
        }
    }

    pub fn compare(&mut self, left: &Operand<'t>, comparison: Comparison, right: &Operand<'t>) {
        if self.is_full() {
            return;
        }
        self.note_compared(left, right);
        self.note_compared(right, left);
        let as_variable = |operand: &Operand<'t>| match *operand {
            Operand::Argument("persona", read) => {
                Operand::Variable("args.persona", self.arguments[read].1.range.clone())
            }
            _ => operand.clone(),
        };
        let mistake = persona::check(&as_variable(left), comparison, &as_variable(right));
        self.analysis.conditional_errors.extend(mistake);
    }

    /// `right` follows a test of `persona` and an `or`.
    pub fn or_after_persona_test(&mut self, right: &Operand<'t>) {
        let mistake = persona::check_alternative(right);
        self.analysis.conditional_errors.extend(mistake);
    }

    /// Records the strings that an argument or `groups` is compared with.
    fn note_compared(&mut self, subject: &Operand<'t>, other: &Operand<'t>) {
        match (subject, other) {
            (_, Operand::List(items)) => {
                items.iter().for_each(|it| self.note_compared(subject, it))
            }
            (Operand::Argument(_, read), Operand::Text(text, _)) => {
                let (_, read) = &mut self.arguments[*read];
                read.compared_with.insert((*text).to_owned());
            }
            (Operand::Variable("groups", _), Operand::Text(text, _)) => {
                self.analysis.groups.insert((*text).to_owned());
                self.other_groups_reads = self.other_groups_reads.saturating_sub(1);
            }
            (Operand::Unknown, Operand::Text(text, _)) => drop(self.compared_strings.insert(text)),
            _ => {}
        }
    }

    /// An include or an import of `names`, which is one name or a list of alternatives.
    pub fn include(&mut self, names: Operand<'t>, range: Range<usize>, is_optional: bool) {
        match names {
            Operand::Text(name, range) => self.analysis.includes.push(Include {
                name: name.to_owned(),
                range,
                is_optional,
                is_raw: false,
            }),
            Operand::List(alternatives) => {
                for name in alternatives {
                    self.include(name, range.clone(), true);
                }
            }
            _ => drop(self.analysis.computed_include.get_or_insert(range)),
        }
    }

    fn report_undefined(&mut self, in_twig_macro: bool, guarded: &BTreeSet<String>) {
        for (name, range) in take(&mut self.variables.reads) {
            let is_global = GLOBALS.contains(&name) && !(in_twig_macro && name == "args");
            let is_assigned = self.variables.assigned.contains_key(name);
            if !is_global && !is_assigned && !guarded.contains(name) {
                self.analysis.undefined.push(UndefinedVariable {
                    name: name.to_owned(),
                    range,
                    in_twig_macro,
                });
            }
        }
    }

    pub fn finish(mut self) -> Analysis {
        let guarded = self.analysis.guarded.clone();
        self.report_undefined(false, &guarded);
        let mut analysis = self.analysis;
        analysis.is_parsed = true;
        analysis.content = self.content.into_iter().collect();
        analysis.reads_any_argument = self.args_reads > self.arguments.len();
        if self.site_reads > self.site_calls {
            analysis.site_data.insert(SiteData::Everything);
        }
        if self.other_groups_reads > 0 {
            (analysis.groups).extend(self.compared_strings.into_iter().map(str::to_owned));
        }
        for (name, read) in self.arguments {
            if let Some(known) = analysis.arguments.get_mut(name) {
                known.is_optional |= read.is_optional;
                known.is_only_printed &= read.is_only_printed;
                known.is_only_printed_or_tested &= read.is_only_printed_or_tested;
                known.compared_with.extend(read.compared_with);
            } else {
                analysis.arguments.insert(name.to_owned(), read);
            }
        }
        let is_assigned = |name: &String| self.variables.assigned.contains_key(name.as_str());
        analysis
            .conditional_errors
            .retain(|it| !it.unless_defined.iter().any(is_assigned));
        analysis
    }
}

/// The value to store in a variable. Reading it back does not count as a named use of `args`.
fn storable(value: Operand) -> Operand {
    match value {
        Operand::Arguments | Operand::Argument(..) => Operand::Unknown,
        other => other,
    }
}
