//! Chat for one player, for many, or for all.

use std::collections::BTreeSet;

use super::{basics::text_of, commit::id_of};
use crate::{
    behaviors::{chat::visible_line, events::Tell, player::Player},
    entity::{Errand, Found, Machine},
    model::{Event, Id, Origin},
    script::{
        python::{Arguments, Data, Raise},
        scene::{Answer, NOTHING, Scene, give},
    },
    space::Seen,
};

const MAX_CHANNEL_BYTES: usize = 64;

/// What a line for everyone counts as, among a script's effects.
const BROADCAST_EFFECT: u32 = 100;

pub fn tell(scene: &mut Scene, call: &mut Arguments) -> Answer {
    if scene.edition() < 2 {
        scene.spend(call, 1)?;
        let (player, text) = (call.id("player")?, text_of(call)?);
        call.finish()?;
        scene.cx.try_send(player, Tell { text, origin: Origin::default(), speaker: None })?;
        return NOTHING;
    }
    let hearers = hearers(call)?;
    scene.spend(call, hearers.as_ref().map_or(BROADCAST_EFFECT, |hearers| 1 + hearers.len() as u32 / 10))?;
    let (text, channel) = (text_of(call)?, call.maybe("channel", Arguments::text)?);
    if channel.as_ref().is_some_and(|channel| channel.len() > MAX_CHANNEL_BYTES) {
        return Err(format!("tell(): `channel` may be at most {MAX_CHANNEL_BYTES} bytes").into());
    }
    let sender = call.optional("sender");
    // What goes out in a player's name is one line, as for `say`, so that it cannot pass for another's.
    let text = if sender == Data::None { text } else { visible_line(&text) };
    let (speaker, name) = match (id_of(&sender), sender) {
        (Some(id), _) => (Some(id), scene.cx.look(id).and_then(|seen| name_of(&seen))),
        (_, Data::None) => (None, None),
        (_, Data::Text(name)) => (None, Some(name)),
        (_, other) => return Err(call.wrong("sender", "a player, its id or a name", &other)),
    };
    call.finish()?;
    let (own, is_named) = (scene.cx.id(), speaker.is_none() || name.is_some());
    let deliveries = move |name| {
        let event = Event::new(own, Tell { text, origin: Origin { channel, name }, speaker });
        match hearers {
            Some(hearers) => hearers.into_iter().map(|id| Errand::Deliver(id, event.clone())).collect(),
            None => vec![Errand::Broadcast(event)],
        }
    };
    if let Some(id) = speaker.filter(|_| !is_named) {
        let then = move |found: Option<Found>| deliveries(found.map(|found| found.character.name));
        scene.cx.run_errand(Errand::Character(id.to_string(), Box::new(then)))?;
    } else {
        deliveries(name).into_iter().try_for_each(|errand| scene.cx.run_errand(errand))?;
    }
    NOTHING
}

/// `None` for all who are online.
fn hearers(call: &mut Arguments) -> Result<Option<BTreeSet<Id>>, Raise> {
    let given = call.take("player").map_or_else(|| call.required("players"), Ok)?;
    let id = |one: &Data| id_of(one).ok_or_else(|| call.wrong("players", "a player, a list of them, or None", one));
    match &given {
        Data::None => Ok(None),
        Data::List(many) => many.iter().map(id).collect::<Result<_, _>>().map(Some),
        one => id(one).map(|id| Some([id].into())),
    }
}

fn name_of(seen: &Seen) -> Option<String> {
    match seen.state("player") {
        Some(player) => player["name"].as_str().map(String::from),
        None => Some(seen.template().to_string()),
    }
}

pub fn may_chat(scene: &mut Scene, _: Id, call: &mut Arguments) -> Answer {
    scene.spend(call, 1)?;
    let Data::Text(text) = call.required("text")? else { return give(call, "bad_request") };
    let spent =
        scene.cx.with::<Machine<Player>, _>(|player, cx| player.change(cx, |player, cx| player.spend_chat(&text, cx)));
    let refusal = spent.ok_or_else(|| Raise::Runtime("may_chat() is for a player's own entity".into()))?.err();
    give(call, refusal.map(|refusal| Data::Text(refusal.reason.into())))
}
