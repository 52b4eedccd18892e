//! Keeps a zone's entities in step with the objects of its map, across restarts and reloads.

use std::{collections::BTreeMap, mem::take};

use super::node::{self, Node};
use crate::{
    content::Content,
    entity::{Command, Host, Rules, SpawnRecord, Writer},
    model::{Area, Change, Id, Map, Name, Patch, Placed, Placement, Tile, map_of},
    zone::Call,
};

/// How a map differs from when it was last followed. Only what was edited on the map is laid over an entity,
/// so an admin's changes to the rest stand.
pub struct Edits {
    zone: Name,
    /// The map's objects as they are now.
    pub placed: Vec<Placed>,
    fresh: Vec<(SpawnRecord, Placed)>,
    kept: BTreeMap<Id, Kept>,
    /// Entities whose object is gone, or is now of another template.
    doomed: Vec<Id>,
    /// Records these edits. It is written after them, since doing one twice does no harm.
    receipts: Vec<Change>,
}

#[derive(Default)]
struct Kept {
    moved_to: Option<Tile>,
    set: Map,
    unset: Vec<String>,
    /// Every value that the map gives it.
    all: Map,
}

impl Kept {
    fn is_edited(&self) -> bool {
        self.moved_to.is_some() || !self.set.is_empty() || !self.unset.is_empty()
    }
}

/// An object's values, with each link as the id of the entity that it points at.
fn values(placement: &Placement, ids: &BTreeMap<u32, Id>) -> Map {
    let links = placement
        .links
        .iter()
        .filter_map(|(name, object)| Some((name.to_string(), ids.get(object)?.to_string().into())));
    placement.set.clone().into_iter().chain(links).collect()
}

fn ids_of(placed: &[Placed]) -> BTreeMap<u32, Id> {
    placed.iter().map(|placed| (placed.placement.object, placed.entity)).collect()
}

/// The values that an entity's map object gives it, if it has one.
pub fn values_of(entity: Id, placed: &[Placed]) -> Map {
    let own = placed.iter().find(|placed| placed.entity == entity);
    own.map(|own| values(&own.placement, &ids_of(placed))).unwrap_or_default()
}

impl Edits {
    pub fn between(zone: &Name, before: &[Placed], content: &Content, host: &dyn Host) -> Self {
        let mut old: BTreeMap<u32, &Placed> = before.iter().map(|placed| (placed.placement.object, placed)).collect();
        let same =
            |old: &&Placed, new: &Placement| content.rules.current_name(&old.placement.template) == Some(&new.template);
        let placements = content.zones[map_of(zone)].placements.iter().map(|placement| {
            let entity = old.get(&placement.object).filter(|old| same(old, placement)).map(|old| old.entity);
            Placed {
                zone: zone.clone(),
                entity: entity
                    .or(content.rules.definitions.service(&placement.template))
                    .unwrap_or_else(|| host.next_id()),
                placement: placement.clone(),
            }
        });
        let placed: Vec<Placed> = placements.collect();
        let (old_ids, ids) = (ids_of(before), ids_of(&placed));
        let (mut fresh, mut kept, mut doomed, mut receipts) = (Vec::new(), BTreeMap::new(), Vec::new(), Vec::new());
        for now in &placed {
            let (placement, all) = (&now.placement, values(&now.placement, &ids));
            let was = old.remove(&placement.object);
            let Some(was) = was.filter(|was| was.entity == now.entity) else {
                doomed.extend(was.map(|was| was.entity));
                match content.rules.instance(now.entity, &placement.template, zone.clone(), placement.tile, &all) {
                    Ok(snapshot) => fresh.push((SpawnRecord::fresh(snapshot), now.clone())),
                    Err(wrong) => log::error!("object {} of the zone {zone} cannot be made: {wrong}", placement.object),
                }
                continue;
            };
            let had = values(&was.placement, &old_ids);
            let set = all.clone().into_iter().filter(|(path, value)| had.get(path) != Some(value)).collect();
            let unset = had.into_iter().map(|(path, _)| path).filter(|path| !all.contains_key(path)).collect();
            let moved_to = (was.placement.tile != placement.tile).then_some(placement.tile);
            kept.insert(now.entity, Kept { moved_to, set, unset, all });
            receipts.extend((was != now).then(|| Change::Place(Box::new(now.clone()))));
        }
        for (object, was) in old {
            doomed.push(was.entity);
            receipts.push(Change::Unplace { zone: zone.clone(), object });
        }
        doomed.sort_unstable();
        Self { zone: zone.clone(), placed, fresh, kept, doomed, receipts }
    }

