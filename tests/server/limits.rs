//! Past each bound there is a quick, clear refusal, and everyone else is still served.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::client::{Client, ERAS, Http, NEW, OLD, refusal, request, text_of};
use crate::site::{ADMIN, ENDLESS, PUBLIC, Site, TIMEOUT, until};

const MEBIBYTE: usize = 1 << 20;
const LIMITED: i64 = -31000;

/// Sends `text` and no more.
fn open(client: &Http, text: &str) -> TcpStream {
    let mut stream = TcpStream::connect(client.address()).unwrap();
    stream.set_read_timeout(Some(TIMEOUT)).unwrap();
    stream.write_all(text.as_bytes()).unwrap();
    stream
}

fn head(framing: &str) -> String {
    let types = "content-type: application/json\r\naccept: application/json, text/event-stream";
    format!("POST /mcp HTTP/1.1\r\nhost: localhost\r\n{types}\r\n{framing}\r\n\r\n")
}

fn status_on(mut stream: &TcpStream) -> String {
    let mut line = [0; 12];
    stream.read_exact(&mut line).unwrap();
    String::from_utf8_lossy(&line[9..]).into_owned()
}

#[test]
fn a_large_argument_is_normal_use_and_a_request_over_the_limit_is_refused() {
    Site::with(&[]).each_client(PUBLIC, &[], |client| {
        let large = "a,\"[{".repeat(MEBIBYTE / 5);
        assert!(text_of(&client.get("greet", json!({"who": large}))).ends_with(&large));
        let reply = client.get("greet", json!({"who": "a".repeat(4 * MEBIBYTE)}));
        assert!(refusal(&reply, -32600).contains("4 MiB"));
        let reply = client.get("greet", json!({"who": "Ada", "rest": vec![0; 20_000]}));
        assert!(refusal(&reply, -32600).contains("10000 JSON values"));
        assert_eq!(client.names(), ["greet"]);
    });
}

#[test]
fn a_refusal_for_size_on_stdio_carries_the_id_of_its_request() {
    let site = Site::with(&[]);
    let mut client = site.serve_stdio(OLD, PUBLIC);
    assert_eq!(
        client.get("greet", json!({"who": "a".repeat(5 * MEBIBYTE)}))["id"],
        7
    );
}

#[test]
fn a_body_of_unstated_length_is_held_to_the_limit_too() {
    let site = Site::with(&[]);
    let (_server, url) = site.serve_http(&[]);
    let chunks = format!("{MEBIBYTE:x}\r\n{}\r\n", " ".repeat(MEBIBYTE)).repeat(5);
    let stream = open(
        &Http::new(&url, OLD),
        &(head("transfer-encoding: chunked") + &chunks),
    );
    assert_eq!(status_on(&stream), "413");
}

#[test]
fn idle_and_slow_connections_are_closed_and_a_quiet_stream_is_not() {
    let site = Site::with(&[]);
    let (_server, url) = site.serve_http(&["--idle-timeout", "1"]);
    let client = Http::new(&url, OLD);
    let mut stream = client.listen().unwrap();
    let unfinished_body = open(&client, &(head("content-length: 100") + "{"));
    for mut connection in ["", "POST /mcp HTTP/1.1\r\nhost: local"].map(|text| open(&client, text))
    {
        connection.read_to_end(&mut Vec::new()).unwrap();
    }
    assert_eq!(status_on(&unfinished_body), "408");
    site.write("fresh.yaml", "access: public\nbody: Fresh\n");
    assert!(stream.next().is_some());
}

#[test]
fn streams_are_bounded_and_strangers_cannot_take_them_all() {
    let site = Site::with(&[]);
    let (key, (_server, url)) = (
        site.key("owner", ADMIN),
        site.serve_http(&["--max-streams", "4"]),
    );
    let stranger = Http::new(&url, OLD);
    let get = "GET /mcp HTTP/1.1\r\nhost: localhost\r\naccept: text/event-stream\r\n\r\n";
    let held = [(); 3].map(|()| open(&stranger, get));
    assert!(held.iter().all(|stream| status_on(stream) == "200"));
    for revision in ERAS {
        let reply = Http::new(&url, revision).listen().err().unwrap();
        assert!(refusal(&reply.json(), LIMITED).contains("open streams"));
        assert!(reply.status == 503 && reply.headers.contains_key("retry-after"));
    }
    let _owners = stranger.bearing(&key).listen().unwrap();
    assert!(stranger.bearing(&key).listen().is_err());
    assert_eq!(stranger.list().status, 200);
    drop(held);
    until(|| stranger.listen().ok());
}

