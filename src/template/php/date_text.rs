//! Reads the common part of PHP's date language: `2026-03-07 14:05`, `7 March`, `+1 day`, `next monday`.
//!
//! What it doesn't know is an error, never a guess.

use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};

use super::date::{MONTHS, Moment, WEEKDAYS, zone_named};
use super::date_phrase::Phrase;
use crate::template::error::{Fault, Outcome, excerpt, render_error};

use Piece::{Digits, Mark, Word};

const LONGEST: usize = 200;

/// Each with its hours from UTC.
#[rustfmt::skip]
const ABBREVIATIONS: [(&str, i8); 14] = [
    ("Z", 0), ("GMT", 0), ("CET", 1), ("CEST", 2), ("EET", 2), ("EEST", 3), ("EST", -5),
    ("EDT", -4), ("CST", -6), ("CDT", -5), ("MST", -7), ("MDT", -6), ("PST", -8), ("PDT", -7),
];

#[derive(Clone, Copy, PartialEq)]
enum Piece<'a> {
    /// The number, and how many digits spell it.
    Digits(i64, usize),
    Word(&'a str),
    Mark(char),
}

pub fn read(text: &str, zone: &TimeZone) -> Outcome<Moment> {
    let read = || {
        if let Some(seconds) = text.strip_prefix('@') {
            let at = Timestamp::from_second(seconds.parse().ok()?).ok()?;
            return Some(Moment {
                at,
                zone: fixed(Offset::UTC),
                abbreviation: None,
            });
        }
        let mut phrase = Phrase::parse(text)?;
        phrase.starts_day |= phrase.month.is_some();
        let zone = phrase.zone.take().unwrap_or_else(|| zone.clone());
        let (at, abbreviation) = (Timestamp::now(), phrase.abbreviation);
        phrase.apply(&Moment {
            at,
            zone,
            abbreviation,
        })
    };
    read().ok_or_else(|| unreadable(text))
}

/// PHP calls an offset of nothing `+00:00`, where jiff would call it UTC.
pub fn fixed(offset: Offset) -> TimeZone {
    let unnamed = offset.is_zero().then(|| TimeZone::posix("UTC0").ok());
    unnamed.flatten().unwrap_or_else(|| offset.to_time_zone())
}

pub fn modify(text: &str, moment: &Moment) -> Outcome<Moment> {
    let phrase = Phrase::parse(text).filter(|phrase| phrase.zone.is_none() && !text.is_empty());
    let changed = phrase.and_then(|phrase| phrase.apply(moment));
    changed.ok_or_else(|| unreadable(text))
}

fn unreadable(text: &str) -> Fault {
    render_error(format!("cannot read `{}` as a date", excerpt(text)))
        .hint("use a form such as 2026-03-07 14:05, 7 March 2026, now or +1 day")
}

pub fn offset(text: &str) -> Option<Offset> {
    match offset_at(&pieces(text)?) {
        Some((offset, [])) => Some(offset),
        _ => None,
    }
}

fn offset_at<'p, 'a>(pieces: &'p [Piece<'a>]) -> Option<(Offset, &'p [Piece<'a>])> {
    let [Mark(sign @ ('+' | '-')), rest @ ..] = pieces else {
        return None;
    };
    let (hours, minutes, rest) = match rest {
        [Digits(h, 1..=2), Mark(':'), Digits(m, 2), rest @ ..] => (*h, *m, rest),
        [Digits(both, 4), rest @ ..] => (both / 100, both % 100, rest),
        [Digits(h, 1..=2), rest @ ..] => (*h, 0, rest),
        _ => return None,
    };
    let seconds = (hours * 60 + minutes) as i32 * if *sign == '-' { -60 } else { 60 };
    let offset = Offset::from_seconds(seconds).ok().filter(|_| minutes < 60);
    Some((offset?, rest))
}

fn pieces(text: &str) -> Option<Vec<Piece<'_>>> {
    let mut pieces = Vec::with_capacity(16);
    let mut rest = Some(text.trim_ascii()).filter(|text| text.len() <= LONGEST)?;
    while let Some(first) = rest.chars().next() {
        let run = |of: fn(char) -> bool| rest.find(|c| !of(c)).unwrap_or(rest.len());
        let (piece, length) = if first.is_ascii_digit() {
            let length = Some(run(|c| c.is_ascii_digit())).filter(|&length| length <= 12)?;
            (Digits(rest[..length].parse().ok()?, length), length)
        } else if first.is_ascii_alphabetic() {
            let length = run(|c| c.is_ascii_alphabetic() || c == '/' || c == '_');
            (Word(&rest[..length]), length)
        } else {
            (Mark(first), first.len_utf8())
        };
        pieces.push(piece);
        rest = rest[length..].trim_start_matches([' ', '\t', ',']);
    }
    Some(pieces)
}

