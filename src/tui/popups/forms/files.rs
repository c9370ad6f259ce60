//! The forms that make or rename a file that is not a prompt.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;

use super::fields::{self, NAME};
use super::popup::{Action, FormPopup};
use crate::access::Persona;
use crate::diagnostic::slash_path;
use crate::format::layout::{CONTENT, PARTIALS, VIEWS};
use crate::prompt::PromptName;
use crate::registry::Entry;
use crate::text::counted;
use crate::tui::command::Command;
use crate::tui::component::Response;
use crate::tui::file_kind::FileKind;
use crate::tui::source::Source;
use crate::tui::widget::{Choice, Field, Form};
use crate::tui::work::Task;
use crate::tui::workspace::{AfterTask, Workspace};

const COLLECTION: &str = "Collection";
const ACCESS: &str = "Access";

const NEW_SETTINGS: &str = "
# The collections that each group may read:
# groups: {editors: [blog]}

# Access for the prompts that set none:
# rules:
#   - {path: \"team/**\", access: authenticated}
";

/// The path of a file that may be made in the opened folder under the cursor.
fn free_path(workspace: &Workspace, local: &Path, kind: FileKind) -> Result<PathBuf, String> {
    let path = workspace.folder().location().join(local);
    if workspace.list.contains(&path) {
        Err(format!(
            "there is already a file called {}",
            slash_path(local)
        ))
    } else if FileKind::at(&workspace.snapshot, &path) != kind {
        let kind = kind.title().to_lowercase();
        Err(format!(
            "this folder can't have {} as its {kind}",
            slash_path(local)
        ))
    } else {
        Ok(path)
    }
}

fn create(
    workspace: &Workspace,
    local: &Path,
    kind: FileKind,
    text: &str,
) -> Result<Action, String> {
    let source = Source::text_file(
        &workspace.snapshot,
        free_path(workspace, local, kind)?,
        text,
    );
    Ok(Box::new(|it, after| it.add_document(source, after)))
}

/// The typed name as a path, with `extension` unless it has one.
fn typed_file(form: &Form, extension: &str) -> Result<PathBuf, String> {
    let mut path = fields::relative_path(form.value(NAME))?;
    if path.as_os_str().is_empty() {
        return Err("the name can't be empty".into());
    } else if path.extension().is_none() {
        path.set_extension(extension);
    }
    Ok(path)
}

fn typed_id(form: &Form, noun: &str) -> Result<PromptName, String> {
    PromptName::new(form.value(NAME).trim_matches('_'))
        .map_err(|error| error.to_string().replace("prompt", noun))
}

fn access_field(help: &str) -> Field {
    Field::switch(ACCESS, &Persona::ALL, Persona::Admin.as_str()).help(help)
}

/// A menu of the saved collections, preselecting the one under the cursor. If there are none, this
/// shows a notice.
fn collection_field(workspace: &mut Workspace) -> Option<Field> {
    let ids = workspace.folder().content().collections.keys();
    let choices: Vec<_> = ids
        .map(|id| Choice::new(id.to_string(), &**id, ""))
        .collect();
    let here = workspace.cursor_path();
    let is_here = |it: &&Choice<String>| here.starts_with(Path::new(CONTENT).join(&it.value));
    let Some(chosen) = choices.iter().find(is_here).or(choices.first()).cloned() else {
        let (add, save) = (
            workspace.key(Command::NewFile),
            workspace.key(Command::Save),
        );
        workspace.warn(format!(
            "There is no collection yet; {add} adds one, and {save} saves it"
        ));
        return None;
    };
    Some(Field::menu(COLLECTION, choices, &chosen.value))
}

pub fn new_partial(workspace: &Workspace) -> Response {
    let field = Field::name(NAME, "")
        .placeholder("snake_case")
        .help("A prompt includes it with {% include \"NAME.jinja\" %}.");
    let form = Form::new("New partial", vec![field]);
    FormPopup::submit(workspace, form, None, |form, workspace| {
        let path = Path::new(PARTIALS).join(format!("{}.jinja", typed_id(form, "partial")?));
        // Without a final newline, the partial would join the line that follows its include.
        create(workspace, &path, FileKind::Partial, "\n")
    })
}

pub fn new_collection(workspace: &Workspace) -> Response {
    let fields = vec![
        Field::name(NAME, "").help("A prompt reads it with cms.collection.objects(\"NAME\")."),
        access_field("Who can read it. Authenticated callers also need a group that grants it."),
    ];
    let form = Form::new("New collection", fields);
    FormPopup::submit(workspace, form, None, |form, workspace| {
        let folder = Path::new(CONTENT).join(&*typed_id(form, "collection")?);
        let text = format!("access: {}\n", form.value(ACCESS));
        create(
            workspace,
            &folder.join("_collection.yaml"),
            FileKind::Collection,
            &text,
        )
    })
}

