//! A gateway's request for a stream. Only the node that runs the zone in a character's row may bring it into the world.

use super::{
    transport::{Attachment, Role, StreamKey, unavailable},
    travel::Travel,
};
use crate::{
    entity::Command,
    model::{Character, Id, Refusal},
    world::{Whereabouts, unless_absent},
};

pub async fn attach(travel: &Travel, key: StreamKey, role: Role, resuming: bool) -> Result<Attachment, Refusal> {
    let Travel { cx, sessions, .. } = travel;
    let open = cx.node.open.try_read().map_err(|_| unavailable("The world is being reloaded."))?;
    // A first attachment is followed by the same in `World::join`.
    let needs_sanctions = resuming && matches!(role, Role::Player(_));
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
        drop(open);
        if needs_sanctions && let Err(refusal) = apply_sanctions(travel, entity).await {
            sessions.remove(key.stream);
            let _ = travel.mail.command(entity, 0, Command::Detach { visit: key.stream, linger: true }).await;
            return Err(refusal);
        }
    }
    Ok(attachment)
}

/// The character may have left for another node in its first turn, as the dead do.
async fn apply_sanctions(travel: &Travel, id: Id) -> Result<(), Refusal> {
    let Some(due) = travel.cx.node.sanctions_due(id).await? else { return Ok(()) };
    unless_absent(travel.mail.command(id, 0, due).await).map(drop)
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
            return Ok(Attachment::Done);
        }
        sessions.remove(key.stream);
        return Ok(Attachment::In(zone));
    }
}
