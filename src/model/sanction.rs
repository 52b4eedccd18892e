//! Bans and mutes.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{MAX_DURATION, Millis, Refusal, one_line};

const MAX_REASON_CHARACTERS: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SanctionKind {
    Ban,
    Mute,
}

impl SanctionKind {
    /// This is a stored format.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ban => "ban",
            Self::Mute => "mute",
        }
    }
}

/// This is a stored format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Sanction {
    pub kind: SanctionKind,
    pub reason: String,
    /// A member of staff, or a script's file.
    pub by: String,
    pub at: Millis,
    /// Null if it holds until it is lifted.
    pub until: Option<Millis>,
}

impl Sanction {
    pub fn new(kind: SanctionKind, reason: &str, by: &str, at: Millis, ms: Option<Millis>) -> Result<Self, Refusal> {
        if reason.trim().is_empty() || reason.chars().count() > MAX_REASON_CHARACTERS {
            return Err(Refusal::bad_request(format!("`reason` must have 1 to {MAX_REASON_CHARACTERS} characters")));
        }
        if ms.is_some_and(|ms| !(1..=MAX_DURATION).contains(&ms)) {
            return Err(Refusal::bad_request(format!("`ms` must be from 1 to {MAX_DURATION}, or absent for no end")));
        }
        Ok(Self { kind, reason: one_line(reason.trim()), by: by.into(), at, until: ms.map(|ms| at + ms) })
    }

    pub fn end(&self) -> Millis {
        self.until.unwrap_or(Millis::MAX)
    }

    pub fn holds_at(&self, now: Millis) -> bool {
        now < self.end()
    }

    /// What the player is told.
    pub fn refusal(&self, now: Millis) -> Refusal {
        let word = if self.kind == SanctionKind::Ban { "banned" } else { "muted" };
        let term = self.until.map(|until| format!(" for {} more", span(until.saturating_sub(now))));
        Refusal::new(word, format!("You are {word}{}: {}", term.unwrap_or_default(), self.reason))
    }
}

/// Rounded up, so that nobody comes back too soon.
pub(super) fn span(ms: Millis) -> String {
    let units = [(86_400_000, "day"), (3_600_000, "hour"), (60_000, "minute")];
    let (size, unit) = units.into_iter().find(|(size, _)| ms >= 2 * size).unwrap_or((1000, "second"));
    match ms.div_ceil(size) {
        0 | 1 => format!("1 {unit}"),
        count => format!("{count} {unit}s"),
    }
}
