//! A zone at work: the actors that run its entities, their timer, and the registry that publishes what they do.

mod actor;
mod alarms;
mod load;
mod publish;
mod registry;
mod scheduler;
mod tiles;

pub use load::{activity, count_activity};
pub use registry::{Call, Registry};
