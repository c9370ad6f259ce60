//! The pickers: commands, themes, groups, clients and problems. And help, which lists the commands.

use crossterm::event::KeyCode;

use super::saving::AfterTask;
use super::{App, Effect, Overlay, Pane, Reading};
use crate::access::{Grant, Persona};
use crate::check::clients::{CLIENTS, Client};
use crate::diagnostic::{Diagnostic, Step as FieldStep};
use crate::prompt::Slot;
use crate::tui::command::{Command, Scope, TABLE};
use crate::tui::keymap::Key;
use crate::tui::theme::{StyleRole, Theme};
use crate::tui::widget::{Choice, Page, Picker, Step};
use crate::tui::work::{DiskJob, Job, PreviewMode, Task, severity_ink};

pub enum Pick {
    Command(Command),
    Theme(Box<Theme>),
    Group { name: String, ticked: bool },
    PreviewMode(PreviewMode),
    Connect { client: &'static Client, http: bool },
    Problem(Box<Diagnostic>),
}

pub struct Menu {
    pub title: String,
    pub picker: Picker<Pick>,
    /// Shown when there is nothing to pick.
    pub empty: &'static str,
    pub loading: bool,
    /// The theme to go back to, after trying others.
    theme: Option<Box<Theme>>,
    /// Whether a box was ticked or cleared.
    ticked: bool,
}

impl Menu {
    fn new(title: impl Into<String>, choices: Vec<Choice<Pick>>) -> Self {
        Self {
            title: title.into(),
            picker: Picker::new(choices),
            empty: "Nothing matches",
            loading: false,
            theme: None,
            ticked: false,
        }
    }

    fn starting_at(mut self, wanted: impl Fn(&Pick) -> bool) -> Self {
        self.picker.cursor.index = self
            .picker
            .choices
            .iter()
            .position(|choice| wanted(&choice.value))
            .unwrap_or(0);
        self
    }

    pub fn tries_themes(&self) -> bool {
        self.theme.is_some()
    }

    pub fn has_boxes(&self) -> bool {
        matches!(
            self.picker.selected(),
            Some(Choice {
                value: Pick::Group { .. },
                ..
            })
        )
    }

    /// Gives false for a key that means nothing here.
    pub(super) fn key(&mut self, key: Key) -> bool {
        match key.code {
            KeyCode::Char(' ') if self.has_boxes() => self.tick(),
            KeyCode::PageDown => self.picker.step(Step::Pages(1)),
            KeyCode::PageUp => self.picker.step(Step::Pages(-1)),
            _ => return self.picker.query.key(key),
        }
        true
    }

    fn tick(&mut self) {
        let place = self.picker.shown.get(self.picker.cursor.index);
        if let Some(Choice {
            value: Pick::Group { ticked, .. },
            ..
        }) = place.map(|place| &mut self.picker.choices[*place])
        {
            *ticked = !*ticked;
            self.ticked = true;
        }
    }
}

impl App {
    fn open_menu(&mut self, menu: Menu) {
        self.overlay = Some(Overlay::Menu(menu.into()));
    }

    pub(super) fn open_palette(&mut self) {
        let listed = [Scope::Browse, Scope::Anywhere, Scope::Editor];
        let specs = listed
            .into_iter()
            .flat_map(|scope| TABLE.iter().filter(move |spec| spec.scope == scope));
        let choices = specs
            .filter(|spec| !matches!(spec.command, Command::Palette | Command::Back))
            .map(|spec| Choice {
                ink: if self.obstacle(spec.command).is_some() {
                    StyleRole::Muted
                } else {
                    StyleRole::Text
                },
                tag: self
                    .config
                    .keymap
                    .keys(spec.command)
                    .next()
                    .map(|key| key.to_string())
                    .unwrap_or_default(),
                ..Choice::new(
                    Pick::Command(spec.command),
                    spec.command.name().replace('_', " "),
                    spec.help,
                )
            });
        self.open_menu(Menu::new("Commands", choices.collect()));
    }

