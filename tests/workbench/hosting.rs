//! The workbench as a server, and beside one.

use std::net::{TcpListener, TcpStream};
use std::process::Stdio;

use rmcp::model::GetPromptRequestParams;
use rmcp::service::{RoleClient, RunningService};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::transport::{StreamableHttpClientTransport, TokioChildProcess};
use rmcp::{ServiceError, ServiceExt};
use serde_json::{Value, json};

use crate::terminal::{Home, SAVE, Terminal};

type Client = RunningService<RoleClient, ()>;

async fn over_http(url: &str, key: Option<&str>) -> Client {
    let mut config = StreamableHttpClientTransportConfig::with_uri(url);
    config.auth_header = key.map(String::from);
    ().serve(StreamableHttpClientTransport::from_config(config))
        .await
        .expect("a connection")
}

async fn over_stdio(home: &Home, arguments: &[&str]) -> Client {
    let child = TokioChildProcess::builder(tokio::process::Command::from(home.command(arguments)))
        .stderr(Stdio::null());
    ().serve(child.spawn().expect("a process").0)
        .await
        .expect("a connection")
}

async fn get(client: &Client, name: &str, arguments: Value) -> Result<Value, ServiceError> {
    let request: GetPromptRequestParams =
        serde_json::from_value(json!({"name": name, "arguments": arguments})).expect("a request");
    Ok(json!(client.get_prompt(request).await?.messages))
}

