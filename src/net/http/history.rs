//! The routes that follow items.

use actix_web::{
    HttpRequest, HttpResponse,
    web::{Data, Payload},
};
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    failure::Answer,
    guard::Logged,
    input::{self, ADMIN_BODY},
};
use crate::{
    model::{Flow, HistoryEntry, HistoryQuery, Millis, Refusal, Undo, page_size, split_page},
    net::Hub,
};

#[derive(Serialize, JsonSchema)]
pub struct History {
    /// Newest first.
    entries: Vec<HistoryEntry>,
    next: Option<String>,
    /// False if the history is switched off, or nothing is saved.
    recording: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Flows {
    /// Oldest first.
    flows: Vec<Flow>,
    step: Millis,
}

pub async fn history(hub: Data<Hub>, request: HttpRequest) -> Answer {
    let query: HistoryQuery = input::query(&input::filled_in(request.query_string()))?;
    let (store, limit) = (hub.world.store(), page_size(query.limit)?);
    let owner = match query.owner.as_deref().map(|owner| owner.parse().map_err(|_| owner)) {
        Some(Err(name)) => Some(
            store
                .account_named(name)
                .await?
                .ok_or_else(|| Refusal::new("no_such_target", "No character has that name or id."))?
                .character
                .id,
        ),
        id => id.and_then(Result::ok),
    };
    // While the database cannot be written, what it has is still worth reading.
    let _ = store.flush().await;
    let (entries, next) = split_page(store.history(owner, query, limit + 1).await?, limit);
    Ok(HttpResponse::Ok().json(History { entries, next, recording: store.is_recording() }))
}

pub async fn flows(hub: Data<Hub>, request: HttpRequest) -> Answer {
    let query = input::query(&input::filled_in(request.query_string()))?;
    let (step, flows) = hub.world.store().flows(query, hub.world.now()).await?;
    Ok(HttpResponse::Ok().json(Flows { flows, step }))
}

pub async fn undo(hub: Data<Hub>, payload: Payload) -> Answer {
    let undo: Undo = input::object(input::body(payload, ADMIN_BODY).await?).await?;
    let (cause, dry_run, world) = (undo.cause.clone(), undo.dry_run, hub.world.clone());
    // A task of its own, so that a caller who hangs up cannot leave it half done.
    let report = actix::spawn(async move { world.undo(undo).await }).await;
    let report = report.map_err(|_| super::failure::Failure::internal())??;
    let detail = format!("{} taken back, {} spent", report.take.len(), report.spent.len());
    Ok(if dry_run { Logged::NoChange } else { Logged::Other(cause, detail) }.on(HttpResponse::Ok().json(report)))
}
