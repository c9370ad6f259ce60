//! Lists a skill's supporting files. It reads their metadata, but not their contents.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic, slash_path};
use crate::format::layout::{self, GENERATED_FOLDER_MARKERS};
use crate::library::copies::is_copy;
use crate::library::source::{FileKind, Source, Stamp};
use crate::registry::{SkillFiles, SupportingFile};

/// A folder that holds a `SKILL.md`. The lists are filled by [`Self::list`].
#[derive(Default)]
pub struct SkillFolder {
    /// Relative to the opened folder.
    pub path: PathBuf,
    /// Absolute, with links resolved.
    pub real_path: PathBuf,
    /// In order of path.
    pub files: Vec<(SupportingFile, Stamp)>,
    /// The `SKILL.md` of each nested skill, relative to this folder. Their files are not listed
    /// here.
    pub nested: Vec<PathBuf>,
    /// The real paths of this folder and of those in it that were listed.
    pub folders: Vec<PathBuf>,
    /// What is left out and should be reported, by its path from this folder.
    pub problems: Vec<(String, Diagnostic)>,
}

/// A file or folder in a skill.
struct Place {
    /// From the skill's folder, with `/` between its parts.
    path: String,
    real_path: PathBuf,
    is_behind_link: bool,
}

impl SkillFolder {
    /// `entries` are those of the folder itself, without the ones that the library reads.
    pub fn list(mut self, source: &dyn Source, entries: &[(OsString, FileKind)]) -> Self {
        let top = Place {
            path: String::new(),
            real_path: self.real_path.clone(),
            is_behind_link: false,
        };
        self.add_entries(source, top, entries);
        self.files.sort_unstable_by(|a, b| a.0.path.cmp(&b.0.path));
        self.nested.sort();
        self
    }

    /// A read fails if the file has changed since the scan, since the scan's access rules may not
    /// apply to the new bytes.
    pub fn into_files(self, source: Arc<dyn Source>) -> SkillFiles {
        let (files, stamps): (_, Vec<Stamp>) = self.files.into_iter().unzip();
        let folder = self.real_path;
        SkillFiles::new(files, self.nested, move |index, file| {
            let path = folder.join(file.link_target.as_ref().unwrap_or(&file.path));
            let is_unchanged = || Ok::<_, io::Error>(source.stamp(&path)? == stamps[index]);
            // The first test keeps us from opening a pipe that has taken the file's place.
            let bytes = is_unchanged()?.then(|| source.read(&path, file.size));
            match bytes.transpose()? {
                Some(bytes) if is_unchanged()? => Ok(bytes),
                _ => Err(io::Error::other("it has just changed; try again")),
            }
        })
    }

    fn add_entries(
        &mut self,
        source: &dyn Source,
        folder: Place,
        entries: &[(OsString, FileKind)],
    ) {
        let names: HashSet<&OsStr> = entries.iter().map(|(name, _)| name.as_os_str()).collect();
        let exists =
            |name: &str| layout::is_skill_file_name(name) || names.contains(OsStr::new(name));
        for (name, kind) in entries {
            let name = name.to_str().filter(|it| layout::may_go_with_skill(it));
            let Some(name) = name.filter(|it| !is_copy(it, &exists)) else {
                continue;
            };
            let place = Place {
                path: match folder.path.as_str() {
                    "" => name.to_owned(),
                    path => [path, name].join("/"),
                },
                real_path: folder.real_path.join(name),
                is_behind_link: folder.is_behind_link,
            };
            self.add(source, place, *kind);
        }
        self.folders.push(folder.real_path);
    }

    fn add(&mut self, source: &dyn Source, place: Place, kind: FileKind) {
        let added = match kind {
            FileKind::File => self.add_file(source, &place),
            FileKind::Folder => match source.list(&place.real_path) {
                Ok(entries) => return self.add_folder(source, place, &entries),
                Err(error) => Err(error),
            },
            // Links behind links could form a cycle, or multiply the files without limit.
            FileKind::Link if !place.is_behind_link => return self.add_link(source, place),
            FileKind::Link | FileKind::Special => Ok(()),
        };
        if let Some(error) = added
            .err()
            .filter(|it| it.kind() != io::ErrorKind::NotFound)
        {
            let problem = Diagnostic::new(Code::Unreadable, format!("it can't be read: {error}"));
            self.problems.push((place.path, problem));
        }
    }

    fn add_file(&mut self, source: &dyn Source, place: &Place) -> io::Result<()> {
        let stamp = source.stamp(&place.real_path)?;
        let target = (place.is_behind_link).then(|| place.real_path.strip_prefix(&self.real_path));
        let target = target.transpose().map_err(io::Error::other)?;
        let mut file = SupportingFile::new(place.path.clone(), stamp.size);
        (file.is_executable, file.link_target) = (stamp.is_executable, target.map(slash_path));
        self.files.push((file, stamp));
        Ok(())
    }

    fn add_folder(&mut self, source: &dyn Source, place: Place, entries: &[(OsString, FileKind)]) {
        let names = || entries.iter().filter_map(|(name, _)| name.to_str());
        if names().any(|name| GENERATED_FOLDER_MARKERS.contains(&name)) {
            return;
        }
        if let Some(name) = names().find(|name| layout::is_skill_file_name(name)) {
            let nested = Path::new(&place.path).join(name);
            self.nested
                .extend((!place.is_behind_link).then_some(nested));
        } else if let Some(name) = names().find(|name| layout::looks_like_settings(name)) {
            let message = "settings are read only at the library's root, so this folder's files are not served";
            let hint = "move its rules to the root's cuedeck.yaml, and remove or rename this file";
            let problem = Diagnostic::new(Code::BadValue, message).hint(hint);
            self.problems
                .push((format!("{}/{name}", place.path), problem));
        } else {
            return self.add_entries(source, place, entries);
        }
        self.folders.push(place.real_path);
    }

    fn add_link(&mut self, source: &dyn Source, link: Place) {
        let message = match source.resolve(&link.real_path) {
            Ok((target, _)) if link.real_path.starts_with(&target) => "this link forms a loop",
            Ok((real_path, kind)) if real_path.starts_with(&self.real_path) => {
                let target = Place {
                    path: link.path,
                    real_path,
                    is_behind_link: true,
                };
                return self.add(source, target, kind);
            }
            Ok(_) => "this link leaves the skill's folder",
            Err(_) => "this link leads nowhere",
        };
        let problem = Diagnostic::new(Code::OutsideLink, format!("{message}, so it is not served"));
        let problem = problem.hint("put the file itself in the skill's folder");
        self.problems.push((link.path, problem));
    }
}
