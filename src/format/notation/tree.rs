//! YAML and JSON text to a tree, within the limits on depth and aliases.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess};
use serde::de::{VariantAccess, Visitor};
use serde_json::Value;

use super::Map;
use super::blocks::Blocks;
use crate::diagnostic::{Code, Diagnostic};

const DEEPEST: usize = 64;
/// What aliases may add to a file's own values and bytes.
const ALIASED_VALUES: usize = 100_000;
const ALIASED_BYTES: usize = 4 << 20;
/// The YAML and TOML parsers hold all of a file before we see any of it, at up to a kilobyte a value.
const MAX_MARKS: usize = 300_000;
const MAX_VALUES: usize = 2_000_000;
/// With fewer opening brackets than this, even the worst nesting parses in milliseconds.
const HARMLESS_BRACKETS: usize = 1_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// Content, where `1.10` is a number.
    Data,
    /// Definitions, where a plain word that would not print as written stays text.
    Spelled,
    /// The same, in another tool's front matter: keys other than these may repeat, as they may there.
    Foreign(&'static [&'static str]),
}

pub fn yaml(text: &str, reading: Reading) -> Result<Value, Diagnostic> {
    // Whoever opens with `---` may close with it, as in front matter.
    let closed = text
        .trim_end()
        .strip_suffix("---")
        .filter(|rest| rest.ends_with('\n'));
    let text = closed.unwrap_or(text);
    let lifted = Blocks::lift(text).and_then(|blocks| {
        let tree = parse_yaml(&blocks.rest, reading, Some(&blocks)).ok()?;
        blocks.were_all_met().then_some(tree)
    });
    lifted.map_or_else(|| parse_yaml(text, reading, None), Ok)
}

fn parse_yaml(text: &str, reading: Reading, blocks: Option<&Blocks>) -> Result<Value, Diagnostic> {
    refuse_many_values(text)?;
    refuse_deep_brackets(text)?;
    let read = |guard: &Guard, shape| {
        let seed = Seed {
            guard,
            depth: 0,
            shape,
        };
        seed.deserialize(serde_yaml::Deserializer::from_str(text))
            .map_err(|error| {
                let at = error
                    .location()
                    .map_or(0, |at| offset(text, at.line(), at.column()));
                guard.problem(&error.to_string()).spanning(text, at..at)
            })
    };
    let guard = Guard::new(text, reading, blocks);
    let tree = read(&guard, None)?;
    // The parser gives a plain word's value or its text, never both, so text takes a second pass.
    let capitals = || {
        ["True", "TRUE", "False", "FALSE"]
            .iter()
            .any(|word| text.contains(word))
    };
    if reading != Reading::Data && (guard.saw_number.get() || capitals()) {
        return read(&Guard::new(text, reading, blocks), Some(&tree)).map(merge_keys);
    }
    Ok(if guard.saw_merge.get() {
        merge_keys(tree)
    } else {
        tree
    })
}

pub fn json(text: &str) -> Result<Value, Diagnostic> {
    let guard = Guard::new(text, Reading::Data, None);
    let mut parser = serde_json::Deserializer::from_str(text);
    let tree = Seed {
        guard: &guard,
        depth: 0,
        shape: None,
    }
    .deserialize(&mut parser);
    tree.and_then(|tree| parser.end().map(|()| tree))
        .map_err(|error| {
            let at = offset(text, error.line(), 1) + error.column().saturating_sub(1);
            guard.problem(&error.to_string()).spanning(text, at..at)
        })
}

fn offset(text: &str, line: usize, column: usize) -> usize {
    let start: usize = text
        .split_inclusive('\n')
        .take(line.saturating_sub(1))
        .map(str::len)
        .sum();
    let before = text[start..].chars().take(column.saturating_sub(1));
    start + before.map(char::len_utf8).sum::<usize>()
}

fn too_deep() -> String {
    format!("values nest more than {DEEPEST} deep, which is the limit")
}

/// Counts the marks that can start a value, wherever they stand.
pub fn refuse_many_values(text: &str) -> Result<(), Diagnostic> {
    let is_mark = |pair: &&[u8; 2]| {
        matches!(
            pair,
            [b',' | b'[' | b'{', _] | [b'-' | b':' | b'?', b' ' | b'\t' | b'\n']
        )
    };
    if text.len() <= MAX_MARKS
        || text.as_bytes().array_windows().filter(is_mark).count() <= MAX_MARKS
    {
        return Ok(());
    }
    let message = format!("the file passes the limit of {MAX_MARKS} keys, items and brackets");
    Err(Diagnostic::new(Code::Limit, message))
}

