//! Looking around, waiting, speaking and sending.

use crate::{
    model::{Id, Map, Value, check_size},
    script::{
        handlers::hook_parameters,
        message::{self, Message, Timer, Whereabouts},
        python::{Arguments, Data, Raise, Reply},
        scene::{Answer, NOTHING, Power, Scene, give, handle},
        schedule::Schedule,
        task::{Known, MAX_TIMERS, Wait},
    },
};

/// What a `say` or a `walk` counts as: one reaches everyone near, and the other searches the map.
pub const HEAVY_EFFECT: u32 = 20;

pub const MAX_TEXT_BYTES: usize = 4096;

pub fn now(scene: &mut Scene, call: &mut Arguments) -> Answer {
    give(call, Data::Int(scene.cx.now() as i64))
}

pub fn random_int(scene: &mut Scene, call: &mut Arguments) -> Answer {
    let (low, high) = call.bounds()?.into_inner();
    give(call, Data::Int(scene.cx.random(low, high)))
}

pub fn entity(scene: &mut Scene, call: &mut Arguments) -> Answer {
    let id = match call.required("id")? {
        Data::Entity { id, .. } => Some(id),
        Data::Text(text) => text.parse().ok(),
        Data::None => None,
        other => return Err(call.wrong("id", "a string", &other)),
    };
    give(call, id.and_then(|id| scene.cx.look(id)).as_ref().map(handle))
}

pub fn find(scene: &mut Scene, call: &mut Arguments) -> Answer {
    let found = scene.cx.find(&call.text("name")?);
    give(call, found.as_ref().map(handle))
}

/// One that has left is infinitely far, so that a check of distance after a wait is also one of presence.
pub fn distance_to(scene: &mut Scene, one: Id, call: &mut Arguments) -> Answer {
    let tile = |id| match scene.known() {
        Some(Known::Asker(_)) => scene.cx.look(id).map(|seen| seen.tile()),
        _ => scene.place(id).ok().filter(|(zone, _)| zone == scene.cx.zone()).map(|(_, tile)| tile),
    };
    let tiles = tile(one).zip(tile(call.id("other")?));
    give(call, tiles.map_or(Data::Float(f64::INFINITY), |(one, other)| Data::Int(one.distance(other).into())))
}

pub fn nearby(scene: &mut Scene, _: Id, call: &mut Arguments) -> Answer {
    let range = u32::try_from(call.count("range")?).unwrap_or(u32::MAX);
    let template = call.maybe("template", Arguments::text)?;
    template.iter().try_for_each(|template| scene.cx.definitions().check_kind(template))?;
    give(call, Data::List(scene.cx.nearby(range, template.as_deref()).iter().map(handle).collect()))
}

pub fn after(scene: &mut Scene, _: Id, call: &mut Arguments) -> Answer {
    let (at, player) = (scene.cx.now() + call.millis("ms")?.max(1), scene.task.player);
    let (name, args) = message_of(call, scene.edition())?;
    set_timer(scene, call, Timer { at, name, args, player, schedule: None })
}

pub fn every(scene: &mut Scene, _: Id, call: &mut Arguments) -> Answer {
    let pattern = call.maybe("when", Arguments::text)?;
    let (name, zone) = (call.text("name")?, call.maybe("tz", Arguments::text)?.unwrap_or_else(|| "UTC".into()));
    let args = bounded(&name, call.rest(message::encode)?)?;
    check_message_name(call, &name, scene.edition())?;
    let (schedule, now) = (pattern.map(|pattern| Box::new(Schedule { pattern, zone })), scene.cx.now());
    let next = schedule
        .as_ref()
        .map(|schedule| schedule.next_after(now))
        .transpose()
        .map_err(|why| format!("every(): {why}"))?;
    let timers = &mut scene.spend(call, 1)?.timers;
    let earlier = timers.extract_if(.., |timer| timer.schedule.is_some() && timer.name == name).last();
    scene.cx.changed();
    let Some(next) = next else { return NOTHING };
    // `on_start` sets it again after each restart, which must not lose a time that was missed.
    let at = earlier.filter(|earlier| earlier.schedule == schedule).map_or(next, |earlier| earlier.at);
    set_timer(scene, call, Timer { at, name, args, player: None, schedule })
}

