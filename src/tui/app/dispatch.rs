//! What each command does, and what stands in its way.

use super::saving::AfterTask;
use super::{App, Document, Effect, Items, Overlay, Pane, Reading};
use crate::access::Persona;
use crate::format::Field;
use crate::prompt::Syntax;
use crate::tui::command::{Command, Scope};
use crate::tui::theme::StyleRole;
use crate::tui::widget::{Cursor, Editor, Step};
use crate::tui::work::{DiskJob, PreviewMode, Task};

impl App {
    /// Why a command can't run now.
    pub fn obstacle(&self, command: Command) -> Option<String> {
        use Command::*;
        let needs_file = matches!(
            command,
            Save | Edit | Source | Rename | Delete | Revert | Discard | Diff | Find | Complete
        );
        let needs_model = matches!(
            command,
            Arguments | Settings | Messages | Duplicate | ToggleEnabled | Declare | UseTwig
        ) || command.spec().scope == Scope::Items;
        let needs_prompt = matches!(command, Values | Examples | NextText | PreviousText);
        if !(needs_file
            || needs_model
            || needs_prompt
            || matches!(command, Compare | Wire | Client | Yank))
        {
            return match command {
                Starter if !self.list.is_bare() => {
                    Some("The starter is for a library with no prompts".into())
                }
                SaveAll if self.drafts().next().is_none() => Some("There are no drafts".into()),
                HandOff if !self.is_typing() => self.obstacle(Edit),
                _ => None,
            };
        }
        let Some(document) = self.document() else {
            return Some(format!("No prompt is open; {} makes one", self.key(New)));
        };
        if document.is_code() && (needs_file || needs_model) {
            return Some("This prompt is defined in code, so it is read-only here".into());
        }
        if document.prompt().is_none() && (needs_model || needs_prompt) {
            return Some(match document.is_partial() {
                true => "This is a partial, which has only its text".into(),
                false => format!(
                    "Open as text; {} goes back to the body once the file reads as a prompt",
                    self.key(Source)
                ),
            });
        }
        self.obstacle_in(document, command)
    }

    fn obstacle_in(&self, document: &Document, command: Command) -> Option<String> {
        use Command::*;
        let lacks = |field| {
            document
                .lacks(field)
                .map(|reason| format!("Not in this file: {reason}"))
        };
        match command {
            Save if !document.is_dirty() => {
                Some("Nothing to save: the file is as it is here".into())
            }
            Diff | Discard if !document.is_dirty() => {
                Some("There is no draft: the file is as it is here".into())
            }
            Revert if !document.can_revert() => Some("Nothing to undo".into()),
            Edit if !document.has_text() => Some(format!(
                "There is no text to edit; {} adds a message",
                self.key(Messages)
            )),
            Source | Rename if document.is_partial() => {
                Some("This is a partial, which has only its text".into())
            }
            Rename if document.is_dirty() => Some(format!(
                "Save the draft first ({}), or discard it ({})",
                self.key(Save),
                self.key(Discard)
            )),
            Values if document.prompt()?.arguments.is_empty() => Some(format!(
                "This prompt takes no arguments; {} declares one",
                self.key(Arguments)
            )),
            NextText | PreviousText if document.prompt()?.texts().nth(1).is_none() => {
                Some("This prompt has only the one text".into())
            }
            UseTwig if document.syntax() == Syntax::Twig => {
                Some("The syntax is twig already".into())
            }
            Role if self.open_items() != Some(Items::Messages) => {
                Some("Only a message has a role".into())
            }
            UseTwig => lacks(Field::Syntax),
            Declare => lacks(Field::Arguments),
            ToggleEnabled => lacks(Field::Enabled),
            Add | Remove | Raise | Lower | Role => lacks(self.open_items()?.field()),
            _ => None,
        }
    }

    /// Whether a command acts on the overlay that is open, or leaves it be. The rest close it.
    fn suits_overlay(&self, command: Command) -> bool {
        use Command::*;
        let particular = match &self.overlay {
            Some(Overlay::Compare) => matches!(command, Compare | Wire | Persona),
            Some(Overlay::Traffic(_)) => matches!(command, Traffic | Server),
            Some(Overlay::Items(..)) => command == Revert,
            Some(Overlay::Reading(reading)) => {
                matches!(command, Help | Quit) || (command == Yank && reading.copy.is_some())
            }
            Some(Overlay::Form(..)) => command == HandOff,
            _ => false,
        };
        particular
            || matches!(command, Back | Redraw)
            || !matches!(
                command.spec().scope,
                Scope::Browse | Scope::Anywhere | Scope::Editor
            )
    }

    pub(super) fn run(&mut self, command: Command) {
        if !self.suits_overlay(command) {
            let saving_form =
                command == Command::Save && matches!(self.overlay, Some(Overlay::Form(..)));
            if saving_form {
                return self.submit_form(AfterTask::Save);
            }
            self.close_overlay();
        }
        match self.obstacle(command) {
            Some(reason) => self.say(reason, StyleRole::Warning),
            None => self.perform(command),
        }
    }

