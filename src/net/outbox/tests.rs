use std::collections::BTreeMap;

use actix_http::ws::{OpCode, Parser};
use bytes::BytesMut;
use fastrand::Rng;
use serde_json::json;

use super::queue::{Format, MAX_FRAME_BYTES, Queue};
use crate::{
    model::{Facing, Id, Ids, Map, Notice, Priority, ServerMessage, Tile, Value},
    net::binary::{Decoder, Encoder},
};

/// What a client makes of its messages. It panics at one that breaks the protocol's promises.
#[derive(Clone, Debug, Default, PartialEq)]
struct Picture(BTreeMap<Id, (Tile, Facing, Map)>);

impl Picture {
    fn apply(&mut self, message: &ServerMessage) {
        match message {
            ServerMessage::Zone { .. } => self.0.clear(),
            ServerMessage::Appear { id, x, y, state, .. } => {
                assert!(self.0.insert(*id, (Tile::new(*x, *y), Facing::South, state.clone())).is_none());
            }
            ServerMessage::Disappear { id } => assert!(self.0.remove(id).is_some()),
            ServerMessage::Move { id, x, y, ms } => {
                let ((tile, facing, _), to) = (self.0.get_mut(id).unwrap(), Tile::new(*x, *y));
                if *ms > 0 {
                    assert_eq!(tile.distance(to), 1, "a step is one tile");
                    *facing = Facing::towards(*tile, to).unwrap();
                }
                *tile = to;
            }
            ServerMessage::Update { id, state, removed } => {
                let (_, _, known) = self.0.get_mut(id).unwrap();
                known.extend(state.clone());
                removed.iter().for_each(|name| drop(known.remove(&**name)));
            }
            _ => {}
        }
    }

    /// A message that the server could send next.
    fn invent(&self, chance: &mut Rng, ids: &Ids, number: u64) -> Notice {
        let key = |chance: &mut Rng| ["a", "b", "c"][chance.usize(..3)];
        let Some((&id, (tile, ..))) = chance.choice(&self.0).filter(|_| self.0.len() > 3) else {
            return ServerMessage::Appear { id: ids.next(), template: "t".into(), x: 50, y: 50, state: Map::new() }
                .into();
        };
        let priority =
            [Priority::Low, Priority::Low, Priority::Low, Priority::Normal, Priority::High][chance.usize(..5)];
        let (dx, dy) = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1)][chance.usize(..6)];
        match chance.u8(..200) {
            0 => ServerMessage::Zone { name: "z".into(), width: 99, height: 99, map: String::new() }.into(),
            1..4 => ServerMessage::Accepted { req: number.into(), value: None }.into(),
            4..8 => ServerMessage::Disappear { id }.into(),
            8..16 => ServerMessage::Chat { id, text: number.to_string(), origin: Box::default() }.into(),
            16..30 => ServerMessage::Move { id, x: chance.i32(0..99), y: chance.i32(0..99), ms: 0 }.into(),
            30..45 => Notice::new(
                ServerMessage::Update { id, state: Map::new(), removed: vec![key(chance).into()] },
                priority,
            ),
            45..90 => {
                let state = Map::from_iter([(key(chance).into(), number.into())]);
                Notice::new(ServerMessage::Update { id, state, removed: Vec::new() }, priority)
            }
            _ => ServerMessage::Move { id, x: tile.x + dx, y: tile.y + dy, ms: 100 }.into(),
        }
    }

    /// What must be true when a message arrives: of its entity, or for an answer, of all.
    fn as_of(&self, message: &ServerMessage) -> Option<(ServerMessage, Self)> {
        let mut part = self.clone();
        part.0.retain(|id, _| message.about().is_none_or(|about| about == *id));
        let marks_time = matches!(message, ServerMessage::Chat { .. } | ServerMessage::Accepted { .. });
        marks_time.then(|| (message.clone(), part))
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

fn read_all(queue: &mut Queue) -> Vec<(usize, Vec<ServerMessage>)> {
    std::iter::from_fn(|| read(queue, &mut Decoder::default())).collect()
}

#[test]
fn a_client_that_falls_behind_gets_fewer_messages_and_the_same_picture() {
    let (mut sent, mut received) = (0, 0);
    for seed in 0..200 {
        let (mut chance, ids, mut decoder) = (Rng::with_seed(seed), Ids::new(1), Decoder::default());
        let mut queue = Queue::new(if seed % 2 == 0 { Format::Json } else { Format::Binary(Encoder::default()) });
        let (mut truth, mut picture) = (Picture::default(), Picture::default());
        let (mut true_moments, mut seen_moments) = (Vec::new(), Vec::new());
        for number in 0..=400 {
            let notice = truth.invent(&mut chance, &ids, number);
            truth.apply(&notice.message);
            true_moments.extend(truth.as_of(&notice.message));
            queue.push(&notice);
            sent += 1;
            if chance.u8(..20) == 0 {
                queue.blocked = chance.u8(..4) > 0;
            }
            if chance.u8(..50) == 0 || number == 400 {
                while let Some((_, messages)) = read(&mut queue, &mut decoder) {
                    for message in messages {
                        picture.apply(&message);
                        seen_moments.extend(picture.as_of(&message));
                        received += 1;
                    }
                }
                assert_eq!(picture, truth, "seed {seed}");
            }
        }
        assert_eq!(seen_moments, true_moments, "seed {seed}");
    }
    assert!(received < sent * 9 / 10, "{received} of {sent}");
}

#[test]
fn a_high_update_passes_what_is_held_about_others() {
    let (ids, mut queue) = (Ids::new(1), Queue::new(Format::Json));
    let (walker, alarm) = (ids.next(), ids.next());
    queue.blocked = true;
    (1..=100).for_each(|x| queue.push(&ServerMessage::Move { id: walker, x, y: 0, ms: 50 }.into()));
    let ring =
        ServerMessage::Update { id: alarm, state: Map::from_iter([("on".into(), json!(true))]), removed: vec![] };
    queue.push(&Notice::new(ring.clone(), Priority::High));
    let step = |x, ms| ServerMessage::Move { id: walker, x, y: 0, ms };
    assert_eq!(read_all(&mut queue)[0].1, [ring, step(99, 0), step(100, 50)]);
}

#[test]
fn frames_are_bounded_unless_one_message_is_larger() {
    let mut queue = Queue::new(Format::Json);
    let lengths = (60..130).chain(65_480..65_540).chain([200_000]).chain([50; 5000]);
    let messages: Vec<_> =
        lengths.map(|length| ServerMessage::Accepted { req: Value::from("x".repeat(length)), value: None }).collect();
    let mut frames = Vec::new();
    for (number, message) in messages.iter().enumerate() {
        queue.push(&message.clone().into());
        if number < 100 {
            frames.extend(read_all(&mut queue));
        }
    }
    frames.extend(read_all(&mut queue));
    assert!(frames.iter().all(|(bytes, messages)| *bytes <= MAX_FRAME_BYTES || messages.len() == 1));
    assert!(frames.into_iter().flat_map(|(_, messages)| messages).eq(messages));
}

#[test]
fn a_queue_that_overflows_can_be_cut_to_its_first_frame() {
    let (mut queue, notice) =
        (Queue::new(Format::Json), ServerMessage::Accepted { req: "x".repeat(1 << 20).into(), value: None }.into());
    let fitted = (0..100).take_while(|_| (queue.push(&notice), !queue.overflows()).1).count();
    assert_eq!(fitted, 32);
    queue.abandon();
    assert_eq!(read_all(&mut queue).len(), 1);
}
