use std::{collections::BTreeMap, fmt, net::IpAddr, ops::RangeInclusive, str::FromStr};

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
        let (trusted_proxies, admin_token, limits, providers) = Default::default();
        Self { guests: true, trusted_proxies, admin_token, flush_ms: 25, token_lifetime_ms: 0, limits, providers }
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
