//! A finished plan's outcomes: as rows for a table, as JSON, and as JUnit XML.

use serde_json::{Value, json};

use super::case::{Case, Version};
use super::outcome::{Outcome, Status};
use super::plan::{Plan, Trial};
use super::tally::{Change, Tally};
use crate::diagnostic::printable;
use crate::model::Model;

pub struct Report<'a> {
    pub plan: &'a Plan,
    /// One for each of the plan's trials.
    pub outcomes: &'a [Outcome],
    /// Whether another version was asked for. It may lack some of the prompts.
    pub is_comparison: bool,
}

/// One example on one model, with all of its repetitions.
pub struct Row<'a> {
    pub case: &'a Case,
    pub model: &'a Model,
    pub current: &'a [Outcome],
    pub against: Option<&'a [Outcome]>,
    pub change: Option<Change>,
}

fn tally(outcomes: &[Outcome]) -> Tally {
    outcomes.iter().map(Outcome::status).collect()
}

impl Row<'_> {
    pub fn tally(&self) -> Tally {
        tally(self.current)
    }

    pub fn tally_against(&self) -> Option<Tally> {
        self.against.map(tally)
    }
}

impl<'a> Report<'a> {
    /// By example, then model.
    pub fn rows(&self) -> Vec<Row<'a>> {
        let Plan {
            cases,
            models,
            repeat,
            ..
        } = self.plan;
        let outcomes = self.outcomes;
        let of = |case: usize, model: usize| {
            &outcomes[(case * models.len() + model) * repeat..][..*repeat]
        };
        let mut rows = Vec::new();
        for (index, case) in cases.iter().enumerate() {
            let next = cases.get(index + 1);
            let has_against = next.is_some_and(|it| it.version == Version::Against);
            let models = models.iter().enumerate();
            for (column, model) in models.filter(|_| case.version == Version::Current) {
                let current = of(index, column);
                let against = has_against.then(|| of(index + 1, column));
                let change =
                    against.map_or(Change::New, |it| tally(current).change_from(tally(it)));
                rows.push(Row {
                    case,
                    model,
                    current,
                    against,
                    change: self.is_comparison.then_some(change),
                });
            }
        }
        rows
    }

    /// The counts for the current version.
    pub fn summary(&self) -> Tally {
        let rows = self.rows();
        let outcomes = rows.iter().flat_map(|row| row.current);
        outcomes.map(Outcome::status).collect()
    }

    pub fn json(&self) -> Value {
        let result = |(trial, outcome): (Trial, &Outcome)| {
            let (case, answer) = (&self.plan.cases[trial.case], outcome.answer.as_ref());
            json!({
                "prompt": case.prompt,
                "example": case.example,
                "model": self.plan.models[trial.model].name,
                "version": case.version,
                "repetition": trial.repetition + 1,
                "status": outcome.status(),
                "answer": outcome.text(),
                "failures": outcome.failures(),
                "checks": Value::from_iter(outcome.checks.iter().map(|check| {
                    json!({"status": check.status, "message": check.message})
                })),
                "seconds": answer.map(|it| it.seconds),
                "input_tokens": answer.and_then(|it| it.input_tokens),
                "output_tokens": answer.and_then(|it| it.output_tokens),
                "reached_max_tokens": answer.is_some_and(|it| it.reached_max_tokens),
                "cached": answer.is_some_and(|it| it.is_cached),
            })
        };
        let change = |Row {
                          case,
                          model,
                          change,
                          ..
                      }: Row| {
            json!({"prompt": case.prompt, "example": case.example, "model": model.name, "change": change})
        };
        let results = Value::from_iter(self.plan.trials().zip(self.outcomes).map(result));
        let mut report = json!({"results": results, "summary": self.summary()});
        if self.is_comparison {
            report["changes"] = self.rows().into_iter().map(change).collect();
        }
        report
    }

    /// One test case for each trial of the current version.
    pub fn junit(&self) -> String {
        let summary = self.summary();
        let (tests, failures, errors) = (summary.total(), summary.failed, summary.errors);
        let counts = format!(r#"tests="{tests}" failures="{failures}" errors="{errors}""#);
        let mut xml = format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  <testsuite name=\"cuedeck eval\" {counts}>\n"
        );
        for row in self.rows() {
            for (index, outcome) in row.current.iter().enumerate() {
                let mut name = format!("{} on {}", row.case.example, row.model.name);
                if self.plan.repeat > 1 {
                    name += &format!(", run {}", index + 1);
                }
                xml += &test_case(&row.case.prompt, &name, outcome);
            }
        }
        xml + "  </testsuite>\n</testsuites>\n"
    }
}

fn test_case(prompt: &str, name: &str, outcome: &Outcome) -> String {
    let seconds = outcome.answer.as_ref().map_or(0.0, |it| it.seconds);
    let (prompt, name, answer) = (escape(prompt), escape(name), escape(outcome.text()));
    let failures = escape(&outcome.failures().join("\n"));
    let element = |tag| format!("      <{tag} message=\"{failures}\">{failures}</{tag}>\n");
    let problem = match outcome.status() {
        Status::Pass => String::new(),
        Status::Fail => element("failure"),
        Status::Error => element("error"),
    };
    format!(
        "    <testcase classname=\"{prompt}\" name=\"{name}\" time=\"{seconds:.3}\">\n\
         {problem}      <system-out>{answer}</system-out>\n    </testcase>\n"
    )
}

/// XML can't hold most control characters or these two noncharacters, even as references.
fn escape(text: &str) -> String {
    printable(text)
        .replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
