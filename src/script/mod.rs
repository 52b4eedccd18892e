//! Python scripts as behaviors, and Python migrations.

mod adjusters;
mod api;
mod behavior;
mod handlers;
mod hooks;
mod kind;
pub mod kit_check;
mod message;
mod migration;
pub mod python;
mod runner;
mod scene;
mod schedule;
mod task;
mod warnings;

pub use api::items::{holds, item_record};
pub use handlers::Script;
pub use kind::{compile, link};
pub use migration::Migration;
pub use python::Metered;
#[cfg(any(test, fuzzing))]
pub use schedule::Schedule;
pub use warnings::warnings;

/// The script and test API, as a type stub for editors.
pub const STUB: &str = include_str!("dormouse.pyi");

/// Lets what scripts send cross the nodes of a cluster.
pub fn with_events(catalog: crate::entity::Catalog) -> crate::entity::Catalog {
    catalog
        .with_event::<message::Message>("script_message")
        .with_event::<message::Called>("called")
        .with_event::<message::Returned>("returned")
        .with_event::<api::commit::Durable>("durable")
}
