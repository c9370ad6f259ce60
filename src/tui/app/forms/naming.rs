//! The forms that name something: a new prompt, a new partial, a copy, and a rename.

use std::path::Path;

use super::settings::{self, DESCRIPTION, NAME};
use super::{Aim, Naming, given};
use crate::format::Field as FileContents;
use crate::format::layout::PARTIALS;
use crate::prompt::{Prompt, PromptName};
use crate::tui::app::saving::AfterTask;
use crate::tui::app::{App, Document};
use crate::tui::source::Source;
use crate::tui::widget::{Field, Form};
use crate::tui::work::Task;

fn name_field(name: &str) -> Field {
    Field::name(NAME, name)
        .placeholder("snake_case")
        .help("What clients ask for. Spaces become underscores.")
}

fn partial_path(name: &str) -> std::path::PathBuf {
    Path::new(PARTIALS).join(format!("{name}.jinja"))
}

impl App {
    pub(in crate::tui::app) fn open_new_prompt(&mut self) {
        let lacks = |field| self.snapshot.format().lacks(field);
        let access = settings::access_field(
            lacks(FileContents::Access)
                .is_none()
                .then_some(crate::access::Persona::Admin),
        );
        let fields = vec![
            name_field(""),
            settings::description_field(""),
            access.locked(lacks(FileContents::Access)),
        ];
        self.open_form(Form::new("New prompt", fields), Aim::Name(Naming::Prompt));
    }

    pub(in crate::tui::app) fn open_new_partial(&mut self) {
        let field = name_field("").help("A prompt takes it in with {% include \"NAME.jinja\" %}.");
        self.open_form(
            Form::new("New partial", vec![field]),
            Aim::Name(Naming::Partial),
        );
    }

    pub(in crate::tui::app) fn open_duplicate(&mut self) {
        let name = self.document().map(Document::name).unwrap_or_default();
        let field = name_field(&format!("{}_copy", name.replace('-', "_"))).selected();
        self.open_form(
            Form::new(format!("Duplicate {name}"), vec![field]),
            Aim::Name(Naming::Duplicate),
        );
    }

    pub(in crate::tui::app) fn open_rename(&mut self) {
        let name = self.document().map(Document::name).unwrap_or_default();
        let field = name_field(&name)
            .help("The file is renamed at once, and clients stop getting the old name.")
            .selected();
        self.open_form(
            Form::new(format!("Rename {name}"), vec![field]),
            Aim::Name(Naming::Rename),
        );
    }

    /// A valid name that no prompt or draft has, other than the one at `own`.
    pub(super) fn free_name(&self, text: &str, own: Option<&Path>) -> Result<PromptName, String> {
        let name = PromptName::new(text).map_err(|error| error.to_string())?;
        let saved = self
            .snapshot
            .entries()
            .iter()
            .filter(|entry| entry.name.as_str() == text)
            .map(|entry| &entry.path);
        let drafted = self
            .drafts()
            .filter(|document| document.name() == text)
            .map(|document| &document.source().path);
        match saved.chain(drafted).any(|path| Some(path.as_path()) != own) {
            true => Err(format!("there is already a prompt called {name}")),
            false => Ok(name),
        }
    }

    pub(super) fn read_name(&self, form: &Form, naming: Naming) -> Result<PromptName, String> {
        let text = form.value(NAME).trim_matches('_');
        match naming {
            Naming::Partial if self.list.has(&partial_path(text)) => {
                Err(format!("there is already a partial called {text}"))
            }
            Naming::Partial => PromptName::new(text)
                .map_err(|error| error.to_string().replace("prompt", "partial")),
            Naming::Prompt | Naming::Duplicate | Naming::Rename => self.free_name(text, None),
        }
    }

    pub(super) fn use_name(
        &mut self,
        form: &Form,
        naming: Naming,
        name: PromptName,
        sequel: AfterTask,
    ) {
        match naming {
            Naming::Prompt => {
                let (description, access) =
                    (given(form.value(DESCRIPTION)), settings::access_in(form));
                self.start(
                    Task::Create(Prompt {
                        description,
                        access,
                        ..Prompt::new(name, "")
                    }),
                    sequel,
                );
            }
            Naming::Duplicate => {
                self.with_source_then(sequel, |source| Task::Duplicate(source, name))
            }
            Naming::Partial => self.add_document(Source::plain(partial_path(&name), ""), sequel),
            Naming::Rename => self.with_source(|source| Task::Rename(source.path, name)),
        }
    }
}
