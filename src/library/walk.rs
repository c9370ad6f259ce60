//! Finds a library's files and their roles, and decides which links and folders to follow.

mod skill_folder;

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub use self::skill_folder::SkillFolder;
use super::copies::is_copy;
use super::source::{FileKind, Source};
use crate::diagnostic::{Code, Diagnostic};
use crate::format::layout::{
    self, GENERATED_FOLDER_MARKERS, Layout, OwnedFolders, Role, SYNC_MARKER,
};
use crate::format::{Format, Skip, totalcms};
use crate::registry::Location;

const LINKED: Skip = Skip("it is a link to something that is loaded from its own place");

pub struct FoundFile {
    /// Relative to the opened folder.
    pub path: PathBuf,
    /// Absolute, with links resolved.
    pub real_path: PathBuf,
    pub role: Role,
    /// Why it must not be read.
    pub problem: Option<Box<Diagnostic>>,
    /// For [`Role::SkillFile`], the skill's files.
    pub skill: Option<Box<SkillFolder>>,
}

#[derive(Default)]
pub struct Walk {
    pub layout: Layout,
    /// In order of path.
    pub files: Vec<FoundFile>,
    /// The real path of every folder in which a change could matter.
    pub folders: HashSet<PathBuf>,
    /// The real paths of the files and folders that links lead to.
    pub link_targets: HashSet<PathBuf>,
}

impl Walk {
    /// Walks `location`, which is one of the `opened` folders.
    pub fn new(
        source: &dyn Source,
        location: &Location,
        opened: &[Location],
        follow_links: bool,
    ) -> Self {
        let root = &*location.root;
        let inner = (opened
            .iter()
            .filter(|_| !location.path.as_os_str().is_empty()))
        .filter_map(|other| other.path.strip_prefix(&location.path).ok());
        let mut walker = Walker {
            source,
            root,
            opened,
            inner_folders: inner.collect(),
            follow_links,
            ancestors: Vec::new(),
            unlisted_skills: Vec::new(),
            walk: Self::default(),
        };
        let entries = source.list(root).unwrap_or_default();
        walker.walk.layout = layout_of(source, root, &entries);
        walker.visit_entries(Path::new(""), root, &entries);
        walker.list_skills();
        let mut walk = walker.walk;
        walk.skip_files_of_skills();
        // Files that are read in this order lie in memory in the order that requests visit them.
        walk.files
            .sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
        walk
    }

    /// The other files in a skill's or a Fabric pattern's folder are not prompts.
    fn skip_files_of_skills(&mut self) {
        let prompts = (self.files.iter())
            .filter(|file| matches!(file.role, Role::Prompt | Role::Skipped(LINKED)));
        let owned = OwnedFolders::new(prompts.map(|file| file.path.as_path()));
        for file in self
            .files
            .iter_mut()
            .filter(|file| file.role == Role::Prompt)
        {
            if let Some(reason) = owned.skip(&file.path) {
                (file.role, file.problem) = (Role::Skipped(reason), None);
            }
        }
    }
}

type Entries = [(OsString, FileKind)];

struct Walker<'a> {
    source: &'a dyn Source,
    root: &'a Path,
    opened: &'a [Location],
    /// The opened folders inside this one. Their files would otherwise have the same path twice.
    inner_folders: Vec<&'a Path>,
    follow_links: bool,
    /// The real paths of the folders that are being visited, to detect link cycles.
    ancestors: Vec<PathBuf>,
    /// The skills whose files are not listed yet, each with the candidate entries of its folder.
    unlisted_skills: Vec<(SkillFolder, Vec<(OsString, FileKind)>)>,
    walk: Walk,
}

