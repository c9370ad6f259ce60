//! The temporary files through which text is passed to the user's external editor.
//!
//! An editor may return before its window closes, save in the wrong encoding, or outlive the
//! workbench. So each file is kept in the state folder, with a record of where its text came from,
//! and is watched until it is no longer needed. The next workbench takes over any that are left.

use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, mem};

use serde::{Deserialize, Serialize};

use crate::format::encoding::{LastLine, decode};
use crate::state::StateDir;

const FOLDER: &str = "editor";
/// The record next to the edited file. It is locked by the workbench that watches that file.
const RECORD: &str = ".record.json";
/// A file with nothing new in it is deleted at this age. Until then an editor may have it open.
const MAX_AGE: Duration = Duration::from_secs(24 * 60 * 60);

/// The workbench text that is being edited externally. The edit is applied only if this text has
/// not changed meanwhile.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// The library file that the text belongs to, or `None` for a field of a form.
    pub document: Option<PathBuf>,
    pub text: String,
}

#[derive(Default, Serialize, Deserialize)]
struct Record {
    file_name: String,
    origin: Origin,
    /// What the file held when the workbench last wrote it or took its text.
    synced: String,
}

/// One file for the editor, in a private folder of its own.
pub struct EditFile {
    folder: PathBuf,
    record: Record,
    record_file: File,
    /// The last message shown about this file, so that it is shown only once.
    reported: String,
}

impl EditFile {
    pub fn create(state: &StateDir, origin: Origin, extension: &str) -> io::Result<Self> {
        // Editing has to work without a state folder too.
        let parent = state.folder(FOLDER).unwrap_or_else(|_| env::temp_dir());
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("edit-").tempdir_in(parent)?.keep();
        let name = origin.document.as_deref().and_then(Path::file_stem);
        let name = name.map_or("text".into(), |name| name.to_string_lossy());
        let mut file = Self {
            record_file: create_private(&folder.join(RECORD))?,
            record: Record {
                file_name: format!("{name}.{extension}"),
                ..Record::default()
            },
            folder,
            reported: String::new(),
        };
        // Not every file system has locks.
        file.record_file.try_lock().ok();
        create_private(&file.path())?.write_all(origin.text.as_bytes())?;
        let (as_read, _) = decode(origin.text.as_bytes(), LastLine::AsWritten);
        file.mark_synced(as_read, origin)?;
        Ok(file)
    }

    /// Takes over the files that no running workbench is watching.
    pub fn abandoned(state: &StateDir) -> Vec<Self> {
        let folders = state.files(FOLDER).unwrap_or_default();
        folders.into_iter().filter_map(Self::take_over).collect()
    }

    fn take_over(folder: PathBuf) -> Option<Self> {
        let mut options = File::options();
        let record_file = options.read(true).write(true).open(folder.join(RECORD));
        let record_file = record_file.ok().filter(|file| file.try_lock().is_ok())?;
        let age = record_file.metadata().ok()?.modified().ok()?.elapsed();
        let file = Self {
            record: serde_json::from_reader(io::BufReader::new(&record_file)).ok()?,
            record_file,
            folder,
            reported: String::new(),
        };
        if age.is_ok_and(|age| age > MAX_AGE) && file.new_text() == Ok(None) {
            file.delete();
            return None;
        }
        Some(file)
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join(&self.record.file_name)
    }

    pub fn origin(&self) -> &Origin {
        &self.record.origin
    }

    /// What the editor has saved since the last sync. The error is a message for the user.
    pub fn new_text(&self) -> Result<Option<String>, String> {
        let refusal = |cause: &str| {
            format!(
                "Your editor's text was not taken: {cause}. It is kept in {}",
                self.path().display()
            )
        };
        match fs::read(self.path()).map(|bytes| decode(&bytes, LastLine::AsWritten)) {
            Ok((text, _)) if text == self.record.synced => Ok(None),
            Ok((text, None)) => Ok(Some(text)),
            Ok((_, Some(problem))) => Err(refusal(&problem.message)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(refusal(&error.to_string())),
        }
    }

    /// Records that the file holds `text`, and that the workbench has it as `origin`.
    pub fn mark_synced(&mut self, text: String, origin: Origin) -> io::Result<()> {
        (self.record.synced, self.record.origin) = (text, origin);
        self.reported.clear();
        self.record_file.set_len(0)?;
        self.record_file.rewind()?;
        self.record_file
            .write_all(&serde_json::to_vec(&self.record)?)
    }

    /// Whether `message` differs from the last one about this file.
    pub fn is_new_message(&mut self, message: &str) -> bool {
        mem::replace(&mut self.reported, message.to_owned()) != message
    }

    pub fn delete(self) {
        // Windows can't delete a file that is open.
        drop(self.record_file);
        fs::remove_dir_all(self.folder).ok();
    }
}

fn create_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)
}
