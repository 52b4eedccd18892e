//! `adjust_strike` and `adjust_damage`, which change a blow before it lands.

use std::any::Any;

use super::{
    handlers::Role,
    python::{Data, Outcome},
    runner::{fail, fail_in, run_function},
    scene::{Power, Scene, handle_of},
    task::{Cx, Task, Tasks},
};
use crate::{
    behaviors::events::{Damage, Strike},
    model::{Id, MAX_COUNT},
};

pub fn adjust(tasks: &mut Tasks, proposal: &mut dyn Any, cx: &mut Cx) {
    if let Some(Strike { amount, target, report }) = proposal.downcast_mut() {
        *report |= cx.settings().handler(Role::On, "strike").is_some() || tasks.is_waiting_for("strike");
        adjust_amount(tasks, "strike", amount, *target, cx);
    } else if let Some(Damage { amount, by }) = proposal.downcast_mut() {
        adjust_amount(tasks, "damage", amount, *by, cx);
    }
}

/// A handler that returns nothing, or fails, leaves the amount as it was.
fn adjust_amount(tasks: &mut Tasks, name: &str, amount: &mut u64, other: Id, cx: &mut Cx) {
    let Some(handler) = cx.settings().handler(Role::Adjust, name) else { return };
    let given = (vec![Data::Int(*amount as i64), handle_of(other, cx)], vec![]);
    let scene = &mut Scene { cx, power: Power::Last(tasks), task: &mut Task::new(handler, None, None) };
    match run_function(handler, given, scene) {
        Ok(Outcome::Done(Data::None)) => {}
        Ok(Outcome::Done(Data::Int(new))) => *amount = (new.max(0) as u64).min(MAX_COUNT),
        Ok(Outcome::Done(Data::Float(new))) if !new.is_nan() => *amount = (new.round() as u64).min(MAX_COUNT),
        Ok(_) => drop(fail_in(&handler.name, format!("`{}` must return a number", handler.name), cx)),
        Err(fault) => drop(fail(fault, cx)),
    }
}
