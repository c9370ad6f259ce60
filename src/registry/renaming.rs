//! The edits that rename a file that is not a prompt.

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
    /// The file under its new name, and then each file that includes it, with that name put in.
    pub fn drafts_for_rename(&self, from: &Path, to: &Path) -> Result<Vec<Draft>, Diagnostic> {
        let folder = self.folder_of(from);
        // A rule that withholds the file would no longer match it.
        let has_error =
            (folder.resources.diagnostics.iter()).any(|it| it.file == from && it.is_error());
        let text = self.text_of(from).filter(|_| !has_error);
        let text = text.ok_or_else(|| refusal("its error must be fixed first"))?;
        let mut drafts = vec![Draft {
            path: to.to_owned(),
            base: None,
            text: text.to_owned(),
        }];
        let location = folder.location();
        let (Some(old), Some(new)) = (location.partial_name(from), location.partial_name(to))
        else {
            return Ok(drafts);
        };
        let partials = folder.partials();
        for name in partials.names() {
            let text = partials.source(name).unwrap_or_default();
            let analyses = [Syntax::Jinja, Syntax::Twig].map(|it| partials.analysis(name, it));
            let mut analyses = analyses.into_iter().flatten();
            let renamed = analyses.find_map(|it| rename_includes(text, it, &old, &new));
            match renamed {
                Some(renamed) if name == old => drafts[0].text = renamed,
                Some(renamed) => drafts.push(Draft {
                    path: location.partial_path(name),
                    base: Some(Fingerprint::of(text)),
                    text: renamed,
                }),
                None => {}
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
    let start =
        |range: &std::ops::Range<usize>| Some(range.start + text.get(range.clone())?.find(old)?);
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
