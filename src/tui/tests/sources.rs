//! The preview's sources: their colours, jumping to them, folding, and the text that they make up.

use ratatui::style::{Color, Modifier};

use super::*;
use crate::prompt::Syntax;
use crate::registry::Values;
use crate::template::{Effort, Origin, TemplateId};

const MIXED: &str = "\
arguments: [{name: who, default: Grace}]
body: |
  # Welcome
  Greet {{ args.who }} kindly.
  {% include 'voice.jinja' %}
  {% for post in cms.collection.objects('blog') %}
  - {{ post.title }}
  {% endfor %}
";

fn mixed() -> Bench {
    let mut bench = Bench::with(&[
        ("mixed.yaml", MIXED),
        ("_partials/voice.jinja", "Stay brief.\n"),
        (
            "_content/blog/light.yaml",
            "date: 2020-01-01\ntitle: Summer light\n",
        ),
        ("_content/blog/rain.yaml", "title: Autumn rain\n"),
    ]);
    bench.open("mixed");
    bench
}

impl Bench {
    fn is_lit(&self, text: &str) -> bool {
        self.style_of(text)
            .add_modifier
            .contains(Modifier::REVERSED)
    }

    fn after_cursor(&self) -> &str {
        let document = self.app.workspace.document().expect("an open document");
        &self.body()[document.editor.cursor()..]
    }
}

#[test]
fn each_kind_of_source_has_a_colour_and_a_place_in_the_legend() {
    let mut bench = mixed();
    looks!(bench.keys("4z"), "sources");
    for (piece, name, colour) in [
        ("Greet", "body", Color::Reset),
        ("Stay brief", "partial", Color::Magenta),
        ("Grace", "argument", Color::Cyan),
        ("Summer light", "content", Color::Green),
    ] {
        assert_eq!(bench.style_of(piece).fg, Some(colour));
        assert_eq!(bench.style_of(&format!("■ {name}")).fg, Some(colour));
    }
    assert!(
        bench
            .style_of("# Welcome")
            .add_modifier
            .contains(Modifier::BOLD)
    );
}

#[test]
fn a_click_goes_to_the_source_and_escape_comes_back() {
    let mut bench = mixed();
    assert_eq!(bench.click("brief.").after_cursor(), "brief.\n");
    bench.keys("<esc><esc>").sees("Body · mixed");
    assert_eq!(
        bench.click("Summer light").after_cursor(),
        "title: Summer light\n"
    );
    bench.keys("<esc><esc>4z").click("kindly");
    assert!(bench.after_cursor().starts_with("kindly.\n{% include"));
    bench
        .keys("<esc>4z")
        .click("Grace")
        .sees("+ add an argument");
}

#[test]
fn keys_step_through_the_pieces_and_enter_goes_to_the_source() {
    let mut bench = mixed();
    bench.keys("4}<down>").sees("from argument who");
    bench.keys("}}").sees("from partial voice.jinja");
    bench
        .keys("}}{")
        .sees("from collection blog › light › title");
    assert!(bench.is_lit("Summer light") && !bench.is_lit("Autumn rain"));
    assert!(bench.keys("<enter>").body().contains("date: 2020"));
}

#[test]
fn the_cursor_lights_up_what_its_line_tag_or_block_produced() {
    let mut bench = mixed();
    let lit = |bench: &Bench| {
        let pieces = [
            "Grace kindly",
            " kindly.  ",
            "Stay brief",
            "Summer light",
            "Autumn rain",
        ];
        pieces.map(|piece| bench.is_lit(piece))
    };
    assert_eq!(lit(bench.keys("e")), [false; 5]);
    bench.click("args.who");
    assert!(bench.is_lit("Grace kindly") && !bench.is_lit("Greet Grace"));
    assert!(bench.keys("<home>").is_lit("Greet Grace"));
    assert_eq!(
        lit(bench.click("include")),
        [false, false, true, false, false]
    );
    assert_eq!(
        lit(bench.click("endfor")),
        [false, false, false, true, true]
    );
    assert_eq!(lit(bench.keys("<esc>")), [false; 5]);
}