/// The parser's time grows with the square of bracket depth, and it checks depth only afterwards.
fn refuse_deep_brackets(text: &str) -> Result<(), Diagnostic> {
    if memchr::memchr2_iter(b'[', b'{', text.as_bytes())
        .nth(HARMLESS_BRACKETS)
        .is_none()
    {
        return Ok(());
    }
    let parse = yaml_edit::YamlFile::parse(text);
    match parse
        .positioned_errors()
        .iter()
        .find(|error| error.message.contains("too deeply"))
    {
        Some(error) => {
            let at = error.range.start as usize;
            Err(Diagnostic::new(Code::Limit, too_deep()).spanning(text, at..at))
        }
        None => Ok(()),
    }
}

/// Applies `<<: *defaults`.
fn merge_keys(tree: Value) -> Value {
    match tree {
        Value::Array(items) => items.into_iter().map(merge_keys).collect(),
        Value::Object(map) => {
            let mut map: Map = map.into_iter().map(|(k, v)| (k, merge_keys(v))).collect();
            let bases = match map.shift_remove("<<") {
                Some(Value::Array(bases)) => bases,
                base => Vec::from_iter(base),
            };
            for (key, value) in bases.iter().filter_map(Value::as_object).flatten() {
                map.entry(key).or_insert_with(|| value.clone());
            }
            Value::Object(map)
        }
        scalar => scalar,
    }
}

struct Guard<'a> {
    reading: Reading,
    blocks: Option<&'a Blocks>,
    read: Cell<usize>,
    values: Cell<usize>,
    bytes: Cell<usize>,
    saw_number: Cell<bool>,
    saw_merge: Cell<bool>,
    /// Our own complaint, which the parser would wrap in its path and position.
    refusal: Cell<Option<Diagnostic>>,
}

impl<'a> Guard<'a> {
    fn new(text: &str, reading: Reading, blocks: Option<&'a Blocks>) -> Self {
        Self {
            reading,
            blocks,
            read: Cell::new(0),
            values: Cell::new(text.len() + ALIASED_VALUES),
            bytes: Cell::new(2 * text.len() + ALIASED_BYTES),
            saw_number: Cell::new(false),
            saw_merge: Cell::new(false),
            refusal: Cell::new(None),
        }
    }

    fn refuse<E: de::Error>(&self, code: Code, message: String) -> E {
        let error = E::custom(&message);
        self.refusal.set(Some(Diagnostic::new(code, message)));
        error
    }

    fn spend<E: de::Error>(&self, allowance: &Cell<usize>, amount: usize) -> Result<(), E> {
        let left = allowance.get().checked_sub(amount).ok_or_else(|| {
            let limit = format!("{ALIASED_VALUES} values or {} MiB", ALIASED_BYTES >> 20);
            self.refuse(
                Code::Limit,
                format!("aliases expand past the limit of {limit}"),
            )
        })?;
        allowance.set(left);
        Ok(())
    }

    fn problem(&self, error: &str) -> Diagnostic {
        self.refusal.take().unwrap_or_else(|| {
            let (what, rest) = error.split_once(" at line ").unwrap_or((error, ""));
            let context = rest
                .split_once(", ")
                .and_then(|(_, context)| context.split(" at line ").next())
                .map(|context| format!(", {context}"));
            match what {
                "repetition limit exceeded" => Diagnostic::new(
                    Code::Limit,
                    "aliases expand past the limit of 100 uses for each value in the file",
                ),
                _ => Diagnostic::new(Code::Syntax, what.to_owned() + &context.unwrap_or_default()),
            }
        })
    }
}

#[derive(Clone, Copy)]
struct Seed<'a> {
    guard: &'a Guard<'a>,
    depth: usize,
    /// On the second pass, what the first one found here.
    shape: Option<&'a Value>,
}

