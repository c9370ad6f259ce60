//! `cuedeck diff` agrees with real servers, over random edits to random libraries.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::client::{Client, OLD};
use crate::git;
use crate::site::Site;

const LIBRARIES: u64 = 3;
const EDITS: usize = 7;
const PROMPTS: usize = 8;

const CALLERS: [&[&str]; 6] = [
    &["--as", "public"],
    &["--as", "authenticated"],
    &["--group", "eng"],
    &["--group", "ops"],
    &["--group", "eng", "--group", "ops"],
    &["--as", "admin"],
];
const WORDS: [&str; 4] = ["red", "green", "blue", "grey"];
/// Templates that mean the same in Jinja and Twig. `@` stands for a random word.
const PIECES: [&str; 12] = [
    "Say @.",
    "{{ args.x }} @",
    "{% include 'one.md' %}",
    "{% if args.x == 'a' %}{% include 'two.md' %}{% endif %}",
    "{% if args.x %}@{% endif %}",
    "{% if args.x and args.x | length > 5 %}@ {{ cms.config('motto') }}{% endif %}",
    "{% if persona == 'public' %}@{% endif %}",
    "{% if 'ops' in groups %}{{ cms.config('name') }} @{% endif %}",
    "{{ cms.object('staff', 'a').name }}",
    "{% if args.x %}{{ cms.object('staff', args.x | lower).pay }}{% endif %}",
    "{% for row in cms.view.get('names') %}{{ row.name }}{{ row.pay }}{% endfor %}",
    "{{ cms.collection.objectCount('staff') }}",
];

/// By path. A partial is a string, and any other file is its data.
type Files = BTreeMap<String, Value>;

fn pick<T: Clone>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())].clone()
}

fn template(rng: &mut Rng, may_include: bool) -> String {
    let pieces = PIECES
        .iter()
        .filter(|it| may_include || !it.contains("include"));
    let pieces: Vec<&str> = pieces.copied().collect();
    let mut piece = || pick(rng, &pieces).replace('@', pick(rng, &WORDS));
    format!("{} and {}.\n", piece(), piece())
}

fn prompt(rng: &mut Rng, number: usize) -> Value {
    let argument = pick(
        rng,
        &[
            json!({"name": "x"}),
            json!({"name": "x", "required": true}),
            json!({"name": "x", "default": "a"}),
            json!({"name": "x", "choices": ["a", "b"]}),
            json!({"name": "x", "choices_from": {"collection": "staff"}}),
        ],
    );
    let mut file = json!({
        "name": format!("p{number}"),
        "description": pick(rng, &WORDS),
        "syntax": pick(rng, &["jinja", "twig"]),
        "enabled": rng.usize(..8) > 0,
        "arguments": [argument],
        "body": template(rng, true),
    });
    match rng.usize(..5) {
        0 => file["access"] = pick(rng, &["authenticated", "admin"]).into(),
        1 => file["groups"] = json!([pick(rng, &["eng", "ops"])]),
        2 => file["target"] = pick(rng, &["staff", "names"]).into(),
        3 => file["access"] = "public".into(),
        _ => {}
    }
    file
}

fn library(rng: &mut Rng) -> Files {
    let level = |rng: &mut Rng| pick(rng, &["public", "authenticated", "admin"]);
    let settings = json!({
        "site": {"name": pick(rng, &WORDS), "motto": pick(rng, &WORDS)},
        "groups": {pick(rng, &["eng", "ops", "default"]): ["staff"]},
        "rules": [{"path": "open/**", "access": level(rng)}],
    });
    let collection = json!({"access": level(rng), "hidden_fields": [pick(rng, &["pay", "name"])]});
    let fields = pick(rng, &[&["name"][..], &["name", "pay"]]);
    let view = json!({"access": level(rng), "collection": "staff", "fields": fields});
    let mut files = Files::from([
        ("cuedeck.yaml".into(), settings),
        ("_content/staff/_collection.yaml".into(), collection),
        ("_views/names.yaml".into(), view),
    ]);
    for name in ["one", "two"] {
        files.insert(format!("_partials/{name}.md"), template(rng, false).into());
    }
    for id in ["a", "b"] {
        let object =
            json!({"name": pick(rng, &WORDS), "pay": rng.u8(..), "draft": rng.u8(..4) == 0});
        files.insert(format!("_content/staff/{id}.yaml"), object);
    }
    for number in 0..PROMPTS {
        let folder = pick(rng, &["open", "shut"]);
        files.insert(format!("{folder}/p{number}.yaml"), prompt(rng, number));
    }
    files
}

/// Takes a file, or one key of it, from another random library. That also adds and moves prompts.
fn edit(rng: &mut Rng, files: &mut Files) {
    let others = Vec::from_iter(library(rng));
    let (path, other) = pick(rng, &others);
    match (files.get_mut(&path), other) {
        (Some(_), _) if rng.usize(..8) == 0 => drop(files.remove(&path)),
        (Some(file), Value::Object(other)) => {
            let mut keys = Vec::from_iter(other);
            keys.retain(|(key, value)| file[key] != *value);
            let Some((key, value)) = rng.choice(keys) else {
                return;
            };
            file[key] = value;
        }
        (_, other) => {
            let name = path.rsplit('/').next().unwrap();
            let moved = files
                .extract_if(.., |it, _| it.ends_with(&format!("/{name}")))
                .next();
            let file = moved.filter(|it| it.0 != path).map_or(other, |it| it.1);
            files.insert(path, file);
        }
    }
}

