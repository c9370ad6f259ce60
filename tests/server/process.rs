//! The server as a process: starting, stopping, its descriptors, its log and its activity file.

use std::fs::{self, File};
use std::io::Write;
use std::net::{Shutdown, TcpStream};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::client::{
    Client, ERAS, Http, Messages, NEW, OLD, Piped, handshake, refusal, request, text_of,
};
use crate::site::{ADMIN, ENDLESS, PUBLIC, Process, Site, until, until_true};

/// A handshake and then `count` requests, the last with no line end. Half have a number as a value.
fn script(count: usize) -> String {
    let get = |id: usize| {
        let who: Value = if id.is_multiple_of(2) {
            id.into()
        } else {
            id.to_string().into()
        };
        let mut message = request(
            OLD,
            "prompts/get",
            json!({"name": "greet", "arguments": {"who": who}}),
        );
        message["id"] = format!("{id}").into();
        format!("\n{message}")
    };
    handshake(OLD).to_string() + &(0..count).map(get).collect::<String>()
}

fn assert_all_answered(replies: Messages, count: usize) {
    let check = |reply: &Value| {
        assert_eq!(
            text_of(reply),
            format!("A friendly hello to {}", reply["id"].as_str().unwrap())
        )
    };
    assert_eq!(replies.skip(1).inspect(check).count(), count);
}

#[test]
fn stdio_serves_plain_files_and_answers_all_before_it_ends() {
    let site = Site::with(&[]);
    let (input, output) = (site.path("input"), site.path("output"));
    fs::write(&input, script(500)).unwrap();
    let mut command = site.command(&["serve"]);
    command
        .stdin(File::open(input).unwrap())
        .stdout(File::create(&output).unwrap());
    assert!(Process::start(&mut command).wait().success());
    assert_all_answered(Messages::from_lines(File::open(output).unwrap()), 500);
}

#[test]
fn stdio_serves_a_non_blocking_socket_whose_client_sends_all_before_it_reads() {
    let site = Site::with(&[]);
    let (mut ours, theirs) = UnixStream::pair().unwrap();
    theirs.set_nonblocking(true).unwrap();
    let [input, output] = [theirs.try_clone().unwrap(), theirs].map(OwnedFd::from);
    let mut server = Process::start(site.command(&["serve"]).stdin(input).stdout(output));
    ours.write_all(script(5_000).as_bytes()).unwrap();
    ours.shutdown(Shutdown::Write).unwrap();
    assert_all_answered(Messages::from_lines(ours), 5_000);
    assert!(server.wait().success());
}