fn output(home: &Home, arguments: &[&str]) -> String {
    let output = home.command(arguments).output().expect("a process");
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout)
        .expect("text")
        .trim()
        .to_owned()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_prompt_made_in_the_workbench_is_served_as_it_was_previewed() {
    let home = Home::new();
    let mut terminal = home.workbench();
    terminal
        .keys("nWrite Haiku\tA short poem.\r")
        .sees("write_haiku*");
    terminal.keys("A haiku on {{ args.topic }}.").back();
    terminal
        .keys("aatopic\tIts subject\ty\r")
        .sees("topic*")
        .back();
    terminal
        .keys("vautumn\r")
        .sees("A haiku on autumn.")
        .keys(SAVE)
        .sees("Saved write_haiku.yaml");
    terminal.keys("p").sees("hidden from public");
    terminal.until("the text to go", |terminal| {
        !terminal.screen().contents().contains("on autumn")
    });
    let url = terminal
        .keys("pp")
        .sees("A haiku on autumn.")
        .keys("s")
        .sees("public sees 1 of 2")
        .url();

    let key = output(&home, &["key", "add", "mine", "--as", "admin"]);
    let (public, admin) = (
        over_http(&url, None).await,
        over_http(&url, Some(&key)).await,
    );
    let topic = || json!({"topic": "autumn"});
    assert!(get(&public, "write_haiku", topic()).await.is_err());
    let served = get(&admin, "write_haiku", topic())
        .await
        .expect("the prompt");
    assert_eq!(served[0]["content"]["text"], "A haiku on autumn.");

    terminal.keys("e Unsaved.").sees("autumn. Unsaved.").back();
    assert_eq!(get(&admin, "write_haiku", topic()).await.ok(), Some(served));
    terminal
        .keys("t")
        .sees("refused: hidden")
        .keys("s")
        .sees("http off");
    assert!(
        TcpStream::connect(url.trim_start_matches("http://").trim_end_matches("/mcp")).is_err()
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn preview_render_stdio_and_http_give_each_caller_the_same_messages() {
    let home = Home::new();
    home.write("prompts/_content/blog/_collection.yaml", "access: public\n");
    home.write(
        "prompts/_content/blog/open.yaml",
        "title: \"Café \\t \\e[1m\"\n",
    );
    home.write(
        "prompts/_content/blog/closed.yaml",
        "title: Unfinished\ndraft: true\n",
    );
    let prompt = "\
description: All kinds.
access: public
arguments: [{name: count, type: integer}]
examples: [{args: {count: 2}}]
messages:
  - role: user
    content: \"{{ persona }} {{ args.count + 1 }} {{ cms.collection('blog') | map(attribute='title') | join }}  \\r\\n\"
  - role: assistant
    content: [{type: image, data: aGk=, mimeType: image/png}, {type: resource, resource: {uri: 'a:{{ args.count }}', text: x}}]
";
    home.write("prompts/all.yaml", prompt);
    let mut terminal = home.shell("exec $CUEDECK --http");
    let url = terminal.url();
    terminal.keys("w");
    let mut seen = Vec::new();
    for persona in ["admin", "public", "authenticated"] {
        let previewed: Value =
            serde_json::from_str(&terminal.keys("yp").clipboard()).expect("JSON");
        let rendered: Value = serde_json::from_str(&output(
            &home,
            &["render", "all", "count=2", "--json", "--as", persona],
        ))
        .expect("JSON");
        assert_eq!(previewed, rendered);
        let key =
            (persona != "public").then(|| output(&home, &["key", "add", persona, "--as", persona]));
        for client in [
            over_stdio(&home, &["serve", "--as", persona]).await,
            over_http(&url, key.as_deref()).await,
        ] {
            assert_eq!(
                get(&client, "all", json!({"count": "2"}))
                    .await
                    .expect("the prompt"),
                previewed["messages"]
            );
        }
        assert_eq!(
            previewed.to_string().contains("Unfinished"),
            persona == "admin"
        );
        assert!(!seen.contains(&previewed));
        seen.push(previewed);
    }
}

#[test]
fn a_busy_port_is_a_message_and_the_next_try_can_work() {
    let (home, holder) = (
        Home::new(),
        TcpListener::bind("127.0.0.1:0").expect("a port"),
    );
    let mut terminal = home.shell(&format!(
        "exec $CUEDECK --http {}",
        holder.local_addr().expect("an address")
    ));
    terminal.sees("the port is in use").sees("Hello there.");
    drop(holder);
    terminal.keys("s").sees("Serving http://");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_requests_of_a_separate_server_show_and_lead_to_their_prompt() {
    let home = Home::new();
    home.write("prompts/secret.yaml", "description: x\nbody: Closed.\n");
    let mut terminal = home.workbench();
    let client = over_stdio(&home, &["serve", "--as", "public"]).await;
    assert!(get(&client, "secret", json!({})).await.is_err());
    terminal
        .sees("stdio 1")
        .keys("t")
        .sees("refused: hidden")
        .keys("\r")
        .sees("hidden from public")
        .sees("Body · secret");
}

fn request(id: u32, method: &str, params: Value) -> String {
    format!(
        "{}\n",
        json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
    )
}

#[test]
fn stdio_is_served_on_the_pipes_with_no_stray_byte_while_the_terminal_has_the_workbench() {
    use std::io::Write;
    let home = Home::new();
    home.write("editor", "echo noise; echo 'From the editor.' > \"$1\"\n");
    let mut terminal = home.shell("mkfifo in && echo ready && EDITOR='sh editor' exec $CUEDECK --stdio --as public < in > out");
    terminal.sees("ready");
    let mut input = std::fs::File::create(home.path("in")).expect("the pipe");
    let mut send = |line: String| input.write_all(line.as_bytes()).expect("a write");
    let answered = |terminal: &mut Terminal, text: &str| {
        _ = terminal.until(text, |_| home.read("out").contains(text))
    };
    send(request(
        1,
        "initialize",
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "probe", "version": "1"}}),
    ));
    send("{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n".into());
    terminal
        .sees("stdio 1")
        .keys("yE")
        .sees("From the editor.")
        .keys(SAVE)
        .sees("Saved");
    send(request(2, "prompts/get", json!({"name": "greet"})));
    answered(&mut terminal, "From the editor.");
    terminal
        .keys("o")
        .keys(SAVE)
        .sees("would withdraw")
        .keys("y");
    answered(&mut terminal, "list_changed");
    terminal.keys("t").sees("probe").sees("get         greet");

    drop(input);
    assert_eq!(terminal.exit_code(), 0);
    terminal.is_restored();
    for line in home.read("out").split_terminator('\n') {
        assert_eq!(
            serde_json::from_str::<Value>(line)
                .ok()
                .map(|message| message["jsonrpc"].clone()),
            Some("2.0".into()),
            "{line:?}"
        );
    }
}

#[test]
fn stdio_in_a_background_job_says_that_it_has_no_terminal_and_just_serves() {
    let home = Home::new();
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "probe", "version": "1"}});
    home.write(
        "in",
        &(request(1, "initialize", hello) + &request(2, "prompts/get", json!({"name": "greet"}))),
    );
    let mut terminal = home.shell("set -m; $CUEDECK --stdio < in > out & wait");
    assert_eq!(terminal.sees("no terminal").exit_code(), 0);
    assert!(home.read("out").contains("Hello there."));
}
