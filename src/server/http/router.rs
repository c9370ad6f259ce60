//! Routes an HTTP request, after checking its Host, Origin and credentials.

use std::net::IpAddr;
use std::time::Instant;

use http::header::{ALLOW, CACHE_CONTROL, CONNECTION, HOST, ORIGIN};
use http::request::Parts;
use http::uri::Authority;
use http::{HeaderValue, Method, StatusCode};
use hyper::body::Incoming;

use super::context::RequestContext;
use super::cors;
use super::endpoint::Endpoint;
use super::identity::Denial;
use super::policy::Policy;
use super::response::{self, Refused, Response};
use super::session_id;
use super::site::{AUTH_SUFFIX, MCP_PATH};
use crate::server::requester::LimitKey;
use crate::server::shared::Summary;

/// The addresses of a connection's two ends.
#[derive(Clone, Copy)]
pub struct Addresses {
    pub remote: IpAddr,
    pub local: IpAddr,
}

impl Endpoint {
    pub async fn handle(&self, request: http::Request<Incoming>, addresses: Addresses) -> Response {
        let (head, mut body) = request.into_parts();
        let policy = match self.policy() {
            Ok(policy) => policy,
            Err(why) => {
                tracing::warn!("refused a request, because of an error in cuedeck.yaml: {why}");
                self.bodies.discard(body);
                let why = "the server's settings have an error, which its log names";
                return Refused::new(StatusCode::SERVICE_UNAVAILABLE, why).into();
            }
        };
        let mut context = RequestContext {
            address: policy.site.client_address(&head.headers, addresses.remote),
            head,
            policy,
            identity: None,
            started: Instant::now(),
        };
        let mut response = match self.route(&mut context, &mut body, addresses.local).await {
            Ok(response) => response,
            Err(refused) => {
                self.bodies.discard(body);
                let method = refused.rejection.method.as_deref();
                let method = method.unwrap_or(context.head.method.as_str());
                let summary = Summary::new(context.requester(None), method, context.started);
                self.server
                    .record(summary, refused.rejection.failure.outcome);
                refused.into()
            }
        };
        let headers = response.headers_mut();
        context
            .policy
            .allowed_origins
            .add_headers(&context.head.headers, headers);
        headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
        if self.closing.is_cancelled() {
            headers.insert(CONNECTION, HeaderValue::from_static("close"));
        }
        response
    }

    async fn route(
        &self,
        context: &mut RequestContext,
        body: &mut Incoming,
        local: IpAddr,
    ) -> Result<Response, Refused> {
        let (policy, path) = (
            &context.policy,
            context.head.uri.path().trim_end_matches('/'),
        );
        if path == "/healthz" {
            return Ok(response::json(r#"{"status":"ok"}"#));
        }
        check_host_and_origin(policy, &context.head, local)?;
        if context.head.method == Method::OPTIONS && context.head.headers.contains_key(ORIGIN) {
            return Ok(cors::preflight(&context.head.headers));
        }
        let (suffix, needs_credentials) = match path.strip_prefix(MCP_PATH) {
            Some("") => ("", policy.settings.require_auth),
            Some(AUTH_SUFFIX) => (AUTH_SUFFIX, true),
            _ => {
                return Ok(match policy.metadata(path) {
                    Some(metadata) => response::json(metadata.to_string()),
                    None => {
                        Refused::new(StatusCode::NOT_FOUND, format!("MCP is at {MCP_PATH}")).into()
                    }
                });
            }
        };
        context.identity = match policy.credentials.identify(&context.head.headers).await {
            Ok(None) if needs_credentials => return Err(policy.challenge(suffix, None)),
            Ok(identity) => identity,
            Err(denial) => {
                self.count_failed_credentials(context.address, denial)?;
                return Err(policy.challenge(suffix, Some(denial)));
            }
        };
        session_id::restore_revision(&mut context.head.headers);
        match context.head.method {
            Method::POST => self.post(context, body).await,
            Method::GET => self.open_get_stream(context),
            _ => {
                let why = "MCP takes POST and GET; this server keeps no session to delete";
                let refused = Refused::new(StatusCode::METHOD_NOT_ALLOWED, why);
                Ok(refused.with_header(ALLOW, "GET, POST").into())
            }
        }
    }

    /// Only failures are limited, so that someone else at the same address can't lock a caller out.
    fn count_failed_credentials(&self, address: IpAddr, denial: Denial) -> Result<(), Refused> {
        self.failed_credentials
            .acquire(LimitKey::Address(address))
            .map_err(|wait| {
                let why = format!(
                    "too many failed credentials from this address; the last because {denial}"
                );
                Refused::limited(StatusCode::TOO_MANY_REQUESTS, why, wait)
            })
    }
}

fn check_host_and_origin(policy: &Policy, head: &Parts, local: IpAddr) -> Result<(), Refused> {
    let Policy {
        site,
        allowed_origins,
        ..
    } = policy;
    let mut hosts = head.headers.get_all(HOST).iter();
    let host = (hosts.next().filter(|_| hosts.next().is_none()))
        .and_then(|host| Authority::try_from(host.as_bytes()).ok())
        .filter(|host| site.allows_host(host, local))
        .ok_or_else(|| {
            let why = "this Host is not the server's; to reach it by another name, set public_url";
            Refused::new(StatusCode::FORBIDDEN, why)
        })?;
    let mut origins = head.headers.get_all(ORIGIN).iter();
    if origins
        .all(|origin| allowed_origins.contains(origin) || site.is_own_origin(origin, &host, local))
    {
        return Ok(());
    }
    let why = "this Origin is not the server's own; to let it in, add it to allowed_origins";
    Err(Refused::new(StatusCode::FORBIDDEN, why))
}
