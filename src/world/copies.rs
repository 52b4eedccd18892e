//! When a copy of a zone closes, and what that writes. It is the same on a lone node and in a cluster.

use std::{
    mem::take,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::time::timeout;

use super::{node::Node, zone::Zone};
use crate::{
    entity::{Chain, Errand},
    model::{COPY_TABLE, Change, Evacuation, HistoryEntry, Id, Name, PAINTED_TABLE, Record, Row, Snapshot, list_copy},
    zone::Call,
};

/// However short `idle_ms` is, whoever a copy was opened for has this long to get there.
const FIRST_WAIT: Duration = Duration::from_millis(250);

/// The tables whose key begins with a zone, and whose rows end with a copy.
const TABLES_BY_ZONE: [&str; 2] = [COPY_TABLE, PAINTED_TABLE];

impl Node {
    pub fn runs(&self, zone: &Arc<Zone>) -> bool {
        self.zone(&zone.name).is_ok_and(|running| Arc::ptr_eq(&running, zone))
    }

    /// Ends once a copy has had no player for its `idle_ms`; or with false, once it runs here no more.
    pub async fn until_idle(&self, zone: &Arc<Zone>) -> bool {
        let mut at_least = FIRST_WAIT;
        while self.runs(zone) {
            let idle_ms = self.content().rules.definitions.copies_of(&zone.name).map(|copies| copies.idle_ms);
            let changed = zone.meters.players_changed.notified();
            match idle_ms.filter(|_| zone.meters.players.load(Relaxed) == 0) {
                Some(ms) if timeout(Duration::from_millis(ms).max(at_least), changed).await.is_err() => return true,
                Some(_) => {}
                None => {
                    zone.meters.players_changed.notified().await;
                    at_least = Duration::ZERO;
                }
            }
        }
        false
    }

    /// An erasure leaves its ban behind, and nothing else of the account.
    pub async fn is_erased(&self, id: Id) -> bool {
        !self.store.known_sanctions(id, self.clock.now()).await.is_empty()
            && self.store.account_names(vec![id]).await.is_ok_and(|found| found.is_empty())
    }

    /// Whether a copy stays in the database when it closes. One whose key is an erased character's id does not.
    async fn keeps(&self, zone: &str) -> bool {
        let keep = self.content().rules.definitions.copies_of(zone).is_some_and(|copies| copies.keep);
        match zone.split_once(':').and_then(|(_, key)| key.parse().ok()) {
            Some(owner) if keep => !self.is_erased(owner).await,
            _ => keep,
        }
    }

    /// Pauses a copy that nobody can enter any more, and writes its end in one write. The caller then closes it.
    /// False if a player has got in first, and it goes on.
    pub async fn retire(&self, zone: &Zone, in_cluster: bool) -> bool {
        let keep = self.keeps(&zone.name).await;
        zone.tell(Call::Pause).await;
        zone.tell(Call::Pause).await;
        let (name, content) = (&zone.name, self.content());
        let Some(copies) = content.rules.definitions.copies_of(name).filter(|_| zone.meters.players.load(Relaxed) == 0)
        else {
            zone.post(Call::Resume);
            return false;
        };
        let (mut changes, mut awaited_by_parcels) = (vec![list_copy(name, false), Change::Hurry], Vec::new());
        if !keep {
            let records = Arc::new(Mutex::new(Vec::new()));
            zone.tell(|chain| Call::Gather(records.clone(), chain)).await;
            for Record { snapshot: Snapshot { id, template, .. }, items, .. } in take(&mut *records.lock()) {
                let cause = Name::from(format!("{template}.despawn"));
                let destroyed =
                    |held| Change::Moved(HistoryEntry::destroyed(self.clock.now(), id, held, cause.clone()));
                changes.extend(items.iter().map(destroyed));
                changes.push(Change::Delete { id, template });
                awaited_by_parcels.extend(self.errands.waiting.lock().contains_key(&id).then_some(id));
            }
            let objects = take(&mut *zone.placed.lock()).into_iter().map(|placed| placed.placement.object);
            changes.extend(objects.map(|object| Change::Unplace { zone: name.clone(), object }));
            changes.push(Change::Evacuate(Box::new(Evacuation {
                zone: name.clone(),
                to: copies.exit.clone(),
                in_cluster,
            })));
            changes.extend(TABLES_BY_ZONE.map(|table| Change::Row(Row::delete(table, [name.clone().into()]))));
        }
        zone.host.write(changes);
        for id in awaited_by_parcels {
            self.errands.run(Errand::Announce(id), false, zone.host.clone(), Chain::default());
        }
        true
    }
}
