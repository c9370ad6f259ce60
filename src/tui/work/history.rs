//! The commits that changed a file or its partials, and that file as it was at one of them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::review::Versions;
use super::{PreviewJob, Request, diff as pages, preview};
use crate::diagnostic::slash_path;
use crate::git::{Commit, GitError, Repository};
use crate::prompt::Prompt;
use crate::registry::{Draft, Follow, Snapshot};
use crate::template::Effort;
use crate::tui::source::Source;
use crate::tui::theme::StyleRole::{Error, Good, Heading, Muted, Warning};
use crate::tui::widget::{Mark, Page};

/// What the search for commits sends.
pub enum Found {
    Commit(Commit),
    /// The search is over. A shallow clone may lack older commits.
    End {
        is_shallow: bool,
    },
    Failed(GitError),
}

/// A file at one commit.
#[derive(Default)]
pub struct Version {
    /// What the previewed caller got then.
    pub result: Page,
    /// The words of the result that the current one lacks.
    pub differences: Vec<Mark>,
    /// How restoring it would change the saved files.
    pub edits: Page,
    /// The drafts that restore it: the file's own, then those of its partials.
    pub drafts: Vec<Source>,
}

impl Version {
    fn missing(reason: impl AsRef<str>) -> Self {
        Self {
            result: Page::of(&reason, Warning),
            edits: Page::of(&reason, Warning),
            ..Self::default()
        }
    }
}

/// The partials that the file at `path` includes, directly or not.
fn partials_of(snapshot: &Snapshot, path: &Path) -> Vec<PathBuf> {
    let Some(entry) = snapshot.entry_at(path) else {
        return Vec::new();
    };
    let texts = snapshot.texts(entry, Follow::Named).into_iter();
    let mut paths: Vec<_> = texts
        .filter_map(|text| Some(entry.location.partial_path(text.partial?.0)))
        .collect();
    paths.sort();
    paths.dedup();
    paths
}

impl Versions {
    fn real_path(&self, path: &Path) -> PathBuf {
        let path = self.0.root().join(path);
        path.canonicalize().unwrap_or(path)
    }

    /// Passes each commit to `send` as git finds it, until that returns false.
    pub fn find_commits(&self, snapshot: &Snapshot, path: &Path, send: impl Fn(Found) -> bool) {
        let search = || {
            let repository = Repository::containing(&snapshot.folder_of(path).location().root)?;
            let partials = partials_of(snapshot, path).into_iter();
            let partials: Vec<_> = partials.map(|it| self.real_path(&it)).collect();
            let mut log = repository.clone().log(&self.real_path(path), &partials)?;
            let is_shallow =
                log.all(|commit| send(Found::Commit(commit))) && repository.is_shallow();
            Ok(Found::End { is_shallow })
        };
        send(search().unwrap_or_else(Found::Failed));
    }

    /// `request` is the preview of the file now.
    pub fn version(&self, commit: &Commit, request: &Request, now: &Arc<Snapshot>) -> Version {
        let (path, root) = (&request.source.path, &request.source.location.root);
        let old = match self.0.at_revision_of(root, &commit.hash) {
            Ok(revision) => revision.snapshot,
            Err(error) => return Version::missing(error.to_string()),
        };
        let renamed = commit.file.strip_prefix(root).ok();
        let renamed = renamed.map(|local| request.source.location.join(local));
        let Some(source) = renamed
            .iter()
            .chain([path])
            .find_map(|it| Source::find(&old, it))
        else {
            return Version::missing("It did not exist at this commit.");
        };
        let then = Request {
            source: source.clone(),
            is_draft: false,
            ..request.clone()
        };
        let (result, current) = (previewed(then, &old), previewed(request.clone(), now));
        let own = Source::find(now, path).map(|saved| restored(now, &source, saved));
        let partials = partials_of(&old, &source.path)
            .into_iter()
            .filter_map(|path| {
                let (text, saved) = (old.text_of(&path)?, Source::find(now, &path));
                let draft = Source {
                    base: saved.as_ref().and_then(|saved| saved.base),
                    ..Source::text_file(now, path, text)
                };
                saved
                    .is_none_or(|saved| saved.text != draft.text)
                    .then_some(draft)
            });
        let drafts: Vec<Source> = own.into_iter().chain(partials).collect();
        Version {
            differences: pages::words(&result.text, [&*current.text].into_iter()),
            result,
            edits: edits(now, &drafts),
            drafts,
        }
    }
}

fn previewed(request: Request, snapshot: &Arc<Snapshot>) -> Page {
    let job = PreviewJob {
        request,
        snapshot: snapshot.clone(),
        serial: 0,
        effort: Effort::Full,
    };
    let column = preview::run(&job).and_then(|preview| preview.columns.into_iter().next());
    column.map(|column| column.pager.page).unwrap_or_default()
}

/// A draft of `saved` with what `old` had. It keeps its name and format, which clients rely on.
fn restored(now: &Snapshot, old: &Source, saved: Source) -> Source {
    let text = if old.format == saved.format {
        &old.text
    } else {
        &saved.text
    };
    let draft = Draft {
        path: saved.path.clone(),
        base: saved.base,
        text: text.to_string(),
    };
    let mut source = Source::parse(now, draft);
    if let (Some(old), Some(saved)) = (&old.prompt, &saved.prompt)
        && (old.name != saved.name || source.prompt.as_ref() != Some(old))
    {
        source.prompt = Some(Arc::new(Prompt {
            name: saved.name.clone(),
            aliases: saved.aliases.clone(),
            ..(**old).clone()
        }));
    }
    source
}

fn edits(now: &Snapshot, drafts: &[Source]) -> Page {
    let mut page = Page::default();
    for source in drafts {
        let saved = Source::find(now, &source.path);
        let saved = saved.as_ref().map_or("", |saved| &saved.text);
        match source.draft() {
            Ok(draft) if draft.text == saved => {}
            Ok(draft) => {
                page.paragraph(slash_path(&source.path), Heading);
                page.push("  - saved", Error).push("  + restored", Good);
                pages::lines(&mut page, saved, &draft.text);
            }
            Err(problem) => drop(page.paragraph(problem.to_string(), Error)),
        }
    }
    if page.text.is_empty() {
        page.push("This is the saved version.", Muted);
    }
    page
}
