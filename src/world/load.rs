//! Loading a zone from the store and its map.

use std::{collections::BTreeMap, mem::take, sync::Arc};

use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use super::{map_objects::Edits, node::Node};
use crate::{
    content::Content,
    entity::{Host, SpawnRecord, ZoneContent},
    model::{Id, Name, PaintedTile, Placed, Record, Refusal, is_copy, list_copy, map_of},
    zone::Call,
};

/// How many entities a zone starts between two chances to do anything else.
const BEGIN_BATCH: usize = 4096;

pub fn ground(content: &Content, zone: &str, names: BTreeMap<String, Id>) -> ZoneContent {
    let (rules, zone) = (content.rules.clone(), &content.zones[map_of(zone)]);
    ZoneContent { rules, terrain: zone.terrain.clone(), map_url: zone.map_url.clone(), names, areas: BTreeMap::new() }
}

/// The same, with what scripts can ask of the map's objects.
pub fn ground_with(content: &Content, zone: &str, objects: &Edits) -> ZoneContent {
    ZoneContent { areas: objects.areas(&content.zones[map_of(zone)].areas), ..ground(content, zone, objects.names()) }
}

impl Node {
    /// Opens a zone, paused, with what was saved of it. Gives the map's edits to entities that are elsewhere.
    /// `awaited` finds those that have rows there already, but are to come in as travellers.
    pub async fn load_zone(
        &self,
        name: &Name,
        host: Arc<dyn Host>,
        awaited: impl Future<Output = Result<FxHashSet<Id>, Refusal>>,
    ) -> Result<Edits, Refusal> {
        let loaded = Arc::new(Mutex::new(Vec::new()));
        let gathering = loaded.clone();
        let placed = self.store.load_zone(name, move |batch| gathering.lock().push(batch)).await?;
        let painted = self.store.load_painted(name).await?;
        let (awaited, records) = (awaited.await?, take(&mut *loaded.lock()).into_iter().flatten());
        // On a lone node, a traveller stays in the directory.
        let is_travelling = |id| awaited.contains(&id) || is_copy(name) && self.zone_of(id).is_some();
        Ok(self
            .start_zone(name, host, (placed, painted), records.filter(|record| !is_travelling(record.snapshot.id)))
            .await)
    }

    /// The same, with its rows in hand.
    pub(super) async fn start_zone(
        &self,
        name: &Name,
        host: Arc<dyn Host>,
        (placed, painted): (Vec<Placed>, Vec<PaintedTile>),
        records: impl IntoIterator<Item = Record>,
    ) -> Edits {
        let (content, mut records) = (self.content(), records.into_iter().peekable());
        let mut edits = Edits::between(name, &placed, &content, self);
        let zone = self.open_zone(name, ground_with(&content, name, &edits), host);
        zone.post(Call::SetPainted(painted));
        if is_copy(name) {
            zone.host.write(vec![list_copy(name, true)]);
            // A reload may come before its map has been followed.
            zone.placed.lock().clone_from(&edits.placed);
        }
        while records.peek().is_some() {
            let mut changes = Vec::new();
            let batch = records.by_ref().take(BEGIN_BATCH).map(SpawnRecord::loaded);
            let seeds = batch.filter_map(|seed| edits.apply_to(seed, &content.rules, &mut changes)).collect();
            zone.tell(|chain| Call::Begin(seeds, changes, chain)).await;
        }
        self.plant_fresh(&mut edits).await;
        edits
    }
}