fn set_timer(scene: &mut Scene, call: &Arguments, timer: Timer) -> Answer {
    let tasks = scene.spend(call, 1)?;
    if tasks.timers_for(timer.player) >= MAX_TIMERS {
        return Err(Raise::Fatal(format!("a script may have at most {MAX_TIMERS} timers on one entity")));
    }
    tasks.add_timer(timer);
    scene.cx.changed();
    NOTHING
}

pub fn say(scene: &mut Scene, _: Id, call: &mut Arguments) -> Answer {
    let text = text_of(call)?;
    call.finish()?;
    scene.spend(call, HEAVY_EFFECT)?;
    scene.cx.say(text);
    NOTHING
}

pub fn interrupt(scene: &mut Scene, _: Id, call: &mut Arguments) -> Answer {
    call.finish()?;
    scene.spend(call, 0)?;
    if let Power::Full(tasks) | Power::Last(tasks) = &mut scene.power {
        tasks.end(|_| true, scene.cx);
    }
    NOTHING
}

pub fn despawn(scene: &mut Scene, _: Id, call: &mut Arguments) -> Answer {
    call.finish()?;
    scene.spend(call, 0)?;
    scene.cx.despawn()?;
    NOTHING
}

pub fn send(scene: &mut Scene, call: &mut Arguments) -> Answer {
    scene.spend(call, 1)?;
    let (target, (name, args)) = (call.id("target")?, message_of(call, scene.edition())?);
    scene.cx.try_send(target, Message { name, args, sender: Whereabouts::of(scene.cx) })?;
    NOTHING
}

pub fn spawn(scene: &mut Scene, call: &mut Arguments) -> Answer {
    scene.spend(call, 1)?;
    let (template, tile, set) = (call.text("template")?, call.tile()?, call.values("set")?);
    let saved = call.maybe("save", Arguments::flag)?.unwrap_or(true);
    call.finish()?;
    give(call, Data::Entity { id: scene.cx.spawn_child(&template, tile, &set, saved)?, template: template.into() })
}

/// This and `wait_for` count as no effect, so that a storm in one handler does not end another's loop.
pub fn sleep(scene: &mut Scene, call: &mut Arguments) -> Answer {
    scene.spend_to_wait(call, 0)?;
    let until = scene.cx.now() + call.millis("ms")?.max(1);
    call.finish().map(|()| Reply::Wait(Wait::Sleep(until, None)))
}

pub fn wait_for(scene: &mut Scene, call: &mut Arguments) -> Answer {
    scene.spend_to_wait(call, 0)?;
    let name = call.text("name")?;
    let until = call.maybe("timeout", Arguments::millis)?.map(|ms| scene.cx.now() + ms.max(1));
    call.finish().map(|()| Reply::Wait(Wait::Message(name, until)))
}

pub fn ask(scene: &mut Scene, call: &mut Arguments) -> Answer {
    scene.spend_to_wait(call, 1)?;
    let (player, name) = (call.id("player")?, call.text("name")?);
    let args = bounded(&name, call.rest(Data::into_json)?)?;
    if scene.task.hung_up && scene.task.player == Some(player) {
        return NOTHING;
    }
    Ok(Reply::Wait(Wait::Answer(scene.cx.ask(player, name, args)?)))
}

pub fn message_of(call: &mut Arguments, edition: u32) -> Result<(String, Map), Raise> {
    let name = call.text("name")?;
    check_message_name(call, &name, edition)?;
    let args = bounded(&name, call.rest(message::encode)?)?;
    Ok((name, args))
}

pub fn check_message_name(call: &Arguments, name: &str, edition: u32) -> Result<(), Raise> {
    match hook_parameters(name, edition) {
        Some(_) => Err(format!("{}(): only the server calls `on_{name}`; choose another name", call.function).into()),
        None => Ok(()),
    }
}

pub fn bounded(name: &str, args: Map) -> Result<Map, Raise> {
    let mut whole = Value::Array(vec![name.into(), args.into()]);
    check_size(&whole).map_err(|why| format!("a message {why}"))?;
    Ok(whole[1].as_object_mut().map(std::mem::take).unwrap_or_default())
}

pub fn text_of(call: &mut Arguments) -> Result<String, Raise> {
    let text = call.text("text")?;
    if text.len() > MAX_TEXT_BYTES {
        return Err(format!("{}(): the text may be at most {MAX_TEXT_BYTES} bytes", call.function).into());
    }
    Ok(text)
}