impl Walker<'_> {
    fn visit_entries(&mut self, folder: &Path, real_folder: &Path, entries: &Entries) {
        self.walk.folders.insert(real_folder.to_owned());
        self.ancestors.push(real_folder.to_owned());
        let names: HashSet<&OsStr> = entries.iter().map(|(name, _)| name.as_os_str()).collect();
        let exists = |name: &str| names.contains(OsStr::new(name));
        let is_skill = entries
            .iter()
            .any(|(name, kind)| self.is_skill_file(folder, name, *kind));
        let mut of_skill = Vec::new();
        for (name, kind) in entries {
            if is_skill && !is_read_beside_skill(folder, name) {
                of_skill.push((name.clone(), *kind));
                continue;
            }
            let (path, real_path) = (folder.join(name), real_folder.join(name));
            // Partials and assets are used only where a prompt names them, so a copy is harmless.
            if own_folder(&path).is_some() || !is_copy(&name.to_string_lossy(), &exists) {
                match kind {
                    FileKind::Link => self.visit_link(path, real_path),
                    _ => self.visit(path, real_path, *kind),
                }
            } else if self.role(&path, *kind).is_some() {
                let reason = Skip("it is named like a copy of a file or folder beside it");
                self.add(path, real_path, Role::Skipped(reason), None);
            }
        }
        self.ancestors.pop();
        if !of_skill.is_empty() {
            let skill = SkillFolder {
                path: folder.to_owned(),
                real_path: real_folder.to_owned(),
                ..SkillFolder::default()
            };
            self.unlisted_skills.push((skill, of_skill));
        }
    }

    fn is_skill_file(&self, folder: &Path, name: &OsStr, kind: FileKind) -> bool {
        let path = || folder.join(name);
        name.to_str().is_some_and(layout::is_skill_file_name)
            && self.walk.layout == Layout::Native
            && self.role(&path(), kind) == Some(Role::Prompt)
            && layout::folder_format(&path()) == Some(Format::SKILL)
    }

    /// Lists the files of the skills that were found, in parallel, and then of the skills inside those.
    fn list_skills(&mut self) {
        let (source, mut listed) = (self.source, Vec::<SkillFolder>::new());
        while !self.unlisted_skills.is_empty() {
            let unlisted = std::mem::take(&mut self.unlisted_skills)
                .into_par_iter()
                .with_min_len(16);
            let first = listed.len();
            listed.par_extend(unlisted.map(|(skill, entries)| skill.list(source, &entries)));
            for skill in &listed[first..] {
                for nested in &skill.nested {
                    let (name, folder) = (
                        nested.file_name().unwrap_or_default(),
                        nested.parent().unwrap_or(nested),
                    );
                    let path = skill.path.join(folder);
                    if self.is_skill_file(&path, name, FileKind::File) {
                        self.visit(path, skill.real_path.join(folder), FileKind::Folder);
                    }
                }
            }
        }
        // If `SKILL.md` is a link, its target must not be served, since it holds the text for every
        // caller.
        let is_source = |file: &&FoundFile| {
            self.walk.link_targets.contains(&file.real_path)
                && layout::folder_format(&file.path) == Some(Format::SKILL)
        };
        let sources = self.walk.files.iter().filter(is_source);
        let sources: HashSet<PathBuf> = sources.map(|file| file.real_path.clone()).collect();
        for mut skill in listed {
            if !sources.is_empty() {
                (skill.files)
                    .retain(|(file, _)| !sources.contains(&skill.real_path.join(&file.path)));
            }
            self.add_skill(skill);
        }
    }

    fn add_skill(&mut self, mut skill: SkillFolder) {
        self.walk.folders.extend(std::mem::take(&mut skill.folders));
        for (path, problem) in std::mem::take(&mut skill.problems) {
            let role = Role::Skipped(Skip("it can't be served as one of its skill's files"));
            self.add(
                skill.path.join(&path),
                skill.real_path.join(&path),
                role,
                Some(problem),
            );
        }
        if !skill.files.is_empty() || !skill.nested.is_empty() {
            self.walk.files.push(FoundFile {
                path: skill.path.clone(),
                real_path: skill.real_path.clone(),
                role: Role::SkillFile,
                problem: None,
                skill: Some(skill.into()),
            });
        }
    }

    fn visit(&mut self, path: PathBuf, real_path: PathBuf, kind: FileKind) {
        match self.role(&path, kind) {
            Some(Role::Folder) => self.visit_folder(path, real_path),
            Some(role) => self.add(path, real_path, role, None),
            None => {}
        }
    }

    fn visit_folder(&mut self, path: PathBuf, real_path: PathBuf) {
        let is_marker = |name: &OsString| GENERATED_FOLDER_MARKERS.iter().any(|it| name == it);
        match self.source.list(&real_path) {
            Ok(entries) if entries.iter().any(|(name, _)| is_marker(name)) => {}
            Ok(entries) if entries.iter().any(|(name, _)| name == SYNC_MARKER) => {
                let reason = Skip("`cuedeck sync` wrote it");
                self.add(path, real_path, Role::Skipped(reason), None);
            }
            Ok(entries) => {
                self.visit_entries(&path, &real_path, &entries);
                if self.walk.layout.is_collection(&path) {
                    self.add(path, real_path, Role::Folder, None);
                }
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => {
                let message = format!("this folder can't be read: {error}");
                let problem = Diagnostic::new(Code::Unreadable, message);
                self.add(path, real_path, Role::Folder, Some(problem));
            }
        }
    }

    fn visit_link(&mut self, path: PathBuf, link: PathBuf) {
        let (target, kind) = match self.source.resolve(&link) {
            Ok(resolved) => resolved,
            Err(error) => {
                if let Some(role) = self.role(&path, FileKind::Link) {
                    let message = format!("this link leads nowhere: {error}");
                    let problem = Diagnostic::new(Code::Unreadable, message);
                    self.add(path, link, role, Some(problem));
                }
                return;
            }
        };
        let role = self.role(&path, kind);
        let Some(role) = role.filter(|_| !self.ancestors.contains(&target)) else {
            return;
        };
        match out_of_bounds(self.source, self.root, &path, &target, self.follow_links) {
            Some(_) if self.is_loaded_directly(&path, &target) => {
                self.add(path, link, Role::Skipped(LINKED), None);
            }
            None if self.is_second_path_to_skill(&path, &target) => {
                self.add(path, link, Role::Skipped(LINKED), None);
            }
            Some(problem) => self.add(path, link, role, Some(problem)),
            None => {
                if kind == FileKind::File {
                    (self.walk.folders).extend(target.parent().map(Path::to_owned));
                }
                self.walk.link_targets.insert(target.clone());
                self.visit(path, target, kind);
            }
        }
    }

    /// Whether the link at `path` is in a place where prompts are loaded, and its target is also
    /// loaded directly from an opened folder.
    fn is_loaded_directly(&self, path: &Path, target: &Path) -> bool {
        let is_among_prompts =
            |path: &Path| (path.iter()).all(|part| !part.to_string_lossy().starts_with(['_', '.']));
        let holds = |folder: &Location| {
            target
                .strip_prefix(&folder.root)
                .is_ok_and(is_among_prompts)
        };
        is_among_prompts(path) && self.opened.iter().any(holds)
    }

    /// A link with the same name in another opened folder is left to the usual rule for copies,
    /// by which the earlier folder's access applies.
    fn is_second_path_to_skill(&self, path: &Path, target: &Path) -> bool {
        (target.starts_with(self.root) || path.file_name() != target.file_name())
            && self.is_loaded_directly(path, target)
            && self.source.stamp(&target.join("SKILL.md")).is_ok()
    }

    /// A link whose target is unknown counts as a folder if its name has no extension.
    fn role(&self, path: &Path, kind: FileKind) -> Option<Role> {
        let layout = self.walk.layout;
        let is_entered = || {
            layout.enters(path)
                && !path.ends_with("node_modules")
                && !self.inner_folders.contains(&path)
        };
        match kind {
            FileKind::Folder => is_entered().then_some(Role::Folder),
            FileKind::Link if path.extension().is_none() && is_entered() => Some(Role::Folder),
            FileKind::File | FileKind::Link => layout.role(path),
            FileKind::Special => None,
        }
    }

    fn add(&mut self, path: PathBuf, real_path: PathBuf, role: Role, problem: Option<Diagnostic>) {
        self.walk.files.push(FoundFile {
            path,
            real_path,
            role,
            problem: problem.map(Box::new),
            skill: None,
        });
    }
}

