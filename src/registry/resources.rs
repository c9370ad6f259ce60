//! Everything in one folder other than its prompts: settings, content, partials and assets.
//!
//! When a file is unusable, whatever it controls is restricted.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::tz::TimeZone;

use super::asset::Asset;
use super::files::{File, FileContents};
use super::location::Location;
use super::rules::Rules;
use super::withheld;
use crate::content::{
    Collection, CollectionSettings, CollectionState, Content, ViewDefinition, to_value,
};
use crate::diagnostic::{Code, Diagnostic};
use crate::format::data::id_of;
use crate::format::layout::{self, Layout, Role};
use crate::format::totalcms::data::{Kind, Record, Schemas, view_of_rows};
use crate::format::{self, totalcms};
use crate::settings::Settings;
use crate::template::Partials;

pub struct Resources {
    pub(super) location: Arc<Location>,
    files: Vec<Arc<File>>,
    pub(super) settings: Settings,
    pub(super) settings_error: Option<Diagnostic>,
    pub(super) rules: Rules,
    pub(super) content: Arc<Content>,
    pub(super) partials: Arc<Partials>,
    assets: BTreeMap<String, Arc<Asset>>,
    pub(super) example_files: BTreeMap<String, Arc<Asset>>,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) texts: HashMap<PathBuf, Arc<str>>,
    /// The file that defines each thing, by its role and id.
    definitions: Vec<(Role, String, PathBuf)>,
}

/// The files that define each role and id. If two define the same one, neither is used.
struct FilesById<'a>(BTreeMap<(Role, &'a str, String), Vec<&'a File>>);

impl<'a> FilesById<'a> {
    fn new(layout: Layout, files: &[&'a File]) -> Self {
        let mut by_id = BTreeMap::<_, Vec<_>>::new();
        for &file in files {
            let path = file.local_path();
            let (within, id) = match file.role {
                Role::Prompt | Role::Skipped(_) | Role::SkillFile => continue,
                Role::Settings => ("", String::new()),
                Role::Folder => ("", path.to_string_lossy().into_owned()),
                Role::Asset if path.starts_with(layout::EXAMPLES) => {
                    (layout::EXAMPLES, layout::name_within(path))
                }
                Role::Partial | Role::Asset => ("", layout::name_within(path)),
                Role::CollectionSettings | Role::TotalCms(Kind::Meta) => {
                    ("", layout.collection_of(path).to_owned())
                }
                Role::TotalCms(Kind::Rows) => ("", view_of_rows(path).to_owned()),
                Role::Object => (layout.collection_of(path), id_of(path)),
                Role::View | Role::TotalCms(_) => ("", id_of(path)),
            };
            by_id.entry((file.role, within, id)).or_default().push(file);
        }
        Self(by_id)
    }

    /// Each id, with its file if there is only one.
    fn of(&self, role: Role, within: &'a str) -> impl Iterator<Item = (&str, Option<&'a File>)> {
        let from_first = self.0.range((role, within, String::new())..);
        let of_role = from_first.take_while(move |(key, _)| (key.0, key.1) == (role, within));
        of_role.map(|(key, files)| (key.2.as_str(), (files.len() == 1).then(|| files[0])))
    }

    /// `None` if no file defines it, and `Some(None)` if several files do.
    fn one(&self, role: Role, id: &str) -> Option<Option<&'a FileContents>> {
        let files = self.0.get(&(role, "", id.to_owned()))?;
        Some((files.len() == 1).then(|| &files[0].contents))
    }

