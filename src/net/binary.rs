//! The binary subprotocols, which docs/protocol.md specifies.
//!
//! In the first, slots belong to a connection, so each client's bytes are its own. In the second they belong to the
//! zone, so a message is the same bytes for everyone.

use std::{collections::hash_map::Entry, hint::black_box};

use rustc_hash::FxHashMap;

use crate::model::{Id, Notice, ServerMessage, Tile, Track};

pub const SUBPROTOCOL_1: &str = "dormouse.binary.1";
pub const SUBPROTOCOL_2: &str = "dormouse.binary.2";

// Ops 0 to 7 are steps, in `Track::DIRECTIONS`.
const JSON: u64 = 8;
const NAME: u64 = 9;
const PLACE: u64 = 10;
const PACE: u64 = 11;
const TRACK: u64 = 12;

/// What both ends remember of an entity that moves.
#[derive(Clone, Copy, Default)]
struct Slot {
    tile: Tile,
    /// The `ms` of a straight step and of a diagonal one.
    pace: [u32; 2],
}

/// Encodes for the second subprotocol.
pub fn encode_shared(notice: &Notice, out: &mut Vec<u8>) {
    let (ServerMessage::Move { id, x, y, .. }
    | ServerMessage::Spawn { id, x, y, .. }
    | ServerMessage::Appear { id, x, y, .. }) = notice.message
    else {
        return put_json(notice, out);
    };
    let Some(Track { slot, pace, direction, is_new }) = notice.track else { return put_json(notice, out) };
    let put_track = |at: Tile, out: &mut Vec<u8>| {
        let name = id.to_string();
        put_record(out, TRACK, slot.into(), &[at.x as u32, at.y as u32, pace[0], pace[1], name.len() as u32]);
        out.extend_from_slice(name.as_bytes());
    };
    match (&notice.message, direction) {
        (ServerMessage::Move { .. }, Some(direction)) => {
            let (dx, dy) = Track::DIRECTIONS[usize::from(direction % 8)];
            if is_new {
                put_track(Tile::new(x, y).offset(-dx, -dy), out);
            }
            put_record(out, direction.into(), slot.into(), &[]);
        }
        (&ServerMessage::Move { ms, .. }, None) if !is_new && ms <= u32::MAX.into() => {
            put_record(out, PLACE, slot.into(), &[x as u32, y as u32, ms as u32]);
        }
        _ => {
            put_json(notice, out);
            put_track(Tile::new(x, y), out);
        }
    }
}

/// Encodes for one connection of the first subprotocol.
///
/// Only an entity that moves takes a slot, so a forest costs a connection nothing.
#[derive(Default)]
pub struct Encoder {
    slots: FxHashMap<Id, (u32, Slot)>,
    free: Vec<u32>,
}

impl Encoder {
    /// In a crowd a connection's slots have left the cache by its next frame. Reading them all in order is far
    /// quicker than fetching each as it is needed.
    pub fn prefetch(&self, messages: usize) {
        if messages * 8 > self.slots.capacity() {
            black_box(self.slots.values().fold(0, |all, (slot, _)| all | slot));
        }
    }

    pub fn encode(&mut self, notice: &Notice, out: &mut Vec<u8>) {
        match notice.message {
            ServerMessage::Move { id, x: x @ 0.., y: y @ 0.., ms } if ms <= u32::MAX.into() => {
                return self.encode_move(id, Tile::new(x, y), ms as u32, out);
            }
            ServerMessage::Disappear { id } | ServerMessage::Despawn { id } => {
                self.free.extend(self.slots.remove(&id).map(|(slot, _)| slot));
            }
            ServerMessage::Zone { .. } => *self = Self::default(),
            _ => {}
        }
        put_json(notice, out);
    }

