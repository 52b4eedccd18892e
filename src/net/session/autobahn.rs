//! An echo server on the session's own transport, for tests/autobahn.sh.

use std::{sync::Arc, time::Duration};

use actix_http::ws::{OpCode, Parser, hash_key};
use bytes::{Bytes, BytesMut};
use futures_util::future::LocalBoxFuture;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};

use super::socket::{Conversation, Heard, converse, hang_up};
use crate::net::{
    outbox::{Flusher, Format, Outbox},
    settings::Limits,
};

struct Echo(Arc<Outbox>);

impl Conversation for Echo {
    type Outcome = ();

    fn hear(&mut self, heard: Heard) -> Option<LocalBoxFuture<'static, ()>> {
        let mut frame = BytesMut::new();
        match heard {
            Heard::Text(text) => Parser::write_message(&mut frame, text, OpCode::Text, true, false),
            Heard::Binary(bytes) => Parser::write_message(&mut frame, bytes, OpCode::Binary, true, false),
        }
        self.0.send_frame(frame.into());
        None
    }

    fn resume(&mut self, (): ()) {}

    fn may_ping(&mut self) -> bool {
        true
    }

    fn hello_is_due(&mut self) {}
}

async fn echo(mut socket: TcpStream, flusher: Arc<Flusher>) {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        head.push(socket.read_u8().await.unwrap().into());
    }
    let key = head.lines().find_map(|line| line.strip_prefix("Sec-WebSocket-Key: ")).unwrap();
    let opening =
        b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ";
    socket.write_all(&[opening, &hash_key(key.as_bytes())[..], b"\r\n\r\n"].concat()).await.unwrap();
    socket.set_nodelay(true).unwrap();

    let (socket, meters) = (Arc::new(socket), Arc::default());
    let outbox = Outbox::new(Arc::downgrade(&socket), Format::Json, flusher, Arc::clone(&meters));
    let limits = Limits { frame_bytes: 16 << 20, ..Limits::default() };
    converse(Echo(outbox.clone()), &socket, Bytes::new(), &outbox, limits, &meters).await;
    hang_up(&socket).await;
}

/// Runs the command in `AUTOBAHN` with this server's URL as its last argument.
#[actix_web::test]
#[ignore = "needs the Autobahn test suite; run tests/autobahn.sh"]
async fn autobahn_passes() {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("ws://{}", listener.local_addr().unwrap());
    actix_web::rt::spawn(async move {
        let flusher = Flusher::start(Duration::from_millis(20));
        while let Ok((socket, _)) = listener.accept().await {
            actix_web::rt::spawn(echo(socket, flusher.clone()));
        }
    });
    let mut suite = std::process::Command::new(std::env::var("AUTOBAHN").expect("AUTOBAHN names the suite's runner"));
    assert!(tokio::task::spawn_blocking(move || suite.arg(url).status()).await.unwrap().unwrap().success());
}
