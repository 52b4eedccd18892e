//! The functions and methods that a script can call.

use super::{
    behavior::Scripted,
    kind::hook_parameters,
    message::{self, Message, Timer, Whereabouts},
    natives::{self, Walk},
    python::{Arguments, Data, Raise, Reply, Target},
    scene::{Power, Scene, changes_nothing, handle},
    task::{Known, Wait},
};
use crate::{
    behaviors::skills::level_of,
    entity::Offer,
    model::{Definitions, Goods, Id, Item, Map, Millis, Refusal, Value, check_size},
};

/// For one script on one entity.
pub const MAX_WAITING: usize = 1000;
pub const MAX_TIMERS: usize = 1000;

/// How many messages, timers, spawns and requests one script on one entity may set off in a second of the
/// world's clock. It ends a storm that lets time pass, which the kernel's limit on a chain cannot see.
/// Unoptimised tests would take a minute to reach the real figure.
pub const MAX_EFFECTS_A_SECOND: u32 = if cfg!(test) { 2500 } else { 20_000 };

/// What a `say` or a `walk` counts as: one reaches everyone near, and the other searches the map.
const HEAVY_EFFECT: u32 = 20;

pub const MAX_TEXT_BYTES: usize = 4096;

/// A loop of walks that go nowhere, as at a shut door, pauses for this long each time round.
const STANDING_MS: Millis = 250;

type Answer = Result<Reply<Wait>, Raise>;

const NOTHING: Answer = Ok(Reply::Now(Data::None));

impl From<Refusal> for Raise {
    fn from(refusal: Refusal) -> Self {
        let message = refusal.message.into_owned();
        if refusal.reason == "script_error" { Self::Fatal(message) } else { Self::Value(message) }
    }
}

