//! What staff do meanwhile, each through any node.

use std::{rc::Rc, time::Duration};

use serde_json::json;
use tokio::time::Instant;

use super::{
    play::pick,
    run::{MACHINES, Run},
    world::{COPIES, ZONES},
};
use crate::{
    model::{Goods, Id, Patch, Refusal, Sanction, SanctionKind, Undo},
    world::World,
};

pub const JOBS: [&str; 9] = ["ban", "mute", "kick", "move", "grant", "send", "undo", "place", "delete and restore"];

const BAN_MS: u64 = 1500;

/// What the checks need to know of it.
#[derive(Default)]
pub struct Record {
    /// Until when each player is known to be banned.
    bans: Vec<(Id, Instant)>,
    muted: Vec<Id>,
    /// Each job that is under way, whom it is for, and when it began.
    under_way: Vec<(&'static str, Id, Instant)>,
    /// An undo failed, and may have a command on its way still.
    pub undo_in_doubt: bool,
    /// The signs that were made or restored, and have not been deleted since.
    pub signs: Vec<Id>,
}

impl Record {
    /// Until when a sanction that was confirmed keeps the player from this operation.
    pub fn forbids(&self, player: Id, operation: &str) -> Option<Instant> {
        let bans = self.bans.iter().filter(|(banned, _)| *banned == player).map(|(_, ends)| *ends);
        let is_muted = operation == "say" && self.muted.contains(&player);
        bans.chain(is_muted.then(|| Instant::now() + Duration::from_secs(3600))).max()
    }
}

pub async fn work(run: Rc<Run>, job: &'static str) {
    let player = fastrand::choice(run.players.borrow().iter()).unwrap().character.id;
    let (machine, it) = (fastrand::usize(..MACHINES), run.clone());
    let entry = (job, player, Instant::now());
    run.staff.borrow_mut().under_way.push(entry);
    let outcome = run.call(machine, async move |world| attempt(&it, &world, job, player).await).await;
    run.staff.borrow_mut().under_way.extract_if(.., |other| *other == entry).next();
    log::info!("staff on m{machine} {job}, for {player}: {outcome:?}");
    let is_done = outcome.as_ref().is_some_and(Result::is_ok);
    is_done.then(|| run.count(job));
    let was_turned_away = outcome.is_some_and(|it| it.is_err_and(|it| it.message.starts_with("Another undo")));
    run.staff.borrow_mut().undo_in_doubt |= job == "undo" && !is_done && !was_turned_away;
}

async fn attempt(run: &Run, world: &World, job: &str, player: Id) -> Result<(), Refusal> {
    let token = || Goods::from([("token".into(), 1)]);
    // A node that has lost its session has lost what it had not saved, and `save` no longer asks it.
    let sessions = run.database.sessions();
    let save = async || world.save().await.map(|()| sessions.len() == MACHINES && sessions == run.database.sessions());
    match job {
        "ban" => {
            // An earlier ban that is still under way may be stored later, and so replace this one.
            let under_way = run.staff.borrow().under_way.clone();
            let began = under_way.iter().filter(|it| (it.0, it.1) == (job, player)).map(|it| it.2).min().unwrap();
            let ends = began + Duration::from_millis(BAN_MS - 10);
            world.sanction(player, &Sanction::new(SanctionKind::Ban, "Rude", "gm", world.now(), Some(BAN_MS))?).await?;
            run.staff.borrow_mut().bans.push((player, ends));
        }
        "mute" => {
            world.sanction(player, &Sanction::new(SanctionKind::Mute, "Loud", "gm", world.now(), None)?).await?;
            run.staff.borrow_mut().muted.push(player);
        }
        "kick" => world.delete(player).await?,
        "move" => {
            let zone = Some(pick([pick(ZONES), pick(COPIES)]).into());
            world.patch(player, Patch { zone, x: Some(5), y: Some(5), ..Patch::default() }).await?;
        }
        "grant" => world.give(player, token()).await?,
        "send" => {
            let sent = world.post(player, token(), None).await;
            assert!(sent.as_ref().err().is_none_or(|it| !it.message.contains("shutting down")), "{sent:?}");
            sent?;
        }
        "undo" => {
            let undo: Undo = serde_json::from_value(json!({ "cause": "admin", "item": "token" })).unwrap();
            world.undo(undo).await?;
        }
        "place" => {
            let sign = |zone| json!({ "template": "sign", "zone": zone, "x": 7, "y": 7 });
            let zones = [pick(ZONES), pick(COPIES), pick(COPIES)];
            let made = world.spawn(serde_json::from_value(zones.map(sign).into()).unwrap()).await?;
            let is_saved = save().await?;
            let lasting = made.into_iter().zip(zones).filter(|(_, zone)| is_saved && !zone.starts_with("dungeon"));
            run.staff.borrow_mut().signs.extend(lasting.map(|(id, _)| id));
        }
        _ => {
            let sign = run.staff.borrow_mut().signs.pop().ok_or(Refusal::bad_request("there is no sign"))?;
            world.delete_undoably(sign).await?;
            // As a double click would.
            let (first, second) = tokio::join!(world.undelete(sign), world.undelete(sign));
            assert!(first.is_err() || second.is_err(), "{sign} was restored twice");
            first.or(second)?;
            let is_saved = save().await?;
            run.staff.borrow_mut().signs.extend(is_saved.then_some(sign));
        }
    }
    Ok(())
}
