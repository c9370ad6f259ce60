//! The configuration that connects a client to a library, and the setup notes for the user.

use std::path::{self, Component, Path, PathBuf};

use rayon::prelude::*;
use serde_json::{Value, json};

use super::http::site::{self, AUTH_SUFFIX, Site};
use crate::access::{Caller, Persona};
use crate::check::{Reach, reach};
use crate::clients::Client;
use crate::clients::config::{Http, KeyPassing, Language, Stdio};
use crate::diagnostic::slash_path;
use crate::registry::Snapshot;
use crate::state::StateDir;
use crate::text::counted;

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

/// Whom a configuration is for.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    /// This machine. Paths are absolute, since a client may start a server from any folder.
    Personal,
    /// Every checkout of the current folder.
    Shared,
}

pub fn configure(client: &Client, target: &Target) -> Result<Setup, String> {
    setup(client, target, Scope::Personal)
}

/// A configuration that is fit to commit in the current folder: it has no absolute path and no key.
pub fn configure_shared(client: &Client, target: &Target) -> Result<Setup, String> {
    setup(client, target, Scope::Shared)
}

fn setup(client: &Client, target: &Target, scope: Scope) -> Result<Setup, String> {
    let (config, name) = (&client.config, client.name);
    let mut notes = vec![match (scope, config.project_file) {
        (Scope::Personal, _) => format!("Add this to {}.", config.file),
        (Scope::Shared, Some(file)) => format!("Add this to {file} in this folder, and commit it."),
        (Scope::Shared, None) => format!(
            "{name} reads no file from a project, so each person adds this to {}.",
            config.file
        ),
    }];
    notes.extend(reach_notes(client, target)?);
    let mut entry = match (target.via, config.http) {
        (Via::Stdio, _) => stdio_entry(client, target, scope, &mut notes)?,
        (Via::Http { url }, Some(http)) => http_entry(http, url, target, &mut notes)?,
        (Via::Http { .. }, None) => {
            let file = config.file;
            return Err(format!(
                "{name} can't name an HTTP server in {file}; connect it over stdio"
            ));
        }
    };
    if config.stdio == Stdio::CmdAndArgs {
        (entry["name"], entry["enabled"]) = (NAME.into(), true.into());
    }
    notes.extend(
        [config.trust_step, client.usage]
            .into_iter()
            .flatten()
            .map(str::to_owned),
    );
    let text = serialize(config.language, config.top_key, entry)?;
    Ok(Setup { text, notes })
}

/// Says how many of the caller's prompts reach this client's model, and how many lose something.
fn reach_notes(client: &Client, target: &Target) -> Result<Vec<String>, String> {
    let (snapshot, caller, Client { id, name, .. }) = (target.snapshot, target.caller, client);
    let reaches: Vec<Reach> = (snapshot.entries().par_iter())
        .filter(|entry| snapshot.decide(entry, caller).allowed)
        .map(|entry| reach(snapshot, entry, client))
        .collect();
    let count = |test: fn(&Reach) -> bool| reaches.iter().filter(|it| test(it)).count();
    let prompts = |count| counted(count, "prompt");
    let (all, by_tool) = (
        count(|it| it.arrives),
        count(|it| it.arrives && it.needs_tools),
    );

    let has_tools = matches!(target.via, Via::Stdio) || snapshot.settings().server.tools;
    let mut notes = vec![match has_tools || by_tool == 0 {
        true => format!("As {caller}, {name} gets {}.", prompts(all)),
        false => format!(
            "As {caller}, {name} gets {}, or {all} if you serve with --tools or set `server: {{tools: true}}` in cuedeck.yaml.",
            prompts(all - by_tool)
        ),
    }];
    let lossy = count(|it| it.has_loss);
    if lossy > 0 {
        let flags = shell_quote(&library_flags(target, absolute)?)?;
        notes.push(format!(
            "{name} loses all or part of {}; `cuedeck check --client {id} {flags}` says how.",
            prompts(lossy)
        ));
    }
    Ok(notes)
}

fn stdio_entry(
    client: &Client,
    target: &Target,
    scope: Scope,
    notes: &mut Vec<String>,
) -> Result<Value, String> {
    let program =
        std::env::current_exe().map_err(|error| format!("can't find this program: {error}"))?;
    let mut args = vec!["serve".to_owned()];
    let program = if scope == Scope::Personal {
        args.extend(library_flags(target, absolute)?);
        args.extend(state_flags(target.state)?);
        absolute(&program)?
    } else {
        let variable = client.config.project_variable;
        args.extend(library_flags(target, |dir| in_project(dir, variable))?);
        let program = program.file_stem().unwrap_or_default().to_string_lossy();
        let start = variable.map_or(", and starts the client in this folder", |_| "");
        notes.push(format!("Each person has {program} on their PATH{start}."));
        program.into_owned()
    };
    args.extend(caller_flags(target.caller));
    args.extend(client.needs_tools().then(|| "--tools".to_owned()));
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
        KeyPassing::Header => {
            format!("in place of {KEY_PLACEHOLDER}, never in a file that you commit")
        }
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
    flags.extend(dir_flags(library, absolute)?);
    flags.extend(state_flags(state)?);
    Ok(format!("cuedeck key add NAME {}", shell_quote(&flags)?))
}

fn shell_quote(words: &[String]) -> Result<String, String> {
    shlex::try_join(words.iter().map(String::as_str)).map_err(|error| error.to_string())
}

fn dir_flags(
    library: &[PathBuf],
    spell: impl Fn(&Path) -> Result<String, String>,
) -> Result<Vec<String>, String> {
    let flags = library
        .iter()
        .flat_map(|dir| [Ok("--dir".to_owned()), spell(dir)]);
    flags.collect()
}

fn library_flags(
    target: &Target,
    spell: impl Fn(&Path) -> Result<String, String>,
) -> Result<Vec<String>, String> {
    let mut flags = dir_flags(target.library, spell)?;
    flags.extend(target.follow_links.then(|| "--follow-links".to_owned()));
    Ok(flags)
}

fn state_flags(state: &StateDir) -> Result<Vec<String>, String> {
    Ok(match state.path() {
        Ok(state) => vec!["--state-dir".to_owned(), absolute(state)?],
        Err(_) => Vec::new(),
    })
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

/// A folder's path from the current one, which `variable` stands for in the client.
fn in_project(dir: &Path, variable: Option<&str>) -> Result<String, String> {
    let failed = |error| format!("{}: {error}", dir.display());
    let stays_inside = |part| matches!(part, Component::CurDir | Component::Normal(_));
    let relative = match dir.components().all(stays_inside) {
        true => dir.to_owned(),
        false => {
            let here = Path::new(".").canonicalize().map_err(failed)?;
            let real = dir.canonicalize().map_err(failed)?;
            real.strip_prefix(here).map(Path::to_owned).map_err(|_| {
                format!(
                    "{} is outside this folder, so other checkouts won't have it; run this from the folder that you commit, or share a server with --http",
                    dir.display()
                )
            })?
        }
    };
    // The leading `.` makes a name that starts with `-` or `~` read as a path.
    let mut path = PathBuf::from(variable.unwrap_or("."));
    path.extend(
        relative
            .components()
            .filter(|part| *part != Component::CurDir),
    );
    Ok(slash_path(&path))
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
