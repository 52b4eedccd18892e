use std::{collections::BTreeMap, fmt, net::IpAddr, ops::RangeInclusive, str::FromStr};

use base64::{Engine, prelude::BASE64_STANDARD};
use ipnet::IpNet;
use serde::Deserialize;
use url::{Host, Url};

use crate::model::{MAX_DURATION, Millis};

const DAY: Millis = 24 * 3_600_000;

/// How a world is served.
#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Whether anyone may play without an account.
    pub guests: bool,
    /// The peers whose `X-Forwarded-For` is believed.
    pub trusted_proxies: Vec<Proxy>,
    /// With none, the admin routes refuse everyone.
    pub admin_token: Option<String>,
    /// How long a busy server gathers a client's messages into one frame. 0 never waits.
    pub flush_ms: Millis,
    /// How long after its sign-in a token lets one in. 0 is for ever.
    pub token_lifetime_ms: Millis,
    pub limits: Limits,
    pub providers: BTreeMap<String, Provider>,
    pub hooks: BTreeMap<String, Hook>,
}

/// Where a script's `notify` goes. It has no `Debug`, since it holds secrets.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hook {
    pub url: String,
    /// Empty for no signature.
    pub secret: String,
    pub expire_ms: Millis,
}

impl Hook {
    /// Libraries that check signatures take a key in base64, after `whsec_`. Any other secret is the key as it stands.
    pub(super) fn key(&self) -> Result<Vec<u8>, String> {
        let encoded = self.secret.strip_prefix("whsec_").map(|encoded| BASE64_STANDARD.decode(encoded));
        encoded
            .unwrap_or_else(|| Ok(self.secret.clone().into()))
            .map_err(|_| "what follows `whsec_` must be base64".into())
    }
}

/// An OpenID Connect provider.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Provider {
    pub issuer: String,
    pub client_id: String,
    /// Those of the game's other builds, whose ID tokens are taken too.
    pub other_client_ids: Vec<String>,
    /// What a sign-in button calls it. Empty for its name.
    pub label: String,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// Open sockets, and sign-ins a minute. 0 turns it off.
    pub per_address: u32,
    /// For each socket, with bursts of twice as many. 0 turns it off.
    pub requests_per_second: u32,
    /// The largest message from a client.
    pub frame_bytes: usize,
    /// How long a client may take no bytes while some wait for it.
    pub stall_ms: Millis,
    /// How long a new socket has to say `hello`.
    pub hello_ms: Millis,
    /// How long a client may be silent before it is pinged.
    pub heartbeat_ms: Millis,
}

impl Default for Settings {
    fn default() -> Self {
        let (trusted_proxies, admin_token, limits, providers, hooks) = Default::default();
        Self {
            guests: true,
            trusted_proxies,
            admin_token,
            flush_ms: 25,
            token_lifetime_ms: 0,
            limits,
            providers,
            hooks,
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            per_address: 100,
            requests_per_second: 50,
            frame_bytes: 65_536,
            stall_ms: 10_000,
            hello_ms: 10_000,
            heartbeat_ms: 15_000,
        }
    }
}

impl Settings {
    /// Names the first setting that no server could work with.
    pub fn check(&self) -> Result<(), String> {
        let within = |name: &str, value: u64, range: RangeInclusive<u64>| match range.contains(&value) {
            true => Ok(()),
            false => Err(format!("`{name}` must be from {} to {}, not {value}", range.start(), range.end())),
        };
        within("flush_ms", self.flush_ms, 0..=1000)?;
        within("limits.frame_bytes", self.limits.frame_bytes as u64, 128..=1 << 26)?;
        within("limits.stall_ms", self.limits.stall_ms, 1..=DAY)?;
        within("limits.hello_ms", self.limits.hello_ms, 1..=DAY)?;
        within("limits.heartbeat_ms", self.limits.heartbeat_ms, 1..=DAY)?;
        within("token_lifetime_ms", self.token_lifetime_ms, 0..=MAX_DURATION)?;
        for (name, Provider { issuer, .. }) in &self.providers {
            if !issuer.is_empty() && !is_secure_url(issuer) {
                return Err(format!("`providers.{name}.issuer` must be an https URL"));
            }
        }
        for (name, hook) in &self.hooks {
            let is_http = |url: ureq::http::Uri| matches!(url.scheme_str(), Some("http" | "https"));
            if !hook.url.is_empty() && !hook.url.parse().is_ok_and(is_http) {
                return Err(format!("`hooks.{name}.url` must be an http or https URL"));
            }
            hook.key().map_err(|fault| format!("`hooks.{name}.secret` is wrong: {fault}"))?;
            within(&format!("hooks.{name}.expire_ms"), hook.expire_ms, 1000..=30 * DAY)?;
        }
        match &self.admin_token {
            Some(token) if token.is_empty() || token.trim() != token || token.contains(char::is_control) => {
                Err("`admin_token` must not be empty, start or end with a space, or hold a line break".into())
            }
            _ => Ok(()),
        }
    }
}

/// Plain HTTP is safe only within this machine.
pub fn is_secure_url(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| match (url.scheme(), url.host()) {
        ("https", Some(_)) | ("http", Some(Host::Domain("localhost"))) => true,
        ("http", Some(Host::Ipv4(address))) => address.is_loopback(),
        ("http", Some(Host::Ipv6(address))) => address.is_loopback(),
        _ => false,
    })
}

/// Leaves the secrets out.
impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Settings")
            .field("guests", &self.guests)
            .field("trusted_proxies", &self.trusted_proxies)
            .field("flush_ms", &self.flush_ms)
            .field("token_lifetime_ms", &self.token_lifetime_ms)
            .field("limits", &self.limits)
            .finish_non_exhaustive()
    }
}

/// An address, or a range such as `10.0.0.0/8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Proxy(IpNet);

impl Proxy {
    pub(super) fn contains(&self, address: IpAddr) -> bool {
        self.0.contains(&address)
    }
}

impl FromStr for Proxy {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let range = text.parse().or_else(|_| text.parse().map(|address: IpAddr| address.to_canonical().into()));
        range.map(Self).map_err(|_| format!("`{text}` is not an IP address, nor a range such as 10.0.0.0/8"))
    }
}

impl TryFrom<String> for Proxy {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Settings, String> {
        let settings: Settings = toml::from_str(text).map_err(|error| error.to_string())?;
        settings.check().map(|()| settings)
    }

    #[test]
    fn an_unusable_setting_is_named() {
        assert!(read("trusted_proxies = ['10.0.0.0/8', '::1']").is_ok());
        assert!(read("trusted_proxies = ['proxy']").unwrap_err().contains("`proxy` is not an IP address"));
        assert!(read("limits.stall_ms = 0").unwrap_err().contains("limits.stall_ms"));
        assert!(read("limits.stal_ms = 5").unwrap_err().contains("stal_ms"));
        assert!(read("admin_token = ''").unwrap_err().contains("admin_token"));
    }

    #[test]
    fn the_token_is_never_printed() {
        assert!(!format!("{:?}", read("admin_token = 'swordfish'").unwrap()).contains("swordfish"));
    }
}
