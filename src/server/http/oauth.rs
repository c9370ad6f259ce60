//! Checks OAuth access tokens, as a resource server.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use arc_swap::ArcSwapOption;
use jiff::Timestamp;
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{AlgorithmFamily, Header, Validation};
use serde_json::Value;

use super::identity::{Credential, Denial, Identity};
use super::issuer::{Issuer, SigningKey};
use super::rate::Rate;
use crate::access::{Caller, Persona};
use crate::mutex::lock;
use crate::server::requester::truncate;
use crate::settings::OAuthSettings;
use crate::state::activity::NO_SUBJECT;

/// Older keys are not used, even if the issuer is down, so that a withdrawn key stops working.
const MAX_KEY_AGE: Duration = Duration::from_secs(60);
/// A token with an unknown key causes a fetch, so this keeps callers from flooding the issuer.
const FETCH_RATE: Rate = Rate {
    burst: 4,
    interval: Duration::from_secs(2),
};
const MAX_CACHED_TOKENS: usize = 4096;
/// For `nbf`, since the issuer's clock may be ahead. Expiry gets no such allowance.
const CLOCK_SKEW_SECONDS: u64 = 30;

const EXPIRED: Denial = "the token has expired";
const MALFORMED: Denial = "the token needs well-formed exp, iss and aud claims";
const NOT_SIGNED: Denial = "the token is not signed by the issuer";

pub struct TokenVerifier {
    issuer: Issuer,
    audiences: Vec<String>,
    groups_claim: String,
    keys: Arc<ArcSwapOption<KeySet>>,
    /// Locked during a fetch, so that only one runs at a time.
    fetches: Arc<tokio::sync::Mutex<FetchHistory>>,
}

struct KeySet {
    keys: Vec<SigningKey>,
    fetched: Instant,
    /// A cache of the tokens that these keys have verified.
    verified: Mutex<HashMap<String, Arc<Identity>>>,
}

struct FetchHistory {
    rate_refilled: Instant,
    last_ended: Option<Instant>,
}

impl TokenVerifier {
    pub fn new(settings: &OAuthSettings, audiences: &[String]) -> Result<Self, String> {
        // Scopes are sent in a quoted header value, separated by spaces.
        let is_invalid = |c: char| !c.is_ascii_graphic() || matches!(c, '"' | '\\');
        if let Some(scope) = settings
            .scopes
            .iter()
            .find(|it| it.is_empty() || it.contains(is_invalid))
        {
            return Err(format!(
                "an OAuth scope is one ASCII word with no quotes, which {scope:?} is not"
            ));
        }
        let fetches = FetchHistory {
            rate_refilled: Instant::now(),
            last_ended: None,
        };
        Ok(Self {
            issuer: Issuer::new(&settings.issuer)?,
            audiences: audiences
                .iter()
                .chain(&settings.audience)
                .cloned()
                .collect(),
            groups_claim: settings
                .groups_claim
                .as_deref()
                .unwrap_or("groups")
                .to_owned(),
            keys: Arc::default(),
            fetches: Arc::new(fetches.into()),
        })
    }

    pub async fn verify(&self, token: &str) -> Result<Arc<Identity>, Denial> {
        let cached = self
            .fresh_keys()
            .and_then(|keys| lock(&keys.verified).get(token).cloned());
        let identity = match cached {
            Some(identity) => identity,
            None => Box::pin(self.verify_new(token)).await?,
        };
        match identity.credential {
            Credential::Token { expires } if Timestamp::now() < expires => Ok(identity),
            _ => Err(EXPIRED),
        }
    }

    fn fresh_keys(&self) -> Option<Arc<KeySet>> {
        self.keys
            .load_full()
            .filter(|keys| keys.fetched.elapsed() < MAX_KEY_AGE)
    }

    async fn verify_new(&self, token: &str) -> Result<Arc<Identity>, Denial> {
        let header = jsonwebtoken::decode_header(token)
            .map_err(|_| "this is neither a key nor a signed token")?;
        if header.alg.family() == AlgorithmFamily::Hmac {
            return Err(NOT_SIGNED);
        }
        let check = || {
            self.fresh_keys()
                .map(|keys| self.check(&keys, token, &header))
        };
        match check() {
            // The issuer may have rotated its keys.
            None | Some(Err(NOT_SIGNED)) => self.fetch_keys().await,
            Some(result) => return result,
        }
        check().unwrap_or(Err(
            "the issuer's keys can't be fetched, so no token can be checked",
        ))
    }

    async fn fetch_keys(&self) {
        let requested = Instant::now();
        let mut fetches = Arc::clone(&self.fetches).lock_owned().await;
        if fetches.last_ended > Some(requested)
            || FETCH_RATE
                .acquire(&mut fetches.rate_refilled, requested)
                .is_err()
        {
            return;
        }
        let (issuer, current) = (self.issuer.clone(), Arc::clone(&self.keys));
        // Spawned, so that it finishes for other requests even if this one's client leaves.
        let fetch = tokio::spawn(async move {
            match issuer.signing_keys().await {
                Ok(keys) => current.store(Some(Arc::new(KeySet {
                    keys,
                    fetched: Instant::now(),
                    verified: Mutex::default(),
                }))),
                Err(why) => tracing::warn!("can't fetch the issuer's keys: {why}"),
            }
            fetches.last_ended = Some(Instant::now());
        });
        let _ = fetch.await;
    }

