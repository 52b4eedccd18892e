//! Swapping the content under a running world: check, pause, flush, migrate, send `content`, rebuild, resume.

use std::{collections::BTreeMap, mem::take, sync::Arc};

use tokio::sync::RwLockWriteGuard;

use super::{
    load::{ground, ground_with},
    map_objects::Edits,
    node::Node,
    router::Plan,
    zone::{Zone, stopped},
};
use crate::{
    content::{Content, MANIFEST},
    entity::{ReloadChanges, ZoneContent},
    model::{Name, Placed, Problem},
    store::{Evolved, Renames},
    zone::Call,
};

/// A reload's failure that no file is to blame for.
pub fn problem(message: impl ToString) -> Vec<Problem> {
    vec![Problem::new(MANIFEST, 1, message.to_string())]
}

impl Node {
    /// Pauses this node's zones while `decide` runs. That sees the saved data fitted to the content and the clients
    /// told of it, and the zones then follow; or it fails, and they go on as they were.
    pub async fn reload(
        &self,
        content: Arc<Content>,
        decide: impl Future<Output = Result<Evolved, Vec<Problem>>>,
    ) -> Plan {
        let open = self.open.write().await;
        if !*open {
            return Err(problem(stopped().message));
        }
        let no_loading = self.loading.write().await;
        self.pause_all().await;
        match decide.await {
            Ok(evolved) => Ok(self.apply(content, evolved, no_loading).await),
            Err(problems) => {
                self.resume_all().await;
                Err(problems)
            }
        }
    }

    async fn apply(
        &self,
        content: Arc<Content>,
        Evolved { steps, migrated, renames }: Evolved,
        no_loading: RwLockWriteGuard<'_, ()>,
    ) -> Vec<String> {
        let placed = placed_by_zone(&self.zones(), &renames, &content);
        let Renames { templates, items, zones, maps, goods, rows, .. } = renames;
        let changes = ReloadChanges { migrated, templates, items, zones, maps: *maps, goods, rows };
        let old = std::mem::replace(&mut *self.content.write(), content.clone());
        let mut edits = self.rebuild_zones(&old, &content, Arc::new(changes), placed).await;
        // Before any script starts, so that each finds the new objects.
        for edits in &mut edits {
            self.plant_fresh(edits).await;
        }
        self.resume_all().await;
        drop(no_loading);
        // `idle_ms` may have changed.
        self.zones().iter().for_each(|zone| zone.meters.players_changed.notify_one());
        for edits in edits {
            self.follow_map(edits).await;
        }
        // The mail that waited in a zone that is gone has been sent on by now.
        self.zones()
            .iter()
            .filter(|zone| !content.rules.definitions.has_zone(&zone.name))
            .for_each(|zone| self.close_zone(&zone.name));
        steps
    }

    /// The zones that stay are rebuilt first, so that they can take in the entities of those that go.
    async fn rebuild_zones(
        &self,
        old: &Content,
        content: &Content,
        changes: Arc<ReloadChanges>,
        mut placed: BTreeMap<Name, Vec<Placed>>,
    ) -> Vec<Edits> {
        let (staying, going): (Vec<_>, _) =
            self.zones().into_iter().partition(|zone| content.rules.definitions.has_zone(&zone.name));
        let (mut all_edits, mut grounds) = (Vec::new(), Vec::new());
        for zone in staying {
            let edits = Edits::between(&zone.name, &placed.remove(&zone.name).unwrap_or_default(), content, self);
            grounds.push((zone.clone(), ground_with(content, &zone.name, &edits)));
            all_edits.push(edits);
        }
        for zone in going {
            let ground = ZoneContent { rules: content.rules.clone(), ..ground(old, &zone.name, BTreeMap::new()) };
            grounds.push((zone, ground));
        }
        for (zone, ground) in grounds {
            if changes.maps.offsets.contains_key(&zone.name)
                || changes.zones.iter().any(|(old, new)| *old == zone.name || new.as_ref() == Some(&zone.name))
            {
                // The store has moved painted tiles with their ground, or from one name to another.
                match self.store.load_painted(&zone.name).await {
                    Ok(painted) => zone.post(Call::SetPainted(painted)),
                    Err(why) => {
                        log::error!("the painted tiles of {} cannot be read until it is next loaded: {why}", zone.name)
                    }
                }
            }
            zone.tell(|chain| Call::Rebuild(Box::new(ground), changes.clone(), chain)).await;
            zone.tell(Call::Pause).await;
        }
        all_edits
    }
}

/// The map objects that were followed, under the names that the store has just given them.
fn placed_by_zone(zones: &[Arc<Zone>], renames: &Renames, content: &Content) -> BTreeMap<Name, Vec<Placed>> {
    let mut by_zone = BTreeMap::<_, Vec<_>>::new();
    let followed = zones.iter().flat_map(|zone| take(&mut *zone.placed.lock()));
    for placed in renames.map_objects(followed, &content.rules.definitions) {
        by_zone.entry(placed.zone.clone()).or_default().push(placed);
    }
    by_zone
}
