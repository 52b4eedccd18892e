//! The running world: its zones, who is in them, and all that is asked of it from outside.
//!
//! A [`Node`] is what one process holds. A [`Router`] reaches the whole world from there, and [`World`] is the two.

mod admin;
mod audience;
mod copies;
mod directory;
mod errands;
mod handle;
mod held_calls;
mod join;
mod load;
mod local_copies;
mod map_objects;
mod node;
mod options;
mod parcels;
mod plan;
mod query;
mod reload;
mod router;
mod single_node;
mod staff;
mod threads;
mod undo;
mod zone;

pub use audience::Audience;
pub use directory::Directory;
pub use handle::{Visit, World, ZoneMeters};
pub use join::{Whereabouts, req_of};
pub use node::{Node, command, no_such_entity};
pub use options::{Options, Witness, check_room};
pub use reload::problem;
pub use router::{Pending, Plan, Router, Session};
pub use staff::unless_absent;
pub use zone::{Answer, Query, Zone, stopped};
