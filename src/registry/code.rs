//! Prompts and completion providers that an embedding program defines.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::render::Stop;
use super::{Entry, Refusal, RefusalKind};
use crate::access::Caller;
use crate::diagnostic::{Code, Diagnostic};
use crate::prompt::{Message, Prompt};
use crate::template::Effort;

/// Why a handler gave no messages. Only an admin is shown it.
pub type HandlerError = Box<dyn std::error::Error + Send + Sync>;
pub type Handler = Box<dyn Fn(&Request) -> Result<Vec<Message>, HandlerError> + Send + Sync>;
type Provider = Box<dyn Fn(&Caller) -> Vec<String> + Send + Sync>;

/// What a handler gets: a caller who has access, and values that have been checked.
///
/// A test can make one, and call its handler directly:
///
/// ```
/// use cuedeck::{Caller, HandlerError, Message, Request};
///
/// fn greet(request: &Request) -> Result<Vec<Message>, HandlerError> {
///     let team = request.argument("team").ok_or("no team")?;
///     Ok(vec![Message::user(format!("Welcome, {team}."))])
/// }
///
/// let request = Request::new(Caller::public(), &[("team", "design")]);
/// let messages = greet(&request)?;
/// assert_eq!(messages, [Message::user("Welcome, design.")]);
/// assert_eq!(messages[0].text(), Some("Welcome, design."));
/// assert!(greet(&Request::new(Caller::public(), &[])).is_err());
/// # Ok::<(), HandlerError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    caller: Caller,
    values: BTreeMap<String, String>,
}

impl Request {
    /// A request with exactly these values: nothing is checked, and no default is filled in.
    pub fn new(caller: Caller, arguments: &[(&str, &str)]) -> Self {
        let values = arguments
            .iter()
            .map(|&(name, value)| (name.to_owned(), value.to_owned()))
            .collect();
        Self { caller, values }
    }

    /// Who is asking.
    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// The value of a declared argument, or its default. `None` if it has neither.
    pub fn argument(&self, name: &str) -> Option<&str> {
        self.values.get(name).map(String::as_str)
    }
}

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

/// Other people's code may block, so it never runs at quick effort.
pub(super) fn run(
    handler: &Handler,
    request: &Request,
    effort: Effort,
) -> Result<Vec<Message>, Stop> {
    if effort == Effort::Quick {
        return Err(Stop::NeedsFullEffort);
    }
    let result = catch_unwind(AssertUnwindSafe(|| handler(request)))
        .unwrap_or_else(|_| Err("its handler panicked".into()));
    result.map_err(|error| Diagnostic::new(Code::Template, error.to_string()).into())
}