    fn perform(&mut self, command: Command) {
        use Command::*;
        let reading = matches!(self.overlay, Some(Overlay::Reading(_)));
        match command {
            Help | Quit if reading => self.overlay = None,
            Save => self.save(Default::default(), AfterTask::Stay),
            SaveAll => self.save_all(false),
            Back => self.back(),
            Declare => self.declare_used_arguments(),
            UseTwig => self.use_twig(),
            Palette => self.open_palette(),
            Help => self.open_help(),
            Redraw => self.effects.push(Effect::Redraw),
            Quit => self.quit(),
            HandOff => self.hand_off(),

            Filter | Search => {
                self.focus(Pane::List);
                (self.list.typed, self.list.in_text) = (Editor::default(), command == Search);
                self.overlay = Some(Overlay::Filter);
            }
            Edit => self.edit(),
            Arguments | ArgumentsPane => self.focus(Pane::Arguments),
            Values => self.open_values(),
            Examples => self.open_list(Items::Examples),
            Messages => self.open_list(Items::Messages),
            Settings => self.open_settings(),
            NextText => self.turn_text(1),
            PreviousText => self.turn_text(-1),
            Source => self.with_source(Task::Reopen),
            New => self.open_new_prompt(),
            NewPartial => self.open_new_partial(),
            Duplicate => self.open_duplicate(),
            Rename => self.open_rename(),
            ToggleEnabled => self.toggle_enabled(),
            Delete => self.ask_to_delete(),
            Revert => self.revert(),
            Discard => self.discard(),
            Diff => self.with_source(Task::Diff),
            Persona => self.persona = next_persona(self.persona),
            Groups => self.open_groups(),
            Compare => self.toggle(Overlay::Compare),
            Wire => {
                self.lens = if self.lens == PreviewMode::Wire {
                    PreviewMode::Text
                } else {
                    PreviewMode::Wire
                }
            }
            Client => self.open_clients(),
            Yank => self.yank(),
            Problems => self.open_problems(),
            Server => self.effects.push(Effect::ToggleServer),
            Traffic => self.toggle(Overlay::Traffic(Cursor::default())),
            Connect => self.open_connect(),
            Starter => self.start(Task::Starter, AfterTask::Stay),
            Theme => self.open_themes(),
            Mouse => self.toggle_mouse(),
            Zoom => self.zoomed = !self.zoomed,
            NextPane => self.focus(Pane::ALL[(self.pane as usize + 1) % 4]),
            PreviousPane => self.focus(Pane::ALL[(self.pane as usize + 3) % 4]),
            ListPane => self.focus(Pane::List),
            BodyPane => self.focus(Pane::Body),
            PreviewPane => self.focus(Pane::Preview),

            Add => self.add_item(),
            Remove => self.remove_item(),
            Raise => self.shift_item(-1),
            Lower => self.shift_item(1),
            Role => self.switch_role(),

            Complete => self.complete(),
            Find => self.open_find(),
            Undo => self.with_text(Editor::undo),
            Redo => self.with_text(Editor::redo),
            SelectAll => self.with_text(Editor::select_all),
            Copy | Cut => self.copy_selection(command == Cut),
            Paste => self.paste(&self.clipboard.clone()),
            NewLine => self.new_line(),

            Confirm => self.confirm(),
            NextField => self.advance(1, false),
            PreviousField => self.advance(-1, false),
            Next => self.advance(1, true),
            Previous => self.advance(-1, true),

            Open => self.open_row(),
            Down => self.step(Step::Rows(1)),
            Up => self.step(Step::Rows(-1)),
            PageDown => self.step(Step::Pages(1)),
            PageUp => self.step(Step::Pages(-1)),
            Top => self.step(Step::Top),
            Bottom => self.step(Step::Bottom),
        }
    }

    pub(super) fn focus(&mut self, pane: Pane) {
        self.pane = pane;
        self.editing = false;
    }

    fn toggle(&mut self, overlay: Overlay) {
        self.overlay = self.overlay.is_none().then_some(overlay);
    }

    fn back(&mut self) {
        match &mut self.overlay {
            Some(Overlay::Form(form, _)) if form.dropdown.is_some() => form.dropdown = None,
            Some(Overlay::Filter) => {
                self.list.typed = Editor::default();
                self.overlay = None;
            }
            Some(_) => self.close_overlay(),
            None if self.pane != Pane::List || self.zoomed => {
                self.with_text(Editor::deselect);
                self.focus(Pane::List);
                self.zoomed = false;
            }
            None if self.list.is_filtered() => self.list.typed = Editor::default(),
            None => self.lens = PreviewMode::Text,
        }
    }

    pub(super) fn close_overlay(&mut self) {
        match self.overlay.take() {
            Some(Overlay::Form(form, purpose)) => self.leave_form(form, purpose),
            Some(Overlay::Menu(menu)) => self.leave_menu(*menu),
            _ => {}
        }
    }

