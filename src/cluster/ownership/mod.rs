//! Being a node of the cluster, and running a share of its zones.

mod balancer;
mod handover;
mod membership;
mod placement;
mod zone_host;

pub use balancer::Balancer;
pub use handover::Handover;
pub use membership::{Membership, Reread};
pub use zone_host::ZoneHost;
