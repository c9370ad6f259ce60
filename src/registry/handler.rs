//! The function that gives the messages of a prompt that is defined in code.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::reply::Stop;
use crate::access::Caller;
use crate::diagnostic::{Code, Diagnostic};
use crate::prompt::Message;
use crate::template::Effort;

/// Why a handler gave no messages. Only an admin is shown it.
pub type HandlerError = Box<dyn std::error::Error + Send + Sync>;
pub type Handler = Box<dyn Fn(&Request) -> Result<Vec<Message>, HandlerError> + Send + Sync>;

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

/// A handler may block, so it runs only with the full budget, on a worker thread.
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