    fn encode_move(&mut self, id: Id, to: Tile, ms: u32, out: &mut Vec<u8>) {
        let in_use = self.slots.len() as u32;
        let (slot, track) = match self.slots.entry(id) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let (slot, name) = (self.free.pop().unwrap_or(in_use), id.to_string());
                put_record(out, NAME, slot.into(), &[name.len() as u32]);
                out.extend_from_slice(name.as_bytes());
                new.insert((slot, Slot::default()))
            }
        };
        let from = std::mem::replace(&mut track.tile, to);
        let Some(direction) = Track::direction(from, to).filter(|_| ms > 0) else {
            return put_record(out, PLACE, (*slot).into(), &[to.x as u32, to.y as u32, ms]);
        };
        if std::mem::replace(&mut track.pace[usize::from(direction % 2)], ms) != ms {
            put_record(out, PACE, (*slot).into(), &track.pace);
        }
        put_record(out, direction.into(), (*slot).into(), &[]);
    }
}

fn put_json(notice: &Notice, out: &mut Vec<u8>) {
    put_record(out, JSON, notice.json().len() as u64, &[]);
    out.extend_from_slice(notice.json().as_bytes());
}

fn put_record(out: &mut Vec<u8>, op: u64, n: u64, numbers: &[u32]) {
    put_varint(out, n << 4 | op);
    numbers.iter().for_each(|number| put_varint(out, (*number).into()));
}

fn put_varint(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

#[derive(Debug, PartialEq)]
pub enum Decoded<'a> {
    Move { id: &'a str, to: Tile, ms: u32 },
    Json(&'a str),
}

/// Reads either subprotocol.
#[derive(Default)]
pub struct Decoder {
    slots: FxHashMap<usize, (Box<str>, Slot)>,
}

impl Decoder {
    /// Calls `hear` with each message of a frame. `None` means that the stream is broken.
    pub fn decode(&mut self, mut frame: &[u8], mut hear: impl FnMut(Decoded)) -> Option<()> {
        let frame = &mut frame;
        while !frame.is_empty() {
            let head: u64 = take_varint(frame)?;
            let n = usize::try_from(head >> 4).ok()?;
            match head & 15 {
                JSON => hear(Decoded::Json(take_text(frame, n)?)),
                NAME if n <= self.slots.len() => {
                    let length = take_varint(frame)?;
                    self.slots.insert(n, (take_text(frame, length)?.into(), Slot::default()));
                }
                TRACK => {
                    let tile = Tile::new(take_varint(frame)?, take_varint(frame)?);
                    let (pace, length) = ([take_varint(frame)?, take_varint(frame)?], take_varint(frame)?);
                    self.slots.insert(n, (take_text(frame, length)?.into(), Slot { tile, pace }));
                }
                PLACE => {
                    let (id, track) = self.slots.get_mut(&n)?;
                    track.tile = Tile::new(take_varint(frame)?, take_varint(frame)?);
                    hear(Decoded::Move { id, to: track.tile, ms: take_varint(frame)? });
                }
                PACE => self.slots.get_mut(&n)?.1.pace = [take_varint(frame)?, take_varint(frame)?],
                direction => {
                    let (dx, dy) = *Track::DIRECTIONS.get(direction as usize)?;
                    let (id, track) = self.slots.get_mut(&n)?;
                    track.tile = track.tile.offset(dx, dy);
                    hear(Decoded::Move { id, to: track.tile, ms: track.pace[direction as usize % 2] });
                }
            }
        }
        Some(())
    }
}

fn take_varint<T: TryFrom<u64>>(frame: &mut &[u8]) -> Option<T> {
    let mut number = 0;
    for shift in (0..56).step_by(7) {
        let byte = *frame.split_off_first()?;
        number |= u64::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return number.try_into().ok();
        }
    }
    None
}

fn take_text<'a>(frame: &mut &'a [u8], length: usize) -> Option<&'a str> {
    str::from_utf8(frame.split_off(..length)?).ok()
}

