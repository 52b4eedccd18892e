//! Times that come again, written as for cron.

use croner::Cron;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::model::Millis;

/// This is a stored format.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    pub pattern: String,
    /// A name from the IANA's database, such as `Europe/Oslo`.
    pub zone: String,
}

impl Schedule {
    pub fn next_after(&self, now: Millis) -> Result<Millis, String> {
        let Self { pattern, zone } = self;
        let cron: Cron = pattern
            .parse()
            .map_err(|why| format!("\"{pattern}\" is not a schedule such as \"0 18 * * SAT\": {why}"))?;
        let now = Timestamp::from_second((now / 1000) as i64).and_then(|now| now.in_tz(zone));
        let now = now.map_err(|_| format!("there is no time zone \"{zone}\"; write one such as \"Europe/Oslo\""))?;
        let next = cron.find_next_occurrence(&now, false).map_err(|_| format!("\"{pattern}\" never comes"))?;
        Ok(next.timestamp().as_millisecond() as Millis)
    }
}
