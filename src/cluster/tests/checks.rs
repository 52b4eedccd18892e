//! What must hold after every commit, and what must hold in the end.

use std::collections::BTreeMap;

use super::{
    play::{Player, Socket},
    run::{MACHINES, Run, fail},
    world::{TOKENS, VIEW_RADIUS, WORTH, content},
};
use crate::{
    model::{Id, ListQuery, Listed, Tile, Value},
    world::World,
};

type Check = Result<(), String>;

macro_rules! require {
    ($holds:expr, $($why:tt)*) => {
        if !$holds {
            return Err(format!($($why)*));
        }
    };
}

fn number(value: &Value) -> i64 {
    value.as_i64().unwrap_or(0)
}

fn id(value: &Value) -> Id {
    value.as_str().unwrap().parse().unwrap()
}

/// Every count in the database, by owner and item.
fn holdings(run: &Run) -> BTreeMap<(Id, String), i64> {
    let all = "SELECT owner, item, count FROM item UNION ALL SELECT owner, item, 1 FROM dormouse_unique_item";
    let rows = run.database.rows(&format!("SELECT owner, item, sum(count) FROM ({all}) GROUP BY owner, item"));
    rows.iter().map(|row| ((id(&row[0]), row[1].as_str().unwrap().to_owned()), number(&row[2]))).collect()
}

fn worth(holdings: &BTreeMap<(Id, String), i64>) -> i64 {
    holdings.iter().map(|((_, item), count)| count * WORTH.iter().find(|it| it.0 == item).unwrap().1).sum()
}

pub fn baseline(run: &Run) -> (i64, Vec<Id>) {
    let travellers = run.database.rows("SELECT id FROM entity_hero UNION ALL SELECT id FROM entity_mule");
    (worth(&holdings(run)), travellers.iter().map(|row| id(&row[0])).collect())
}

pub fn after_commit(run: &Run) {
    run.count("commits checked");
    invariants(run).err().into_iter().for_each(fail);
}

