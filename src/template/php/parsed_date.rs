//! The parts of a date string, and how PHP applies them to a starting date.

use jiff::SignedDuration;
use jiff::civil::{Date, Time};
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use super::Moment;

#[derive(Default)]
pub struct ParsedDate {
    pub year: Option<i64>,
    pub month: Option<i64>,
    pub day: Option<i64>,
    /// The time since midnight. It can be a whole day, as in `24:00`.
    pub time: Option<SignedDuration>,
    pub resets_time: bool,
    pub zone: Option<TimeZone>,
    pub abbreviation: Option<&'static str>,
    pub months: i64,
    pub days: i64,
    pub working_days: Option<i64>,
    pub seconds: i64,
    /// A weekday counted from Sunday, and whether the starting day itself may be chosen.
    pub weekday: Option<(i64, bool)>,
    pub is_within_week: bool,
    /// `first day of` is 1 and `last day of` is 0, the day before the next month's first.
    pub month_edge: Option<i64>,
    /// `second monday of` is (2, 1), and `last` counts as 0.
    pub nth_weekday: Option<(i64, i64)>,
}

impl ParsedDate {
    pub fn apply(&self, base: &Moment) -> Option<Moment> {
        let local = base.zone.to_datetime(base.at);
        let year = self.year.unwrap_or(local.year().into());
        let month = self.month.unwrap_or(local.month().into());
        let day = self.day.unwrap_or(local.day().into());
        let ignores_day = self.month_edge.is_some() || self.nth_weekday.is_some();
        let mut date = date_with_overflow(year, month, if ignores_day { 1 } else { day })?;
        if let Some((weekday, same_day)) = self.weekday {
            let ahead = weekday - i64::from(date.weekday().to_sunday_zero_offset());
            let is_past = ahead < 0 || (ahead == 0 && !same_day && self.days >= 0);
            let in_week = (weekday + 6) % 7 - i64::from(date.weekday().to_monday_zero_offset());
            let ahead = if is_past { ahead + 7 } else { ahead };
            date = add_days(date, if self.is_within_week { in_week } else { ahead })?;
        }
        let (year, month) = (date.year().into(), i64::from(date.month()) + self.months);
        let date = match (self.month_edge, self.nth_weekday) {
            (Some(edge), _) => date_with_overflow(year, month + 1 - edge, edge),
            (_, Some((nth, weekday))) => {
                let first = date_with_overflow(year, month + i64::from(nth == 0), 1)?;
                let ahead = weekday - i64::from(first.weekday().to_sunday_zero_offset());
                add_days(first, ahead.rem_euclid(7) + (nth - 1) * 7)
            }
            _ => date_with_overflow(year, month, i64::from(date.day()) + self.days),
        }?;
        let date = self
            .working_days
            .map_or(Some(date), |days| add_working_days(date, days))?;
        let midnight = self.resets_time.then_some(SignedDuration::ZERO);
        let moved = match self.time.or(midnight) {
            Some(time) => date.to_datetime(Time::midnight()).checked_add(time).ok()?,
            None => date.to_datetime(local.time()),
        };
        let at = match base.zone.to_ambiguous_timestamp(moved).offset() {
            // This hour occurs twice when the clocks go back. A relative change keeps the starting
            // offset, and an explicit time takes the offset in force at the same hour in UTC.
            AmbiguousOffset::Fold { .. } => {
                let in_utc = Offset::UTC.to_timestamp(moved).ok()?;
                let side = if self.time.is_some() { in_utc } else { base.at };
                base.zone.to_offset(side).to_timestamp(moved)
            }
            _ => base.zone.to_timestamp(moved),
        };
        let elapsed = SignedDuration::from_secs(self.seconds);
        Some(Moment {
            at: at.ok()?.checked_add(elapsed).ok()?,
            ..base.clone()
        })
    }
}

/// As in PHP, 31 February is a day in March.
fn date_with_overflow(year: i64, month: i64, day: i64) -> Option<Date> {
    let year = i16::try_from(year + (month - 1).div_euclid(12)).ok()?;
    let first = Date::new(year, (month - 1).rem_euclid(12) as i8 + 1, 1).ok()?;
    add_days(first, day - 1)
}

/// A weekend counts as the Friday before it going forwards, and as the Monday after it going back.
fn add_working_days(date: Date, days: i64) -> Option<Date> {
    let weekday = i64::from(date.weekday().to_monday_zero_offset());
    let reached = weekday.min(if days > 0 { 4 } else { 5 }) + days;
    let calendar_days = reached.div_euclid(5) * 7 + reached.rem_euclid(5) - weekday;
    add_days(date, calendar_days)
}

fn add_days(date: Date, days: i64) -> Option<Date> {
    let duration = SignedDuration::from_secs(days.checked_mul(86_400)?);
    date.checked_add(duration).ok()
}
