//! A date as a template value, and PHP's format characters for printing one.

use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use minijinja::Value;
use minijinja::value::{DynObject, Object, ObjectRepr};

use crate::template::error::Result;
use crate::template::limits::Meter;

/// An instant and the time zone to show it in, like PHP's `DateTime`.
#[derive(Clone, Debug)]
pub struct Moment {
    pub at: Timestamp,
    pub zone: TimeZone,
    /// Set if the zone was written as an abbreviation, such as `Z` or `EST`.
    pub abbreviation: Option<&'static str>,
}

pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

pub const WEEKDAYS: [&str; 7] = [
    "Sunday",
    "Monday",
    "Tuesday",
    "Wednesday",
    "Thursday",
    "Friday",
    "Saturday",
];

impl Moment {
    pub fn of(value: &Value) -> Option<&Self> {
        value.downcast_object_ref()
    }

    pub fn formatted(&self, pattern: &str, meter: &mut dyn Meter) -> Result<Value> {
        meter.spend(pattern.len())?;
        meter.reserve(pattern.len().saturating_mul(32))?;
        Ok(self.format(pattern).into())
    }

    fn format(&self, pattern: &str) -> String {
        let mut text = String::with_capacity(pattern.len() * 4);
        // Writing to a `String` cannot fail.
        let _ = self.write(pattern, &mut text);
        text
    }

    fn write(&self, pattern: &str, out: &mut String) -> fmt::Result {
        let local = self.zone.to_datetime(self.at);
        let info = self.zone.to_offset_info(self.at);
        let month = MONTHS[local.month() as usize - 1];
        let weekday = WEEKDAYS[local.weekday().to_sunday_zero_offset() as usize];
        let hour12 = (local.hour() + 11) % 12 + 1;
        let offset = info.offset().seconds();
        let (hours, minutes) = (offset.abs() / 3600, offset.abs() / 60 % 60);
        let sign = if offset < 0 { '-' } else { '+' };
        let is_named = self.zone.iana_name().is_some();
        let mut letters = pattern.chars();
        while let Some(letter) = letters.next() {
            match letter {
                'd' => write!(out, "{:02}", local.day()),
                'D' => out.write_str(&weekday[..3]),
                'j' => write!(out, "{}", local.day()),
                'l' => out.write_str(weekday),
                'N' => write!(out, "{}", local.weekday().to_monday_one_offset()),
                'S' => out.write_str(match local.day() {
                    1 | 21 | 31 => "st",
                    2 | 22 => "nd",
                    3 | 23 => "rd",
                    _ => "th",
                }),
                'w' => write!(out, "{}", local.weekday().to_sunday_zero_offset()),
                'z' => write!(out, "{}", local.day_of_year() - 1),
                'W' => write!(out, "{:02}", local.iso_week_date().week()),
                'o' => write!(out, "{}", local.iso_week_date().year()),
                'F' => out.write_str(month),
                'm' => write!(out, "{:02}", local.month()),
                'M' => out.write_str(&month[..3]),
                'n' => write!(out, "{}", local.month()),
                't' => write!(out, "{}", local.days_in_month()),
                'L' => write!(out, "{}", u8::from(local.in_leap_year())),
                'Y' | 'x' if local.year() >= 0 => write!(out, "{:04}", local.year()),
                'Y' | 'x' | 'X' => write!(out, "{:+05}", local.year()),
                'y' => write!(out, "{:02}", local.year().rem_euclid(100)),
                'a' => out.write_str(if local.hour() < 12 { "am" } else { "pm" }),
                'A' => out.write_str(if local.hour() < 12 { "AM" } else { "PM" }),
                'B' => write!(
                    out,
                    "{:03}",
                    (self.unix() + 3600).rem_euclid(86400) * 10 / 864
                ),
                'g' => write!(out, "{hour12}"),
                'G' => write!(out, "{}", local.hour()),
                'h' => write!(out, "{hour12:02}"),
                'H' => write!(out, "{:02}", local.hour()),
                'i' => write!(out, "{:02}", local.minute()),
                's' => write!(out, "{:02}", local.second()),
                'u' => write!(out, "{:06}", local.subsec_nanosecond() / 1000),
                'v' => write!(out, "{:03}", local.millisecond()),
                'e' | 'T' if let Some(short) = self.abbreviation => out.write_str(short),
                'I' if self.abbreviation.is_some_and(is_summer_time) => out.write_char('1'),
                'e' if is_named => out.write_str(self.zone.iana_name().unwrap_or_default()),
                'T' if is_named => out.write_str(info.abbreviation()),
                'p' if offset == 0 && matches!(info.abbreviation(), "UTC" | "+00") => {
                    out.write_char('Z')
                }
                'T' => write!(out, "GMT{sign}{hours:02}{minutes:02}"),
                'e' | 'p' | 'P' => write!(out, "{sign}{hours:02}:{minutes:02}"),
                'O' => write!(out, "{sign}{hours:02}{minutes:02}"),
                'I' => write!(out, "{}", u8::from(info.dst().is_dst())),
                'Z' => write!(out, "{offset}"),
                'c' => self.write("Y-m-d\\TH:i:sP", out),
                'r' => self.write("D, d M Y H:i:s O", out),
                'U' => write!(out, "{}", self.unix()),
                '\\' => out.write_char(letters.next().unwrap_or('\0')),
                other => out.write_char(other),
            }?;
        }
        Ok(())
    }

    pub fn unix(&self) -> i64 {
        self.at.as_second() - i64::from(self.at.subsec_nanosecond() < 0)
    }
}

impl Object for Moment {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn custom_cmp(self: &Arc<Self>, other: &DynObject) -> Option<Ordering> {
        Some(self.at.cmp(&other.downcast_ref::<Self>()?.at))
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.format("c"))
    }
}

/// Covers the abbreviations that dates may use: `EDT` and its like, `CEST` and `EEST`.
fn is_summer_time(abbreviation: &str) -> bool {
    abbreviation.ends_with("DT") || abbreviation.len() == 4
}
