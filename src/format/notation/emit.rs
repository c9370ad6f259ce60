//! Writes values as YAML or JSON text. Whatever a string holds, it parses back to that string.

use serde_json::Value;

use crate::format::values::{entries, items};

/// Lists of words stay on one line up to this width.
const MAX_INLINE_LIST_WIDTH: usize = 72;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Quotes only where they are needed.
    Plain,
    /// What the Agent Skills validator reads: lists in block style, and no `---` inside a value.
    Skill,
    /// Drupal's: text with a space is in single quotes, and each list item has its own line.
    Drupal,
}

/// How to write YAML at one place in a file.
#[derive(Clone, Copy)]
pub struct YamlWriter {
    pub style: Style,
    /// Whether to put every string in double quotes, which is the safe fallback.
    pub is_fallback: bool,
    /// The quote mark of the value being replaced.
    pub quote: Option<char>,
    /// How far a block of text is indented under its key.
    pub block_indent: usize,
}

impl YamlWriter {
    pub fn new(style: Style, is_fallback: bool) -> Self {
        Self {
            style,
            is_fallback,
            quote: None,
            block_indent: 2,
        }
    }

    /// Whole lines for one map entry or, with no key, one list item.
    pub fn line(self, key: Option<&str>, value: &Value, column: usize) -> String {
        let head = key.map_or("-".to_owned(), |key| format!("{}:", self.key(key)));
        let value = self.value(key.is_none(), value, column);
        format!("{:column$}{head}{value}\n", "")
    }

    pub fn key(self, key: &str) -> String {
        if is_plain(key, true) {
            key.to_owned()
        } else {
            quoted(key, needs_escape)
        }
    }

    /// What follows the colon or the dash at `column`, with no final newline.
    pub fn value(self, is_list_item: bool, value: &Value, column: usize) -> String {
        let inner = Self::new(self.style, self.is_fallback);
        let lines: String = match value {
            Value::Object(map) if !map.is_empty() => map
                .iter()
                .map(|(key, value)| inner.line(Some(key), value, column + 2))
                .collect(),
            Value::Array(items) if !self.is_short(items) => items
                .iter()
                .map(|item| inner.line(None, item, column + 2))
                .collect(),
            Value::String(text) if self.fits_block(text) => return self.block(text, column),
            _ => return format!(" {}", self.inline(value, false)),
        };
        let lines = lines.strip_suffix('\n').unwrap_or(&lines);
        if is_list_item {
            lines[column + 1..].to_owned()
        } else {
            format!("\n{lines}")
        }
    }

    fn is_short(self, items: &[Value]) -> bool {
        let width = |item: &Value| match item {
            Value::String(text) if !text.contains('\n') => Some(text.len() + 2),
            Value::Number(_) | Value::Bool(_) => Some(6),
            _ => None,
        };
        let fits = items
            .iter()
            .map(width)
            .sum::<Option<usize>>()
            .is_some_and(|n| n <= MAX_INLINE_LIST_WIDTH);
        items.is_empty() || (fits && self.style == Style::Plain)
    }

    fn fits_block(self, text: &str) -> bool {
        let is_unprintable = |c| !matches!(c, '\n' | '\t') && needs_escape(c);
        !self.is_fallback
            && text.contains('\n')
            && !text.trim().is_empty()
            && !self.must_escape_dashes(text)
            && !text.contains(is_unprintable)
    }

    fn must_escape_dashes(self, text: &str) -> bool {
        self.style == Style::Skill && text.contains("---")
    }

    fn block(self, text: &str, column: usize) -> String {
        let mut out = " |".to_owned();
        if text.trim_start_matches('\n').starts_with([' ', '\t']) {
            out += &self.block_indent.to_string();
        }
        match text.len() - text.trim_end_matches('\n').len() {
            0 => out.push('-'),
            1 => {}
            _ => out.push('+'),
        }
        for line in text.strip_suffix('\n').unwrap_or(text).split('\n') {
            out.push('\n');
            if !line.is_empty() {
                out += &" ".repeat(column + self.block_indent);
            }
            out += line;
        }
        out
    }