/// Whether this entry of a skill's folder is loaded as part of the library, and so is not a
/// supporting file.
fn is_read_beside_skill(folder: &Path, name: &OsStr) -> bool {
    let is_read = |name| layout::is_skill_file_name(name) || layout::looks_like_settings(name);
    name.to_str().is_some_and(is_read)
        || (folder.as_os_str().is_empty() && layout::is_reserved_folder(name))
}

/// The layout of the library at `root`, whose top folder holds `entries`.
pub fn layout_of(source: &dyn Source, root: &Path, entries: &Entries) -> Layout {
    let has = |path: PathBuf, wanted| source.resolve(&path).is_ok_and(|(_, kind)| kind == wanted);
    let mut collections = entries.iter().filter(|(name, kind)| {
        *kind != FileKind::File && Layout::TotalCms.is_collection(name.as_ref())
    });
    if has(root.join(totalcms::PROMPTS), FileKind::Folder)
        || collections.any(|(name, _)| has(root.join(name).join(totalcms::META), FileKind::File))
    {
        Layout::TotalCms
    } else {
        Layout::Native
    }
}

/// The folder of partials, assets or examples, if `path` is in one.
fn own_folder(path: &Path) -> Option<&'static str> {
    let mut folders = [layout::PARTIALS, layout::ASSETS, layout::EXAMPLES].into_iter();
    folders.find(|folder| path.starts_with(folder))
}

/// The reason not to use the file at `path`, if its links lead somewhere that is not allowed.
pub fn out_of_bounds(
    source: &dyn Source,
    root: &Path,
    path: &Path,
    real_path: &Path,
    follow_links: bool,
) -> Option<Diagnostic> {
    let leaves = |place: &str| {
        let message = format!("this link leaves {place}, so it is skipped");
        Diagnostic::new(Code::OutsideLink, message)
    };
    let is_inside = |folder: &str| {
        let resolved = source.resolve(&root.join(folder));
        resolved.is_ok_and(|(folder, _)| real_path.starts_with(folder))
    };
    match own_folder(path) {
        Some(folder) if !is_inside(folder) => {
            Some(leaves(&format!("{folder}/")).hint("put the file itself there"))
        }
        _ if follow_links || real_path.starts_with(root) => None,
        _ => Some(leaves("the library").hint("pass --follow-links to read it")),
    }
}
