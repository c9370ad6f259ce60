//! Why a repository's history can't be read.

use std::io;
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GitError {
    #[error("git is not installed, or is not on PATH; it is needed to read earlier versions")]
    NotInstalled,
    #[error("{} is not in a git repository, so it has no earlier versions", .0.display())]
    NoRepository(PathBuf),
    #[error("the git repository at {} has no commits yet", .0.display())]
    NoCommits(PathBuf),
    #[error("git knows no commit called `{0}`; give a branch, a tag or a commit's hash")]
    UnknownRevision(String),
    #[error(
        "git knows no commit called `{0}` in this shallow clone; fetch it, for example with `git fetch --unshallow`, or with `fetch-depth: 0` in GitHub Actions"
    )]
    NotInShallowClone(String),
    #[error(
        "`{0}` is a range; give one revision to compare with the files now, such as the result of `git merge-base main HEAD`"
    )]
    Range(String),
    #[error("the git repository at {} lacks the object {}; fetch it, or run `git fsck`", .0.display(), .1)]
    MissingObject(PathBuf, String),
    #[error("the submodule {} is not checked out; run `git submodule update --init`", .0.display())]
    MissingSubmodule(PathBuf),
    #[error("git failed: {0}")]
    Failed(String),
}

impl From<io::Error> for GitError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::NotInstalled,
            _ => Self::Failed(error.to_string()),
        }
    }
}