fn is(word: &str, known: &[&str]) -> bool {
    known.iter().any(|known| word.eq_ignore_ascii_case(known))
}

/// The place of a name, given whole or as its first three letters.
fn position(word: &str, names: &[&str]) -> Option<i64> {
    let found = names.iter().position(|name| is(word, &[name, &name[..3]]));
    found.map(|at| at as i64)
}

fn month(word: &str) -> Option<i64> {
    let word = if is(word, &["sept"]) { "sep" } else { word };
    position(word, &MONTHS).map(|at| at + 1)
}

/// Months, days and seconds.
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

type Rest<'p, 'a> = Option<&'p [Piece<'a>]>;

impl Phrase {
    fn parse(text: &str) -> Option<Self> {
        let pieces = pieces(text)?;
        let mut phrase = Self::default();
        let mut rest = pieces.as_slice();
        while !rest.is_empty() {
            rest = (phrase.relative(rest))
                .or_else(|| phrase.date(rest))
                .or_else(|| phrase.clock(rest))
                .or_else(|| phrase.time_zone(rest))?;
        }
        // PHP gives mixtures such as `first day of friday` rules of their own.
        let rules = [
            phrase.weekday.is_some(),
            phrase.month_edge.is_some(),
            phrase.in_month.is_some(),
            phrase.working_days.is_some(),
        ];
        let is_clear = rules.iter().filter(|&&applies| applies).count() <= 1
            && (phrase.in_month.is_none() || phrase.days == 0);
        is_clear.then_some(phrase)
    }

    fn shift(&mut self, amount: i64, word: &str) -> Option<()> {
        if is(word, &["weekday", "weekdays"]) {
            return self.working_days.replace(amount).is_none().then_some(());
        }
        let [months, days, seconds] = unit(word)?;
        self.months += amount * months;
        self.days += amount * days;
        self.seconds += amount * seconds;
        Some(())
    }

