//! A client whose socket is on one node, its *gateway*, while its zone is on that one or any other.

mod gateway;
mod gateway_sessions;
mod relay;
mod zone_sessions;

pub use gateway::Gateway;
pub use zone_sessions::ZoneSessions;
