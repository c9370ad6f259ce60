//! The workbench's state, and `update`, which turns an event into effects and does no I/O.

mod completion;
mod dispatch;
mod document;
mod editing;
mod event;
mod forms;
mod input;
mod items;
mod list;
mod menus;
mod mouse;
mod overlay;
mod previewing;
mod saving;

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::tz::TimeZone;
use ratatui::layout::Rect;

pub use self::document::Document;
pub use self::editing::matches_in;
pub use self::event::{Effect, Event, Input};
use self::forms::Purpose;
pub use self::items::Items;
use self::list::List;
pub use self::menus::{Menu, Pick};
pub use self::overlay::{Overlay, Question, Reading};
use self::saving::AfterTask;
use super::command::Command;
use super::config::Config;
use super::source::Source;
use super::theme::StyleRole;
use super::widget::{Cursor, Form, Page};
use super::work::{DiskJob, Job, Matches, Preview, PreviewMode, Query, Request, Task};
use crate::access::{Caller, Persona};
use crate::prompt::Prompt;
use crate::registry::Snapshot;
use crate::state::activity::Traffic;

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

/// Where things were last drawn, for the mouse.
#[derive(Clone, Copy, Default)]
pub struct Regions {
    pub panes: [Rect; 4],
    pub personas: [Rect; 3],
    pub dialog: Rect,
}

/// Where the library is.
pub struct Place {
    /// Its folder, as a person would write it.
    pub name: String,
    /// Lines that point to other tools' prompts, for when it has none.
    pub nearby: String,
}

pub struct App {
    pub place: Place,
    pub config: Config,
    pub snapshot: Arc<Snapshot>,
    /// For the times of requests.
    pub zone: TimeZone,
    pub list: List,
    /// The open document, and every other that has something to come back to.
    pub documents: BTreeMap<PathBuf, Document>,
    open: Option<PathBuf>,
    pub pane: Pane,
    /// Whether keys go to the body's text.
    pub editing: bool,
    pub zoomed: bool,
    pub arguments: Cursor,
    pub overlay: Option<Overlay>,
    /// A form that was left before it could take effect, to come back with its text.
    parked: Option<(Box<Form>, Purpose)>,
    pub persona: Persona,
    pub groups: Vec<String>,
    pub lens: PreviewMode,
    pub preview: Option<Box<Preview>>,
    /// Whether the preview on the screen is noticeably behind.
    pub slow: bool,
    pub url: Option<String>,
    /// As the running HTTP server has it, whatever the settings have said since.
    require_auth: Option<bool>,
    pub traffic: Traffic,
    /// Shown until the next key.
    pub notice: Option<Page>,
    pub regions: Cell<Regions>,
    clipboard: String,
    requested: Option<Request>,
    /// How many previews have been asked for.
    serial: u64,
    queried: Option<Query>,
    /// Set while a task runs. Input waits for it, so keys typed ahead act on its result.
    task: Option<AfterTask>,
    /// Set while the user's own editor is open. Input waits for that too.
    lent: bool,
    waiting: VecDeque<Input>,
    effects: Vec<Effect>,
}

impl App {
    /// Starts by asking for the drafts that were left behind.
    pub fn new(
        place: Place,
        config: Config,
        snapshot: Arc<Snapshot>,
        caller: &Caller,
        zone: TimeZone,
    ) -> Self {
        let mut app = Self {
            place,
            config,
            snapshot,
            zone,
            list: List::default(),
            documents: BTreeMap::new(),
            open: None,
            pane: Pane::List,
            editing: false,
            zoomed: false,
            arguments: Cursor::default(),
            overlay: None,
            parked: None,
            persona: caller.persona(),
            groups: caller.groups().to_vec(),
            lens: PreviewMode::default(),
            preview: None,
            slow: false,
            url: None,
            require_auth: None,
            traffic: Traffic::default(),
            notice: None,
            regions: Cell::default(),
            clipboard: String::new(),
            requested: None,
            serial: 0,
            queried: None,
            task: None,
            lent: false,
            waiting: VecDeque::new(),
            effects: Vec::new(),
        };
        for complaint in mem::take(&mut app.config.complaints) {
            app.say(complaint, StyleRole::Error);
        }
        app.refill();
        app.start(Task::Recover, AfterTask::Stay);
        app
    }

