//! The events of the kernel and of native behaviors, as a script's hooks.

use serde_json::json;

use super::{
    api::items::item_record,
    message::Whereabouts,
    python::Data,
    scene::{handle, handle_of},
    task::{Cx, Known, Sleeper, Tasks, Wait},
};
use crate::{
    behaviors::events::{Appeared, Died, Disappeared, HealthLost, Killed, Levelled, Respawned, Struck, WalkEnded},
    entity::{ChildGone, GoodsChanged, Joined, Moved, Pulse},
    model::{Event, Id, Name},
    space::Seen,
};

/// The entity has come from another zone, which to a script is one more jump. Each script tells itself, by name.
pub struct Arrived(pub Name);

pub fn call_hooks(script: &mut Tasks, event: &Event, cx: &mut Cx) {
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
        script.sleepers.iter_mut().for_each(|Sleeper { task, .. }| task.hung_up |= task.player != Some(cx.id()));
        script.hook("die", |cx| (vec![culprit(by, cx)], None), cx);
    } else if event.is::<Respawned>() {
        script.hook("respawn", |_| (vec![], None), cx);
    } else if let Some(Killed { victim }) = event.get() {
        script.hook("kill", |_| about(victim), cx);
    } else if let Some(ChildGone { template, zone, tile }) = event.get::<ChildGone>().cloned() {
        let child = Data::Entity { id: event.sender(), template: template.clone() };
        let known = Known::Elsewhere(event.sender(), Whereabouts { template, zone, tile });
        script.hook("child_gone", |_| (vec![child], Some(known)), cx);
    } else if let Some(Struck { amount, target }) = event.get() {
        script.hook(
            "strike",
            |_| (vec![handle(target), Data::Int(*amount as i64)], Some(Known::Last(target.clone()))),
            cx,
        );
    } else if event.is::<Joined>() {
        script.hook("join", |_| (vec![], None), cx);
    } else if let Some(Levelled { skill, levels }) = event.get() {
        for level in levels.clone() {
            script.hook("level", |_| (vec![Data::from(&**skill), Data::Int(level as i64)], None), cx);
        }
    } else if let Some(Pulse { effect, by, stacks }) = event.get() {
        // An effect with no script of its own pulses in its holder's.
        let own = cx.definitions().effects.get(effect).and_then(|effect| effect.script.as_ref());
        if own.map_or(!cx.is_lent(), |own| *own == cx.name()) {
            script.hook("pulse", |cx| (vec![handle_of(*by, cx), Data::Int((*stacks).into())], None), cx);
        }
    } else if let Some(changed) = event.get() {
        call_item_hooks(script, changed, cx);
    }
}

fn call_item_hooks(script: &mut Tasks, changed: &GoodsChanged, cx: &mut Cx) {
    for (hook, lots, worn) in [("unequip", &changed.unequipped, false), ("equip", &changed.equipped, true)] {
        for lot in lots {
            script.hook(hook, |cx| (vec![item_record(lot, Some(cx.id()), worn, cx.definitions())], None), cx);
        }
    }
    if !changed.gained.is_empty() || !changed.lost.is_empty() {
        script.hook(
            "items",
            |_| ([&changed.gained, &changed.lost].map(|goods| (&json!(goods)).into()).into(), None),
            cx,
        );
    }
}
