//! Tracks one render, from the values that its engine reads to the text that it prints.
//!
//! Values are not tagged with their origin. The recorder recognizes a value by its fingerprint, so
//! that its origin survives variables, loops, macros and includes.

use std::collections::HashMap;
use std::mem::take;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use minijinja::Value;
use minijinja::value::ValueKind;

use super::fingerprint::{Fingerprint, is_container, members};
use super::pieces::{ContentOrigin, ContentSet, Origin, Piece, Place, TemplateId, Traced};
use super::reads::{Provenance, Read, attribute, main_origin};
use crate::prompt::Slot;
use crate::template::cms::{Lookup, Site};

/// Only an expression's latest reads are kept.
const MAX_READS: usize = 16;
/// The pieces and values that one render may record. After that, text joins the piece before it.
const MAX_RECORDED: usize = 400_000;
/// The items of loops that one render may look at. A loop that ends early has not paid for them.
const MAX_VISITED: usize = 1_000_000;

pub struct Recorder {
    site: Arc<dyn Site>,
    state: Mutex<State>,
}

/// The output, or the text of a capture, a macro or an include.
#[derive(Default)]
struct Frame {
    printed: Traced,
    /// What the current expression has read.
    reads: Vec<Read>,
}

struct State {
    slot: Slot,
    frame: Frame,
    outer_frames: Vec<Frame>,
    known: HashMap<Fingerprint, Provenance>,
    recorded: usize,
    visited: usize,
    deadline: Instant,
}

impl State {
    fn read(&mut self, value: &Value, provenance: Provenance) {
        let is_blank = value.is_undefined() || value.is_none() || value.as_str() == Some("");
        if is_blank || self.recorded > MAX_RECORDED {
            return;
        }
        let fingerprint = Fingerprint::of(value);
        self.remember(fingerprint, provenance.clone());
        self.frame.reads.push(Read {
            value: value.clone(),
            fingerprint,
            provenance,
            is_tested: false,
        });
        let excess = self.frame.reads.len().saturating_sub(MAX_READS);
        self.frame.reads.drain(..excess);
    }

    fn remember(&mut self, fingerprint: Fingerprint, provenance: Provenance) {
        self.recorded += usize::from(self.known.insert(fingerprint, provenance).is_none());
    }

    fn read_if_known(&mut self, value: &Value) {
        if let Some(provenance) = self.known.get(&Fingerprint::of(value)) {
            self.read(value, provenance.clone());
        }
    }

    /// Ends the current expression, whose result is `text`.
    fn attribute(&mut self, text: &str) -> Vec<Piece> {
        let pieces = attribute(text, &take(&mut self.frame.reads), self.deadline);
        self.recorded += pieces.len();
        pieces
    }

    /// Tuples, as in `for key, value in map|items`, are unpacked without a read.
    fn remember_members(&mut self, list: &Value, origin: &Origin) {
        for member in members(list).take(MAX_RECORDED.saturating_sub(self.recorded)) {
            let pair = members(&member).take(if member.is_tuple() { 2 } else { 0 });
            for value in pair.chain([member.clone()]) {
                self.remember(Fingerprint::of(&value), Provenance::Whole(origin.clone()));
            }
        }
    }
}

