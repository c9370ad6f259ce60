//! `cuedeck serve`: the server with no UI.

use super::{As, Context, Failure, output};
use crate::server::{self, Limits, LogLevel, Server};
use crate::settings::ServerSettings;

/// Serve the library to MCP clients, over stdio or HTTP
///
/// Over stdio there is one client, which gets what the caller given by --as would get. Over HTTP
/// each request's credentials decide: none is public, a key has its own persona, and an OAuth
/// token is authenticated. Changes on disk go live at once. Flags override `server` in cuedeck.yaml.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cuedeck serve --as public
  cuedeck serve --http
  cuedeck serve --http 0.0.0.0:7411 --public-url https://prompts.example.org/mcp --require-auth")]
pub struct Args {
    #[command(flatten)]
    caller: As,
    /// How much to log on stderr
    #[arg(
        long,
        visible_alias = "log",
        value_name = "LEVEL",
        env = "CUEDECK_LOG",
        default_value = "info"
    )]
    log_level: LogLevel,
    #[command(flatten)]
    settings: SettingFlags,
    #[command(flatten, next_help_heading = "HTTP")]
    limits: Limits,
}

/// The flags that override `server` in cuedeck.yaml.
#[derive(Clone, Default, clap::Args)]
#[command(about = None, long_about = None)]
struct SettingFlags {
    /// Also offer the tools list_prompts and get_prompt, for clients with no prompt support
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    tools: Option<bool>,
    /// Serve streamable HTTP at /mcp, in place of stdio; port 0 picks one [default: 127.0.0.1:7411]
    #[arg(long, value_name = "ADDR", help_heading = "HTTP")]
    http: Option<Option<String>>,
    /// The endpoint's URL behind a proxy: the allowed Host and Origin, and the audience of tokens
    #[arg(long, value_name = "URL", requires = "http", help_heading = "HTTP")]
    public_url: Option<String>,
    /// Give anonymous callers 401
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true",
        requires = "http", help_heading = "HTTP")]
    require_auth: Option<bool>,
    /// Accept this authorization server's access tokens, as the authenticated persona
    #[arg(long, value_name = "URL", requires = "http", help_heading = "HTTP")]
    oauth_issuer: Option<String>,
    /// The claim that holds a token's groups [default: groups]
    #[arg(
        long,
        alias = "groups-claim",
        value_name = "CLAIM",
        requires = "http",
        help_heading = "HTTP"
    )]
    oauth_groups_claim: Option<String>,
    /// A scope that clients should ask the issuer for; repeat it for several
    #[arg(long, value_name = "SCOPE", requires = "http", help_heading = "HTTP")]
    oauth_scope: Vec<String>,
    /// Also accept tokens with this audience, such as an Entra ID client id
    #[arg(
        long,
        value_name = "AUDIENCE",
        requires = "http",
        help_heading = "HTTP"
    )]
    oauth_audience: Option<String>,
    /// Let browser clients on this origin call the server; repeat it for several
    #[arg(long, value_name = "ORIGIN", requires = "http", help_heading = "HTTP")]
    allowed_origin: Vec<String>,
}

impl Args {
    /// The arguments of `serve` with no flags other than the caller's.
    pub fn stdio(caller: As) -> Self {
        Self {
            caller,
            log_level: LogLevel::Info,
            settings: SettingFlags::default(),
            limits: Limits::DEFAULT,
        }
    }
}

impl SettingFlags {
    fn apply_to(&self, mut settings: ServerSettings) -> ServerSettings {
        settings.address = self.http.clone().flatten().or(settings.address);
        settings.public_url = self.public_url.clone().or(settings.public_url);
        settings.require_auth = self.require_auth.unwrap_or(settings.require_auth);
        settings.tools = self.tools.unwrap_or(settings.tools);
        if let Some(issuer) = &self.oauth_issuer {
            settings
                .oauth
                .get_or_insert_default()
                .issuer
                .clone_from(issuer);
        }
        if let Some(oauth) = &mut settings.oauth {
            oauth.groups_claim = self
                .oauth_groups_claim
                .clone()
                .or(oauth.groups_claim.take());
            oauth.audience = self.oauth_audience.clone().or(oauth.audience.take());
            if !self.oauth_scope.is_empty() {
                oauth.scopes.clone_from(&self.oauth_scope);
            }
        }
        if !self.allowed_origin.is_empty() {
            settings.allowed_origins.clone_from(&self.allowed_origin);
        }
        settings
    }
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    let flags = args.settings.clone();
    if flags.http.is_some() && args.caller.is_given() {
        return Err(Failure::usage(
            "--as and --group are for stdio; over HTTP the credentials decide, and `cuedeck key add --as` makes those",
        ));
    }
    let caller = args.caller.caller()?;
    let library = context.open_quietly()?;
    context.mention_if_empty(&library.snapshot());
    let settings = flags.apply_to(library.snapshot().settings().server.clone());
    let needs_issuer = flags.oauth_groups_claim.is_some()
        || flags.oauth_audience.is_some()
        || !flags.oauth_scope.is_empty();
    if needs_issuer && settings.oauth.is_none() {
        let why = "the other --oauth flags need an issuer; add --oauth-issuer";
        return Err(Failure::usage(why));
    }
    let _watcher = library.watch()?;
    let flush_log = server::log_to_stderr(args.log_level);
    let server = Server::new(library, context.state_dir());

    let runtime = server::runtime()?;
    let result = runtime.block_on(async {
        let (termination, closing) = (server::termination()?, server.clone());
        let closed = tokio::spawn(async move {
            termination.await;
            closing.close();
        });
        tokio::spawn(server.log_problems());
        if flags.http.is_some() {
            let apply_flags = move |settings| flags.apply_to(settings);
            let listening = server.listen(args.limits, apply_flags).await?;
            output::remark(format_args!("serving MCP at {}", listening.url()));
            closed.await?;
            listening.stop().await;
        } else {
            let (input, output) = server::standard_streams()?;
            server
                .serve_stdio(input, output, caller, settings.tools)
                .await?;
        }
        Ok(())
    });
    server.flush();
    flush_log();
    // A fetch from an issuer that hangs must not hold up the exit.
    runtime.shutdown_background();
    result
}
