//! What a script puts on a player's screen, and through their speakers.

use super::{basics::HEAVY_EFFECT, elements};
use crate::{
    behaviors::events::ToClient,
    model::{Id, ServerMessage, Value, check_size},
    script::{
        python::{Arguments, Data, Raise},
        scene::{Answer, NOTHING, Scene, give},
    },
};

const MAX_NAME_BYTES: usize = 64;
const MAX_TITLE_BYTES: usize = 256;

/// A panel counts as one more effect for each this many bytes.
const BYTES_AN_EFFECT: usize = 1024;

fn short_text(call: &mut Arguments, name: &str, most: usize) -> Result<String, Raise> {
    let text = call.text(name)?;
    if text.len() > most {
        return Err(format!("{}(): `{name}` may be at most {most} bytes", call.function).into());
    }
    Ok(text)
}

fn deliver(scene: &mut Scene, call: &Arguments, player: Id, message: ServerMessage, effects: u32) -> Answer {
    call.finish()?;
    scene.spend(call, effects)?;
    scene.cx.try_send(player, ToClient(message))?;
    NOTHING
}

pub fn show(scene: &mut Scene, call: &mut Arguments) -> Answer {
    let (player, name) = (call.id("player")?, short_text(call, "name", MAX_NAME_BYTES)?);
    let title = call.maybe("title", |call, name| short_text(call, name, MAX_TITLE_BYTES))?;
    let given = call.take("body").unwrap_or(Data::List(Vec::new()));
    let body = Value::from(elements::body(given, scene.cx.definitions()).map_err(|why| format!("show(): {why}"))?);
    check_size(&body).map_err(|why| format!("show(): `body` {why}"))?;
    let effects = 1 + (body.to_string().len() / BYTES_AN_EFFECT) as u32;
    deliver(scene, call, player, ServerMessage::Panel { name, from: scene.cx.id(), title, body }, effects)
}

pub fn hide(scene: &mut Scene, call: &mut Arguments) -> Answer {
    let (player, name) = (call.id("player")?, short_text(call, "name", MAX_NAME_BYTES)?);
    deliver(scene, call, player, ServerMessage::Panel { name, from: scene.cx.id(), title: None, body: Value::Null }, 1)
}

pub fn play(scene: &mut Scene, call: &mut Arguments) -> Answer {
    let sound = ServerMessage::Sound { name: short_text(call, "name", MAX_NAME_BYTES)?, id: scene.cx.id() };
    if let Some(player) = call.maybe("to", Arguments::id)? {
        return deliver(scene, call, player, sound, 1);
    }
    call.finish()?;
    scene.spend(call, HEAVY_EFFECT)?;
    scene.cx.tell(sound);
    NOTHING
}

pub fn item_entry(scene: &mut Scene, call: &mut Arguments) -> Answer {
    match call.required("item")? {
        Data::Record(_, fields) => give(call, &Value::from(elements::entry(fields, scene.cx.definitions())?)),
        other => Err(call.wrong("item", "one of `entity.items()`", &other)),
    }
}
