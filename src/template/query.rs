//! Filtering and sorting objects, for views and for `filterCollection` and `sortCollection`.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::LazyLock;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use minijinja::Value;
use minijinja::value::ValueKind;
use regex::Regex;

use super::clock;
use super::error::excerpt;
use super::php::{self, Number};
use crate::spelling;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Equal,
    Contains,
    Starts,
    Ends,
    Less,
    AtMost,
    Greater,
    AtLeast,
    After,
    Before,
    True,
    False,
    Empty,
    Past,
    Future,
}

/// Each operator's name, its test, and whether it negates that test.
const OPERATORS: &[(&str, Operator, bool)] = &[
    ("equal", Operator::Equal, false),
    ("notEqual", Operator::Equal, true),
    ("contains", Operator::Contains, false),
    ("starts", Operator::Starts, false),
    ("ends", Operator::Ends, false),
    ("lt", Operator::Less, false),
    ("le", Operator::AtMost, false),
    ("gt", Operator::Greater, false),
    ("ge", Operator::AtLeast, false),
    ("istrue", Operator::True, false),
    ("isfalse", Operator::False, false),
    ("isempty", Operator::Empty, false),
    ("isnotempty", Operator::Empty, true),
    ("past", Operator::Past, false),
    ("future", Operator::Future, false),
    ("after", Operator::After, false),
    ("before", Operator::Before, false),
];

#[derive(Clone, Debug)]
pub struct Filter {
    property: String,
    operator: Operator,
    negated: bool,
    /// Any one of these may match.
    wanted: Vec<Value>,
}

impl Filter {
    pub fn new(property: impl Into<String>, operator: &str, value: Value) -> Result<Self, String> {
        let name = operator.strip_prefix("not-").unwrap_or(operator);
        let Some(&(_, test, opposite)) = OPERATORS.iter().find(|known| known.0 == name) else {
            let names = || OPERATORS.iter().map(|known| known.0);
            let advice = match spelling::suggestion(name, names()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("use one of {}", names().collect::<Vec<_>>().join(", ")),
            };
            return Err(format!(
                "unknown operator `{}`; {advice}",
                excerpt(operator)
            ));
        };
        let mut wanted: Vec<Value> = items_or_self(&value).collect();
        wanted.retain(|value| !is_blank(value));
        let is_date = |value: &Value| instant(value, &TimeZone::UTC).is_some();
        if matches!(test, Operator::After | Operator::Before) && !wanted.iter().all(is_date) {
            return Err(format!("`{name}` needs a date, such as 2026-03-07"));
        }
        Ok(Self {
            property: property.into(),
            operator: test,
            negated: opposite != (name != operator),
            wanted,
        })
    }

    pub fn property(&self) -> &str {
        &self.property
    }

    /// The operator and texts of a negative text test, such as `notEqual` or `not-contains`.
    pub fn excluded_texts(&self) -> Option<(Operator, Vec<Cow<'_, str>>)> {
        use Operator::{Contains, Ends, Equal, Starts};
        (self.negated && matches!(self.operator, Equal | Contains | Starts | Ends))
            .then(|| (self.operator, self.wanted.iter().map(text).collect()))
    }

    /// The first time from `now` on at which the clock alone may change the result for an object.
    pub fn next_change(
        &self,
        objects: &[Value],
        now: Timestamp,
        zone: &TimeZone,
    ) -> Option<Timestamp> {
        if !self.compares_dates() {
            return None;
        }
        // A date such as "-7 days" moves with the clock, so it is read again each second.
        let next_second = Timestamp::from_second(now.as_second() + 1).ok();
        let moves = |value: &Value| !is_fixed_date(value) && instant(value, zone).is_some();
        let compares_with_now = matches!(self.operator, Operator::Past | Operator::Future);
        let dates = objects
            .iter()
            .flat_map(|object| items_or_self(&self.field(object)));
        let change = |date: Value| match moves(&date) {
            true => next_second,
            false if compares_with_now => instant(&date, zone).filter(|&at| at >= now),
            false => None,
        };
        dates
            .chain(self.wanted.iter().cloned())
            .filter_map(change)
            .min()
    }

    pub fn matches(&self, object: &Value, zone: &TimeZone) -> bool {
        self.accepts(&self.field(object), zone)
    }

    /// A field that is a list passes if any item does. A test with no value passes everything.
    pub fn accepts(&self, field: &Value, zone: &TimeZone) -> bool {
        let since_now = |order| {
            items_or_self(field)
                .any(|item| instant(&item, zone).is_some_and(|at| at.cmp(&clock::now()) == order))
        };
        let passes = match self.operator {
            Operator::True => is_yes(field),
            Operator::False => !is_yes(field),
            Operator::Empty => is_blank(field),
            Operator::Past => since_now(Ordering::Less),
            Operator::Future => since_now(Ordering::Greater),
            _ if self.wanted.is_empty() => return true,
            _ => items_or_self(field).any(|item| {
                let mut wanted = self.wanted.iter();
                !php::is_null(&item) && wanted.any(|wanted| self.item_passes(&item, wanted, zone))
            }),
        };
        passes != self.negated
    }

    /// About how many steps [`Self::matches`] takes.
    pub(super) fn cost(&self, object: &Value) -> usize {
        let size = |value: &Value| 1 + value.as_str().map_or(0, str::len) / 256;
        let stored: usize = items_or_self(&self.field(object))
            .map(|item| size(&item))
            .sum();
        let wanted: usize = self.wanted.iter().map(size).sum();
        (1 + stored).saturating_mul(1 + wanted) * if self.compares_dates() { 6 } else { 1 }
    }

