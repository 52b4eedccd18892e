//! The WebSocket handshake. It takes the socket away from actix's HTTP machinery, whose buffers are then freed.

use std::{sync::Arc, time::Duration};

use actix_codec::Framed;
use actix_http::{HttpMessage, Request, h1, ws};
use actix_web::http::{StatusCode, header};
use tokio::io::AsyncWriteExt;

use super::{
    connection::Connection,
    failure::{Answer, Failure},
};
use crate::net::{
    Hub,
    addresses::{Holding, Permit},
    binary::{Encoder, SUBPROTOCOL_1, SUBPROTOCOL_2},
    outbox::{Flusher, Format},
    session,
};

pub const PATH: &str = "/ws";

pub async fn answer(
    hub: Arc<Hub>,
    flusher: Arc<Flusher>,
    (request, connection): (Request, Framed<Connection, h1::Codec>),
) -> Result<(), actix_web::Error> {
    let mut parts = connection.into_parts();
    let (response, admitted) = match admit(&hub, &request, &parts.io) {
        Ok(permit) => {
            let (response, format) = accept(&request);
            (response, Some((permit, format)))
        }
        Err(failure) => (failure.to_bytes(), None),
    };
    // Answers to earlier requests on this connection may still be waiting.
    parts.write_buf.extend_from_slice(&response);
    if parts.io.write_all(&parts.write_buf).await.is_ok()
        && let Some((permit, format)) = admitted
    {
        let early = bytes::Bytes::copy_from_slice(&parts.read_buf);
        parts.io.hand_over(session::run(hub, flusher, parts.io.socket().clone(), early, format, permit));
    }
    Ok(())
}

/// The router sees only a request that did not ask to upgrade.
pub async fn socket() -> Answer {
    let message = "This path takes only a WebSocket. If a proxy is in front, it must pass the `Upgrade` header on.";
    Err(Failure::new(StatusCode::UPGRADE_REQUIRED, "bad_request", message).with_header("upgrade", "websocket"))
}

fn admit(hub: &Hub, request: &Request, connection: &Connection) -> Result<Permit, Failure> {
    if request.path() != PATH {
        return Err(Failure::not_found(format!("The only WebSocket is at {PATH}.")));
    }
    ws::verify_handshake(request.head()).map_err(|error| {
        Failure::bad_request(format!("The handshake is unusable: {error}.")).with_header("sec-websocket-version", 13)
    })?;
    let address = hub.addresses.client(connection.peer(), request.headers());
    hub.addresses.hold(address, Holding::Socket).ok_or_else(|| Failure::too_many("open sockets", Duration::ZERO))
}

fn accept(request: &Request) -> (Vec<u8>, Format) {
    let key = request.headers().get(header::SEC_WEBSOCKET_KEY).expect("the handshake was verified");
    let mut response = b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n".to_vec();
    response.extend([b"Sec-WebSocket-Accept: ", &ws::hash_key(key.as_bytes())[..], b"\r\n"].concat());
    let offers = request.headers().get_all(header::SEC_WEBSOCKET_PROTOCOL).filter_map(|line| line.to_str().ok());
    let offers: Vec<_> = offers.flat_map(|line| line.split(',')).map(str::trim).collect();
    let chosen = [SUBPROTOCOL_2, SUBPROTOCOL_1].into_iter().find(|known| offers.contains(known));
    response.extend(chosen.map(|name| format!("Sec-WebSocket-Protocol: {name}\r\n")).unwrap_or_default().bytes());
    let format = match chosen {
        Some(SUBPROTOCOL_2) => Format::Binary2,
        Some(_) => Format::Binary1(Encoder::default()),
        None => Format::Json,
    };
    response.extend(b"\r\n");
    (response, format)
}
