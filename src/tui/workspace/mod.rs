//! The state that panes and popups share: the library, the open documents and the previewed caller.

mod availability;
mod document;
mod editing;
mod form_text;
mod list;
mod preview_state;
mod previewing;
mod saving;
mod server;

use std::collections::BTreeMap;
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::tz::TimeZone;

pub use self::document::Document;
pub use self::editing::find_all;
pub use self::form_text::{FormText, FormTexts};
use self::list::List;
use self::preview_state::PreviewState;
use self::server::Server;
use super::background::{Background, Reporter};
use super::command::Command;
use super::config::Config;
use super::event::Effect;
use super::source::Source;
use super::theme::StyleRole;
use super::widget::Page;
use super::work::{DiskJob, Job, Matches, Task};
use crate::access::{Caller, Persona};
use crate::prompt::Prompt;
use crate::registry::{Folder, Snapshot};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pane {
    List,
    Body,
    Arguments,
    Preview,
}

impl Pane {
    pub const ALL: [Self; 4] = [Self::List, Self::Body, Self::Arguments, Self::Preview];
}

/// Where the library is.
pub struct Place {
    /// Its folder, as a person would write it.
    pub name: String,
    /// Lines that point to other tools' prompts, shown if the library has none.
    pub nearby: String,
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
    /// The open document, and every other one that has a draft, a history or trial values.
    pub documents: BTreeMap<PathBuf, Document>,
    open: Option<PathBuf>,
    pub focus: Focus,
    pub preview: PreviewState,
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

    /// The folder of the open document, or else the first.
    pub fn folder(&self) -> &Folder {
        self.snapshot
            .folder_of(self.open_path().unwrap_or(Path::new("")))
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
    pub fn set_server(&mut self, server: Option<(String, bool)>) {
        (self.server.url, self.server.require_auth) = server.unzip();
        let summary = self.server.public_summary(&self.snapshot);
        match &self.server.url {
            Some(url) => self.notify(format!("Serving {url} · {summary}"), StyleRole::Good),
            None => self.inform("The HTTP server is off"),
        }
    }

    /// Queues draft autosaves and refreshes the list filter.
    pub fn refresh(&mut self) {
        self.autosave();
        if !self.list.is_outdated() {
            return;
        }
        let query = self.list.query();
        if query.text.is_empty() {
            self.show_matches(Matches {
                query,
                places: None,
            });
        } else if self.list.requested.as_ref() != Some(&query) {
            self.list.requested = Some(query.clone());
            let job = Job::Filter(query, self.draft_sources(), self.snapshot.clone());
            self.effects.push(Effect::Job(job));
        }
    }

    pub fn show_matches(&mut self, matches: Matches) {
        if matches.query != self.list.query() {
            return;
        }
        self.list.show(matches, self.open.as_deref());
        // A prompt that is in use stays open, even if a change on disk stops it matching.
        let in_use = self.focus.editing || self.focus.has_popup;
        let is_hidden = |path| self.list.is_filtered() && self.list.position(path).is_none();
        match &self.open {
            Some(path) if in_use && is_hidden(path) => self.select(&path.clone()),
            _ => self.open_selected(),
        }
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
        // Closing the document under a typist would turn the next letters into commands.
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

    fn rebuild_list(&mut self) {
        let unsaved = self.documents.values().filter(|it| it.saved().is_none());
        let rows = unsaved.map(|document| (document.source().path.clone(), document.name()));
        self.list.fill(&self.snapshot, rows);
        self.refresh();
    }

    /// Opens the file at `path`, clearing a filter that hides it.
    pub fn select(&mut self, path: &Path) {
        if self.list.is_outdated() || self.list.position(path).is_none() {
            self.list.clear_filter();
            let query = self.list.query();
            self.list.show(
                Matches {
                    query,
                    places: None,
                },
                None,
            );
        }
        self.list.cursor.index = self.list.position(path).unwrap_or(self.list.cursor.index);
        self.open_selected();
    }

    /// Opens the file under the list's cursor.
    pub fn open_selected(&mut self) {
        let row = self.list.row(self.list.cursor.index);
        let path = row.map(|row| row.path().to_owned());
        if path != self.open {
            self.autosave();
            self.documents.retain(|_, it| it.touched || it.is_dirty());
            self.focus.argument = Some(0);
            self.focus.editing = false;
            self.open = path;
        }
        if self.document().is_none()
            && let Some(path) = &self.open
            && let Some(saved) = Source::find(&self.snapshot, path)
        {
            self.insert_document(Document::new(saved.clone(), Some(saved)));
        }
        self.show_search_match();
    }

    fn insert_document(&mut self, mut document: Document) {
        self.form_texts.restore_values(&mut document);
        self.documents
            .insert(document.source().path.clone(), document);
    }
}
