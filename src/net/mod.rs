//! The world's face to the network: sign-in, sockets and the admin routes.

mod addresses;
pub mod binary;
mod git;
pub mod hooks;
mod http;
mod hub;
mod meters;
mod oidc;
mod outbound;
mod outbox;
mod reload;
mod session;
mod settings;

pub use http::{Loading, serve};
use hub::Hub;
pub use reload::{Reading, Reload, reload, reread};
#[cfg(any(test, fuzzing))]
pub use session::parse;
pub use settings::Settings;
