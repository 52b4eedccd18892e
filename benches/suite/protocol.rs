//! The little of each server's protocol that the load generator needs. Frames are scanned, not parsed, to keep up.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde_json::json;
use tokio_tungstenite::tungstenite::Message;

#[derive(Clone, Copy, PartialEq)]
pub enum Protocol {
    Json,
    Binary1,
    Binary2,
    Colyseus,
}

/// A player is named by a number that the server chose.
pub enum Heard {
    Welcome { player: u32 },
    Appeared { player: u32, x: u32 },
    Moved { player: u32, x: u32 },
    Gone { player: u32 },
    Accepted,
    Refused,
}

const JOIN_ROOM: u8 = 10;
const ROOM_DATA: u8 = 13;
const ROOM_STATE_PATCH: u8 = 15;

impl Protocol {
    pub fn subprotocol(self) -> Option<&'static str> {
        match self {
            Self::Binary1 => Some("dormouse.binary.1"),
            Self::Binary2 => Some("dormouse.binary.2"),
            Self::Json | Self::Colyseus => None,
        }
    }

    pub fn hello(self, token: &str) -> Message {
        match self {
            Self::Colyseus => Message::binary(vec![JOIN_ROOM]),
            _ => Message::text(json!({ "type": "hello", "protocol": 1, "token": token }).to_string()),
        }
    }

    pub fn walk(self, x: u32, y: u32) -> Message {
        if self != Self::Colyseus {
            let walk = format!(r#"{{"type":"action_requested","req":{x},"action":"walk","args":{{"x":{x},"y":{y}}}}}"#);
            return Message::text(walk);
        }
        // MessagePack: "walk", and then {x, y}.
        let (x, y) = ((x as u16).to_be_bytes(), (y as u16).to_be_bytes());
        Message::binary([&[ROOM_DATA][..], b"\xa4walk\x82\xa1x\xcd", &x, b"\xa1y\xcd", &y].concat())
    }
}

pub struct Reader {
    protocol: Protocol,
    /// The player and column of each slot of a binary subprotocol.
    slots: Vec<(u32, u32)>,
}

impl Reader {
    pub fn new(protocol: Protocol) -> Self {
        Self { protocol, slots: Vec::new() }
    }

    pub fn read(&mut self, frame: &[u8], hear: &mut impl FnMut(Heard)) {
        match self.protocol {
            Protocol::Json => read_json(frame, hear),
            Protocol::Binary1 | Protocol::Binary2 => self.read_binary(frame, hear),
            Protocol::Colyseus => read_colyseus(frame, hear),
        }
    }

    /// Finds the `welcome` until there has been one, and then only answers. Both are JSON in every format of Dormouse's.
    pub fn skim(&mut self, frame: &[u8], is_welcomed: bool, hear: &mut impl FnMut(Heard)) {
        static REQ: LazyLock<Finder> = LazyLock::new(|| Finder::new(br#"d","req":"#));
        match self.protocol {
            _ if !is_welcomed => self.read(frame, hear),
            Protocol::Colyseus => {}
            _ => REQ.find_iter(frame).for_each(|at| {
                hear(if frame[..at].ends_with(b"accepte") { Heard::Accepted } else { Heard::Refused });
            }),
        }
    }

    /// As docs/protocol.md specifies it.
    fn read_binary(&mut self, mut frame: &[u8], hear: &mut impl FnMut(Heard)) {
        let frame = &mut frame;
        while !frame.is_empty() {
            let head = take_varint(frame);
            let n = head as usize >> 4;
            match head & 15 {
                8 => read_json(frame.split_off(..n).unwrap(), hear),
                op @ (9 | 12) => {
                    let x = if op == 12 { [(); 4].map(|()| take_varint(frame))[0] } else { 0 };
                    let length = take_varint(frame) as usize;
                    self.slots.resize(self.slots.len().max(n + 1), (0, 0));
                    self.slots[n] = (take_id(&mut frame.split_off(..length).unwrap()), x);
                }
                10 => {
                    let [x, _y, _ms] = [(); 3].map(|()| take_varint(frame));
                    self.slots[n].1 = x;
                    hear(Heard::Moved { player: self.slots[n].0, x });
                }
                11 => _ = [(); 2].map(|()| take_varint(frame)),
                direction => {
                    let (player, x) = &mut self.slots[n];
                    *x = x.wrapping_add_signed([0, 1, 1, 1, 0, -1, -1, -1][direction as usize]);
                    hear(Heard::Moved { player: *player, x: *x });
                }
            }
        }
    }
}

fn read_json(mut text: &[u8], hear: &mut impl FnMut(Heard)) {
    while let Some(brace) = memchr::memchr(b'{', text) {
        text = &text[brace + 1..];
        let Some(message) = text.strip_prefix(br#""type":""#) else { continue };
        if let Some(rest) = message.strip_prefix(br#"move","id":""#) {
            text = rest;
            hear(Heard::Moved { player: take_id(&mut text), x: take_number(&mut text) });
        } else if let Some(mut rest) = message.strip_prefix(br#"welcome","id":""#) {
            hear(Heard::Welcome { player: take_id(&mut rest) });
        } else if let Some(mut rest) = message.strip_prefix(b"appear").or_else(|| message.strip_prefix(b"spawn")) {
            hear(Heard::Appeared { player: take_id(&mut rest), x: take_number(&mut rest) });
        } else if let Some(mut rest) = message.strip_prefix(b"disappear") {
            hear(Heard::Gone { player: take_id(&mut rest) });
        } else if message.starts_with(b"accepted") {
            hear(Heard::Accepted);
        } else if message.starts_with(b"refused") {
            hear(Heard::Refused);
        }
    }
}

/// Reads a patch for as long as it only changes columns, which is all of it once everyone has joined.
fn read_colyseus(frame: &[u8], hear: &mut impl FnMut(Heard)) {
    fn take_packed(bytes: &mut &[u8]) -> Option<u32> {
        match *bytes.split_off_first()? {
            0xcc => bytes.split_off_first().map(|byte| (*byte).into()),
            0xcd => bytes.split_off(..2).map(|pair| u16::from_le_bytes([pair[0], pair[1]]).into()),
            small => Some(small.into()),
        }
    }
    match frame {
        [ROOM_DATA, rest @ ..] => hear(Heard::Welcome { player: take_packed(&mut { rest }).unwrap() }),
        [ROOM_STATE_PATCH, patch @ ..] => {
            let mut patch = patch;
            while let Some(0xff) = patch.split_off_first()
                && let Some(player) = take_packed(&mut patch)
                && let Some(&[0 | 0x80, low, high]) = patch.split_off(..3)
            {
                hear(Heard::Moved { player, x: u16::from_le_bytes([low, high]).into() });
            }
        }
        _ => {}
    }
}

/// The counter of an id, which follows the boot number.
fn take_id(text: &mut &[u8]) -> u32 {
    take_number(text);
    take_number(text)
}

fn take_number(text: &mut &[u8]) -> u32 {
    *text = &text[text.iter().position(u8::is_ascii_digit).unwrap()..];
    let digits = text.split_off(..text.iter().take_while(|byte| byte.is_ascii_digit()).count()).unwrap();
    digits.iter().fold(0, |number, digit| number * 10 + u32::from(digit - b'0'))
}

fn take_varint(bytes: &mut &[u8]) -> u32 {
    let digits = bytes.split_off(..=bytes.iter().position(|byte| *byte < 0x80).unwrap()).unwrap();
    digits.iter().rfold(0, |number, digit| number << 7 | u32::from(digit & 0x7f))
}
