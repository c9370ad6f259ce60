//! Filters and functions on lists and maps. Several also take text, as a list of characters.

use std::cmp::Ordering;
use std::ops::Range;

use minijinja::Value;

use super::{Args, Host};
use crate::template::error::{Result, render_error};
use crate::template::limits::charge_size;
use crate::template::php::{self, Number, array};

pub fn length(_: &mut dyn Host, args: Args) -> Result<Value> {
    Ok(match args.at(0) {
        items if array::is_array(items) => array::len(items)?.into(),
        text => php::strict_text(text)?.chars().count().into(),
    })
}

pub fn keys(host: &mut dyn Host, args: Args) -> Result<Value> {
    host.spend(array::len(args.at(0)).unwrap_or(0))?;
    Ok(array::iter(args.at(0)).map(|(key, _)| key).collect())
}

pub fn join(host: &mut dyn Host, args: Args) -> Result<Value> {
    let items = match args.given(0) {
        Some(items) if array::is_array(items) => array::values(items, host)?,
        Some(object) if php::is_markup(object) => return Err(php::expected("a list", object)),
        single => single.into_iter().cloned().collect(),
    };
    let glue = args.text_or(1, "")?;
    let raw_glue = Some(args.at(1).clone()).filter(|glue| !glue.is_undefined());
    // With one item and a different last separator, Twig returns the item without converting it.
    if let ([only], Some(last)) = (&items[..], args.given(2))
        && !php::is_same(last, &raw_glue.unwrap_or("".into()), host)?
    {
        return Ok(only.clone());
    }
    let last_glue = args.text_or(2, &glue)?;
    let mut text = String::new();
    for (at, item) in items.iter().enumerate() {
        match at {
            0 => {}
            _ if at + 1 == items.len() => text.push_str(&last_glue),
            _ => text.push_str(&glue),
        }
        host.spend(glue.len() / 64)?;
        host.append(&mut text, &php::text(item)?)?;
    }
    Ok(text.into())
}

/// The positions that a slice covers. A negative `start` or `length` counts from the end.
fn slice_range(total: usize, start: i64, length: Option<i64>) -> Range<usize> {
    let from_end = |back: i64| total.saturating_sub(back.unsigned_abs() as usize);
    let start = if start < 0 {
        from_end(start)
    } else {
        total.min(start as usize)
    };
    start..match length {
        None => total,
        Some(back @ ..0) => from_end(back).max(start),
        Some(length) => total.min(start.saturating_add(length as usize)),
    }
}

fn substring(value: &Value, start: i64, length: Option<i64>) -> Result<Value> {
    let text = php::strict_text(value)?;
    let kept = slice_range(text.chars().count(), start, length);
    let mut rest = text.chars();
    let mut skip = |count: usize| {
        count.checked_sub(1).map(|last| rest.nth(last));
        text.len() - rest.as_str().len()
    };
    Ok(text[skip(kept.start)..skip(kept.len())].into())
}

fn rebuild(host: &mut dyn Host, entries: Vec<array::Entry>, keeps_keys: bool) -> Result<Value> {
    match keeps_keys {
        true => array::from_entries(entries, host),
        false => array::renumber(entries, host),
    }
}

pub fn slice(host: &mut dyn Host, args: Args) -> Result<Value> {
    let (start, length) = (args.integer(1)?.unwrap_or(0), args.integer(2)?);
    if !array::is_array(args.at(0)) {
        return substring(args.at(0), start, length);
    }
    let kept = slice_range(array::len(args.at(0))?, start, length);
    let entries = array::slice(args.at(0), kept, host)?;
    rebuild(host, entries, args.flag(3, false)?)
}

/// The item or character at `at`. As in Twig, an empty list gives false.
fn item_at(host: &mut dyn Host, value: &Value, at: i64) -> Result<Value> {
    if !array::is_array(value) {
        return substring(value, at, Some(1));
    }
    let mut entries = array::slice(value, slice_range(array::len(value)?, at, Some(1)), host)?;
    Ok(entries.pop().map_or(false.into(), |(_, item)| item))
}

