//! What is found without a render, and what must be left alone.

use serde_json::json;

use super::Case;
use crate::prompt::Syntax::{self, Jinja, Twig};
use crate::template::{ErrorKind, Template};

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
    let template = case(syntax).compile(source).expect("it compiles");
    let reads = template.analysis().undefined.iter();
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

fn parse(syntax: Syntax, source: &str) -> Template {
    Template::new(syntax, source, &[])
}

/// The arguments that are read by name, and `*` if any may be read.
fn arguments(syntax: Syntax, source: &str) -> String {
    let template = parse(syntax, source);
    let names = template.analysis().arguments.keys().map(String::as_str);
    let any = template.analysis().reads_any_argument.then_some("*");
    names.chain(any).collect::<Vec<_>>().join(" ")
}

#[test]
fn arguments_are_found_however_they_are_written() {
    let source = "{{ args.a ~ args['b'] ~ \"#{args.c}\" ~ x.args.no }}{# args.no #} args.no";
    assert_eq!(arguments(Twig, source), "a b c");
    assert_eq!(arguments(Jinja, "{{ args['a' ~ b] }}"), "*");
    assert_eq!(
        arguments(Jinja, "{% for args in x %}{{ args.no }}{% endfor %}"),
        "*"
    );
    assert_eq!(
        arguments(Twig, "{{ a has some (args, key) => args.no }}"),
        "*"
    );
    assert_eq!(arguments(Syntax::Placeholders, "{{ a }}"), "a");
    assert_eq!(arguments(Jinja, "{{ args.a }} {% if args.b"), "a b");
}

#[test]
fn it_is_known_how_an_argument_is_used() {
    for syntax in [Jinja, Twig] {
        let source = "{{ args.a }}{{ args.b|upper }}{% if not args.c %}{{ args.c }}{% endif %}\
            {% if 1 == 2 or 'x' in args.d %}{% endif %}{{ args.e|default(args.f) }}";
        let template = parse(syntax, source);
        let (mut printed, mut optional) = (String::new(), String::new());
        for (name, used) in &template.analysis().arguments {
            assert_eq!(&source[used.range.clone()], name);
            printed.extend(used.is_only_printed.then_some(name.as_str()));
            optional.extend(used.is_optional.then_some(name.as_str()));
        }
        assert_eq!((&*printed, &*optional), ("a", "cde"));
    }
}

/// The unknown filters, tests, functions and `cms` calls, in source order.
pub fn unknown(syntax: Syntax, source: &str) -> Vec<&str> {
    let template = parse(syntax, source);
    let conditional = template.analysis().conditional_errors.iter();
    let errors = conditional
        .map(|it| &it.error)
        .chain(&template.analysis().errors);
    let unknown = errors.filter(|error| error.kind == ErrorKind::UnknownName);
    let mut ranges: Vec<_> = unknown.filter_map(|error| error.range.clone()).collect();
    ranges.sort_by_key(|range| range.start);
    ranges.into_iter().map(|range| &source[range]).collect()
}

#[test]
fn unknown_names_are_found_on_any_branch() {
    let source = "{% if false and not (a is od) %}{{ a|date|uper }}{{ nope() }}\
        {{ cms.collection.objets('x') }}{{ cms.env.x }}{% endif %}";
    for syntax in [Jinja, Twig] {
        assert_eq!(
            unknown(syntax, source),
            ["od", "uper", "nope", "cms.collection.objets"]
        );
    }
}

#[test]
fn only_macros_in_reach_can_be_called() {
    let twig =
        "{% macro own() %}{% endmacro %}{% from 'a' import b as c %}{{ own() ~ c() ~ max(1) }}";
    assert_eq!(unknown(Twig, twig), ["own"]);
    let jinja = "{% from 'a' import b %}{% set c = b %}{% call(row) d(e) %}{{ b() ~ c() ~ row() ~ e() }}{% endcall %}";
    assert_eq!(unknown(Jinja, jinja), ["d", "e"]);
}

#[test]
fn filters_and_tests_given_as_strings_are_checked() {
    let source = "{{ a|map('uper')|select('od')|selectattr('b', 'equal', 1)|rejectattr('c', '==', 1)|map(attribute='d') }}";
    assert_eq!(unknown(Jinja, source), ["uper", "od", "equal"]);
}

