//! The zone's end of a client's stream: who is attached to the entities of this node, from which node.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tokio::sync::oneshot;

use super::{
    Cluster,
    courier::Courier,
    item::{Item, NodeId, Pass, Role, Seating},
    unavailable,
};
use crate::{
    entity::{Chain, Client, Command, Host, Mail, SpawnRecord},
    model::{Area, Character, Id, Name, Notice, Refusal, Sink},
    world::{node::after, zones::Zone},
    zone::Call,
};

struct Relay {
    courier: Arc<Courier>,
    leg: Id,
}

impl Sink for Relay {
    fn deliver(&self, notice: &Notice) {
        self.courier.tell(self.leg, notice);
    }
}

enum Seat {
    Player(Id, Pass),
    Spectator(Arc<Zone>),
}

#[derive(Default)]
pub struct Seats {
    by_leg: FxHashMap<Id, Seat>,
    /// Each player's latest.
    passes: FxHashMap<Id, Pass>,
}

impl Cluster {
    /// The kernel knows a leg as a visit of its own, and so ignores whatever comes late from an earlier one.
    fn client(&self, leg: Id) -> Client {
        Client { visit: leg, sink: Arc::new(Relay { courier: self.courier.clone(), leg }) }
    }

    fn occupy(&self, pass: Pass, player: Id) -> Client {
        let mut seats = self.seats.lock();
        seats.by_leg.insert(pass.leg, Seat::Player(player, pass));
        seats.passes.insert(player, pass);
        self.client(pass.leg)
    }

    /// Forgets a leg, and gives its player if it had one.
    pub(super) fn vacate(&self, leg: Id) -> Option<(Id, Pass)> {
        let mut seats = self.seats.lock();
        match seats.by_leg.remove(&leg)? {
            Seat::Player(player, pass) => {
                if seats.passes.get(&player).is_some_and(|latest| latest.leg == leg) {
                    seats.passes.remove(&player);
                }
                Some((player, pass))
            }
            Seat::Spectator(zone) => {
                zone.post(Call::EndSpectating(leg));
                None
            }
        }
    }

    pub(super) async fn seat(self: &Arc<Self>, pass: Pass, role: Role, resuming: bool) -> Result<Seating, Refusal> {
        let open = self.node.open.try_read().ok();
        let _open = open.ok_or_else(|| unavailable("The world is being reloaded."))?;
        let (player, seating) = match role {
            Role::Player(character) => (character.id, self.seat_player(pass, character, resuming).await?),
            Role::Spectator(zone, area) => (pass.leg, self.seat_spectator(pass.leg, zone, area).await?),
        };
        if matches!(seating, Seating::Done) {
            // If the client's node has given up on this leg meanwhile, this has it say so.
            self.courier.send(pass.leg.boot(), Item::Seated { leg: pass.leg, hop: pass.hop, player });
        }
        Ok(seating)
    }

    async fn seat_spectator(&self, leg: Id, zone: Name, area: Area) -> Result<Seating, Refusal> {
        if !self.is_open(&zone) {
            return Ok(Seating::In(zone));
        }
        let zone = self.node.zone(&zone)?;
        self.seats.lock().by_leg.insert(leg, Seat::Spectator(zone.clone()));
        zone.post(Call::Spectate(leg, area, self.client(leg).sink));
        zone.tell(Call::Barrier).await;
        Ok(Seating::Done)
    }

    /// Only the node that runs the zone in a character's row may bring it into the world.
    async fn seat_player(
        self: &Arc<Self>,
        pass: Pass,
        character: Character,
        resuming: bool,
    ) -> Result<Seating, Refusal> {
        let (node, id) = (&self.node, character.id);
        let _door = node.door(id).lock().await;
        loop {
            let gate = self.gate.read().await;
            let here = node.directory.read().get(id).map(|address| address.zone.clone());
            if let Some(zone) = here {
                drop(gate);
                return self.attach(pass, id, zone, resuming).await;
            }
            // Past this, the database knows of every journey that the character is on.
            if let Some(zone) = self.bound_for(id) {
                return Ok(Seating::In(zone));
            }
            let mut seed = SpawnRecord { character: true, ..node.seed_of(character.clone()).await? };
            node.find_zone_for(&mut seed);
            let zone = seed.record.snapshot.zone.clone();
            let awaited = self.is_open(&zone) && node.store.is_awaited(id).await?;
            if !self.is_open(&zone) {
                return Ok(Seating::In(zone));
            }
            if !awaited {
                seed.client = Some(self.occupy(pass, id));
                after(|chain| {
                    node.travel(seed, chain);
                    drop(gate);
                })
                .await;
                return Ok(Seating::Done);
            }
            drop(gate);
            self.collect().await;
        }
    }

