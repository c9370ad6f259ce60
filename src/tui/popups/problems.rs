//! The list of what `cuedeck check` would find if every draft were saved.

use std::cmp::Reverse;
use std::mem;
use std::sync::Arc;

use super::menu::Menu;
use crate::check;
use crate::diagnostic::{Diagnostic, Step};
use crate::prompt::Slot;
use crate::registry::Snapshot;
use crate::tui::background::Background;
use crate::tui::command::Command;
use crate::tui::component::{Message, Response};
use crate::tui::event::Effect;
use crate::tui::source::Source;
use crate::tui::widget::{Choice, Page, Picker};
use crate::tui::work::{Task, describe, severity_style};
use crate::tui::workspace::{AfterTask, Pane, Workspace};

enum Problems {
    Checking(Background<Vec<Diagnostic>>),
    Found(usize),
}

pub fn open(workspace: &mut Workspace) -> Response {
    let (drafts, snapshot) = (workspace.draft_sources(), workspace.snapshot.clone());
    let job = workspace.spawn(move |reporter| reporter.send(check_all(&drafts, snapshot)));
    Problems::Checking(job).open(Vec::new())
}

/// Returns the most severe findings first.
fn check_all(drafts: &[Source], mut snapshot: Arc<Snapshot>) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    for source in drafts {
        match source.draft() {
            Ok(draft) => snapshot = snapshot.with_draft(&draft).into(),
            Err(problem) => findings.push(problem),
        }
    }
    findings.extend(check::findings(&snapshot));
    findings.sort_by_key(|finding| Reverse(finding.severity));
    findings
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
        match self {
            Self::Checking(_) => "Problems".to_owned(),
            Self::Found(count) => format!("Problems {count}"),
        }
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
        _: &mut Workspace,
    ) -> Response {
        if let Self::Checking(job) = self
            && let Some(findings) = job.results().last()
        {
            *self = Self::Found(findings.len());
            let query = mem::take(&mut picker.query);
            *picker = Picker::new(findings.into_iter().map(choice).collect());
            picker.query = query;
            picker.narrow();
        }
        Response::Ignored
    }

    fn is_loading(&self) -> bool {
        matches!(self, Self::Checking(job) if !job.has_ended())
    }

    fn text_when_empty(&self) -> &'static str {
        match self {
            Self::Checking(_) => "Checking…",
            Self::Found(0) => "No problems: every file loads and every example passes",
            Self::Found(_) => "Nothing matches",
        }
    }

    fn explain(&self, finding: &Diagnostic) -> Page {
        let mut page = Page::default();
        describe(&mut page, finding);
        page
    }
}
