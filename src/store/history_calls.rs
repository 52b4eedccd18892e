//! What a server and its staff ask of the history.

use super::{
    Store,
    error::unavailable,
    history::{
        balances::MINUTES_KEPT,
        gains::{Gains, gains},
        search::{self, Cursor, Filter},
        tables::{HOUR, MINUTE},
    },
};
use crate::model::{Flow, FlowQuery, HistoryEntry, HistoryQuery, Id, MAX_DURATION, Millis, Refusal};

const MAX_FLOWS: usize = 100_000;

/// How many steps a span is cut into, unless it says.
const USUAL_STEPS: Millis = 240;

impl Store {
    /// Says how long entries are kept, or with `None` that there are none. It comes before any zone runs.
    pub async fn keep_history(&self, retention: Option<Millis>, now: Millis) -> Result<(), Refusal> {
        let kept = self.on_writer(move |writer| writer.keep_history(retention, now)).await.ok_or_else(unavailable)?;
        kept.map_err(|error| Refusal::new("unavailable", format!("The history cannot be opened: {error}.")))
    }

    pub fn is_recording(&self) -> bool {
        self.keeps_everything() && self.0.queue.is_recording()
    }

    /// False while too many entries wait for the database.
    pub fn can_record(&self) -> bool {
        self.0.queue.has_room_for_history()
    }

    /// Of what is durable.
    #[cfg(test)]
    pub async fn audit(&self) -> Result<super::history::balances::Audit, Refusal> {
        self.search(super::history::balances::Audit::of).await
    }

    /// Newest first, each with the cursor of what follows it. `owner` stands for the query's own.
    pub async fn history(
        &self,
        owner: Option<Id>,
        HistoryQuery { item, id, cause, since, until, cursor, .. }: HistoryQuery,
        most: usize,
    ) -> Result<Vec<(HistoryEntry, String)>, Refusal> {
        let cursor = cursor.as_deref().map_or(Some(Cursor::START), Cursor::parse);
        let cursor = cursor.ok_or_else(|| Refusal::bad_request("`cursor` must be the `next` of a page"))?;
        let filter = Filter { owner, item, id, cause, since, until };
        self.search(move |db| search::page(db, &filter, cursor, most)).await
    }

    /// Gives the step that it chose, too.
    pub async fn flows(&self, query: FlowQuery, now: Millis) -> Result<(Millis, Vec<Flow>), Refusal> {
        let until = query.until.unwrap_or(now);
        let since = query.since.unwrap_or(until.saturating_sub(HOUR));
        let span = until.checked_sub(since).ok_or_else(|| Refusal::bad_request("`since` must not be after `until`"))?;
        let step = query.step.unwrap_or(span / USUAL_STEPS).clamp(1, MAX_DURATION);
        let step = step.next_multiple_of(if since < now.saturating_sub(MINUTES_KEPT) { HOUR } else { MINUTE });
        let flows = self.search(move |db| search::flows(db, query.item, [since, until], step, MAX_FLOWS)).await?;
        if flows.len() > MAX_FLOWS {
            let message = format!("That is more than {MAX_FLOWS} sums; name an `item`, or give a longer `step`.");
            return Err(Refusal::bad_request(message));
        }
        Ok((step, flows))
    }

    pub async fn gains(&self, cause: String, item: Option<String>, span: [Millis; 2]) -> Result<Gains, Refusal> {
        self.search(move |db| gains(db, &cause, item, span)).await
    }
}
