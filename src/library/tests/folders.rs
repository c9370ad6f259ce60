//! Several folders opened together: what stays separate, and which one wins a clash of names.

use serde_json::{Value, json};

use super::*;
use crate::access::Gate;
use crate::prompt::{Prompt, PromptName};

impl Site {
    /// Opens `roots`. They and the files' paths start from the scratch folder.
    pub(super) fn of_roots(roots: &[&str], files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().expect("a scratch folder");
        for (path, text) in files {
            let path = folder.path().join(path);
            fs::create_dir_all(path.parent().expect("a parent")).expect("a folder");
            fs::write(path, text).expect("a file");
        }
        let roots: Vec<PathBuf> = roots.iter().map(|it| folder.path().join(it)).collect();
        let library = Library::open(&roots, Options::default()).expect("a library");
        Self { folder, library }
    }

    /// A file of a later folder, by its path in the snapshot.
    fn later(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }
}

#[test]
fn each_folder_has_its_own_rules_partials_content_and_providers() {
    let body = "arguments: [{name: x, choices_from: {provider: p}}]\n\
        body: \"{% include 'sign.jinja' %} {{ cms.config('name') }} {{ args.x }}\"";
    let settings = |name: &str, access: &str| {
        json!({"site": {"name": name}, "providers": {"p": {"values": [name]}}, "rules": [{"path": "*.yaml", "access": access}]})
            .to_string()
    };
    let site = Site::of_roots(
        &["a", "b"],
        &[
            ("a/cuedeck.yaml", &settings("A", "authenticated")),
            ("a/_partials/sign.jinja", "from a"),
            ("a/_partials/only_a.jinja", "secret"),
            ("a/one.yaml", body),
            ("b/cuedeck.yaml", &settings("B", "public")),
            ("b/_partials/sign.jinja", "from b"),
            ("b/two.yaml", body),
            ("b/reach.yaml", "body: \"{% include 'only_a.jinja' %}\""),
        ],
    );
    let admin = Caller::admin();
    assert_eq!(site.names(&Caller::public()), ["reach", "two"]);
    assert_eq!(site.text(&admin, "one", json!({"x": "A"})), "from a A A");
    assert_eq!(site.text(&admin, "two", json!({"x": "B"})), "from b B B");
    assert!(site.get(&admin, "two", json!({"x": "A"})).result.is_err());
    let completion = site.snapshot().complete(&admin, "two", "x", "");
    assert_eq!(completion.expect("values").values, ["B"]);
    let refusal = site.refusal(&admin, "reach", Value::Null).message;
    assert!(refusal.contains(": reach.yaml:"), "{refusal}");
}

#[test]
fn a_group_is_granted_only_the_collections_of_the_folder_that_grants_them() {
    let site = Site::of_roots(
        &["a", "b"],
        &[
            ("a/cuedeck.yaml", "groups: {staff: [notes]}"),
            ("a/_content/notes/_collection.yaml", "access: authenticated"),
            ("a/one.yaml", "{target: notes, body: x}"),
            ("b/_content/notes/_collection.yaml", "access: authenticated"),
            ("b/two.yaml", "{target: notes, body: x}"),
        ],
    );
    let staff = Caller::new(Persona::Authenticated, ["staff".to_owned()]);
    assert_eq!(site.names(&staff), ["one"]);
    assert!(site.get(&staff, "two", Value::Null).result.is_err());
}

#[test]
fn the_first_folder_wins_a_name_even_for_callers_that_it_refuses() {
    for first in ["body: first", "{enabled: false, body: first}", "body: ["] {
        let second = "{access: public, body: second}";
        let site = Site::of_roots(&["a", "b"], &[("a/p.yaml", first), ("b/p.yaml", second)]);
        assert!(site.names(&Caller::public()).is_empty(), "{first}");
        assert!(
            site.get(&Caller::public(), "p", Value::Null)
                .result
                .is_err()
        );
        let for_admin = site.get(&Caller::admin(), "p", Value::Null).result;
        let expected = (first == "body: first").then(|| "first".to_owned());
        assert_eq!(for_admin.ok().map(|it| it.text()), expected);

        let snapshot = site.snapshot();
        let loser = snapshot.entry_at(&site.later("b/p.yaml")).expect("a file");
        assert_eq!(*snapshot.gate(loser), Gate::Shadowed("p.yaml".into()));
        let problems: Vec<_> = snapshot.diagnostics_of(loser).collect();
        assert!(matches!(problems[..], [warning] if !warning.is_error()));

        fs::remove_file(site.path("p.yaml")).expect("a removal");
        assert_eq!(site.text(&Caller::public(), "p", Value::Null), "second");
    }
}

