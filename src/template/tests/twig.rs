//! Compares with real Twig's recorded output, and tests what real Twig has no equivalent for.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;

use super::Case;
use crate::prompt::Syntax;
use crate::template::{ErrorKind, TemplateError};

/// A line from tests/twig/oracle.php.
#[derive(Deserialize)]
struct Answer {
    template: String,
    args: serde_json::Value,
    partials: BTreeMap<String, String>,
    /// `None` where Twig gave an error.
    output: Option<String>,
}

fn compared(lines: &str) -> impl Iterator<Item = (Answer, Result<String, TemplateError>)> {
    lines.lines().map(|line| {
        let answer: Answer = serde_json::from_str(line).expect("an answer on each line");
        let partials = answer
            .partials
            .iter()
            .map(|(name, text)| (&**name, &**text));
        let case = Case::new(Syntax::Twig).args(answer.args.clone());
        let ours = case
            .partials(&partials.collect::<Vec<_>>())
            .render(&answer.template);
        (answer, ours)
    })
}

/// The linter names an unknown call where the parser stops at one, and none in a text that runs.
fn check_uses(answer: &Answer, ours: &Result<String, TemplateError>) {
    let unknown = super::analysis::unknown(Syntax::Twig, &answer.template);
    match ours.as_ref().map_err(|error| error.kind) {
        Ok(_) => assert_eq!(unknown, [""; 0], "{}", answer.template),
        Err(ErrorKind::UnknownName) => assert!(!unknown.is_empty(), "{}", answer.template),
        Err(_) => {}
    }
}

#[test]
fn recorded_answers_of_real_twig_are_matched() {
    for (answer, ours) in compared(include_str!("../../../tests/twig/answers.jsonl")) {
        check_uses(&answer, &ours);
        assert_eq!(
            ours.as_ref().ok(),
            answer.output.as_ref(),
            "{}: {ours:?}",
            answer.template
        );
        assert!(
            ours.err().is_none_or(|error| error.range.is_some()),
            "{}",
            answer.template
        );
    }
}

#[test]
#[ignore = "tests/twig/differential.py runs it on fresh answers"]
fn no_answer_differs_silently() {
    let path = std::env::var("TWIG_ANSWERS").expect("TWIG_ANSWERS names the answers");
    let lines = std::fs::read_to_string(path).expect("the answers can be read");
    let (mut printed, mut failed, mut silent) = (0, 0, 0);
    let mut refused: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (answer, ours) in compared(&lines) {
        check_uses(&answer, &ours);
        match (ours, answer.output) {
            (Ok(ours), Some(twigs)) if ours == twigs => printed += 1,
            (Err(_), None) => failed += 1,
            (Err(error), Some(_)) => refused
                .entry(error.message)
                .or_default()
                .push(answer.template),
            (Ok(ours), twigs) => {
                println!(
                    "DIFFERS {:?}\n   ours {ours:?}\n   Twig {twigs:?}",
                    answer.template
                );
                silent += 1;
            }
        }
    }
    for (message, templates) in &refused {
        let shortest = templates.iter().min_by_key(|template| template.len());
        println!(
            "REFUSED {} times: {message}\n   as in {:?}",
            templates.len(),
            shortest.expect("one")
        );
    }
    let refused: usize = refused.values().map(Vec::len).sum();
    println!("same text {printed}, both an error {failed}, refused {refused}, different {silent}");
    assert_eq!(silent, 0);
}

fn twig() -> Case {
    Case::new(Syntax::Twig).args(json!({"id": "n9", "n": 5}))
}

#[test]
fn the_site_and_the_caller_are_in_sight_even_of_macros() {
    twig()
        .gives("{{ cms.collection.object('notes', args.id).title }}", "apples")
        .gives(
            "{% macro who() %}{{ persona }} {{ groups|join }} {{ cms.object('notes', 'n9').id }}{{ args.n }}{% endmacro %}{{ _self.who() }}",
            "authenticated editors n9",
        )
        .gives("{% with {} only %}{{ cms.view.list }} {{ cms.collections }}{% endwith %}", "Views Collections");
}

#[test]
fn total_cms_filters_query_objects() {
    let notes = "{% set notes = cms.collection.objects('notes') %}";
    for (source, expected) in [
        (
            "notes|filterCollection([{property: 'tags', operator: 'contains', value: 'sea'}])",
            "n10 n2",
        ),
        (
            "notes|filterCollection([{property: 'date', operator: 'not-past'}])",
            "n9",
        ),
        (
            "notes|filterCollection([{property: 'rank', operator: 'gt', value: args.no}])",
            "n10 n9 n2",
        ),
        (
            "notes|sortCollection([{property: 'id', natural: true, reverse: true}])",
            "n10 n9 n2",
        ),
        (
            "notes|sortCollection([{property: 'rank'}, {property: 'title'}])",
            "n2 n10 n9",
        ),
    ] {
        twig().gives(
            &format!("{notes}{{{{ {source}|column('id')|join(' ') }}}}"),
            expected,
        );
    }
    twig().gives(
        "{{ '2026-03-07'|dateFormat('j M') }}|{{ args.no|dateFormat('Y') }}",
        "7 Mar|",
    );
}