impl<'a> Seed<'a> {
    fn child(self, shape: impl FnOnce(&'a Value) -> Option<&'a Value>) -> Self {
        Self {
            depth: self.depth + 1,
            shape: self.shape.and_then(shape),
            ..self
        }
    }

    fn number(self, value: Value) -> Value {
        self.guard.saw_number.set(true);
        value
    }
}

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Value, D::Error> {
        self.guard.spend(&self.guard.values, 1)?;
        if self.guard.read.replace(self.guard.read.get() + 1) == MAX_VALUES {
            let message = format!("the file passes the limit of {MAX_VALUES} values");
            return Err(self.guard.refuse(Code::Limit, message));
        }
        if self.depth > DEEPEST {
            return Err(self.guard.refuse(Code::Limit, too_deep()));
        }
        match self.shape {
            Some(plain @ (Value::Bool(_) | Value::Number(_))) => {
                let written = parser.deserialize_str(self)?;
                let printed = plain.to_string();
                Ok(if written == printed {
                    plain.clone()
                } else {
                    written
                })
            }
            _ => parser.deserialize_any(self),
        }
    }
}

impl<'de> Visitor<'de> for Seed<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(self.number(value.into()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(self.number(value.into()))
    }

    fn visit_i128<E>(self, value: i128) -> Result<Value, E> {
        Ok(value.to_string().into())
    }

    fn visit_u128<E>(self, value: u128) -> Result<Value, E> {
        Ok(value.to_string().into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(self.number(if value.is_finite() {
            value.into()
        } else {
            value.to_string().into()
        }))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        let block = self.guard.blocks.and_then(|blocks| blocks.behind(text));
        let text = block.unwrap_or(text);
        self.guard.spend(&self.guard.bytes, text.len())?;
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = source.next_element_seed(self.child(|s| s.get(items.len())))? {
            items.push(item);
        }
        Ok(Value::Array(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let mut map = Map::new();
        while let Some(key) = source.next_key_seed(Key {
            guard: self.guard,
            earlier: &map,
        })? {
            let value = source.next_value_seed(self.child(|shape| shape.get(&key)))?;
            map.insert(key, value);
        }
        Ok(Value::Object(map))
    }

    /// A `!tag` means nothing to us, so its value stands alone.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Value, A::Error> {
        let (de::IgnoredAny, value) = tagged.variant()?;
        value.newtype_variant_seed(self.child(Some))
    }
}

/// Refuses a repeated key while the parser still stands on it.
struct Key<'a> {
    guard: &'a Guard<'a>,
    earlier: &'a Map,
}

impl<'de> DeserializeSeed<'de> for Key<'_> {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<String, D::Error> {
        parser.deserialize_str(self)
    }
}

impl Visitor<'_> for Key<'_> {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<String, E> {
        self.guard.spend(&self.guard.bytes, key.len())?;
        let may_repeat =
            matches!(self.guard.reading, Reading::Foreign(ours) if !ours.contains(&key));
        if !may_repeat && self.earlier.contains_key(key) {
            return Err(self
                .guard
                .refuse(Code::Syntax, format!("the key `{key}` is given twice")));
        }
        if key == "<<" {
            self.guard.saw_merge.set(true);
        }
        Ok(key.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lifting_blocks_changes_no_result() {
        let heads = [
            "", "", "", " ", "  ", "  ", "  ", "    ", "     ", "- ", "  - ", "\t", "# ", "? ",
        ];
        let tails = [
            "a: |",
            "b: |",
            "c: |-",
            "d: |",
            "e: |+",
            "f: |2",
            "g: >",
            "h: | # c",
            "i:",
            "j: 1.10",
            "k: \"",
            "\"",
            "l: {",
            "}",
            "m: &x |",
            "n: *x",
            "o: &x",
            "---",
            "...",
            "",
            "",
            "text",
            "more text ",
            "é ☕",
            "a\tb",
            "a\u{85}b",
            "a\u{2028}",
            "\u{1}",
            "a\rb",
            "'",
            "|",
        ];
        let (mut random, mut lifted) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..20_000 {
            let mut text =
                ["p: |\n  x\n", "p:\n- q: |-\n    x\n", ""][random.usize(..3)].to_owned();
            for _ in 0..random.usize(1..6) {
                text += heads[random.usize(..heads.len())];
                text += tails[random.usize(..tails.len())];
                text += "\n";
            }
            text.truncate(text.len() - usize::from(random.bool()));
            if text.trim_end().ends_with("\n---") {
                continue;
            }
            let plainly = parse_yaml(&text, Reading::Spelled, None);
            assert_eq!(yaml(&text, Reading::Spelled), plainly, "{text:?}");
            lifted += usize::from(plainly.is_ok() && Blocks::lift(&text).is_some());
        }
        assert!(lifted > 1_000, "{lifted}");
    }
}