    pub(super) fn confirm(&mut self) {
        match &mut self.overlay {
            Some(Overlay::Form(form, _)) if form.dropdown.is_some() => {
                form.choose();
            }
            Some(Overlay::Form(..)) => self.submit_form(AfterTask::Stay),
            Some(Overlay::Menu(_)) => self.pick(),
            Some(Overlay::Completion(completion)) if completion.is_guess => self.new_line(),
            Some(Overlay::Completion(..)) => self.accept_completion(),
            Some(Overlay::Find(..)) => self.find(1),
            _ => self.overlay = None,
        }
    }

    fn advance(&mut self, by: isize, arrow: bool) {
        match &mut self.overlay {
            Some(Overlay::Form(form, _)) => form.advance(by, arrow),
            Some(Overlay::Completion(..)) if by > 0 && !arrow => self.accept_completion(),
            Some(Overlay::Find(..)) => self.find(by),
            _ => self.step(Step::Rows(by)),
        }
    }

    fn open_row(&mut self) {
        match (&self.overlay, self.pane) {
            (Some(Overlay::Traffic(cursor)), _) => self.follow_request(cursor.index),
            (Some(Overlay::Items(..)), _) | (None, Pane::Arguments) => self.open_item(),
            (Some(_), _) => self.overlay = None,
            (None, _) if self.list.is_bare() => self.run(Command::Starter),
            (None, _) => self.run(Command::Edit),
        }
    }

    pub(super) fn step(&mut self, step: Step) {
        let items = self.open_items().map_or(0, |items| self.row_count(items));
        match &mut self.overlay {
            Some(Overlay::Filter) => self.step_pane(Pane::List, step),
            Some(Overlay::Menu(menu)) => menu.picker.step(step),
            Some(Overlay::Completion(completion)) => {
                completion.is_guess = false;
                completion.picker.step(step);
            }
            Some(Overlay::Form(form, _)) => form
                .dropdown
                .iter_mut()
                .for_each(|picker| picker.step(step)),
            Some(Overlay::Question(question)) => question.pager.step(step),
            Some(Overlay::Reading(reading)) => reading.pager.step(step),
            Some(Overlay::Items(_, cursor)) => cursor.step(step, items),
            Some(Overlay::Traffic(cursor)) => cursor.step(step, self.traffic.requests.len()),
            Some(Overlay::Compare) => self.step_pane(Pane::Preview, step),
            Some(Overlay::Find(..)) => {}
            None => self.step_pane(self.pane, step),
        }
    }

    pub(super) fn step_pane(&mut self, pane: Pane, step: Step) {
        match pane {
            Pane::List => {
                self.list.cursor.step(step, self.list.len());
                self.open_selected();
            }
            Pane::Body => self
                .document()
                .into_iter()
                .for_each(|document| document.editor.scroll(step)),
            Pane::Arguments => self.arguments.step(step, self.row_count(Items::Arguments)),
            Pane::Preview => self
                .preview
                .iter()
                .flat_map(|preview| &preview.columns)
                .for_each(|column| column.pager.step(step)),
        }
    }

    fn yank(&mut self) {
        match (&self.overlay, self.preview_request()) {
            (
                Some(Overlay::Reading(Reading {
                    copy: Some(text), ..
                })),
                _,
            ) => self.copy(text.clone()),
            (_, Some(request)) => self.start(Task::Copy(request), AfterTask::Stay),
            (_, None) => {}
        }
    }

    fn toggle_mouse(&mut self) {
        let on = !self.config.preferences.mouse;
        self.config.preferences.mouse = on;
        self.effects.push(Effect::Mouse(on));
        self.chore(DiskJob::Remember(self.config.preferences.clone()));
        self.say(
            if on {
                "The mouse is on"
            } else {
                "The mouse is off, so the terminal selects text"
            },
            StyleRole::Text,
        );
    }

    /// Opens the prompt that a request asked for, as the caller who asked.
    fn follow_request(&mut self, row: usize) {
        let Some(request) = self.traffic.requests.iter().rev().nth(row).cloned() else {
            return;
        };
        let entries = self.snapshot.entries();
        let entry = entries
            .iter()
            .find(|entry| Some(entry.name.as_str()) == request.prompt.as_deref());
        match (entry.map(|entry| entry.path.clone()), &request.prompt) {
            (Some(path), _) => self.select(&path),
            (None, Some(name)) => {
                return self.say(
                    format!("There is no prompt called {name}"),
                    StyleRole::Warning,
                );
            }
            (None, None) => {}
        }
        self.become_caller(&request.client.caller);
        self.overlay = None;
    }
}

fn next_persona(persona: Persona) -> Persona {
    match persona {
        Persona::Admin => Persona::Public,
        Persona::Public => Persona::Authenticated,
        Persona::Authenticated => Persona::Admin,
    }
}