impl Scene<'_, '_, '_> {
    pub fn function(&mut self, call: &mut Arguments) -> Answer {
        let value = match call.function.as_str() {
            "now" => Data::Int(self.cx.now() as i64),
            "random_int" => {
                let (low, high) = call.bounds()?.into_inner();
                Data::Int(self.cx.random(low, high))
            }
            "entity" => {
                let id = match call.required("id")? {
                    Data::Entity { id, .. } => Some(id),
                    Data::Text(text) => text.parse().ok(),
                    Data::None => None,
                    other => return Err(call.wrong("id", "a string", &other)),
                };
                id.and_then(|id| self.cx.look(id)).as_ref().map(handle).into()
            }
            "find" => self.cx.find(&call.text("name")?).as_ref().map(handle).into(),
            "sleep" | "wait_for" | "ask" | "exchange" => return self.wait(call),
            _ => return self.request(call),
        };
        call.finish().map(|()| Reply::Now(value))
    }

    pub fn method(&mut self, id: Id, call: &mut Arguments) -> Answer {
        let own = id == self.cx.id();
        let value = match call.function.as_str() {
            "distance_to" => self.distance(id, call.id("other")?),
            "count" | "equipped" | "level" => self.belongings(id, call)?,
            "nearby" if own => {
                let range = u32::try_from(call.count("range")?).unwrap_or(u32::MAX);
                let template = call.maybe("template", Arguments::text)?;
                template.iter().try_for_each(|template| self.cx.definitions().check_kind(template))?;
                Data::List(self.cx.nearby(range, template.as_deref()).iter().map(handle).collect())
            }
            "walk" if own => return self.wait(call),
            "after" | "interrupt" | "say" | "despawn" if own => return self.act(call),
            name => {
                return Err(match super::python::Host::get(self, &Target::Entity(id), name)? {
                    Data::Method(..) => Raise::Attribute(format!("only `self` can {name}(); `send` others a message")),
                    value => Raise::Type(format!("`{name}` is {}, which cannot be called", value.describe())),
                });
            }
        };
        call.finish().map(|()| Reply::Now(value))
    }

    /// One that has left is infinitely far, so that a check of distance after a wait is also one of presence.
    fn distance(&self, one: Id, other: Id) -> Data {
        let tile = |id| match self.known {
            Some(Known::Asker(_)) => self.cx.look(id).map(|seen| seen.tile()),
            _ => self.place(id).ok().filter(|(zone, _)| zone == self.cx.zone()).map(|(_, tile)| tile),
        };
        tile(one)
            .zip(tile(other))
            .map_or(Data::Float(f64::INFINITY), |(one, other)| Data::Int(one.distance(other).into()))
    }

    fn belongings(&mut self, id: Id, call: &mut Arguments) -> Result<Data, Raise> {
        let asker = match self.asker(id) {
            _ if id == self.cx.id() => &self.cx.as_asker(),
            Some(asker) => asker,
            None => {
                let why = "is private: it is known only for `self`, and for the player who asked";
                return Err(Raise::Runtime(format!("{}() {why}", call.function)));
            }
        };
        let world = self.cx.definitions();
        if call.function == "level" {
            return Ok(Data::Int(level_of(asker, &call.text("skill")?) as i64));
        }
        let item = call.text("item")?;
        if call.function == "count" {
            return Ok(Data::Int(world.item(&item).map(|_| asker.count(&item))? as i64));
        }
        Ok(Data::Bool(holds(asker.equipped(), &item, world)?))
    }

    /// The script's state, for a call that changes something and counts as `effects`.
    fn spend(&mut self, call: &Arguments, effects: u32) -> Result<&mut Scripted, Raise> {
        let (Power::Full(state) | Power::Last(state)) = &mut self.power else {
            return Err(changes_nothing(&format!("call {}()", call.function)));
        };
        let second = self.cx.now() / 1000;
        state.spent = (second, effects.saturating_add(if state.spent.0 == second { state.spent.1 } else { 0 }));
        if effects > 0 && state.spent.1 > MAX_EFFECTS_A_SECOND {
            return Err(Raise::Fatal(format!("set off more than {MAX_EFFECTS_A_SECOND} things in one second")));
        }
        Ok(state)
    }

    /// What the entity does to itself.
    fn act(&mut self, call: &mut Arguments) -> Answer {
        let now = self.cx.now();
        match call.function.as_str() {
            "after" => {
                let at = now + call.millis("ms")?.max(1);
                let (name, args) = message_of(call)?;
                let timers = &mut self.spend(call, 1)?.timers;
                if timers.len() >= MAX_TIMERS {
                    return Err(Raise::Fatal(format!("a script may have at most {MAX_TIMERS} timers on one entity")));
                }
                timers.insert(timers.partition_point(|timer| timer.at <= at), Timer { at, name, args });
                self.cx.changed();
            }
            "say" => {
                let text = text_of(call)?;
                self.spend(call, HEAVY_EFFECT)?;
                self.cx.say(text);
            }
            name => {
                call.finish()?;
                self.spend(call, 0)?;
                match &mut self.power {
                    Power::Full(state) | Power::Last(state) if name == "interrupt" => state.end(|_| true, self.cx),
                    _ => self.cx.despawn()?,
                }
            }
        }
        NOTHING
    }

    /// What it asks of another, without waiting.
    fn request(&mut self, call: &mut Arguments) -> Answer {
        self.spend(call, 1)?;
        match call.function.as_str() {
            "send" => {
                let (target, (name, args)) = (call.id("target")?, message_of(call)?);
                self.cx.try_send(target, Message { name, args, sender: Whereabouts::of(self.cx) })?;
            }
            "spawn" => {
                let (template, tile, set) = (call.text("template")?, call.tile()?, call.values("set")?);
                let saved = call.maybe("save", Arguments::flag)?.unwrap_or(true);
                call.finish()?;
                let id = self.cx.spawn_child(&template, tile, &set, saved)?;
                return Ok(Reply::Now(Data::Entity { id, template: template.into() }));
            }
            _ => natives::request(call, self.cx)?,
        }
        NOTHING
    }

    fn wait(&mut self, call: &mut Arguments) -> Answer {
        if matches!(self.power, Power::Last(_)) {
            return Err(Raise::Fatal(format!("`on_stop` cannot wait, so it cannot call {}()", call.function)));
        }
        let effects = match call.function.as_str() {
            // Free, so that a storm in one handler does not end another's loop.
            "sleep" | "wait_for" => 0,
            "walk" => HEAVY_EFFECT,
            _ => 1,
        };
        if self.spend(call, effects)?.sleepers.len() >= MAX_WAITING {
            return Err(Raise::Fatal(format!(
                "a script may have at most {MAX_WAITING} handlers waiting on one entity"
            )));
        }
        let now = self.cx.now();
        let wait = match call.function.as_str() {
            "sleep" => Wait::Sleep(now + call.millis("ms")?.max(1), None),
            "wait_for" => {
                let name = call.text("name")?;
                Wait::Message(name, call.maybe("timeout", Arguments::millis)?.map(|ms| now + ms.max(1)))
            }
            "ask" => {
                let (player, name) = (call.id("player")?, call.text("name")?);
                let args = bounded(&name, call.rest(Data::into_json)?)?;
                Wait::Answer(self.cx.ask(player, name, args)?)
            }
            "exchange" => return self.exchange(call),
            _ => return self.walk(call),
        };
        call.finish().map(|()| Reply::Wait(wait))
    }

    fn walk(&mut self, call: &mut Arguments) -> Answer {
        let (to, now) = (call.tile()?, self.cx.now());
        call.finish()?;
        let arrived = match natives::walk(to, self.cx)? {
            Walk::Begun(ticket) => return Ok(Reply::Wait(Wait::Walk(ticket))),
            Walk::Over { arrived } => arrived,
        };
        let again = std::mem::replace(&mut self.spend(call, 0)?.stood_at, now) == now;
        Ok(if again {
            Reply::Wait(Wait::Sleep(now + STANDING_MS, Some(arrived)))
        } else {
            Reply::Now(Data::Bool(arrived))
        })
    }

    fn exchange(&mut self, call: &mut Arguments) -> Answer {
        let player = call.id("player")?;
        let (take, give) = (goods_of(call, "take")?, goods_of(call, "give")?);
        let (expect, set) = (call.values("expect")?, call.values("set")?);
        call.finish()?;
        match self.cx.offer(player, Offer::exchange(give, take, expect, set)) {
            Ok(ticket) => Ok(Reply::Wait(Wait::Exchange(ticket))),
            Err(refusal) if matches!(&*refusal.reason, "bad_request" | "script_error") => Err(refusal.into()),
            Err(_) => Ok(Reply::Now(Data::Bool(false))),
        }
    }
}

