//! Prompts and providers that a program defines.

use serde_json::json;

use super::{Options, Site, admin, member, public};
use crate::access::Persona;
use crate::prompt::{Argument, ChoiceSource, Message, Prompt, PromptName};
use crate::registry::{Extensions, RefusalKind};

fn site(files: &[(&str, &str)]) -> Site {
    let prompt = |name| Prompt::new(PromptName::new(name).expect("a name"), "");
    let team = Argument {
        sources: vec![ChoiceSource::Provider { id: "teams".into() }],
        ..Argument::new("team")
    };
    let mut extensions = Extensions::default();
    extensions.add_provider(
        "teams".into(),
        Box::new(|caller| vec![format!("{caller}-team")]),
    );
    extensions.add_prompt(
        Prompt {
            access: Some(Persona::Authenticated),
            arguments: vec![team],
            ..prompt("coded")
        },
        Box::new(|request| {
            Ok(vec![Message::user(format!(
                "{:?} {:?}",
                request.argument("team"),
                request.argument("extra")
            ))])
        }),
    );
    extensions.add_prompt(
        Prompt {
            access: Some(Persona::Public),
            ..prompt("panics")
        },
        Box::new(|_| panic!("MARK")),
    );
    extensions.add_prompt(prompt("unset"), Box::new(|_| Err("MARK".into())));
    Site::with(
        files,
        Options {
            extensions: extensions.into(),
            ..Options::default()
        },
    )
}

#[test]
fn they_share_the_list_and_the_gate_but_not_the_rules() {
    let site = site(&[
        ("m.yaml", "body: x"),
        ("cuedeck.yaml", "rules: [{path: '**', access: public}]"),
    ]);
    assert_eq!(site.names(&public()), ["m", "panics"]);
    assert_eq!(site.names(&admin()), ["coded", "m", "panics", "unset"]);
    let values = json!({"team": "authenticated-team", "extra": "x"});
    assert_eq!(
        site.text(&member(&[]), "coded", values),
        r#"Some("authenticated-team") None"#
    );
    assert_eq!(
        site.refusal(&member(&[]), "coded", json!({"team": "admin-team"}))
            .kind,
        RefusalKind::BadArgument
    );
}

#[test]
fn a_panic_fails_its_own_request_alone() {
    let site = site(&[]);
    assert_eq!(
        site.refusal(&public(), "panics", json!({})).message,
        "prompt panics could not be rendered"
    );
    assert_eq!(site.text(&admin(), "coded", json!({})), "None None");
    assert!(
        site.refusal(&admin(), "unset", json!({}))
            .message
            .ends_with("MARK")
    );
}

#[test]
fn a_stored_prompt_wins_a_clash_even_when_it_is_broken() {
    let site = site(&[("coded.yaml", "body: stored")]);
    assert_eq!(site.text(&admin(), "coded", json!({})), "stored");
    assert!(site.problems()[0].contains("warning[shadowed-code]"));
    site.write("coded.yaml", "body: [");
    assert_eq!(
        site.refusal(&admin(), "coded", json!({})).kind,
        RefusalKind::Unknown
    );
}
