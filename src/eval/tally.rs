//! Counts a case's outcomes, and says whether two versions' counts show a real change.

use std::fmt;

use serde::Serialize;

use super::outcome::Status;

/// The largest p-value at which a difference counts as real.
const SIGNIFICANCE: f64 = 0.05;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
    pub errors: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    Better,
    Worse,
    Same,
    /// The counts differ by no more than chance would explain, or an error hides the result.
    Unclear,
    /// The other version has no such prompt.
    New,
}

impl FromIterator<Status> for Tally {
    fn from_iter<I: IntoIterator<Item = Status>>(statuses: I) -> Self {
        let mut tally = Self::default();
        for status in statuses {
            match status {
                Status::Pass => tally.passed += 1,
                Status::Fail => tally.failed += 1,
                Status::Error => tally.errors += 1,
            }
        }
        tally
    }
}

impl Tally {
    pub fn total(self) -> usize {
        self.passed + self.failed + self.errors
    }

    pub fn status(self) -> Status {
        match self {
            Self { errors: 1.., .. } => Status::Error,
            Self { failed: 1.., .. } => Status::Fail,
            _ => Status::Pass,
        }
    }

    /// Both tallies have the same total.
    pub fn change_from(self, before: Self) -> Change {
        let (more, fewer) = (
            self.passed.max(before.passed),
            self.passed.min(before.passed),
        );
        let is_clear =
            more - fewer == self.total() || chance(more, fewer, self.total()) <= SIGNIFICANCE;
        match self.passed.cmp(&before.passed) {
            _ if self.errors + before.errors > 0 => Change::Unclear,
            std::cmp::Ordering::Equal => Change::Same,
            _ if !is_clear => Change::Unclear,
            std::cmp::Ordering::Greater => Change::Better,
            std::cmp::Ordering::Less => Change::Worse,
        }
    }
}

/// Fisher's exact test, one-sided: the chance that equal versions split their passes this unevenly.
fn chance(more: usize, fewer: usize, runs: usize) -> f64 {
    let ln_choose = |n: usize, k: usize| -> f64 {
        let factors = (0..k).map(|i| (n - i) as f64 / (k - i) as f64);
        factors.map(f64::ln).sum()
    };
    let passes = more + fewer;
    let all = ln_choose(2 * runs, passes);
    let splits = more..=passes.min(runs);
    splits
        .map(|k| (ln_choose(runs, k) + ln_choose(runs, passes - k) - all).exp())
        .sum()
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { passed, errors, .. } = self;
        match (self.total(), self.status()) {
            (1, Status::Pass) => f.write_str("pass"),
            (1, Status::Fail) => f.write_str("fail"),
            (1, Status::Error) => f.write_str("error"),
            (total, Status::Error) => write!(f, "{passed} of {total}, {errors} with errors"),
            (total, _) => write!(f, "{passed} of {total}"),
        }
    }
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_claimed_only_where_the_counts_show_one() {
        let tally = |passed, runs: usize| Tally {
            passed,
            failed: runs - passed,
            errors: 0,
        };
        for (now, before, runs, change) in [
            (1, 0, 1, Change::Better),
            (0, 2, 2, Change::Worse),
            (3, 3, 5, Change::Same),
            (4, 3, 5, Change::Unclear),
            (5, 2, 5, Change::Unclear),
            (5, 1, 5, Change::Better),
            (55, 45, 100, Change::Unclear),
            (40, 60, 100, Change::Worse),
        ] {
            assert_eq!(tally(now, runs).change_from(tally(before, runs)), change);
        }
        let broken = Tally::from_iter([Status::Error]);
        assert_eq!(tally(1, 1).change_from(broken), Change::Unclear);
    }
}
