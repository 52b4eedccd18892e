//! A PostgreSQL database that the nodes of a cluster share. Advisory locks say who is alive and who runs what.
//!
//! Every lock of a node is held by its one writing connection. That connection never mends itself: once it is lost,
//! nothing is written until [`Store::rejoin`], which first throws away all that waited.

mod arrivals;
mod entry;
mod reload;
mod roster;
mod session;
#[cfg(test)]
pub mod tests;

pub use entry::Exclusion;
pub use reload::ReloadOutcome;
pub use roster::{Member, Roster};
pub use session::{LockStep, SESSION_TIMEOUT};
