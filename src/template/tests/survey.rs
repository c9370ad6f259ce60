//! What is found without a render, and what must be left alone.

use serde_json::json;

use super::Case;
use crate::prompt::Syntax::{self, Jinja, Twig};
use crate::template::{ErrorKind, survey};

fn case(syntax: Syntax) -> Case {
    Case::new(syntax).args(json!({"a": "1", "n": 1}))
}

#[track_caller]
fn refuses(syntax: Syntax, expression: &str, words: &str, place: &str) {
    let source = format!("{{% if false %}}{{{{ {expression} }}}}{{% endif %}}");
    case(syntax).fails(&source, words, place);
}

#[test]
fn a_text_argument_is_no_number_on_any_branch() {
    for expression in [
        "args.a in [1, 2]",
        "args.a not in (1, 'all')",
        "args.a in range(3)",
        "args.a in {1: 'b'}",
        "args.a is in([1])",
        "args.a is not eq(1)",
        "args.n is gt(args.a)",
        "args.a is odd",
        "args.a * 2",
        "args['a'] // 2",
        "args.a % 2",
        "-args.a",
        "args.a|default(6) > 3",
        "(args.a or 6) + 1",
        "args.a|trim == args.n",
        "9 > args.a > groups",
        "groups|length < args.a",
        "range(args.a)",
        "args.a|round",
        "groups[:args.a]",
        "['b', 'c'][args.a]",
    ] {
        refuses(Jinja, expression, "the text argument `a`", "");
    }
    let kept = "{% set b = args.a %}{% if false %}{{ b > 1 }}{% endif %}";
    case(Jinja).fails(kept, "type: integer", "b > 1");
}

#[test]
fn text_that_only_a_render_shows_is_no_number_either() {
    for expression in [
        "b in [1, 2]",
        "b not in [1, 2]",
        "1 in [b]",
        "b is in([1])",
        "b is eq(1)",
        "b is lt(3)",
        "b is odd",
        "9 > b > 0",
        "[1, 2]|select('ne', b)",
    ] {
        let source = format!("{{% for b in [args.a] %}}{{{{ {expression} }}}}{{% endfor %}}");
        assert_eq!(case(Jinja).error(&source).kind, ErrorKind::NeedsTwig);
    }
}

#[test]
fn calls_that_must_fail_are_refused_with_their_fix() {
    for (expression, fix, place) in [
        ("args.a|replace({'a': 'b'})", "replace(old, new)", "replace"),
        ("args.a|slice(0, 3)", "[start:end]", "slice"),
        ("args.a|upper(1)", "too many", "upper"),
        ("args.a.strip()", "value|trim", "strip"),
        ("args.a.zfill(2)", "use a filter", "zfill"),
        ("', '.join(groups)", "list|join", "join"),
        ("cms.object('a', 'b').title.lower()", "value|lower", "lower"),
        ("args.get('a')", "`args.a`", "get"),
        ("args.items()", "map|items", "items"),
    ] {
        refuses(Jinja, expression, fix, place);
    }
    for syntax in [Jinja, Twig] {
        let few = "cms.collection.object('blog')";
        refuses(syntax, few, "object(collection, id)", "object");
        refuses(syntax, "cms.config(1, 2, 3)", "too many", "config");
    }
}

#[test]
fn what_works_is_not_refused() {
    let partials = [
        ("m", "{% macro title() %}t{% endmacro %}"),
        ("n", "{{ m.title() }}"),
    ];
    let case = case(Jinja).partials(&partials);
    for (source, expected) in [
        (
            "{{ args.a in ['1', 2, '2'] }} {{ args.n in [1] }} {{ 1 in args.a }}",
            "true true true",
        ),
        (
            "{{ args.a|int * 2 }} {{ args.a|string * 2 }} {{ '-' * args.n }}",
            "2 11 -",
        ),
        (
            "{{ args.a + 'b' }} {{ args.a|length > 0 }} {{ {'1': 'b'}[args.a] }}",
            "1b true b",
        ),
        ("{% set b = args.a %}{% set b = b|int %}{{ b > 0 }}", "true"),
        ("{% if args.a is number %}{{ args.a > 0 }}{% endif %}", ""),
        (
            "{% for args in [{'a': 2}] %}{{ args.a > 1 }}{% endfor %}",
            "true",
        ),
        (
            "{% import 'm' as m %}{{ m.title() }}{% include 'n' %}",
            "tt",
        ),
        (
            "{% set views = cms.view %}{{ views.get('a') is string }}",
            "true",
        ),
        ("{{ cms.object(*['notes', 'n9']).id }}", "n9"),
    ] {
        case.gives(source, expected);
    }
    let mut rule = Case::new(Jinja).args(json!({"rule": "="}));
    rule.arguments[0].default = Some("-".into());
    rule.gives("{{ args.rule * 3 }}", "===");
}

#[test]
fn what_a_partial_sets_stays_inside_it() {
    for syntax in [Jinja, Twig] {
        let case = case(syntax).partials(&[("p", "{% set b = 1 %}")]);
        case.gives("{% include 'p' %}[{{ b }}]", "[]");
    }
}

fn undefined(syntax: Syntax, source: &str) -> String {
    case(syntax).compile(source).expect("it compiles");
    let survey = survey(syntax, source, &[]);
    let reads = survey.free.iter().chain(&survey.sealed);
    let reads = reads.filter(|read| !survey.guarded.contains(&read.name));
    let names: Vec<&str> = reads.map(|read| &source[read.range.clone()]).collect();
    names.join(" ")
}

#[test]
fn variables_are_followed_through_every_binding() {
    for syntax in [Jinja, Twig] {
        for (source, names) in [
            ("{{ a.b ~ args.c ~ persona ~ groups[d] ~ cms.env }}", "a d"),
            (
                "{% for k, v in a %}{{ k ~ v ~ loop.index }}{% endfor %}{{ v }}",
                "a v",
            ),
            (
                "{% set a = 1 %}{% set b %}{{ c }}{% endset %}{{ a ~ b }}",
                "c",
            ),
            ("{% macro m(a, b=1) %}{{ a ~ b ~ c }}{% endmacro %}", "c"),
            (
                "{% import 'p' as p %}{% from 'p' import a as b %}{{ p.a() ~ b(c) }}",
                "c",
            ),
            (
                "{% if a.b is defined %}{{ a }}{% endif %}{{ b|default(c) }}",
                "c",
            ),
        ] {
            assert_eq!(undefined(syntax, source), names, "{source}");
        }
    }
    for (syntax, source, names) in [
        (
            Jinja,
            "{% with a = 1, b = a %}{{ b }}{% endwith %}{{ a }}",
            "a",
        ),
        (
            Jinja,
            "{% call(row) m(x=1) %}{{ row ~ caller }}{% endcall %}",
            "",
        ),
        (
            Twig,
            "{{ a|map((v, k) => v ~ k ~ b) ~ v ~ (c ?? 1) }}",
            "a b v",
        ),
        (Twig, "{% with {a: 1} %}{{ a ~ b }}{% endwith %}", "b"),
        (
            Twig,
            "{% with args %}{{ a }}{% endwith %}{{ {b: 1, c} }}",
            "c",
        ),
        (
            Twig,
            "{% macro m() %}{{ varargs ~ args.a }}{% endmacro %}{{ _self.m() }}",
            "args",
        ),
    ] {
        assert_eq!(undefined(syntax, source), names, "{source}");
    }
}
