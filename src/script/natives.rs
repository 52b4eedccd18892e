//! Where scripts meet the native behaviors: their events become hooks, and some calls become their events.

use super::{
    behavior::{Arrived, Scripted},
    calls::text_of,
    python::{Arguments, Data, Raise},
    scene::{handle, handle_of},
    task::{Cx, Known, Wait},
};
use crate::{
    behaviors::{
        events::{Appeared, Died, Disappeared, GrantXp, Heal, HealthLost, Hurt, Killed, Respawned, Tell, WalkEnded},
        movement::Move,
    },
    entity::{Moved, Teleport},
    model::{Event, Id, Ticket, Tile},
    space::Seen,
};

pub fn hear(script: &mut Scripted, event: &Event, cx: &mut Cx) {
    let about = |seen: &Seen| (vec![handle(seen)], Some(Known::Last(seen.clone())));
    let culprit = |by: &Option<Id>, cx: &Cx| by.map_or(Data::None, |by| handle_of(by, cx));
    if event.is::<Moved>() || event.get().is_some_and(|Arrived(script)| *script == cx.name()) {
        script.hook("move", |_| (vec![], None), cx);
    } else if let Some(WalkEnded { ticket, arrived }) = event.get() {
        script.release(|wait| *wait == Wait::Walk(*ticket), || Ok(Data::Bool(*arrived)), cx);
    } else if let Some(Appeared(other)) = event.get() {
        script.hook("appear", |_| about(other), cx);
    } else if let Some(Disappeared(other)) = event.get() {
        script.hook("disappear", |_| about(other), cx);
    } else if let Some(HealthLost { amount, by }) = event.get() {
        script.hook("health_loss", |cx| (vec![Data::Int(*amount as i64), culprit(by, cx)], None), cx);
    } else if let Some(Died { by }) = event.get() {
        script.hook("die", |cx| (vec![culprit(by, cx)], None), cx);
    } else if event.is::<Respawned>() {
        script.hook("respawn", |_| (vec![], None), cx);
    } else if let Some(Killed { victim }) = event.get() {
        script.hook("kill", |_| about(victim), cx);
    }
}

pub fn request(call: &mut Arguments, cx: &mut Cx) -> Result<(), Raise> {
    let target = call.id(if call.function == "tell" { "player" } else { "target" })?;
    let sent = match call.function.as_str() {
        "hurt" => cx.try_send(target, Hurt(last_count(call)?)),
        "heal" => cx.try_send(target, Heal(last_count(call)?)),
        "grant_xp" => cx.try_send(target, GrantXp { skill: call.text("skill")?.into(), xp: last_count(call)? }),
        "tell" => cx.try_send(target, Tell(text_of(call)?)),
        "teleport" => {
            let (zone, tile) = (call.text("zone")?, call.tile()?);
            call.finish()?;
            cx.definitions().check_place(&zone, tile)?;
            cx.try_send(target, Teleport { zone: zone.into(), tile })
        }
        name => return Err(Raise::Runtime(format!("the name `{name}` has no value yet"))),
    };
    Ok(sent?)
}

fn last_count(call: &mut Arguments) -> Result<u64, Raise> {
    let count = call.count("n")?;
    call.finish().map(|()| count)
}

pub enum Walk {
    Begun(Ticket),
    /// It is there already, or has no way there.
    Over {
        arrived: bool,
    },
}

pub fn walk(to: Tile, cx: &mut Cx) -> Result<Walk, Raise> {
    if to == cx.tile() {
        halt(cx);
        return Ok(Walk::Over { arrived: true });
    }
    let ticket = cx.ticket();
    match cx.with::<Move, _>(|legs, cx| legs.walk(to, Some(ticket), cx)) {
        Some(Ok(())) => Ok(Walk::Begun(ticket)),
        Some(Err(_)) => Ok(Walk::Over { arrived: false }),
        None => Err(Raise::Runtime("walk() needs the behavior `move`".into())),
    }
}

pub fn halt(cx: &mut Cx) {
    cx.with::<Move, _>(Move::halt);
}