    pub fn update(&mut self, event: Event) -> Vec<Effect> {
        match event {
            Event::Input(input) => self.waiting.push_back(input),
            Event::Resized => {}
            // A task's own writes would look like someone else's. It ends with a newer snapshot.
            Event::Library(_) if self.task.is_some() => {}
            Event::Library(snapshot) => self.reload(snapshot),
            Event::Previewed(preview) => self.show_preview(preview),
            Event::Slow => self.slow = true,
            Event::Filtered(matches) => self.show_matches(matches),
            Event::Checked(findings) => self.list_problems(findings),
            Event::Done(outcome, snapshot) => self.finish(outcome, snapshot),
            Event::Edited(text) => {
                self.lent = false;
                text.iter().for_each(|text| self.take_edited(text));
            }
            Event::Serving { url, require_auth } => self.announce_server(Some((url, require_auth))),
            Event::NotServing => self.announce_server(None),
            Event::Traffic(traffic) => self.show_traffic(traffic),
            Event::Failed(message) => self.say(message, StyleRole::Error),
        }
        self.settle();
        while let Some(input) = self.next_input() {
            self.input(input);
            self.settle();
        }
        self.request_preview();
        mem::take(&mut self.effects)
    }

    pub fn document(&self) -> Option<&Document> {
        self.documents.get(self.open.as_ref()?)
    }

    /// The open document, if it is a prompt.
    pub fn open_prompt(&self) -> Option<(&Document, &Prompt)> {
        let document = self.document()?;
        Some((document, document.prompt()?))
    }

    fn document_mut(&mut self) -> Option<&mut Document> {
        self.documents.get_mut(self.open.as_ref()?)
    }

    pub fn drafts(&self) -> impl Iterator<Item = &Document> {
        self.documents
            .values()
            .filter(|document| document.is_dirty())
    }

    fn draft_sources(&self) -> Vec<Source> {
        self.drafts()
            .map(|document| document.source().clone())
            .collect()
    }

    pub fn caller(&self) -> Caller {
        Caller::new(self.persona, self.groups.iter().cloned())
    }

    fn become_caller(&mut self, caller: &Caller) {
        self.persona = caller.persona();
        if self.persona == Persona::Authenticated {
            self.groups = caller.groups().to_vec();
        }
    }

    /// How to run a command, for use in a sentence.
    pub fn key(&self, command: Command) -> String {
        self.config.keymap.hint(command)
    }

    fn say(&mut self, text: impl AsRef<str>, ink: StyleRole) {
        self.notice.get_or_insert_default().line(text, ink);
    }

    fn chore(&mut self, chore: DiskJob) {
        self.effects.push(Effect::DiskJob(chore));
    }

    fn start(&mut self, task: Task, sequel: AfterTask) {
        self.stash();
        self.task = Some(sequel);
        self.chore(DiskJob::Task(Box::new(task)));
    }

    /// Brings what follows from the state into line with it.
    fn settle(&mut self) {
        self.stash();
        let query = self.list.query();
        if self.list.is_behind() && query.text.is_empty() {
            self.show_matches(Matches {
                query,
                places: None,
            });
        } else if self.list.is_behind() && self.queried.as_ref() != Some(&query) {
            self.queried = Some(query.clone());
            self.effects.push(Effect::Job(Job::Filter(
                query,
                self.draft_sources(),
                self.snapshot.clone(),
            )));
        }
    }

    /// Has the state folder hold each draft as it is now, and no draft that is gone.
    fn stash(&mut self) {
        for (path, document) in &mut self.documents {
            let draft = document.is_dirty().then(|| document.source());
            if draft != document.stashed.as_ref() {
                document.stashed = draft.cloned();
                self.effects.push(Effect::DiskJob(DiskJob::Stash(
                    path.clone(),
                    document.stashed.clone(),
                )));
            }
        }
    }

