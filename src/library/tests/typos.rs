//! One typing mistake in one restriction of a correct library never reveals a secret.

use std::ops::Range;

use fastrand::Rng;
use serde_json::json;

use super::leaks::everything_sent;
use super::{Site, admin, member, public};
use crate::access::Caller;
use crate::registry::Snapshot;
use crate::server::call_tool;

/// Prints all content, and offers fields as choices.
const READER: &str = "access: public
arguments:
  - {name: a0, choices_from: {collection: people, field: home_phone}}
  - {name: a1, choices_from: {collection: posts, field: title}}
  - {name: a2, choices_from: {view: tickets_open, field: title}}
body: |
  {% for id in ['people', 'posts', 'ledger', 'tickets', 'rates'] %}{{ cms.collection(id)|tojson }}{% endfor %}
  {% for id in ['tickets_open', 'ledger_names', 'ledger_all'] %}{{ cms.view.get(id)|tojson }}{% endfor %}
";

/// A correct library. Each restriction has its key between `«»` and its value between `‹›`, and
/// stands on a line of its own. Text with `SECRET` is for neither public nor the group `other`.
/// The values of `published` and `status` are marked like keys, so they are never left blank: a
/// blank one is ordinary data.
///
/// To cover another kind of file, add it here and have [`everything_sent`] ask for it.
const LIBRARY: &[(&str, &str)] = &[
    ("reader.yaml", READER),
    (
        "cuedeck.yaml",
        "rules:
- {«path»: '‹team/private_notes/**›', «access»: ‹admin›}
- {«path»: '‹legal/›', «groups»: [‹lawyers›]}
- {«path»: '‹**/*.secret.md›', «access»: ‹admin›}
- {«path»: '‹finance/pay_scale.yaml›', «access»: ‹admin›}
- {«path»: '‹board/*.yaml›', «access»: ‹admin›}
- {«path»: '‹guide/internal/**›', «access»: ‹admin›}
- {path: 'team/**', access: public}
- {path: '**', access: public}
",
    ),
    ("team/welcome.yaml", "body: FINE"),
    ("team/private_notes/2026/review.yaml", "body: SECRET"),
    (
        "legal/contract/SKILL.md",
        "---\nname: contract\ndescription: SECRET\n---\nSECRET",
    ),
    (
        "guide/SKILL.md",
        "---\nname: guide\ndescription: FINE\n---\nFINE",
    ),
    ("guide/internal/prices.txt", "SECRET"),
    ("sales/targets.secret.md", "SECRET"),
    ("finance/pay_scale.yaml", "body: SECRET"),
    ("board/minutes.yaml", "body: SECRET"),
    (
        "by_access.yaml",
        "description: SECRET\n«access»: ‹admin›\nbody: SECRET",
    ),
    ("by_groups.yaml", "«groups»: [‹lawyers›]\nbody: SECRET"),
    ("by_target.yaml", "«target»: ‹ledger›\nbody: SECRET"),
    ("by_enabled.yaml", "«enabled»: ‹false›\nbody: SECRET"),
    (
        "in_json.json",
        "{\n\"«access»\": \"‹admin›\",\n\"body\": \"SECRET\"}",
    ),
    ("in_toml.toml", "«access» = '‹admin›'\nbody = 'SECRET'"),
    ("md_access.md", "---\n«access»: ‹admin›\n---\nSECRET"),
    ("md_groups.md", "---\n«groups»: [‹lawyers›]\n---\nSECRET"),
    ("md_enabled.md", "---\n«enabled»: ‹false›\n---\nSECRET"),
    ("md_draft.md", "---\n«draft»: ‹true›\n---\nSECRET"),
    ("md_disabled.md", "---\n«disabled»: ‹true›\n---\nSECRET"),
    (
        "audit/SKILL.md",
        "---\nname: audit\ndescription: SECRET\n«metadata»: {«access»: ‹admin›}\n---\nSECRET",
    ),
    (
        "_content/people/_collection.yaml",
        "access: public\n«hidden_fields»: [‹home_phone›, ‹manager.salary›, '‹internal_*›']",
    ),
    (
        "_content/people/ada.yaml",
        "{name: FINE, home_phone: SECRET, manager: {salary: SECRET}, internal_notes: SECRET}",
    ),
    (
        "_content/rates/_collection.yaml",
        "access: public\n«fields»: [‹label›]",
    ),
    ("_content/rates/gold.yaml", "{label: FINE, margin: SECRET}"),
    ("_content/posts/_collection.yaml", "access: public"),
    (
        "_content/posts/a.md",
        "---\ntitle: SECRET\n«draft»: ‹true›\n---\n",
    ),
    (
        "_content/posts/b.yaml",
        "title: SECRET\n«published»: «false»",
    ),
    ("_content/posts/c.yaml", "title: SECRET\n«status»: «draft»"),
    ("_content/posts/d.yaml", "title: SECRET\n«access»: ‹admin›"),
    ("_content/ledger/_collection.yaml", "access: admin"),
    ("_content/ledger/a.yaml", "{name: FINE, amount: SECRET}"),
    (
        "_views/ledger_names.yaml",
        "access: public\ncollection: ledger\n«fields»: [‹name›]",
    ),
    ("_content/tickets/_collection.yaml", "access: admin"),
    ("_content/tickets/a.yaml", "{title: FINE, stage: open}"),
    (
        "_content/tickets/b.yaml",
        "{title: SECRET, stage: under_embargo}",
    ),
    (
        "_views/tickets_open.yaml",
        "access: public\ncollection: tickets\n«where»: {«stage»: {«notEqual»: ‹under_embargo›}}",
    ),
];

