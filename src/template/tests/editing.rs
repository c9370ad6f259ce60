//! Highlighting, uses and renaming.

use crate::prompt::Syntax::{self, Jinja, Twig};
use crate::template::{Token, UseKind, highlight, rename_argument, uses};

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
    let unknown: Vec<&str> = (uses(Jinja, source).into_iter())
        .filter(|found| format!("{:?}", found.kind).contains("known: false"))
        .map(|found| &source[found.range])
        .collect();
    assert_eq!(unknown, ["od", "uper", "nope", "cms.collection.objets"]);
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
