//! The routes for the staff themselves: who they are, and what they have done.

use actix_web::{
    HttpRequest, HttpResponse,
    web::{Data, Path, Payload},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    failure::Answer,
    guard::{Caller, Logged},
    input::{self, ADMIN_BODY},
};
use crate::{
    model::{Power, Role, StaffEntry, StaffMember, page_size, split_page},
    net::Hub,
    store::LogQuery,
};

#[derive(Serialize, JsonSchema)]
pub struct Me {
    #[serde(flatten)]
    member: StaffMember,
    powers: &'static [Power],
}

#[derive(Serialize, JsonSchema)]
pub struct Members {
    staff: Vec<StaffMember>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewMember {
    name: String,
    role: Role,
}

#[derive(Serialize, JsonSchema)]
pub struct StaffToken {
    /// It is not given again.
    token: String,
}

#[derive(Serialize, JsonSchema)]
pub struct StaffLog {
    /// Newest first.
    entries: Vec<StaffEntry>,
    next: Option<String>,
}

pub async fn me(Caller(member): Caller) -> HttpResponse {
    HttpResponse::Ok().json(Me { powers: member.role.powers(), member })
}

pub async fn list_staff(hub: Data<Hub>) -> Answer {
    let staff = [StaffMember::first_owner()].into_iter().chain(hub.world.store().staff().await?).collect();
    Ok(HttpResponse::Ok().json(Members { staff }))
}

pub async fn add_staff(hub: Data<Hub>, payload: Payload) -> Answer {
    let NewMember { name, role } = input::object(input::body(payload, ADMIN_BODY).await?).await?;
    let token = hub.world.store().add_staff(&name, role, hub.world.now()).await?;
    Ok(Logged::Other(name.trim().into(), role.name().into()).on(HttpResponse::Created().json(StaffToken { token })))
}

pub async fn remove_staff(hub: Data<Hub>, name: Path<String>) -> Answer {
    let StaffMember { name, role, .. } = hub.world.store().remove_staff(&name).await?;
    Logged::Other(name, role.name().into()).done()
}

pub async fn staff_log(hub: Data<Hub>, request: HttpRequest) -> Answer {
    let query: LogQuery = input::query(&input::filled_in(request.query_string()))?;
    let limit = page_size(query.limit)?;
    let (entries, next) = split_page(hub.world.store().staff_log(query, limit + 1).await?, limit);
    Ok(HttpResponse::Ok().json(StaffLog { entries, next }))
}
