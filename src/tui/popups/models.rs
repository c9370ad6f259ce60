//! The model picker, and the questions that come before a first run.

use super::menu::Menu;
use super::question::Question;
use crate::model::{Error, Offer};
use crate::tui::background::Background;
use crate::tui::command::Command;
use crate::tui::component::{Message, Response};
use crate::tui::paint::Span;
use crate::tui::theme::StyleRole::{self, Code, Heading, Muted, Strong, Text};
use crate::tui::widget::{Choice, Editor, Page, Picker};
use crate::tui::work::{Coverage, ModelList, Obstacle};
use crate::tui::workspace::Workspace;

const SERVER_EXAMPLE: &str = r#"  [models.local]
  api = "openai"
  url = "http://127.0.0.1:8080/v1"
  model = "MODEL""#;

/// Says why a run has not started, and offers the next step.
pub fn explain(workspace: &mut Workspace, coverage: Coverage, obstacle: Obstacle) -> Response {
    let mut question = match obstacle {
        Obstacle::Problem(message) => {
            workspace.notify(message, StyleRole::Error);
            return Response::Handled;
        }
        Obstacle::NoModel(list) => {
            workspace.answers.postponed = Some(coverage);
            if !list.named.is_empty() {
                return open(workspace);
            }
            first_run(&list, &workspace.key(Command::Run))
        }
        Obstacle::NewDestinations(destinations) => ask_to_send(destinations, coverage),
    };
    question.interrupts_typing = workspace.focus.editing;
    Response::open(question)
}

fn first_run(list: &ModelList, key: &str) -> Question {
    let opening = format!(
        "{key} sends what the preview shows to a model, and shows the answer. Nothing has been sent."
    );
    let mut page = Page::of(opening, Text);
    page.paragraph(
        match list.offers.is_empty() {
            true => "No model's program is on PATH, and no key such as ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY is set.",
            false => "You can use these now:",
        },
        Text,
    );
    for offer in &list.offers {
        page.line(format!("  {}", offer.name), Strong)
            .push(format!(" {}", offer.reason), Text)
            .push(format!("; prompts go to {}", offer.destination), Muted);
    }
    page.paragraph(
        format!(
            "For a server or a program of your own, write {}:",
            list.path.display()
        ),
        Text,
    )
    .line(SERVER_EXAMPLE, Code);
    let question = Question::new("No model is set up", page);
    match list.offers.is_empty() {
        true => question,
        false => question.command("c", "choose one", Command::Models),
    }
}

fn ask_to_send(destinations: Vec<String>, coverage: Coverage) -> Question {
    let mut page = Page::of(
        "The prompt, with its values and any content that it reads, will go to:",
        Text,
    );
    for destination in &destinations {
        page.line(format!("  {destination}"), Strong);
    }
    page.paragraph("You are asked once for each address.", Muted);
    Question::new("Send it to another machine?", page).answer("y", "send", move |workspace| {
        workspace
            .config
            .preferences
            .destinations
            .extend(destinations);
        workspace.store_preferences();
        workspace.start_run(coverage);
    })
}

enum Pick {
    /// A name, and what is wrong with that model, if anything.
    Named(String, Option<Error>),
    Offered(Offer),
}

struct ModelMenu {
    loading: Option<Background<Result<ModelList, Error>>>,
    ticked: Vec<String>,
    /// Whether any checkbox was changed. If so, Enter uses the checkboxes and not the selected row.
    has_changed: bool,
    then_run: Option<Coverage>,
}

pub fn open(workspace: &mut Workspace) -> Response {
    let Some(access) = workspace.answers.access.clone() else {
        return Response::Handled;
    };
    let menu = ModelMenu {
        loading: Some(workspace.spawn(move |reporter| reporter.send(access.list()))),
        ticked: workspace.answers.models.clone(),
        has_changed: false,
        then_run: workspace.answers.postponed.take(),
    };
    menu.open(Vec::new())
}

impl ModelMenu {
    fn choices(&mut self, list: ModelList) -> Vec<Choice<Pick>> {
        if self.ticked.is_empty() {
            self.ticked.extend(list.default);
        }
        let typed = self
            .ticked
            .iter()
            .filter(|it| list.named.iter().all(|(name, _)| name != *it));
        let typed = Vec::from_iter(typed.map(|name| (name.clone(), Ok(String::new()))));
        let named = typed
            .into_iter()
            .chain(list.named)
            .map(|(name, destination)| {
                let detail = destination
                    .clone()
                    .unwrap_or_else(|_| "can't be used".to_owned());
                Choice::new(Pick::Named(name.clone(), destination.err()), name, detail)
            });
        let offered = list.offers.into_iter().map(|offer| {
            let label = match offer.command {
                Some(_) => offer.name.to_owned(),
                None => format!("{}:…", offer.name),
            };
            let detail = offer.destination.clone();
            Choice::new(Pick::Offered(offer), label, detail)
        });
        named.chain(offered).collect()
    }

