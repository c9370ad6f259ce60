//! The builder through which a program adds its own prompts and completion providers.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::{Error, Library, Prompt};
use crate::access::Caller;
use crate::library::Options;
use crate::prompt::BadName;
use crate::registry::Extensions;

/// cuedeck, with the prompts and providers that a program adds to it.
#[derive(Default)]
#[must_use]
pub struct Cuedeck {
    extensions: Extensions,
    bad_name: Option<BadName>,
}

impl Cuedeck {
    /// cuedeck with nothing added.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a prompt. A stored prompt of the same name replaces it, with a warning.
    pub fn prompt(mut self, prompt: Prompt) -> Self {
        match prompt.model {
            Ok(model) => self.extensions.add_prompt(model, prompt.handler),
            Err(error) => self.bad_name = Some(error),
        }
        self
    }

    /// Binds a provider's id to a function that returns all the values that a caller may send.
    /// They are suggested as the caller types, and any other value is refused.
    pub fn provider(
        mut self,
        id: impl Into<String>,
        values: impl Fn(&Caller) -> Vec<String> + Send + Sync + 'static,
    ) -> Self {
        self.extensions.add_provider(id.into(), Box::new(values));
        self
    }

    /// Opens the library in `folder`, with the added prompts and providers.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidName`](crate::ErrorKind::InvalidName) if an added prompt's name is not
    /// snake_case, and the errors of [`Library::open`].
    ///
    /// ```
    /// use cuedeck::{Caller, Cuedeck, Message, Persona, Prompt};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// let status = Prompt::new("status", |_| Ok(vec![Message::user("All is well.")]));
    /// let library = Cuedeck::new().prompt(status.access(Persona::Public)).open(&folder)?;
    /// assert_eq!(library.render(&Caller::public(), "status", &[])?.text(), "All is well.");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn open(self, folder: impl AsRef<Path>) -> Result<Library, Error> {
        self.open_all(&[folder])
    }

    /// Like [`Self::open`], for several folders, which are merged as by [`Library::open_all`].
    ///
    /// # Errors
    ///
    /// Those of [`Self::open`], for any of the folders.
    pub fn open_all(self, folders: &[impl AsRef<Path>]) -> Result<Library, Error> {
        let options = Options {
            extensions: Arc::new(self.into_extensions()?),
            ..Options::default()
        };
        Library::open_with(folders, options)
    }

    /// Runs the command line on the process's arguments: the workbench, `serve`, or any other
    /// command. This needs the `cli` feature, which is on by default.
    ///
    /// ```no_run
    /// use cuedeck::{Argument, Cuedeck, Message, Persona, Prompt};
    ///
    /// fn main() -> std::process::ExitCode {
    ///     let greet = Prompt::new("greet", |request| {
    ///         let team = request.argument("team").unwrap_or("everyone");
    ///         Ok(vec![Message::user(format!("Write a welcome note to {team}."))])
    ///     })
    ///     .description("Welcome a team")
    ///     .access(Persona::Public)
    ///     .argument(Argument::new("team").provider("teams"));
    ///
    ///     Cuedeck::new()
    ///         .prompt(greet)
    ///         .provider("teams", |_caller| vec!["design".into(), "support".into()])
    ///         .run()
    /// }
    /// ```
    #[cfg(feature = "cli")]
    pub fn run(self) -> std::process::ExitCode {
        crate::cli::run(self.into_extensions())
    }

    fn into_extensions(self) -> Result<Extensions, Error> {
        self.bad_name
            .map_or(Ok(self.extensions), |error| Err(Error::from_name(error)))
    }
}

impl fmt::Debug for Cuedeck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries = self.extensions.entries().iter();
        let names: Vec<_> = entries.map(|entry| &entry.name).collect();
        f.debug_struct("Cuedeck")
            .field("prompts", &names)
            .finish_non_exhaustive()
    }
}
