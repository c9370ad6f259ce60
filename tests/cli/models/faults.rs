//! Servers that refuse, stall, stop early or never stop.

use std::net::TcpListener;
use std::time::{Duration, Instant};

use super::mock::{APIS, Mock};
use super::{KEY, User, assert_has, say};

fn faulty(api: &'static str) -> Mock {
    Mock::new(api, |seen, _, reply| match seen.text().as_str() {
        "key" => reply.error("401 Unauthorized", &format!("{KEY} is wrong")),
        "model" => reply.error("404 Not Found", "no such model"),
        "page" => reply.raw("200 OK\r\ncontent-type: text/html", "<html>Sign in</html>"),
        "cut" => reply.start().and_then(|()| reply.piece("half")),
        "length" | "content_filter" => reply.start().and_then(|()| reply.end(&seen.text())),
        "endless" => {
            reply.start()?;
            loop {
                reply.piece(&"more ".repeat(2000))?;
            }
        }
        "silent" => reply.stall(),
        "stall" => reply.start().and_then(|()| reply.stall()),
        _ => reply.answer(&format!("your key is {KEY}.")),
    })
}

#[test]
fn each_fault_is_a_clear_error_and_the_other_cases_go_on() {
    let faults = [
        ("key", "[key] is wrong (check the key in MOCK_KEY)"),
        ("model", "404 Not Found: no such model"),
        ("page", "is wrong|not for the"),
        ("cut", "cut off"),
        ("length", "limit on tokens"),
        ("content_filter", "stopped before the answer ended"),
        ("endless", "limit of 1 MiB"),
    ];
    let mut cases = Vec::from_iter(
        faults
            .iter()
            .map(|(name, _)| (*name, "{not_contains: [x]}")),
    );
    cases.push(("fine", "{contains: [your]}"));
    for api in APIS {
        let mock = faulty(api);
        let user = User::of(&mock, &say(&cases), "");
        let run = user.run("eval --json");
        let report = run.json();
        for (index, (name, wanted)) in faults.iter().enumerate() {
            let result = &report["results"][index];
            let failure = result["failures"][0].as_str().unwrap_or_default();
            assert_eq!(result["status"], "error", "{api} {name}");
            assert!(
                wanted.split('|').any(|it| failure.contains(it)),
                "{api}: {failure}"
            );
        }
        assert_eq!((run.code, &report["summary"]["passed"]), (1, &1.into()));
        assert_eq!(user.run("run say text=cut").code, 1);

        // Only the complete answer was cached.
        let before = mock.seen().len();
        user.run("eval");
        assert_eq!(mock.seen().len() - before, faults.len());
    }
}

#[test]
fn a_key_reaches_neither_the_screen_nor_any_file() {
    let mock = faulty("openai");
    let user = User::of(&mock, &say(&[("key", "{}"), ("fine", "{json: true}")]), "");
    assert_eq!(user.run("run say").out, "your key is [key].");
    let run = user.run("eval --junit report.xml");
    assert!(!(run.out + &run.err).contains(KEY));
    let files = walkdir::WalkDir::new(user.0.path("")).into_iter().flatten();
    let texts = Vec::from_iter(files.filter_map(|it| std::fs::read_to_string(it.path()).ok()));
    assert_eq!(
        texts.iter().filter(|it| it.contains("your key is")).count(),
        2
    );
    assert!(!texts.concat().contains(KEY));
}

#[test]
fn a_stall_ends_at_the_timeout() {
    let mock = faulty("anthropic");
    let user = User::of(
        &mock,
        &say(&[("silent", "{}"), ("stall", "{}")]),
        "timeout = 0.3",
    );
    let failures = user.results("", "failures");
    assert_eq!(failures.len(), 2);
    for failure in failures {
        assert_has(&failure, "no complete answer within 0.3 s");
    }
}

#[test]
fn the_user_s_own_max_tokens_ends_an_answer_with_a_note() {
    let mock = faulty("openai");
    let run = User::of(&mock, &say(&[]), "max_tokens = 5").run("run say text=length");
    assert_has(&run.err, "cut at max_tokens");
    run.ok();
}

#[test]
fn a_refused_connection_names_the_address() {
    // The port stays ours, and refuses connections, while one end of a connection holds it.
    let listener = TcpListener::bind("127.0.0.1:0").expect("a port");
    let holder = std::net::TcpStream::connect(listener.local_addr().expect("an address"));
    let holder = holder.expect("a connection");
    let address = holder.local_addr().expect("an address");
    let models =
        format!("[models.m]\napi = 'ollama'\nurl = 'http://me:hunter2@{address}'\nmodel = 'm'");
    let run = User::new(&say(&[]), &models).run("run say");
    assert_has(&run.err, &format!("can't connect to http://{address}: "));
    assert!(run.code == 1 && !run.err.contains("hunter2"));
}

#[test]
fn a_busy_server_is_tried_again_after_the_wait_that_it_asks_for() {
    let mock = Mock::new("openai", |seen, before, reply| {
        match (seen.text().as_str(), before) {
            ("down", _) => reply.error("503 Unavailable\r\nretry-after: 0", "down"),
            ("quota", _) => reply.error("429 Busy\r\nretry-after: 3600", "quota"),
            (_, 0) => reply.error("429 Busy\r\nretry-after: 1", "slow down"),
            _ => reply.answer("done"),
        }
    });
    let (user, start) = (User::of(&mock, &say(&[]), ""), Instant::now());
    assert_eq!(user.run("run say").ok(), "done");
    assert!(start.elapsed() >= Duration::from_secs(1));
    assert_has(&user.run("run say text=down").err, "down (tried 4 times)");
    assert_has(&user.run("run say text=quota").err, "asks to wait 3600 s");
    assert_eq!(mock.seen().len(), 2 + 4 + 1);
}

#[test]
fn a_request_follows_no_redirect_and_loopback_uses_no_proxy() {
    let elsewhere = Mock::echo("anthropic");
    let head = format!("307 Moved\r\nlocation: {}/v1/messages", elsewhere.url);
    let mock = Mock::new("anthropic", move |_, _, reply| reply.raw(&head, ""));
    let user = User::of(&mock, &say(&[]), "");
    let output = user
        .command("run say")
        .env("HTTP_PROXY", &elsewhere.url)
        .output();
    let run = crate::folder::Run::from(output.expect("the program"));
    assert_has(&run.err, "redirects are not followed");
    assert_eq!((mock.seen().len(), elsewhere.seen().len()), (1, 0));
}
