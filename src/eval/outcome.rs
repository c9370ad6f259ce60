//! How one trial went: the answer, and each expectation's result.

use std::ops::Range;

use serde::Serialize;

use crate::model::Answer;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Pass,
    Fail,
    /// There is no complete answer, or it could not be graded.
    Error,
}

/// One expectation's result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Check {
    pub status: Status,
    pub message: String,
    /// The parts of the answer that are at fault.
    pub spans: Vec<Range<usize>>,
}

impl Check {
    pub fn new(status: Status, message: impl Into<String>) -> Self {
        Self {
            status,
            message: message.into(),
            spans: Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// `None` if no complete answer came. A check then says why.
    pub answer: Option<Answer>,
    pub checks: Vec<Check>,
}

impl Outcome {
    pub fn error(message: impl Into<String>) -> Self {
        Self {
            answer: None,
            checks: vec![Check::new(Status::Error, message)],
        }
    }

    pub fn status(&self) -> Status {
        let has = |status| self.checks.iter().any(|check| check.status == status);
        let worst = [Status::Error, Status::Fail]
            .into_iter()
            .find(|&it| has(it));
        worst.unwrap_or(Status::Pass)
    }

    pub fn text(&self) -> &str {
        self.answer.as_ref().map_or("", |answer| &answer.text)
    }

    /// The messages of the checks that did not pass.
    pub fn failures(&self) -> Vec<&str> {
        let failed = self.checks.iter().filter(|it| it.status != Status::Pass);
        failed.map(|check| check.message.as_str()).collect()
    }
}
