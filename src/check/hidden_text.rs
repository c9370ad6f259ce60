//! Finds characters that a model reads and a reviewer can't see, or that reorder what is shown.

use std::sync::LazyLock;

use regex::Regex;

use crate::diagnostic::{Code, Diagnostic, MAX_FINDINGS};
use crate::prompt::Prompt;

static INVISIBLE_RUN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\p{Default_Ignorable_Code_Point}+").expect("a valid pattern"));

/// One finding for each run of such characters.
pub fn lint(text: &str) -> Vec<Diagnostic> {
    if text.is_ascii() {
        return Vec::new();
    }
    let has_right_to_left =
        text.contains(|c| matches!(c, '\u{5d0}'..='\u{61b}' | '\u{620}'..='\u{8ff}'));
    let runs = INVISIBLE_RUN.find_iter(text).filter(|run| {
        let before = text[..run.start()].chars().next_back();
        let after = text[run.end()..].chars().next();
        !is_part_of_writing(before, run.as_str(), after, has_right_to_left)
    });
    let finding = |run: regex::Match| {
        let first = run.as_str().chars().next().map_or(0, u32::from);
        let message = match run.as_str().chars().count() {
            _ if run.as_str().contains(changes_direction) => {
                format!("U+{first:04X} changes the order in which this text is shown")
            }
            1 => format!("there is an invisible character here, U+{first:04X}"),
            count => format!("there are {count} invisible characters here, from U+{first:04X}"),
        };
        Diagnostic::new(Code::HiddenText, message)
            .spanning(text, run.range())
            .hint("remove it: a model reads what a person reviewing the file can't see")
    };
    runs.take(MAX_FINDINGS + 1).map(finding).collect()
}

/// The findings in a prompt's file, or else in its texts, where JSON and YAML may have escaped them.
pub fn lint_prompt(file: &str, prompt: &Prompt) -> Vec<Diagnostic> {
    let found = lint(file);
    if !found.is_empty() {
        return found;
    }
    let texts = prompt.texts().map(|(slot, text)| (slot.field(), text));
    let description = prompt.description.as_deref();
    let first_in = |(field, text)| {
        let mut finding = lint(text).into_iter().next()?;
        let range = finding.position.take().map(|position| position.span);
        Some(finding.at(field).within(range))
    };
    let fields = texts.chain(description.map(|text| ("description".into(), text)));
    fields.filter_map(first_in).collect()
}

fn changes_direction(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Emoji and many scripts need an invisible character or two between their letters.
fn is_part_of_writing(
    before: Option<char>,
    run: &str,
    after: Option<char>,
    has_right_to_left: bool,
) -> bool {
    let follows_script = before.is_some_and(|c| !c.is_ascii());
    let is_tag = |c: &char| matches!(c, '\u{e0030}'..='\u{e007a}');
    match Vec::from_iter(run.chars().take(9)).as_slice() {
        // A key cap, such as the digit 1 in a box.
        ['\u{fe0f}'] if after == Some('\u{20e3}') => true,
        // Joiners, variation selectors, and a selector followed by a joiner.
        ['\u{200c}' | '\u{200d}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}']
        | ['\u{180b}'..='\u{180f}']
        | ['\u{fe0f}', '\u{200d}'] => follows_script,
        ['\u{200e}' | '\u{200f}' | '\u{61c}'] => has_right_to_left,
        // The flag of a region, such as Scotland's.
        [tags @ .., '\u{e007f}'] => {
            before == Some('\u{1f3f4}') && tags.len() <= 7 && tags.iter().all(is_tag)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::lint;

    #[test]
    fn each_run_of_invisible_characters_is_one_finding() {
        for text in [
            "pass\u{200b}word",
            "a\u{200d}b",
            "if \u{202e}nimda",
            "Hello\u{e0069}\u{e0067}\u{e006e}",
            "\u{1f600}\u{fe01}\u{fe02}\u{fe03}",
            "one\u{feff}two",
            "plain\u{200f} text",
        ] {
            assert_eq!(lint(text).len(), 1, "{text:?}");
        }
    }

    #[test]
    fn emoji_and_scripts_keep_their_joiners() {
        for text in [
            "\u{1f469}\u{200d}\u{1f4bb} \u{26a0}\u{fe0f} 1\u{fe0f}\u{20e3}",
            "\u{1f3f3}\u{fe0f}\u{200d}\u{1f308}",
            "\u{1f3f4}\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
            "\u{645}\u{6cc}\u{200c}\u{62e}\u{648}\u{627}\u{647}\u{645}",
            "\u{5e9}\u{5dc}\u{5d5}\u{5dd} (v2)\u{200f}",
        ] {
            assert!(lint(text).is_empty(), "{text:?}");
        }
    }
}
