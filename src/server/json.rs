//! JSON for the short cut, where serde's own way is too lax or too slow.

use std::fmt;
use std::io::Write;
use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// serde would also fill a struct from an array.
pub fn object<'de, T: Deserialize<'de>, D: Deserializer<'de>>(json: D) -> Result<T, D::Error> {
    struct Object<T>(PhantomData<T>);
    impl<'de, T: Deserialize<'de>> Visitor<'de> for Object<T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, members: A) -> Result<T, A::Error> {
            T::deserialize(MapAccessDeserializer::new(members))
        }
    }
    json.deserialize_map(Object(PhantomData))
}

pub fn some_object<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    json: D,
) -> Result<Option<T>, D::Error> {
    object(json).map(Some)
}

/// Appends `text` as a string. serde_json looks at one byte at a time, and this at a block.
pub fn write_text(text: &str, out: &mut Vec<u8>) {
    const BLOCK: usize = 16;
    let is_special = |byte: &u8| (*byte < b' ') | (*byte == b'"') | (*byte == b'\\');
    // With no early way out, this compiles to a few vector instructions.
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
            write_text(&text, &mut json);
            assert_eq!(serde_json::from_slice::<String>(&json)?, text);
        }
        Ok(())
    }
}
