//! Decides from its path what each file of a library is for.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::descriptor::{Format, Skip};
use super::encoding::LastLine;
use super::notation::Notation;
use super::totalcms;
use crate::diagnostic::{Code, Diagnostic};
use crate::spelling;

pub const PARTIALS: &str = "_partials";
pub const ASSETS: &str = "_assets";
/// Files that hold examples' values. They load as assets do, but no prompt can send one.
pub const EXAMPLES: &str = "_examples";
pub const CONTENT: &str = "_content";
pub const VIEWS: &str = "_views";
/// The file that `cuedeck sync` leaves in each skill that it writes. Such a skill is not loaded.
pub const SYNC_MARKER: &str = ".cuedeck-sync";

/// A folder that holds one of these is build output, a cache or a Python environment.
pub const GENERATED_FOLDER_MARKERS: [&str; 3] = ["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Layout {
    #[default]
    Native,
    TotalCms,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// A file that may be a prompt. Its text decides.
    Prompt,
    Skipped(Skip),
    Settings,
    Partial,
    Asset,
    /// A skill's supporting file. A scan reports all of a skill's files as one item, under the
    /// skill's folder.
    SkillFile,
    /// A collection's folder, which counts even when empty, or any folder that can't be read.
    Folder,
    CollectionSettings,
    Object,
    View,
    TotalCms(totalcms::data::Kind),
}

impl Role {
    pub fn last_line(self) -> LastLine {
        if matches!(self, Self::Partial | Self::SkillFile) {
            LastLine::AsWritten
        } else {
            LastLine::Ended
        }
    }

    pub fn max_bytes(self) -> u64 {
        match self {
            Self::Asset
            | Self::SkillFile
            | Self::Object
            | Self::TotalCms(totalcms::data::Kind::Rows) => 16 << 20,
            _ => 4 << 20,
        }
    }

    pub fn too_large(self) -> Diagnostic {
        let message = format!(
            "the file is larger than the limit of {} MiB",
            self.max_bytes() >> 20
        );
        Diagnostic::new(Code::Limit, message)
            .hint("split it, or start its name with `_` to have it skipped")
    }
}

fn parts(path: &Path) -> Vec<&str> {
    path.iter()
        .map(|part| part.to_str().unwrap_or("?"))
        .collect()
}

fn is_hidden(name: &str) -> bool {
    name.starts_with(['_', '.']) || name == "node_modules"
}

fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| {
        extension.eq_ignore_ascii_case("md") || extension.eq_ignore_ascii_case("markdown")
    })
}

impl Layout {
    /// Whether a folder can hold files that have a role.
    pub fn enters(self, folder: &Path) -> bool {
        match (self, parts(folder).as_slice()) {
            (_, [PARTIALS | ASSETS | EXAMPLES, below @ ..]) => {
                !below.iter().any(|name| name.starts_with('.'))
            }
            (Self::Native, [CONTENT | VIEWS, below @ ..] | below) => {
                !below.iter().any(|name| is_hidden(name))
            }
            (
                Self::TotalCms,
                [".schemas" | ".system"]
                | [".system", totalcms::VIEWS]
                | [".system", totalcms::VIEWS, _],
            ) => true,
            (Self::TotalCms, [name]) => !is_hidden(name),
            _ => false,
        }
    }

    pub fn is_collection(self, folder: &Path) -> bool {
        self.enters(folder)
            && match (self, parts(folder).as_slice()) {
                (Self::Native, [CONTENT, _]) => true,
                (Self::TotalCms, [name]) => !is_hidden(name),
                _ => false,
            }
    }

    /// The role of a file in a folder that [`Self::enters`].
    pub fn role(self, path: &Path) -> Option<Role> {
        use totalcms::data::Kind;
        let parts = parts(path);
        let (&name, folders) = parts.split_last()?;
        let notation = Notation::of(path);
        let is_yaml = |stem: &str| {
            notation == Some(Notation::Yaml)
                && path
                    .file_stem()
                    .is_some_and(|it| it.eq_ignore_ascii_case(stem))
        };
        let is_json = notation == Some(Notation::Json);
        let is_text = notation.is_some() || is_markdown(path);
        Some(match (self, folders) {
            (_, []) if is_yaml("cuedeck") => Role::Settings,
            (Self::Native, [CONTENT, _, ..]) if is_yaml("_collection") => Role::CollectionSettings,
            (Self::TotalCms, [folder]) if name == totalcms::META && !is_hidden(folder) => {
                Role::TotalCms(Kind::Meta)
            }
            // These would otherwise be ignored. They are read so that they close their folder.
            (Self::Native, [CONTENT, below @ ..])
                if (below.is_empty() || name.starts_with('_'))
                    && (looks_like_settings(name) || looks_like_collection_settings(name)) =>
            {
                Role::Object
            }
            (Self::Native, [top, ..])
                if name.starts_with('.') && !is_hidden(top) && looks_like_settings(name) =>
            {
                Role::Skipped(Skip("settings are read only at the library's root"))
            }
            _ if name.starts_with('.') || name.ends_with('~') => return None,
            (_, [PARTIALS, ..]) => Role::Partial,
            (_, [ASSETS | EXAMPLES, ..]) => Role::Asset,
            _ if !is_text || (self == Self::Native && name.starts_with('_')) => return None,
            (Self::Native, [CONTENT]) => {
                Role::Skipped(Skip("an object belongs in a collection's folder"))
            }
            (Self::Native, [CONTENT, ..]) => Role::Object,
            (Self::Native, [VIEWS, ..]) if notation.is_some() => Role::View,
            (Self::Native, _) if folders.iter().any(|name| is_hidden(name)) => return None,
            (Self::Native, _) => Role::Prompt,
            (Self::TotalCms, [totalcms::PROMPTS]) if !name.starts_with('_') => Role::Prompt,
            (Self::TotalCms, [totalcms::VIEWS]) if is_json => Role::TotalCms(Kind::View),
            (Self::TotalCms, [".schemas"]) if is_json => Role::TotalCms(Kind::Schema),
            (Self::TotalCms, [".system"]) if name == "settings.json" => {
                Role::TotalCms(Kind::Settings)
            }
            (Self::TotalCms, [".system"]) if name == "access-groups.json" => {
                Role::TotalCms(Kind::Groups)
            }
            (Self::TotalCms, [".system", totalcms::VIEWS, _]) if name == "data.json" => {
                Role::TotalCms(Kind::Rows)
            }
            (Self::TotalCms, [folder]) if !is_hidden(folder) && (is_json || is_markdown(path)) => {
                Role::Object
            }
            (Self::TotalCms, []) => {
                Role::Skipped(Skip("only mcp-prompt/ holds prompts in a Total CMS folder"))
            }
            _ => return None,
        })
    }