impl Recorder {
    /// After the `deadline`, filtered texts are matched with their originals only coarsely.
    pub fn new(slot: Slot, args: &Value, site: Arc<dyn Site>, deadline: Instant) -> Self {
        let state = State {
            slot,
            frame: Frame::default(),
            outer_frames: Vec::new(),
            known: [(Fingerprint::of(args), Provenance::Arguments)].into(),
            recorded: 0,
            visited: 0,
            deadline,
        };
        Self {
            site,
            state: state.into(),
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn finish(&self) -> Traced {
        take(&mut self.state().frame.printed)
    }

    pub fn variable(&self, value: &Value) {
        self.state().read_if_known(value);
    }

    /// Records a placeholder's value as coming from an argument, even if it is only part of that
    /// argument.
    pub fn argument(&self, name: &str, text: &str) {
        let origin = Provenance::Whole(Origin::Argument(name.into()));
        self.state().read(&text.into(), origin);
    }

    /// Records that `subject[key]` evaluated to `value`.
    pub fn field(&self, subject: &Value, key: &Value, value: &Value) {
        let mut state = self.state();
        let (fingerprint, reads) = (Fingerprint::of(subject), &mut state.frame.reads);
        let read = reads.iter().rposition(|it| it.fingerprint == fingerprint);
        let parent = match read.map(|at| reads.remove(at).provenance) {
            Some(provenance) => Some(provenance),
            // A filter has picked the subject from a list, as in `(posts|first).title`.
            None if is_container(subject) => {
                let lists = reads.iter().filter(|read| is_container(&read.value));
                main_origin(lists).map(Provenance::Whole)
            }
            None => None,
        };
        let origin = match parent {
            Some(Provenance::Arguments) => Origin::Argument(key.to_string().into()),
            Some(Provenance::Whole(Origin::Content(content))) => {
                Origin::Content(narrow(content, subject, key))
            }
            Some(Provenance::Whole(origin)) if key.is_integer() => origin,
            // A number, such as `loop.index`, would too often equal another by chance.
            _ if value.kind() == ValueKind::Number => return,
            _ => return state.read_if_known(value),
        };
        state.read(value, Provenance::Whole(origin));
    }

    /// A condition has been evaluated.
    pub fn condition(&self) {
        let mut state = self.state();
        let reads = state.frame.reads.iter_mut();
        reads.for_each(|read| read.is_tested = true);
    }

    /// A loop over `items` starts.
    pub fn iterate(&self, items: &Value) {
        let mut state = self.state();
        let reads = take(&mut state.frame.reads);
        state.visited += items
            .as_object()
            .and_then(|it| it.enumerator_len())
            .unwrap_or(0);
        if state.visited > MAX_VISITED {
            return;
        }
        if reads.is_empty() {
            // These are literals in the template, which only happen to equal a known value.
            for member in members(items)
                .take(MAX_RECORDED)
                .filter(|it| !is_container(it))
            {
                state.known.remove(&Fingerprint::of(&member));
            }
            return;
        }
        if let Some(origin) = origin_of_whole(items, &reads) {
            state.remember_members(items, &origin);
        }
    }

    /// An expression's `value` is stored in a variable.
    pub fn assign(&self, value: &Value) {
        let mut state = self.state();
        if state.frame.reads.is_empty() {
            return;
        }
        let provenance = match value.as_str() {
            Some(text) => {
                let pieces = state.attribute(text);
                match &pieces[..] {
                    [] => None,
                    [only] if only.places.is_empty() => Some(only.origin.clone())
                        .filter(|origin| *origin != Origin::Template)
                        .map(Provenance::Whole),
                    _ => {
                        let text = text.to_owned();
                        Some(Provenance::Pieces(Traced { text, pieces }.into()))
                    }
                }
            }
            None => origin_of_whole(value, &take(&mut state.frame.reads)).map(Provenance::Whole),
        };
        if let Some(provenance) = provenance {
            state.remember(Fingerprint::of(value), provenance);
        }
    }

    /// Starts capturing output. This also runs before any call, since it may be a macro call.
    pub fn open(&self) {
        let mut state = self.state();
        let outer = take(&mut state.frame);
        state.outer_frames.push(outer);
    }

    /// Ends the capture or call, whose result is `value`.
    pub fn close(&self, value: &Value) {
        let mut state = self.state();
        let outer = state.outer_frames.pop().unwrap_or_default();
        let inner = std::mem::replace(&mut state.frame, outer);
        if inner.printed.text.is_empty() {
            for read in inner.reads.into_iter().filter(|read| !read.is_tested) {
                state.read(&read.value, read.provenance);
            }
        } else {
            state.read(value, Provenance::Pieces(inner.printed.into()));
        }
    }

    /// The text or tag at `range` of the prompt's string, or of a partial, has printed `text`.
    pub fn print(&self, partial: Option<&str>, range: Range<usize>, text: &str) {
        let mut state = self.state();
        let mut pieces = state.attribute(text);
        let is_full = state.recorded > MAX_RECORDED;
        let template = match partial {
            Some(name) => TemplateId::Partial(name.into()),
            None => TemplateId::Prompt(state.slot),
        };
        let printed = &mut state.frame.printed;
        printed.text.push_str(text);
        match printed.pieces.last_mut().filter(|_| is_full) {
            Some(last) => last.length += text.len(),
            None => {
                let place = Place { template, range };
                (pieces.iter_mut()).for_each(|piece| piece.pass_through(place.clone()));
                printed.pieces.extend(pieces);
            }
        }
    }

    /// A partial's `text` has been read as it is written.
    pub fn raw_partial(&self, name: &str, text: &Value) {
        let written = text.as_str().unwrap_or_default();
        self.open();
        self.print(Some(name), 0..written.len(), written);
        self.close(text);
    }

    /// Records plain template text, which does not depend on any earlier read.
    pub fn print_plain(&self, partial: Option<&str>, range: Range<usize>, text: &str) {
        self.state().frame.reads.clear();
        self.print(partial, range, text);
    }
}

/// The origin of a value that is not text. A list or map that the template wrote out has none,
/// and its members keep their own.
fn origin_of_whole(value: &Value, reads: &[Read]) -> Option<Origin> {
    let members: Vec<_> = (members(value).take(MAX_READS))
        .map(|member| Fingerprint::of(&member))
        .collect();
    main_origin(reads.iter().filter(|it| !members.contains(&it.fingerprint)))
}

/// The origin of `subject[key]`, where `content` is that of `subject`.
fn narrow(content: Arc<ContentOrigin>, subject: &Value, key: &Value) -> Arc<ContentOrigin> {
    let Some(field) = key.as_str().filter(|_| content.field.is_none()) else {
        return content;
    };
    let id = subject.get_attr("id").ok().filter(|id| !id.is_undefined());
    Arc::new(ContentOrigin {
        set: content.set.clone(),
        object: content.object.clone().or(id.map(|id| id.to_string())),
        field: Some(field.to_owned()),
    })
}

/// A traced render reads the site through its recorder.
impl Site for Recorder {
    fn cost(&self, lookup: &Lookup) -> usize {
        self.site.cost(lookup)
    }

    fn look_up(&self, lookup: &Lookup) -> Value {
        use Lookup::*;
        let collection = |id: &str| ContentSet::Collection(id.to_owned());
        let (set, object, field) = match *lookup {
            Object { collection: of, id } => (collection(of), Some(id), None),
            Property {
                collection: of,
                field,
            } => (collection(of), None, Some(field)),
            Objects { collection: of }
            | Search { collection: of, .. }
            | Count { collection: of }
            | Url { collection: of, .. }
            | Collection { id: of } => (collection(of), None, None),
            View { id } => (ContentSet::View(id.to_owned()), None, None),
            Config { key, .. } => (ContentSet::Settings, None, Some(key)),
            Collections | Categories | Views => (ContentSet::Index, None, None),
        };
        let origin = Origin::Content(Arc::new(ContentOrigin {
            set,
            object: object.map(str::to_owned),
            field: field.map(str::to_owned),
        }));
        let found = self.site.look_up(lookup);
        self.state().read(&found, Provenance::Whole(origin));
        found
    }
}
