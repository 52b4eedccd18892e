//! What a player asks of an entity, and the one answer that it gets.

use std::sync::{Arc, Weak};

use serde::de::DeserializeOwned;

use super::{Blueprint, Spec, Turn, Verdict, property_value};
use crate::{
    items::Ledger,
    model::{
        BAG, Definitions, EQUIPPED, Goods, Id, IncidentKind, Map, Refusal, ServerMessage, Sink, Tile, Value, Values,
    },
    space::{Seen, View},
};

/// An action that a player asks of its own entity, or an interaction that it asks of another.
pub struct Request {
    pub(crate) name: String,
    pub(crate) args: Map,
    pub(crate) asker: Option<Asker>,
}

impl Request {
    /// The name of the action or interaction.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether this is the entity's own player asking for the action `name`.
    pub fn is_action(&self, name: &str) -> bool {
        self.asker.is_none() && self.name == name
    }

    /// Who asks, if this is the interaction `name`.
    pub fn interaction(&self, name: &str) -> Option<&Asker> {
        self.asker.as_ref().filter(|_| self.name == name)
    }

    /// The arguments as a `T`, or a `bad_request` that names the one that does not fit.
    pub fn args<T: DeserializeOwned>(&self) -> Result<T, Refusal> {
        serde_path_to_error::deserialize(&self.args).or_else(|error| {
            let again = T::deserialize(with_whole_numbers(self.args.clone().into()));
            again.map_err(|_| Refusal::bad_request(format!("args: {error}")))
        })
    }

    pub(crate) fn raw_args(&self) -> &Map {
        &self.args
    }
}

/// Some engines, Godot among them, read every JSON number as a float and so send `5.0` back for `5`.
fn with_whole_numbers(value: Value) -> Value {
    const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    match value {
        Value::Object(map) => map.into_iter().map(|(key, item)| (key, with_whole_numbers(item))).collect(),
        _ => value.as_f64().filter(|n| n.fract() == 0.0 && n.abs() < EXACT).map_or(value, |n| (n as i64).into()),
    }
}

/// The player who asks, as it was when it asked.
#[derive(Clone)]
pub struct Asker {
    seen: Seen,
    blueprint: Arc<Blueprint>,
    private: View,
    properties: Option<Arc<Values>>,
    specs: Vec<Arc<Spec>>,
    pub(crate) ledger: Arc<Ledger>,
}

impl Asker {
    /// Its entity.
    pub fn id(&self) -> Id {
        self.seen.id
    }

    /// Where it stood.
    pub fn tile(&self) -> Tile {
        self.seen.tile
    }

    /// How many of an item its bag holds.
    pub fn count(&self, item: &str) -> u64 {
        self.ledger.count(BAG, item)
    }

    /// The names of the items that it has equipped.
    pub fn equipped(&self) -> impl Iterator<Item = &str> {
        self.ledger.items(EQUIPPED).map(|item| &**item)
    }

    /// A behavior's entry in its `state`, private ones too.
    pub fn state(&self, behavior: &str) -> Option<&Value> {
        self.private.get(behavior).or_else(|| self.seen.view.get(behavior))
    }

    /// A property's value, whoever may be told it.
    pub fn property(&self, name: &str) -> Option<&Value> {
        property_value(&self.blueprint, self.properties.as_deref(), name)
    }

    /// The value in effect of one of its numeric settings.
    pub(crate) fn stat(&self, path: &str) -> Option<f64> {
        let (behavior, key) = path.split_once('.')?;
        self.specs.iter().find(|spec| &*spec.name == behavior)?.stat(key)?.as_f64()
    }

    /// Whether its bag could give up `outgoing` and take `incoming`.
    pub(crate) fn check_bag(&self, outgoing: &Goods, incoming: &Goods, world: &Definitions) -> Result<(), Refusal> {
        self.ledger.check_bag(outgoing, incoming, world)
    }

    pub(crate) fn seen(&self) -> &Seen {
        &self.seen
    }
}

/// The answer that a request is owed. Dropped unused, it refuses with `no_such_target`, or with
/// `unavailable` if it never reached the player's own entity.
pub struct Reply {
    /// Shared, so that the player's entity can tell whether it is still owed.
    pub(crate) req: Arc<Value>,
    pub(crate) player: Option<Id>,
    value: Option<Box<Value>>,
    sink: Arc<dyn Sink>,
    outcome: Option<Result<(), Refusal>>,
}

