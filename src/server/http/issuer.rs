//! Fetches an authorization server's signing keys, using its metadata.

use std::error::Error;
use std::time::Duration;

use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{Algorithm, AlgorithmFamily, DecodingKey, Header};
use reqwest::redirect::Policy;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use url::Url;

use super::site::{is_loopback, parse_url};

const TIMEOUT: Duration = Duration::from_secs(3);
const MAX_DOCUMENT_BYTES: usize = 1024 * 1024;

pub struct SigningKey {
    id: Option<String>,
    algorithm: Option<Algorithm>,
    pub key: DecodingKey,
}

impl SigningKey {
    /// Returns `None` for a key that is not for signatures, and for a shared secret, which would be public.
    fn from_jwk(jwk: serde_json::Value) -> Option<Self> {
        let algorithm = jwk
            .get("alg")
            .map(Algorithm::deserialize)
            .transpose()
            .ok()?;
        let jwk: Jwk = serde_json::from_value(jwk).ok()?;
        let key = DecodingKey::from_jwk(&jwk).ok()?;
        let is_for_signatures = matches!(
            jwk.common.public_key_use,
            None | Some(PublicKeyUse::Signature)
        );
        let id = jwk.common.key_id;
        (is_for_signatures && key.family() != AlgorithmFamily::Hmac).then_some(Self {
            id,
            algorithm,
            key,
        })
    }

    pub fn may_have_signed(&self, header: &Header) -> bool {
        self.key.family() == header.alg.family()
            && self.algorithm.is_none_or(|only| only == header.alg)
            && (header.kid.is_none() || self.id.is_none() || header.kid == self.id)
    }
}

#[derive(Clone)]
pub struct Issuer {
    /// The URL as the settings spell it. Tokens and metadata must match it exactly.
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

    pub async fn signing_keys(&self) -> Result<Vec<SigningKey>, String> {
        #[derive(Deserialize)]
        struct KeySet {
            keys: Vec<serde_json::Value>,
        }
        let url = self.keys_url().await?;
        let KeySet { keys } = fetch(&url)
            .await?
            .ok_or_else(|| format!("there is no key set at {url}"))?;
        Ok(keys.into_iter().filter_map(SigningKey::from_jwk).collect())
    }

    /// Tries each metadata location that OpenID Connect and RFC 8414 define.
    async fn keys_url(&self) -> Result<Url, String> {
        #[derive(Deserialize)]
        struct Metadata {
            issuer: String,
            jwks_uri: String,
        }
        let path = self.url.path().trim_end_matches('/');
        let mut problem = format!("{} publishes no metadata with a jwks_uri", self.name);
        for location in [
            format!("{path}/.well-known/openid-configuration"),
            format!("/.well-known/oauth-authorization-server{path}"),
            format!("/.well-known/openid-configuration{path}"),
        ] {
            let mut url = self.url.clone();
            url.set_path(&location);
            match fetch(&url).await? {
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

/// Anyone who could alter the keys in transit could sign in as any user.
fn require_secure(url: &Url) -> Result<(), String> {
    let is_secure = url.scheme() == "https" || is_loopback(url);
    is_secure
        .then_some(())
        .ok_or_else(|| format!("signing keys must come over https, and {url} is not"))
}

/// Returns `None` if the server answers, but not with a document of this type.
async fn fetch<T: DeserializeOwned>(url: &Url) -> Result<Option<T>, String> {
    let body = download(url).await.map_err(|error| {
        // reqwest keeps the useful part of an error, such as a bad certificate, in its causes.
        let causes = std::iter::successors(Some(&*error as &dyn Error), |&error| error.source());
        format!("{url}: {}", causes.last().unwrap_or(&*error))
    })?;
    Ok(body.and_then(|body| serde_json::from_slice(&body).ok()))
}

async fn download(url: &Url) -> Result<Option<Vec<u8>>, Box<dyn Error + Send + Sync>> {
    let mut builder = reqwest::Client::builder().timeout(TIMEOUT);
    builder = match url.scheme() {
        "https" => builder.https_only(true),
        _ => builder.redirect(Policy::none()).tls_certs_only([]),
    };
    if is_loopback(url) {
        builder = builder.no_proxy();
    }
    // Building a client reads the system's certificates from disk.
    let client = tokio::task::spawn_blocking(|| builder.build()).await??;
    let response = client.get(url.clone()).send().await?;
    if response.status().is_client_error() {
        return Ok(None);
    }
    let (mut response, mut body) = (response.error_for_status()?, Vec::new());
    while let Some(chunk) = response.chunk().await? {
        body.extend_from_slice(&chunk);
        if body.len() > MAX_DOCUMENT_BYTES {
            return Err("the document is over the limit of 1 MiB".into());
        }
    }
    Ok(Some(body))
}
