//! A client's stay in the world, from `hello` to its leaving.

use std::sync::Arc;

use super::{
    World,
    cluster::Stay,
    node::{Node, after},
};
use crate::{
    entity::{Chain, Client, Command, Host, Mail, Reply, SpawnRecord},
    model::{Character, ClientMessage, Id, Map, Refusal, ServerMessage, Sink, Value},
};

/// Dropping it leaves the player's entity to linger.
pub struct Visit(Way);

enum Way {
    Direct(Direct),
    ThroughCluster(Stay),
}

struct Direct {
    node: Arc<Node>,
    player: Id,
    client: Client,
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

impl World {
    /// Sends `welcome`, `content` unless its hash is cached, and the player's zone.
    pub async fn join(
        &self,
        character: Character,
        sink: Arc<dyn Sink>,
        cached: Option<&str>,
    ) -> Result<Visit, Refusal> {
        let node = &self.0;
        let _open = node.while_open_if_alone().await?;
        let definitions = node.content().client.clone();
        sink.deliver(&ServerMessage::Welcome { id: character.id, content: definitions.content.clone() }.into());
        if cached != Some(&definitions.content) {
            sink.deliver(&ServerMessage::Content(definitions.clone()).into());
        }
        if let Some(cluster) = node.cluster.get() {
            let stay = cluster.join(character, sink.clone()).await?;
            // A reload may have come while it waited for its zone.
            let (_open, current) = (node.while_open().await?, node.content().client.clone());
            if current.content != definitions.content {
                sink.deliver(&ServerMessage::Content(current).into());
            }
            node.audience.admit(stay.visit(), sink);
            return Ok(Visit(Way::ThroughCluster(stay)));
        }
        let _door = node.door(character.id).lock().await;
        let client = Client { visit: node.next_id(), sink };
        let visit = Direct { node: node.clone(), player: character.id, client: client.clone() };
        // An entity that is not there to take the client has been handed to the store whole.
        if node.ask(character.id, |responder| Mail::Attach(client.clone(), responder)).await.is_err() {
            let seed = SpawnRecord { character: true, client: Some(client.clone()), ..node.seed_of(character).await? };
            after(|chain| node.travel(seed, chain)).await;
        }
        node.audience.admit(client.visit, client.sink);
        Ok(Visit(Way::Direct(visit)))
    }
}

impl Node {
    pub async fn seed_of(&self, Character { id, name }: Character) -> Result<SpawnRecord, Refusal> {
        if let Some(record) = self.store.load_character(id).await? {
            return Ok(SpawnRecord::loaded(record));
        }
        let content = self.content();
        let (world, set) = (&content.rules.definitions, Map::from_iter([("player.name".into(), name.into())]));
        let snapshot = content.rules.instance(id, &world.player, world.start_zone.clone(), world.start, &set);
        snapshot.map(SpawnRecord::fresh).map_err(|wrong| Refusal::new("unavailable", wrong))
    }
}

impl Visit {
    /// A request is answered through the sink, exactly once.
    pub fn send(&self, mut message: ClientMessage) {
        match &self.0 {
            Way::ThroughCluster(stay) => stay.send(message),
            Way::Direct(Direct { node, player, client }) => {
                let reply = req_of(&mut message).map(|req| Reply::new(req.take(), client.sink.clone()));
                node.deliver(*player, Mail::FromClient(client.visit, Box::new(message), reply), Chain::default());
            }
        }
    }

    /// Takes the player out of the world at once.
    pub async fn leave(self) {
        match self.0 {
            Way::ThroughCluster(stay) => stay.leave().await,
            Way::Direct(direct) => {
                // If the entity has gone already, there is nothing to do.
                let _ = direct
                    .node
                    .command(direct.player, Command::Detach { visit: direct.client.visit, linger: false })
                    .await;
            }
        }
    }
}

impl Drop for Direct {
    fn drop(&mut self) {
        let detach = Box::new(Command::Detach { visit: self.client.visit, linger: true });
        self.node.audience.remove(self.client.visit);
        self.node.deliver(self.player, Mail::Command(detach, tokio::sync::oneshot::channel().0), Chain::default());
    }
}