    pub(super) fn open_help(&mut self) {
        let mut page = Page::default();
        for scope in Scope::ALL {
            page.paragraph(scope.title(), StyleRole::Heading);
            for spec in TABLE.iter().filter(|spec| spec.scope == scope) {
                let keys: Vec<String> = self
                    .config
                    .keymap
                    .keys(spec.command)
                    .take(2)
                    .map(|key| key.to_string())
                    .collect();
                let keys = if keys.is_empty() {
                    self.key(spec.command)
                } else {
                    keys.join(" ")
                };
                page.line(format!("{keys:<14} "), StyleRole::Accent)
                    .push(spec.help, StyleRole::Text);
            }
        }
        self.overlay = Some(Overlay::Reading(Reading {
            title: "Help".into(),
            pager: page.into(),
            copy: None,
        }));
    }

    pub(super) fn open_themes(&mut self) {
        let choices =
            self.config.themes.iter().map(|theme| {
                Choice::new(Pick::Theme(theme.clone().into()), &theme.name, &theme.about)
            });
        let current = &self.config.theme;
        let menu = Menu::new("Theme", choices.collect())
            .starting_at(|pick| matches!(pick, Pick::Theme(theme) if theme.name == current.name));
        self.open_menu(Menu {
            theme: Some(current.clone().into()),
            ..menu
        });
    }

    pub(super) fn open_groups(&mut self) {
        let grants = self.snapshot.groups();
        let mut choices: Vec<_> = (grants.iter())
            .map(|(name, grant)| {
                let reads = match grant {
                    Grant::All => "reads every collection".to_owned(),
                    Grant::Only(ids) if ids.is_empty() => "reads no collection".to_owned(),
                    Grant::Only(ids) => format!("reads {}", ids.join(", ")),
                };
                (name, reads)
            })
            .chain(
                self.groups
                    .iter()
                    .filter(|name| !grants.contains_key(*name))
                    .map(|name| (name, String::new())),
            )
            .map(|(name, reads)| {
                Choice::new(
                    Pick::Group {
                        name: name.clone(),
                        ticked: self.groups.contains(name),
                    },
                    name,
                    reads,
                )
            })
            .collect();
        choices.push(Choice::new(
            Pick::Group {
                name: String::new(),
                ticked: false,
            },
            "no groups",
            "signed in, and so in `default`",
        ));
        self.open_menu(Menu {
            empty: "No such group in cuedeck.yaml; Enter uses it anyway",
            ..Menu::new("Groups", choices)
        });
    }

    pub(super) fn open_clients(&mut self) {
        let any = Choice::new(
            Pick::PreviewMode(PreviewMode::Text),
            "any client",
            "just what the server sends",
        );
        let clients = CLIENTS.iter().map(|client| {
            Choice::new(
                Pick::PreviewMode(PreviewMode::Client(client)),
                client.name,
                "",
            )
        });
        let menu = Menu::new(
            "Preview as a client",
            [any].into_iter().chain(clients).collect(),
        );
        self.open_menu(
            menu.starting_at(|pick| matches!(pick, Pick::PreviewMode(lens) if *lens == self.lens)),
        );
    }

    pub(super) fn open_connect(&mut self) {
        let ways = CLIENTS
            .iter()
            .flat_map(|client| [(client, false), (client, true)]);
        let choices = ways
            .filter(|(client, http)| !http || client.config.http.is_some())
            .map(|(client, http)| {
                let label = format!("{} {}", client.name, if http { "http" } else { "stdio" });
                Choice::new(Pick::Connect { client, http }, label, client.config.file)
            });
        self.open_menu(Menu::new(
            format!("Connect a client as {}", self.caller()),
            choices.collect(),
        ));
    }

    pub(super) fn open_problems(&mut self) {
        self.effects.push(Effect::Job(Job::Check(
            self.draft_sources(),
            self.snapshot.clone(),
        )));
        self.open_menu(Menu {
            loading: true,
            empty: "Checking…",
            ..Menu::new("Problems", Vec::new())
        });
    }

    pub(super) fn list_problems(&mut self, findings: Vec<Diagnostic>) {
        let Some(Overlay::Menu(menu)) = &mut self.overlay else {
            return;
        };
        if !menu.loading {
            return;
        }
        let empty = if findings.is_empty() {
            "No problems: every file loads and every example passes"
        } else {
            "Nothing matches"
        };
        let choices: Vec<_> = (findings.into_iter())
            .map(|finding| {
                let label = format!("{}:{}", finding.file.display(), finding.line_and_column().0);
                let (ink, tag, detail) = (
                    severity_ink(finding.severity),
                    finding.severity.to_string(),
                    finding.message.clone(),
                );
                Choice {
                    ink,
                    tag,
                    ..Choice::new(Pick::Problem(finding.into()), label, detail)
                }
            })
            .collect();
        let query = std::mem::take(&mut menu.picker.query);
        **menu = Menu {
            empty,
            ..Menu::new(format!("Problems {}", choices.len()), choices)
        };
        menu.picker.query = query;
        menu.picker.narrow();
    }

