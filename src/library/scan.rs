//! Reads a library's files into a snapshot. A file that has not changed is not read again.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::SystemTime;

use rayon::prelude::*;

use super::Options;
use super::os::Stamp;
use super::walk::{Found, Walk};
use crate::diagnostic::{Code, Diagnostic};
use crate::format::encoding::decode;
use crate::format::layout::{Layout, Role};
use crate::registry::{Asset, File, FileContents, Resources, Snapshot};

struct Known {
    /// `None` where the file could have changed since without its stamp showing it.
    stamp: Option<Stamp>,
    file: Arc<File>,
}

pub struct Scan {
    pub snapshot: Arc<Snapshot>,
    pub folders: Vec<PathBuf>,
    pub linked: HashSet<PathBuf>,
    known: Vec<Known>,
}

impl Scan {
    pub fn new(root: &Path, options: &Options, before: Option<&Self>) -> Self {
        // Resolved once, so that a link swapped midway can't mix two libraries.
        let root = root.canonicalize().unwrap_or_else(|_| root.to_owned());
        let Walk {
            layout,
            found,
            folders,
            linked,
        } = Walk::new(&root, options.follow_links);
        let before = before.filter(|before| {
            let resources = before.snapshot.resources();
            resources.layout == layout && resources.root == root
        });
        let earlier: HashMap<&OsStr, &Known> = before
            .iter()
            .flat_map(|it| &it.known)
            .map(|it| (it.file.path.as_os_str(), it))
            .collect();
        let earlier_of = |path: &Path| earlier.get(path.as_os_str()).copied();
        let reader = Reader {
            root: &root,
            layout,
            options,
            now: SystemTime::now(),
        };
        let known: Vec<(Known, bool)> = (found.into_par_iter().with_min_len(32))
            .filter_map(|found| {
                let earlier = earlier_of(&found.path).filter(|it| it.file.role == found.role);
                let known = reader.read(found, earlier)?;
                let same = earlier.is_some_and(|it| Arc::ptr_eq(&it.file, &known.file));
                Some((known, same))
            })
            .collect();

        // The scan before, if none of its files of some kind was added, changed or removed.
        let unchanged = |kind: fn(&File) -> bool| {
            let mut now = known.iter().filter(|(known, _)| kind(&known.file));
            let then = |before: &Self| {
                before
                    .known
                    .iter()
                    .filter(|known| kind(&known.file))
                    .count()
            };
            before
                .filter(|before| now.clone().count() == then(before) && now.all(|&(_, same)| same))
        };
        let files = || known.iter().map(|(known, _)| &*known.file);
        let snapshot = unchanged(|_| true)
            .map(|before| before.snapshot.clone())
            .unwrap_or_else(|| {
                let resources = unchanged(File::is_shared)
                    .map(|before| before.snapshot.resources().clone())
                    .unwrap_or_else(|| {
                        Resources::new(
                            root.clone(),
                            layout,
                            &files().filter(|file| file.is_shared()).collect::<Vec<_>>(),
                        )
                        .into()
                    });
                Snapshot::new(files(), resources, options.extensions.clone()).into()
            });
        Self {
            snapshot,
            folders,
            linked,
            known: known.into_iter().map(|(known, _)| known).collect(),
        }
    }
}

struct Reader<'a> {
    root: &'a Path,
    layout: Layout,
    options: &'a Options,
    now: SystemTime,
}

impl Reader<'_> {
    /// `None` for a file that has gone since it was found.
    fn read(&self, Found { path, role, barred }: Found, earlier: Option<&Known>) -> Option<Known> {
        let full = self.root.join(&path);
        let kept = |same: &dyn Fn(&File) -> bool| {
            earlier.map(|it| it.file.clone()).filter(|file| same(file))
        };
        let unstamped = |file: File| {
            let file =
                kept(&|earlier| earlier.says_the_same_as(&file)).unwrap_or_else(|| file.into());
            Some(Known { stamp: None, file })
        };
        let unreadable = |problem| unstamped(File::unreadable(&path, role, "".into(), problem));
        let failed = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => None,
            _ => unreadable(Diagnostic::new(
                Code::Unreadable,
                format!("the file can't be read: {error}"),
            )),
        };
        match (barred, role) {
            (Some(problem), _) => return unreadable(*problem),
            (None, Role::Folder) => return unstamped(File::new(&path, role, FileContents::Plain)),
            (None, Role::Skipped(why)) => {
                return unstamped(File::new(&path, role, FileContents::Skipped(why)));
            }
            _ => {}
        }
        let metadata = match fs::metadata(&full) {
            Ok(metadata) => metadata,
            Err(error) => return failed(error),
        };
        let stamp = Some(Stamp::of(&metadata)).filter(|stamp| stamp.is_settled(self.now));
        let file = match kept(&|_| stamp.is_some() && earlier.is_some_and(|it| it.stamp == stamp)) {
            Some(file) => file,
            None if role == Role::Asset => File::new(
                &path,
                role,
                FileContents::Asset(Asset::new(metadata.len(), move || read(&full, role, 0))),
            )
            .into(),
            None if metadata.len() > role.most_bytes() => return unreadable(role.too_large()),
            None => {
                self.options.progress.fetch_add(1, Ordering::Relaxed);
                let folder = self
                    .root
                    .file_name()
                    .and_then(OsStr::to_str)
                    .unwrap_or_default();
                match read(&full, role, metadata.len())
                    .map(|bytes| decode(&bytes, role.last_line()))
                {
                    Ok((text, None)) => {
                        kept(&|file| file.was_read_from(&text)).unwrap_or_else(|| {
                            File::read(self.layout, folder, &path, role, text.into()).into()
                        })
                    }
                    Ok((text, Some(problem))) => {
                        File::unreadable(&path, role, text.into(), problem).into()
                    }
                    Err(error) => return failed(error),
                }
            }
        };
        Some(Known { stamp, file })
    }
}

/// Bounded, since a file can grow after its size was checked.
fn read(path: &Path, role: Role, expected: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(usize::try_from(expected + 1).unwrap_or_default());
    fs::File::open(path)?
        .take(role.most_bytes() + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > role.most_bytes() {
        Err(io::Error::other(role.too_large().message))
    } else {
        Ok(bytes)
    }
}