    fn relative<'p, 'a>(&mut self, pieces: &'p [Piece<'a>]) -> Rest<'p, 'a> {
        let is_untimed = self.time.is_none();
        match pieces {
            [
                Mark(sign @ ('+' | '-')),
                Digits(amount, _),
                Word(word),
                rest @ ..,
            ] => {
                self.shift(if *sign == '-' { -amount } else { *amount }, word)?;
                Some(rest)
            }
            [Digits(amount, _), Word(word), rest @ ..] => {
                self.shift(*amount, word)?;
                Some(rest)
            }
            [Word(edge), Word(day), Word(of), rest @ ..]
                if is(edge, &["first", "last"]) && is(day, &["day"]) && is(of, &["of"]) =>
            {
                self.month_edge = Some(is(edge, &["first"]).into());
                Some(rest)
            }
            [Word(nth), Word(day), Word(of), rest @ ..] if is(of, &["of"]) && is_untimed => {
                let order = ["last", "first", "second", "third", "fourth", "fifth"];
                let nth = order.iter().position(|known| is(nth, &[known]))?;
                self.in_month = Some((nth as i64, position(day, &WEEKDAYS)?));
                self.starts_day = true;
                Some(rest)
            }
            [Word(which), Word(word), rest @ ..]
                if is(which, &["next", "last", "previous", "this"]) =>
            {
                let amount = position(which, &["previous", "this", "next"]).unwrap_or(0) - 1;
                if let Some(weekday) = position(word, &WEEKDAYS).filter(|_| is_untimed) {
                    self.days += amount.min(0) * 7;
                    self.weekday = Some((weekday, amount == 0));
                    self.starts_day = true;
                } else {
                    self.shift(amount, word)?;
                    self.starts_day |= is(word, &["weekday"]);
                    self.names_week |= is(word, &["week"]);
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
                    "noon" if is_untimed => self.time = Some(SignedDuration::from_hours(12)),
                    "today" | "midnight" if is_untimed => self.starts_day = true,
                    "tomorrow" if is_untimed => (self.starts_day, self.days) = (true, 1),
                    "yesterday" if is_untimed => (self.starts_day, self.days) = (true, -1),
                    _ => {
                        let weekday = position(word, &WEEKDAYS).filter(|_| is_untimed)?;
                        self.weekday = Some((weekday, true));
                        self.starts_day = true;
                    }
                }
                Some(rest)
            }
            _ => None,
        }
    }

    fn date<'p, 'a>(&mut self, pieces: &'p [Piece<'a>]) -> Rest<'p, 'a> {
        let after_day = |rest: &'p [Piece<'a>]| match rest {
            [Word(ending), rest @ ..] if is(ending, &["st", "nd", "rd", "th"]) => rest,
            _ => rest,
        };
        let year_in = |rest: &'p [Piece<'a>]| match rest {
            [Digits(year, 4), rest @ ..] => (Some(*year), rest),
            _ => (None, rest),
        };
        let ((year, rest), month, day) = match *pieces {
            [
                Digits(y, 4),
                Mark(a @ ('-' | '/')),
                Digits(m, 1..=2),
                Mark(b),
                Digits(d, 1..=2),
                ..,
            ]
            | [
                Digits(m, 1..=2),
                Mark(a @ '/'),
                Digits(d, 1..=2),
                Mark(b),
                Digits(y, 4),
                ..,
            ]
            | [
                Digits(d, 1..=2),
                Mark(a @ ('-' | '.')),
                Digits(m, 1..=2),
                Mark(b),
                Digits(y, 4),
                ..,
            ] if a == b => ((Some(y), &pieces[5..]), m, Some(d)),
            [
                Digits(d, 1..=2),
                Mark('-'),
                Word(name),
                Mark('-'),
                Digits(y, 4),
                ..,
            ] => ((Some(y), &pieces[5..]), month(name)?, Some(d)),
            [
                Digits(m, 1..=2),
                Mark('/'),
                Digits(d, 1..=2),
                Mark('/'),
                Digits(y, 2),
                ..,
            ] => (
                (Some(y + if y < 70 { 2000 } else { 1900 }), &pieces[5..]),
                m,
                Some(d),
            ),
            [Digits(y, 4), Mark('-'), Digits(m, 2)] => ((Some(y), &pieces[3..]), m, Some(1)),
            [Word(name), Digits(_, 4), ..] => (year_in(&pieces[1..]), month(name)?, Some(1)),
            [Word(name), Digits(d, 1..=2), ..] => {
                (year_in(after_day(&pieces[2..])), month(name)?, Some(d))
            }
            [Word(name), ..] => ((None, &pieces[1..]), month(name)?, None),
            [Digits(d, 1..=2), ..] => match after_day(&pieces[1..]) {
                [Word(name), rest @ ..] => (year_in(rest), month(name)?, Some(d)),
                _ => return None,
            },
            _ => return None,
        };
        // A number straight after a date without a year could be either a short year or a count.
        let is_clear = year.is_some() || !matches!(rest, [Digits(..), Word(_), ..]);
        let is_valid = (1..=12).contains(&month) && day.is_none_or(|day| day <= 31);
        (is_clear && is_valid && self.month.is_none()).then(|| {
            (self.year, self.month, self.day) = (year, Some(month), day);
            rest
        })
    }

    fn clock<'p, 'a>(&mut self, pieces: &'p [Piece<'a>]) -> Rest<'p, 'a> {
        let pieces = match pieces {
            [Word("T" | "t"), rest @ ..] => rest,
            _ => pieces,
        };
        let [Digits(hour, 1..=2), after_hour @ ..] = pieces else {
            return None;
        };
        let (minute, second, rest) = match after_hour {
            [Mark(':'), Digits(m, 2), Mark(':'), Digits(s, 2), rest @ ..] => (*m, Some(*s), rest),
            [Mark(':'), Digits(m, 2), rest @ ..] => (*m, None, rest),
            _ => (0, None, after_hour),
        };
        let (micros, rest) = match rest {
            [Mark('.'), Digits(part, length), rest @ ..] if second.is_some() => {
                (part * 1_000_000 / 10_i64.pow(*length as u32), rest)
            }
            _ => (0, rest),
        };
        let (hour, rest) = match rest {
            [Word(half), rest @ ..] if is(half, &["am", "pm"]) && (1..=12).contains(hour) => {
                (hour % 12 + if is(half, &["pm"]) { 12 } else { 0 }, rest)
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

    fn time_zone<'p, 'a>(&mut self, pieces: &'p [Piece<'a>]) -> Rest<'p, 'a> {
        let (zone, rest) = match pieces {
            [Word(name), rest @ ..]
                if let Some(&(short, hours)) =
                    ABBREVIATIONS.iter().find(|it| is(name, &[it.0])) =>
            {
                self.abbreviation = Some(short);
                (Offset::from_hours(hours).ok()?.to_time_zone(), rest)
            }
            [Word(name), rest @ ..] => (zone_named(name).ok()?, rest),
            _ => offset_at(pieces).map(|(offset, rest)| (fixed(offset), rest))?,
        };
        self.zone.replace(zone).is_none().then_some(rest)
    }
}
