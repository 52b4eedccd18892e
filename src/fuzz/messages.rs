//! What comes over a socket.

use std::sync::{Arc, LazyLock};

use serde_json::json;

use super::world::{TEMPLATES, WORLD, load};
use crate::{
    content::Content,
    model::{ClientMessage, Id, Notice, ServerMessage, Tile},
    net::{
        binary::{Decoded, Decoder, Encoder, encode_shared},
        parse,
    },
    sim::Sim,
    space::Tracks,
};

/// A client's frame is read, and survives being written again, or it is explained.
pub fn wire(bytes: &[u8]) {
    let Ok(text) = str::from_utf8(bytes) else { return };
    let req = parse::salvage_req(text);
    match parse::message(text) {
        Ok(message) => {
            assert!(parse::request_of(&message).is_none_or(|asked| *asked == req));
            assert_eq!(parse::message(&json!(message).to_string()).map(|again| json!(again)), Ok(json!(message)));
        }
        Err(why) => assert!((1..1000).contains(&why.len()), "{why}"),
    }
}

/// Each line is a player's frame. Every request is answered, and the world has no fault and can be saved.
pub fn play(bytes: &[u8]) {
    static CONTENT: LazyLock<Arc<Content>> =
        LazyLock::new(|| Arc::new(load(WORLD.as_bytes(), TEMPLATES.as_bytes(), &[]).expect("the world is sound")));
    let text = String::from_utf8_lossy(bytes);
    let mut messages: Vec<_> = text.lines().filter_map(|line| parse::message(line).ok()).collect();
    messages.retain(|message| parse::request_of(message).is_some());
    if messages.is_empty() {
        return;
    }
    let mut sim = Sim::start(CONTENT.clone(), 0, true).expect("the world starts");
    let (ann, bob, bench) = (sim.join("ann", (2, 2)), sim.join("bob", (2, 3)), sim.spawn("bench", (3, 2)));
    let mut asked = Vec::new();
    for mut message in messages {
        asked.push(sim.request(ann, |number| {
            if let ClientMessage::InteractionRequested { target, .. } = &mut message {
                let known = [("ann", ann), ("bob", bob), ("bench", bench)].into_iter().find(|(name, _)| name == target);
                known.inspect(|(_, id)| *target = id.to_string());
            }
            if let ClientMessage::ActionRequested { req, .. }
            | ClientMessage::InteractionRequested { req, .. }
            | ClientMessage::Set { req, .. } = &mut message
            {
                *req = number;
            }
            message
        }));
        sim.respond(bob, Some(true.into()));
        sim.pass(60);
    }
    sim.pass(60_000);
    assert!(asked.iter().all(|req| sim.answer_to(ann, *req).is_some()));
    sim.restart(0);
}

/// The decoder takes any bytes, and gives back whatever either encoder was given.
pub fn binary(bytes: &[u8]) {
    Decoder::default().decode(bytes, |_| {});

    let (mut encoder, mut decoder) = (Encoder::default(), Decoder::default());
    let (mut tracks, mut tiles, mut shared_decoder) = (Tracks::default(), [Tile::new(0, 0); 256], Decoder::default());
    for &[kind, who, x, y, ms] in bytes.as_chunks().0 {
        let id = Id::from_bits(who.into());
        let far = |n: u8| (i32::from(n) << 24).wrapping_sub(1);
        let message = match kind % 8 {
            0 => ServerMessage::Zone {
                name: "cave".into(),
                width: x.into(),
                height: y.into(),
                map: String::new(),
                socket_url: None,
            },
            1 => ServerMessage::Despawn { id },
            2 => ServerMessage::Disappear { id },
            3 => ServerMessage::Chat { id, text: String::from_utf8_lossy(&[x, y, ms]).into(), origin: Box::default() },
            4 => ServerMessage::Move { id, x: far(x), y: far(y), ms: (1 << (ms % 64)) - 1 },
            _ => ServerMessage::Move { id, x: (x % 4).into(), y: (y % 4).into(), ms: ms.into() },
        };
        let mut frame = Vec::new();
        encoder.encode(&message.clone().into(), &mut frame);
        assert_decodes(&mut decoder, &frame, &message);

        // A zone has no negative tile, and no player is told of an entity after its slot is released.
        let (mut notice, mut frame) = (Notice::from(message), Vec::new());
        match &mut notice.message {
            ServerMessage::Move { x, y, .. } => (*x, *y) = (*x & i32::MAX, *y & i32::MAX),
            ServerMessage::Despawn { id } => tracks.release(*id),
            _ => {}
        }
        tracks.stamp(&mut notice, &mut tiles[usize::from(who)]);
        encode_shared(&notice, &mut frame);
        assert_decodes(&mut shared_decoder, &frame, &notice.message);
    }
}

fn assert_decodes(decoder: &mut Decoder, frame: &[u8], message: &ServerMessage) {
    let mut heard = Vec::new();
    let hear = |decoded: Decoded| {
        heard.push(match decoded {
            Decoded::Json(json) => serde_json::from_str(json).expect("a message"),
            Decoded::Move { id, to, ms } => json!({"type": "move", "id": id, "x": to.x, "y": to.y, "ms": ms}),
        })
    };
    decoder.decode(frame, hear).expect("a well-formed frame");
    assert_eq!(heard, Vec::<serde_json::Value>::from([json!(message)]));
}
