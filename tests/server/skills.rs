//! Skills as resources, through the skills extension and through the tool.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{Skill, SkillResources};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::client::{Client, ERAS, Http, INVALID_PARAMS, OLD, RESOURCES_CHANGED, refusal, text_of};
use crate::site::{ADMIN, PUBLIC, Site, until_true};

const SKILL: &str = "---\nname: maps\ndescription: Read a map.\nmetadata:\n  access: public\n  syntax: jinja\n---\nUse ${CLAUDE_SKILL_DIR}/refs.{% if persona == 'admin' %} SECRET{% endif %}\n";

fn site() -> Site {
    let site = Site::new(&[
        ("maps/SKILL.md", SKILL),
        ("maps/refs/key & scale.md", "\u{feff}One inch\r\nto a mile"),
        ("maps/refs/deep/grid.ts", "export {}\n"),
        ("maps/.env", "SECRET"),
        ("maps/evals/cases.json", "SECRET"),
        ("maps/vault/SKILL.md", "---\naccess: admin\n---\nSECRET\n"),
        ("maps/vault/codes.txt", "SECRET"),
    ]);
    std::fs::write(site.library().join("maps/pin.png"), [0x89, 0, 0xff]).unwrap();
    site
}

fn read(client: &mut dyn Client, uri: &str) -> Vec<u8> {
    let reply = client.call("resources/read", json!({"uri": uri}));
    let contents = &reply["result"]["contents"][0];
    assert_eq!(contents["uri"], uri, "{reply}");
    match contents["text"].as_str() {
        Some(text) => text.into(),
        None => BASE64_STANDARD
            .decode(contents["blob"].as_str().unwrap())
            .unwrap(),
    }
}

fn tool(client: &mut dyn Client, name: &str, arguments: Value) -> Value {
    client.call("tools/call", json!({"name": name, "arguments": arguments}))["result"].take()
}

fn uris(reply: &Value) -> Vec<&str> {
    let resources = reply["result"]["resources"].as_array().unwrap();
    resources
        .iter()
        .map(|it| it["uri"].as_str().unwrap())
        .collect()
}

#[test]
fn each_callers_manifest_matches_the_bytes_that_it_reads() {
    let site = site();
    for (caller, count) in [(PUBLIC, 4), (ADMIN, 6)] {
        site.each_client(caller, &[], |client| {
            let listed = client.call("skills/list", json!({}))["result"]["skills"][0].take();
            let got = client.call("skills/get", json!({"uri": "skill://maps/SKILL.md"}));
            assert_eq!(got["result"]["skill"], listed);
            assert_eq!(
                listed["frontmatter"],
                json!({"name": "maps", "description": "Read a map."})
            );
            let skill: Skill = serde_json::from_value(listed).unwrap();
            skill.validate().unwrap();
            let SkillResources::Files(files) = skill.resources else {
                panic!("it has no digests");
            };
            assert_eq!(files.len(), count);
            for file in files {
                let bytes = read(client, &file.uri);
                let hex: String = Sha256::digest(&bytes)
                    .iter()
                    .map(|it| format!("{it:02x}"))
                    .collect();
                assert_eq!(
                    (file.digest, file.size),
                    (format!("sha256:{hex}"), bytes.len() as u64)
                );
                assert!(caller == ADMIN || !String::from_utf8_lossy(&bytes).contains("SECRET"));
            }
        });
    }
}

#[test]
fn every_revision_lists_and_reads_resources() {
    let site = site();
    for revision in ["2024-11-05", "2025-03-26", "2025-06-18", OLD] {
        let client = &mut site.serve_stdio(revision, PUBLIC);
        let listed = client.call("resources/list", json!({}));
        let uri = "skill://maps/refs/key%20%26%20scale.md";
        assert_eq!(uris(&listed)[3], uri);
        assert_eq!(listed["result"]["resources"][0]["name"], "maps");
        assert_eq!(
            read(client, uri),
            "\u{feff}One inch\r\nto a mile".as_bytes()
        );
    }
}

#[test]
fn a_directory_gives_its_own_children() {
    site().each_client(PUBLIC, &[], |client| {
        let mut children = |uri| client.call("resources/directory/read", json!({"uri": uri}));
        let top = children("skill://maps");
        assert_eq!(
            uris(&top),
            [
                "skill://maps/SKILL.md",
                "skill://maps/pin.png",
                "skill://maps/refs"
            ]
        );
        assert_eq!(top["result"]["resources"][2]["mimeType"], "inode/directory");
        assert_eq!(
            uris(&children("skill://maps/refs/deep")),
            ["skill://maps/refs/deep/grid.ts"]
        );
        refusal(&children("skill://maps/SKILL.md"), INVALID_PARAMS);
    });
}

