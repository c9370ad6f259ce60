//! How much each prompt was used lately, as a chart and in words.

use super::Workspace;
use crate::registry::Entry;
use crate::state::usage::{PromptUsage, RECENT_DAYS};

const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const UNUSED_DAY: char = '·';
const MAX_CALLERS_NAMED: usize = 3;

impl Workspace {
    /// `None` if another prompt is served under this name, since the usage counts belong to that
    /// one.
    pub fn usage_of(&self, entry: &Entry) -> Option<PromptUsage> {
        let has_name = self.snapshot.entry(&entry.name)?.path == entry.path;
        has_name.then(|| self.usage.of_prompt(entry))
    }

    /// `None` unless a prompt is open that was used lately.
    pub fn usage_of_open(&self) -> Option<PromptUsage> {
        let entry = self.snapshot.entry_at(self.open_path()?)?;
        self.usage_of(entry).filter(|usage| usage.gets > 0)
    }

    /// Names the callers who recently used the open prompt, if any did.
    pub fn recent_users(&self) -> Option<String> {
        let usage = self.usage_of_open()?;
        let last_used = self.time_zone.to_datetime(usage.last_used?);
        Some(format!(
            "Used in the last {RECENT_DAYS} days by {}, last on {}.",
            usage.describe_callers(MAX_CALLERS_NAMED),
            last_used.strftime("%b %-d")
        ))
    }
}

/// One character for each of the last `days`. The busiest gets the tallest bar, and any use gets a bar.
pub fn usage_chart(usage: &PromptUsage, days: usize) -> String {
    let daily = &usage.daily[usage.daily.len().saturating_sub(days)..];
    let max = daily.iter().copied().max().unwrap_or_default();
    let bar = |&gets: &u64| match gets {
        0 => UNUSED_DAY,
        _ => BARS[gets.saturating_mul(8).div_ceil(max) as usize - 1],
    };
    daily.iter().map(bar).collect()
}
