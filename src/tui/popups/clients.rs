//! The two pickers of MCP clients: one to preview as a client, and one to connect it or sync skills
//! for it.

use super::menu::Menu;
use super::question::Question;
use crate::access::Caller;
use crate::clients::{CLIENTS, Client};
use crate::sync::{Request, Scope};
use crate::tui::component::Response;
use crate::tui::theme::StyleRole;
use crate::tui::widget::{Choice, Page};
use crate::tui::work::{PreviewMode, Task};
use crate::tui::workspace::{AfterTask, Workspace};

struct PreviewInClient;

pub fn preview_in_client(workspace: &Workspace) -> Response {
    let any = Choice::new(
        PreviewMode::Text,
        "any client",
        "just what the server sends",
    );
    let clients = CLIENTS
        .iter()
        .map(|it| Choice::new(PreviewMode::Client(it), it.name, ""));
    let choices = [any].into_iter().chain(clients).collect();
    PreviewInClient.open_at(choices, |mode| *mode == workspace.preview.mode)
}

impl Menu for PreviewInClient {
    type Value = PreviewMode;

    fn title(&self) -> String {
        "Preview as a client".to_owned()
    }

    fn pick(&mut self, mode: &PreviewMode, workspace: &mut Workspace) -> Response {
        workspace.preview.mode = *mode;
        Response::Close
    }
}

struct Connect(Caller);

#[derive(Clone, Copy)]
enum Way {
    Skills(Scope),
    Server { client: &'static Client, http: bool },
}

pub fn connect(workspace: &Workspace) -> Response {
    let skills = |scope, label| Choice::new(Way::Skills(scope), label, "any agent, with no server");
    let mut choices = vec![
        skills(Scope::Project, "Sync skills to this folder"),
        skills(Scope::User, "Sync skills to your home folder"),
    ];
    for client in CLIENTS.iter() {
        let choice = |http, transport| {
            let label = format!("{} {transport}", client.name);
            Choice::new(Way::Server { client, http }, label, client.config.file)
        };
        choices.push(choice(false, "stdio"));
        choices.extend(client.config.http.is_some().then(|| choice(true, "http")));
    }
    Connect(workspace.caller()).open(choices)
}

impl Menu for Connect {
    type Value = Way;

    fn title(&self) -> String {
        format!("Connect a client as {}", self.0)
    }

    fn pick(&mut self, way: &Way, workspace: &mut Workspace) -> Response {
        let (client, http) = match *way {
            Way::Skills(scope) => return ask_to_sync(scope, self.0.clone()),
            Way::Server { client, http } => (client, http),
        };
        let task = Task::Connect {
            client,
            http,
            url: workspace.server.url.clone(),
            caller: self.0.clone(),
        };
        workspace.start(task, AfterTask::Stay);
        Response::Close
    }
}

/// Asks first, since the previewed caller is admin by default and a project's skills get committed.
fn ask_to_sync(scope: Scope, caller: Caller) -> Response {
    let place = match scope {
        Scope::Project => "the current folder",
        Scope::User => "your home folder",
    };
    let text = format!("The saved prompts go to .claude/skills and .agents/skills in {place}.");
    let mut page = Page::of(text, StyleRole::Text);
    let warning = format!("Anyone who can read those files gets what {caller} gets.");
    page.paragraph(warning, StyleRole::Warning);
    let question = Question::new(format!("Sync skills as {caller}?"), page);
    let task = Task::Sync(Request {
        caller,
        scope,
        names: Vec::new(),
        is_check: false,
    });
    Response::open(question.answer("y", "sync", |it| it.start(task, AfterTask::Stay)))
}
