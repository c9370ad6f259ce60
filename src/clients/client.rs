//! The description of one MCP client. Its limitations decide how replies are adapted for it.

use rmcp::model as mcp;

use super::config::Config;
use crate::registry::Listing;

/// The names that other tools' commands use for everything typed after the command.
const WHOLE_INPUT: [&str; 3] = ["arguments", "args", "input"];

#[derive(Debug, PartialEq)]
pub struct Client {
    /// Its name in commands.
    pub id: &'static str,
    pub name: &'static str,
    /// The name that the client sends to a server, by which it is recognized.
    pub mcp_name: Option<&'static str>,
    /// The version that `.ci/interop clients` runs. Without one, the facts are from its docs.
    pub version: Option<&'static str>,
    pub route: Route,
    pub arguments: Arguments,
    pub turns: Turns,
    /// The kinds of content that the client drops or refuses. They are sent as text where possible,
    /// and are otherwise an error.
    pub lacks: &'static [Kind],
    /// It runs commands, reads files or fills in placeholders that it finds in a reply.
    pub expands_text: bool,
    /// It says nothing when a request fails, so the error is sent as a message for the model.
    pub hides_errors: bool,
    /// How its user asks for a prompt.
    pub usage: Option<&'static str>,
    pub config: Config,
}

/// How a prompt is requested.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Route {
    /// With `prompts/get`.
    Prompt,
    /// With the tool `get_prompt`, whose result has no roles.
    Tool,
}

/// How a client gets a prompt's arguments from its user.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arguments {
    Any,
    /// It hides a prompt that has more than one.
    AtMostOne,
    /// The client passes unflagged text only to required arguments, so one argument is listed as
    /// required.
    TextOnlyToRequired,
    /// It asks with the literal values `$1`, `$2`, and replaces those in the reply.
    Placeholders,
}

/// What a client does with several messages.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Turns {
    Kept,
    /// It passes all of them on as the user's.
    RolesDropped,
    /// It drops some, or runs them together, so they are joined into one with headings for roles.
    Joined,
    /// It refuses them unless the roles alternate from the user's, so a role's texts are joined.
    Alternating,
}

/// A kind of content other than text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Image,
    Audio,
    TextResource,
    BinaryResource,
    Link,
}

impl Client {
    /// Whether some prompts, or all, reach it only through the server's tools.
    pub fn needs_tools(&self) -> bool {
        self.route == Route::Tool || self.arguments == Arguments::Placeholders
    }

    /// The prompt as this client must see it listed, if that differs from [`Listing::wire`].
    pub fn adapted_listing(&self, listing: Listing) -> Option<mcp::Prompt> {
        let arguments = &listing.prompt().arguments;
        if self.arguments != Arguments::TextOnlyToRequired || arguments.iter().any(|it| it.required)
        {
            return None;
        }
        let position = arguments
            .iter()
            .position(|it| WHOLE_INPUT.contains(&&*it.name));
        let mut wire = listing.wire();
        // With nothing typed the client sends an empty value, which counts as none.
        let argument = wire.arguments.as_mut()?.get_mut(position.unwrap_or(0))?;
        argument.required = Some(true);
        Some(wire)
    }
}
