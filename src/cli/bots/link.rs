//! Signs a bot in, and opens its socket.

use std::{
    net::{SocketAddr, TcpStream as StdStream, ToSocketAddrs},
    time::Duration,
};

use serde_json::json;
use tokio::net::TcpStream;
use tokio_tungstenite::{
    WebSocketStream, client_async_with_config,
    tungstenite::{ClientRequestBuilder, Error, http::Uri, protocol::WebSocketConfig},
};

use crate::{
    model::Value,
    net::binary::{SUBPROTOCOL_1, SUBPROTOCOL_2},
};

/// Sign-ins under way at once. Several share one commit, and too many would only queue.
pub const JOINING_AT_ONCE: usize = 32;

pub const PATIENCE: Duration = Duration::from_secs(30);

const LIMITED: &str = "the server limits how many players may come from one address; \
    for a load test, set `per_address = 0` under `[limits]` in its settings";

pub type Socket = WebSocketStream<TcpStream>;

pub struct Server {
    /// The URL with no scheme and no closing slash.
    base: String,
    address: SocketAddr,
    http: ureq::Agent,
}

impl Server {
    /// Takes the page's URL, the socket's, or a bare `host:port`.
    pub fn find(url: &str) -> Result<Self, String> {
        let (scheme, rest) = url.split_once("://").unwrap_or(("http", url));
        if !["http", "ws"].contains(&scheme.to_lowercase().as_str()) {
            return Err(format!("bots speak plain HTTP, not {scheme}; give the address behind the TLS proxy"));
        }
        let base = rest.trim_end_matches('/').trim_end_matches("/ws").to_owned();
        let uri: Uri = format!("http://{base}").parse().map_err(|_| format!("`{url}` is not a URL"))?;
        let unreachable = |error| format!("cannot reach {url}: {error}");
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        // A name such as `localhost` has several addresses, and the server may be on any one.
        let mut address = Err(std::io::ErrorKind::NotFound.into());
        for candidate in (host, uri.port_u16().unwrap_or(80)).to_socket_addrs().map_err(unreachable)? {
            address = address.or_else(|_| StdStream::connect_timeout(&candidate, PATIENCE).map(|_| candidate));
        }
        let config =
            ureq::Agent::config_builder().http_status_as_error(false).proxy(None).timeout_global(Some(PATIENCE));
        let http = config.max_idle_connections_per_host(JOINING_AT_ONCE).max_idle_connections(JOINING_AT_ONCE);
        let http = http.max_idle_age(Duration::from_secs(5)).build().into();
        Ok(Self { base, address: address.map_err(unreachable)?, http })
    }

    pub async fn sign_in(&self, name: String) -> Result<String, String> {
        let request = self.http.post(format!("http://{}/auth/guest", self.base));
        let ask = move || {
            let mut response = request.send_json(json!({"name": name}))?;
            Ok::<_, ureq::Error>((response.status(), response.body_mut().read_json::<Value>().unwrap_or_default()))
        };
        let answer = tokio::task::spawn_blocking(ask).await.map_err(|error| error.to_string())?;
        let (status, body) = answer.map_err(|error| explain("cannot sign in", error))?;
        match (body["token"].as_str(), body["message"].as_str()) {
            (Some(token), _) => Ok(token.to_owned()),
            _ if status == 429 => Err(LIMITED.into()),
            (_, Some(message)) => Err(format!("cannot sign in: {}", message.escape_debug())),
            _ => Err(format!("cannot sign in: the answer was {status}; is that a Dormouse server?")),
        }
    }

    pub async fn connect(&self, binary: bool) -> Result<Socket, String> {
        let stream = TcpStream::connect(self.address).await.map_err(|error| explain("cannot connect", error))?;
        let _ = stream.set_nodelay(true);
        let mut request =
            ClientRequestBuilder::new(format!("ws://{}/ws", self.base).parse().expect("it parsed as http"));
        if binary {
            request = request.with_sub_protocol(SUBPROTOCOL_2).with_sub_protocol(SUBPROTOCOL_1);
        }
        // The default buffers would come to a quarter of a megabyte for each bot.
        let config = WebSocketConfig::default().read_buffer_size(4096).write_buffer_size(0);
        match client_async_with_config(request, stream, Some(config)).await {
            Ok((socket, _)) => Ok(socket),
            Err(Error::Http(response)) if response.status() == 429 => Err(LIMITED.into()),
            Err(error) => Err(explain("cannot open a socket", error)),
        }
    }
}

fn explain(failure: &str, error: impl ToString) -> String {
    let error = error.to_string();
    let hint = if error.contains("Too many open files") { "; raise the limit with `ulimit -n`" } else { "" };
    format!("{failure}: {error}{hint}")
}
