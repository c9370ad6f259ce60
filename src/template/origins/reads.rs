//! Works out where an expression's text came from, given the values that the expression read.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use minijinja::Value;

use super::fingerprint::Fingerprint;
use super::pieces::{Origin, Piece, Traced};

/// A value that a condition read is ignored if it is shorter than this, since it could appear in
/// the result by chance.
const MIN_DISTINCTIVE_BYTES: usize = 3;

/// What is known of where a value came from.
#[derive(Clone)]
pub enum Provenance {
    /// `args` itself.
    Arguments,
    Whole(Origin),
    /// Text that was captured, or put together from several values.
    Pieces(Arc<Traced>),
}

pub struct Read {
    pub value: Value,
    pub fingerprint: Fingerprint,
    pub provenance: Provenance,
    /// Whether a condition was evaluated after this read, in which case the value may not have been
    /// printed.
    pub is_tested: bool,
}

impl Read {
    fn text(&self) -> Option<&str> {
        let text = match &self.provenance {
            Provenance::Pieces(traced) => &traced.text,
            _ => self.value.as_str()?,
        };
        let min_bytes = if self.is_tested {
            MIN_DISTINCTIVE_BYTES
        } else {
            1
        };
        (text.len() >= min_bytes).then_some(text)
    }

    fn pieces(&self, text: &str, deadline: Instant) -> Vec<Piece> {
        match &self.provenance {
            Provenance::Arguments => vec![Piece::new(text.len(), Origin::Template)],
            Provenance::Whole(origin) => vec![Piece::new(text.len(), origin.clone())],
            Provenance::Pieces(traced) => traced.fit(text, deadline),
        }
    }
}

/// The origin of whatever is computed from these values. Content wins, because an argument that
/// is read along with it usually selects or formats it.
pub fn main_origin<'a>(reads: impl IntoIterator<Item = &'a Read>) -> Option<Origin> {
    let origins = reads.into_iter().filter_map(|read| match &read.provenance {
        Provenance::Whole(origin) if !read.is_tested => Some(origin),
        _ => None,
    });
    let first = origins.min_by_key(|origin| !matches!(origin, Origin::Content(_)));
    first.cloned()
}

/// Cuts `text` into pieces. A value that is in it unchanged keeps its origin. The rest belongs to
/// a value that a filter changed, or else to the template.
pub fn attribute(text: &str, reads: &[Read], deadline: Instant) -> Vec<Piece> {
    if text.is_empty() {
        return Vec::new();
    }
    if let Some(read) = reads.iter().rfind(|read| read.text() == Some(text)) {
        return read.pieces(text, deadline);
    }
    let (mut unchanged, changed): (Vec<&Read>, Vec<&Read>) =
        (reads.iter()).partition(|read| read.text().is_some_and(|part| text.contains(part)));
    let captures = changed
        .iter()
        .filter(|read| matches!(read.provenance, Provenance::Pieces(_)) && !read.is_tested);
    if let Some(capture) = captures.max_by_key(|read| read.text().map(str::len)) {
        return capture.pieces(text, deadline);
    }

    // Longest first, since a macro's text holds the values that were passed to it.
    unchanged.sort_by_key(|read| std::cmp::Reverse(read.text().map(str::len)));
    let mut found: Vec<(Range<usize>, &Read)> = Vec::new();
    for read in unchanged {
        let matches = text.match_indices(read.text().unwrap_or_default());
        let free = matches.map(|(at, part)| at..at + part.len()).find(|range| {
            (found.iter()).all(|(taken, _)| taken.end <= range.start || range.end <= taken.start)
        });
        found.extend(free.map(|range| (range, read)));
    }
    found.sort_by_key(|(range, _)| range.start);

    let rest = main_origin(changed).unwrap_or_default();
    let gap = |length: usize| (length > 0).then(|| Piece::new(length, rest.clone()));
    let (mut pieces, mut done) = (Vec::new(), 0);
    for (range, read) in found {
        pieces.extend(gap(range.start - done));
        done = range.end;
        pieces.extend(read.pieces(&text[range], deadline));
    }
    pieces.extend(gap(text.len() - done));
    pieces
}
