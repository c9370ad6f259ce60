//! Changes to the `server` settings while HTTP is being served.

use serde_json::json;

use crate::client::{Client, Http, NEW};
use crate::site::{ADMIN, Site, until_true};

#[test]
fn requiring_credentials_takes_effect_at_once_and_lasts_until_a_restart() {
    let site = Site::with(&[]);
    let (key, (_server, url)) = (site.key("owner", ADMIN), site.serve_http(&[]));
    let anonymous = Http::new(&url, NEW);
    assert_eq!(anonymous.list().status, 200);
    site.write("cuedeck.yaml", "server: {require_auth: true}\n");
    until_true(|| anonymous.list().status == 401);

    site.write("cuedeck.yaml", "server: {tools: true}\n");
    let (mut owner, call) = (anonymous.bearing(&key), json!({"name": "list_prompts"}));
    until_true(|| owner.call("tools/call", call.clone())["result"].is_object());
    assert_eq!(anonymous.list().status, 401);
}

#[test]
fn a_flag_wins_over_a_later_change() {
    let site = Site::with(&[]);
    let (_server, url) = site.serve_http(&["--require-auth=false"]);
    site.write(
        "cuedeck.yaml",
        "server: {require_auth: true, tools: true}\n",
    );
    let (mut client, call) = (Http::new(&url, NEW), json!({"name": "list_prompts"}));
    until_true(|| client.call("tools/call", call.clone())["result"].is_object());
}

#[test]
fn settings_that_cannot_be_applied_stop_serving_until_they_are_fixed() {
    let site = Site::with(&[]);
    let (server, url) = site.serve_http(&[]);
    let client = Http::new(&url, NEW);
    site.write("cuedeck.yaml", "server: {public_url: prompts}\n");
    until_true(|| client.list().status == 503);
    server.wait_for_log("public_url must be");
    site.write("cuedeck.yaml", "server: {}\n");
    until_true(|| client.list().status == 200);
}
