//! The `cms.*` calls: one table, and the question that each puts to the site.

use std::fmt;

use minijinja::Value;

use super::error::{Fault, Outcome, excerpt, render_error};
use super::limits::{BYTES_PER_STEP, Meter, weigh};
use super::php;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lookup<'a> {
    Object { collection: &'a str, id: &'a str },
    Objects { collection: &'a str },
    Search { collection: &'a str, words: &'a str },
    Property { collection: &'a str, field: &'a str },
    Count { collection: &'a str },
    Collections,
    View { id: &'a str },
    Views,
    Config { key: &'a str, sub: Option<&'a str> },
}

/// The site's data, as one caller may see it.
pub trait Site: Send + Sync {
    /// How many objects the lookup would scan. The budget is charged before it runs.
    fn cost(&self, lookup: &Lookup) -> usize;

    fn look_up(&self, lookup: &Lookup) -> Value;
}

pub struct Call {
    /// What follows `cms.`.
    pub path: &'static str,
    /// `None` where it is read without brackets. A name that ends in `?` is optional.
    pub parameters: Option<&'static [&'static str]>,
    pub help: &'static str,
    lookup: for<'a> fn(&'a str, Option<&'a str>) -> Lookup<'a>,
}

pub const CALLS: &[Call] = &[
    Call {
        path: "collection",
        parameters: Some(&["collection"]),
        help: "A collection's objects, ordered by id",
        lookup: |collection, _| Lookup::Objects { collection },
    },
    Call {
        path: "collection.list",
        parameters: Some(&[]),
        help: "The id, label, labelPlural and count of each collection",
        lookup: |_, _| Lookup::Collections,
    },
    Call {
        path: "collection.object",
        parameters: Some(&["collection", "id"]),
        help: "One object, or an empty map",
        lookup: object,
    },
    Call {
        path: "collection.objectCount",
        parameters: Some(&["collection"]),
        help: "How many objects a collection has",
        lookup: |collection, _| Lookup::Count { collection },
    },
    Call {
        path: "collection.objects",
        parameters: Some(&["collection"]),
        help: "A collection's objects, ordered by id",
        lookup: |collection, _| Lookup::Objects { collection },
    },
    Call {
        path: "collection.property",
        parameters: Some(&["collection", "field"]),
        help: "The distinct values of a field",
        lookup: |collection, field| Lookup::Property {
            collection,
            field: field.unwrap_or_default(),
        },
    },
    Call {
        path: "collection.search",
        parameters: Some(&["collection", "words"]),
        help: "The objects that hold the words",
        lookup: |collection, words| Lookup::Search {
            collection,
            words: words.unwrap_or_default(),
        },
    },
    Call {
        path: "collections",
        parameters: None,
        help: "The id, label, labelPlural and count of each collection",
        lookup: |_, _| Lookup::Collections,
    },
    Call {
        path: "config",
        parameters: Some(&["key", "sub?"]),
        help: "A value under `site` in the settings",
        lookup: |key, sub| Lookup::Config { key, sub },
    },
    Call {
        path: "env",
        parameters: None,
        help: "The setting `site.env`",
        lookup: |_, _| Lookup::Config {
            key: "env",
            sub: None,
        },
    },
    Call {
        path: "object",
        parameters: Some(&["collection", "id"]),
        help: "One object, or an empty map",
        lookup: object,
    },
    Call {
        path: "view.get",
        parameters: Some(&["view"]),
        help: "A view's rows",
        lookup: |id, _| Lookup::View { id },
    },
    Call {
        path: "view.list",
        parameters: Some(&[]),
        help: "The views",
        lookup: |_, _| Lookup::Views,
    },
];

fn object<'a>(collection: &'a str, id: Option<&'a str>) -> Lookup<'a> {
    Lookup::Object {
        collection,
        id: id.unwrap_or_default(),
    }
}

pub fn find(path: &str) -> Option<&'static Call> {
    CALLS.iter().find(|call| call.path == path)
}