pub fn first(host: &mut dyn Host, args: Args) -> Result<Value> {
    item_at(host, args.at(0), 0)
}

pub fn last(host: &mut dyn Host, args: Args) -> Result<Value> {
    item_at(host, args.at(0), -1)
}

pub fn reverse(host: &mut dyn Host, args: Args) -> Result<Value> {
    if !array::is_array(args.at(0)) {
        return Ok(String::from_iter(php::strict_text(args.at(0))?.chars().rev()).into());
    }
    let mut entries = array::entries(args.at(0), host)?;
    entries.reverse();
    rebuild(host, entries, args.flag(1, false)?)
}

pub fn merge(host: &mut dyn Host, args: Args) -> Result<Value> {
    array::merge(args.at(0).clone(), args.at(1), host)
}

pub fn batch(host: &mut dyn Host, args: Args) -> Result<Value> {
    let entries = array::entries(args.at(0), host)?;
    let size = Number::Float(Number::parameter(args.at(1))?.as_float().ceil()).as_int()?;
    let size = usize::try_from(size).ok().filter(|&size| size > 0);
    let size = size.ok_or_else(|| render_error("the size of a batch must be above 0"))?;
    let mut rows = Vec::new();
    for row in entries.chunks(size) {
        let mut row = row.to_vec();
        if !args.flag(3, true)? {
            row.iter_mut().for_each(|(key, _)| *key = Value::UNDEFINED);
        }
        if let Some(fill) = args.given(2) {
            host.spend(size - row.len())?;
            for _ in row.len()..size {
                row.push((Value::UNDEFINED, fill.clone()));
            }
        }
        rows.push(array::from_entries(array::fill_missing_keys(row)?, host)?);
    }
    let rows = Value::from(rows);
    charge_size(&rows, host).map(|_| rows)
}

pub fn column(host: &mut dyn Host, args: Args) -> Result<Value> {
    let name = args.given(1).map(array::key).transpose()?;
    let index = args.given(2).map(array::key).transpose()?;
    let steps_per_row = 1 + args.text_bytes() / 64;
    let mut entries = Vec::new();
    for row in array::values(args.at(0), host)? {
        host.spend(steps_per_row)?;
        let key = index.as_ref().and_then(|index| array::get(&row, index));
        let item = name
            .as_ref()
            .map_or_else(|| Some(row.clone()), |name| array::get(&row, name));
        if let Some(item) = item {
            entries.push((key.as_ref().map_or(Ok(Value::UNDEFINED), array::key)?, item));
        }
    }
    array::from_entries(array::fill_missing_keys(entries)?, host)
}

pub fn cycle(_: &mut dyn Host, args: Args) -> Result<Value> {
    let values = args.at(0);
    let Ok(count) = array::len(values) else {
        return Ok(values.clone());
    };
    let at =
        php::Arithmetic::Remainder.of(Number::operand(args.at(1))?, Number::Int(count as i64))?;
    Ok(php::or_null(array::get(values, &at.into())))
}

/// The largest or smallest value. Among equal values the first wins.
fn min_or_max(host: &mut dyn Host, args: Args, wanted: Ordering) -> Result<Value> {
    let items = match args.0 {
        [list] => array::values(list, host)?,
        several => several.to_vec(),
    };
    let mut items = items.into_iter();
    let first = items
        .next()
        .ok_or_else(|| render_error("there is nothing to choose from"))?;
    items.try_fold(first, |best, item| {
        host.spend(1)?;
        let is_better = match args.0.len() {
            1 => php::compare(&best, &item, host)? == wanted.reverse(),
            _ => php::compare(&item, &best, host)? == wanted,
        };
        Ok(if is_better { item } else { best })
    })
}

pub fn max(host: &mut dyn Host, args: Args) -> Result<Value> {
    min_or_max(host, args, Ordering::Greater)
}

pub fn min(host: &mut dyn Host, args: Args) -> Result<Value> {
    min_or_max(host, args, Ordering::Less)
}
