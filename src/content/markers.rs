//! The fields by which an object restricts its own visibility, such as `draft` and `access`. Here
//! they are called markers.

use minijinja::Value;

use super::value::{entries, items, text_of};
use crate::access::Persona;
use crate::diagnostic::{Code, Diagnostic};
use crate::spelling::{near, same};

pub(super) const TRUE: &[&str] = &["true", "yes", "on"];
pub(super) const FALSE: &[&str] = &["false", "no", "off", "0"];

/// Each key, the values that make it a marker, and its effect. The first row that fits applies.
const MARKERS: [(&str, &[&str], Effect); 9] = [
    ("draft", TRUE, Effect::ExtraDraft),
    ("is_draft", TRUE, Effect::ExtraDraft),
    ("published", FALSE, Effect::ExtraDraft),
    ("is_published", FALSE, Effect::ExtraDraft),
    ("publish", FALSE, Effect::ExtraDraft),
    ("status", &["draft"], Effect::ExtraDraft),
    ("access", &["public"], Effect::Access(Persona::Public)),
    (
        "access",
        &["authenticated"],
        Effect::Access(Persona::Authenticated),
    ),
    (
        "access",
        &["admin", "private"],
        Effect::Access(Persona::Admin),
    ),
];

/// Which markers count in a collection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MarkerMode {
    #[default]
    All,
    /// `extra_draft_markers: false`: only `draft` and `access` count.
    NoExtraDrafts,
    /// Misspelt markers don't count. This is for generated data, where a similar word is not a
    /// typo.
    NoTypos,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Effect {
    Draft,
    ExtraDraft,
    Access(Persona),
}

#[derive(Clone, Debug)]
struct VisibilityMarker {
    effect: Effect,
    typo: Option<Typo>,
}

#[derive(Clone, Debug)]
struct Typo {
    key: String,
    written: String,
    meant: String,
}

/// Who may see an object, among the callers who may read its collection or view.
#[derive(Clone, Copy, Debug)]
pub(super) struct Visibility {
    pub draft: bool,
    pub access: Persona,
}

impl Visibility {
    /// Whether a view shows the object to `persona`. A view never shows a draft.
    pub fn is_published_to(self, persona: Persona) -> bool {
        !self.draft && persona >= self.access
    }
}

#[derive(Clone, Debug)]
pub(super) struct Markers(Vec<VisibilityMarker>);

impl Markers {
    pub fn of(object: &Value) -> Self {
        let markers = entries(object).filter_map(|(key, value)| {
            let key = key.as_str()?;
            match key.split_once(':').filter(|_| value.is_none()) {
                // YAML reads `{draft:true}` as one key with no value.
                Some((key, value)) => VisibilityMarker::read(object, key, &value.into()),
                None => VisibilityMarker::read(object, key, &value),
            }
        });
        Self(markers.collect())
    }

    fn active(&self, mode: MarkerMode) -> impl Iterator<Item = &VisibilityMarker> {
        self.0.iter().filter(move |marker| match mode {
            MarkerMode::All => true,
            MarkerMode::NoExtraDrafts => marker.effect != Effect::ExtraDraft,
            MarkerMode::NoTypos => marker.typo.is_none(),
        })
    }

    pub fn visibility(&self, mode: MarkerMode) -> Visibility {
        let (mut draft, mut access) = (false, Persona::Public);
        for marker in self.active(mode) {
            match marker.effect {
                Effect::Draft | Effect::ExtraDraft => draft = true,
                Effect::Access(level) => access = access.max(level),
            }
        }
        Visibility { draft, access }
    }

    /// An error for each marker that counts although it is misspelt.
    pub fn typos(&self, mode: MarkerMode) -> impl Iterator<Item = Diagnostic> {
        self.active(mode).filter_map(|marker| {
            let Typo {
                key,
                written,
                meant,
            } = marker.typo.as_ref()?;
            let (effect, alternative) = match marker.effect {
                Effect::Access(Persona::Public) => return None,
                Effect::Access(level) => (format!("is for {level} callers"), "rename the field"),
                _ => (
                    "is a draft".to_owned(),
                    "set `extra_draft_markers: false` in _collection.yaml",
                ),
            };
            let message = format!("`{written}` is read as `{meant}`, so this object {effect}");
            let hint = format!("write `{meant}`; if it is ordinary data, {alternative}");
            Some(
                Diagnostic::new(Code::BadValue, message)
                    .at(key.as_str())
                    .hint(hint),
            )
        })
    }
}

impl VisibilityMarker {
    fn read(object: &Value, key: &str, value: &Value) -> Option<Self> {
        if same(key, "draft") {
            // Any value but a clear "no" counts, so that a typo never publishes a draft.
            let is_false = FALSE.iter().any(|word| same(word, &text_of(value)));
            return (!is_false).then_some(Self {
                effect: Effect::Draft,
                typo: None,
            });
        }
        if same(key, "access") && value.is_none() {
            return Some(Self {
                effect: Effect::Access(Persona::Admin),
                typo: Some(Typo {
                    key: key.to_owned(),
                    written: format!("{key}:"),
                    meant: "access: admin".to_owned(),
                }),
            });
        }
        let has_key = |name| entries(object).any(|(key, _)| same(&text_of(&key), name));
        let may_be = |name: &str| name.len().abs_diff(key.len()) <= 2 && near(key, name);
        let mut rows = MARKERS.iter().filter(|(name, ..)| may_be(name));
        rows.find_map(|&(name, words, effect)| {
            // If the object also has a real `draft` key, `craft` is a different field and not a
            // typo.
            if !same(key, name) && has_key(name) {
                return None;
            }
            let mut texts = items(value).chain([value.clone()]).map(|it| text_of(&it));
            let text = texts.find(|text| words.iter().any(|word| is_word(text, word)))?;
            let is_exact = same(key, name) && words.iter().any(|word| same(&text, word));
            let typo = (!is_exact).then(|| Typo {
                key: key.to_owned(),
                written: format!("{key}: {text}"),
                meant: format!("{name}: {}", words[0]),
            });
            Some(Self { effect, typo })
        })
    }
}

/// Short words get no allowance for a typo, or `now` would mean `no`.
fn is_word(text: &str, word: &str) -> bool {
    same(text, word) || (word.len() > 3 && near(text, word))
}
