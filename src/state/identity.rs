//! Derives the name of a library's state folder from its path, and keeps it when a link is
//! repointed.
//!
//! The name comes from the real path, so every way to write the path finds the same keys. A path
//! that goes through a link is also recorded as an alias of that name, in case the link changes.

use std::path::{self, Component, Path, PathBuf};
use std::{env, fs};

use super::files::write_private;
use crate::text::sha256_hex;

const ALIASES: &str = "aliases";

/// The name of the state of the library at `root`. Its aliases are kept under `state_folder`.
pub fn library_name(state_folder: &Path, root: &Path) -> String {
    let name = name_for(&resolve_parent(root));
    let aliases: Vec<PathBuf> = (paths_through_links(root).iter())
        .map(|path| name_for(path))
        // A path with a broken link resolves to itself, but its recorded alias still applies.
        .filter(|alias| *alias != name || !root.exists())
        .map(|alias| state_folder.join(ALIASES).join(alias))
        .collect();
    let recorded = |alias| fs::read_to_string(alias).ok().filter(|it| !it.is_empty());
    if let Some(name) = aliases.iter().find_map(recorded) {
        return name;
    }
    for alias in aliases.iter().filter(|alias| !alias.ends_with(&name)) {
        // Where this fails, keys and drafts can't be written either, and that is reported.
        let _ = write_private(alias, name.as_bytes());
    }
    name
}

/// Stored state is found by this name, so the way it is made must not change.
fn name_for(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name: String = name.trim_start_matches('.').chars().take(32).collect();
    let hash = sha256_hex(path.as_os_str().as_encoded_bytes());
    format!("{name}-{}", &hash[..16])
}

/// Resolves every link but the last component, so a library that is itself a link needs no alias.
fn resolve_parent(root: &Path) -> PathBuf {
    let root = path::absolute(root).unwrap_or_else(|_| root.to_owned());
    let resolved = match (root.parent(), root.file_name()) {
        (Some(parent), Some(name)) => parent.canonicalize().map(|parent| parent.join(name)),
        _ => root.canonicalize(),
    };
    resolved.unwrap_or(root)
}

/// For each link in `root`, the whole path with only the links before that one resolved.
fn paths_through_links(root: &Path) -> Vec<PathBuf> {
    let root = working_folder().join(root);
    let (mut paths, mut resolved) = (Vec::new(), PathBuf::new());
    let mut components = root.components();
    while let Some(component) = components.next() {
        if component == Component::ParentDir {
            resolved.pop();
            continue;
        }
        resolved.push(component);
        if resolved.is_symlink() {
            paths.push(resolved.components().chain(components.clone()).collect());
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    paths
}

/// The current folder as the shell reached it. The system's own answer has its links resolved.
fn working_folder() -> PathBuf {
    let real = env::current_dir().unwrap_or_default();
    let from_shell = env::var_os("PWD").map(PathBuf::from);
    from_shell
        .filter(|path| path.is_absolute() && path.canonicalize().is_ok_and(|path| path == real))
        .unwrap_or(real)
}
