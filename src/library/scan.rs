//! Reads a library's files into a snapshot. A file that has not changed is not read again.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use rayon::prelude::*;

use super::locate::locate;
use super::source::{Source, Stamp};
use super::walk::{FoundFile, SkillFolder, Walk};
use crate::diagnostic::{Code, Diagnostic};
use crate::format::encoding::decode;
use crate::format::layout::Role;
use crate::registry::{Asset, Extensions, File, FileContents, Location, Resources, Snapshot};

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

/// The result of one scan of all the opened folders.
pub struct Scan {
    pub snapshot: Arc<Snapshot>,
    pub locations: Vec<Arc<Location>>,
    pub files: Vec<ScannedFile>,
    /// See [`Walk::folders`].
    pub folders: HashSet<PathBuf>,
    /// See [`Walk::link_targets`].
    pub link_targets: HashSet<PathBuf>,
}

impl Scan {
    /// Reads `roots`, each the absolute path of a library or a project. Unchanged files are reused
    /// from `previous`, and so is its snapshot if nothing has changed.
    pub fn new(
        source: &Arc<dyn Source>,
        roots: &[PathBuf],
        options: &Options,
        previous: Option<&Self>,
    ) -> Self {
        let previous_locations = previous.map_or(&[][..], |previous| &previous.locations);
        let opened = locate(&**source, roots, previous_locations);
        let (mut locations, mut found) = (Vec::new(), Vec::new());
        let (mut folders, mut link_targets) = (HashSet::new(), HashSet::new());
        for location in &opened {
            let walk = Walk::new(&**source, location, &opened, options.follow_links);
            locations.push(Arc::new(Location {
                layout: walk.layout,
                ..location.clone()
            }));
            found.extend(walk.files.into_iter().map(|file| (location.index, file)));
            folders.extend(walk.folders);
            link_targets.extend(walk.link_targets);
        }
        let previous_files = previous.map(Self::files_by_path).unwrap_or_default();
        let now = SystemTime::now();
        let files: Vec<ScannedFile> = (found.into_par_iter().with_min_len(32))
            .filter_map(|(index, found): (usize, FoundFile)| {
                let location = &locations[index];
                let path = location.join(&found.path);
                let previous = previous_files.get(path.as_os_str()).copied();
                let previous = previous
                    .filter(|it| it.file.role == found.role && it.file.location == *location);
                let reader = FileReader {
                    source,
                    location,
                    progress: &options.progress,
                    now,
                };
                reader.scan(FoundFile { path, ..found }, previous)
            })
            .collect();
        Self {
            snapshot: build_snapshot(&locations, &files, options, previous),
            locations,
            files,
            folders,
            link_targets,
        }
    }

    /// The same folders with other files. Reuses the snapshot of `previous` if it has those files.
    pub fn with_files(&self, files: Vec<ScannedFile>, options: &Options, previous: &Self) -> Self {
        Self {
            snapshot: build_snapshot(&self.locations, &files, options, Some(previous)),
            locations: self.locations.clone(),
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
}

/// The files of one opened folder.
#[derive(Default)]
struct FolderFiles<'a> {
    files: Vec<&'a File>,
    /// The files that can affect any prompt, such as settings and partials.
    shared: Vec<&'a Arc<File>>,
    /// The local path of each file that is reached through a link, with its real path in the folder.
    links: HashMap<PathBuf, PathBuf>,
}

impl<'a> FolderFiles<'a> {
    fn of_each(folders: usize, files: &'a [ScannedFile]) -> Vec<Self> {
        let mut folders: Vec<Self> = (0..folders).map(|_| Self::default()).collect();
        for ScannedFile {
            file, real_path, ..
        } in files
        {
            let folder = &mut folders[file.location.index];
            folder.files.push(file);
            folder.shared.extend(file.is_shared().then_some(file));
            if let Ok(target) = real_path.strip_prefix(&file.location.root)
                && target != file.local_path()
            {
                (folder.links).insert(file.local_path().to_owned(), target.to_owned());
            }
        }
        folders
    }

