//! One world on several nodes.
//!
//! PostgreSQL decides all that must be decided once: who is alive, who runs a zone, where an entity is, and whether a
//! reload happened. NATS only carries messages, and any of them may be lost.
//!
//! Each part has its own state, and uses only those before it: `transport`, `leases`, `context`, `routing`, `sessions`,
//! `travel`, `sign_in`, `ownership`, `reload`, `inbox`, `router`. Their tasks share one thread, so code with no `await`
//! in it is never interleaved with another task's.

mod context;
mod inbox;
mod leases;
mod ownership;
mod reload;
mod router;
mod routing;
mod sessions;
mod sign_in;
#[cfg(test)]
mod tests;
mod transport;
mod travel;

pub use router::start;
pub use transport::{Nats, NatsFiles};
