//! The router of a world whose zones are all in this process.

use std::{collections::BTreeMap, future::ready, mem::take, sync::Arc};

use futures_util::{FutureExt, future::LocalBoxFuture};
use parking_lot::Mutex;

use super::{
    held_calls::Held,
    join::req_of,
    load::ground,
    local_copies::{close_when_idle, keep_opening, open_wanted},
    node::{Node, command},
    reload::problem,
    router::{Pending, Plan, Router, Session},
    zone::{Answer, Query, Zone, stopped},
};
use crate::{
    content::Content,
    entity::{Chain, Client, Command, Host, Mail, Outcome, Reply},
    model::{Area, Change, Character, ClientMessage, Id, Name, Problem, Refusal, ServerMessage, Sink, is_copy},
    store::{Evolved, LockStep},
    zone::Call,
};

/// How many times a sign-in looks for a character that keeps leaving as it is found.
const JOIN_TRIES: usize = 8;

#[derive(Clone)]
pub struct SingleNode(Arc<Node>);

impl SingleNode {
    /// Loads every zone. No entity takes a turn until all are there, so each finds the others.
    pub async fn start(node: Arc<Node>) -> Result<Self, Refusal> {
        let mut edits = Vec::new();
        let (content, copies) = (node.content(), node.store.open_copies().await?);
        let world = &content.rules.definitions;
        for name in world.fixed_zones().chain(copies.iter().filter(|copy| world.has_zone(copy))) {
            edits.push(node.load_zone(name, node.clone(), ready(Ok(Default::default()))).await?);
        }
        let copies: Vec<_> = node.zones().into_iter().filter(|zone| is_copy(&zone.name)).collect();
        actix::spawn(keep_opening(node.clone()));
        node.resume_all().await;
        for edits in edits {
            node.follow_map(edits).await;
        }
        copies.into_iter().for_each(|copy| drop(actix::spawn(close_when_idle(node.clone(), copy))));
        Ok(Self(node))
    }

    async fn evolve(&self, content: Arc<Content>, dry_run: bool) -> Result<Evolved, Vec<Problem>> {
        let live = Arc::new(Mutex::new(Vec::new()));
        if !self.0.store.keeps_everything() {
            self.0.tell_all(|chain| Call::Gather(live.clone(), chain)).await;
        }
        let mut live: Vec<_> = take(&mut *live.lock()).into_iter().map(|record| Change::Keep(record.into())).collect();
        for zone in self.0.zones().iter().filter(|_| !self.0.store.keeps_everything()) {
            live.extend(zone.placed.lock().iter().map(|placed| Change::Place(placed.clone().into())));
        }
        self.0.store.evolve(content, live, dry_run).await
    }

    async fn swap_content(self, content: Arc<Content>, dry_run: bool) -> Plan {
        let node = &self.0;
        if dry_run {
            let open = node.open.write().await;
            return if *open { Ok(self.evolve(content, true).await?.steps) } else { Err(problem(stopped().message)) };
        }
        let decide = async {
            // One who waits for a copy would miss the migration.
            while !open_wanted(node, false).await.is_empty() {
                node.pause_all().await;
            }
            let evolved = self.evolve(content.clone(), false).await?;
            let renamed = node.zones().into_iter().filter_map(|zone| evolved.renames.zones.get(&zone.name).cloned()?);
            for copy in renamed.filter(|new| is_copy(new) && node.zone(new).is_err()).collect::<Vec<_>>() {
                node.held.by_copy.lock().insert(copy, Held { is_saved: true, ..Held::default() });
                node.held.wanted.notify_one();
            }
            node.audience.tell_all(ServerMessage::Content(content.client.clone()));
            for new in content.rules.definitions.fixed_zones().filter(|name| node.zone(name).is_err()) {
                node.open_zone(new, ground(&content, new, BTreeMap::new()), node.clone());
            }
            Ok(evolved)
        };
        node.reload(content.clone(), decide).await
    }
}

impl Router for SingleNode {
    fn is_alone(&self) -> bool {
        true
    }

