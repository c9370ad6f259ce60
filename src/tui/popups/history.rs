//! A full-screen popup with the commits that changed the open file or its partials.

use ratatui::layout::Rect;

use crate::git::Commit;
use crate::tui::background::Background;
use crate::tui::command::Command::{self, Diff, Down, Open, PageDown, PageUp, Persona, Quit};
use crate::tui::component::{Backdrop, Component, Keys, Message, Response};
use crate::tui::keymap::Key;
use crate::tui::paint::{Canvas, Cut, padded, widest};
use crate::tui::theme::StyleRole::{Accent, Heading, Muted, Strong, Text};
use crate::tui::widget::{Cursor, Page, Pager};
use crate::tui::work::{Found, Request, Unfolded, Version};
use crate::tui::workspace::Workspace;

/// From this width the result and the edits are side by side.
const WIDE: u16 = 140;
const SHORT_HASH: usize = 7;

struct History {
    search: Background<Found>,
    commits: Vec<Commit>,
    /// What the caption says about the search. `None` while it runs.
    outcome: Option<&'static str>,
    cursor: Cursor,
    /// Only one version is loaded at a time, so holding a key down starts no more.
    loading: Option<(Wanted, Background<Version>)>,
    loaded: Option<Loaded>,
    shows_edits: bool,
}

/// A commit's index, and the preview request to render at that commit.
type Wanted = (usize, Request);

struct Loaded {
    wanted: Wanted,
    version: Version,
    result: Pager,
    edits: Pager,
}

pub fn open(workspace: &mut Workspace) -> Response {
    let Some(path) = workspace.open_path().map(ToOwned::to_owned) else {
        return Response::Handled;
    };
    let (versions, snapshot) = (workspace.place.versions.clone(), workspace.snapshot.clone());
    let search = workspace.spawn(move |reporter| {
        versions.find_commits(&snapshot, &path, |found| {
            reporter.send(found);
            !reporter.is_cancelled()
        });
    });
    Response::open(History {
        search,
        commits: Vec::new(),
        outcome: None,
        cursor: Cursor::default(),
        loading: None,
        loaded: None,
        shows_edits: false,
    })
}

impl History {
    fn refresh(&mut self, workspace: &mut Workspace) -> Response {
        for found in self.search.results() {
            match found {
                Found::Commit(commit) => self.commits.push(commit),
                Found::End { is_shallow: false } => self.outcome = Some(""),
                Found::End { .. } => {
                    self.outcome = Some("a shallow clone: older commits are missing")
                }
                Found::Failed(error) => {
                    workspace.warn(format!("There is no history: {error}"));
                    return Response::Close;
                }
            }
        }
        if self.outcome.is_some() && self.commits.is_empty() {
            let name = workspace.open_name();
            workspace.warn(format!(
                "There is no history: {name} has not been committed yet"
            ));
            return Response::Close;
        }
        if let Some((wanted, job)) = self.loading.take() {
            let has_ended = job.has_ended();
            match job.results().last().or(has_ended.then(Version::default)) {
                Some(mut version) => {
                    self.loaded = Some(Loaded {
                        wanted,
                        result: std::mem::take(&mut version.result).into(),
                        edits: std::mem::take(&mut version.edits).into(),
                        version,
                    });
                }
                None => self.loading = Some((wanted, job)),
            }
        }
        if self.loading.is_none() {
            self.load(workspace);
        }
        Response::Handled
    }

    fn load(&mut self, workspace: &mut Workspace) -> Option<()> {
        let commit = self.commits.get(self.cursor.index)?.clone();
        let mut request = workspace.preview_request()?;
        // A fold could hide the very change that a commit made.
        request.unfolded = Unfolded::All;
        let wanted = (self.cursor.index, request.clone());
        if self.loaded.as_ref().is_none_or(|it| it.wanted != wanted) {
            let (versions, now) = (workspace.place.versions.clone(), workspace.snapshot.clone());
            let job = workspace.spawn(move |it| it.send(versions.version(&commit, &request, &now)));
            self.loading = Some((wanted, job));
        }
        Some(())
    }

    fn restore(&mut self, workspace: &mut Workspace) -> Response {
        let selected = self
            .loaded
            .as_mut()
            .filter(|it| it.wanted.0 == self.cursor.index);
        let Some(Loaded { version, .. }) = selected.filter(|it| !it.version.drafts.is_empty())
        else {
            workspace.warn("There is nothing to restore from this commit");
            return Response::Handled;
        };
        let hash = &self.commits[self.cursor.index].hash[..SHORT_HASH];
        workspace.restore(std::mem::take(&mut version.drafts), hash);
        Response::Close
    }