#[test]
fn content_and_its_fields_are_named() {
    let source = "{{ cms.object('blog', 1).a }}{{ cms.view.get('x' ~ y).no }}\
        {% set rows = cms.view.get('top')|reverse %}{% for row in rows %}{{ row.b.no }}{% endfor %}\
        {{ (rows|first)['c'] ~ rows[0].d }}{% for row in rows|column('e') %}{{ row.no }}{% endfor %}";
    for syntax in [Jinja, Twig] {
        let template = parse(syntax, source);
        let content = template.analysis().content.iter();
        let content: Vec<_> = content.map(|(it, _)| (&*it.id, it.is_view)).collect();
        assert_eq!(content, [("blog", false), ("top", true)]);
        let fields = template.analysis().fields.iter();
        let fields: Vec<_> = fields
            .map(|it| format!("{}.{}", it.content.id, it.field))
            .collect();
        assert_eq!(fields, ["blog.a", "top.b", "top.c", "top.d"]);
    }
}

#[test]
fn a_templates_own_variables_are_not_the_callers() {
    let reads = parse(Jinja, "{% macro a(b) %}{{ 'c' ~ persona }}{% endmacro %}");
    assert!(reads.analysis().reads_caller);
    let own = parse(Twig, "{% set groups, cms = 1, 2 %}{{ groups ~ cms.no }}");
    assert!(!own.analysis().reads_caller && !own.analysis().reads_site);
}

#[test]
fn an_include_is_optional_however_that_is_written() {
    for (source, is_optional) in [
        ("{{ include('a', {b: [1, 2]}, true, true) }}", true),
        ("{{ include('a', ignore_missing=true) }}", true),
        (
            "{% include 'a' ignore missing %}{% import _self as m %}",
            true,
        ),
        ("{% include ['a', 'b'] %}", true),
        ("{{ include('a', {b: 1, c: 2}) ~ max(1, 2, 3, 4) }}", false),
        ("{% include 'a' with {b: missing} %}", false),
        ("{{ source('a') }}", false),
    ] {
        let template = parse(Twig, source);
        let include = &template.analysis().includes[0];
        assert_eq!(
            (&source[include.range.clone()], include.is_optional),
            ("a", is_optional),
            "{source}"
        );
        assert_eq!(template.analysis().computed_include, None);
    }
    assert!(
        parse(Twig, "{% include 'a' ~ b %}")
            .analysis()
            .computed_include
            .is_some()
    );
}

#[test]
fn another_languages_braces_are_not_taken_for_a_comment() {
    for (syntax, fix) in [(Jinja, "{% raw %}"), (Twig, "{% verbatim %}")] {
        case(syntax)
            .gives("a{#note#}b{# ${#x} #}c{#{{ x }}#}d{#- } -#}", "abcd")
            .fails("echo ${#items[@]}\necho ${name#}", fix, "{#items[@]}");
        case(syntax).fails("## Intro {#intro}\n{# note #}", "literal", "{#intro}");
        case(syntax).fails("echo ${#}", fix, "{#}");
    }
    case(Jinja).gives("{% raw %}${#a} ${b#}{% endraw %}", "${#a} ${b#}");
}

#[test]
fn a_list_repeated_by_a_small_constant_expression_is_within_the_limit() {
    for (count, length) in [
        ("80 // 2", 40),
        ("2 ** 3", 8),
        ("(9 / 2)|int", 4),
        ("9999999 - 9999990", 9),
    ] {
        case(Jinja).gives(
            &format!("{{{{ (['-'] * ({count}))|join }}}}"),
            &"-".repeat(length),
        );
    }
}

#[test]
fn an_include_on_its_own_line_stays_a_line() {
    for syntax in [Jinja, Twig] {
        case(syntax)
            .partials(&[("bare", "x"), ("ended", "x\n"), ("empty", "")])
            .gives("a\n{% include 'bare' %}\nb", "a\nx\nb")
            .gives(
                "a\n  {% include 'bare' ignore missing %}\n\nb",
                "a\n  x\n\nb",
            )
            .gives("a\n{% include 'ended' %}\nb", "a\nx\nb")
            .gives("a\n{% include 'empty' %}\nb", "a\nb")
            .gives("a\n{% include 'bare' -%}\nb", "a\nxb")
            .gives("a {% include 'bare' %} b", "a x b");
    }
}
