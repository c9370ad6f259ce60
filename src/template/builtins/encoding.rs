//! Filters that write a value as JSON or for a URL, as PHP does.

use std::fmt::Write;

use minijinja::Value;
use minijinja::value::ValueKind;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::{Args, Host, unsupported};
use crate::template::error::{Result, excerpt, render_error};
use crate::template::limits::check_text;
use crate::template::php::{self, Number, array};

const HEX_TAG: i64 = 1;
const HEX_AMP: i64 = 2;
const HEX_APOS: i64 = 4;
const HEX_QUOT: i64 = 8;
const FORCE_OBJECT: i64 = 16;
const PLAIN_SLASHES: i64 = 64;
const PRETTY: i64 = 128;
const PLAIN_UNICODE: i64 = 256;
const ZERO_FRACTION: i64 = 1024;

const FLAGS: &[(&str, i64)] = &[
    ("JSON_HEX_TAG", HEX_TAG),
    ("JSON_HEX_AMP", HEX_AMP),
    ("JSON_HEX_APOS", HEX_APOS),
    ("JSON_HEX_QUOT", HEX_QUOT),
    ("JSON_FORCE_OBJECT", FORCE_OBJECT),
    ("JSON_UNESCAPED_SLASHES", PLAIN_SLASHES),
    ("JSON_PRETTY_PRINT", PRETTY),
    ("JSON_UNESCAPED_UNICODE", PLAIN_UNICODE),
    ("JSON_PRESERVE_ZERO_FRACTION", ZERO_FRACTION),
    ("JSON_THROW_ON_ERROR", 1 << 22),
];

fn date_format(constant: &str) -> Option<&'static str> {
    let prefixes = ["DATE_", "DateTime::", "DateTimeInterface::"];
    match prefixes.iter().find_map(|it| constant.strip_prefix(it))? {
        "ATOM" | "RFC3339" | "W3C" => Some(r"Y-m-d\TH:i:sP"),
        "ISO8601" => Some(r"Y-m-d\TH:i:sO"),
        "RFC1123" | "RFC2822" | "RSS" => Some("D, d M Y H:i:s O"),
        _ => None,
    }
}

pub fn constant(_: &mut dyn Host, args: Args) -> Result<Value> {
    let name = php::strict_text(args.at(0))?;
    match &*name {
        "PHP_EOL" => Ok("\n".into()),
        "PHP_INT_MAX" => Ok(i64::MAX.into()),
        "M_PI" => Ok(std::f64::consts::PI.into()),
        _ if let Some(format) = date_format(&name) => Ok(format.into()),
        _ if let Some(&(_, flag)) = FLAGS.iter().find(|flag| flag.0 == name) => Ok(flag.into()),
        _ => Err(render_error(format!(
            "the constant `{}` is not supported",
            excerpt(&name)
        ))
        .hint("only PHP_EOL, PHP_INT_MAX, M_PI, the common date formats and the flags of `json_encode` are")
        .suggest(&name, FLAGS.iter().map(|flag| flag.0))),
    }
}

pub fn json(host: &mut dyn Host, args: Args) -> Result<Value> {
    let flags = args.integer(1)?.unwrap_or(0);
    if FLAGS.iter().fold(flags, |left, flag| left & !flag.1) != 0 {
        return unsupported("this flag of `json_encode`");
    }
    let mut writer = JsonWriter {
        host,
        flags,
        text: String::new(),
    };
    writer.value(args.at(0), 0)?;
    Ok(writer.text.into())
}

struct JsonWriter<'h> {
    host: &'h mut dyn Host,
    flags: i64,
    text: String,
}

