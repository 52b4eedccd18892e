//! Players' sign-ins.

use std::time::Instant;

use actix_web::{
    HttpRequest, HttpResponse,
    http::{StatusCode, header},
    web::{Data, Payload},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    failure::{Answer, Failure},
    input,
};
use crate::net::{Hub, addresses::Attempt};

#[derive(Deserialize, JsonSchema)]
pub struct Guest {
    name: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Account {
    name: String,
    password: String,
}

#[derive(Serialize, JsonSchema)]
pub struct SignedIn {
    /// For the socket's `hello`.
    token: String,
}

pub async fn guest(hub: Data<Hub>, request: HttpRequest, payload: Payload) -> Answer {
    let Guest { name } = read(&hub, &request, payload).await?;
    if !hub.settings.guests {
        return Err(Failure::new(
            StatusCode::FORBIDDEN,
            "not_allowed",
            "This world takes no guests; register instead.",
        ));
    }
    signed_in(&hub, hub.world.store().guest(&name).await?)
}

pub async fn register(hub: Data<Hub>, request: HttpRequest, payload: Payload) -> Answer {
    let Account { name, password } = read(&hub, &request, payload).await?;
    signed_in(&hub, hub.world.store().register(&name, &password).await?)
}

pub async fn login(hub: Data<Hub>, request: HttpRequest, payload: Payload) -> Answer {
    let Account { name, password } = read(&hub, &request, payload).await?;
    signed_in(&hub, hub.world.store().login(&name, &password).await?)
}

pub async fn read<T: DeserializeOwned + Send + 'static>(
    hub: &Hub,
    request: &HttpRequest,
    payload: Payload,
) -> Result<T, Failure> {
    let body = input::body(payload, input::SIGN_IN_BODY).await?;
    let attempt = hub.addresses.attempt(input::client_address(hub, request), Attempt::SignIn, 1, Instant::now());
    attempt.map_err(|wait| Failure::too_many("sign-ins", wait))?;
    input::object(body).await
}

pub fn signed_in(hub: &Hub, token: String) -> Answer {
    hub.meters.sign_ins.add(1);
    Ok(HttpResponse::Ok().insert_header((header::CACHE_CONTROL, "no-store")).json(SignedIn { token }))
}
