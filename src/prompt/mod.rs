//! The prompt model, which every file format loads into.

mod argument;
mod example;
mod message;
mod name;

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::argument::{Argument, ArgumentKind, ChoiceSource, Typed};
pub use self::example::{AnswerExpect, Example};
pub use self::message::{Annotations, Content, Item, Message, Part, Payload, Role, Slot};
pub use self::name::{BadName, MAX_NAME_LENGTH, PromptName};
use crate::access::Persona;
use crate::diagnostic::Code;

/// How the strings of a prompt are read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Syntax {
    #[default]
    Jinja,
    Twig,
    Placeholders,
    Literal,
    // The placeholder rules of other tools' files. The file format selects one; `syntax` can't.
    #[serde(skip_deserializing)]
    #[schemars(skip)]
    Claude,
    /// Claude Code's and Copilot's placeholders together.
    #[serde(skip_deserializing)]
    #[schemars(skip)]
    Skill,
    #[serde(skip_deserializing)]
    #[schemars(skip)]
    Opencode,
    #[serde(skip_deserializing)]
    #[schemars(skip)]
    Copilot,
    #[serde(skip_deserializing)]
    #[schemars(skip)]
    Gemini,
    #[serde(skip_deserializing)]
    #[schemars(skip)]
    Fabric,
}

impl Syntax {
    /// The syntaxes that the `syntax` key can name.
    pub const NAMED: [Self; 4] = [Self::Jinja, Self::Twig, Self::Placeholders, Self::Literal];
}

impl fmt::Display for Syntax {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Who may pick a prompt, among the callers that have access to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Invocation {
    /// It is in `prompts/list`, from which a person picks.
    pub by_user: bool,
    /// The tools offer it to a model.
    pub by_model: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prompt {
    pub name: PromptName,
    /// Former names, which can still be requested but are not listed.
    pub aliases: Vec<String>,
    pub title: Option<String>,
    pub description: Option<String>,
    pub enabled: bool,
    pub access: Option<Persona>,
    /// If not empty, only admin and authenticated callers in one of these groups get the prompt.
    pub groups: Vec<String>,
    pub target: Option<String>,
    pub invocation: Invocation,
    pub syntax: Syntax,
    pub arguments: Vec<Argument>,
    pub messages: Vec<Message>,
    pub examples: Vec<Example>,
    /// Warnings that the author has silenced for this prompt.
    pub allow: Vec<Code>,
}

impl Prompt {
    /// An enabled Jinja prompt of one user message, with no access set.
    pub fn new(name: PromptName, body: impl Into<String>) -> Self {
        Self {
            name,
            aliases: Vec::new(),
            title: None,
            description: None,
            enabled: true,
            access: None,
            groups: Vec::new(),
            target: None,
            invocation: Invocation {
                by_user: true,
                by_model: true,
            },
            syntax: Syntax::default(),
            arguments: Vec::new(),
            messages: vec![Message::user(body)],
            examples: Vec::new(),
            allow: Vec::new(),
        }
    }

    /// The text of a prompt that is one plain user message.
    pub fn body(&self) -> Option<&str> {
        match self.messages.as_slice() {
            [message] if message.role == Role::User => message.plain_text(),
            _ => None,
        }
    }

    pub fn argument(&self, name: &str) -> Option<&Argument> {
        self.arguments.iter().find(|argument| argument.name == name)
    }

    /// Every content item in order, with the indexes of its message and of itself.
    pub fn items(&self) -> impl Iterator<Item = (usize, usize, &Item)> {
        self.messages.iter().enumerate().flat_map(|(m, message)| {
            message
                .items
                .iter()
                .enumerate()
                .map(move |(i, item)| (m, i, item))
        })
    }

    /// Every string that is a template.
    pub fn texts(&self) -> impl Iterator<Item = (Slot, &str)> {
        self.items()
            .flat_map(|(message, item, Item { content, .. })| {
                let slot = move |part| Slot {
                    message,
                    item,
                    part,
                };
                Part::ALL
                    .into_iter()
                    .filter_map(move |part| Some((slot(part), content.part(part)?)))
            })
    }

    pub fn text(&self, slot: Slot) -> Option<&str> {
        self.messages
            .get(slot.message)?
            .items
            .get(slot.item)?
            .content
            .part(slot.part)
    }

    pub fn text_mut(&mut self, slot: Slot) -> Option<&mut String> {
        let item = self
            .messages
            .get_mut(slot.message)?
            .items
            .get_mut(slot.item)?;
        item.content.part_mut(slot.part)
    }
}