    fn draw_commits(&self, canvas: &mut Canvas, workspace: &Workspace, area: Rect) {
        let (name, len) = (workspace.open_name(), self.commits.len());
        let count = format!(" {len}");
        let title = [("History · ", Heading), (&name, Heading), (&count, Muted)];
        let inside = canvas.panel(area, &title, true);
        if let Some(caption) =
            Some(self.outcome.unwrap_or("searching…")).filter(|it| !it.is_empty())
        {
            canvas.caption(area, &[(caption, Muted)]);
        }
        let shown = &self.commits[self.cursor.place(inside, len)];
        let author_width = widest(shown.iter().map(|it| &*it.author)).min(area.width / 5) + 2;
        canvas.list(
            inside,
            &self.cursor,
            len,
            true,
            |canvas, index, mut line| {
                let commit = &self.commits[index];
                let time = workspace.time_zone.to_datetime(commit.time);
                canvas.cell(&mut line, 9, (&commit.hash[..SHORT_HASH], Accent));
                canvas.cell(
                    &mut line,
                    18,
                    (&time.strftime("%Y-%m-%d %H:%M").to_string(), Muted),
                );
                canvas.cell(&mut line, author_width, (&commit.author, Muted));
                canvas.write(line, &[(&commit.subject, Text)]);
            },
        );
    }
}

impl Component for History {
    fn keys(&self, _: &Workspace) -> Keys {
        Keys::browsing(&[Open, Down, Diff, Persona, PageDown]).labels(&[
            (Open, "restore as draft"),
            (Down, "commit"),
            (Diff, "result/edits"),
            (PageDown, "scroll"),
        ])
    }

    fn handle(&mut self, message: Message, workspace: &mut Workspace) -> Response {
        let len = self.commits.len();
        match message {
            Message::Refresh => return self.refresh(workspace),
            Message::Command(Command::History | Quit) => return Response::Close,
            Message::Command(Open) => return self.restore(workspace),
            Message::Command(Persona) => return Response::KeepOpen,
            Message::Command(Diff) => self.shows_edits = !self.shows_edits,
            // The drafts that were made for restoring are based on the old file.
            Message::FileChanged => (self.loaded, self.loading) = (None, None),
            Message::Click(point) => drop(self.cursor.click(point, len)),
            Message::Command(PageDown | PageUp) | Message::Wheel(_) => {
                for (loaded, step) in self.loaded.iter().zip(message.scroll_step()) {
                    loaded.result.step(step);
                    loaded.edits.step(step);
                }
            }
            _ => return Response::moving(message.list_step(), |step| self.cursor.step(step, len)),
        }
        Response::Handled
    }

    /// Enter waits for the version that it restores.
    fn is_ready_for(&self, key: Option<Key>, workspace: &Workspace) -> bool {
        let is_searching = self.commits.is_empty() && !self.search.has_ended();
        let keymap = &workspace.config.keymap;
        let restores = |key| {
            keymap
                .commands(key, self.keys(workspace).scopes)
                .any(|it| it == Open)
        };
        !(key.is_some_and(restores) && (is_searching || self.loading.is_some()))
    }

    fn backdrop(&self) -> Backdrop {
        Backdrop::Hidden
    }

    fn draw(&self, canvas: &mut Canvas, workspace: &Workspace, area: Rect) -> Rect {
        let mut rest = area;
        let rows = u16::try_from(self.commits.len()).unwrap_or(u16::MAX);
        let list = rest.cut_top(rows.min(area.height / 3).max(1) + 2);
        self.draw_commits(canvas, workspace, list);

        let Some(loaded) = &self.loaded else {
            let inside = canvas.panel(rest, &[], false);
            canvas.page(padded(inside), &Page::of("Loading…", Muted));
            return area;
        };
        let hash = &self.commits[loaded.wanted.0].hash[..SHORT_HASH];
        if area.width >= WIDE || !self.shows_edits {
            let part = rest.cut_left(area.width / if area.width >= WIDE { 2 } else { 1 });
            let title = format!("What {} got at {hash}", workspace.caller());
            let inside = canvas.panel(part, &[(&title, Strong)], false);
            if !loaded.version.differences.is_empty() {
                canvas.caption(part, &[("marked words differ from now", Muted)]);
            }
            canvas.pager(inside, &loaded.result, &loaded.version.differences);
        }
        if !rest.is_empty() {
            let inside = canvas.panel(
                rest,
                &[(&format!("What restoring {hash} changes"), Strong)],
                false,
            );
            canvas.pager(inside, &loaded.edits, &[]);
        }
        area
    }
}
