//! The forms that name a prompt: a new one, a copy, and a rename.

use std::path::{Path, PathBuf};

use super::fields::{self, DESCRIPTION, NAME, non_blank, unused_name};
use super::files;
use super::popup::FormPopup;
use crate::access::Persona;
use crate::diagnostic::slash_path;
use crate::format::layout::Layout;
use crate::prompt::Prompt;
use crate::registry::{AliasChange, Destination, Location, folder_holding};
use crate::tui::component::Response;
use crate::tui::file_kind::FileKind;
use crate::tui::source::Source;
use crate::tui::widget::{Field, Form};
use crate::tui::work::Task;
use crate::tui::workspace::{AfterTask, Document, Workspace};

const FOLDER: &str = "Folder";
const ALIAS: &str = "Keep old name";

fn name_field(name: &str) -> Field {
    Field::name(NAME, name)
        .placeholder("snake_case")
        .help("What clients ask for. Spaces become underscores.")
}

fn typed_name(form: &Form) -> &str {
    form.value(NAME).trim_matches('_')
}

fn folder_field(location: &Location, folder: &Path) -> Field {
    let is_fixed = location.layout == Layout::TotalCms;
    Field::line(FOLDER, &slash_path(folder))
        .placeholder("the top of the library")
        .help("Such as team/support. It is created if needed.")
        .locked(is_fixed.then_some("Total CMS keeps every prompt in one folder"))
        .selected()
}

fn typed_folder(form: &Form) -> Result<PathBuf, String> {
    fields::relative_path(form.value(FOLDER))
}

pub fn new_prompt(workspace: &Workspace) -> Response {
    let location = workspace.snapshot.folders()[0].location();
    let is_on_prompts = workspace
        .list
        .selected()
        .is_some_and(|row| row.is_folder() && row.prompts > 0)
        && workspace.folder().location() == location
        && location.layout == Layout::Native;
    let folder = if is_on_prompts {
        workspace.cursor_path()
    } else {
        Path::new("")
    };
    let no_access = workspace
        .snapshot
        .format()
        .lacks(crate::format::Field::Access);
    let access = fields::access_field(no_access.is_none().then_some(Persona::Admin));
    let fields = vec![
        name_field(""),
        fields::description_field(&None),
        access.locked(no_access),
        folder_field(location, folder),
    ];
    let form = Form::new("New prompt", fields);
    FormPopup::submit(workspace, form, None, |form, workspace| {
        let prompt = Prompt {
            description: non_blank(form.value(DESCRIPTION)),
            access: fields::read_access(form),
            ..Prompt::new(unused_name(workspace, typed_name(form), None)?, "")
        };
        let task = Task::Create(prompt, typed_folder(form)?);
        Ok(Box::new(|it, after| it.start(task, after)))
    })
}

pub fn new_skill(workspace: &Workspace) -> Response {
    let description = fields::description_field(&None)
        .help("An agent uses this to decide when to use the skill.");
    let fields = vec![
        name_field(""),
        description,
        fields::access_field(Some(Persona::Admin)),
    ];
    FormPopup::submit(
        workspace,
        Form::new("New skill", fields),
        None,
        |form, workspace| {
            let name = unused_name(workspace, typed_name(form), None)?;
            let description =
                non_blank(form.value(DESCRIPTION)).ok_or("a skill needs a description")?;
            let task = Task::CreateSkill(Prompt {
                description: Some(description),
                access: fields::read_access(form),
                ..Prompt::new(name, "")
            });
            Ok(Box::new(|it, after| it.start(task, after)))
        },
    )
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
    let Some(source) = workspace.document().map(Document::source) else {
        return Response::Handled;
    };
    if source.kind != FileKind::Prompt {
        return files::rename(workspace, source);
    }
    let name = workspace.open_name();
    let help = match workspace.recent_users() {
        Some(users) => format!("{users} They stop getting the old name at once."),
        None => "The file is renamed at once.".to_owned(),
    };
    let field = name_field(&name).help(help).selected();
    let folder = folder_field(&source.location, own_folder(source));
    let no_aliases = source
        .format
        .and_then(|it| it.lacks(crate::format::Field::Aliases));
    let alias = Field::yes_no(ALIAS, no_aliases.is_none())
        .help("As an alias, the old name still answers but is not listed. Otherwise requests for it fail.")
        .locked(no_aliases);
    let form = Form::new(format!("Rename {name}"), vec![field, folder, alias]);
    FormPopup::submit(workspace, form, workspace.open_path(), |form, workspace| {
        let source = workspace.document().ok_or("the file is gone")?.source();
        let folder = Some(typed_folder(form)?).filter(|folder| folder != own_folder(source));
        // An unchanged name need not be snake_case, since names in other tools' files often aren't.
        let name = match form.value(NAME) {
            name if folder.is_some() && name == workspace.open_name() => name.to_owned(),
            _ => unused_name(workspace, typed_name(form), None)?.to_string(),
        };
        let aliases = match form.value(ALIAS) {
            "yes" => AliasChange::AddOldName,
            _ => AliasChange::Keep,
        };
        let task = Task::Rename(
            source.path.clone(),
            Destination {
                name,
                folder,
                aliases,
            },
        );
        Ok(Box::new(|it, _| it.start(task, AfterTask::Stay)))
    })
}

fn own_folder(source: &Source) -> &Path {
    folder_holding(source.location.local(&source.path))
}
