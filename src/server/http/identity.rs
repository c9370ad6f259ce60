//! The result of checking a key or a token.

use jiff::Timestamp;

use crate::access::Caller;

pub struct Identity {
    pub caller: Caller,
    /// Names the key or the token's subject, in logs and limits.
    pub label: String,
    pub credential: Credential,
}

pub enum Credential {
    Key { secret: String },
    Token { expires: Timestamp },
}

/// Why credentials were refused. The text must be safe inside a quoted header value.
pub type Denial = &'static str;
