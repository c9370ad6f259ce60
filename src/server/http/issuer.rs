//! Fetches an authorization server's signing keys, by way of its metadata. All of it blocks.

use std::time::Duration;

use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey, Header};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use ureq::tls::{RootCerts, TlsConfig};
use url::Url;

use super::site::{is_loopback, parse_url};

const PATIENCE: Duration = Duration::from_secs(3);
const DOCUMENT_BYTES: u64 = 1024 * 1024;

pub struct SigningKey {
    id: Option<String>,
    algorithm: Option<Algorithm>,
    pub key: DecodingKey,
}

impl SigningKey {
    /// `None` for a key of another use, and for a shared secret, which anyone could read there.
    fn read(jwk: serde_json::Value) -> Option<Self> {
        let algorithm = jwk
            .get("alg")
            .map(Algorithm::deserialize)
            .transpose()
            .ok()?;
        let jwk: Jwk = serde_json::from_value(jwk).ok()?;
        let key = DecodingKey::from_jwk(&jwk).ok()?;
        let signs = matches!(
            jwk.common.public_key_use,
            None | Some(PublicKeyUse::Signature)
        );
        let id = jwk.common.key_id;
        (signs && key.family() != AlgorithmFamily::Hmac).then_some(Self { id, algorithm, key })
    }

    pub fn may_have_signed(&self, header: &Header) -> bool {
        self.key.family() == header.alg.family()
            && self.algorithm.is_none_or(|only| only == header.alg)
            && (header.kid.is_none() || self.id.is_none() || header.kid == self.id)
    }
}

#[derive(Clone)]
pub struct Issuer {
    /// As written, which is what tokens and metadata must say, letter for letter.
    pub name: String,
    url: Url,
}

impl Issuer {
    pub fn new(name: &str) -> Result<Self, String> {
        let url = parse_url("the OAuth issuer", name)?;
        require_secure(&url)?;
        Ok(Self {
            name: name.to_owned(),
            url,
        })
    }

    pub fn signing_keys(&self) -> Result<Vec<SigningKey>, String> {
        #[derive(Deserialize)]
        struct KeySet {
            keys: Vec<serde_json::Value>,
        }
        let url = self.keys_url()?;
        let KeySet { keys } =
            fetch(&url)?.ok_or_else(|| format!("there is no key set at {url}"))?;
        Ok(keys.into_iter().filter_map(SigningKey::read).collect())
    }

    /// Looks in each place that OpenID Connect and RFC 8414 give.
    fn keys_url(&self) -> Result<Url, String> {
        #[derive(Deserialize)]
        struct Metadata {
            issuer: String,
            jwks_uri: String,
        }
        let path = self.url.path().trim_end_matches('/');
        let mut problem = format!("{} publishes no metadata with a jwks_uri", self.name);
        for place in [
            format!("{path}/.well-known/openid-configuration"),
            format!("/.well-known/oauth-authorization-server{path}"),
            format!("/.well-known/openid-configuration{path}"),
        ] {
            let mut url = self.url.clone();
            url.set_path(&place);
            match fetch(&url)? {
                Some(Metadata { issuer, jwks_uri }) if issuer == self.name => {
                    let keys =
                        Url::parse(&jwks_uri).map_err(|error| format!("jwks_uri: {error}"))?;
                    return require_secure(&keys).map(|()| keys);
                }
                Some(Metadata { issuer, .. }) => {
                    problem = format!("{url} names the issuer {issuer:?}, not {:?}", self.name);
                }
                None => {}
            }
        }
        Err(problem)
    }
}

/// Whoever can change the keys on their way can sign in as anyone.
fn require_secure(url: &Url) -> Result<(), String> {
    let is_secure = url.scheme() == "https" || is_loopback(url);
    is_secure
        .then_some(())
        .ok_or_else(|| format!("signing keys must come over https, and {url} is not"))
}

/// `None` where the server answers, but not with such a document.
fn fetch<T: DeserializeOwned>(url: &Url) -> Result<Option<T>, String> {
    let roots = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    let agent = (ureq::Agent::config_builder().timeout_global(Some(PATIENCE)))
        .tls_config(roots.build())
        .https_only(url.scheme() == "https")
        .proxy(ureq::Proxy::try_from_env().filter(|_| !is_loopback(url)))
        .build()
        .new_agent();
    let body = (agent.get(url.as_str()).call()).and_then(|mut response| {
        response
            .body_mut()
            .with_config()
            .limit(DOCUMENT_BYTES)
            .read_to_vec()
    });
    match body {
        Ok(body) => Ok(serde_json::from_slice(&body).ok()),
        Err(ureq::Error::StatusCode(400..500)) => Ok(None),
        Err(error) => Err(format!("{url}: {error}")),
    }
}