    fn check(&self, keys: &KeySet, token: &str, header: &Header) -> Result<Arc<Identity>, Denial> {
        let mut validation = Validation::new(header.alg);
        validation.set_required_spec_claims(&["exp", "iss", "aud"]);
        validation.set_issuer(&[&self.issuer.name]);
        validation.set_audience(&self.audiences);
        validation.validate_nbf = true;
        validation.leeway = CLOCK_SKEW_SECONDS;
        let claims = (keys.keys.iter().filter(|key| key.may_have_signed(header)))
            .map(|key| {
                jsonwebtoken::decode::<Value>(token, &key.key, &validation)
                    .map_err(|error| denial_for(error.kind()))
            })
            .find(|result| !matches!(result, Err(NOT_SIGNED)))
            .unwrap_or(Err(NOT_SIGNED))?
            .claims;

        // jsonwebtoken would also accept a list that contains the issuer.
        if !claims["iss"].is_string() {
            return Err(MALFORMED);
        }
        let seconds = claims["exp"].as_f64().ok_or(EXPIRED)?;
        let subject = claims["sub"].as_str().or(claims["client_id"].as_str());
        let identity = Arc::new(Identity {
            caller: caller(&claims, &self.groups_claim)?,
            label: format!("token {}", truncate(subject.unwrap_or(NO_SUBJECT))),
            credential: Credential::Token {
                expires: Timestamp::from_second(seconds as i64).unwrap_or(Timestamp::MAX),
            },
        });
        let mut verified = lock(&keys.verified);
        if verified.len() >= MAX_CACHED_TOKENS {
            verified.clear();
        }
        verified.insert(token.to_owned(), Arc::clone(&identity));
        Ok(identity)
    }
}

fn denial_for(error: &ErrorKind) -> Denial {
    match error {
        ErrorKind::ExpiredSignature => EXPIRED,
        ErrorKind::ImmatureSignature => "the token is not valid yet",
        ErrorKind::InvalidIssuer => "the token is from another issuer",
        ErrorKind::InvalidAudience => "the token's audience is not this server",
        ErrorKind::MissingRequiredClaim(_)
        | ErrorKind::InvalidClaimFormat(_)
        | ErrorKind::Json(_) => MALFORMED,
        _ => NOT_SIGNED,
    }
}

fn caller(claims: &Value, groups_claim: &str) -> Result<Caller, Denial> {
    let groups = groups(claims, groups_claim)?;
    // When a user has too many groups for a token, Entra ID sends one of these in their place.
    let has_overflowed = !claims["_claim_names"][groups_claim].is_null()
        || (groups_claim == "groups" && claims["hasgroups"] == true);
    Ok(if groups.is_empty() && has_overflowed {
        Caller::with_unknown_groups()
    } else {
        Caller::new(Persona::Authenticated, groups)
    })
}

/// `claim` is a claim's name, or else a dotted path such as `realm_access.roles`.
fn groups(claims: &Value, claim: &str) -> Result<Vec<String>, Denial> {
    let nested = || claim.split('.').fold(claims, |value, key| &value[key]);
    // An unreadable claim is an error: no groups would mean the default group, which may grant more.
    let name = |group: &Value| match group {
        Value::String(name) => Ok(name.clone()),
        Value::Number(id) => Ok(id.to_string()),
        _ => Err("the token's groups claim is not a list of names"),
    };
    match claims.get(claim).unwrap_or_else(nested) {
        Value::Null => Ok(Vec::new()),
        Value::String(scopes) if matches!(claim, "scope" | "scp") => {
            Ok(scopes.split_whitespace().map(str::to_owned).collect())
        }
        Value::Array(groups) => groups.iter().map(name).collect(),
        one => Ok(vec![name(one)?]),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn groups_come_from_a_list_a_name_a_scope_or_a_path() {
        let claims = json!({
            "groups": ["editors", 7],
            "team": "Site Admins",
            "scope": "read write",
            "realm_access": {"roles": ["staff"]},
            "https://example.org/groups": ["desk"],
        });
        let found = |claim| groups(&claims, claim).map(|groups| groups.join("|"));
        assert_eq!(found("groups").as_deref(), Ok("editors|7"));
        assert_eq!(found("team").as_deref(), Ok("Site Admins"));
        assert_eq!(found("scope").as_deref(), Ok("read|write"));
        assert_eq!(found("realm_access.roles").as_deref(), Ok("staff"));
        assert_eq!(found("https://example.org/groups").as_deref(), Ok("desk"));
        assert_eq!(found("absent").as_deref(), Ok(""));
        assert!(found("realm_access").is_err());
    }
}
