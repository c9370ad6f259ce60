//! Which edits are which kind of change, and which are none.

use super::Repository;

const LIBRARY: &[(&str, &str)] = &[
    (
        "cuedeck.yaml",
        "site: {name: Acme, city: Oslo}\ngroups: {eng: [staff]}\nrules: [{path: open/**, access: public}]\n",
    ),
    ("_partials/tone.md", "Be brief and kind.\n"),
    (
        "review.yaml",
        "access: public\ndescription: Review code.\narguments:\n  - {name: focus, choices: [style, speed]}\n  - {name: note}\n\
         body: |\n  Review this.\n  {% include 'tone.md' %}\n  {% if args.note | length > 90 %}\n  That is a long note.\n  {% endif %}\n",
    ),
    (
        "team.yaml",
        "access: authenticated\nbody: \"{% if 'ops' in groups %}{{ cms.config('city') }}{% endif %}Hello\"\n",
    ),
    (
        "closed/plan.yaml",
        "body: The plan of {{ cms.config('name') }}.\n",
    ),
    (
        "_content/staff/_collection.yaml",
        "access: authenticated\nhidden_fields: [pay]\n",
    ),
    ("_content/staff/ada.yaml", "name: Ada\npay: 9\nroom: 1\n"),
    ("_content/staff/bo.yaml", "name: Bo\npay: 8\nroom: 2\n"),
    (
        "_views/names.yaml",
        "access: public\ncollection: staff\nfields: [name]\n",
    ),
    (
        "ada.yaml",
        "target: staff\nbody: \"{{ cms.object('staff', 'ada').name }}\"\n",
    ),
    (
        "anyone.yaml",
        "arguments: [{name: id, required: true}]\nbody: \"{{ cms.object('staff', args.id).name }}\"\n",
    ),
];

/// Each case is a file, the text to replace, its replacement, and the changes that result.
#[track_caller]
fn assert_changes(cases: &[[&str; 4]]) {
    let repository = Repository::new(LIBRARY);
    for [path, old, new, expected] in cases {
        repository.edit(path, old, new);
        assert_eq!(repository.changes(), *expected, "{path}: {old} → {new}");
        repository.git("checkout .");
    }
}

#[test]
fn comments_layout_and_examples_are_no_change() {
    assert_changes(&[
        [
            "review.yaml",
            "access: public",
            "# A comment\naccess:   'public'",
            "",
        ],
        [
            "review.yaml",
            "  Review this.",
            "  {# why #}\n  Review this.",
            "",
        ],
        ["review.yaml", "| length > 90", "|length>90", ""],
        ["review.yaml", "'tone.md'", "\"tone.md\"", ""],
        [
            "review.yaml",
            "body:",
            "examples: [{args: {focus: style}}]\nbody:",
            "",
        ],
        ["_partials/tone.md", "Be brief", "{# tone #}Be brief", ""],
        ["_content/staff/ada.yaml", "pay: 9", "pay: 10", ""],
        ["cuedeck.yaml", "open/**", "elsewhere/**", ""],
    ]);
}

#[test]
fn text_changes_reach_only_the_prompts_that_read_them() {
    assert_changes(&[
        ["review.yaml", "Review this", "Check this", "review: text"],
        ["review.yaml", "a long note", "too long", "review: text"],
        ["_partials/tone.md", "kind", "clear", "review: text"],
        ["cuedeck.yaml", "Acme", "Apex", "plan: text"],
        ["cuedeck.yaml", "Oslo", "Rome", "team: text"],
        [
            "_content/staff/ada.yaml",
            "Ada",
            "Ida",
            "ada: text; anyone: text",
        ],
        ["_content/staff/bo.yaml", "Bo", "Jo", "anyone: text"],
    ]);
}

#[test]
fn a_request_that_would_now_be_refused_is_breaking() {
    let breaking = "review: breaking listing";
    assert_changes(&[
        ["review.yaml", "style, speed", "style", breaking],
        [
            "review.yaml",
            "{name: note}",
            "{name: note, required: true}",
            breaking,
        ],
        [
            "review.yaml",
            "{name: note}",
            "{name: note, choices: [a]}",
            breaking,
        ],
        [
            "review.yaml",
            "  - {name: note}",
            "  - {name: note}\n  - {name: x, required: true}",
            breaking,
        ],
        [
            "review.yaml",
            "style, speed",
            "style, speed, size",
            "review: listing",
        ],
        [
            "review.yaml",
            "Review code.",
            "Review a patch.",
            "review: listing",
        ],
        [
            "review.yaml",
            "'tone.md'",
            "'gone.md'",
            "review: breaking text",
        ],
        [
            "review.yaml",
            "That is a long note.",
            "{% include 'gone.md' %}",
            "review: breaking text",
        ],
        [
            "review.yaml",
            "{% endif %}",
            "",
            "review: breaking narrowed removed",
        ],
    ]);
}

