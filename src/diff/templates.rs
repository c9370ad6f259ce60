//! Finds which of a prompt's templates changed in more than comments and spacing.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::comparison::Version;
use super::hunks::{Hunk, Sign, hunks};
use super::pair::Pair;
use super::report::{Finding, Kind};
use crate::diagnostic::slash_path;
use crate::prompt::{Message, Prompt, Syntax};
use crate::registry::Text;
use crate::template::{canonical, highlight};

#[derive(Default)]
pub struct TemplateChanges {
    /// The prompt's own messages differ.
    pub own: bool,
    /// One for each changed partial. It is the same for every prompt that reaches that partial.
    pub partials: Vec<Finding>,
}

impl TemplateChanges {
    pub fn of(pair: &Pair) -> Self {
        let [old, new] = [pair.old.prompt, pair.new.prompt];
        let is_same = old.syntax == new.syntax && old.messages == new.messages;
        let changes = Self {
            own: !is_same && messages(old, canonical) != messages(new, canonical),
            partials: changed_partials(pair),
        };
        let [old_names, new_names] = pair.texts.each_ref().map(|texts| partial_names(texts));
        match old_names != new_names && only_partials_moved(pair) {
            true => Self::default(),
            false => changes,
        }
    }
}

/// The prompt's messages, with each template rewritten by `form`.
fn messages(prompt: &Prompt, mut form: impl FnMut(Syntax, &str) -> String) -> Vec<Message> {
    let mut rewritten = prompt.clone();
    for (slot, source) in prompt.texts() {
        if let Some(text) = rewritten.text_mut(slot) {
            *text = form(prompt.syntax, source);
        }
    }
    rewritten.messages
}

fn partial_names<'a>(texts: &[Text<'a>]) -> Vec<&'a str> {
    texts
        .iter()
        .filter_map(|it| Some(it.partial.as_ref()?.0))
        .collect()
}

fn changed_partials(pair: &Pair) -> Vec<Finding> {
    let mut reached = BTreeMap::<&str, Syntax>::new();
    for text in pair.texts.iter().flatten() {
        let Some((name, _)) = text.partial else {
            continue;
        };
        // A partial that is also read as plain text has no comments.
        let syntax = reached.entry(name).or_insert(text.syntax);
        if *syntax != text.syntax {
            *syntax = Syntax::Literal;
        }
    }
    let finding = |(name, syntax): (&str, Syntax)| {
        let [old, new] = pair
            .versions()
            .map(|it| it.folder().partials().source(name));
        if old == new {
            return None;
        }
        let path = pair.new.folder().location().partial_path(name);
        let compare = || {
            let [old_form, new_form] = [old, new].map(|it| it.map(|it| canonical(syntax, it)));
            let changed = || hunks(old.unwrap_or_default(), new.unwrap_or_default()).into();
            (old_form != new_form).then(changed)
        };
        let key = (pair.folders(), path.clone(), syntax);
        let hunks: Arc<[Hunk]> = pair.comparison.partials.get(key, compare)?;
        let what = match (old, new) {
            (None, _) => "is new",
            (_, None) => "is gone",
            _ => "changed",
        };
        let summary = format!("the partial `{}` {what}", slash_path(&path));
        Some(Finding::new([Kind::Text], summary).showing(hunks))
    };
    reached.into_iter().filter_map(finding).collect()
}

/// Whether the versions differ only in the names of their partials.
fn only_partials_moved(pair: &Pair) -> bool {
    let form = |version: Version, texts: &[Text]| {
        let names = partial_names(texts);
        let mut forms = texts.iter().map(|text| {
            let mut source = text.source.to_owned();
            let mut includes = Vec::from_iter(&text.analysis.includes);
            includes.sort_by_key(|include| std::cmp::Reverse(include.range.start));
            for include in includes {
                let position = names.iter().position(|name| *name == include.name);
                let is_literal = source.get(include.range.clone()) == Some(&include.name);
                if let Some(position) = position.filter(|_| is_literal) {
                    source.replace_range(include.range.clone(), &format!("/{position}"));
                }
            }
            canonical(text.syntax, &source)
        });
        let own = messages(version.prompt, |_, _| forms.next().unwrap_or_default());
        (own, forms.collect::<Vec<_>>())
    };
    pair.analyses().all(|it| it.computed_include.is_none())
        && form(pair.old, &pair.texts[0]) == form(pair.new, &pair.texts[1])
}

/// The edits to the prompt's own templates that are not visible in the `shown` differences.
pub fn unshown_edits(pair: &Pair, shown: &[Finding]) -> Option<Finding> {
    let joined = |form: fn(Syntax, &str) -> String| {
        pair.versions().map(|Version { prompt, .. }| -> String {
            let texts = prompt.texts().map(|(_, text)| form(prompt.syntax, text));
            texts
                .map(|text| text.trim_end_matches('\n').to_owned() + "\n")
                .collect()
        })
    };
    let [old, new] = joined(|_, source| source.to_owned());
    let mut edits = hunks(&old, &new);
    let shows_text = shown.iter().any(|it| it.kinds.contains(&Kind::Text));
    if shows_text {
        let shown = shown.iter().flat_map(|finding| finding.hunks.iter());
        let shown: HashSet<(Sign, &str)> = shown.flat_map(Hunk::changed_words).collect();
        let [old, new] = joined(without_code);
        let in_prose = hunks(&old, &new);
        let in_prose = in_prose.iter().flat_map(Hunk::changed_words);
        let unshown: HashSet<_> = in_prose.filter(|word| !shown.contains(word)).collect();
        edits.retain(|hunk| hunk.changed_words().any(|word| unshown.contains(&word)));
    }
    let summary = match shown.iter().any(|it| it.kinds.contains(&Kind::Breaking)) {
        true => "the template changed",
        false => "the template changed where no example reaches",
    };
    (!shows_text || !edits.is_empty()).then(|| Finding::new([Kind::Text], summary).showing(edits))
}

/// The plain text of a template, with a space for each token of code and each comment.
fn without_code(syntax: Syntax, source: &str) -> String {
    let (mut text, mut at) = (String::new(), 0);
    for (code, _) in highlight(syntax, source) {
        text.extend([&source[at..code.start], " "]);
        at = code.end;
    }
    text + &source[at..]
}
