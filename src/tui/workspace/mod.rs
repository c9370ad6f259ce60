//! The state that panes and popups share: the library, the open documents and the previewed caller.

mod answer_state;
mod answers;
mod availability;
mod browsing;
mod changes;
mod check_state;
mod checking;
mod document;
mod editing;
mod form_text;
mod includers;
mod list;
mod navigation;
mod preview_state;
mod previewing;
mod reviewing;
mod run;
mod saving;
mod server;
mod sort;
mod table;
mod usage;

use std::collections::BTreeMap;
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::tz::TimeZone;

use self::answer_state::Answers;
use self::changes::Changes;
use self::check_state::Checks;
pub use self::document::{Document, highlights};
pub use self::editing::find_all;
pub use self::form_text::{FormText, FormTexts};
use self::list::List;
use self::preview_state::PreviewState;
pub use self::run::{Cell, Run, symbol};
use self::server::Server;
pub use self::sort::{Column, Sort};
pub use self::table::change_role;
pub use self::usage::usage_chart;
use super::background::{Background, Reporter};
use super::command::Command;
use super::config::Config;
use super::event::Effect;
use super::source::Source;
use super::theme::StyleRole;
use super::widget::Page;
use super::work::{DiskJob, Task, Versions};
use crate::access::{Caller, Persona};
use crate::prompt::Prompt;
use crate::registry::{Folder, Snapshot};
use crate::state::usage::Usage;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    List,
    Body,
    Arguments,
    Preview,
    /// Shown only while the open document has a run.
    Answer,
}

impl Pane {
    pub const ALL: [Self; 5] = [
        Self::List,
        Self::Body,
        Self::Arguments,
        Self::Preview,
        Self::Answer,
    ];
}

/// Where the library is.
pub struct Place {
    /// Its folder, as a person would write it.
    pub name: String,
    /// Hints about other tools' prompt folders, shown if the library is empty.
    pub nearby: String,
    pub versions: Versions,
}

/// What follows a task that succeeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AfterTask {
    Stay,
    Save,
    /// Puts the cursor at this offset.
    GoTo(usize),
    SaveRest {
        then_quit: bool,
    },
}

/// What a change on disk did to the open document.
pub enum OutsideChange {
    Reloaded,
    /// The document has a draft, which is now based on an old version.
    Conflict,
}

pub struct Focus {
    pub pane: Pane,
    /// Whether keys go to the body's text.
    pub editing: bool,
    pub zoomed: bool,
    pub has_popup: bool,
    /// Asks the arguments pane to move its cursor to this row.
    pub argument: Option<usize>,
}

pub struct Workspace {
    pub place: Place,
    pub config: Config,
    pub snapshot: Arc<Snapshot>,
    pub time_zone: TimeZone,
    pub list: List,
    pub checks: Checks,
    pub changes: Changes,
    pub usage: Usage,
    /// The open document, and every other one that has a draft, a history or trial values.
    pub documents: BTreeMap<PathBuf, Document>,
    open: Option<PathBuf>,
    pub focus: Focus,
    pub preview: PreviewState,
    pub answers: Answers,
    pub server: Server,
    pub form_texts: FormTexts,
    /// Shown until the next key.
    pub notice: Option<Page>,
    pub clipboard: String,
    /// Set while a task runs. Input waits for it, so keys typed ahead act on its result.
    pub task: Option<AfterTask>,
    /// Input waits while this is set, too.
    pub external_editor_open: bool,
    pub outside_change: Option<OutsideChange>,
    pub effects: Vec<Effect>,
}

impl Workspace {
    /// Starts by asking for the drafts that an earlier workbench left.
    pub fn new(
        place: Place,
        config: Config,
        snapshot: Arc<Snapshot>,
        caller: &Caller,
        time_zone: TimeZone,
    ) -> Self {
        let mut workspace = Self {
            place,
            config,
            snapshot,
            time_zone,
            list: List::default(),
            checks: Checks::default(),
            changes: Changes::default(),
            usage: Usage::default(),
            documents: BTreeMap::new(),
            open: None,
            focus: Focus {
                pane: Pane::List,
                editing: false,
                zoomed: false,
                has_popup: false,
                argument: None,
            },
            preview: PreviewState::new(caller),
            answers: Answers::default(),
            server: Server::default(),
            form_texts: FormTexts::default(),
            notice: None,
            clipboard: String::new(),
            task: None,
            external_editor_open: false,
            outside_change: None,
            effects: Vec::new(),
        };
        for error in mem::take(&mut workspace.config.errors) {
            workspace.notify(error, StyleRole::Error);
        }
        if let Some(folders) = workspace
            .snapshot
            .project_folders()
            .filter(|_| !workspace.snapshot.entries().is_empty())
        {
            workspace.inform(format!("Opened {folders}"));
        }
        workspace.rebuild_list();
        workspace.start(Task::Recover, AfterTask::Stay);
        workspace
    }

    pub fn document(&self) -> Option<&Document> {
        self.documents.get(self.open.as_ref()?)
    }

    pub fn document_mut(&mut self) -> Option<&mut Document> {
        self.documents.get_mut(self.open.as_ref()?)
    }