    /// Uses the model `name`, or else the ticked ones if the boxes were changed.
    fn finish(&mut self, name: &str, workspace: &mut Workspace) -> Response {
        if !self.has_changed || self.ticked.is_empty() {
            self.ticked = vec![name.to_owned()];
        }
        workspace.answers.models.clone_from(&self.ticked);
        match self.then_run {
            Some(coverage) => workspace.start_run(coverage),
            None => {
                let (key, names) = (workspace.key(Command::Run), self.ticked.join(", "));
                workspace.inform(format!("{key} now runs on {names}"));
            }
        }
        Response::Close
    }

    /// Uses a model that is not in the list, along with any that are ticked.
    fn finish_with_new(&mut self, name: &str, workspace: &mut Workspace) -> Response {
        self.ticked.retain(|it| it != name);
        self.ticked.push(name.to_owned());
        self.finish(name, workspace)
    }
}

impl Menu for ModelMenu {
    type Value = Pick;
    const LOADS_QUICKLY: bool = true;
    const CAPTION: &[Span<'static>] = &[("Space", Heading), (" ticks several", Muted)];

    fn title(&self) -> String {
        "Models".to_owned()
    }

    fn pick(&mut self, pick: &Pick, workspace: &mut Workspace) -> Response {
        match pick {
            Pick::Named(name, _) => self.finish(name, workspace),
            Pick::Offered(offer) => {
                workspace.answers.offer = Some(offer.clone());
                self.finish_with_new(offer.name, workspace)
            }
        }
    }

    fn handle(
        &mut self,
        message: Message,
        picker: &mut Picker<Pick>,
        workspace: &mut Workspace,
    ) -> Response {
        let typed = picker.query.text().trim().to_owned();
        let names_a_model = typed.split_once(':').map(|(_, model)| !model.is_empty());
        match (message, picker.selected().map(|choice| &choice.value)) {
            (Message::Refresh, _) => match self.loading.as_ref().and_then(|it| it.results().next())
            {
                Some(Ok(list)) => {
                    self.loading = None;
                    let choices = self.choices(list);
                    let in_use = choices
                        .iter()
                        .position(|it| self.ticked.contains(&it.label));
                    let query = std::mem::take(&mut picker.query);
                    *picker = Picker::new(choices).starting_at(in_use.unwrap_or(0));
                    picker.query = query;
                    picker.narrow();
                }
                Some(Err(error)) => {
                    workspace.notify(error.0, StyleRole::Error);
                    return Response::Close;
                }
                None => {}
            },
            (Message::Command(Command::Confirm), _) if names_a_model == Some(true) => {
                return self.finish_with_new(&typed, workspace);
            }
            (Message::Command(Command::Confirm), Some(Pick::Offered(offer)))
                if offer.command.is_none() =>
            {
                picker.query = Editor::at_end(&format!("{}:", offer.name));
            }
            (Message::Key(key), selected) if key.text() == Some(' ') => {
                match selected {
                    Some(Pick::Named(name, _)) if self.ticked.contains(name) => {
                        self.ticked.retain(|it| it != name)
                    }
                    Some(Pick::Named(name, _)) => self.ticked.push(name.clone()),
                    _ => return Response::Handled,
                }
                self.has_changed = true;
            }
            (Message::Dismissed, _) if self.has_changed => {
                workspace.answers.models.clone_from(&self.ticked)
            }
            _ => return Response::Ignored,
        }
        Response::Handled
    }

    fn is_loading(&self) -> bool {
        self.loading.is_some()
    }

    fn text_when_empty(&self) -> &'static str {
        "Type PROVIDER:MODEL, such as ollama:llama3.2; Enter uses it"
    }

    fn prefix(&self, pick: &Pick) -> &'static str {
        match pick {
            Pick::Named(name, _) if self.ticked.contains(name) => "[x] ",
            Pick::Named(..) => "[ ] ",
            Pick::Offered(_) => " +  ",
        }
    }

    fn explain(&self, pick: &Pick) -> Page {
        match pick {
            Pick::Named(_, Some(error)) => Page::of(&error.0, StyleRole::Error),
            Pick::Named(_, None) => Page::of(
                "Ticked models answer side by side. For another, type PROVIDER:MODEL.",
                Muted,
            ),
            Pick::Offered(Offer {
                name,
                reason,
                destination,
                command,
            }) => {
                let next = match command {
                    Some(_) => "Enter adds it to your models.toml".to_owned(),
                    None => format!("Type a model's name after `{name}:`"),
                };
                Page::of(
                    format!("{name} {reason}. {next}. Prompts go to {destination}."),
                    Muted,
                )
            }
        }
    }
}
