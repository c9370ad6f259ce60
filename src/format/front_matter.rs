//! The YAML between `---` lines at the top of a Markdown file.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::notation::{Notation, Reading};
use crate::diagnostic::{Code, Diagnostic};

/// Keys that people write as bare prose, brackets and colons included.
const PROSE_KEYS: [&str; 2] = ["argument-hint", "description"];

fn opening_line(text: &str) -> Range<usize> {
    let start = text.len() - text.trim_start().len();
    start
        ..text[start..]
            .find('\n')
            .map_or(text.len(), |length| start + length + 1)
}

/// Where the front matter's YAML stands, and where the body starts. One blank line between
/// them belongs to neither.
pub fn split(text: &str) -> Result<(Range<usize>, usize), Diagnostic> {
    let opening = opening_line(text);
    let problem = |message| {
        Diagnostic::new(Code::Syntax, message).spanning(text, opening.start..opening.start + 3)
    };
    match text[opening.clone()].trim_end() {
        "---" => {}
        "+++" => {
            return Err(problem("front matter must be YAML").hint("put YAML between `---` lines"));
        }
        _ => return Ok((0..0, 0)),
    }
    let mut at = opening.end;
    for line in text[at..].split_inclusive('\n') {
        if matches!(line.trim_end(), "---" | "...") {
            let after = at + line.len();
            return Ok((
                opening.end..at,
                after + usize::from(text[after..].starts_with('\n')),
            ));
        }
        at += line.len();
    }
    Err(problem("the front matter is never closed").hint("end it with a line of `---`"))
}

/// For a text that [`split`] finds no front matter in: an error if it has some that is slightly
/// out of place, and that would have kept something back. An object's may hold hidden fields.
pub fn refuse_misplaced(text: &str, reading: Reading) -> Result<(), Diagnostic> {
    static BLOCK: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let before = r"\A(?:[ \t\n]*<!--(?s:.*?)-->)*[ \t\n]*([^\n]*\n[ \t\n]*)??";
        let key = r#" *"?[A-Za-z_-]+"?:[^\n]*\n"#;
        let block = format!(
            r"(--[^\n]*|—[^\n]*|\{{)\n({key}(?:{key}|[ \t][^\n]*\n|- [^\n]*\n|\n)*?)(?:--|—|\}})"
        );
        Regex::new(&format!("{before}{block}")).ok()
    });
    let head = &text[..text.floor_char_boundary(16 << 10)];
    let is_fenced = ["--\n", "—\n", "\n}"].iter().any(|end| head.contains(end));
    let Some(found) = is_fenced.then(|| BLOCK.as_ref()?.captures(head)).flatten() else {
        return Ok(());
    };
    let keeps_back = |line: &str| {
        let line = line.to_lowercase();
        match (
            reading,
            line.split_once(':').map(|(key, value)| (key, value.trim())),
        ) {
            (Reading::Data, _) => {
                found.get(1).is_none() || line.replace([' ', '"'], "").starts_with("draft:")
            }
            (_, Some(("access", level))) => level.contains("admin") || level.contains("auth"),
            (_, Some(("enabled", switch))) => switch != "true",
            (_, entry) => entry.is_some_and(|(key, id)| key == "target" && !id.contains(' ')),
        }
    };
    match found.get(2).filter(|_| found[3].lines().any(keeps_back)) {
        None => Ok(()),
        Some(opening) => Err(Diagnostic::new(
            Code::Syntax,
            "this looks like front matter, but would be sent as text",
        )
        .spanning(text, opening.range())
        .hint("make the file's first line `---` and nothing else, with YAML below it")),
    }
}

/// The reverse of [`split`], given what stood before the keys and between them and the body.
pub fn join((before, between): (&str, &str), keys: &str, body: &str) -> String {
    let looks_fenced = matches!(body[opening_line(body)].trim_end(), "---" | "+++")
        || refuse_misplaced(body, Reading::Spelled).is_err();
    let (before, between) = match before {
        "" if keys.is_empty() && !looks_fenced => return body.to_owned(),
        "" => ("---\n", "---\n"),
        _ => (before, between),
    };
    let gap = body.starts_with('\n') && !between.ends_with("\n\n");
    [before, keys, between, if gap { "\n" } else { "" }, body].concat()
}

/// Reads front matter as YAML. Where a prose key stops that, or turns into a list or a map, its
/// line is text instead. Also gives the YAML that was parsed, with such lines masked.
pub fn parse(yaml: &str, reading: Reading) -> Result<(Value, Cow<'_, str>), Diagnostic> {
    let plain = parse_map(yaml, reading);
    let is_sound = |tree: &Value| {
        let unbracketed =
            |key| prose(yaml, key).is_none() || !(tree[key].is_array() || tree[key].is_object());
        PROSE_KEYS.into_iter().all(unbracketed)
    };
    if !plain.as_ref().is_ok_and(is_sound) {
        for keys in [&PROSE_KEYS[..1], &PROSE_KEYS[1..], &PROSE_KEYS] {
            if let Some((tree, masked)) =
                parse_masked(yaml, reading, keys).filter(|(tree, _)| is_sound(tree))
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
        .map(|key| prose(yaml, key))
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
fn prose(yaml: &str, key: &str) -> Option<Range<usize>> {
    let mut end = 0;
    yaml.split_inclusive('\n').find_map(|line| {
        end += line.len();
        let rest = line.strip_prefix(key)?.strip_prefix(':')?.trim_start();
        let start = end - rest.len();
        (!rest.is_empty()).then(|| start..start + rest.trim_end().len())
    })
}
