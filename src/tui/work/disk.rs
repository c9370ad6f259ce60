//! The disk worker: it saves, renames and deletes files and autosaves drafts, in the order asked.

use std::collections::BTreeMap;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{DiskJob, Outcome, SaveConfirmation, Task, describe, diff, preview, review};
use crate::access::Gate;
use crate::diagnostic::Diagnostic;
use crate::library::{self, Library, SaveError};
use crate::registry::{Draft, Entry, Fingerprint, Snapshot};
use crate::server::connect::{Target, Via, configure};
use crate::state::StateDir;
use crate::state::drafts::Drafts;
use crate::state::keys;
use crate::tui::event::Event;
use crate::tui::file_kind::FileKind;
use crate::tui::source::Source;
use crate::tui::theme::StyleRole;
use crate::tui::widget::Page;

type TaskResult<T = Outcome> = Result<T, Box<dyn std::error::Error>>;

pub struct DiskWorker {
    library: Library,
    state: StateDir,
    follow_links: bool,
    drafts: Drafts,
    /// Drafts that are not yet written to the state folder. `None` removes a file's draft.
    pending: BTreeMap<PathBuf, Option<Source>>,
}

impl DiskWorker {
    pub fn new(library: Library, state: StateDir, follow_links: bool) -> Self {
        Self {
            library,
            drafts: Drafts::new(state.clone()),
            state,
            follow_links,
            pending: BTreeMap::new(),
        }
    }

    pub fn perform(&mut self, job: DiskJob) -> Option<Event> {
        match job {
            DiskJob::Autosave(path, source) => {
                self.pending.insert(path, source);
                None
            }
            DiskJob::Remember(preferences) => {
                let error = preferences.store(&self.state).err()?;
                Some(Event::Failed(format!(
                    "This choice won't be remembered: {error}"
                )))
            }
            DiskJob::Task(task) => {
                // Input waits for the outcome, so there must always be one.
                let result = catch_unwind(AssertUnwindSafe(|| self.run_task(*task)));
                let result = result
                    .unwrap_or_else(|_| Err("That failed because of a bug in cuedeck".into()));
                Some(Event::Done(
                    result.unwrap_or_else(|error| Outcome::Failed(error.to_string())),
                    self.library.snapshot(),
                ))
            }
        }
    }

    /// Brings the state folder's drafts up to date. One that fails is tried again next time.
    pub fn write_drafts(&mut self) -> io::Result<()> {
        let mut result = Ok(());
        self.pending.retain(|path, source| {
            let written = match source {
                Some(source) => source
                    .draft()
                    .map_err(|problem| io::Error::other(problem.message))
                    .and_then(|draft| self.drafts.keep(&draft)),
                None => self.drafts.forget(path),
            };
            if let (Err(error), Some(_)) = (&written, source) {
                result = Err(io::Error::other(format!(
                    "The draft of {} can't be kept for the next start: {error}",
                    path.display()
                )));
            }
            written.is_err()
        });
        result
    }

