//! The one table of clients. docs/architecture.md says how to add a row.

use super::client::Kind::{Audio, BinaryResource, Image, Link, TextResource};
use super::client::{Arguments, Client, Route, Turns};
use super::config::KeyPassing::{Header, HeaderFromVariable, TokenVariable};
use super::config::{Config, Http, Language, Stdio, http};

pub const CLIENTS: &[Client] = &[
    Client {
        mcp_name: Some("claude-code"),
        version: Some("2.1.358"),
        turns: Turns::RolesDropped,
        usage: Some(
            r#"Type /mcp__cuedeck__NAME a "b c". Quote a value that has spaces, since extra words are dropped."#,
        ),
        ..plain(
            "claude-code",
            "Claude Code",
            Config {
                trust_step: Some(
                    "Claude Code asks whether to use a new server, and its default answer skips it. Choose to use it.",
                ),
                ..Config::project(
                    ".mcp.json",
                    http(Some("http"), HeaderFromVariable("${", "}")),
                )
            },
        )
    },
    plain(
        "claude-desktop",
        "Claude Desktop",
        Config::personal("claude_desktop_config.json", None),
    ),
    Client {
        turns: Turns::RolesDropped,
        ..plain(
            "vscode",
            "VS Code",
            Config {
                project_variable: Some("${workspaceFolder}"),
                trust_step: Some("VS Code asks whether you trust the server when it first starts."),
                top_key: "servers",
                ..Config::project(
                    ".vscode/mcp.json",
                    http(Some("http"), HeaderFromVariable("${env:", "}")),
                )
            },
        )
    },
    plain(
        "cursor",
        "Cursor",
        Config {
            project_variable: Some("${workspaceFolder}"),
            ..Config::project(
                ".cursor/mcp.json",
                http(None, HeaderFromVariable("${env:", "}")),
            )
        },
    ),
    Client {
        mcp_name: Some("gemini-cli-mcp-client"),
        version: Some("0.72.0"),
        arguments: Arguments::TextOnlyToRequired,
        turns: Turns::Joined,
        lacks: &[Image, Audio, TextResource, BinaryResource, Link],
        usage: Some(r#"Type /NAME --key="value", or /NAME and the text for its main argument."#),
        ..plain(
            "gemini",
            "Gemini CLI",
            Config {
                trust_step: Some(
                    "Trust this folder when Gemini CLI asks, since it disables servers in a folder that is not trusted.",
                ),
                ..Config::project(
                    ".gemini/settings.json",
                    http(Some("http"), HeaderFromVariable("${", "}")),
                )
            },
        )
    },
    Client {
        arguments: Arguments::AtMostOne,
        ..plain(
            "zed",
            "Zed",
            Config {
                project_file: Some(".zed/settings.json"),
                top_key: "context_servers",
                ..Config::personal("Zed's settings.json", http(None, Header))
            },
        )
    },
    Client {
        mcp_name: Some("codex-mcp-client"),
        version: Some("0.177.4"),
        ..tools_only(
            "codex",
            "Codex",
            Config {
                project_file: Some(".codex/config.toml"),
                trust_step: Some(
                    "Codex reads a project's .codex/config.toml only after you trust that folder.",
                ),
                language: Language::Toml,
                top_key: "mcp_servers",
                ..Config::personal("~/.codex/config.toml", http(None, TokenVariable))
            },
        )
    },
    Client {
        mcp_name: Some("copilot-cli"),
        version: Some("1.0.102"),
        lacks: &[TextResource, Link],
        ..tools_only(
            "copilot",
            "Copilot CLI",
            Config {
                project_file: Some(".mcp.json"),
                trust_step: Some(
                    "Trust the folder and allow the tools when Copilot CLI asks, or start it with --allow-tool cuedeck.",
                ),
                ..Config::personal(
                    "~/.copilot/mcp-config.json",
                    http(Some("http"), HeaderFromVariable("${", "}")),
                )
            },
        )
    },
    Client {
        mcp_name: Some("opencode"),
        version: Some("1.19.5"),
        arguments: Arguments::Placeholders,
        turns: Turns::Joined,
        lacks: &[Image, Audio, TextResource, BinaryResource, Link],
        expands_text: true,
        hides_errors: true,
        usage: Some(r#"Type /cuedeck:NAME a "b c"."#),
        ..plain(
            "opencode",
            "opencode",
            Config {
                top_key: "mcp",
                stdio: Stdio::LocalArray,
                ..Config::project(
                    "opencode.json",
                    http(Some("remote"), HeaderFromVariable("{env:", "}")),
                )
            },
        )
    },
    Client {
        mcp_name: Some("goose-cli"),
        version: Some("1.34.0"),
        turns: Turns::Alternating,
        lacks: &[Audio, TextResource, BinaryResource, Link],
        usage: Some("Type /prompt NAME key=value. `goose run` cuts a value at its first space."),
        ..plain(
            "goose",
            "Goose",
            Config {
                language: Language::Yaml,
                top_key: "extensions",
                stdio: Stdio::CmdAndArgs,
                ..Config::personal(
                    "~/.config/goose/config.yaml",
                    Some(Http {
                        kind: Some("streamable_http"),
                        url_key: "uri",
                        key: Header,
                    }),
                )
            },
        )
    },
    Client {
        mcp_name: Some("@cline/core"),
        version: Some("3.0.76"),
        // Its model would get bytes as base64 text, and on stdio its revision has no links.
        lacks: &[Image, Audio, BinaryResource, Link],
        ..tools_only(
            "cline",
            "Cline",
            Config::personal(
                "~/.cline/data/settings/cline_mcp_settings.json",
                http(Some("streamableHttp"), Header),
            ),
        )
    },
];

/// A client that needs no adaptation.
const fn plain(id: &'static str, name: &'static str, config: Config) -> Client {
    Client {
        id,
        name,
        mcp_name: None,
        version: None,
        route: Route::Prompt,
        arguments: Arguments::Any,
        turns: Turns::Kept,
        lacks: &[],
        expands_text: false,
        hides_errors: false,
        usage: None,
        config,
    }
}

const fn tools_only(id: &'static str, name: &'static str, config: Config) -> Client {
    Client {
        route: Route::Tool,
        turns: Turns::Joined,
        usage: Some("It reaches prompts only as tools, so ask the model to use one by name."),
        ..plain(id, name, config)
    }
}

/// Finds a client by the name in its handshake, or by a User-Agent such as `opencode/1.0`.
pub(super) fn identify(name: &str) -> Option<&'static Client> {
    let is_named = |known: &str| {
        let rest = name.strip_prefix(known);
        rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    (CLIENTS.iter()).find(|client| is_named(client.id) || client.mcp_name.is_some_and(is_named))
}

/// Finds a client by its id or its name, in any letter case and with any separators.
pub fn parse(word: &str) -> Result<&'static Client, String> {
    let letters = |text: &str| text.to_lowercase().replace([' ', '-', '_'], "");
    let word = letters(word);
    (CLIENTS.iter())
        .find(|client| word == letters(client.id) || word == letters(client.name))
        .ok_or_else(|| format!("the known clients are {}", ids()))
}

/// Every client's id, for help and errors.
pub fn ids() -> String {
    let ids: Vec<_> = CLIENTS.iter().map(|client| client.id).collect();
    ids.join(", ")
}
