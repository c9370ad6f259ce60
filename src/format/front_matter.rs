//! The YAML between `---` lines at the top of a Markdown file.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use serde_json::Value;

use super::misplaced::{self, key_and_value};
use super::notation::{Notation, Reading};
use crate::diagnostic::{Code, Diagnostic};

/// Keys that people write as unquoted prose, brackets and colons included.
const PROSE_KEYS: [&str; 2] = ["argument-hint", "description"];
/// How comments open and close in HTML, in templates and in plain Markdown.
const COMMENTS: [(&str, &str); 3] = [("<!--", "-->"), ("{#", "#}"), ("[//]:", "\n")];

/// Where the first line starts, past blank space and comments. Generators and linters put
/// comments above front matter.
fn first_line_start(text: &str) -> usize {
    let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}');
    let mut rest = text.trim_start_matches(is_blank);
    while let Some((_, after)) = COMMENTS
        .iter()
        .find_map(|(open, close)| rest.strip_prefix(open)?.split_once(close))
    {
        rest = after.trim_start_matches(is_blank);
    }
    text.len() - rest.len()
}

/// Where the front matter's YAML is, and where the body starts. One blank line between them
/// belongs to neither. Fails if front matter that restricts the file would be read as text.
pub fn split(text: &str, reading: Reading) -> Result<(Range<usize>, usize), Diagnostic> {
    let start = first_line_start(text);
    let Some((keys, body_start)) = find_fences(text, start)? else {
        // The keys may be inside a comment, too.
        for start in BTreeSet::from([0, start]) {
            misplaced::refuse(text, start, reading, false)?;
        }
        return Ok((0..0, 0));
    };
    // Empty front matter lets an author mark whatever follows as plain text.
    if !keys.is_empty() {
        misplaced::refuse(text, body_start, reading, true)?;
    }
    Ok((keys, body_start))
}

fn find_fences(text: &str, start: usize) -> Result<Option<(Range<usize>, usize)>, Diagnostic> {
    let mut lines = text[start..].split_inclusive('\n');
    let opener = lines.next().unwrap_or_default();
    if !matches!(opener.trim_end(), "---" | "+++") {
        return Ok(None);
    }
    let keys_start = start + opener.len();
    let mut keys_end = keys_start;
    let closer = lines.find(|line| {
        let is_closer = matches!(line.trim_end(), "---" | "...");
        keys_end += if is_closer { 0 } else { line.len() };
        is_closer
    });
    // Below a comment, `---` may be just a horizontal rule.
    let is_below_comment = text[..start].contains(['<', '{', '[']);
    let mut yaml = text[keys_start..keys_end].lines();
    let first_key = yaml.find(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let is_yaml = first_key.map_or(keys_start == keys_end, |line| key_and_value(line).is_some());
    let problem = |message| Diagnostic::new(Code::Syntax, message).spanning(text, start..start + 3);
    match (opener.trim_end(), closer) {
        _ if is_below_comment && !(is_yaml && closer.is_some()) => Ok(None),
        ("---", Some(closer)) => {
            let after = keys_end + closer.len();
            let body_start = after + usize::from(text[after..].starts_with('\n'));
            Ok(Some((keys_start..keys_end, body_start)))
        }
        ("---", None) => {
            Err(problem("the front matter is never closed").hint("end it with a line of `---`"))
        }
        _ => Err(problem("front matter must be YAML").hint("put YAML between `---` lines")),
    }
}

/// The reverse of [`split`], given what came before the keys and between them and the body.
pub fn join((before, between): (&str, &str), keys: &str, body: &str) -> String {
    let (before, between) = match before {
        "" if keys.is_empty() && split(body, Reading::Verbatim) == Ok((0..0, 0)) => {
            return body.to_owned();
        }
        "" => ("---\n", "---\n"),
        _ => (before, between),
    };
    let needs_gap = body.starts_with('\n') && !between.ends_with("\n\n");
    [
        before,
        keys,
        between,
        if needs_gap { "\n" } else { "" },
        body,
    ]
    .concat()
}

/// Parses front matter as YAML. If the value of a prose key is not valid YAML, or would become a
/// list or a map, it is read as text. Also returns the YAML that was parsed, with such values masked.
pub fn parse(yaml: &str, reading: Reading) -> Result<(Value, Cow<'_, str>), Diagnostic> {
    let plain = parse_map(yaml, reading);
    let is_as_meant = |tree: &Value| {
        let unbracketed = |key| {
            rest_of_line(yaml, key).is_none() || !(tree[key].is_array() || tree[key].is_object())
        };
        PROSE_KEYS.into_iter().all(unbracketed)
    };
    if !plain.as_ref().is_ok_and(is_as_meant) {
        for keys in [&PROSE_KEYS[..1], &PROSE_KEYS[1..], &PROSE_KEYS] {
            if let Some((tree, masked)) =
                parse_masked(yaml, reading, keys).filter(|(tree, _)| is_as_meant(tree))
            {
                return Ok((tree, masked.into()));
            }
        }
    }
    plain.map(|tree| (tree, yaml.into()))
}

fn parse_map(yaml: &str, reading: Reading) -> Result<Value, Diagnostic> {
    match Notation::Yaml.parse(yaml, reading)? {
        Value::Null => Ok(Value::Object(Default::default())),
        tree @ Value::Object(_) => Ok(tree),
        _ => Err(Diagnostic::new(
            Code::Syntax,
            "the front matter is not `key: value` lines",
        )),
    }
}

fn parse_masked(yaml: &str, reading: Reading, keys: &[&str]) -> Option<(Value, String)> {
    let spans: Vec<_> = keys
        .iter()
        .map(|key| rest_of_line(yaml, key))
        .collect::<Option<_>>()?;
    let mut masked = yaml.to_owned();
    for span in &spans {
        masked.replace_range(span.clone(), &"x".repeat(span.len()));
    }
    let mut tree = parse_map(&masked, reading).ok()?;
    for (key, span) in keys.iter().zip(spans) {
        let continued = tree[key].as_str()?.get(span.len()..)?;
        tree[key] = format!("{}{continued}", &yaml[span]).into();
    }
    Some((tree, masked))
}

/// The rest of the line that starts with `key:`.
fn rest_of_line(yaml: &str, key: &str) -> Option<Range<usize>> {
    let mut end = 0;
    yaml.split_inclusive('\n').find_map(|line| {
        end += line.len();
        let rest = line.strip_prefix(key)?.strip_prefix(':')?.trim_start();
        let start = end - rest.len();
        (!rest.is_empty()).then(|| start..start + rest.trim_end().len())
    })
}
