//! What a game client's messages mean.

use std::{sync::Arc, time::Instant};

use actix_http::ws::CloseCode;
use futures_util::{FutureExt, future::LocalBoxFuture};

use super::{
    bucket::Bucket,
    parse,
    socket::{Conversation, Heard},
    version::is_outdated,
};
use crate::{
    model::{ClientMessage, PROTOCOL, Refusal, ServerMessage, Sink, Value},
    net::{Hub, outbox::Outbox},
    store::TokenWatch,
    world::Visit,
};

pub struct Player {
    hub: Arc<Hub>,
    outbox: Arc<Outbox>,
    bucket: Bucket,
    visit: Option<Visit>,
    token: Option<TokenWatch>,
}

/// What a wait ends with.
pub enum Outcome {
    /// The client is now in the world, or is not.
    Visit(Option<Visit>),
    /// A request that was held back while too many were in flight.
    Request(Box<ClientMessage>),
}

type Wait = Option<LocalBoxFuture<'static, Outcome>>;

impl Conversation for Player {
    type Outcome = Outcome;

    fn hear(&mut self, heard: Heard) -> Wait {
        let text = match heard {
            Heard::Text(text) => text,
            Heard::Binary(bytes) => {
                let req = str::from_utf8(bytes).map_or(Value::Null, parse::salvage_req);
                self.refuse_nonsense(req, "Send JSON in text frames, not binary ones.".into());
                return None;
            }
        };
        match parse::message(text) {
            Err(why) => self.refuse_nonsense(parse::salvage_req(text), why),
            Ok(ClientMessage::Bye) => return Some(self.leave()),
            Ok(ClientMessage::Hello { .. }) if self.visit.is_some() => {
                self.refuse_nonsense(parse::salvage_req(text), "This socket has said `hello` already.".into());
            }
            Ok(ClientMessage::Hello { protocol, token, version, content }) => {
                return self.greet(protocol, token, version, content);
            }
            Ok(_) if self.visit.is_none() => {
                self.refuse_nonsense(parse::salvage_req(text), "Say `hello` first.".into())
            }
            Ok(message) => return self.pass_on(message),
        }
        None
    }

    fn resume(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Visit(visit) => self.visit = visit,
            Outcome::Request(request) => {
                if let Some(req) = parse::request_of(&request).filter(|req| !self.outbox.expect_answer(req)) {
                    let refusal =
                        Refusal::new("rate_limited", "Too many requests are still waiting for their answers.");
                    return self.outbox.refuse(req.clone(), refusal);
                }
                self.send(*request);
            }
        }
    }

    fn may_ping(&mut self) -> bool {
        self.take_token()
    }

    fn hello_is_due(&mut self) {
        if self.visit.is_none() {
            self.outbox.deliver(&ServerMessage::error("too_slow", "No `hello` came in time.").into());
        }
    }
}

impl Player {
    pub fn new(hub: Arc<Hub>, outbox: Arc<Outbox>) -> Self {
        let bucket = Bucket::new(hub.settings.limits.requests_per_second, Instant::now());
        Self { hub, outbox, bucket, visit: None, token: None }
    }

    fn take_token(&mut self) -> bool {
        let allowed = self.bucket.take(Instant::now());
        self.hub.meters.rate_limited.add((!allowed).into());
        allowed
    }

    fn refuse_nonsense(&mut self, req: Value, why: String) {
        let refusal = if self.take_token() { Refusal::bad_request(why) } else { Refusal::word("rate_limited") };
        self.outbox.refuse(req, refusal);
    }

    fn pass_on(&mut self, message: ClientMessage) -> Wait {
        match parse::request_of(&message) {
            Some(req) if !self.take_token() => self.outbox.refuse(req.clone(), Refusal::word("rate_limited")),
            Some(req) if !self.outbox.expect_answer(req) => {
                let outbox = self.outbox.clone();
                return Some(Box::pin(async move {
                    outbox.wait_for_room().await;
                    Outcome::Request(message.into())
                }));
            }
            // An answer's `req` is one of the server's, so a refusal of it would be mistaken for another request's.
            None if !self.outbox.take_question() && !self.take_token() => {}
            _ => self.send(message),
        }
        None
    }

    fn send(&self, message: ClientMessage) {
        self.hub.meters.requests.add(parse::request_of(&message).is_some().into());
        if let Some(visit) = &self.visit {
            visit.send(message);
        }
    }

    fn greet(&mut self, protocol: u32, token: String, version: Option<String>, cached: Option<String>) -> Wait {
        let (hub, outbox) = (self.hub.clone(), self.outbox.clone());
        if let Some(why) = self.outdated(protocol, version.as_deref()) {
            let (refusal, update_url) = (Refusal::new("outdated", why), hub.world.content().update_url.clone());
            outbox.deliver(&ServerMessage::Error { refusal, update_url }.into());
            return None;
        }
        let sink = outbox.clone();
        let on_end =
            move || sink.deliver(&ServerMessage::error("bad_token", "This sign-in has ended; sign in again.").into());
        // What cannot be a token is refused below.
        self.token = hub.world.store().watch_token(&token, on_end).ok();
        let joining = async move {
            let join = async {
                let character = hub.world.store().character(&token).await?;
                hub.world.join(character, outbox.clone(), cached.as_deref()).await
            };
            let fail = |refusal| outbox.deliver(&ServerMessage::Error { refusal, update_url: None }.into());
            join.await.map_err(fail).ok()
        };
        Some(see_through(joining))
    }

    fn outdated(&self, protocol: u32, version: Option<&str>) -> Option<String> {
        if protocol != PROTOCOL {
            return Some(format!("This server speaks protocol {PROTOCOL}, not {protocol}."));
        }
        let content = self.hub.world.content();
        let minimum = content.min_version.as_ref()?;
        is_outdated(version?, minimum)
            .then(|| format!("This world needs version {minimum} of the game, or a later one."))
    }

    fn leave(&mut self) -> LocalBoxFuture<'static, Outcome> {
        let (visit, outbox) = (self.visit.take(), self.outbox.clone());
        see_through(async move {
            if let Some(visit) = visit {
                visit.leave().await;
            }
            outbox.close(Some(CloseCode::Normal));
            None
        })
    }
}

/// In a task of its own, so that a socket that breaks meanwhile does not leave a player half in the world.
fn see_through(work: impl Future<Output = Option<Visit>> + 'static) -> LocalBoxFuture<'static, Outcome> {
    actix_web::rt::spawn(work).map(|visit| Outcome::Visit(visit.unwrap_or_default())).boxed_local()
}
