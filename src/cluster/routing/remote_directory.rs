//! What a node knows of the others' zones: where each entity is, and how the global ones look.
//!
//! It is told each change, and is sent a census whenever it may have missed one.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use crate::{
    cluster::{
        context::Context,
        leases::Phase,
        transport::{Census, NodeId, NodeMessage},
    },
    entity::GlobalNews,
    model::{Id, Name, is_copy},
    world::Directory,
};

/// A roster may be older than the news of a copy, but not so many in a row.
const ROSTERS_TO_FORGET: u8 = 3;

pub struct RemoteDirectory {
    cx: Arc<Context>,
    /// Where the entities of other nodes were last heard to be.
    pub entries: Mutex<Directory>,
    /// Keeps a census from coming between a global entity's change and the news of it.
    news_order: Mutex<()>,
    /// How many rosters in a row have lacked each copy that has entries.
    unlisted: Mutex<BTreeMap<Name, u8>>,
}

impl RemoteDirectory {
    pub fn new(cx: Arc<Context>) -> Self {
        Self { cx, entries: Mutex::default(), news_order: Mutex::default(), unlisted: Mutex::default() }
    }

    pub fn zone_of(&self, id: Id) -> Option<Name> {
        self.entries.lock().get(id).map(|address| address.zone.clone())
    }

    /// Takes over the entries of a zone that this node runs no more, and gives their ids.
    pub fn take_over(&self, zone: &Name) -> FxHashSet<Id> {
        let mut entries = self.entries.lock();
        let entities = self.cx.node.directory.write().take_zones(std::slice::from_ref(zone));
        entities.iter().for_each(|(id, address)| entries.insert(*id, &address.zone, &address.template));
        entities.into_iter().map(|(id, _)| id).collect()
    }

    pub fn spread(&self, news: GlobalNews) {
        let _in_order = self.news_order.lock();
        self.cx.peers.broadcast(|| NodeMessage::Global(Box::new(news.clone())));
        self.cx.node.audience.spread(news);
    }

    pub fn send_census_to(&self, peer: NodeId) {
        let running = self.cx.leases.zones(|phase| phase != Phase::Loading);
        self.take_census(running, |census| _ = self.cx.peers.send(peer, NodeMessage::Census(Box::new(census))));
    }

    /// A zone has been loaded here, and may hold more or less than it did on its last node.
    pub fn publish_census(&self, zone: &Name) {
        self.forget(vec![zone.clone()]);
        let send = |census: Census| self.cx.peers.broadcast(|| NodeMessage::Census(Box::new(census.clone())));
        self.take_census(vec![zone.clone()], send);
    }

    /// No message says that a copy has closed, since it could cross the news of the next one of that name.
    pub fn forget_closed_copies(&self, listed: &BTreeSet<Name>) {
        let before = std::mem::take(&mut *self.unlisted.lock());
        let count = |zone: &Name| (zone.clone(), before.get(zone).unwrap_or(&0) + 1);
        let (closed, unsure): (BTreeMap<_, _>, _) = (self.entries.lock().zones())
            .filter(|zone| is_copy(zone) && !listed.contains(*zone))
            .map(count)
            .partition(|(_, times)| *times >= ROSTERS_TO_FORGET);
        *self.unlisted.lock() = unsure;
        if !closed.is_empty() {
            self.forget(closed.into_keys().collect());
        }
    }

    pub fn forget(&self, zones: Vec<Name>) {
        self.read_census(Census { zones, ..Census::default() });
    }

    /// Nothing changes until the census is in its outbox, so news of a later change is behind it.
    fn take_census(&self, zones: Vec<Name>, send: impl FnOnce(Census)) {
        let (_in_order, directory) = (self.news_order.lock(), self.cx.node.directory.read());
        let mut by_address = BTreeMap::<_, Vec<_>>::new();
        for (id, address) in directory.in_zones(&zones) {
            by_address.entry((&address.zone, &address.template)).or_default().push(id);
        }
        let entities = by_address.into_iter().map(|((zone, template), ids)| (zone.clone(), template.clone(), ids));
        let mut pictures = self.cx.node.audience.globals();
        pictures.retain(|id, _| directory.get(*id).is_some_and(|address| zones.contains(&address.zone)));
        let news = |(id, now)| GlobalNews { id, now: Some(now), notices: Vec::new(), fresh: false };
        let (entities, globals) = (entities.collect(), pictures.into_iter().map(news).collect());
        send(Census { zones, entities, globals });
    }

    pub fn read_census(&self, Census { zones, entities, globals }: Census) {
        let (node, still_global) = (&self.cx.node, globals.iter().map(|news| news.id).collect::<FxHashSet<_>>());
        self.unlisted.lock().retain(|zone, _| !zones.contains(zone));
        let (mut gone, mut entries) = (node.audience.globals(), self.entries.lock());
        gone.retain(|id, _| {
            let was_there = entries.get(*id).is_some_and(|address| zones.contains(&address.zone));
            was_there && !still_global.contains(id) && node.zone_of(*id).is_none()
        });
        entries.take_zones(&zones);
        for (zone, template, ids) in entities {
            ids.into_iter().for_each(|id| entries.insert(id, &zone, &template));
        }
        drop(entries);
        gone.into_keys().for_each(|id| node.audience.despawn(id));
        globals.into_iter().for_each(|news| node.audience.spread(news));
    }
}
