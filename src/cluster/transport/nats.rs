//! Each node listens on one random subject that it lists in the database, so two worlds never hear each other.

use std::{fs::File, path::PathBuf, time::Duration};

use async_nats::{Client, ConnectOptions, Event, ServerAddr, connection::State};
use bytes::Bytes;
use futures_util::{StreamExt, stream::LocalBoxStream};
use percent_encoding::percent_decode_str;
use serde::Deserialize;

use super::{
    link::TICK,
    network::{Transport, unavailable},
};
use crate::model::Refusal;

/// A longer batch is split, as it is if the server's `max_payload` is smaller.
const MAX_FRAME_BYTES: usize = 256 << 10;

/// How many frames may wait to be read. The client drops further ones, which breaks their link.
const MAX_FRAMES_WAITING: usize = 16_384;

/// What a NATS server may need, beyond what fits in its URL.
#[derive(Clone, Deserialize)]
pub struct NatsFiles {
    /// A `.creds` file: a user's JWT and its seed.
    nats_credentials: Option<PathBuf>,
    /// The authorities to trust, in place of the system's.
    nats_ca: Option<PathBuf>,
    nats_certificate: Option<PathBuf>,
    /// If it is not in the certificate's file.
    nats_key: Option<PathBuf>,
}

impl NatsFiles {
    async fn add_to(&self, mut options: ConnectOptions) -> Result<ConnectOptions, String> {
        let Self { nats_credentials, nats_ca, nats_certificate, nats_key } = self;
        // The client opens these only once it has a server, and then does not say which is missing.
        for (setting, path) in [("nats_ca", nats_ca), ("nats_certificate", nats_certificate), ("nats_key", nats_key)] {
            if let Some(path) = path {
                File::open(path).map_err(|error| format!("cannot read `{setting}`, {}: {error}", path.display()))?;
                options = options.require_tls(true);
            }
        }
        if let Some(path) = nats_ca {
            options = options.add_root_certificates(path.clone());
        }
        options = match (nats_certificate, nats_key) {
            (Some(certificate), key) => {
                options.add_client_certificate(certificate.clone(), key.as_ref().unwrap_or(certificate).clone())
            }
            (None, Some(_)) => return Err("`nats_key` needs `nats_certificate` too".into()),
            (None, None) => options,
        };
        let Some(path) = nats_credentials else { return Ok(options) };
        let unusable = |error| format!("cannot use `nats_credentials`, {}: {error}", path.display());
        options.credentials_file(path).await.map_err(unusable)
    }
}

pub struct Nats {
    urls: String,
    files: NatsFiles,
    node: String,
    client: Option<Client>,
}

impl Nats {
    /// `urls` is one, or several with commas between.
    pub fn new(urls: String, files: NatsFiles, node: String) -> Self {
        Self { urls, files, node, client: None }
    }
}

impl Transport for Nats {
    async fn listen(&mut self, inbox: &str) -> Result<LocalBoxStream<'static, Bytes>, Refusal> {
        // A URL may hold a password, so no message repeats one.
        let servers: Result<Vec<ServerAddr>, _> = self.urls.split(',').map(|url| url.trim().parse()).collect();
        let servers = servers.map_err(|_| unavailable("`nats` must be a URL such as nats://127.0.0.1:4222"))?;
        let first = &servers[0];
        let place = format!("{}:{}", first.host(), first.port());
        let failed = |error: &dyn std::error::Error| unavailable(format!("cannot use NATS at {place}: {error}"));
        let plain = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let options = match (first.username(), first.password()) {
            (Some(user), Some(password)) => ConnectOptions::with_user_and_password(plain(user), plain(password)),
            (Some(token), None) => ConnectOptions::with_token(plain(token)),
            (None, _) => ConnectOptions::new(),
        };
        // For the servers that these tell of, too, which come with no scheme.
        let options = options.require_tls(servers.iter().any(ServerAddr::tls_required));
        let options = self.files.add_to(options).await.map_err(unavailable)?;
        let options = options
            .name(format!("dormouse {}", self.node))
            .subscription_capacity(MAX_FRAMES_WAITING)
            .ping_interval(Duration::from_secs(2))
            .reconnect_delay_callback(|attempts| if attempts > 1 { TICK } else { Duration::ZERO })
            .event_callback(|event| async move {
                match event {
                    Event::Connected => log::info!("NATS is connected"),
                    // One for each try at a server that is away.
                    Event::ClientError(error) => log::debug!("NATS: {error}"),
                    other => log::warn!("NATS: {other}"),
                }
            });
        let client = self.client.insert(options.connect(&servers[..]).await.map_err(|error| failed(&error))?);
        let messages = client.subscribe(format!("dormouse.{inbox}")).await.map_err(|error| failed(&error))?;
        Ok(messages.map(|message| message.payload).boxed_local())
    }

    fn is_connected(&self) -> bool {
        self.client.as_ref().is_some_and(|client| client.connection_state() == State::Connected)
    }

    fn max_frame_bytes(&self) -> usize {
        self.client.as_ref().map_or(MAX_FRAME_BYTES, |client| client.max_payload().min(MAX_FRAME_BYTES))
    }

    async fn publish(&self, inbox: &str, frame: Bytes) {
        // The client would keep frames for a server that is away. One that is not sent is a gap like any other.
        if let Some(client) = self.client.as_ref().filter(|_| self.is_connected()) {
            let _ = client.publish(format!("dormouse.{inbox}"), frame).await;
        }
    }
}
