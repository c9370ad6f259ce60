//! Each limit gives an error that names it, without overflowing a thread's usual stack, and large
//! ordinary templates still render.

use serde_json::json;

use super::Case;
use crate::prompt::Syntax::{self, Jinja, Twig};
use crate::template::{Effort, ErrorKind};

const BOTH: &[Syntax] = &[Jinja, Twig];

fn case(syntax: Syntax) -> Case {
    let deep = nested(
        "{% for a in [1] %}",
        "{% include 'deep' %}",
        "{% endfor %}",
        30,
    );
    Case::new(syntax)
        .args(json!({"t": "a b ab ba ".repeat(100_000)}))
        .partials(&[("self", "{% include 'self' %}"), ("deep", &deep)])
}

fn nested(open: &str, inside: &str, close: &str, times: usize) -> String {
    [&open.repeat(times), inside, &close.repeat(times)].concat()
}

fn printed(expression: &str) -> String {
    format!("{{{{ {expression} }}}}")
}

/// Sets `a` to `first`, and then to `next` again and again.
fn grown(first: &str, next: &str, times: usize) -> String {
    let set = |value| format!("{{% set a = {value} %}}");
    set(first) + &set(next).repeat(times)
}

#[track_caller]
fn refused(syntaxes: &[Syntax], source: &str, limit: &str) {
    for &syntax in syntaxes {
        let error = case(syntax).error(source);
        let is_named = error.kind == ErrorKind::Limit && error.message.contains(limit);
        assert!(is_named, "{syntax} {source:.100}: {error:?}");
    }
}

#[test]
fn nesting_is_bounded() {
    for source in [
        printed(&nested("(", "1", ")", 5000)),
        printed(&nested("[", "1", "]", 5000)),
        printed(&nested("{'a': ", "1", " }", 5000)),
        nested("{% if 1 %}", "", "{% endif %}", 5000),
        nested("{% for a in b %}", "", "{% endfor %}", 5000),
        nested("{% set a %}", "", "{% endset %}", 5000),
    ] {
        refused(BOTH, &source, "nesting limit of 32");
    }
    for (open, close) in [("\"#{", "}\""), ("a|map(a => ", ")")] {
        refused(
            &[Twig],
            &printed(&nested(open, "1", close, 5000)),
            "nesting limit",
        );
    }
}

#[test]
fn expressions_are_bounded() {
    let chain = |link| printed(&nested("", "a", link, 5000));
    for link in [
        " + 1", " ~ 1", " ** 1", ".a", "[0]", "|upper", " and a", " is odd",
    ] {
        refused(BOTH, &chain(link), "length limit of 200");
    }
    refused(
        BOTH,
        &printed(&nested("not ", "a", "", 5000)),
        "length limit",
    );
    refused(&[Twig], &chain(" ? a : a"), "length limit");
    refused(&[Twig], &chain(" ?? a"), "length limit");
    refused(&[Jinja], &chain(" if a else a"), "length limit");
    let branches = nested("", "{% if a %}", "{% elif a %}", 5000);
    refused(&[Jinja], &branches, "length limit");
}

#[test]
fn recursion_is_bounded() {
    for (syntaxes, source) in [
        (BOTH, "{% include 'self' %}"),
        (BOTH, "{% include 'deep' %}"),
        (
            &[Twig],
            "{% macro m() %}{{ _self.m() }}{% endmacro %}{{ _self.m() }}",
        ),
        (&[Jinja], "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}"),
        (
            &[Jinja],
            "{% for a in [1] recursive %}{{ loop([1]) }}{% endfor %}",
        ),
    ] {
        refused(syntaxes, source, "recursion limit of 24");
    }
}

#[test]
fn data_cannot_grow_deep() {
    for next in ["[a]", "{'k': a}"] {
        refused(BOTH, &grown("1", next, 200), "depth limit of 160");
    }
    refused(&[Jinja], &grown("1", "dict(a=a)", 200), "depth limit");
    refused(
        &[Twig],
        "{{ (1..200)|reduce((a, b) => [a]) }}",
        "depth limit",
    );
}

#[test]
fn text_is_bounded_before_it_is_built() {
    let deep_and_long = printed(&(nested("[", "range(99999)|list * 2", "]", 25) + "|pprint"));
    for (syntaxes, source) in [
        (BOTH, &*grown("'ab'", "a ~ a", 60)),
        (BOTH, &grown("'ab'", "[a, a]|join", 60)),
        (BOTH, "{% for i in range(1, 99) %}{{ args.t }}{% endfor %}"),
        (BOTH, "{{ range(1, 9999)|join(args.t) }}"),
        (BOTH, "{{ '%2000000000s'|format(1) }}"),
        (&[Twig], "{{ args.t|replace({'a': args.t}) }}"),
        (&[Jinja], "{{ args.t|replace('a', args.t) }}"),
        (&[Jinja], &grown("'ab'", "a + a", 60)),
        (&[Jinja], "{{ 'a' * 99999999 }}"),
        (&[Jinja], "{{ 'a\nb'|indent(9999999999) }}"),
        (&[Jinja], "{{ [[1]]|tojson(9999999999) }}"),
        (&[Jinja], "{{ range(9999)|tojson(indent=600000) }}"),
        (&[Jinja], "{{ [[1]]|tojson(none, indent=9999999999) }}"),
        (&[Jinja], &deep_and_long),
    ] {
        refused(syntaxes, source, "size limit of 16 MiB");
    }
}

