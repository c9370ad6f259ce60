//! Converts a tree into our types, and accepts what people write: words in any letter case, numbers
//! where text is meant, and blanks for "not set". It collects every problem, with its field's path.

use std::cell::RefCell;

use serde::de::value::{Error, StrDeserializer};
use serde::de::{DeserializeOwned, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use crate::diagnostic::{Code, Diagnostic, FieldPath, MAX_FINDINGS};
use crate::format::values::scalar_text;
use crate::prompt::{ArgumentKind, Typed};

/// What to do with a key that the type does not have. One that starts with `x-` is always ignored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keys {
    /// Our own file: it is an error.
    Known,
    /// Front matter: it is ignored at the top level, where other tools have keys too.
    KnownBelowTop,
    /// Another program's file: it is ignored.
    Any,
}

pub fn typed<T: DeserializeOwned>(tree: &Value, keys: Keys) -> Result<T, Vec<Diagnostic>> {
    let problems = RefCell::default();
    let reader = ValueReader {
        value: tree,
        location: Location::Top,
        keys,
        problems: &problems,
    };
    let result = T::deserialize(&reader).map_err(|error| reader.report_fatal(error));
    match (result, problems.into_inner()) {
        (Ok(value), Problems { found, .. }) if found.is_empty() => Ok(value),
        (_, Problems { found, .. }) => Err(found),
    }
}

#[derive(Default)]
struct Problems {
    found: Vec<Diagnostic>,
    /// Whether reading stopped at an error, which is already in `found`.
    stopped: bool,
}

/// The path to the value being read, as a linked list so that it needs no allocation.
#[derive(Clone, Copy)]
enum Location<'a> {
    Top,
    Key(&'a Location<'a>, &'a str),
    Index(&'a Location<'a>, usize),
}

impl Location<'_> {
    fn path(&self) -> FieldPath {
        match self {
            Self::Top => FieldPath::default(),
            Self::Key(before, key) => before.path().key(key),
            Self::Index(before, index) => before.path().index(*index),
        }
    }

    fn description(&self) -> String {
        match self {
            Self::Top => "the file".to_owned(),
            Self::Key(_, key) => format!("`{key}`"),
            Self::Index(before, _) => format!("each item of {}", before.description()),
        }
    }
}

struct ValueReader<'a> {
    value: &'a Value,
    location: Location<'a>,
    keys: Keys,
    problems: &'a RefCell<Problems>,
}

impl ValueReader<'_> {
    fn report(&self, problem: Diagnostic) {
        let found = &mut self.problems.borrow_mut().found;
        found.push(problem.at(self.location.path()));
    }

    fn report_fatal(&self, error: Error) -> Error {
        let Problems { found, stopped } = &mut *self.problems.borrow_mut();
        let path = self.location.path();
        let is_explained = found.iter().any(|it| it.field.0.starts_with(&path.0));
        if !std::mem::replace(stopped, true) && !is_explained {
            let message = error.to_string().replace("missing field", "missing key");
            found.push(Diagnostic::new(Code::BadValue, message).at(path));
        }
        error
    }

    fn mismatch(&self, expected: &str) -> Diagnostic {
        let found = match self.value {
            Value::Null => "blank".to_owned(),
            Value::Array(_) => "a list".to_owned(),
            Value::Object(_) => "a map".to_owned(),
            Value::String(text) if text.len() > 40 || text.contains('\n') => "text".to_owned(),
            _ => format!("`{}`", scalar_text(self.value).unwrap_or_default()),
        };
        let subject = self.location.description();
        let message = format!("{subject} must be {expected}, not {found}");
        Diagnostic::new(Code::BadValue, message)
    }

    fn read<'de, S: DeserializeSeed<'de>>(
        &self,
        seed: S,
        value: &Value,
        location: Location,
    ) -> Result<S::Value, Error> {
        let child = ValueReader {
            value,
            location,
            ..*self
        };
        seed.deserialize(&child)
            .map_err(|error| child.report_fatal(error))
    }

    fn entries<'de, V: Visitor<'de>>(
        &self,
        fields: Option<&'static [&'static str]>,
        visitor: V,
    ) -> Result<V::Value, Error> {
        let blank = self.value.is_null() || self.value.as_array().is_some_and(Vec::is_empty);
        if !blank && !self.value.is_object() {
            self.report(self.mismatch("a map of keys and values"));
        }
        let entries = self.value.as_object().into_iter().flatten();
        let entries = entries.filter(|(key, value)| match fields {
            Some(fields) => self.is_field(key, fields) && !value.is_null(),
            None => true,
        });
        visitor.visit_map(Entries {
            reader: self,
            entries,
            current: None,
        })
    }

    fn is_field(&self, key: &str, fields: &[&str]) -> bool {
        let is_ignored = match self.keys {
            Keys::Known => false,
            Keys::KnownBelowTop => matches!(self.location, Location::Top),
            Keys::Any => true,
        };
        let known = fields.contains(&key);
        let found = &mut self.problems.borrow_mut().found;
        if !(known || is_ignored || key.starts_with("x-")) && found.len() <= MAX_FINDINGS {
            let list = fields.join(", ");
            let problem = Diagnostic::new(Code::UnknownKey, format!("unknown key `{key}`"))
                .hint(format!(
                    "the keys here are {list}; start your own with `x-`"
                ))
                .suggest(key, fields.iter().copied());
            found.push(problem.at(self.location.path().key(key)));
        }
        known
    }
}

