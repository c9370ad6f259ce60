//! Renders the preview with the same call that the server makes, on the library with the draft
//! applied.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::json;

use super::column::Column;
use super::file_preview::{self, Shown};
use super::messages::{self, Unfolded};
use super::source_map::SourceMap;
use super::{comparison, describe};
use crate::access::{Caller, Gate};
use crate::check;
use crate::clients::{Client, Recipient};
use crate::diagnostic::{Code, Diagnostic, slash_path};
use crate::prompt::Argument;
use crate::registry::{
    Draft, Placeholder, Refusal, RefusalKind, Rendered, Reply, Snapshot, Values,
};
use crate::template::{Effort, Traced};
use crate::tui::source::Source;
use crate::tui::theme::StyleRole;
use crate::tui::widget::Page;

/// A prompt with more text than this goes straight to the thread for slow previews.
const MAX_QUICK_BYTES: usize = 64 << 10;

/// How a result is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum PreviewMode {
    #[default]
    Text,
    Wire,
    /// As text, adapted to this client, with notes on what changes.
    Client(&'static Client),
}

/// All that a preview depends on, besides the library.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub source: Source,
    pub is_draft: bool,
    pub values: IndexMap<String, String>,
    pub files: IndexMap<String, String>,
    /// For a partial, the prompt to show it in.
    pub includer: Option<PathBuf>,
    pub caller: Caller,
    /// Whether every other kind of caller is rendered too.
    pub is_comparison: bool,
    pub unfolded: Unfolded,
    pub mode: PreviewMode,
}

pub struct PreviewJob {
    pub request: Request,
    pub snapshot: Arc<Snapshot>,
    /// Increases with each job, so that an outdated result can be dropped.
    pub serial: u64,
    pub effort: Effort,
}

pub struct Preview {
    pub request: Request,
    pub serial: u64,
    pub columns: Vec<Column>,
    pub findings: Vec<Diagnostic>,
    /// The arguments that the draft's file would declare.
    pub arguments: Option<Vec<Argument>>,
}

/// What a caller receives. Callers with equal values share a column.
#[derive(PartialEq)]
enum Gets {
    Reply(Result<Rendered, Refusal>),
    /// What the caller can read of a file that is not a prompt.
    File(Option<String>),
}

/// The prompt to render, and a snapshot in which the draft is applied.
pub(super) struct Subject {
    pub snapshot: Arc<Snapshot>,
    path: PathBuf,
    is_draft: bool,
    values: Values,
    /// Says how a partial is being shown.
    remark: Option<String>,
    recipient: Recipient<'static>,
}

impl Subject {
    pub fn of(request: &Request, snapshot: &Arc<Snapshot>) -> Result<Self, Diagnostic> {
        let (source, is_draft) = (&request.source, request.is_draft);
        let snapshot = if is_draft {
            snapshot.with_draft(&source.draft()?).into()
        } else {
            snapshot.clone()
        };
        let mut subject = Self {
            snapshot,
            path: source.path.clone(),
            is_draft,
            values: Values::new(),
            remark: None,
            recipient: Recipient::of(match request.mode {
                PreviewMode::Client(client) => Some(client),
                _ => None,
            }),
        };
        match source.partial_name() {
            Some(name) => subject.show_partial(&name, request),
            None => {
                let values = subject.snapshot.values_with_files(
                    &source.path,
                    &request.values,
                    &request.files,
                );
                subject.values = values.map_err(|error| {
                    Diagnostic::new(Code::FailedExample, error.message).in_file(&source.path)
                })?;
            }
        }
        Ok(subject)
    }

    /// A partial is shown in a prompt that includes it, or else in a prompt made up for it.
    fn show_partial(&mut self, name: &str, request: &Request) {
        let source = &request.source;
        let includer =
            (request.includer.as_ref()).and_then(|it| self.snapshot.entry_at(it).cloned());
        if let Some(entry) = includer {
            let example = entry.prompt.as_ref().and_then(|it| it.examples.first());
            self.values = example
                .and_then(|it| self.snapshot.example_values(&entry, it).ok())
                .unwrap_or_default();
            self.path = entry.path.clone();
            self.remark = Some(format!("Shown in {}, which includes it", entry.name));
        } else {
            let body = format!("{{% include {} %}}", json!(name));
            let file =
                json!({"name": "_", "access": "public", "syntax": source.syntax(), "body": body});
            self.path = source.location.join(".partial.yaml");
            let draft = Draft {
                path: self.path.clone(),
                base: None,
                text: file.to_string(),
            };
            self.snapshot = self.snapshot.with_draft(&draft).into();
            self.remark = Some("Shown alone, since no prompt includes it".to_owned());
        }
    }

