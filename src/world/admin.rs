//! What an admin asks of the world.

use std::{collections::BTreeMap, sync::Arc};

use futures_util::future::try_join_all;

use super::{World, node::stopped, reach::Reach, zones::Zone};
use crate::{
    entity::{Command, Host, Outcome},
    model::{Area, Goods, Id, Inspection, ListQuery, Map, NewEntity, Page, Patch, Refusal, Sink, Tile, ZoneInfo},
    terrain::Goal,
    zone::Call,
};

const DEFAULT_PAGE: usize = 100;
const MAX_PAGE: usize = 1000;

/// How many tiles the search for an admin's path may look at.
const PATH_BUDGET: usize = 4_000_000;

/// Dropping it ends the stream.
pub struct Watching {
    _until_dropped: Box<dyn Send + Sync>,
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

/// A zone named in a request's body or query is part of that request, not the thing asked for.
fn in_request(refusal: Refusal) -> Refusal {
    Refusal::bad_request(refusal.message)
}

impl World {
    /// Makes all of them, or none.
    pub async fn spawn(&self, wanted: Vec<NewEntity>) -> Result<Vec<Id>, Refusal> {
        let _open = self.0.while_open_if_alone().await?;
        let count = wanted.len();
        let blame = |index: usize, refusal: Refusal| match count {
            1 => in_request(refusal),
            _ => Refusal::bad_request(format!("[{index}]: {refusal}")),
        };
        let mut by_zone = BTreeMap::<_, (Vec<usize>, Vec<NewEntity>)>::new();
        for (index, new) in wanted.into_iter().enumerate() {
            by_zone.entry(new.zone.clone()).or_default().extend([(index, new)]);
        }
        let (mut ids, mut prepared) = (BTreeMap::new(), Vec::new());
        for (name, (indices, wanted)) in by_zone {
            let zone = self.0.reach(&name).map_err(|refusal| blame(indices[0], refusal))?;
            let snapshots = zone.prepare(wanted).await?.map_err(|(index, refusal)| blame(indices[index], refusal))?;
            ids.extend(indices.into_iter().zip(snapshots.iter().map(|snapshot| snapshot.id)));
            prepared.push((zone, snapshots));
        }
        try_join_all(prepared.into_iter().map(|(zone, snapshots)| async move { zone.plant(snapshots).await })).await?;
        Ok(ids.into_values().collect())
    }

    pub async fn list(&self, query: ListQuery) -> Result<Page, Refusal> {
        let _open = self.0.while_open_if_alone().await?;
        let limit = query.limit.unwrap_or(DEFAULT_PAGE);
        if !(1..=MAX_PAGE).contains(&limit) {
            return Err(Refusal::bad_request(format!("`limit` must be from 1 to {MAX_PAGE}")));
        }
        let zones = match &query.zone {
            Some(name) => self.0.reach(name).into_iter().collect(),
            None => self.0.reach_all(),
        };
        let mut page = Page::default();
        for zone in zones {
            // One more than the page holds shows whether there is another page.
            let part = zone.list(query.clone(), limit + 1).await?;
            page.total += part.total;
            page.entities.extend(part.entities);
        }
        page.entities.sort_unstable_by_key(|entity| entity.id);
        page.entities.dedup_by_key(|entity| entity.id);
        page.next = (page.entities.len() > limit).then(|| page.entities[limit - 1].id);
        page.entities.truncate(limit);
        Ok(page)
    }

    async fn command(&self, id: Id, command: Command) -> Result<Outcome, Refusal> {
        let _open = self.0.while_open_if_alone().await?;
        self.0.command(id, command).await
    }

    pub async fn inspect(&self, id: Id) -> Result<Inspection, Refusal> {
        match self.command(id, Command::Inspect).await? {
            Outcome::Inspection(inspection) => Ok(*inspection),
            Outcome::Done => Err(stopped()),
        }
    }

    pub async fn patch(&self, id: Id, patch: Patch) -> Result<(), Refusal> {
        self.command(id, Command::Patch(patch)).await.map(drop)
    }

    /// A player is sent out of the world, and keeps their character.
    pub async fn delete(&self, id: Id) -> Result<(), Refusal> {
        self.command(id, Command::Delete).await.map(drop)
    }

    pub async fn put_behavior(&self, id: Id, name: &str, settings: Map) -> Result<(), Refusal> {
        self.command(id, Command::PutBehavior(name.into(), settings)).await.map(drop)
    }

    pub async fn remove_behavior(&self, id: Id, name: &str) -> Result<(), Refusal> {
        self.command(id, Command::RemoveBehavior(name.into())).await.map(drop)
    }

    /// Makes goods in an entity's bag.
    pub async fn give(&self, id: Id, goods: Goods) -> Result<(), Refusal> {
        self.command(id, Command::Give(goods)).await.map(drop)
    }

    /// The entity made from a zone's map object of this name.
    pub fn named(&self, zone: &str, name: &str) -> Option<Id> {
        let zone = self.0.zone(zone).ok()?;
        zone.placed.lock().iter().find(|placed| placed.placement.name == name).map(|placed| placed.entity)
    }

    pub async fn zones(&self) -> Result<Vec<ZoneInfo>, Refusal> {
        let _open = self.0.while_open_if_alone().await?;
        try_join_all(self.0.reach_all().iter().map(|zone| zone.info(&self.0))).await
    }

    /// A shortest walk, round the solids as they stand. The search runs off the zone's thread.
    pub async fn path(&self, zone: &str, from: Tile, to: Tile) -> Result<Vec<Tile>, Refusal> {
        let solids = self.0.reach(zone)?.solids().await?;
        let terrain = self.content().zones.get(zone).ok_or_else(stopped)?.terrain.clone();
        let search = move || {
            let path = terrain.path(from, Goal::At(to), |tile| solids.contains(&tile), PATH_BUDGET);
            path.ok().filter(|_| terrain.is_open(from))
        };
        let path = tokio::task::spawn_blocking(search).await.ok().flatten();
        path.ok_or_else(|| Refusal::new("unreachable", format!("There is no way from {from} to {to}.")))
    }

    /// Sends a spectator `zone`, and then all that is public in an area of it.
    pub async fn watch(&self, zone: &str, area: Option<Area>, sink: Arc<dyn Sink>) -> Result<Watching, Refusal> {
        let everywhere = Area { min: Tile::new(0, 0), max: Tile::new(i32::MAX, i32::MAX) };
        let area = area.unwrap_or(everywhere);
        let _until_dropped: Box<dyn Send + Sync> = match self.0.reach(zone)? {
            Reach::Anywhere(cluster, zone) => Box::new(cluster.watch(zone, area, sink).await?),
            Reach::Here(zone) => {
                let spectator = Spectator { zone, id: self.0.next_id() };
                spectator.zone.post(Call::Spectate(spectator.id, area, sink));
                spectator.zone.tell(Call::Barrier).await;
                Box::new(spectator)
            }
        };
        Ok(Watching { _until_dropped })
    }
}
