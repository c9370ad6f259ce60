//! Whether a command can run now, and if not, why.

use super::{Document, Workspace};
use crate::format::Field;
use crate::prompt::Syntax;
use crate::tui::command::Command::{self, *};
use crate::tui::command::Needs;
use crate::tui::file_kind::FileKind;

const ONLY_TEXT: &str = "This file is not a prompt, so it has only its text";
const NOT_TEXT: &str = "This file is not text, or is too large to edit here";

impl Workspace {
    pub fn can_run(&self, command: Command) -> bool {
        self.why_unavailable(command).is_none()
    }

    pub fn why_unavailable(&self, command: Command) -> Option<String> {
        let needs = command.spec().needs;
        let Some(document) = self.document().filter(|_| needs != Needs::Nothing) else {
            return Some(match command {
                Starter if !self.list.is_library_empty() => {
                    "The starter is for a library with no prompts".into()
                }
                AnswerPane if self.run().is_none() => {
                    format!("There is no answer yet; {} runs the prompt", self.key(Run))
                }
                SaveAll if self.drafts().next().is_none() => "There are no drafts".into(),
                _ if needs == Needs::Nothing => return None,
                _ if self.list.selected_folder().is_some() => {
                    "This is a folder; choose a file in it".into()
                }
                _ => format!("No prompt is open; {} makes one", self.key(New)),
            });
        };
        if document.is_code() && matches!(needs, Needs::File | Needs::PromptFile) {
            return Some("This prompt is defined in code, so it is read-only here".into());
        }
        if document.prompt().is_none() && matches!(needs, Needs::Prompt | Needs::PromptFile) {
            let key = self.key(Source);
            return Some(match document.source().kind {
                kind if kind != FileKind::Prompt => ONLY_TEXT.into(),
                _ => format!(
                    "Open as text; {key} goes back to the body once the file reads as a prompt"
                ),
            });
        }
        self.why_unavailable_in(document, command)
    }

    fn why_unavailable_in(&self, document: &Document, command: Command) -> Option<String> {
        let (is_dirty, key) = (document.is_dirty(), |command| self.key(command));
        let kind = document.source().kind;
        Some(match command {
            Edit | HandOff | Find | Complete if kind == FileKind::Binary => NOT_TEXT.into(),
            Save if !is_dirty => "Nothing to save: there are no changes".into(),
            Discard if !is_dirty => "There is no draft: nothing has changed".into(),
            Revert if !document.can_revert() => "Nothing to undo".into(),
            Edit | HandOff | Find | Complete if !document.has_text() => {
                format!("There is no text to edit; {} adds a message", key(Messages))
            }
            Source if kind != FileKind::Prompt => ONLY_TEXT.into(),
            Rename
                if matches!(
                    kind,
                    FileKind::Settings
                        | FileKind::Collection
                        | FileKind::SkillFile
                        | FileKind::Binary
                ) =>
            {
                "Other files depend on this one's name".into()
            }
            Rename if is_dirty => {
                let (save, discard) = (key(Save), key(Discard));
                format!("Save the draft first ({save}), or discard it ({discard})")
            }
            Values if document.prompt()?.arguments.is_empty() => {
                let key = key(Arguments);
                format!("This prompt takes no arguments; {key} declares one")
            }
            NextText | PreviousText if document.is_partial() => (self.includers().len() < 2)
                .then(|| "No other prompt includes this partial".into())?,
            NextText | PreviousText if document.source().texts().nth(1).is_none() => {
                "This file has only one text".into()
            }
            Run if document.prompt().is_none()
                && !document.is_partial()
                && document.source().format.is_none() =>
            {
                "Only a prompt or a partial can be run".into()
            }
            RunExamples if document.prompt()?.examples.is_empty() => {
                format!("This prompt has no examples; {} adds one", key(Examples))
            }
            UseTwig if document.syntax() == Syntax::Twig => "The syntax is twig already".into(),
            UseTwig => document.why_unwritable(Field::Syntax)?,
            Declare => document.why_unwritable(Field::Arguments)?,
            ToggleEnabled => document.why_unwritable(Field::Enabled)?,
            _ => return None,
        })
    }
}
