//! Whom a client is shown when more players are in view than the world allows.

use fastrand::Rng;
use serde_json::json;

use crate::{
    model::{Id, Tile},
    sim::{Sim, fixture::*},
};

fn limited(limit: usize) -> Files {
    Files::new("[rock]").edit("world.toml", "view_radius = 16", &format!("view_radius = 16\nview_limit = {limit}"))
}

/// Joins a player in each of these columns of one row, and lets the views settle.
fn line_up<const N: usize>(sim: &mut Sim, columns: [i32; N]) -> [Id; N] {
    let players = columns.map(|x| sim.join(&format!("at{x}"), (x, 10)));
    sim.pass(500);
    players
}

fn sees<const N: usize>(sim: &Sim, viewer: Id, others: [Id; N]) -> [bool; N] {
    others.map(|other| sim.seen_by(viewer).sees(other))
}

#[test]
fn the_nearest_players_are_shown_and_all_that_is_no_player() {
    let mut sim = limited(2).sim();
    let [far, farther, ann, near, nearer] = line_up(&mut sim, [12, 16, 1, 5, 2]);
    let rocks = [(); 3].map(|()| sim.spawn("rock", (15, 15)));
    assert_eq!(sees(&sim, ann, [ann, nearer, near, far, farther]), [true, true, true, false, false]);
    assert_eq!(sees(&sim, ann, rocks), [true; 3]);

    sim.walk(farther, (1, 11));
    sim.pass(3000);
    assert_eq!(sees(&sim, ann, [farther, nearer, near]), [true, true, false]);
    sim.leave(nearer);
    sim.pass(500);
    assert_eq!(sees(&sim, ann, [farther, near, far]), [true, true, false], "the next takes its place");
}

#[test]
fn pacing_makes_nobody_flicker() {
    let mut sim = limited(1).sim();
    let [west, ann, east] = line_up(&mut sim, [4, 9, 15]);
    let (mut chance, shown) = (Rng::with_seed(1), sees(&sim, ann, [west, east]));
    sim.take_messages(ann);
    for _ in 0..200 {
        let (player, x) = chance.choice([(west, 4), (ann, 9), (east, 14)]).unwrap();
        sim.walk(player, (x + chance.i32(0..2), 10));
        sim.pass(300);
        assert_eq!(sees(&sim, ann, [west, east]), shown);
    }
}

#[test]
fn those_who_deal_with_each_other_are_shown_ahead_of_the_nearer() {
    let mut sim = limited(1).sim();
    let [ann, bob, cy, di] = ["ann", "bob", "cy", "di"].map(|name| sim.join(name, (5, 5)));
    assert_eq!([sees(&sim, ann, [bob, di]), sees(&sim, di, [cy, ann])], [[true, false]; 2]);
    sim.begin_interaction(di, ann, "trade", json!({ "give": { "coin": 1 } }));
    sim.pass(0);
    assert_eq!([sees(&sim, ann, [bob, di]), sees(&sim, di, [cy, ann])], [[false, true]; 2]);

    sim.put(di, (15, 5));
    sim.pass(20_000);
    assert_eq!(sees(&sim, ann, [di]), [true]);
    sim.pass(60_000);
    sim.walk(bob, (6, 5));
    sim.pass(500);
    assert_eq!(sees(&sim, ann, [di]), [false], "it does not last for ever");
}

#[test]
fn nobody_hidden_is_much_nearer_than_anyone_shown() {
    for seed in 0..4 {
        let (mut chance, mut sim) = (Rng::with_seed(seed), limited(5).seeded(seed));
        let mut anywhere = || (chance.i32(0..16), chance.i32(0..16));
        let players: Vec<_> = (0..30).map(|number| sim.join(&format!("p{number}"), anywhere())).collect();
        for _ in 0..3 {
            players.iter().for_each(|player| drop(sim.walk(*player, anywhere())));
            sim.pass(4000);
            let tiles: Vec<Tile> = players.iter().map(|player| sim.tile(*player)).collect();
            for (viewer, centre) in players.iter().zip(&tiles) {
                let others = players.iter().zip(&tiles).filter(|(other, _)| *other != viewer);
                let (shown, hidden): (Vec<_>, Vec<_>) = others.partition(|(id, _)| sim.seen_by(*viewer).sees(**id));
                let distance = |(_, tile): &(_, &Tile)| centre.distance(**tile);
                let (farthest, nearest) = (shown.iter().map(distance).max(), hidden.iter().map(distance).min());
                assert!(
                    shown.len() == 5 && farthest <= nearest.map(|it| it + 2),
                    "seed {seed}: {shown:?} from {centre}"
                );
            }
        }
    }
}

#[test]
fn a_reload_sets_and_lifts_the_limit() {
    let mut sim = Files::new("[rock]").sim();
    let [ann, near, far] = line_up(&mut sim, [1, 2, 9]);
    assert!(sim.reload(&limited(1)).unwrap().contains(&"Change `view_limit` from none to 1.".to_owned()));
    assert_eq!(sees(&sim, ann, [near, far]), [true, false]);
    sim.reload(&Files::new("[rock]")).unwrap();
    assert_eq!(sees(&sim, ann, [near, far]), [true, true]);
}
