//! A zone as an admin's request reaches it: on this node, or through the cluster.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::{
    cluster::{Cluster, Query},
    node::Node,
    zones::{Zone, no_such_zone},
};
use crate::{
    entity::SpawnRecord,
    model::{Change, ListQuery, Name, NewEntity, Page, Refusal, Snapshot, Tile, ZoneInfo},
    zone::Call,
};

pub enum Reach {
    Here(Arc<Zone>),
    Anywhere(Arc<Cluster>, Name),
}

impl Node {
    pub fn reach(&self, name: &str) -> Result<Reach, Refusal> {
        let Some(cluster) = self.cluster.get() else { return self.zone(name).map(Reach::Here) };
        let zones = &self.content().zones;
        let (name, _) = zones.get_key_value(name).ok_or_else(|| no_such_zone(name, zones.keys()))?;
        Ok(Reach::Anywhere(cluster.clone(), name.clone()))
    }

    pub fn reach_all(&self) -> Vec<Reach> {
        self.content().zones.keys().filter_map(|name| self.reach(name).ok()).collect()
    }
}

impl Reach {
    /// Checks entities to make. A refusal of one comes with its index.
    pub async fn prepare(&self, wanted: Vec<NewEntity>) -> Result<Result<Vec<Snapshot>, (usize, Refusal)>, Refusal> {
        match self {
            Self::Here(zone) => {
                let seeds = zone.ask(|answer| Call::Prepare(wanted, answer)).await?;
                Ok(seeds.map(|seeds| seeds.into_iter().map(|seed| seed.record.snapshot).collect()))
            }
            Self::Anywhere(cluster, zone) => cluster.query(zone, Query::Prepare(wanted)).await,
        }
    }

    pub async fn plant(&self, snapshots: Vec<Snapshot>) -> Result<(), Refusal> {
        match self {
            Self::Here(zone) => {
                let seeds = snapshots.into_iter().map(SpawnRecord::fresh).collect();
                zone.tell(|chain| Call::Begin(seeds, vec![Change::Hurry], chain)).await;
                Ok(())
            }
            Self::Anywhere(cluster, zone) => cluster.query(zone, Query::Plant(snapshots)).await,
        }
    }

    pub async fn list(&self, query: ListQuery, limit: usize) -> Result<Page, Refusal> {
        match self {
            Self::Here(zone) => zone.ask(|answer| Call::List(query, limit, answer)).await,
            Self::Anywhere(cluster, zone) => cluster.query(zone, Query::List(query, limit)).await,
        }
    }

    /// A zone that is between nodes is listed with none, and as empty.
    pub async fn info(&self, node: &Node) -> Result<ZoneInfo, Refusal> {
        match self {
            Self::Here(zone) => Ok(ZoneInfo { node: node.options.node.clone(), ..zone.ask(Call::Info).await? }),
            Self::Anywhere(cluster, zone) => {
                let info = cluster.try_query(zone, Query::Info).await.ok().flatten();
                Ok(info.unwrap_or_else(|| {
                    let (width, height) = node.content().rules.definitions.zones.get(zone).copied().unwrap_or_default();
                    let (entities, players, node, chunk, subscriptions) = Default::default();
                    ZoneInfo { name: zone.clone(), width, height, entities, players, node, chunk, subscriptions }
                }))
            }
        }
    }

    pub async fn solids(&self) -> Result<FxHashSet<Tile>, Refusal> {
        match self {
            Self::Here(zone) => zone.ask(Call::Solids).await,
            Self::Anywhere(cluster, zone) => cluster.query(zone, Query::Solids).await,
        }
    }
}
