//! The callers that a comparison tries, and how to name some of them in a sentence.

use std::collections::BTreeSet;

use crate::access::{Caller, DEFAULT_GROUP, Persona};

/// A dummy group that represents every group that the library does not name.
pub const OTHER_GROUP: &str = "‹other›";

pub fn in_groups<'a>(groups: impl IntoIterator<Item = &'a str>) -> Caller {
    Caller::new(
        Persona::Authenticated,
        groups.into_iter().map(str::to_owned),
    )
}

/// Public, authenticated with no group, with each of `groups` and with some other group, and admin.
pub fn of_every_kind(groups: &BTreeSet<&str>) -> Vec<Caller> {
    let named = groups.iter().copied().chain([OTHER_GROUP]);
    let mut callers = vec![Caller::public(), in_groups([])];
    callers.extend(named.map(|group| in_groups([group])));
    callers.push(Caller::admin());
    callers
}

/// Names those of `all` that `is_meant` accepts, such as "public and authenticated callers".
/// `None` if there are none.
pub fn describe(all: &[Caller], is_meant: impl Fn(&Caller) -> bool) -> Option<String> {
    let (meant, rest): (Vec<&Caller>, Vec<&Caller>) = all.iter().partition(|it| is_meant(it));
    let has = |persona| meant.iter().any(|it| it.persona() == persona);
    let (mut inside, mut outside) = (single_groups(&meant), single_groups(&rest));
    outside.retain(|group| !inside.contains(group));
    let authenticated = match (
        inside.remove(OTHER_GROUP),
        meant.iter().find(|it| it.groups().len() > 1),
    ) {
        (true, _) if outside.is_empty() => Some("authenticated callers".to_owned()),
        (true, _) => Some(format!(
            "authenticated callers outside {}",
            groups(&outside)
        )),
        _ if !inside.is_empty() => Some(groups(&inside)),
        (_, several) => several.map(|it| format!("callers in {}", it.groups().join(" and "))),
    };
    let public = has(Persona::Public).then(|| "public".to_owned());
    let admin = has(Persona::Admin).then(|| "admin".to_owned());
    let mut parts: Vec<String> = [public, authenticated, admin]
        .into_iter()
        .flatten()
        .collect();
    let last = parts.pop()?;
    Some(match parts.len() {
        0 => last,
        2 if rest.is_empty() => "everyone".to_owned(),
        _ => format!("{} and {last}", parts.join(", ")),
    })
}

fn single_groups<'a>(callers: &[&'a Caller]) -> BTreeSet<&'a str> {
    let group = |caller: &&'a Caller| match (caller.persona(), caller.groups()) {
        (Persona::Authenticated, []) => Some(DEFAULT_GROUP),
        (_, [group]) => Some(group.as_str()),
        _ => None,
    };
    callers.iter().filter_map(group).collect()
}

fn groups(names: &BTreeSet<&str>) -> String {
    let plural = if names.len() == 1 { "" } else { "s" };
    let names: Vec<&str> = names.iter().copied().collect();
    format!("the group{plural} {}", names.join(", "))
}