    fn show_matches(&mut self, matches: Matches) {
        if matches.query == self.list.query() {
            self.queried = None;
            self.list.show(matches, self.open.as_deref());
            // A change on disk may take a prompt out of the matches, but not from under the keys.
            let in_use = self.editing || !matches!(self.overlay, None | Some(Overlay::Filter));
            match self
                .open
                .clone()
                .filter(|path| in_use && self.list.position(path).is_none())
            {
                Some(path) if self.list.is_filtered() => self.select(&path),
                _ => self.open_selected(),
            }
        }
    }

    fn reload(&mut self, snapshot: Arc<Snapshot>) {
        if Arc::ptr_eq(&snapshot, &self.snapshot) {
            return;
        }
        self.snapshot = snapshot;
        self.requested = None;
        let before = self
            .document()
            .map(|document| (document.source().clone(), document.is_stale()));
        self.stash();
        self.documents.retain(|path, document| {
            let saved = Source::find(&self.snapshot, path);
            let keep = saved.is_some() || document.is_dirty();
            document.sync(saved);
            keep
        });
        if let Some((source, was_stale)) = before {
            self.meet_outside_change(&source, was_stale);
        }
        self.refill();
    }

    fn refill(&mut self) {
        let unsaved = self
            .documents
            .values()
            .filter(|document| document.saved().is_none());
        let rows = unsaved.map(|document| (document.source().path.clone(), document.name()));
        self.list.fill(&self.snapshot, rows);
        self.settle();
    }

    /// Opens the file at `path`, dropping a filter that hides it.
    fn select(&mut self, path: &Path) {
        if self.list.is_behind() || self.list.position(path).is_none() {
            self.list.typed = Default::default();
            self.list.show(
                Matches {
                    query: self.list.query(),
                    places: None,
                },
                None,
            );
        }
        self.list.cursor.index = self.list.position(path).unwrap_or(self.list.cursor.index);
        self.open_selected();
    }

    fn open_selected(&mut self) {
        let path = self
            .list
            .row(self.list.cursor.index)
            .map(|row| row.path().to_owned());
        if path != self.open {
            self.stash();
            self.documents
                .retain(|_, document| document.touched || document.is_dirty());
            self.arguments = Cursor::default();
            self.editing = false;
            self.open = path;
        }
        if let Some(path) = self
            .open
            .clone()
            .filter(|path| !self.documents.contains_key(path))
            && let Some(saved) = Source::find(&self.snapshot, &path)
        {
            self.documents
                .insert(path, Document::new(saved.clone(), Some(saved)));
        }
        self.show_search_match();
    }

    /// How many prompts an anonymous caller gets, of all that there are.
    pub fn reach(&self) -> String {
        let all = self.snapshot.entries().len();
        if self
            .require_auth
            .unwrap_or(self.snapshot.settings().server.require_auth)
        {
            return format!("anonymous callers get 401, and see 0 of {all}");
        }
        let public = self.snapshot.list(&Caller::public()).count();
        format!("public sees {public} of {all}")
    }

    fn announce_server(&mut self, server: Option<(String, bool)>) {
        (self.url, self.require_auth) = server.unzip();
        match &self.url {
            Some(url) => self.say(format!("Serving {url} · {}", self.reach()), StyleRole::Good),
            None => self.say("The HTTP server is off", StyleRole::Text),
        }
    }

    /// The newest request is the top row. A cursor below it stays with its request.
    fn show_traffic(&mut self, traffic: Traffic) {
        if let Some(Overlay::Traffic(cursor)) = &mut self.overlay
            && cursor.index > 0
        {
            let selected = self.traffic.requests.iter().rev().nth(cursor.index);
            cursor.index = traffic
                .requests
                .iter()
                .rev()
                .position(|request| Some(request) == selected)
                .unwrap_or(0);
        }
        self.traffic = traffic;
    }
}
