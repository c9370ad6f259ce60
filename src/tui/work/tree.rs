//! Every file of the library that can be opened, arranged under its folders.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::access::Gate;
use crate::content::TargetKind;
use crate::diagnostic::slash_path;
use crate::format::layout;
use crate::registry::{Entry, Location, Snapshot};
use crate::tui::file_kind::{FileKind, content_id};

pub enum Item {
    Folder,
    Prompt(Arc<Entry>),
    /// Any other file, or a draft that has no file yet.
    File(FileKind),
}

pub struct Row {
    pub path: PathBuf,
    pub label: String,
    pub item: Item,
    pub depth: u16,
    pub parent: Option<usize>,
    /// How many of the rows that follow are inside this one, at any depth.
    pub descendants: usize,
    /// How many prompts this row is or holds.
    pub prompts: usize,
    /// How many files this row is or holds.
    pub files: usize,
}

impl Row {
    fn new(path: PathBuf, label: String, item: Item) -> Self {
        let is_prompt = matches!(item, Item::Prompt(_) | Item::File(FileKind::Prompt));
        Self {
            path,
            label,
            depth: 0,
            parent: None,
            descendants: 0,
            prompts: is_prompt.into(),
            files: usize::from(!matches!(item, Item::Folder)),
            item,
        }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.item, Item::Folder)
    }

    pub fn entry(&self) -> Option<&Arc<Entry>> {
        match &self.item {
            Item::Prompt(entry) => Some(entry),
            _ => None,
        }
    }

    pub fn description(&self) -> &str {
        let prompt = self.entry().and_then(|entry| entry.prompt.as_ref());
        let text = prompt.and_then(|it| it.description.as_deref().or(it.title.as_deref()));
        text.unwrap_or_default()
    }

    /// The access condition of the saved prompt, collection or view.
    pub fn gate<'a>(&self, snapshot: &'a Snapshot) -> Option<Cow<'a, Gate>> {
        let target = match &self.item {
            Item::Prompt(entry) => return Some(Cow::Borrowed(snapshot.gate(entry))),
            Item::File(FileKind::Collection) => TargetKind::Collection,
            Item::File(FileKind::View) => TargetKind::View,
            _ => return None,
        };
        let folder = snapshot.folder_of(&self.path);
        let id = content_id(folder.location(), &self.path, target);
        folder.content().gate(target, &id).map(Cow::Owned)
    }

    /// The path that this row stands for. A skill stands for its whole folder.
    pub fn scope(&self) -> &Path {
        match self.path.parent() {
            Some(folder) if self.descendants > 0 && !self.is_folder() => folder,
            _ => &self.path,
        }
    }
}

/// The rows in the order that they are listed when every folder is unfolded.
#[derive(Default)]
pub struct Tree {
    pub rows: Vec<Row>,
}

/// What is directly inside one folder.
#[derive(Default)]
struct Contents {
    folders: BTreeSet<PathBuf>,
    /// Each file, with the folder that belongs to it if it is a skill.
    files: Vec<(Row, Option<PathBuf>)>,
}

/// The contents of each folder in one of the opened folders.
struct Folders<'a> {
    location: &'a Location,
    contents: HashMap<OsString, Contents>,
}

impl Folders<'_> {
    fn add(&mut self, row: Row) {
        let root = self.location.path.as_path();
        let parent = |path: &Path| path.parent().unwrap_or(root).to_owned();
        let mut folder = match row.entry() {
            Some(entry) if entry.format.is_none() => root.to_owned(),
            _ => parent(&row.path),
        };
        let mut owned = None;
        if row.prompts > 0 && layout::folder_format(&row.path).is_some() && folder != root {
            owned = Some(folder.clone());
            folder = parent(&folder);
        }
        let contents = self.contents.entry(folder.clone().into()).or_default();
        contents.files.push((row, owned));
        let mut is_new = contents.files.len() == 1;
        while is_new && folder != root && folder.parent().is_some() {
            let above = parent(&folder);
            let contents = self.contents.entry(above.clone().into()).or_default();
            is_new = contents.folders.insert(folder);
            folder = above;
        }
    }
}

