//! The commits that changed some files, newest first, read as git finds them.

use std::collections::HashSet;
use std::io::BufRead;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::error::GitError;
use super::objects::os_string;
use super::repository::{Process, Repository};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commit {
    pub hash: String,
    pub time: Timestamp,
    pub author: String,
    pub subject: String,
    /// The absolute path that the followed file had at this commit.
    pub file: PathBuf,
}

/// Dropping it stops the search.
pub struct Log {
    repository: Repository,
    process: Process,
    /// From the top of the work tree. The last is the oldest known name of the followed file.
    paths: Vec<PathBuf>,
    seen: HashSet<String>,
    /// The commit whose list of files comes next.
    latest: Option<String>,
}

impl Repository {
    /// The commits that changed `file`, also under earlier names, or any of `others`.
    /// The paths are absolute, with links resolved.
    pub fn log(self, file: &Path, others: &[PathBuf]) -> Result<Log, GitError> {
        let all = others.iter().map(PathBuf::as_path).chain([file]);
        let within = all.filter_map(|path| path.strip_prefix(self.work_tree()).ok());
        let paths: Vec<PathBuf> = within.map(Path::to_owned).collect();
        self.commit("HEAD")?;
        Ok(Log {
            process: self.start_log(&paths)?,
            repository: self,
            paths,
            seen: HashSet::new(),
            latest: None,
        })
    }

    /// Git's own `--follow` takes only one file.
    fn start_log(&self, paths: &[PathBuf]) -> Result<Process, GitError> {
        let mut command = self.command(&["-c", "log.follow=false", "log", "-z", "--name-status"]);
        command.args(["--no-renames", "--no-show-signature", "--encoding=UTF-8"]);
        command.args(["--format=%x00%H%x00%at%x00%aN%x00%s", "HEAD", "--"]);
        command.args(paths);
        Process::start(command)
    }

    /// The path that `commit` renamed to `path`, if it did.
    fn renamed_from(&self, commit: &str, path: &Path) -> Option<PathBuf> {
        // Prompts are short, so lower the similarity threshold: a changed name is a large part of
        // the file.
        let mut command = self.command(&["diff-tree", "-r", "-z", "-M30%", "--diff-filter=R"]);
        command.args(["--name-status", "--no-commit-id", commit]);
        let output = command.output().ok()?.stdout;
        let fields: Vec<PathBuf> = (output.split(|&byte| byte == 0))
            .map(|field| os_string(field).into())
            .collect();
        let (renames, _) = fields.as_chunks();
        let [_, from, _] = renames.iter().find(|[_, _, to]| to == path)?;
        Some(from.clone())
    }
}

impl Log {
    fn field(&mut self) -> Option<Vec<u8>> {
        let mut field = Vec::new();
        self.process.output.read_until(0, &mut field).ok()?;
        field.pop().map(|_| field)
    }

    fn text(&mut self) -> Option<String> {
        Some(String::from_utf8_lossy(&self.field()?).into_owned())
    }

    /// Reads pairs of status and path up to the next commit. If the followed file was renamed
    /// there, starts again with its earlier name too.
    fn skip_files(&mut self) -> Option<()> {
        loop {
            let status = self.field()?;
            if status.is_empty() {
                return Some(());
            }
            let path = PathBuf::from(os_string(&self.field()?));
            if status.ends_with(b"A")
                && self.paths.last() == Some(&path)
                && let Some(commit) = self.latest.take()
                && let Some(earlier) = self.repository.renamed_from(&commit, &path)
            {
                self.paths.push(earlier);
                self.process = self.repository.start_log(&self.paths).ok()?;
            }
        }
    }
}

impl Iterator for Log {
    type Item = Commit;

    /// A commit is an empty field, the four fields of the format, and then its files. It is
    /// returned before those are read, since their end shows only when the next commit is found.
    fn next(&mut self) -> Option<Commit> {
        loop {
            self.skip_files()?;
            let (hash, seconds) = (self.text()?, self.text()?.parse().unwrap_or_default());
            let (author, subject) = (self.text()?, self.text()?);
            self.latest = self.seen.insert(hash.clone()).then(|| hash.clone());
            if self.latest.is_some() {
                return Some(Commit {
                    hash,
                    time: Timestamp::from_second(seconds).unwrap_or_default(),
                    author,
                    subject,
                    file: self.repository.work_tree().join(self.paths.last()?),
                });
            }
        }
    }
}
