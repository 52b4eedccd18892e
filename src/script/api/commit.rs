//! `commit`, its steps, and `exchange`, which is short for one.

use std::mem::take;

use serde::{Deserialize, Serialize};

use super::items::{GivenItem, failure, goods_in, goods_of, item_record};
use crate::{
    items::{Committed, Made, Op, Step},
    model::{Id, Map, Name, Refusal, Ticket},
    script::{
        python::{Arguments, Data, Raise, Reply},
        scene::{Answer, Scene, give},
        task::{Cx, Form, Wait},
    },
};

const STEP: &str = "Step";
pub const CHARACTER: &str = "Character";

/// A commit is in the database.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Durable {
    pub ticket: Ticket,
    pub committed: Committed,
}

/// The parties to a commit have read what its handler had sent them.
pub struct PartiesReady {
    pub ticket: Ticket,
    pub steps: Vec<Op>,
    pub place: Option<Name>,
}

/// A step as an object that only `commit` can read.
pub fn give_step(call: &Arguments, step: &Op) -> Answer {
    let text = serde_json::to_string(step).expect("every key is a string");
    give(call, Data::Record(STEP.into(), vec![("_step".into(), Data::Text(text))]))
}

fn read_step(data: &Data) -> Option<Op> {
    let Data::Record(class, fields) = data else { return None };
    let [(_, Data::Text(step))] = &fields[..] else { return None };
    serde_json::from_str(step).ok().filter(|_| &**class == STEP)
}

/// An entity, or `None` written out.
pub fn party(call: &mut Arguments, name: &str) -> Result<Option<Id>, Raise> {
    match call.required(name)? {
        Data::None => Ok(None),
        given => id_of(&given).map(Some).ok_or_else(|| call.wrong(name, "an entity, its id or None", &given)),
    }
}

/// The id of an entity, or of what `character` gave.
pub fn id_of(data: &Data) -> Option<Id> {
    match data {
        Data::Record(class, fields) if &**class == CHARACTER => fields.first().and_then(|(_, id)| id_of(id)),
        Data::Entity { id, .. } => Some(*id),
        Data::Text(id) => id.parse().ok(),
        _ => None,
    }
}

pub fn transfer(_: &mut Scene, call: &mut Arguments) -> Answer {
    let (giver, taker) = (party(call, "giver")?, party(call, "taker")?);
    let goods = goods_of(call, "goods")?;
    give_step(call, &Op::Transfer { giver, taker, goods, forced: false })
}

pub fn change(scene: &mut Scene, call: &mut Arguments) -> Answer {
    let given = call.required("target")?;
    let item = GivenItem::read(&given);
    let target = item.as_ref().map_or_else(|| id_of(&given), |item| item.id);
    let target = target.ok_or_else(|| call.wrong("target", "an entity or a unique item", &given))?;
    let holder = item.and_then(|item| item.holder).or(scene.task.player);
    let (expect, set, add) = (call.values("expect")?, call.values("set")?, call.values("add")?);
    give_step(call, &Op::Change { target, holder, expect, set, add })
}

pub fn create(_: &mut Scene, call: &mut Arguments) -> Answer {
    let (template, tile, set) = (call.text("template")?.into(), call.tile()?, call.values("set")?);
    let given = call.optional("goods");
    // Items that exist come from whoever holds them.
    let first = if let Data::List(items) = &given { items.first() } else { Some(&given) };
    let giver = first.and_then(GivenItem::read).and_then(|item| item.holder);
    let goods = goods_in(given, call, "goods")?;
    give_step(call, &Op::Create { template, tile, set, goods, giver, is_child: true })
}

pub fn remove(_: &mut Scene, call: &mut Arguments) -> Answer {
    let entity = call.id("entity")?;
    give_step(call, &Op::Remove(entity))
}