    fn callers(&self, request: &Request) -> Vec<Caller> {
        let mut callers = Vec::new();
        if request.is_comparison {
            let entry = self.snapshot.entry_at(&self.path);
            let of_prompt = entry.and_then(|entry| crate::diff::callers_of(&self.snapshot, entry));
            callers = of_prompt.unwrap_or_else(|| self.snapshot.callers());
        }
        if !callers.contains(&request.caller) {
            callers.push(request.caller.clone());
        }
        callers
    }

    /// Where the pieces of a reply come from, if that is shown. `None` means that the full budget
    /// is needed.
    fn traces(&self, request: &Request, reply: &Reply, effort: Effort) -> Option<Vec<Traced>> {
        if request.is_comparison || request.mode == PreviewMode::Wire || reply.result.is_err() {
            return Some(Vec::new());
        }
        let values = (&self.values, &*reply.trace.placeholders);
        (self.snapshot).trace(&request.caller, &self.path, values, effort)
    }

    pub fn render(&self, caller: &Caller, effort: Effort) -> Reply {
        let reply = (self.snapshot).preview(caller, &self.path, &self.values, effort);
        let entry = self.snapshot.entry_at(&self.path);
        self.recipient.adapt(entry.map_or("", |it| &it.name), reply)
    }
}

/// Returns `None` if the preview needs more effort than the job allows.
pub fn run(job: &PreviewJob) -> Option<Preview> {
    let (request, snapshot, effort) = (&job.request, &job.snapshot, job.effort);
    if effort == Effort::Quick
        && request.source.texts().map(str::len).sum::<usize>() > MAX_QUICK_BYTES
    {
        return None;
    }
    let mut preview = Preview {
        request: request.clone(),
        serial: job.serial,
        columns: Vec::new(),
        findings: Vec::new(),
        arguments: None,
    };
    let subject = match Subject::of(request, snapshot) {
        Ok(subject) => subject,
        Err(problem) => {
            let mut page = Page::of(
                match problem.code {
                    Code::FailedExample => "A value can't be read from its file.\n\n",
                    _ => "This draft can't be written in its file's format.\n\n",
                },
                StyleRole::Error,
            );
            describe(&mut page, &problem);
            preview
                .columns
                .push(Column::new(request.caller.clone(), page));
            preview.findings.push(problem);
            return Some(preview);
        }
    };
    let (snapshot, path) = (&subject.snapshot, &request.source.path);
    if let Some(entry) = snapshot.entry_at(path) {
        preview.findings = check::findings_for(snapshot, entry);
        preview.arguments = entry.prompt.as_ref().map(|prompt| prompt.arguments.clone());
    } else {
        preview.findings = check::findings_in(snapshot, path);
    }
    let mut columns = Vec::new();
    for caller in subject.callers(request) {
        if let Some(Shown { page, size }) = file_preview::show(snapshot, &request.source, &caller) {
            let gets = Gets::File(Some(page.text.clone()).filter(|_| !size.is_empty()));
            columns.push((
                Column {
                    size,
                    ..Column::new(caller, page)
                },
                gets,
            ));
            continue;
        }
        let reply = subject.render(&caller, effort);
        if matches!(&reply.result, Err(refusal) if refusal.kind == RefusalKind::NeedsFullEffort) {
            return None;
        }
        if let Some(fault) = reply.trace.fault.as_deref() {
            let is_same = |known: &Diagnostic| known.is_error() && known.range == fault.range;
            if !preview.findings.iter().any(is_same) {
                preview.findings.insert(0, snapshot.locate(fault.clone()));
            }
        }
        let traces = subject.traces(request, &reply, effort)?;
        let column = column(caller, (&reply, &traces), &subject, request);
        columns.push((column, Gets::Reply(reply.result)));
    }
    preview.columns = comparison::merge(columns, &request.caller);
    if request.is_comparison {
        comparison::mark_differences(&mut preview.columns);
    }
    Some(preview)
}