    /// From each object's area to its entity's.
    pub fn areas(&self, by_object: &BTreeMap<u32, Area>) -> BTreeMap<Id, Area> {
        self.placed
            .iter()
            .filter_map(|placed| Some((placed.entity, *by_object.get(&placed.placement.object)?)))
            .collect()
    }

    /// Of two objects with one name, the first on the map is the one that scripts find.
    pub fn names(&self) -> BTreeMap<String, Id> {
        let named = self.placed.iter().rev().filter(|placed| !placed.placement.name.is_empty());
        named.map(|placed| (placed.placement.name.clone(), placed.entity)).collect()
    }

    /// Edits an entity that is about to be loaded, and gives it back the map's values that are not saved.
    pub fn apply_to(&mut self, mut seed: SpawnRecord, rules: &Rules, changes: &mut Vec<Change>) -> Option<SpawnRecord> {
        let snapshot = &mut seed.record.snapshot;
        if self.doomed.binary_search(&snapshot.id).is_ok() {
            changes.push(Change::Delete { id: snapshot.id, template: snapshot.template.clone() });
            return None;
        }
        let Some(kept) = self.kept.remove(&snapshot.id) else { return Some(seed) };
        seed.edited = kept.is_edited();
        if let Some(tile) = kept.moved_to {
            (snapshot.tile, snapshot.inner.home) = (tile, None);
        }
        kept.unset.iter().for_each(|path| rules.unset(snapshot, path));
        snapshot.inner.kept.retain(|name, _| !kept.set.contains_key(&**name));
        let properties = &rules.definitions.templates.get(&snapshot.template)?.properties;
        let unsaved = kept.all.into_iter().filter(|(name, _)| properties.get(&**name).is_some_and(|p| !p.save));
        for (path, value) in unsaved.chain(kept.set) {
            if let Err(wrong) = rules.apply(snapshot, &Map::from_iter([(path, value)]), Writer::Maker) {
                log::warn!("{} in {} cannot follow its map object: {wrong}", snapshot.id, self.zone);
            }
        }
        Some(seed)
    }
}

impl Node {
    /// Makes the entities of new objects. Each is written with its record, so a crash cannot make one twice.
    pub async fn plant_fresh(&self, edits: &mut Edits) {
        let Ok(zone) = self.zone(&edits.zone) else { return };
        let fresh = take(&mut edits.fresh).into_iter().map(|(seed, placed)| (seed, Change::Place(Box::new(placed))));
        let (seeds, changes): (Vec<_>, _) = fresh.unzip();
        if !seeds.is_empty() {
            zone.tell(|chain| Call::Begin(seeds, changes, chain)).await;
        }
    }

    /// Applies what is left of the edits to live entities. One that an admin deleted stays deleted.
    pub async fn follow_map(&self, mut edits: Edits) {
        let Ok(zone) = self.zone(&edits.zone) else { return };
        let deletions = take(&mut edits.doomed).into_iter().map(|id| (id, Command::Delete));
        let changed = take(&mut edits.kept).into_iter().filter(|(_, kept)| kept.is_edited()).map(|(id, kept)| {
            let (x, y) = kept.moved_to.map(|tile| (tile.x, tile.y)).unzip();
            let patch = Patch { zone: x.map(|_| zone.name.clone()), x, y, set: kept.set, ..Patch::default() };
            (id, Command::Follow { patch, unset: kept.unset })
        });
        for (id, command) in deletions.chain(changed) {
            match node::command(&*zone.host, id, command).await {
                Err(refusal) if refusal.reason != "no_such_target" => {
                    log::warn!("{id} in {} cannot follow its map object: {refusal}", zone.name);
                }
                _ => {}
            }
        }
        *zone.placed.lock() = edits.placed;
        zone.tell(|chain| Call::Begin(Vec::new(), edits.receipts, chain)).await;
    }
}