    fn record(&self, kind: Kind, id: &str) -> Option<&'a Record> {
        match self.one(Role::TotalCms(kind), id)?? {
            FileContents::TotalCms(record) => Some(record),
            _ => None,
        }
    }

    fn is_unusable(&self, folder: &str) -> bool {
        matches!(
            self.one(Role::Folder, folder),
            Some(Some(FileContents::Unusable(_)))
        )
    }

    fn duplicates(&self) -> impl Iterator<Item = Diagnostic> {
        self.0
            .values()
            .filter(|files| files.len() > 1)
            .flat_map(|files| {
                files.iter().enumerate().map(|(n, file)| {
                    let message = format!(
                        "{} defines the same thing",
                        files[usize::from(n == 0)].path.display()
                    );
                    Diagnostic::new(Code::DuplicateName, message)
                        .in_file(&file.path)
                        .hint("remove or rename one of them; until then neither counts")
                })
            })
    }

    fn collection_settings(
        &self,
        layout: Layout,
        id: &str,
        schemas: &Schemas,
    ) -> CollectionSettings {
        match (
            layout,
            self.one(Role::CollectionSettings, id),
            self.record(Kind::Meta, id),
        ) {
            (Layout::Native, None, _) => CollectionSettings::default(),
            (Layout::Native, Some(Some(FileContents::Collection(settings))), _) => {
                (**settings).clone()
            }
            (Layout::TotalCms, _, Some(Record::Meta(meta))) if !self.is_unusable(".schemas") => {
                meta.settings(id, schemas)
            }
            // Without a schema, this could be the collection that holds user accounts.
            (Layout::TotalCms, ..) => CollectionSettings {
                state: CollectionState::Internal,
                ..Default::default()
            },
            _ => CollectionSettings::broken(),
        }
    }

    fn collections(&'a self, layout: Layout) -> BTreeMap<Arc<str>, Collection> {
        let schema = |id| match self.record(Kind::Schema, id) {
            Some(Record::Schema(schema)) => Some(schema),
            _ => None,
        };
        let schemas = self
            .of(Role::TotalCms(Kind::Schema), "")
            .map(|(id, _)| (id.to_owned(), schema(id)))
            .collect();
        let folders = self
            .of(Role::Folder, "")
            .map(|(path, _)| Path::new(path))
            .filter(|path| layout.is_collection(path));
        let collection = |folder| {
            let id = layout.collection_of(folder);
            let objects = self
                .of(Role::Object, id)
                .filter_map(|(_, file)| match &file?.contents {
                    FileContents::Object(object) => Some(object.clone()),
                    _ => None,
                });
            (
                id.into(),
                Collection::new(
                    self.collection_settings(layout, id, &schemas),
                    objects.collect(),
                ),
            )
        };
        folders.map(collection).collect()
    }

    fn views(&self) -> Vec<(Arc<str>, ViewDefinition)> {
        let view = |(id, file): (&str, Option<&File>)| {
            // An unreadable collection might have the same id, and would take precedence.
            let contents = file
                .filter(|_| !self.is_unusable(layout::CONTENT))
                .map(|file| &file.contents);
            let rows = match self.record(Kind::Rows, id) {
                Some(Record::Rows(rows)) => Some(rows),
                _ => None,
            };
            let definition = match (contents, self.record(Kind::View, id)) {
                (Some(FileContents::View(view)), _) => (**view).clone(),
                (_, Some(Record::View(view))) => view.with_rows(rows),
                _ => ViewDefinition::default(),
            };
            (id.into(), definition)
        };
        self.of(Role::View, "")
            .chain(self.of(Role::TotalCms(Kind::View), ""))
            .map(view)
            .collect()
    }

    fn content(&'a self, layout: Layout, settings: &Settings, broken: bool) -> Content {
        let (mut site, mut grants) = Default::default();
        if let Some(Record::Settings(theirs)) = self.record(Kind::Settings, "settings") {
            site = theirs.clone();
        }
        if let Some(Record::Groups(theirs)) = self
            .record(Kind::Groups, "access-groups")
            .filter(|_| !broken)
        {
            grants = theirs.clone();
        }
        site.extend(settings.site.clone());
        grants.extend(settings.groups.clone());
        let zone = Settings::zone_of(&site).unwrap_or(TimeZone::UTC);
        let site = to_value(site.into());
        Content::new(self.collections(layout), self.views(), grants, site, zone)
    }
}

