//! The database that a cluster's nodes share, and who this process is there.

use std::{sync::Arc, thread, time::Duration};

use sha2::{Digest, Sha256};

use super::{
    error::Result,
    sql::{Driver, server::Server},
};
use crate::model::Id;

/// These tables hold nothing that outlasts the last node, since an entity's own row always says where it is.
pub const DISBAND: &str = "DROP TABLE IF EXISTS dormouse_cluster, dormouse_node, dormouse_arrival";

/// PostgreSQL, or what stands in for it in the simulation.
pub trait Coordinator: Send + Sync {
    /// A new session, which holds no lock.
    fn connect(&self) -> Result<Box<dyn Driver>>;

    /// Blocks while other nodes get on. False if they cannot meanwhile.
    fn wait(&self, time: Duration) -> bool {
        thread::sleep(time);
        true
    }
}

impl Coordinator for Server {
    fn connect(&self) -> Result<Box<dyn Driver>> {
        Ok(Box::new(self.unlocked_writer()?))
    }
}

#[derive(Clone)]
pub struct Membership {
    pub coordinator: Arc<dyn Coordinator>,
    pub name: String,
    /// Random, and known only to those who can read this database.
    pub inbox: String,
    /// Advisory locks belong to a database, and a world to one of its schemas.
    pub schema: String,
}

impl Membership {
    fn lock(&self, kind: &str, name: &str) -> i64 {
        let hash = Sha256::digest(format!("dormouse\0{}\0{kind}\0{name}", self.schema));
        hash[..8].iter().fold(0, |key, byte| key << 8 | i64::from(*byte))
    }

    pub fn zone_lock(&self, name: &str) -> i64 {
        self.lock("zone", name)
    }

    pub fn node_lock(&self, inbox: &str) -> i64 {
        self.lock("node", inbox)
    }

    pub fn undo_lock(&self) -> i64 {
        self.lock("undo", "")
    }

    /// Held by its leader until it is decided. The entry lock cannot say that, since the next reload may have it by then.
    pub fn reload_lock(&self, reload: Id) -> i64 {
        self.lock("reload", &reload.to_string())
    }

    /// Held by a node that is entering or is leading a reload, so that the two never overlap.
    pub fn entry_lock(&self) -> i64 {
        self.lock("door", "")
    }
}
