//! The time between two dates, as PHP's `diff` gives it.

use std::sync::Arc;

use jiff::SignedDuration;
use jiff::civil::DateTime;
use minijinja::Value;
use minijinja::value::{Object, ObjectRepr};

use super::Moment;
use crate::template::error::{Result, excerpt, render_error};
use crate::template::limits::Meter;

const DAY: i64 = 86_400;

#[derive(Debug)]
pub struct Interval {
    is_backwards: bool,
    whole_days: i64,
    months: i64,
    /// The remainder after the whole months.
    seconds: i64,
}

impl Interval {
    pub fn of(value: &Value) -> Option<&Self> {
        value.downcast_object_ref()
    }

    pub fn between(from: &Moment, to: &Moment) -> Result<Self> {
        let is_backwards = from.at > to.at;
        let ends = if is_backwards { [to, from] } else { [from, to] };
        let is_comparable = match from.zone == to.zone {
            true => ends.iter().all(|end| is_far_from_clock_change(end)),
            false => from.zone.to_offset(from.at) == to.zone.to_offset(to.at),
        };
        if !is_comparable {
            let message =
                "`diff` across zones, or next to a change of the clocks, is not supported";
            return Err(render_error(message).hint("use `date(value, 'UTC')` for both dates"));
        }
        let [early, late] = ends.map(|end| end.zone.to_datetime(end.at));
        let month = |local: DateTime| i64::from(local.year()) * 12 + i64::from(local.month());
        let in_month =
            |local: DateTime| local.duration_since(local.first_of_month().start_of_day());
        let (mut months, mut rest) = (month(late) - month(early), in_month(late) - in_month(early));
        // Days are borrowed from the months next to `to`, on the side of `from`.
        let mut borrowed_from = if is_backwards { early } else { late }.date();
        while rest.is_negative() {
            let next = match is_backwards {
                true => borrowed_from.last_of_month().tomorrow(),
                false => borrowed_from.first_of_month().yesterday(),
            };
            let next = next.unwrap_or(borrowed_from);
            let days = if is_backwards { borrowed_from } else { next }.days_in_month();
            rest += SignedDuration::from_secs(i64::from(days) * DAY);
            (borrowed_from, months) = (next, months - 1);
        }
        Ok(Self {
            is_backwards,
            whole_days: late.duration_since(early).as_secs() / DAY,
            months,
            seconds: rest.as_secs(),
        })
    }

    pub fn part(&self, name: &str) -> Result<i64> {
        Ok(match name {
            "days" => self.whole_days,
            "invert" => self.is_backwards.into(),
            "y" => self.months / 12,
            "m" => self.months % 12,
            "d" => self.seconds / DAY,
            "h" => self.seconds / 3600 % 24,
            "i" => self.seconds / 60 % 60,
            "s" => self.seconds % 60,
            _ => {
                let message = format!("`{}` of a `diff` is not supported", excerpt(name));
                return Err(render_error(message).hint("use days, invert, y, m, d, h, i or s"));
            }
        })
    }

    pub fn formatted(&self, pattern: &str, meter: &mut dyn Meter) -> Result<Value> {
        meter.spend(pattern.len())?;
        let (mut text, mut rest) = (String::new(), pattern);
        while let Some((plain, after)) = rest.split_once('%') {
            let (letter, after) = after.split_at(after.ceil_char_boundary(1));
            let filled = match letter {
                "%" => "%".into(),
                "r" | "R" if self.is_backwards => "-".into(),
                "r" => String::new(),
                "R" => "+".into(),
                "a" => self.whole_days.to_string(),
                "Y" | "M" | "D" | "H" | "I" | "S" => {
                    format!("{:02}", self.part(&letter.to_lowercase())?)
                }
                _ => self.part(letter)?.to_string(),
            };
            text.extend([plain, &filled]);
            rest = after;
        }
        Ok((text + rest).into())
    }
}

/// PHP has special rules within two days of a daylight saving change.
fn is_far_from_clock_change(moment: &Moment) -> bool {
    let [before, after] = [-2, 2].map(|days| {
        let at = moment.at.checked_add(SignedDuration::from_secs(days * DAY));
        moment.zone.to_offset(at.unwrap_or(moment.at))
    });
    before == after
}

impl Object for Interval {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }
}
