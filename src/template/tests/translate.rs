//! Translation between syntaxes, on examples and on seeded random texts.

use fastrand::Rng;
use serde_json::json;

use super::Case;
use crate::prompt::Argument;
use crate::prompt::Syntax::{
    self, Claude, Copilot, Fabric, Gemini, Jinja, Literal, Placeholders, Twig,
};
use crate::template::translate;

fn declared() -> Vec<Argument> {
    let kinds = json!({"a": "", "sure": "", "n": 0, "on": true, "x-y": "", "arguments": "", "input": "", "args": ""});
    let mut arguments = Case::new(Jinja).args(kinds).arguments;
    arguments[1].required = true;
    arguments[2].kind = crate::prompt::ArgumentKind::Integer;
    arguments
}

fn random_args(rng: &mut Rng) -> serde_json::Value {
    let texts = ["0", "n9", "sea", "10", "1e1", " É{{ a }}\r\n"];
    let mut args = json!({"sure": rng.choice(texts)});
    for name in ["a", "x-y", "arguments", "input", "args"] {
        args[name] = json!(rng.choice(texts));
    }
    (args["n"], args["on"]) = (json!(rng.i64(-1..3)), json!(rng.bool()));
    let given = args.as_object_mut().expect("a map");
    given.retain(|name, _| name == "sure" || rng.bool());
    args
}

/// Whether `source` can be translated. If it can, asserts that both versions render the same.
fn renders_alike(from: Syntax, to: Syntax, source: &str, rng: &mut Rng) -> bool {
    let Ok(translated) = translate(from, to, source, &declared()) else {
        return false;
    };
    for _ in 0..6 {
        let args = random_args(rng);
        let case = |syntax| Case {
            args: args.clone(),
            arguments: declared(),
            ..Case::new(syntax)
        };
        let (Ok(before), after) = (case(from).render(source), case(to).render(&translated)) else {
            continue;
        };
        let fails_type_check = after
            .as_ref()
            .is_err_and(|error| error.message.contains("this_value"));
        assert!(
            fails_type_check || after.as_ref() == Ok(&before),
            "{source:?}\n{translated:?}\n{args}\n{before:?}\n{after:?}"
        );
    }
    true
}

/// Pieces of text that mean something in at least one syntax, some of them broken.
const FRAGMENTS: &str = "{¦}¦{{¦}}¦%}¦{%¦{#¦#{¦'¦\\¦\n¦\r\n¦ ¦é¦{{ a }}¦{{a}}¦{{ on }}¦{{input}}¦{{args}}¦$a¦$0¦$ARGUMENTS¦$x-y¦${input:a}¦${input:sure}¦{{ args.a }}¦{{- args['x-y'] }}¦{{ args.n }}¦{{ args.on }}¦{{ args.no }}¦{{ '{{ a }}' }}¦{# c #}¦${input:a|it's}¦${input:on|no}";
/// Those that insert values unchanged.
const SOURCES: [Syntax; 6] = [Literal, Placeholders, Copilot, Fabric, Jinja, Twig];

fn random_text(rng: &mut Rng, fragments: &str) -> String {
    let fragments: Vec<&str> = fragments.split('¦').collect();
    (0..rng.usize(..7))
        .map(|_| fragments[rng.usize(..fragments.len())])
        .collect()
}

#[test]
fn a_typed_line_is_translated_unless_it_must_be_split() {
    let jinja = |from, source, name| translate(from, Jinja, source, &[Argument::new(name)]).ok();
    let escaped = jinja(Claude, "\n\\$1 for $ARGUMENTS", "arguments");
    assert_eq!(escaped.as_deref(), Some("$1 for {{ args.arguments }}"));
    assert_eq!(jinja(Claude, "Take $1", "arguments"), None);
    let named = jinja(Claude, "$pot or $0", "pot");
    let expected = "{{ args.pot }} or {{ args.pot|default('$0') }}";
    assert_eq!(named.as_deref(), Some(expected));
    let gemini = jinja(Gemini, "<{{args}}>", "args");
    assert_eq!(gemini.as_deref(), Some("<{{ args.args }}>"));
}

#[test]
fn any_text_that_translates_renders_the_same() {
    let mut rng = Rng::with_seed(7);
    for from in SOURCES {
        for to in [Jinja, Twig, Placeholders] {
            for _ in 0..60 {
                let source = random_text(&mut rng, FRAGMENTS);
                let may_be_refused = matches!(from, Jinja | Twig) || to == Placeholders;
                let translated = renders_alike(from, to, &source, &mut rng);
                assert!(translated || may_be_refused, "{from} to {to}: {source:?}");
            }
        }
    }
}

#[test]
fn text_and_plain_arguments_always_translate() {
    let mut rng = Rng::with_seed(8);
    for from in SOURCES {
        let arguments = match from {
            Jinja | Twig => "{{ args.a }}¦{{- args['sure'] }}¦{{ args.n }}¦{{ 'x' }}¦{# c #}",
            Placeholders => "{{ a }}¦{{sure}}",
            Claude => "$ARGUMENTS $a ",
            Copilot => "${input:a}¦${input:sure}",
            Gemini => "{{args}}",
            Fabric => "{{input}}",
            _ => "$a",
        };
        // Some tools append their input when nothing prints it, so the text starts with an argument.
        let first = arguments.split('¦').next().unwrap_or_default();
        let fragments = format!("{arguments}¦word ¦}}¦'¦\n¦\r\n¦é");
        for to in [Jinja, Twig, Placeholders] {
            for _ in 0..30 {
                let source = format!("{first}{}", random_text(&mut rng, &fragments));
                assert!(
                    renders_alike(from, to, &source, &mut rng),
                    "{from} to {to}: {source:?}"
                );
            }
        }
    }
}

