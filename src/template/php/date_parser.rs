//! Parses PHP's common date strings: `2026-03-07 14:05`, `7 March`, `+1 day`, `next monday`.
//!
//! Any other form is an error.

use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use minijinja::Value;

use super::date::{MONTHS, Moment, WEEKDAYS};
use super::parsed_date::ParsedDate;
use super::string::strict_text;
use crate::template::clock;
use crate::template::error::{BoxedError, Result, excerpt, render_error};

use Token::{Digits, Symbol, Word};

const MAX_DATE_BYTES: usize = 200;

/// Time zone abbreviations, with their offsets from UTC in hours.
#[rustfmt::skip]
const ABBREVIATIONS: [(&str, i8); 14] = [
    ("Z", 0), ("GMT", 0), ("CET", 1), ("CEST", 2), ("EET", 2), ("EEST", 3), ("EST", -5),
    ("EDT", -4), ("CST", -6), ("CDT", -5), ("MST", -7), ("MDT", -6), ("PST", -8), ("PDT", -7),
];

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    /// The number, and how many digits it was written with.
    Digits(i64, usize),
    Word(&'a str),
    Symbol(char),
}

impl Moment {
    /// Reads a date, a Unix time or a date string. A string with no zone is read in `zone`, and an
    /// empty one means now.
    pub fn from_value(value: &Value, zone: &TimeZone) -> Result<Self> {
        if let Some(moment) = Self::of(value) {
            return Ok(moment.clone());
        }
        let text = strict_text(value)?;
        let digits = text.strip_prefix('-').unwrap_or(&text);
        let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        let text = if is_number {
            format!("@{text}").into()
        } else {
            text
        };
        parse_date(&text, zone).ok_or_else(|| unreadable(&text))
    }

    /// PHP's `modify`, which applies a string such as `+1 day`.
    pub fn modified(&self, change: &str) -> Result<Self> {
        let parsed = ParsedDate::parse(change).filter(|it| it.zone.is_none() && !change.is_empty());
        let changed = parsed.and_then(|parsed| parsed.apply(self));
        changed.ok_or_else(|| unreadable(change))
    }
}

fn parse_date(text: &str, zone: &TimeZone) -> Option<Moment> {
    if let Some(seconds) = text.strip_prefix('@') {
        return Some(Moment {
            at: Timestamp::from_second(seconds.parse().ok()?).ok()?,
            zone: fixed_zone(Offset::UTC),
            abbreviation: None,
        });
    }
    let mut parsed = ParsedDate::parse(text)?;
    parsed.resets_time |= parsed.month.is_some();
    if parsed.year.is_none() || parsed.month.is_none() {
        clock::note_variation();
    }
    let now = Moment {
        at: clock::now(),
        zone: parsed.zone.take().unwrap_or_else(|| zone.clone()),
        abbreviation: parsed.abbreviation,
    };
    parsed.apply(&now)
}

/// Parses a time zone such as `Europe/Paris`, `UTC` or `+02:00`.
pub fn zone_named(name: &str) -> Result<TimeZone> {
    let by_offset = match offset_at(&tokenize(name).unwrap_or_default()) {
        Some((offset, [])) => Some(fixed_zone(offset)),
        _ => None,
    };
    // PHP reads a bare name such as CET as an abbreviation, with no summer time.
    let is_region = name.contains('/') || name.eq_ignore_ascii_case("utc") || name == "GMT";
    by_offset
        .or_else(|| is_region.then(|| TimeZone::get(name).ok()).flatten())
        .ok_or_else(|| {
            render_error(format!("unknown time zone `{}`", excerpt(name)))
                .hint("use a name such as Europe/Paris or UTC, or an offset such as +02:00")
        })
}

/// A zone with a fixed offset. PHP names a zero offset `+00:00`, where jiff would name it UTC.
fn fixed_zone(offset: Offset) -> TimeZone {
    let unnamed = offset.is_zero().then(|| TimeZone::posix("UTC0").ok());
    unnamed.flatten().unwrap_or_else(|| offset.to_time_zone())
}

fn unreadable(text: &str) -> BoxedError {
    render_error(format!("cannot read `{}` as a date", excerpt(text)))
        .hint("use a form such as 2026-03-07 14:05, 7 March 2026, now or +1 day")
}

