//! The arguments by which `render` and `run` ask for one prompt as one caller.

use std::io::Read;

use super::{As, Context, Failure, output};
use crate::access::Caller;
use crate::clients::{Recipient, placeholder_values};
use crate::format::encoding::{LastLine, decode};
use crate::prompt::Example;
use crate::registry::{Refusal, RefusalKind, Rendered, Snapshot, Trace, Values};
use crate::spelling;
use crate::template::Effort;

/// The server's limit on the size of a request.
const MAX_BYTES: u64 = 4 << 20;

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct PromptRequest {
    /// The prompt, as `cuedeck list` names it
    name: String,
    /// An argument's value
    #[arg(value_name = "KEY=VALUE", value_parser = parse_pair)]
    values: Vec<(String, String)>,
    /// Take an argument's value from a file, or from stdin with KEY=-
    #[arg(long = "file", value_name = "KEY=PATH", value_parser = parse_pair)]
    files: Vec<(String, String)>,
    /// Start from the values and the caller of one of the prompt's examples
    #[arg(long, value_name = "NAME")]
    example: Option<String>,
    #[command(flatten)]
    caller: As,
}

fn parse_pair(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text
        .split_once('=')
        .filter(|(key, _)| !key.is_empty())
        .ok_or("write a name, `=` and a value, and quote a value that has spaces")?;
    Ok((key.to_owned(), value.to_owned()))
}

fn read_value(path: &str) -> Result<String, Failure> {
    let failed =
        |why: &dyn std::fmt::Display| Failure::problem(format_args!("{path} can't be read: {why}"));
    let source: Box<dyn Read> = if path == "-" {
        Box::new(std::io::stdin())
    } else {
        Box::new(std::fs::File::open(path).map_err(|error| failed(&error))?)
    };
    let mut bytes = Vec::new();
    source
        .take(MAX_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| failed(&error))?;
    match decode(&bytes, LastLine::AsWritten) {
        _ if bytes.len() as u64 > MAX_BYTES => Err(failed(&format_args!(
            "it exceeds the limit of {} MiB on a request",
            MAX_BYTES >> 20
        ))),
        (_, Some(problem)) => Err(failed(&problem.message)),
        (text, None) => Ok(text),
    }
}

impl PromptRequest {
    /// Renders the prompt, with remarks on stderr. `on_refusal` sees a refusal before it is reported.
    pub fn render(
        &self,
        context: &Context,
        recipient: &Recipient,
        on_refusal: impl FnOnce(&Refusal) -> Result<(), Failure>,
    ) -> Result<Rendered, Failure> {
        let (flag_caller, given) = (self.caller.caller()?, self.given_values()?);
        let snapshot = context.open()?.snapshot();
        let entry = snapshot.entry(&self.name);
        let prompt = entry.and_then(|entry| entry.prompt.as_ref());
        let example = prompt
            .map(|prompt| self.example(&prompt.examples))
            .transpose()?
            .flatten();
        let caller = example
            .filter(|_| !self.caller.is_given())
            .map_or(flag_caller, Example::caller);
        let mut values = match entry.zip(example) {
            Some((entry, example)) => snapshot.example_values(entry, example)?,
            None => Values::new(),
        };
        values.extend(given);

        if let Some(prompt) = prompt.filter(|_| recipient.sends_placeholders() && values.is_empty())
            && prompt.arguments.iter().any(|it| it.required)
        {
            output::remark("with no values given, this is the reply to the client's own $1, $2");
            values = placeholder_values(prompt);
        }

        let reply = recipient.get(&snapshot, &caller, &self.name, &values, Effort::Full);
        if let Some(prompt) =
            prompt.filter(|_| reply.trace.decision.as_ref().is_some_and(|it| it.allowed))
        {
            for key in values.keys().filter(|key| prompt.argument(key).is_none()) {
                let declared = prompt.arguments.iter().map(|it| it.name.as_str());
                output::remark(format_args!(
                    "`{key}` is not an argument of {}, so it is dropped{}",
                    self.name,
                    did_you_mean(key, declared)
                ));
            }
        }
        reply.trace.misses.iter().for_each(output::remark);
        reply.result.or_else(|refusal| {
            on_refusal(&refusal)?;
            Err(explain(
                &snapshot,
                &caller,
                &self.name,
                &refusal,
                &reply.trace,
            ))
        })
    }

    fn given_values(&self) -> Result<Values, Failure> {
        let mut pairs = self.values.clone();
        for (key, path) in &self.files {
            pairs.push((key.clone(), read_value(path)?));
        }
        let mut given = Values::new();
        for (key, value) in pairs {
            if given.insert(key.clone(), value.into()).is_some() {
                return Err(Failure::usage(format_args!(
                    "the argument `{key}` is given twice"
                )));
            }
        }
        Ok(given)
    }

    fn example<'a>(&self, examples: &'a [Example]) -> Result<Option<&'a Example>, Failure> {
        let Some(name) = &self.example else {
            return Ok(None);
        };
        let names: Vec<_> = examples.iter().map(|it| it.name.as_str()).collect();
        match examples.iter().find(|example| example.name == *name) {
            None => Err(Failure::problem(format_args!(
                "`{}` has no example `{name}`; it has [{}]",
                self.name,
                names.join(", ")
            ))),
            found => Ok(found),
        }
    }
}

pub fn did_you_mean<'a>(word: &str, candidates: impl Iterator<Item = &'a str>) -> String {
    spelling::suggestion(word, candidates)
        .map(|near| format!("; did you mean `{near}`?"))
        .unwrap_or_default()
}

/// The refusal that the caller gets, followed by details for the library's owner.
fn explain(
    snapshot: &Snapshot,
    caller: &Caller,
    name: &str,
    refusal: &Refusal,
    trace: &Trace,
) -> Failure {
    let more = match (refusal.kind, &trace.decision, &trace.fault) {
        (RefusalKind::Unknown, Some(decision), _) => {
            format!("\n{caller} does not get `{name}`: {}", decision.reason)
        }
        (RefusalKind::Unknown, None, _) => {
            let names = snapshot.list(caller).map(|listing| listing.name());
            format!(
                "\nno prompt is called `{name}`{}",
                did_you_mean(name, names)
            )
        }
        (_, _, Some(fault)) if !caller.is_admin() => {
            format!("\n`--as admin` shows the cause, of the kind {}", fault.code)
        }
        _ => String::new(),
    };
    Failure::problem(format_args!("{refusal}{more}"))
}
