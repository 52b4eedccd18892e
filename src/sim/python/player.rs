//! What a test's player can do and knows, as its client.

use super::{Tester, tile_of};
use crate::{
    model::{Id, Map, Millis, ServerMessage, Tile, Value},
    script::python::{Arguments, Data, Raise},
};

pub const METHODS: [&str; 8] = ["act", "answer", "approach", "decline", "interact", "leave", "sees", "walk"];

/// A walk that a script keeps renewing is given up after this long.
const LONGEST_WALK: Millis = 3_600_000;

impl Tester<'_> {
    pub(super) fn client_attribute(&mut self, id: Id, name: &str) -> Option<Data> {
        match name {
            "asked" => {
                self.forget_expired(id);
                let question = self.sim.seats.get(&id)?.picture.lock().questions.first().cloned();
                let fields = question.map(|question| {
                    let (action, args) = (Data::Text(question.action), Data::from(&Value::from(question.args)));
                    let fields = [("action", action), ("args", args), ("from", self.handle(question.from))];
                    Data::Dict(fields.map(|(name, value)| (name.into(), value)).into())
                });
                Some(fields.into())
            }
            "value" => Some((&self.sim.seats.get(&id)?.picture.lock().value()).into()),
            "panels" => {
                let (messages, mut open) = (self.sim.seats.get(&id)?.picture.lock().clone(), Map::new());
                for message in &messages.messages {
                    match message {
                        ServerMessage::Panel { name, body: Value::Null, .. } => drop(open.remove(name)),
                        ServerMessage::Panel { name, from, title, body } => {
                            open.insert(
                                name.clone(),
                                serde_json::json!({ "from": from, "title": title, "body": body }),
                            );
                        }
                        _ => {}
                    }
                }
                Some((&Value::from(open)).into())
            }
            "sounds" => {
                let picture = self.sim.seats.get(&id)?.picture.lock();
                let name = |it: &ServerMessage| {
                    if let ServerMessage::Sound { name, .. } = it { Some(Data::Text(name.clone())) } else { None }
                };
                Some(Data::List(picture.messages.iter().filter_map(name).collect()))
            }
            "heard" => {
                let picture = self.sim.seats.get(&id)?.picture.lock();
                let chat = picture.messages.iter().filter_map(|message| match message {
                    ServerMessage::Chat { text, .. } => Some(text.as_str().into()),
                    _ => None,
                });
                Some(Data::List(chat.collect()))
            }
            _ => None,
        }
    }

    /// The server does not tell a client when it stops waiting, which it does oldest first.
    fn forget_expired(&self, id: Id) {
        let waits = self.sim.inspect(id).map(|found| found.waiting).unwrap_or_default();
        let open = waits.iter().filter(|wait| wait.what.starts_with("its client's answer")).count();
        if let Some(seat) = self.sim.seats.get(&id) {
            let mut picture = seat.picture.lock();
            let questions = &mut std::sync::Arc::make_mut(&mut picture).questions;
            questions.drain(..questions.len().saturating_sub(open));
        }
    }

    pub(super) fn player_method(&mut self, id: Id, call: &mut Arguments) -> Result<Data, Raise> {
        if !self.sim.is_joined(id) {
            return Err(Raise::Runtime(format!(
                "{}() is for a player who is joined, which {id} is not",
                call.function
            )));
        }
        Ok(match call.function.as_str() {
            "act" => {
                let action = call.text("action")?;
                Data::Text(self.act(id, action, call.rest(Data::into_json)?))
            }
            "interact" => {
                let (target, name) = (call.id("target")?, call.text("name")?);
                let req = self.sim.begin_interaction(id, target, &name, call.rest(Data::into_json)?.into());
                Data::Text(self.word(id, req))
            }
            "sees" => Data::Bool(self.sim.seen_by(id).sees(call.id("entity")?)),
            "walk" => Data::Bool(self.walk(id, call.tile()?)?.unwrap_or(false)),
            "approach" => Data::Bool(self.approach(id, call.id("target")?)?),
            "leave" => {
                self.sim.leave(id);
                Data::None
            }
            name => {
                let value = (name == "answer").then(|| call.take("value").unwrap_or(Data::Bool(true)).into_json());
                let value = value.transpose().map_err(|why| format!("an answer {why}"))?;
                self.forget_expired(id);
                self.sim.respond(id, value).ok_or_else(|| Raise::Runtime("the player has no open question".into()))?;
                Data::None
            }
        })
    }

    fn act(&mut self, id: Id, action: String, args: Map) -> String {
        let req = self.sim.begin_action(id, &action, args.into());
        self.word(id, req)
    }

    /// A request that waits for another player or a held commit is `"pending"`.
    fn word(&mut self, id: Id, req: u64) -> String {
        match self.sim.answer_to(id, req) {
            Some(Ok(())) => "accepted".into(),
            Some(Err(refusal)) => {
                if self.expects_faults && refusal.reason == "script_error" {
                    self.printed.extend(self.sim.faults());
                }
                refusal.reason.into()
            }
            None => "pending".into(),
        }
    }

    /// Whether it arrived, or `None` if it could not set out.
    fn walk(&mut self, id: Id, goal: Tile) -> Result<Option<bool>, Raise> {
        let (zone, began) = (self.inspect(id)?.entity.zone, self.sim.now());
        let args = Map::from_iter([("x".into(), goal.x.into()), ("y".into(), goal.y.into())]);
        if self.act(id, "walk".into(), args) != "accepted" {
            return Ok(None);
        }
        loop {
            let found = self.inspect(id)?;
            match found.waiting.iter().find(|wait| &*wait.behavior == "move").and_then(|wait| wait.until) {
                Some(until) if until < began + LONGEST_WALK => self.sim.pass(until.saturating_sub(found.now).max(1)),
                _ => return Ok(Some(found.entity.zone == zone && tile_of(&found.entity) == goal)),
            }
        }
    }

    /// Makes for the nearest side that can be reached. From a side, no corner can be in the way.
    fn approach(&mut self, id: Id, target: Id) -> Result<bool, Raise> {
        let (walker, target) = (self.inspect(id)?.entity, self.inspect(target)?.entity);
        let (content, here, there) = (self.sim.world().content(), tile_of(&walker), tile_of(&target));
        let Some(zone) = content.zone(&walker.zone).filter(|_| walker.zone == target.zone) else {
            return Ok(false);
        };
        let mut sides = [(0, 0), (0, 1), (-1, 0), (1, 0), (0, -1)].map(|(dx, dy)| there.offset(dx, dy));
        sides.sort_by_key(|side| side.x.abs_diff(here.x) + side.y.abs_diff(here.y));
        for side in sides.into_iter().filter(|side| zone.terrain.in_reach(*side, there, |_| false)) {
            if let Some(arrived) = self.walk(id, side)? {
                return Ok(arrived);
            }
        }
        Ok(false)
    }
}
