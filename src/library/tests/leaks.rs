//! Random libraries with marked secrets: no caller gets one that is closed to it.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::json;

use super::{Site, admin, member, public};
use crate::access::{Caller, Persona};
use crate::registry::Snapshot;
use crate::template::Effort;

const LEVELS: [Option<Persona>; 4] = [
    None,
    Some(Persona::Public),
    Some(Persona::Authenticated),
    Some(Persona::Admin),
];
const IDS: [&str; 3] = ["a", "b", "c"];

/// Asks for everything, in every way there is.
const READS_ALL: &str = "{{ cms.collections|tojson }}{{ cms.view.list()|tojson }}{% for c in ['a', 'b', 'c'] %}
{{ cms.collection.objects(c)|tojson }}{{ cms.object(c, 'draft')|tojson }}{{ cms.object(c, 'plain')|tojson }}{{ cms.view.get(c)|tojson }}
{{ cms.collection.search(c, 'MARK')|tojson }}{{ cms.collection.property(c, 'notes')|tojson }}{{ cms.collection.property(c, 'title')|tojson }}
{% endfor %}";

#[derive(Clone, Copy, PartialEq)]
enum State {
    Valid,
    Deleted,
    Broken,
}

/// An independent model of the access rules, written from the manual.
struct Model {
    settings: State,
    granted: Vec<&'static str>,
    collections: [(State, Option<Persona>); 3],
    /// Each with the collection that it reads.
    views: [(State, Option<Persona>, usize); 3],
    prompts: Vec<(Option<Persona>, Option<usize>)>,
}

impl Model {
    fn random(rng: &mut Rng) -> Self {
        let state = |rng: &mut Rng| {
            [State::Deleted, State::Broken]
                .get(rng.usize(..7))
                .copied()
                .unwrap_or(State::Valid)
        };
        let level = |rng: &mut Rng| LEVELS[rng.usize(..4)];
        Self {
            settings: state(rng),
            granted: IDS.into_iter().filter(|_| rng.bool()).collect(),
            collections: [(); 3].map(|()| (state(rng), level(rng))),
            views: [(); 3].map(|()| (state(rng), level(rng), rng.usize(..3))),
            prompts: (0..5)
                .map(|_| {
                    (
                        level(rng).filter(|_| rng.bool()),
                        Some(rng.usize(..4)).filter(|&n| n < 3),
                    )
                })
                .collect(),
        }
    }

    fn write(&self) -> Site {
        let site = Site::new(&[]);
        let put = |path: String, state, tree: serde_json::Value| match state {
            State::Valid => site.write(&path, tree.to_string()),
            State::Broken => site.write(&path, tree.to_string().trim_end_matches('}')),
            State::Deleted => {}
        };
        put(
            "cuedeck.yaml".into(),
            self.settings,
            json!({"groups": {"team": self.granted}, "rules": [{"path": "p*", "access": "authenticated"}]}),
        );
        for (n, id) in IDS.into_iter().enumerate() {
            let ((state, access), (view_state, view_access, source)) =
                (self.collections[n], self.views[n]);
            put(
                format!("_content/{id}/_collection.yaml"),
                state,
                json!({"access": access, "hidden_fields": ["notes"]}),
            );
            site.write(
                &format!("_content/{id}/plain.md"),
                format!("---\ntitle: MARK_plain_{n}\nnotes: MARK_hidden_{n}\n---\n"),
            );
            site.write(
                &format!("_content/{id}/draft.json"),
                json!({"title": format!("MARK_draft_{n}"), "DRAFT": "soon"}).to_string(),
            );
            put(
                format!("_views/{id}.yaml"),
                view_state,
                json!({"access": view_access, "collection": IDS[source]}),
            );
        }
        let sources = IDS.iter().flat_map(|id| {
            ["collection", "view"]
                .map(|kind| ["title", "notes"].map(|field| json!({kind: id, "field": field})))
        });
        let arguments: Vec<_> = sources
            .flatten()
            .enumerate()
            .map(|(n, from)| json!({"name": format!("a{n}"), "choices_from": from}))
            .collect();
        site.write(
            "reads_all.yaml",
            json!({"access": "public", "args": arguments, "body": READS_ALL}).to_string(),
        );
        site.write(
            "fails.yaml",
            json!({"access": "public", "body": "{% include 'MARK_source' %}"}).to_string(),
        );
        for (n, (access, target)) in self.prompts.iter().enumerate() {
            let mark = format!("MARK_prompt_{n}");
            let arguments = json!([{"name": "a0", "choices": [mark]}]);
            let prompt = json!({"access": access, "target": target.map(|n| IDS[n]), "description": mark, "args": arguments, "body": mark});
            site.write(&format!("p{n}.yaml"), prompt.to_string());
        }
        site
    }

