//! Highlighting, completion and renaming.

use std::collections::BTreeSet;

use crate::prompt::Syntax::{self, Jinja, Twig};
use crate::template::{Token, WordKind, highlight, rename_argument, vocabulary};

fn coloured(syntax: Syntax, source: &str, token: Token) -> String {
    let spans = highlight(syntax, source).into_iter();
    let spans = spans.filter(|span| span.1 == token);
    spans
        .map(|(range, _)| &source[range])
        .collect::<Vec<_>>()
        .join(" ")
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