    /// The id of the collection that `path` is, or is in.
    pub fn collection_of(self, path: &Path) -> &str {
        path.iter()
            .nth(usize::from(self == Self::Native))
            .and_then(|id| id.to_str())
            .unwrap_or_default()
    }

    /// Where new prompts go.
    pub fn prompt_folder(self) -> &'static Path {
        Path::new(if self == Self::TotalCms {
            totalcms::PROMPTS
        } else {
            ""
        })
    }
}

/// The name by which a prompt refers to a partial or an asset: its path inside that folder.
pub fn name_within(path: &Path) -> String {
    parts(path).get(1..).unwrap_or_default().join("/")
}

/// Whether a folder at the top of a library is one of cuedeck's own.
pub fn is_reserved_folder(name: &OsStr) -> bool {
    [PARTIALS, ASSETS, CONTENT, VIEWS]
        .iter()
        .any(|it| name.eq_ignore_ascii_case(it))
}

/// Whether a file is called `cuedeck.yaml`, or nearly.
pub fn looks_like_settings(name: &str) -> bool {
    is_data_file_near(name, "cuedeck")
}

/// Whether a file is called `_collection.yaml`, or nearly.
pub fn looks_like_collection_settings(name: &str) -> bool {
    is_data_file_near(name, "collection")
}

fn is_data_file_near(name: &str, wanted: &str) -> bool {
    let is_near = |(stem, _)| spelling::near(stem, wanted);
    Notation::of(Path::new(name)).is_some() && name.rsplit_once('.').is_some_and(is_near)
}

pub fn is_skill_file_name(name: &str) -> bool {
    name.eq_ignore_ascii_case("skill.md") || name.eq_ignore_ascii_case("skill.markdown")
}

/// Whether a file or folder with this name can be a skill's supporting file. A backup of `SKILL.md`
/// can't, since it would expose text meant for other callers.
pub fn may_go_with_skill(name: &str) -> bool {
    let is_like_skill_file = name.starts_with("SKILL.")
        || name
            .get(..8)
            .is_some_and(|start| start.eq_ignore_ascii_case("skill.md"));
    !(is_like_skill_file
        || name.starts_with(['.', '#'])
        || name.ends_with('~')
        || name.eq_ignore_ascii_case("evals")
        || matches!(name, "node_modules" | "__pycache__"))
}

/// The format of the prompt at `path`, if that prompt is its whole folder, as a skill is.
pub fn folder_format(path: &Path) -> Option<Format> {
    let format = is_markdown(path).then(|| Format::of_path(path));
    format.filter(|format| format.owns_folder())
}

/// The folders that are one prompt each, with the format of that prompt.
pub struct OwnedFolders(HashMap<PathBuf, Format>);

impl OwnedFolders {
    pub fn new<'a>(prompt_files: impl IntoIterator<Item = &'a Path>) -> Self {
        let owned = |path: &Path| Some((path.with_file_name(""), folder_format(path)?));
        let mut owned: Vec<_> = prompt_files.into_iter().filter_map(owned).collect();
        // A folder that holds both a skill and a Fabric pattern counts as a skill.
        owned.sort_by_key(|&(_, format)| format == Format::SKILL);
        Self(owned.into_iter().collect())
    }

    /// Why the file at `path` is not a prompt of its own, if it only supports another.
    pub fn skip(&self, path: &Path) -> Option<Skip> {
        let mut owners = path.ancestors().filter_map(|folder| self.0.get(folder));
        let is_owned = owners.any(|&owner| match folder_format(path) {
            Some(format) => owner == Format::SKILL && format != owner,
            None => true,
        });
        is_owned.then_some(Skip("it belongs to a skill or a pattern"))
    }
}
