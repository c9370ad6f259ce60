//! Counts a server's gets in memory, and adds them to the shared files on a background thread.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io, mem};

use jiff::Timestamp;
use jiff::civil::Date;

use super::day::{Day, date_of, file_of};
use super::{EXTENSION, FOLDER, KEPT_DAYS};
use crate::state::StateDir;
use crate::state::activity::Client;
use crate::state::batch_writer::BatchWriter;
use crate::state::files::{list_entries, lock_exclusively, write_private};

/// If the process is killed, counts from about this long are lost.
const WRITE_INTERVAL: Duration = Duration::from_millis(500);
/// Servers that stop at the same time must each wait for the lock.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(3);
const LOCK: &str = "lock";

type Days = BTreeMap<Date, Day>;

/// A finished request for a prompt that exists. Unknown names are never counted, which limits the
/// size of the files.
pub struct Get<'a> {
    pub prompt: &'a str,
    pub client: &'a Client,
    pub at: Timestamp,
    pub succeeded: bool,
}

pub struct Counter(BatchWriter<Days>);

impl Counter {
    pub fn new(state: &StateDir) -> Self {
        let (state, mut unwritten, mut has_warned) = (state.clone(), Days::new(), false);
        Self(BatchWriter::new(
            "usage",
            WRITE_INTERVAL,
            move |batch: &mut Days| {
                for (date, day) in mem::take(batch) {
                    unwritten.entry(date).or_default().add(&day);
                }
                if let Err(error) = write(&state, &mut unwritten)
                    && !mem::replace(&mut has_warned, true)
                {
                    tracing::warn!("usage counts can't be written: {error}");
                }
            },
        ))
    }

    pub fn count(&self, get: &Get) {
        let date = date_of(get.at);
        let caller = (
            get.client.caller.persona(),
            get.client.holder().unwrap_or_default(),
        );
        self.0.add(|days| {
            let day = days.entry(date).or_default();
            match get.succeeded {
                true => day.add_gets(get.prompt, caller, 1, Some(get.at)),
                false => day.add_errors(get.prompt, 1),
            }
        });
    }

    /// Waits until the counts so far are in the files, or for a few seconds.
    pub fn flush(&self) {
        // Counts that failed to be written get another try.
        self.0.add(|_| {});
        self.0.flush_within(FLUSH_TIMEOUT);
    }
}

/// Adds `days` to their files, and leaves in it those that could not be written.
fn write(state: &StateDir, days: &mut Days) -> io::Result<()> {
    while days.len() > KEPT_DAYS.into() {
        days.pop_first();
    }
    if days.is_empty() {
        return Ok(());
    }
    let folder = state.library_folder(FOLDER)?;
    let _lock = lock_exclusively(&folder.join(LOCK))?;
    while let Some(unwritten) = days.first_entry() {
        let path = file_of(&folder, *unwritten.key());
        let mut day = match Day::read(&path) {
            // A damaged file must not stop the counting for the rest of the day.
            Err(error) if error.kind() == io::ErrorKind::InvalidData => Day::default(),
            day => day?,
        };
        let is_new_day = day.prompts.is_empty();
        day.add(unwritten.get());
        write_private(&path, &serde_json::to_vec(&day)?)?;
        unwritten.remove();
        if is_new_day {
            remove_old_files(&folder)?;
        }
    }
    Ok(())
}

/// Removes the oldest days, and the temporary files of writers that were killed.
fn remove_old_files(folder: &Path) -> io::Result<()> {
    let (days, others): (Vec<_>, Vec<_>) = (list_entries(folder)?.into_iter())
        .partition(|path| path.extension().is_some_and(|it| it == EXTENSION));
    let is_temporary = |path: &&PathBuf| {
        (path.file_name()).is_some_and(|name| name.as_encoded_bytes().starts_with(b".tmp"))
    };
    let old = days.iter().rev().skip(KEPT_DAYS.into());
    (old.chain(others.iter().filter(is_temporary))).try_for_each(fs::remove_file)
}