impl Call {
    fn check_count(&self, count: usize) -> Outcome<()> {
        let parameters = self.parameters.unwrap_or_default();
        let required = parameters.iter().filter(|name| !name.ends_with('?'));
        let amiss = match count {
            _ if count < required.count() => "few",
            _ if count > parameters.len() => "many",
            _ => return Ok(()),
        };
        let message = format!("too {amiss} arguments for `cms.{}`", self.path);
        Err(render_error(message).hint(format!("write `{self}`")))
    }

    fn run(&self, args: &[Value], site: &dyn Site, meter: &mut dyn Meter) -> Outcome<Value> {
        self.check_count(args.len())?;
        let text = |at: usize| {
            let given = args.get(at).filter(|value| !php::is_null(value));
            given.map(php::strict_text).transpose()
        };
        let (first, second) = (text(0)?.unwrap_or_default(), text(1)?);
        let words = first.len() + second.as_deref().map_or(0, str::len);
        let lookup = (self.lookup)(&first, second.as_deref());
        // A search reads each object's text, once for every word.
        let each = match lookup {
            Lookup::Search { words, .. } => 8 + words.len() / 16,
            Lookup::Property { .. } => 4,
            _ => 1,
        };
        meter.spend(site.cost(&lookup).saturating_mul(each))?;
        meter.spend(16 + words / 16)?;
        let found = site.look_up(&lookup);
        if let Lookup::Property { .. } = lookup {
            // Telling values apart reads all of each.
            let bytes = weigh(&found, meter)?;
            meter.spend(bytes / BYTES_PER_STEP)?;
        }
        Ok(found)
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cms.{}", self.path)?;
        self.parameters
            .map_or(Ok(()), |names| write!(f, "({})", names.join(", ")))
    }
}

/// The value of `cms`, `cms.collection` and `cms.view`: the start of a path, and no data.
#[derive(Clone, Copy, Debug)]
pub(super) struct Branch(&'static str);

impl Branch {
    pub const ROOT: Self = Self("");

    fn leads_to(self, name: &str, call: &Call) -> bool {
        call.path.strip_prefix(self.0) == Some(name)
    }

    fn find(self, name: &str) -> Outcome<&'static Call> {
        let found = CALLS.iter().find(|call| self.leads_to(name, call));
        found.ok_or_else(|| unknown(&format!("{}{name}", self.0)))
    }

    pub fn branch(self, name: &str) -> Option<Self> {
        match (self.0, name) {
            ("", "collection") => Some(Self("collection.")),
            ("", "view") => Some(Self("view.")),
            _ => None,
        }
    }

    /// Passes a name that is no call, which the linter reports by itself.
    pub fn check_count(self, name: &str, count: usize) -> Outcome<()> {
        let call = CALLS.iter().find(|call| self.leads_to(name, call));
        call.map_or(Ok(()), |call| call.check_count(count))
    }

    /// Why `name` can't be read as it stands.
    pub fn refuse(self, name: &str) -> Fault {
        let misused = |call| render_error(format!("write {call}"));
        self.find(name).map_or_else(|unknown| unknown, misused)
    }

    /// `branch.name`. As in Twig, a call that takes nothing needs no brackets.
    pub fn read(self, name: &str, site: &dyn Site, meter: &mut dyn Meter) -> Outcome<Value> {
        match self.branch(name) {
            Some(branch) => Ok(Value::from_object(branch)),
            None => self.call(name, &[], site, meter),
        }
    }

    /// `branch.name(args)`.
    pub fn call(
        self,
        name: &str,
        args: &[Value],
        site: &dyn Site,
        meter: &mut dyn Meter,
    ) -> Outcome<Value> {
        self.find(name)?.run(args, site, meter)
    }
}

pub(super) fn unknown(path: &str) -> Fault {
    let path = format!("cms.{}", excerpt(path));
    let known: Vec<String> = CALLS
        .iter()
        .map(|call| format!("cms.{}", call.path))
        .collect();
    render_error(format!("`{path}` is not supported"))
        .suggest(&path, known.iter().map(String::as_str))
}