    /// Whether both have the very same files, among those that are wanted.
    fn matches(&self, other: &Self, is_wanted: fn(&File) -> bool) -> bool {
        let identity = |file: &&File| is_wanted(file).then_some(std::ptr::from_ref(*file));
        let ours = self.files.iter().filter_map(identity);
        self.links == other.links && ours.eq(other.files.iter().filter_map(identity))
    }
}

fn build_snapshot<'a>(
    locations: &[Arc<Location>],
    files: &'a [ScannedFile],
    options: &Options,
    previous: Option<&'a Scan>,
) -> Arc<Snapshot> {
    let previous = previous.filter(|previous| previous.locations == locations);
    let new = FolderFiles::of_each(locations.len(), files);
    let old = previous.map(|it| (it, FolderFiles::of_each(locations.len(), &it.files)));
    if let Some((previous, old)) = &old
        && (new.iter().zip(old)).all(|(new, old)| new.matches(old, |_| true))
    {
        return previous.snapshot.clone();
    }
    let with_resources = |(new, location): (FolderFiles<'a>, &Arc<Location>)| {
        let resources = match &old {
            Some((previous, old)) if new.matches(&old[location.index], File::is_shared) => {
                previous.snapshot.folders()[location.index]
                    .resources()
                    .clone()
            }
            _ => {
                let shared = new.shared.into_iter().cloned().collect();
                let resources = Resources::new(location.clone(), shared);
                resources.with_links(new.links).into()
            }
        };
        (resources, new.files)
    };
    let folders = new.into_iter().zip(locations).map(with_resources);
    Snapshot::new(folders.collect(), &options.extensions).into()
}

/// Reads files of one folder, whose paths start from the snapshot's base.
struct FileReader<'a> {
    source: &'a Arc<dyn Source>,
    location: &'a Arc<Location>,
    progress: &'a AtomicUsize,
    now: SystemTime,
}

impl FileReader<'_> {
    /// `None` for a file that was removed after it was found.
    fn scan(&self, mut found: FoundFile, previous: Option<&ScannedFile>) -> Option<ScannedFile> {
        if let Some(skill) = found.skill.take() {
            return Some(self.skill_files(&found.path, *skill, previous));
        }
        let problem = found.problem.take();
        let (path, role) = (&found.path, found.role);
        let unread = |file: File| {
            let same = previous.filter(|it| it.file.has_same_problems_as(&file));
            let file = same.map_or_else(|| file.into(), |it| it.file.clone());
            (file, Version::Unknown)
        };
        let unreadable = |problem| {
            unread(File::unreadable(
                self.location,
                path,
                role,
                "".into(),
                problem,
            ))
        };
        let (file, version) = match (problem, role) {
            (Some(problem), _) => unreadable(*problem),
            (None, Role::Folder) => {
                unread(File::new(self.location, path, role, FileContents::Plain))
            }
            (None, Role::Skipped(why)) => unread(File::new(
                self.location,
                path,
                role,
                FileContents::Skipped(why),
            )),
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
            let file = File::new(
                self.location,
                path,
                role,
                self.asset(found.real_path.clone(), stamp),
            );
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
            (_, (text, None)) => File::read(self.location, path, role, text.into()).into(),
            (_, (text, Some(problem))) => {
                File::unreadable(self.location, path, role, text.into(), problem).into()
            }
        };
        Ok((file, reliable.unwrap_or_else(hash)))
    }

    /// Scans all of a skill's files as one item, whose version is a hash of their names and stamps.
    fn skill_files(
        &self,
        path: &Path,
        skill: SkillFolder,
        previous: Option<&ScannedFile>,
    ) -> ScannedFile {
        let mut hasher = DefaultHasher::new();
        (&skill.real_path, &skill.nested).hash(&mut hasher);
        for (file, stamp) in &skill.files {
            (&file.path, &file.link_target, stamp).hash(&mut hasher);
        }
        let is_reliable = skill.files.iter().all(|(_, it)| it.is_reliable(self.now));
        let version = is_reliable.then(|| Version::Hash(hasher.finish()));
        if let Some(previous) = previous.filter(|it| Some(it.version) == version) {
            return previous.clone();
        }
        let real_path = skill.real_path.clone();
        let contents = FileContents::SkillFiles(skill.into_files(self.source.clone()).into());
        ScannedFile {
            file: File::new(self.location, path, Role::SkillFile, contents).into(),
            real_path,
            version: version.unwrap_or(Version::Unknown),
        }
    }

    /// An asset is read when it is first sent. If the file has changed by then, the read fails,
    /// since this snapshot's access rules may not apply to the new bytes.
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
