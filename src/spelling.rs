//! Decides whether two names are nearly the same.
//!
//! Restrictions use this to survive a typo, and messages use it to suggest a fix.

/// A name shorter than this is one typo away from too many other names, as `id` is from `ip`.
const MIN_LENGTH_FOR_TYPO: usize = 3;

/// The name in lower case and without `-`, `_` or spaces: `API-key` and `apiKey` both give `apikey`.
pub fn normalize(name: &str) -> String {
    name.chars()
        .filter(|&c| c != '-' && c != '_' && !c.is_whitespace())
        .flat_map(char::to_lowercase)
        .collect()
}

/// Whether the names differ only in letter case and separators.
pub fn same(a: &str, b: &str) -> bool {
    typos(a, b, 0).is_some()
}

/// Whether the names are the [`same`], or would be with one typo fixed. A typo is a character that
/// is missing, extra or wrong, or two neighbours swapped. One digit for another is not a typo.
pub fn near(a: &str, b: &str) -> bool {
    typos(a, b, 1).is_some()
}

/// The candidate that is [`near`] to `written` and most like it. An exact match wins.
pub fn nearest<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    best(written, candidates, 1)
}

/// The candidate to offer in a "did you mean" hint. A wrong hint does no harm, so this allows two
/// typos in a longer word. Use [`nearest`] for anything that changes behaviour.
pub fn suggestion<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let max_typos = if written.len() > MIN_LENGTH_FOR_TYPO {
        2
    } else {
        1
    };
    best(written, candidates, max_typos)
}

fn best<'a>(
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
    max_typos: usize,
) -> Option<&'a str> {
    candidates
        .into_iter()
        .filter_map(|name| Some((typos(written, name, max_typos)?, name)))
        .min_by_key(|&(typos, name)| (typos, name != written))
        .map(|(_, name)| name)
}

/// The number of typos between two names, if it is at most `max_typos`.
fn typos(a: &str, b: &str, max_typos: usize) -> Option<usize> {
    let (a, b) = (normalize(a), normalize(b));
    if a == b {
        return Some(0);
    }
    let (a_length, b_length) = (a.chars().count(), b.chars().count());
    if a_length.max(b_length) < MIN_LENGTH_FOR_TYPO || a_length.abs_diff(b_length) > max_typos {
        return None;
    }
    // The distance takes quadratic time, so long texts that are far apart must not reach it.
    let (a, b) = without_shared_ends(&a, &b);
    // `2026` and `2027`, or `q3` and `q4`, are different things.
    let is_digit = |text: &str| text.len() == 1 && text.starts_with(|c: char| c.is_ascii_digit());
    if a.len().max(b.len()) > 256 || (max_typos == 1 && is_digit(a) && is_digit(b)) {
        return None;
    }
    Some(strsim::osa_distance(a, b)).filter(|&typos| typos <= max_typos)
}

/// Both texts without the beginning and the end that they share.
fn without_shared_ends<'a>(a: &'a str, b: &'a str) -> (&'a str, &'a str) {
    fn shared_bytes(pairs: impl Iterator<Item = (char, char)>) -> usize {
        let shared = pairs.take_while(|(a, b)| a == b);
        shared.map(|(c, _)| c.len_utf8()).sum()
    }
    let start = shared_bytes(a.chars().zip(b.chars()));
    let (a, b) = (&a[start..], &b[start..]);
    let end = shared_bytes(a.chars().rev().zip(b.chars().rev()));
    (&a[..a.len() - end], &b[..b.len() - end])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_and_separators_do_not_make_another_name() {
        for name in ["api-key", "apiKey", "API KEY", "apikey"] {
            assert!(same("api_key", name), "{name}");
        }
        assert!(!same("api_key", "api_keys"));
    }

    #[test]
    fn one_typo_is_near_and_two_are_not() {
        for name in ["salry", "sallary", "salery", "Slaary", "salarý"] {
            assert!(near("salary", name), "{name}");
        }
        assert!(near("ssn", "sn"));
        assert!(!near("salary", "celary"));
        assert!(!near("id", "ip"));
        assert!(!near("phone1", "phone2") && near("phone1", "phone"));
    }

    #[test]
    fn the_nearest_candidate_is_the_exact_one_then_the_same_one() {
        assert_eq!(nearest("note", ["notes", "Note", "note"]), Some("note"));
        assert_eq!(nearest("note", ["notes", "Note"]), Some("Note"));
        assert_eq!(nearest("note", ["noted_by"]), None);
    }

    #[test]
    fn a_suggestion_may_be_two_typos_away() {
        let keys = ["access", "args", "target"];
        assert_eq!(suggestion("Aces", keys), Some("access"));
        assert_eq!(suggestion("colour", keys), None);
    }
}
