//! The edits that rename a file that is not a prompt.

use std::ops::Range;
use std::path::Path;

use super::draft::Draft;
use super::entry::Entry;
use super::fingerprint::Fingerprint;
use super::snapshot::Snapshot;
use crate::diagnostic::{Code, Diagnostic, slash_path};
use crate::format;
use crate::prompt::Syntax;
use crate::template::Analysis;

impl Snapshot {
    /// Each file that includes `from`, with the name of `to` put in. Fails if it can't be renamed.
    pub fn drafts_for_rename(&self, from: &Path, to: &Path) -> Result<Vec<Draft>, Diagnostic> {
        let folder = self.folder_of(from);
        let resources = &folder.resources;
        // The error may come from a rule that blocks the file, which would no longer match after
        // the rename.
        if (resources.diagnostics.iter()).any(|it| it.file == from && it.is_error()) {
            return Err(refusal("its error must be fixed first"));
        } else if let Some(rule) = resources
            .rules
            .rule_for_resource(folder.location().local(to))
        {
            return Err(refusal(format!("the rule for `{rule}` would withhold it")));
        }
        let mut drafts = Vec::new();
        let location = folder.location();
        let (Some(old), Some(new)) = (location.partial_name(from), location.partial_name(to))
        else {
            // In another format, a `draft` or an `access` in the file could be read as mere text.
            return match from.extension() == to.extension() {
                true => Ok(drafts),
                false => Err(refusal("its extension must stay the same")),
            };
        };
        let partials = folder.partials();
        for name in partials.names() {
            let text = partials.source(name).unwrap_or_default();
            let analyses = [Syntax::Jinja, Syntax::Twig].map(|it| partials.analysis(name, it));
            let mut analyses = analyses.into_iter().flatten();
            if let Some(renamed) = analyses.find_map(|it| rename_includes(text, it, &old, &new)) {
                drafts.push(Draft {
                    path: location.partial_path(if name == old { &new } else { name }),
                    base: Some(Fingerprint::of(text)),
                    text: renamed,
                });
            }
        }
        for entry in self.includers(from) {
            drafts.extend(renamed_in_prompt(entry, &old, &new)?);
        }
        Ok(drafts)
    }
}

/// `None` if the prompt reaches the partial only through another.
fn renamed_in_prompt(entry: &Entry, old: &str, new: &str) -> Result<Option<Draft>, Diagnostic> {
    let (Some(format), Some(mut prompt)) = (entry.format, entry.prompt.clone()) else {
        return Ok(None);
    };
    for (slot, template) in &entry.templates {
        if let Some(text) = prompt.text_mut(*slot)
            && let Some(renamed) = rename_includes(text, template.analysis(), old, new)
        {
            *text = renamed;
        }
    }
    if entry.prompt.as_ref() == Some(&prompt) {
        return Ok(None);
    }
    let text =
        format::write(format, entry.local_path(), &entry.text, &prompt).map_err(|problem| {
            refusal(format!(
                "{} can't be changed: {}",
                slash_path(&entry.path),
                problem.message
            ))
        })?;
    Ok(Some(Draft {
        path: entry.path.clone(),
        base: entry.fingerprint(),
        text,
    }))
}

/// `None` if the text does not include `old`.
fn rename_includes(text: &str, analysis: &Analysis, old: &str, new: &str) -> Option<String> {
    let includes = analysis.includes.iter().filter(|it| it.name == old);
    let start = |range: &Range<usize>| Some(range.start + text.get(range.clone())?.find(old)?);
    let mut starts: Vec<usize> = includes.filter_map(|it| start(&it.range)).collect();
    starts.sort_unstable();
    starts.dedup();
    let mut renamed = text.to_owned();
    for &start in starts.iter().rev() {
        renamed.replace_range(start..start + old.len(), new);
    }
    (!starts.is_empty()).then_some(renamed)
}

fn refusal(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Code::Unwritable, message)
}
