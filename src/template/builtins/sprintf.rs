//! The `format` filter, which is PHP's `sprintf`.

use minijinja::Value;

use super::{Args, Host, unsupported};
use crate::template::error::{Result, render_error};
use crate::template::php::{self, Number};

/// The options between `%` and its conversion letter, as in `%-8.2f`.
struct Specifier {
    position: Option<usize>,
    pad: char,
    aligns_left: bool,
    shows_plus: bool,
    width: usize,
    precision: Option<usize>,
}

fn take_number(rest: &mut &str) -> Option<usize> {
    let digits;
    (digits, *rest) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX))
}

impl Specifier {
    fn take(rest: &mut &str) -> Self {
        let mut ahead = *rest;
        let position = take_number(&mut ahead).zip(ahead.strip_prefix('$'));
        *rest = position.map_or(*rest, |(_, after)| after);
        let (mut pad, mut aligns_left, mut shows_plus) = (' ', false, false);
        loop {
            match rest.as_bytes() {
                [b'\'', custom, ..] if custom.is_ascii() => {
                    (pad, *rest) = ((*custom).into(), &rest[1..])
                }
                [flag @ (b' ' | b'0'), ..] => pad = (*flag).into(),
                [b'-', ..] => aligns_left = true,
                [b'+', ..] => shows_plus = true,
                _ => break,
            }
            *rest = &rest[1..];
        }
        let width = take_number(rest).unwrap_or(0);
        let precision = rest.strip_prefix('.').map(|after| {
            *rest = after;
            take_number(rest).unwrap_or(0)
        });
        Self {
            position: position.map(|(position, _)| position),
            pad,
            aligns_left,
            shows_plus,
            width,
            precision,
        }
    }

    fn signed(&self, is_negative: bool, digits: &str) -> String {
        match (is_negative, self.shows_plus) {
            (true, _) => format!("-{digits}"),
            (_, true) => format!("+{digits}"),
            _ => digits.to_owned(),
        }
    }

    fn float(&self, letter: char, value: &Value) -> Result<String> {
        let number = Number::cast(value)?.as_float();
        let places = self.precision.unwrap_or(6).min(53);
        let mut digits = match letter {
            _ if !number.is_finite() => {
                return unsupported("formatting a number that is not finite");
            }
            'f' | 'F' => format!("{:.places$}", number.abs()),
            'g' | 'G' => php::float_text(number.abs(), Some(places.max(1))).to_lowercase(),
            _ => format!("{:.places$e}", number.abs())
                .replace('e', "e+")
                .replace("+-", "-"),
        };
        if letter.is_ascii_uppercase() {
            digits.make_ascii_uppercase();
        }
        let is_negative = number < 0.0 || number.is_sign_negative() && matches!(letter, 'g' | 'G');
        Ok(self.signed(is_negative, &digits))
    }

    fn convert(&mut self, letter: char, value: &Value) -> Result<String> {
        let integer = || Number::cast(value)?.as_int();
        if self.aligns_left && self.pad == '0' && matches!(letter, 'd' | 'u') {
            self.pad = ' ';
        }
        Ok(match letter {
            's' => {
                let text = php::text(value)?;
                let kept = text.get(..self.precision.unwrap_or(usize::MAX).min(text.len()));
                kept.ok_or_else(|| render_error("the precision would cut a character in two"))?
                    .to_owned()
            }
            'd' => self.signed(integer()? < 0, &integer()?.unsigned_abs().to_string()),
            'u' => (integer()? as u64).to_string(),
            'b' | 'o' | 'x' | 'X' if self.precision.is_some() => {
                return unsupported("a precision there");
            }
            'b' => format!("{:b}", integer()?),
            'o' => format!("{:o}", integer()?),
            'x' => format!("{:x}", integer()?),
            'X' => format!("{:X}", integer()?),
            'c' if let code @ 0..128 = integer()? => {
                self.width = 0;
                char::from(code as u8).into()
            }
            'e' | 'E' | 'f' | 'F' | 'g' | 'G' => self.float(letter, value)?,
            _ => return unsupported(&format!("`%{letter}` with this value")),
        })
    }
}

pub fn format(host: &mut dyn Host, args: Args) -> Result<Value> {
    let pattern = host.text(args.at(0))?;
    let (mut text, mut rest, mut next_value) = (String::new(), &*pattern, 0);
    while let Some((before, after)) = rest.split_once('%') {
        host.append(&mut text, before)?;
        if let Some(after) = after.strip_prefix('%') {
            text.push('%');
            rest = after;
            continue;
        }
        rest = after;
        let mut specifier = Specifier::take(&mut rest);
        rest = rest.strip_prefix('l').unwrap_or(rest);
        let letter = rest
            .chars()
            .next()
            .ok_or_else(|| render_error("a `%` lacks its letter"))?;
        rest = &rest[letter.len_utf8()..];
        next_value += usize::from(specifier.position.is_none());
        let value = args
            .0
            .get(specifier.position.unwrap_or(next_value))
            .filter(|_| specifier.position != Some(0));
        let value = value.ok_or_else(|| render_error("there are fewer values than `%` fields"))?;
        host.spend(8 + value.as_str().map_or(0, str::len) / 32)?;
        let converted = specifier.convert(letter, value)?;
        host.reserve(specifier.width)?;
        let padding = specifier
            .pad
            .to_string()
            .repeat(specifier.width.saturating_sub(converted.len()));
        let has_sign = specifier.pad == '0' && letter != 's' && converted.starts_with(['-', '+']);
        let pad_at = if specifier.aligns_left {
            converted.len()
        } else {
            has_sign.into()
        };
        let (lead, tail) = converted.split_at(pad_at);
        host.append(&mut text, &[lead, &padding, tail].concat())?;
    }
    Ok((text + rest).into())
}
