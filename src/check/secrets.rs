//! Text that looks like a credential, in a prompt that anyone can get.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::prompt::argument_field;
use super::texts::Text;
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::prompt::{Part, Prompt};

/// Each has one group, the secret itself.
const SHAPES: [&str; 10] = [
    r"(-----BEGIN [A-Z ]*PRIVATE KEY-----)",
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
            SHAPES.join("|").replace(r"\b", r"(?-u:\b)")
        ))
        .ok()
    });
    let secret = |found: regex::Captures| {
        let secret = found.iter().skip(1).flatten().next()?;
        let lower = secret.as_str().to_lowercase();
        let is_mixed = lower.contains(char::is_numeric) && lower.contains(char::is_alphabetic);
        let doubtful = found
            .name("mixed_bearer")
            .or(found.name("mixed_value"))
            .is_some()
            && !is_mixed;
        let stand_in = [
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
        (!doubtful && !stand_in).then(|| secret.range())
    };
    ANY.iter()
        .flat_map(|shapes| shapes.captures_iter(text))
        .filter_map(secret)
        .collect()
}

pub fn lint(prompt: &Prompt, texts: &[Text]) -> Vec<Diagnostic> {
    let finding = || {
        Diagnostic::new(
            Code::PublicSecret,
            "this looks like a secret, and anyone can get this prompt",
        )
        .hint("remove it and revoke it, or close the prompt")
    };
    let is_base64 = |text: &Text| {
        prompt
            .texts()
            .any(|(slot, own)| slot.part == Part::Data && std::ptr::eq(own, text.source))
    };
    let texts = texts.iter().filter(|text| !is_base64(text));
    let in_texts = texts.flat_map(|text| {
        find(text.source)
            .into_iter()
            .map(move |range| text.here(finding(), &range))
    });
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
