//! Filters and functions on dates. They work in the site's zone unless given another.

use minijinja::Value;
use minijinja::value::ValueKind;

use super::{Args, Host};
use crate::template::error::Result;
use crate::template::php::{self, Interval, Moment};

/// Reading and formatting a date takes about as long as this many plain operations.
const STEPS: usize = 24;

/// `zone` is a name, null for the site's, or false for the date's own.
fn read_date(host: &mut dyn Host, value: &Value, zone: &Value) -> Result<Moment> {
    host.spend(STEPS)?;
    let mut moment = Moment::from_value(value, host.zone())?;
    if php::is_null(zone) {
        (moment.zone, moment.abbreviation) = (host.zone().clone(), None);
    } else if zone.kind() != ValueKind::Bool || zone.is_true() {
        moment.zone = php::zone_named(&php::strict_text(zone)?)?;
        moment.abbreviation = None;
    }
    Ok(moment)
}

fn formatted(host: &mut dyn Host, args: Args, default: &str) -> Result<Value> {
    let pattern = args.text_or(1, default)?;
    read_date(host, args.at(0), args.at(2))?.formatted(&pattern, host)
}

pub fn format(host: &mut dyn Host, args: Args) -> Result<Value> {
    match Interval::of(args.at(0)) {
        Some(interval) => interval.formatted(&args.text_or(1, "%d days")?, host),
        None => formatted(host, args, "F j, Y H:i"),
    }
}

pub fn format_if_given(host: &mut dyn Host, args: Args) -> Result<Value> {
    match args.given(0).filter(|date| date.as_str() != Some("")) {
        Some(_) => formatted(host, args, "Y-m-d H:i:s"),
        None => Ok("".into()),
    }
}

pub fn modify(host: &mut dyn Host, args: Args) -> Result<Value> {
    let moment = read_date(host, args.at(0), &false.into())?;
    let change = php::strict_text(args.at(1))?;
    moment.modified(&change).map(Value::from_object)
}

pub fn new_date(host: &mut dyn Host, args: Args) -> Result<Value> {
    read_date(host, args.at(0), args.at(1)).map(Value::from_object)
}
