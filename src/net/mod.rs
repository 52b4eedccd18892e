//! The world's face to the network: sign-in, sockets and the admin routes.

mod addresses;
pub mod binary;
mod git;
mod http;
mod meters;
mod outbox;
mod reload;
mod session;
mod settings;

pub use http::{Loading, serve};
pub use reload::{Reload, reload, reread};
#[cfg(any(test, fuzzing))]
pub use session::parse;
pub use settings::Settings;

use crate::world::World;

/// What every worker thread shares.
struct Hub {
    world: World,
    settings: Settings,
    addresses: std::sync::Arc<addresses::Addresses>,
    meters: std::sync::Arc<meters::Meters>,
}
