//! `cuedeck serve`: the server with no UI.

use super::{As, Context, Failure, output};
use crate::server::{self, Limits, LogLevel, Server};
use crate::settings::{OAuthSettings, ServerSettings};

/// Serve the library to MCP clients, over stdio or HTTP
///
/// Over stdio there is one client, which gets what the caller given by --as would get. Over HTTP
/// each request's credentials decide: none is public, a key is what it was made as, and an OAuth
/// token is authenticated. Changes on disk go live at once. Flags win over `server` in cuedeck.yaml.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  cuedeck serve --as public
  cuedeck serve --http
  cuedeck serve --http 0.0.0.0:7411 --public-url https://prompts.example.org/mcp --require-auth")]
pub struct Args {
    #[command(flatten)]
    caller: As,
    /// Also offer the tools list_prompts and get_prompt, for clients with no prompt support
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    tools: Option<bool>,
    /// How much to log on stderr
    #[arg(
        long,
        visible_alias = "log",
        value_name = "LEVEL",
        env = "CUEDECK_LOG",
        default_value = "info"
    )]
    log_level: LogLevel,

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
    #[command(flatten, next_help_heading = "HTTP")]
    limits: Limits,
}

impl Args {
    /// `serve` with no flag but the caller.
    pub fn stdio(caller: As) -> Self {
        Self {
            caller,
            tools: None,
            log_level: LogLevel::Info,
            http: None,
            public_url: None,
            require_auth: None,
            oauth_issuer: None,
            oauth_groups_claim: None,
            limits: Limits::DEFAULT,
        }
    }

    fn laid_over(&self, file: &ServerSettings) -> Result<ServerSettings, Failure> {
        let file = file.clone();
        let (issuer, claim) = file
            .oauth
            .map(|oauth| (oauth.issuer, oauth.groups_claim))
            .unzip();
        let issuer = self.oauth_issuer.clone().or(issuer);
        if issuer.is_none() && self.oauth_groups_claim.is_some() {
            return Err(Failure::usage(
                "--oauth-groups-claim needs an issuer; add --oauth-issuer",
            ));
        }
        let groups_claim = self.oauth_groups_claim.clone().or(claim.flatten());
        Ok(ServerSettings {
            address: self.http.clone().flatten().or(file.address),
            public_url: self.public_url.clone().or(file.public_url),
            oauth: issuer.map(|issuer| OAuthSettings {
                issuer,
                groups_claim,
            }),
            require_auth: self.require_auth.unwrap_or(file.require_auth),
            tools: self.tools.unwrap_or(file.tools),
        })
    }
}

pub fn run(args: &Args, context: &Context) -> Result<(), Failure> {
    if args.http.is_some() && args.caller.is_given() {
        return Err(Failure::usage(
            "--as and --group are for stdio; over HTTP the credentials decide, and `cuedeck key add --as` makes those",
        ));
    }
    let caller = args.caller.caller()?;
    let library = context.open()?;
    let settings = args.laid_over(&library.snapshot().settings().server)?;
    let _watcher = library.watch()?;
    let server = Server::new(library, context.state_dir(), args.log_level);

    let runtime = server::runtime()?;
    let result = runtime.block_on(async {
        let (termination, closing) = (server::termination()?, server.clone());
        let closed = tokio::spawn(async move {
            termination.await;
            closing.close();
        });
        tokio::spawn(server.clone().log_reloads());
        if args.http.is_some() {
            let listening = server.listen_within(&settings, args.limits).await?;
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
    // A fetch from an issuer that hangs must not hold up the exit.
    runtime.shutdown_background();
    result
}
