//! The form for one argument. A new name is carried to the argument's uses and values.

use indexmap::IndexMap;

use super::{State, Subject, changed};
use crate::format::Field as FileContents;
use crate::prompt::{Argument, ArgumentKind, ChoiceSource, Slot};
use crate::template;
use crate::tui::app::App;
use crate::tui::widget::{Choice, Field, Form};

const NAME: &str = "Name";
const DESCRIPTION: &str = "Description";
const REQUIRED: &str = "Required";
const TYPE: &str = "Type";
const DEFAULT: &str = "Default";
const CHOICES: &str = "Choices";
const SOURCE: &str = "Choices from";
const FIELD: &str = "Its field";
const LABEL: &str = "Label";

impl App {
    pub(in crate::tui::app) fn open_argument(&mut self, index: Option<usize>) {
        let Some((document, prompt)) = self.open_prompt() else {
            return;
        };
        let argument = index
            .and_then(|index| prompt.arguments.get(index))
            .cloned()
            .unwrap_or_default();
        let text = |value: &Option<String>| value.clone().unwrap_or_default();
        let (source, field) = describe(argument.sources.first());
        let targets = self
            .snapshot
            .targets()
            .into_iter()
            .filter(|_| document.lacks(FileContents::ChoicesFrom).is_none())
            .map(|target| (target.kind.to_string(), target.id.to_string()));
        let providers = self
            .snapshot
            .settings()
            .providers
            .keys()
            .map(|id| ("provider".to_owned(), id.clone()));
        let mut sources = vec![Choice::new(String::new(), "nowhere", "")];
        sources.extend(
            targets
                .chain(providers)
                .map(|(kind, id)| Choice::new(format!("{kind} {id}"), id, kind)),
        );
        let kinds = ArgumentKind::ALL.map(|kind| kind.to_string());
        let fields = vec![
            Field::name(NAME, &argument.name)
                .placeholder("snake_case")
                .help("Renaming an argument renames its uses too."),
            Field::line(DESCRIPTION, &text(&argument.description))
                .placeholder("what to give")
                .help("Clients show this when they ask for the value."),
            Field::yes_no(REQUIRED, argument.required)
                .help("A request without a required value is refused."),
            Field::switch(TYPE, &kinds, &argument.kind.to_string())
                .help("A value of another type is refused.")
                .locked(document.lacks(FileContents::ArgumentType)),
            Field::line(DEFAULT, &text(&argument.default))
                .help("Stands in for an optional value that is not given.")
                .locked(document.lacks(FileContents::ArgumentDefault)),
            Field::lines(CHOICES, &listed(&argument))
                .placeholder("any text")
                .help("The only values allowed, parted by commas or one to a line.")
                .locked(document.lacks(FileContents::Choices)),
            Field::menu(SOURCE, sources, &source)
                .help("Live values, which add to the choices.")
                .locked(document.lacks(FileContents::Provider)),
            Field::line(FIELD, field)
                .placeholder("id")
                .help("The field of that collection or view that holds the values.")
                .locked(document.lacks(FileContents::ChoicesFrom)),
            Field::line(LABEL, &text(&argument.label))
                .placeholder("a name for people")
                .locked(document.lacks(FileContents::ArgumentLabel)),
        ];
        let title = index.map_or("New argument".to_owned(), |_| {
            format!("Argument · {}", argument.name)
        });
        self.arguments.index = index.unwrap_or(prompt.arguments.len());
        self.open_change(Form::new(title, fields), Subject::Argument(index));
    }
}

/// A source as the form's two fields hold it.
fn describe(source: Option<&ChoiceSource>) -> (String, &str) {
    match source {
        Some(ChoiceSource::Collection { id, field }) => (format!("collection {id}"), field),
        Some(ChoiceSource::View { id, field }) => (format!("view {id}"), field),
        Some(ChoiceSource::Provider { id }) => (format!("provider {id}"), ""),
        None => (String::new(), ""),
    }
}

fn source_in(form: &Form) -> Option<ChoiceSource> {
    let (kind, id) = form.value(SOURCE).split_once(' ')?;
    let field = Some(form.value(FIELD).trim()).filter(|field| !field.is_empty());
    let (id, field) = (id.to_owned(), field.unwrap_or("id").to_owned());
    Some(match kind {
        "collection" => ChoiceSource::Collection { id, field },
        "view" => ChoiceSource::View { id, field },
        _ => ChoiceSource::Provider { id },
    })
}

fn listed(argument: &Argument) -> String {
    match argument.choices.as_deref().unwrap_or_default() {
        choices if choices.iter().any(|choice| choice.contains(',')) => choices.join("\n") + "\n",
        choices => choices.join(", "),
    }
}

pub fn read(form: &Form, index: Option<usize>, state: &mut State) -> Result<(), String> {
    let prompt = &mut state.prompt;
    let before = index
        .and_then(|index| prompt.arguments.get(index))
        .cloned()
        .unwrap_or_default();
    let name = form.value(NAME);
    if name.is_empty() {
        return Err("an argument needs a name".into());
    } else if name != before.name && name.starts_with(|c: char| c.is_ascii_digit()) {
        return Err("an argument's name can't start with a digit".into());
    } else if name != before.name && prompt.argument(name).is_some() {
        return Err(format!("there is already an argument called {name}"));
    }
    let mut argument = Argument {
        name: name.to_owned(),
        label: changed(form, LABEL, &before.label),
        description: changed(form, DESCRIPTION, &before.description),
        required: form.value(REQUIRED) == "yes",
        kind: ArgumentKind::ALL
            .into_iter()
            .find(|kind| kind.to_string() == form.value(TYPE))
            .unwrap_or_default(),
        default: changed(form, DEFAULT, &before.default),
        ..before.clone()
    };
    if argument
        .default
        .as_ref()
        .is_some_and(|default| argument.kind.parse(default).is_none())
    {
        return Err(format!(
            "the default must be {}",
            argument.kind.expectation()
        ));
    }
    let choices = form.value(CHOICES);
    if choices != listed(&before) {
        let parts = choices
            .split(if choices.contains('\n') { '\n' } else { ',' })
            .map(str::trim);
        let choices: Vec<String> = parts
            .filter(|choice| !choice.is_empty())
            .map(String::from)
            .collect();
        argument.choices = (!choices.is_empty()).then_some(choices);
    }
    argument
        .sources
        .splice(..before.sources.len().min(1), source_in(form));

    let Some(place) = index.and_then(|index| prompt.arguments.get_mut(index)) else {
        prompt.arguments.push(argument);
        return Ok(());
    };
    *place = argument;
    if name != before.name {
        rename(state, &before.name, name);
    }
    Ok(())
}

fn rename(State { prompt, values }: &mut State, old: &str, new: &str) {
    let slots: Vec<Slot> = prompt.texts().map(|(slot, _)| slot).collect();
    let syntax = prompt.syntax;
    for slot in slots {
        if let Some(text) = prompt.text_mut(slot) {
            *text = template::rename_argument(syntax, text, old, new);
        }
    }
    let maps = prompt
        .examples
        .iter_mut()
        .map(|example| &mut example.args)
        .chain([values]);
    maps.for_each(|values: &mut IndexMap<String, String>| {
        *values = values
            .drain(..)
            .map(|(name, value)| (if name == old { new.to_owned() } else { name }, value))
            .collect();
    });
}
