mod crowd;
mod queue;

use actix_http::ws::{OpCode, Parser};
use bytes::BytesMut;

use super::queue::{Format, Queue};
use crate::{
    model::ServerMessage,
    net::binary::{Decoder, Encoder},
};

/// Each of a socket's formats in turn.
fn format(number: u64) -> Format {
    match number % 3 {
        0 => Format::Json,
        1 => Format::Binary1(Encoder::default()),
        _ => Format::Binary2,
    }
}

/// Reads the next frame with actix's parser, which shares nothing with the queue's framing.
fn read(queue: &mut Queue, decoder: &mut Decoder) -> Option<(usize, Vec<ServerMessage>)> {
    let frame = queue.pop()?;
    let mut bytes = BytesMut::from(frame.unsent());
    let (whole, opcode, payload) = Parser::parse(&mut bytes, false, usize::MAX).unwrap().unwrap();
    assert!(whole && bytes.is_empty());
    let payload = payload.unwrap();
    let messages = match opcode {
        OpCode::Binary => decoder.messages(&payload),
        _ => serde_json::from_slice(&payload).unwrap(),
    };
    assert_eq!(messages.len(), frame.messages as usize);
    Some((payload.len(), messages))
}
