//! Everything that the `server` settings decide. It is rebuilt when they change.

use std::sync::Arc;

use http::StatusCode;
use http::header::WWW_AUTHENTICATE;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::{Value, json};

use super::cors::AllowedOrigins;
use super::credentials::Credentials;
use super::identity::Denial;
use super::oauth::TokenVerifier;
use super::response::Refused;
use super::site::Site;
use crate::server::lifecycle::Lifecycle;
use crate::settings::ServerSettings;
use crate::state::StateDir;

pub struct Policy {
    /// The settings as `cuedeck.yaml` has them.
    pub from_file: ServerSettings,
    /// The settings in force, after the command line's flags.
    pub settings: ServerSettings,
    pub site: Site,
    pub allowed_origins: AllowedOrigins,
    pub credentials: Credentials,
    pub rmcp: StreamableHttpService<Lifecycle, NeverSessionManager>,
}

impl Policy {
    pub fn new(
        from_file: &ServerSettings,
        settings: ServerSettings,
        local_url: &str,
        state: &StateDir,
    ) -> Result<Self, String> {
        let site = Site::new(&settings, local_url)?;
        let oauth = settings.oauth.as_ref();
        let tokens = oauth.map(|oauth| TokenVerifier::new(oauth, &site.audiences()));
        let lifecycle = Lifecycle {
            tools: settings.tools,
        };
        // Host, Origin and size are checked before a request reaches rmcp.
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(usize::MAX)
            .disable_allowed_hosts();
        Ok(Self {
            credentials: Credentials::new(state.clone(), tokens.transpose()?),
            rmcp: StreamableHttpService::new(move || Ok(lifecycle), Arc::default(), config),
            allowed_origins: AllowedOrigins::new(&settings.allowed_origins)?,
            from_file: from_file.clone(),
            settings,
            site,
        })
    }

    /// The protected resource metadata (RFC 9728) at `path`, if OAuth is on.
    pub fn metadata(&self, path: &str) -> Option<Value> {
        let oauth = self.settings.oauth.as_ref()?;
        let mut metadata = json!({
            "resource": self.site.resource_at(path)?,
            "authorization_servers": [oauth.issuer],
            "bearer_methods_supported": ["header"],
        });
        if !oauth.scopes.is_empty() {
            metadata["scopes_supported"] = json!(oauth.scopes);
        }
        Some(metadata)
    }

    /// A 401 for the path with this `suffix` after `/mcp`. RFC 6750 allows an error code only if
    /// credentials were sent.
    pub fn challenge(&self, suffix: &str, denial: Option<Denial>) -> Refused {
        let mut challenge = r#"Bearer realm="cuedeck""#.to_owned();
        if let Some(denial) = denial {
            challenge += &format!(r#", error="invalid_token", error_description="{denial}""#);
        }
        if let Some(oauth) = &self.settings.oauth {
            if !oauth.scopes.is_empty() {
                challenge += &format!(r#", scope="{}""#, oauth.scopes.join(" "));
            }
            challenge += &format!(
                r#", resource_metadata="{}""#,
                self.site.metadata_url(suffix)
            );
        }
        let why = denial.unwrap_or("this endpoint needs credentials, as Authorization: Bearer");
        Refused::new(StatusCode::UNAUTHORIZED, why).with_header(WWW_AUTHENTICATE, challenge)
    }
}