#[test]
fn a_long_value_folds_and_is_still_copied_whole() {
    let lines: String = (1..=12).map(|n| format!("row {n}\n")).collect();
    let file = serde_json::json!({
        "arguments": [{"name": "a", "default": lines}],
        "body": "{{ args.a }}Then:\n{{ args.a|upper }}",
    });
    let mut bench = Bench::with(&[("a.yaml", &file.to_string())]);
    bench
        .resize(120, 50)
        .keys("4z")
        .sees("row 3 ⋯ 9 more lines")
        .lacks("row 4");
    let whole = format!("{lines}Then:\n{}", lines.to_uppercase());
    assert_eq!(bench.keys("y").copied, Some(whole));
    bench.click("more lines").sees("row 12").lacks("ROW 4");
    bench
        .keys("F")
        .sees("ROW 12")
        .keys("F")
        .lacks("row 4")
        .lacks("ROW 4");
}

#[test]
fn every_message_is_in_the_body_pane_where_there_is_room() {
    let file = "messages:\n  - {role: user, content: \"{{ 'Ask' }} first\"}\n  - {role: assistant, content: \"{{ 'Say' }} second\"}\n";
    let mut bench = Bench::with(&[("a.yaml", file)]);
    bench.sees("{{ 'Ask' }} first").click("}} second");
    assert_eq!(bench.after_cursor(), "}} second");
    bench
        .keys("<end>!")
        .sees("Say second!")
        .sees("{{ 'Ask' }} first");
    bench
        .resize(80, 12)
        .lacks("{{ 'Ask' }} first")
        .sees("}} second!");
}

