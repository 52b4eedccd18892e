//! A world server for online tile games.
//!
//! The `dormouse` binary is this library's [`run`]. Link it yourself to add behaviors in Rust: implement
//! [`Behavior`], or [`State`] for a state machine, add it to a [`Catalog`], and test it in a [`Sim`].
//! `examples/beacon` does all three.

#![warn(missing_docs)]

mod behaviors;
mod cli;
mod content;
#[cfg(all(test, not(fuzzing)))]
mod fuzz;
#[cfg(fuzzing)]
pub mod fuzz;
mod kernel;
mod model;
mod net;
mod script;
mod sim;
mod store;
mod terrain;
mod world;

pub use behaviors::events::{Heal, Hurt};
pub use cli::run;
pub use kernel::{
    Answered, Asker, BadSetting, Behavior, Catalog, Cx, Event, Lost, Machine, Moved, Next, Of, Offer, Reply, Request,
    Seen, Settled, Shifted, Shown, Sighted, Start, State, Stop, Ticket, Verdict, Watch,
};
pub use model::{Definitions, Goods, Id, Map, Millis, Name, Refusal, Tile, Value};
pub use script::Metered;
pub use sim::{Picture, Sim};
