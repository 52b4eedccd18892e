//! A gateway's request for a stream. Only the node that runs the zone in a character's row may bring it into the world.

use super::{
    transport::{Attachment, Role, StreamKey, unavailable},
    travel::Travel,
};
use crate::{
    entity::Command,
    model::{Character, Refusal},
    world::{Whereabouts, command},
};

pub async fn attach(travel: &Travel, key: StreamKey, role: Role, resuming: bool) -> Result<Attachment, Refusal> {
    let Travel { cx, sessions, .. } = travel;
    let _open = cx.node.open.try_read().map_err(|_| unavailable("The world is being reloaded."))?;
    let (entity, attachment) = match role {
        Role::Player(character) => (character.id, attach_player(travel, key, character, resuming).await?),
        Role::Spectator(zone, _) if !cx.leases.is_open(&zone) => (key.stream, Attachment::In(zone)),
        Role::Spectator(zone, area) => {
            sessions.add_spectator(key.stream, cx.node.zone(&zone)?, area).await;
            (key.stream, Attachment::Done)
        }
    };
    if matches!(attachment, Attachment::Done) {
        sessions.confirm(key, entity);
    }
    Ok(attachment)
}

async fn attach_player(
    travel: &Travel,
    key: StreamKey,
    character: Character,
    resuming: bool,
) -> Result<Attachment, Refusal> {
    let (Travel { cx, mail, sessions }, id) = (travel, character.id);
    let _alone = cx.node.join_lock(id).await;
    loop {
        let no_arrivals = cx.leases.arrival_lock.read().await;
        let found = cx.node.locate(character.clone()).await?;
        let (zone, is_here) = (found.zone().clone(), matches!(found, Whereabouts::Here(..)));
        // Past this, the database knows of every journey that the character is on.
        if let Some(zone) = mail.bound_for(id).filter(|_| !is_here) {
            return Ok(Attachment::In(zone));
        }
        if !is_here && cx.leases.is_open(&zone) && cx.node.store.is_awaited(id).await? {
            drop(no_arrivals);
            travel.collect().await;
            continue;
        }
        if cx.is_closed_copy(&zone) {
            drop(no_arrivals);
            return cx.open_copy(&zone).await.map(|()| Attachment::In(zone));
        }
        match sessions.latest(id).filter(|_| is_here) {
            _ if !cx.leases.is_open(&zone) => return Ok(Attachment::In(zone)),
            Some(latest) if latest.visit == key.visit && latest.stream > key.stream => return Ok(Attachment::In(zone)),
            // The `replaced` that it was sent may have been lost.
            Some(latest) if latest.visit != key.visit && resuming => {
                return Err(Refusal::new("replaced", "This character has signed in elsewhere."));
            }
            _ => {}
        }
        let entered = cx.node.enter(found, sessions.add_player(key, id));
        drop(no_arrivals);
        if entered.await {
            // A first attachment is followed by this in `World::join`.
            let due = if resuming { cx.node.sanctions_due(id).await } else { Ok(None) };
            let told = match &due {
                Ok(due) => due.clone(),
                Err(_) => {
                    sessions.remove(key.stream);
                    Some(Command::Detach { visit: key.stream, linger: true })
                }
            };
            if let Some(told) = told {
                let _ = command(&*cx.node, id, told).await;
            }
            return due.map(|_| Attachment::Done);
        }
        sessions.remove(key.stream);
        return Ok(Attachment::In(zone));
    }
}
