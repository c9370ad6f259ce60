//! What a caller gets from a file that is not a prompt: a view's rows, an object, or the settings.

use minijinja::Value;
use minijinja::value::ValueKind;

use crate::access::Caller;
use crate::content::TargetKind;
use crate::diagnostic::Diagnostic;
use crate::format::data::id_of;
use crate::registry::Snapshot;
use crate::template::{Lookup, Site};
use crate::text::counted;
use crate::tui::file_kind::{FileKind, content_id};
use crate::tui::source::Source;
use crate::tui::theme::StyleRole::{Error, Good, Muted, Strong, Text, Variable, Warning};
use crate::tui::widget::Page;

const MAX_ROWS: usize = 200;
/// How much of a value a row shows. The object's own preview shows all of it.
const MAX_VALUE_CHARACTERS: usize = 120;

/// What one caller sees of a file.
pub struct Shown {
    pub page: Page,
    /// Such as "3 rows". Empty where the caller gets nothing.
    pub size: String,
}

impl Shown {
    fn hidden(caller: &Caller, reason: &str) -> Self {
        let mut page = Page::of(format!("Hidden from {caller}"), Warning);
        page.line(reason, Text);
        Self::refused(page)
    }

    fn refused(page: Page) -> Self {
        let size = String::new();
        Self { page, size }
    }
}

/// Reads the file as `caller` does, in a snapshot that has its draft.
/// `None` for a prompt or a partial, which is rendered instead.
pub fn show(snapshot: &Snapshot, source: &Source, caller: &Caller) -> Option<Shown> {
    let id = |kind| content_id(&source.location, &source.path, kind);
    let (collection, view) = (&id(TargetKind::Collection), &id(TargetKind::View));
    let object = id_of(&source.path);
    let (lookup, noun) = match source.kind {
        FileKind::Prompt | FileKind::Partial => return None,
        FileKind::SkillFile | FileKind::Binary => return skill_file(snapshot, source, caller),
        FileKind::Settings => return Some(served(snapshot, source, caller)),
        FileKind::View => (Lookup::View { id: view }, "row"),
        FileKind::Collection => (Lookup::Objects { collection }, "object"),
        FileKind::Object => (
            Lookup::Object {
                collection,
                id: &object,
            },
            "field",
        ),
    };
    Some(read_content(snapshot, source, caller, lookup, noun))
}

fn skill_file(snapshot: &Snapshot, source: &Source, caller: &Caller) -> Option<Shown> {
    let (entry, name) = snapshot.skill_owning(&source.path)?;
    let Some(skill) = snapshot.skill_of(entry, caller) else {
        return Some(Shown::hidden(
            caller,
            &snapshot.decide(entry, caller).reason.to_string(),
        ));
    };
    let Some(file) = skill.file(&name) else {
        return Some(Shown::hidden(
            caller,
            "a rule restricts this file more than its skill",
        ));
    };
    let page = match source.kind {
        FileKind::Binary => Page::of(format!("Served as skill://{}/{name}", skill.name()), Muted),
        _ => match skill.read(file) {
            Ok(bytes) => Page::of(String::from_utf8_lossy(&bytes), Text),
            Err(refusal) => return Some(Shown::refused(Page::of(&refusal.message, Error))),
        },
    };
    let size = counted(file.size().unwrap_or(0) as usize, "byte");
    Some(Shown { page, size })
}

fn read_content(
    snapshot: &Snapshot,
    source: &Source,
    caller: &Caller,
    lookup: Lookup,
    noun: &str,
) -> Shown {
    let reader = snapshot.folder_of(&source.path).reader(caller);
    let value = reader.look_up(&lookup);
    if let Some(reason) = reader.take_misses().into_iter().find_map(|it| it.withheld) {
        return Shown::hidden(caller, &reason);
    }
    let (mut page, count) = (Page::default(), value.len().unwrap_or(0));
    if count == 0 {
        let has_error = |it: &&Diagnostic| it.is_error() && it.file == source.path;
        return Shown::refused(match snapshot.diagnostics().iter().any(has_error) {
            true => Page::of(
                "Nobody gets anything from this file until its error is fixed",
                Error,
            ),
            false => Page::of(format!("There are no {noun}s for {caller}"), Muted),
        });
    } else if value.kind() == ValueKind::Map {
        write_fields(&mut page, &value, usize::MAX);
    } else {
        for row in value.try_iter().into_iter().flatten().take(MAX_ROWS) {
            page.paragraph("", Text);
            write_fields(&mut page, &row, MAX_VALUE_CHARACTERS);
        }
        if count > MAX_ROWS {
            page.paragraph(format!("and {} more", count - MAX_ROWS), Muted);
        }
    }
    let size = counted(count, noun);
    Shown { page, size }
}

fn write_fields(page: &mut Page, object: &Value, max_characters: usize) {
    for key in object.try_iter().into_iter().flatten() {
        let text = object.get_item(&key).unwrap_or_default().to_string();
        let role = if key.as_str() == Some("id") {
            Strong
        } else {
            Text
        };
        page.line(format!("{key}: "), Variable);
        match text.char_indices().nth(max_characters) {
            Some((end, _)) => page
                .push(text[..end].replace('\n', " "), role)
                .push("…", Muted),
            None => page.push(text.trim_end(), role),
        };
    }
}

/// The content and the prompts that the caller gets under these settings.
fn served(snapshot: &Snapshot, source: &Source, caller: &Caller) -> Shown {
    let folder = snapshot.folder_of(&source.path);
    let (reader, targets) = (folder.reader(caller), folder.targets());
    let readable = targets
        .iter()
        .filter(|it| reader.admits(it.kind, &it.id).is_ok());
    let readable: Vec<&str> = readable.map(|target| &*target.id).collect();
    let mut page = Page::default();
    if !targets.is_empty() {
        let counts = format!("{} of {}", readable.len(), targets.len());
        page.line(format!("Reads {counts} collections and views"), Strong);
        page.line(readable.join(", "), Text);
    }
    let entries = snapshot.entries().iter();
    let mut entries: Vec<_> = entries
        .filter(|it| it.location == *folder.location())
        .collect();
    let all = counted(entries.len(), "prompt");
    entries.retain(|entry| snapshot.decide(entry, caller).allowed);
    page.paragraph(format!("Gets {} of {all}", entries.len()), Strong);
    for entry in &entries {
        let reason = snapshot.decide(entry, caller).reason;
        page.line(&entry.name, Good)
            .push(format!(" {reason}"), Muted);
    }
    let size = counted(entries.len(), "prompt");
    Shown { page, size }
}
