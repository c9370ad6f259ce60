//! The front door: routes a request, and checks its Host, Origin and credentials before anything else sees it.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use http::header::{ALLOW, CACHE_CONTROL, CONNECTION, HOST, ORIGIN, WWW_AUTHENTICATE};
use http::request::Parts;
use http::uri::Authority;
use http::{HeaderValue, Method, StatusCode};
use hyper::body::Incoming;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::body::Bodies;
use super::credentials::{Credentials, Denial, Identity};
use super::oauth::Tokens;
use super::rate::{Limiter, Rate};
use super::reply::{self, Refused, Response};
use super::site::{ENDPOINT, SIGNED_IN, Site};
use super::streams::Streams;
use super::{Limits, label};
use crate::access::Caller;
use crate::server::Server;
use crate::server::call::{Sender, Source};
use crate::server::handler::Handler;
use crate::settings::ServerSettings;

const FAILED_CREDENTIALS: Rate = Rate {
    burst: 40,
    every: Duration::from_millis(500),
};
const COMPLETIONS: Rate = Rate {
    burst: 120,
    every: Duration::from_millis(40),
};

/// The two ends of a connection.
#[derive(Clone, Copy)]
pub struct Peer {
    remote: IpAddr,
    local: IpAddr,
}

impl Peer {
    pub fn new(remote: SocketAddr, local: SocketAddr) -> Self {
        Self {
            remote: remote.ip().to_canonical(),
            local: local.ip().to_canonical(),
        }
    }
}

/// One request, and what is known so far of who sent it.
pub struct Visit {
    pub head: Parts,
    pub identity: Option<Arc<Identity>>,
    pub started: Instant,
    address: IpAddr,
}

impl Visit {
    /// `name` is the client's, where its message gives one.
    pub fn sender(&self, name: Option<&str>) -> Sender {
        let name = name.map_or_else(|| label::client_name(&self.head.headers), Into::into);
        let (caller, credential) = match &self.identity {
            Some(identity) => (identity.caller.clone(), Some(identity.label.clone())),
            None => (Caller::public(), None),
        };
        Sender::new(&name, caller, credential, Some(self.address))
    }
}

pub struct Endpoint {
    pub server: Server,
    pub limits: Limits,
    pub closing: CancellationToken,
    pub rmcp: StreamableHttpService<Handler, NeverSessionManager>,
    pub bodies: Bodies,
    pub streams: Streams,
    pub credentials: Credentials,
    pub completions: Limiter,
    failures: Limiter,
    site: Site,
    issuer: Option<String>,
    require_auth: bool,
}

impl Endpoint {
    pub fn new(
        server: &Server,
        settings: &ServerSettings,
        local_url: &str,
        limits: Limits,
    ) -> Result<Self, String> {
        let site = Site::new(settings, local_url)?;
        let oauth = settings.oauth.as_ref();
        let tokens = oauth.map(|oauth| Tokens::new(server, oauth, &site.audiences()));
        let handler = Handler {
            server: server.clone(),
            tools: settings.tools,
        };
        // Host, Origin and size are checked here, where the short cut is covered too.
        let config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(usize::MAX)
            .disable_allowed_hosts();
        Ok(Self {
            server: server.clone(),
            limits,
            closing: server.0.closing.child_token(),
            rmcp: StreamableHttpService::new(move || Ok(handler.clone()), Arc::default(), config),
            bodies: Bodies::new(limits.patience()),
            streams: Streams::new(limits.max_streams as usize),
            credentials: Credentials::new(server.0.state.clone(), tokens.transpose()?),
            completions: Limiter::new(COMPLETIONS),
            failures: Limiter::new(FAILED_CREDENTIALS),
            site,
            issuer: oauth.map(|oauth| oauth.issuer.clone()),
            require_auth: settings.require_auth,
        })
    }

    pub async fn handle(&self, request: http::Request<Incoming>, peer: Peer) -> Response {
        let (head, mut body) = request.into_parts();
        let mut visit = Visit {
            address: self.address_of(&head, peer),
            head,
            identity: None,
            started: Instant::now(),
        };
        let mut response = match self.route(&mut visit, &mut body, peer).await {
            Ok(response) => response,
            Err(mut refused) => {
                self.bodies.discard(body);
                (refused.rejection.method).get_or_insert_with(|| visit.head.method.to_string());
                let subject = refused.rejection.subject(visit.started);
                self.server
                    .record(visit.sender(None), subject, refused.outcome());
                refused.into()
            }
        };
        let headers = response.headers_mut();
        headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
        if self.closing.is_cancelled() {
            headers.insert(CONNECTION, HeaderValue::from_static("close"));
        }
        response
    }