impl JsonWriter<'_> {
    fn has(&self, flag: i64) -> bool {
        self.flags & flag != 0
    }

    fn append(&mut self, more: &str) -> Result<()> {
        self.host.append(&mut self.text, more)
    }

    fn value(&mut self, value: &Value, depth: usize) -> Result<()> {
        let word = match (value.as_str(), Number::of(value)) {
            (Some(text), _) => return self.string(text),
            _ if array::is_array(value) => return self.array(value, depth),
            _ if php::is_null(value) => "null".into(),
            (_, Some(Number::Float(float))) if float.is_finite() => {
                self.host.spend(8)?;
                let digits = php::float_text(float, None).to_lowercase();
                let needs_fraction = self.has(ZERO_FRACTION) && !digits.contains('.');
                digits + if needs_fraction { ".0" } else { "" }
            }
            _ if value.is_integer() => value.to_string(),
            _ if value.kind() == ValueKind::Bool => value.is_true().to_string(),
            _ => return Err(php::expected("a value that JSON can hold", value)),
        };
        self.append(&word)
    }

    fn new_line(&mut self, depth: usize) -> Result<()> {
        match self.has(PRETTY) {
            true => self.append(&format!("\n{:1$}", "", depth * 4)),
            false => Ok(()),
        }
    }

    fn array(&mut self, items: &Value, depth: usize) -> Result<()> {
        let is_list = !self.has(FORCE_OBJECT) && array::is_list(items);
        self.append(if is_list { "[" } else { "{" })?;
        for (at, (key, item)) in array::iter(items).enumerate() {
            self.text.push_str(if at > 0 { "," } else { "" });
            self.new_line(depth + 1)?;
            if !is_list {
                self.string(&php::strict_text(&key)?)?;
                self.text
                    .push_str(if self.has(PRETTY) { ": " } else { ":" });
            }
            self.value(&item, depth + 1)?;
        }
        if items.is_true() {
            self.new_line(depth)?;
        }
        self.text.push(if is_list { ']' } else { '}' });
        Ok(())
    }

    fn string(&mut self, text: &str) -> Result<()> {
        self.host.spend(1 + text.len() / 16)?;
        self.text.push('"');
        for c in text.chars() {
            let flag = match c {
                '<' | '>' => HEX_TAG,
                '&' => HEX_AMP,
                '\'' => HEX_APOS,
                '"' => HEX_QUOT,
                _ => 0,
            };
            let is_plain = self.has(PLAIN_UNICODE) && !matches!(c, '\u{2028}' | '\u{2029}');
            match c {
                _ if self.has(flag) => drop(write!(self.text, "\\u{:04X}", u32::from(c))),
                '/' if self.has(PLAIN_SLASHES) => self.text.push(c),
                _ if let Some(letter) = short_escape(c) => self.text.extend(['\\', letter]),
                ' '..='\x7f' => self.text.push(c),
                '\u{80}'.. if is_plain => self.text.push(c),
                _ => {
                    self.host.spend(1)?;
                    for unit in c.encode_utf16(&mut [0; 2]) {
                        let _ = write!(self.text, "\\u{unit:04x}");
                    }
                }
            }
        }
        self.text.push('"');
        check_text(self.text.len())
    }
}

/// The letter after the backslash, in JSON and in JavaScript.
pub fn short_escape(c: char) -> Option<char> {
    match c {
        '"' | '\\' | '/' => Some(c),
        '\x08' => Some('b'),
        '\x0c' => Some('f'),
        '\n' => Some('n'),
        '\r' => Some('r'),
        '\t' => Some('t'),
        _ => None,
    }
}

pub fn percent_encoded(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'-')
        .remove(b'_')
        .remove(b'.')
        .remove(b'~');
    utf8_percent_encode(text, RESERVED).collect()
}

pub fn url(host: &mut dyn Host, args: Args) -> Result<Value> {
    if !array::is_array(args.at(0)) {
        return Ok(percent_encoded(&host.text(args.at(0))?).into());
    }
    let mut query = String::new();
    add_to_query(host, &mut query, None, args.at(0))?;
    Ok(query.into())
}

fn add_to_query(
    host: &mut dyn Host,
    query: &mut String,
    outer: Option<&str>,
    items: &Value,
) -> Result<()> {
    for (key, item) in array::iter(items) {
        let key = percent_encoded(&php::strict_text(&key)?);
        let name = outer.map_or_else(|| key.clone(), |outer| format!("{outer}%5B{key}%5D"));
        check_text(name.len())?;
        host.spend(4 + (name.len() + item.as_str().map_or(0, str::len)) / 16)?;
        let text = match item.kind() {
            ValueKind::None | ValueKind::Undefined => continue,
            ValueKind::Bool if !item.is_true() => "0".into(),
            _ if php::is_markup(&item) => return Err(php::expected("plain text", &item)),
            _ if array::is_array(&item) => {
                add_to_query(host, query, Some(&name), &item)?;
                continue;
            }
            _ => php::strict_text(&item)?,
        };
        let separator = if query.is_empty() { "" } else { "&" };
        let encoded = percent_encoded(&text);
        host.append(query, &format!("{separator}{name}={encoded}"))?;
    }
    Ok(())
}