    fn run_task(&mut self, task: Task) -> TaskResult {
        let snapshot = self.library.snapshot();
        Ok(match task {
            Task::Recover => {
                // A draft from a later --dir waits until that folder is opened again.
                let is_opened = |path: &Path| {
                    path.is_relative() || snapshot.folder_of(path).location().local(path) != path
                };
                let (sources, waiting) = self
                    .recover(is_opened)
                    .map_err(|error| format!("Unsaved drafts can't be read: {error}"))?;
                Outcome::Recovered(sources, waiting)
            }
            Task::Save(source, confirmed) => self
                .save(&source, confirmed)
                .map_err(|error| format!("Not saved: {error}. The draft is kept"))?,
            Task::Discard(path) => Outcome::Discarded(self.next_draft(&path)),
            Task::Delete(path) => {
                self.library
                    .delete(&path)
                    .map_err(|error| format!("Not deleted: {error}"))?;
                self.pending.insert(path.clone(), None);
                Outcome::Deleted(path)
            }
            Task::RenameFile(from, to) => {
                (self.library.rename_file(&from, &to))
                    .map_err(|error| format!("Not renamed: {error}"))?;
                Outcome::Renamed(to)
            }
            Task::Rename(path, to) => Outcome::Renamed(
                self.library
                    .rename(&path, to)
                    .map_err(|error| format!("Not renamed: {error}"))?,
            ),
            Task::Create(prompt, folder) => Outcome::Created(Source::parse(
                &snapshot,
                snapshot
                    .new_draft_in(&folder, &prompt)
                    .map_err(|problem| problem.message)?,
            )),
            Task::CreateSkill(prompt) => {
                let draft = snapshot
                    .new_skill_draft(&prompt)
                    .map_err(|problem| problem.message)?;
                Outcome::Created(Source::parse(&snapshot, draft))
            }
            Task::Duplicate(source, name) => {
                let source = source.draft().map_err(|problem| problem.message)?;
                let copy = self.library.duplicate(&source, &name);
                match copy.map_err(|error| error.to_string())? {
                    copy if copy.base.is_none() => Outcome::Created(Source::parse(&snapshot, copy)),
                    saved => {
                        Outcome::Said(format!("Saved {}, with its files", saved.path.display()))
                    }
                }
            }
            Task::Reopen(source) => reopen(source, &snapshot)?,
            Task::Diff(source) => compare(&source.draft()?, &snapshot, SaveConfirmation::default()),
            Task::Copy(request) => Outcome::Copied(preview::copy(&request, &snapshot)?),
            Task::Connect {
                client,
                http,
                url,
                caller,
            } => {
                let via = if http {
                    Via::Http {
                        url: url.as_deref(),
                    }
                } else {
                    Via::Stdio
                };
                let (library, state, follow_links) =
                    (self.library.roots(), &self.state, self.follow_links);
                let setup = configure(
                    client,
                    &Target {
                        library,
                        state,
                        snapshot: &snapshot,
                        caller: &caller,
                        follow_links,
                        via,
                    },
                )?;
                let mut page = Page::of(setup.notes.join("\n"), StyleRole::Text);
                page.paragraph(setup.text.trim_end(), StyleRole::Literal);
                Outcome::Read {
                    title: format!("Connect {}", client.name),
                    page,
                    copy: Some(setup.text),
                }
            }
            Task::Sync(request) => {
                let report = crate::sync::run(&self.library, &request)?;
                let mut page = Page::of(report.summary(), StyleRole::Strong);
                for problem in &report.problems {
                    page.line(problem, StyleRole::Error);
                }
                for change in report.changes() {
                    page.line(change, StyleRole::Text);
                }
                let (title, copy) = (format!("Synced as {}", request.caller), None);
                Outcome::Read { title, page, copy }
            }
            Task::ListKeys => {
                let files = keys::list(&self.state)?.into_iter();
                Outcome::Keys(files.filter_map(|file| file.key.ok()).collect())
            }
            Task::AddKey(name, caller) => {
                let acts_as = format!("It acts as {caller}, and can't be shown again.");
                let secret = keys::add(&self.state, &name, caller)?;
                let mut page = Page::of(acts_as, StyleRole::Text);
                page.paragraph(&secret, StyleRole::Literal)
                    .paragraph("Send it as Authorization: Bearer KEY.", StyleRole::Muted);
                let (title, copy) = (format!("Key · {name}"), Some(secret));
                Outcome::Read { title, page, copy }
            }
            Task::RevokeKey(name) => {
                keys::revoke(&self.state, &name)?;
                Outcome::Said(format!("Revoked the key {name}"))
            }
            Task::Starter => {
                // Don't write the starter at a project's top level, where its settings would hide
                // the project's folders.
                let is_project = snapshot.folders()[0].location().project.is_some();
                let folder = if is_project {
                    library::DEFAULT_FOLDER
                } else {
                    ""
                };
                let count = library::init(&self.library.root().join(folder))?;
                self.library.reload();
                Outcome::Said(format!("Wrote the starter library: {count} files"))
            }
            Task::Leave => self
                .write_drafts()
                .map(|()| Outcome::Left)
                .map_err(|error| format!("{error}. Save or discard it to quit"))?,
        })
    }

