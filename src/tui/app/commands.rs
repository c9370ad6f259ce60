//! What each command does when the active pane or popup doesn't handle it.

use super::App;
use crate::tui::command::Command::{self, *};
use crate::tui::command::Scope;
use crate::tui::component::Message;
use crate::tui::event::Effect;
use crate::tui::panes::items::{ItemKind, ItemList};
use crate::tui::popups::{self, forms};
use crate::tui::widget::Editor;
use crate::tui::work::{Coverage, PreviewMode, Task};
use crate::tui::workspace::{AfterTask, Pane};

impl App {
    pub(super) fn run(&mut self, command: Command) {
        if self.send(Message::Command(command)) {
            return;
        }
        let is_global = Scope::GLOBAL.contains(&command.spec().scope);
        if is_global && !matches!(command, Back | Redraw) {
            self.dismiss();
        }
        self.run_default(command);
    }

    pub(super) fn run_default(&mut self, command: Command) {
        match self.why_unavailable(command) {
            Some(reason) => self.workspace.warn(reason),
            None => self.perform(command),
        }
    }

    pub fn why_unavailable(&self, command: Command) -> Option<String> {
        match command {
            // In a form this edits the field, whatever the open file is.
            HandOff if self.popup.is_some() => None,
            _ => self.workspace.why_unavailable(command),
        }
    }

    fn perform(&mut self, command: Command) {
        let workspace = &mut self.workspace;
        let popup = match command {
            Palette => popups::palette::open(workspace),
            Help => popups::help::open(workspace),
            Values => forms::values::open(workspace),
            Settings => forms::settings::open(workspace),
            New => forms::naming::new_prompt(workspace),
            NewPartial => forms::files::new_partial(workspace),
            NewFile => popups::new_file::open(workspace),
            Duplicate => forms::naming::duplicate(workspace),
            Rename => forms::naming::rename(workspace),
            Examples => ItemList::open(ItemKind::Examples, workspace),
            Messages => ItemList::open(ItemKind::Messages, workspace),
            Models => popups::models::open(workspace),
            Groups => popups::groups::open(workspace),
            Compare => popups::compare::open(workspace),
            Client => popups::clients::preview_in_client(workspace),
            Connect => popups::clients::connect(workspace),
            Problems => popups::problems::open(),
            Traffic => popups::traffic::open(),
            History => popups::history::open(workspace),
            Review => popups::review::open(workspace),
            Diff if workspace.document().is_some_and(|it| !it.is_dirty()) => {
                popups::review::open_for_file(workspace)
            }
            Theme => popups::themes::open(workspace),
            _ => return self.perform_action(command),
        };
        self.apply(popup);
    }

    fn perform_action(&mut self, command: Command) {
        let workspace = &mut self.workspace;
        let (pane, count) = (
            workspace.focus.pane as usize,
            Pane::ALL.len() - usize::from(workspace.run().is_none()),
        );
        match command {
            Save => workspace.save(Default::default(), AfterTask::Stay),
            SaveAll => workspace.save_all(false),
            Discard => self.ask_to_discard(),
            Delete => self.ask_to_delete(),
            Quit => self.ask_to_quit(),
            Diff => workspace.start_on_open(Task::Diff, AfterTask::Stay),
            Source => workspace.start_on_open(Task::Reopen, AfterTask::Stay),
            ApiKeys => workspace.start(Task::ListKeys, AfterTask::Stay),
            Starter => workspace.start(Task::Starter, AfterTask::Stay),

            Edit => workspace.start_editing(),
            Declare => workspace.declare_used_arguments(),
            UseTwig => workspace.use_twig(),
            ToggleEnabled => workspace.toggle_enabled(),
            Revert => workspace.revert(),
            NextText => workspace.show_next_text(1),
            PreviousText => workspace.show_next_text(-1),
            HandOff => self.open_external_editor(),

            Persona => workspace.preview.next_persona(),
            Wire => workspace.preview.toggle_wire(),
            FoldValues => workspace.toggle_folds(),
            NextPiece | PreviousPiece => {
                workspace.focus_pane(Pane::Preview);
                self.send(Message::Command(command));
            }
            Yank => workspace.copy_preview(),
            Server => workspace.effects.push(Effect::ToggleServer),
            Run => workspace.start_run(Coverage::Preview),
            RunExamples => workspace.start_run(Coverage::AllExamples),
            Redraw => workspace.effects.push(Effect::Redraw),
            Mouse => workspace.toggle_mouse(),

            Back => self.back(),
            Open if self.popup.is_some() => self.dismiss(),
            Open if workspace.list.is_library_empty() => self.run(Starter),
            Open => self.run(Edit),
            Zoom => workspace.focus.zoomed = !workspace.focus.zoomed,
            SortNext => workspace.sort_by(workspace.list.sort.by_next_column()),
            SortReverse => workspace.sort_by(workspace.list.sort.reversed()),
            FoldAll | UnfoldAll => workspace.fold_all(command == UnfoldAll),
            NextPane => workspace.focus_pane(Pane::ALL[(pane + 1) % count]),
            PreviousPane => workspace.focus_pane(Pane::ALL[(pane + count - 1) % count]),
            ListPane => workspace.focus_pane(Pane::List),
            BodyPane => workspace.focus_pane(Pane::Body),
            Arguments | ArgumentsPane => workspace.focus_pane(Pane::Arguments),
            PreviewPane => workspace.focus_pane(Pane::Preview),
            AnswerPane => workspace.focus_pane(Pane::Answer),
            Filter | Search => self.send_to(Pane::List, Message::Command(command)),
            Complete | Find => {
                workspace.start_editing();
                self.send(Message::Command(command));
            }

            Undo => self.with_editor(Editor::undo),
            Redo => self.with_editor(Editor::redo),
            SelectAll => self.with_editor(Editor::select_all),
            Paste => self.paste(&self.workspace.clipboard.clone()),
            NewLine => self.run(Confirm),
            Copy => self.copy_selection(false),
            Cut => self.copy_selection(true),
            // The rest mean something only to the component that handles them.
            _ => {}
        }
    }

    /// Handles Esc by closing the first of these that applies: a popup, a run, the focus and zoom,
    /// a jump, the filter, the answers, and the preview's mode.
    fn back(&mut self) {
        let workspace = &mut self.workspace;
        if self.popup.is_some() {
            self.dismiss();
        } else if !workspace.focus.editing && workspace.stop_run() {
            workspace.inform("Stopped");
        } else if workspace.focus.pane != Pane::List || workspace.focus.zoomed {
            workspace.with_document(|document| document.editor.deselect());
            workspace.focus_pane(Pane::List);
            workspace.focus.zoomed = false;
        } else if let Some(path) = workspace.jump_origin() {
            workspace.select(&path);
        } else if workspace.list.is_filtered() {
            workspace.list.clear_filter();
        } else if !workspace.close_run() {
            workspace.preview.mode = PreviewMode::Text;
        }
    }
}
