//! Routes events to the workspace, the panes and the popup. `update` does no I/O: it returns effects.

mod commands;
mod input;
mod tasks;
mod text;

use std::cell::Cell;
use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use jiff::tz::TimeZone;
use ratatui::layout::Rect;

use super::command::Command;
use super::component::{Component, Message, Response};
use super::config::Config;
pub use super::event::{Effect, Event, Input};
use super::panes;
use super::theme::StyleRole;
use super::work::Task;
pub use super::workspace::Place;
use super::workspace::{AfterTask, OutsideChange, Pane, Workspace};
use crate::access::Caller;
use crate::registry::Snapshot;

/// Where things were last drawn, for the mouse.
#[derive(Clone, Copy, Default)]
pub struct Regions {
    pub panes: [Rect; Pane::ALL.len()],
    pub personas: [Rect; 3],
    pub popup: Rect,
}

pub struct App {
    pub workspace: Workspace,
    /// In the order of [`Pane::ALL`].
    pub panes: [Box<dyn Component>; Pane::ALL.len()],
    pub popup: Option<Box<dyn Component>>,
    pub regions: Cell<Regions>,
    /// Input that is waiting for background work whose result it may need.
    queued: VecDeque<Input>,
    /// Whether the last key was a shortcut in the middle of typing, so that more text may follow.
    mid_typing: bool,
}

impl App {
    pub fn new(
        place: Place,
        config: Config,
        snapshot: Arc<Snapshot>,
        caller: &Caller,
        time_zone: TimeZone,
    ) -> Self {
        Self {
            workspace: Workspace::new(place, config, snapshot, caller, time_zone),
            panes: Pane::ALL.map(panes::create),
            popup: None,
            regions: Cell::default(),
            queued: VecDeque::new(),
            mid_typing: false,
        }
    }

    pub fn update(&mut self, event: Event) -> Vec<Effect> {
        let workspace = &mut self.workspace;
        match event {
            Event::Input(input) => self.queued.push_back(input),
            Event::Resized | Event::Wake => {}
            // Ignore reloads during a task, whose own writes would look like outside changes. The
            // task returns a newer snapshot.
            Event::Library(_) if workspace.task.is_some() => {}
            Event::Library(snapshot) => workspace.reload(snapshot),
            Event::Previewed(preview) => workspace.show_preview(preview),
            Event::Slow => workspace.preview.is_late = true,
            Event::Filtered(matches) => workspace.show_matches(matches),
            Event::Done(outcome, snapshot) => self.finish_task(outcome, snapshot),
            Event::Edited(text) => self.finish_external_edit(text),
            Event::Serving { url, require_auth } => {
                workspace.set_server_url_and_auth(Some((url, require_auth)))
            }
            Event::NotServing => workspace.set_server_url_and_auth(None),
            Event::Traffic(traffic) => workspace.server.traffic = traffic,
            Event::Usage(usage) => {
                workspace.usage = usage;
                workspace.sort_table();
            }
            Event::Failed(message) => workspace.notify(message, StyleRole::Error),
        }
        self.refresh();
        while let Some(input) = self.next_input() {
            self.input(input);
            self.refresh();
        }
        self.workspace.request_preview();
        mem::take(&mut self.workspace.effects)
    }

    pub fn is_blank(&self) -> bool {
        self.workspace.is_preview_missing()
    }

    /// Whether a preview is on its way, and is not yet marked as late.
    pub fn awaits_preview(&self) -> bool {
        self.workspace.preview.is_pending() && !self.workspace.preview.is_late
    }

    pub fn is_typing(&self) -> bool {
        self.active().keys(&self.workspace).is_typing()
    }

    /// The popup, or else the focused pane.
    pub fn active(&self) -> &dyn Component {
        let pane = &self.panes[self.workspace.focus.pane as usize];
        self.popup.as_ref().unwrap_or(pane).as_ref()
    }

    fn active_mut(&mut self) -> (&mut dyn Component, &mut Workspace) {
        let pane = &mut self.panes[self.workspace.focus.pane as usize];
        (
            self.popup.as_mut().unwrap_or(pane).as_mut(),
            &mut self.workspace,
        )
    }

    /// Sends a message to the active component, and returns whether that handled it.
    fn send(&mut self, message: Message) -> bool {
        let (component, workspace) = self.active_mut();
        match (component.handle(message, workspace), message) {
            (Response::KeepOpen, Message::Command(command)) => self.run_default(command),
            (response, _) => return self.apply(response),
        }
        true
    }

    fn send_to(&mut self, pane: Pane, message: Message) {
        let response = self.panes[pane as usize].handle(message, &mut self.workspace);
        self.apply(response);
    }

    fn broadcast(&mut self, message: Message) {
        for pane in Pane::ALL {
            self.send_to(pane, message);
        }
        if self.popup.is_some() {
            self.send(message);
        }
    }

    fn apply(&mut self, response: Response) -> bool {
        match response {
            Response::Ignored => return false,
            Response::Handled | Response::KeepOpen => {}
            Response::Close => self.set_popup(None),
            Response::CloseAndPass(key) => {
                self.set_popup(None);
                self.press(key);
            }
            Response::Run(command) => {
                self.set_popup(None);
                self.run(command);
            }
            Response::Open(popup) => self.set_popup(Some(popup)),
        }
        true
    }

    fn set_popup(&mut self, popup: Option<Box<dyn Component>>) {
        self.workspace.focus.has_popup = popup.is_some();
        self.popup = popup;
    }

    /// Closes the popup, or whatever the focused pane has open, such as its find bar.
    fn dismiss(&mut self) {
        self.send(Message::Dismissed);
        self.set_popup(None);
    }

    fn open(&mut self, popup: impl Component + 'static) {
        self.dismiss();
        self.apply(Response::open(popup));
    }

    fn refresh(&mut self) {
        match self.workspace.outside_change.take() {
            Some(OutsideChange::Reloaded) => self.broadcast(Message::FileChanged),
            Some(OutsideChange::Conflict) => self.report_conflict(),
            None => {}
        }
        self.workspace.refresh();
        self.broadcast(Message::Refresh);
    }

    /// Asks what to do about a draft whose file changed, unless that would interrupt the user.
    fn report_conflict(&mut self) {
        let is_typing = self.is_typing();
        let workspace = &mut self.workspace;
        if is_typing || self.popup.is_some() || workspace.task.is_some() {
            let key = workspace.key(Command::Save);
            workspace.warn(format!(
                "The file changed on disk. Your draft is safe; {key} shows the diff and asks"
            ));
        } else {
            workspace.start_on_open(Task::Diff, AfterTask::Stay);
        }
    }
}