pub fn commit(scene: &mut Scene, call: &mut Arguments) -> Answer {
    let mut steps = Vec::new();
    while let Some(given) = call.take("steps") {
        steps.push(read_step(&given).ok_or_else(|| call.wrong("steps", "steps, such as `transfer(...)`", &given))?);
    }
    begin(scene, call, steps, Form::Commit)
}

pub fn exchange(scene: &mut Scene, call: &mut Arguments) -> Answer {
    let player = call.id("player")?;
    let (take, give) = (goods_of(call, "take")?, goods_of(call, "give")?);
    let (expect, set) = (call.values("expect")?, call.values("set")?);
    let steps = vec![
        Op::Change { target: player, holder: None, expect, set, add: Map::new() },
        Op::Transfer { giver: Some(player), taker: None, goods: take, forced: false },
        Op::Transfer { giver: None, taker: Some(player), goods: give, forced: false },
    ];
    begin(scene, call, steps, Form::Exchange)
}

fn begin(scene: &mut Scene, call: &Arguments, steps: Vec<Op>, form: Form) -> Answer {
    call.finish()?;
    scene.spend_to_wait(call, 1)?;
    let behind = scene.cx.awaiting_mail(steps.iter().flat_map(Op::parties));
    let ends_itself = steps.iter().any(|step| matches!(step, Op::Remove(id) if *id == scene.cx.id()));
    if take(&mut scene.task.opens_parcel) {
        // A parcel's arrival is one write with this commit. If that is refused, the arrival never was.
        let (done, refused) = match run_commit(steps, form, call.at.clone(), scene.cx) {
            Ok(Reply::Now(Data::Failed(_) | Data::Bool(false))) => {
                (Ok(Reply::Wait(Wait::Sleep(scene.cx.now(), None))), true)
            }
            Err(Raise::Value(why)) => (Err(Raise::Fatal(why)), true),
            done => (done, false),
        };
        (scene.task.opens_parcel, scene.task.doomed) = (refused, refused);
        return done;
    }
    if behind.is_empty() || ends_itself || scene.cx.is_despawning() {
        return run_commit(steps, form, call.at.clone(), scene.cx);
    }
    let ticket = scene.cx.ticket();
    scene.cx.after_mail(behind, PartiesReady { ticket, steps, place: call.at.clone() });
    Ok(Reply::Wait(Wait::Parties(ticket, form)))
}

pub fn run_commit(steps: Vec<Op>, form: Form, place: Option<Name>, cx: &mut Cx) -> Answer {
    match cx.because_of(place, |cx| cx.commit(steps.into_iter().map(Step::from))) {
        // It will be gone before that is durable, so it goes on now. Its request's answer still waits.
        Ok(committed) if cx.is_despawning() => finish_commit(Ok(&committed), form, cx).map(Reply::Now),
        Ok(committed) => {
            let ticket = cx.ticket();
            cx.when_durable(Durable { ticket, committed });
            Ok(Reply::Wait(Wait::Durable(ticket, form)))
        }
        Err(refusal) => finish_commit(Err(refusal), form, cx).map(Reply::Now),
    }
}

/// What the call gives.
pub fn finish_commit(outcome: Result<&Committed, Refusal>, form: Form, cx: &Cx) -> Result<Data, Raise> {
    let made = |made: &Made| match made {
        Made::Entity(id, template) => Data::Entity { id: *id, template: template.clone() },
        Made::Item(holder, lot) => item_record(lot, *holder, false, cx.definitions()),
    };
    match (outcome, form) {
        (Ok(_), Form::Exchange) => Ok(Data::Bool(true)),
        (Ok(committed), Form::Commit) => {
            let made = Data::List(committed.made.iter().map(made).collect());
            Ok(Data::Record("Done".into(), vec![("reason".into(), Data::None), ("made".into(), made)]))
        }
        (Err(refusal), Form::Exchange) => failure(refusal, "exchange").map(|_| Data::Bool(false)),
        (Err(refusal), Form::Commit) => failure(refusal, "commit"),
    }
}
