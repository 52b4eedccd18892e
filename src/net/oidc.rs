//! Checks OpenID Connect ID tokens against the keys that their providers publish.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use jsonwebtoken::{Algorithm, DecodingKey, Header, Validation, errors::ErrorKind, jwk::Jwk};
use parking_lot::Mutex;
use serde::{Deserialize, de::DeserializeOwned};

use super::{
    outbound::{self, AGENT},
    settings::{self, is_secure_url},
};
use crate::{
    model::{Refusal, Value},
    store::Identity,
};

/// Keys are fetched again when they are this old, so one that was withdrawn stops working.
const FRESH: Duration = Duration::from_secs(3600);

/// While the provider cannot be reached, they serve until they are this old.
const USABLE: Duration = Duration::from_secs(24 * 3600);

/// Anyone can name a key that is unknown, which must not make the server hammer the provider.
const FETCH_GAP: Duration = Duration::from_secs(5);

/// How far the provider's clock may be ahead.
const CLOCK_SKEW_SECONDS: u64 = 60;

const MAX_DOCUMENT_BYTES: u64 = 1 << 20;
const MAX_SUBJECT_BYTES: usize = 255;

/// Never those of a shared secret, which anyone could sign with by taking a public key for it.
const ALGORITHMS: [Algorithm; 9] = {
    use Algorithm::*;
    [RS256, RS384, RS512, PS256, PS384, PS512, ES256, ES384, EdDSA]
};

pub type Providers = BTreeMap<String, Arc<Provider>>;

pub struct Provider {
    pub settings: settings::Provider,
    published: Mutex<Option<Arc<Published>>>,
    /// When the last fetch ended. It is locked during one.
    last_fetch: tokio::sync::Mutex<Option<Instant>>,
}

struct Published {
    at: Instant,
    authorization_endpoint: Option<String>,
    keys: Vec<(Option<String>, DecodingKey)>,
}

#[derive(Deserialize)]
struct Claims {
    iss: String,
    sub: String,
    aud: Value,
    azp: Option<String>,
    nonce: Option<String>,
}

impl Provider {
    pub fn new(settings: settings::Provider) -> Arc<Self> {
        Arc::new(Self { settings, published: Mutex::default(), last_fetch: None.into() })
    }

    /// Where a browser signs in, once that is known. This never waits for the provider.
    pub fn authorization_endpoint(self: &Arc<Self>) -> Option<String> {
        let published = self.published.lock().clone();
        if published.is_none() && self.last_fetch.try_lock().is_ok() {
            drop(tokio::spawn(self.clone().refresh()));
        }
        published?.authorization_endpoint.clone()
    }

    pub async fn verify(self: &Arc<Self>, id_token: &str, nonce: Option<&str>) -> Result<Identity, Refusal> {
        let header = jsonwebtoken::decode_header(id_token).map_err(|_| refuse("it is not a signed JWT"))?;
        if !ALGORITHMS.contains(&header.alg) {
            return Err(refuse("it is not signed with a public key"));
        }
        let younger_than = |age| self.published.lock().clone().filter(|published| published.at.elapsed() < age);
        if younger_than(FRESH).is_none_or(|published| published.keys_for(&header).next().is_none()) {
            let _ = tokio::spawn(self.clone().refresh()).await;
        }
        let unreachable = || Refusal::new("unavailable", "The sign-in provider cannot be reached now.");
        let published = younger_than(USABLE).ok_or_else(unreachable)?;

        let (validation, mut why) = (self.validation(header.alg), "its signature is not the provider's");
        for key in published.keys_for(&header) {
            match jsonwebtoken::decode(id_token, key, &validation) {
                Ok(token) => return self.identity(token.claims, nonce),
                Err(error) => why = explain(error.kind()).unwrap_or(why),
            }
        }
        Err(refuse(why))
    }

    fn clients(&self) -> impl Iterator<Item = &String> {
        [&self.settings.client_id].into_iter().chain(&self.settings.other_client_ids)
    }

    fn validation(&self, algorithm: Algorithm) -> Validation {
        let mut validation = Validation::new(algorithm);
        validation.set_required_spec_claims(&["iss", "sub", "aud", "exp"]);
        validation.set_issuer(&[&self.settings.issuer]);
        validation.set_audience(&self.clients().collect::<Vec<_>>());
        // The second takes the leeway back from `exp`, and leaves it to `nbf`.
        (validation.leeway, validation.reject_tokens_expiring_in_less_than) = (CLOCK_SKEW_SECONDS, CLOCK_SKEW_SECONDS);
        validation.validate_nbf = true;
        validation
    }