fn invariants(run: &Run) -> Check {
    let Some((total, travellers)) = &*run.baseline.borrow() else { return Ok(()) };
    let holdings = holdings(run);
    require!(worth(&holdings) == *total, "the items are worth {}, not {total}: {holdings:?}", worth(&holdings));

    let unexplained = run.database.rows(
        "SELECT owner, item, id, sum(count) FROM (SELECT owner, item, '' AS id, count FROM item \
         UNION ALL SELECT owner, item, id, 1 FROM dormouse_unique_item \
         UNION ALL SELECT owner, item, id, -count FROM dormouse_opening \
         UNION ALL SELECT taker, item, coalesce(id, ''), -count FROM dormouse_history WHERE taker IS NOT NULL \
         UNION ALL SELECT giver, item, coalesce(id, ''), count FROM dormouse_history WHERE giver IS NOT NULL) \
         GROUP BY owner, item, id HAVING sum(count) <> 0",
    );
    require!(unexplained.is_empty(), "the history does not add up to the holdings: {unexplained:?}");

    for player in run.players.borrow().iter() {
        let (id, (sent, accepted)) = (player.character.id, player.tally("buy"));
        let receipts = holdings.get(&(id, "receipt".into())).copied().unwrap_or(0);
        require!(
            (accepted..=sent).contains(&receipts),
            "{id} has {receipts} receipts, for {accepted} accepted of {sent}"
        );
        let has_broken = player.sockets.iter().any(|socket| socket.has_broken_a_sanction());
        require!(!has_broken, "{id} has played while banned, or spoken while muted");
    }

    for sign in &run.staff.borrow().signs {
        let rows = run.database.rows(&format!("SELECT 1 FROM entity_sign WHERE id = '{sign}'"));
        require!(!rows.is_empty(), "the sign {sign} was saved, and is gone");
    }

    // A tax is counted in the write that brings its coin, and is either there or still on its way.
    let treasury = run.database.rows("SELECT id, taxes FROM entity_treasury").remove(0);
    let (taxes, coins) = (number(&treasury[1]), holdings.get(&(id(&treasury[0]), "coin".into())).copied().unwrap_or(0));
    require!(taxes == coins, "the treasury has counted {taxes} taxes, and holds {coins} coins");
    let posted = taxes + run.database.rows("SELECT id FROM dormouse_parcel WHERE letter LIKE '%tax%'").len() as i64;
    let tallies = run.players.borrow().iter().map(|player| player.tally("tax")).collect::<Vec<_>>();
    let (sent, accepted) = tallies.into_iter().fold((0, 0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
    require!((accepted..=sent).contains(&posted), "{posted} taxes are posted, for {accepted} accepted of {sent}");

    // A node that has lost its session may run on for a while, but nothing that it does can last.
    let nodes = (0..MACHINES).filter(|machine| run.database.has_session(*machine));
    let nodes: Vec<_> = nodes.filter_map(|machine| run.process(machine).node.borrow().clone()).collect();
    let awaited: Vec<_> = run.database.rows("SELECT id FROM dormouse_arrival").iter().map(|row| id(&row[0])).collect();
    for id in travellers {
        let zones: Vec<_> = nodes.iter().filter_map(|node| node.zone_of(*id)).collect();
        let times = zones.len() + usize::from(awaited.contains(id));
        require!(times <= 1, "{id} is in the world {times} times: in {zones:?}, with {awaited:?} on their way");
    }

    // A copy has its object once, or not yet, and nothing is left of one that was deleted.
    let misplaced = "SELECT zone FROM (SELECT zone FROM entity_shop UNION ALL SELECT zone FROM entity_barn) \
                     GROUP BY zone HAVING count(*) > 1 \
                     UNION SELECT zone FROM (SELECT zone FROM entity_shop UNION SELECT zone FROM entity_barn \
                     UNION SELECT zone FROM entity_ground_item UNION SELECT zone FROM entity_sign \
                     UNION SELECT zone FROM map_object) \
                     WHERE zone LIKE '%:%' AND zone NOT IN (SELECT name FROM dormouse_copy)";
    let misplaced = run.database.rows(misplaced);
    require!(misplaced.is_empty(), "{misplaced:?} has an object twice, or rows after its end");

    let stale = "SELECT id, era FROM (SELECT id, era FROM entity_hero UNION ALL SELECT id, era FROM entity_chest) \
                 WHERE era <> (SELECT count(*) FROM migration)";
    let stale = run.database.rows(stale);
    require!(stale.is_empty(), "these did not have each migration once: {stale:?}");
    Ok(())
}

/// What one socket was told, whatever became of it.
pub fn protocol(player: &Player, socket: &Socket) -> Check {
    let (id, picture) = (player.character.id, socket.picture.lock());
    require!(picture.breaches.is_empty(), "{id} was told something out of order: {}", picture.breaches[0]);
    for (req, (name, _)) in socket.asked.borrow().iter().filter(|(_, (_, own))| *own) {
        let missing =
            picture.answers.get(req).is_some_and(|it| it.as_ref().is_err_and(|it| it.reason == "no_such_target"));
        require!(!missing, "{id} was told no_such_target of its own action {name}, request {req}");
    }
    Ok(())
}

/// Every node is in, every request has its answer, and the clients, the zones and the database all say the same.
pub async fn agreement(run: &Run) -> Check {
    require!(run.reloads_under_way.get() == 0, "a reload has not ended");
    for machine in 0..MACHINES {
        let world = run.process(machine).world.borrow().clone().ok_or(format!("m{machine} does not start"))?;
        world.membership().map_err(|why| format!("m{machine}: {why}"))?;
        require!(world.content().fingerprint == content(run.version()).fingerprint, "m{machine} has other content");
    }
    let mut sockets = Vec::new();
    for player in run.players.borrow().iter() {
        let id = player.character.id;
        let socket = player.socket().filter(|it| it.visit.borrow().is_some()).ok_or(format!("{id} cannot sign in"))?;
        let open = socket.asked.borrow().keys().copied().find(|req| !socket.picture.lock().answers.contains_key(req));
        require!(open.is_none(), "{id} has no answer to its request {open:?}");
        require!(player.sockets.iter().filter(|it| it.is_alive()).count() == 1, "{id} has two sockets");
        sockets.push((id, socket.clone()));
    }
    let ids: Vec<_> = sockets.iter().map(|(id, _)| *id).collect();
    let look = async |world: World| {
        world.save().await?;
        let all = world.list(ListQuery { limit: Some(1000), ..ListQuery::default() }).await?.entities;
        let own = futures_util::future::try_join_all(ids.into_iter().map(|id| world.inspect(id))).await?;
        Ok::<_, crate::model::Refusal>((all, own))
    };
    let seen = run.call(fastrand::usize(..MACHINES), look).await.ok_or("a node has died")?;
    let ((all, own), holdings) = (seen.map_err(|why| format!("an admin is refused: {why}"))?, holdings(run));
    for id in run.baseline.borrow().iter().flat_map(|(_, travellers)| travellers) {
        require!(all.iter().any(|entity| entity.id == *id), "{id} is not in the world");
    }
    for parcel in run.database.rows("SELECT recipient, id FROM dormouse_parcel") {
        let is_closed =
            !run.database.rows(&format!("SELECT 1 FROM entity_barn WHERE id = '{}'", id(&parcel[0]))).is_empty()
                && !all.iter().any(|entity| entity.id == id(&parcel[0]));
        let is_full =
            run.database.rows(&format!("SELECT 1 FROM dormouse_unique_item WHERE owner = '{}'", id(&parcel[0]))).len()
                > 15;
        require!(is_closed || is_full, "the parcel {parcel:?} does not arrive");
    }
    for copy in run.database.rows("SELECT name FROM dormouse_copy WHERE open = 1") {
        require!(own.iter().any(|it| copy[0] == *it.entity.zone), "{copy:?} has no player, and does not close");
    }
    for ((id, socket), own) in sockets.iter().zip(own) {
        picture_is_true(socket, &own.entity, &all)?;
        let tokens = holdings.get(&(*id, "token".into())).copied().unwrap_or(0);
        require!(tokens >= TOKENS || run.staff.borrow().undo_in_doubt, "an undo has left {id} only {tokens} tokens");
        for (item, _) in WORTH {
            let held: i64 = own.items.iter().filter(|held| &*held.item == item).map(|held| held.count as i64).sum();
            let saved = holdings.get(&(*id, item.into())).copied().unwrap_or(0);
            require!(held == saved, "{id} holds {held} {item}, and the database says {saved}");
        }
    }
    Ok(())
}

fn picture_is_true(socket: &Socket, own: &Listed, all: &[Listed]) -> Check {
    let (id, picture) = (own.id, socket.picture.lock());
    require!(picture.zone.as_ref() == Some(&own.zone), "{id} is in {} and sees {:?}", own.zone, picture.zone);
    for entity in all {
        let (tile, is_global) = (Tile::new(entity.x, entity.y), &*entity.template == "beacon");
        let distance = if entity.zone == own.zone { tile.distance(Tile::new(own.x, own.y)) } else { u32::MAX };
        let Some(shown) = picture.entities.get(&entity.id) else {
            require!(distance > VIEW_RADIUS && !is_global, "{id} does not see {entity:?}");
            continue;
        };
        let state = if entity.id == id { &own.state } else { &entity.state };
        require!(distance <= 3 * VIEW_RADIUS || is_global, "{id} sees {entity:?} from afar");
        // A bank shows each player their own part.
        let agrees = shown.tile == tile && (shown.state == *state || &*entity.template == "bank");
        require!(agrees, "{id} sees {shown:?} for {entity:?}");
    }
    let ghost = picture.entities.keys().find(|id| !all.iter().any(|entity| entity.id == **id));
    require!(ghost.is_none(), "{id} sees {ghost:?}, which is not there");
    Ok(())
}
