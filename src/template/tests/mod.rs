//! Tests of the module through its public interface, and the small site that they render against.

mod analysis;
mod editing;
mod jinja;
mod limits;
mod origins;
mod placeholders;
mod translate;
mod twig;

use std::sync::{Arc, LazyLock};

use jiff::tz::TimeZone;
use minijinja::Value;
use minijinja::value::Serde;
use serde_json::json;

use super::{Budget, Effort, Lookup, Partials, Scope, Site, Template, TemplateError};
use crate::prompt::{Argument, ArgumentKind, Syntax};

fn value(json: &serde_json::Value) -> Value {
    Value::from(Serde(json))
}

/// Has three `notes`, and a collection `many` of 10,000 objects. Other lookups describe themselves.
struct TestSite;

impl Site for TestSite {
    fn cost(&self, lookup: &Lookup) -> usize {
        match lookup {
            Lookup::Objects { collection: "many" } => 10_000,
            _ => 1,
        }
    }

    fn look_up(&self, lookup: &Lookup) -> Value {
        let notes = json!([
            {"id": "n10", "title": "Tides", "rank": 2, "date": "2020-05-01", "tags": ["sea"], "pinned": true},
            {"id": "n9", "title": "apples", "rank": "10", "date": "2999-01-01", "tags": [], "summary": null},
            {"id": "n2", "title": "Moss", "rank": 2, "date": "2021-06-15", "tags": ["wood", "sea"]},
        ]);
        let numbered = |n: usize| {
            let body = "<p>word</p> ".repeat(100);
            value(&json!({"id": format!("o{n}"), "n": n, "date": "2026-03-07", "body": body}))
        };
        match *lookup {
            Lookup::Objects {
                collection: "notes",
            } => value(&notes),
            Lookup::Objects { collection: "many" } => (0..10_000).map(numbered).collect(),
            Lookup::Object {
                collection: "notes",
                id: "n9",
            } => value(&notes[1]),
            other => format!("{other:?}").into(),
        }
    }
}

struct Case {
    syntax: Syntax,
    args: serde_json::Value,
    arguments: Vec<Argument>,
    partials: Partials,
    zone: TimeZone,
    effort: Effort,
}

impl Case {
    fn new(syntax: Syntax) -> Self {
        Self {
            syntax,
            args: json!({}),
            arguments: Vec::new(),
            partials: Partials::default(),
            zone: TimeZone::UTC,
            effort: Effort::Full,
        }
    }

    /// Declares each key. One whose value is null is not given.
    fn args(mut self, mut args: serde_json::Value) -> Self {
        let given = args.as_object_mut().expect("arguments are a map");
        let declare = |(name, value): (&String, &serde_json::Value)| Argument {
            kind: match value {
                serde_json::Value::Number(_) => ArgumentKind::Number,
                serde_json::Value::Bool(_) => ArgumentKind::Boolean,
                _ => ArgumentKind::String,
            },
            ..Argument::new(name)
        };
        self.arguments = given.iter().map(declare).collect();
        given.retain(|_, value| !value.is_null());
        Self { args, ..self }
    }

    fn partials(self, partials: &[(&str, &str)]) -> Self {
        let owned = partials
            .iter()
            .map(|&(name, text)| (name.into(), text.into()));
        let partials = Partials::new(owned);
        Self { partials, ..self }
    }

    fn compile(&self, source: &str) -> Result<Template, TemplateError> {
        Template::compile(self.syntax, source, &self.arguments)
    }

    fn scope(&self) -> Scope<'_> {
        static GROUPS: LazyLock<[String; 1]> = LazyLock::new(|| ["editors".to_owned()]);
        Scope {
            args: value(&self.args),
            persona: "authenticated",
            groups: &*GROUPS,
            site: Arc::new(TestSite),
            partials: &self.partials,
            zone: &self.zone,
        }
    }

    fn run(&self, template: &Template, budget: &mut Budget) -> Result<String, TemplateError> {
        template.render(&self.scope(), budget)
    }

    fn render(&self, source: &str) -> Result<String, TemplateError> {
        self.run(&self.compile(source)?, &mut Budget::new(self.effort))
    }

    #[track_caller]
    fn gives(&self, source: &str, expected: &str) -> &Self {
        assert_eq!(self.render(source).as_deref(), Ok(expected), "{source}");
        self
    }

    #[track_caller]
    fn error(&self, source: &str) -> TemplateError {
        match self.render(source) {
            Ok(text) => panic!("{source:.200} gave {text:.200}"),
            Err(error) => error,
        }
    }

    /// The error holds `words` and points at `place`.
    #[track_caller]
    fn fails(&self, source: &str, words: &str, place: &str) -> TemplateError {
        let error = self.error(source);
        let said = format!("{} {}", error.message, error.hint.as_deref().unwrap_or(""));
        assert!(said.contains(words), "{source}: {error:?}");
        let text = match &error.partial {
            Some(name) => self.partials.source(name).unwrap_or_default(),
            None => source,
        };
        let marked = error.range.clone().map(|range| &text[range]);
        assert!(
            marked.is_some_and(|marked| marked.contains(place)),
            "{source}: {marked:?}"
        );
        error
    }
}
