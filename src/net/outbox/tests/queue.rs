use std::{collections::BTreeMap, sync::Arc, task::Waker};

use fastrand::Rng;
use serde_json::json;

use super::{format, read};
use crate::{
    model::{Facing, Id, Ids, Map, Notice, Priority, ServerMessage, Tile, Value},
    net::{
        binary::Decoder,
        outbox::{
            log::Log,
            queue::{Format, MAX_FRAME_BYTES, Queue},
        },
    },
    space::Tracks,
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
            0 => ServerMessage::Zone { name: "z".into(), width: 99, height: 99, map: String::new(), socket_url: None }
                .into(),
            1..4 => ServerMessage::Accepted { req: number.into(), value: None }.into(),
            4..8 => ServerMessage::Disappear { id }.into(),
            8..16 => ServerMessage::Chat { id, text: number.to_string(), origin: Box::default() }.into(),
            16..30 => ServerMessage::Move { id, x: chance.i32(50..150), y: chance.i32(50..150), ms: 0 }.into(),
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

fn read_all(queue: &mut Queue) -> Vec<(usize, Vec<ServerMessage>)> {
    std::iter::from_fn(|| read(queue, &mut Decoder::default())).collect()
}

/// Gives a notice its track, as a zone would.
fn stamp(notice: &mut Notice, tracks: &mut Tracks, before: &Picture) {
    match notice.message {
        ServerMessage::Move { id, .. } => tracks.stamp(notice, &mut { before.0[&id].0 }),
        ServerMessage::Disappear { id } => tracks.release(id),
        _ => {}
    }
}

struct Client {
    queue: Queue,
    follows: bool,
    decoder: Decoder,
    picture: Picture,
    moments: Vec<(ServerMessage, Picture)>,
}

#[test]
fn clients_that_fall_behind_get_fewer_messages_and_the_same_picture() {
    let (mut sent, mut received) = ([0; 2], [0; 2]);
    for seed in 0..200 {
        let (mut chance, ids, mut tracks) = (Rng::with_seed(seed), Ids::new(1), Tracks::default());
        let (mut truth, mut true_moments) = (Picture::default(), Vec::new());
        let (log, uses_log) = (Log::new(format(seed).shared_encoding()), seed % 4 > 0);
        let mut clients = [(); 3].map(|()| {
            let (decoder, picture, moments) = Default::default();
            Client { queue: Queue::new(format(seed)), follows: false, decoder, picture, moments }
        });
        for number in 0..=400 {
            let mut notice = truth.invent(&mut chance, &ids, number);
            stamp(&mut notice, &mut tracks, &truth);
            truth.apply(&notice.message);
            true_moments.extend(truth.as_of(&notice.message));
            let is_shared = notice.message.about().is_some() && chance.u8(..30) > 0;
            if is_shared {
                log.push(&Arc::new(notice.clone()));
            }
            for Client { queue, follows, decoder, picture, moments } in &mut clients {
                if !is_shared || !*follows {
                    queue.push(&notice);
                }
                sent[usize::from(uses_log)] += 1;
                match chance.u8(..100) {
                    0..5 if !uses_log || seed % 8 == 1 => queue.blocked = chance.u8(..4) > 0,
                    5 => (queue.unfollow(&log), *follows = false).0,
                    6..30 if uses_log && !*follows => (queue.follow(&log, Waker::noop().clone()), *follows = true).0,
                    30..33 => queue.catch_up(),
                    33..40 if uses_log => queue.server_is_behind = chance.bool(),
                    40 => queue.limit_backlog(),
                    _ => {}
                }
                if chance.u8(..50) == 0 || number == 400 {
                    queue.catch_up();
                    for message in std::iter::from_fn(|| read(queue, decoder)).flat_map(|(_, messages)| messages) {
                        picture.apply(&message);
                        moments.extend(picture.as_of(&message));
                        received[usize::from(uses_log)] += 1;
                    }
                    assert_eq!(*picture, truth, "seed {seed}");
                }
            }
        }
        clients.iter().for_each(|client| assert_eq!(client.moments, true_moments, "seed {seed}"));
        assert_eq!(log.len(), 0, "all have read it");
    }
    assert!(received[0] < sent[0] * 9 / 10 && received[1] < sent[1], "{received:?} of {sent:?}");
}

#[test]
fn a_log_is_merged_only_for_a_reader_that_is_behind() {
    let (walker, log) = (Ids::new(1).next(), Log::new(Format::Json.shared_encoding()));
    let step = |x, ms| ServerMessage::Move { id: walker, x, y: 0, ms };
    let [mut prompt, mut late] = [(); 2].map(|()| Queue::new(Format::Json));
    [&mut prompt, &mut late].into_iter().for_each(|queue| queue.follow(&log, Waker::noop().clone()));
    (1..=5000).for_each(|x| log.push(&Arc::new(step(x, 50).into())));
    let answer = ServerMessage::Accepted { req: 1.into(), value: None };
    late.server_is_behind = true;
    late.push_answer(&answer.clone().into());

    prompt.catch_up();
    let frames = read_all(&mut prompt);
    assert!(frames.len() > 1 && frames.iter().all(|(bytes, _)| *bytes <= MAX_FRAME_BYTES));
    assert!(frames.into_iter().flat_map(|(_, messages)| messages).eq((1..=5000).map(|x| step(x, 50))));
    late.catch_up();
    assert_eq!(read_all(&mut late)[0].1, [step(4999, 0), step(5000, 50), answer]);
}

#[test]
fn a_log_keeps_a_bounded_backlog_for_a_client_that_has_stalled() {
    let (id, log, mut queue) = (Ids::new(1).next(), Log::new(Format::Json.shared_encoding()), Queue::new(Format::Json));
    queue.follow(&log, Waker::noop().clone());
    queue.blocked = true;
    (0..40_000).for_each(|x| log.push(&Arc::new(ServerMessage::Move { id, x, y: 0, ms: 50 }.into())));
    queue.limit_backlog();
    assert_eq!((log.len(), queue.is_empty()), (2, true));
    (0..50_000).for_each(|_| log.push(&Arc::new(ServerMessage::Die { id, by: None }.into())));
    queue.limit_backlog();
    assert_eq!((log.len(), queue.is_far_behind()), (0, true));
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
