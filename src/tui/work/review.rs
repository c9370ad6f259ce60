//! Comparisons of the library with git's HEAD, for the list's marks and for the reviews.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::diff as pages;
use crate::access::Gate;
use crate::diagnostic::slash_path;
use crate::diff::{self, Kind, Report};
use crate::git::{GitError, Repository};
use crate::library::{Library, Revision};
use crate::registry::{Draft, Snapshot};
use crate::tui::source::Source;
use crate::tui::theme::StyleRole::{Error, Good, Heading, Muted, Strong, Text, Warning};
use crate::tui::widget::Page;

const HEAD: &str = "HEAD";
/// A commit changes no file in the library, so HEAD is looked at again after this long.
const HEAD_CHECK_INTERVAL: Duration = Duration::from_secs(2);

/// The library's earlier versions. Its methods run git, so they belong in background jobs.
#[derive(Clone)]
pub struct Versions(pub(super) Library);

/// What has changed for callers between HEAD and one snapshot.
pub struct Marks {
    snapshot: Arc<Snapshot>,
    head: Option<String>,
    checked: Instant,
    /// The most important kind of change, for each file and for each folder that holds one.
    pub kinds: Arc<HashMap<PathBuf, Kind>>,
}

impl Marks {
    pub fn is_outdated(&self, snapshot: &Arc<Snapshot>) -> bool {
        !Arc::ptr_eq(&self.snapshot, snapshot) || self.checked.elapsed() > HEAD_CHECK_INTERVAL
    }
}

/// A page to read, and the same as Markdown.
pub struct Review {
    pub page: Page,
    pub markdown: String,
}

impl Versions {
    pub fn of(library: Library) -> Self {
        Self(library)
    }

    /// Outside git nothing is marked.
    pub fn marks(&self, snapshot: Arc<Snapshot>, previous: Option<&Marks>) -> Marks {
        let head = Repository::containing(self.0.root()).and_then(|it| it.commit(HEAD));
        let head = head.ok();
        let same = previous.filter(|it| it.head == head && Arc::ptr_eq(&it.snapshot, &snapshot));
        let compare = || {
            let old = self.0.at_revision(HEAD).ok()?;
            Some(changed_paths(&old.snapshot, &snapshot).into())
        };
        let kinds =
            (same.map(|it| it.kinds.clone())).or_else(|| head.as_ref().and_then(|_| compare()));
        Marks {
            kinds: kinds.unwrap_or_default(),
            snapshot,
            head,
            checked: Instant::now(),
        }
    }

    /// The whole library, as it would be with every draft saved.
    pub fn review_library(
        &self,
        mut snapshot: Arc<Snapshot>,
        drafts: &[Source],
    ) -> Result<Review, GitError> {
        let mut old = self.0.at_revision(HEAD)?;
        for source in drafts {
            match source.draft() {
                Ok(draft) => snapshot = snapshot.with_draft(&draft).into(),
                Err(problem) => old.notes.push(format!("a draft is left out: {problem}")),
            }
        }
        Ok(review(&diff::compare(&old.snapshot, &snapshot), &old))
    }

    /// One saved file: what its change does for callers, and then the change to its text.
    pub fn review_file(&self, snapshot: &Snapshot, source: &Source) -> Result<Review, GitError> {
        let (old, path) = (self.0.at_revision(HEAD)?, &source.path);
        let entry = snapshot.entry_at(path);
        let mut report = diff::compare(&old.snapshot, snapshot);
        // Any prompt may depend on the settings or the content.
        if entry.is_some() || source.partial_name().is_some() {
            let includers = snapshot.includers(path).map(|it| &it.path);
            let reached: HashSet<_> = includers.chain([path]).collect();
            (report.changes).retain(|it| it.path.as_ref().is_some_and(|it| reached.contains(it)));
        }
        let mut review = review(&report, &old);

        let moved = || Some(old.snapshot.entry(&entry?.name)?.text.clone());
        let old_text = Source::find(&old.snapshot, path).map(|old| old.text);
        let old_text = old_text.or_else(moved).unwrap_or_default();
        if old_text != source.text {
            let page = review.page.paragraph(slash_path(path), Heading);
            page.push("  - HEAD", Error).push("  + saved", Good);
            pages::lines(page, &old_text, &source.text);
        }
        Ok(review)
    }
}

fn review(report: &Report, old: &Revision) -> Review {
    let mut page = Page::of(
        report.summary(HEAD),
        if report.changes.is_empty() {
            Muted
        } else {
            Text
        },
    );
    for note in &old.notes {
        page.line(format!("Note: {note}"), Warning);
    }
    pages::report(&mut page, report);
    Review {
        page,
        markdown: diff::markdown(report, HEAD, &old.notes),
    }
}

fn changed_paths(old: &Snapshot, new: &Snapshot) -> HashMap<PathBuf, Kind> {
    let report = diff::compare(old, new);
    let prompts = (report.changes.iter())
        .filter_map(|change| Some((change.path.clone()?, *change.kinds().first()?)));
    let partials = new.folders().iter().flat_map(|folder| {
        let paths = folder
            .partials()
            .names()
            .map(|it| folder.location().partial_path(it));
        paths.filter(|path| old.text_of(path) != new.text_of(path))
    });
    let mut kinds = HashMap::<PathBuf, Kind>::new();
    for (path, kind) in prompts.chain(partials.map(|path| (path, Kind::Text))) {
        for path in path.ancestors() {
            let known = kinds.entry(path.to_owned()).or_insert(kind);
            *known = kind.min(*known);
        }
    }
    kinds
}

/// What callers would gain if `draft` were saved.
pub fn widenings(draft: &Draft, now: &Snapshot) -> Option<Page> {
    let after = now.with_draft(draft);
    // Fixing a broken file only restores the access that its author had already chosen.
    let is_repair = |path: &PathBuf| {
        let Some(old) = now
            .entry_at(path)
            .filter(|old| *now.gate(old) == Gate::Broken)
        else {
            return false;
        };
        let new = after.entry_at(path).and_then(|new| new.prompt.as_ref());
        old.prompt.as_ref().zip(new).is_none_or(|(old, new)| {
            (old.access, &old.groups, &old.target) == (new.access, &new.groups, &new.target)
        })
    };
    let mut report = diff::compare_access(now, &after);
    (report.changes).retain(|change| !change.path.as_ref().is_some_and(is_repair));
    let mut page = Page::default();
    for item in report.sections().remove(&Kind::Widened)? {
        let names: Vec<String> = item.subjects.iter().map(ToString::to_string).collect();
        page.paragraph(names.join(", "), Strong);
        page.line(&item.finding.summary, Warning);
    }
    Some(page)
}
