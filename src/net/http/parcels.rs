//! The admin routes for parcels: gifts, and what waits for someone.

use actix_web::{
    HttpRequest, HttpResponse,
    web::{Data, Payload},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    failure::{Answer, Failure},
    guard::Logged,
    input::{self, ADMIN_BODY},
};
use crate::{
    model::{BAG, Goods, Holding, Id, Millis, Parcel},
    net::Hub,
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Gift {
    /// A character's name.
    to: String,
    items: Goods,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Recipient {
    /// The id of an entity or a character.
    to: Id,
}

#[derive(Serialize, JsonSchema)]
pub struct Parcels {
    /// Oldest first.
    parcels: Vec<WaitingParcel>,
}

#[derive(Serialize, JsonSchema)]
struct WaitingParcel {
    id: Id,
    /// Null for the server itself, and for a parcel on its way back.
    from: Option<Id>,
    at: Millis,
    message: Option<String>,
    items: Vec<Holding>,
}

pub async fn gift(hub: Data<Hub>, payload: Payload) -> Answer {
    let Gift { to, items } = input::object(input::body(payload, ADMIN_BODY).await?).await?;
    if items.is_empty() || items.values().any(|count| *count == 0) {
        return Err(Failure::bad_request("`items` must name at least one item, and each count must be 1 or more."));
    }
    hub.world
        .content()
        .rules
        .definitions
        .check_goods(&items)
        .map_err(|wrong| Failure::bad_request(format!("`items`: {wrong}")))?;
    hub.world.store().require_health()?;
    let id = hub.world.store().summary_by_name(&to, hub.world.now()).await?.id;
    let detail = items.iter().map(|(item, count)| format!("{count} {item}")).collect::<Vec<_>>().join(", ");
    hub.world.post(id, items, None).await?;
    Logged::Account(id, detail).done()
}

pub async fn list_parcels(hub: Data<Hub>, request: HttpRequest) -> Answer {
    let Recipient { to } = input::query(request.query_string())?;
    let parcels = hub.world.store().parcels_for(to).await?.into_iter().map(
        |Parcel { id, giver, posted_at, letter, goods, .. }| {
            let items = goods.into_iter().map(|lot| lot.at(BAG.into())).collect();
            WaitingParcel { id, from: giver, at: posted_at, message: letter.map(|letter| letter.name), items }
        },
    );
    Ok(HttpResponse::Ok().json(Parcels { parcels: parcels.collect() }))
}
