//! One thing to ask a model: a rendered prompt, with what is expected of the answer.

use rmcp::model::PromptMessage;
use serde::Serialize;

use crate::access::{Caller, Gate};
use crate::prompt::{AnswerExpect, Example};
use crate::registry::{Entry, Reply, Snapshot};
use crate::template::{Effort, clock};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Version {
    Current,
    /// The baseline for comparison: a git revision, or the saved version of a draft.
    Against,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub prompt: String,
    /// The example's name, or else its number.
    pub example: String,
    pub version: Version,
    /// What the caller gets, or why they get nothing.
    pub messages: Result<Vec<PromptMessage>, String>,
    pub expect: AnswerExpect,
}

impl Case {
    /// The cases for each of an entry's examples that has `answer`. A disabled prompt has none.
    pub fn all_of(snapshot: &Snapshot, entry: &Entry, against: Option<&Snapshot>) -> Vec<Self> {
        let Some(prompt) = &entry.prompt else {
            // A broken file's examples can't be read, and skipping them would look like a pass.
            let may_have_cases = entry.text.contains("answer");
            return Vec::from_iter(may_have_cases.then(|| Self::broken(snapshot, entry)));
        };
        if matches!(snapshot.gate(entry), Gate::Disabled | Gate::Shadowed { .. }) {
            return Vec::new();
        }
        let examples = prompt.examples.iter().enumerate();
        examples
            .filter(|(_, example)| example.answer.is_some())
            .flat_map(|example| Self::of_example(snapshot, entry, example, against))
            .collect()
    }

    /// The current version's case, followed by that of `against` for the same caller and values.
    pub fn of_example(
        snapshot: &Snapshot,
        entry: &Entry,
        (index, example): (usize, &Example),
        against: Option<&Snapshot>,
    ) -> Vec<Self> {
        let values = snapshot.example_values(entry, example);
        let render = |snapshot: &Snapshot, name: &str| {
            let values = values.as_ref().map_err(ToString::to_string)?;
            let caller = example.caller();
            Self::messages_of(snapshot.get(&caller, name, values, Effort::Full), &caller)
        };
        let case = |version: Version, snapshot: &Snapshot, name: &str| Self {
            prompt: entry.name.to_string(),
            example: example.label(index),
            version,
            messages: render(snapshot, name),
            expect: example.answer.clone().unwrap_or_default(),
        };
        let against = against.and_then(|old| Some((old, former_name(snapshot, entry, old)?)));
        let Some((against, old_name)) = against else {
            return vec![case(Version::Current, snapshot, entry.name.as_str())];
        };
        // Freeze the clock, so that a prompt which prints the time does not look changed.
        clock::fixed(clock::now(), || {
            vec![
                case(Version::Current, snapshot, entry.name.as_str()),
                case(Version::Against, against, &old_name),
            ]
        })
    }

    /// A reply's messages, or else the full reason for its refusal, which only the library's owner
    /// may see.
    pub fn messages_of(reply: Reply, caller: &Caller) -> Result<Vec<PromptMessage>, String> {
        match (reply.result, reply.trace.decision) {
            (Ok(rendered), _) => Ok(rendered.messages),
            (Err(_), Some(decision)) if !decision.allowed => Err(format!(
                "{caller} does not get the prompt: {}",
                decision.reason
            )),
            (Err(refusal), _) => Err(refusal.message),
        }
    }

    fn broken(snapshot: &Snapshot, entry: &Entry) -> Self {
        let problem = snapshot.diagnostics_of(entry).find(|it| it.is_error());
        Self {
            prompt: entry.name.to_string(),
            example: String::new(),
            version: Version::Current,
            messages: Err(
                problem.map_or_else(|| "the file has an error".into(), |it| it.to_string())
            ),
            expect: AnswerExpect::default(),
        }
    }
}

/// The name that `old` knows the entry by: its own, or else an alias that leads to it now.
fn former_name(snapshot: &Snapshot, entry: &Entry, old: &Snapshot) -> Option<String> {
    let aliases = (entry.prompt.iter().flat_map(|it| &it.aliases))
        .map(|alias| entry.location.served_name(alias))
        .filter(|alias| {
            snapshot
                .entry(alias)
                .is_some_and(|it| it.path == entry.path)
        });
    std::iter::once(entry.name.to_string())
        .chain(aliases)
        .find(|name| old.entry(name).is_some())
}
