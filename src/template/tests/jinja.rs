//! Where `jinja` differs from minijinja as it comes, and that the patched program still runs as it should.

use serde_json::json;

use super::Case;
use crate::prompt::Syntax;
use crate::template::ErrorKind;

fn jinja() -> Case {
    Case::new(Syntax::Jinja).args(json!({"t": "<b>{{ x }}</b>", "s": "5", "n": 5, "on": true}))
}

#[test]
fn what_is_missing_prints_nothing() {
    jinja()
        .gives("[{{ a.b.c }}{{ args.x.y }}{{ none }}]", "[]")
        .gives(
            "{% set p = cms.object('notes', 'n9') %}[{{ p.summary ~ p.summary|trim }}]",
            "[]",
        )
        .gives(
            "[{{ x|upper }}{{ x|date('Y') }}{{ x|join(',') }}{{ x|striptags }}]",
            "[]",
        )
        .gives("{{ x|length }}{% for a in x %}a{% endfor %}", "0");
}

#[test]
fn booleans_print_in_lower_case() {
    jinja().gives(
        "{{ args.on }} {{ 1 > args.n }} {{ 'is ' ~ args.on }} {{ [true, none, 2]|join('/') }}",
        "true false is true true//2",
    );
}

#[test]
fn values_are_neither_escaped_nor_read_again() {
    jinja().gives("{{ args.t }}", "<b>{{ x }}</b>");
}

#[test]
fn block_tags_take_their_newline_and_the_last_one_stays() {
    jinja().gives("a\n{% if true %}\nb\n{% endif %}\n{{ 'c' }}\n", "a\nb\nc\n");
}

#[test]
fn patched_operators_keep_their_meaning() {
    jinja()
        .gives("{% set n = args.n %}{{ [n < 5, n <= 5, n > 4, n >= 6, n == 5.0, n != 5]|join(' ') }}", "false true true false true false")
        .gives("{% set n = args.n %}{{ 1 < n < 9 }} {{ n in [n] }} {{ n not in (n, 1) }} {{ n == 'a' }}", "true true false false")
        .gives("{% set l = [args.n, 2] + [3] %}{{ l[1:] }} {{ l * 2 }} {{ {'a': l}['a'][-1] }}", "[2, 3] [5, 2, 3, 5, 2, 3] 3")
        .gives("{% set ns = namespace(sum=0) %}{% for i in range(5) if i is odd %}{% set ns.sum = ns.sum + i %}{% endfor %}{{ ns.sum }}", "4")
        .gives("{% for i in [1, 1, 2, 3] %}{% if i == 3 %}{% break %}{% endif %}{{ loop.changed(i) }} {% endfor %}", "true false true ")
        .gives("{% for i in [[1, [2]], 3] recursive %}{{ loop(i) if i is iterable else i }}{% endfor %}", "123")
        .gives("{{ {'env': 1, 'list': args.n}.list }} {{ dict(a=args.n)|tojson }}", "5 {\"a\": 5}");
}

#[test]
fn minijinjas_filters_work_on_objects() {
    let notes = "{% set notes = cms.collection('notes') %}";
    for (source, expected) in [
        (
            "{{ notes|selectattr('rank', 'eq', 2)|map(attribute='title')|map('upper')|join(', ') }}",
            "TIDES, MOSS",
        ),
        (
            "{{ notes|sort(attribute='title')|join('/', attribute='id') }}",
            "n9/n2/n10",
        ),
        (
            "{% for rank, rows in notes[::2]|groupby('rank') %}{{ rank }}:{{ rows|length }}{% endfor %}",
            "2:2",
        ),
        (
            "{% for key, _ in (notes|first)|items %}{{ key[0] }}{% endfor %}",
            "itrdtp",
        ),
        (
            "{{ '%s=%03d'|format('a', 7)|replace('a', 'b')|indent(2, true) }}",
            "  b=007",
        ),
    ] {
        jinja().gives(&format!("{notes}{source}"), expected);
    }
}

#[test]
fn partials_see_their_includers_variables_and_export_macros() {
    jinja()
        .partials(&[
            ("a/style.jinja", "{{ args.n }}{{ local }}{{ persona }}{{ groups|join }}"),
            ("m.jinja", "unseen{% set mark = '*' %}{% macro item(x) %}{{ mark }}{{ x }}{{ caller() if caller }}{% endmacro %}"),
        ])
        .gives("{% set local = '-' %}{% include 'a/' ~ 'style.jinja' %}", "5-authenticatededitors")
        .gives("{% include ['no', 'a/style.jinja'] %}{% include 'no' ignore missing %}", "5authenticatededitors")
        .gives("{% import 'm.jinja' as m %}{% call m.item(1) %}!{% endcall %}", "*1!")
        .gives("{% from 'm.jinja' import item, mark as m %}{{ item(2) }}{{ m }}{{ args.n }}", "*2*5")
        .gives("{% macro a() %}{% include 'a/style.jinja' %}{% endmacro %}{{ a()[0] }}", "5");
}

