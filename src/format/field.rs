//! What each format can't hold, and why.

use super::Format;
use crate::diagnostic::{Code, Diagnostic};
use crate::prompt::{Argument, ArgumentKind, ChoiceSource, Prompt, Syntax};

/// A part of the model that some format lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    Name,
    Title,
    Description,
    Enabled,
    Access,
    Target,
    Syntax,
    /// Declaring arguments at all.
    Arguments,
    ArgumentLabel,
    ArgumentType,
    ArgumentDefault,
    Choices,
    /// Choices from a collection or a view.
    ChoicesFrom,
    /// Choices from a provider.
    Provider,
    /// Anything but one user message of text.
    Messages,
    Examples,
    Allow,
}

impl Format {
    /// Why this format can't hold `field`, if it can't.
    pub fn lacks(self, field: Field) -> Option<&'static str> {
        use Field::*;
        Some(match (self, field) {
            (Self::Native(_), _) | (_, Description) => return None,
            (Self::Drupal, Access | Target) => {
                "Drupal files hold no access; `rules` in cuedeck.yaml opens them"
            }
            (Self::Drupal, Syntax) => "Drupal files always use placeholders",
            (Self::Drupal, ArgumentType) => "Drupal arguments are always text",
            (Self::Drupal, ArgumentDefault) => "Drupal arguments have no default",
            (Self::Drupal, ChoicesFrom) => "Drupal takes choices from providers, not from content",
            (Self::Drupal, Examples | Allow) => "Drupal's import would refuse a key of ours",
            (Self::Drupal, _) => return None,
            (_, Messages) => "this format holds one user message of text",
            (Self::TotalCms, Title) => "Total CMS prompts have no title",
            (Self::TotalCms, Enabled) => {
                "Total CMS serves every prompt; set access to admin instead"
            }
            (Self::TotalCms, Syntax) => "Total CMS bodies are always Twig",
            (
                Self::TotalCms,
                ArgumentLabel | ArgumentType | ArgumentDefault | Choices | ChoicesFrom | Provider,
            ) => "a Total CMS argument has only a name, a description and `required`",
            (Self::TotalCms, Examples | Allow) => {
                "Total CMS would drop a key of ours at its next save"
            }
            (Self::Markdown(_) | Self::Gemini, Name) => {
                "its path is its name; rename the prompt instead"
            }
            (Self::Markdown(_) | Self::Gemini, Syntax) => {
                "its placeholders follow its own tool's rules"
            }
            (
                Self::Markdown(_) | Self::Gemini,
                Arguments | ArgumentLabel | ArgumentType | ArgumentDefault | Choices | ChoicesFrom
                | Provider,
            ) => "the placeholders in its text declare its arguments",
            _ => return None,
        })
    }

    /// The syntax that the format imposes, or starts a new prompt in.
    pub fn syntax(self) -> Syntax {
        match self {
            Self::Native(_) | Self::NativeMarkdown => Syntax::Jinja,
            Self::Drupal => Syntax::Placeholders,
            Self::TotalCms => Syntax::Twig,
            Self::Markdown(family) => family.syntax(),
            Self::Gemini => Syntax::Gemini,
        }
    }

    /// Refuses an edit that a save would drop. Names and arguments that a format works out for
    /// itself are not edits.
    pub(super) fn refuse_changes_it_lacks(
        self,
        old: &Prompt,
        new: &Prompt,
    ) -> Result<(), Diagnostic> {
        let declared = self.lacks(Field::Arguments).is_none();
        let gained = |has: fn(&Argument) -> bool| {
            let had = |name| old.argument(name).is_some_and(has);
            declared
                && new
                    .arguments
                    .iter()
                    .any(|argument| has(argument) && !had(&argument.name))
        };
        let changes = [
            (Field::Title, old.title != new.title),
            (Field::Enabled, old.enabled && !new.enabled),
            (Field::Access, old.access != new.access),
            (Field::Target, old.target != new.target),
            (Field::Syntax, old.syntax != new.syntax),
            (Field::Messages, new.body().is_none()),
            (Field::Examples, old.examples != new.examples),
            (Field::Allow, old.allow != new.allow),
            (
                Field::ArgumentLabel,
                gained(|argument| argument.label.is_some()),
            ),
        ];
        let mut changes = changes
            .into_iter()
            .chain(BEHAVIOURS.map(|(field, has)| (field, gained(has))));
        match changes.find_map(|(field, changed)| self.lacks(field).filter(|_| changed)) {
            Some(reason) => Err(Diagnostic::new(Code::Unwritable, reason)),
            None => Ok(()),
        }
    }
}

type Has = fn(&Argument) -> bool;

/// The parts of an argument that change what a caller may send or gets back.
pub(super) const BEHAVIOURS: [(Field, Has); 5] = [
    (Field::ArgumentType, |argument| {
        argument.kind != ArgumentKind::String
    }),
    (Field::ArgumentDefault, |argument| {
        argument.default.is_some()
    }),
    (Field::Choices, |argument| argument.choices.is_some()),
    (Field::ChoicesFrom, |argument| {
        !argument.sources.iter().all(is_provider)
    }),
    (Field::Provider, |argument| {
        argument.sources.iter().any(is_provider)
    }),
];

fn is_provider(source: &ChoiceSource) -> bool {
    matches!(source, ChoiceSource::Provider { .. })
}
