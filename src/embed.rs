//! The builder through which a program adds prompts and providers of its own.

use std::process::ExitCode;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::access::{Caller, Persona};
use crate::prompt::{
    self as model, ArgumentKind, BadName, ChoiceSource, Content, Payload, PromptName, Role, Syntax,
};
use crate::registry::{Extensions, Handler, HandlerError, Request};

/// The cuedeck program, with whatever is added to it.
#[derive(Default)]
#[must_use]
pub struct Cuedeck {
    extensions: Extensions,
    bad_name: Option<BadName>,
}

impl Cuedeck {
    /// cuedeck as it comes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a prompt. A stored prompt of the same name takes its place, with a warning.
    pub fn prompt(mut self, prompt: Prompt) -> Self {
        match prompt.model {
            Ok(model) => self.extensions.add_prompt(model, prompt.handler),
            Err(error) => self.bad_name = Some(error),
        }
        self
    }

    /// Binds a provider's id to a function that gives all the values that a caller may send.
    /// They are suggested as the caller types, and any other value is refused.
    pub fn provider(
        mut self,
        id: impl Into<String>,
        values: impl Fn(&Caller) -> Vec<String> + Send + Sync + 'static,
    ) -> Self {
        self.extensions.add_provider(id.into(), Box::new(values));
        self
    }

    /// Does what the process's arguments ask: the workbench, `serve`, or any other command.
    pub fn run(self) -> ExitCode {
        crate::cli::run(self.bad_name.map_or(Ok(self.extensions), Err))
    }
}

/// A prompt whose messages a function makes.
#[must_use]
pub struct Prompt {
    model: Result<model::Prompt, BadName>,
    handler: Handler,
}

impl Prompt {
    /// `name` is snake_case, or [`Cuedeck::run`] fails. Only admin gets the prompt until it is opened.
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

    /// The name that people are shown.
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

/// An argument of a [`Prompt`]. Its value is checked before the handler runs.
#[must_use]
pub struct Argument(model::Argument);

impl Argument {
    /// Optional free text.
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

    /// Allows the values of a provider: see [`Cuedeck::provider`].
    pub fn provider(mut self, id: impl Into<String>) -> Self {
        self.0
            .sources
            .push(ChoiceSource::Provider { id: id.into() });
        self
    }
}

/// One message of a result. Its strings are sent as they are, never read as templates.
#[must_use]
pub struct Message(model::Message);

impl Message {
    fn of(content: Content) -> Self {
        Self(model::Message::new(Role::User, content))
    }

    /// Text from the user.
    pub fn user(text: impl Into<String>) -> Self {
        Self::of(Content::Text(text.into()))
    }

    /// Text from the assistant.
    pub fn assistant(text: impl Into<String>) -> Self {
        Self(model::Message::new(
            Role::Assistant,
            Content::Text(text.into()),
        ))
    }

    /// An image from the user.
    pub fn image(bytes: &[u8], mime_type: impl Into<String>) -> Self {
        Self::of(Content::Image {
            payload: Payload::Base64(BASE64_STANDARD.encode(bytes)),
            mime_type: Some(mime_type.into()),
        })
    }

    /// A sound from the user.
    pub fn audio(bytes: &[u8], mime_type: impl Into<String>) -> Self {
        Self::of(Content::Audio {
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
        Self::of(Content::Resource {
            uri: uri.into(),
            payload: Payload::Text(text.into()),
            mime_type: Some(mime_type.into()),
        })
    }

    /// A link that the user gives.
    pub fn link(uri: impl Into<String>, name: impl Into<String>) -> Self {
        Self::of(Content::Link {
            uri: uri.into(),
            name: name.into(),
            title: None,
            description: None,
            mime_type: None,
            size: None,
        })
    }
}
