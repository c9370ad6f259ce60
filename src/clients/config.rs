//! The shape of a client's entry for a server, and where it goes.

#[derive(Debug, PartialEq)]
pub struct Config {
    pub file: &'static str,
    /// The file that it reads from a project, which a team can commit.
    pub project_file: Option<&'static str>,
    /// What it replaces with the project's folder, if it may start a server elsewhere.
    pub project_variable: Option<&'static str>,
    /// What the user must approve before it uses the server.
    pub trust_step: Option<&'static str>,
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

/// How the client is configured to send an API key in the `Authorization` header.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyPassing {
    /// In `headers`, from an environment variable whose name goes between this prefix and suffix.
    HeaderFromVariable(&'static str, &'static str),
    /// In `headers`, written out.
    Header,
    /// `bearer_token_env_var` names a variable.
    TokenVariable,
}

impl Config {
    /// The common configuration format, in a per-user file.
    pub(super) const fn personal(file: &'static str, http: Option<Http>) -> Self {
        Self {
            file,
            project_file: None,
            project_variable: None,
            trust_step: None,
            language: Language::Json,
            top_key: "mcpServers",
            stdio: Stdio::CommandAndArgs,
            http,
        }
    }

    /// The common configuration format, in a project file.
    pub(super) const fn project(file: &'static str, http: Option<Http>) -> Self {
        Self {
            project_file: Some(file),
            ..Self::personal(file, http)
        }
    }
}

pub(super) const fn http(kind: Option<&'static str>, key: KeyPassing) -> Option<Http> {
    let url_key = "url";
    Some(Http { kind, url_key, key })
}