/// Fills `hole` with a random form. In a form, `V` stands for a value and `B` for a body.
fn random_jinja(rng: &mut Rng, hole: char, depth: usize) -> String {
    let forms = match (hole, depth) {
        ('V', 0) => {
            "args.a¦args.sure¦args.n¦args.on¦args.no¦'0'¦'sea'¦''¦2¦0¦true¦v¦v¦v.title¦v.tags¦v.pinned¦v.rank¦v.summary¦w¦loop.index¦loop.last¦groups¦persona¦['10', 'n9']¦cms.collection('notes')¦cms.object('notes', 'n9')"
        }
        ('V', _) => {
            "V¦V¦V¦V¦V¦(V or V)¦(V and V)¦(not V)¦(V ~ V)¦(V + V)¦(V - V)¦(V % 2)¦(V == V)¦(V != V)¦(V < V)¦(V in V)¦(V not in V)¦(V if V else V)¦(V if V)¦(V is defined)¦(V is odd)¦(V is startingwith(V))¦V|default(V)¦V|default(V, true)¦V|upper¦V|striptags¦V|length¦V|join(V)¦V|first¦V|last¦V|list¦(V)[1:2]¦[V, V]¦V|replace('0', V)¦V|number_format¦V|map(attribute='id')¦v.date|date('Y')¦V|sortCollection([{'property': 'id'}])¦(V).id"
        }
        (_, 0) => "{{ V }}¦\n¦ {¦\n\nx\r\n",
        _ => {
            "BB¦BB¦{{ V }}¦{% if V %}B{% endif %}¦{% if V -%}B{% elif V %}B{% else %}B{% endif %}¦{% set w = V %}B¦{% set v = V %}B¦{% for v in V %}B{% else %}B{% endfor %}¦{% for v in cms.collection('notes') if V %}B{% endfor %}"
        }
    };
    let forms: Vec<&str> = forms.split('¦').collect();
    let form = forms[rng.usize(..forms.len())];
    let fill = |c| match c {
        'V' if hole == 'B' => {
            let depth = rng.usize(..3);
            random_jinja(rng, c, depth)
        }
        'V' | 'B' => random_jinja(rng, c, depth - 1),
        _ => c.to_string(),
    };
    form.chars().map(fill).collect()
}

#[test]
fn jinja_that_becomes_twig_renders_the_same() {
    let mut rng = Rng::with_seed(11);
    let mut translated = 0;
    for round in 0..1500 {
        let body = random_jinja(&mut rng, 'B', round % 3);
        let source = format!(
            "{{% set w = args.a %}}{{% for v in cms.collection('notes') %}}{body}{{% endfor %}}"
        );
        let source = if round % 2 == 0 {
            source
        } else {
            format!("{{% set v = cms.object('notes', 'n9') %}}{body}")
        };
        translated += usize::from(renders_alike(Jinja, Twig, &source, &mut rng));
    }
    assert!(translated > 500, "{translated}");
}

#[test]
fn everyday_jinja_stays_readable_as_twig() {
    let source = "{% if args.a %}\nA {{ args.a|upper }}\n{% elif args.on %}\n{{ args.a|default('b') }}\n{% endif %}\n";
    let twig = "{% if args.a is not empty %}\nA {{ args.a|upper }}\n{% elseif args.on %}\n{{ args.a|default('b') }}\n{% endif %}\n";
    assert_eq!(
        translate(Jinja, Twig, source, &declared()).as_deref(),
        Ok(twig)
    );
    let content =
        "{% for v in cms.collection('notes') %}{{ v.pinned }}{{ v.tags|join('+') }} {% endfor %}";
    let twig = translate(Jinja, Twig, content, &[]).expect("it translates");
    Case::new(Twig).gives(&twig, "truesea  wood+sea ");
    let calls = "{{ cms.collection.get('c').label }}{{ cms.collection.objectUrl('c', 'a') }}";
    assert!(renders_alike(Jinja, Twig, calls, &mut Rng::with_seed(1)));
}

#[test]
fn what_has_no_equivalent_is_refused_at_its_position() {
    for (from, to, source, place) in [
        (Jinja, Twig, "a {{ args.a|trim }}", "trim"),
        (Jinja, Twig, "{% include 'a' %}", "include"),
        (Jinja, Placeholders, "{% if args.a %}b{% endif %}", "if"),
        (Twig, Jinja, "{{ args.on }}", "args.on"),
    ] {
        let error = translate(from, to, source, &declared()).expect_err(source);
        assert!(
            error
                .range
                .is_some_and(|range| source[range].contains(place)),
            "{source}"
        );
    }
    assert!(translate(Literal, Placeholders, "{{ a }}", &declared()).is_err());
    assert!(translate(Claude, Placeholders, "Review.", &declared()).is_err());
}
