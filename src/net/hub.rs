use std::sync::Arc;

use super::{addresses::Addresses, meters::Meters, settings::Settings};
use crate::world::World;

/// What every worker thread shares.
pub struct Hub {
    pub world: World,
    pub settings: Settings,
    pub addresses: Arc<Addresses>,
    pub meters: Arc<Meters>,
}

impl Hub {
    pub fn new(world: World, settings: Settings) -> Self {
        Self { world, addresses: Arc::new(Addresses::new(&settings)), settings, meters: Arc::default() }
    }
}