#[test]
fn broken_settings_close_only_their_own_folder() {
    let open = "rules: [{path: '**', access: public}]";
    let site = Site::of_roots(
        &["a", "b"],
        &[
            ("a/cuedeck.yaml", open),
            ("a/one.yaml", "body: x"),
            ("b/cuedeck.yaml", "rules: ["),
            ("b/two.yaml", "body: x"),
        ],
    );
    assert_eq!(site.names(&Caller::public()), ["one"]);
    assert!(site.snapshot().settings_error().is_none());
}

#[test]
fn server_settings_and_new_prompts_belong_to_the_first_folder() {
    let site = Site::of_roots(
        &["a", "b"],
        &[
            ("a/one.md", "One."),
            ("b/cuedeck.yaml", "server: {tools: true}"),
            ("b/two.yaml", "body: x"),
            ("b/three.yaml", "body: x"),
        ],
    );
    let snapshot = site.snapshot();
    assert!(!snapshot.settings().server.tools);
    let new = |name| snapshot.new_draft(&Prompt::new(PromptName::new(name).expect("a name"), "x"));
    assert_eq!(new("four").expect("a draft").path, Path::new("four.md"));
    assert!(new("two").is_err());
}

#[test]
fn files_of_a_later_folder_are_drafted_saved_renamed_and_deleted_in_place() {
    let site = Site::of_roots(
        &["a", "b"],
        &[
            ("a/_partials/p.jinja", "of a"),
            ("b/_partials/p.jinja", "of b"),
            ("b/two.yaml", "body: \"{% include 'p.jinja' %}\"\n"),
        ],
    );
    let draft = Draft {
        path: site.later("b/_partials/p.jinja"),
        base: Some(crate::registry::Fingerprint::of("of b")),
        text: "edited".to_owned(),
    };
    let drafted = site.snapshot().with_draft(&draft);
    let reply = drafted.get(&Caller::admin(), "two", &Default::default(), Effort::Full);
    assert_eq!(reply.result.expect("a result").text(), "edited");
    site.library.save(&draft, false).expect("a save");
    assert_eq!(site.text(&Caller::admin(), "two", Value::Null), "edited");
    assert_eq!(site.read("_partials/p.jinja"), b"of a");

    let renamed = site.library.rename(&site.later("b/two.yaml"), "three");
    assert_eq!(renamed.expect("a rename"), site.later("b/three.yaml"));
    site.library
        .delete(&site.later("b/three.yaml"))
        .expect("a removal");
    assert!(site.names(&Caller::admin()).is_empty());

    let outside = Draft {
        path: site.later("c/x.yaml"),
        base: None,
        text: "body: x".to_owned(),
    };
    assert!(site.library.save(&outside, false).is_err());
}

#[test]
fn a_folder_that_is_given_twice_or_inside_another_is_read_once() {
    let site = Site::of_roots(
        &["a", "b", "b/inner", "a", "b/../b"],
        &[
            ("a/one.yaml", "body: x"),
            ("b/two.yaml", "body: x"),
            ("b/inner/three.yaml", "body: x"),
        ],
    );
    assert_eq!(site.names(&Caller::admin()), ["one", "three", "two"]);
    assert!(site.problems().is_empty());
}

#[test]
fn a_change_in_one_folder_reloads_nothing_of_another() {
    let files = [("a/_partials/p", "x"), ("b/_partials/p", "x")];
    let site = Site::of_roots(&["a", "b"], &files);
    let before = site.snapshot();
    assert!(Arc::ptr_eq(&before, &site.snapshot()));
    site.write("_partials/p", "y");
    let after = site.snapshot();
    let is_kept = |n: usize| {
        Arc::ptr_eq(
            before.folders()[n].resources(),
            after.folders()[n].resources(),
        )
    };
    assert_eq!([0, 1].map(is_kept), [false, true]);
}
