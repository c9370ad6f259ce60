//! The size limits on one request, on either transport. They are checked before it is parsed.

use super::failure::Failure;
use crate::state::activity::Outcome;

pub const MAX_REQUEST_BYTES: usize = 4 * 1024 * 1024;
/// A value can be written in two bytes, but takes dozens of times that once it is parsed.
const MAX_REQUEST_VALUES: usize = 10_000;

pub fn check(request: &[u8]) -> Result<(), Failure> {
    check_length(request.len() as u64)?;
    if request.len() > MAX_REQUEST_VALUES && count_values(request) > MAX_REQUEST_VALUES {
        return Err(over_limit(format_args!("{MAX_REQUEST_VALUES} JSON values")));
    }
    Ok(())
}

pub fn check_length(bytes: u64) -> Result<(), Failure> {
    if bytes > MAX_REQUEST_BYTES as u64 {
        return Err(over_limit(format_args!("{} MiB", MAX_REQUEST_BYTES >> 20)));
    }
    Ok(())
}

fn over_limit(limit: std::fmt::Arguments) -> Failure {
    Failure::invalid_request(format!("the request is over the limit of {limit}"))
        .with_outcome(Outcome::Limited)
}

/// A value follows each comma and opening bracket that is outside a string.
fn count_values(json: &[u8]) -> usize {
    let (mut count, mut in_string, mut bytes) = (0, false, json.iter());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => _ = bytes.next(),
            b',' | b'[' | b'{' if !in_string => count += 1,
            _ => {}
        }
    }
    count
}
