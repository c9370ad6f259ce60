//! Reads the counts of recent days, and adds them up for a prompt.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, io};

use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};

use super::FOLDER;
use super::day::{Day, date_of, file_of};
use crate::registry::{Entry, Snapshot};
use crate::state::StateDir;

/// The counts for consecutive days, ending today.
#[derive(Clone, Default)]
pub struct Usage {
    /// Oldest first, with empty days too.
    days: Vec<Arc<Day>>,
    /// The files that can't be read, each with the reason. They count as empty.
    pub unreadable: Vec<(PathBuf, String)>,
}

#[derive(Debug, Default, PartialEq)]
pub struct PromptUsage {
    /// The gets that succeeded.
    pub gets: u64,
    /// The gets that were refused or that failed.
    pub errors: u64,
    pub last_used: Option<Timestamp>,
    /// Each caller's name and gets, most gets first.
    pub callers: Vec<(String, u64)>,
    /// The gets of each day, oldest first.
    pub daily: Vec<u64>,
}

impl Usage {
    /// Each of the library's names with its use, most used first and otherwise in order of name.
    pub fn by_prompt<'a>(&self, snapshot: &'a Snapshot) -> Vec<(&'a Entry, PromptUsage)> {
        let names = snapshot.entries().chunk_by(|a, b| a.name == b.name);
        let mut prompts = Vec::from_iter(names.map(|it| (&*it[0], self.of_prompt(&it[0]))));
        prompts.sort_by_key(|(_, usage)| Reverse((usage.gets, usage.errors)));
        prompts
    }

    /// Whether nothing was counted on any of the days.
    pub fn is_empty(&self) -> bool {
        self.days.iter().all(|day| day.prompts.is_empty())
    }

    /// A renamed prompt keeps what was counted under its aliases.
    pub fn of_prompt(&self, entry: &Entry) -> PromptUsage {
        let aliases = entry.prompt.iter().flat_map(|prompt| &prompt.aliases);
        let mut names: BTreeSet<String> =
            aliases.map(|it| entry.location.served_name(it)).collect();
        names.insert(entry.name.clone());
        self.of(names.iter().map(String::as_str))
    }

    /// The use of one prompt, which may have been counted under several `names`.
    pub fn of<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> PromptUsage {
        let mut usage = PromptUsage {
            daily: vec![0; self.days.len()],
            ..PromptUsage::default()
        };
        let mut callers = BTreeMap::<&str, u64>::new();
        for name in names {
            for (day, total) in self.days.iter().zip(&mut usage.daily) {
                let Some(counts) = day.prompts.get(name) else {
                    continue;
                };
                usage.errors += counts.errors;
                usage.last_used = usage.last_used.max(counts.last_used);
                for (persona, name, gets) in counts.callers() {
                    let name = if name.is_empty() {
                        persona.as_str()
                    } else {
                        name
                    };
                    *callers.entry(name).or_default() += gets;
                    *total += gets;
                }
            }
        }
        usage.gets = usage.daily.iter().sum();
        usage.callers = Vec::from_iter(callers.into_iter().map(|(name, gets)| (name.into(), gets)));
        usage.callers.sort_by_key(|&(_, gets)| Reverse(gets));
        usage
    }
}

impl PromptUsage {
    /// The busiest callers, as in `ci (12), public (3) and 2 more`.
    pub fn describe_callers(&self, max: usize) -> String {
        let shown = self.callers.iter().take(max);
        let shown: Vec<String> = shown
            .map(|(name, gets)| format!("{name} ({gets})"))
            .collect();
        match self.callers.len() - shown.len() {
            0 => shown.join(", "),
            more => format!("{} and {more} more", shown.join(", ")),
        }
    }
}

/// A file's size and time of change. `None` if it is missing.
type Stamp = Option<(u64, Option<SystemTime>)>;

/// Reads the files of the last few days, and again only those that change.
pub struct UsageReader {
    folder: PathBuf,
    days: u16,
    known: BTreeMap<Date, (Stamp, Arc<Day>)>,
}

impl UsageReader {
    pub fn new(state: &StateDir, days: u16) -> io::Result<Self> {
        Ok(Self {
            folder: state.library_folder(FOLDER)?,
            days,
            known: BTreeMap::new(),
        })
    }

    /// The days up to that of `now`, unless nothing has changed since the last call.
    pub fn poll(&mut self, now: Timestamp) -> Option<Usage> {
        let dates = date_of(now).series((-1).days()).take(self.days.into());
        let (mut previous, mut unreadable) = (std::mem::take(&mut self.known), Vec::new());
        let mut has_changed = false;
        for date in dates {
            let path = file_of(&self.folder, date);
            let stamp = (fs::metadata(&path).ok()).map(|it| (it.len(), it.modified().ok()));
            let unchanged = previous.remove(&date).filter(|(old, _)| *old == stamp);
            let day = unchanged.unwrap_or_else(|| {
                has_changed = true;
                let day = Day::read(&path).map_err(|why| unreadable.push((path, why.to_string())));
                (stamp, day.unwrap_or_default().into())
            });
            self.known.insert(date, day);
        }
        has_changed.then(|| Usage {
            days: self.known.values().map(|(_, day)| day.clone()).collect(),
            unreadable,
        })
    }
}
