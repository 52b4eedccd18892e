//! Where a zone's entities are, and who sees and watches them. It knows no actor: what it has to tell one, it returns.

mod board;
mod fanout;
mod portals;
mod seen;
mod sight;
mod tracks;
mod view;
mod view_limit;
mod viewer;
mod viewers;
mod watch;
mod watchers;

pub use board::*;
pub use fanout::Fanout;
pub use seen::*;
pub use sight::*;
#[cfg(any(test, fuzzing))]
pub use tracks::Tracks;
pub use view::*;
pub use viewer::Viewer;
pub use viewers::*;
pub use watch::*;
pub use watchers::*;
