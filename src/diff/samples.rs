//! Chooses the argument values with which both versions of a prompt are rendered.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};

use super::arguments::choices;
use super::pair::Pair;
use crate::access::Caller;
use crate::prompt::{Argument, ArgumentKind};
use crate::registry::Values;

/// The most sample requests that are generated for one prompt and caller, not counting its
/// examples.
const MAX_SAMPLES: usize = 64;

pub struct Sample {
    /// A required value that is missing here gets the preview's placeholder.
    pub values: Values,
    /// Such as "with focus=style". Empty for the request with the fewest arguments.
    pub label: String,
}

pub struct Samples {
    /// The request with the fewest arguments comes first.
    pub list: Vec<Sample>,
    /// Whether these samples cover every path that a request can take through the templates.
    pub are_exhaustive: bool,
}

/// The values to try for one argument. `None` leaves it out.
struct Domain<'a> {
    name: &'a str,
    values: Vec<Option<String>>,
    is_complete: bool,
}

impl Samples {
    /// `object_ids` are worth trying for any argument that the templates compute with.
    pub fn of(pair: &Pair, caller: &Caller, object_ids: &BTreeSet<String>) -> Self {
        let declared = (pair.versions().into_iter()).flat_map(|it| &it.prompt.arguments);
        let arguments: IndexMap<&str, &Argument> = declared.map(|it| (&*it.name, it)).collect();
        let domains: Vec<Domain> = (arguments.into_values())
            .map(|argument| Domain::of(pair, argument, caller, object_ids))
            .collect();
        let sizes = domains.iter().map(|domain| domain.values.len());
        let count = sizes.fold(1, usize::saturating_mul);
        let picks = match count <= MAX_SAMPLES {
            true => every_combination(&domains, count),
            false => one_at_a_time(&domains),
        };
        let mut list: Vec<Sample> = picks.iter().map(|picks| sample(&domains, picks)).collect();

        let examples = pair.versions().into_iter().flat_map(|version| {
            let numbered = version.prompt.examples.iter().zip(1..);
            numbered.filter_map(move |(example, number)| {
                let values = version.snapshot.example_values(version.entry, example);
                Some((example, number, values.ok()?))
            })
        });
        let mut seen = Vec::new();
        for (example, number, values) in examples {
            if !seen.contains(&values) {
                seen.push(values.clone());
                let label = match example.name.as_str() {
                    "" => format!("in example {number}"),
                    name => format!("in the example `{name}`"),
                };
                list.insert(seen.len(), Sample { values, label });
            }
        }
        Self {
            list,
            are_exhaustive: count <= MAX_SAMPLES && domains.iter().all(|it| it.is_complete),
        }
    }
}

impl<'a> Domain<'a> {
    fn of(pair: &Pair, argument: &'a Argument, caller: &Caller, ids: &BTreeSet<String>) -> Self {
        let name = argument.name.as_str();
        let uses = || pair.analyses().filter_map(|it| it.arguments.get(name));
        let is_read_freely = pair.analyses().any(|it| it.reads_any_argument);
        let can_be_absent = !argument.required && argument.given_default().is_none();
        let one_value_will_do = !is_read_freely
            && uses().all(|it| it.is_only_printed || can_be_absent && it.is_only_printed_or_tested);
        let hints = uses().flat_map(|it| &it.compared_with).chain(ids);
        let hints = hints.filter(|it| argument.kind.parse(it).is_some());

        let choices = choices(pair, name, caller);
        let lists = || choices.old.iter().chain(&choices.new);
        let is_free_text = argument.kind == ArgumentKind::String && lists().next().is_none();
        let (values, is_finite): (IndexSet<String>, bool) = match (lists().next(), argument.kind) {
            (Some(first), _) => {
                let allowed = hints
                    .chain(first)
                    .filter(|it| lists().all(|list| list.contains(*it)));
                let values = allowed.take(2 * MAX_SAMPLES).cloned().collect();
                (values, first.len() <= MAX_SAMPLES)
            }
            (None, ArgumentKind::Boolean) => (["true", "false"].map(String::from).into(), true),
            (None, kind) => {
                let plain = match kind {
                    ArgumentKind::String => format!("‹{name}›"),
                    _ => "1".to_owned(),
                };
                ([plain].into_iter().chain(hints.cloned()).collect(), false)
            }
        };
        let count = if one_value_will_do { 1 } else { values.len() };
        let mut values: Vec<Option<String>> = values.into_iter().take(count).map(Some).collect();
        if !argument.required || values.is_empty() {
            values.insert(0, None);
        } else if is_free_text {
            // The preview finds a placeholder that the template accepts, such as a date.
            values[0] = None;
        }
        Self {
            name,
            values,
            is_complete: is_finite || one_value_will_do,
        }
    }
}

/// For each request, the index of the value of each argument.
type Picks = Vec<Vec<usize>>;

fn every_combination(domains: &[Domain], count: usize) -> Picks {
    let digits = |mut number: usize| -> Vec<usize> {
        let digit = |domain: &Domain| {
            let digit = number % domain.values.len();
            number /= domain.values.len();
            digit
        };
        domains.iter().map(digit).collect()
    };
    let mut picks: Picks = (0..count).map(digits).collect();
    picks.sort_by_key(|picks| picks.iter().filter(|&&pick| pick > 0).count());
    picks
}

/// The minimal request, then one request for each value of each argument, then one with all
/// arguments set.
fn one_at_a_time(domains: &[Domain]) -> Picks {
    let plainest = vec![0; domains.len()];
    let alone = (1..MAX_SAMPLES).flat_map(|pick| {
        let having = (0..domains.len()).filter(move |&at| pick < domains[at].values.len());
        having.map(move |at| (at, pick))
    });
    let mut all = vec![plainest.clone()];
    for (at, pick) in alone.take(MAX_SAMPLES) {
        let mut picks = plainest.clone();
        picks[at] = pick;
        all.push(picks);
    }
    all.push(
        domains
            .iter()
            .map(|it| 1.min(it.values.len() - 1))
            .collect(),
    );
    all
}

fn sample(domains: &[Domain], picks: &[usize]) -> Sample {
    let (mut values, mut unusual) = (Values::new(), Vec::new());
    for (
        Domain {
            name, values: all, ..
        },
        &pick,
    ) in domains.iter().zip(picks)
    {
        if let Some(value) = &all[pick] {
            values.insert((*name).to_owned(), value.as_str().into());
            unusual.extend((pick > 0).then(|| format!("`{name}={value}`")));
        }
    }
    let label = match unusual.is_empty() {
        true => String::new(),
        false => format!("with {}", unusual.join(", ")),
    };
    Sample { values, label }
}
