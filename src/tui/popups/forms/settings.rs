//! The form for a prompt's name, description, access and groups.

use super::fields::{self, DESCRIPTION, NAME, optional_line, read_optional};
use super::popup::{FormPopup, PromptForm, PromptState};
use crate::access::Persona;
use crate::format::Field as FileField;
use crate::prompt::{Prompt, Syntax};
use crate::tui::command::Command;
use crate::tui::component::Response;
use crate::tui::widget::{Choice, Field, Form};
use crate::tui::workspace::{Document, Workspace};

const ALIASES: &str = "Aliases";
const TITLE: &str = "Title";
const ENABLED: &str = "Enabled";
const GROUPS: &str = "Groups";
const TARGET: &str = "Target";
const SYNTAX: &str = "Syntax";

struct SettingsForm;

pub fn open(workspace: &mut Workspace) -> Response {
    FormPopup::edit_prompt(workspace, SettingsForm)
}

impl PromptForm for SettingsForm {
    fn build(&self, workspace: &Workspace, document: &Document, prompt: &Prompt) -> Form {
        let mut targets = vec![Choice::new(String::new(), "none", "")];
        for target in workspace.folder().targets() {
            let id = target.id.to_string();
            targets.push(Choice::new(id.clone(), id, target.kind.to_string()));
        }
        let mut syntaxes = Syntax::NAMED.to_vec();
        if !syntaxes.contains(&prompt.syntax) {
            syntaxes.insert(0, prompt.syntax);
        }
        let rename_hint =
            |reason| format!("{reason}; {} renames it", workspace.key(Command::Rename));
        let fields = vec![
            Field::name(NAME, &prompt.name)
                .help("What clients ask for.")
                .locked(document.lacks(FileField::Name).map(rename_hint)),
            optional_line(TITLE, &prompt.title)
                .placeholder("a name for people")
                .locked(document.lacks(FileField::Title)),
            fields::description_field(&prompt.description)
                .locked(document.lacks(FileField::Description)),
            Field::yes_no(ENABLED, prompt.enabled)
                .help("A disabled prompt is kept, and served to nobody.")
                .locked(document.lacks(FileField::Enabled)),
            fields::access_field(prompt.access).locked(document.lacks(FileField::Access)),
            Field::line(GROUPS, &prompt.groups.join(", "))
                .placeholder("any")
                .help("Comma-separated. Only admin, and authenticated callers in one of these groups, get the prompt.")
                .locked(document.lacks(FileField::Groups)),
            Field::line(ALIASES, &prompt.aliases.join(", "))
                .placeholder("none")
                .help("Comma-separated. Former names that still answer, but are not listed.")
                .locked(document.lacks(FileField::Aliases)),
            Field::switch(SYNTAX, &syntaxes, &prompt.syntax.to_string())
                .help("The template language of the text.")
                .locked(document.lacks(FileField::Syntax)),
            Field::menu(
                TARGET,
                targets,
                prompt.target.as_deref().unwrap_or_default(),
            )
            .help("The collection or view whose access the prompt inherits.")
            .locked(document.lacks(FileField::Target)),
        ];
        Form::new(format!("Settings · {}", prompt.name), fields)
    }

    fn read(
        &self,
        form: &Form,
        workspace: &Workspace,
        state: &mut PromptState,
    ) -> Result<(), String> {
        let prompt = &mut state.prompt;
        if form.value(NAME) != prompt.name.as_str() {
            prompt.name = fields::unused_name(workspace, form.value(NAME), workspace.open_path())?;
        }
        if form.value(ALIASES) != prompt.aliases.join(", ") {
            prompt.aliases = fields::split_list(form.value(ALIASES), ',');
        }
        prompt.title = read_optional(form, TITLE, &prompt.title);
        prompt.description = read_optional(form, DESCRIPTION, &prompt.description);
        prompt.target = read_optional(form, TARGET, &prompt.target);
        prompt.enabled = form.value(ENABLED) == "yes";
        let before = (prompt.access, prompt.groups.clone());
        prompt.access = fields::read_access(form);
        if form.value(GROUPS) != prompt.groups.join(", ") {
            prompt.groups = fields::split_list(form.value(GROUPS), ',');
        }
        let ignores_groups = matches!(prompt.access, Some(Persona::Public | Persona::Admin));
        if ignores_groups
            && !prompt.groups.is_empty()
            && before != (prompt.access, prompt.groups.clone())
        {
            return Err("with groups, access must be authenticated or inherit".into());
        }
        prompt.syntax = (Syntax::NAMED.into_iter())
            .find(|syntax| syntax.to_string() == form.value(SYNTAX))
            .unwrap_or(prompt.syntax);
        Ok(())
    }
}