/// Whether any of the items is `wanted`, or is a tool of that kind.
pub fn holds<'a>(mut items: impl Iterator<Item = &'a str>, wanted: &str, world: &Definitions) -> Result<bool, String> {
    let is_tool = |item: &Item| item.tool.as_deref() == Some(wanted);
    if !world.items.values().any(is_tool) {
        world.item(wanted)?;
    }
    Ok(items.any(|item| item == wanted || world.item(item).is_ok_and(is_tool)))
}

fn goods_of(call: &mut Arguments, name: &str) -> Result<Goods, Raise> {
    let count = |(item, count): (String, Value)| match count.as_u64() {
        Some(count) => Ok((item.into(), count)),
        None => Err(format!("exchange(): the count of `{item}` must be a whole number, 0 or more, not {count}").into()),
    };
    call.values(name)?.into_iter().map(count).collect()
}

fn message_of(call: &mut Arguments) -> Result<(String, Map), Raise> {
    let name = call.text("name")?;
    if hook_parameters(&name).is_some() {
        return Err(format!("{}(): only the server calls `on_{name}`; choose another name", call.function).into());
    }
    let args = bounded(&name, call.rest(message::encode)?)?;
    Ok((name, args))
}

fn bounded(name: &str, args: Map) -> Result<Map, Raise> {
    let mut whole = Value::Array(vec![name.into(), args.into()]);
    check_size(&whole).map_err(|why| format!("a message {why}"))?;
    Ok(whole[1].as_object_mut().map(std::mem::take).unwrap_or_default())
}

/// The last argument, `text`.
pub fn text_of(call: &mut Arguments) -> Result<String, Raise> {
    let text = call.text("text")?;
    call.finish()?;
    if text.len() > MAX_TEXT_BYTES {
        return Err(format!("{}(): the text may be at most {MAX_TEXT_BYTES} bytes", call.function).into());
    }
    Ok(text)
}