    /// The opened folder under the list's cursor, or else the first.
    pub fn folder(&self) -> &Folder {
        let selected = self.list.selected().map(|row| row.path.as_path());
        self.snapshot.folder_of(selected.unwrap_or(Path::new("")))
    }

    /// The path under the list's cursor, from the opened folder that holds it.
    pub fn cursor_path(&self) -> &Path {
        let selected = self.list.selected().map(|row| row.path.as_path());
        self.folder()
            .location()
            .local(selected.unwrap_or(Path::new("")))
    }

    pub fn open_path(&self) -> Option<&Path> {
        self.open.as_deref()
    }

    /// The open document's name, or nothing.
    pub fn open_name(&self) -> String {
        self.document().map(Document::name).unwrap_or_default()
    }

    pub fn prompt(&self) -> Option<&Prompt> {
        self.document()?.prompt()
    }

    pub fn drafts(&self) -> impl Iterator<Item = &Document> {
        self.documents.values().filter(|it| it.is_dirty())
    }

    pub fn draft_sources(&self) -> Vec<Source> {
        self.drafts().map(|it| it.source().clone()).collect()
    }

    pub fn caller(&self) -> Caller {
        Caller::new(self.preview.persona, self.preview.groups.iter().cloned())
    }

    pub fn preview_as(&mut self, caller: &Caller) {
        self.preview.persona = caller.persona();
        if caller.persona() == Persona::Authenticated {
            self.preview.groups = caller.groups().to_vec();
        }
    }

    pub fn focus_pane(&mut self, pane: Pane) {
        self.focus.pane = pane;
        self.focus.editing = false;
    }

    pub fn has_focus(&self, pane: Pane) -> bool {
        self.focus.pane == pane && !self.focus.has_popup
    }

    /// How to run a command, for use in a sentence.
    pub fn key(&self, command: Command) -> String {
        self.config.keymap.hint(command)
    }

    /// Adds a line to the notice above the footer.
    pub fn notify(&mut self, text: impl AsRef<str>, role: StyleRole) {
        self.notice.get_or_insert_default().line(text, role);
    }

    pub fn inform(&mut self, text: impl AsRef<str>) {
        self.notify(text, StyleRole::Text);
    }

    pub fn warn(&mut self, text: impl AsRef<str>) {
        self.notify(text, StyleRole::Warning);
    }

    /// Runs `job` on a thread of its own. The component that keeps the handle collects the
    /// results on `Message::Refresh`, and cancels the job by dropping the handle.
    pub fn spawn<T: Send + 'static>(
        &mut self,
        job: impl FnOnce(&Reporter<T>) + Send + 'static,
    ) -> Background<T> {
        let (handle, work) = Background::new(job);
        self.effects.push(Effect::Spawn(work));
        handle
    }

    fn queue(&mut self, job: DiskJob) {
        self.effects.push(Effect::DiskJob(job));
    }

    pub fn store_preferences(&mut self) {
        self.queue(DiskJob::Remember(self.config.preferences.clone()));
    }

    pub fn toggle_mouse(&mut self) {
        let on = !self.config.preferences.mouse;
        self.config.preferences.mouse = on;
        self.effects.push(Effect::Mouse(on));
        self.store_preferences();
        self.inform(match on {
            true => "The mouse is on",
            false => "The mouse is off, so the terminal selects text",
        });
    }

    /// Takes the HTTP server's URL and `require_auth` setting, or `None` once it has stopped.
    pub fn set_server_url_and_auth(&mut self, server: Option<(String, bool)>) {
        (self.server.url, self.server.require_auth) = server.unzip();
        let summary = self.server.public_summary(&self.snapshot);
        match &self.server.url {
            Some(url) => self.notify(format!("Serving {url} · {summary}"), StyleRole::Good),
            None => self.inform("The HTTP server is off"),
        }
    }

    /// Queues draft autosaves, and refreshes the list and the background check.
    pub fn refresh(&mut self) {
        self.follow_name();
        self.autosave();
        self.refresh_list();
        self.refresh_checks();
        self.refresh_changes();
    }

    pub fn reload(&mut self, snapshot: Arc<Snapshot>) {
        if Arc::ptr_eq(&snapshot, &self.snapshot) {
            return;
        }
        self.snapshot = snapshot;
        self.preview.invalidate();
        let before = self
            .document()
            .map(|it| (it.source().clone(), it.is_stale()));
        self.autosave();
        // Don't close a document while the user is typing in it, or the next letters would run as
        // commands.
        let being_typed = self.open.as_ref().filter(|_| self.focus.editing);
        self.documents.retain(|path, document| {
            let saved = Source::find(&self.snapshot, path);
            let keep = saved.is_some() || document.is_dirty() || Some(path) == being_typed;
            document.sync(saved);
            keep
        });
        if let Some((source, was_stale)) = before {
            if self.document().is_none_or(|now| *now.source() != source) {
                self.outside_change = Some(OutsideChange::Reloaded);
            } else if !was_stale && self.document().is_some_and(Document::is_stale) {
                self.outside_change = Some(OutsideChange::Conflict);
            }
        }
        self.rebuild_list();
    }

    fn insert_document(&mut self, mut document: Document) {
        self.form_texts.restore_values(&mut document);
        self.documents
            .insert(document.source().path.clone(), document);
    }
}
