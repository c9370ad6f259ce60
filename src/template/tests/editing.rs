//! Highlighting, uses and renaming.

use std::collections::BTreeSet;

use crate::prompt::Syntax::{self, Jinja, Twig};
use crate::template::{Token, UseKind, WordKind, highlight, rename_argument, uses, vocabulary};

fn coloured(syntax: Syntax, source: &str, token: Token) -> String {
    let spans = highlight(syntax, source).into_iter();
    let spans = spans.filter(|span| span.1 == token);
    spans
        .map(|(range, _)| &source[range])
        .collect::<Vec<_>>()
        .join(" ")
}

fn kinds(syntax: Syntax, source: &str) -> Vec<UseKind<'_>> {
    uses(syntax, source)
        .into_iter()
        .map(|found| found.kind)
        .collect()
}

#[test]
fn each_part_of_a_tag_gets_its_colour() {
    let source =
        "é{# c #}{%- if args.a is not same as(1.5) and with.x|e starts with \"a#{b}c\" ~%}";
    for (token, expected) in [
        (Token::Comment, "{# c #}"),
        (Token::Delimiter, "{%- ~%}"),
        (Token::Keyword, "if is not as and starts with"),
        (Token::Argument, "args a"),
        (Token::Variable, "with x b"),
        (Token::Function, "same e"),
        (Token::Number, "1.5"),
        (Token::String, "\"a#{ }c\""),
    ] {
        assert_eq!(coloured(Twig, source, token), expected);
    }
    assert_eq!(
        coloured(Syntax::Copilot, "a ${input:b} ${c}", Token::Argument),
        "${input:b}"
    );
}

#[test]
fn plain_blocks_and_nested_braces_are_not_misread() {
    let source = "{% raw %}{{ a }}{% endraw %}{{ {'b': {'c': d}} }} e";
    assert_eq!(coloured(Jinja, source, Token::Variable), "d");
    assert_eq!(coloured(Jinja, source, Token::Error), "");
}

#[test]
fn an_unclosed_tag_colours_only_its_own_line() {
    let source = "{{ args.\nplain words\n{{ b }}\n{% if 'open\nmore";
    assert_eq!(coloured(Jinja, source, Token::Error), "{{ {% '");
    assert_eq!(coloured(Jinja, source, Token::Variable), "b");
}

#[test]
fn arguments_are_found_however_they_are_written() {
    use UseKind::{AllArguments, Argument};
    let source = "{{ args.a ~ args['b'] ~ \"#{args.c}\" ~ x.args.no }}{# args.no #} args.no";
    assert_eq!(kinds(Twig, source), ["a", "b", "c"].map(Argument));
    assert_eq!(kinds(Jinja, "{{ args['a' ~ b] }}"), [AllArguments]);
    let source = "{% for args in x %}{{ args.no }}{% endfor %}";
    assert_eq!(kinds(Jinja, source), [AllArguments, AllArguments]);
    assert_eq!(kinds(Syntax::Placeholders, "{{ a }}"), [Argument("a")]);
}

#[test]
fn unknown_names_are_found_on_any_branch() {
    let source = "{% macro own() %}{% endmacro %}{% if false and not (a is od) %}\
        {{ own()|date|uper }}{{ nope() }}{{ cms.collection.objets('x') }}{{ cms.env.x }}{% endif %}";
    assert_eq!(
        unknown(Jinja, source),
        ["od", "uper", "nope", "cms.collection.objets"]
    );
}

#[test]
fn literal_collections_and_partials_are_named() {
    let source = "{{ cms.object('blog', 1) }}{{ cms.view.get('a' ~ b) }}\
        {% include 'a.twig' ignore missing %}{% include 'a' ~ b %}{% import _self as m %}";
    let cms = |path: &str, first| UseKind::Cms {
        path: path.into(),
        known: true,
        first,
    };
    let include = |name, optional| UseKind::Include { name, optional };
    assert_eq!(
        kinds(Twig, source),
        [
            cms("object", Some("blog")),
            cms("view.get", None),
            include(Some("a.twig"), true),
            include(None, false)
        ]
    );
}

#[test]
fn renaming_touches_only_the_argument() {
    let source = "a {{ args.a ~ args.ab ~ args[\"a\"] ~ 'args.a' ~ b.a }}";
    let renamed = "a {{ args.z ~ args.ab ~ args[\"z\"] ~ 'args.a' ~ b.a }}";
    assert_eq!(rename_argument(Jinja, source, "a", "z"), renamed);
    assert_eq!(
        rename_argument(Twig, "{{ args.a }}", "a", "x-y"),
        "{{ args['x-y'] }}"
    );
    assert_eq!(
        rename_argument(Syntax::Placeholders, "{{ a }} a", "a", "z"),
        "{{ z }} a"
    );
    assert_eq!(
        rename_argument(Syntax::Claude, "$a $ab $0", "a", "z"),
        "$z $ab $0"
    );
}

pub fn unknown(syntax: Syntax, source: &str) -> Vec<&str> {
    (uses(syntax, source).into_iter())
        .filter(|found| format!("{:?}", found.kind).contains("known: false"))
        .map(|found| &source[found.range])
        .collect()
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
fn a_texts_own_variables_are_not_the_callers() {
    use UseKind::{AllArguments, Argument, Caller};
    let source = "{% macro a(b) %}{{ 'c' ~ args.d ~ persona }}{% endmacro %}";
    assert_eq!(kinds(Jinja, source)[1..], [Argument("d"), Caller]);
    assert_eq!(
        kinds(Twig, "{% set groups, cms = 1, 2 %}{{ groups ~ cms.no }}"),
        []
    );
    assert_eq!(
        kinds(Twig, "{{ a has some (args, key) => args.no }}"),
        [AllArguments, AllArguments]
    );
}

#[test]
fn an_include_is_optional_however_that_is_written() {
    for (source, optional) in [
        ("{{ include('a', {b: [1, 2]}, true, true) }}", true),
        ("{{ include('a', ignore_missing=true) }}", true),
        (
            "{{ include('a', {b: 1, c: 2, d: 3}) ~ max(1, 2, 3, 4) }}",
            false,
        ),
        ("{% include 'a' with {b: missing} %}", false),
    ] {
        assert_eq!(
            kinds(Twig, source)[0],
            UseKind::Include {
                name: Some("a"),
                optional
            },
            "{source}"
        );
    }
}

#[test]
fn the_manual_lists_every_word() {
    let page = include_str!("../../../docs/templates.md");
    let of_kind = |syntax, kind| vocabulary(syntax).iter().filter(move |it| it.kind == kind);
    for (heading, kind) in [
        ("tags", WordKind::Tag),
        ("filters", WordKind::Filter),
        ("tests", WordKind::Test),
        ("functions", WordKind::Function),
    ] {
        let [jinja, twig] = [Jinja, Twig].map(|syntax| {
            let names = of_kind(syntax, kind).map(|word| word.name);
            let ends_a_tag = |name: &&str| kind == WordKind::Tag && name.starts_with("end");
            names
                .filter(|name| !ends_a_tag(name))
                .collect::<BTreeSet<_>>()
        });
        let cells = [&jinja & &twig, &jinja - &twig, &twig - &jinja].map(|names| {
            let quoted: Vec<_> = names.iter().map(|name| format!("`{name}`")).collect();
            quoted.join(", ")
        });
        let row = format!("| {heading} | {} |", cells.join(" | "));
        assert!(page.contains(&row), "{row}");
    }
    for word in of_kind(Twig, WordKind::Cms) {
        assert!(page.contains(&format!("`cms.{}", word.name)), "{word:?}");
    }
}
