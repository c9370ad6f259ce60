//! Entry points for the targets in tests/fuzz. Each panics if an input breaks an invariant.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use jiff::tz::TimeZone;
use minijinja::Value;
use minijinja::value::Serde;
use serde_json::json;

use crate::format::encoding::{LastLine, decode, normalise};
use crate::format::{self, Field, Format};
use crate::prompt::{Argument, Prompt, Slot, Syntax};
use crate::template::{self, Budget, Effort, Lookup, Partials, Scope, Site, Template};

struct Notes;

impl Site for Notes {
    fn cost(&self, _: &Lookup) -> usize {
        1
    }

    fn look_up(&self, _: &Lookup) -> Value {
        Value::from(Serde(json!([
            {"id": "a", "rank": 2.5, "date": "2020-05-01", "tags": ["sea"]},
            {"id": "b", "rank": "10", "tags": {"7": null}},
        ])))
    }
}

#[track_caller]
fn assert_inside(text: &str, range: Range<usize>) {
    assert!(text.get(range.clone()).is_some(), "{range:?} in {text:?}");
}

fn arguments() -> [Argument; 3] {
    ["t", "n", "input"].map(Argument::new)
}

fn render(syntax: Syntax, source: &str) -> Option<String> {
    let values = json!({"t": "É <b>{{ t }}</b>", "n": "5"});
    render_with(syntax, source, &arguments(), values)
}

/// An error must point at whole characters, since the workbench underlines them.
fn render_with(
    syntax: Syntax,
    source: &str,
    arguments: &[Argument],
    values: serde_json::Value,
) -> Option<String> {
    static PARTIALS: LazyLock<Partials> = LazyLock::new(|| {
        let text =
            "{% macro m(a) %}é{{ a }}{% endmacro %}{{ a }}{% if a %}{% include a %}{% endif %}";
        Partials::new([("p".to_owned(), text.into())])
    });
    let scope = Scope {
        args: Value::from(Serde(values)),
        persona: "public",
        groups: &[],
        site: Arc::new(Notes),
        partials: &PARTIALS,
        zone: &TimeZone::UTC,
    };
    let text = Template::compile(syntax, source, arguments)
        .and_then(|template| template.render(&scope, &mut Budget::new(Effort::Quick)));
    if let Err(error) = &text {
        let partial = error.partial.as_deref().and_then(|it| PARTIALS.source(it));
        assert_inside(
            partial.unwrap_or(source),
            error.range.clone().unwrap_or(0..0),
        );
    }
    text.ok()
}

/// Compiles and renders Twig.
pub fn twig(source: &str) {
    render(Syntax::Twig, source);
}

/// Compiles and renders Jinja, and translates it.
pub fn jinja(source: &str) {
    render(Syntax::Jinja, source);
    drop(template::translate(
        Syntax::Jinja,
        Syntax::Twig,
        source,
        &arguments(),
    ));
}

/// Each syntax of placeholders prints the same before and after it is translated.
pub fn placeholders(source: &str) {
    use Syntax::*;
    for from in [
        Placeholders,
        Literal,
        Claude,
        Skill,
        Copilot,
        Gemini,
        Fabric,
    ] {
        template::arguments_in(from, source);
        edit(from, source);
        let text = render(from, source);
        // A translation leaves out Claude Code's guard against shell directives.
        if matches!(from, Claude | Skill) && source.contains('!') {
            continue;
        }
        for to in [Jinja, Twig, Placeholders] {
            if let Ok(translated) = template::translate(from, to, source, &arguments()) {
                assert_eq!(render(to, &translated), text, "{from} to {translated:?}");
            }
        }
    }
}

/// The input is a command's text, then `¶`, then a typed line. Where the text has no `!`, nothing
/// that is typed makes a shell directive for Claude Code.
pub fn typed_lines(input: &str) {
    let (source, line) = input.split_once('¶').unwrap_or(("$0 $1 $2", input));
    let arguments = ["t", "arguments"].map(Argument::new);
    let render = |syntax| render_with(syntax, source, &arguments, json!({"arguments": line}));
    render(Syntax::Opencode);
    if let Some(text) = render(Syntax::Skill).filter(|_| !source.contains('!')) {
        let is_directive = text.contains("```!") || text.split(' ').any(|it| it.starts_with("!`"));
        assert!(!is_directive, "{text:?}");
    }
}

/// Highlights a text, lists its uses and renames an argument in it.
pub fn editing(source: &str) {
    edit(Syntax::Jinja, source);
    edit(Syntax::Twig, source);
}

fn edit(syntax: Syntax, source: &str) {
    let mut end = 0;
    for (range, _) in template::highlight(syntax, source) {
        assert!(end <= range.start, "colours overlap at {range:?}");
        end = range.end;
        assert_inside(source, range);
    }
    for used in Template::new(syntax, source, &[])
        .analysis()
        .arguments
        .values()
    {
        assert_inside(source, used.range.clone());
    }
    assert_eq!(template::rename_argument(syntax, source, "t", "t"), source);
}

/// The first byte picks a path, and the rest is that file.
fn file(input: &[u8]) -> Option<(&'static Path, String)> {
    const PATHS: [&str; 8] = [
        "a.yaml",
        "a.md",
        "a.json",
        "a.toml",
        "a.prompt.md",
        "a/SKILL.md",
        "mcp-prompt/a.json",
        "mcp_server.mcp_prompt_config.a.yml",
    ];
    let (first, bytes) = input.split_first()?;
    let path = PATHS[usize::from(*first) % PATHS.len()];
    Some((Path::new(path), decode(bytes, LastLine::Ended).0))
}

/// Reads a file as a prompt, and finds the place of each problem in it.
pub fn files(input: &[u8]) {
    if let Some((path, text)) = file(input)
        && let Ok(found) = format::read(path, &text)
        && let Err(mut problems) = found.prompt
    {
        assert!(!problems.is_empty());
        format::locate(path, &text, None, &mut problems);
    }
}

fn load(path: &Path, text: &str) -> Option<(Format, Prompt)> {
    let found = format::read(path, text).ok()?;
    Some((found.format, found.prompt.ok()?))
}

/// Inserts the input's first line into the file that follows it. The save must either fail or read
/// back the same.
pub fn saving(input: &[u8]) {
    let mut parts = input.splitn(2, |&byte| byte == b'\n');
    let typed = String::from_utf8_lossy(parts.next().unwrap_or_default()).replace('¶', "\n");
    let Some((path, text)) = parts.next().and_then(file) else {
        return;
    };
    let Some((format, old)) = load(path, &text) else {
        return;
    };
    let write = |prompt: &Prompt| format::write(format, path, &text, prompt).ok();
    assert!(write(&old).is_none_or(|same| same == text));

    let mut wanted = old.clone();
    wanted.description = Some(format!("{typed}."));
    if let Some(body) = wanted.text_mut(Slot::default()) {
        // In Markdown the body's line ends are the file's.
        *body = format!("{}\n", typed.replace(['\r', '\u{feff}'], ""));
    }
    let has_arguments = format.lacks(Field::Arguments).is_none();
    if has_arguments {
        wanted.arguments.truncate(1);
        wanted.arguments.insert(0, Argument::new("newly_added"));
    }
    let Some(written) = write(&wanted) else {
        return;
    };
    let got = load(path, &normalise(&written, LastLine::Ended)).map(|(_, prompt)| prompt);
    if let Some(got) = got.as_ref().filter(|_| !has_arguments) {
        // The arguments are derived from the body.
        wanted.arguments.clone_from(&got.arguments);
    }
    assert_eq!(got, Some(wanted), "from {text:?} to {written:?}");
}
