//! Shell and file directives, which the prompt's own tool would act on but cuedeck sends as text.

use std::ops::Range;
use std::sync::LazyLock;

use pulldown_cmark::{Event, Parser, Tag};
use regex::Regex;

use crate::diagnostic::{Code, Diagnostic};
use crate::prompt::Syntax;
use crate::registry::Text;

/// Claude Code's ``!`command` `` and `@path`.
static CLAUDE: LazyLock<Regex> = LazyLock::new(|| {
    let path = r"@[A-Za-z0-9_./~-]*\.(?:md|txt|json|ya?ml|toml|[jt]sx?|py|rs|go|sh)";
    let pattern = format!(r"(?m)(?:^|[ \t(])(!`[^`\n]+`|{path})(?:$|[ \t),]|\.(?:$|[ \t]))");
    Regex::new(&pattern).expect("a valid pattern")
});

/// Gemini CLI's `!{command}` and `@{path}`. PowerShell's `@{Key = 1}` is not a path.
static GEMINI: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(!\{[^\n]*\}|@\{[A-Za-z0-9_./~-]+\})").expect("a valid pattern"));

/// A note on the first directive in the text.
pub fn lint(text: &Text) -> Option<Diagnostic> {
    let range = find(text.syntax, text.source)?;
    let finding = Diagnostic::new(
        Code::Directive,
        "this shell or file directive is sent as text",
    )
    .hint("cuedeck runs no command and reads no file for a prompt");
    Some(text.in_own_file(finding, &range))
}

fn find(syntax: Syntax, source: &str) -> Option<Range<usize>> {
    memchr::memchr2(b'!', b'@', source.as_bytes())?;
    match syntax {
        Syntax::Gemini => Some(GEMINI.find(source)?.range()),
        Syntax::Claude | Syntax::Skill | Syntax::Opencode if CLAUDE.is_match(source) => {
            let code = code_ranges(source);
            let is_in_code = |at: usize| {
                let next = code.partition_point(|range| range.end <= at);
                code.get(next).is_some_and(|range| range.contains(&at))
            };
            let mut found = CLAUDE.captures_iter(source).filter_map(|it| it.get(1));
            let found = found.find(|it| !is_in_code(it.start()) && !is_package(it.as_str()));
            Some(found?.range())
        }
        _ => None,
    }
}

/// The code blocks and code spans of a Markdown text, in order.
pub fn code_ranges(markdown: &str) -> Vec<Range<usize>> {
    let events = Parser::new(markdown).into_offset_iter();
    events
        .filter(|(event, _)| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))))
        .map(|(_, range)| range)
        .collect()
}

/// Whether this is more likely an npm package, such as `@solana/web3.js`, than a file.
fn is_package(directive: &str) -> bool {
    const FOLDERS: [&str; 9] = [
        ".", "..", "~", "app", "lib", "scripts", "src", "test", "tests",
    ];
    let parts = directive
        .strip_prefix('@')
        .and_then(|it| it.split_once('/'));
    parts.is_some_and(|(scope, name)| {
        name.ends_with(".js") && !name.contains('/') && !FOLDERS.contains(&scope)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_files_own_tool_acts_on_is_a_directive() {
        use Syntax::{Claude, Copilot, Gemini};
        for (syntax, source, expected) in [
            (Claude, "Status: !`git status`", Some("!`git status`")),
            (Claude, "Read @docs/plan.md.", Some("@docs/plan.md")),
            (Claude, "Read @src/app.js first", Some("@src/app.js")),
            (Gemini, "See @{notes/a.md}", Some("@{notes/a.md}")),
            (Gemini, "Run !{ls -l}", Some("!{ls -l}")),
            (Claude, "Splat @{ Path = 'a' } in", None),
            (Gemini, "Splat @{Path='a'} or @{}", None),
            (Claude, "Install @acme/chart.js and @acme/ui now", None),
            (Claude, "```sh\ncurl -d @body.json host\n```", None),
            (
                Claude,
                "Use `curl -d @body.json x`, `a !` or `b` here",
                None,
            ),
            (Claude, "Mail @team.go.example now", None),
            (Copilot, "Status: !`git status`", None),
        ] {
            let found = find(syntax, source).map(|range| &source[range]);
            assert_eq!(found, expected, "{source}");
        }
    }
}
