//! Where a zone's entities are, and who sees and watches them. It knows no actor: what it has to tell one, it returns.

mod board;
mod move_batch;
mod portals;
mod seen;
mod sight;
mod view;
mod viewer;
mod viewers;
mod watch;
mod watchers;

pub use board::*;
pub use move_batch::*;
pub use seen::*;
pub use sight::*;
pub use view::*;
pub use viewer::Viewer;
pub use viewers::*;
pub use watch::*;
pub use watchers::*;
