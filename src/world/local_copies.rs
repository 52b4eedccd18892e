//! Opens and closes the copies of a lone node.

use std::{future::ready, sync::Arc};

use futures_util::future::join_all;

use super::{held_calls::Held, map_objects::Edits, node::Node, zone::Zone};
use crate::{
    entity::Host,
    model::{Name, Tile},
    zone::Call,
};

pub async fn keep_opening(node: Arc<Node>) {
    loop {
        node.held.wanted.notified().await;
        let node = node.clone();
        actix::spawn(async move {
            let no_reload = node.loading.read().await;
            let opened = open_wanted(&node, true).await;
            drop(no_reload);
            join_all(opened.into_iter().map(|edits| node.follow_map(edits))).await;
        });
    }
}

/// Opens the copies that someone waits for. Unless `resume`, they are left paused.
pub async fn open_wanted(node: &Arc<Node>, resume: bool) -> Vec<Edits> {
    let open = async |(name, is_saved): (Name, bool)| {
        let copies = node.content().rules.definitions.copies_of(&name).cloned();
        let loaded = match &copies {
            Some(copies) if copies.keep || is_saved => {
                node.load_zone(&name, node.clone(), ready(Ok(Default::default()))).await
            }
            Some(_) => Ok(node.start_zone(&name, node.clone()).await),
            None => Err(node.no_such_zone(&name)),
        };
        match (&loaded, node.zone(&name)) {
            (Ok(_), Ok(zone)) => {
                resume.then(|| zone.post(Call::Resume));
                release(node, &zone);
                actix::spawn(close_when_idle(node.clone(), zone));
            }
            _ => {
                let held = node.held.by_copy.lock().remove(&name).unwrap_or_default();
                turn_away(node, held.calls, copies.map(|copies| copies.exit));
            }
        }
        loaded.inspect_err(|refusal| log::error!("the travellers to {name} are sent to its exit: {refusal}")).ok()
    };
    join_all(node.held.claim_all().into_iter().map(open)).await.into_iter().flatten().collect()
}

/// Under the lock, so that nothing overtakes what waited.
fn release(node: &Node, zone: &Zone) {
    let mut held = node.held.by_copy.lock();
    held.remove(&zone.name).into_iter().flat_map(|held| held.calls).for_each(|call| zone.post(call));
}

fn turn_away(node: &Node, calls: Vec<Call>, exit: Option<(Name, Tile)>) {
    for call in calls {
        match call {
            Call::Deliver(to, mail, chain) => node.deliver(to, mail, chain),
            Call::Begin(travellers, _, chain) => {
                for mut traveller in travellers {
                    let snapshot = &mut traveller.record.snapshot;
                    // With no exit, the zone is gone, and they go to the start.
                    exit.iter().for_each(|exit| (snapshot.zone, snapshot.tile) = exit.clone());
                    traveller.edited = true;
                    node.travel(traveller, chain.clone());
                }
            }
            _ => {}
        }
    }
}

pub async fn close_when_idle(node: Arc<Node>, zone: Arc<Zone>) {
    while node.until_idle(&zone).await {
        let Some(_open) = node.while_open().await.ok().filter(|_| node.runs(&zone)) else { return };
        let _no_undelete = zone.undeleting.lock().await;
        node.held.by_copy.lock().insert(zone.name.clone(), Held { claimed: true, ..Held::default() });
        if !node.retire(&zone, false).await {
            release(&node, &zone);
            continue;
        }
        // Travellers who came meanwhile are in the directory too, and have it opened again.
        let (mut directory, mut held) = (node.directory.write(), node.held.by_copy.lock());
        let mut gone = directory.take_zones(std::slice::from_ref(&zone.name));
        let calls = held.remove(&zone.name).unwrap_or_default().calls;
        let is_wanted = calls.iter().any(|call| matches!(call, Call::Begin(..)));
        for traveller in calls.iter().flat_map(|call| if let Call::Begin(them, ..) = call { &them[..] } else { &[] }) {
            let snapshot = &traveller.record.snapshot;
            directory.insert(snapshot.id, &snapshot.zone, &snapshot.template);
        }
        gone.retain(|(id, _)| directory.get(*id).is_none());
        node.close_zone(&zone.name);
        if is_wanted {
            held.insert(zone.name.clone(), Held { calls, ..Held::default() });
            node.held.wanted.notify_one();
        }
        drop((directory, held));
        gone.into_iter().for_each(|(id, _)| node.audience.despawn(id));
    }
}
