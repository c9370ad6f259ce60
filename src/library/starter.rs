//! The starter library, which is built into the program.

use std::path::{Path, PathBuf};

use include_dir::{Dir, include_dir};

use super::{SaveError, create_all};

static STARTER: Dir = include_dir!("$CARGO_MANIFEST_DIR/prompts");

fn files(folder: &'static Dir) -> Vec<(PathBuf, &'static [u8])> {
    let own = folder
        .files()
        .map(|file| (file.path().to_owned(), file.contents()));
    own.chain(folder.dirs().flat_map(files)).collect()
}

/// Writes the starter library and returns how many files that is. If any of them exists, none is written.
pub fn init(root: &Path) -> Result<usize, SaveError> {
    let files = files(&STARTER);
    create_all(root, &files).map(|()| files.len())
}
