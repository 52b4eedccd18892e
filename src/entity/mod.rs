//! Entities, their behaviors and their turns. It knows no game.
//!
//! A behavior, its context and its turn need each other, so this is the one folder whose files import in a circle.

mod behavior;
mod chain;
mod cx;
mod errand;
mod events;
mod machine;
mod mail;
mod request;
mod state;
mod template;
mod turn;
mod zone_state;

pub use behavior::*;
pub use chain::*;
pub use cx::*;
pub use errand::*;
pub use events::*;
pub use machine::*;
pub use mail::*;
pub use request::*;
pub use state::*;
pub use template::*;
pub use turn::*;
pub use zone_state::*;