    fn compares_dates(&self) -> bool {
        use Operator::{After, Before, Future, Past};
        matches!(self.operator, After | Before | Past | Future)
    }

    fn field(&self, object: &Value) -> Value {
        field(object, &self.property)
    }

    fn item_passes(&self, item: &Value, wanted: &Value, zone: &TimeZone) -> bool {
        let in_time = |order| {
            let both = instant(item, zone).zip(instant(wanted, zone));
            both.is_some_and(|(item, wanted)| item.cmp(&wanted) == order)
        };
        let order = || SortValue::of(item).compare(&SortValue::of(wanted), false);
        match self.operator {
            Operator::Contains => text(item).contains(&*text(wanted)),
            Operator::Starts => text(item).starts_with(&*text(wanted)),
            Operator::Ends => text(item).ends_with(&*text(wanted)),
            Operator::After => in_time(Ordering::Greater),
            Operator::Before => in_time(Ordering::Less),
            Operator::Less => !is_blank(item) && order().is_lt(),
            Operator::AtMost => !is_blank(item) && order().is_le(),
            Operator::Greater => !is_blank(item) && order().is_gt(),
            Operator::AtLeast => !is_blank(item) && order().is_ge(),
            _ => order().is_eq() || text(item) == text(wanted),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SortKey {
    pub property: String,
    pub reverse: bool,
    /// Ignore letter case and read runs of digits as numbers.
    pub natural: bool,
}

/// Stable. Missing values come first, then numbers, then text.
pub fn sort(objects: &mut [Value], keys: &[SortKey]) {
    for key in keys.iter().rev() {
        let fields: Vec<Value> = objects
            .iter()
            .map(|object| field(object, &key.property))
            .collect();
        let mut keyed: Vec<(SortValue, Value)> = fields
            .iter()
            .map(SortValue::of)
            .zip(objects.iter_mut().map(std::mem::take))
            .collect();
        keyed.sort_by(|(a, _), (b, _)| match key.reverse {
            true => b.compare(a, key.natural),
            false => a.compare(b, key.natural),
        });
        for (place, (_, object)) in objects.iter_mut().zip(keyed) {
            *place = object;
        }
    }
}

/// The sort key of a value. Unlike PHP's comparison this is total, so sorting is well defined.
enum SortValue<'a> {
    Missing,
    Number(f64),
    Text(Cow<'a, str>),
}

impl<'a> SortValue<'a> {
    fn of(value: &'a Value) -> Self {
        match Number::exactly(value) {
            _ if is_blank(value) => Self::Missing,
            Some(number) => Self::Number(number.as_float() + 0.0),
            None => Self::Text(text(value)),
        }
    }

    fn compare(&self, other: &Self, natural: bool) -> Ordering {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a.total_cmp(b),
            (Self::Text(a), Self::Text(b)) if natural => natord::compare_ignore_case(a, b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Missing, Self::Missing) => Ordering::Equal,
            (Self::Missing, _) | (Self::Number(_), Self::Text(_)) => Ordering::Less,
            _ => Ordering::Greater,
        }
    }
}

/// Dots in `property` name nested fields. Through a list, the result is that field of each item.
pub fn field(object: &Value, property: &str) -> Value {
    let get = |value: &Value, name| value.get_attr(name).unwrap_or_default();
    let direct = get(object, property);
    if !direct.is_undefined() || !property.contains('.') {
        return direct;
    }
    property.split('.').fold(object.clone(), |value, name| {
        if value.kind() != ValueKind::Seq {
            return get(&value, name);
        }
        let inner = items_or_self(&value).flat_map(|item| items_or_self(&get(&item, name)));
        let found: Vec<Value> = inner.filter(|it| !it.is_undefined()).collect();
        if found.is_empty() {
            Value::UNDEFINED
        } else {
            found.into()
        }
    })
}

fn items_or_self(value: &Value) -> impl Iterator<Item = Value> + use<> {
    let is_list = matches!(value.kind(), ValueKind::Seq | ValueKind::Iterable);
    let items = is_list.then(|| value.try_iter().ok()).flatten();
    items
        .into_iter()
        .flatten()
        .chain((!is_list).then(|| value.clone()))
}

fn text(value: &Value) -> Cow<'_, str> {
    match value.kind() {
        ValueKind::Bool if value.is_true() => "true".into(),
        ValueKind::Bool => "false".into(),
        _ => php::strict_text(value).unwrap_or_default(),
    }
}

fn is_blank(value: &Value) -> bool {
    match value.as_str() {
        Some(text) => text.is_empty(),
        None => php::is_null(value) || value.len() == Some(0),
    }
}

/// A misspelt `false` must not count as true, or `public: flase` would publish the row.
fn is_yes(value: &Value) -> bool {
    let text = text(value);
    let is_no = spelling::same(&text, "no") || spelling::same(&text, "off");
    php::is_true(value) && !is_no && !spelling::near(&text, "false")
}

/// Whether a date is a Unix time or names its year, and so does not depend on the clock.
fn is_fixed_date(value: &Value) -> bool {
    static FIXED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^[0-9]{4}[-/]|^[0-9]+$|[ ,/.][0-9]{4}\b").expect("a valid pattern")
    });
    FIXED.is_match(&text(value))
}

fn instant(value: &Value, zone: &TimeZone) -> Option<Timestamp> {
    let moment = (!is_blank(value)).then(|| php::Moment::from_value(value, zone).ok());
    moment.flatten().map(|moment| moment.at)
}
