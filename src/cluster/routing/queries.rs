//! An admin's question to a zone, on whichever node.

use tokio::time::{Instant, sleep};

use crate::{
    cluster::{
        context::{Context, ZONE_WAIT, not_running},
        transport::{Question, TICK},
    },
    model::{Name, Refusal},
    world::{Answer, Query},
};

/// Waits for a zone that is between nodes, unless the question is only how it stands.
pub async fn query(cx: &Context, zone: Name, query: Query) -> Result<Answer, Refusal> {
    let deadline = Instant::now() + ZONE_WAIT;
    loop {
        let answer = match cx.owner_of(&zone) {
            Some(owner) => cx.calls.ask(owner, Question::Query(zone.clone(), query.clone())).await,
            None => Ok(None),
        };
        match answer {
            Ok(Some(answer)) => return Ok(answer),
            // With no reply, nobody knows whether the entities were made.
            Err(refusal) if matches!(query, Query::Plant(_) | Query::Undelete(_)) => return Err(refusal),
            _ if cx.is_closed_copy(&zone) && !query.makes_entities() => return Err(cx.node.no_such_zone(&zone)),
            _ if matches!(query, Query::Info) || Instant::now() > deadline => return Err(not_running(&zone)),
            _ if cx.is_closed_copy(&zone) => cx.open_copy(&zone).await?,
            _ => {}
        }
        sleep(TICK / 2).await;
    }
}

/// `None` if the zone does not run here.
pub async fn answer_query(cx: &Context, zone: &str, query: Query) -> Result<Option<Answer>, Refusal> {
    match (cx.node.while_open().await, cx.node.zone(zone)) {
        (Ok(_open), Ok(zone)) if cx.leases.is_open(&zone.name) => cx.node.answer(&zone, query).await.map(Some),
        _ => Ok(None),
    }
}
