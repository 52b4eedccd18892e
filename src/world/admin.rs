//! What an admin asks of the world.

use std::{collections::BTreeMap, sync::Arc};

use futures_util::future::{join_all, try_join_all};

use super::{
    handle::World,
    zone::{Answer, Query, stopped},
};
use crate::{
    entity::{Command, Outcome},
    model::{
        Area, Goods, Id, Inspection, ListQuery, Map, Name, NewEntity, Page, Patch, Refusal, Rows, RowsQuery, Sink,
        Tile, ZoneInfo, is_copy, is_service_zone, page_size,
    },
    terrain::Goal,
};

/// How many tiles the search for an admin's path may look at.
const PATH_BUDGET: usize = 4_000_000;

/// A zone named in a request's body or query is part of that request, not the thing asked for.
fn in_request(refusal: Refusal) -> Refusal {
    Refusal::bad_request(refusal.message)
}

impl World {
    /// Refuses a name that is no zone's.
    fn zone_named(&self, name: &str) -> Result<Name, Refusal> {
        let world = &self.content().rules.definitions;
        let exists = if is_copy(name) { world.check_zone(name).is_ok() } else { world.has_zone(name) };
        exists.then(|| name.into()).ok_or_else(|| self.node.no_such_zone(name))
    }

    /// Those that always run, and the copies that are open.
    pub fn zone_names(&self) -> Vec<Name> {
        self.router.zones()
    }

    fn is_closed(&self, zone: &str) -> bool {
        is_copy(zone) && !self.zone_names().iter().any(|open| **open == *zone)
    }

