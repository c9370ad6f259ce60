//! The starter library, which is built into the program.

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

use super::error::SaveError;
use super::source::{Disk, Source};
use super::walk::layout_of;
use super::write::create_all;
use crate::diagnostic::{Code, Diagnostic};
use crate::format::layout::Layout;

static STARTER: Dir = include_dir!("$CARGO_MANIFEST_DIR/prompts");

fn files(folder: &'static Dir) -> Vec<(PathBuf, &'static [u8])> {
    let own = folder
        .files()
        .map(|file| (file.path().to_owned(), file.contents()));
    own.chain(folder.dirs().flat_map(files)).collect()
}

/// Writes the starter library and returns the number of files. If any of them exists, none is written.
pub fn init(root: &Path) -> Result<usize, SaveError> {
    let entries = Disk.list(root).unwrap_or_default();
    if layout_of(&Disk, root, &entries) == Layout::TotalCms {
        let why = "a Total CMS folder can't hold the starter library; pass another --dir";
        return Err(Diagnostic::new(Code::Unwritable, why).into());
    }
    let files = files(&STARTER);
    create_all(root, &files).map(|()| files.len())
}
