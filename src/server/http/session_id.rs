//! The `Mcp-Session-Id` that older clients expect, as `RANDOM.REVISION.CLIENT_NAME`.
//!
//! No session is stored. The id only repeats what the client said in its handshake, so any replica
//! can read it, and it grants nothing.

use std::borrow::Cow;

use http::header::USER_AGENT;
use http::{HeaderMap, HeaderName, HeaderValue};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::model::ProtocolVersion;

use super::headers::REVISION;
use crate::server::json;
use crate::server::message::{Message, supported_revision};
use crate::server::requester::{UNNAMED, truncate};

const SESSION_ID: HeaderName = HeaderName::from_static("mcp-session-id");

pub fn header_for(initialize: &Message) -> Option<(HeaderName, HeaderValue)> {
    let requested = json::string(initialize.params.protocol_version)?;
    let revision =
        handshake_revision(&requested).unwrap_or(ProtocolVersion::LATEST_WITH_INITIALIZE);
    let name = initialize.client_name()?;
    let name = utf8_percent_encode(truncate(&name), NON_ALPHANUMERIC);
    let id = format!("{:016x}.{revision}.{name}", getrandom::u64().ok()?);
    Some((SESSION_ID, id.try_into().ok()?))
}

/// The revision with this name, if it is one that has a handshake.
fn handshake_revision(name: &str) -> Option<ProtocolVersion> {
    supported_revision(name)
        .ok()
        .filter(ProtocolVersion::has_initialize)
}

/// Clients before 2025-06-18 send no revision header, so this adds it from the session id.
pub fn restore_revision(headers: &mut HeaderMap) {
    if !headers.contains_key(REVISION)
        && let Some(revision) = part(headers, 1).and_then(handshake_revision)
        && let Ok(value) = revision.as_str().try_into()
    {
        headers.insert(REVISION, value);
    }
}

/// The client's name, for a request whose body has none: from the session id, or else the User-Agent.
pub fn client_name(headers: &HeaderMap) -> Cow<'_, str> {
    let user_agent = || headers.get(USER_AGENT)?.to_str().ok();
    match part(headers, 2) {
        Some(name) => percent_decode_str(name).decode_utf8_lossy(),
        None => user_agent().unwrap_or(UNNAMED).into(),
    }
}

fn part(headers: &HeaderMap, index: usize) -> Option<&str> {
    headers
        .get(SESSION_ID)?
        .to_str()
        .ok()?
        .split('.')
        .nth(index)
}
