//! The whole workbench, driven by keys on a real folder. Effects are performed at once, with no threads.

#[cfg(unix)]
mod answers;
mod browsing;
mod editing;
mod formats;
mod forms;
mod library;
mod manual;
mod previewing;
mod random;
mod reviewing;
mod saving;
mod sources;
mod tree;
mod usage;

use std::collections::{BTreeMap, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crossterm::event::{KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use jiff::tz::TimeZone;
use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::style::Style;
use tempfile::TempDir;
use unicode_width::UnicodeWidthStr;

use super::app::{App, Effect, Event, Input, Place};
use super::config::Config;
use super::keymap::Key;
use super::view;
use super::work::{DiskWorker, Progress, Versions};
use crate::access::Caller;
use crate::library::{Library, Options};
use crate::state::StateDir;
use crate::state::preferences::Preferences;

const GREET: &str = "\
# Kept by hand.
description: Greet someone by name.
access: public
arguments:
  - name: who
    description: Who to greet
    required: true
  - name: tone
    choices: [warm, formal]
    default: warm
body: |
  Say a {{ args.tone }} hello to {{ args.who }}.
examples:
  - name: ada
    args: {who: Ada}
  - name: formal
    as: public
    args: {who: Grace, tone: formal}
";

const SITE: &[(&str, &str)] = &[
    ("greet.yaml", GREET),
    ("cuedeck.yaml", "groups: {editors: [briefs], staff: all}\n"),
    (
        "site_audit.yaml",
        "title: Audit\ndescription: Look for broken links.\nbody: |\n  {% include \"voice.jinja\" %}\n  Audit the site.\n",
    ),
    (
        "news.yaml",
        "description: Sum up the posts.\naccess: public\nbody: |\n  Sum up:\n  {% for post in cms.collection.objects(\"blog\") %}\n  - {{ post.title }}\n  {% endfor %}\n",
    ),
    (
        "plan.yaml",
        "description: Plan from a brief.\ntarget: briefs\nbody: |\n  Plan {{ cms.object(\"briefs\", \"spring\").title }}.\n",
    ),
    (
        "tutor.yaml",
        "description: A lesson.\naccess: authenticated\nmessages:\n  - role: user\n    content: Teach me.\n  - role: assistant\n    content: Gladly.\n  - role: user\n    content:\n      - {type: image, data: aGVsbG8=, mimeType: image/png}\n",
    ),
    ("_partials/voice.jinja", "Be brief.\n"),
    ("_content/blog/_collection.yaml", "access: public\n"),
    ("_content/blog/light.yaml", "title: Summer light\n"),
    (
        "_content/blog/merger.yaml",
        "title: Secret merger\ndraft: true\n",
    ),
    (
        "_content/briefs/_collection.yaml",
        "access: authenticated\n",
    ),
    ("_content/briefs/spring.yaml", "title: Spring issue\n"),
    ("_views/recent.yaml", "access: public\ncollection: blog\n"),
];

struct Bench {
    home: Arc<TempDir>,
    library: Library,
    app: App,
    desk: DiskWorker,
    terminal: Terminal<TestBackend>,
    copied: Option<String>,
    /// What the user's own editor was last given.
    handed: Option<String>,
    quit: bool,
}

impl Bench {
    /// The usual library at 120 by 30, on `greet`.
    fn site() -> Self {
        Self::with(SITE)
    }

    fn with(files: &[(&str, &str)]) -> Self {
        let home = Arc::new(tempfile::tempdir().expect("a folder"));
        for (path, text) in files {
            write(&home.path().join("prompts").join(path), text);
        }
        Self::start(home, Options::default())
    }

    fn start(home: Arc<TempDir>, options: Options) -> Self {
        let library = Library::open_even_if_missing(&[home.path().join("prompts")], options);
        let state = StateDir::new(Some(home.path().join("state")), library.root());
        let config = Config::load(Some(home.path()), Preferences::load(&state), None, false)
            .expect("a configuration");
        let mut bench = Self {
            app: App::new(
                Place {
                    name: "prompts".into(),
                    nearby: String::new(),
                    versions: Versions::of(library.clone()),
                },
                config,
                library.snapshot(),
                &Caller::admin(),
                TimeZone::UTC,
            ),
            desk: DiskWorker::new(library.clone(), state, false),
            terminal: Terminal::new(TestBackend::new(120, 30)).expect("a terminal"),
            home,
            library,
            copied: None,
            handed: None,
            quit: false,
        };
        let rows = view::tree_rows(&bench.app.workspace, (120, 30));
        bench.app.workspace.fit_list(rows);
        bench.send(Event::Resized);
        bench
    }

    /// Another workbench on the same folders.
    fn second(&self) -> Self {
        Self::start(self.home.clone(), Options::default())
    }

    /// Drops this workbench without a clean shutdown, and starts another.
    fn restart(self) -> Self {
        let home = self.home.clone();
        drop(self);
        Self::start(home, Options::default())
    }

    fn send(&mut self, event: Event) -> &mut Self {
        let mut events = VecDeque::from([event]);
        while let Some(event) = events.pop_front() {
            for effect in self.app.update(event) {
                events.extend(self.perform(effect));
            }
        }
        self.desk.write_drafts().ok();
        self.terminal
            .draw(|frame| view::draw(&self.app, frame))
            .expect("a frame");
        self
    }

    fn perform(&mut self, effect: Effect) -> Option<Event> {
        match effect {
            Effect::Job(job) => match job.run() {
                Progress::Done(event) => return Some(event),
                Progress::Slow(job) => return self.perform(Effect::Job(job)),
            },
            Effect::DiskJob(chore) => return self.desk.perform(chore),
            Effect::Spawn(work) => {
                work(Box::new(|| {}));
                return Some(Event::Wake);
            }
            Effect::Copy(text) => self.copied = Some(text),
            Effect::EditText { text, .. } => self.handed = Some(text),
            Effect::EditFile(path) => self.handed = Some(path.display().to_string()),
            Effect::Quit => self.quit = true,
            Effect::ToggleServer | Effect::Mouse(_) | Effect::Redraw => {}
        }
        None
    }

    /// Types `script`, in which `<name>` is a key.
    fn keys(&mut self, script: &str) -> &mut Self {
        let mut rest = script;
        while let Some(first) = rest.chars().next() {
            let (key, after) = match rest
                .strip_prefix('<')
                .and_then(|named| named.split_once('>'))
            {
                Some((name, after)) => (name.parse().expect("a key's name"), after),
                None => (Key::plain(KeyCode::Char(first)), &rest[first.len_utf8()..]),
            };
            self.send(Event::Input(Input::Key(key)));
            rest = after;
        }
        self
    }

    fn open(&mut self, name: &str) -> &mut Self {
        self.keys(&format!("/{name}<enter>"))
    }

    fn paste(&mut self, text: &str) -> &mut Self {
        self.send(Event::Input(Input::Paste(text.to_owned())))
    }

    fn mouse(&mut self, kind: MouseEventKind, (column, row): (u16, u16)) -> &mut Self {
        self.send(Event::Input(Input::Mouse(MouseEvent {
            kind,
            column,
            row,
            modifiers: KeyModifiers::NONE,
        })))
    }

    fn click(&mut self, text: &str) -> &mut Self {
        self.mouse(MouseEventKind::Down(MouseButton::Left), self.place_of(text))
    }

    fn resize(&mut self, width: u16, height: u16) -> &mut Self {
        self.terminal.backend_mut().resize(width, height);
        self.send(Event::Resized)
    }

    fn screen(&self) -> String {
        let buffer = self.terminal.backend().buffer();
        let rows = buffer.content.chunks(usize::from(buffer.area.width).max(1));
        rows.map(|row| {
            row.iter()
                .map(|cell| cell.symbol())
                .collect::<String>()
                .trim_end()
                .to_owned()
                + "\n"
        })
        .collect()
    }

    #[track_caller]
    fn sees(&mut self, text: &str) -> &mut Self {
        assert!(
            self.screen().contains(text),
            "no {text:?} in\n{}",
            self.screen()
        );
        self
    }

    #[track_caller]
    fn lacks(&mut self, text: &str) -> &mut Self {
        assert!(
            !self.screen().contains(text),
            "{text:?} is in\n{}",
            self.screen()
        );
        self
    }

    #[track_caller]
    fn place_of(&self, text: &str) -> (u16, u16) {
        let screen = self.screen();
        let found = screen
            .lines()
            .zip(0..)
            .find_map(|(line, y)| Some((line[..line.find(text)?].width() as u16, y)));
        found.unwrap_or_else(|| panic!("no {text:?} in\n{screen}"))
    }

    /// How the first character of `text` is drawn.
    #[track_caller]
    fn style_of(&self, text: &str) -> Style {
        self.terminal.backend().buffer()[self.place_of(text)].style()
    }

    fn body(&self) -> &str {
        self.app
            .workspace
            .document()
            .expect("an open document")
            .editor
            .text()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.library.root().join(name)
    }

    #[track_caller]
    fn file(&self, name: &str) -> String {
        fs::read_to_string(self.path(name))
            .unwrap_or_else(|_| panic!("no {name} after\n{}", self.screen()))
    }

    fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let found = walkdir::WalkDir::new(self.library.root())
            .into_iter()
            .flatten();
        found
            .filter_map(|entry| Some((entry.path().to_owned(), fs::read(entry.path()).ok()?)))
            .collect()
    }

    /// Changes a file as another program would, and lets the watcher see it.
    fn outside(&mut self, name: &str, text: &str) -> &mut Self {
        write(&self.path(name), text);
        self.reload()
    }

    fn reload(&mut self) -> &mut Self {
        self.library.reload();
        self.send(Event::Library(self.library.snapshot()))
    }
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().expect("a parent"))
        .and_then(|()| fs::write(path, text))
        .expect("a file");
}

/// Compares the screen with its snapshot.
macro_rules! looks {
    ($bench:expr, $name:literal) => {
        insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!($name, $bench.screen());
        })
    };
}
use looks;
