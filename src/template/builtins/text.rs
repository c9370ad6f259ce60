//! Filters on text.

use std::collections::HashMap;
use std::sync::LazyLock;

use minijinja::Value;
use regex::{Captures, Regex};

use super::{Args, Host, unsupported};
use crate::template::error::{Result, render_error};
use crate::template::php::{self, TRIM_CHARS, array};

pub fn upper(host: &mut dyn Host, args: Args) -> Result<Value> {
    Ok(host.text(args.at(0))?.to_uppercase().into())
}

pub fn lower(host: &mut dyn Host, args: Args) -> Result<Value> {
    Ok(host.text(args.at(0))?.to_lowercase().into())
}

fn first_and_rest(text: &str) -> (&str, &str) {
    text.split_at(text.ceil_char_boundary(1))
}

pub fn capitalize(host: &mut dyn Host, args: Args) -> Result<Value> {
    let text = host.text(args.at(0))?;
    let (first, rest) = first_and_rest(&text);
    Ok((first.to_uppercase() + &rest.to_lowercase()).into())
}

pub fn title(host: &mut dyn Host, args: Args) -> Result<Value> {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        let word = r"[\p{Cased}--\p{Case_Ignorable}][\p{Cased}\p{Case_Ignorable}]*";
        Regex::new(word).expect("a valid pattern")
    });
    let text = host.text(args.at(0))?;
    host.spend(text.len() / 3)?;
    let titled = WORD.replace_all(&text, |word: &Captures| {
        let (first, rest) = first_and_rest(&word[0]);
        let upper = match first {
            "Ǆ" | "ǅ" | "ǆ" => "ǅ".into(),
            "Ǉ" | "ǈ" | "ǉ" => "ǈ".into(),
            "Ǌ" | "ǋ" | "ǌ" => "ǋ".into(),
            // Georgian has capitals, but does not use them to start a word.
            _ if ("ა".."ᄀ").contains(&first) => first.into(),
            _ => first.to_uppercase(),
        };
        // A letter such as ß has two capitals, of which only the first stays one.
        let (capital, second) = first_and_rest(&upper);
        format!("{capital}{}", format!("{second}{rest}").to_lowercase())
    });
    Ok(titled.into())
}

pub fn trim(host: &mut dyn Host, args: Args) -> Result<Value> {
    let text = host.text(args.at(0))?;
    let default_mask = String::from_iter(TRIM_CHARS);
    let mask = args.text_or(1, &default_mask)?;
    let mut is_trimmed = [false; 256];
    let mut rest = mask.as_bytes();
    while let [first, after @ ..] = rest {
        let last;
        (last, rest) = match after {
            [b'.', b'.', last, after @ ..] if last >= first => (last, after),
            [b'.', ..] if *first == b'.' => return unsupported("`..` without a range around it"),
            _ => (first, after),
        };
        is_trimmed[usize::from(*first)..=usize::from(*last)].fill(true);
    }
    let is_kept = |byte: u8| !is_trimmed[usize::from(byte)];
    let start = text.bytes().position(is_kept).unwrap_or(text.len());
    let end = text.bytes().rposition(is_kept).map_or(0, |last| last + 1);
    let kept = match args.keyword(2, "both") {
        Some("both") => start.min(end)..end,
        Some("left") => start..text.len(),
        Some("right") => 0..end,
        _ => return Err(render_error("the side must be 'left', 'right' or 'both'")),
    };
    // PHP trims bytes, and would leave half a character.
    let kept = text
        .get(kept)
        .ok_or_else(|| render_error("trimming these would cut a character in two"));
    kept.map(Value::from)
}

/// PHP's `strtr`: the longest key wins at each position, and replacements are not searched again.
pub fn replace(host: &mut dyn Host, args: Args) -> Result<Value> {
    let text = host.text(args.at(0))?;
    let mut pairs = HashMap::new();
    let (mut starts, mut lengths) = ([false; 256], Vec::new());
    for (old, new) in array::entries(args.at(1), host)? {
        let old = php::strict_text(&old)?.into_owned();
        host.spend(2 + old.len() / 32)?;
        if let Some(first) = old.bytes().next() {
            starts[usize::from(first)] = true;
            lengths.push(old.len());
            pairs.insert(old, new);
        }
    }
    lengths.sort_unstable();
    lengths.dedup();
    let steps_per_try = lengths.iter().map(|length| 32 + length).sum::<usize>() / 64;
    let (mut result, mut done) = (String::with_capacity(text.len()), 0);
    for (at, byte) in text.bytes().enumerate() {
        if at < done || !starts[usize::from(byte)] {
            continue;
        }
        host.spend(steps_per_try.max(1))?;
        let mut found = lengths
            .iter()
            .rev()
            .filter_map(|length| pairs.get_key_value(text.get(at..at + length)?));
        if let Some((old, new)) = found.next() {
            result.push_str(&text[done..at]);
            host.append(&mut result, &php::text(new)?)?;
            done = at + old.len();
        }
    }
    Ok((result + &text[done..]).into())
}

pub fn split(host: &mut dyn Host, args: Args) -> Result<Value> {
    let (text, separator) = (host.text(args.at(0))?, args.text_or(1, "")?);
    let limit = args.integer(2)?;
    if separator.is_empty() {
        host.spend(text.len())?;
        // Twig keeps a final line feed together with the character before it.
        let size = usize::try_from(limit.unwrap_or(1)).unwrap_or(1).max(1);
        let joined = text.strip_suffix('\n').filter(|_| size == 1);
        let starts = joined.unwrap_or(&text).char_indices().step_by(size).skip(1);
        let mut cuts = vec![0];
        cuts.extend(starts.map(|(at, _)| at).chain([text.len()]));
        return Ok(cuts
            .array_windows()
            .map(|&[start, end]| &text[start..end])
            .collect());
    }
    let count = text.matches(&*separator).count() + 1;
    host.spend(count)?;
    Ok(match limit.unwrap_or(i64::MAX) {
        dropped @ ..0 => {
            let kept = count.saturating_sub(dropped.unsigned_abs() as usize);
            text.split(&*separator).take(kept).collect()
        }
        max_parts => text
            .splitn(max_parts.max(1) as usize, &*separator)
            .collect(),
    })
}

pub fn source(host: &mut dyn Host, args: Args) -> Result<Value> {
    let name = php::strict_text(args.at(0))?;
    let Some(partials) = host.partials() else {
        return unsupported("`source`");
    };
    match partials.raw_text(&name) {
        Some(text) => Ok(text.into()),
        None if php::is_true(args.at(1)) => Ok(().into()),
        None => Err(partials.not_found(&name)),
    }
}