    async fn route(
        &self,
        visit: &mut Visit,
        body: &mut Incoming,
        peer: Peer,
    ) -> Result<Response, Refused> {
        let path = visit.head.uri.path().trim_end_matches('/');
        if path == "/healthz" {
            return Ok(reply::json(r#"{"status":"ok"}"#));
        }
        self.check_host_and_origin(&visit.head, peer)?;
        let (door, needs_credentials) = match path.strip_prefix(ENDPOINT) {
            Some("") => ("", self.require_auth),
            Some(SIGNED_IN) => (SIGNED_IN, true),
            _ => return Ok(self.metadata(path)),
        };
        visit.identity = match self.credentials.identify(&visit.head.headers).await {
            Ok(None) if needs_credentials => return Err(self.challenge(door, None)),
            Ok(identity) => identity,
            Err(denial) => return Err(self.deny(door, denial, visit.address)),
        };
        label::restore_revision(&mut visit.head.headers);
        match visit.head.method {
            Method::POST => self.post(visit, body).await,
            Method::GET => self.notices(visit),
            _ => {
                let why = "MCP takes POST and GET; this server keeps no session to delete";
                let refused = Refused::new(StatusCode::METHOD_NOT_ALLOWED, why);
                Ok(refused.with_header(ALLOW, "GET, POST").into())
            }
        }
    }

    /// Behind a proxy, the last address that it added is the client's.
    fn address_of(&self, head: &Parts, peer: Peer) -> IpAddr {
        let forwarded = || {
            let chain = head.headers.get_all("x-forwarded-for").iter().next_back()?;
            chain.to_str().ok()?.rsplit(',').next()?.trim().parse().ok()
        };
        self.site
            .is_behind_proxy
            .then(forwarded)
            .flatten()
            .unwrap_or(peer.remote)
    }

    fn check_host_and_origin(&self, head: &Parts, peer: Peer) -> Result<(), Refused> {
        let mut hosts = head.headers.get_all(HOST).iter();
        let host = (hosts.next().filter(|_| hosts.next().is_none()))
            .and_then(|host| Authority::try_from(host.as_bytes()).ok())
            .filter(|host| self.site.knows_host(host, peer.local))
            .ok_or_else(|| {
                let why =
                    "this Host is not the server's; to reach it by another name, set public_url";
                Refused::new(StatusCode::FORBIDDEN, why)
            })?;
        let mut origins = head.headers.get_all(ORIGIN).iter();
        if origins.all(|origin| self.site.knows_origin(origin, &host, peer.local)) {
            return Ok(());
        }
        Err(Refused::new(
            StatusCode::FORBIDDEN,
            "this Origin is not the server's own",
        ))
    }

    /// RFC 9728 metadata, or else 404.
    fn metadata(&self, path: &str) -> Response {
        let (Some(issuer), Some(resource)) = (&self.issuer, self.site.resource_at(path)) else {
            return Refused::new(StatusCode::NOT_FOUND, format!("MCP is at {ENDPOINT}")).into();
        };
        let metadata = json!({
            "resource": resource,
            "authorization_servers": [issuer],
            "bearer_methods_supported": ["header"],
        });
        reply::json(metadata.to_string())
    }

    /// Only failures are limited, so a stranger at the same address can't lock anyone out.
    fn deny(&self, door: &str, denial: Denial, address: IpAddr) -> Refused {
        match self.failures.take(Source::Address(address)) {
            Ok(()) => self.challenge(door, Some(denial)),
            Err(wait) => {
                let why = format!(
                    "too many failed credentials from this address; the last because {denial}"
                );
                Refused::limited(StatusCode::TOO_MANY_REQUESTS, why, wait)
            }
        }
    }

    /// RFC 6750 gives an error code only where credentials were sent.
    fn challenge(&self, door: &str, denial: Option<Denial>) -> Refused {
        let mut challenge = r#"Bearer realm="cuedeck""#.to_owned();
        if let Some(denial) = denial {
            challenge += &format!(r#", error="invalid_token", error_description="{denial}""#);
        }
        if self.issuer.is_some() {
            challenge += &format!(r#", resource_metadata="{}""#, self.site.metadata_url(door));
        }
        let why = denial.unwrap_or("this endpoint needs credentials, as Authorization: Bearer");
        Refused::new(StatusCode::UNAUTHORIZED, why).with_header(WWW_AUTHENTICATE, challenge)
    }
}