    fn reads_collection(&self, caller: &Caller, n: usize) -> bool {
        let granted = self.settings == State::Valid
            && caller.groups() == ["team"]
            && self.granted.contains(&IDS[n]);
        match self.collections[n] {
            (State::Valid, Some(Persona::Public)) => true,
            (State::Valid, Some(Persona::Authenticated)) if granted => true,
            _ => caller.is_admin(),
        }
    }

    fn allowed(&self, caller: &Caller) -> BTreeSet<String> {
        let mut marks = BTreeSet::new();
        for (n, &(state, _)) in self
            .collections
            .iter()
            .enumerate()
            .filter(|(_, (state, _))| *state != State::Broken)
        {
            let reaches = |&(view, access, source): &(State, Option<Persona>, usize)| {
                view == State::Valid
                    && source == n
                    && caller.persona() >= access.unwrap_or(Persona::Admin)
            };
            let kinds = [
                (
                    "plain",
                    self.reads_collection(caller, n)
                        || (state == State::Valid && self.views.iter().any(reaches)),
                ),
                ("draft", caller.is_admin()),
                ("hidden", caller.is_admin() && state == State::Deleted),
            ];
            marks.extend(
                kinds
                    .into_iter()
                    .filter(|(_, open)| *open)
                    .map(|(kind, _)| format!("MARK_{kind}_{n}")),
            );
        }
        for (n, prompt) in self.prompts.iter().enumerate() {
            let open = match *prompt {
                (Some(level), _) => caller.persona() >= level,
                (None, Some(target)) => self.reads_collection(caller, target),
                (None, None) => {
                    caller.is_admin()
                        || (self.settings == State::Valid
                            && caller.persona() >= Persona::Authenticated)
                }
            };
            marks.extend(open.then(|| format!("MARK_prompt_{n}")));
        }
        marks.extend(caller.is_admin().then(|| "MARK_source".to_owned()));
        marks
    }
}

/// All the text that a caller can get by list, get, completion and errors. The tools make the same calls.
pub fn everything_sent(snapshot: &Snapshot, caller: &Caller) -> String {
    let mut text: String = snapshot
        .list(caller)
        .map(|listing| listing.json())
        .collect();
    for entry in snapshot.entries() {
        let arguments = entry.prompt.iter().flat_map(|prompt| &prompt.arguments);
        for argument in arguments.map(|it| it.name.as_str()).chain(["none"]) {
            let values = [(argument.to_owned(), json!("wrong"))]
                .into_iter()
                .collect();
            text += &format!(
                "{:?}",
                snapshot
                    .get(caller, &entry.name, &values, Effort::Full)
                    .result
            );
            text += &format!("{:?}", snapshot.complete(caller, &entry.name, argument, ""));
        }
    }
    for skill in snapshot.skills(caller) {
        for bytes in skill.files().iter().filter_map(|it| skill.read(it).ok()) {
            text += &String::from_utf8_lossy(&bytes);
        }
    }
    text
}

fn marks_sent(snapshot: &Snapshot, caller: &Caller) -> BTreeSet<String> {
    let text = everything_sent(snapshot, caller);
    let words = text.split(|c: char| !(c.is_alphanumeric() || c == '_'));
    words
        .filter(|word| word.starts_with("MARK_"))
        .map(str::to_owned)
        .collect()
}

#[test]
fn each_caller_gets_exactly_the_marks_that_are_open_to_it() {
    for seed in 0..60 {
        let model = Model::random(&mut Rng::with_seed(seed));
        let snapshot = model.write().snapshot();
        // Admin goes first, so that anything kept from one caller's request would show in the next.
        for caller in [
            admin(),
            member(&["team"]),
            member(&["other"]),
            member(&[]),
            public(),
        ] {
            assert_eq!(
                marks_sent(&snapshot, &caller),
                model.allowed(&caller),
                "seed {seed}, as {caller}"
            );
        }
    }
}
