//! A full-screen popup with what has changed for callers since git's HEAD.

use ratatui::layout::Rect;

use crate::git::GitError;
use crate::tui::background::Background;
use crate::tui::command::Command::{self, Diff, Down, Quit, Yank};
use crate::tui::component::{Backdrop, Component, Keys, Message, Response};
use crate::tui::paint::Canvas;
use crate::tui::theme::StyleRole::{Heading, Muted};
use crate::tui::widget::{Page, Pager};
use crate::tui::work::Review;
use crate::tui::workspace::Workspace;

struct ReviewPopup {
    title: String,
    job: Background<Result<Review, GitError>>,
    pager: Pager,
    markdown: Option<String>,
    /// The text shown before git's error, if the comparison fails.
    failure: &'static str,
}

/// Reviews the whole library, with its drafts.
pub fn open(workspace: &mut Workspace) -> Response {
    let (versions, snapshot) = (workspace.place.versions.clone(), workspace.snapshot.clone());
    let drafts = workspace.draft_sources();
    let title = match drafts.is_empty() {
        true => "Review · the library",
        false => "Review · the library with its drafts",
    };
    let job = workspace.spawn(move |it| it.send(versions.review_library(snapshot, &drafts)));
    ReviewPopup::open(title.to_owned(), job, "There is nothing to compare with")
}

/// Reviews the open file, which has no draft.
pub fn open_for_file(workspace: &mut Workspace) -> Response {
    let Some(source) = workspace.document().map(|it| it.source().clone()) else {
        return Response::Handled;
    };
    let (versions, snapshot) = (workspace.place.versions.clone(), workspace.snapshot.clone());
    let job = workspace.spawn(move |it| it.send(versions.review_file(&snapshot, &source)));
    let title = format!("Review · {}", workspace.open_name());
    ReviewPopup::open(
        title,
        job,
        "There is no draft, and no commit to compare with",
    )
}

impl ReviewPopup {
    fn open(
        title: String,
        job: Background<Result<Review, GitError>>,
        failure: &'static str,
    ) -> Response {
        Response::open(Self {
            title,
            job,
            pager: Page::of("Comparing with HEAD…", Muted).into(),
            markdown: None,
            failure,
        })
    }
}

impl Component for ReviewPopup {
    fn keys(&self, _: &Workspace) -> Keys {
        Keys::browsing(&[Down, Yank]).labels(&[(Yank, "copy as Markdown")])
    }

    fn handle(&mut self, message: Message, workspace: &mut Workspace) -> Response {
        match message {
            Message::Command(Command::Review | Diff | Quit) => return Response::Close,
            Message::Command(Yank) => self
                .markdown
                .iter()
                .for_each(|it| workspace.copy(it.clone())),
            Message::Refresh => match self.job.results().last() {
                Some(Ok(Review { page, markdown })) => {
                    (self.pager, self.markdown) = (page.into(), Some(markdown));
                }
                Some(Err(error)) => {
                    workspace.warn(format!("{}: {error}", self.failure));
                    return Response::Close;
                }
                None => {}
            },
            _ => return Response::moving(message.scroll_step(), |step| self.pager.step(step)),
        }
        Response::Handled
    }

    fn backdrop(&self) -> Backdrop {
        Backdrop::Hidden
    }

    fn draw(&self, canvas: &mut Canvas, _: &Workspace, area: Rect) -> Rect {
        let inside = canvas.panel(area, &[(&self.title, Heading)], true);
        canvas.pager(inside, &self.pager, &[]);
        area
    }
}