#[test]
fn a_hidden_file_and_a_missing_one_give_the_same_error() {
    let paths = [
        ("maps", "absent.md"),
        ("maps", "vault"),
        ("maps", "vault/codes.txt"),
        ("maps", "vault/SKILL.md"),
        ("maps", "refs/../vault/codes.txt"),
        ("maps", "refs/%2e%2e%2fvault%2fcodes.txt"),
        ("maps", ".env"),
        ("maps", "evals/cases.json"),
        ("maps-vault", "SKILL.md"),
        ("maps-vault", "codes.txt"),
        ("absent", "SKILL.md"),
    ];
    site().each_client(PUBLIC, &["--tools"], |client| {
        let mut first = BTreeMap::new();
        for (name, path) in paths {
            for method in ["resources/read", "resources/directory/read", "skills/get"] {
                let reply = client.call(method, json!({"uri": format!("skill://{name}/{path}")}));
                assert!(reply["error"].is_object(), "{reply}");
                assert_eq!(*first.entry(method).or_insert(reply.clone()), reply);
            }
            let result = tool(
                client,
                "read_skill_file",
                json!({"name": name, "path": path}),
            );
            assert_eq!(result["isError"], true);
            assert_eq!(*first.entry("tool").or_insert(result.clone()), result);
        }
    });
}

#[test]
fn the_tool_reads_what_the_prompt_points_to() {
    site().each_client(PUBLIC, &["--tools"], |client| {
        let prompt = client.get("maps", json!({}));
        assert!(text_of(&prompt).starts_with("Use skill://maps/refs.\n"));
        let uri = text_of(&prompt)
            .lines()
            .last()
            .unwrap()
            .trim_start_matches("- ");
        for path in ["refs/key & scale.md", "./refs/key & scale.md", uri] {
            let result = tool(
                client,
                "read_skill_file",
                json!({"name": "maps", "path": path}),
            );
            assert_eq!(result["content"][0]["text"], "One inch\nto a mile");
        }
        let image = tool(
            client,
            "read_skill_file",
            json!({"name": "maps", "path": "pin.png"}),
        );
        assert_eq!(image["content"][0]["type"], "image");
    });
}

#[test]
fn a_skill_can_be_kept_from_models_or_from_menus() {
    let site = Site::new(&[
        (
            "deploy/SKILL.md",
            "---\ndisable-model-invocation: true\n---\nShip it.\n",
        ),
        (
            "lore/SKILL.md",
            "---\nuser-invocable: false\n---\nBackground.\n",
        ),
    ]);
    site.each_client(ADMIN, &["--tools"], |client| {
        assert_eq!(client.names(), ["deploy"]);
        assert_eq!(client.text("lore"), "Background.\n");
        let listed = tool(client, "list_prompts", json!({})).to_string();
        assert!(
            listed.contains("lore") && !listed.contains("deploy"),
            "{listed}"
        );
        for (name, is_refused) in [("deploy", true), ("lore", false)] {
            assert_eq!(
                tool(client, "get_prompt", json!({"name": name}))["isError"],
                is_refused
            );
            let file = tool(
                client,
                "read_skill_file",
                json!({"name": name, "path": "SKILL.md"}),
            );
            assert_eq!(file["isError"], is_refused);
        }
    });
}

#[test]
fn only_a_caller_whose_files_changed_is_told() {
    for revision in ERAS {
        let site = site();
        let (_server, url) = site.serve_http(&[]);
        let mut stream = Http::new(&url, revision).listen().ok().unwrap();
        let [mut public, mut admin] = [PUBLIC, ADMIN].map(|it| site.serve_stdio(revision, it));
        site.write("maps/vault/more.py", "pass\n");
        assert_eq!(admin.output.next().unwrap()["method"], RESOURCES_CHANGED);

        site.write("maps/more.py", "pass\n");
        assert_eq!(public.output.next().unwrap()["method"], RESOURCES_CHANGED);
        assert_eq!(read(&mut public, "skill://maps/more.py"), b"pass\n");
        until_true(|| stream.next().unwrap()["method"] == RESOURCES_CHANGED);
        public.input = None;
        assert!(public.output.all(|message| message.get("method").is_none()));
    }
}
