//! The configuration that connects a client to a library.

use std::path::{self, Path, PathBuf};

use serde_json::{Value, json};

use super::http::site::{self, AUTH_SUFFIX, Site};
use crate::access::{Caller, Persona};
use crate::check::client_findings_for;
use crate::clients::config::{Http, KeyPassing, Language, Stdio};
use crate::clients::{Client, Route};
use crate::registry::Snapshot;
use crate::state::StateDir;

/// What the server is called in the client.
const NAME: &str = "cuedeck";
const KEY_VARIABLE: &str = "CUEDECK_KEY";
const KEY_PLACEHOLDER: &str = "YOUR_KEY";

#[derive(Clone, Copy)]
pub enum Via<'a> {
    Stdio,
    /// `url` is that of a running server. Without it, the URL comes from the settings.
    Http {
        url: Option<&'a str>,
    },
}

pub struct Target<'a> {
    /// The folders and projects, as given with `--dir`.
    pub library: &'a [PathBuf],
    pub state: &'a StateDir,
    pub snapshot: &'a Snapshot,
    pub caller: &'a Caller,
    pub follow_links: bool,
    pub via: Via<'a>,
}

pub struct Setup {
    /// The text to paste into the client's configuration file.
    pub text: String,
    /// Tells the user where the text goes, what the caller will get, and what is left to do.
    pub notes: Vec<String>,
}

pub fn configure(client: &Client, target: &Target) -> Result<Setup, String> {
    let (config, caller) = (&client.config, target.caller);
    let count = target.snapshot.list(caller).count();
    let plural = if count == 1 { "" } else { "s" };
    let mut notes = vec![
        format!("Add this to {}.", config.file),
        format!("As {caller}, {} gets {count} prompt{plural}.", client.name),
    ];
    let mut entry = match (target.via, config.http) {
        (Via::Stdio, _) => stdio_entry(client, target)?,
        (Via::Http { url }, Some(http)) => http_entry(http, url, target, &mut notes)?,
        (Via::Http { .. }, None) => {
            let (name, file) = (client.name, config.file);
            return Err(format!(
                "{name} can't name an HTTP server in {file}; connect it over stdio"
            ));
        }
    };
    if client.route == Route::Tool {
        let how = match target.via {
            Via::Http { .. } if !target.snapshot.settings().server.tools => {
                ", so serve with --tools"
            }
            _ => "",
        };
        notes.push(format!(
            "{} reaches prompts only as tools{how}.",
            client.name
        ));
    } else {
        notes.extend(compatibility_note(client, target)?);
    }
    if config.stdio == Stdio::CmdAndArgs {
        (entry["name"], entry["enabled"]) = (NAME.into(), true.into());
    }
    let text = serialize(config.language, config.top_key, entry)?;
    Ok(Setup { text, notes })
}

/// Says how many of the caller's prompts this client would not send to its model unchanged.
fn compatibility_note(
    client: &Client,
    &Target {
        snapshot,
        caller,
        library,
        follow_links,
        ..
    }: &Target,
) -> Result<Option<String>, String> {
    let count = (snapshot.entries().iter())
        .filter(|entry| snapshot.decide(entry, caller).allowed)
        .filter(|entry| !client_findings_for(snapshot, entry, client).is_empty())
        .count();
    let Client { id, name, .. } = client;
    if count == 0 {
        return Ok(None);
    }
    let mut flags = dir_flags(library)?;
    flags.extend(follow_links.then(|| "--follow-links".to_owned()));
    let flags = shell_quote(&flags)?;
    Ok(Some(format!(
        "{name} may hide, cut or split {count} of them; `cuedeck check --client {id} {flags}` says how."
    )))
}

/// Clients start a server from an unknown folder with an empty environment, so every path is explicit.
fn stdio_entry(client: &Client, target: &Target) -> Result<Value, String> {
    let program =
        std::env::current_exe().map_err(|error| format!("can't find this program: {error}"))?;
    let mut args = vec!["serve".to_owned()];
    args.extend(directory_flags(target.library, target.state)?);
    args.extend(caller_flags(target.caller));
    args.extend(target.follow_links.then(|| "--follow-links".to_owned()));
    args.extend(client.needs_tools().then(|| "--tools".to_owned()));
    let program = absolute(&program)?;
    Ok(match client.config.stdio {
        Stdio::CommandAndArgs => json!({"command": program, "args": args}),
        Stdio::CmdAndArgs => json!({"type": "stdio", "cmd": program, "args": args}),
        Stdio::LocalArray => json!({"type": "local", "command": ([vec![program], args].concat())}),
    })
}

