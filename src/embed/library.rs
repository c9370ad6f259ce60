//! The engine: listing, rendering and completing a library's prompts for a caller.

use std::fmt;
use std::path::Path;

use rmcp::model as mcp;

use super::{Error, ErrorKind};
use crate::access::Caller;
use crate::library::{self, Options};
use crate::registry::{self, Completion, Listing};
use crate::template::Effort;

/// The prompts of a folder, of a project or of several folders. It answers each [`Caller`] exactly as `cuedeck serve` would.
///
/// Clones are cheap and share one state, and any thread may call them.
#[derive(Clone)]
pub struct Library(library::Library);

impl Library {
    /// Reads the prompts in `folder`, which may be a project. To add prompts that are defined in code, use
    /// [`Cuedeck::open`](crate::Cuedeck::open).
    ///
    /// A file with an error does not fail this call. Its prompt is served to nobody, and
    /// [`Self::problems`] names it.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::NoLibrary`] or [`ErrorKind::Io`] if the folder is missing or can't be read.
    ///
    /// ```
    /// use cuedeck::{ErrorKind, Library};
    ///
    /// let error = Library::open("no/such/folder").unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::NoLibrary);
    /// ```
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_all(&[folder])
    }

    /// Reads several folders as one list, as a repeated `--dir` does. Each keeps its own settings,
    /// partials and content, and the earlier folder wins a clash of names.
    ///
    /// # Errors
    ///
    /// Those of [`Self::open`] for any of the folders, and [`ErrorKind::NoLibrary`] if there are none.
    ///
    /// ```
    /// use cuedeck::{Caller, Library};
    ///
    /// # let (mine, shared) = (tempfile::tempdir()?, tempfile::tempdir()?);
    /// std::fs::write(mine.path().join("greet.yaml"), "body: Hi.")?;
    /// std::fs::write(shared.path().join("greet.yaml"), "body: Good morning.")?;
    /// let library = Library::open_all(&[&mine, &shared])?;
    ///
    /// assert_eq!(library.render(&Caller::admin(), "greet", &[])?.text(), "Hi.");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn open_all(folders: &[impl AsRef<Path>]) -> Result<Self, Error> {
        Self::open_with(folders, Options::default())
    }

    pub(super) fn open_with(folders: &[impl AsRef<Path>], options: Options) -> Result<Self, Error> {
        let library = library::Library::open(folders, options);
        library.map(Self).map_err(Error::from_open)
    }

    /// The prompts that `caller` may get, in order of name.
    ///
    /// ```
    /// use cuedeck::{Caller, Library};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// std::fs::write(folder.path().join("greet.yaml"), "{access: public, body: Hello.}")?;
    /// std::fs::write(folder.path().join("payroll.yaml"), "{access: admin, body: Pay.}")?;
    /// let library = Library::open(&folder)?;
    ///
    /// let names: Vec<_> = library.list(&Caller::public()).into_iter().map(|it| it.name).collect();
    /// assert_eq!(names, ["greet"]);
    /// assert_eq!(library.list(&Caller::admin()).len(), 2);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn list(&self, caller: &Caller) -> Vec<mcp::Prompt> {
        self.0.snapshot().list(caller).map(Listing::wire).collect()
    }

    /// Renders the prompt `name` for `caller`. Arguments that it does not declare are ignored.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::UnknownPrompt`], [`ErrorKind::InvalidArgument`] or [`ErrorKind::Failed`].
    ///
    /// ```
    /// use cuedeck::{Caller, ErrorKind, Library};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// let file = "
    /// args: [{name: who, required: true}]
    /// body: Hello, {{ args.who }}.
    /// ";
    /// std::fs::write(folder.path().join("greet.yaml"), file)?;
    /// let library = Library::open(&folder)?;
    ///
    /// let rendered = library.render(&Caller::admin(), "greet", &[("who", "Ada")])?;
    /// assert_eq!(rendered.text(), "Hello, Ada.");
    ///
    /// let missing = library.render(&Caller::admin(), "greet", &[]).unwrap_err();
    /// assert_eq!(missing.kind(), ErrorKind::InvalidArgument);
    /// let hidden = library.render(&Caller::public(), "greet", &[("who", "Ada")]).unwrap_err();
    /// assert_eq!(hidden.kind(), ErrorKind::UnknownPrompt);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn render(
        &self,
        caller: &Caller,
        name: &str,
        arguments: &[(&str, &str)],
    ) -> Result<Rendered, Error> {
        let values = arguments
            .iter()
            .map(|&(name, value)| (name.to_owned(), value.into()))
            .collect();
        let reply = self.0.snapshot().get(caller, name, &values, Effort::Full);
        reply.result.map(Rendered).map_err(Error::from_refusal)
    }

    /// Suggests values for one argument of the prompt `name`, given what has been `typed` so far.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::UnknownPrompt`], or [`ErrorKind::Failed`] if a provider panics.
    ///
    /// ```
    /// use cuedeck::{Caller, Library};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// let file = "
    /// args: [{name: tone, choices: [formal, friendly, blunt]}]
    /// body: Be {{ args.tone }}.
    /// ";
    /// std::fs::write(folder.path().join("reply.yaml"), file)?;
    /// let library = Library::open(&folder)?;
    ///
    /// let completion = library.complete(&Caller::admin(), "reply", "tone", "fr")?;
    /// assert_eq!(completion.values, ["friendly"]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn complete(
        &self,
        caller: &Caller,
        name: &str,
        argument: &str,
        typed: &str,
    ) -> Result<Completion, Error> {
        let completion = self.0.snapshot().complete(caller, name, argument, typed);
        completion.map_err(Error::from_refusal)
    }

    /// The errors and warnings found in loading, each as `file:line:column: severity[code]: message`.
    /// They may quote any file, so show them only to the library's owner.
    pub fn problems(&self) -> Vec<String> {
        let snapshot = self.0.snapshot();
        let problems = snapshot.diagnostics();
        problems.iter().map(ToString::to_string).collect()
    }

    /// Reads the folder again. Without this or [`Self::watch`], changes to files are not seen.
    ///
    /// ```
    /// use cuedeck::{Caller, Library};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// let library = Library::open(&folder)?;
    /// std::fs::write(folder.path().join("good.yaml"), "body: Hello.")?;
    /// std::fs::write(folder.path().join("bad.yaml"), "{access: everyone, body: Hello.}")?;
    /// library.reload();
    ///
    /// assert_eq!(library.list(&Caller::admin()).len(), 1);
    /// assert!(library.problems()[0].starts_with("bad.yaml:1:"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn reload(&self) {
        self.0.reload();
    }

    /// Reloads the library whenever its files change, for as long as the [`Watcher`] is kept.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Io`] if the watching thread can't be started.
    pub fn watch(&self) -> Result<Watcher, Error> {
        match self.0.watch() {
            Ok(watcher) => Ok(Watcher {
                _guard: Box::new(watcher),
            }),
            Err(error) => Err(Error::new(ErrorKind::Io, error)),
        }
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Library").field(&self.0.roots()).finish()
    }
}

/// Keeps a [`Library`] up to date with its files until it is dropped.
#[must_use = "watching stops when this is dropped"]
pub struct Watcher {
    _guard: Box<dyn Send + Sync>,
}

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watcher").finish_non_exhaustive()
    }
}

/// A rendered prompt.
#[derive(Clone, Debug, PartialEq)]
pub struct Rendered(registry::Rendered);

impl Rendered {
    /// The prompt's description.
    pub fn description(&self) -> Option<&str> {
        self.0.description.as_deref()
    }

    /// The messages. They serialize to the JSON that an MCP client gets.
    pub fn messages(&self) -> &[mcp::PromptMessage] {
        &self.0.messages
    }

    /// The text of all the messages, joined by newlines. Other content is a line of summary.
    pub fn text(&self) -> String {
        self.0.text()
    }
}
