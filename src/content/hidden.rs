//! The fields that are taken out of an object before anything reads it.

use heck::ToSnakeCase;
use minijinja::Value;
use minijinja::value::ValueKind;

use super::object::{entries, items};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hidden {
    /// Matched in any letter case. Dots lead into maps and through lists of them; `*` is any key.
    pub fields: Vec<String>,
    /// If set, fields named like secrets go too, at any depth, except these at the top.
    pub secrets_except: Option<Vec<String>>,
}

impl Hidden {
    /// Whether `field`, or a map that it is in, is among those named.
    pub fn covers(&self, field: &str) -> bool {
        let dotted = |field: &str| field.trim().to_lowercase() + ".";
        let field = dotted(field);
        (self.fields.iter()).any(|hidden| field.starts_with(&dotted(hidden)))
    }

    pub(super) fn strip(&self, object: &Value) -> Value {
        let fields: Vec<String> = self
            .fields
            .iter()
            .map(|field| field.trim().to_lowercase())
            .collect();
        let fields: Vec<&str> = fields.iter().map(String::as_str).collect();
        strip(object, &fields, self.secrets_except.as_deref())
    }
}

fn strip(value: &Value, fields: &[&str], secrets_except: Option<&[String]>) -> Value {
    let kept = |(key, inner): (Value, Value)| {
        let name = key.as_str().unwrap_or_default();
        let lower = name.trim().to_lowercase();
        let secret = secrets_except.is_some_and(|except| {
            is_named_like_a_secret(name) && !except.iter().any(|it| it == name)
        });
        if secret || fields.contains(&lower.as_str()) {
            return None;
        }
        let below: Vec<&str> = fields
            .iter()
            .filter_map(|field| {
                field
                    .strip_prefix(&lower)
                    .or(field.strip_prefix('*'))?
                    .strip_prefix('.')
            })
            .collect();
        Some((key, strip(&inner, &below, secrets_except.map(|_| &[][..]))))
    };
    match value.kind() {
        _ if fields.is_empty() && secrets_except.is_none() => value.clone(),
        ValueKind::Map => Value::from_pairs(entries(value).filter_map(kept)),
        ValueKind::Seq => items(value)
            .map(|item| strip(&item, fields, secrets_except))
            .collect::<Vec<_>>()
            .into(),
        _ => value.clone(),
    }
}

fn is_named_like_a_secret(name: &str) -> bool {
    const ANYWHERE: [&str; 9] = [
        "secretkey",
        "password",
        "passwd",
        "passphrase",
        "credential",
        "apikey",
        "privatekey",
        "accesskey",
        "licensekey",
    ];
    let words = name.to_snake_case();
    let ends_a_word = |word: &str| {
        let word = word
            .trim_end_matches(char::is_numeric)
            .trim_end_matches('s');
        word.ends_with("secret") || word.ends_with("token")
    };
    let joined = words.replace('_', "");
    ANYWHERE.iter().any(|word| joined.contains(word)) || words.split('_').any(ends_a_word)
}