fn offset_at<'p, 'a>(tokens: &'p [Token<'a>]) -> Option<(Offset, &'p [Token<'a>])> {
    let [Symbol(sign @ ('+' | '-')), rest @ ..] = tokens else {
        return None;
    };
    let (hours, minutes, rest) = match rest {
        [Digits(h, 1..=2), Symbol(':'), Digits(m, 2), rest @ ..] => (*h, *m, rest),
        [Digits(both, 4), rest @ ..] => (both / 100, both % 100, rest),
        [Digits(h, 1..=2), rest @ ..] => (*h, 0, rest),
        _ => return None,
    };
    let seconds = (hours * 60 + minutes) as i32 * if *sign == '-' { -60 } else { 60 };
    let offset = Offset::from_seconds(seconds).ok().filter(|_| minutes < 60);
    Some((offset?, rest))
}

fn tokenize(text: &str) -> Option<Vec<Token<'_>>> {
    let mut tokens = Vec::with_capacity(16);
    let mut rest = Some(text.trim_ascii()).filter(|text| text.len() <= MAX_DATE_BYTES)?;
    while let Some(first) = rest.chars().next() {
        let run = |of: fn(char) -> bool| rest.find(|c| !of(c)).unwrap_or(rest.len());
        let (token, length) = if first.is_ascii_digit() {
            let length = Some(run(|c| c.is_ascii_digit())).filter(|&length| length <= 12)?;
            (Digits(rest[..length].parse().ok()?, length), length)
        } else if first.is_ascii_alphabetic() {
            let length = run(|c| c.is_ascii_alphabetic() || c == '/' || c == '_');
            (Word(&rest[..length]), length)
        } else {
            (Symbol(first), first.len_utf8())
        };
        tokens.push(token);
        rest = rest[length..].trim_start_matches([' ', '\t', ',']);
    }
    Some(tokens)
}

fn is_any(word: &str, known: &[&str]) -> bool {
    known.iter().any(|known| word.eq_ignore_ascii_case(known))
}

/// The index of `word` in `names`, written in full or as its first three letters.
fn position(word: &str, names: &[&str]) -> Option<i64> {
    let found = names
        .iter()
        .position(|name| is_any(word, &[name, &name[..3]]));
    found.map(|at| at as i64)
}

fn month(word: &str) -> Option<i64> {
    let word = if is_any(word, &["sept"]) { "sep" } else { word };
    position(word, &MONTHS).map(|at| at + 1)
}

/// The year, month and day of a date in three parts, such as `2026-03-07`, `3/7/26` or `7-Mar-2026`.
fn full_date(parts: [Token; 3], separator: char) -> Option<[i64; 3]> {
    Some(match (separator, parts) {
        ('-' | '/', [Digits(y, 4), Digits(m, 1..=2), Digits(d, 1..=2)])
        | ('/', [Digits(m, 1..=2), Digits(d, 1..=2), Digits(y, 4)])
        | ('-' | '.', [Digits(d, 1..=2), Digits(m, 1..=2), Digits(y, 4)]) => [y, m, d],
        ('-', [Digits(d, 1..=2), Word(name), Digits(y, 4)]) => [y, month(name)?, d],
        ('/', [Digits(m, 1..=2), Digits(d, 1..=2), Digits(y, 2)]) => {
            [y + if y < 70 { 2000 } else { 1900 }, m, d]
        }
        _ => return None,
    })
}

/// The length of a unit such as `week`, in months, days and seconds.
fn unit(word: &str) -> Option<[i64; 3]> {
    let word = word.to_ascii_lowercase();
    Some(match word.strip_suffix('s').unwrap_or(&word) {
        "year" => [12, 0, 0],
        "month" => [1, 0, 0],
        "fortnight" => [0, 14, 0],
        "week" => [0, 7, 0],
        "day" => [0, 1, 0],
        "hour" => [0, 0, 3600],
        "minute" | "min" => [0, 0, 60],
        "second" | "sec" => [0, 0, 1],
        _ => return None,
    })
}

/// The tokens that are left after a successful parse.
type Rest<'p, 'a> = Option<&'p [Token<'a>]>;

