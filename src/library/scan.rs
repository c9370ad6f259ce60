//! Reads a library's files into a snapshot. A file that has not changed is not read again.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use rayon::prelude::*;

use super::source::{Source, Stamp};
use super::walk::{FoundFile, Walk};
use crate::diagnostic::{Code, Diagnostic};
use crate::format::encoding::decode;
use crate::format::layout::{Layout, Role};
use crate::registry::{Asset, Extensions, File, FileContents, Resources, Snapshot};

#[derive(Clone, Default)]
pub struct Options {
    /// Also follow links that leave the library.
    pub follow_links: bool,
    pub extensions: Arc<Extensions>,
    /// Counts the files read, for a progress display.
    pub progress: Arc<AtomicUsize>,
}

/// A parsed file, with what is needed to tell whether it has changed.
#[derive(Clone)]
pub struct ScannedFile {
    pub file: Arc<File>,
    pub real_path: PathBuf,
    version: Version,
}

#[derive(Clone, Copy, PartialEq)]
enum Version {
    Stamp(Stamp),
    /// A hash of the bytes, for a file that changed too recently for its stamp to be reliable.
    Hash(u64),
    Unknown,
}

/// One reading of a whole library.
pub struct Scan {
    pub snapshot: Arc<Snapshot>,
    pub files: Vec<ScannedFile>,
    /// See [`Walk::folders`].
    pub folders: HashSet<PathBuf>,
    /// See [`Walk::link_targets`].
    pub link_targets: HashSet<PathBuf>,
}

impl Scan {
    /// Reuses whatever has not changed since `previous`, up to the snapshot itself.
    pub fn new(
        source: &Arc<dyn Source>,
        root: &Path,
        options: &Options,
        previous: Option<&Self>,
    ) -> Self {
        // Resolved once, so that a link that is swapped during the scan can't mix two libraries.
        let root = (source.resolve(root)).map_or_else(|_| root.to_owned(), |(real, _)| real);
        let walk = Walk::new(&**source, &root, options.follow_links);
        let previous = previous.filter(|previous| previous.is_of(&root, walk.layout));
        let previous_files = previous.map(Self::files_by_path).unwrap_or_default();
        let reader = FileReader {
            source,
            library_name: root.file_name().and_then(OsStr::to_str).unwrap_or_default(),
            layout: walk.layout,
            progress: &options.progress,
            now: SystemTime::now(),
        };
        let files: Vec<ScannedFile> = (walk.files.into_par_iter().with_min_len(32))
            .filter_map(|found| {
                let previous = previous_files.get(found.path.as_os_str()).copied();
                let previous = previous.filter(|previous| previous.file.role == found.role);
                reader.scan(found, previous)
            })
            .collect();
        Self {
            snapshot: build_snapshot(&root, walk.layout, &files, options, previous),
            files,
            folders: walk.folders,
            link_targets: walk.link_targets,
        }
    }

    /// The same library with other files. Reuses the snapshot of `previous` if it has those files.
    pub fn with_files(&self, files: Vec<ScannedFile>, options: &Options, previous: &Self) -> Self {
        let Resources { root, layout, .. } = &**self.snapshot.resources();
        let previous = Some(previous).filter(|previous| previous.is_of(root, *layout));
        Self {
            snapshot: build_snapshot(root, *layout, &files, options, previous),
            files,
            folders: self.folders.clone(),
            link_targets: self.link_targets.clone(),
        }
    }

    pub fn files_by_path(&self) -> HashMap<&OsStr, &ScannedFile> {
        let files = self.files.iter();
        files.map(|it| (it.file.path.as_os_str(), it)).collect()
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.snapshot, &other.snapshot)
    }

    fn is_of(&self, root: &Path, layout: Layout) -> bool {
        let resources = self.snapshot.resources();
        resources.root == root && resources.layout == layout
    }
}

fn build_snapshot(
    root: &Path,
    layout: Layout,
    files: &[ScannedFile],
    options: &Options,
    previous: Option<&Scan>,
) -> Arc<Snapshot> {
    let links = links_within(root, files);
    let previous = previous.filter(|previous| links_within(root, &previous.files) == links);
    let unchanged = |is_wanted: fn(&File) -> bool| {
        let identity = |it: &ScannedFile| is_wanted(&it.file).then_some(Arc::as_ptr(&it.file));
        previous.filter(|previous| {
            let old = previous.files.iter().filter_map(identity);
            old.eq(files.iter().filter_map(identity))
        })
    };
    if let Some(previous) = unchanged(|_| true) {
        return previous.snapshot.clone();
    }
    let all = || files.iter().map(|scanned| &*scanned.file);
    let resources = match unchanged(File::is_shared) {
        Some(previous) => previous.snapshot.resources().clone(),
        None => {
            let shared: Vec<&File> = all().filter(|file| file.is_shared()).collect();
            Resources::new(root.to_owned(), layout, &shared)
                .with_links(links)
                .into()
        }
    };
    Snapshot::new(all(), resources, options.extensions.clone()).into()
}