    fn recover(&mut self, wanted: impl Fn(&Path) -> bool) -> io::Result<(Vec<Source>, usize)> {
        let (recovered, snapshot) = (self.drafts.recover(wanted)?, self.library.snapshot());
        Ok((
            recovered
                .drafts
                .into_iter()
                .map(|draft| Source::parse(&snapshot, draft))
                .collect(),
            recovered.waiting,
        ))
    }

    /// Drops a file's draft, and recovers any other draft of that file that was waiting.
    fn next_draft(&mut self, path: &Path) -> Vec<Source> {
        self.pending.remove(path);
        let next = self
            .drafts
            .forget(path)
            .and_then(|()| self.recover(|other| other == path));
        // A draft that can't be read now stays where it is, for the next start.
        next.map(|(sources, _)| sources).unwrap_or_default()
    }

    fn save(&mut self, source: &Source, confirmed: SaveConfirmation) -> TaskResult {
        let draft = source.draft().map_err(|problem| problem.message)?;
        if let Some(page) =
            withdrawals(&draft, &self.library.snapshot()).filter(|_| !confirmed.withdraw)
        {
            return Ok(Outcome::Withdraws(
                page,
                SaveConfirmation {
                    withdraw: true,
                    ..confirmed
                },
            ));
        }
        let now = self.library.snapshot();
        if !confirmed.widen
            && let Some(page) = review::widenings(&draft, &now)
        {
            let on_disk = Source::find(&now, &draft.path).and_then(|saved| saved.base);
            if on_disk != confirmed.over.unwrap_or(draft.base) {
                return Ok(conflict(&draft, &now, confirmed));
            }
            let widen = true;
            return Ok(Outcome::Widens(
                page,
                SaveConfirmation { widen, ..confirmed },
            ));
        }
        let saved = self.library.save(
            &Draft {
                base: confirmed.over.unwrap_or(draft.base),
                ..draft.clone()
            },
            false,
        );
        let snapshot = self.library.snapshot();
        match saved {
            Err(SaveError::Changed(_)) => return Ok(conflict(&draft, &snapshot, confirmed)),
            saved => saved?,
        }
        // Read from the draft, since someone else may already have saved over it.
        let written = Source::find(&snapshot.with_draft(&draft), &draft.path)
            .ok_or("it can't be read back")?;
        Ok(Outcome::Saved(written, self.next_draft(&draft.path)))
    }
}

fn reopen(source: Source, snapshot: &Snapshot) -> TaskResult {
    let draft = source.draft().map_err(|problem| problem.message)?;
    if source.prompt.is_some() {
        return Ok(Outcome::Reopened(Source {
            text: draft.text.into(),
            prompt: None,
            ..source
        }));
    }
    let parsed = Source::parse(snapshot, draft);
    match parsed.prompt {
        Some(_) => Ok(Outcome::Reopened(parsed)),
        None => Err("The file doesn't read as a prompt yet, so it stays open as text".into()),
    }
}

/// Compares the draft with the saved file. It is a conflict if the file has changed since the draft
/// began.
fn compare(draft: &Draft, snapshot: &Snapshot, confirmed: SaveConfirmation) -> Outcome {
    let saved = Source::find(snapshot, &draft.path);
    let saved = saved.as_ref().map(|saved| &*saved.text);
    if saved.map(Fingerprint::of) != draft.base {
        return conflict(draft, snapshot, confirmed);
    }
    let mut page = Page::of("- saved", StyleRole::Error);
    diff::lines(
        page.push("  + draft", StyleRole::Good),
        saved.unwrap_or_default(),
        &draft.text,
    );
    Outcome::Read {
        title: format!("Diff · {}", draft.path.display()),
        page,
        copy: None,
    }
}