pub fn new_object(workspace: &mut Workspace) -> Response {
    let Some(collection) = collection_field(workspace) else {
        return Response::Close;
    };
    let name =
        Field::line(NAME, "").help("The object's id. End it in .md or .json for those formats.");
    let form = Form::new("New object", vec![name, collection]);
    FormPopup::submit(workspace, form, None, |form, workspace| {
        let file = typed_file(form, "yaml")?;
        let title = json!(file.file_stem().map(|stem| stem.to_string_lossy()));
        let text = match file.extension().and_then(|it| it.to_str()) {
            Some("md") => format!("---\ntitle: {title}\n---\n"),
            Some("json") => format!("{{\n  \"title\": {title}\n}}\n"),
            _ => format!("title: {title}\n"),
        };
        let path = Path::new(CONTENT).join(form.value(COLLECTION)).join(file);
        create(workspace, &path, FileKind::Object, &text)
    })
}

pub fn new_view(workspace: &mut Workspace) -> Response {
    let Some(collection) = collection_field(workspace) else {
        return Response::Close;
    };
    let fields = vec![
        Field::name(NAME, "").help("A prompt reads it with cms.view.get(\"NAME\")."),
        collection,
        access_field("Who can read its rows, whatever the collection's own access is."),
    ];
    FormPopup::submit(
        workspace,
        Form::new("New view", fields),
        None,
        |form, workspace| {
            let path = Path::new(VIEWS).join(format!("{}.yaml", typed_id(form, "view")?));
            let (access, collection) = (form.value(ACCESS), json!(form.value(COLLECTION)));
            let text = format!("access: {access}\ncollection: {collection}\n");
            create(workspace, &path, FileKind::View, &text)
        },
    )
}

/// The saved skill that is under the cursor, or that holds the row there.
pub fn skill_at_cursor(workspace: &Workspace) -> Option<&Arc<Entry>> {
    let row = workspace.list.selected()?;
    let rows = [row]
        .into_iter()
        .chain(workspace.list.tree().ancestors(row));
    let own = rows
        .filter_map(|row| row.entry())
        .find(|entry| entry.is_skill());
    own.or_else(|| Some(workspace.snapshot.skill_owning(&row.path)?.0))
}

pub fn new_skill_file(workspace: &mut Workspace) -> Response {
    let Some(skill) = skill_at_cursor(workspace) else {
        workspace.warn("First move to the skill that the file is for, and save it if it is new");
        return Response::Close;
    };
    let field = Field::line(NAME, "")
        .placeholder("references/notes.md")
        .help("The path inside the skill's folder.");
    let form = Form::new(format!("New file in {}", skill.name), vec![field]);
    FormPopup::submit(workspace, form, None, |form, workspace| {
        let skill = skill_at_cursor(workspace).ok_or("the skill is gone")?;
        let path = skill.local_path().with_file_name(typed_file(form, "md")?);
        create(workspace, &path, FileKind::SkillFile, "\n")
    })
}

/// Opens `cuedeck.yaml`, as a draft if there is none.
pub fn open_settings(workspace: &mut Workspace) -> Response {
    let folder = workspace.folder();
    let saved = folder.settings_file().map(Path::to_owned);
    let path = saved.unwrap_or_else(|| folder.location().join("cuedeck.yaml"));
    if workspace.list.contains(&path) {
        workspace.select(&path);
        return Response::Run(Command::Edit);
    }
    let source = Source::text_file(&workspace.snapshot, path, NEW_SETTINGS);
    workspace.add_document(source, AfterTask::Stay);
    Response::Close
}

/// Splits a file's path into the folder for its kind, such as `_partials` or `_content/blog`, and
/// the rest.
fn split(source: &Source) -> (PathBuf, PathBuf) {
    let mut parts = source.location.local(&source.path).iter();
    let depth = if source.kind == FileKind::Object {
        2
    } else {
        1
    };
    (parts.by_ref().take(depth).collect(), parts.collect())
}

pub fn rename(workspace: &Workspace, source: &Source) -> Response {
    let help = match source.kind {
        FileKind::Partial => {
            let prompts = counted(workspace.includers().len(), "prompt");
            format!("It is renamed at once, and so is each include of it. It reaches {prompts}.")
        }
        _ => "It is renamed at once. Prompts that use its old id are not changed.".to_owned(),
    };
    let name = slash_path(&split(source).1);
    let field = Field::line(NAME, &name).help(help).selected();
    let form = Form::new(format!("Rename {name}"), vec![field]);
    FormPopup::submit(workspace, form, workspace.open_path(), |form, workspace| {
        let source = workspace.document().ok_or("the file is gone")?.source();
        let extension = source
            .path
            .extension()
            .unwrap_or_default()
            .to_string_lossy();
        let local = split(source).0.join(typed_file(form, &extension)?);
        let path = free_path(workspace, &local, source.kind)?;
        // A draft would bring the old name back when it is saved.
        let name = source.partial_name();
        let mentions = |it: &Source| {
            it.texts()
                .any(|it| name.as_ref().is_some_and(|name| it.contains(name)))
        };
        if let Some(draft) = workspace.drafts().find(|it| mentions(it.source())) {
            return Err(format!(
                "{} includes it; save or discard that draft first",
                draft.name()
            ));
        }
        let task = Task::RenameFile(source.path.clone(), path);
        Ok(Box::new(|it, _| it.start(task, AfterTask::Stay)))
    })
}
