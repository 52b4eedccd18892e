//! Real zones, outboxes and encoders together, in virtual time. `SCRAMBLES=1000 cargo test scramble` runs more seeds.

use std::sync::{Arc, Weak};

use fastrand::Rng;
use parking_lot::Mutex;
use serde_json::json;

use super::{format, read};
use crate::{
    model::{Character, ClientMessage, Sink, Tile},
    net::{binary::Decoder, outbox::Outbox},
    sim::{
        Picture, Sim,
        fixture::{Files, WOLF},
    },
    world::Visit,
};

const PLAYERS: usize = 14;
const RADIUS: u32 = 4;

const THINGS: &str = r#"
    [bank]
    behaviors.inventories = { per_player = true }
"#;

struct Client {
    character: Character,
    visit: Visit,
    outbox: Arc<Outbox>,
    decoder: Decoder,
    picture: Mutex<Arc<Picture>>,
}

impl Client {
    fn join(sim: &Sim, character: Character, format_number: u64) -> Self {
        let outbox = Outbox::new(Weak::new(), format(format_number), Arc::default(), Arc::default());
        let visit = sim.run(sim.world().join(character.clone(), outbox.clone(), None)).unwrap();
        Self { character, visit, outbox, decoder: Decoder::default(), picture: Mutex::default() }
    }

    fn read(&mut self, behind: bool) -> Arc<Picture> {
        let queue = &mut self.outbox.state.lock().queue;
        queue.server_is_behind = behind;
        queue.catch_up();
        let messages = std::iter::from_fn(|| read(queue, &mut self.decoder)).flat_map(|(_, messages)| messages);
        messages.for_each(|message| self.picture.deliver(&message.into()));
        self.picture.lock().clone()
    }
}

fn files(view_limit: Option<usize>) -> Files {
    let limit = view_limit.map(|limit| format!("view_limit = {limit}")).unwrap_or_default();
    Files::new(THINGS).with("templates/wolf.toml", WOLF).edit(
        "world.toml",
        "view_radius = 16",
        &format!("view_radius = {RADIUS}\n{limit}"),
    )
}

/// All that it holds is true, and it lacks nothing near but players past the limit, once reviews have `settled`.
fn check(sim: &Sim, client: &Client, picture: &Picture, view_limit: Option<usize>, settled: bool, context: &str) {
    let (own, everyone) = (sim.inspect(client.character.id).unwrap().entity, sim.list(None));
    assert_eq!((&picture.breaches, picture.zone.as_ref()), (&Vec::new(), Some(&own.zone)), "{context}");
    let players = picture.entities.values().filter(|entity| &*entity.template == "hero").count() - 1;
    assert!(view_limit.is_none_or(|limit| players <= limit), "{context}");
    let may_miss_players = view_limit.is_some_and(|limit| players == limit || !settled);
    let in_zone = everyone.iter().filter(|entity| entity.zone == own.zone);
    for entity in in_zone.clone() {
        let tile = Tile::new(entity.x, entity.y);
        let distance = tile.distance(Tile::new(own.x, own.y));
        match picture.entities.get(&entity.id) {
            Some(mirrored) => {
                let state = if entity.id == own.id { &own.state } else { &entity.state };
                assert!(mirrored.tile == tile && distance <= 3 * RADIUS, "{context}: {mirrored:?} is {entity:?}");
                assert!(
                    mirrored.state == *state || &*entity.template == "bank",
                    "{context}: {mirrored:?} is {state:?}"
                );
            }
            None if may_miss_players && &*entity.template == "hero" => {}
            None => assert!(distance > RADIUS, "{context}: {} does not see {entity:?}", own.id),
        }
    }
    assert!(picture.entities.keys().all(|id| in_zone.clone().any(|entity| entity.id == *id)), "{context}");
}

#[test]
fn in_a_scramble_each_picture_equals_the_servers_in_every_format() {
    for seed in 0..std::env::var("SCRAMBLES").map_or(6, |count| count.parse().unwrap()) {
        let mut view_limit = (seed % 2 == 1).then_some(1 + seed as usize % 7);
        let (mut chance, mut sim) = (Rng::with_seed(seed), files(view_limit).seeded(seed));
        let store = sim.world().store().clone();
        let join = |number| {
            let character = sim.run(async { store.character(&store.guest(&format!("p{number}")).await?).await });
            Client::join(&sim, character.unwrap(), number as u64)
        };
        let mut clients: Vec<_> = (0..PLAYERS).map(join).collect();
        let mut meeting = Tile::new(5, 5);
        for req in 0..400 {
            let (who, anyone) = (chance.usize(..PLAYERS), chance.choice(sim.list(None)).unwrap());
            let Tile { x, y } = meeting.offset(chance.i32(0..3), chance.i32(0..3));
            let ask = |client: &Client, message| sim.run(async { client.visit.send(message) });
            match chance.u8(..40) {
                0..20 => {
                    let (action, args) = ("walk".into(), json!({ "x": x, "y": y }).as_object().cloned());
                    ask(&clients[who], ClientMessage::ActionRequested { req: req.into(), action, args });
                }
                20..23 => {
                    let (target, args) = (anyone.id.to_string(), json!({ "item": "coin", "count": 1 }));
                    let (interaction, args) =
                        (chance.choice(["give", "attack"]).unwrap().into(), args.as_object().cloned());
                    ask(
                        &clients[who],
                        ClientMessage::InteractionRequested { req: req.into(), target, interaction, args },
                    );
                }
                23 => meeting = Tile::new(chance.i32(0..18), chance.i32(0..18)),
                24..29 => drop(sim.patch(anyone.id, json!({ "zone": "field", "x": x, "y": y }))),
                29 => drop(sim.patch(anyone.id, json!({ "zone": chance.choice(["field", "cave"]), "x": y, "y": 19 }))),
                30 => drop(sim.spawn(chance.choice(["wolf", "wolf", "bank"]).unwrap(), (x, y))),
                31 | 32 if &*anyone.template != "hero" => sim.run(sim.world().delete(anyone.id)).unwrap(),
                33 => {
                    if chance.bool() {
                        let Client { character, visit, .. } = clients.remove(who);
                        sim.run(visit.leave());
                        clients.push(Client::join(&sim, character, chance.u64(..)));
                    } else {
                        let again = Client::join(&sim, clients[who].character.clone(), chance.u64(..));
                        sim.run(async { clients[who] = again });
                    }
                }
                34..37 => clients[who].outbox.state.lock().queue.blocked = chance.bool(),
                37 if req % 8 == 0 => {
                    view_limit = chance.choice([None, Some(2), Some(5)]).unwrap();
                    sim.reload(&files(view_limit)).unwrap();
                }
                _ => {}
            }
            sim.pass(chance.u64(..120));
            if chance.bool() {
                let (client, context) = (&mut clients[chance.usize(..PLAYERS)], format!("seed {seed}, round {req}"));
                let picture = client.read(chance.bool());
                check(&sim, client, &picture, view_limit, false, &context);
            }
        }
        sim.list(Some("wolf")).iter().for_each(|wolf| sim.run(sim.world().delete(wolf.id)).unwrap());
        sim.pass(30_000);
        for client in &mut clients {
            let picture = client.read(true);
            check(&sim, client, &picture, view_limit, true, &format!("seed {seed}, at the end"));
        }
        sim.run(async { drop(clients) });
    }
}