    fn health(&self) -> Result<(), Refusal> {
        Ok(())
    }

    fn host(&self) -> Arc<dyn Host> {
        self.0.clone()
    }

    fn join(&self, character: Character, sink: Arc<dyn Sink>) -> Pending<'_, Box<dyn Session>> {
        Box::pin(async move {
            let (node, _alone) = (&self.0, self.0.join_lock(character.id).await);
            let client = Client { visit: node.next_id(), sink };
            let session = Player { node: node.clone(), id: character.id, client: client.clone() };
            node.audience.expect(client.visit, client.sink.clone());
            for _ in 0..JOIN_TRIES {
                let found = node.locate(character.clone()).await?;
                node.check_entry(found.zone())?;
                if node.enter(found, client.clone()).await {
                    return Ok(Box::new(session) as _);
                }
            }
            Err(Refusal::new("unavailable", "That character is on its way somewhere; try again."))
        })
    }

    fn watch(&self, zone: Name, area: Area, sink: Arc<dyn Sink>) -> Pending<'_, Box<dyn Send + Sync>> {
        Box::pin(async move {
            let spectator = Spectator { zone: self.0.zone(&zone)?, id: self.0.next_id() };
            spectator.zone.post(Call::Spectate(spectator.id, area, sink));
            spectator.zone.tell(Call::Barrier).await;
            Ok(Box::new(spectator) as _)
        })
    }

    fn command(&self, id: Id, what: Command) -> Pending<'_, Outcome> {
        Box::pin(command(&*self.0, id, what))
    }

    fn query(&self, zone: Name, query: Query) -> Pending<'_, Answer> {
        Box::pin(async move {
            if query.makes_entities() {
                self.0.check_entry(&zone)?;
            }
            match query {
                Query::Plant(snapshots) => return Ok(self.0.plant(&zone, snapshots).await),
                Query::Prepare(_) if is_copy(&zone) => _ = self.0.plant(&zone, Vec::new()).await,
                _ => {}
            }
            self.0.answer(&self.0.zone(&zone)?, query).await
        })
    }

    fn zones(&self) -> Vec<Name> {
        self.0.zones().iter().map(|zone| zone.name.clone()).collect()
    }

    fn undo_lock(&self, _: LockStep) -> Pending<'_, ()> {
        Box::pin(ready(Ok(())))
    }

    fn save(&self) -> Pending<'_, ()> {
        Box::pin(self.0.save())
    }

    fn reload(&self, content: Arc<Content>, dry_run: bool, _: bool) -> LocalBoxFuture<'_, Plan> {
        // A task of its own, so that a caller who hangs up cannot leave the world paused.
        let reloading = actix::spawn(self.clone().swap_content(content, dry_run));
        Box::pin(reloading.map(|plan| plan.unwrap_or_else(|_| Err(problem(stopped().message)))))
    }

    fn stop(&self) -> Pending<'_, ()> {
        Box::pin(self.0.pause_all().then(|()| self.0.store.close()))
    }
}

struct Player {
    node: Arc<Node>,
    id: Id,
    client: Client,
}

impl Session for Player {
    fn id(&self) -> Id {
        self.client.visit
    }

    fn send(&self, mut message: ClientMessage) {
        let reply = req_of(&mut message).map(|req| Reply::new(req.take(), self.client.sink.clone()));
        self.node.deliver(self.id, Mail::FromClient(self.client.visit, Box::new(message), reply), Chain::default());
    }

    fn leave(&self) -> Pending<'_, Outcome> {
        Box::pin(command(&*self.node, self.id, Command::Detach { visit: self.client.visit, linger: false }))
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        self.node.audience.remove(self.client.visit);
        // The first poll sends it, and nobody waits for its outcome.
        command(&*self.node, self.id, Command::Detach { visit: self.client.visit, linger: true }).now_or_never();
    }
}

struct Spectator {
    zone: Arc<Zone>,
    id: Id,
}

impl Drop for Spectator {
    fn drop(&mut self) {
        self.zone.post(Call::EndSpectating(self.id));
    }
}
