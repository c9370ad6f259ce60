//! JSON reading and writing for requests, where plain serde is too lenient or too slow.

use std::borrow::Cow;
use std::fmt;
use std::io::Write;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::registry::Values;

/// Reads a struct from an object only. serde's derived code would also accept an array.
struct Object<T>(T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ObjectVisitor<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for ObjectVisitor<T> {
            type Value = T;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<T, A::Error> {
                T::deserialize(MapAccessDeserializer::new(members))
            }
        }
        let visitor = ObjectVisitor(PhantomData);
        deserializer.deserialize_map(visitor).map(Self)
    }
}

pub fn parse_object<'a, T: Deserialize<'a>>(text: &'a str) -> serde_json::Result<T> {
    serde_json::from_str(text).map(|Object(value)| value)
}

pub fn object_or_null<'de, T: Deserialize<'de> + Default, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    let object = Option::<Object<T>>::deserialize(deserializer)?;
    Ok(object.map_or_else(T::default, |Object(value)| value))
}

/// Gives `Some` even for `null`, which serde would treat as a missing member.
pub fn present<'de, D: Deserializer<'de>>(json: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(json).map(Some)
}

/// Returns `None` if the member is missing or has another type.
pub fn decode<'a, T: Deserialize<'a>>(member: Option<&'a RawValue>) -> Option<T> {
    serde_json::from_str(member?.get()).ok()
}

/// Like [`decode`], but borrows a string that has no escapes.
pub fn string(member: Option<&RawValue>) -> Option<Cow<'_, str>> {
    let content = member?.get().strip_prefix('"')?.strip_suffix('"')?;
    if content.contains('\\') {
        decode(member).map(Cow::Owned)
    } else {
        Some(content.into())
    }
}

/// Reads a prompt's arguments. A number becomes its source text, so `1.10` does not turn into `1.1`.
pub fn argument_values(arguments: Option<&RawValue>) -> serde_json::Result<Values> {
    struct ValuesVisitor;
    impl<'de> Visitor<'de> for ValuesVisitor {
        type Value = Values;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object of `arguments`")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Values, A::Error> {
            let mut values = Values::new();
            while let Some((name, json)) = members.next_entry::<String, &RawValue>()? {
                let value = match json.get().as_bytes() {
                    [b'-' | b'0'..=b'9', ..] => Value::from(json.get()),
                    _ => serde_json::from_str(json.get()).map_err(serde::de::Error::custom)?,
                };
                values.insert(name, value);
            }
            Ok(values)
        }
    }
    match arguments {
        Some(arguments) => arguments.deserialize_map(ValuesVisitor),
        None => Ok(Values::new()),
    }
}

/// Appends an object to a buffer, one member at a time. Keys are written without escaping.
pub struct ObjectWriter<'a>(&'a mut Vec<u8>);

impl<'a> ObjectWriter<'a> {
    pub fn new(out: &'a mut Vec<u8>) -> Self {
        out.push(b'{');
        Self(out)
    }

    /// Starts a member, and returns the buffer to append its value to.
    #[inline]
    pub fn member(&mut self, key: &str) -> &mut Vec<u8> {
        if self.0.last() != Some(&b'{') {
            self.0.push(b',');
        }
        self.0.push(b'"');
        self.0.extend_from_slice(key.as_bytes());
        self.0.extend_from_slice(b"\":");
        self.0
    }

    pub fn value(&mut self, key: &str, value: &impl Serialize) {
        write_value(value, self.member(key));
    }

    /// Adds a string, unless it is `None`.
    pub fn string(&mut self, key: &str, text: Option<&str>) {
        if let Some(text) = text {
            write_string(text, self.member(key));
        }
    }

    /// Adds a member whose value is already JSON.
    #[inline]
    pub fn raw(&mut self, key: &str, json: &str) {
        self.member(key).extend_from_slice(json.as_bytes());
    }

    pub fn end(self) {
        self.0.push(b'}');
    }
}

pub fn write_value(value: &impl Serialize, out: &mut Vec<u8>) {
    // Writing to memory fails only for a map with non-string keys, and MCP's types have none.
    let _ = serde_json::to_writer(out, value);
}

pub fn write_array<T>(
    items: impl IntoIterator<Item = T>,
    out: &mut Vec<u8>,
    write_item: impl Fn(T, &mut Vec<u8>),
) {
    out.push(b'[');
    for item in items {
        write_item(item, out);
        out.push(b',');
    }
    out.pop_if(|last| *last == b',');
    out.push(b']');
}

/// Appends a JSON string. This checks 16 bytes at a time for escapes, where serde_json checks one.
pub fn write_string(text: &str, out: &mut Vec<u8>) {
    const BLOCK: usize = 16;
    let is_special = |byte: &u8| (*byte < b' ') | (*byte == b'"') | (*byte == b'\\');
    // With no early exit, this compiles to a few vector instructions.
    let is_clean =
        |block: &&[u8; BLOCK]| !block.iter().fold(false, |any, byte| any | is_special(byte));
    let mut rest = text.as_bytes();
    out.push(b'"');
    loop {
        let skipped = rest.as_chunks().0.iter().take_while(is_clean).count() * BLOCK;
        let clean =
            (rest[skipped..].iter().position(is_special)).map_or(rest.len(), |at| skipped + at);
        out.extend_from_slice(&rest[..clean]);
        match rest.get(clean) {
            None => return out.push(b'"'),
            Some(b'\n') => out.extend_from_slice(br"\n"),
            Some(b'\t') => out.extend_from_slice(br"\t"),
            Some(&quoted @ (b'"' | b'\\')) => out.extend_from_slice(&[b'\\', quoted]),
            Some(control) => drop(write!(out, "\\u{control:04x}")),
        }
        rest = &rest[clean + 1..];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_reads_back_as_it_was() -> serde_json::Result<()> {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..500 {
            let mut letter = || match random.u8(..12) {
                0 => random.char('\0'..='\u{ff}'),
                1 => random.char(..),
                _ => random.char(' '..='~'),
            };
            let (text, mut json): (String, _) =
                ((0..length).map(|_| letter()).collect(), Vec::new());
            write_string(&text, &mut json);
            assert_eq!(serde_json::from_slice::<String>(&json)?, text);
        }
        Ok(())
    }
}