#[test]
fn lists_are_bounded_before_they_are_built() {
    refused(BOTH, "{{ [1]|batch(9999999999, 0) }}", "work limit");
    refused(&[Twig], "{{ 1..9999999999 }}", "work limit");
    refused(&[Twig], "{{ range(0, 1, 0.0000000001) }}", "work limit");
    refused(&[Jinja], "{{ range(9999999999) }}", "limit of 100,000");
    refused(&[Jinja], "{{ [1]|slice(9999999999) }}", "work limit");
    let joined = grown("range(99999)|list", "a + b + b + b + b + b", 20);
    refused(
        &[Jinja],
        &format!("{{% set b = range(99999)|list %}}{joined}"),
        "work limit",
    );
}

#[test]
fn precision_is_bounded() {
    refused(&[Jinja], "{{ '%.70000e'|format(1.5) }}", "limit of 9,999");
    case(Twig).gives("{{ '%.70000f'|format(1.5)|length }}", "55");
}

#[test]
fn compiling_jinja_walks_no_long_list() {
    for expression in [
        "2 in [1] * 99999999",
        "2 in 9 ** 8 * (0 or [1])",
        "2 in [1] * 999 * (999 + 9)",
    ] {
        refused(
            &[Jinja],
            &printed(expression).repeat(99),
            "size limit of 4 MiB",
        );
    }
    case(Jinja).gives(
        "{% set a = [2] %}{{ [7000, 9000] * 2 }} {{ a[0] * 1.5 in [3] }} {{ [9999 * 9999]|first * 1.0 > 0 }}",
        "[7000, 9000, 7000, 9000] true true",
    );
}

#[test]
fn regular_expressions_are_bounded() {
    let test = |subject: &str, pattern: &str| printed(&format!("{subject} matches '/{pattern}/'"));
    let almost = format!("'{}!'", "a".repeat(60));
    case(Twig).gives(&test(&almost, "^(a+)+$"), "0");
    refused(&[Twig], &test(&almost, r"^(a|a)*\\1(?=b)$"), "limit");
    refused(&[Twig], &test("args.t", r"(.*)(.*)\\2\\1x"), "limit");
    refused(&[Twig], &test("'a'", &"a".repeat(5000)), "limit of 4096");
}

#[test]
fn work_is_bounded_across_a_whole_render() {
    let source = "{% for i in range(1, 9999) %}{% if 'zq' in args.t %}{% endif %}{% set a = args.t ~ i %}{% endfor %}";
    refused(BOTH, source, "work limit of 8 million");
}

/// The full budget takes seconds to spend in an unoptimised build, so these run out of the quick one.
#[test]
fn what_takes_time_is_charged_for() {
    let twice = |body: &str| format!("{{% set a = {body} %}}").repeat(2);
    for (syntaxes, source) in [
        (
            BOTH,
            "{% for i in range(1, 99) %}{% for j in range(1, 99) %}{% endfor %}{% endfor %}",
        ),
        (BOTH, &grown("[1]", "a|merge(a)", 60)),
        (BOTH, &grown("1", "[a, a]", 60)),
        (BOTH, &twice("args.t[999990:]")),
        (BOTH, &twice("{(args.t): 1}")),
        (BOTH, &twice("cms.collection('many')")),
        (&[Jinja], &twice("args.t[999990]")),
        (&[Jinja], &grown("[1]", "a + a", 15)),
        (
            &[Jinja],
            &(grown("[1]", "a + a", 10) + &"{{ a[-1] }}".repeat(200)),
        ),
        (&[Jinja], &(grown("[1] * 50", "[a]", 30) + "{{ a|pprint }}")),
        (
            &[Jinja],
            "{% for a in [1, 2] recursive %}{% if a is string %}{% break %}{% endif %}{{ loop(args.t) }}{% endfor %}",
        ),
        (
            &[Jinja],
            &"{% for a in args.t %}{% break %}{% endfor %}".repeat(2),
        ),
        (
            &[Jinja],
            "{% macro m(n) %}{{ m(n - 1) ~ m(n - 1) if n }}{% endmacro %}{{ m(18) }}",
        ),
        (
            &[Twig],
            "{% macro m(n) %}{{ n ? _self.m(n - 1) ~ _self.m(n - 1) }}{% endmacro %}{{ _self.m(18) }}",
        ),
    ] {
        for &syntax in syntaxes {
            let effort = Effort::Quick;
            let error = Case {
                effort,
                ..case(syntax)
            }
            .error(source);
            assert_eq!(
                error.kind,
                ErrorKind::NeedsFullEffort,
                "{syntax} {source:.100}"
            );
        }
    }
}

#[test]
fn large_ordinary_work_passes() {
    let line = format!("{}\n", "word ".repeat(15));
    for &syntax in BOTH {
        let case = case(syntax);
        let length = |source: &str| case.render(source).map(|text| text.len());
        assert_eq!(length("{{ args.t }}{{ args.t|upper|trim }}"), Ok(1_999_999));
        let body = format!("{{{{ 1 }}}}{line}").repeat(4000);
        assert_eq!(length(&body), Ok(4000 * (1 + line.len())));
        let objects = "{% for o in cms.collection('many') %}{{ o.date|date('M') }}{{ o.body[:9] }}{% endfor %}";
        assert_eq!(length(objects), Ok(120_000));
    }
    let collect = "{% set n = namespace(all=[]) %}{% for i in range(10000) %}{% set n.all = n.all + [i] %}{% endfor %}{{ n.all|length }}";
    case(Jinja).gives(collect, "10000");
}
