//! What MCP clients do with prompts, and how each is configured.
//!
//! These facts come from the clients' sources, docs and public reports, not from running them.

/// When these facts were last checked.
pub const AS_OF: &str = "August 2026";

#[derive(Debug, PartialEq)]
pub struct Client {
    /// Its name in commands.
    pub id: &'static str,
    pub name: &'static str,
    pub sends: Sends,
    pub keeps: Keeps,
    /// It hides a prompt that has more arguments than this.
    pub most_arguments: Option<usize>,
    pub config: Config,
}

/// How a client gets a prompt's arguments from its user.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sends {
    NotKnown,
    /// Words by position, split on spaces, with extras dropped. This is known only from reports.
    WordsByPosition,
    /// One picker for each argument, with completion.
    Pickers,
    /// `--name="value"`, or required ones by position; a lone required one takes the line.
    Flags,
    RestOfLine,
    /// The literal `$1`, `$2`, replaced afterwards, so choices, types, filters and conditions can't work.
    Placeholders,
    /// `name=value`.
    Pairs,
    NoArguments,
    /// It has no prompt support, and reaches prompts only as tools.
    ToolsOnly,
}

/// What a client passes on from a prompt's messages.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keeps {
    NotKnown,
    /// All texts joined, with images and resources attached.
    JoinedWithAttachments,
    /// The first message alone, which must be text.
    FirstText,
    /// Text alone, without roles.
    TextWithoutRoles,
    /// Messages whose roles alternate, the user's first.
    AlternatingRoles,
    /// Text, with a stub for each image.
    TextWithStubs,
}

/// The shape of a client's entry for a server.
#[derive(Debug, PartialEq)]
pub struct Config {
    /// Where the entry goes.
    pub file: &'static str,
    pub language: Language,
    pub top_key: &'static str,
    pub stdio: Stdio,
    /// `None` where the file can't name an HTTP server.
    pub http: Option<Http>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Json,
    Toml,
    Yaml,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stdio {
    /// `command` and `args`.
    CommandAndArgs,
    /// `"type": "local"`, and `command` as one array.
    LocalArray,
    /// `"type": "stdio"`, `cmd` and `args`.
    CmdAndArgs,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Http {
    /// The entry's `type`, where it needs one.
    pub kind: Option<&'static str>,
    pub url_key: &'static str,
    pub key: KeyPassing,
}

/// How a key gets from the user to the `Authorization` header.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyPassing {
    /// In `headers`, from a variable whose name stands between these two marks.
    HeaderFromVariable(&'static str, &'static str),
    /// In `headers`, written out.
    Header,
    /// `bearer_token_env_var` names a variable.
    TokenVariable,
}

const fn json(file: &'static str, top_key: &'static str, http: Option<Http>) -> Config {
    Config {
        file,
        language: Language::Json,
        top_key,
        stdio: Stdio::CommandAndArgs,
        http,
    }
}

const fn http(kind: Option<&'static str>, key: KeyPassing) -> Option<Http> {
    let url_key = "url";
    Some(Http { kind, url_key, key })
}

pub const CLIENTS: &[Client] = &[
    Client {
        id: "claude-code",
        name: "Claude Code",
        sends: Sends::WordsByPosition,
        keeps: Keeps::NotKnown,
        most_arguments: None,
        config: json(
            ".mcp.json",
            "mcpServers",
            http(Some("http"), KeyPassing::HeaderFromVariable("${", "}")),
        ),
    },
    Client {
        id: "claude-desktop",
        name: "Claude Desktop",
        sends: Sends::NotKnown,
        keeps: Keeps::NotKnown,
        most_arguments: None,
        config: json("claude_desktop_config.json", "mcpServers", None),
    },
    Client {
        id: "vscode",
        name: "VS Code",
        sends: Sends::Pickers,
        keeps: Keeps::JoinedWithAttachments,
        most_arguments: None,
        config: json(
            ".vscode/mcp.json",
            "servers",
            http(Some("http"), KeyPassing::HeaderFromVariable("${env:", "}")),
        ),
    },
    Client {
        id: "cursor",
        name: "Cursor",
        sends: Sends::NotKnown,
        keeps: Keeps::NotKnown,
        most_arguments: None,
        config: json(
            ".cursor/mcp.json",
            "mcpServers",
            http(None, KeyPassing::HeaderFromVariable("${env:", "}")),
        ),
    },
    Client {
        id: "gemini",
        name: "Gemini CLI",
        sends: Sends::Flags,
        keeps: Keeps::FirstText,
        most_arguments: None,
        config: json(
            ".gemini/settings.json",
            "mcpServers",
            http(Some("http"), KeyPassing::HeaderFromVariable("${", "}")),
        ),
    },
    Client {
        id: "zed",
        name: "Zed",
        sends: Sends::RestOfLine,
        keeps: Keeps::NotKnown,
        most_arguments: Some(1),
        config: json(
            "Zed's settings.json",
            "context_servers",
            http(None, KeyPassing::Header),
        ),
    },
    Client {
        id: "codex",
        name: "Codex",
        sends: Sends::ToolsOnly,
        keeps: Keeps::NotKnown,
        most_arguments: None,
        config: Config {
            file: "~/.codex/config.toml",
            language: Language::Toml,
            top_key: "mcp_servers",
            stdio: Stdio::CommandAndArgs,
            http: http(None, KeyPassing::TokenVariable),
        },
    },
    Client {
        id: "opencode",
        name: "opencode",
        sends: Sends::Placeholders,
        keeps: Keeps::TextWithoutRoles,
        most_arguments: None,
        config: Config {
            stdio: Stdio::LocalArray,
            ..json(
                "opencode.json",
                "mcp",
                http(Some("remote"), KeyPassing::HeaderFromVariable("{env:", "}")),
            )
        },
    },
    Client {
        id: "goose",
        name: "Goose",
        sends: Sends::Pairs,
        keeps: Keeps::AlternatingRoles,
        most_arguments: None,
        config: Config {
            file: "~/.config/goose/config.yaml",
            language: Language::Yaml,
            top_key: "extensions",
            stdio: Stdio::CmdAndArgs,
            http: Some(Http {
                kind: Some("streamable_http"),
                url_key: "uri",
                key: KeyPassing::Header,
            }),
        },
    },
    Client {
        id: "cline",
        name: "Cline",
        sends: Sends::NoArguments,
        keeps: Keeps::TextWithStubs,
        most_arguments: None,
        config: json(
            "cline_mcp_settings.json",
            "mcpServers",
            http(Some("streamableHttp"), KeyPassing::Header),
        ),
    },
];

/// Finds a client by its id or its name, in any letter case and with any separators.
pub fn find(word: &str) -> Option<&'static Client> {
    let letters = |text: &str| text.to_lowercase().replace([' ', '-', '_'], "");
    let word = letters(word);
    (CLIENTS.iter()).find(|client| word == letters(client.id) || word == letters(client.name))
}

/// Parses a command's word, with an error that lists the clients.
pub fn parse(word: &str) -> Result<&'static Client, String> {
    find(word).ok_or_else(|| format!("the known clients are {}", ids()))
}

/// Every client's id, for help and errors.
pub fn ids() -> String {
    let ids: Vec<_> = CLIENTS.iter().map(|client| client.id).collect();
    ids.join(", ")
}
