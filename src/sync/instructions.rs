//! The body of a prompt's `SKILL.md`: its full text if that never varies, or else instructions for
//! fetching it.

use std::borrow::Cow;

use rmcp::model::{ContentBlock, Role};

use crate::access::Caller;
use crate::clients::{escape_directives, only_prints_arguments};
use crate::prompt::{Argument, ArgumentKind, Prompt, Syntax};
use crate::registry::{Entry, Follow, Refusal, SKILL_DIR, Snapshot, Values};
use crate::template::free_text;

pub struct Instructions<'a> {
    pub snapshot: &'a Snapshot,
    pub caller: &'a Caller,
    /// The flags that make `cuedeck render` open the same library.
    pub library_flags: &'a [String],
}

impl Instructions<'_> {
    /// The body, escaped so that no client executes or expands any part of it.
    pub fn body(&self, entry: &Entry, prompt: &Prompt) -> Result<String, Refusal> {
        let body = match self.whole_text(entry, prompt)? {
            Some(text) => text,
            None => self.how_to_get(entry, prompt),
        };
        // Every client reads a skill's paths from the skill's folder.
        Ok(escape_directives(&body.replace(SKILL_DIR, ".")).into_owned())
    }

    /// The prompt's text, or `None` if it depends on argument values, the time or randomness, or is
    /// more than a user's text.
    fn whole_text(&self, entry: &Entry, prompt: &Prompt) -> Result<Option<String>, Refusal> {
        let texts = self.snapshot.texts(entry, Follow::Possible);
        let is_code = entry.format.is_none();
        let varies = is_code
            || texts
                .iter()
                .any(|it| it.analysis.uses_dates || it.analysis.uses_random);
        if varies || !only_prints_arguments(self.snapshot, entry) {
            return Ok(None);
        }
        // A client itself appends what is typed after a skill's name.
        let is_left_to_client = |it: &&Argument| {
            free_text(prompt.syntax) == Some(&it.name)
                && prompt.syntax != Syntax::Fabric
                && it.description.is_none()
                && !(texts.iter()).any(|text| text.analysis.arguments.contains_key(&it.name))
        };
        let inputs = Vec::from_iter(prompt.arguments.iter().filter(|it| !is_left_to_client(it)));
        let values: Values = (inputs.iter())
            .map(|it| (it.name.clone(), mark(it).into()))
            .collect();
        let rendered = self.snapshot.render_alone(self.caller, entry, &values)?;
        let [message] = rendered.messages.as_slice() else {
            return Ok(None);
        };
        let (Role::User, ContentBlock::Text(block)) = (&message.role, &message.content) else {
            return Ok(None);
        };
        if inputs.is_empty() {
            return Ok(Some(block.text.clone()));
        }
        let list: String = inputs.iter().map(|it| describe(it, &mark(it))).collect();
        Ok(Some(format!(
            "## Inputs\n\n\
             Take these from the user's request, and ask for any required one that is missing. In \
             the instructions, read each mark as its value. An optional input that is not given is \
             its default, or else empty.\n\n\
             {list}\n\
             ## Instructions\n\n{}",
            block.text
        )))
    }

    fn how_to_get(&self, entry: &Entry, prompt: &Prompt) -> String {
        let (name, caller) = (&entry.name, self.caller);
        let mut words = vec!["cuedeck", "render", name, "--as", caller.persona().as_str()];
        words.extend(caller.groups().iter().flat_map(|it| ["--group", it]));
        words.extend(self.library_flags.iter().map(String::as_str));
        let required = prompt.arguments.iter().filter(|it| it.required);
        let values = required.map(|it| format!("{}='{}'", quoted(&it.name), mark(it)).into());
        let command = Vec::from_iter(words.into_iter().map(quoted).chain(values)).join(" ");
        let mut text = format!(
            "cuedeck builds this prompt each time it is used. Get its text in one of these ways, \
             and then do what it says, as if the user had written it. If neither works, say so, \
             and don't guess the text.\n\n\
             - If you have cuedeck's `get_prompt` tool, call it with the name `{name}`.\n\
             - Otherwise, run this in the project's top folder:\n\n  ```sh\n  {command}\n  ```\n"
        );
        if !prompt.arguments.is_empty() {
            text += "\n## Inputs\n\n\
                     Take these from the user's request, and ask for any required one that is \
                     missing. Give them to the tool as `arguments`, or to the command as \
                     `name='value'`, quoted for the shell. `--file name=PATH` reads a long value \
                     from a file.\n\n";
            let arguments = prompt.arguments.iter();
            text.extend(arguments.map(|it| describe(it, &format!("`{}`", it.name))));
        }
        text
    }
}

/// The placeholder for an argument's value, as in the workbench's preview.
fn mark(argument: &Argument) -> String {
    format!("‹{}›", argument.name)
}

fn quoted(word: &str) -> Cow<'_, str> {
    shlex::try_quote(word).unwrap_or_default()
}

/// One item of a Markdown list. Values are written as JSON, which keeps each exact and on one line.
fn describe(argument: &Argument, label: &str) -> String {
    let json = |text: &str| serde_json::Value::from(text).to_string();
    let mut facts = vec![
        if argument.required {
            "required"
        } else {
            "optional"
        }
        .to_owned(),
    ];
    if argument.kind != ArgumentKind::String {
        facts.push(argument.kind.expectation().to_owned());
    }
    // Choices from content change, so they are not written down.
    if !argument.sources.is_empty() {
        facts.push("cuedeck names the choices if the value is not one of them".to_owned());
    } else if let Some(choices) = &argument.choices {
        let choices = Vec::from_iter(choices.iter().map(|it| json(it)));
        facts.push(format!("one of {}", choices.join(", ")));
    }
    facts.extend((argument.given_default()).map(|it| format!("default {}", json(it))));
    let about = argument.description.as_ref().or(argument.label.as_ref());
    let about = about.map(|it| format!(": {}", Vec::from_iter(it.split_whitespace()).join(" ")));
    format!(
        "- {label} ({}){}\n",
        facts.join("; "),
        about.unwrap_or_default()
    )
}
