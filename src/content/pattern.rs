//! A path to a field as `hidden_fields` writes it, such as `owners[].phone` or `internal_*`.

use crate::spelling::{near, normalize};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Segment {
    /// A key, normalized.
    Name(String),
    /// A key with `*` in it, in snake case.
    Glob(String),
    /// A lone `*` inside the path: any key of a map, or the items of a list.
    AnyKey,
    /// `**`: any number of keys.
    AnyDepth,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Pattern(Vec<Segment>);

impl Pattern {
    pub fn new(path: &str) -> Self {
        let mut keys: Vec<&str> = split_path(path).collect();
        // `owner.*` hides all of `owner`.
        while keys.len() > 1 && matches!(keys.last(), Some(&("*" | "**"))) {
            keys.pop();
        }
        let is_alone = keys.len() == 1;
        let segment = |(n, key): (usize, &str)| match key {
            "*" if n > 0 => Segment::AnyKey,
            "**" if !is_alone => Segment::AnyDepth,
            _ if key.contains('*') => Segment::Glob(snake_case(key)),
            _ => Segment::Name(normalize(key)),
        };
        Self(keys.into_iter().enumerate().map(segment).collect())
    }

    /// Whether the field at the dotted `path` is the named one, or is inside it.
    pub fn covers(&self, path: &str) -> bool {
        Progress::start([self]).enter(path).is_complete()
    }

    /// Whether `path` is this one with a single typo, or with other separators between its keys.
    pub fn is_typo_for(&self, path: &str) -> bool {
        let names = self.0.iter().map(|segment| match segment {
            Segment::Name(name) => Some(name.as_str()),
            _ => None,
        });
        let joined: Option<String> = names.collect();
        joined.is_some_and(|joined| near(&joined, &path.replace('.', "")))
    }

    /// Whether `path` has the same last key, and differs only by parents that one of them lacks.
    pub fn matches_at_any_depth(&self, path: &str, allow_typos: bool) -> bool {
        let is_named = |segment: &&Segment| !matches!(segment, Segment::AnyKey | Segment::AnyDepth);
        let mut segments = self.0.iter().filter(is_named).rev().peekable();
        let mut keys = path.rsplit('.').peekable();
        let fits = |segment: &Segment, key: &str| {
            segment.matches(key) || (allow_typos && segment.nearly_matches(key))
        };
        let last = segments.peek().zip(keys.peek());
        if !last.is_some_and(|(segment, key)| fits(segment, key)) {
            return false;
        }
        let (mut all_segments, mut all_keys) = (segments.clone(), keys.clone());
        segments.all(|segment| all_keys.any(|key| fits(segment, key)))
            || keys.all(|key| all_segments.any(|segment| fits(segment, key)))
    }
}

impl Segment {
    fn matches(&self, key: &str) -> bool {
        match self {
            Self::Name(name) => *name == normalize(key),
            Self::Glob(glob) => {
                glob_matches(glob, &snake_case(key)) || glob_matches(glob, &key.to_lowercase())
            }
            Self::AnyKey | Self::AnyDepth => true,
        }
    }

    /// A glob is compared by whole words, so that `is_*` does not reach `issue`.
    fn nearly_matches(&self, key: &str) -> bool {
        match self {
            Self::Name(name) => near(name, key),
            Self::Glob(glob) => {
                let key = snake_case(key);
                let words: Vec<&str> = key.split('_').collect();
                let (mut literals, count) = (glob.split('*'), words.len());
                let (head, tail) = (literals.next(), literals.next_back());
                let has = |literal: &str, starts: std::ops::Range<usize>, first_end: usize| {
                    let run = |start: usize, end: usize| words[start..end].concat();
                    let is_run = |start: usize| {
                        (first_end.max(start + 1)..=count)
                            .any(|end| near(literal, &run(start, end)))
                    };
                    literal.is_empty() || starts.into_iter().any(is_run)
                };
                has(head.unwrap_or_default(), 0..1, 0)
                    && has(tail.unwrap_or_default(), 0..count, count)
                    && literals.all(|literal| has(literal, 0..count, 0))
            }
            Self::AnyKey | Self::AnyDepth => true,
        }
    }
}

/// The unmatched remainder of each pattern, at some depth inside an object.
#[derive(Default)]
pub(super) struct Progress<'a>(Vec<&'a [Segment]>);

impl<'a> Progress<'a> {
    pub fn start(patterns: impl IntoIterator<Item = &'a Pattern>) -> Self {
        let segments = patterns.into_iter().map(|pattern| pattern.0.as_slice());
        Self(segments.filter(|segments| !segments.is_empty()).collect())
    }

    /// Steps into the field `key`. A key with dots in it counts as several.
    pub fn enter(&self, key: &str) -> Self {
        let mut current = self.0.clone();
        for key in split_path(key) {
            let mut next = Vec::new();
            for mut rest in current {
                // A segment that may match no key lets the one after it try too.
                while let [first @ (Segment::AnyKey | Segment::AnyDepth), tail @ ..] = rest {
                    next.push(if *first == Segment::AnyKey {
                        tail
                    } else {
                        rest
                    });
                    rest = tail;
                }
                match rest {
                    [] => next.push(rest),
                    [first, tail @ ..] => next.extend(first.matches(key).then_some(tail)),
                }
            }
            next.sort_by_key(|rest| (rest.as_ptr(), rest.len()));
            next.dedup_by_key(|rest| (rest.as_ptr(), rest.len()));
            current = next;
        }
        Self(current)
    }

    /// Whether some pattern has matched in full.
    pub fn is_complete(&self) -> bool {
        self.0.iter().any(|rest| rest.is_empty())
    }

    /// Whether no pattern can match here or below.
    pub fn is_exhausted(&self) -> bool {
        self.0.is_empty()
    }
}

/// The keys of `a.b`, `a[].b`, `a[0].b` or `a["b"]`. Lists need no key, so an index is dropped.
fn split_path(path: &str) -> impl Iterator<Item = &str> {
    let is_index = |part: &str| part.trim_start_matches(|c: char| c.is_ascii_digit()) == "]";
    path.split(['.', '['])
        .filter(move |part| !is_index(part))
        .map(|key| key.trim_matches([' ', '"', '\'', ']']))
        .filter(|key| !key.is_empty())
}

/// Unlike `heck`'s snake case, this keeps `*` and leading underscores.
fn snake_case(name: &str) -> String {
    let mut result = String::new();
    let mut after_lowercase = false;
    for c in name.chars() {
        if c.is_uppercase() && after_lowercase {
            result.push('_');
        }
        after_lowercase = c.is_lowercase() || c.is_numeric();
        match c {
            '-' | ' ' => result.push('_'),
            _ => result.extend(c.to_lowercase()),
        }
    }
    result
}

fn glob_matches(glob: &str, text: &str) -> bool {
    let mut literals = glob.split('*');
    let (head, tail) = (literals.next(), literals.next_back());
    let middle = (text.strip_prefix(head.unwrap_or_default()))
        .and_then(|rest| rest.strip_suffix(tail.unwrap_or_default()));
    let after = |rest: &'_ str, literal: &str| Some(rest.find(literal)? + literal.len());
    middle
        .and_then(|middle| literals.try_fold(middle, |rest, it| Some(&rest[after(rest, it)?..])))
        .is_some()
}
