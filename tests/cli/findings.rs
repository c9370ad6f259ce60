//! Each finding of `cuedeck check`: a library that has it, and a snapshot of what is said.

use crate::folder::Folder;

macro_rules! findings {
    ($($name:ident $(with $flags:literal)?: $($path:literal => $text:expr),+;)*) => {$(
        #[test]
        fn $name() {
            let run = Folder::new(&[$(($path, $text)),+]).run(concat!("check --strict ", $($flags)?));
            assert_eq!(run.code, i32::from(!run.out.contains(" 0 errors, 0 warnings")));
            insta::assert_snapshot!(run.out.replace('\\', "/"));
        }
    )*};
}

const TURNS: &str = "description: d
arguments: [{name: a, required: true}, {name: b, choices: [x]}]
messages:
  - {role: user, content: ['{{ args.a }}', '{{ args.b }}']}
  - {role: assistant, content: {type: image, mimeType: image/png, data: AAAA}}
";

findings! {
    unreadable: "p.yaml" => "body: a\0b";
    syntax: "p.yaml" => "description: d\nbody: {{ args.a }} b\n", "q.json" => "{\"body\": \"x\",\n}", "r.md" => "---\naccess: admin\ntext";
    typing_slips: "a.yaml" => "description: d\naccess:\u{a0}public\nbody: x\n", "b.yaml" => "```yaml\nbody: x\n```\n",
        "c.yaml" => "arguments:\n\t- name: a\nbody: x\n", "d.json" => "{\n// why\n\"body\": \"x\"}", "e.yaml" => "description: Review: fast\nbody: x\n";
    limit: "p.yaml" => &format!("body: x\nx-deep: {}{}", "[".repeat(70), "]".repeat(70));
    unknown_key: "p.yaml" => "descripton: d\narguments:\n  - {name: a, requierd: true}\nbody: x\n", "cuedeck.yaml" => "colour: red\n";
    bad_value: "p.yaml" => "access: pubilc\nenabled: maybe\nbody: x\n",
        "q.yaml" => "description: d\narguments: [{name: n, type: integer, default: many}]\nbody: '{{ args.n }}'\n";
    bad_name: "p.yaml" => "name: Draft Post\nbody: x\n";
    duplicate_name: "a.yaml" => "description: d\nbody: x\n", "b.yaml" => "description: d\nname: a\nbody: x\n";
    template: "p.yaml" => "description: d\nbody: |\n  Fine.\n  Café {{ 1 + }}\n";
    template_in_a_partial: "p.yaml" => "description: d\nbody: \"{% include 'a.jinja' %}\"\n",
        "q.yaml" => "description: d\nbody: \"{% include 'a.jinja' %}\"\n", "_partials/a.jinja" => "Fine.\n{% if %}\n";
    needs_twig: "p.yaml" => "description: d\nbody: |\n  {% for n in 1..3 %}{{ n }}{% endfor %}\n";
    unknown_call: "p.yaml" => "description: d\nbody: |\n  {% if false %}\n  {{ 'a' | uper }} {{ 1 is od }} {{ cms.objekt('a', 'b') }} {{ args.a }}\n  {% endif %}\n";
    unknown_call_in_twig: "p.yaml" => "description: d\nsyntax: twig\nbody: |\n  {{ false ? 'a'|uper }} {{ 1 is od ? cms.objekt('a', 'b') }} {{ args.a ?? 1 }}\n";
    certain_faults: "p.yaml" => "description: d
arguments: [{name: a}]
body: |
  {{ args.a in [1, 2] }} {{ args.a|slice(0, 3) }}
  {{ args.a.strip() }} {{ cms.collection.object('blog') }}
", "q.yaml" => "description: d\nsyntax: twig\nbody: '{{ cms.config() }} {{ cms.view.list(1) }}'\n";
    certain_faults_in_a_partial: "p.yaml" => "description: d\narguments: [{name: a}]\nbody: \"{% include 'a.jinja' %}\"\n",
        "fine.yaml" => "description: d\narguments: [{name: a, type: integer}]\nbody: \"{% include 'a.jinja' %}\"\n",
        "_partials/a.jinja" => "{{ args.a > 3 }}\n{{ 'b'.upper() }}\n";
    method_of_args: "p.yaml" => "description: d\narguments: [{name: a}]\nbody: '{{ args.get(\"a\") }}'\n",
        "q.yaml" => "description: d\nsyntax: twig\narguments: [{name: a}]\nbody: '{{ args.get(\"a\") }}'\n";
    unknown_variable: "p.yaml" => "description: d\narguments: [{name: topic}]\nbody: Hi {{ topic }} {{ arg.topic }} {{ args.topic }} {{ season }}\n",
        "q.yaml" => "description: d\nsyntax: twig\narguments: [{name: a}]\nbody: '{% macro m() %}{{ args.a }}{% endmacro %}{{ a }}'\n";
    unknown_variable_and_partials: "p.yaml" => "description: d\nbody: \"{% for row in [1] %}{% include 'a' %}{% endfor %}{{ inner }}\"\n",
        "q.yaml" => "description: d\nbody: \"{% from 'b' import mark %}{{ mark }}{% include 'a' %}\"\n",
        "given.yaml" => "description: d\nsyntax: twig\nbody: \"{{ include('a', {'row': 1}) }}\"\n",
        "computed.yaml" => "description: d\nsyntax: twig\nbody: \"{% include 'a' with cms.config('all') %}\"\n",
        "_partials/a" => "{% set inner = 1 %}{{ row }}{% if extra %}{{ extra }}{% endif %}", "_partials/b" => "{% set mark = 1 %}";
    missing_partial: "p.yaml" => "description: d\nbody: \"{% include 'stile.jinja' %}\"\n", "_partials/style.jinja" => "x";
    partial_without_its_extension: "p.yaml" => "description: d\nbody: \"{% include 'house_style' %}{% include '_partials/tone.md' %}\"\n",
        "_partials/house_style.jinja" => "x", "_partials/tone.md" => "x";
    optional_arguments_of_a_partial: "p.yaml" => "description: d\nbody: \"{% include 'a' %}\"\n",
        "_partials/a" => "{% if not args.tone %}x{% elif true and args.mood == 'a' %}y{% endif %}";
    persona_tests: "p.yaml" => "description: d\nbody: \"{% if persona != 'pubic' %}x{% endif %}\"\n",
        "q.yaml" => "description: d\nbody: \"{% include 'a' %}\"\n", "_partials/a" => "{{ persona == 'guest' }}",
        "r.md" => "Hi {% if persona == 'admin' %}x{% endif %}";
    fields_that_no_row_has: "p.yaml" => "description: d\nbody: \"{% for row in cms.view.get('v') %}{{ row.owner }} {{ row.ownr }} {{ row.pay }}{% endfor %}\"\n",
        "_content/c/_collection.yaml" => "access: admin\n", "_content/c/a.yaml" => "{owner: O, pay: 1}", "_views/v.yaml" => "collection: c\nfields: [owner]\n";
    missing_asset: "p.yaml" => "description: d\nmessages:\n  - role: user\n    content: {type: image, file: log.png}\n", "_assets/logo.png" => "x";
    failed_example: "p.yaml" => "description: d
access: authenticated
arguments: [{name: a, required: true}]
body: Hello {{ args.a }}
examples:
  - {name: wrong, args: {a: world}, expect: {contains: [Goodbye], not_contains: [world]}}
  - {name: closed, as: public, args: {a: world}}
  - {args: {a: world}, expect: {error: required}}
  - {name: fine, groups: [any], expect: {error: required}}
";
    argument_name: "p.yaml" => "description: d\narguments: [{name: postId}]\nbody: '{{ args.postId }}'\n";
    undeclared_and_unused_arguments: "p.yaml" => "description: d\narguments:\n  - name: title\nbody: |\n  About {{ args.titel }}\n",
        "q.yaml" => "description: d\nsyntax: twig\narguments: [{name: a}]\nbody: \"{% include 'a.twig' %}\"\n",
        "_partials/a.twig" => "{{ args.a }} {{ args.b }} {{ args.c ?? 'fine' }}";
    unmatched_placeholder: "p.yml" => "id: p\ndescription: d\nmessages:\n  - role: user\n    content:\n      - {type: text, text: 'About {{ topic }}'}\n";
    default_not_a_choice: "p.yaml" => "description: d\narguments: [{name: a, choices: [formal], default: Formal}]\nbody: '{{ args.a }}'\n";
    unbound_provider: "p.yaml" => "description: d\narguments: [{name: a, choices_from: {provider: ids}}]\nbody: '{{ args.a }}'\n";
    missing_description: "p.yaml" => "body: x\n";
    missing_target_and_content: "p.yaml" => "description: d\ntarget: blgo\nbody: \"{{ cms.collection('blogs') }}{{ cms.view.get('top') }}\"\n",
        "_content/blog/_collection.yaml" => "access: public\n", "_views/v.yaml" => "collection: news\n", "cuedeck.yaml" => "groups: {a: [blog, bolg]}\n";
    closed_content: "p.yaml" => "description: d\naccess: public\nbody: \"{{ cms.collection('ledger') }}\"\n",
        "knows.yaml" => "description: d\naccess: public\nbody: \"{% if persona == 'admin' %}{{ cms.collection('ledger') }}{% endif %}\"\n",
        "_content/ledger/a.yaml" => "a: b\n", "_views/v.yaml" => "collection: ledger\n";
    misnamed_fields: "p.yaml" => "description: d\narguments: [{name: a, choices_from: {collection: c, field: titel}}]\nbody: '{{ args.a }}'\n",
        "_content/c/_collection.yaml" => "hidden_fields: [note, status, planned]\n", "_content/c/a.yaml" => "{title: T, notes: N, status: S}",
        "_views/v.yaml" => "collection: c\nwhere: {status: {notEqual: private}, archived: false}\n";
    ungranted_collection: "p.md" => "x", "_content/briefs/_collection.yaml" => "access: authenticated\n";
    unused_rule: "shared/a/p.md" => "x", "cuedeck.yaml" => "rules:\n  - {path: shared/*, access: public}\n";
    shared_id: "p.md" => "x", "_content/top/_collection.yaml" => "access: admin\n", "_views/top.yaml" => "collection: top\n";
    public_secret: "p.yaml" => "description: d\naccess: public\nbody: |\n  Sign in with password: tr0ub4dor3\n",
        "closed.yaml" => "description: d\nbody: |\n  Sign in with password: tr0ub4dor3\n";
    directive: "p.md" => "Sum up.\n\n!`git log`\n";
    silenced: "p.yaml" => "allow: [missing-description, unused-argument]\narguments: [{name: a}]\nbody: x\n";
    skipped with "--skipped": "p.md" => "x", "README.md" => "x", "other.json" => "{}";
    clients with "--client claude-code --client vscode --client gemini --client zed --client opencode --client goose --client cline --client codex":
        "p.yaml" => TURNS;
}

