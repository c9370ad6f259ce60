//! Findings as SARIF 2.1.0, which code scanning services read.

use std::path::Path;

use indexmap::IndexSet;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use url::Url;

use crate::diagnostic::{Code, Diagnostic, slash_path};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'/');

/// `dir` is the folder that the findings' paths start from.
pub fn report(findings: &[Diagnostic], dir: &Path) -> Value {
    let codes: IndexSet<Code> = findings.iter().map(|finding| finding.code).collect();
    let rule =
        |code: &Code| json!({"id": code, "defaultConfiguration": {"level": code.severity()}});
    let current = std::env::current_dir().unwrap_or_default();
    let result = |finding: &Diagnostic| {
        let (line, column) = finding.line_and_column();
        let text = match &finding.hint {
            Some(hint) => format!("{} ({hint})", finding.message),
            None => finding.message.clone(),
        };
        json!({
            "ruleId": finding.code,
            "ruleIndex": codes.get_index_of(&finding.code),
            "level": finding.severity,
            "message": {"text": text},
            "locations": [{"physicalLocation": {
                "artifactLocation": {"uri": uri(&dir.join(&finding.file), &current)},
                "region": {"startLine": line, "startColumn": column},
            }}],
        })
    };
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": env!("CARGO_PKG_NAME"),
                "version": env!("CARGO_PKG_VERSION"),
                "rules": codes.iter().map(rule).collect::<Value>(),
            }},
            "columnKind": "unicodeCodePoints",
            "results": findings.iter().map(result).collect::<Value>(),
        }],
    })
}

/// Relative to the current folder where it can be, since services match it against the repository.
fn uri(file: &Path, current: &Path) -> String {
    let file = file.strip_prefix(current).unwrap_or(file);
    Url::from_file_path(file)
        .map(String::from)
        .unwrap_or_else(|()| {
            let relative = slash_path(file.strip_prefix(".").unwrap_or(file));
            utf8_percent_encode(&relative, ESCAPED).to_string()
        })
}