#[test]
fn replies_that_nobody_reads_are_bounded() {
    let site = Site::with(&[(
        "huge.yaml",
        "access: public\nbody: \"{{ 'a' * 15000000 }}\"\n",
    )]);
    let (_server, url) = site.serve_http(&["--idle-timeout", "600"]);
    let (mut client, mut unread) = (Http::new(&url, OLD), Vec::new());
    let body = request(OLD, "prompts/get", json!({"name": "huge"})).to_string();
    let ask = head(&format!("content-length: {}", body.len())) + &body;
    while status_on(unread.push_mut(open(&client, &ask))) == "200" {
        assert!(unread.len() < 30, "it holds too many");
    }
    assert!(refusal(&client.get("huge", json!({})), LIMITED).contains("large"));
    assert_eq!(client.names(), ["greet", "huge"]);
    drop(unread);
    until(|| client.get("huge", json!({})).get("result").cloned());
}

#[test]
fn completions_are_rate_limited_for_each_caller() {
    let site = Site::with(&[]);
    let (key, (_server, url)) = (site.key("owner", ADMIN), site.serve_http(&[]));
    let mut client = Http::new(&url, NEW);
    let mut replies = (0..5_000)
        .map(|_| client.complete("greet", "tone", ""))
        .enumerate();
    let (allowed, reply) = replies
        .find(|(_, reply)| reply.get("error").is_some())
        .unwrap();
    assert!(allowed >= 100 && refusal(&reply, LIMITED).contains("completions"));
    assert_eq!(client.names(), ["greet"]);
    assert!(
        client
            .bearing(&key)
            .complete("greet", "tone", "")
            .get("result")
            .is_some()
    );
}

#[test]
fn failed_credentials_are_rate_limited_and_good_ones_still_pass() {
    let site = Site::with(&[]);
    let (key, (_server, url)) = (site.key("owner", ADMIN), site.serve_http(&[]));
    let client = Http::new(&url, NEW);
    // With no public_url there is no proxy, so the header is only the client's word.
    let guess = |number: u8| {
        client
            .bearing("wrong")
            .with("x-forwarded-for", &format!("192.0.2.{number}"))
            .list()
    };
    let reply = (0..=u8::MAX)
        .map(guess)
        .find(|reply| reply.status != 401)
        .unwrap();
    assert!(reply.status == 429 && reply.headers.contains_key("retry-after"));
    assert_eq!(
        (client.bearing(&key).list().status, client.list().status),
        (200, 200)
    );
}

#[test]
fn a_render_that_runs_to_its_limit_delays_nothing_else() {
    let site = Site::with(&[ENDLESS]);
    let mut client = site.serve_stdio(OLD, ADMIN);
    let mut slow = request(OLD, "prompts/get", json!({"name": "endless"}));
    slow["id"] = "slow".into();
    client.send(&slow.to_string());
    assert_eq!(client.text("audit"), "SECRET");
    assert_eq!(client.complete("greet", "tone", "t")["id"], 7);
    assert!(refusal(&client.output.next().unwrap(), -32603).contains("limit"));
}

/// Replaces one value, anywhere in `json`, with one of another shape.
fn mutate(random: &mut fastrand::Rng, json: &mut Value) {
    let children: Vec<_> = json
        .as_object_mut()
        .into_iter()
        .flat_map(|members| members.values_mut())
        .collect();
    match random.choice(children).filter(|_| random.u8(..5) > 0) {
        Some(child) => mutate(random, child),
        None => {
            let nested = (0..100).fold(Value::Null, |inner, _| json!([inner]));
            let odd = [
                json!(-1),
                json!(1e300),
                json!(u64::MAX),
                json!(""),
                json!("a".repeat(999)),
                json!({}),
                nested,
                json!(true),
            ];
            *json = random.choice(odd).unwrap();
        }
    }
}

#[test]
fn no_request_goes_unanswered_or_harms_the_server() {
    let site = Site::with(&[]);
    let mut random = fastrand::Rng::with_seed(3);
    let get = json!({"name": "greet", "arguments": {"who": "Ada", "tone": "terse"}});
    let sound = [
        ("prompts/get", get.clone()),
        ("prompts/list", json!({"cursor": ""})),
        (
            "tools/call",
            json!({"name": "get_prompt", "arguments": get}),
        ),
        (
            "completion/complete",
            json!({"ref": {"type": "ref/prompt", "name": "greet"}, "argument": {"name": "tone", "value": "f"}}),
        ),
        (
            "initialize",
            json!({"protocolVersion": OLD, "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}),
        ),
        ("server/discover", json!({})),
    ];
    site.each_client(PUBLIC, &["--tools"], |client| {
        for _ in 0..500 {
            let (method, params) = random.choice(&sound).unwrap();
            let mut message = request(client.revision(), method, params.clone());
            mutate(&mut random, &mut message);
            let reply = client.exchange(&message.to_string());
            assert!(
                reply.get("result").is_some() || reply["error"]["code"] != -32603,
                "{message} gave {reply}"
            );
        }
        assert_eq!(client.names(), ["greet"]);
    });
}
