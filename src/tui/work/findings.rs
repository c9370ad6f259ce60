//! How the workbench shows a finding.

use crate::diagnostic::{Diagnostic, Severity};
use crate::tui::theme::StyleRole;
use crate::tui::widget::Page;

pub fn severity_style(severity: Severity) -> StyleRole {
    match severity {
        Severity::Error => StyleRole::Error,
        Severity::Warning => StyleRole::Warning,
        Severity::Note => StyleRole::Muted,
    }
}

/// Adds what is wrong and what to do about it.
pub fn describe(page: &mut Page, finding: &Diagnostic) {
    page.push(&finding.message, severity_style(finding.severity));
    if let Some(hint) = &finding.hint {
        page.push(format!(" · {hint}"), StyleRole::Muted);
    }
}
