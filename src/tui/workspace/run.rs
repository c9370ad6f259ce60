//! One run's answers as they arrive: a row for each example, and a column for each model and version.

use crate::eval::{Case, Change, Outcome, Plan, Status, Tally, Version};
use crate::tui::background::Background;
use crate::tui::theme::StyleRole::{self, Error, ErrorUnderline, Good, Muted, Text, Warning};
use crate::tui::widget::{Cursor, Mark, Page, Pager, markdown};
use crate::tui::work::{Obstacle, RunEvent, RunInput};

/// A longer answer is styled once it is complete, and not at every piece.
const MAX_STYLED_WHILE_STREAMING: usize = 32 << 10;

pub struct Run {
    pub plan: Plan,
    /// One for each of the plan's trials.
    answers: Vec<Answer>,
    /// The selected example.
    pub cursor: Cursor,
    /// Whether the prompt would now give other messages than those that were sent.
    pub is_stale: bool,
    pub(super) job: Option<Background<RunEvent>>,
    /// The input for which `is_stale` holds, or is being worked out.
    pub(super) checked: RunInput,
    pub(super) stale_check: Option<Background<bool>>,
}

#[derive(Default)]
pub struct Answer {
    pub pager: Pager,
    /// The text that breaks an expectation.
    pub faults: Vec<Mark>,
    /// The expectations' results, or what went wrong.
    pub notes: Page,
    /// `None` while the answer is on its way, or if it was stopped.
    pub outcome: Option<Outcome>,
}

/// An answer with its place in the run.
pub struct Cell<'a> {
    pub case: &'a Case,
    /// The model's name, and the version if there are two.
    pub title: String,
    pub destination: String,
    pub answer: &'a Answer,
    /// How the draft compares with the saved version, once both are graded.
    pub change: Option<Change>,
}

impl Run {
    pub(super) fn new(plan: Plan, input: RunInput, job: Background<RunEvent>) -> Self {
        Self {
            answers: plan.trials().map(|_| Answer::default()).collect(),
            plan,
            cursor: Cursor::default(),
            is_stale: false,
            job: Some(job),
            checked: input,
            stale_check: None,
        }
    }

    pub fn is_running(&self) -> bool {
        self.job.is_some() && self.answers.iter().any(|it| it.outcome.is_none())
    }

    fn versions(&self) -> usize {
        let second = self.plan.cases.get(1);
        1 + usize::from(second.is_some_and(|it| it.version == Version::Against))
    }

    pub fn row_count(&self) -> usize {
        self.plan.cases.len() / self.versions()
    }

    pub fn column_count(&self) -> usize {
        self.plan.models.len() * self.versions()
    }

    /// For each model, the saved version's answer and then the draft's.
    pub fn row(&self, row: usize) -> Vec<Cell<'_>> {
        let (versions, models) = (self.versions(), &self.plan.models);
        let mut cells = Vec::new();
        for (column, model) in models.iter().enumerate() {
            let answer =
                |version: usize| &self.answers[(row * versions + version) * models.len() + column];
            let tally = |version: usize| {
                let outcome = answer(version).outcome.as_ref()?;
                (!outcome.checks.is_empty()).then(|| Tally::from_iter([outcome.status()]))
            };
            for version in (0..versions).rev() {
                let is_draft = versions == 2 && version == 0;
                let prefix = match versions {
                    1 => "",
                    _ if is_draft => "draft · ",
                    _ => "saved · ",
                };
                cells.push(Cell {
                    case: &self.plan.cases[row * versions + version],
                    title: format!("{prefix}{}", model.name),
                    destination: model.destination(),
                    answer: answer(version),
                    change: is_draft
                        .then(|| Some(tally(0)?.change_from(tally(1)?)))
                        .flatten(),
                });
            }
        }
        cells
    }

    /// Collects the job's results, and returns any problem that it reports.
    pub(super) fn collect(&mut self) -> Option<Obstacle> {
        let (mut grown, mut obstacle) = (Vec::new(), None);
        for event in self.job.as_ref()?.results() {
            match event {
                RunEvent::Text(index, text) => {
                    self.answers[index].pager.page.text += &text;
                    self.answers[index].notes = Page::default();
                    grown.push(index);
                }
                RunEvent::Waiting(index, why) => self.answers[index].notes = Page::of(why, Warning),
                RunEvent::Done(index, outcome) => self.answers[index].finish(outcome),
                RunEvent::Refused(problem) => obstacle = Some(problem),
                RunEvent::Started(_) => {}
            }
        }
        grown.sort_unstable();
        grown.dedup();
        for index in grown {
            let page = &mut self.answers[index].pager.page;
            if page.text.len() <= MAX_STYLED_WHILE_STREAMING {
                page.marks = markdown::marks(&page.text);
            }
        }
        obstacle
    }
}

impl Answer {
    fn finish(&mut self, outcome: Outcome) {
        let page = &mut self.pager.page;
        // What arrived of an answer that failed stays on the screen, above the error.
        if let Some(answer) = &outcome.answer {
            page.text.clone_from(&answer.text);
        }
        page.marks = markdown::marks(&page.text);
        let mut checks = Vec::from_iter(&outcome.checks);
        checks.sort_by_key(|check| check.status == Status::Pass);
        self.notes = Page::default();
        for check in &checks {
            let (symbol, role) = symbol(check.status);
            let text = if check.status == Status::Pass {
                Muted
            } else {
                Text
            };
            self.notes
                .line(symbol, role)
                .push(format!(" {}", check.message), text);
        }
        let mut spans = Vec::from_iter(checks.iter().flat_map(|it| it.spans.iter().cloned()));
        spans.sort_by_key(|span| span.start);
        for range in spans {
            match self.faults.last_mut() {
                Some(last) if last.range.end >= range.start => {
                    last.range.end = last.range.end.max(range.end);
                }
                _ => self.faults.push(Mark {
                    range,
                    role: ErrorUnderline,
                }),
            }
        }
        self.outcome = Some(outcome);
    }
}

pub fn symbol(status: Status) -> (&'static str, StyleRole) {
    match status {
        Status::Pass => ("✓", Good),
        Status::Fail => ("✗", Error),
        Status::Error => ("!", Warning),
    }
}
