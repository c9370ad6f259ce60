//! Parses YAML and JSON into a tree, within the limits on depth and aliases.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess};
use serde::de::{VariantAccess, Visitor};
use serde_json::{Map, Value};

use super::block_scalars::Blocks;
use crate::diagnostic::{Code, Diagnostic};

const MAX_DEPTH: usize = 64;
/// How many values and bytes aliases may add to a file.
const MAX_ALIASED_VALUES: usize = 100_000;
const MAX_ALIASED_BYTES: usize = 4 << 20;
/// The YAML and TOML parsers load a whole file before we see any of it, and use up to a kilobyte
/// for each value.
const MAX_PUNCTUATION: usize = 300_000;
const MAX_VALUES: usize = 2_000_000;
/// With fewer opening brackets than this, even the worst nesting parses in milliseconds.
const FEW_BRACKETS: usize = 1_000;

const TOO_MANY_ALIASES: &str = "aliases expand past the limit of";

/// How to read unquoted scalars and repeated keys in YAML.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    /// Content, where `1.10` is a number.
    Data,
    /// Prompts and settings, where `1.10` stays text because the number would print as `1.1`.
    Verbatim,
    /// The same, for front matter. Other tools allow repeated keys, so only the listed ones can't repeat.
    FrontMatter(&'static [&'static str]),
}

pub fn yaml(text: &str, reading: Reading) -> Result<Value, Diagnostic> {
    // People who start a file with `---` often end it with one too, as in front matter.
    let closed = text
        .trim_end()
        .strip_suffix("---")
        .filter(|rest| rest.ends_with('\n'));
    let text = closed.unwrap_or(text);
    let extracted = Blocks::extract(text).and_then(|blocks| {
        let tree = parse_yaml(&blocks.rest, reading, Some(&blocks)).ok()?;
        blocks.were_all_used().then_some(tree)
    });
    extracted.map_or_else(|| parse_yaml(text, reading, None), Ok)
}

fn parse_yaml(text: &str, reading: Reading, blocks: Option<&Blocks>) -> Result<Value, Diagnostic> {
    refuse_many_values(text)?;
    refuse_deep_brackets(text)?;
    let read = |state: &ParseState, first_pass| {
        let parser = serde_yaml::Deserializer::from_str(text);
        state.read_root(parser, first_pass).map_err(|error| {
            let location = error.location();
            let at = location.map_or(0, |at| offset(text, at.line(), at.column()));
            state.problem(&error.to_string()).spanning(text, at..at)
        })
    };
    let state = ParseState::new(text, reading, blocks);
    let mut tree = read(&state, None)?;
    // The parser gives an unquoted scalar's value or its text, never both, so the text takes a
    // second pass.
    let has_capitalised_boolean = || {
        ["True", "TRUE", "False", "FALSE"]
            .iter()
            .any(|word| text.contains(word))
    };
    if reading != Reading::Data && (state.saw_number.get() || has_capitalised_boolean()) {
        tree = read(&ParseState::new(text, reading, blocks), Some(&tree))?;
    }
    Ok(if text.contains("<<") {
        merge_keys(tree)
    } else {
        tree
    })
}