#[test]
fn errors_say_where_even_inside_a_partial() {
    let case = jinja().partials(&[
        ("bad.jinja", "a {{ 1 + }}"),
        ("div.jinja", "{{ args.n // 0 }}"),
    ]);
    case.fails(
        "é {% if a %}{{ a|uper }}{% endif %}",
        "did you mean `upper`",
        "uper",
    );
    case.fails(
        "{% include 'bat.jinja' %}",
        "did you mean `bad.jinja`",
        "bat.jinja",
    );
    case.fails(
        "{{ cms.colection('a') }}",
        "did you mean `cms.collection`",
        "colection",
    );
    case.fails("{% extends 'bad.jinja' %}", "not supported", "extends");
    case.fails(
        "{% for a in b %}{% with %}{% break %}{% endwith %}{% endfor %}",
        "cannot leave",
        "break",
    );
    let error = case.fails("{% include 'bad.jinja' %}", "unexpected", "}}");
    assert_eq!(error.partial.as_deref(), Some("bad.jinja"));
    let error = case.fails("{% include 'div.jinja' %}", "5 // 0", "// 0");
    assert_eq!(error.partial.as_deref(), Some("div.jinja"));
}

#[test]
fn a_syntax_error_marks_whole_characters() {
    for source in ["{{ 'a", "{{ 'é", "{{ ¶ }}", "{# é"] {
        let range = jinja().error(source).range.expect("a place");
        assert!(source.get(range).is_some(), "{source}");
    }
}

#[test]
fn twig_is_refused_with_its_fix() {
    for (source, fix, place) in [
        ("{% for i in 1..3 %}{% endfor %}", "range(", ".."),
        ("{% for i in a..b %}{% endfor %}", "range(", ".."),
        (
            "{% if args.s > 10 %}{% endif %}",
            "type: integer",
            "args.s > 10",
        ),
        ("{{ 5 == args.s }}", "type: integer", "args.s"),
        ("{{ args.s * 2 }}", "type: integer", "args.s"),
        (
            "{% set s = args.s|default(1) %}{{ s < args.n }}",
            "type: integer",
            "s < args.n",
        ),
        ("{{ a ?? 'b' }}", "default", "??"),
        ("{{ '?' ~ a ? 'b' : 'c' }}", "else", "?"),
        ("{% if a %}{% elseif b %}{% endif %}", "elif", "elseif"),
        ("{{ a|filter(x => x) }}", "select", "=>"),
        ("{{ a starts with 'b' }}", "startingwith", "starts with"),
        ("{{ a xor b }}", "!=", "xor"),
        ("{{ [...a] }}", "`+`", "..."),
        ("{{ a is empty }}", "not value", "empty"),
        ("{{ max(1, 2) }}", "|max", "max"),
        ("{% if TRUE %}{% endif %}", "lower case", "TRUE"),
        ("{{ _self.item() }}", "alone", "_self"),
        ("{{ loop.parent.loop.index }}", "outer loop", "parent"),
        ("{% for k, v in args %}{% endfor %}", "|items", "args"),
        ("{% for k, v in {'abc': 1} %}{% endfor %}", "|items", "k"),
        ("{% include 'a' only %}", "leave it out", "only"),
        ("{{ 1 b-and 3 }}", "bit operators", "b-and"),
        ("{{ 2.5|round(0, 'floor') }}", "round down", "round"),
        ("{{ a == null }}", "none", "null"),
        ("{{ {a: 1}|tojson }}", "quotes", "a"),
        ("{{ \"a #{b}\" }}", "`~`", "#{b}"),
        ("{{ args.t|slice(1, 3) }}", "[start:end]", "slice"),
        ("{{ ['a', 'b']|join(', ', ' and ') }}", "loop.last", "join"),
    ] {
        let error = jinja().fails(source, fix, place);
        assert_eq!(error.kind, ErrorKind::NeedsTwig, "{source}");
        assert!(error.hint.is_some_and(|hint| hint.contains("syntax: twig")));
    }
}

#[test]
fn only_the_jinja_folder_uses_the_unstable_api() {
    let source = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let unstable = ["minijinja", "machinery"].join("::");
    for entry in walkdir::WalkDir::new(&source).into_iter().flatten() {
        let text = std::fs::read_to_string(entry.path()).unwrap_or_default();
        let is_inside = entry.path().starts_with(source.join("template/jinja"));
        assert!(is_inside || !text.contains(&unstable), "{entry:?}");
    }
}
