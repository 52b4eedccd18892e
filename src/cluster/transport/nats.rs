//! Each node listens on one random subject that it lists in the database, so two worlds never hear each other.

use std::time::Duration;

use async_nats::{Client, ConnectOptions, Event, ServerAddr, connection::State};
use bytes::Bytes;
use futures_util::{StreamExt, stream::LocalBoxStream};
use percent_encoding::percent_decode_str;

use super::{
    link::TICK,
    network::{Transport, unavailable},
};
use crate::model::Refusal;

/// A longer batch is split, as it is if the server's `max_payload` is smaller.
const MAX_FRAME_BYTES: usize = 256 << 10;

/// How many frames may wait to be read. The client drops further ones, which breaks their link.
const MAX_FRAMES_WAITING: usize = 16_384;

pub struct Nats {
    urls: String,
    node: String,
    client: Option<Client>,
}

impl Nats {
    /// `urls` is one, or several with commas between.
    pub fn new(urls: String, node: String) -> Self {
        Self { urls, node, client: None }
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