    /// Makes all of them, or none.
    pub async fn spawn(&self, wanted: Vec<NewEntity>) -> Result<Vec<Id>, Refusal> {
        let _open = self.while_open_if_alone().await?;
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
            let zone = self.zone_named(&name).map_err(|refusal| blame(indices[0], refusal))?;
            let Answer::Prepared(checked) = self.router.query(zone.clone(), Query::Prepare(wanted)).await? else {
                return Err(stopped());
            };
            let snapshots = checked.map_err(|(index, refusal)| blame(indices[index], refusal))?;
            ids.extend(indices.into_iter().zip(snapshots.iter().map(|snapshot| snapshot.id)));
            prepared.push((zone, Query::Plant(snapshots)));
        }
        try_join_all(prepared.into_iter().map(|(zone, plant)| self.router.query(zone, plant))).await?;
        Ok(ids.into_values().collect())
    }

    pub async fn list(&self, query: ListQuery) -> Result<Page, Refusal> {
        let _open = self.while_open_if_alone().await?;
        let limit = page_size(query.limit)?;
        let zones = match &query.zone {
            Some(name) => self.zone_named(name).into_iter().filter(|zone| !self.is_closed(zone)).collect(),
            None => self.zone_names(),
        };
        let mut page = Page::default();
        for zone in zones {
            // One more than the page holds shows whether there is another page.
            let part = match self.router.query(zone.clone(), Query::List(query.clone(), limit + 1)).await {
                Ok(Answer::Page(part)) => part,
                Err(refusal) if !self.is_closed(&zone) => return Err(refusal),
                _ => continue,
            };
            page.total += part.total;
            page.entities.extend(part.entities);
        }
        page.entities.sort_unstable_by_key(|entity| entity.id);
        page.entities.dedup_by_key(|entity| entity.id);
        page.next = (page.entities.len() > limit).then(|| page.entities[limit - 1].id);
        page.entities.truncate(limit);
        Ok(page)
    }

    pub(super) async fn command(&self, id: Id, command: Command) -> Result<Outcome, Refusal> {
        let _open = self.while_open_if_alone().await?;
        self.router.command(id, command).await
    }

    pub async fn inspect(&self, id: Id) -> Result<Inspection, Refusal> {
        match self.command(id, Command::Inspect).await? {
            Outcome::Inspection(inspection) => Ok(*inspection),
            _ => Err(stopped()),
        }
    }

    pub async fn rows(&self, id: Id, table: &str, query: RowsQuery) -> Result<Rows, Refusal> {
        match self.command(id, Command::Rows(table.into(), query)).await? {
            Outcome::Rows(rows) => Ok(rows),
            _ => Err(stopped()),
        }
    }

    pub async fn patch(&self, id: Id, patch: Patch) -> Result<(), Refusal> {
        self.command(id, Command::Patch(patch)).await.map(drop)
    }

    /// A player is sent out of the world, and keeps their character.
    pub async fn delete(&self, id: Id) -> Result<(), Refusal> {
        self.command(id, Command::Delete).await.map(drop)
    }

    /// Stores the entity for [`World::undelete`].
    pub async fn delete_undoably(&self, id: Id) -> Result<(), Refusal> {
        self.store().require_health()?;
        self.store().prune_deleted(self.now()).await?;
        self.command(id, Command::DeleteUndoably(self.content().migrations.len())).await.map(drop)
    }

    /// Brings back the same entity, once.
    pub async fn undelete(&self, id: Id) -> Result<(), Refusal> {
        let _open = self.while_open_if_alone().await?;
        self.save().await?;
        let zone = self.store().deleted(id, self.now()).await?.record.snapshot.zone;
        let gone = |refusal| Refusal::new("not_allowed", format!("It cannot come back: {refusal}."));
        self.router.query(self.zone_named(&zone).map_err(gone)?, Query::Undelete(id)).await.map(drop)
    }

    pub async fn put_behavior(&self, id: Id, name: &str, settings: Map) -> Result<(), Refusal> {
        self.check_replaceable(id, name).await?;
        self.command(id, Command::PutBehavior(name.into(), settings)).await.map(drop)
    }

    pub async fn remove_behavior(&self, id: Id, name: &str) -> Result<(), Refusal> {
        self.check_replaceable(id, name).await?;
        self.command(id, Command::RemoveBehavior(name.into())).await.map(drop)
    }

    async fn check_replaceable(&self, id: Id, behavior: &str) -> Result<(), Refusal> {
        match behavior == "player" && self.inspect(id).await?.character {
            true => Err(Refusal::new("not_allowed", "A character's `player` holds its name, and must stay.")),
            false => Ok(()),
        }
    }

    /// Makes goods in an entity's bag.
    pub async fn give(&self, id: Id, goods: Goods) -> Result<(), Refusal> {
        self.command(id, Command::Give(goods)).await.map(drop)
    }

    /// The entity made from a zone's map object of this name.
    pub fn named(&self, zone: &str, name: &str) -> Option<Id> {
        let zone = self.node.zone(zone).ok()?;
        zone.placed.lock().iter().find(|placed| placed.placement.name == name).map(|placed| placed.entity)
    }

    /// A zone that is between nodes is listed with none, and as empty.
    pub async fn zones(&self) -> Result<Vec<ZoneInfo>, Refusal> {
        let _open = self.while_open_if_alone().await?;
        let info = async |name: Name| {
            if let Ok(Answer::Info(info)) = self.router.query(name.clone(), Query::Info).await {
                return info;
            }
            let (width, height) = self.content().rules.definitions.check_zone(&name).unwrap_or_default();
            let (entities, players, node, chunk, subscriptions) = Default::default();
            ZoneInfo { name, width, height, entities, players, node, chunk, subscriptions }
        };
        Ok(join_all(self.zone_names().into_iter().filter(|zone| !is_service_zone(zone)).map(info)).await)
    }

    /// A shortest walk, round the solids as they stand. The search runs off the zone's thread.
    pub async fn path(&self, zone: &str, from: Tile, to: Tile) -> Result<Vec<Tile>, Refusal> {
        let Answer::Solids(solids) = self.router.query(self.zone_named(zone)?, Query::Solids).await? else {
            return Err(stopped());
        };
        let terrain = self.content().zone(zone).ok_or_else(stopped)?.terrain.clone();
        let Answer::Painted(painted) = self.router.query(self.zone_named(zone)?, Query::Painted).await? else {
            return Err(stopped());
        };
        let search = move || {
            let terrain = (*terrain).clone().with_painted(painted);
            let path = terrain.path(from, Goal::At(to), |tile| solids.contains(&tile), PATH_BUDGET);
            path.ok().filter(|_| terrain.is_open(from))
        };
        let path = tokio::task::spawn_blocking(search).await.ok().flatten();
        path.ok_or_else(|| Refusal::new("unreachable", format!("There is no way from {from} to {to}.")))
    }

    /// Sends a spectator `zone`, and then all that is public in an area of it, until the result is dropped.
    pub async fn watch(
        &self,
        zone: &str,
        area: Option<Area>,
        sink: Arc<dyn Sink>,
    ) -> Result<Box<dyn Send + Sync>, Refusal> {
        let everywhere = Area { min: Tile::new(0, 0), max: Tile::new(i32::MAX, i32::MAX) };
        self.router.watch(self.zone_named(zone)?, area.unwrap_or(everywhere), sink).await
    }
}