#[cfg(test)]
impl Decoder {
    pub fn messages(&mut self, frame: &[u8]) -> Vec<ServerMessage> {
        let mut messages = Vec::new();
        let hear = |decoded: Decoded| {
            messages.push(match decoded {
                Decoded::Json(json) => serde_json::from_str(json).unwrap(),
                Decoded::Move { id, to, ms } => {
                    ServerMessage::Move { id: id.parse().unwrap(), x: to.x, y: to.y, ms: ms.into() }
                }
            })
        };
        self.decode(frame, hear).expect("a well-formed frame");
        messages
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{model::Ids, space::Tracks};

    fn encode(encoder: &mut Encoder, messages: &[ServerMessage]) -> Vec<u8> {
        let mut frame = Vec::new();
        messages.iter().for_each(|message| encoder.encode(&message.clone().into(), &mut frame));
        frame
    }

    #[test]
    fn the_manuals_examples_are_what_is_sent() {
        let (bytes, messages) = example(3);
        assert_eq!(encode(&mut Encoder::default(), &messages), bytes);

        let ((bytes, messages), mut sent) = (example(1), Vec::new());
        let (mut tracks, mut at) = (Tracks::default(), Tile::new(12, 9));
        for mut notice in messages.iter().cloned().map(Notice::from) {
            tracks.stamp(&mut notice, &mut at);
            encode_shared(&notice, &mut sent);
        }
        assert_eq!((Decoder::default().messages(&bytes), sent), (messages, bytes));
    }

    /// The bytes and the messages of a block of the manual, counted from its end.
    fn example(from_end: usize) -> (Vec<u8>, Vec<ServerMessage>) {
        let example = include_str!("../../docs/protocol.md").rsplit("```").nth(from_end).unwrap();
        let bytes = example.split_whitespace().filter(|word| word.len() == 2);
        let bytes: Vec<u8> = bytes.filter_map(|word| u8::from_str_radix(word, 16).ok()).collect();
        let messages = example.lines().filter_map(|line| serde_json::from_str(&line[line.find('{')?..]).ok());
        let messages: Vec<ServerMessage> = messages.collect();
        assert_eq!(messages.len(), 3);
        (bytes, messages)
    }

    #[test]
    fn a_step_in_a_crowd_is_at_most_two_bytes() {
        let (ids, mut encoder) = (Ids::new(1), Encoder::default());
        let crowd: Vec<Id> = (0..1000).map(|_| ids.next()).collect();
        let mut step = |x| {
            let moves: Vec<_> = crowd.iter().map(|&id| ServerMessage::Move { id, x, y: 5, ms: 300 }).collect();
            encode(&mut encoder, &moves).len()
        };
        assert!([step(5), step(6), step(7)][2] <= 2000);
    }

    #[test]
    fn any_stream_decodes_to_itself_and_slots_are_reused() {
        for seed in 0..50 {
            let (mut chance, ids) = (fastrand::Rng::with_seed(seed), Ids::new(9));
            let (mut encoder, mut decoder) = (Encoder::default(), Decoder::default());
            let mut crowd: Vec<Id> = (0..20).map(|_| ids.next()).collect();
            let message = |_| {
                let id = &mut crowd[chance.usize(..20)];
                match chance.u8(..100) {
                    0 => ServerMessage::Zone {
                        name: "cave".into(),
                        width: 9,
                        height: 9,
                        map: String::new(),
                        socket_url: None,
                    },
                    1..10 => ServerMessage::Despawn { id: std::mem::replace(id, ids.next()) },
                    10..20 => {
                        ServerMessage::Move { id: *id, x: chance.i32(..), y: chance.i32(..), ms: 1 << chance.u8(..40) }
                    }
                    _ => ServerMessage::Move { id: *id, x: chance.i32(0..3), y: chance.i32(0..3), ms: chance.u64(..3) },
                }
            };
            let messages: Vec<_> = (0..500).map(message).collect();
            for frame in messages.chunks(7) {
                assert_eq!(decoder.messages(&encode(&mut encoder, frame)), frame, "seed {seed}");
            }
            assert!(decoder.slots.len() <= 20, "seed {seed}");
        }
    }

    #[test]
    fn a_broken_stream_is_reported() {
        for frame in [&[0x02][..], &[0x19, 0], &[0x0c], &[0x0d], &[0x58, b'{'], &[0xff; 12], &[0x09, 1, 0xff]] {
            assert_eq!(Decoder::default().decode(frame, |_| {}), None, "{frame:?}");
        }
    }
}