#[test]
fn stdio_ends_quietly_when_its_client_leaves_or_it_is_told_to_stop() {
    let site = Site::with(&[]);
    assert_eq!(site.run(&["serve"]), "");
    for revision in ERAS {
        let [mut left, mut told] = [(); 2].map(|()| site.serve_stdio(revision, &[]));
        left.input = None;
        told.server.terminate();
        assert!(left.server.wait().success() && told.server.wait().success());
    }
    let mut server = Process::start(
        site.command(&["serve"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped()),
    );
    server.child.stdout = None;
    writeln!(server.child.stdin.as_ref().unwrap(), "{}", handshake(OLD)).unwrap();
    assert!(server.wait().success(), "{}", server.log());
}

#[test]
fn a_cancelled_request_gets_no_reply_and_holds_nothing_up() {
    let site = Site::with(&[ENDLESS]);
    let mut client = site.serve_stdio(OLD, PUBLIC);
    client.send(&request(OLD, "prompts/get", json!({"name": "endless"})).to_string());
    client.send(r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":7}}"#);
    client
        .server
        .wait_for_log("prompt=endless outcome=cancelled");
    client.input = None;
    assert_eq!(client.output.next(), None);
    assert!(client.server.wait().success());
}

#[test]
fn on_sigterm_http_finishes_what_it_has_in_hand() {
    let site = Site::with(&[]);
    let (mut server, url) = site.serve_http(&[]);
    let streams = ERAS.map(|revision| Http::new(&url, revision).listen().unwrap());
    let address = Http::new(&url, OLD).address().to_owned();
    let body = request(
        OLD,
        "prompts/get",
        json!({"name": "greet", "arguments": {"who": "Ada"}}),
    )
    .to_string();
    let mut unfinished = TcpStream::connect(&address).unwrap();
    let headers = "host: localhost\r\ncontent-type: application/json\r\naccept: application/json, text/event-stream";
    write!(
        unfinished,
        "POST /mcp HTTP/1.1\r\n{headers}\r\ncontent-length: {}\r\n\r\n",
        body.len()
    )
    .unwrap();

    server.terminate();
    assert!(
        streams
            .into_iter()
            .flatten()
            .all(|message| message.get("error").is_none())
    );
    unfinished.write_all(body.as_bytes()).unwrap();
    let reply = std::io::read_to_string(unfinished).unwrap();
    assert!(
        reply.contains("hello to Ada") && reply.contains("connection: close"),
        "{reply}"
    );
    assert!(server.wait().success());
}

#[test]
fn what_stops_http_from_starting_is_named() {
    let site = Site::with(&[]);
    let (_server, url) = site.serve_http(&[]);
    assert!(
        site.fail(&["serve", "--http", Http::new(&url, NEW).address()], 1)
            .contains("in use")
    );
    assert!(
        site.fail(&["serve", "--http", "0", "--as", "admin"], 2)
            .contains("--as")
    );
    assert!(
        site.fail(&["serve", "--http", "0", "--public-url", "prompts"], 1)
            .contains("public_url")
    );
    assert!(
        site.fail(&["serve", "--require-auth"], 2)
            .contains("--http")
    );
    site.write("cuedeck.yaml", "server: {require_auht: true}\n");
    assert!(
        site.fail(&["serve", "--http", "0"], 1)
            .contains("cuedeck.yaml")
    );
}

fn activity(site: &Site) -> String {
    let files = walkdir::WalkDir::new(site.path("state/activity"))
        .into_iter()
        .flatten();
    files
        .filter_map(|file| fs::read_to_string(file.path()).ok())
        .collect()
}

#[test]
fn the_log_and_the_activity_file_have_every_request_and_no_key_or_value() {
    let site = Site::with(&[]);
    let (key, (server, url)) = (
        site.key("laptop", ADMIN),
        site.serve_http(&["--log-level", "debug"]),
    );
    let mut anonymous = Http::new(&url, NEW);
    let mut owner = anonymous.bearing(&key);
    owner.get("greet", json!({"who": "VALUE"}));
    owner.get("greet", json!({"who": "Ada", "tone": "VALUE"}));
    owner.get("greet", json!("VALUE"));
    owner.complete("greet", "tone", "VALUE");
    owner.post("VALUE");
    anonymous.get("audit", json!({}));
    anonymous.bearing("cdk_VALUE").list();
    Http::new(&url, OLD).get("two\nlines\u{1b}[2J", json!({}));

    let line = server.wait_for_log("prompt=greet outcome=ok");
    assert!(
        line.contains(r#"as=admin with="key laptop" client=tester from=127.0.0.1"#),
        "{line}"
    );
    server.wait_for_log(r#"prompt=audit outcome="refused: hidden" as=public"#);
    server.wait_for_log(r#"prompt="two\nlines\u{1b}[2J""#);
    assert_eq!(server.log().matches("outcome=").count(), 8);
    let recorded =
        until(|| Some(activity(&site)).filter(|text| text.matches(r#"{"request""#).count() == 8));
    for text in [server.log(), recorded] {
        assert!(!text.contains("VALUE") && !text.contains(&key), "{text}");
    }
}

#[test]
fn the_log_can_be_turned_down_and_never_reaches_stdout() {
    let site = Site::with(&[]);
    for (level, lines) in [("off", 0), ("warn", 1), ("info", 3), ("debug", 4)] {
        let mut client = site.serve_stdio(OLD, &["--log-level", level]);
        client.names();
        refusal(&client.get("nobody", json!({})), -32602);
        client.input = None;
        assert_eq!(client.output.next(), None);
        client.server.wait();
        assert_eq!(client.server.log().lines().count(), lines, "{level}");
    }
}

#[test]
fn errors_in_the_library_are_logged_at_start_and_once_for_each_reload_that_adds_one() {
    let site = Site::with(&[("first.yaml", "access: pubic\nbody: Hi\n")]);
    let (server, _) = site.serve_http(&["--log-level", "warn"]);
    server.wait_for_log("first.yaml:1");
    site.write("second.yaml", "body: [\n");
    server.wait_for_log("second.yaml");
    assert_eq!(server.log().matches("first.yaml").count(), 1);
}

#[test]
fn lines_have_the_documented_format_and_include_warnings_from_rmcp() {
    let site = Site::with(&[]);
    let (server, url) = site.serve_http(&[]);
    Http::new(&url, NEW).get("greet", json!({"who": "Ada"}));
    let line = server.wait_for_log("prompt=greet");
    let format = r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z http method=prompts/get prompt=greet outcome=ok as=public client=tester from=127\.0\.0\.1 us=\d+$";
    assert!(regex::Regex::new(format).unwrap().is_match(&line), "{line}");
    Http::new(&url, OLD).post(&handshake("2025-06-18").to_string());
    assert!(server.wait_for_log("rejecting initialize").contains(OLD));
}

#[test]
fn neither_an_unread_stderr_nor_an_unusable_state_folder_stops_serving() {
    let site = Site::with(&[]);
    fs::write(site.path("state"), "not a folder").unwrap();
    let mut command = site.command(&["serve"]);
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(script(3_000).as_bytes())
        .unwrap();
    assert_all_answered(Messages::from_lines(child.stdout.take().unwrap()), 3_000);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_stdio_client_shows_in_the_activity_file_by_name() {
    let site = Site::with(&[]);
    let _client = Piped::start(site.command(&["serve"]), OLD);
    until_true(|| {
        activity(&site).contains(r#"{"connected":[{"name":"tester","transport":"stdio""#)
    });
}
