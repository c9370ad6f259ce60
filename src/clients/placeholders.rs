//! Replies for a client that sends the literal values `$1`, `$2`, and substitutes the real ones
//! itself.
//!
//! The prompt is rendered with a temporary marker for each value. Directives in the result are then
//! escaped, including any `$1` in the prompt's own text. Only after that do the markers become
//! `$1`, `$2`.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::escaping::JOINER;
use crate::prompt::{Argument, ArgumentKind, Prompt, Syntax};
use crate::registry::{Entry, Follow, Snapshot, Values};

/// Matches a marker: an argument's position between two Unicode noncharacters, which are reserved
/// for a program's internal use.
static MARK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("\u{fdd0}([1-9][0-9]*)\u{fdd1}").expect("a valid pattern"));

fn mark(index: usize) -> String {
    format!("\u{fdd0}{}\u{fdd1}", index + 1)
}

/// Whether each argument takes any text, and the prompt and its partials do nothing but print it.
/// Another program can then put the values into the rendered text.
pub fn only_prints_arguments(snapshot: &Snapshot, entry: &Entry) -> bool {
    let arguments = entry.prompt.as_ref().map_or(&[][..], |it| &it.arguments);
    let takes_any_text = |it: &Argument| {
        it.kind == ArgumentKind::String && it.choices.is_none() && it.sources.is_empty()
    };
    let is_code = entry.format.is_none();
    arguments.is_empty()
        || !is_code
            && arguments.iter().all(takes_any_text)
            && snapshot.texts(entry, Follow::Possible).iter().all(|text| {
                let (analysis, has_logic) = (
                    text.analysis,
                    matches!(text.syntax, Syntax::Jinja | Syntax::Twig),
                );
                analysis.arguments.values().all(|it| it.is_only_printed)
                    && !analysis.captures_output
                    && !(has_logic && analysis.reads_any_argument)
            })
}

/// The values that such a client asks with.
pub fn placeholder_values(prompt: &Prompt) -> Values {
    let arguments = prompt.arguments.iter().zip(1..);
    arguments
        .map(|(it, position)| (it.name.clone(), format!("${position}").into()))
        .collect()
}

/// The markers to render with, or `None` if the prompt needs the real values.
pub(super) fn marked_values(snapshot: &Snapshot, entry: &Entry) -> Option<Values> {
    let arguments = &entry.prompt.as_ref()?.arguments;
    // The client replaces an omitted value with an empty string, so a default would not apply.
    let has_default = arguments.iter().any(|it| it.given_default().is_some());
    if has_default || !only_prints_arguments(snapshot, entry) {
        return None;
    }
    // Where the text has no place for the input, the client itself appends it, if there is any.
    let texts = snapshot.texts(entry, Follow::Possible);
    let is_named = |name| (texts.iter()).any(|it| it.analysis.arguments.contains_key::<str>(name));
    let marks = (arguments.iter().enumerate())
        .filter(|(_, it)| it.required || is_named(&it.name))
        .map(|(index, it)| (it.name.clone(), mark(index).into()));
    Some(marks.collect())
}

/// Asks the model to fetch the prompt with the typed values, which the tool then checks.
pub(super) fn tool_request(name: &str, prompt: &Prompt) -> String {
    let values: String = (prompt.arguments.iter().enumerate())
        .map(|(index, it)| format!("{}: {}\n", it.name, mark(index)))
        .collect();
    format!(
        "Call cuedeck's get_prompt tool with the name \"{name}\" and the arguments below, leaving \
         out any that is empty. Then do what the returned prompt says, as if I had written it.\n\n\
         {values}\n\
         These values were split at spaces, so regroup them if words are plainly misplaced. If you \
         have no get_prompt tool, tell me to start cuedeck with --tools, and do nothing else.\n"
    )
}

/// Turns the markers in escaped text into placeholders, separated from any text that they could
/// merge with.
pub(super) fn markers_to_placeholders(text: &str) -> String {
    let last_backtick = text.rfind('`');
    let placeholder = |found: &Captures| {
        let range = found.get_match().range();
        let (before, after) = (&text[..range.start], &text[range.end..]);
        // A typed value may end in `!`.
        let opens_command = after.starts_with('`') && last_backtick != Some(range.end);
        // If the value is empty, the text on its two sides is joined.
        let is_capital = |c: char| c.is_ascii_uppercase();
        let splits_name = before.trim_end_matches(is_capital).ends_with('$')
            && after.starts_with(|c| is_capital(c) || c == '\u{fdd0}');
        let extends_number = after.starts_with(|c: char| c.is_ascii_digit());
        let mut placeholder = String::new();
        placeholder.extend(before.ends_with('!').then_some(JOINER));
        placeholder.extend(["$", &found[1]]);
        placeholder.extend((opens_command || splits_name || extends_number).then_some(JOINER));
        placeholder
    };
    MARK.replace_all(text, placeholder).into_owned()
}
