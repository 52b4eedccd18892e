//! What stands before every admin route: whose token it is, whether their role allows the call, and the log of it.

use std::{future::ready, time::Instant};

use actix_web::{
    FromRequest, HttpMessage, HttpRequest, HttpResponse,
    body::BoxBody,
    dev::{Payload, ServiceRequest, ServiceResponse},
    http::{StatusCode, header},
    middleware::Next,
    web::Data,
};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::{
    failure::{Answer, Failure},
    input,
};
use crate::{
    model::{Id, Power, Role, StaffEntry, StaffMember},
    net::{Hub, addresses::Attempt},
};

/// An address that keeps guessing is refused even the right token, or the limit would hide nothing.
pub async fn identify(hub: &Hub, request: &HttpRequest) -> Result<StaffMember, Failure> {
    let refuse = |message| Failure::new(StatusCode::UNAUTHORIZED, "bad_token", message);
    let credentials =
        request.headers().get(header::AUTHORIZATION).and_then(|value| value.as_bytes().split_at_checked(7));
    let Some((_, given)) = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case(b"bearer ")) else {
        return Err(refuse("This needs the header `Authorization: Bearer ADMIN_TOKEN`."));
    };
    let (given, address) = (given.trim_ascii(), input::client_address(hub, request));
    let spend = |wrong| {
        let attempt = hub.addresses.attempt(address, Attempt::WrongAdminToken, wrong, Instant::now());
        attempt.map_err(|wait| Failure::too_many("wrong admin tokens", wait))
    };
    spend(0)?;
    // Digests are all one length, so the time tells nothing of the token's length either.
    let matches = |token: &String| Sha256::digest(token).ct_eq(&Sha256::digest(given)).into();
    if hub.settings.admin_token.as_ref().is_some_and(matches) {
        return Ok(StaffMember::first_owner());
    }
    match hub.world.store().staff_member(&String::from_utf8_lossy(given)).await? {
        Some(member) => Ok(member),
        None => spend(1).and(Err(refuse("That is not the admin token."))),
    }
}

/// Who is calling an admin route.
pub struct Caller(pub StaffMember);

impl FromRequest for Caller {
    type Error = Failure;
    type Future = std::future::Ready<Result<Self, Failure>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        ready(request.extensions().get().cloned().map(Self).ok_or_else(Failure::internal))
    }
}

impl Caller {
    pub fn require(&self, power: Power) -> Result<(), Failure> {
        if self.0.role.may(power) {
            return Ok(());
        }
        let able: Vec<_> = Role::ALL.into_iter().filter(|role| role.may(power)).map(Role::name).collect();
        let message = format!("That needs the role {}, and yours is {}.", able.join(" or "), self.0.role.name());
        Err(Failure::new(StatusCode::FORBIDDEN, "not_allowed", message))
    }
}

/// What a handler tells the staff log. Without one, a change is logged with its path.
pub enum Logged {
    Entity(Id, String),
    Account(Id, String),
    Other(String, String),
    NoChange,
}

impl Logged {
    pub fn on(self, mut response: HttpResponse) -> HttpResponse {
        response.extensions_mut().insert(self);
        response
    }

    pub fn done(self) -> Answer {
        Ok(self.on(HttpResponse::NoContent().finish()))
    }
}

/// Runs a route for a caller who has `power`, and logs it as `action` if it changed anything.
pub async fn guard(
    (power, action): (Power, &'static str),
    hub: Data<Hub>,
    caller: Caller,
    request: ServiceRequest,
    next: Next<BoxBody>,
) -> actix_web::Result<ServiceResponse> {
    if let Err(failure) = caller.require(power) {
        return Ok(request.error_response(failure));
    }
    if request.method().is_safe() {
        return next.call(request).await;
    }
    // In a task of its own, so that a caller who hangs up leaves nothing half done, and nothing out of the log.
    let changing = actix_web::rt::spawn(async move {
        let mut response = next.call(request).await?;
        let logged = response.response_mut().extensions_mut().remove();
        let (target, id, detail) = match logged {
            _ if !response.status().is_success() => return Ok(response),
            Some(Logged::NoChange) => return Ok(response),
            Some(Logged::Entity(id, detail)) => (id.to_string(), Some(id), detail),
            Some(Logged::Account(id, detail)) => (String::new(), Some(id), detail),
            Some(Logged::Other(target, detail)) => (target, None, detail),
            None => (response.request().path().into(), None, String::new()),
        };
        hub.world.log_staff(StaffEntry {
            at: hub.world.now(),
            by: caller.0.name,
            action: action.into(),
            target,
            id,
            detail,
        });
        // Their changes are durable when they answer, so the entry is too. If that fails, it goes on waiting.
        if matches!(power, Power::Moderate | Power::Own) {
            let _ = hub.world.store().flush().await;
        }
        Ok(response)
    });
    changing.await.map_err(|_| Failure::internal())?
}
