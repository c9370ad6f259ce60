//! Runs every case on every model, several at a time, and grades each answer as it arrives.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use futures_util::{StreamExt, stream};
use tokio::sync::OnceCell;

use super::case::{Case, Version};
use super::expectations;
use super::judge::{Question, Verdict};
use super::outcome::{Check, Outcome, Status};
use crate::model::{Answer, Cache, Client, Error, Model, Models, Progress, Request};

/// How much of an unreadable verdict is quoted.
const QUOTED_CHARACTERS: usize = 200;

#[derive(Clone, Debug)]
pub struct Plan {
    /// A case of `Version::Against` directly follows the current one that it is compared with.
    pub cases: Vec<Case>,
    pub models: Vec<Model>,
    /// The model that grades answers. With `None`, each model grades its own.
    pub judge: Option<Model>,
    pub repeat: usize,
    /// How many requests are under way at once.
    pub jobs: usize,
    /// Whether the current version is asked again even if the cache has its answer.
    pub ask_again: bool,
}

/// One answer to get: indexes into a plan's cases and models, and a repetition from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trial {
    pub case: usize,
    pub model: usize,
    pub repetition: usize,
}

pub enum Update<'a> {
    Progress(Progress<'a>),
    Done(Outcome),
}

impl Plan {
    /// Every trial, by case, then model, then repetition.
    pub fn trials(&self) -> impl ExactSizeIterator<Item = Trial> + use<> {
        let (models, repeat) = (self.models.len(), self.repeat);
        (0..self.cases.len() * models * repeat).map(move |index| Trial {
            case: index / repeat / models,
            model: index / repeat % models,
            repetition: index % repeat,
        })
    }

    /// Takes the user's judge if a case needs one. Otherwise that model's key need not be set.
    pub fn choose_judge(&mut self, models: &Models) -> Result<(), Error> {
        if self.cases.iter().any(|it| !it.expect.judge.is_empty()) {
            self.judge = models.judge()?;
        }
        Ok(())
    }

    /// Calls `on_update` with each trial's index as it goes. Dropping the future stops the rest.
    pub async fn run(&self, cache: Option<&Cache>, on_update: &dyn Fn(usize, Update)) {
        let runner = &Runner {
            plan: self,
            client: Client::default(),
            cache,
            asked: RefCell::default(),
        };
        let run = |(index, trial)| async move {
            let on_progress = |progress: Progress| on_update(index, Update::Progress(progress));
            on_update(index, Update::Done(runner.run(trial, &on_progress).await));
        };
        let trials = stream::iter(self.trials().enumerate());
        trials.for_each_concurrent(self.jobs, run).await;
    }
}

type SharedAnswer = Rc<OnceCell<Result<Answer, Error>>>;

struct Runner<'a> {
    plan: &'a Plan,
    client: Client,
    cache: Option<&'a Cache>,
    /// Identical requests share one answer, so that an unchanged prompt never scores differently by
    /// chance.
    asked: RefCell<HashMap<String, SharedAnswer>>,
}

impl Runner<'_> {
    async fn run(&self, trial: Trial, on_progress: &dyn Fn(Progress)) -> Outcome {
        let (case, model) = (&self.plan.cases[trial.case], &self.plan.models[trial.model]);
        let request = match &case.messages {
            Ok(messages) => Request::new(messages),
            Err(refusal) => return Outcome::error(refusal),
        };
        let key = Cache::key(model, request, trial.repetition);
        let may_reuse = !self.plan.ask_again || case.version == Version::Against;
        let asking = self.client.ask(model, request, on_progress);
        let answer = match self.reuse_or(key, may_reuse, asking).await {
            Ok(answer) => answer,
            Err(error) => return Outcome::error(error.0),
        };
        let mut checks = expectations::check(&case.expect, &answer.text);
        let judge = self.plan.judge.as_ref().unwrap_or(model);
        for criterion in &case.expect.judge {
            let check = self.judge(judge, criterion, &answer.text, trial.repetition);
            checks.push(check.await.unwrap_or_else(|error| {
                Check::new(Status::Error, format!("judge, \"{criterion}\": {error}"))
            }));
        }
        Outcome {
            answer: Some(answer),
            checks,
        }
    }

    async fn judge(
        &self,
        judge: &Model,
        criterion: &str,
        answer: &str,
        repetition: usize,
    ) -> Result<Check, Error> {
        let question = Question::new(criterion, answer);
        let request = Request {
            instructions: Some(&question.instructions),
            messages: &question.messages,
        };
        let read = |Answer { text, .. }: &Answer| {
            let quoted = || format!("{:.QUOTED_CHARACTERS$}", text.trim());
            Verdict::read(text, answer)
                .ok_or_else(|| Error(format!("the verdict can't be read: {:?}", quoted())))
        };
        // An unreadable verdict is an error, and so stays out of the cache.
        let asking = async {
            let reply = self.client.ask(judge, request, &|_| {}).await?;
            read(&reply).map(|_| reply)
        };
        let key = Cache::key(judge, request, repetition);
        Ok(read(&self.reuse_or(key, true, asking).await?)?.into_check(criterion))
    }

    /// The answer for `key` from this run or from the cache, or else from `asking`.
    async fn reuse_or(
        &self,
        key: String,
        may_use_cache: bool,
        asking: impl Future<Output = Result<Answer, Error>>,
    ) -> Result<Answer, Error> {
        let shared = Rc::clone(self.asked.borrow_mut().entry(key.clone()).or_default());
        let get = || async {
            let usable = self.cache.filter(|_| may_use_cache);
            if let Some(answer) = usable.and_then(|cache| cache.get(&key)) {
                return Ok(answer);
            }
            let answer = asking.await?;
            if let Some(cache) = self.cache {
                // Ignore a failed cache write, so that a full disk does not lose the answer.
                let _ = cache.put(&key, &answer);
            }
            Ok(answer)
        };
        shared.get_or_init(get).await.clone()
    }
}
