use std::fmt;

use crate::model::{Problem, Refusal};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why work on the database was not done. No message holds a password.
#[derive(Clone, Debug)]
pub enum Error {
    /// Nothing was changed, and a later try may work.
    Failed(String),
    /// The database will never take these values, though it works.
    Rejected(String),
    /// The commit itself failed, so it may or may not have happened.
    Unsure(String),
    /// The database moved on without this server, which must never write to it again.
    Superseded,
    /// Saved data that the content does not explain.
    Problems(Vec<Problem>),
}

impl Error {
    pub fn failed(cause: impl fmt::Display) -> Self {
        Self::Failed(cause.to_string())
    }

    pub fn into_problems(self) -> Vec<Problem> {
        match self {
            Self::Problems(problems) => problems,
            other => vec![Problem::new("world.toml", 1, format!("the database failed: {other}"))],
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Failed(message) | Self::Rejected(message) | Self::Unsure(message) => f.write_str(message),
            Self::Superseded => f.write_str("it was changed while this server was cut off from it; restart the server"),
            Self::Problems(_) => f.write_str("its saved data does not fit the world's content"),
        }
    }
}

/// What a player is told of any failure. The cause goes to the log.
pub fn unavailable() -> Refusal {
    Refusal::new("unavailable", "The database is not available now.")
}

/// Why a database could not be opened, planned for or copied.
#[derive(Clone, Debug)]
pub struct OpenError {
    /// One sentence that names the database.
    pub message: String,
    /// The saved data that the content does not explain, when that is the cause.
    pub problems: Vec<Problem>,
}

impl OpenError {
    pub(super) fn new(doing: impl fmt::Display, error: Error) -> Self {
        let message = format!("cannot {doing}: {error}");
        Self { message, problems: if let Error::Problems(problems) = error { problems } else { Vec::new() } }
    }
}

impl fmt::Display for OpenError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)?;
        self.problems.iter().try_for_each(|problem| write!(f, "\n{problem}"))
    }
}

impl std::error::Error for OpenError {}
