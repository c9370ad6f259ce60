//! The two pickers of MCP clients: to preview as one, and to show one's configuration.

use super::menu::Menu;
use crate::access::Caller;
use crate::clients::{CLIENTS, Client};
use crate::tui::component::Response;
use crate::tui::widget::Choice;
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

pub fn connect(workspace: &Workspace) -> Response {
    let mut choices = Vec::new();
    for client in CLIENTS.iter() {
        let choice = |http, transport| {
            let label = format!("{} {transport}", client.name);
            Choice::new((client, http), label, client.config.file)
        };
        choices.push(choice(false, "stdio"));
        choices.extend(client.config.http.is_some().then(|| choice(true, "http")));
    }
    Connect(workspace.caller()).open(choices)
}

impl Menu for Connect {
    /// A client, and whether it connects over HTTP.
    type Value = (&'static Client, bool);

    fn title(&self) -> String {
        format!("Connect a client as {}", self.0)
    }

    fn pick(&mut self, &(client, http): &Self::Value, workspace: &mut Workspace) -> Response {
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
