//! The background jobs that run the open prompt on models, and that list the models.

use std::cell::Cell;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::preview::{Request, Subject};
use crate::eval::{Case, Outcome, Plan, Update, Version};
use crate::model::{self, Cache, Error, Model, Models, Offer, Progress};
use crate::prompt::Example;
use crate::registry::Snapshot;
use crate::state::StateDir;
use crate::template::Effort;
use crate::tui::background::Reporter;
use crate::tui::source::Source;

const JOBS: usize = 8;
/// How often a run checks whether it has been cancelled.
const CANCEL_INTERVAL: Duration = Duration::from_millis(20);

/// Where the user's models and cached answers are. Neither is read until a job needs it.
#[derive(Clone)]
pub struct ModelAccess {
    pub load: Arc<dyn Fn() -> Result<Models, Error> + Send + Sync>,
    pub state: StateDir,
}

/// Which of a prompt's cases a run sends to the models.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    Preview,
    AllExamples,
}

/// All that a run's messages depend on.
#[derive(Clone)]
pub struct RunInput {
    pub coverage: Coverage,
    pub request: Request,
    /// The example whose values the preview has, with its index.
    pub example: Option<(usize, Example)>,
    /// The saved file, if `request` is of a draft.
    pub saved: Option<Source>,
    pub snapshot: Arc<Snapshot>,
}

impl RunInput {
    /// Each case of the draft is followed by the saved version's, if any of them differs.
    pub fn cases(&self) -> Result<Vec<Case>, String> {
        let subject = Subject::of(&self.request, &self.snapshot).map_err(|it| it.message)?;
        let mut cases = match self.coverage {
            Coverage::Preview => self.preview_cases(&subject),
            Coverage::AllExamples => self.example_cases(&subject),
        };
        let is_same = |pair: &[Case]| pair[0].messages == pair[1].messages;
        let has_pairs = cases.iter().any(|it| it.version == Version::Against);
        if has_pairs && cases.chunks_exact(2).all(is_same) {
            cases.retain(|case| case.version == Version::Current);
        }
        Ok(cases)
    }

    fn preview_cases(&self, subject: &Subject) -> Vec<Case> {
        let example = self.example.as_ref();
        let case = |version, subject: &Subject, caller| Case {
            prompt: String::new(),
            example: example.map_or_else(String::new, |(index, it)| it.label(*index)),
            version,
            messages: Case::messages_of(subject.render(caller, Effort::Full), caller),
            expect: (example.and_then(|(_, it)| it.answer.clone())).unwrap_or_default(),
        };
        let saved = self.saved.clone().and_then(|source| {
            let request = Request {
                source,
                is_draft: false,
                ..self.request.clone()
            };
            Subject::of(&request, &self.snapshot).ok()
        });
        let caller = &self.request.caller;
        let saved = saved.map(|saved| case(Version::Against, &saved, caller));
        let current = case(Version::Current, subject, caller);
        [current].into_iter().chain(saved).collect()
    }

    fn example_cases(&self, subject: &Subject) -> Vec<Case> {
        let Some(entry) = subject.snapshot.entry_at(&self.request.source.path) else {
            return Vec::new();
        };
        let has_saved = self.saved.is_some() && self.snapshot.entry(&entry.name).is_some();
        let saved = has_saved.then_some(&*self.snapshot);
        let examples = entry.prompt.iter().flat_map(|it| &it.examples).enumerate();
        examples
            .flat_map(|example| Case::of_example(&subject.snapshot, entry, example, saved))
            .collect()
    }
}

pub struct RunJob {
    pub input: RunInput,
    pub access: ModelAccess,
    /// The models' names. With none, the default is used.
    pub models: Vec<String>,
    /// A program that the user has chosen, and that `models.toml` lacks.
    pub offer: Option<Offer>,
    /// The remote hosts that the user has agreed to send prompts to.
    pub destinations: Vec<String>,
}

pub enum RunEvent {
    /// The run did not start, and nothing was sent.
    Refused(Obstacle),
    Started(Plan),
    /// These three carry the index of a trial.
    Text(usize, String),
    Waiting(usize, String),
    Done(usize, Outcome),
}

pub enum Obstacle {
    NoModel(ModelList),
    NewDestinations(Vec<String>),
    Problem(String),
}

