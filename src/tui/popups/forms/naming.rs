//! The forms that name something: a new prompt, a new partial, a copy, and a rename.

use super::fields::{self, DESCRIPTION, NAME, non_blank, unused_name};
use super::popup::FormPopup;
use crate::access::Persona;
use crate::prompt::{Prompt, PromptName};
use crate::tui::component::Response;
use crate::tui::source::Source;
use crate::tui::widget::{Field, Form};
use crate::tui::work::Task;
use crate::tui::workspace::{AfterTask, Workspace};

fn name_field(name: &str) -> Field {
    Field::name(NAME, name)
        .placeholder("snake_case")
        .help("What clients ask for. Spaces become underscores.")
}

fn typed_name(form: &Form) -> &str {
    form.value(NAME).trim_matches('_')
}

pub fn new_prompt(workspace: &Workspace) -> Response {
    let no_access = workspace
        .snapshot
        .format()
        .lacks(crate::format::Field::Access);
    let access = fields::access_field(no_access.is_none().then_some(Persona::Admin));
    let fields = vec![
        name_field(""),
        fields::description_field(&None),
        access.locked(no_access),
    ];
    let form = Form::new("New prompt", fields);
    FormPopup::submit(workspace, form, None, |form, workspace| {
        let prompt = Prompt {
            description: non_blank(form.value(DESCRIPTION)),
            access: fields::read_access(form),
            ..Prompt::new(unused_name(workspace, typed_name(form), None)?, "")
        };
        Ok(Box::new(|it, after| it.start(Task::Create(prompt), after)))
    })
}

pub fn new_partial(workspace: &Workspace) -> Response {
    let field = name_field("").help("A prompt includes it with {% include \"NAME.jinja\" %}.");
    let form = Form::new("New partial", vec![field]);
    FormPopup::submit(workspace, form, None, |form, workspace| {
        let name = PromptName::new(typed_name(form))
            .map_err(|error| error.to_string().replace("prompt", "partial"))?;
        // Only prompts of the same folder can include it.
        let path = workspace
            .folder()
            .location()
            .partial_path(&format!("{name}.jinja"));
        if workspace.list.contains(&path) {
            return Err(format!("there is already a partial called {name}"));
        }
        // Without a final newline, the partial would join the line that follows its include.
        let source = Source::text_file(&workspace.snapshot, path, "\n");
        Ok(Box::new(|it, after| it.add_document(source, after)))
    })
}

pub fn duplicate(workspace: &Workspace) -> Response {
    let name = workspace.open_name();
    let field = name_field(&format!("{}_copy", name.replace('-', "_"))).selected();
    let form = Form::new(format!("Duplicate {name}"), vec![field]);
    FormPopup::submit(workspace, form, workspace.open_path(), |form, workspace| {
        let name = unused_name(workspace, typed_name(form), None)?;
        let task = |source| Task::Duplicate(source, name);
        Ok(Box::new(|it, after| it.start_on_open(task, after)))
    })
}

pub fn rename(workspace: &Workspace) -> Response {
    let name = workspace.open_name();
    let field = name_field(&name)
        .help("The file is renamed at once, and clients stop getting the old name.")
        .selected();
    let form = Form::new(format!("Rename {name}"), vec![field]);
    FormPopup::submit(workspace, form, workspace.open_path(), |form, workspace| {
        let name = unused_name(workspace, typed_name(form), None)?;
        let task = |source: Source| Task::Rename(source.path, name);
        Ok(Box::new(|it, _| it.start_on_open(task, AfterTask::Stay)))
    })
}