#[test]
fn dates_are_in_the_sites_zone() {
    let zone = jiff::tz::TimeZone::get("Asia/Tokyo").expect("a known zone");
    Case { zone, ..twig() }.gives(
        "{{ 0|date('H:i T') }} {{ '2026-01-01 09:00'|date('H', 'UTC') }}",
        "09:00 JST 00",
    );
}

#[test]
fn newer_syntax_has_its_documented_meaning() {
    for (expression, expected) in [
        ("'tides'|slice(length: 2, start: 1)", "id"),
        ("max(true ? args.n : 1, 2)", "5"),
        ("[0, ...[1, 2], ...3..4, 5]|json_encode", "[0,1,2,3,4,5]"),
        (
            "{a: 1, ...{a: 2, b: 3}, b: 4}|json_encode",
            r#"{"a":2,"b":4}"#,
        ),
        ("{7: 'a', ...{3: 'b'}}|json_encode", r#"{"7":"a","8":"b"}"#),
        (
            "[...{a: 1}, 2, ...args.no ?? []]|json_encode",
            r#"{"a":1,"0":2}"#,
        ),
        ("'%s-%s'|format(...['a', 'b']) ~ max(1, ...[9, 2])", "a-b9"),
        (
            "'tides'|slice(...[1, 2]) ~ cms.object(...['notes', 'n9']).id",
            "idn9",
        ),
        (
            "[1 xor 1, 1 xor 0, 1 xor 1 and 0, 1 or 1 xor 1]|json_encode",
            "[false,true,true,true]",
        ),
        ("{a: 1, b: 2, c: 3}|find((v, k) => k != 'a')", "2"),
        ("[1]|find(v => v > 1) is null", "1"),
        (
            "[[], [1], {a: 1}, {1: 1}, 'a']|map(v => v is sequence)|json_encode",
            "[true,true,false,false,false]",
        ),
        (
            "[[], {a: 1}, date(), 'a']|map(v => v is mapping)|json_encode",
            "[false,true,true,false]",
        ),
        ("'#' # it's }} ignored\n ~ \"#{1}\" # too\n", "#1"),
        ("(-2) ** 2 ~ ' ' ~ -2 ** 2", "4 -4"),
    ] {
        twig().gives(&format!("{{{{ {expression} }}}}"), expected);
    }
    twig().gives(
        "{% macro m(a, b) %}{{ b ~ a }}{% endmacro %}{{ _self.m(...[1, 2]) }}",
        "21",
    );
}

#[test]
fn random_picks_from_what_it_is_given() {
    twig().gives(
        "{{ random(['a']) }}{{ random('éé') }}{{ random(4, 4) }}{{ random(3) in 0..3 }}",
        "aé41",
    );
}

#[test]
fn what_is_unsupported_or_wrong_is_an_error_at_its_place() {
    let case = twig().partials(&[("bad.twig", "a {{ 1 + }}"), ("div.twig", "{{ 1 / 0 }}")]);
    for (source, words, place) in [
        (
            "é {% if false %}{{ a|uper }}{% endif %}",
            "did you mean `upper`",
            "uper",
        ),
        ("{{ a|tojson }}", "Jinja", "tojson"),
        ("{% if a %}{% elif b %}{% endif %}", "elseif", "elif"),
        ("{% for a in b if a %}{% endfor %}", "filter", "if"),
        ("{% for a in b %}{% endif %}", "`endfor`", "endif"),
        ("a\r\n{% if a %}", "no `endif`", "if"),
        ("{{ 'a }}", "never closed", "'"),
        ("{% extends 'a' %}", "not supported", "extends"),
        ("{{ [...args.n] }}", "a list or a map", "..."),
        ("{{ ...a }}", "before an item", "..."),
        ("{{ 'a'|slice(...[]) }}", "needs `start`", "slice"),
        ("{{ 'a'|slice(...{start: 1}) }}", "named arguments", "slice"),
        ("{{ a|map(...b) }}", "not supported", "map"),
        ("{{ 1 # one }}", "never closed", "{{"),
        ("{{ _context|keys }}", "not supported", "_context"),
        ("{{ a|map('strtoupper') }}", "arrow function", "map"),
        ("{{ a|trim(sid='left') }}", "no argument `sid`", "trim"),
        ("{{ constant('PHP_VERSION') }}", "not supported", "constant"),
        ("{{ 'a' matches '/a\\\\K/' }}", "not supported", "matches"),
        (
            "{{ date(0).diff(date(0, '+01:00')).h }}",
            "across zones",
            "diff",
        ),
        ("{{ 'a' * args.n }}", "a number", "'a' * args.n"),
        ("{{ date() }}", "format it", "date()"),
        (
            "{{ cms.colection('a') }}",
            "did you mean `cms.collection`",
            "colection",
        ),
        (
            "{% for a in [1] %}{{ loop|json_encode }}{% endfor %}",
            "attributes",
            "json_encode",
        ),
        (
            "{% include 'bat.twig' %}",
            "did you mean `bad.twig`",
            "bat.twig",
        ),
        (
            "{% include 'bad.twig' ignore missing %}",
            "expected a value",
            "}}",
        ),
        ("{{ include('div.twig') }}", "division by zero", "1 / 0"),
        ("{{ _self.nope() }}", "no macro", "nope"),
    ] {
        case.fails(source, words, place);
    }
}