/// The path of each file that is reached through a link, with its real path in the library.
fn links_within(root: &Path, files: &[ScannedFile]) -> HashMap<PathBuf, PathBuf> {
    let link = |scanned: &ScannedFile| {
        let (path, target) = (
            &scanned.file.path,
            scanned.real_path.strip_prefix(root).ok()?,
        );
        (path != target).then(|| (path.clone(), target.to_owned()))
    };
    files.iter().filter_map(link).collect()
}

struct FileReader<'a> {
    source: &'a Arc<dyn Source>,
    library_name: &'a str,
    layout: Layout,
    progress: &'a AtomicUsize,
    now: SystemTime,
}

impl FileReader<'_> {
    /// `None` for a file that was removed after it was found.
    fn scan(&self, mut found: FoundFile, previous: Option<&ScannedFile>) -> Option<ScannedFile> {
        let problem = found.problem.take();
        let (path, role) = (&found.path, found.role);
        let unread = |file: File| {
            let same = previous.filter(|it| it.file.says_the_same_as(&file));
            let file = same.map_or_else(|| file.into(), |it| it.file.clone());
            (file, Version::Unknown)
        };
        let unreadable = |problem| unread(File::unreadable(path, role, "".into(), problem));
        let (file, version) = match (problem, role) {
            (Some(problem), _) => unreadable(*problem),
            (None, Role::Folder) => unread(File::new(path, role, FileContents::Plain)),
            (None, Role::Skipped(why)) => unread(File::new(path, role, FileContents::Skipped(why))),
            (None, _) => match self.read(&found, previous) {
                Ok(read) => read,
                Err(error) if error.kind() == io::ErrorKind::NotFound => return None,
                Err(error) if error.kind() == io::ErrorKind::FileTooLarge => {
                    unreadable(role.too_large())
                }
                Err(error) => {
                    let message = format!("the file can't be read: {error}");
                    unreadable(Diagnostic::new(Code::Unreadable, message))
                }
            },
        };
        Some(ScannedFile {
            file,
            real_path: found.real_path,
            version,
        })
    }

    fn read(
        &self,
        found: &FoundFile,
        previous: Option<&ScannedFile>,
    ) -> io::Result<(Arc<File>, Version)> {
        let (path, role) = (&found.path, found.role);
        let stamp = self.source.stamp(&found.real_path)?;
        if let Some(previous) = previous.filter(|it| it.version == Version::Stamp(stamp)) {
            return Ok((previous.file.clone(), previous.version));
        }
        let reliable = stamp.is_reliable(self.now).then_some(Version::Stamp(stamp));
        if role == Role::Asset {
            let file = File::new(path, role, self.asset(found.real_path.clone(), stamp));
            return Ok((file.into(), reliable.unwrap_or(Version::Unknown)));
        }
        self.progress.fetch_add(1, Ordering::Relaxed);
        let bytes = read_whole(&**self.source, &found.real_path, role, stamp.size)?;
        let hash = || Version::Hash(BuildHasherDefault::<DefaultHasher>::new().hash_one(&bytes));
        let file = match (previous, decode(&bytes, role.last_line())) {
            (Some(previous), _) if previous.version == hash() => previous.file.clone(),
            (Some(previous), (text, None)) if previous.file.was_read_from(&text) => {
                previous.file.clone()
            }
            (_, (text, None)) => {
                File::read(self.layout, self.library_name, path, role, text.into()).into()
            }
            (_, (text, Some(problem))) => File::unreadable(path, role, text.into(), problem).into(),
        };
        Ok((file, reliable.unwrap_or_else(hash)))
    }

    /// An asset is read when it is first sent. If it has been replaced by then, the new bytes may
    /// be for other callers than this snapshot allows, so they are refused.
    fn asset(&self, real_path: PathBuf, stamp: Stamp) -> FileContents {
        let source = self.source.clone();
        FileContents::Asset(Asset::new(stamp.size, move || {
            let bytes = read_whole(&*source, &real_path, Role::Asset, stamp.size)?;
            if source.stamp(&real_path)? != stamp {
                return Err(io::Error::other("it has just changed; try again"));
            }
            Ok(bytes)
        }))
    }
}

/// Reads a file that is expected to have `size` bytes, but never more than its role's limit.
fn read_whole(source: &dyn Source, file: &Path, role: Role, mut size: u64) -> io::Result<Vec<u8>> {
    let limit = role.max_bytes();
    while size <= limit {
        let bytes = source.read(file, size + 1)?;
        if bytes.len() as u64 <= size {
            return Ok(bytes);
        }
        // The file has grown, so allow for the largest size, and then give up.
        size = limit.max(size + 1);
    }
    let message = role.too_large().message;
    Err(io::Error::new(io::ErrorKind::FileTooLarge, message))
}