impl Tree {
    /// `unsaved` has the path, name and kind of each draft that has no file.
    pub fn new(
        snapshot: &Snapshot,
        unsaved: impl Iterator<Item = (PathBuf, String, FileKind)>,
    ) -> Self {
        let locations = snapshot.folders().iter().map(|folder| Folders {
            location: folder.location(),
            contents: HashMap::new(),
        });
        let mut opened: Vec<Folders> = locations.collect();
        for entry in snapshot.entries() {
            let item = Item::Prompt(entry.clone());
            opened[entry.location.index].add(Row::new(
                entry.path.clone(),
                entry.name.clone(),
                item,
            ));
        }
        let saved = FileKind::others(snapshot).map(|(path, kind)| (path, String::new(), kind));
        for (path, name, kind) in saved.chain(unsaved) {
            let label = match kind {
                FileKind::Prompt => name,
                _ => file_name(&path),
            };
            let index = snapshot.folder_of(&path).location().index;
            opened[index].add(Row::new(path, label, Item::File(kind)));
        }
        let mut tree = Self::default();
        let has_several = opened.len() > 1;
        for mut folders in opened.into_iter().filter(|it| !it.contents.is_empty()) {
            let root = folders.location.path.clone();
            if has_several {
                let row = Row::new(root.clone(), folders.location.label(), Item::Folder);
                tree.push(row, Some(&root), None, &mut folders);
            } else {
                tree.push_contents(&root, None, &mut folders);
            }
        }
        tree
    }

    /// Adds a row, and under it the contents of `folder`.
    fn push(&mut self, row: Row, folder: Option<&Path>, parent: Option<usize>, all: &mut Folders) {
        let index = self.rows.len();
        let depth = parent.map_or(0, |parent| self.rows[parent].depth + 1);
        self.rows.push(Row {
            parent,
            depth,
            ..row
        });
        if let Some(folder) = folder {
            self.push_contents(folder, Some(index), all);
        }
        self.rows[index].descendants = self.rows.len() - index - 1;
        let Row { prompts, files, .. } = self.rows[index];
        if let Some(parent) = parent {
            self.rows[parent].prompts += prompts;
            self.rows[parent].files += files;
        }
    }

    /// Folders come first and then files, but all prompts come before the files that support them.
    fn push_contents(&mut self, folder: &Path, parent: Option<usize>, all: &mut Folders) {
        let Contents { mut folders, files } =
            (all.contents.remove(folder.as_os_str())).unwrap_or_default();
        for owned in files.iter().filter_map(|(_, owned)| owned.as_ref()) {
            folders.remove(owned);
        }
        let folder_row = |path: PathBuf| {
            let row = Row::new(path.clone(), file_name(&path), Item::Folder);
            (row, Some(path))
        };
        let mut rows: Vec<_> = folders.into_iter().map(folder_row).chain(files).collect();
        let rank = |row: &Row| match row.item {
            Item::File(FileKind::Collection) => 0,
            Item::Folder if row.label == layout::PARTIALS => 3,
            Item::Folder if row.label.starts_with('_') => 4,
            Item::Folder => 1,
            Item::File(FileKind::Settings) => 5,
            _ => 2,
        };
        rows.sort_by(|(a, _), (b, _)| (rank(a), &a.label).cmp(&(rank(b), &b.label)));
        for (row, folder) in rows {
            self.push(row, folder.as_deref(), parent, all);
        }
    }

    pub fn position(&self, path: &Path) -> Option<usize> {
        let is_at_path = |row: &Row| row.path.file_name() == path.file_name() && row.path == path;
        self.rows.iter().position(is_at_path)
    }

    /// The rows directly inside a row, or at the top for `None`.
    pub fn children(&self, parent: Option<usize>) -> impl Iterator<Item = usize> {
        let (first, end) = match parent {
            Some(index) => (index + 1, index + 1 + self.rows[index].descendants),
            None => (0, self.rows.len()),
        };
        let inside = move |index: usize| Some(index).filter(|index| *index < end);
        std::iter::successors(inside(first), move |index| {
            inside(index + 1 + self.rows[*index].descendants)
        })
    }

    /// The rows that hold a row, innermost first.
    pub fn ancestors<'a>(&'a self, row: &Row) -> impl Iterator<Item = &'a Row> + use<'a> {
        let parent = |row: &Row| row.parent.map(|index| &self.rows[index]);
        std::iter::successors(parent(row), move |row| row.parent.map(|it| &self.rows[it]))
    }

    /// The folder that holds a row, as it is shown.
    pub fn folder_label(&self, row: &Row) -> String {
        let mut labels: Vec<&str> = self.ancestors(row).map(|it| it.label.as_str()).collect();
        labels.reverse();
        labels.join("/")
    }
}

fn file_name(path: &Path) -> String {
    slash_path(Path::new(path.file_name().unwrap_or_default()))
}
