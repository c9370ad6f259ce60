//! The flags that commands share, and opening the library that they name.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use super::{Failure, output};
use crate::access::{Caller, Persona};
use crate::format::Format;
use crate::library::{Library, OpenError, Options};
use crate::registry::{Extensions, Snapshot};
use crate::state::StateDir;

/// How many of the library's problems a command prints. `check` shows the rest.
const MAX_PROBLEMS_SHOWN: usize = 10;

#[derive(clap::Args)]
#[command(next_help_heading = "Library", about = None, long_about = None)]
pub struct Context {
    /// The library's folder
    #[arg(long, global = true, env = "CUEDECK_DIR", default_value = "prompts")]
    dir: PathBuf,
    /// Where keys, drafts and activity are kept [default: one for this library, in your state folder]
    #[arg(long, global = true, env = "CUEDECK_STATE_DIR", value_name = "DIR")]
    state_dir: Option<PathBuf>,
    /// Follow links that leave the library
    #[arg(long, global = true)]
    follow_links: bool,
    #[arg(skip)]
    pub extensions: Arc<Extensions>,
}

impl Context {
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    pub fn follow_links(&self) -> bool {
        self.follow_links
    }

    pub fn state_dir(&self) -> StateDir {
        StateDir::new(self.state_dir.clone(), &self.dir)
    }

    /// Opens the library, and prints its problems to stderr.
    pub fn open(&self) -> Result<Library, Failure> {
        let library = self.open_quietly()?;
        let snapshot = library.snapshot();
        let problems = snapshot.diagnostics();
        problems
            .iter()
            .take(MAX_PROBLEMS_SHOWN)
            .for_each(output::remark);
        if problems.len() > MAX_PROBLEMS_SHOWN {
            output::remark(format_args!(
                "and {} more, which `cuedeck check` shows",
                problems.len() - MAX_PROBLEMS_SHOWN
            ));
        }
        self.mention_if_empty(&snapshot);
        Ok(library)
    }

    pub fn open_quietly(&self) -> Result<Library, Failure> {
        match self.load(Library::open) {
            // A program's own prompts need no folder.
            Err(OpenError::Missing(_)) if !self.extensions.entries().is_empty() => {
                Ok(self.open_even_if_missing())
            }
            Err(error @ OpenError::Missing(_)) => Err(Failure::problem(format_args!(
                "{error}{}",
                other_folders(Path::new(""))
            ))),
            opened => Ok(opened?),
        }
    }

    pub fn open_even_if_missing(&self) -> Library {
        self.load(Library::open_even_if_missing)
    }

    pub fn mention_if_empty(&self, snapshot: &Snapshot) {
        if snapshot.entries().is_empty() {
            output::remark(format_args!(
                "{} holds no prompts; `cuedeck new NAME` makes one{}",
                self.dir.display(),
                other_folders(&self.dir)
            ));
        }
    }

    /// Calls `open`. On a terminal, a slow load shows how many files it has read.
    fn load<T>(&self, open: impl FnOnce(&Path, Options) -> T) -> T {
        let options = Options {
            follow_links: self.follow_links,
            extensions: self.extensions.clone(),
            ..Options::default()
        };
        let (files_read, (loading, loaded)) = (options.progress.clone(), mpsc::channel::<()>());
        std::thread::scope(|scope| {
            if std::io::stderr().is_terminal() {
                scope.spawn(move || {
                    let mut shown = false;
                    while loaded.recv_timeout(Duration::from_millis(250))
                        == Err(mpsc::RecvTimeoutError::Timeout)
                    {
                        shown = true;
                        output::progress(&format!(
                            "reading the library: {} files",
                            files_read.load(Ordering::Relaxed)
                        ));
                    }
                    shown.then(|| output::progress(""));
                });
            }
            // Dropping this ends the progress thread.
            let _loading = loading;
            open(&self.dir, options)
        })
    }
}

/// A hint for each folder in `project` that holds another tool's prompts.
pub fn other_folders(project: &Path) -> String {
    let existing = Format::project_folders()
        .map(|(folder, _)| project.join(folder))
        .filter(|folder| folder.is_dir());
    existing
        .map(|folder| {
            format!(
                "\nthere are prompts to open with --dir {}",
                folder.display()
            )
        })
        .collect()
}

/// The flags that say who the caller is.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct As {
    /// Who is asking [default: admin]
    #[arg(long = "as", value_name = "PERSONA", ignore_case = true)]
    persona: Option<Persona>,
    /// A group that the caller is in; can be repeated, and implies authenticated
    #[arg(long = "group", value_name = "GROUP")]
    groups: Vec<String>,
}

impl As {
    pub fn is_given(&self) -> bool {
        self.persona.is_some() || !self.groups.is_empty()
    }

    pub fn caller(&self) -> Result<Caller, Failure> {
        match (self.persona, self.groups.is_empty()) {
            (persona, true) => Ok(Caller::new(persona.unwrap_or(Persona::Admin), [])),
            (None | Some(Persona::Authenticated), false) => {
                Ok(Caller::new(Persona::Authenticated, self.groups.clone()))
            }
            (Some(persona), false) => Err(Failure::usage(format_args!(
                "only an authenticated caller has groups; drop --group or `--as {persona}`"
            ))),
        }
    }
}