fn conflict(draft: &Draft, snapshot: &Snapshot, confirmed: SaveConfirmation) -> Outcome {
    let theirs = Source::find(snapshot, &draft.path);
    let theirs = theirs.as_ref().map(|theirs| &*theirs.text);
    // Overwriting can undo someone else's restriction, so show any wider access in the same
    // question.
    let widenings = review::widenings(draft, snapshot);
    let widen = widenings.is_some();
    let mut page = widenings.unwrap_or_default();
    page.paragraph(
        if theirs.is_some() {
            "- on disk"
        } else {
            "- on disk, where the file is gone"
        },
        StyleRole::Error,
    );
    diff::lines(
        page.push("  + your draft", StyleRole::Good),
        theirs.unwrap_or_default(),
        &draft.text,
    );
    Outcome::Conflict(
        page,
        SaveConfirmation {
            over: Some(theirs.map(Fingerprint::of)),
            widen,
            ..confirmed
        },
    )
}

/// The prompts that would stop being served if a draft were saved, and why.
fn withdrawals(draft: &Draft, now: &Snapshot) -> Option<Page> {
    let after = now.with_draft(draft);
    let is_served = |entry: &Arc<Entry>| now.gate(entry).level().is_some();
    // By name too, since a file takes the place of a prompt that is defined in code.
    let was_served = |entry: &Entry| {
        let same_name = now
            .entry(&entry.name)
            .filter(|it| it.location.index >= entry.location.index);
        now.entry_at(&entry.path).is_some_and(is_served) || same_name.is_some_and(is_served)
    };
    let mut page = Page::default();
    let mut advice = "Clients can't get a prompt with an error until it is fixed.";
    let is_partial = now.partial_name(&draft.path).is_some();
    for (entry, gate) in after.gated() {
        let problems: Vec<_> = match gate.level() {
            None => after
                .diagnostics_of(entry)
                .filter(|it| it.is_error())
                .cloned()
                .collect(),
            Some(_) if !is_partial && entry.path != draft.path => continue,
            Some(_) => {
                let was_whole = |old: &Arc<Entry>| now.partial_error(old).is_none();
                let is_new = |_: &_| now.entry_at(&entry.path).is_some_and(was_whole);
                after
                    .partial_error(entry)
                    .filter(is_new)
                    .into_iter()
                    .collect()
            }
        };
        let is_off = matches!(gate, Gate::Disabled | Gate::Shadowed(_));
        if (problems.is_empty() && !is_off) || !was_served(entry) {
            continue;
        }
        let name = format!("{}: ", entry.name);
        if is_off {
            page.line(&name, StyleRole::Strong)
                .push(gate.to_string(), StyleRole::Warning);
            advice = match gate {
                Gate::Disabled => "Clients can't get a disabled prompt until it is enabled again.",
                _ => "Of two prompts with one name, clients get the one in the earlier folder.",
            };
        }
        for problem in &problems {
            describe(page.line(&name, StyleRole::Strong), problem);
        }
    }
    let errors = |snapshot: &Snapshot| -> Vec<Diagnostic> {
        let all = snapshot.diagnostics().into_iter();
        all.filter(|it| it.is_error() && it.file == draft.path)
            .cloned()
            .collect()
    };
    // An error in the settings or in content removes no prompt, but restricts whatever that file
    // controls.
    if page.text.is_empty() && FileKind::at(now, &draft.path).is_data() && errors(now).is_empty() {
        for error in errors(&after) {
            describe(page.line("", StyleRole::Text), &error);
        }
        advice = "Until it is fixed, callers lose whatever this file gives them.";
    }
    (!page.text.is_empty()).then(|| {
        page.paragraph(advice, StyleRole::Muted);
        page
    })
}
