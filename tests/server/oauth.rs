//! Access tokens, from an issuer that the test runs on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};
use std::thread;

use aws_lc_rs::rsa;
use aws_lc_rs::signature::{Ed25519KeyPair, KeyPair, RSA_PKCS1_SHA256};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD as BASE64;
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::client::{Client, ERAS, Http, NEW, Reply};
use crate::site::{ADMIN, Process, Site, until_true};

struct Issuer {
    url: String,
    signer: Ed25519KeyPair,
    /// Its public key, or `None` while it is down.
    published: Arc<Mutex<Option<Value>>>,
}

impl Issuer {
    fn start() -> Self {
        Self::start_at("/realm", "/.well-known/oauth-authorization-server/realm")
    }

    fn start_at(path: &str, metadata_path: &str) -> Self {
        let (keys_path, metadata_path) = (format!("{path}/keys"), metadata_path.to_owned());
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}{path}", listener.local_addr().unwrap());
        let issuer = Self {
            url: url.clone(),
            signer: Ed25519KeyPair::generate().unwrap(),
            published: Arc::default(),
        };
        let published = Arc::clone(&issuer.published);
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let (status, body) = match (
                    head[0].split(' ').nth(1).unwrap(),
                    &*published.lock().unwrap(),
                ) {
                    (_, None) => (503, json!({})),
                    (path, _) if path == metadata_path => (
                        200,
                        json!({"issuer": url, "jwks_uri": format!("{url}/keys")}),
                    ),
                    (path, key) if path == keys_path => {
                        (200, json!({"keys": [{"kty": "unheard of"}, key]}))
                    }
                    _ => (404, json!({})),
                };
                let _ = write!(
                    stream,
                    "HTTP/1.1 {status} -\r\nconnection: close\r\n\r\n{body}"
                );
            }
        });
        issuer.publish();
        issuer
    }

    fn publish(&self) {
        let public = BASE64.encode(self.signer.public_key());
        *self.published.lock().unwrap() =
            Some(json!({"kty": "OKP", "crv": "Ed25519", "x": public, "kid": "only"}));
    }

    fn sign(&self, claims: &Value) -> String {
        let signed = unsigned("EdDSA", claims);
        format!(
            "{signed}.{}",
            BASE64.encode(self.signer.sign(signed.as_bytes()))
        )
    }
}

fn unsigned(algorithm: &str, claims: &Value) -> String {
    let parts = [&json!({"alg": algorithm, "kid": "only"}), claims];
    parts.map(|part| BASE64.encode(part.to_string())).join(".")
}

fn in_seconds(seconds: i64) -> Value {
    (Timestamp::now().as_second() + seconds).into()
}

struct Setup {
    site: Site,
    issuer: Issuer,
    server: Process,
    url: String,
}

impl Setup {
    fn new(flags: &[&str]) -> Self {
        let issuer = Issuer::start();
        let site = Site::with(&[(
            "cuedeck.yaml",
            &format!("server: {{oauth: {{issuer: '{}'}}}}\n", issuer.url),
        )]);
        let (server, url) = site.serve_http(flags);
        Self {
            site,
            issuer,
            server,
            url,
        }
    }

    fn claims(&self) -> Value {
        json!({"iss": self.issuer.url, "aud": self.url, "exp": in_seconds(600), "sub": "u1", "groups": ["editors"]})
    }

    /// A token with one claim changed, or with null left out.
    fn token_with(&self, claim: &str, value: Value) -> String {
        let mut claims = self.claims();
        claims[claim] = value;
        claims
            .as_object_mut()
            .unwrap()
            .retain(|_, value| !value.is_null());
        self.issuer.sign(&claims)
    }

    fn token(&self) -> String {
        self.issuer.sign(&self.claims())
    }

    fn client(&self) -> Http {
        Http::new(&self.url, NEW)
    }

    fn present(&self, token: &str) -> Reply {
        self.client().bearing(token).list()
    }
}

