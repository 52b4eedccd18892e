//! The admin routes for players' accounts.

use actix_web::{
    HttpRequest, HttpResponse,
    web::{Data, Payload},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    failure::{Answer, Failure},
    guard::{Caller, Logged},
    input::{self, ADMIN_BODY},
};
use crate::{
    model::{AccountSummary, Character, Id, Millis, Sanction, SanctionKind, page_size, split_page},
    net::Hub,
};

const MAX_NAMES: usize = 200;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// Part of a name, in any letter case, or an id.
    search: Option<String>,
    /// From 1 to 1000; 100 if absent.
    limit: Option<usize>,
    /// The `next` of the page before.
    cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Accounts {
    /// In order of name.
    accounts: Vec<AccountSummary>,
    next: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Which {
    /// What the path gives of the account.
    #[serde(default)]
    by: Key,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Key {
    #[default]
    Name,
    Id,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Terms {
    /// The player is told it.
    reason: String,
    /// How long it holds. Until it is lifted, if absent.
    ms: Option<Millis>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ResetPassword {
    password: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Wanted {
    /// Up to 200, with commas between.
    ids: String,
}

async fn find(hub: &Hub, request: &HttpRequest) -> Result<AccountSummary, Failure> {
    let Which { by } = input::query(request.query_string())?;
    let key: String = request.match_info().load().map_err(|_| Failure::internal())?;
    let (store, now) = (hub.world.store(), hub.world.now());
    Ok(match by {
        Key::Name => store.summary_by_name(&key, now).await?,
        Key::Id => store.summary_by_id(input::id(&key)?, now).await?,
    })
}

pub async fn search_accounts(hub: Data<Hub>, request: HttpRequest) -> Answer {
    let Search { search, limit, cursor } = input::query(&input::filled_in(request.query_string()))?;
    let (search, cursor, limit) = (search.unwrap_or_default(), cursor.unwrap_or_default(), page_size(limit)?);
    let found = hub.world.store().search_accounts(&search, &cursor, limit + 1, hub.world.now()).await?;
    let (mut accounts, next) = split_page(found, limit);
    accounts.iter_mut().for_each(|account| account.online = hub.world.is_online(account.id));
    Ok(HttpResponse::Ok().json(Accounts { accounts, next }))
}

pub async fn get_account(hub: Data<Hub>, request: HttpRequest) -> Answer {
    Ok(HttpResponse::Ok().json(hub.world.account(find(&hub, &request).await?).await?))
}

pub async fn names(hub: Data<Hub>, request: HttpRequest) -> Answer {
    let Wanted { ids } = input::query(request.query_string())?;
    let ids: Result<Vec<Id>, _> = ids.split(',').map(str::parse).collect();
    let wrong = || Failure::bad_request(format!("`ids` must be up to {MAX_NAMES} ids, with commas between."));
    let ids = ids.ok().filter(|ids| ids.len() <= MAX_NAMES).ok_or_else(wrong)?;
    Ok(HttpResponse::Ok().json(hub.world.names(ids).await?))
}

async fn impose(kind: SanctionKind, hub: &Hub, by: &str, request: &HttpRequest, payload: Payload) -> Answer {
    let Terms { reason, ms } = input::object(input::body(payload, ADMIN_BODY).await?).await?;
    let (sanction, id) = (Sanction::new(kind, &reason, by, hub.world.now(), ms)?, find(hub, request).await?.id);
    hub.world.sanction(id, &sanction).await?;
    Logged::Account(id, sanction.entry(id).detail).done()
}

async fn lift(kind: SanctionKind, hub: &Hub, request: &HttpRequest) -> Answer {
    let id = find(hub, request).await?.id;
    hub.world.lift(id, kind).await?;
    Logged::Account(id, String::new()).done()
}

pub async fn ban(hub: Data<Hub>, caller: Caller, request: HttpRequest, payload: Payload) -> Answer {
    impose(SanctionKind::Ban, &hub, &caller.0.name, &request, payload).await
}

pub async fn mute(hub: Data<Hub>, caller: Caller, request: HttpRequest, payload: Payload) -> Answer {
    impose(SanctionKind::Mute, &hub, &caller.0.name, &request, payload).await
}

pub async fn unban(hub: Data<Hub>, request: HttpRequest) -> Answer {
    lift(SanctionKind::Ban, &hub, &request).await
}

pub async fn unmute(hub: Data<Hub>, request: HttpRequest) -> Answer {
    lift(SanctionKind::Mute, &hub, &request).await
}

pub async fn reset_password(hub: Data<Hub>, request: HttpRequest, payload: Payload) -> Answer {
    let ResetPassword { password } = input::object(input::body(payload, ADMIN_BODY).await?).await?;
    let id = find(&hub, &request).await?.id;
    hub.world.store().reset_password(id, &password).await?;
    Logged::Account(id, String::new()).done()
}

pub async fn erase(hub: Data<Hub>, caller: Caller, request: HttpRequest) -> Answer {
    let AccountSummary { id, name, .. } = find(&hub, &request).await?;
    hub.world.erase(Character { id, name }, &caller.0.name).await?;
    Logged::Account(id, String::new()).done()
}