    async fn attach(&self, pass: Pass, player: Id, zone: Name, resuming: bool) -> Result<Seating, Refusal> {
        match self.seats.lock().passes.get(&player) {
            _ if !self.is_open(&zone) => return Ok(Seating::In(zone)),
            Some(latest) if latest.visit == pass.visit && latest.leg > pass.leg => return Ok(Seating::In(zone)),
            // The `replaced` that it was sent may have been lost.
            Some(latest) if latest.visit != pass.visit && resuming => {
                return Err(Refusal::new("replaced", "This character has signed in elsewhere."));
            }
            _ => {}
        }
        let client = self.occupy(pass, player);
        if self.node.ask(player, |responder| Mail::Attach(client, responder)).await.is_ok() {
            return Ok(Seating::Done);
        }
        self.vacate(pass.leg);
        Ok(Seating::In(zone))
    }

    /// A player leaves for another node, and its leg with it.
    pub(super) fn see_off(&self, leg: Id) -> Option<Pass> {
        let (_, pass) = self.vacate(leg)?;
        self.courier.send(leg.boot(), Item::Moved { leg, hop: pass.hop });
        Some(Pass { hop: pass.hop + 1, ..pass })
    }

    pub(super) fn welcome(&self, pass: Pass, player: Id) -> Option<Client> {
        let reached = self.courier.send(pass.leg.boot(), Item::Seated { leg: pass.leg, hop: pass.hop, player });
        reached.then(|| self.occupy(pass, player))
    }

    pub(super) fn players_in(&self, zone: &Name) -> Vec<Id> {
        let mut players: Vec<Id> = self.seats.lock().passes.keys().copied().collect();
        let directory = self.node.directory.read();
        players.retain(|player| directory.get(*player).is_some_and(|address| address.zone == *zone));
        players
    }

    /// The zone has ended, with these entities in it.
    pub(super) fn end_seats(&self, zone: &Name, entities: impl Iterator<Item = Id>) {
        let entities: rustc_hash::FxHashSet<Id> = entities.collect();
        let legs = self.legs(|_, seat| match seat {
            Seat::Player(player, _) => entities.contains(player),
            Seat::Spectator(watched) => watched.name == *zone,
        });
        for leg in legs {
            self.vacate(leg);
            self.courier.send(leg.boot(), Item::Ended { leg });
        }
    }

    pub(super) fn unseat_guests_of(&self, peer: NodeId) {
        for leg in self.legs(|leg, _| leg.boot() == peer) {
            if let Some((player, _)) = self.vacate(leg) {
                let detach = Box::new(Command::Detach { visit: leg, linger: true });
                self.node.deliver(player, Mail::Command(detach, oneshot::channel().0), Chain::default());
            }
        }
    }

    /// A seat may have been taken just as its node went away.
    pub(super) fn unseat_the_unreachable(&self) {
        let nodes: rustc_hash::FxHashSet<NodeId> = self.seats.lock().by_leg.keys().map(|leg| leg.boot()).collect();
        nodes.into_iter().filter(|node| !self.courier.reaches(*node)).for_each(|node| self.unseat_guests_of(node));
    }

    fn legs(&self, wanted: impl Fn(Id, &Seat) -> bool) -> Vec<Id> {
        self.seats.lock().by_leg.iter().filter(|(leg, seat)| wanted(**leg, seat)).map(|(leg, _)| *leg).collect()
    }
}