#[test]
fn a_token_is_authenticated_with_its_groups_and_never_admin() {
    let setup = Setup::new(&[]);
    let token = setup.token_with("groups", json!(["editors", "admin"]));
    for revision in ERAS {
        let mut client = Http::new(&setup.url, revision).bearing(&token);
        assert_eq!(client.text("whoami"), "authenticated admin+editors");
        assert_eq!(client.names(), ["greet", "whoami"]);
    }
    setup.server.wait_for_log(r#"with="token u1""#);
    assert!(
        !setup
            .server
            .log()
            .contains(token.rsplit('.').next().unwrap())
    );
}

#[test]
fn groups_come_from_the_named_claim() {
    let setup = Setup::new(&["--oauth-groups-claim", "realm.roles"]);
    let token = setup.token_with("realm", json!({"roles": ["staff"]}));
    assert_eq!(
        setup.client().bearing(&token).text("whoami"),
        "authenticated staff"
    );
}

#[test]
fn each_fault_in_a_token_is_refused_with_its_reason() {
    let setup = Setup::new(&[]);
    assert_eq!(
        setup
            .present(&setup.token_with("aud", json!(["other", setup.url])))
            .status,
        200
    );
    let (good, stranger) = (setup.token(), Issuer::start());
    let (signature, other) = (
        good.rsplit('.').next().unwrap(),
        setup.token_with("groups", json!(["staff"])),
    );
    let secret = aws_lc_rs::hmac::Key::new(
        aws_lc_rs::hmac::HMAC_SHA256,
        setup.issuer.signer.public_key().as_ref(),
    );
    let shared = unsigned("HS256", &setup.claims());
    for (token, reason) in [
        (setup.token_with("exp", in_seconds(-1)), "expired"),
        (setup.token_with("exp", in_seconds(-3600)), "expired"),
        (setup.token_with("nbf", in_seconds(3600)), "not valid yet"),
        (
            setup.token_with("aud", json!("https://other.example.org/mcp")),
            "audience",
        ),
        (
            setup.token_with("iss", json!(stranger.url)),
            "another issuer",
        ),
        (setup.token_with("exp", Value::Null), "claims"),
        (setup.token_with("aud", Value::Null), "claims"),
        (setup.token_with("iss", Value::Null), "claims"),
        (setup.token_with("iss", json!([setup.issuer.url])), "claims"),
        (setup.token_with("groups", json!({"a": 1})), "groups claim"),
        (stranger.sign(&setup.claims()), "not signed"),
        (
            format!("{}.{signature}", other.rsplit_once('.').unwrap().0),
            "not signed",
        ),
        (
            format!(
                "{shared}.{}",
                BASE64.encode(aws_lc_rs::hmac::sign(&secret, shared.as_bytes()))
            ),
            "not signed",
        ),
        (
            format!("{}.", unsigned("none", &setup.claims())),
            "signed token",
        ),
    ] {
        let reply = setup.present(&token);
        assert_eq!(reply.status, 401, "{reason}");
        assert!(
            reply.header("www-authenticate").contains(reason),
            "{reason}: {reply:?}"
        );
    }
}

#[test]
fn a_token_that_expires_is_refused_from_then_on_and_its_streams_end() {
    let setup = Setup::new(&[]);
    let token = setup.token_with("exp", in_seconds(4));
    let streams = ERAS.map(|revision| {
        Http::new(&setup.url, revision)
            .bearing(&token)
            .listen()
            .unwrap()
    });
    assert!(
        streams
            .into_iter()
            .flatten()
            .all(|message| message.get("method").is_none())
    );
    assert_eq!(setup.present(&token).status, 401);
}

#[test]
fn a_rotated_key_is_picked_up_and_the_old_one_dropped() {
    let mut setup = Setup::new(&[]);
    let old = setup.token();
    assert_eq!(setup.present(&old).status, 200);
    setup.issuer.signer = Ed25519KeyPair::generate().unwrap();
    setup.issuer.publish();
    assert_eq!(setup.present(&setup.token()).status, 200);
    assert_eq!(setup.present(&old).status, 401);
}

#[test]
fn an_issuer_that_is_down_lets_nobody_in_by_token_and_stops_nobody_else() {
    let setup = Setup::new(&[]);
    *setup.issuer.published.lock().unwrap() = None;
    assert_eq!(setup.present(&setup.token()).status, 401);
    assert_eq!(setup.present(&setup.site.key("owner", ADMIN)).status, 200);
    assert_eq!(setup.client().list().status, 200);
    setup.server.wait_for_log("can't fetch the issuer's keys");
    setup.issuer.publish();
    until_true(|| setup.present(&setup.token()).status == 200);
}

#[test]
fn the_challenge_leads_to_metadata_that_names_the_issuer() {
    let setup = Setup::new(&["--public-url", "https://prompts.example.org/mcp"]);
    let reply = setup.client().at("/mcp/auth").list();
    let path = "/.well-known/oauth-protected-resource/mcp/auth";
    let challenge =
        format!(r#"Bearer realm="cuedeck", resource_metadata="https://prompts.example.org{path}""#);
    assert_eq!(
        (reply.status, reply.header("www-authenticate")),
        (401, &*challenge)
    );
    for (path, resource) in [
        (path, "https://prompts.example.org/mcp/auth"),
        (
            "/.well-known/oauth-protected-resource/mcp",
            "https://prompts.example.org/mcp",
        ),
        (
            "/.well-known/oauth-protected-resource",
            "https://prompts.example.org/mcp",
        ),
    ] {
        let metadata = setup.client().at(path).fetch().json();
        assert_eq!(metadata["resource"], resource);
        assert_eq!(metadata["authorization_servers"], json!([setup.issuer.url]));
        let token = setup.token_with("aud", resource.into());
        assert_eq!(
            setup.client().at("/mcp/auth").bearing(&token).list().status,
            200
        );
    }
    assert_eq!(
        setup.present(&setup.token()).status,
        401,
        "the local URL is no longer the audience"
    );
}

/// An issuer like most products: OpenID Connect metadata, and RS256.
struct RsaIssuer {
    url: String,
    key: rsa::KeyPair,
}

impl RsaIssuer {
    fn start(path: &str) -> Self {
        let issuer = Issuer::start_at(path, &format!("{path}/.well-known/openid-configuration"));
        let key = rsa::KeyPair::generate(rsa::KeySize::Rsa2048).unwrap();
        // In the DER form of a 2048-bit key, the modulus follows nine bytes of headers.
        let modulus = BASE64.encode(&key.public_key().as_ref()[9..265]);
        *issuer.published.lock().unwrap() = Some(json!({
            "kty": "RSA", "use": "sig", "kid": "only", "x5t": "only", "n": modulus, "e": "AQAB", "issuer": issuer.url,
        }));
        Self {
            url: issuer.url,
            key,
        }
    }

    fn sign(&self, mut claims: Value) -> String {
        (claims["iss"], claims["iat"], claims["exp"]) =
            (json!(self.url), in_seconds(-5), in_seconds(600));
        let (signed, mut signature) = (unsigned("RS256", &claims), [0; 256]);
        let random = aws_lc_rs::rand::SystemRandom::new();
        self.key
            .sign(
                &RSA_PKCS1_SHA256,
                &random,
                signed.as_bytes(),
                &mut signature,
            )
            .unwrap();
        format!("{signed}.{}", BASE64.encode(signature))
    }
}

#[test]
fn entra_id_tokens_pass_by_client_id_and_overflowed_groups_grant_nothing() {
    const API: &str = "3f6c1b9e-52d4-4a07-9c11-8be0d7a4c2f5";
    const GROUP: &str = "a41d07c3-9b2e-4f60-8d35-1c7e5f90b6aa";
    let issuer = RsaIssuer::start("/7d2e90b4-16af-4c83-b5d9-0e4a6c31f872/v2.0");
    let settings = format!(
        "groups: {{default: [notes], {GROUP}: [notes]}}\nserver: {{oauth: {{issuer: '{}', audience: {API}}}}}\n",
        issuer.url
    );
    let site = Site::new(&[
        ("cuedeck.yaml", &settings),
        ("_content/notes/_collection.yaml", "access: authenticated\n"),
        ("notes.yaml", "target: notes\nbody: Notes\n"),
        ("staff.yaml", "access: authenticated\nbody: Staff\n"),
    ]);
    let (_server, url) = site.serve_http(&[]);
    let client_with = |claim: &str, value: Value| {
        let mut claims = json!({"aud": API, "ver": "2.0", "nbf": in_seconds(-5), "sub": "Zk3", "scp": "prompts.read"});
        claims[claim] = value;
        Http::new(&url, NEW).bearing(&issuer.sign(claims))
    };
    assert_eq!(
        client_with("groups", json!([GROUP])).names(),
        ["notes", "staff"]
    );
    assert_eq!(
        client_with("name", json!("No groups")).names(),
        ["notes", "staff"]
    );
    assert_eq!(
        client_with("_claim_names", json!({"groups": "src1"})).names(),
        ["staff"]
    );
    assert_eq!(client_with("hasgroups", json!(true)).names(), ["staff"]);
    assert_eq!(client_with("aud", json!(GROUP)).list().status, 401);
}

#[test]
fn keycloak_tokens_pass_once_the_client_asks_for_the_advertised_scope() {
    let issuer = RsaIssuer::start("/realms/newsroom");
    let oauth = "groups_claim: realm_access.roles, scopes: [openid, 'mcp:prompts']";
    let settings = format!("server: {{oauth: {{issuer: '{}', {oauth}}}}}\n", issuer.url);
    let site = Site::with(&[("cuedeck.yaml", &settings)]);
    let (_server, url) = site.serve_http(&[]);
    let client = Http::new(&url, NEW);
    let challenge = client.at("/mcp/auth").list();
    assert!(
        challenge
            .header("www-authenticate")
            .contains(r#"scope="openid mcp:prompts""#)
    );
    let metadata = client
        .at("/.well-known/oauth-protected-resource/mcp")
        .fetch()
        .json();
    assert_eq!(
        metadata["scopes_supported"],
        json!(["openid", "mcp:prompts"])
    );

    let client_with = |audience: Value| {
        client.bearing(&issuer.sign(json!({
            "aud": audience, "typ": "Bearer", "azp": "editor", "sub": "9c1f", "scope": "openid mcp:prompts",
            "realm_access": {"roles": ["editors", "offline_access"]},
        })))
    };
    assert_eq!(
        client_with(json!([url, "account"])).text("whoami"),
        "authenticated editors+offline_access"
    );
    assert_eq!(client_with(json!("account")).list().status, 401);
}

#[test]
fn a_scope_that_would_break_the_challenge_is_refused() {
    let words = [
        "serve",
        "--http",
        "0",
        "--oauth-issuer",
        "http://127.0.0.1:1",
        "--oauth-scope",
        "a\" b",
    ];
    assert!(Site::with(&[]).fail(&words, 1).contains("scope"));
}

#[test]
fn tokens_stop_working_when_their_issuer_is_taken_out_of_the_settings() {
    let setup = Setup::new(&[]);
    let token = setup.token();
    assert_eq!(setup.present(&token).status, 200);
    setup.site.write("cuedeck.yaml", "server: {}\n");
    until_true(|| setup.present(&token).status == 401);
}

#[test]
fn an_issuer_must_use_https_unless_it_is_on_loopback() {
    let words = [
        "serve",
        "--http",
        "0",
        "--oauth-issuer",
        "http://id.example.org",
    ];
    assert!(Site::with(&[]).fail(&words, 1).contains("https"));
}
