//! Shortens a name while keeping the parts that distinguish it from similar names.

use unicode_segmentation::UnicodeSegmentation;

use super::geometry::width;

const SEPARATORS: [char; 5] = ['_', '-', '.', ' ', '/'];
/// The fewest letters that a word is cut to.
const MIN_LETTERS: usize = 3;

/// Fits `name` in `max_width` columns, with `…` for what is left out. `count` gives the number of
/// names, including this one, that start with a prefix.
pub fn abbreviate(name: &str, max_width: u16, count: impl Fn(&str) -> usize) -> String {
    if width(name) <= max_width {
        return name.to_owned();
    }
    let word_ends = name.match_indices(SEPARATORS).map(|(at, _)| at);
    let letter_ends = name.grapheme_indices(true).map(|(at, _)| at);
    keep_parts(name, word_ends, max_width, &count)
        .or_else(|| keep_parts(name, letter_ends, max_width, &count))
        .unwrap_or_else(|| name.to_owned())
}

/// Shortens a path by keeping its end, which is more informative than its start.
pub fn shorten_path(path: &str, max_width: u16) -> String {
    if width(path) <= max_width {
        return path.to_owned();
    }
    let mut ends = path.char_indices().map(|(at, _)| &path[at..]);
    let end = ends.find(|end| width(end) < max_width);
    end.map(|end| format!("…{end}")).unwrap_or_default()
}

/// A word or a letter of a name.
struct Part<'a> {
    text: &'a str,
    /// How many of its bytes are shown.
    shown: usize,
    /// How many of its bytes are needed to distinguish the name from others.
    needed: usize,
}

/// Splits `name` at `ends` and keeps its most distinctive parts. `None` if not even one fits.
fn keep_parts(
    name: &str,
    ends: impl Iterator<Item = usize>,
    max_width: u16,
    count: &impl Fn(&str) -> usize,
) -> Option<String> {
    let (mut parts, mut start, mut alike) = (Vec::new(), 0, count(""));
    let (mut telling, mut unique, mut shared) = (Vec::new(), Vec::new(), Vec::new());
    for end in ends.filter(|end| *end > 0).chain([name.len()]) {
        let (text, still_alike) = (&name[start..end], count(&name[..end]));
        // Only the last part distinguishes a name from a longer one that starts with it.
        match still_alike {
            _ if still_alike < alike => telling.insert(0, parts.len()),
            2.. if end == name.len() => telling.insert(0, parts.len()),
            2.. => shared.insert(0, parts.len()),
            _ => unique.push(parts.len()),
        }
        let mut cuts = text
            .grapheme_indices(true)
            .map(|(at, _)| at)
            .skip(MIN_LETTERS + 1);
        let needed = cuts.find(|at| count(&name[..start + at]) == still_alike);
        let (shown, needed) = (0, needed.unwrap_or(text.len()));
        parts.push(Part {
            text,
            shown,
            needed,
        });
        (start, alike) = (end, still_alike);
    }
    // Give every distinctive word its first letters before completing any of them.
    let starts = telling.iter().map(|index| (*index, parts[*index].needed));
    let wholes = telling.iter().chain(&unique).chain(&shared);
    let steps: Vec<_> = starts
        .chain(wholes.map(|index| (*index, parts[*index].text.len())))
        .collect();
    let mut best = None;
    for (step, (index, length)) in steps.into_iter().enumerate() {
        let before = std::mem::replace(&mut parts[index].shown, length);
        match join(&parts) {
            text if width(&text) <= max_width => best = Some(text),
            _ if step >= telling.len() && before > 0 => parts[index].shown = before,
            _ => break,
        }
    }
    best
}

fn join(parts: &[Part]) -> String {
    let mut joined = String::new();
    for Part { text, shown, .. } in parts {
        joined += match joined.ends_with('…') {
            true => text[..*shown].trim_start_matches(SEPARATORS),
            false => &text[..*shown],
        };
        if *shown < text.len() && !joined.ends_with('…') {
            joined.push('…');
        }
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    fn abbreviated(names: &[&str], max_width: u16) -> Vec<String> {
        let count = |prefix: &str| names.iter().filter(|it| it.starts_with(prefix)).count();
        let shorten = |name: &&str| abbreviate(name, max_width, count);
        names.iter().map(shorten).collect()
    }

    #[test]
    fn the_words_that_differ_are_kept_wherever_they_are() {
        let names = [
            "support_escalation_billing_reply_de",
            "support_escalation_billing_reply_en",
            "support_escalation_refund_reply_de",
            "support_escalation_refund_reply_en",
        ];
        assert_eq!(
            abbreviated(&names, 18),
            [
                "…billing_reply_de",
                "…billing_reply_en",
                "…refund_reply_de",
                "…refund_reply_en"
            ]
        );
        assert_eq!(abbreviated(&names, 12)[0], "…billing…de");
        assert_eq!(abbreviated(&names, 8)[2], "…ref…de");
    }

    #[test]
    fn a_name_like_no_other_keeps_its_start() {
        let names = ["short", "write_the_quarterly_report"];
        assert_eq!(abbreviated(&names, 12), ["short", "write_the…"]);
    }

    #[test]
    fn a_name_of_one_word_is_cut_between_letters() {
        let names = ["顧客への返信を書く甲", "顧客への返信を書く乙"];
        assert_eq!(abbreviated(&names, 9), ["…を書く甲", "…を書く乙"]);
    }
}
