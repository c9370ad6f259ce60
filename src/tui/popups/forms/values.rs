//! The form for trial values, which can be kept as an example.

use super::fields::non_blank;
use super::popup::{FormPopup, PromptForm, PromptState};
use crate::format::Field as FileField;
use crate::prompt::{Argument, ArgumentKind, Example, Prompt};
use crate::tui::component::Response;
use crate::tui::widget::{Choice, Field, Form};
use crate::tui::workspace::{Document, Workspace};

/// The other fields are labelled with arguments' names, and none of those can be this.
const KEEP: &str = "Keep as example";

struct ValuesForm;

pub fn open(workspace: &mut Workspace) -> Response {
    FormPopup::edit_prompt(workspace, ValuesForm)
}

impl PromptForm for ValuesForm {
    fn build(&self, workspace: &Workspace, document: &Document, prompt: &Prompt) -> Form {
        let field = |argument: &Argument| {
            let value = document.values.get(&argument.name);
            value_field(workspace, argument, value.map_or("", String::as_str))
        };
        let locked = match document.is_code() {
            true => Some("the prompt is defined in code"),
            false => document.lacks(FileField::Examples),
        };
        let keep = Field::line(KEEP, "")
            .placeholder("a name, to keep these values")
            .help("Name these values to keep them in the file. An example of that name takes them, and keeps its caller.")
            .locked(locked);
        let fields = prompt.arguments.iter().map(field).chain([keep]).collect();
        Form::new(format!("Values · {}", prompt.name), fields)
    }

    fn read(
        &self,
        form: &Form,
        workspace: &Workspace,
        state: &mut PromptState,
    ) -> Result<(), String> {
        let PromptState { prompt, values } = state;
        let typed = |it: &Argument| Some((it.name.clone(), non_blank(form.value(&it.name))?));
        *values = prompt.arguments.iter().filter_map(typed).collect();
        let (name, caller) = (form.value(KEEP).trim(), workspace.caller());
        match prompt.examples.iter_mut().find(|it| it.name == name) {
            _ if name.is_empty() => {}
            // The example keeps its caller, for whom its `expect` was written.
            Some(example) => example.args.clone_from(values),
            None => prompt.examples.push(Example {
                name: name.to_owned(),
                persona: (!caller.is_admin()).then(|| caller.persona()),
                groups: caller.groups().to_vec(),
                args: values.clone(),
                ..Example::default()
            }),
        }
        Ok(())
    }
}

fn value_field(workspace: &Workspace, argument: &Argument, value: &str) -> Field {
    let absent = match &argument.default {
        _ if argument.required => "not given (required)".to_owned(),
        Some(default) => format!("not given (so {default})"),
        None => "not given".to_owned(),
    };
    let booleans = (argument.kind == ArgumentKind::Boolean)
        .then(|| vec!["true".to_owned(), "false".to_owned()]);
    let allowed = workspace.folder().choices(&workspace.caller(), argument);
    let field = match allowed.or(booleans) {
        Some(allowed) => {
            let mut choices = vec![Choice::new(String::new(), absent, "")];
            choices.extend(allowed.iter().map(|it| Choice::new(it.clone(), it, "")));
            Field::menu(&argument.name, choices, value)
        }
        None => Field::lines(&argument.name, value)
            .placeholder(absent)
            .selected(),
    };
    field.help(argument.description.clone().unwrap_or_default())
}