    /// The rules that OpenID Connect adds to those of any JWT.
    fn identity(&self, claims: Claims, nonce: Option<&str>) -> Result<Identity, Refusal> {
        let is_shared = claims.aud.as_array().is_some_and(|audiences| audiences.len() > 1);
        if is_shared && !self.clients().any(|client| Some(client) == claims.azp.as_ref()) {
            return Err(refuse("it was issued to another application"));
        }
        if nonce.is_some_and(|nonce| Some(nonce) != claims.nonce.as_deref()) {
            return Err(refuse("its nonce differs"));
        }
        if !(1..=MAX_SUBJECT_BYTES).contains(&claims.sub.len()) || claims.sub.contains(char::is_control) {
            return Err(refuse("its subject is unusable"));
        }
        Ok(Identity { issuer: claims.iss, subject: claims.sub })
    }

    async fn refresh(self: Arc<Self>) {
        let mut last_fetch = self.last_fetch.lock().await;
        if last_fetch.is_some_and(|last| last.elapsed() < FETCH_GAP) {
            return;
        }
        let issuer = self.settings.issuer.clone();
        match outbound::in_background(move || Published::fetch(&issuer)).await {
            Ok(published) => *self.published.lock() = Some(published.into()),
            Err(why) => log::error!("cannot get the keys of the sign-in provider {}: {why}", self.settings.issuer),
        }
        *last_fetch = Some(Instant::now());
    }
}

impl Published {
    fn fetch(issuer: &str) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Discovery {
            issuer: String,
            jwks_uri: String,
            authorization_endpoint: Option<String>,
        }
        #[derive(Deserialize)]
        struct KeySet {
            keys: Vec<Value>,
        }
        let discovery: Discovery = get(&format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/')))?;
        if discovery.issuer != issuer {
            return Err(format!("it calls itself {:?}, and `issuer` must be exactly that", discovery.issuer));
        }
        // A set may hold keys for encryption, and kinds that are newer than this server.
        let keys = get::<KeySet>(&discovery.jwks_uri)?.keys.into_iter().filter(|key| key["use"] != "enc");
        let keys = keys.filter_map(|key| serde_json::from_value::<Jwk>(key).ok());
        let keys =
            keys.filter_map(|key| Some((key.common.key_id.clone(), DecodingKey::from_jwk(&key).ok()?))).collect();
        let authorization_endpoint = discovery.authorization_endpoint.filter(|url| is_secure_url(url));
        Ok(Self { at: Instant::now(), authorization_endpoint, keys })
    }

    fn keys_for(&self, header: &Header) -> impl Iterator<Item = &DecodingKey> {
        self.keys.iter().filter(|(id, _)| header.kid.is_none() || header.kid == *id).map(|(_, key)| key)
    }
}

fn get<T: DeserializeOwned>(url: &str) -> Result<T, String> {
    if !is_secure_url(url) {
        return Err(format!("{url:?} is not an https URL"));
    }
    let mut response = AGENT.get(url).call().map_err(|error| format!("{url}: {error}"))?;
    if !response.status().is_success() {
        return Err(format!("{url} answered {}", response.status()));
    }
    response.body_mut().with_config().limit(MAX_DOCUMENT_BYTES).read_json().map_err(|error| format!("{url}: {error}"))
}

/// `None` if it may only have been tried with the wrong key.
fn explain(error: &ErrorKind) -> Option<&'static str> {
    Some(match error {
        ErrorKind::ExpiredSignature => "it has expired",
        ErrorKind::ImmatureSignature => "it is not valid yet",
        ErrorKind::InvalidIssuer => "its issuer is not this provider",
        ErrorKind::InvalidAudience => "its audience is another application",
        ErrorKind::MissingRequiredClaim(_) | ErrorKind::Json(_) => "it needs the claims `iss`, `sub`, `aud` and `exp`",
        _ => return None,
    })
}

fn refuse(why: &str) -> Refusal {
    Refusal::new("bad_credentials", format!("That ID token was not accepted: {why}."))
}
