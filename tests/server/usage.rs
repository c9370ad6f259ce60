//! What `cuedeck usage` reports of real servers.

use serde_json::{Value, json};

use crate::client::{Client, Http, NEW, OLD};
use crate::site::{ADMIN, PUBLIC, Site, until};

const ECHO: (&str, &str) = (
    "echo.yaml",
    "{access: public, arguments: [{name: a, required: true}], body: '{{ args.a }}'}",
);

fn usage(site: &Site) -> Value {
    serde_json::from_str::<Value>(&site.run(&["usage", "--json"])).unwrap()["prompts"].take()
}

#[test]
fn gets_by_prompt_and_by_tool_are_counted_across_servers() {
    let site = Site::new(&[ECHO, ("idle.yaml", "body: x"), ("closed.yaml", "body: x")]);
    let key = site.key("ci", ADMIN);
    let (mut server, url) = site.serve_http(&["--tools"]);
    let mut stdio = site.serve_stdio(OLD, PUBLIC);
    let mut http = Http::new(&url, NEW).bearing(&key);
    let values = json!({"a": "private-value"});
    for _ in 0..20 {
        stdio.get("echo", values.clone());
        http.get("echo", values.clone());
        let input = json!({"name": "echo", "arguments": values});
        http.call(
            "tools/call",
            json!({"name": "get_prompt", "arguments": input}),
        );
    }
    stdio.get("echo", json!({}));
    http.call(
        "tools/call",
        json!({"name": "get_prompt", "arguments": {"name": "echo"}}),
    );
    stdio.get("closed", json!({}));
    stdio.complete("idle", "a", "");
    stdio.names();
    stdio.get("made_up_name", json!({}));
    stdio.input = None;
    server.terminate();
    assert!(stdio.server.wait().success() && server.wait().success());

    let mut prompts = usage(&site);
    let last_used = prompts[0]["last_used"].take();
    assert!(
        last_used
            .as_str()
            .unwrap()
            .parse::<jiff::Timestamp>()
            .is_ok()
    );
    let callers = json!([{"name": "ci", "gets": 40}, {"name": "public", "gets": 20}]);
    assert_eq!(
        prompts,
        json!([
            {"name": "echo", "gets": 60, "errors": 2, "last_used": null, "callers": callers},
            {"name": "closed", "gets": 0, "errors": 1, "last_used": null, "callers": []},
            {"name": "idle", "gets": 0, "errors": 0, "last_used": null, "callers": []},
        ])
    );
    assert!(site.run(&["usage"]).contains("ci (40), public (20)"));
    for file in walkdir::WalkDir::new(site.path("state/usage")) {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap_or_default();
        assert!(!text.contains("private-value") && !text.contains("made_up"));
    }
}

#[test]
fn counts_reach_the_disk_while_the_server_runs_and_survive_a_kill() {
    let site = Site::new(&[ECHO]);
    for gets in [5, 10] {
        let mut client = site.serve_stdio(NEW, PUBLIC);
        (0..5).for_each(|_| drop(client.get("echo", json!({"a": "x"}))));
        until(|| (usage(&site)[0]["gets"] == gets).then_some(()));
        client.server.child.kill().unwrap();
    }
    assert_eq!(usage(&site)[0]["gets"], 10);
    site.fail(&["usage", "--days", "0"], 2);
}

#[test]
fn reading_a_skill_is_a_get_and_reading_its_other_files_is_not() {
    let site = Site::new(&[
        (
            "tidy/SKILL.md",
            "---\nname: tidy\ndescription: Tidies\n---\nTidy.",
        ),
        ("tidy/notes.md", "Notes."),
    ]);
    let mut client = site.serve_stdio(NEW, &["--tools"]);
    for path in ["SKILL.md", "notes.md"] {
        client.call(
            "resources/read",
            json!({"uri": format!("skill://tidy/{path}")}),
        );
        let input = json!({"name": "tidy", "path": path});
        client.call(
            "tools/call",
            json!({"name": "read_skill_file", "arguments": input}),
        );
    }
    client.input = None;
    assert!(client.server.wait().success());
    assert_eq!(
        usage(&site)[0]["callers"],
        json!([{"name": "admin", "gets": 2}])
    );
}
