//! Inert text survives opencode's expansion, whatever it holds and whatever is typed.

use regex::{Captures, Regex};

use super::escaping::{JOINER, escape_directives};
use super::placeholders::markers_to_placeholders;
use super::table::{CLIENTS, identify};

#[test]
fn only_what_a_client_acts_on_is_broken_up() {
    for (text, expected) in [
        ("Run !`ls` now", "Run !·`ls` now"),
        ("```!\nls\n```", "```·!\nls\n```"),
        ("!$5`ls`", "!·$·5`ls`"),
        ("$ARGUMENTS[0] and $0", "$·ARGUMENTS[0] and $·0"),
        ("See @~/.netrc (@b)", "See ·@·~/.netrc (@·b)"),
        (
            "${CLAUDE_EFFORT} ${input:a}",
            "$·{CLAUDE_EFFORT} $·{input:a}",
        ),
        ("é@x", "é@·x"),
    ] {
        assert_eq!(escape_directives(text).replace(JOINER, "·"), expected);
    }
    for text in [
        "Hi! $HOME costs 5$",
        "a@b.org, `@x` @ noon",
        "@@ -1 +1 @@\n",
        "",
    ] {
        assert_eq!(escape_directives(text), text);
    }
}

#[test]
fn no_text_and_no_typed_word_together_make_a_command_or_lose_a_character() {
    const MARK: &str = "\u{fdd0}1\u{fdd1}";
    const PIECES: [&str; 9] = ["!", "`", "`x`", "$", "5", "ARGUMENTS", "@", " ", MARK];
    let placeholder = Regex::new(r"\$(\d+)").expect("a pattern");
    let command = Regex::new("!`[^`]+`").expect("a pattern");
    // Every text of four pieces.
    for number in 0..PIECES.len().pow(4) {
        let piece = |place| PIECES[number / PIECES.len().pow(place) % PIECES.len()];
        let text: String = (0..4).map(piece).collect();
        let sent = markers_to_placeholders(&escape_directives(&text));
        for typed in ["", "wow!"] {
            let fill = |found: &Captures| if &found[1] == "1" { typed } else { "" };
            let filled = placeholder
                .replace_all(&sent, fill)
                .replace("$ARGUMENTS", typed);
            assert!(!command.is_match(&filled), "{text:?} gives {filled:?}");
            assert_eq!(filled.replace(JOINER, ""), text.replace(MARK, typed));
        }
    }
}

#[test]
fn a_client_is_known_by_its_whole_name_or_its_user_agent() {
    let id = |name| identify(name).map(|client| client.id);
    assert_eq!(id("@cline/core"), Some("cline"));
    assert_eq!(id("opencode/1.19.5"), Some("opencode"));
    assert_eq!(id("opencode-tools"), None);
}

#[test]
fn the_manual_and_the_check_name_the_versions_in_the_table() {
    let manual = include_str!("../../docs/clients.md");
    let package = include_str!("../../tests/interop/clients/package.json");
    for client in CLIENTS {
        let row = manual
            .lines()
            .find(|it| it.starts_with(&format!("| `{}` |", client.id)));
        let row = row.unwrap_or_else(|| panic!("docs/clients.md has no row for {}", client.id));
        assert!(row.contains(client.version.unwrap_or("not run")), "{row}");
        // Goose's npm package has version numbers of its own.
        if let Some(version) = client.version.filter(|_| client.id != "goose") {
            assert!(package.contains(&format!("\"{version}\"")), "{}", client.id);
        }
    }
}
