//! Swapping the content under a running world: check, pause, flush, migrate, send `content`, rebuild, resume.

use std::{collections::BTreeMap, mem::take, sync::Arc};

use parking_lot::Mutex;

use super::{
    World,
    map_objects::Edits,
    node::{Node, stopped},
    zones::{Zone, ground},
};
use crate::{
    content::{Content, MANIFEST},
    entity::{ReloadChanges, ZoneContent},
    model::{Name, Placed, Problem, ServerMessage},
    store::{Evolved, Renames},
    zone::Call,
};

impl World {
    /// Gives what it did, or would do, to saved data. On any problem the old content goes on.
    /// With `pulled`, the other nodes of a cluster pull their own checkouts too.
    pub async fn reload(&self, content: Content, dry_run: bool, pulled: bool) -> Result<Vec<String>, Vec<Problem>> {
        let (node, content) = (self.0.clone(), Arc::new(content));
        if let Some(cluster) = node.cluster.get() {
            return cluster.reload(content, dry_run, pulled).await;
        }
        let down = || vec![Problem::new(MANIFEST, 1, stopped().message)];
        // A task of its own, so that a caller who hangs up cannot leave the world paused.
        let reloading = actix::spawn(async move {
            let open = node.open.write().await;
            match (*open, dry_run) {
                (false, _) => Err(down()),
                (true, true) => node.evolve(content, true).await.map(|evolved| evolved.steps),
                (true, false) => node.swap_content(content).await,
            }
        });
        reloading.await.unwrap_or_else(|_| Err(down()))
    }
}

impl Node {
    async fn evolve(&self, content: Arc<Content>, dry_run: bool) -> Result<Evolved, Vec<Problem>> {
        let live = Arc::new(Mutex::new(Vec::new()));
        if !self.store.keeps_everything() {
            self.tell_all(|chain| Call::Gather(live.clone(), chain)).await;
        }
        let live = take(&mut *live.lock());
        self.store.evolve(content, live, dry_run).await
    }

    async fn swap_content(self: &Arc<Self>, content: Arc<Content>) -> Result<Vec<String>, Vec<Problem>> {
        self.pause_all().await;
        let evolved = match self.evolve(content.clone(), false).await {
            Ok(evolved) => evolved,
            Err(problems) => {
                self.resume_all().await;
                return Err(problems);
            }
        };
        self.audience.tell_all(ServerMessage::Content(content.client.clone()));
        Ok(self.take_up(content, evolved).await)
    }

    /// Rebuilds and resumes the paused zones, whose saved data has been fitted to the content. Gives the plan.
    pub async fn take_up(
        self: &Arc<Self>,
        content: Arc<Content>,
        Evolved { steps, migrated, renames }: Evolved,
    ) -> Vec<String> {
        let placed = placed_by_zone(&self.zones(), &renames, &content);
        let upheaval =
            ReloadChanges { migrated, templates: renames.templates, items: renames.items, zones: renames.zones };
        let old = std::mem::replace(&mut *self.content.write(), content.clone());
        let mut edits = self.rebuild_zones(&old, &content, Arc::new(upheaval), placed).await;
        // Before any script starts, so that each finds the new objects.
        for edits in &mut edits {
            self.plant_fresh(edits).await;
        }
        self.resume_all().await;
        for edits in edits {
            self.follow_map(edits).await;
        }
        // The mail that waited in a zone that is gone has been sent on by now.
        self.zones()
            .iter()
            .filter(|zone| !content.zones.contains_key(&zone.name))
            .for_each(|zone| self.close_zone(&zone.name));
        steps
    }

    /// The zones that stay are rebuilt first, so that they can take in the entities of those that go.
    async fn rebuild_zones(
        self: &Arc<Self>,
        old: &Content,
        content: &Content,
        upheaval: Arc<ReloadChanges>,
        mut placed: BTreeMap<Name, Vec<Placed>>,
    ) -> Vec<Edits> {
        let before = self.zones();
        let mut all_edits = Vec::new();
        let mut grounds = Vec::new();
        // In a cluster, a new zone is loaded by whichever node takes it.
        for name in content.zones.keys().filter(|name| self.cluster.get().is_none() || self.zone(name).is_ok()) {
            let edits = Edits::between(name, &placed.remove(name).unwrap_or_default(), content, &**self);
            let ground = ground(content, name, &edits);
            match self.zone(name) {
                Ok(zone) => grounds.push((zone, ground)),
                Err(_) => drop(self.open_zone(name, ground)),
            }
            all_edits.push(edits);
        }
        for zone in before.into_iter().filter(|zone| !content.zones.contains_key(&zone.name)) {
            let (rules, map) = (content.rules.clone(), &old.zones[&zone.name]);
            grounds.push((
                zone,
                ZoneContent {
                    rules,
                    terrain: map.terrain.clone(),
                    map_url: map.map_url.clone(),
                    names: BTreeMap::new(),
                },
            ));
        }
        for (zone, ground) in grounds {
            zone.tell(|chain| Call::Rebuild(Box::new(ground), upheaval.clone(), chain)).await;
            zone.tell(Call::Pause).await;
        }
        all_edits
    }
}

/// The map objects that were followed, under the names that the store has just given them.
fn placed_by_zone(zones: &[Arc<Zone>], renames: &Renames, content: &Content) -> BTreeMap<Name, Vec<Placed>> {
    let mut by_zone = BTreeMap::<_, Vec<_>>::new();
    let followed = zones.iter().flat_map(|zone| take(&mut *zone.placed.lock()));
    for placed in followed.filter_map(|placed| renames.map_object(placed, &content.rules.definitions)) {
        by_zone.entry(placed.zone.clone()).or_default().push(placed);
    }
    by_zone
}
