//! What a node knows of the others' zones: where each entity is, and how the global ones look.
//!
//! It is told each change, and is sent a census whenever it may have missed one.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{
    Cluster,
    item::{Census, Item, News, NodeId},
};
use crate::{
    entity::GlobalNews,
    model::{Id, Name, ServerMessage},
};

impl Cluster {
    pub fn template_of(&self, id: Id) -> Option<Name> {
        self.mailroom.lock().atlas.get(id).map(|address| address.template.clone())
    }

    pub(super) fn spread(&self, news: GlobalNews) {
        let (_in_order, copy) = (self.news.lock(), News::from(&news));
        self.node.audience.spread(news);
        self.courier.broadcast(|| Item::Global(Box::new(copy.clone())));
    }

    pub(super) fn send_census_to(&self, peer: NodeId) {
        self.take_census(self.running_zones(), |census| {
            self.courier.send(peer, Item::Census(Box::new(census)));
        });
    }

    /// A zone has been loaded here, and may hold more or less than it did on its last node.
    pub(super) fn publish_census(&self, zone: &Name) {
        self.read_census(Census { zones: vec![zone.clone()], ..Census::default() });
        self.take_census(vec![zone.clone()], |census| {
            self.courier.broadcast(|| Item::Census(Box::new(census.clone())))
        });
    }

    /// Nothing changes until the census is in its outbox, so news of a later change is behind it.
    fn take_census(&self, zones: Vec<Name>, send: impl FnOnce(Census)) {
        let (_in_order, directory) = (self.news.lock(), self.node.directory.read());
        let mut by_address = BTreeMap::<_, Vec<_>>::new();
        for (id, address) in directory.in_zones(&zones) {
            by_address.entry((&address.zone, &address.template)).or_default().push(id);
        }
        let entities = by_address.into_iter().map(|((zone, template), ids)| (zone.clone(), template.clone(), ids));
        let mut pictures = self.node.audience.globals();
        pictures.retain(|id, _| directory.get(*id).is_some_and(|address| zones.contains(&address.zone)));
        let news = |(id, now)| News { id, now: Some(now), notices: Vec::new(), fresh: false };
        let (entities, globals) = (entities.collect(), pictures.into_iter().map(news).collect());
        send(Census { zones, entities, globals });
    }

    pub(super) fn read_census(&self, Census { zones, entities, globals }: Census) {
        let still_global: FxHashSet<Id> = globals.iter().map(|news| news.id).collect();
        let mut gone: Vec<Id> = self.node.audience.globals().into_keys().collect();
        {
            let atlas = &mut self.mailroom.lock().atlas;
            gone.retain(|id| {
                let was_there = atlas.get(*id).is_some_and(|address| zones.contains(&address.zone));
                was_there && !still_global.contains(id) && self.node.directory.read().get(*id).is_none()
            });
            atlas.take_zones(&zones);
            for (zone, template, ids) in entities {
                ids.into_iter().for_each(|id| atlas.insert(id, &zone, &template));
            }
        }
        for id in gone {
            let notices = vec![ServerMessage::Despawn { id }.into()];
            self.node.audience.spread(GlobalNews { id, now: None, notices, fresh: false });
        }
        globals.into_iter().for_each(|news| self.node.audience.spread(news.into()));
    }
}
