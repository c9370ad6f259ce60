//! One day's counts, and the file that holds them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

use super::EXTENSION;
use crate::access::Persona;

/// How many pairs of a prompt and a named caller one day holds. An issuer can have any number of
/// subjects, so further ones are counted under their persona.
pub const MAX_NAMED_CALLERS: usize = 5_000;

#[derive(Default, Serialize, Deserialize)]
pub struct Day {
    pub prompts: BTreeMap<String, Counts>,
    #[serde(skip)]
    named_callers: usize,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Counts {
    /// The gets that succeeded, by the caller's persona and then its name, which is empty if unknown.
    pub gets: BTreeMap<Persona, BTreeMap<String, u64>>,
    pub errors: u64,
    pub last_used: Option<Timestamp>,
}

impl Day {
    /// A day with no file has no counts.
    pub fn read(path: &Path) -> io::Result<Self> {
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Self::default()),
            bytes => bytes?,
        };
        let mut day: Self = serde_json::from_slice(&bytes)
            .map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))?;
        let of_personas = day.prompts.values().flat_map(|counts| counts.gets.values());
        let names = of_personas.flat_map(BTreeMap::keys);
        day.named_callers = names.filter(|name| !name.is_empty()).count();
        Ok(day)
    }

    pub fn add_errors(&mut self, prompt: &str, errors: u64) {
        let counts = entry(&mut self.prompts, prompt);
        counts.errors = counts.errors.saturating_add(errors);
    }

    pub fn add_gets(
        &mut self,
        prompt: &str,
        caller: (Persona, &str),
        gets: u64,
        at: Option<Timestamp>,
    ) {
        let (counts, (persona, mut name)) = (entry(&mut self.prompts, prompt), caller);
        counts.last_used = counts.last_used.max(at);
        let by_name = counts.gets.entry(persona).or_default();
        if !name.is_empty() && !by_name.contains_key(name) {
            match self.named_callers {
                ..MAX_NAMED_CALLERS => self.named_callers += 1,
                _ => name = "",
            }
        }
        let count = entry(by_name, name);
        *count = count.saturating_add(gets);
    }

    pub fn add(&mut self, other: &Self) {
        for (prompt, counts) in &other.prompts {
            self.add_errors(prompt, counts.errors);
            for (persona, name, gets) in counts.callers() {
                self.add_gets(prompt, (persona, name), gets, counts.last_used);
            }
        }
    }
}

impl Counts {
    pub fn callers(&self) -> impl Iterator<Item = (Persona, &str, u64)> {
        self.gets.iter().flat_map(|(&persona, by_name)| {
            (by_name.iter()).map(move |(name, &gets)| (persona, name.as_str(), gets))
        })
    }
}

/// Allocates only for a new key, since this runs for every get.
fn entry<'a, T: Default>(map: &'a mut BTreeMap<String, T>, key: &str) -> &'a mut T {
    if !map.contains_key(key) {
        map.insert(key.to_owned(), T::default());
    }
    map.get_mut(key).expect("a key that was just inserted")
}

pub fn date_of(time: Timestamp) -> Date {
    Offset::UTC.to_datetime(time).date()
}

pub fn file_of(folder: &Path, date: Date) -> PathBuf {
    folder.join(format!("{date}.{EXTENSION}"))
}
