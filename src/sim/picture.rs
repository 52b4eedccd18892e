//! A client in the simulator, which mirrors what it is told and holds the server to its promises.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use parking_lot::Mutex;
use serde_json::json;

use crate::model::{Facing, Id, Map, Name, Notice, Refusal, ServerMessage, Sink, Tile, Value};

#[derive(Clone, Debug, PartialEq)]
pub struct Mirrored {
    pub template: Name,
    pub tile: Tile,
    pub state: Map,
}

/// One of the server's questions.
#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    pub req: u64,
    pub from: Id,
    pub action: String,
    pub args: Map,
}

/// All that one client has been told.
#[derive(Clone, Debug, Default)]
pub struct Picture {
    pub(crate) zone: Option<Name>,
    pub(crate) entities: BTreeMap<Id, Mirrored>,
    pub(crate) messages: Vec<ServerMessage>,
    pub(crate) answers: BTreeMap<u64, Result<(), Refusal>>,
    /// Those that it has not answered, oldest first.
    pub(crate) questions: Vec<Question>,
    /// The reason of the error that closed it.
    pub(crate) closed: Option<String>,
    /// Each message that broke the protocol's order.
    pub(crate) breaches: Vec<String>,
    global_templates: BTreeSet<String>,
}

impl Picture {
    /// Whether the entity is in view.
    pub fn sees(&self, id: Id) -> bool {
        self.entities.contains_key(&id)
    }

    /// The entity's `state` as this client has it, or null if it is not in view.
    pub fn state(&self, id: Id) -> Value {
        self.entities.get(&id).map_or(Value::Null, |entity| entity.state.clone().into())
    }

    /// The states that the entity was shown to enter, in order.
    pub fn states(&self, id: Id) -> Vec<String> {
        self.heard("state_change", id).iter().filter_map(|change| change["state"].as_str().map(str::to_owned)).collect()
    }

    /// The messages of one `type` about an entity, in order, as the socket would carry them.
    pub fn heard(&self, kind: &str, id: Id) -> Vec<Value> {
        let about = self.messages.iter().filter(|message| message.about() == Some(id));
        about.map(|message| json!(message)).filter(|message| message["type"] == kind).collect()
    }

    /// The `value` of the last `accepted`, or null if it had none.
    pub fn value(&self) -> Value {
        let last = self.messages.iter().rfind(|message| matches!(message, ServerMessage::Accepted { .. }));
        last.map_or(Value::Null, |accepted| json!(accepted)["value"].take())
    }

    fn apply(&mut self, message: &ServerMessage) -> Result<(), &'static str> {
        match message {
            ServerMessage::Content(content) => {
                let globals = content.templates.iter().filter(|(_, template)| template["global"] == true);
                self.global_templates = globals.map(|(name, _)| name.clone()).collect();
            }
            ServerMessage::Zone { name, .. } => {
                self.zone = Some(name.clone());
                self.entities.retain(|_, entity| self.global_templates.contains(&*entity.template));
            }
            ServerMessage::Spawn { id, template, x, y, state }
            | ServerMessage::Appear { id, template, x, y, state } => {
                let entity = Mirrored { template: template.clone(), tile: Tile::new(*x, *y), state: state.clone() };
                return self.entities.insert(*id, entity).map_or(Ok(()), |_| Err("introduced twice"));
            }
            ServerMessage::Disappear { id } | ServerMessage::Despawn { id } => {
                return self.entities.remove(id).map(drop).ok_or("not in view");
            }
            ServerMessage::ActionRequested { req, action, args, from, .. } => {
                self.questions.push(Question { req: *req, from: *from, action: action.clone(), args: args.clone() });
            }
            ServerMessage::Withdrawn { req, .. } => self.questions.retain(|question| question.req != *req),
            ServerMessage::Accepted { req, .. } => return self.answer(req, Ok(())),
            ServerMessage::Refused { req, refusal } => return self.answer(req, Err(refusal.clone())),
            ServerMessage::Error { refusal, .. } => self.closed = Some(refusal.reason.to_string()),
            _ => {
                let entity = message.about().map(|id| self.entities.get_mut(&id).ok_or("not in view")).transpose()?;
                return entity.map_or(Ok(()), |entity| entity.apply(message));
            }
        }
        Ok(())
    }

    fn answer(&mut self, req: &Value, outcome: Result<(), Refusal>) -> Result<(), &'static str> {
        self.answers.insert(req.as_u64().ok_or("not a request")?, outcome).map_or(Ok(()), |_| Err("answered twice"))
    }
}

impl Mirrored {
    fn apply(&mut self, message: &ServerMessage) -> Result<(), &'static str> {
        let mut put = |entry: &str, key: &str, value: Value| {
            let entry = self.state.get_mut(entry).and_then(Value::as_object_mut).ok_or("no such entry")?;
            entry.insert(key.into(), value);
            Ok(())
        };
        match message {
            ServerMessage::Move { x, y, ms, .. } => {
                let from = std::mem::replace(&mut self.tile, Tile::new(*x, *y));
                match ms {
                    0 => Ok(()),
                    _ if from.distance(self.tile) != 1 => Err("not one step"),
                    _ => put("move", "facing", json!(Facing::towards(from, self.tile))),
                }
            }
            ServerMessage::StateChange { behavior, state, .. } => put(behavior, "state", json!(state)),
            ServerMessage::HealthLoss { current, .. } => put("health", "current", json!(current)),
            ServerMessage::Update { state, removed, .. } => {
                self.state.extend(state.clone());
                self.state.retain(|name, _| !removed.iter().any(|gone| **gone == **name));
                Ok(())
            }
            _ => Ok(()),
        }
    }
}

/// Copied on write, so that a test can hold an old picture while the world goes on.
impl Sink for Mutex<Arc<Picture>> {
    fn deliver(&self, Notice { message, .. }: &Notice) {
        let mut picture = self.lock();
        if picture.closed.is_none() {
            let picture = Arc::make_mut(&mut picture);
            if let Err(breach) = picture.apply(message) {
                picture.breaches.push(format!("{breach}: {message:?}"));
            }
            picture.messages.push(message.clone());
        }
    }
}
