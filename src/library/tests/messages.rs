//! Turns and rich content, as they go on the wire.

use serde_json::json;

use super::{Site, admin};
use crate::registry::RefusalKind;

#[test]
fn each_item_becomes_one_wire_message() {
    let prompt = "
args: [{name: id}]
messages:
  - role: user
    content:
      - Look at {{ args.id }}
      - {type: image, file: dot.png}
      - {type: audio, mimeType: audio/wav, data: 'UklG

         Rg=='}
      - {type: resource, resource: {uri: 'doc://{{ args.id }}', file: notes/a.txt}}
      - {type: resource, resource: {uri: 'doc://b', file: dot.png}}
      - {type: resource_link, uri: 'doc://{{ args.id }}', name: c, annotations: {priority: 0.5}}
  - {role: Assistant, content: Seen.}
";
    let site = Site::new(&[
        ("p.yaml", prompt),
        ("_assets/dot.png", "PNG"),
        ("_assets/notes/a.txt", "{{ args.id }}\r\n"),
    ]);
    let messages = site
        .get(&admin(), "p", json!({"id": "7"}))
        .result
        .expect("a result")
        .messages;
    let user = |content| json!({"role": "user", "content": content});
    let expected = json!([
        user(json!({"type": "text", "text": "Look at 7"})),
        user(json!({"type": "image", "data": "UE5H", "mimeType": "image/png"})),
        user(json!({"type": "audio", "data": "UklGRg==", "mimeType": "audio/wav"})),
        user(json!({"type": "resource", "resource": {"uri": "doc://7", "mimeType": "text/plain", "text": "{{ args.id }}\n"}})),
        user(json!({"type": "resource", "resource": {"uri": "doc://b", "mimeType": "image/png", "blob": "UE5H"}})),
        user(json!({"type": "resource_link", "uri": "doc://7", "name": "c", "annotations": {"priority": 0.5}})),
        {"role": "assistant", "content": {"type": "text", "text": "Seen."}},
    ]);
    assert_eq!(json!(messages), expected);
}

#[test]
fn a_file_is_never_a_template_or_a_way_out_of_the_assets() {
    let site = Site::new(&[("_assets/a.png", "x"), ("outside.png", "x")]);
    for file in ["{{ args.f }}", "../outside.png", "/etc/hostname"] {
        site.write("p.yaml", format!("args: [{{name: f}}]\nmessages: [{{role: user, content: {{type: image, file: '{file}'}}}}]"));
        assert_eq!(
            site.refusal(&admin(), "p", json!({"f": "a.png"})).kind,
            RefusalKind::Unknown
        );
        assert!(site.problems()[0].contains("missing-asset"));
    }
}

#[test]
fn a_system_role_is_an_error_that_names_the_two_there_are() {
    let site = Site::new(&[("p.yaml", "messages:\n  - role: system\n    content: x")]);
    assert_eq!(
        site.problems(),
        ["p.yaml:2:11: error[bad-value]: `role` must be user or assistant, not `system`"]
    );
}

#[test]
fn the_limit_on_a_result_counts_assets_too() {
    let site = Site::new(&[(
        "p.yaml",
        "messages: [{role: user, content: [{type: image, file: a.png}, {type: image, file: a.png}]}]",
    )]);
    site.write("_assets/a.png", vec![0; 7 << 20]);
    assert!(
        site.refusal(&admin(), "p", json!({}))
            .message
            .contains("16 MiB")
    );
}

#[test]
fn a_partial_can_stand_in_the_middle_of_a_line() {
    let site = Site::new(&[("_partials/words/name.jinja", "cuedeck")]);
    assert_eq!(
        site.eval(&admin(), "Use {% include 'words/name.jinja' %}."),
        "Use cuedeck."
    );
}
