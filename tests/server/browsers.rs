//! Browser clients on other origins.

use crate::client::{Http, NEW, Reply};
use crate::site::{ADMIN, Site};

const ALLOW_ORIGIN: &str = "access-control-allow-origin";
const APP: &str = "https://app.example.org";

fn preflight(client: &Http) -> Reply {
    let client = client.with(
        "access-control-request-headers",
        "authorization, mcp-method",
    );
    client.send("OPTIONS", "").into()
}

#[test]
fn only_an_allowed_origin_gets_cors_and_it_still_needs_credentials() {
    let settings =
        "server: {require_auth: true, allowed_origins: ['https://App.example.org:443/']}\n";
    let site = Site::with(&[("cuedeck.yaml", settings)]);
    let (key, (_server, url)) = (site.key("owner", ADMIN), site.serve_http(&[]));
    let client = Http::new(&url, NEW);

    let app = client.with("origin", APP);
    let allowed = preflight(&app);
    assert_eq!(
        allowed.header("access-control-allow-headers"),
        "authorization, mcp-method"
    );
    let challenge = app.list();
    assert!(
        challenge
            .header("access-control-expose-headers")
            .contains("www-authenticate")
    );
    for (reply, status) in [
        (allowed, 204),
        (challenge, 401),
        (app.bearing(&key).list(), 200),
    ] {
        assert_eq!((reply.status, reply.header(ALLOW_ORIGIN)), (status, APP));
    }

    for origin in [
        "http://app.example.org",
        "https://app.example.org:8443",
        "https://app.example.org.test",
        "null",
    ] {
        let other = client.with("origin", origin).bearing(&key);
        for reply in [preflight(&other), other.list()] {
            assert_eq!((reply.status, reply.headers.get(ALLOW_ORIGIN)), (403, None));
        }
    }
    assert_eq!(client.bearing(&key).list().headers.get(ALLOW_ORIGIN), None);
}

#[test]
fn a_value_that_is_not_one_exact_origin_stops_the_server_from_starting() {
    let site = Site::with(&[]);
    for origin in [
        "*",
        "null",
        "app.example.org",
        "localhost:3000",
        "https://*.example.org",
        "https://example.org/app",
    ] {
        let error = site.fail(&["serve", "--http", "0", "--allowed-origin", origin], 1);
        assert!(
            error.contains("allowed_origins") && error.contains(origin),
            "{error}"
        );
    }
}