    /// A value on one line; `bracketed` where it stands inside `[]` or `{}`.
    pub fn inline(self, value: &Value, bracketed: bool) -> String {
        let joined = |parts: Vec<String>| parts.join(", ");
        match value {
            Value::String(text) => self.text(text, bracketed),
            Value::Array(items) if items.is_empty() && self.style == Style::Drupal => "{  }".into(),
            Value::Array(items) => {
                let items = items.iter().map(|item| self.inline(item, true));
                format!("[{}]", joined(items.collect()))
            }
            Value::Object(map) => {
                let entry = |(key, value): (&String, _)| {
                    format!("{}: {}", self.key(key), self.inline(value, true))
                };
                format!("{{{}}}", joined(map.iter().map(entry).collect()))
            }
            _ => value.to_string(),
        }
    }

    fn text(self, text: &str, bracketed: bool) -> String {
        let single =
            self.quote == Some('\'') || (self.style == Style::Drupal && text.contains(' '));
        if self.must_escape_dashes(text) {
            quoted(text, needs_escape).replace("---", r"-\u002d\u002d")
        } else if self.is_fallback || self.quote == Some('"') || text.contains(needs_escape) {
            quoted(text, needs_escape)
        } else if !single && is_plain(text, bracketed) {
            text.to_owned()
        } else {
            format!("'{}'", text.replace('\'', "''"))
        }
    }
}

/// A map or a list as a YAML document, in a skill's style.
pub fn yaml_lines(value: &Value) -> String {
    let writer = YamlWriter::new(Style::Skill, false);
    let of_map = entries(value).map(|(key, value)| writer.line(Some(key), value, 0));
    let of_list = items(value).map(|item| writer.line(None, item, 0));
    of_map.chain(of_list).collect()
}

/// Whether both YAML 1.1 and 1.2 read the unquoted text as that string.
fn is_plain(text: &str, bracketed: bool) -> bool {
    const WORDS: [&str; 9] = ["true", "false", "yes", "no", "on", "off", "y", "n", "null"];
    let needs_quotes = text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #")
        || text.contains(needs_escape)
        || bracketed && text.contains([',', '[', ']', '{', '}', ':', '?'])
        || WORDS.iter().any(|word| word.eq_ignore_ascii_case(text));
    text.starts_with(|c: char| c.is_alphabetic() || c == '_') && !needs_quotes
}

pub fn needs_escape(c: char) -> bool {
    c.is_control()
        || matches!(
            c,
            '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}

/// A JSON string, which is also a YAML one, with the chosen characters as `\uXXXX`.
fn quoted(text: &str, escape: fn(char) -> bool) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    for c in Value::from(text).to_string().chars() {
        if escape(c) {
            for unit in c.encode_utf16(&mut [0; 2]) {
                out += &format!("\\u{unit:04x}");
            }
        } else {
            out.push(c);
        }
    }
    out
}

/// JSON as Total CMS writes it: four spaces, `\uXXXX` escapes and plain slashes.
/// `indent` is that of the line on which the value starts.
pub fn json(value: &Value, indent: usize) -> String {
    let inner = indent + 4;
    let bracketed = |open, lines: Vec<String>, close| {
        let lines = lines.join(&format!(",\n{:inner$}", ""));
        format!("{open}\n{:inner$}{lines}\n{:indent$}{close}", "", "")
    };
    match value {
        Value::String(text) => json_text(text),
        Value::Array(items) if !items.is_empty() => {
            let lines = items.iter().map(|item| json(item, inner));
            bracketed('[', lines.collect(), ']')
        }
        Value::Object(map) if !map.is_empty() => {
            let entry =
                |(key, value): (&String, _)| format!("{}: {}", json_text(key), json(value, inner));
            bracketed('{', map.iter().map(entry).collect(), '}')
        }
        _ => value.to_string(),
    }
}

pub fn json_text(text: &str) -> String {
    quoted(text, |c| !c.is_ascii())
}
