//! The flags that commands share, and opening the library that they name.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use indexmap::IndexSet;

use super::{Failure, output};
use crate::access::{Caller, Persona};
use crate::library::{self, DEFAULT_FOLDER, Library, OpenError, Options};
use crate::registry::{Extensions, Snapshot};
use crate::state::StateDir;

/// How many of the library's problems a command prints. `check` shows the rest.
const MAX_PROBLEMS_SHOWN: usize = 10;

#[derive(clap::Args)]
#[command(next_help_heading = "Library", about = None, long_about = None)]
pub struct Context {
    /// A folder of prompts, or a project; repeat it to merge several [default: ./prompts, or else
    /// the current folder if it is a project]
    #[arg(long, global = true, env = "CUEDECK_DIR")]
    dir: Vec<PathBuf>,
    /// The folders to open: those of `dir`, or else the default.
    #[arg(skip)]
    dirs: Vec<PathBuf>,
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
    /// Decides which folders to open. `earlier` are those given before the command's name.
    pub fn choose_dirs(&mut self, earlier: Vec<PathBuf>) -> Result<(), Failure> {
        let given = earlier.iter().chain(&self.dir).map(|dir| expand_tilde(dir));
        self.dirs = IndexSet::<PathBuf>::from_iter(given).into_iter().collect();
        if self.dirs.is_empty() {
            let (default, here) = (Path::new(DEFAULT_FOLDER), Path::new("."));
            let is_project = !default.is_dir() && library::is_project(here);
            self.dirs
                .push(if is_project { here } else { default }.into());
        }
        // Some commands create the first folder, but the others must already exist.
        for dir in &mut self.dirs[1..] {
            library::require_folder(dir)?;
            *dir = resolve_parent_steps(dir)?;
        }
        Ok(())
    }

    /// The first folder. API keys belong to it, and a snapshot's paths are relative to it.
    pub fn dir(&self) -> &Path {
        &self.dirs[0]
    }

    pub fn dirs(&self) -> &[PathBuf] {
        &self.dirs
    }

    /// The first folder, unless it is the default.
    pub fn given_dir(&self) -> Option<&Path> {
        (!self.dir.is_empty()).then(|| self.dir())
    }

    pub fn follow_links(&self) -> bool {
        self.follow_links
    }

    pub fn state_dir(&self) -> StateDir {
        StateDir::new(self.state_dir.clone(), self.dir())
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

    /// Opens the library, and says only which of a project's folders it opened.
    pub fn open_quietly(&self) -> Result<Library, Failure> {
        let library = self.open_silently()?;
        let snapshot = library.snapshot();
        // A project with no prompt folders yet is given one that does not exist, for new prompts.
        if let Some(folders) = snapshot.project_folders()
            && snapshot.folders()[0].location().root.exists()
        {
            output::remark(format_args!("opened {folders}"));
        }
        Ok(library)
    }

    pub fn open_silently(&self) -> Result<Library, Failure> {
        match self.load(Library::open) {
            // A program that defines prompts in code can run without a library folder.
            Err(OpenError::Missing(_)) if !self.extensions.entries().is_empty() => {
                Ok(self.open_even_if_missing())
            }
            Err(error @ OpenError::Missing(_)) => Err(Failure::problem(format_args!(
                "{error}{}",
                other_folders(Path::new("."))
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
                self.dir().display(),
                other_folders(self.dir())
            ));
        }
    }

    /// Calls `open`. On a terminal, a slow load shows how many files it has read.
    fn load<T>(&self, open: impl FnOnce(&[PathBuf], Options) -> T) -> T {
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
            open(&self.dirs, options)
        })
    }
}

/// A client's configuration starts us with no shell, which would have expanded `~`.
fn expand_tilde(dir: &Path) -> PathBuf {
    match (dir.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) if !dir.exists() => home.iter().chain(rest).collect(),
        _ => dir.to_owned(),
    }
}

/// Resolves `..` in a path. Drafts in any folder but the first are stored under that folder's path,
/// which must not depend on the current folder. Links after the last `..` stay unresolved, since a
/// deployment may repoint one.
fn resolve_parent_steps(dir: &Path) -> std::io::Result<PathBuf> {
    let Some(upward) = dir.ancestors().find(|path| path.ends_with("..")) else {
        return Ok(dir.to_owned());
    };
    let rest = dir.iter().skip(upward.iter().count());
    Ok(upward.canonicalize()?.iter().chain(rest).collect())
}

/// A hint for each of the other tools' folders in `folder`, if they were not opened with it.
pub fn other_folders(folder: &Path) -> String {
    if library::is_project(folder) {
        return String::new();
    }
    let hint = |tool: PathBuf| {
        let path = folder.join(tool);
        format!("\nthere are prompts to open with --dir {}", path.display())
    };
    library::tool_folders(folder)
        .into_iter()
        .map(hint)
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
