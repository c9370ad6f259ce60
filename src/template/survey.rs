//! What the parsed form of a text shows without a render: its variables, and its certain faults.

use std::collections::HashSet;
use std::ops::Range;

use super::error::TemplateError;
use super::{jinja, twig};
use crate::prompt::{Argument, Syntax};

/// What every text can read, except that `args` does not reach into a Twig macro.
pub const GLOBALS: [&str; 4] = ["args", "cms", "groups", "persona"];

pub struct Read {
    pub name: String,
    pub range: Range<usize>,
}

#[derive(Default)]
pub struct Survey {
    /// Each would fail a render that reached it, or give a wrong result.
    pub faults: Vec<TemplateError>,
    /// Twig's calls of methods that are not there, which give nothing.
    pub empty_calls: Vec<TemplateError>,
    /// Variables that the text does not define, so only an includer can.
    pub free: Vec<Read>,
    /// Variables that a Twig macro does not define, so nothing can.
    pub sealed: Vec<Read>,
    /// Every name that the text defines anywhere, or hands to a partial.
    pub given: HashSet<String>,
    /// It hands over variables whose names are worked out while rendering.
    pub gives_any: bool,
    /// Names under `is defined`, `default` or `??`.
    pub guarded: HashSet<String>,
    /// Names that are a whole condition.
    pub tested: HashSet<String>,
    /// The names of the loops, macros and the like around the walk.
    locals: Vec<String>,
    assigned: HashSet<String>,
}

/// Finds nothing in a text that does not parse.
pub fn survey(syntax: Syntax, source: &str, arguments: &[Argument]) -> Survey {
    let found = match syntax {
        Syntax::Jinja => jinja::survey(source, arguments).ok(),
        Syntax::Twig => twig::survey(source).ok(),
        _ => None,
    };
    found.unwrap_or_default()
}

impl Survey {
    pub(super) fn read(&mut self, name: &str, range: Range<usize>) {
        if !self.locals.iter().any(|local| local == name) {
            let name = name.to_owned();
            self.free.push(Read { name, range });
        }
    }

    /// This counts for the whole text, since a loop or a macro can read it from further up.
    pub(super) fn assign(&mut self, name: &str) {
        self.given.insert(name.to_owned());
        self.assigned.insert(name.to_owned());
    }

    pub(super) fn scoped<'n>(
        &mut self,
        names: impl IntoIterator<Item = &'n str>,
        walk: impl FnOnce(&mut Self),
    ) {
        let outside = self.locals.len();
        for name in names {
            self.given.insert(name.to_owned());
            self.locals.push(name.to_owned());
        }
        walk(self);
        self.locals.truncate(outside);
    }

    pub(super) fn finish(mut self, globals: &[&str]) -> Self {
        let is_defined = |name: &str| self.assigned.contains(name) || globals.contains(&name);
        self.free.retain(|read| !is_defined(&read.name));
        self
    }
}