/// The text that copying the preview puts on the clipboard.
pub fn copy(request: &Request, snapshot: &Arc<Snapshot>) -> Result<String, String> {
    let subject = Subject::of(request, snapshot).map_err(|problem| problem.message)?;
    let caller = request.caller.clone();
    if let Some(shown) = file_preview::show(&subject.snapshot, &request.source, &caller) {
        return Ok(shown.page.text);
    }
    let rendered = subject
        .render(&caller, Effort::Full)
        .result
        .map_err(|_| format!("There is nothing to copy: {caller} is refused"))?;
    Ok(if request.mode == PreviewMode::Wire {
        messages::wire(&rendered.messages)
    } else {
        rendered.text()
    })
}

fn column(
    caller: Caller,
    (Reply { result, trace }, traces): (&Reply, &[Traced]),
    subject: &Subject,
    request: &Request,
) -> Column {
    let (mode, mut sources) = (request.mode, SourceMap::default());
    let entry = subject.snapshot.entry_at(&subject.path);
    let mut notes = Page::default();
    if let Some(remark) = &subject.remark {
        notes.line(remark, StyleRole::Accent);
    }
    if let (PreviewMode::Client(client), Some(entry)) = (mode, entry) {
        let findings = check::client_findings_for(&subject.snapshot, entry, client);
        if findings.is_empty() {
            notes.line(
                format!("{} gets this prompt unchanged", client.name),
                StyleRole::Good,
            );
        }
        findings
            .iter()
            .for_each(|finding| describe(notes.line("", StyleRole::Text), finding));
    }
    let reason = trace
        .decision
        .as_ref()
        .map(|decision| (decision.allowed, decision.reason.to_string()));
    if let Some((true, reason)) = &reason {
        notes
            .line("allowed: ", StyleRole::Good)
            .push(reason, StyleRole::Muted);
    }
    for miss in &trace.misses {
        notes.line(miss.to_string(), StyleRole::Warning);
    }
    if !trace.placeholders.is_empty() {
        let names: Vec<String> = trace
            .placeholders
            .iter()
            .map(|Placeholder { name, text }| match text.starts_with('‹') {
                true => name.clone(),
                false => format!("{name} = {text}"),
            })
            .collect();
        notes.line(
            format!(
                "placeholder for {}: a client must give a value",
                names.join(", ")
            ),
            StyleRole::Warning,
        );
    }
    let (page, size) = match result {
        Ok(rendered) if mode == PreviewMode::Wire => (
            messages::wire_page(&rendered.messages),
            messages::tokens(&rendered.messages),
        ),
        Ok(rendered) => {
            let (page, sections) = messages::page(&rendered.messages, traces, &request.unfolded);
            sources = SourceMap::new(sections, subject.path.clone(), &request.source);
            (page, messages::tokens(&rendered.messages))
        }
        Err(refusal) => {
            let reason = reason
                .filter(|(allowed, _)| !allowed)
                .map(|(_, reason)| reason);
            (
                refusal_page(&caller, refusal, reason, subject),
                String::new(),
            )
        }
    };
    Column {
        notes,
        size,
        sources,
        placeholders: messages::placeholder_marks(&page.text, &trace.placeholders),
        ..Column::new(caller, page)
    }
}

fn refusal_page(
    caller: &Caller,
    refusal: &Refusal,
    reason: Option<String>,
    subject: &Subject,
) -> Page {
    let Some(reason) = reason else {
        let mut page = Page::of(
            format!("Refused for {caller}, who is told:"),
            StyleRole::Error,
        );
        page.paragraph(&refusal.message, StyleRole::Text);
        return page;
    };
    let snapshot = &subject.snapshot;
    let entry = snapshot.entry_at(&subject.path);
    let gate = entry.map_or(&Gate::Broken, |entry| snapshot.gate(entry));
    let heading = match gate.level() {
        Some(_) => &format!("Refused: hidden from {caller}"),
        None if subject.is_draft => "Saved like this, it is served to nobody",
        None => "Refused: served to nobody",
    };
    let mut page = match gate {
        Gate::Broken => Page::of(heading, StyleRole::Error),
        _ => Page::of(heading, StyleRole::Warning),
    };
    page.line(reason, StyleRole::Text);
    for problem in entry
        .into_iter()
        .flat_map(|entry| snapshot.diagnostics_of(entry))
        .filter(|problem| problem.is_error())
    {
        let (line, column) = problem.line_and_column();
        describe(
            page.paragraph(
                format!("{}:{line}:{column}\n", slash_path(&problem.file)),
                StyleRole::Muted,
            ),
            problem,
        );
    }
    if gate.level().is_some() {
        page.paragraph(
            format!(
                "It is not in this caller's list, and asking for it gives “{}”.",
                refusal.message
            ),
            StyleRole::Muted,
        );
    }
    page
}
