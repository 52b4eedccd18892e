//! A world server for online tile games.
//!
//! The `dormouse` binary is this library's [`run`]. Link it yourself to add behaviors in Rust: implement
//! [`Behavior`], or [`State`] for a state machine, add it to a [`Catalog`], and test it in a [`Sim`].
//! `examples/beacon` does all three.

#![warn(missing_docs)]

mod behaviors;
mod cli;
mod cluster;
mod content;
mod entity;
#[cfg(all(test, not(fuzzing)))]
mod fuzz;
#[cfg(fuzzing)]
pub mod fuzz;
mod items;
mod model;
mod net;
mod playtest;
mod script;
mod sim;
mod space;
mod store;
mod terrain;
mod world;
mod zone;

pub use behaviors::events::{Damage, Heal, Hurt, Strike, Struck};
pub use cli::run;
pub use entity::{
    Answered, Asker, BadSetting, Behavior, Cancelled, Catalog, Cx, GoodsChanged, Machine, Moved, Next, Offer, Pulse,
    Reply, Request, Settled, Shown, Silence, Start, State, Stop, Verdict,
};
pub use items::{Capacity, Committed, Step};
pub use model::{ActiveEffect, Definitions, Event, Goods, Id, Map, Millis, Name, Refusal, Ticket, Tile, Value};
pub use script::Metered;
pub use sim::{Picture, Sim};
pub use space::{Lost, Of, Seen, Shifted, Sighted, Watch};
