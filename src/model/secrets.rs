//! Keeps keys out of answers and errors, even where a server or a command repeats them.

use std::fmt;
use std::sync::Arc;

const MASK: &str = "[key]";

/// Local servers are given placeholder keys such as `ollama`. Masking those would damage answers.
const SHORTEST_MASKED_IN_ANSWERS: usize = 8;
const SHORTEST_MASKED_IN_ERRORS: usize = 4;

/// A string, such as an API key, that is hidden from debug output.
#[derive(Clone)]
pub(super) struct Secret(pub String);

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(MASK)
    }
}

/// Every key that the user's models and the providers' variables hold, longest first.
#[derive(Clone, Debug, Default)]
pub(super) struct Secrets(Arc<[Secret]>);

impl Secrets {
    pub fn new<'a>(keys: impl Iterator<Item = &'a str>) -> Self {
        let mut keys: Vec<_> = keys.map(|key| Secret(key.to_owned())).collect();
        keys.sort_by_key(|key| std::cmp::Reverse(key.0.len()));
        Self(keys.into())
    }

    fn at_least(&self, length: usize) -> impl Iterator<Item = &str> {
        let keys = self.0.iter().map(|key| key.0.as_str());
        keys.filter(move |key| key.len() >= length)
    }

    fn mask(&self, text: String, shortest: usize) -> String {
        self.at_least(shortest)
            .fold(text, |text, key| text.replace(key, MASK))
    }

    pub fn mask_error(&self, text: &str) -> String {
        self.mask(text.to_owned(), SHORTEST_MASKED_IN_ERRORS)
    }

    /// Masks the next chunk of an answer. A suffix that may be the start of a key is held back in
    /// `pending`.
    pub fn mask_piece(&self, pending: &mut String, piece: &str) -> String {
        let joined = std::mem::take(pending) + piece;
        let mut text = self.mask(joined, SHORTEST_MASKED_IN_ANSWERS);
        let starts = self.at_least(SHORTEST_MASKED_IN_ANSWERS).flat_map(|key| {
            let ends = key.char_indices().map(|(end, _)| end);
            ends.filter(|&end| text.ends_with(&key[..end]))
        });
        let held = starts.max().unwrap_or(0);
        *pending = text.split_off(text.len() - held);
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_masked_wherever_the_stream_splits_it() {
        let secrets = Secrets::new(["sk-sk-0123456789", "ollama"].into_iter());
        let text = "ask ollama: sk-sk-sk-0123456789, é sk-sk";
        for (split, _) in text.char_indices() {
            let mut pending = String::new();
            let first = secrets.mask_piece(&mut pending, &text[..split]);
            let second = secrets.mask_piece(&mut pending, &text[split..]);
            assert_eq!(first + &second + &pending, "ask ollama: sk-[key], é sk-sk");
        }
    }
}
