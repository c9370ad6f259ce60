//! The form for trial values, which can be kept as an example, and the longer form for one example.

use super::expectations;
use super::fields::non_blank;
use super::popup::{FormPopup, PromptForm, PromptState};
use crate::format::Field as FileField;
use crate::prompt::{Argument, ArgumentKind, Example, Prompt};
use crate::tui::component::Response;
use crate::tui::widget::{Choice, Field, Form};
use crate::tui::workspace::{Document, Workspace};

/// The value fields are labelled with argument names, which can't clash with these labels.
const KEEP: &str = "Keep as example";
const NAME: &str = "Example's name";

struct ValuesForm;

/// The index of the example, or `None` for a new one.
struct ExampleForm(Option<usize>);

pub fn open(workspace: &mut Workspace) -> Response {
    FormPopup::edit_prompt(workspace, ValuesForm)
}

/// The form starts from the values that the preview has.
pub fn open_example(workspace: &mut Workspace, index: Option<usize>) -> Response {
    FormPopup::edit_prompt(workspace, ExampleForm(index))
}

impl PromptForm for ValuesForm {
    fn build(&self, workspace: &Workspace, document: &Document, prompt: &Prompt) -> Form {
        let locked = match document.is_code() {
            true => Some("the prompt is defined in code"),
            false => document.lacks(FileField::Examples),
        };
        let keep = Field::line(KEEP, "")
            .placeholder("a name, to keep these values")
            .help("Name these values to keep them in the file. An example of that name takes them, and keeps its caller.")
            .locked(locked);
        let mut fields = value_fields(workspace, document, prompt);
        fields.push(keep);
        let files = file_fields(workspace, document, prompt).into_iter();
        fields.extend(files.filter(|field| field.locked.is_none()));
        Form::new(format!("Values · {}", prompt.name), fields)
    }

    fn read(
        &self,
        form: &Form,
        workspace: &Workspace,
        state: &mut PromptState,
    ) -> Result<(), String> {
        read_values(form, state);
        let name = form.value(KEEP).trim();
        if !name.is_empty() {
            let index = state.prompt.examples.iter().position(|it| it.name == name);
            keep_values(workspace, state, index).name = name.to_owned();
        }
        Ok(())
    }
}

impl PromptForm for ExampleForm {
    fn build(&self, workspace: &Workspace, document: &Document, prompt: &Prompt) -> Form {
        let example = self.0.and_then(|index| prompt.examples.get(index));
        let name = example.map_or("", |it| &it.name);
        let expect = example.and_then(|it| it.answer.clone());
        let mut fields = vec![Field::line(NAME, name).placeholder("what it tries")];
        fields.extend(value_fields(workspace, document, prompt));
        fields.extend(file_fields(workspace, document, prompt));
        fields.extend(expectations::fields(expect.unwrap_or_default()));
        let title = match example.zip(self.0) {
            Some((example, index)) => format!("Example: {}", example.label(index)),
            None => "New example".to_owned(),
        };
        Form::new(format!("{title} · {}", prompt.name), fields)
    }

    fn read(
        &self,
        form: &Form,
        workspace: &Workspace,
        state: &mut PromptState,
    ) -> Result<(), String> {
        let name = form.value(NAME).trim();
        let same_name = state.prompt.examples.iter().position(|it| it.name == name);
        match (name, self.0) {
            ("", None) => return Err("the example needs a name".to_owned()),
            ("", Some(_)) => {}
            _ if same_name.is_none() || same_name == self.0 => {}
            _ => return Err(format!("there is already an example called {name}")),
        }
        read_values(form, state);
        let example = keep_values(workspace, state, self.0);
        example.name = name.to_owned();
        example.answer = expectations::read(form, &example.answer)?;
        Ok(())
    }
}

/// Stores the trial values in an existing example, or else in a new one for the previewed caller.
/// An existing example keeps its caller, for whom its expectations were written.
fn keep_values<'a>(
    workspace: &Workspace,
    state: &'a mut PromptState,
    index: Option<usize>,
) -> &'a mut Example {
    let (examples, caller) = (&mut state.prompt.examples, workspace.caller());
    let index = index.unwrap_or(examples.len()).min(examples.len());
    if index == examples.len() {
        examples.push(Example {
            persona: (!caller.is_admin()).then(|| caller.persona()),
            groups: caller.groups().to_vec(),
            ..Example::default()
        });
    }
    let example = &mut examples[index];
    example.args.clone_from(&state.values);
    example.files.clone_from(&state.files);
    example
}

/// Where an argument has both a text and a file, the one that was just given counts.
fn read_values(form: &Form, state: &mut PromptState) {
    for Argument { name, .. } in &state.prompt.arguments {
        let label = file_label(name);
        let field = form.fields.iter().find(|field| field.label == label);
        let file = field.map_or(state.files.get(name).cloned(), |it| non_blank(it.value()));
        let text = non_blank(form.value(name));
        let file = file.filter(|file| text.is_none() || state.files.get(name) != Some(file));
        let text = text.filter(|_| file.is_none());
        for (map, value) in [(&mut state.values, text), (&mut state.files, file)] {
            match value {
                Some(value) => map.insert(name.clone(), value),
                None => map.shift_remove(name),
            };
        }
    }
}

fn file_label(argument: &str) -> String {
    format!("{argument} from file")
}

/// A menu of the files in `_examples/` for each argument that takes any text.
fn file_fields(workspace: &Workspace, document: &Document, prompt: &Prompt) -> Vec<Field> {
    let takes_any_text = |it: &&Argument| {
        it.kind == ArgumentKind::String && it.choices.is_none() && it.sources.is_empty()
    };
    let field = |argument: &Argument| {
        let names = workspace
            .snapshot
            .example_file_names(&document.source().path);
        let mut choices = vec![Choice::new(String::new(), "no file", "")];
        choices.extend(names.map(|name| Choice::new(name.to_owned(), name, "")));
        let file = document.files.get(&argument.name);
        let has_none = choices.len() == 1 && file.is_none();
        Field::menu(
            &file_label(&argument.name),
            choices,
            file.map_or("", String::as_str),
        )
        .help("Takes the value from a file in the library's _examples/ folder.")
        .locked(has_none.then_some("put a file in _examples/ to use it here"))
    };
    prompt
        .arguments
        .iter()
        .filter(takes_any_text)
        .map(field)
        .collect()
}

fn value_fields(workspace: &Workspace, document: &Document, prompt: &Prompt) -> Vec<Field> {
    let field = |argument: &Argument| {
        let value = document.values.get(&argument.name);
        let field = value_field(workspace, argument, value.map_or("", String::as_str));
        match document.files.get(&argument.name) {
            Some(file) => field.placeholder(format!("from {file}")),
            None => field,
        }
    };
    prompt.arguments.iter().map(field).collect()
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
