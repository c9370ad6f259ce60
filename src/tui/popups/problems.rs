//! The list of what `cuedeck check` would find if every draft were saved.

use std::mem;

use super::menu::Menu;
use crate::diagnostic::{Diagnostic, Step};
use crate::prompt::Slot;
use crate::tui::command::Command;
use crate::tui::component::{Message, Response};
use crate::tui::event::Effect;
use crate::tui::widget::{Choice, Page, Picker};
use crate::tui::work::{Task, describe, severity_style};
use crate::tui::workspace::{AfterTask, Pane, Workspace};

/// How many findings there are, once the background check has ended.
struct Problems(Option<usize>);

pub fn open() -> Response {
    Problems(None).open(Vec::new())
}

fn choice(finding: Diagnostic) -> Choice<Diagnostic> {
    Choice {
        label: format!("{}:{}", finding.file.display(), finding.line_and_column().0),
        role: severity_style(finding.severity),
        detail: finding.message.clone(),
        tag: finding.severity.to_string(),
        value: finding,
    }
}

impl Menu for Problems {
    type Value = Diagnostic;

    fn title(&self) -> String {
        (self.0).map_or("Problems".to_owned(), |count| format!("Problems · {count}"))
    }

    /// Puts the cursor on the finding: in a text, on an argument, or else in the file's own text.
    fn pick(&mut self, finding: &Diagnostic, workspace: &mut Workspace) -> Response {
        if !workspace.list.contains(&finding.file) {
            workspace.external_editor_open = true;
            workspace
                .effects
                .push(Effect::EditFile(finding.file.clone()));
            return Response::Close;
        }
        workspace.select(&finding.file);
        workspace.notify(&finding.message, severity_style(finding.severity));
        let Some(document) = workspace.document_mut().filter(|it| !it.is_code()) else {
            return Response::Close;
        };
        match (Slot::of(&finding.field), finding.field.0.as_slice()) {
            _ if document.prompt().is_none() => {}
            (Some(slot), _) if slot == document.slot() => {}
            (Some(slot), _) => document.show(slot),
            (_, [Step::Key(key), Step::Index(index), ..]) if key == "arguments" => {
                workspace.focus_pane(Pane::Arguments);
                workspace.focus.argument = Some(*index);
                return Response::Close;
            }
            _ => {
                let at = finding.position.as_ref().map_or(0, |it| it.span.start);
                workspace.start_on_open(Task::Reopen, AfterTask::GoTo(at));
                return Response::Close;
            }
        }
        let at = document.range_of(finding).map_or(0, |range| range.start);
        document.editor.select(at..at);
        Response::Run(Command::Edit)
    }

    fn handle(
        &mut self,
        _: Message,
        picker: &mut Picker<Diagnostic>,
        workspace: &mut Workspace,
    ) -> Response {
        if self.0.is_none() && workspace.checks.is_current() {
            let findings = workspace.checks.report.most_severe_first();
            self.0 = Some(findings.len());
            let query = mem::take(&mut picker.query);
            *picker = Picker::new(findings.into_iter().map(choice).collect());
            picker.query = query;
            picker.narrow();
        }
        Response::Ignored
    }

    fn is_loading(&self) -> bool {
        self.0.is_none()
    }

    fn text_when_empty(&self) -> &'static str {
        match self.0 {
            None => "Checking…",
            Some(0) => "No problems: every file loads and every example passes",
            Some(_) => "Nothing matches",
        }
    }

    fn explain(&self, finding: &Diagnostic) -> Page {
        let mut page = Page::default();
        describe(&mut page, finding);
        page
    }
}
