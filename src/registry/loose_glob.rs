//! Matches a rule's `path` the way its author probably meant it.
//!
//! Letter case, separators and the extension are ignored, a folder stands for all that it holds,
//! and one typo is allowed. This is only ever used to restrict access.

use std::path::Path;

use globset::{GlobBuilder, GlobSet};

use crate::spelling;

const EXTENSIONS: [&str; 7] = ["yaml", "yml", "json", "toml", "md", "markdown", "txt"];
/// With a typo allowed, shorter text beside a `*` would match by accident, as `wip*` would `wiki`.
const MIN_LENGTH_FOR_TYPO: usize = 4;
const MAX_ALTERNATIVES: usize = 64;

/// A glob without `{a,b}` alternatives, split into one segment for each folder or file name.
pub(super) struct LooseGlob {
    segments: Vec<Segment>,
}

struct Segment {
    text: String,
    /// Set where the text has wildcards, other than `**` alone.
    glob: Option<GlobSet>,
}

impl LooseGlob {
    pub fn new(pattern: &str) -> Self {
        let mut segments = Vec::<Segment>::new();
        for text in pattern.split(['/', '\\']).map(str::trim) {
            // `**.md` is meant as `**/*.md`.
            let parts = match text.strip_prefix("**") {
                Some(rest) if rest.contains(char::is_alphabetic) => ["**", &text[1..]],
                _ => ["", text],
            };
            for part in parts {
                let repeats = part == "**" && segments.last().is_some_and(Segment::crosses_folders);
                if !matches!(part, "" | "." | "..") && !repeats {
                    segments.push(Segment::new(part));
                }
            }
        }
        Self { segments }
    }

    /// The rest of the glob, if it has `folder` in front, as a path from outside the library does.
    pub fn after_folder(&self, folder: &str) -> Option<Self> {
        let mut texts = self.segments();
        texts.find(|text| spelling::same(text, folder))?;
        let rest = texts.collect::<Vec<_>>().join("/");
        Some(Self::new(if rest.is_empty() { "**" } else { &rest }))
    }

    /// The folder and file names, as written.
    pub fn segments(&self) -> impl Iterator<Item = &str> {
        self.segments.iter().map(|segment| segment.text.as_str())
    }

    /// The depth in `path` of the glob's last literal name. For `team/hr/pay.md` that is 1 for
    /// `team/**`, 2 for `**/hr/**` and 0 for `**/*.md`.
    pub fn named_depth(&self, path: &Path) -> usize {
        let Some(last) = self.segments.iter().rposition(|it| has_name(&it.text)) else {
            return 0;
        };
        if !self.segments[..last].iter().any(Segment::crosses_folders) {
            return last + 1;
        }
        let is_it = |name: &&str| self.segments[last].is_match(name);
        names_in(path)
            .iter()
            .rposition(is_it)
            .map_or(0, |at| at + 1)
    }

    /// If the glob nearly matches `path`, a corrected glob that does match it.
    pub fn corrected_for(&self, path: &Path, any_extension: bool) -> Option<String> {
        let search = Search {
            // `**/*.toml` would otherwise mean every file.
            any_extension: any_extension && self.segments().any(has_name),
        };
        let mut corrected = search.correct(&self.segments, &names_in(path), 1)?;
        corrected.reverse();
        Some(corrected.join("/"))
    }
}

impl Segment {
    fn new(text: &str) -> Self {
        let compile = || GlobSet::new([GlobBuilder::new(text).build().ok()?]).ok();
        Self {
            text: text.to_owned(),
            glob: (text != "**" && text.contains(['*', '?', '[']))
                .then(compile)
                .flatten(),
        }
    }

    fn crosses_folders(&self) -> bool {
        self.text == "**"
    }

    /// Whether it could be `**` with a typo, as `*` and `*8` could.
    fn nearly_crosses_folders(&self) -> bool {
        self.text.contains('*') && self.text.len() <= 3 && !self.text.contains(char::is_alphabetic)
    }

    fn is_match(&self, name: &str) -> bool {
        match &self.glob {
            Some(glob) => glob.is_match(name),
            None => self.text == name,
        }
    }
}

struct Search {
    any_extension: bool,
}