/// The content's errors, each with its line.
fn content_errors(
    location: &Location,
    content: &Content,
    texts: &HashMap<PathBuf, Arc<str>>,
) -> Vec<Diagnostic> {
    let from_base = |error: &Diagnostic| error.clone().in_file(location.join(&error.file));
    let errors: Vec<Diagnostic> = content.errors().map(from_base).collect();
    let locate = |of_file: &[Diagnostic]| {
        let (file, mut located) = (&of_file[0].file, of_file.to_vec());
        if let Some(text) = texts.get(file) {
            format::locate(file, text, None, &mut located);
        }
        located
    };
    errors
        .chunk_by(|a, b| a.file == b.file)
        .flat_map(locate)
        .collect()
}

impl Resources {
    pub fn new(location: Arc<Location>, shared: Vec<Arc<File>>) -> Self {
        let (root, layout) = (&location.root, location.layout);
        let mut settings_files = shared.iter().filter(|file| file.role == Role::Settings);
        let settings = match (
            settings_files.next().map(|file| &file.contents),
            settings_files.next(),
        ) {
            (Some(FileContents::Settings(settings)), None) => (**settings).clone(),
            _ => Settings::default(),
        };
        let rules = Rules::new(&settings.rules, location.name());
        let withheld = withheld::replacements(&shared, &rules);
        let files: Vec<&File> = (shared.iter().zip(&withheld))
            .map(|(file, withheld)| withheld.as_ref().unwrap_or(file))
            .collect();
        let by_id = FilesById::new(layout, &files);
        let problems = files.iter().flat_map(|file| file.problems());
        let mut diagnostics: Vec<Diagnostic> =
            problems.cloned().chain(by_id.duplicates()).collect();
        let settings_error = diagnostics
            .iter()
            .find(|problem| layout.role(location.local(&problem.file)) == Some(Role::Settings))
            .cloned();
        let partials = by_id.of(Role::Partial, "").filter_map(|(name, file)| {
            Some((
                name.to_owned(),
                file.filter(|file| matches!(file.contents, FileContents::Plain))?
                    .text
                    .clone()?,
            ))
        });
        let assets = |within| {
            by_id
                .of(Role::Asset, within)
                .filter_map(|(name, file)| match &file?.contents {
                    FileContents::Asset(asset) => Some((name.to_owned(), asset.clone())),
                    _ => None,
                })
        };
        let defining = by_id
            .0
            .iter()
            .filter(|((role, ..), _)| !matches!(role, Role::Object | Role::Asset | Role::Partial));
        let content = by_id.content(layout, &settings, settings_error.is_some());
        let texts: HashMap<_, _> = files
            .iter()
            .filter_map(|file| Some((file.path.clone(), file.text.clone()?)))
            .collect();
        diagnostics.extend(content_errors(&location, &content, &texts));
        if root.ends_with(totalcms::PROMPTS) && content.collections.is_empty() {
            diagnostics.push(totalcms::data::opened_too_deep(root));
        }
        Self {
            location,
            rules,
            content: content.into(),
            partials: Partials::new(partials).into(),
            assets: assets("").collect(),
            example_files: assets(layout::EXAMPLES).collect(),
            texts,
            definitions: defining
                .map(|((role, _, id), files)| (*role, id.clone(), files[0].path.clone()))
                .collect(),
            settings,
            settings_error,
            diagnostics,
            files: shared,
        }
    }

    /// The files that these were read from.
    pub fn files(&self) -> &[Arc<File>] {
        &self.files
    }

    /// Adds the local real path of each file that is reached through a link.
    pub fn with_links(mut self, links: HashMap<PathBuf, PathBuf>) -> Self {
        self.rules.links = links;
        self
    }

    /// The file with that role for `id`. The settings have no id.
    pub fn definition(&self, role: Role, id: &str) -> Option<&Path> {
        self.definitions
            .iter()
            .find(|it| it.0 == role && it.1 == id)
            .map(|it| it.2.as_path())
    }

    pub(super) fn asset(&self, file: &str) -> Option<&Arc<Asset>> {
        self.assets.get(file.trim_start_matches("./"))
    }

    pub fn asset_names(&self) -> impl Iterator<Item = &str> {
        self.assets.keys().map(String::as_str)
    }
}
