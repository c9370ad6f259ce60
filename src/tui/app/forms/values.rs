//! The form for trial values, which can be kept as an example.

use super::{State, Subject, given};
use crate::access::Caller;
use crate::format::Field as FileContents;
use crate::prompt::{Argument, ArgumentKind, Example};
use crate::tui::app::App;
use crate::tui::widget::{Choice, Field, Form};

/// No argument can have this name.
const KEEP: &str = "Keep as example";

impl App {
    pub(in crate::tui::app) fn open_values(&mut self) {
        let Some((document, prompt)) = self.open_prompt() else {
            return;
        };
        let value = |argument: &Argument| {
            document
                .values
                .get(&argument.name)
                .map_or("", String::as_str)
        };
        let mut fields: Vec<Field> = prompt
            .arguments
            .iter()
            .map(|argument| self.value_field(argument, value(argument)))
            .collect();
        let locked = if document.is_code() {
            Some("the prompt is defined in code")
        } else {
            document.lacks(FileContents::Examples)
        };
        let help = "Name these values to keep them in the file. An example of that name takes them, and keeps its caller.";
        fields.push(
            Field::line(KEEP, "")
                .placeholder("a name, to keep these values")
                .help(help)
                .locked(locked),
        );
        self.open_change(
            Form::new(format!("Values · {}", prompt.name), fields),
            Subject::Values,
        );
    }

    fn value_field(&self, argument: &Argument, value: &str) -> Field {
        let absent = match &argument.default {
            _ if argument.required => "not given (required)".to_owned(),
            Some(default) => format!("not given (so {default})"),
            None => "not given".to_owned(),
        };
        let booleans = (argument.kind == ArgumentKind::Boolean)
            .then(|| vec!["true".to_owned(), "false".to_owned()]);
        let field = match self.snapshot.choices(&self.caller(), argument).or(booleans) {
            Some(values) => {
                let none = Choice::new(String::new(), absent, "");
                let choices = values
                    .into_iter()
                    .map(|value| Choice::new(value.to_string(), value.to_string(), ""));
                Field::menu(
                    &argument.name,
                    [none].into_iter().chain(choices).collect(),
                    value,
                )
            }
            None => Field::lines(&argument.name, value)
                .placeholder(absent)
                .selected(),
        };
        field.help(argument.description.clone().unwrap_or_default())
    }
}

pub fn read(form: &Form, caller: &Caller, State { prompt, values }: &mut State) {
    let typed =
        |argument: &Argument| Some((argument.name.clone(), given(form.value(&argument.name))?));
    *values = prompt.arguments.iter().filter_map(typed).collect();
    let Some(name) = given(form.value(KEEP).trim()) else {
        return;
    };
    match prompt
        .examples
        .iter_mut()
        .find(|example| example.name == name)
    {
        // Its `expect` was written for its own caller.
        Some(example) => example.args.clone_from(values),
        None => prompt.examples.push(Example {
            name,
            persona: (!caller.is_admin()).then(|| caller.persona()),
            groups: caller.groups().to_vec(),
            args: values.clone(),
            ..Example::default()
        }),
    }
}
