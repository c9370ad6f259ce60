//! Differences in a skill's front matter and in its supporting files.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;

use super::callers::describe;
use super::comparison::Version;
use super::hunks::hunks;
use super::pair::Pair;
use super::report::{Finding, Kind, quoted_list};
use crate::access::Caller;
use crate::registry::Skill;

/// Whether both versions have the very same supporting files, or none.
pub fn share_files(old: Version, new: Version) -> bool {
    let [old, new] = [old, new].map(|it| it.snapshot.skill_files(it.entry).map(Arc::as_ptr));
    old == new
}

pub fn findings(pair: &Pair) -> Vec<Finding> {
    let admin = Caller::admin();
    let skills = pair
        .versions()
        .map(|it| it.snapshot.skill_of(it.entry, &admin));
    let (old, new) = match &skills {
        [None, None] => return Vec::new(),
        [Some(old), Some(new)] => (old, new),
        [None, _] => return vec![Finding::new([Kind::Listing], "now served as a skill too")],
        [_, None] => {
            let kinds = [Kind::Breaking, Kind::Listing];
            return vec![Finding::new(kinds, "no longer served as a skill")];
        }
    };
    let mut findings = Vec::new();
    if !std::ptr::eq(pair.old.entry, pair.new.entry) {
        let edits = hunks(&front_matter(old), &front_matter(new));
        let finding = Finding::new([Kind::Text], "the skill's front matter differs");
        findings.extend((!edits.is_empty()).then(|| finding.showing(edits)));
    }
    let [old_paths, new_paths] = [old, new].map(supporting_paths);
    if !share_files(pair.old, pair.new) || old_paths != new_paths {
        let paths = old_paths.union(&new_paths);
        findings.extend(paths.filter_map(|path| changed_file(old, new, path)));
    }
    findings.extend(changed_access(pair, &(&old_paths & &new_paths)));
    findings
}

fn supporting_paths(skill: &Skill) -> BTreeSet<String> {
    skill
        .files()
        .iter()
        .skip(1)
        .map(|file| file.path.clone())
        .collect()
}

/// The front matter as it is served, without comments, formatting or the description, which is
/// compared with the listing.
fn front_matter(skill: &Skill) -> String {
    let mut keys = skill.front_matter().keys.clone();
    keys.shift_remove("description");
    keys.sort_keys();
    serde_yaml::to_string(&keys).unwrap_or_default()
}

fn changed_file(old: &Skill, new: &Skill, path: &str) -> Option<Finding> {
    let [old, new] = [old, new].map(|skill| skill.file(path).map(|file| skill.read(file)));
    let what = match (&old, &new) {
        _ if old == new => return None,
        (None, _) => "is new",
        (_, None) => "is gone",
        _ => "changed",
    };
    let finding = Finding::new([Kind::Text], format!("the skill's file `{path}` {what}"));
    let texts = [old, new].map(|bytes| match bytes {
        Some(read) => String::from_utf8(read.ok()?)
            .ok()
            .filter(|it| !it.contains('\0')),
        None => Some(String::new()),
    });
    Some(match texts {
        [Some(old), Some(new)] => finding.showing(hunks(&old, &new)),
        _ => finding,
    })
}

/// A rule or a nested skill can keep some of the `kept` files from a caller who gets the skill.
fn changed_access(pair: &Pair, kept: &BTreeSet<String>) -> Vec<Finding> {
    let all = &pair.comparison.callers;
    let mut affected = IndexMap::<(bool, Vec<String>), Vec<&Caller>>::new();
    for caller in all.iter().filter(|_| !kept.is_empty()) {
        let open = (pair.versions()).map(|it| it.snapshot.skill_of(it.entry, caller));
        let [Some(old), Some(new)] = open.map(|it| Some(&supporting_paths(&it?) & kept)) else {
            continue;
        };
        for (is_gained, paths) in [(true, &new - &old), (false, &old - &new)] {
            if !paths.is_empty() {
                let key = (is_gained, Vec::from_iter(paths));
                affected.entry(key).or_default().push(caller);
            }
        }
    }
    let finding = |((is_gained, paths), some): ((bool, Vec<String>), Vec<&Caller>)| {
        let who = describe(all, |it| some.contains(&it)).unwrap_or_default();
        let (kinds, state) = match is_gained {
            true => (vec![Kind::Widened], "open"),
            false => (vec![Kind::Breaking, Kind::Narrowed], "closed"),
        };
        Finding::new(
            kinds,
            format!("now {state} to {who}: {}", quoted_list(&paths)),
        )
    };
    affected.into_iter().map(finding).collect()
}
