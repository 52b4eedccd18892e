//! Content made ready to run: the kinds of behavior, and each template's behaviors with their settings.

mod codec;
mod kind;
mod modified;
mod rules;

pub use codec::*;
pub use kind::*;
pub use modified::*;
pub use rules::*;