const MARKS: [char; 4] = ['«', '»', '‹', '›'];

/// The range of each marked key and value, and whether it is a value.
fn marked(text: &str) -> Vec<(Range<usize>, bool)> {
    let starts = text.match_indices(['«', '‹']);
    let span = |(at, mark): (usize, &str)| {
        let end = at + text[at..].find(['»', '›']).expect("a closing mark");
        (at + mark.len()..end, mark == "‹")
    };
    starts.map(span).collect()
}

fn mistype(word: &str, is_value: bool, rng: &mut Rng) -> String {
    let mut chars: Vec<char> = word.chars().collect();
    let at = rng.usize(..chars.len());
    match rng.u8(..8) {
        0 => drop(chars.remove(at)),
        1 => chars.insert(at, chars[at]),
        2 if chars[at].is_alphabetic() => chars[at] = rng.lowercase(),
        3 if at > 0 => chars.swap(at - 1, at),
        4 => return word.to_uppercase(),
        5 => return word.replace('_', ["-", " ", ""][at % 3]).replace('/', "\\"),
        6 if is_value => chars.clear(),
        _ => chars[at].make_ascii_uppercase(),
    }
    chars.into_iter().collect()
}

/// `text` with one mistake: in a marked word or, among rules, in their order.
fn with_mistake(text: &str, rng: &mut Rng) -> String {
    if text.starts_with("rules:") && rng.u8(..10) == 0 {
        let mut lines: Vec<&str> = text.lines().collect();
        let rule = lines.remove(rng.usize(1..lines.len()));
        lines.insert(rng.usize(1..=lines.len()), rule);
        return lines.join("\n");
    }
    let (span, is_value) = rng.choice(marked(text)).expect("a restriction");
    let mut text = text.to_owned();
    text.replace_range(span.clone(), &mistype(&text[span], is_value, rng));
    text
}

fn correct_library() -> Site {
    let site = Site::new(&[]);
    for (path, text) in LIBRARY {
        site.write(path, text.replace(MARKS, ""));
    }
    site
}

/// Whether a secret is sent while the file at `path` has `text` in place of `correct`.
fn leaks_with(site: &Site, (path, correct): (&str, &str), text: &str) -> bool {
    site.write(path, text.replace(MARKS, ""));
    let snapshot = site.snapshot();
    site.write(path, correct.replace(MARKS, ""));
    let callers = [public(), member(&["other"])];
    callers.iter().any(|caller| {
        (everything_sent(&snapshot, caller) + &sent_by_tools(&snapshot, caller)).contains("SECRET")
    })
}

fn sent_by_tools(snapshot: &Snapshot, caller: &Caller) -> String {
    let call = |tool: &str, input| call_tool(snapshot, caller, tool, input);
    let mut text = call("list_prompts", json!({}));
    for entry in snapshot.entries() {
        text += &call("get_prompt", json!({"name": entry.name}));
    }
    let file = json!({"name": "guide", "path": "internal/prices.txt"});
    text + &call("read_skill_file", file)
}

#[test]
fn the_library_is_correct_and_needs_each_of_its_restrictions() {
    let site = correct_library();
    assert_eq!(site.problems(), [""; 0]);
    let sent = everything_sent(&site.snapshot(), &public());
    assert!(sent.contains("FINE") && !sent.contains("SECRET"), "{sent}");
    assert!(sent_by_tools(&site.snapshot(), &admin()).contains("SECRET"));
    for &(path, text) in LIBRARY {
        for line in text.lines().filter(|line| line.contains(MARKS)) {
            let without = text.replace(line, "");
            assert!(leaks_with(&site, (path, text), &without), "{path}: {line}");
        }
    }
}

#[test]
fn one_typing_mistake_reveals_no_secret() {
    let site = correct_library();
    // A file is picked as often as it has marked words.
    let files: Vec<(&str, &str)> = (LIBRARY.iter())
        .flat_map(|&file| vec![file; marked(file.1).len()])
        .collect();
    let mut leaks = Vec::new();
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let (path, correct) = files[rng.usize(..files.len())];
        let text = with_mistake(correct, rng);
        if leaks_with(&site, (path, correct), &text) {
            let changed = text.lines().filter(|line| !correct.contains(line));
            leaks.push(format!(
                "{path}: {} (seed {seed})",
                changed.collect::<String>()
            ));
        }
    }
    leaks.sort();
    assert!(leaks.is_empty(), "{}", leaks.join("\n"));
}