impl Search {
    /// Matches `segments` to `names` with at most `typos` typos. Returns the corrected segments,
    /// last first.
    fn correct(&self, segments: &[Segment], names: &[&str], typos: usize) -> Option<Vec<String>> {
        let Some((segment, rest)) = segments.split_first() else {
            // If names are left, the glob named a folder.
            return Some(names.first().map(|_| "**".to_owned()).into_iter().collect());
        };
        let name = *names.first()?;
        let continued = |fixed: &str, segments: &[Segment], names: &[&str], typos| {
            let mut corrected = self.correct(segments, names, typos)?;
            corrected.push(fixed.to_owned());
            Some(corrected)
        };
        let across_folders = |typos| match rest {
            [] => Some(vec!["**".to_owned()]),
            _ => (0..names.len()).find_map(|at| continued("**", rest, &names[at..], typos)),
        };
        if segment.crosses_folders() {
            return across_folders(typos);
        }
        let as_one_name = || {
            if segment.is_match(name) {
                return continued(&segment.text, rest, &names[1..], typos);
            }
            let used = self.typos(&segment.text, name, names.len() == 1)?;
            continued(name, rest, &names[1..], typos.checked_sub(used)?)
        };
        let as_double_star = || {
            let left = typos.checked_sub(1)?;
            segment
                .nearly_crosses_folders()
                .then(|| across_folders(left))?
        };
        // A `/` may be missing, extra or misplaced.
        let with_slash_moved = |(written, real): (usize, usize)| {
            let (joined, name) = (join(segments.get(..written)?)?, names.get(..real)?);
            let used = self.typos(&joined, &name.concat(), names.len() == real)?;
            let left = typos.checked_sub(used)?;
            continued(&name.join("/"), &segments[written..], &names[real..], left)
        };
        as_one_name().or_else(as_double_star).or_else(|| {
            [(1, 2), (2, 1), (2, 2)]
                .into_iter()
                .find_map(with_slash_moved)
        })
    }

    /// The number of typos, 0 or 1, that keep `pattern` from matching `name`.
    fn typos(&self, pattern: &str, name: &str, is_file: bool) -> Option<usize> {
        let by_stem = || {
            let name = if is_file { stem(name) } else { name };
            // `team/*.md` is about the files in `team`, and not about its subfolders.
            let applies = self.any_extension && (is_file || has_name(pattern));
            applies.then(|| wildcard_typos(stem(pattern), name))?
        };
        [wildcard_typos(pattern, name), by_stem()]
            .into_iter()
            .flatten()
            .min()
    }
}

/// The segments as one name. A `/` beside a wildcard is never dropped: `legal/*` is not `legal*`.
fn join(segments: &[Segment]) -> Option<String> {
    match segments {
        [only] => has_name(&only.text).then(|| only.text.clone()),
        [first, second] if !first.text.ends_with('*') && !second.text.starts_with('*') => {
            Some(format!("{}{}", first.text, second.text))
        }
        _ => None,
    }
}

/// The number of typos, 0 or 1, that keep `pattern` from matching `name`, where `*` is any text.
fn wildcard_typos(pattern: &str, name: &str) -> Option<usize> {
    if !pattern.contains('*') {
        return spelling::near(pattern, name).then(|| usize::from(!spelling::same(pattern, name)));
    }
    let (pattern, name) = (spelling::normalize(pattern), spelling::normalize(name));
    let pieces: Vec<&str> = pattern.split('*').collect();
    if has_pieces(&name, &pieces) {
        return Some(0);
    }
    let fits_with_typo = |at: usize| {
        near_parts(&name, pieces[at]).any(|part| {
            let mut pieces = pieces.clone();
            pieces[at] = part;
            has_pieces(&name, &pieces)
        })
    };
    let has_typo = (0..pieces.len()).any(fits_with_typo) || fits_with_star_swapped(&pattern, &name);
    has_typo.then_some(1)
}

/// Whether `pattern` matches if its `.*` was meant as `*.`, as in `.*secret.md`.
fn fits_with_star_swapped(pattern: &str, name: &str) -> bool {
    let meant = pattern.strip_prefix(".*").map(|rest| format!("*.{rest}"));
    meant.is_some_and(|meant| has_pieces(name, &Vec::from_iter(meant.split('*'))))
}

/// Whether `name` starts with the first piece, ends with the last and has the others between.
fn has_pieces(name: &str, pieces: &[&str]) -> bool {
    let [first, middle @ .., last] = pieces else {
        return false;
    };
    let between = name
        .strip_prefix(first)
        .and_then(|it| it.strip_suffix(last));
    let after = |rest: &'_ str, piece: &str| rest.find(piece).map(|at| at + piece.len());
    between.is_some_and(|between| {
        let mut pieces = middle.iter();
        let end = pieces.try_fold(0, |at, piece| Some(at + after(&between[at..], piece)?));
        end.is_some()
    })
}

