//! One WebSocket, from its handshake to its close.

#[cfg(test)]
mod autobahn;
mod bucket;
pub mod parse;
mod player;
mod socket;
mod socket_reader;
mod version;

use std::sync::Arc;

use bytes::Bytes;
use tokio::net::TcpStream;

pub use self::socket::hang_up;
use super::{
    Hub,
    addresses::Permit,
    outbox::{Flusher, Format, Outbox},
};

/// Serves a socket whose handshake is done. `early` is what the client sent right behind its request.
pub async fn run(
    hub: Arc<Hub>,
    flusher: Arc<Flusher>,
    stream: Arc<TcpStream>,
    early: Bytes,
    format: Format,
    permit: Permit,
) {
    hub.meters.sockets_opened.add(1);
    let outbox = Outbox::new(Arc::downgrade(&stream), format, flusher, hub.meters.clone());
    let player = player::Player::new(hub.clone(), outbox.clone());
    socket::converse(player, &stream, early, &outbox, hub.settings.limits, &hub.meters).await;
    // Before the client sees the end, so that it can connect again at once.
    drop(permit);
    hang_up(&stream).await;
    hub.meters.sockets_closed.add(1);
}

#[cfg(test)]
mod tests {
    fn result_size<A, B, C, D, E, F, R>(_: fn(A, B, C, D, E, F) -> R) -> usize {
        size_of::<R>()
    }

    #[test]
    fn a_sessions_task_holds_no_buffer() {
        assert!(result_size(super::run) < 2048, "{}", result_size(super::run));
    }
}
