//! What a model gives back: a complete answer, or the reason that there is none.

use serde::{Deserialize, Serialize};

use crate::text::shorten;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub text: String,
    pub seconds: f64,
    /// The provider's own counts, if it sent them.
    pub input_tokens: Option<u32>,
    pub output_tokens: Option<u32>,
    /// Whether the answer ends because it reached the model's `max_tokens`.
    pub reached_max_tokens: bool,
    #[serde(skip)]
    pub is_cached: bool,
}

impl Answer {
    /// The time and the token counts, as one short line.
    pub fn statistics(&self) -> String {
        let parts = [
            Some(format!("{:.1} s", self.seconds)),
            self.input_tokens.map(|count| format!("{count} tokens in")),
            self.output_tokens.map(|count| format!("{count} out")),
            self.reached_max_tokens.then(|| "cut at max_tokens".into()),
            self.is_cached.then(|| "cached".into()),
        ];
        Vec::from_iter(parts.into_iter().flatten()).join(", ")
    }
}

/// Why a model can't be used, or gave no complete answer. The message holds no key.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub String);

/// How much of a server's or a command's own error text is quoted.
const QUOTED_CHARACTERS: usize = 400;

/// The start of `text`, on one line.
pub(super) fn excerpt(text: &str) -> String {
    let line = Vec::from_iter(text.split_whitespace()).join(" ");
    shorten(&line, QUOTED_CHARACTERS)
}
