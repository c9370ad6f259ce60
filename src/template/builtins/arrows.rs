//! Builtins that take an arrow function. They keep each item's key.

use std::cmp::Ordering;

use minijinja::Value;
use minijinja::value::ValueKind;

use super::{Args, Host};
use crate::template::error::{Outcome, render_error};
use crate::template::limits::weigh;
use crate::template::php::{self, Number, array};

pub fn filter(host: &mut dyn Host, args: Args) -> Outcome<Value> {
    array::len(args.at(0))?;
    let mut kept = Vec::new();
    for (key, item) in array::iter(args.at(0)) {
        if php::is_true(&host.arrow(&[&item, &key])?) {
            kept.push((key, item));
        }
    }
    array::from_entries(kept, host)
}

/// What is no list has no items.
pub fn map(host: &mut dyn Host, args: Args) -> Outcome<Value> {
    let mut mapped = Vec::new();
    for (key, item) in array::iter(args.at(0)) {
        let item = host.arrow(&[&item, &key])?;
        mapped.push((key, item));
    }
    let mapped = array::from_entries(mapped, host)?;
    weigh(&mapped, host).map(|_| mapped)
}

pub fn reduce(host: &mut dyn Host, args: Args) -> Outcome<Value> {
    array::len(args.at(0))?;
    array::iter(args.at(0)).try_fold(args.at(2).clone(), |sum, (key, item)| {
        host.arrow(&[&sum, &item, &key])
    })
}

fn any_is(host: &mut dyn Host, items: &Value, wanted: bool) -> Outcome<bool> {
    for (key, item) in array::iter(items) {
        if php::is_true(&host.arrow(&[&item, &key])?) == wanted {
            return Ok(true);
        }
    }
    Ok(false)
}

pub fn some(host: &mut dyn Host, args: Args) -> Outcome<Value> {
    any_is(host, args.at(0), true).map(Value::from)
}

pub fn every(host: &mut dyn Host, args: Args) -> Outcome<Value> {
    any_is(host, args.at(0), false).map(|fails| (!fails).into())
}

/// Up to this many items, each is checked against all the others, and past it against the next.
const CHECKED_WHOLE: usize = 16;

pub fn sort(host: &mut dyn Host, args: Args) -> Outcome<Value> {
    let entries = array::entries(args.at(0), host)?;
    let mut order = |a: usize, b: usize| {
        let (a, b) = (&entries[a].1, &entries[b].1);
        match args.given(1) {
            Some(_) => by_arrow(host, a, b),
            None => host.spend(1).and_then(|()| php::compare(a, b, host)),
        }
    };
    let places = merge_sorted((0..entries.len()).collect(), &mut order)?;
    // Where the comparison contradicts itself, the result is an accident of PHP's algorithm.
    let reach = if places.len() <= CHECKED_WHOLE {
        CHECKED_WHOLE
    } else {
        1
    };
    for (at, &a) in places.iter().enumerate() {
        for &b in places[at + 1..].iter().take(reach) {
            let tie = a.cmp(&b);
            if order(a, b)?.then(tie).is_ge() || order(b, a)?.then(tie.reverse()).is_le() {
                return Err(render_error(
                    "these items have no one order, so sorting them is not supported",
                )
                .hint("sort items of one kind, and compare with `<=>`, which gives 0 for equals"));
            }
        }
    }
    array::from_entries(
        places.into_iter().map(|at| entries[at].clone()).collect(),
        host,
    )
}

/// The function may also say whether `a` is greater, and is then asked the other way round too.
fn by_arrow(host: &mut dyn Host, a: &Value, b: &Value) -> Outcome<Ordering> {
    let sign = |answer: &Value| Ok(Number::cast(answer)?.as_int()?.cmp(&0));
    match host.arrow(&[a, b])? {
        no if no.kind() == ValueKind::Bool && !no.is_true() => {
            sign(&host.arrow(&[b, a])?).map(Ordering::reverse)
        }
        answer => sign(&answer),
    }
}

/// The standard sorts can't stop at an error, and may panic on an order that is not total.
fn merge_sorted(
    mut places: Vec<usize>,
    order: &mut dyn FnMut(usize, usize) -> Outcome<Ordering>,
) -> Outcome<Vec<usize>> {
    let mut merged = Vec::with_capacity(places.len());
    let mut width = 1;
    while width < places.len() {
        for pair in places.chunks(2 * width) {
            let (mut left, mut right) = pair.split_at(width.min(pair.len()));
            while let (Some(&a), Some(&b)) = (left.first(), right.first()) {
                let side = if order(a, b)?.is_gt() {
                    &mut right
                } else {
                    &mut left
                };
                merged.extend(side.split_off_first());
            }
            merged.extend(left.iter().chain(right));
        }
        std::mem::swap(&mut places, &mut merged);
        merged.clear();
        width *= 2;
    }
    Ok(places)
}
