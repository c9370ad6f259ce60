//! The server's own URLs, and the checks of a request's Host and Origin against them.

use std::net::{IpAddr, SocketAddr};

use http::uri::Authority;
use http::{HeaderMap, HeaderValue};
use url::{Host, Url};

use crate::settings::ServerSettings;

const DEFAULT_PORT: u16 = 7411;
pub const MCP_PATH: &str = "/mcp";
/// Added to the path, this gives the same endpoint but always requires credentials.
pub const AUTH_SUFFIX: &str = "/auth";
const METADATA_PATH: &str = "/.well-known/oauth-protected-resource";

/// `host:port`. A port alone means loopback, and a host alone means the default port.
pub fn address(settings: &ServerSettings) -> String {
    let address = settings.address.as_deref().unwrap_or("127.0.0.1");
    if let Ok(ip) = address.trim_matches(['[', ']']).parse() {
        return SocketAddr::new(ip, DEFAULT_PORT).to_string();
    }
    match address.rsplit_once(':') {
        Some(("", port)) => format!("127.0.0.1:{port}"),
        Some(_) => address.to_owned(),
        None if address.bytes().all(|byte| byte.is_ascii_digit()) => format!("127.0.0.1:{address}"),
        None => format!("{address}:{DEFAULT_PORT}"),
    }
}

/// Where a client on this machine finds a server that listens on `address`.
pub fn local_url(address: &str) -> String {
    let address = match address.rsplit_once(':') {
        Some(("0.0.0.0", port)) => &format!("127.0.0.1:{port}"),
        Some(("[::]", port)) => &format!("[::1]:{port}"),
        _ => address,
    };
    format!("http://{address}{MCP_PATH}")
}

/// Parses the value of `setting` as a plain http or https URL.
pub fn parse_url(setting: &str, text: &str) -> Result<Url, String> {
    let is_plain = |url: &Url| {
        matches!(url.scheme(), "http" | "https")
            && (url.query(), url.fragment(), url.username(), url.password())
                == (None, None, "", None)
    };
    Url::parse(text).ok().filter(is_plain).ok_or_else(|| {
        format!("{setting} must be an http or https URL with no login, query or fragment, which {text:?} is not")
    })
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(ip)) => ip.is_loopback(),
        Some(Host::Ipv6(ip)) => ip.is_loopback(),
        None => false,
    }
}

pub struct Site {
    /// The endpoint's URL as clients see it, normalized.
    url: Url,
    /// The URL as the settings spell it, which is how an issuer will have it too.
    configured_url: String,
    is_behind_proxy: bool,
}

impl Site {
    pub fn new(settings: &ServerSettings, local_url: &str) -> Result<Self, String> {
        let configured_url = settings.public_url.as_deref().unwrap_or(local_url);
        let mut url = parse_url("public_url", configured_url)?;
        let path = url.path().trim_end_matches('/').to_owned();
        url.set_path(if path.is_empty() { MCP_PATH } else { &path });
        Ok(Self {
            url,
            configured_url: configured_url.to_owned(),
            is_behind_proxy: settings.public_url.is_some(),
        })
    }

    pub fn url(&self) -> &str {
        self.url.as_str()
    }

    /// The client's address. Behind a proxy, that is the last one in `X-Forwarded-For`. The header
    /// counts only from a private address, because anyone who can connect directly could forge it.
    pub fn client_address(&self, headers: &HeaderMap, remote: IpAddr) -> IpAddr {
        let is_private = match remote {
            IpAddr::V4(ip) => ip.is_private() || ip.is_link_local(),
            IpAddr::V6(ip) => ip.is_unique_local() || ip.is_unicast_link_local(),
        };
        let is_proxy = self.is_behind_proxy && (is_private || remote.is_loopback());
        let forwarded = || {
            let chain = headers.get_all("x-forwarded-for").iter().next_back()?;
            chain.to_str().ok()?.rsplit(',').next()?.trim().parse().ok()
        };
        is_proxy.then(forwarded).flatten().unwrap_or(remote)
    }

    /// What a token for this server may have as its `aud`.
    pub fn audiences(&self) -> [String; 3] {
        [
            self.configured_url.clone(),
            self.url.to_string(),
            format!("{}{AUTH_SUFFIX}", self.url),
        ]
    }

    /// RFC 9728 requires metadata for the exact URL that the client used, including its `suffix`.
    pub fn metadata_url(&self, suffix: &str) -> String {
        format!(
            "{}{METADATA_PATH}{}{suffix}",
            self.url.origin().ascii_serialization(),
            self.url.path()
        )
    }

    /// The resource whose RFC 9728 metadata is at `path`.
    pub fn resource_at(&self, path: &str) -> Option<String> {
        let path = path.strip_prefix(METADATA_PATH)?;
        let (path, suffix) = path
            .strip_suffix(AUTH_SUFFIX)
            .map_or((path, ""), |path| (path, AUTH_SUFFIX));
        ["", MCP_PATH, self.url.path()]
            .contains(&path)
            .then(|| format!("{}{suffix}", self.url))
    }

    /// Prevents DNS rebinding, in which a web page points its own host name at this machine.
    pub fn allows_host(&self, host: &Authority, local: IpAddr) -> bool {
        is_local(host.host(), local)
            || (self.url.host_str()).is_some_and(|known| known.eq_ignore_ascii_case(host.host()))
    }

    /// A page on another local port counts as another origin.
    pub fn is_own_origin(&self, origin: &HeaderValue, host: &Authority, local: IpAddr) -> bool {
        let Some(origin) = origin
            .to_str()
            .ok()
            .and_then(|origin| Url::parse(origin).ok())
        else {
            return false;
        };
        origin.origin() == self.url.origin()
            || (origin.scheme() == "http"
                && origin.host_str().is_some_and(|name| is_local(name, local))
                && is_local(host.host(), local)
                && origin.port() == host.port_u16())
    }
}

fn is_local(host: &str, local: IpAddr) -> bool {
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(ip) => ip.is_loopback() || ip == local,
        Err(_) => host.eq_ignore_ascii_case("localhost"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_forwarded_address_counts_only_from_a_private_one() -> Result<(), Box<dyn std::error::Error>>
    {
        let settings = ServerSettings {
            public_url: Some("https://prompts.example.org".to_owned()),
            ..Default::default()
        };
        let (site, mut headers) = (Site::new(&settings, "")?, HeaderMap::new());
        headers.insert("x-forwarded-for", "192.0.2.1, 192.0.2.2".parse()?);
        for (remote, client) in [
            ("127.0.0.1", "192.0.2.2"),
            ("10.1.2.3", "192.0.2.2"),
            ("fd00::1", "192.0.2.2"),
            ("198.51.100.7", "198.51.100.7"),
        ] {
            assert_eq!(
                site.client_address(&headers, remote.parse()?).to_string(),
                client
            );
        }
        Ok(())
    }

    #[test]
    fn an_address_may_leave_out_its_host_or_its_port() {
        for (given, expected) in [
            (None, "127.0.0.1:7411"),
            (Some("8080"), "127.0.0.1:8080"),
            (Some(":0"), "127.0.0.1:0"),
            (Some("0.0.0.0"), "0.0.0.0:7411"),
            (Some("::1"), "[::1]:7411"),
            (Some("[::]:80"), "[::]:80"),
            (Some("localhost"), "localhost:7411"),
        ] {
            let address_of = |address| {
                super::address(&ServerSettings {
                    address,
                    ..Default::default()
                })
            };
            assert_eq!(address_of(given.map(str::to_owned)), expected);
        }
    }
}