/// A random template. Blocks nest `depth` deep.
fn template(random: &mut fastrand::Rng, syntax: Syntax, depth: usize) -> String {
    const PLAIN: &[&str] = &[
        "word ",
        "é日",
        "\n",
        "\n\n",
        "  ",
        "# Title\n",
        "**b** ",
        "`",
        "!",
    ];
    const TAGS: &[&str] = &[
        "{{ args.a }}",
        "{{- args.a|upper -}}",
        "{{ 'x' ~ args.a ~ args.b }}",
        "{{ args.b|trim }}",
        "{% include 'p' %}",
        "\n{% include 'p' %}\n",
        "{{ m.f(args.a) }}",
        "{# note #}",
        "{{ cms.object('c', 'o').text }}",
        "{{ cms.collection.objects('c')|length }}",
    ];
    const HOLES: &[&str] = &[
        "{{ a }}",
        "{{a}}",
        "{{args}}",
        "{{input}}",
        "$ARGUMENTS",
        "$a",
        "$0",
        "$1",
        "\\$1",
        "${input:a}",
        "${input:c|x}",
    ];
    let has_tags = matches!(syntax, Syntax::Jinja | Syntax::Twig);
    let filter = if syntax == Syntax::Twig {
        "apply"
    } else {
        "filter"
    };
    let mut text = String::new();
    for _ in 0..random.usize(1..6) {
        let mut pick = |all: &[&'static str]| all[random.usize(..all.len())];
        let (plain, tag, hole) = (pick(PLAIN), pick(TAGS), pick(HOLES));
        let change = pick(&["upper", "trim", "title", "striptags", "length", "reverse"]);
        match random.usize(..3) {
            0 => text += plain,
            _ if !has_tags => text += hole,
            2 if depth > 0 => {
                let inner = template(random, syntax, depth - 1);
                text += &match random.usize(..4) {
                    0 => format!(
                        "{{% for it in cms.collection.objects('c') %}}{inner}{{{{ it.id }}}}{{% endfor %}}"
                    ),
                    1 => format!("{{% if args.b %}}{inner}{{% else %}}no{{% endif %}}"),
                    2 => {
                        format!("{{% set v %}}{inner}{{% endset %}}{{{{ v|{change} }}}}{{{{ v }}}}")
                    }
                    _ => format!("{{% {filter} {change} %}}{inner}{{% end{filter} %}}"),
                };
            }
            _ => text += tag,
        }
    }
    text
}

/// The path and text of a file whose format has this syntax.
fn file_in(syntax: Syntax, name: &str, body: &str) -> (String, String) {
    let head = format!("---\nname: {name}\ndescription: A case.\n---\n");
    let (ending, text) = match syntax {
        Syntax::Claude => (".md", format!("---\nargument-hint: words\n---\n{body}")),
        Syntax::Skill => ("/SKILL.md", head + body),
        Syntax::Copilot => (".prompt.md", body.to_owned()),
        Syntax::Gemini => (".toml", format!("prompt = {}", serde_json::json!(body))),
        Syntax::Fabric => ("/system.md", body.to_owned()),
        _ => {
            let arguments = serde_json::json!([{"name": "a"}, {"name": "b"}]);
            let file = serde_json::json!({"syntax": syntax, "arguments": arguments, "body": body});
            (".yaml", file.to_string())
        }
    };
    (format!("{name}{ending}"), text)
}

#[test]
fn the_pieces_join_to_the_text_on_the_wire_in_every_syntax() {
    const PARTIAL: &str = "[{{ args.b }} in a partial]";
    const MACROS: &str = "{% macro f(it) %}<{{ it }}>{% endmacro %}";
    let mut random = fastrand::Rng::with_seed(19);
    let mut files = vec![
        ("_partials/p".to_owned(), PARTIAL.to_owned()),
        ("_partials/m".to_owned(), MACROS.to_owned()),
        (
            "_content/c/o.yaml".to_owned(),
            "text: \"  a *content*\\n\"\n".to_owned(),
        ),
        ("_content/c/q.yaml".to_owned(), "text: é\n".to_owned()),
    ];
    let mut bodies = Vec::new();
    use Syntax::*;
    for syntax in [
        Jinja,
        Twig,
        Placeholders,
        Literal,
        Claude,
        Skill,
        Copilot,
        Gemini,
        Fabric,
    ] {
        let import = matches!(syntax, Jinja | Twig).then_some("{% import 'm' as m %}");
        for _ in 0..if import.is_some() { 50 } else { 10 } {
            let body = import.unwrap_or("Go ").to_owned() + &template(&mut random, syntax, 2);
            let (path, text) = file_in(syntax, &format!("p{}", bodies.len()), &body);
            bodies.push((syntax, PathBuf::from(&path), body));
            files.push((path, text));
        }
    }
    let files: Vec<(&str, &str)> = files
        .iter()
        .map(|(path, text)| (&**path, &**text))
        .collect();
    let mut bench = Bench::with(&files);
    let snapshot = bench.library.snapshot();
    let (mut verbatim, mut values) = (0, 0);
    for (syntax, path, body) in &bodies {
        let entry = snapshot.entry_at(path).expect("an entry");
        let prompt = entry.prompt.as_ref().expect(body);
        assert_eq!(prompt.syntax, *syntax);
        let samples = ["a banana", " É ß ", "two\nlines\n", "`ls`"];
        let given = prompt
            .arguments
            .iter()
            .map(|it| (it.name.clone(), samples[random.usize(..4)]));
        let given: Vec<(String, &str)> = given.collect();
        let sent: Values = given
            .iter()
            .map(|(name, text)| (name.clone(), (*text).into()))
            .collect();
        let reply = snapshot.get(&Caller::admin(), &entry.name, &sent, Effort::Full);
        let wire = reply
            .result
            .unwrap_or_else(|why| panic!("{body:?}: {why}"))
            .text();
        let workspace = &mut bench.app.workspace;
        workspace.select(path);
        let typed = given
            .into_iter()
            .map(|(name, text)| (name, text.to_owned()));
        workspace.with_document(|document| document.values = typed.collect());
        bench.send(Event::Wake);
        let column = bench.app.workspace.column().expect("a preview");
        let mut joined = String::new();
        for section in &column.sources.sections {
            assert!(section.fold.is_none(), "{body:?}");
            let text = &column.pager.page.text[section.range.clone()];
            joined += text;
            values += usize::from(section.piece.origin != Origin::Template);
            // Text that no include, macro or filter has handled matches its source exactly.
            if let ([place], true) = (&section.piece.places[..], section.piece.is_verbatim())
                && place.template == TemplateId::Prompt(Default::default())
                && matches!(syntax, Jinja | Twig | Literal)
                && !body.contains("{% filter")
                && !body.contains("{% apply")
            {
                assert_eq!(text, &body[place.range.clone()], "{body:?}");
                verbatim += 1;
            }
        }
        assert_eq!(joined, wire, "{body:?}");
    }
    assert!(verbatim > 20 && values > 200, "{verbatim} {values}");
}