pub fn json(text: &str) -> Result<Value, Diagnostic> {
    let state = ParseState::new(text, Reading::Data, None);
    let mut parser = serde_json::Deserializer::from_str(text);
    let tree = state.read_root(&mut parser, None);
    tree.and_then(|tree| parser.end().map(|()| tree))
        .map_err(|error| {
            let at = offset(text, error.line(), 1) + error.column().saturating_sub(1);
            state.problem(&error.to_string()).spanning(text, at..at)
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
    format!("values nest more than {MAX_DEPTH} deep, which is the limit")
}

/// Estimates the number of values by counting the punctuation that can start one.
pub fn refuse_many_values(text: &str) -> Result<(), Diagnostic> {
    let starts_value = |pair: &&[u8; 2]| {
        matches!(
            pair,
            [b',' | b'[' | b'{', _] | [b'-' | b':' | b'?', b' ' | b'\t' | b'\n']
        )
    };
    if text.len() <= MAX_PUNCTUATION
        || text.as_bytes().array_windows().filter(starts_value).count() <= MAX_PUNCTUATION
    {
        return Ok(());
    }
    let message =
        format!("the file exceeds the limit of {MAX_PUNCTUATION} keys, items and brackets");
    Err(Diagnostic::new(Code::Limit, message))
}

/// The parser's time grows with the square of bracket depth, and it checks depth only afterwards.
fn refuse_deep_brackets(text: &str) -> Result<(), Diagnostic> {
    if memchr::memchr2_iter(b'[', b'{', text.as_bytes()).count() <= FEW_BRACKETS {
        return Ok(());
    }
    let parse = yaml_edit::YamlFile::parse(text);
    let errors = parse.positioned_errors();
    let nesting_error = errors.iter().find(|it| it.message.contains("too deeply"));
    nesting_error.map_or(Ok(()), |error| {
        let at = error.range.start as usize;
        Err(Diagnostic::new(Code::Limit, too_deep()).spanning(text, at..at))
    })
}

/// Applies `<<: *defaults`.
fn merge_keys(tree: Value) -> Value {
    match tree {
        Value::Array(items) => items.into_iter().map(merge_keys).collect(),
        Value::Object(map) => {
            let mut map: Map<_, _> = map.into_iter().map(|(k, v)| (k, merge_keys(v))).collect();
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

/// What one pass of the parser has seen, and how much more it may read.
struct ParseState<'a> {
    reading: Reading,
    blocks: Option<&'a Blocks>,
    values_read: Cell<usize>,
    values_left: Cell<usize>,
    bytes_left: Cell<usize>,
    saw_number: Cell<bool>,
    /// Our own error, kept here because the parser would add its path and position to the message.
    own_error: Cell<Option<Diagnostic>>,
}

impl<'a> ParseState<'a> {
    fn new(text: &str, reading: Reading, blocks: Option<&'a Blocks>) -> Self {
        Self {
            reading,
            blocks,
            values_read: Cell::new(0),
            values_left: Cell::new(text.len() + MAX_ALIASED_VALUES),
            bytes_left: Cell::new(2 * text.len() + MAX_ALIASED_BYTES),
            saw_number: Cell::new(false),
            own_error: Cell::new(None),
        }
    }

    fn read_root<'de, D: Deserializer<'de>>(
        &self,
        parser: D,
        first_pass: Option<&Value>,
    ) -> Result<Value, D::Error> {
        let reader = TreeBuilder {
            state: self,
            depth: 0,
            first_pass,
        };
        reader.deserialize(parser)
    }

    fn refuse<E: de::Error>(&self, code: Code, message: String) -> E {
        let error = E::custom(&message);
        self.own_error.set(Some(Diagnostic::new(code, message)));
        error
    }

    fn charge<E: de::Error>(&self, budget: &Cell<usize>, amount: usize) -> Result<(), E> {
        let left = budget.get().checked_sub(amount).ok_or_else(|| {
            let mebibytes = MAX_ALIASED_BYTES >> 20;
            let limit = format!("{MAX_ALIASED_VALUES} values or {mebibytes} MiB");
            self.refuse(Code::Limit, format!("{TOO_MANY_ALIASES} {limit}"))
        })?;
        budget.set(left);
        Ok(())
    }

    fn problem(&self, error: &str) -> Diagnostic {
        self.own_error.take().unwrap_or_else(|| {
            let (what, rest) = error.split_once(" at line ").unwrap_or((error, ""));
            let context = rest
                .split_once(", ")
                .and_then(|(_, context)| context.split(" at line ").next())
                .map(|context| format!(", {context}"));
            match what {
                "repetition limit exceeded" => {
                    let limit = "100 uses for each value in the file";
                    Diagnostic::new(Code::Limit, format!("{TOO_MANY_ALIASES} {limit}"))
                }
                _ => Diagnostic::new(Code::Syntax, what.to_owned() + &context.unwrap_or_default()),
            }
        })
    }
}

/// Reads one value.
#[derive(Clone, Copy)]
struct TreeBuilder<'a> {
    state: &'a ParseState<'a>,
    depth: usize,
    /// On the second pass, the value that the first pass found here.
    first_pass: Option<&'a Value>,
}

impl<'a> TreeBuilder<'a> {
    fn child(self, first_pass: impl FnOnce(&'a Value) -> Option<&'a Value>) -> Self {
        Self {
            depth: self.depth + 1,
            first_pass: self.first_pass.and_then(first_pass),
            ..self
        }
    }

    fn number(self, value: Value) -> Value {
        self.state.saw_number.set(true);
        value
    }
}

impl<'de> DeserializeSeed<'de> for TreeBuilder<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Value, D::Error> {
        self.state.charge(&self.state.values_left, 1)?;
        self.state.values_read.update(|count| count + 1);
        if self.state.values_read.get() > MAX_VALUES {
            let message = format!("the file exceeds the limit of {MAX_VALUES} values");
            return Err(self.state.refuse(Code::Limit, message));
        }
        if self.depth > MAX_DEPTH {
            return Err(self.state.refuse(Code::Limit, too_deep()));
        }
        match self.first_pass {
            Some(plain @ (Value::Bool(_) | Value::Number(_))) => {
                let written = parser.deserialize_str(self)?;
                let is_exact = written.as_str() == Some(&plain.to_string());
                Ok(if is_exact { plain.clone() } else { written })
            }
            _ => parser.deserialize_any(self),
        }
    }
}

impl<'de> Visitor<'de> for TreeBuilder<'_> {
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
        let finite = serde_json::Number::from_f64(value);
        Ok(self.number(finite.map_or_else(|| value.to_string().into(), Value::Number)))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Value, E> {
        let block = self.state.blocks.and_then(|blocks| blocks.text_for(text));
        let text = block.unwrap_or(text);
        self.state.charge(&self.state.bytes_left, text.len())?;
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
        while let Some(key) = source.next_key_seed(KeyReader {
            state: self.state,
            earlier: &map,
        })? {
            let value = source.next_value_seed(self.child(|first_pass| first_pass.get(&key)))?;
            map.insert(key, value);
        }
        Ok(Value::Object(map))
    }

    /// Ignores a `!tag` and reads the value after it.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<Value, A::Error> {
        let (de::IgnoredAny, value) = tagged.variant()?;
        value.newtype_variant_seed(self.child(Some))
    }
}

/// Reads a key, and refuses a repeated one while the parser still has its position.
struct KeyReader<'a> {
    state: &'a ParseState<'a>,
    earlier: &'a Map<String, Value>,
}

impl<'de> DeserializeSeed<'de> for KeyReader<'_> {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<String, D::Error> {
        parser.deserialize_str(self)
    }
}

impl Visitor<'_> for KeyReader<'_> {
    type Value = String;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a key")
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<String, E> {
        self.state.charge(&self.state.bytes_left, key.len())?;
        let may_repeat =
            matches!(self.state.reading, Reading::FrontMatter(ours) if !ours.contains(&key));
        if !may_repeat && self.earlier.contains_key(key) {
            return Err(self
                .state
                .refuse(Code::Syntax, format!("the key `{key}` is given twice")));
        }
        Ok(key.to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extracting_blocks_changes_no_result() {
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
        let (mut random, mut extracted) = (fastrand::Rng::with_seed(1), 0);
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
            let expected = parse_yaml(&text, Reading::Verbatim, None);
            assert_eq!(yaml(&text, Reading::Verbatim), expected, "{text:?}");
            extracted += usize::from(expected.is_ok() && Blocks::extract(&text).is_some());
        }
        assert!(extracted > 1_000, "{extracted}");
    }
}
