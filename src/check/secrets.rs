//! Finds text that looks like a credential, to warn if it is public and to mask it in findings.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::placement::argument_field;
use crate::diagnostic::{Code, Diagnostic, FieldPath, MAX_FINDINGS};
use crate::prompt::{Part, Prompt};
use crate::registry::{Snapshot, Text};

/// Each pattern has one group, which is the secret itself.
const PATTERNS: [&str; 10] = [
    r"(-----BEGIN [A-Z ]*PRIVATE KEY-----(?:[ \r\n]*[A-Za-z0-9+/=]{20,})*)",
    r"\b((?:AKIA|ASIA)[A-Z0-9]{16})\b",
    r"\b((?:gh[pousr]_|github_pat_|glpat-|npm_|hf_)[A-Za-z0-9_-]*[A-Za-z0-9]{20}[A-Za-z0-9_-]*)",
    r"\b(xox[abprs]-[A-Za-z0-9-]{10,})",
    r"\b((?:sk|rk)[-_](?:[a-z0-9]+[-_]){0,2}[A-Za-z0-9_-]*[A-Za-z0-9]{16}[A-Za-z0-9_-]*)",
    r"\b(AIza[A-Za-z0-9_-]{35})",
    r"\b(eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,})",
    r"\bBearer +(?<mixed_bearer>[A-Za-z0-9._~+/-]{20,})",
    r"[a-z]://[A-Za-z0-9_.-]+:(?<url>[A-Za-z0-9_.!%+-]{6,})@",
    r#"(?i:password|passwd|secret|token|api[_ -]?key|(?:access|secret)[_ -]?key)["']? *(?:[:=]| is) *["'`]?(?<mixed_value>[A-Za-z0-9/+_!@#-]{8,})(?:$|[\s"'`,;)=]|\.(?:$|\s))"#,
];

fn find(text: &str) -> Vec<Range<usize>> {
    static ANY: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(&format!(
            "(?:{})",
            PATTERNS.join("|").replace(r"\b", r"(?-u:\b)")
        ))
        .ok()
    });
    let secret = |found: regex::Captures| {
        let secret = found.iter().skip(1).flatten().next()?;
        let lower = secret.as_str().to_lowercase();
        let is_mixed = lower.contains(char::is_numeric) && lower.contains(char::is_alphabetic);
        let is_plain_word = found
            .name("mixed_bearer")
            .or(found.name("mixed_value"))
            .is_some()
            && !is_mixed;
        let is_placeholder = [
            "xxxx",
            "your",
            "placeholder",
            "changeme",
            "redacted",
            "example",
        ]
        .iter()
        .any(|word| lower.contains(word))
            || (found.name("url").is_some()
                && ["password", "secret", "postgres"]
                    .iter()
                    .any(|word| lower.ends_with(word)));
        (!is_plain_word && !is_placeholder).then(|| secret.range())
    };
    ANY.iter()
        .flat_map(|patterns| patterns.captures_iter(text))
        .filter_map(secret)
        .collect()
}

/// Replaces all but the start of a secret with `*`. Secrets are ASCII, so offsets stay valid.
fn masked(secret: &str) -> String {
    let shown = (secret.len() / 3).min(4);
    let mask = |(at, c)| if at < shown || c == '\n' { c } else { '*' };
    secret.char_indices().map(mask).collect()
}

/// The distinct secrets in a text.
fn secrets_in(text: &str) -> BTreeSet<&str> {
    let ranges = find(text).into_iter().take(MAX_FINDINGS);
    ranges.map(|range| &text[range]).collect()
}

fn mask_each(text: &str, secrets: &BTreeSet<&str>) -> String {
    // In reverse order, a secret comes before any shorter one that it starts with.
    let secrets = secrets.iter().rev();
    secrets.fold(text.to_owned(), |text, secret| {
        text.replace(secret, &masked(secret))
    })
}

/// The text with each secret masked wherever it occurs, at the same length in bytes.
pub fn mask_secrets(text: &str) -> String {
    mask_each(text, &secrets_in(text))
}

/// Masks secrets in messages and hints, which can quote a value or a rendered example. A value
/// can be quoted without the words that mark it as a secret, so its file is searched too.
pub fn mask_findings(snapshot: &Snapshot, mut findings: Vec<Diagnostic>) -> Vec<Diagnostic> {
    for of_file in findings.chunk_by_mut(|a, b| a.file == b.file) {
        let secrets = secrets_in(snapshot.text_of(&of_file[0].file).unwrap_or_default());
        for finding in of_file {
            for text in finding.hint.iter_mut().chain([&mut finding.message]) {
                *text = mask_each(&mask_secrets(text), &secrets);
            }
        }
    }
    findings
}

fn finding() -> Diagnostic {
    let message = "this looks like a secret, and anyone can get this prompt";
    Diagnostic::new(Code::PublicSecret, message)
        .hint("remove it and revoke it, or restrict the prompt")
}

pub fn lint_text(text: &Text) -> Vec<Diagnostic> {
    let secrets = find(text.source).into_iter().take(MAX_FINDINGS + 1);
    secrets.map(|it| text.in_own_file(finding(), &it)).collect()
}

/// The secrets in a file of a public skill.
pub fn lint_file(text: &str) -> Vec<Diagnostic> {
    let secrets = find(text).into_iter().take(MAX_FINDINGS + 1);
    secrets.map(|it| finding().spanning(text, it)).collect()
}

/// The secrets in a public prompt's own file.
pub fn lint_prompt(prompt: &Prompt, texts: &[Text]) -> Vec<Diagnostic> {
    // Base64 data can look like anything.
    let in_texts = (texts.iter())
        .filter(|text| text.partial.is_none() && text.slot.part != Part::Data)
        .flat_map(lint_text);
    let arguments = prompt.arguments.iter().enumerate();
    let of_arguments = arguments.flat_map(|(n, it)| {
        [
            (argument_field(n, "default"), &it.default),
            (argument_field(n, "description"), &it.description),
        ]
    });
    let fields = [(FieldPath::from("description"), &prompt.description)]
        .into_iter()
        .chain(of_arguments);
    let in_fields =
        fields.filter(|(_, text)| text.as_deref().is_some_and(|text| !find(text).is_empty()));
    in_texts
        .chain(in_fields.map(|(field, _)| finding().at(field)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::find;

    #[test]
    fn credentials_are_found() {
        let tail = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";
        let texts = [
            format!("use ghp_{tail} to push"),
            format!("key sk-proj-{tail}."),
            format!("Authorization: Bearer {tail}"),
            format!("-----BEGIN RSA {} KEY-----", "PRIVATE"),
            "DB_PASSWORD=tr0ub4dor3".to_owned(),
            "The password is tr0ub4dor3.".to_owned(),
            "mysql://app:tr0ub4dor@db/app".to_owned(),
        ];
        for text in texts {
            assert_eq!(find(&text).len(), 1, "{text}");
        }
    }

    #[test]
    fn talk_about_credentials_is_not_one() {
        let texts = [
            "Never print the password: ask the user for it.",
            "api_key: {{ args.key }} and token = os.environ['T0KEN']",
            "Authorization: Bearer YOUR_ACCESS_TOKEN_GOES_HERE_1",
            "a risk-assessment-and-mitigation-plan, a task-oriented-internationalisation",
            "postgres://user:password@localhost/db and sk-xxxxxxxxxxxxxxxxxxxxxxxx",
            "The token is required. const token = base64url(bytes)",
        ];
        for text in texts {
            assert!(find(text).is_empty(), "{text}");
        }
    }
}
