//! Finds a library's files and their roles, following only the links that it may.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::diagnostic::{Code, Diagnostic};
use crate::format::layout::{self, Layout, Role};
use crate::format::{Family, Skip, totalcms};

pub struct Found {
    /// From the root.
    pub path: PathBuf,
    pub role: Role,
    /// Why it must not be read.
    pub barred: Option<Box<Diagnostic>>,
}

#[derive(Default)]
pub struct Walk {
    pub layout: Layout,
    pub found: Vec<Found>,
    /// Every folder where a change could matter, with links resolved.
    pub folders: Vec<PathBuf>,
    /// The files that links lead to.
    pub linked: HashSet<PathBuf>,
}

pub fn layout_of(root: &Path) -> Layout {
    let subfolders = root
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .filter(|entry| entry.file_type().is_ok_and(|kind| !kind.is_file()));
    let mut subfolders =
        subfolders.filter(|entry| Layout::TotalCms.is_collection(entry.file_name().as_ref()));
    let is_cms = root.join(totalcms::PROMPTS).is_dir()
        || subfolders.any(|entry| entry.path().join(totalcms::META).is_file());
    if is_cms {
        Layout::TotalCms
    } else {
        Layout::Native
    }
}

/// Why the file at `path`, which is really at `real`, is out of bounds.
pub fn out_of_bounds(
    root: &Path,
    path: &Path,
    real: &Path,
    follow_links: bool,
) -> Option<Diagnostic> {
    let problem = |place: &str| {
        Diagnostic::new(
            Code::OutsideLink,
            format!("this link leaves {place}, so it is skipped"),
        )
    };
    let own = [layout::PARTIALS, layout::ASSETS]
        .into_iter()
        .find(|own| path.starts_with(own));
    match own.filter(|own| {
        !root
            .join(own)
            .canonicalize()
            .is_ok_and(|folder| real.starts_with(folder))
    }) {
        Some(own) => Some(problem(&format!("{own}/")).hint("put the file itself there")),
        None => (!follow_links && !real.starts_with(root))
            .then(|| problem("the library").hint("pass --follow-links to read it")),
    }
}

impl Walk {
    /// `root` has its links resolved.
    pub fn new(root: &Path, follow_links: bool) -> Self {
        let mut walk = Self {
            layout: layout_of(root),
            folders: vec![root.to_owned()],
            ..Self::default()
        };
        let mut entries = WalkDir::new(root)
            .min_depth(1)
            .follow_links(true)
            .into_iter();
        while let Some(entry) = entries.next() {
            match entry {
                Ok(entry)
                    if !walk.visit(root, &entry, follow_links) && entry.file_type().is_dir() =>
                {
                    entries.skip_current_dir()
                }
                Ok(_) => {}
                Err(error) => walk.fail(root, &error),
            }
        }
        walk.skip_what_skills_own();
        // Read in this order, they lie in memory much as lists and loops will visit them.
        walk.found
            .sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        walk
    }

    /// Returns whether to look inside.
    fn visit(&mut self, root: &Path, entry: &DirEntry, follow_links: bool) -> bool {
        let path = entry.path().strip_prefix(root).unwrap_or(entry.path());
        let is_folder = entry.file_type().is_dir();
        let role = match is_folder {
            true => self.layout.enters(path).then_some(Role::Folder),
            // Opening a pipe or a device could wait for ever.
            false => self
                .layout
                .role(path)
                .filter(|_| entry.file_type().is_file()),
        };
        let Some(role) = role else { return false };
        let real = (is_folder || entry.path_is_symlink())
            .then(|| entry.path().canonicalize().ok())
            .flatten();
        let barred = entry
            .path_is_symlink()
            .then(|| {
                out_of_bounds(
                    root,
                    path,
                    real.as_deref().unwrap_or(Path::new("")),
                    follow_links,
                )
            })
            .flatten();
        let open = barred.is_none();
        match real.filter(|_| open) {
            Some(folder) if is_folder => self.folders.push(folder),
            Some(file) => {
                self.folders.extend(file.parent().map(Path::to_owned));
                self.linked.insert(file);
            }
            None => {}
        }
        if !is_folder || !open || self.layout.is_collection(path) {
            self.found.push(Found {
                path: path.to_owned(),
                role,
                barred: barred.map(Box::new),
            });
        }
        open
    }

    fn fail(&mut self, root: &Path, error: &walkdir::Error) {
        let Some((full, path)) = error
            .path()
            .and_then(|full| Some((full, full.strip_prefix(root).ok()?)))
        else {
            return;
        };
        let (Some(cause), Ok(metadata)) = (error.io_error(), full.symlink_metadata()) else {
            // A link back to a folder above adds nothing, and neither does what was just removed.
            return;
        };
        let could_be_folder =
            (metadata.is_dir() || path.extension().is_none()) && self.layout.enters(path);
        if let Some(role) = if could_be_folder {
            Some(Role::Folder)
        } else {
            self.layout.role(path)
        } {
            let what = if metadata.is_symlink() {
                "this link leads nowhere"
            } else {
                "this folder can't be read"
            };
            self.found.retain(|found| found.path != path);
            let problem = Diagnostic::new(Code::Unreadable, format!("{what}: {cause}"));
            self.found.push(Found {
                path: path.to_owned(),
                role,
                barred: Some(problem.into()),
            });
        }
    }

    fn skip_what_skills_own(&mut self) {
        let is_prompt = |found: &Found| found.role == Role::Prompt;
        let owners = self.found.iter().filter(|found| is_prompt(found));
        let owned: HashSet<(PathBuf, Family)> = owners
            .filter_map(|found| {
                layout::owner_at(&found.path).map(|family| (found.path.with_file_name(""), family))
            })
            .collect();
        for found in self
            .found
            .iter_mut()
            .filter(|found| !owned.is_empty() && is_prompt(found))
        {
            let is_in = |family| {
                found
                    .path
                    .ancestors()
                    .any(|folder| owned.contains(&(folder.to_owned(), family)))
            };
            let belongs = match layout::owner_at(&found.path) {
                Some(Family::Skill) => false,
                Some(_) => is_in(Family::Skill),
                None => is_in(Family::Skill) || is_in(Family::Fabric),
            };
            if belongs {
                (found.role, found.barred) = (
                    Role::Skipped(Skip("it belongs to a skill or a pattern")),
                    None,
                );
            }
        }
    }
}
