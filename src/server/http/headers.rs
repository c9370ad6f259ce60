//! Checks a POST's headers: its media types, and MCP's own headers, which must agree with the body.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderMap, HeaderName, StatusCode};
use rmcp::model::{ErrorCode, ProtocolVersion};

use super::response::{JSON, Refused};
use crate::server::failure::Failure;
use crate::server::json;
use crate::server::message::{Message, supported_revision};

pub const REVISION: HeaderName = HeaderName::from_static("mcp-protocol-version");
const METHOD: HeaderName = HeaderName::from_static("mcp-method");
const NAME: HeaderName = HeaderName::from_static("mcp-name");

/// The Accept header that the specification tells clients to send.
pub const ACCEPT_BOTH: &str = "application/json, text/event-stream";

pub fn check_content_type(headers: &HeaderMap) -> Result<(), Refused> {
    let value = headers
        .get(CONTENT_TYPE)
        .map_or(&[][..], |value| value.as_bytes());
    let media_type = value.split(|&byte| byte == b';').next().unwrap_or_default();
    if media_type
        .trim_ascii()
        .eq_ignore_ascii_case(JSON.as_bytes())
    {
        return Ok(());
    }
    let why = format!("Content-Type must be {JSON}");
    Err(Refused::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, why))
}

pub fn check_accept(headers: &HeaderMap, media_type: &str) -> Result<(), Refused> {
    if headers
        .get(ACCEPT)
        .is_some_and(|value| value == ACCEPT_BOTH)
        || accepts(headers, media_type)
    {
        return Ok(());
    }
    let why = format!("the answer is {media_type}, which the Accept header does not allow");
    Err(Refused::new(StatusCode::NOT_ACCEPTABLE, why))
}

/// Follows RFC 9110: no header allows anything, the most specific range decides, and `q=0` forbids.
fn accepts(headers: &HeaderMap, media_type: &str) -> bool {
    let values = headers.get_all(ACCEPT).iter();
    let mut ranges = (values.filter_map(|value| value.to_str().ok()))
        .flat_map(|value| value.split(','))
        .filter(|range| !range.trim().is_empty())
        .peekable();
    let (kind, _) = media_type.split_once('/').unwrap_or_default();
    let by_specificity = ["*/*", &format!("{kind}/*"), media_type];
    let rank = |range: &str| {
        let mut parts = range.split(';').map(str::trim);
        let name = parts.next()?;
        let specificity = by_specificity
            .iter()
            .position(|it| it.eq_ignore_ascii_case(name))?;
        let weight = parts.find_map(|part| part.strip_prefix(['q', 'Q'])?.strip_prefix('='));
        let is_allowed = weight.is_none_or(|weight| weight.parse() != Ok(0.0));
        Some((specificity, is_allowed))
    };
    ranges.peek().is_none() || matches!(ranges.filter_map(rank).max(), Some((_, true)))
}

/// The revision in the header. The specification says what to assume if there is none.
pub fn revision(headers: &HeaderMap) -> Result<ProtocolVersion, Failure> {
    single(headers, REVISION)?.map_or(Ok(ProtocolVersion::V_2025_03_26), supported_revision)
}

/// Checks that the headers match the body, since a proxy may have acted on the headers alone.
/// Returns the revision in the header.
pub fn check_against(headers: &HeaderMap, message: &Message) -> Result<ProtocolVersion, Failure> {
    if let Some(declared) = message.declared_revision() {
        require_equal(REVISION, single(headers, REVISION)?, &declared)?;
    }
    let revision = revision(headers)?;
    if revision.has_initialize() {
        return Ok(revision);
    }
    // These headers are optional on a notification.
    if message.id.is_some() || headers.contains_key(METHOD) {
        require_equal(METHOD, single(headers, METHOD)?, &message.method)?;
    }
    let name = match &*message.method {
        "prompts/get" | "tools/call" => message.params.name,
        "resources/read" => message.params.uri,
        _ => None,
    };
    if let Some(name) = json::string(name) {
        let header = single(headers, NAME)?.and_then(decode);
        require_equal(NAME, header.as_deref(), &name)?;
    }
    Ok(revision)
}

/// A name that is not plain ASCII is sent as `=?base64?…?=`.
fn decode(value: &str) -> Option<Cow<'_, str>> {
    let Some(encoded) = value
        .strip_prefix("=?base64?")
        .and_then(|rest| rest.strip_suffix("?="))
    else {
        return Some(value.into());
    };
    let bytes = BASE64_STANDARD.decode(encoded).ok()?;
    String::from_utf8(bytes).ok().map(Cow::Owned)
}

fn single(headers: &HeaderMap, name: HeaderName) -> Result<Option<&str>, Failure> {
    let mut values = headers.get_all(&name).iter();
    match (values.next().map(|value| value.to_str()), values.next()) {
        (None, _) => Ok(None),
        (Some(Ok(value)), None) => Ok(Some(value)),
        _ => {
            let why = format!("the {name} header must be one ASCII value");
            Err(Failure::invalid(ErrorCode::HEADER_MISMATCH, why))
        }
    }
}

fn require_equal(name: HeaderName, header: Option<&str>, body: &str) -> Result<(), Failure> {
    if header == Some(body) {
        return Ok(());
    }
    let why = format!("the {name} header must be {body:?}, to match the body");
    Err(Failure::invalid(ErrorCode::HEADER_MISMATCH, why))
}
