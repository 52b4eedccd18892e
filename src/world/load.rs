//! Loading a zone from the store and its map.

use std::{collections::BTreeMap, sync::Arc};

use futures_util::future::{OptionFuture, try_join};
use rustc_hash::FxHashSet;
use tokio::sync::mpsc::unbounded_channel;

use super::{
    map_objects::Edits,
    node::Node,
    zone::{Zone, after, stopped},
};
use crate::{
    content::Content,
    entity::{Host, SpawnRecord, ZoneContent},
    model::{Id, Name, PaintedTile, Placed, Refusal, is_copy, list_copy, map_of},
    store::ZonePart,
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
    /// After a failure, a zone that is no copy may be open with some of its entities.
    pub async fn load_zone(
        &self,
        name: &Name,
        host: Arc<dyn Host>,
        awaited: impl Future<Output = Result<FxHashSet<Id>, Refusal>>,
    ) -> Result<Edits, Refusal> {
        let (send, mut parts) = unbounded_channel();
        let read = async move {
            // A copy is read whole, so that a failure leaves it closed.
            let rest = self.store.load_zone(name, (!is_copy(name)).then(|| send.clone())).await?;
            send.send(rest).map_err(|_| stopped())
        };
        let start = async {
            let ZonePart { records, placed } = parts.recv().await.ok_or_else(stopped)?;
            let (painted, awaited) = (self.store.load_painted(name).await?, awaited.await?);
            // On a lone node, a traveller stays in the directory.
            let is_travelling = |id| awaited.contains(&id) || is_copy(name) && self.zone_of(id).is_some();
            let ((zone, mut edits), mut next) = (self.open_with(name, host, &placed, painted), Some(records));
            let (content, mut starting) = (self.content(), None);
            while let Some(records) = next {
                let mut staying = records.into_iter().filter(|record| !is_travelling(record.snapshot.id)).peekable();
                while staying.peek().is_some() {
                    let (batch, mut changes) =
                        (staying.by_ref().take(BEGIN_BATCH).map(SpawnRecord::loaded), Vec::new());
                    let seeds = batch.filter_map(|seed| edits.apply_to(seed, &content.rules, &mut changes)).collect();
                    // The zone has been starting the last batch meanwhile.
                    OptionFuture::from(starting.take()).await;
                    starting = Some(after(|chain| zone.post(Call::Begin(seeds, changes, chain))));
                }
                next = parts.recv().await.map(|part| part.records);
            }
            OptionFuture::from(starting).await;
            Ok(edits)
        };
        let ((), mut edits) = try_join(read, start).await?;
        self.plant_fresh(&mut edits).await;
        Ok(edits)
    }

    /// The same for a zone of which nothing is saved.
    pub(super) async fn start_zone(&self, name: &Name, host: Arc<dyn Host>) -> Edits {
        let (_, mut edits) = self.open_with(name, host, &[], Vec::new());
        self.plant_fresh(&mut edits).await;
        edits
    }

    fn open_with(
        &self,
        name: &Name,
        host: Arc<dyn Host>,
        placed: &[Placed],
        painted: Vec<PaintedTile>,
    ) -> (Arc<Zone>, Edits) {
        let content = self.content();
        let edits = Edits::between(name, placed, &content, self);
        let zone = self.open_zone(name, ground_with(&content, name, &edits), host);
        zone.post(Call::SetPainted(painted));
        if is_copy(name) {
            zone.host.write(vec![list_copy(name, true)]);
            // A reload may come before its map has been followed.
            zone.placed.lock().clone_from(&edits.placed);
        }
        (zone, edits)
    }
}
