//! The form for a prompt's name, description and access.

use super::{Subject, changed};
use crate::access::Persona;
use crate::format::Field as FileContents;
use crate::prompt::{Prompt, Syntax};
use crate::tui::app::App;
use crate::tui::command::Command;
use crate::tui::widget::{Choice, Field, Form};

pub const NAME: &str = "Name";
pub const DESCRIPTION: &str = "Description";
pub const ACCESS: &str = "Access";
const TITLE: &str = "Title";
const ENABLED: &str = "Enabled";
const TARGET: &str = "Target";
const SYNTAX: &str = "Syntax";

pub fn description_field(text: &str) -> Field {
    Field::line(DESCRIPTION, text)
        .placeholder("what it is for")
        .help("Clients show this beside the name.")
}

pub fn access_field(access: Option<Persona>) -> Field {
    let [public, authenticated, admin] = Persona::ALL.map(Persona::as_str);
    Field::switch(ACCESS, &[public, authenticated, admin, "inherit"], access.map_or("inherit", Persona::as_str))
        .help("Who gets the prompt. To inherit is to follow its target, or else a rule, or else be admin's.")
}

pub fn access_in(form: &Form) -> Option<Persona> {
    Persona::ALL
        .into_iter()
        .find(|persona| persona.as_str() == form.value(ACCESS))
}

impl App {
    pub(in crate::tui::app) fn open_settings(&mut self) {
        let Some((document, prompt)) = self.open_prompt() else {
            return;
        };
        let text = |value: &Option<String>| value.clone().unwrap_or_default();
        let mut targets = vec![Choice::new(String::new(), "none", "")];
        for target in self.snapshot.targets() {
            targets.push(Choice::new(
                target.id.to_string(),
                target.id.to_string(),
                target.kind.to_string(),
            ));
        }
        let mut syntaxes: Vec<String> = Syntax::NAMED.map(|syntax| syntax.to_string()).into();
        if !Syntax::NAMED.contains(&prompt.syntax) {
            syntaxes.insert(0, prompt.syntax.to_string());
        }
        let renaming = document
            .lacks(FileContents::Name)
            .map(|reason| format!("{reason}; {} renames it", self.key(Command::Rename)));
        let fields = vec![
            Field::name(NAME, &prompt.name)
                .help("What clients ask for.")
                .locked(renaming),
            Field::line(TITLE, &text(&prompt.title))
                .placeholder("a name for people")
                .locked(document.lacks(FileContents::Title)),
            description_field(&text(&prompt.description))
                .locked(document.lacks(FileContents::Description)),
            Field::yes_no(ENABLED, prompt.enabled)
                .help("A disabled prompt is kept, and served to nobody.")
                .locked(document.lacks(FileContents::Enabled)),
            access_field(prompt.access).locked(document.lacks(FileContents::Access)),
            Field::switch(SYNTAX, &syntaxes, &prompt.syntax.to_string())
                .help("How the text is read.")
                .locked(document.lacks(FileContents::Syntax)),
            Field::menu(TARGET, targets, &text(&prompt.target))
                .help("The collection or view whose access the prompt inherits.")
                .locked(document.lacks(FileContents::Target)),
        ];
        self.open_change(
            Form::new(format!("Settings · {}", prompt.name), fields),
            Subject::Settings,
        );
    }

    pub(super) fn read_settings(&self, form: &Form, prompt: &mut Prompt) -> Result<(), String> {
        if form.value(NAME) != prompt.name.as_str() {
            prompt.name = self.free_name(form.value(NAME), self.open.as_deref())?;
        }
        prompt.title = changed(form, TITLE, &prompt.title);
        prompt.description = changed(form, DESCRIPTION, &prompt.description);
        prompt.target = changed(form, TARGET, &prompt.target);
        prompt.enabled = form.value(ENABLED) == "yes";
        prompt.access = access_in(form);
        prompt.syntax = Syntax::NAMED
            .into_iter()
            .find(|syntax| syntax.to_string() == form.value(SYNTAX))
            .unwrap_or(prompt.syntax);
        Ok(())
    }
}
