//! Builtins that take an arrow function. They keep each item's key.

use std::cmp::Ordering;

use minijinja::Value;
use minijinja::value::ValueKind;

use super::{Args, Host};
use crate::template::error::Result;
use crate::template::limits::charge_size;
use crate::template::php::{self, Number, array};

pub fn filter(host: &mut dyn Host, args: Args) -> Result<Value> {
    array::len(args.at(0))?;
    let mut kept = Vec::new();
    for (key, item) in array::iter(args.at(0)) {
        if php::is_true(&host.arrow(&[&item, &key])?) {
            kept.push((key, item));
        }
    }
    array::from_entries(kept, host)
}

pub fn find(host: &mut dyn Host, args: Args) -> Result<Value> {
    array::len(args.at(0))?;
    first_with_result(host, args.at(0), true).map(php::or_null)
}

/// A value that is not a list gives an empty one.
pub fn map(host: &mut dyn Host, args: Args) -> Result<Value> {
    let mut mapped = Vec::new();
    for (key, item) in array::iter(args.at(0)) {
        let item = host.arrow(&[&item, &key])?;
        mapped.push((key, item));
    }
    let mapped = array::from_entries(mapped, host)?;
    charge_size(&mapped, host).map(|_| mapped)
}

pub fn reduce(host: &mut dyn Host, args: Args) -> Result<Value> {
    array::len(args.at(0))?;
    array::iter(args.at(0)).try_fold(args.at(2).clone(), |sum, (key, item)| {
        host.arrow(&[&sum, &item, &key])
    })
}

fn first_with_result(host: &mut dyn Host, items: &Value, wanted: bool) -> Result<Option<Value>> {
    for (key, item) in array::iter(items) {
        if php::is_true(&host.arrow(&[&item, &key])?) == wanted {
            return Ok(Some(item));
        }
    }
    Ok(None)
}

pub fn some(host: &mut dyn Host, args: Args) -> Result<Value> {
    first_with_result(host, args.at(0), true).map(|passes| passes.is_some().into())
}

pub fn every(host: &mut dyn Host, args: Args) -> Result<Value> {
    first_with_result(host, args.at(0), false).map(|fails| fails.is_none().into())
}

pub fn sort(host: &mut dyn Host, args: Args) -> Result<Value> {
    let entries = array::entries(args.at(0), host)?;
    let mut positions: Vec<usize> = (0..entries.len()).collect();
    php::sort(&mut positions, &mut |a, b| {
        let (first, second) = (&entries[a].1, &entries[b].1);
        let order = match args.given(1) {
            Some(_) => compare_with_arrow(host, first, second),
            None => host
                .spend(1)
                .and_then(|()| php::compare(first, second, host)),
        };
        Ok(order?.then(a.cmp(&b)).is_gt())
    })?;
    let sorted = positions.into_iter().map(|at| entries[at].clone());
    array::from_entries(sorted.collect(), host)
}

/// Compares with the arrow function. As in PHP, if it returns false it is called again with the
/// arguments swapped, so that `a > b` works as a comparison.
fn compare_with_arrow(host: &mut dyn Host, a: &Value, b: &Value) -> Result<Ordering> {
    let sign = |answer: &Value| Ok(Number::cast(answer)?.as_int()?.cmp(&0));
    match host.arrow(&[a, b])? {
        no if no.kind() == ValueKind::Bool && !no.is_true() => {
            sign(&host.arrow(&[b, a])?).map(Ordering::reverse)
        }
        answer => sign(&answer),
    }
}