/// The parts of `name` that are one typo away from `piece`.
fn near_parts<'a>(name: &'a str, piece: &'a str) -> impl Iterator<Item = &'a str> {
    // One typo leaves the beginning or the end whole, which rules out most names cheaply.
    let half = piece.len().saturating_sub(1) / 2;
    let beginning = &piece[..piece.floor_char_boundary(half)];
    let end = &piece[piece.ceil_char_boundary(piece.len() - half)..];
    let length = piece.chars().count();
    let is_possible =
        length >= MIN_LENGTH_FOR_TYPO && (name.contains(beginning) || name.contains(end));
    let starts = name.char_indices().take_while(move |_| is_possible);
    let parts = starts.flat_map(move |(start, _)| {
        let rest = &name[start..];
        let prefixes = rest
            .char_indices()
            .map(move |(at, c)| &rest[..at + c.len_utf8()]);
        prefixes.skip(length - 2).take(3)
    });
    parts.filter(move |part| spelling::near(part, piece))
}

/// Whether a segment has more than wildcards and an extension.
fn has_name(segment: &str) -> bool {
    let is_extension_only = segment.starts_with("*.") && segment.matches('.').count() == 1;
    !is_extension_only && segment.contains(char::is_alphanumeric)
}

/// The name without a prompt's extension.
fn stem(name: &str) -> &str {
    let is_extension = |text: &str| EXTENSIONS.iter().any(|it| it.eq_ignore_ascii_case(text));
    match name.rsplit_once('.') {
        Some((stem, extension)) if is_extension(extension) => {
            stem.strip_suffix(".prompt").unwrap_or(stem)
        }
        _ => name,
    }
}

fn names_in(path: &Path) -> Vec<&str> {
    path.iter()
        .map(|name| name.to_str().unwrap_or("?"))
        .collect()
}

/// The globs that `pattern` stands for: `{hr,legal}/**` gives `hr/**` and `legal/**`.
pub(super) fn alternatives(pattern: &str) -> Vec<String> {
    let (mut done, mut pending) = (Vec::new(), vec![pattern.to_owned()]);
    while let Some(pattern) = pending.pop() {
        let braces = pattern.split_once('}').and_then(|(start, after)| {
            let (before, choices) = start.rsplit_once('{')?;
            Some((before, choices, after))
        });
        match braces.filter(|_| done.len() + pending.len() < MAX_ALTERNATIVES) {
            Some((before, choices, after)) => {
                pending.extend(choices.split(',').map(|it| format!("{before}{it}{after}")));
            }
            None => done.push(pattern),
        }
    }
    done
}

#[cfg(test)]
mod tests {
    use super::*;

    fn corrected(pattern: &str, path: &str) -> Option<String> {
        LooseGlob::new(pattern).corrected_for(Path::new(path), true)
    }

    #[test]
    fn a_mistyped_glob_is_corrected() {
        for pattern in [
            "Team/Private/**",
            "team/privat/**",
            "taem/private/",
            "team/private",
            "team\\private\\**",
            "team-private/**",
            "team.private/**",
            "team/pri/vate/**",
            "tea/mprivate/**",
            "team//private/**",
            "team/private/*8",
        ] {
            let fix = corrected(pattern, "team/private/pay.yaml");
            assert_eq!(fix.as_deref(), Some("team/private/**"), "{pattern}");
        }
    }

    #[test]
    fn file_names_and_wildcards_are_matched_loosely_too() {
        for pattern in [
            "hr/pay_scale",
            "hr/payScale.md",
            "hr/pay-scale.ymal",
            "hr/*.json",
            "hr/pay_scael*",
            "**/*scael.yaml",
            "**.yml",
            "hr/.*yaml",
            "hr*.yaml",
        ] {
            assert!(
                corrected(pattern, "hr/pay_scale.yaml").is_some(),
                "{pattern}"
            );
        }
    }

    #[test]
    fn other_names_do_not_match() {
        for (pattern, path) in [
            ("legal/**", "legalese/a.md"),
            ("legal/**", "legal.md"),
            ("legal/*.md", "legal_review.md"),
            ("legal/**", "team/legal/a.md"),
            ("taem/privat/**", "team/private/a.md"),
            ("hr/**", "pr/a.md"),
            ("wip*", "wiki.md"),
            ("**/*.toml", "team/a.yaml"),
            ("team/*.secret.md", "team/a.md"),
            ("team/*.md", "team/open/a.yaml"),
        ] {
            assert_eq!(corrected(pattern, path), None, "{pattern}");
        }
    }

    #[test]
    fn braces_give_one_glob_for_each_choice() {
        let mut globs = alternatives("{a,b}/*.{md,yml}");
        globs.sort();
        assert_eq!(globs, ["a/*.md", "a/*.yml", "b/*.md", "b/*.yml"]);
    }
}