impl From<Error> for Obstacle {
    fn from(error: Error) -> Self {
        Self::Problem(error.0)
    }
}

impl RunJob {
    pub fn run(self, reporter: &Reporter<RunEvent>) {
        if let Err(obstacle) = self.try_run(reporter) {
            reporter.send(RunEvent::Refused(obstacle));
        }
    }

    fn try_run(&self, reporter: &Reporter<RunEvent>) -> Result<(), Obstacle> {
        let models = self.access.load_with(self.offer.as_ref())?;
        let plan = self.plan(&models)?;
        reporter.send(RunEvent::Started(plan.clone()));
        let has_answer = Cell::new(false);
        let on_update = |index, update: Update| {
            reporter.send(match update {
                Update::Progress(Progress::Text(text)) => RunEvent::Text(index, text.into()),
                Update::Progress(Progress::Waiting(why)) => RunEvent::Waiting(index, why.into()),
                Update::Done(outcome) => {
                    has_answer.set(has_answer.get() || outcome.answer.is_some());
                    RunEvent::Done(index, outcome)
                }
            });
        };
        let cancelled = async {
            while !reporter.is_cancelled() {
                tokio::time::sleep(CANCEL_INTERVAL).await;
            }
        };
        let cache = Cache::open(&self.access.state).ok();
        model::run_until(plan.run(cache.as_ref(), &on_update), cancelled)
            .map_err(|error| Obstacle::Problem(error.to_string()))?;
        // A typed model name is saved only once it has worked, so that a typo never becomes the
        // default.
        match &plan.models[..] {
            [first] if has_answer.get() && models.names().is_empty() => {
                Ok(models.add(&first.name, None)?)
            }
            _ => Ok(()),
        }
    }

    fn plan(&self, models: &Models) -> Result<Plan, Obstacle> {
        let names = match (&self.models[..], models.default_name()) {
            ([], None) => return Err(Obstacle::NoModel(ModelList::new(models))),
            ([], Some(default)) => vec![default.to_owned()],
            (names, _) => names.to_vec(),
        };
        let chosen = names.iter().map(|name| models.get(name));
        let mut plan = Plan {
            cases: self.input.cases().map_err(Obstacle::Problem)?,
            models: chosen.collect::<Result<_, _>>()?,
            judge: None,
            repeat: 1,
            jobs: JOBS,
            ask_again: self.input.coverage == Coverage::Preview,
        };
        match plan.cases.first().map(|case| &case.messages) {
            None => return Err(Obstacle::Problem("There are no examples to run".into())),
            Some(Err(why)) if self.input.coverage == Coverage::Preview => {
                return Err(Obstacle::Problem(format!("Nothing was sent: {why}")));
            }
            Some(_) => {}
        }
        plan.choose_judge(models)?;
        let mut new = Model::remote_destinations(plan.models.iter().chain(&plan.judge));
        new.retain(|destination| !self.destinations.contains(destination));
        match new.is_empty() {
            true => Ok(plan),
            false => Err(Obstacle::NewDestinations(new)),
        }
    }
}

impl ModelAccess {
    /// The user's models, after `offer` is added to them.
    fn load_with(&self, offer: Option<&Offer>) -> Result<Models, Error> {
        if let Some(offer) = offer {
            (self.load)()?.add(offer.name, offer.command)?;
        }
        (self.load)()
    }

    pub fn list(&self) -> Result<ModelList, Error> {
        Ok(ModelList::new(&(self.load)()?))
    }
}

/// What the model picker shows.
pub struct ModelList {
    pub path: PathBuf,
    pub default: Option<String>,
    /// Each name, with its destination or with what is wrong.
    pub named: Vec<(String, Result<String, Error>)>,
    pub offers: Vec<Offer>,
}

impl ModelList {
    fn new(models: &Models) -> Self {
        let names = models.names();
        let describe = |name: &&str| {
            (
                name.to_string(),
                models.get(name).map(|it| it.destination()),
            )
        };
        let mut offers = models.offers();
        offers.retain(|offer| !names.contains(&offer.name));
        Self {
            path: models.path().to_owned(),
            default: models.default_name().map(str::to_owned),
            named: names.iter().map(describe).collect(),
            offers,
        }
    }
}
