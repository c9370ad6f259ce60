//! Finds a repository, resolves a revision's name, and starts git.

use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use super::error::GitError;

/// Git sets these for its hooks. They would override the folder that we ask about.
const LOCATION_VARIABLES: [&str; 4] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repository {
    work_tree: PathBuf,
}

impl Repository {
    /// The repository whose work tree holds `folder`, once links are followed.
    pub fn containing(folder: &Path) -> Result<Self, GitError> {
        let no_repository = || GitError::NoRepository(folder.to_owned());
        let mut repository = Self {
            work_tree: folder.canonicalize().map_err(|_| no_repository())?,
        };
        // A relative answer keeps the spelling of our own paths, and needs no decoding.
        let way_up = match repository.run(&["rev-parse", "--show-cdup"]) {
            Err(GitError::Failed(why)) if why.contains("not a git repository") => {
                return Err(no_repository());
            }
            answer => answer?,
        };
        for _ in way_up.matches("..") {
            repository.work_tree.pop();
        }
        Ok(repository)
    }

    /// The top folder, with links resolved.
    pub fn work_tree(&self) -> &Path {
        &self.work_tree
    }

    /// The full hash of the commit that `revision` names.
    pub fn commit(&self, revision: &str) -> Result<String, GitError> {
        let resolve = |name: &str| {
            let answer = self.run(&["rev-parse", "--verify", "--end-of-options", name]);
            answer
                .ok()
                .filter(|hash| hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
        };
        // Two steps, because a suffix would become part of a name such as `:/message`.
        let commit = resolve(revision).and_then(|hash| resolve(&format!("{hash}^{{commit}}")));
        commit.ok_or_else(|| match revision.to_owned() {
            name if name.contains("..") => GitError::Range(name),
            _ if resolve("HEAD").is_none() => GitError::NoCommits(self.work_tree.clone()),
            name if self.is_shallow() => GitError::NotInShallowClone(name),
            name => GitError::UnknownRevision(name),
        })
    }

    /// Whether the older part of the history was left out when cloning.
    pub fn is_shallow(&self) -> bool {
        self.run(&["rev-parse", "--is-shallow-repository"])
            .is_ok_and(|answer| answer == "true")
    }

    pub(super) fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.arg("-C").arg(&self.work_tree).args(arguments);
        for variable in LOCATION_VARIABLES {
            command.env_remove(variable);
        }
        command.envs([
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("GIT_LITERAL_PATHSPECS", "1"),
            ("GIT_TERMINAL_PROMPT", "0"),
            ("GIT_FLUSH", "1"),
            ("LC_ALL", "C"),
        ]);
        command
    }

    fn run(&self, arguments: &[&str]) -> Result<String, GitError> {
        let output = self.command(arguments).output()?;
        let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
        match output.status.success() {
            true => Ok(text(&output.stdout)),
            false => Err(GitError::Failed(text(&output.stderr))),
        }
    }
}

/// A running git whose output is read as it comes. Dropping it ends the process.
pub(super) struct Process {
    pub child: Child,
    pub output: BufReader<ChildStdout>,
}

impl Process {
    pub fn start(mut command: Command) -> Result<Self, GitError> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.stderr(Stdio::null()).spawn()?;
        let output = child.stdout.take().expect("stdout is piped");
        Ok(Self {
            child,
            output: BufReader::new(output),
        })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
