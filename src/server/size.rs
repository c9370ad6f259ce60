//! The bounds on one request, on either transport. They are checked before it is parsed.

use super::failure::Failure;
use crate::state::activity::Outcome;

pub const REQUEST_BYTES: usize = 4 * 1024 * 1024;
/// Parsed, each value takes dozens of times the two bytes that it can be written in.
const REQUEST_VALUES: usize = 10_000;

pub fn check(request: &[u8]) -> Result<(), Failure> {
    check_length(request.len() as u64)?;
    if request.len() > REQUEST_VALUES && count_values(request) > REQUEST_VALUES {
        return Err(over(format_args!("{REQUEST_VALUES} JSON values")));
    }
    Ok(())
}

pub fn check_length(bytes: u64) -> Result<(), Failure> {
    if bytes > REQUEST_BYTES as u64 {
        return Err(over(format_args!("{} MiB", REQUEST_BYTES >> 20)));
    }
    Ok(())
}

fn over(limit: std::fmt::Arguments) -> Failure {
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