    /// A theme is tried on as soon as it is selected.
    pub(super) fn follow_menu(&mut self) {
        if let Some(Overlay::Menu(menu)) = &mut self.overlay {
            menu.picker.narrow();
            if let Some(Choice {
                value: Pick::Theme(theme),
                ..
            }) = menu.picker.selected()
            {
                self.config.theme.clone_from(theme);
            }
        }
    }

    pub(super) fn leave_menu(&mut self, menu: Menu) {
        if menu.ticked {
            self.take_groups(&menu);
        } else if let Some(theme) = menu.theme {
            self.config.theme = *theme;
        }
    }

    fn take_groups(&mut self, menu: &Menu) {
        let ticked = menu
            .picker
            .choices
            .iter()
            .filter_map(|choice| match &choice.value {
                Pick::Group { name, ticked: true } if !name.is_empty() => Some(name.clone()),
                _ => None,
            });
        self.set_groups(ticked.collect());
    }

    fn set_groups(&mut self, groups: Vec<String>) {
        self.groups = groups;
        self.persona = Persona::Authenticated;
    }

    pub(super) fn pick(&mut self) {
        let Some(Overlay::Menu(menu)) = self.overlay.take() else {
            return;
        };
        let Some(choice) = menu.picker.selected() else {
            if matches!(
                menu.picker.choices.first(),
                Some(Choice {
                    value: Pick::Group { .. },
                    ..
                })
            ) {
                return self.set_groups(vec![menu.picker.query.text().trim().to_owned()]);
            }
            return self.leave_menu(*menu);
        };
        match &choice.value {
            Pick::Command(command) => self.run(*command),
            Pick::Theme(theme) => {
                self.config.preferences.theme = Some(theme.name.clone());
                self.chore(DiskJob::Remember(self.config.preferences.clone()));
            }
            Pick::Group { .. } if menu.ticked => self.take_groups(&menu),
            Pick::Group { name, .. } => self.set_groups(
                [name.clone()]
                    .into_iter()
                    .filter(|name| !name.is_empty())
                    .collect(),
            ),
            Pick::PreviewMode(lens) => self.lens = *lens,
            Pick::Connect { client, http } => {
                let task = Task::Connect {
                    client,
                    http: *http,
                    url: self.url.clone(),
                    caller: self.caller(),
                };
                self.start(task, AfterTask::Stay);
            }
            Pick::Problem(finding) => self.go_to(finding),
        }
    }

    /// Puts the cursor on a finding: in a text, on an argument, or else in the file's own text.
    fn go_to(&mut self, finding: &Diagnostic) {
        if !self.list.has(&finding.file) {
            self.lent = true;
            return self.effects.push(Effect::EditFile(finding.file.clone()));
        }
        self.select(&finding.file);
        self.say(&finding.message, severity_ink(finding.severity));
        let Some(document) = self.document_mut().filter(|document| !document.is_code()) else {
            return;
        };
        match (
            document.prompt(),
            Slot::of(&finding.field),
            finding.field.0.as_slice(),
        ) {
            (None, ..) => {}
            (_, Some(slot), _) if slot == document.slot() => {}
            (_, Some(slot), _) => document.show(slot),
            (_, _, [FieldStep::Key(key), FieldStep::Index(index), ..]) if key == "arguments" => {
                self.focus(Pane::Arguments);
                self.arguments.index = *index;
                return self.clamp_items();
            }
            _ => {
                let at = finding
                    .position
                    .as_ref()
                    .map_or(0, |position| position.span.start);
                return self.with_source_then(AfterTask::GoTo(at), Task::Reopen);
            }
        }
        let at = document.place_of(finding).map_or(0, |range| range.start);
        document.editor.select(at..at);
        self.run(Command::Edit);
    }
}
