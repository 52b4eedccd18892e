//! Answers what an admin asks of a zone that runs on this node.

use std::sync::Arc;

use super::{
    map_objects::values_of,
    node::Node,
    zone::{Answer, Query, Zone, after},
};
use crate::{
    entity::{Mail, SpawnRecord},
    model::{Change, Deleted, Id, Name, Refusal, Snapshot, ZoneInfo},
    zone::Call,
};

impl Node {
    pub async fn answer(&self, zone: &Arc<Zone>, query: Query) -> Result<Answer, Refusal> {
        Ok(match query {
            Query::Prepare(wanted) => {
                let seeds = zone.ask(|answer| Call::Prepare(wanted, answer)).await?;
                Answer::Prepared(seeds.map(|seeds| seeds.into_iter().map(|seed| seed.record.snapshot).collect()))
            }
            Query::Plant(snapshots) => self.plant(&zone.name, snapshots).await,
            Query::List(query, limit) => Answer::Page(zone.ask(|answer| Call::List(query, limit, answer)).await?),
            Query::Broadcast(event) => {
                zone.tell(|chain| Call::Broadcast(event, chain)).await;
                Answer::Done
            }
            Query::Info => Answer::Info(ZoneInfo { node: self.options.node.clone(), ..zone.ask(Call::Info).await? }),
            Query::Solids => Answer::Solids(zone.ask(Call::Solids).await?),
            Query::Painted => Answer::Painted(zone.ask(Call::Painted).await?),
            Query::Undelete(id) => self.undelete(zone, id).await.map(|()| Answer::Done)?,
        })
    }

    /// They go as travellers do, so a lone node opens a copy for them that has closed or is closing.
    pub(super) async fn plant(&self, zone: &Name, snapshots: Vec<Snapshot>) -> Answer {
        let hurry = Vec::from_iter(snapshots.first().map(|_| Change::Hurry));
        let spawns = snapshots.into_iter().map(SpawnRecord::fresh).collect();
        after(|chain| drop(self.post(zone, Call::Begin(spawns, hurry, chain)))).await;
        Answer::Done
    }

    async fn undelete(&self, zone: &Arc<Zone>, id: Id) -> Result<(), Refusal> {
        let _alone = zone.undeleting.lock().await;
        if !self.runs(zone) {
            return Err(Refusal::new("unavailable", "Its zone has just closed or moved; try again."));
        }
        let deleted = self.store.deleted(id, self.clock.now()).await?;
        if deleted.record.snapshot.zone != zone.name {
            return Err(Refusal::new("changed", "It has been restored and deleted again meanwhile."));
        }
        if deleted.migrations != self.content().migrations.len() {
            return Err(Refusal::new("not_allowed", "It cannot come back: a migration has run since it was deleted."));
        }
        let from_map = values_of(id, &zone.placed.lock());
        let (spawn, missed) = zone.ask(|answer| Call::PrepareUndelete(Box::new(deleted), from_map, answer)).await??;
        zone.tell(|chain| Call::Begin(vec![spawn], vec![Deleted::forget(id), Change::Hurry], chain)).await;
        for event in missed {
            zone.tell(|chain| Call::Deliver(id, Mail::Event(event), chain)).await;
        }
        Ok(())
    }
}
