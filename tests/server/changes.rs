//! Live reload, and who is told of it.

use serde_json::json;

use crate::client::{CHANGED, Client, ERAS, Http, INVALID_PARAMS, OLD, refusal};
use crate::site::{ADMIN, PUBLIC, Site, until_true};

/// Changes a text and not the list, and waits until `client` is served it.
fn change_text(site: &Site, client: &mut dyn Client, text: &str) {
    site.write("note.yaml", &format!("access: public\nbody: {text}\n"));
    until_true(|| client.text("note") == text);
}

fn site() -> Site {
    Site::with(&[("note.yaml", "access: public\nbody: first\n")])
}

#[test]
fn every_save_by_rename_is_served() {
    let site = site();
    let mut save = 0;
    site.each_client(PUBLIC, &[], |client| {
        for _ in 0..3 {
            save += 1;
            change_text(&site, client, &format!("save {save}"));
        }
    });
}

#[test]
fn on_stdio_only_a_caller_whose_list_changed_is_told() {
    for revision in ERAS {
        let site = site();
        let [mut public, mut admin] =
            [PUBLIC, ADMIN].map(|caller| site.serve_stdio(revision, caller));
        site.write("closed.yaml", "body: Closed\n");
        assert_eq!(admin.output.next().unwrap()["method"], CHANGED);
        assert!(admin.names().contains(&"closed".to_owned()));
        change_text(&site, &mut public, "second");

        site.write("closed.yaml", "access: public\nbody: Open\n");
        until_true(|| public.names().contains(&"closed".to_owned()) && public.notices > 0);
        public.input = None;
        let later = public.output.filter(|message| message["method"] == CHANGED);
        assert_eq!(public.notices + later.count(), 1);
    }
}

#[test]
fn over_http_only_a_caller_whose_list_changed_is_told() {
    for revision in ERAS {
        let site = site();
        let (key, (server, url)) = (site.key("owner", ADMIN), site.serve_http(&[]));
        let mut client = Http::new(&url, revision);
        let [mut public, mut admin] =
            [&client, &client.bearing(&key)].map(|client| client.listen().unwrap());
        site.write("closed.yaml", "body: Closed\n");
        assert_eq!(admin.next().unwrap()["method"], CHANGED);
        change_text(&site, &mut client, "second");

        site.write("closed.yaml", "access: public\nbody: Open\n");
        assert_eq!(public.next().unwrap()["method"], CHANGED);
        assert!(client.names().contains(&"closed".to_owned()));
        server.terminate();
        assert_eq!(
            public
                .chain(admin)
                .filter(|message| message["method"] == CHANGED)
                .count(),
            0
        );
    }
}

#[test]
fn an_older_client_that_comes_back_hears_what_it_missed() {
    let site = site();
    let (_server, url) = site.serve_http(&[]);
    let client = Http::new(&url, OLD).with("last-event-id", "1");
    assert_eq!(client.listen().unwrap().next().unwrap()["method"], CHANGED);
}

#[test]
fn a_prompt_that_breaks_is_withheld_and_not_served_from_before() {
    let site = site();
    let mut client = site.serve_stdio(OLD, PUBLIC);
    site.write("note.yaml", "access: [admin\nbody: first\n");
    assert_eq!(client.output.next().unwrap()["method"], CHANGED);
    refusal(&client.get("note", json!({})), INVALID_PARAMS);
    client.server.wait_for_log("note.yaml");
}

#[test]
fn a_project_s_new_folders_and_a_later_folder_s_edits_are_served() {
    let site = Site::new(&[(".cursor/commands/one.md", "One")]);
    let (project, later) = (site.library(), site.path("later"));
    site.write("../later/far.yaml", "body: first");
    let [project, later] = [&project, &later].map(|dir| dir.to_str().unwrap());
    let mut client = site.serve_stdio(OLD, &["--dir", project, "--dir", later]);
    assert_eq!(client.names(), ["far", "one"]);

    site.write(".claude/skills/two/SKILL.md", "Two");
    until_true(|| client.names() == ["far", "one", "two"] && client.notices > 0);
    site.write(".claude/skills/two/SKILL.md", "Edited");
    site.write("../later/far.yaml", "body: second");
    until_true(|| client.text("two") == "Edited\n" && client.text("far") == "second");

    site.write(".claude/commands/far.md", "Near");
    client.server.wait_for_log("shadowed-prompt");
    assert_eq!(client.text("far"), "Near\n");
}
