//! Python scripts as behaviors, and Python migrations.

mod behavior;
mod calls;
mod kind;
mod message;
mod migration;
mod natives;
pub mod python;
mod scene;
mod task;

pub use calls::holds;
pub use kind::{Script, compile, link};
pub use migration::Migration;
pub use python::Metered;

/// The script and test API, as a type stub for editors.
pub const STUB: &str = include_str!("dormouse.pyi");

/// Lets what scripts send cross the nodes of a cluster.
pub fn with_events(catalog: crate::entity::Catalog) -> crate::entity::Catalog {
    catalog.with_event::<message::Message>("script_message").with_event::<behavior::Exchanged>("exchanged")
}
