//! The prompts and completion providers that an embedding program adds to a library.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::entry::Entry;
use super::handler::Handler;
use super::reply::{Refusal, RefusalKind};
use crate::access::Caller;
use crate::prompt::Prompt;
use crate::template::Effort;

type Provider = Box<dyn Fn(&Caller) -> Vec<String> + Send + Sync>;

#[derive(Default)]
pub struct Extensions {
    entries: Vec<Arc<Entry>>,
    providers: BTreeMap<String, Provider>,
}

impl Extensions {
    pub fn add_prompt(&mut self, prompt: Prompt, handler: Handler) {
        self.entries.push(Entry::in_code(prompt, handler).into());
    }

    pub fn add_provider(&mut self, id: String, provider: Provider) {
        self.providers.insert(id, provider);
    }

    pub fn entries(&self) -> &[Arc<Entry>] {
        &self.entries
    }

    pub(super) fn binds(&self, id: &str) -> bool {
        self.providers.contains_key(id)
    }

    /// A provider that is not bound has no values.
    pub(super) fn provide(
        &self,
        id: &str,
        caller: &Caller,
        effort: Effort,
    ) -> Result<Vec<String>, Refusal> {
        match self.providers.get(id) {
            None => Ok(Vec::new()),
            Some(_) if effort == Effort::Quick => Err(Refusal::needs_full_effort()),
            Some(provider) => catch_unwind(AssertUnwindSafe(|| provider(caller))).map_err(|_| {
                Refusal::new(
                    RefusalKind::Failed,
                    "the provider of an argument's choices failed",
                )
            }),
        }
    }
}
