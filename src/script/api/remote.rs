//! The calls that reach beyond the zone.

use serde::Deserialize;
use serde_json::json;

use super::{
    basics::{bounded, check_message_name, message_of},
    commit::{CHARACTER, give_step, id_of, party},
    items::goods_of,
};
use crate::{
    entity::{Errand, Found},
    items::Op,
    model::{Character, Event, Id, Letter, Millis, Value, suggest},
    script::{
        message::{self, Called, Message, Returned, Whereabouts},
        python::{Arguments, Data, Raise, Reply},
        scene::{Answer, NOTHING, Scene, give},
        task::Wait,
    },
};

/// A `call` that has had no answer for this long gives `None`.
const CALL_TIMEOUT: Millis = 60_000;

pub fn service(scene: &mut Scene, call: &mut Arguments) -> Answer {
    let (name, world) = (call.text("name")?, scene.cx.definitions());
    let missing = || format!("there is no service `{name}`{}", suggest(&name, world.services().map(|(name, _)| name)));
    give(call, Data::Entity { id: world.service(&name).ok_or_else(missing)?, template: name.into() })
}

pub fn target_of(call: &mut Arguments, name: &str) -> Result<Id, Raise> {
    let given = call.required(name)?;
    id_of(&given).ok_or_else(|| call.wrong(name, "an entity, a character or an id", &given))
}

pub fn call(scene: &mut Scene, call: &mut Arguments) -> Answer {
    scene.spend_to_wait(call, 1)?;
    let (target, (name, args)) = (target_of(call, "target")?, message_of(call, scene.edition())?);
    if scene.cx.template_of(target).is_none() && scene.cx.look(target).is_none() && !target.is_service() {
        return NOTHING;
    }
    let (ticket, message) = (scene.cx.ticket(), Message { name, args, sender: Whereabouts::of(scene.cx) });
    scene.cx.try_send(target, Called { ticket, message, taken: false.into() })?;
    Ok(Reply::Wait(Wait::Call(ticket, scene.cx.now() + CALL_TIMEOUT)))
}

pub fn character(scene: &mut Scene, call: &mut Arguments) -> Answer {
    scene.spend_to_wait(call, 1)?;
    let key = match call.required("name_or_id")? {
        Data::Text(key) => key,
        other => {
            id_of(&other).ok_or_else(|| call.wrong("name_or_id", "a name, an id or a player", &other))?.to_string()
        }
    };
    call.finish()?;
    let (own, ticket) = (scene.cx.id(), scene.cx.ticket());
    let then = move |found| vec![Errand::Deliver(own, Event::new(own, Returned { ticket, value: json!(found) }))];
    scene.cx.run_errand(Errand::Character(key, Box::new(then)))?;
    Ok(Reply::Wait(Wait::Lookup(ticket, scene.cx.now() + CALL_TIMEOUT)))
}

/// What `character` gives for the value of a [`Returned`].
pub fn character_record(value: &Value) -> Data {
    let Ok(Found { character: Character { id, name }, online, zone }) = Found::deserialize(value) else {
        return Data::None;
    };
    let fields = [
        ("id", Data::Text(id.to_string())),
        ("name", Data::Text(name)),
        ("online", Data::Bool(online)),
        ("zone", zone.as_deref().into()),
    ];
    Data::Record(CHARACTER.into(), fields.map(|(name, value)| (name.to_owned(), value)).into())
}

pub fn post(scene: &mut Scene, call: &mut Arguments) -> Answer {
    let (giver, to) = (party(call, "giver")?, target_of(call, "to")?);
    let (goods, name) = (goods_of(call, "goods")?, call.maybe("/message", Arguments::text)?);
    let args = call.rest(message::encode)?;
    let letter = match name {
        Some(name) => {
            check_message_name(call, &name, scene.edition())?;
            Some(Letter { sender: Some(giver.unwrap_or(scene.cx.id())), args: bounded(&name, args)?, name })
        }
        None if args.is_empty() => None,
        None => {
            return Err(Raise::Type("post(): named arguments need a message, given by position after `goods`".into()));
        }
    };
    give_step(call, &Op::Post { giver, to, goods, letter })
}
