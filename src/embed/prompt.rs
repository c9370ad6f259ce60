//! Prompts that a program defines in code, with their arguments and messages.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::access::Persona;
use crate::prompt::{
    self as model, ArgumentKind, BadName, ChoiceSource, Content, Payload, PromptName, Role, Syntax,
};
use crate::registry::{Handler, HandlerError, Request};

/// A prompt whose messages come from a function, its handler.
#[must_use]
pub struct Prompt {
    pub(super) model: Result<model::Prompt, BadName>,
    pub(super) handler: Handler,
}

impl Prompt {
    /// `name` must be snake_case. Only admin gets the prompt until [`Self::access`] or
    /// [`Self::target`] says otherwise.
    ///
    /// `handler` runs on a thread where it may block. An error or a panic fails that request alone.
    pub fn new(
        name: &str,
        handler: impl Fn(&Request) -> Result<Vec<Message>, HandlerError> + Send + Sync + 'static,
    ) -> Self {
        let blank = |name| model::Prompt {
            syntax: Syntax::Literal,
            ..model::Prompt::new(name, "")
        };
        let handler = move |request: &Request| {
            Ok(handler(request)?
                .into_iter()
                .map(|message| message.0)
                .collect())
        };
        Self {
            model: PromptName::new(name).map(blank),
            handler: Box::new(handler),
        }
    }

    fn with(mut self, change: impl FnOnce(&mut model::Prompt)) -> Self {
        if let Ok(model) = &mut self.model {
            change(model);
        }
        self
    }

    /// The name to show to people.
    pub fn title(self, title: impl Into<String>) -> Self {
        self.with(|model| model.title = Some(title.into()))
    }

    /// What the prompt is for.
    pub fn description(self, description: impl Into<String>) -> Self {
        self.with(|model| model.description = Some(description.into()))
    }

    /// The lowest persona that gets it.
    pub fn access(self, level: Persona) -> Self {
        self.with(|model| model.access = Some(level))
    }

    /// The collection or view to inherit access from, if [`Self::access`] is not set.
    pub fn target(self, id: impl Into<String>) -> Self {
        self.with(|model| model.target = Some(id.into()))
    }

    /// Declares an argument. The handler sees no others.
    pub fn argument(self, argument: Argument) -> Self {
        self.with(|model| model.arguments.push(argument.0))
    }
}

impl fmt::Debug for Prompt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Prompt")
            .field("model", &self.model)
            .finish_non_exhaustive()
    }
}

/// An argument of a [`Prompt`]. Its value is checked before the handler runs.
#[derive(Clone, Debug)]
#[must_use]
pub struct Argument(model::Argument);

impl Argument {
    /// An argument that is optional and takes any text.
    pub fn new(name: impl Into<String>) -> Self {
        Self(model::Argument::new(name))
    }

    /// What a caller should send.
    pub fn description(self, description: impl Into<String>) -> Self {
        Self(model::Argument {
            description: Some(description.into()),
            ..self.0
        })
    }

    /// A request without it is refused.
    pub fn required(self) -> Self {
        Self(model::Argument {
            required: true,
            ..self.0
        })
    }

    /// A value of another type is refused.
    pub fn kind(self, kind: ArgumentKind) -> Self {
        Self(model::Argument { kind, ..self.0 })
    }

    /// The value when none is given.
    pub fn default(self, value: impl Into<String>) -> Self {
        Self(model::Argument {
            default: Some(value.into()),
            ..self.0
        })
    }

    /// The only values allowed.
    pub fn choices(self, values: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(model::Argument {
            choices: Some(values.into_iter().map(Into::into).collect()),
            ..self.0
        })
    }

    /// Allows the values of a provider: see [`Cuedeck::provider`](crate::Cuedeck::provider).
    pub fn provider(mut self, id: impl Into<String>) -> Self {
        self.0
            .sources
            .push(ChoiceSource::Provider { id: id.into() });
        self
    }
}

/// One message of a result. Its strings are sent as they are, never read as templates.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Message(model::Message);

impl Message {
    fn from_user(content: Content) -> Self {
        Self(model::Message::new(Role::User, content))
    }

    /// Text from the user.
    pub fn user(text: impl Into<String>) -> Self {
        Self::from_user(Content::Text(text.into()))
    }

    /// Text from the assistant.
    pub fn assistant(text: impl Into<String>) -> Self {
        Self(model::Message::new(
            Role::Assistant,
            Content::Text(text.into()),
        ))
    }

    /// The text of a message made by [`Self::user`] or [`Self::assistant`].
    pub fn text(&self) -> Option<&str> {
        match &self.0.items.first()?.content {
            Content::Text(text) => Some(text),
            _ => None,
        }
    }

    /// An image from the user.
    pub fn image(bytes: &[u8], mime_type: impl Into<String>) -> Self {
        Self::from_user(Content::Image {
            payload: Payload::Base64(BASE64_STANDARD.encode(bytes)),
            mime_type: Some(mime_type.into()),
        })
    }

    /// Audio from the user.
    pub fn audio(bytes: &[u8], mime_type: impl Into<String>) -> Self {
        Self::from_user(Content::Audio {
            payload: Payload::Base64(BASE64_STANDARD.encode(bytes)),
            mime_type: Some(mime_type.into()),
        })
    }

    /// A document that the user attaches.
    pub fn resource(
        uri: impl Into<String>,
        mime_type: impl Into<String>,
        text: impl Into<String>,
    ) -> Self {
        Self::from_user(Content::Resource {
            uri: uri.into(),
            payload: Payload::Text(text.into()),
            mime_type: Some(mime_type.into()),
        })
    }

    /// A link from the user.
    pub fn link(uri: impl Into<String>, name: impl Into<String>) -> Self {
        Self::from_user(Content::Link {
            uri: uri.into(),
            name: name.into(),
            title: None,
            description: None,
            mime_type: None,
            size: None,
        })
    }
}
