//! The form for one argument. Renaming it also updates its uses and values.

use super::fields::{DESCRIPTION, NAME, optional_line, read_optional, split_list};
use super::popup::{FormPopup, PromptForm, PromptState};
use crate::format::Field as FileField;
use crate::prompt::{Argument, ArgumentKind, ChoiceSource, Prompt, Slot};
use crate::template;
use crate::tui::component::Response;
use crate::tui::widget::{Choice, Field, Form};
use crate::tui::workspace::{Document, Workspace};

const REQUIRED: &str = "Required";
const TYPE: &str = "Type";
const DEFAULT: &str = "Default";
const CHOICES: &str = "Choices";
const SOURCE: &str = "Choices from";
const FIELD: &str = "Source field";
const LABEL: &str = "Label";

struct ArgumentForm {
    /// `None` for a new argument.
    index: Option<usize>,
}

pub fn open(workspace: &mut Workspace, index: Option<usize>) -> Response {
    FormPopup::edit_prompt(workspace, ArgumentForm { index })
}

impl ArgumentForm {
    fn original(&self, prompt: &Prompt) -> Argument {
        let argument = self.index.and_then(|index| prompt.arguments.get(index));
        argument.cloned().unwrap_or_default()
    }
}

impl PromptForm for ArgumentForm {
    fn build(&self, workspace: &Workspace, document: &Document, prompt: &Prompt) -> Form {
        let argument = self.original(prompt);
        let (source, field) = match argument.sources.first() {
            Some(ChoiceSource::Collection { id, field }) => (format!("collection {id}"), &**field),
            Some(ChoiceSource::View { id, field }) => (format!("view {id}"), &**field),
            Some(ChoiceSource::Provider { id }) => (format!("provider {id}"), ""),
            None => (String::new(), ""),
        };
        let fields = vec![
            Field::name(NAME, &argument.name)
                .placeholder("snake_case")
                .help("Renaming an argument renames its uses too."),
            optional_line(DESCRIPTION, &argument.description)
                .placeholder("what to give")
                .help("Clients show this when they ask for the value."),
            Field::yes_no(REQUIRED, argument.required)
                .help("A request without a required value is refused."),
            Field::switch(TYPE, &ArgumentKind::ALL, &argument.kind.to_string())
                .help("A value of another type is refused.")
                .locked(document.lacks(FileField::ArgumentType)),
            optional_line(DEFAULT, &argument.default)
                .help("Used when an optional value is not given.")
                .locked(document.lacks(FileField::ArgumentDefault)),
            Field::lines(CHOICES, &choices_text(&argument))
                .placeholder("any text")
                .help("The only values allowed, comma-separated or one per line.")
                .locked(document.lacks(FileField::Choices)),
            Field::menu(SOURCE, source_choices(workspace, document), &source)
                .help("Live values, which add to the choices.")
                .locked(document.lacks(FileField::Provider)),
            Field::line(FIELD, field)
                .placeholder("id")
                .help("The field of that collection or view that holds the values.")
                .locked(document.lacks(FileField::ChoicesFrom)),
            optional_line(LABEL, &argument.label)
                .placeholder("a name for people")
                .locked(document.lacks(FileField::ArgumentLabel)),
        ];
        match self.index {
            Some(_) => Form::new(format!("Argument · {}", argument.name), fields),
            None => Form::new("New argument", fields),
        }
    }

    fn read(&self, form: &Form, _: &Workspace, state: &mut PromptState) -> Result<(), String> {
        let (before, name) = (self.original(&state.prompt), form.value(NAME));
        if name.is_empty() {
            return Err("an argument needs a name".into());
        } else if name != before.name && name.starts_with(|c: char| c.is_ascii_digit()) {
            return Err("an argument's name can't start with a digit".into());
        } else if name != before.name && state.prompt.argument(name).is_some() {
            return Err(format!("there is already an argument called {name}"));
        }
        let kind = (ArgumentKind::ALL.into_iter())
            .find(|kind| kind.to_string() == form.value(TYPE))
            .unwrap_or_default();
        let default = read_optional(form, DEFAULT, &before.default);
        if default.as_ref().is_some_and(|it| kind.parse(it).is_none()) {
            return Err(format!("the default must be {}", kind.expectation()));
        }
        let mut argument = Argument {
            name: name.to_owned(),
            label: read_optional(form, LABEL, &before.label),
            description: read_optional(form, DESCRIPTION, &before.description),
            required: form.value(REQUIRED) == "yes",
            kind,
            default,
            ..before.clone()
        };
        if form.value(CHOICES) != choices_text(&before) {
            argument.choices = parse_choices(form.value(CHOICES));
        }
        let first_source = ..before.sources.len().min(1);
        argument.sources.splice(first_source, read_source(form));

        let arguments = &mut state.prompt.arguments;
        match self.index.and_then(|index| arguments.get_mut(index)) {
            Some(existing) => *existing = argument,
            None => arguments.push(argument),
        }
        if self.index.is_some() && name != before.name {
            rename(state, &before.name, name);
        }
        Ok(())
    }
}

/// The collections, views and providers that choices can come from.
fn source_choices(workspace: &Workspace, document: &Document) -> Vec<Choice<String>> {
    let choice = |kind: &str, id: &str| Choice::new(format!("{kind} {id}"), id, kind);
    let mut choices = vec![Choice::new(String::new(), "nowhere", "")];
    if document.lacks(FileField::ChoicesFrom).is_none() {
        let targets = workspace.folder().targets().into_iter();
        choices.extend(targets.map(|target| choice(&target.kind.to_string(), &target.id)));
    }
    let providers = workspace.folder().settings().providers.keys();
    choices.extend(providers.map(|id| choice("provider", id)));
    choices
}

fn read_source(form: &Form) -> Option<ChoiceSource> {
    let (kind, id) = form.value(SOURCE).split_once(' ')?;
    let field = Some(form.value(FIELD).trim()).filter(|field| !field.is_empty());
    let (id, field) = (id.to_owned(), field.unwrap_or("id").to_owned());
    Some(match kind {
        "collection" => ChoiceSource::Collection { id, field },
        "view" => ChoiceSource::View { id, field },
        _ => ChoiceSource::Provider { id },
    })
}

fn choices_text(argument: &Argument) -> String {
    match argument.choices.as_deref().unwrap_or_default() {
        choices if choices.iter().any(|choice| choice.contains(',')) => choices.join("\n") + "\n",
        choices => choices.join(", "),
    }
}

fn parse_choices(text: &str) -> Option<Vec<String>> {
    let separator = if text.contains('\n') { '\n' } else { ',' };
    Some(split_list(text, separator)).filter(|choices| !choices.is_empty())
}

fn rename(
    PromptState {
        prompt,
        values,
        files,
    }: &mut PromptState,
    old: &str,
    new: &str,
) {
    let slots: Vec<Slot> = prompt.texts().map(|(slot, _)| slot).collect();
    let syntax = prompt.syntax;
    for slot in slots {
        if let Some(text) = prompt.text_mut(slot) {
            *text = template::rename_argument(syntax, text, old, new);
        }
    }
    let examples = prompt
        .examples
        .iter_mut()
        .flat_map(|it| [&mut it.args, &mut it.files]);
    for values in examples.chain([values, files]) {
        let renamed = |(name, value)| (if name == old { new.to_owned() } else { name }, value);
        *values = values.drain(..).map(renamed).collect();
    }
}