fn http_entry(
    http: Http,
    url: Option<&str>,
    target: &Target,
    notes: &mut Vec<String>,
) -> Result<Value, String> {
    let (settings, persona) = (&target.snapshot.settings().server, target.caller.persona());
    let local_url = url.map_or_else(|| site::local_url(&site::address(settings)), str::to_owned);
    let url = Site::new(settings, &local_url)?.url().to_owned();
    let mut entry = http
        .kind
        .map_or_else(|| json!({}), |kind| json!({"type": kind}));

    // A client starts a login only on a 401, which the plain endpoint may never give.
    if let (Persona::Authenticated, Some(oauth)) = (persona, &settings.oauth) {
        entry[http.url_key] = format!("{url}{AUTH_SUFFIX}").into();
        notes.push(format!(
            "The client signs in at {}, whose token gives the groups.",
            oauth.issuer
        ));
        return Ok(entry);
    }
    entry[http.url_key] = url.into();
    if persona == Persona::Public && !settings.require_auth {
        return Ok(entry);
    }
    let bearer = |key: &str| json!({"Authorization": format!("Bearer {key}")});
    let (field, value) = match http.key {
        KeyPassing::Header => ("headers", bearer(KEY_PLACEHOLDER)),
        KeyPassing::HeaderFromVariable(open, close) => {
            ("headers", bearer(&format!("{open}{KEY_VARIABLE}{close}")))
        }
        KeyPassing::TokenVariable => ("bearer_token_env_var", KEY_VARIABLE.into()),
    };
    entry[field] = value;
    let place = match http.key {
        KeyPassing::Header => format!("in place of {KEY_PLACEHOLDER}"),
        _ => format!("in {KEY_VARIABLE}, in the client's environment"),
    };
    let command = key_command(target.library, target.state, Some(target.caller))?;
    notes.push(format!("Make a key with `{command}`, and put it {place}."));
    Ok(entry)
}

/// The shell command that makes a key for this library, from whatever folder it is run in.
pub fn key_command(
    library: &[PathBuf],
    state: &StateDir,
    caller: Option<&Caller>,
) -> Result<String, String> {
    let mut flags = caller.map(caller_flags).unwrap_or_default();
    flags.extend(directory_flags(library, state)?);
    Ok(format!("cuedeck key add NAME {}", shell_quote(&flags)?))
}

fn shell_quote(words: &[String]) -> Result<String, String> {
    shlex::try_join(words.iter().map(String::as_str)).map_err(|error| error.to_string())
}

fn dir_flags(library: &[PathBuf]) -> Result<Vec<String>, String> {
    let flags = library
        .iter()
        .flat_map(|dir| [Ok("--dir".to_owned()), absolute(dir)]);
    flags.collect()
}

fn directory_flags(library: &[PathBuf], state: &StateDir) -> Result<Vec<String>, String> {
    let mut flags = dir_flags(library)?;
    if let Ok(state) = state.path() {
        flags.extend(["--state-dir".to_owned(), absolute(state)?]);
    }
    Ok(flags)
}

fn caller_flags(caller: &Caller) -> Vec<String> {
    let mut flags = vec!["--as".to_owned(), caller.persona().to_string()];
    for group in caller.groups() {
        if group.starts_with('-') {
            flags.push(format!("--group={group}"));
        } else {
            flags.extend(["--group".to_owned(), group.clone()]);
        }
    }
    flags
}

/// Does not resolve symbolic links, so the entry still works after one is pointed elsewhere.
fn absolute(path: &Path) -> Result<String, String> {
    let absolute = path::absolute(path).map_err(|error| format!("{}: {error}", path.display()))?;
    (absolute.into_os_string().into_string()).map_err(|_| {
        format!(
            "{} is not UTF-8, so a client's file can't hold it",
            path.display()
        )
    })
}

fn serialize(language: Language, top_key: &str, entry: Value) -> Result<String, String> {
    let document = |entry| json!({top_key: {NAME: entry}});
    match language {
        Language::Json => Ok(format!("{:#}\n", document(entry))),
        Language::Yaml => {
            serde_yaml::to_string(&document(entry)).map_err(|error| error.to_string())
        }
        Language::Toml => (toml_edit::ser::to_string(&entry).map_err(|error| error.to_string()))
            .map(|keys| format!("[{top_key}.{NAME}]\n{keys}")),
    }
}
