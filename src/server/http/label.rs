//! The `Mcp-Session-Id` that older clients expect. No session is stored: the id only repeats what
//! the client said of itself at the handshake, so any replica can read it, and it grants nothing.

use std::borrow::Cow;

use http::header::USER_AGENT;
use http::{HeaderMap, HeaderName, HeaderValue};
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::model::ProtocolVersion;

use crate::server::call::{UNNAMED, clip};
use crate::server::message::Message;

pub const SESSION: HeaderName = HeaderName::from_static("mcp-session-id");
pub const REVISION: HeaderName = HeaderName::from_static("mcp-protocol-version");

pub fn for_handshake(initialize: &Message) -> Option<HeaderValue> {
    let asked = initialize.params()["protocolVersion"]
        .as_str()
        .and_then(older_revision);
    let revision = asked.unwrap_or(ProtocolVersion::LATEST_WITH_INITIALIZE);
    let name = utf8_percent_encode(clip(initialize.client_name()?), NON_ALPHANUMERIC);
    format!("{:016x}.{revision}.{name}", getrandom::u64().ok()?)
        .try_into()
        .ok()
}

/// The revision of that name, if it is one with a handshake.
pub fn older_revision(name: &str) -> Option<ProtocolVersion> {
    let mut known = ProtocolVersion::KNOWN_VERSIONS.iter();
    known
        .find(|known| known.as_str() == name && known.has_initialize())
        .cloned()
}

/// Before 2025-06-18 a client sends no revision header, so this gives it the one it agreed to.
pub fn restore_revision(headers: &mut HeaderMap) {
    if !headers.contains_key(REVISION)
        && let Some(revision) = part(headers, 1).and_then(older_revision)
        && let Ok(value) = revision.as_str().try_into()
    {
        headers.insert(REVISION, value);
    }
}

/// For a request that does not name its client itself.
pub fn client_name(headers: &HeaderMap) -> Cow<'_, str> {
    let agent = || headers.get(USER_AGENT)?.to_str().ok();
    match part(headers, 2) {
        Some(name) => percent_decode_str(name).decode_utf8_lossy(),
        None => agent().unwrap_or(UNNAMED).into(),
    }
}

fn part(headers: &HeaderMap, index: usize) -> Option<&str> {
    headers.get(SESSION)?.to_str().ok()?.split('.').nth(index)
}