impl ParsedDate {
    fn parse(text: &str) -> Option<Self> {
        let tokens = tokenize(text)?;
        let mut parsed = Self::default();
        let mut rest = tokens.as_slice();
        while !rest.is_empty() {
            rest = (parsed.relative(rest))
                .or_else(|| parsed.date(rest))
                .or_else(|| parsed.time_of_day(rest))
                .or_else(|| parsed.time_zone(rest))?;
        }
        // PHP has special rules for combinations such as `first day of friday`, so reject them.
        let rules = [
            parsed.weekday.is_some(),
            parsed.month_edge.is_some(),
            parsed.nth_weekday.is_some(),
            parsed.working_days.is_some(),
        ];
        let is_unambiguous = rules.iter().filter(|&&applies| applies).count() <= 1
            && (parsed.nth_weekday.is_none() || parsed.days == 0);
        is_unambiguous.then_some(parsed)
    }

    fn shift(&mut self, amount: i64, word: &str) -> Option<()> {
        if is_any(word, &["weekday", "weekdays"]) {
            return self.working_days.replace(amount).is_none().then_some(());
        }
        let [months, days, seconds] = unit(word)?;
        self.months += amount * months;
        self.days += amount * days;
        self.seconds += amount * seconds;
        Some(())
    }

    fn relative<'p, 'a>(&mut self, tokens: &'p [Token<'a>]) -> Rest<'p, 'a> {
        let has_no_time = self.time.is_none();
        match tokens {
            [Symbol('-'), Digits(amount, _), Word(unit), rest @ ..] => {
                self.shift(-amount, unit).map(|()| rest)
            }
            [Symbol('+'), Digits(amount, _), Word(unit), rest @ ..]
            | [Digits(amount, _), Word(unit), rest @ ..] => {
                self.shift(*amount, unit).map(|()| rest)
            }
            [Word(edge), Word(day), Word(of), rest @ ..]
                if is_any(edge, &["first", "last"])
                    && is_any(day, &["day"])
                    && is_any(of, &["of"]) =>
            {
                self.month_edge = Some(is_any(edge, &["first"]).into());
                Some(rest)
            }
            [Word(nth), Word(day), Word(of), rest @ ..] if is_any(of, &["of"]) && has_no_time => {
                let order = ["last", "first", "second", "third", "fourth", "fifth"];
                let nth = order.iter().position(|known| is_any(nth, &[known]))?;
                self.nth_weekday = Some((nth as i64, position(day, &WEEKDAYS)?));
                self.resets_time = true;
                Some(rest)
            }
            [Word(which), Word(word), rest @ ..]
                if is_any(which, &["next", "last", "previous", "this"]) =>
            {
                let amount = position(which, &["previous", "this", "next"]).unwrap_or(0) - 1;
                if let Some(weekday) = position(word, &WEEKDAYS).filter(|_| has_no_time) {
                    self.days += amount.min(0) * 7;
                    self.weekday = Some((weekday, amount == 0));
                    self.resets_time = true;
                } else {
                    self.shift(amount, word)?;
                    self.resets_time |= is_any(word, &["weekday"]);
                    self.is_within_week |= is_any(word, &["week"]);
                }
                Some(rest)
            }
            [Word(word), rest @ ..] => {
                match word.to_ascii_lowercase().as_str() {
                    "now" => {}
                    "ago" if self.weekday.is_none() => {
                        (self.months, self.days) = (-self.months, -self.days);
                        self.seconds = -self.seconds;
                        self.working_days = self.working_days.map(|days| -days);
                    }
                    "noon" if has_no_time => self.time = Some(SignedDuration::from_hours(12)),
                    "today" | "midnight" if has_no_time => self.resets_time = true,
                    "tomorrow" if has_no_time => (self.resets_time, self.days) = (true, 1),
                    "yesterday" if has_no_time => (self.resets_time, self.days) = (true, -1),
                    _ => {
                        let weekday = position(word, &WEEKDAYS).filter(|_| has_no_time)?;
                        self.weekday = Some((weekday, true));
                        self.resets_time = true;
                    }
                }
                Some(rest)
            }
            _ => None,
        }
    }

    fn date<'p, 'a>(&mut self, tokens: &'p [Token<'a>]) -> Rest<'p, 'a> {
        let after_day = |rest: &'p [Token<'a>]| match rest {
            [Word(suffix), rest @ ..] if is_any(suffix, &["st", "nd", "rd", "th"]) => rest,
            _ => rest,
        };
        let year_in = |rest: &'p [Token<'a>]| match rest {
            [Digits(year, 4), rest @ ..] => (Some(*year), rest),
            _ => (None, rest),
        };
        let ((year, rest), month, day) = match *tokens {
            [first, Symbol(a), second, Symbol(b), third, ref rest @ ..]
                if a == b
                    && let Some([y, m, d]) = full_date([first, second, third], a) =>
            {
                ((Some(y), rest), m, Some(d))
            }
            [Digits(y, 4), Symbol('-'), Digits(m, 2)] => ((Some(y), &tokens[3..]), m, Some(1)),
            [Word(name), Digits(_, 4), ..] => (year_in(&tokens[1..]), month(name)?, Some(1)),
            [Word(name), Digits(d, 1..=2), ..] => {
                (year_in(after_day(&tokens[2..])), month(name)?, Some(d))
            }
            [Word(name), ..] => ((None, &tokens[1..]), month(name)?, None),
            [Digits(d, 1..=2), ..] => match after_day(&tokens[1..]) {
                [Word(name), rest @ ..] => (year_in(rest), month(name)?, Some(d)),
                _ => return None,
            },
            _ => return None,
        };
        // A number straight after a date without a year could be either a short year or a count.
        let is_unambiguous = year.is_some() || !matches!(rest, [Digits(..), Word(_), ..]);
        let is_valid = (1..=12).contains(&month) && day.is_none_or(|day| day <= 31);
        (is_unambiguous && is_valid && self.month.is_none()).then(|| {
            (self.year, self.month, self.day) = (year, Some(month), day);
            rest
        })
    }

    fn time_of_day<'p, 'a>(&mut self, tokens: &'p [Token<'a>]) -> Rest<'p, 'a> {
        let tokens = match tokens {
            [Word("T" | "t"), rest @ ..] => rest,
            _ => tokens,
        };
        let [Digits(hour, 1..=2), after_hour @ ..] = tokens else {
            return None;
        };
        let (minute, second, rest) = match after_hour {
            [
                Symbol(':'),
                Digits(m, 2),
                Symbol(':'),
                Digits(s, 2),
                rest @ ..,
            ] => (*m, Some(*s), rest),
            [Symbol(':'), Digits(m, 2), rest @ ..] => (*m, None, rest),
            _ => (0, None, after_hour),
        };
        let (micros, rest) = match rest {
            [Symbol('.'), Digits(part, length), rest @ ..] if second.is_some() => {
                (part * 1_000_000 / 10_i64.pow(*length as u32), rest)
            }
            _ => (0, rest),
        };
        let (hour, rest) = match rest {
            [Word(half), rest @ ..] if is_any(half, &["am", "pm"]) && (1..=12).contains(hour) => {
                (hour % 12 + if is_any(half, &["pm"]) { 12 } else { 0 }, rest)
            }
            _ if rest.len() == after_hour.len() => return None,
            _ => (*hour, rest),
        };
        let second = second.unwrap_or(0);
        (hour <= 24 && minute < 60 && second <= 60 && self.time.is_none()).then(|| {
            let seconds = (hour * 60 + minute) * 60 + second;
            self.time = Some(SignedDuration::from_micros(seconds * 1_000_000 + micros));
            rest
        })
    }

    fn time_zone<'p, 'a>(&mut self, tokens: &'p [Token<'a>]) -> Rest<'p, 'a> {
        let (zone, rest) = match tokens {
            [Word(name), rest @ ..]
                if let Some(&(short, hours)) =
                    ABBREVIATIONS.iter().find(|it| is_any(name, &[it.0])) =>
            {
                self.abbreviation = Some(short);
                (Offset::from_hours(hours).ok()?.to_time_zone(), rest)
            }
            [Word(name), rest @ ..] => (zone_named(name).ok()?, rest),
            _ => offset_at(tokens).map(|(offset, rest)| (fixed_zone(offset), rest))?,
        };
        self.zone.replace(zone).is_none().then_some(rest)
    }
}
