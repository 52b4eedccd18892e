//! What a player can do with an account, beyond making one and signing in with its password.

use actix_web::{
    HttpRequest, HttpResponse,
    http::header,
    web::{Data, Payload},
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    auth::{read, signed_in},
    failure::{Answer, Failure},
};
use crate::{model::suggest, net::Hub, store::FirstTime};

#[derive(Deserialize, JsonSchema)]
pub struct Token {
    token: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct Claim {
    token: String,
    password: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct NewPassword {
    token: String,
    old: String,
    new: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct IdToken {
    /// Its name in the server's settings.
    provider: String,
    id_token: String,
    /// If given, the ID token must carry it.
    nonce: Option<String>,
    /// The first time, the name of a character to make.
    name: Option<String>,
    /// The first time, the token of a character to link.
    token: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Profile {
    name: String,
    /// Whether its token is its only way in.
    guest: bool,
    /// Whether it has a password.
    password: bool,
    /// Those that it can sign in with.
    providers: Vec<String>,
}

pub async fn account(hub: Data<Hub>, request: HttpRequest, payload: Payload) -> Answer {
    let Token { token } = read(&hub, &request, payload).await?;
    let account = hub.world.store().account(&token).await?;
    let linked = hub.settings.providers.iter().filter(|(_, provider)| account.issuers.contains(&provider.issuer));
    let profile = Profile {
        guest: account.is_guest(),
        password: account.password.is_some(),
        providers: linked.map(|(name, _)| name.clone()).collect(),
        name: account.character.name,
    };
    Ok(HttpResponse::Ok().insert_header((header::CACHE_CONTROL, "no-store")).json(profile))
}

pub async fn claim(hub: Data<Hub>, request: HttpRequest, payload: Payload) -> Answer {
    let Claim { token, password } = read(&hub, &request, payload).await?;
    hub.world.store().claim(&token, &password).await?;
    signed_in(&hub, token)
}

pub async fn password(hub: Data<Hub>, request: HttpRequest, payload: Payload) -> Answer {
    let NewPassword { token, old, new } = read(&hub, &request, payload).await?;
    let store = hub.world.store().clone();
    // In a task of its own, so that the other sockets close even if this client hangs up.
    let changing = actix_web::rt::spawn(async move { store.change_password(&token, &old, &new).await });
    signed_in(&hub, changing.await.map_err(|_| Failure::internal())??)
}

pub async fn logout(hub: Data<Hub>, request: HttpRequest, payload: Payload) -> Answer {
    let Token { token } = read(&hub, &request, payload).await?;
    hub.world.store().logout(&token).await?;
    Ok(HttpResponse::NoContent().finish())
}

pub async fn oidc(hub: Data<Hub>, request: HttpRequest, payload: Payload) -> Answer {
    let IdToken { provider, id_token, nonce, name, token } = read(&hub, &request, payload).await?;
    let first_time = match (&name, &token) {
        (Some(_), Some(_)) => return Err(Failure::bad_request("Give `name` or `token`, and not both.")),
        (Some(name), None) => FirstTime::Name(name),
        (None, Some(token)) => FirstTime::Token(token),
        (None, None) => FirstTime::Refuse,
    };
    let unknown = || format!("This server has no such `provider`{}", suggest(&provider, hub.providers.keys()));
    let provider = hub.providers.get(&provider).ok_or_else(|| Failure::bad_request(unknown()))?;
    let identity = provider.verify(&id_token, nonce.as_deref()).await?;
    signed_in(&hub, hub.world.store().login_as(identity, first_time).await?)
}
