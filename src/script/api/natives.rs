//! The calls that ask something of a native behavior.

use std::any::Any;

use super::basics::HEAVY_EFFECT;
use crate::{
    behaviors::{
        events::{GrantXp, Heal, Hurt},
        movement::Move,
        skills::{level_of, xp_of},
    },
    entity::Teleport,
    model::{Id, Millis},
    script::{
        python::{Arguments, Data, Raise, Reply},
        scene::{Answer, NOTHING, Scene, give},
        task::Wait,
    },
};

/// A loop of walks that go nowhere, as at a shut door, pauses for this long each time round.
const STANDING_MS: Millis = 250;

/// Sends its target the event that the rest of a call's arguments make.
fn request<E: Any + Send + Sync>(
    scene: &mut Scene,
    call: &mut Arguments,
    event: impl FnOnce(&mut Arguments) -> Result<E, Raise>,
) -> Answer {
    scene.spend(call, 1)?;
    let (target, event) = (call.id("target")?, event(call)?);
    call.finish()?;
    scene.cx.try_send(target, event)?;
    NOTHING
}

pub fn hurt(scene: &mut Scene, call: &mut Arguments) -> Answer {
    scene.spend(call, 1)?;
    let (target, amount) = (call.id("target")?, call.count("n")?);
    let by = if scene.edition() >= 2 { call.maybe("by", Arguments::id)? } else { None };
    call.finish()?;
    scene.cx.try_send_as(by.unwrap_or(scene.cx.id()), target, Hurt(amount))?;
    NOTHING
}

pub fn heal(scene: &mut Scene, call: &mut Arguments) -> Answer {
    request(scene, call, |call| call.count("n").map(Heal))
}

pub fn grant_xp(scene: &mut Scene, call: &mut Arguments) -> Answer {
    request(scene, call, |call| Ok(GrantXp { skill: call.text("skill")?.into(), xp: call.count("n")? }))
}

pub fn teleport(scene: &mut Scene, call: &mut Arguments) -> Answer {
    let (world, host) = (scene.cx.definitions(), scene.cx.host());
    request(scene, call, |call| {
        let (zone, tile) = (call.text("zone")?, call.tile()?);
        world.check_place(&zone, tile)?;
        host.check_entry(&zone)?;
        Ok(Teleport { zone: zone.into(), tile })
    })
}

pub fn population(scene: &mut Scene, call: &mut Arguments) -> Answer {
    let zone = call.text("zone")?;
    scene.cx.definitions().check_zone(&zone)?;
    give(call, Data::Int(scene.cx.host().population(&zone) as i64))
}

pub fn level(scene: &mut Scene, id: Id, call: &mut Arguments) -> Answer {
    let level = level_of(scene.in_private(id, call)?.as_ref(), &call.text("skill")?);
    give(call, Data::Int(level as i64))
}

pub fn xp(scene: &mut Scene, id: Id, call: &mut Arguments) -> Answer {
    let xp = xp_of(&*scene.in_private(id, call)?, &call.text("skill")?);
    give(call, Data::Int(xp as i64))
}

pub fn walk(scene: &mut Scene, _: Id, call: &mut Arguments) -> Answer {
    scene.spend_to_wait(call, HEAVY_EFFECT)?;
    let (to, now, ticket) = (call.tile()?, scene.cx.now(), scene.cx.ticket());
    call.finish()?;
    let arrived = to == scene.cx.tile();
    if arrived {
        scene.cx.with::<Move, _>(Move::halt);
    } else {
        let begun = scene.cx.with::<Move, _>(|legs, cx| legs.walk(to, Some(ticket), cx));
        if begun.ok_or_else(|| Raise::Runtime("walk() needs the behavior `move`".into()))?.is_ok() {
            return Ok(Reply::Wait(Wait::Walk(ticket)));
        }
    }
    let again = std::mem::replace(&mut scene.spend(call, 0)?.stood_at, now) == now;
    Ok(if again { Reply::Wait(Wait::Sleep(now + STANDING_MS, Some(arrived))) } else { Reply::Now(Data::Bool(arrived)) })
}
