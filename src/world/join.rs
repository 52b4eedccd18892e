//! How a client gets its character, on the node that runs the character's zone.

use futures_util::{FutureExt, future::Either};
use tokio::sync::oneshot;

use super::{node::Node, zone::after};
use crate::{
    entity::{Chain, Client, Command, Host, Mail, SpawnRecord},
    model::{Character, ClientMessage, Id, Map, Name, Refusal, Value},
};

pub enum Whereabouts {
    /// In this zone of this node.
    Here(Id, Name),
    /// As the store has it, or new.
    Stored(Box<SpawnRecord>),
}

impl Whereabouts {
    pub fn zone(&self) -> &Name {
        match self {
            Self::Here(_, zone) => zone,
            Self::Stored(seed) => &seed.record.snapshot.zone,
        }
    }
}

/// The `req` of a message that is owed an answer.
pub fn req_of(message: &mut ClientMessage) -> Option<&mut Value> {
    match message {
        ClientMessage::ActionRequested { req, .. }
        | ClientMessage::InteractionRequested { req, .. }
        | ClientMessage::Set { req, .. } => Some(req),
        _ => None,
    }
}

impl Node {
    /// The caller holds the character's [`Node::join_lock`] until it has entered.
    pub async fn locate(&self, Character { id, name }: Character) -> Result<Whereabouts, Refusal> {
        if let Some(zone) = self.zone_of(id) {
            return Ok(Whereabouts::Here(id, zone));
        }
        // An entity that has left has been handed to the store whole.
        let mut record = self.store.load_character(id).await?;
        let is_deleted = |zone: &Name| self.content().rules.definitions.copies_of(zone).is_some_and(|it| !it.keep);
        if record.as_ref().map(|it| &it.snapshot.zone).is_some_and(|zone| is_deleted(zone) && self.zone(zone).is_err())
        {
            // The write that moves it to the copy's exit may still be waiting.
            self.store.flush().await?;
            record = self.store.load_character(id).await?;
        }
        let mut seed = match record {
            Some(record) => SpawnRecord::loaded(record),
            None => {
                let (rules, set) = (&self.content().rules, Map::from_iter([("player.name".into(), name.into())]));
                let world = &rules.definitions;
                let snapshot = rules.instance(id, &world.player, world.start_zone.clone(), world.start, &set);
                SpawnRecord::fresh(snapshot.map_err(|wrong| Refusal::new("unavailable", wrong))?)
            }
        };
        seed.character = true;
        self.find_zone_for(&mut seed);
        Ok(Whereabouts::Stored(Box::new(seed)))
    }

    /// What a character that has just entered must be told. A sanction that came meanwhile found nobody.
    pub async fn sanctions_due(&self, id: Id) -> Result<Option<Command>, Refusal> {
        let sanctions = self.store.sanctions(id, self.clock.now()).await?;
        Ok(match sanctions.is_empty() {
            true => None,
            // Their token may have been checked just before.
            false if self.is_erased(id).await => Some(Command::Erase),
            false => Some(Command::SetSanctions(sanctions)),
        })
    }

    /// Sends the client to its character at once. The future gives false if the character had just left.
    pub fn enter(&self, found: Whereabouts, client: Client) -> impl Future<Output = bool> {
        match found {
            Whereabouts::Here(id, _) => {
                let (responder, attached) = oneshot::channel();
                self.deliver(id, Mail::Attach(client, responder), Chain::default());
                Either::Left(attached.map(|outcome| matches!(outcome, Ok(Ok(_)))))
            }
            Whereabouts::Stored(seed) => Either::Right(
                after(|chain| self.travel(SpawnRecord { client: Some(client), ..*seed }, chain)).map(|()| true),
            ),
        }
    }
}
