//! The table of `cms.*` calls, and the lookup that each one makes in the site's content.

use std::borrow::Cow;
use std::fmt;

use minijinja::Value;

use super::error::{BoxedError, Result, excerpt, render_error};
use super::limits::{BYTES_PER_STEP, Meter, charge_size};
use super::php::{self, array};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lookup<'a> {
    Object {
        collection: &'a str,
        id: &'a str,
    },
    Objects {
        collection: &'a str,
    },
    /// With `rank_by`, this is Total CMS's search, which orders its results by those fields.
    Search {
        collection: &'a str,
        words: &'a str,
        rank_by: Option<&'a [String]>,
    },
    Property {
        collection: &'a str,
        field: &'a str,
    },
    Count {
        collection: &'a str,
    },
    Collection {
        id: &'a str,
    },
    Collections,
    Categories,
    /// `object` is an object or its id.
    Url {
        collection: &'a str,
        object: &'a Value,
        absolute: bool,
    },
    View {
        id: &'a str,
    },
    Views,
    Config {
        key: &'a str,
        sub: Option<&'a str>,
    },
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
    /// `None` where it is read without parentheses. A name that ends in `?` is optional.
    pub parameters: Option<&'static [&'static str]>,
    pub help: &'static str,
    lookup: for<'a> fn(&'a Arguments<'a>) -> Lookup<'a>,
}

/// A call's arguments, converted to the types that lookups need.
struct Arguments<'a> {
    first: Cow<'a, str>,
    second: Option<Cow<'a, str>>,
    /// The parameter `object`, as it was given.
    object: Value,
    /// The parameter `fields`: a list, or comma-separated text.
    fields: Option<Vec<String>>,
}

impl Arguments<'_> {
    fn second(&self) -> &str {
        self.second.as_deref().unwrap_or_default()
    }
}

pub const CALLS: &[Call] = &[
    Call {
        path: "collection",
        parameters: Some(&["collection"]),
        help: "A collection's objects, ordered by id",
        lookup: objects,
    },
    Call {
        path: "collection.byCategory",
        parameters: Some(&[]),
        help: "The collections, grouped by their Total CMS category",
        lookup: |_| Lookup::Categories,
    },
    Call {
        path: "collection.canonicalObjectUrl",
        parameters: Some(&["collection", "object"]),
        help: "The absolute URL of an object on a Total CMS site",
        lookup: |args| url(args, true),
    },
    Call {
        path: "collection.get",
        parameters: Some(&["collection"]),
        help: "The id, label, labelPlural and count of one collection, or an empty map",
        lookup: |args| Lookup::Collection { id: &args.first },
    },
    Call {
        path: "collection.list",
        parameters: Some(&[]),
        help: "The id, label, labelPlural and count of each collection",
        lookup: |_| Lookup::Collections,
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
        lookup: |args| Lookup::Count {
            collection: &args.first,
        },
    },
    Call {
        path: "collection.objectUrl",
        parameters: Some(&["collection", "object"]),
        help: "The URL of an object on a Total CMS site",
        lookup: |args| url(args, false),
    },
    Call {
        path: "collection.objects",
        parameters: Some(&["collection"]),
        help: "A collection's objects, ordered by id",
        lookup: objects,
    },
    Call {
        path: "collection.property",
        parameters: Some(&["collection", "field"]),
        help: "The distinct values of a field",
        lookup: |args| Lookup::Property {
            collection: &args.first,
            field: args.second(),
        },
    },
    Call {
        path: "collection.search",
        parameters: Some(&["collection", "words", "fields?"]),
        help: "The objects that contain the words, ordered by the fields that do",
        lookup: |args| Lookup::Search {
            collection: &args.first,
            words: args.second(),
            rank_by: args.fields.as_deref(),
        },
    },
    Call {
        path: "collections",
        parameters: None,
        help: "The id, label, labelPlural and count of each collection",
        lookup: |_| Lookup::Collections,
    },
    Call {
        path: "config",
        parameters: Some(&["key", "sub?"]),
        help: "A value under `site` in the settings",
        lookup: |args| Lookup::Config {
            key: &args.first,
            sub: args.second.as_deref(),
        },
    },
    Call {
        path: "env",
        parameters: None,
        help: "The setting `site.env`",
        lookup: |_| Lookup::Config {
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
        lookup: |args| Lookup::View { id: &args.first },
    },
    Call {
        path: "view.list",
        parameters: Some(&[]),
        help: "The views",
        lookup: |_| Lookup::Views,
    },
];

fn object<'a>(args: &'a Arguments<'a>) -> Lookup<'a> {
    Lookup::Object {
        collection: &args.first,
        id: args.second(),
    }
}

fn objects<'a>(args: &'a Arguments<'a>) -> Lookup<'a> {
    Lookup::Objects {
        collection: &args.first,
    }
}

fn url<'a>(args: &'a Arguments<'a>, absolute: bool) -> Lookup<'a> {
    Lookup::Url {
        collection: &args.first,
        object: &args.object,
        absolute,
    }
}

pub fn find(path: &str) -> Option<&'static Call> {
    CALLS.iter().find(|call| call.path == path)
}

