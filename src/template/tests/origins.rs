//! Where the pieces of a rendered text are found to come from.

use std::ops::Range;
use std::time::{Duration, Instant};

use serde_json::json;

use super::Case;
use crate::prompt::{Slot, Syntax};
use crate::template::{Budget, ContentSet, Origin, Piece, TemplateId, tags};

const PARTIALS: &[(&str, &str)] = &[
    ("voice", "Be {{ args.tone }}."),
    ("outer", "({% include 'voice' %})"),
    ("macros", "{% macro bold(it) %}*{{ it }}*{% endmacro %}"),
];

fn case(syntax: Syntax) -> Case {
    let args = json!({"who": "Adá", "tone": "warm", "n": 1, "none": null});
    Case::new(syntax).args(args).partials(PARTIALS)
}

/// The text with each piece that is not the prompt's own as `<source|text>`.
#[track_caller]
fn marked(case: &Case, source: &str) -> String {
    let (template, mut budget) = (
        case.compile(source).expect(source),
        Budget::new(case.effort),
    );
    let deadline = Instant::now() + Duration::from_secs(60);
    let traced = template.trace(Slot::default(), &case.scope(), &mut budget, deadline);
    let traced = traced.expect(source);
    assert_eq!(Ok(&traced.text), case.render(source).as_ref());
    let piece = |(range, piece): (Range<usize>, &Piece)| {
        let text = &traced.text[range];
        match (&piece.origin, &piece.places[0].template) {
            (Origin::Argument(name), _) => format!("<{name}|{text}>"),
            (Origin::Content(content), _) => {
                assert_eq!(content.set, ContentSet::Collection("notes".into()));
                let path: Vec<&str> = (content.object.iter().chain(&content.field))
                    .map(|it| &**it)
                    .collect();
                format!("<{}|{text}>", path.join("."))
            }
            (Origin::Template, TemplateId::Partial(name)) => format!("<{name}|{text}>"),
            (Origin::Template, TemplateId::Prompt(_)) => text.to_owned(),
        }
    };
    traced.ranges().map(piece).collect()
}

#[test]
fn values_keep_their_origin_through_expressions_loops_includes_and_macros() {
    let cases = [
        ("Hi {{ args.who }}!", "Hi <who|Adá>!"),
        ("{{ args['who']|upper }}", "<who|ADÁ>"),
        (
            "{{ 'Dear ' ~ args.who ~ ', ' ~ args.tone }}",
            "Dear <who|Adá>, <tone|warm>",
        ),
        ("{{ args.none|default('nobody') }}", "nobody"),
        ("{% if args.who %}{{ 'yes' }}{% endif %}", "yes"),
        ("{% set a = args.who|upper %}{{ 'x' }}{{ a }}", "x<who|ADÁ>"),
        ("{% set a = 'To ' ~ args.who %}{{ a }}", "To <who|Adá>"),
        (
            "{% set a %}To {{ args.who }} {% endset %}{{ a|trim|upper }}",
            "TO <who|ADÁ>",
        ),
        (
            "{{ args.n }}{% for i in [1, 2] %}{{ i }}{{ loop.index }}{% endfor %}",
            "<n|1>1122",
        ),
        (
            "{% for it in [args.who, 'x'] %}{{ it }}{% endfor %}",
            "<who|Adá>x",
        ),
        (
            "{% include 'outer' %}",
            "<outer|(><voice|Be ><tone|warm><voice|.><outer|)>",
        ),
        (
            "{% from 'macros' import bold %}{{ bold(args.who) }}",
            "<macros|*><who|Adá><macros|*>",
        ),
        (
            "{% import 'macros' as m %}{{ m.bold(args.who) ~ '!' }}",
            "<macros|*><who|Adá><macros|*>!",
        ),
        (
            "{{ cms.object('notes', 'n9').title|upper }}",
            "<n9.title|APPLES>",
        ),
        (
            "{{ (cms.collection.objects('notes')|first).title }}",
            "<n10.title|Tides>",
        ),
        ("{{ cms.collection.objects('notes')|length }}", "<|3>"),
        (
            "{% for note in cms.collection.objects('notes') %}{% for tag in note.tags %}{{ tag }},{% endfor %}{% endfor %}",
            "<n10.tags|sea>,<n2.tags|wood>,<n2.tags|sea>,",
        ),
    ];
    for syntax in [Syntax::Jinja, Syntax::Twig] {
        for (source, expected) in cases {
            assert_eq!(
                marked(&case(syntax), source),
                expected,
                "{syntax}: {source}"
            );
        }
    }
}

#[test]
fn each_syntax_traces_its_own_constructs() {
    use Syntax::*;
    for (syntax, source, expected) in [
        (
            Jinja,
            "{% filter upper %}a {% include 'voice' %}{% endfilter %}",
            "A <voice|BE ><tone|WARM><voice|.>",
        ),
        (
            Twig,
            "{% apply upper %}a {% include 'voice' %}{% endapply %}",
            "A <voice|BE ><tone|WARM><voice|.>",
        ),
        (
            Jinja,
            "{% macro m() %}[{{ caller() }}]{% endmacro %}{% call m() %}{{ args.who }}{% endcall %}",
            "[<who|Adá>]",
        ),
        (
            Jinja,
            "{% for n in cms.collection.objects('notes') if n.pinned %}{{ n.title }}{% endfor %}",
            "<n10.title|Tides>",
        ),
        (
            Twig,
            "{% set a = '' %}{% for i in 1..2 %}{% set a = a ~ '-' ~ args.who %}{% endfor %}{{ a }}",
            "-<who|Adá>-<who|Adá>",
        ),
        (Twig, "{{ source('voice') }}", "<voice|Be {{ args.tone }}.>"),
        (Placeholders, "Hi {{ who }}{{ none }}.", "Hi <who|Adá>."),
        (Copilot, "${input:who} ${input:none|x}", "<who|Adá> x"),
        (Literal, "{{ who }}", "{{ who }}"),
    ] {
        assert_eq!(
            marked(&case(syntax), source),
            expected,
            "{syntax}: {source}"
        );
    }
}

#[test]
fn typed_input_belongs_to_its_argument_wherever_the_tool_puts_it() {
    for syntax in [Syntax::Claude, Syntax::Skill, Syntax::Opencode] {
        let case = Case::new(syntax).args(json!({"arguments": "one two"}));
        let placed = marked(&case, " Fix $ARGUMENTS now");
        assert_eq!(placed, "Fix <arguments|one two> now");
        assert!(marked(&case, "Fix it").ends_with("<arguments|one two>"));
    }
}

#[test]
fn a_tag_controls_its_block_and_a_branch_its_own_part() {
    let source = "{% if a %}1{% set b = 2 %}{% else %}{{ c }}{% endif %}";
    let tags = tags(Syntax::Jinja, source).into_iter();
    let extents: Vec<&str> = tags.map(|tag| &source[tag.extent]).collect();
    assert_eq!(
        extents,
        [
            source,
            "{% set b = 2 %}",
            "{% else %}{{ c }}",
            "{{ c }}",
            source
        ]
    );
}
