use std::sync::Arc;

use super::{
    addresses::Addresses,
    meters::Meters,
    oidc::{Provider, Providers},
    settings::Settings,
};
use crate::world::World;

/// What every worker thread shares.
pub struct Hub {
    pub world: World,
    pub settings: Settings,
    pub addresses: Arc<Addresses>,
    pub meters: Arc<Meters>,
    pub providers: Providers,
}

impl Hub {
    pub fn new(world: World, settings: Settings) -> Self {
        if settings.token_lifetime_ms > 0 {
            world.store().limit_token_lifetime(settings.token_lifetime_ms);
        }
        let providers = settings.providers.iter().map(|(name, it)| (name.clone(), Provider::new(it.clone())));
        let providers: Providers = providers.collect();
        // This starts each one's first fetch, so a wrong setting is logged now and not at the first sign-in.
        providers.values().for_each(|provider| drop(provider.authorization_endpoint()));
        Self { world, addresses: Arc::new(Addresses::new(&settings)), settings, meters: Arc::default(), providers }
    }
}
