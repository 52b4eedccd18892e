//! Finding an entity or a zone that is on another node, and getting a message to it.

mod mail_router;
mod queries;
mod remote_directory;

pub use mail_router::MailRouter;
pub use queries::{answer_query, query};