impl Reply {
    pub(crate) fn new(req: Value, sink: Arc<dyn Sink>) -> Self {
        Self { req: Arc::new(req), player: None, value: None, sink, outcome: None }
    }

    /// Hands the debt on to whoever takes the `req`. Nothing is sent from here.
    pub(crate) fn into_req(mut self) -> Value {
        struct Nowhere;
        impl Sink for Nowhere {
            fn deliver(&self, _: &crate::model::Notice) {}
        }
        self.sink = Arc::new(Nowhere);
        Value::clone(&self.req)
    }

    /// Gives its `accepted` a value.
    pub fn set_value(&mut self, value: impl Into<Value>) {
        self.value = Some(Box::new(value.into()));
    }

    pub(crate) fn send(mut self, outcome: Result<(), Refusal>) {
        self.outcome = Some(outcome);
    }
}

impl Drop for Reply {
    fn drop(&mut self) {
        let req = Value::clone(&self.req);
        let unanswered = if std::thread::panicking() {
            "script_error"
        } else if self.player.is_some() {
            "no_such_target"
        } else {
            "unavailable"
        };
        let message = match self.outcome.take().unwrap_or_else(|| Err(Refusal::word(unanswered))) {
            Ok(()) => ServerMessage::Accepted { req, value: self.value.take() },
            Err(refusal) => ServerMessage::Refused { req, refusal },
        };
        self.sink.deliver(&message.into());
    }
}

impl Turn<'_> {
    /// This entity as the one who asks.
    pub fn stamp(&self) -> Asker {
        let entity = &*self.entity;
        Asker {
            seen: entity.seen(),
            blueprint: entity.blueprint.clone(),
            private: entity.extras.as_ref().map(|extras| extras.private.clone()).unwrap_or_default(),
            properties: entity.properties.clone(),
            specs: entity.slots.iter().map(|slot| slot.spec.clone()).collect(),
            ledger: entity.extras.as_ref().and_then(|extras| extras.ledger.clone()).unwrap_or_default(),
        }
    }

    /// Every behavior validates, and then those that agreed perform.
    pub fn consider(&mut self, request: &Request, reply: Reply) {
        self.reply = Some(reply);
        let outcome = self.validate_and_perform(request);
        if let Some(reply) = self.reply.take() {
            self.answer(reply, &request.name, outcome);
        }
    }

    fn validate_and_perform(&mut self, request: &Request) -> Result<(), Refusal> {
        if self.entity.is_leaving() {
            return Err(Refusal::word(if request.asker.is_some() { "no_such_target" } else { "unavailable" }));
        }
        let failed = || Refusal::word("script_error");
        let unusable = self.prepare_use(request);
        let mut willing = Vec::new();
        for slot in 0..self.entity.slots.len() {
            match self.call(slot, |behavior, at| behavior.validate(request, at)) {
                Ok(Some(Verdict::Agree)) => willing.push(slot),
                Ok(Some(Verdict::Refuse(refusal))) => return Err(refusal),
                Ok(_) => {}
                Err(_) => return Err(failed()),
            }
        }
        if willing.is_empty() {
            return Err(unusable.unwrap_or_else(|| Refusal::word("unavailable")));
        }
        willing.into_iter().try_for_each(|slot| {
            self.call(slot, |behavior, at| behavior.perform(request, at)).map_err(|_| failed())?.unwrap_or(Ok(()))
        })
    }

    /// The answer goes out once all that this turn sets off has happened.
    pub fn answer(&mut self, reply: Reply, what: &str, outcome: Result<(), Refusal>) {
        if let Err(refusal) = &outcome {
            let what: String = what.chars().take(64).collect();
            self.note(IncidentKind::Refusal, format!("{what}: {}: {}", refusal.reason, refusal.message), reply.player);
        }
        self.chain().once_saved(move |saved| reply.send(if saved { outcome } else { Err(cannot_save()) }));
    }
}

pub fn cannot_save() -> Refusal {
    Refusal::new("unavailable", "The world cannot be saved just now, so items cannot change hands.")
}

/// The sender has called off a request, or can no longer wait for it. Whoever holds its [`Reply`] may refuse it.
#[derive(Clone)]
pub struct Cancelled {
    pub(crate) req: Weak<Value>,
    pub(crate) refusal: Refusal,
}

impl Cancelled {
    /// The refusal to give, if this is the request.
    pub fn refusal_for(&self, reply: &Reply) -> Option<Refusal> {
        (self.req.as_ptr() == Arc::as_ptr(&reply.req)).then(|| self.refusal.clone())
    }
}