impl Call {
    fn check_count(&self, count: usize) -> Result<()> {
        let parameters = self.parameters.unwrap_or_default();
        let required = parameters.iter().filter(|name| !name.ends_with('?'));
        let problem = match count {
            _ if count < required.count() => "few",
            _ if count > parameters.len() => "many",
            _ => return Ok(()),
        };
        let message = format!("too {problem} arguments for `cms.{}`", self.path);
        Err(render_error(message).hint(format!("write `{self}`")))
    }

    fn convert<'a>(&self, args: &'a [Value], meter: &mut dyn Meter) -> Result<Arguments<'a>> {
        let given = |at: usize| args.get(at).filter(|value| !php::is_null(value));
        let text = |at: usize| given(at).map(php::strict_text).transpose();
        let takes_object = self
            .parameters
            .is_some_and(|names| names.contains(&"object"));
        let fields = match given(2) {
            Some(list) if array::is_array(list) => Some(array::values(list, meter)?),
            _ => text(2)?.map(|text| text.split(',').map(Value::from).collect()),
        };
        Ok(Arguments {
            first: text(0)?.unwrap_or_default(),
            second: if takes_object { None } else { text(1)? },
            object: given(1).cloned().unwrap_or_default(),
            fields: fields.map(|fields| fields.iter().map(Value::to_string).collect()),
        })
    }

    fn run(&self, args: &[Value], site: &dyn Site, meter: &mut dyn Meter) -> Result<Value> {
        self.check_count(args.len())?;
        let args = self.convert(args, meter)?;
        let words = args.first.len() + args.second().len();
        let lookup = (self.lookup)(&args);
        // A search reads each object's text once for every word, and again for each ranking field.
        let each = match lookup {
            Lookup::Search { words, rank_by, .. } => {
                (8 + words.len() / 16).saturating_mul(1 + rank_by.map_or(0, <[String]>::len))
            }
            Lookup::Property { .. } => 4,
            _ => 1,
        };
        meter.spend(site.cost(&lookup).saturating_mul(each))?;
        meter.spend(16 + words / 16)?;
        let found = site.look_up(&lookup);
        if let Lookup::Property { .. } = lookup {
            // Finding distinct values reads each one in full, so charge for their size.
            let bytes = charge_size(&found, meter)?;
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

/// The value of `cms`, `cms.collection` and `cms.view`: a path prefix that holds no data.
#[derive(Clone, Copy, Debug)]
pub(super) struct Branch(&'static str);

impl Branch {
    pub const ROOT: Self = Self("");

    fn leads_to(self, name: &str, call: &Call) -> bool {
        call.path.strip_prefix(self.0) == Some(name)
    }

    fn find(self, name: &str) -> Result<&'static Call> {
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

    /// Accepts an unknown name, because the linter reports those separately.
    pub fn check_count(self, name: &str, count: usize) -> Result<()> {
        let call = CALLS.iter().find(|call| self.leads_to(name, call));
        call.map_or(Ok(()), |call| call.check_count(count))
    }

    /// The error for reading `name` as a plain value.
    pub fn refuse(self, name: &str) -> BoxedError {
        let misused = |call| render_error(format!("write {call}"));
        self.find(name).map_or_else(|unknown| unknown, misused)
    }

    /// `branch.name`. As in Twig, a call that takes nothing needs no parentheses.
    pub fn read(self, name: &str, site: &dyn Site, meter: &mut dyn Meter) -> Result<Value> {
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
    ) -> Result<Value> {
        self.find(name)?.run(args, site, meter)
    }
}

pub(super) fn unknown(path: &str) -> BoxedError {
    let path = format!("cms.{}", excerpt(path));
    let known: Vec<String> = CALLS
        .iter()
        .map(|call| format!("cms.{}", call.path))
        .collect();
    render_error(format!("`{path}` is not supported"))
        .suggest(&path, known.iter().map(String::as_str))
}
