//! Tests of whole libraries in scratch folders, from files to replies.

mod access;
mod arguments;
mod code;
mod content;
mod dialects;
mod editing_mistakes;
mod folders;
mod formats;
mod leaks;
mod limits;
#[cfg(unix)]
mod links;
mod messages;
mod misplaced_restrictions;
mod projects;
mod rules;
mod saving;
mod skill_leaks;
mod skills;
mod skipping;
mod totalcms;
#[cfg(feature = "cli")]
mod typos;
mod watching;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;
use tempfile::TempDir;

use super::{Library, Options};
use crate::access::{Caller, Persona};
use crate::registry::{Draft, Refusal, Reply, Snapshot};
use crate::template::Effort;

struct Site {
    folder: TempDir,
    library: Library,
}

impl Site {
    fn new(files: &[(&str, &str)]) -> Self {
        Self::with(files, Options::default())
    }

    fn with(files: &[(&str, &str)], options: Options) -> Self {
        let folder = TempDir::new().expect("a scratch folder");
        let library = Library::open_even_if_missing(&[folder.path().join("library")], options);
        let site = Self { folder, library };
        files.iter().for_each(|(path, text)| site.write(path, text));
        site.library.reload();
        site
    }

    fn path(&self, path: &str) -> PathBuf {
        self.library.root().join(path)
    }

    fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().expect("a parent")).expect("a folder");
        fs::write(path, bytes).expect("a file");
    }

    fn read(&self, path: &str) -> Vec<u8> {
        fs::read(self.path(path)).expect("a file")
    }

    /// The folder as it is now.
    fn snapshot(&self) -> Arc<Snapshot> {
        self.library.reload();
        self.library.snapshot()
    }

    fn names(&self, caller: &Caller) -> Vec<String> {
        names(&self.snapshot(), caller)
    }

    fn get(&self, caller: &Caller, name: &str, values: Value) -> Reply {
        let values = values.as_object().cloned().unwrap_or_default();
        self.snapshot().get(caller, name, &values, Effort::Full)
    }

    fn text(&self, caller: &Caller, name: &str, values: Value) -> String {
        self.get(caller, name, values)
            .result
            .expect("a result")
            .text()
    }

    fn refusal(&self, caller: &Caller, name: &str, values: Value) -> Refusal {
        self.get(caller, name, values)
            .result
            .expect_err("a refusal")
    }

    /// Renders a Jinja body as a public prompt with no arguments.
    fn eval(&self, caller: &Caller, body: &str) -> String {
        self.write(
            "probe.yaml",
            serde_json::json!({"access": "public", "body": body}).to_string(),
        );
        self.text(caller, "probe", Value::Null)
    }

    fn problems(&self) -> Vec<String> {
        self.snapshot()
            .diagnostics()
            .iter()
            .map(ToString::to_string)
            .collect()
    }

    /// The saved file at `path`, with one piece of its text replaced.
    fn draft(&self, path: &str, from: &str, to: &str) -> Draft {
        let snapshot = self.snapshot();
        let entry = snapshot.entry_at(Path::new(path)).expect("an entry");
        Draft {
            path: path.into(),
            base: entry.fingerprint(),
            text: entry.text.replace(from, to),
        }
    }
}

fn names(snapshot: &Snapshot, caller: &Caller) -> Vec<String> {
    snapshot
        .list(caller)
        .map(|listing| listing.name().to_owned())
        .collect()
}

fn public() -> Caller {
    Caller::public()
}

fn admin() -> Caller {
    Caller::admin()
}

fn member(groups: &[&str]) -> Caller {
    Caller::new(
        Persona::Authenticated,
        groups.iter().map(|&group| group.to_owned()),
    )
}

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(order)
        .collect()
}

/// The ways in which people's editors save `text`.
fn savings(text: &str) -> Vec<Vec<u8>> {
    let windows = text.replace('\n', "\r\n");
    let texts = [
        text,
        &format!("\u{feff}{text}"),
        &windows,
        text.trim_end(),
        &text.replacen('\n', "\r\n", 1),
    ];
    let wide = [
        utf16(&windows, u16::to_le_bytes),
        utf16(text, u16::to_be_bytes),
    ];
    texts
        .map(|text| text.as_bytes().to_vec())
        .into_iter()
        .chain(wide)
        .collect()
}
