//! A text that is cut into pieces, each with its origin.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use similar::{Algorithm, capture_diff_slices_deadline};

use crate::prompt::Slot;

/// The most source locations that a piece keeps: its outermost one and its innermost ones.
const MAX_PLACES: usize = 32;
/// Text that an edit adds after a piece belongs to that piece, unless it is longer than this.
const MAX_JOINED_CHARS: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    /// A template wrote or computed the text. The piece's first location says which template.
    #[default]
    Template,
    Argument(Arc<str>),
    Content(Arc<ContentOrigin>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ContentOrigin {
    pub set: ContentSet,
    /// The id of the object or row.
    pub object: Option<String>,
    /// The first field that was read.
    pub field: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ContentSet {
    Collection(String),
    View(String),
    /// The values under `site` in the settings.
    Settings,
    /// The list of all collections or views.
    Index,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TemplateId {
    Prompt(Slot),
    Partial(Arc<str>),
}

/// Some plain text or an output tag, in a template's source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub template: TemplateId,
    pub range: Range<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Piece {
    /// In bytes.
    pub length: usize,
    pub origin: Origin,
    /// What printed it, and then each include, macro call or variable that passed it on.
    pub places: Vec<Place>,
}

impl Piece {
    pub fn new(length: usize, origin: Origin) -> Self {
        Self {
            length,
            origin,
            places: Vec::new(),
        }
    }

    pub(super) fn pass_through(&mut self, place: Place) {
        self.places.truncate(MAX_PLACES - 1);
        self.places.push(place);
    }

    /// Whether the piece is an exact copy of its first source location, so that offsets map
    /// directly.
    pub fn is_verbatim(&self) -> bool {
        let written = self.places.first().map(|place| place.range.len());
        self.origin == Origin::Template && written == Some(self.length)
    }
}

/// The pieces are in order, none is empty, and together they are the text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Traced {
    pub text: String,
    pub pieces: Vec<Piece>,
}

impl Traced {
    /// Each piece, with its range in the text.
    pub fn ranges(&self) -> impl Iterator<Item = (Range<usize>, &Piece)> {
        self.pieces.iter().scan(0, |end, piece| {
            *end += piece.length;
            Some((*end - piece.length..*end, piece))
        })
    }

    pub fn append(&mut self, other: Self) {
        self.text += &other.text;
        self.pieces.extend(other.pieces);
    }

    /// Maps the pieces onto `changed`, which is this text after a filter or some other edit. After
    /// the deadline the pieces are coarser, but they still cover all of `changed`.
    pub fn fit(&self, changed: &str, deadline: Instant) -> Vec<Piece> {
        if self.text == changed {
            return self.pieces.clone();
        }
        if self.pieces.is_empty() {
            return vec![Piece::new(changed.len(), Origin::Template)];
        }
        let letters = |text: &str| -> Vec<char> {
            let lower = |letter: char| letter.to_lowercase().next().unwrap_or(letter);
            text.chars().map(lower).collect()
        };
        let (old, new) = (letters(&self.text), letters(changed));
        let steps = capture_diff_slices_deadline(Algorithm::Myers, &old, &new, Some(deadline));
        let mut steps = steps.iter().peekable();
        let mut rest = changed.chars();
        // Positions are counted in characters.
        let (mut old_end, mut new_end, mut fitted) = (0, 0, Vec::new());
        let mut extend_to = |end: usize, piece: &Piece| {
            let count = end.saturating_sub(new_end);
            new_end += count;
            let length = rest.by_ref().take(count).map(char::len_utf8).sum();
            fitted.extend((length > 0).then(|| Piece {
                length,
                ..piece.clone()
            }));
        };
        let nothing = Piece::default();
        for (range, piece) in [(0..0, &nothing)].into_iter().chain(self.ranges()) {
            old_end += self.text[range].chars().count();
            let mut added = None;
            while let Some(step) = steps.next_if(|it| it.old_range().end <= old_end) {
                let is_long = step.new_range().len() > MAX_JOINED_CHARS;
                added = (step.old_range().is_empty() && is_long).then(|| step.new_range().start);
            }
            let end = steps.peek().map_or(new.len(), |step| {
                let within = old_end.saturating_sub(step.old_range().start);
                step.new_range().start + within.min(step.new_range().len())
            });
            extend_to(added.unwrap_or(end), piece);
            extend_to(end, &nothing);
        }
        fitted
    }
}
