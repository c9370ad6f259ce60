//! `cuedeck connect`: each client's configuration, and that it really starts a server.

use std::process::Command;

use serde_json::{Value, json};

use crate::client::{Client, OLD, Piped};
use crate::site::Site;

/// Each client, and the key that its servers go under.
const CLIENTS: [(&str, &str); 11] = [
    ("claude-code", "mcpServers"),
    ("claude-desktop", "mcpServers"),
    ("vscode", "servers"),
    ("cursor", "mcpServers"),
    ("gemini", "mcpServers"),
    ("zed", "context_servers"),
    ("codex", "mcp_servers"),
    ("copilot", "mcpServers"),
    ("opencode", "mcp"),
    ("goose", "extensions"),
    ("cline", "mcpServers"),
];

/// The server's entry, and what was said on stderr.
fn connect(site: &Site, client: &str, flags: &[&str]) -> (Value, String) {
    let mut command = site.command(&[&["connect", client], flags].concat());
    let output = command.current_dir(site.path("")).output().unwrap();
    let [text, notes] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(output.status.success(), "{notes}");
    let mut file: Value = match client {
        "codex" => toml_edit::de::from_str(&text).unwrap(),
        "goose" => serde_yaml::from_str(&text).unwrap(),
        _ => serde_json::from_str(&text).unwrap(),
    };
    let (_, top_key) = CLIENTS.into_iter().find(|&(id, _)| id == client).unwrap();
    (file[top_key]["cuedeck"].take(), notes)
}

#[test]
fn each_stdio_entry_serves_its_caller_from_any_folder_with_no_environment() {
    let site = Site::with(&[]);
    let awkward = "my \"prompts\": #1 \\ é";
    std::fs::rename(site.library(), site.path(awkward)).unwrap();
    for (id, _) in CLIENTS {
        let (entry, notes) = connect(&site, id, &["--dir", awkward, "--group", "news desk"]);
        // Zed hides the one that has two arguments.
        let count = if id == "zed" {
            "1 prompt."
        } else {
            "2 prompts."
        };
        assert!(notes.contains(&format!("gets {count}")), "{notes}");
        let parts = [&entry["command"], &entry["cmd"], &entry["args"]].into_iter();
        let parts = parts.flat_map(|part| {
            part.as_array()
                .map_or(std::slice::from_ref(part), Vec::as_slice)
        });
        let words: Vec<_> = parts.filter_map(Value::as_str).collect();
        assert_eq!(
            words.contains(&"--tools"),
            ["codex", "copilot", "opencode", "cline"].contains(&id)
        );
        let mut command = Command::new(words[0]);
        command.args(&words[1..]).env_clear().current_dir("/");
        assert_eq!(
            Piped::start(command, OLD).text("whoami"),
            "authenticated news desk"
        );
    }
}

#[test]
fn a_shared_entry_names_every_folder_from_the_project_and_nothing_of_this_machine() {
    let site = Site::with(&[]);
    std::fs::create_dir(site.path("-more")).unwrap();
    let library = site.library();
    let flags = [
        "--shared",
        "--dir",
        library.to_str().unwrap(),
        "--dir=-more",
    ];
    let name = library.file_name().unwrap().to_str().unwrap();
    let (entry, notes) = connect(&site, "claude-code", &flags);
    let args = [
        "serve",
        "--dir",
        &format!("./{name}"),
        "--dir",
        "./-more",
        "--as",
        "admin",
    ];
    assert_eq!(entry, json!({"command": "cuedeck", "args": args}));
    assert!(notes.contains("default answer skips it"), "{notes}");
    let (entry, _) = connect(&site, "vscode", &flags);
    assert_eq!(entry["args"][4], "${workspaceFolder}/-more");

    let mut elsewhere = site.command(&["connect", "gemini", "--shared"]);
    let output = elsewhere.current_dir(site.path("-more")).output().unwrap();
    assert!(!output.status.success() && output.stdout.is_empty());
    assert!(String::from_utf8_lossy(&output.stderr).contains("outside this folder"));
}

#[test]
fn the_count_leaves_out_what_needs_tools_that_the_server_may_lack() {
    let site = Site::new(&[
        ("fixed.yaml", "body: x\n"),
        (
            "typed.yaml",
            "args: [{name: n, type: integer}]\nbody: '{{ args.n }}'\n",
        ),
    ]);
    let notes = |client| connect(&site, client, &["--http"]).1;
    assert!(notes("cline").contains("gets 0 prompts, or 2 if you serve with --tools"));
    assert!(notes("opencode").contains("gets 1 prompt, or 2 if"));
    assert!(notes("gemini").contains("gets 2 prompts."));
    site.write("cuedeck.yaml", "server: {tools: true}\n");
    assert!(notes("cline").contains("gets 2 prompts."));
}

#[test]
fn an_http_entry_asks_for_a_key_only_where_one_is_needed() {
    let site = Site::with(&[]);
    let url = "http://127.0.0.1:7411/mcp";
    let entry = |client, persona| connect(&site, client, &["--http", "--as", persona]).0;
    assert_eq!(
        entry("claude-code", "public"),
        json!({"type": "http", "url": url})
    );
    assert_eq!(
        entry("codex", "admin"),
        json!({"url": url, "bearer_token_env_var": "CUEDECK_KEY"})
    );
    assert_eq!(
        entry("vscode", "admin")["headers"],
        json!({"Authorization": "Bearer ${env:CUEDECK_KEY}"})
    );
    assert!(
        site.fail(&["connect", "claude-desktop", "--http"], 1)
            .contains("stdio")
    );
    assert!(
        site.fail(&["connect", "notepad"], 2)
            .contains("claude-code")
    );
}

#[test]
fn with_oauth_on_a_signed_in_entry_is_the_one_that_demands_credentials() {
    let settings = "server:\n  public_url: https://prompts.example.org/mcp\n  oauth: {issuer: 'https://id.example.org'}\n";
    let (entry, _) = connect(
        &Site::with(&[("cuedeck.yaml", settings)]),
        "cursor",
        &["--http", "--as", "authenticated"],
    );
    assert_eq!(
        entry,
        json!({"url": "https://prompts.example.org/mcp/auth"})
    );
}

#[test]
fn prompts_that_a_client_would_mistreat_are_mentioned() {
    let site = Site::with(&[]);
    assert!(
        connect(&site, "zed", &[])
            .1
            .contains("1 prompt; `cuedeck check --client zed --dir ")
    );
    assert!(!connect(&site, "vscode", &[]).1.contains("check --client"));
}

#[test]
fn the_suggested_command_makes_a_key_for_this_library_from_any_folder() {
    let site = Site::with(&[]);
    let place = ["--dir", "my prompts", "--state-dir", "it's $tate"];
    std::fs::rename(site.library(), site.path(place[1])).unwrap();
    let (_, notes) = connect(&site, "vscode", &[&place[..], &["--http"]].concat());
    let list = || {
        let mut command = site.command(&[&["key", "list"], &place[..]].concat());
        command.current_dir(site.path("")).output().unwrap()
    };
    let hint = String::from_utf8(list().stderr).unwrap();
    for (said, name) in [(notes, "first"), (hint, "second")] {
        let suggested = said
            .split('`')
            .find(|part| part.contains("key add"))
            .unwrap();
        let words = shlex::split(&suggested.replace(" NAME ", &format!(" {name} "))).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_cuedeck"));
        command
            .args(&words[1..])
            .env_clear()
            .current_dir(site.path(place[1]));
        assert!(command.output().unwrap().status.success(), "{suggested}");
        assert!(String::from_utf8(list().stdout).unwrap().contains(name));
    }
}