/// Makes every prompt public, since random edits seldom widen access.
fn publish_all(files: &mut Files) {
    let files = files.values_mut().filter_map(Value::as_object_mut);
    for prompt in files.filter(|file| file.contains_key("body")) {
        prompt.remove("groups");
        prompt.remove("target");
        prompt.insert("access".into(), "public".into());
    }
}

/// `is_restyled` writes the same library with other comments and layout.
fn write(site: &Site, files: &Files, is_restyled: bool) {
    for folder in ["open", "shut", "_partials", "_views", "_content"] {
        let _ = fs::remove_dir_all(site.library().join(folder));
    }
    let _ = fs::remove_file(site.library().join("cuedeck.yaml"));
    let restyle = |text: &str| match is_restyled {
        true => text
            .replace(" and {", " {# note #}and {")
            .replace("{{ ", "{{")
            .replace(" == ", "=="),
        false => text.to_owned(),
    };
    for (path, file) in files {
        let mut file = file.clone();
        if let Some(Value::String(body)) = file.get_mut("body") {
            *body = restyle(body);
        }
        let text = match &file {
            Value::String(partial) => restyle(partial),
            _ if is_restyled => format!("# A note\n{}", serde_yaml::to_string(&file).unwrap()),
            _ => file.to_string(),
        };
        site.write(path, &text);
    }
}

/// For each prompt and caller: its listing, then its replies to some requests. Null is a refusal.
type Served = BTreeMap<(String, usize), Vec<Value>>;

fn served(site: &Site) -> Served {
    let mut served = Served::new();
    for (index, caller) in CALLERS.into_iter().enumerate() {
        let mut client = site.serve_stdio(OLD, caller);
        let list = client.call("prompts/list", json!({}))["result"]["prompts"].take();
        for name in (0..PROMPTS).map(|number| format!("p{number}")) {
            let listing = list
                .as_array()
                .unwrap()
                .iter()
                .find(|it| it["name"] == name);
            let mut replies = vec![listing.cloned().unwrap_or_default()];
            for value in ["", "a", "b", "B", "a long value"] {
                replies.push(client.get(&name, json!({"x": value}))["result"].take());
            }
            served.insert((name, index), replies);
        }
    }
    served
}

/// The kinds that the servers' replies prove, by prompt. An empty set is some other difference.
fn proven(old: &Served, new: &Served) -> BTreeMap<String, BTreeSet<&'static str>> {
    let mut proven = BTreeMap::<_, BTreeSet<_>>::new();
    for ((key, before), after) in old
        .iter()
        .zip(new.values())
        .filter(|(old, new)| old.1 != *new)
    {
        let kinds = proven.entry(key.0.clone()).or_default();
        let admin = (key.0.clone(), CALLERS.len() - 1);
        let is_in_both = [old, new].iter().all(|side| !side[&admin][0].is_null());
        match (before[0].is_null(), after[0].is_null()) {
            (true, false) => kinds.insert(if is_in_both { "widened" } else { "added" }),
            (false, true) => kinds.insert(if is_in_both { "narrowed" } else { "removed" }),
            _ => before[0] != after[0] && kinds.insert("listing"),
        };
        for (before, after) in before.iter().zip(after).skip(1) {
            match (before.is_null(), after.is_null()) {
                (false, true) => kinds.insert("breaking"),
                (false, false) => before["messages"] != after["messages"] && kinds.insert("text"),
                _ => false,
            };
        }
    }
    proven
}

fn reported(site: &Site) -> Vec<Value> {
    let mut command = site.command(&["diff", "--json"]);
    let output = command
        .env("PATH", std::env::var_os("PATH").unwrap())
        .output()
        .unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    report["changes"].as_array().unwrap().clone()
}

#[test]
fn diff_reports_whatever_differs_between_two_servers_and_no_restyling() {
    let mut seen = BTreeSet::new();
    for seed in 0..LIBRARIES {
        let (mut rng, site) = (Rng::with_seed(seed), Site::new(&[]));
        let mut files = library(&mut rng);
        git::run(&site, &["init"]);
        write(&site, &files, false);
        let mut before = served(&site);
        for round in 0..=EDITS {
            git::run(&site, &["add", "--all"]);
            git::run(&site, &["commit", "--allow-empty", "--message", "Edit"]);
            write(&site, &files, true);
            assert_eq!(
                reported(&site),
                [Value::Null; 0],
                "seed {seed}, round {round}"
            );

            match round {
                EDITS => publish_all(&mut files),
                _ => (0..rng.usize(1..9)).for_each(|_| edit(&mut rng, &mut files)),
            }
            write(&site, &files, false);
            let (after, changes) = (served(&site), reported(&site));
            for (name, kinds) in proven(&before, &after) {
                let change = changes.iter().find(|change| change["prompt"] == name);
                let found = change.and_then(|change| change["kinds"].as_array());
                assert!(
                    found.is_some_and(|found| kinds.iter().all(|&it| found.contains(&it.into()))),
                    "seed {seed}, round {round}: {name} is {kinds:?}, not {change:?}, in {files:#?}"
                );
                seen.extend(kinds);
            }
            before = after;
        }
    }
    assert_eq!(seen.len(), 7, "the edits made only {seen:?}");
}