/// After a problem, each method returns a placeholder value so that the rest of the file is read too.
impl<'de> Deserializer<'de> for &ValueReader<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.value
            .clone()
            .deserialize_any(visitor)
            .map_err(serde::de::Error::custom)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.value.is_null() {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match ArgumentKind::Boolean.parse(&scalar_text(self.value).unwrap_or_default()) {
            Some(Typed::Boolean(value)) => visitor.visit_bool(value),
            _ => {
                self.report(self.mismatch("true or false"));
                visitor.visit_bool(false)
            }
        }
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let number = scalar_text(self.value).and_then(|word| word.trim().parse().ok());
        visitor.visit_u64(number.unwrap_or_else(|| {
            self.report(self.mismatch("a whole number"));
            0
        }))
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_string(scalar_text(self.value).unwrap_or_else(|| {
            if !self.value.is_null() {
                let quoting = "text that starts with `[` or `{`, or holds `: `, needs quotes";
                self.report(self.mismatch("text").hint(quoting));
            }
            String::new()
        }))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        // A single word is a list of one. Several words could mean one item or many, so they fail.
        let is_one_word = |word: String| !word.is_empty() && !word.contains([',', ' ', '\n']);
        let items = match self.value {
            Value::Array(items) => items.as_slice(),
            Value::Null => &[],
            Value::Object(map) if map.is_empty() => &[],
            _ if scalar_text(self.value).is_some_and(is_one_word) => {
                std::slice::from_ref(self.value)
            }
            _ => {
                let hint = "write `[a, b]`, or one `- item` per line";
                self.report(self.mismatch("a list").hint(hint));
                &[]
            }
        };
        visitor.visit_seq(Items {
            reader: self,
            items: items.iter().enumerate(),
        })
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.entries(None, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.entries(Some(fields), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        words: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let given = scalar_text(self.value).unwrap_or_default();
        let word = words
            .iter()
            .find(|word| word.eq_ignore_ascii_case(given.trim()));
        let word = word.copied().unwrap_or_else(|| {
            let expected = match words {
                [most @ .., last] if !most.is_empty() => format!("{} or {last}", most.join(", ")),
                _ => words.concat(),
            };
            self.report(
                self.mismatch(&expected)
                    .suggest(&given, words.iter().copied()),
            );
            words.first().copied().unwrap_or_default()
        });
        visitor.visit_enum(StrDeserializer::new(word))
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 f32 f64 char str bytes byte_buf unit unit_struct newtype_struct
        tuple tuple_struct identifier ignored_any
    }
}

struct Items<'a, I> {
    reader: &'a ValueReader<'a>,
    items: I,
}

impl<'de, 'a, I: Iterator<Item = (usize, &'a Value)>> SeqAccess<'de> for Items<'a, I> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        let reader = self.reader;
        let read =
            |(index, item)| reader.read(seed, item, Location::Index(&reader.location, index));
        self.items.next().map(read).transpose()
    }
}

struct Entries<'a, I> {
    reader: &'a ValueReader<'a>,
    entries: I,
    current: Option<(&'a String, &'a Value)>,
}

impl<'de, 'a, I: Iterator<Item = (&'a String, &'a Value)>> MapAccess<'de> for Entries<'a, I> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        self.current = self.entries.next();
        self.current
            .map(|(key, _)| seed.deserialize(StrDeserializer::new(key)))
            .transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        let (key, value) = self
            .current
            .map_or(("", &Value::Null), |(key, value)| (key, value));
        self.reader
            .read(seed, value, Location::Key(&self.reader.location, key))
    }
}
