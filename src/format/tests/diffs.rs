//! One change makes a diff of that change alone.

use std::path::Path;

use super::{CMS, COMMAND, DRUPAL, NATIVE, SAMPLES, edited, load};
use crate::access::Persona;
use crate::format;
use crate::prompt::{Argument, Prompt, Slot};

const DRUPAL_PATH: &str = "mcp_server.mcp_prompt_config.greet.yml";

fn say_hi(prompt: &mut Prompt) {
    let body = prompt.text_mut(Slot::default()).expect("a body");
    *body = body.replace("Hello", "Hi");
}

#[test]
fn no_change_leaves_the_text_as_it_was() {
    for (path, text) in SAMPLES {
        assert_eq!(edited(path, text, |_| ()), text);
    }
}

#[test]
fn a_word_in_the_body_changes_that_word() {
    for (path, text) in SAMPLES {
        assert_eq!(edited(path, text, say_hi), text.replace("Hello", "Hi"));
    }
}

#[test]
fn a_setting_adds_or_changes_one_line() {
    let open = |prompt: &mut Prompt| prompt.access = Some(Persona::Public);
    assert_eq!(
        edited("a.yaml", NATIVE, open),
        NATIVE.replace("beside\n", "beside\naccess: public\n")
    );
    assert_eq!(
        edited("a.md", COMMAND, open),
        COMMAND.replace("fast\n", "fast\naccess: public\n")
    );
    assert_eq!(
        edited("mcp-prompt/a.json", CMS, open),
        CMS.replace(r#""access": """#, r#""access": "public""#)
    );
    assert_eq!(
        edited(DRUPAL_PATH, DRUPAL, |prompt| prompt.enabled = false),
        DRUPAL.replace("status: true", "status: false")
    );
}

#[test]
fn front_matter_comes_with_its_first_key_and_goes_with_its_last() {
    let opened = edited("a.md", "Text\n", |prompt| {
        prompt.access = Some(Persona::Public)
    });
    assert_eq!(opened, "---\naccess: public\n---\nText\n");
    assert_eq!(
        edited("a.md", &opened, |prompt| prompt.access = None),
        "Text\n"
    );
}

#[test]
fn a_moved_argument_takes_its_comment_along() {
    let (who, tone) = (
        "    # About who\n    - name: who\n      required: yes\n",
        "    - {name: tone, choices: [warm, dry]}\n",
    );
    let expected = NATIVE.replace(&format!("{who}{tone}"), &format!("{tone}{who}"));
    assert_eq!(
        edited("a.yaml", NATIVE, |prompt| prompt.arguments.reverse()),
        expected
    );
}

#[test]
fn the_cms_gets_its_own_style() {
    let text = edited("mcp-prompt/a.json", CMS, |prompt| {
        prompt.arguments.push(Argument {
            description: Some("é/😀".into()),
            ..Argument::new("x")
        });
    });
    let added = "        },\n        \"x\": {\n            \"id\": \"x\",\n            \"description\": \"\\u00e9/\\ud83d\\ude00\",\n            \"required\": false\n        }\n";
    assert_eq!(text, CMS.replace("        }\n", added));
    assert!(
        edited("mcp-prompt/a.json", CMS, |prompt| prompt.arguments.clear())
            .contains("\"args\": [],")
    );
}

#[test]
fn what_a_format_cannot_hold_is_refused_and_not_dropped() {
    let (format, prompt) = load(DRUPAL_PATH, DRUPAL);
    let closed = Prompt {
        access: Some(Persona::Admin),
        ..prompt
    };
    let problem =
        format::write(format, Path::new(DRUPAL_PATH), DRUPAL, &closed).expect_err("a refusal");
    assert!(problem.message.contains("hold no access"));
}

#[test]
fn a_toml_string_keeps_its_quotes_and_its_escapes() {
    let text = "prompt = \"\"\"Find \\\\d in \\\"it\\\".\nOld\n\"\"\"\n";
    let saved = edited("p.toml", text, |prompt| {
        let body = prompt.text_mut(Slot::default()).expect("a body");
        *body = body.replace("Old", r"New \w");
    });
    assert_eq!(saved, text.replace("Old", r"New \\w"));
}

#[test]
fn a_restriction_is_changed_where_the_file_states_it() {
    let text = "---\ndraft: true\nmetadata:\n  access: admin\n---\nHello\n";
    let saved = edited("a/SKILL.md", text, |prompt| {
        (prompt.enabled, prompt.access) = (true, Some(Persona::Public));
    });
    assert_eq!(
        saved,
        text.replace("true", "false").replace("admin", "public")
    );
}

#[test]
fn no_file_is_made_with_a_name_that_windows_reserves() {
    let (format, prompt) = load("a.yaml", NATIVE);
    let is_made = |path| format::create(format, Path::new(path), &prompt).is_ok();
    assert_eq!(
        ["con.yaml", "LPT1.yaml", "aux/a.yaml"].map(is_made),
        [false; 3]
    );
    assert_eq!(["conf.yaml", "com.yaml"].map(is_made), [true; 2]);
}
