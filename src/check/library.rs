//! Likely mistakes in a library's settings, collections and views.

use std::collections::BTreeSet;
use std::path::Path;

use super::{data, hidden_text};
use crate::access::{Grant, Persona};
use crate::content::{CollectionState, TargetKind};
use crate::diagnostic::{Code, Diagnostic, FieldPath};
use crate::format::layout::{Layout, Role};
use crate::format::totalcms::data::Kind;
use crate::registry::{Folder, Snapshot};

pub fn lint(snapshot: &Snapshot) -> Vec<Diagnostic> {
    let folders = snapshot.folders().iter();
    let mut found: Vec<Diagnostic> = folders.clone().flat_map(lint_folder).collect();
    let for_skill_files = rules_for_skill_files(snapshot);
    found.retain(|it| {
        it.code != Code::UnusedRule
            || !for_skill_files.contains(&(it.file.as_path(), it.field.clone()))
    });
    found.extend(folders.flat_map(hidden_text_in_partials));
    found
}

/// The locations of the rules that restrict a skill's file. These are not reported as unused.
fn rules_for_skill_files(snapshot: &Snapshot) -> Vec<(&Path, FieldPath)> {
    let mut rules = BTreeSet::new();
    for entry in snapshot.entries() {
        let settings = snapshot.folder(entry).settings_file();
        for file in snapshot.skill_files(entry).iter().flat_map(|it| it.files()) {
            let matching = snapshot.audiences_of_skill_file(&entry.path, &file.path);
            rules.extend(
                matching
                    .into_iter()
                    .filter_map(|(n, _)| Some((settings?, n))),
            );
        }
    }
    let place = |(file, n)| (file, FieldPath::from("rules").index(n).key("path"));
    rules.into_iter().map(place).collect()
}

fn hidden_text_in_partials(folder: &Folder) -> impl Iterator<Item = Diagnostic> {
    folder.partials().names().flat_map(move |name| {
        let found = hidden_text::lint(folder.partials().source(name).unwrap_or_default());
        let path = folder.location().partial_path(name);
        // A partial's findings are located by their range.
        let place = move |it: Diagnostic| {
            let range = it.position.clone().map(|position| position.span);
            it.in_file(&path).within(range)
        };
        found.into_iter().map(place)
    })
}

fn lint_folder(folder: &Folder) -> Vec<Diagnostic> {
    let mut found = settings(folder);
    let (content, resources) = (folder.content(), folder.resources());
    let (collection_role, view_role, access, grant) = match folder.location().layout {
        Layout::Native => (
            Role::CollectionSettings,
            Role::View,
            FieldPath::from("access"),
            "`groups` in cuedeck.yaml",
        ),
        Layout::TotalCms => (
            Role::TotalCms(Kind::Meta),
            Role::TotalCms(Kind::View),
            FieldPath::from("mcp").key("access"),
            "an access group",
        ),
    };
    let file = |role, id: &str| resources.definition(role, id).unwrap_or(Path::new(""));
    for (id, collection) in &content.collections {
        let needs_group = collection.settings.access == Some(Persona::Authenticated)
            && collection.settings.state == CollectionState::Configured;
        if needs_group
            && folder.settings_error().is_none()
            && !folder.groups().values().any(|grant| grant.covers(id))
        {
            let message = format!(
                "`{id}` is for authenticated callers, but no group grants it, so only admin can read it"
            );
            let hint = format!("add it to {grant}; a caller with no group is in `default`");
            found.push(
                Diagnostic::new(Code::UngrantedCollection, message)
                    .in_file(file(collection_role, id))
                    .at(access.clone())
                    .hint(hint),
            );
        }
    }
    for (id, view) in &content.views {
        if content.collections.contains_key(id) {
            let finding = Diagnostic::new(
                Code::SharedId,
                format!(
                    "`{id}` is both a collection and a view, and as a target it means the collection"
                ),
            );
            found.push(finding.in_file(file(view_role, id)).hint("rename the view"));
        }
        let Some(query) = view.query() else { continue };
        let source = query.collection.as_str();
        let sorted = query.sort.iter().map(|key| ("sort", &key.property));
        let listed = query.fields.iter().flatten().map(|field| ("fields", field));
        for (key, field) in sorted.chain(listed) {
            let finding = data::unusable_field(folder, source, field, "so the view ignores it");
            found.extend(finding.map(|it| it.in_file(file(view_role, id)).at(key)));
        }
        let unconfigured = content
            .collections
            .get(source)
            .filter(|it| it.settings.state == CollectionState::Unconfigured)
            .map(|_| {
                Diagnostic::new(
                    Code::ClosedContent,
                    format!("the collection `{source}` has no settings, so no view can read it"),
                )
                .hint(format!(
                    "write _content/{source}/_collection.yaml, with any `hidden_fields`"
                ))
            });
        let finding = data::missing(folder, TargetKind::Collection, source).or(unconfigured);
        found.extend(finding.map(|finding| finding.in_file(file(view_role, id)).at("collection")));
    }
    found
}

fn settings(folder: &Folder) -> Vec<Diagnostic> {
    let Some(file) = folder.settings_file() else {
        return Vec::new();
    };
    let mut found = Vec::new();
    for (n, rule) in folder.unused_rules() {
        let message = format!("the rule for `{}` matches no prompt", rule.path);
        let hint = "a path starts at the library's root and includes the file's extension; `*` stays in one folder and `**` crosses folders";
        let place = FieldPath::from("rules").index(n).key("path");
        found.push(
            Diagnostic::new(Code::UnusedRule, message)
                .at(place)
                .hint(hint),
        );
    }
    for (group, grant) in &folder.settings().groups {
        let Grant::Only(ids) = grant else { continue };
        let missing = ids
            .iter()
            .enumerate()
            .filter_map(|(n, id)| Some((n, data::missing(folder, TargetKind::Collection, id)?)));
        found.extend(
            missing.map(|(n, finding)| finding.at(FieldPath::from("groups").key(group).index(n))),
        );
    }
    found
        .into_iter()
        .map(|finding| finding.in_file(file))
        .collect()
}