#[test]
fn access_changes_are_found_for_prompts_content_and_fields() {
    let collection = "_content/staff/_collection.yaml";
    assert_changes(&[
        [
            "team.yaml",
            "access: authenticated",
            "access: public",
            "team: widened",
        ],
        [
            "team.yaml",
            "access: authenticated",
            "groups: [ops]",
            "team: breaking narrowed",
        ],
        ["cuedeck.yaml", "open/**", "closed/**", "plan: widened"],
        [
            "cuedeck.yaml",
            "eng: [staff]",
            "eng: [staff], hr: all",
            "ada: widened; staff: widened",
        ],
        [
            "cuedeck.yaml",
            "eng: [staff]",
            "eng: []",
            "ada: breaking narrowed; staff: narrowed",
        ],
        [
            collection,
            "[pay]",
            "[pay, room]",
            "anyone: text; staff: narrowed",
        ],
        [
            collection,
            "hidden_fields: [pay]",
            "",
            "anyone: text; staff: widened",
        ],
        [
            "_views/names.yaml",
            "[name]",
            "[name, room]",
            "names: widened",
        ],
        ["_views/names.yaml", "public", "admin", "names: narrowed"],
        [
            "_content/staff/bo.yaml",
            "room: 2",
            "room: 2\ndesk: 4",
            "anyone: text",
        ],
    ]);
}

#[test]
fn a_moved_file_is_a_change_only_if_callers_can_tell() {
    let repository = Repository::new(LIBRARY);
    repository.git("mv prompts/closed prompts/private");
    repository.git("mv prompts/_partials/tone.md prompts/_partials/voice.md");
    repository.edit("review.yaml", "tone.md", "voice.md");
    assert_eq!(repository.changes(), "");
    repository.git("mv prompts/private prompts/open");
    assert_eq!(repository.changes(), "plan: widened");
    repository.git("mv prompts/open/plan.yaml prompts/open/scheme.yaml");
    assert_eq!(
        repository.changes(),
        "plan: breaking removed; scheme: widened added"
    );
}

#[test]
fn a_command_that_is_edited_and_moved_to_an_open_folder_widens() {
    let repository = Repository::new(&[
        (
            "cuedeck.yaml",
            "rules: [{path: 'open/**', access: public}]\n",
        ),
        ("closed/plan.md", "---\ndescription: A plan\n---\nGrow.\n"),
    ]);
    repository.git("mv prompts/closed prompts/open");
    repository.edit("open/plan.md", "Grow", "Shrink");
    assert_eq!(
        repository.changes(),
        "closed-plan: breaking removed; open-plan: widened added"
    );
}

#[test]
fn publishing_a_disabled_prompt_widens_and_adding_one_does_not() {
    let repository = Repository::new(&[("a.yaml", "access: public\nenabled: false\nbody: a\n")]);
    repository.edit("a.yaml", "enabled: false\n", "");
    repository.write("prompts/b.yaml", "access: public\nbody: b\n");
    assert_eq!(repository.changes(), "a: widened added; b: added");
}

#[test]
fn the_clock_and_random_numbers_are_the_same_on_both_sides() {
    let body = "syntax: twig\nbody: \"{{ 'now'|date('U.u') }} {{ random() }}{# one #}\"\n";
    let repository = Repository::new(&[("now.yaml", body)]);
    repository.edit("now.yaml", "one", "two");
    assert_eq!(repository.changes(), "");
}

#[test]
fn an_asset_with_other_bytes_is_a_change() {
    let prompt = "messages: [{role: user, content: [{type: image, file: dot.png}]}]\n";
    let repository = Repository::new(&[("look.yaml", prompt), ("_assets/dot.png", "one")]);
    repository.edit("_assets/dot.png", "one", "two");
    assert_eq!(repository.changes(), "look: text");
}

#[test]
fn a_rename_with_an_alias_breaks_only_what_else_changed() {
    let repository = Repository::new(&[("old.yaml", "access: authenticated\nbody: a\n")]);
    repository.git("mv prompts/old.yaml prompts/new.yaml");
    repository.edit("new.yaml", "body:", "aliases: [old]\nbody:");
    assert_eq!(repository.changes(), "new: added; old: removed");
    repository.edit("new.yaml", "authenticated", "admin");
    assert_eq!(
        repository.changes(),
        "new: added; old: breaking narrowed removed"
    );
    repository.commit();
    repository.edit("new.yaml", "[old]", "[older]");
    assert_eq!(repository.changes(), "old: breaking removed; older: added");
}

#[test]
fn a_skills_files_and_front_matter_are_compared() {
    let skill =
        "---\nname: pdf\ndescription: Read a PDF.\nmetadata: {access: public}\n---\nRead it.\n";
    let rules = "rules: [{path: pdf/notes.md, access: admin}]\n";
    let repository = Repository::new(&[
        ("cuedeck.yaml", rules),
        ("pdf/SKILL.md", skill),
        ("pdf/notes.md", "Mind the margins.\n"),
        ("pdf/evals/case.md", "Never served.\n"),
    ]);
    for [path, old, new, expected] in [
        ["pdf/notes.md", "margins", "fonts", "pdf: text"],
        [
            "pdf/SKILL.md",
            "metadata:",
            "allowed-tools: Bash\nmetadata:",
            "pdf: text",
        ],
        ["pdf/SKILL.md", "metadata:", "# A comment\nmetadata:", ""],
        ["pdf/evals/case.md", "Never", "Not", ""],
        ["cuedeck.yaml", rules, "rules: []\n", "pdf: widened"],
    ] {
        repository.edit(path, old, new);
        assert_eq!(repository.changes(), expected, "{path}: {new}");
        repository.git("checkout .");
    }
}