#[test]
fn a_secret_is_masked_in_every_finding() {
    let prompt = "access: public
body: 'password: tr0ub4dor3xyz for {{ args.who }}'
examples: [{expect: {contains: [absent], not_contains: [tr0ub4dor3xyz]}}]
";
    let folder = Folder::new(&[("p.yaml", prompt)]);
    for command in ["check", "check --json"] {
        let out = folder.run(command).out;
        assert!(
            out.contains("undeclared-argument") && out.contains("tr0u***"),
            "{out}"
        );
        assert!(!out.contains("dor3xyz"), "{out}");
    }
}

#[cfg(unix)]
#[test]
fn outside_link() {
    let folder = Folder::new(&[("p.md", "x"), ("../far.md", "x")]);
    std::os::unix::fs::symlink("../far.md", folder.path("prompts/far.md")).expect("a link");
    insta::assert_snapshot!(folder.run("check").ok());
}

#[test]
fn json_has_the_same_findings_and_only_strict_fails_on_a_warning() {
    let folder = Folder::new(&[("sub/p.yaml", "description: d\nbody: |\n  é {{ args.a }}\n")]);
    let run = folder.run("check --json");
    let found = &run.json()["diagnostics"][0];
    let place = serde_json::json!([
        found["line"],
        found["column"],
        found["severity"],
        found["code"]
    ]);
    assert_eq!(
        place,
        serde_json::json!([3, 13, "warning", "undeclared-argument"])
    );
    assert_eq!((run.code, folder.run("check --json --strict").code), (0, 1));
}
