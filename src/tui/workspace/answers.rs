//! Starts and stops runs, collects their answers, and detects when those are out of date.

use std::sync::Arc;

use super::run::Run;
use super::{Pane, Workspace};
use crate::eval::{Case, Version};
use crate::tui::work::{Coverage, Obstacle, RunEvent, RunInput, RunJob};

impl Workspace {
    /// The open document's latest run.
    pub fn run(&self) -> Option<&Run> {
        self.answers.runs.get(self.open_path()?)
    }

    pub fn run_mut(&mut self) -> Option<&mut Run> {
        self.answers.runs.get_mut(self.open.as_ref()?)
    }

    fn run_input(&self, coverage: Coverage) -> Option<RunInput> {
        let (document, caller) = (self.document()?, self.caller());
        let mut request = self.preview_request()?;
        // How the preview is laid out makes no difference to a run.
        (request.is_comparison, request.unfolded) = Default::default();
        let examples = document.prompt().into_iter().flat_map(|it| &it.examples);
        let in_use = examples
            .enumerate()
            .filter(|(_, it)| document.has_values_of(it));
        let example = in_use.min_by_key(|(_, it)| it.caller() != caller);
        Some(RunInput {
            coverage,
            example: example.map(|(index, it)| (index, it.clone())),
            saved: document.saved().filter(|_| request.is_draft).cloned(),
            request,
            snapshot: self.snapshot.clone(),
        })
    }

    pub fn start_run(&mut self, coverage: Coverage) {
        let (Some(input), Some(access)) = (self.run_input(coverage), self.answers.access.clone())
        else {
            return;
        };
        let job = RunJob {
            input: input.clone(),
            access,
            models: self.answers.models.clone(),
            offer: self.answers.offer.take(),
            destinations: self.config.preferences.destinations.clone(),
        };
        let job = self.spawn(move |reporter| job.run(reporter));
        self.answers.starting = Some((input, job));
    }

    /// Stops the open document's run, and returns whether one was under way.
    pub fn stop_run(&mut self) -> bool {
        let was_starting = self.answers.starting.take().is_some();
        let running = self.run_mut().filter(|run| run.is_running());
        running.and_then(|run| run.job.take()).is_some() || was_starting
    }

    /// Removes the open document's answers, and returns whether there were any.
    pub fn close_run(&mut self) -> bool {
        let path = self.open.as_ref();
        path.and_then(|it| self.answers.runs.remove(it)).is_some()
    }

    /// Collects the jobs' results. Returns the problem that stopped a run, if any.
    pub fn collect_answers(&mut self) -> Option<(Coverage, Obstacle)> {
        let mut stopped = self.collect_start();
        for run in self.answers.runs.values_mut() {
            let coverage = run.checked.coverage;
            stopped = stopped.or(run.collect().map(|obstacle| (coverage, obstacle)));
        }
        self.check_staleness();
        if self.focus.pane == Pane::Answer && self.run().is_none() {
            self.focus_pane(Pane::List);
        }
        stopped
    }

    fn collect_start(&mut self) -> Option<(Coverage, Obstacle)> {
        let event = self.answers.starting.as_ref()?.1.results().next()?;
        let (input, job) = self.answers.starting.take()?;
        let (path, coverage) = (input.request.source.path.clone(), input.coverage);
        match event {
            RunEvent::Refused(obstacle) => return Some((coverage, obstacle)),
            RunEvent::Started(plan) => {
                // In a narrow or zoomed screen only the focused pane is drawn.
                let is_hidden = self.focus.zoomed || coverage == Coverage::AllExamples;
                if is_hidden && !self.focus.editing && self.open_path() == Some(&path) {
                    self.focus_pane(Pane::Answer);
                    self.focus.zoomed = true;
                }
                self.answers.runs.insert(path, Run::new(plan, input, job));
            }
            _ => {}
        }
        None
    }

    /// Renders the run's cases again whenever their input changes, with one job at a time.
    fn check_staleness(&mut self) -> Option<()> {
        let run = self.run_mut()?;
        if let Some(check) = &run.stale_check {
            run.is_stale = check.results().next()?;
            run.stale_check = None;
        }
        let coverage = run.checked.coverage;
        let (input, run) = (self.run_input(coverage)?, self.run()?);
        let checked = &run.checked;
        if input.request == checked.request && Arc::ptr_eq(&input.snapshot, &checked.snapshot) {
            return None;
        }
        let current = |cases: &[Case]| -> Vec<_> {
            let current = cases.iter().filter(|it| it.version == Version::Current);
            current
                .map(|it| (it.messages.clone(), it.expect.clone()))
                .collect()
        };
        let (sent, now) = (current(&run.plan.cases), input.clone());
        let check = self.spawn(move |reporter| {
            reporter.send(!now.cases().is_ok_and(|cases| current(&cases) == sent));
        });
        let run = self.run_mut()?;
        (run.checked, run.stale_check) = (input, Some(check));
        Some(())
    }
}
