use serde_json::json;

use crate::{
    model::{Id, Tile},
    sim::{Sim, fixture::*},
};

const WOLF: &str = r#"
    [wolf]
    behaviors.move = { step_ms = 1190 }
    behaviors.health = { max = 6, attackable = true }
    behaviors.enemy = { patrol_radius = 3, drops = { log = 2, gem = 1 }, xp = 50 }
    [sentry]
    extends = "wolf"
    behaviors.enemy.stand_ms = [600000, 600000]
"#;

fn doing(sim: &Sim, wolf: Id) -> String {
    sim.inspect(wolf).unwrap().waiting.into_iter().find(|waiting| &*waiting.behavior == "enemy").unwrap().what
}

#[test]
fn it_patrols_near_home_and_shows_no_states() {
    let mut sim = Sim::with(WOLF);
    let (wolf, ann) = (sim.spawn("wolf", (20, 20)), sim.join("ann", (10, 20)));
    sim.pass(600_000);
    let moves = sim.seen_by(ann).heard("move", wolf);
    assert!(moves.len() > 100);
    for step in moves {
        assert!(serde_json::from_value::<Tile>(step.clone()).unwrap().distance(Tile::new(20, 20)) <= 3);
        assert!(step["ms"] == 1190 || step["ms"] == 1683);
    }
    assert!(sim.seen_by(ann).states(wolf).is_empty() && sim.state(wolf).get("enemy").is_none());
}

#[test]
fn a_player_within_two_steps_cuts_standing_short() {
    let mut sim = Sim::with(WOLF);
    let (wolf, ann) = (sim.spawn("sentry", (10, 5)), sim.join("ann", (7, 5)));
    assert_eq!(doing(&sim, wolf), "standing");
    sim.walk(ann, (8, 5));
    assert_eq!((doing(&sim, wolf), sim.tile(wolf)), ("pursuing".into(), (9, 5).into()));
    sim.pass(1190 + 2000);
    assert_eq!((doing(&sim, wolf), &sim.state(ann)["health"]["current"]), ("fighting".into(), &json!(97)));
}

#[test]
fn a_patrol_is_cut_short_only_when_its_step_ends() {
    let mut sim = Sim::with(WOLF);
    let (wolf, ann) = (sim.spawn("wolf", (20, 20)), sim.join("ann", (5, 5)));
    while doing(&sim, wolf) != "patrolling" {
        sim.pass(10);
    }
    sim.put(ann, sim.tile(wolf).offset(2, 0));
    sim.pass(1100);
    assert_eq!(doing(&sim, wolf), "patrolling");
    sim.pass(600);
    assert_eq!(doing(&sim, wolf), "pursuing");
}

#[test]
fn it_follows_and_gives_up_beyond_five_or_when_the_target_leaves() {
    let mut sim = Sim::with(WOLF);
    let (wolf, ann) = (sim.spawn("sentry", (10, 5)), sim.join("ann", (9, 5)));
    sim.put(ann, (10, 10));
    sim.pass(5000);
    assert_eq!((sim.tile(wolf), doing(&sim, wolf)), ((10, 9).into(), "fighting".into()));
    sim.put(ann, (10, 15));
    assert_eq!(doing(&sim, wolf), "standing");
    sim.put(ann, (10, 10));
    sim.leave(ann);
    assert_eq!(doing(&sim, wolf), "standing");
    assert_eq!(sim.inspect(wolf).unwrap().settings["enemy"]["target"], json!(null));
}

#[test]
fn it_does_not_strike_up_a_cliff_and_gives_up_on_the_dead() {
    let mut sim = Files::new(WOLF).with_field(&["....^"]).sim();
    let (wolf, ann) = (sim.spawn("sentry", (3, 0)), sim.join("ann", (4, 0)));
    sim.pass(10_000);
    assert_eq!((doing(&sim, wolf), &sim.state(ann)["health"]["current"]), ("lurking".into(), &json!(100)));
    sim.set(wolf, "ability.damage", 100);
    sim.put(ann, (2, 0));
    sim.pass(10);
    assert_eq!((doing(&sim, wolf), sim.tile(ann)), ("standing".into(), (5, 5).into()));
}

#[test]
fn paused_and_target_steer_it() {
    let mut sim = Sim::with(WOLF);
    let wolf = sim.spawn_with("wolf", (10, 5), json!({ "enemy.paused": true }));
    let (ann, bob) = (sim.join("ann", (9, 5)), sim.join("bob", (14, 5)));
    sim.pass(60_000);
    assert_eq!((sim.tile(wolf), &sim.state(ann)["health"]["current"]), ((10, 5).into(), &json!(100)));
    sim.patch(wolf, json!({ "set": { "enemy.paused": false, "enemy.target": bob } })).unwrap();
    sim.pass(4000);
    assert_eq!((sim.tile(wolf), &sim.state(bob)["health"]["current"]), ((13, 5).into(), &json!(99)));
}

#[test]
fn a_kill_drops_loot_and_trains_the_killer() {
    let mut sim = Sim::with(WOLF);
    let (wolf, ann) = (sim.spawn("sentry", (6, 5)), sim.join("ann", (5, 5)));
    sim.set(ann, "ability.skill", "combat");
    sim.ask(ann, wolf, "attack");
    sim.pass(500);
    assert_eq!(sim.seen_by(ann).heard("die", wolf)[0]["by"], json!(ann));
    assert!(sim.state(wolf).is_null());
    let loot: Vec<_> = sim.list(Some("ground_item")).into_iter().map(|item| item.state["pickup"].clone()).collect();
    assert_eq!(loot, [json!({ "item": "gem", "count": 1 }), json!({ "item": "log", "count": 2 })]);
    assert_eq!(sim.state(ann)["skills"]["combat"]["xp"], 56);
}

#[test]
fn those_that_no_player_sees_wake_together() {
    let mut sim = Sim::with(WOLF);
    let (seen, _) = (sim.spawn("wolf", (15, 15)), sim.join("ann", (5, 5)));
    let unseen = sim.spawn("wolf", (90, 90));
    let mut on_the_beat = [0, 0];
    for _ in 0..100 {
        sim.pass(1777);
        for (count, wolf) in on_the_beat.iter_mut().zip([seen, unseen]) {
            let waiting = sim.inspect(wolf).unwrap().waiting;
            *count += waiting.iter().filter(|wait| wait.until.is_some_and(|at| at % super::BEAT_MS == 0)).count();
        }
    }
    assert!(on_the_beat[0] < 50 && on_the_beat[1] == 100, "{on_the_beat:?}");
}

#[test]
fn a_dozer_sets_no_timer_until_a_player_can_see_it() {
    let mut sim = Sim::with(WOLF);
    let wolf = sim.spawn_with("wolf", (90, 90), json!({ "enemy.doze": true }));
    let ann = sim.join("ann", (5, 5));
    sim.pass(5000);
    let wakes = sim.wakes();
    sim.pass(3_600_000);
    assert_eq!(sim.wakes(), wakes);
    sim.put(ann, (80, 80));
    sim.pass(60_000);
    assert!(!sim.seen_by(ann).heard("move", wolf).is_empty());
}

#[test]
fn it_notices_one_who_walks_up_from_beyond_where_it_gives_up() {
    let mut sim = Sim::with(WOLF);
    let (wolf, ann) = (sim.spawn_with("sentry", (16, 5), json!({ "aware.range": 9 })), sim.join("ann", (5, 5)));
    for _ in 0..2 {
        let at = sim.tile(wolf);
        sim.put(ann, at.offset(-7, 0));
        sim.pass(2000);
        assert_eq!(doing(&sim, wolf), "standing");
        sim.put(ann, sim.tile(wolf).offset(-5, 0));
        assert_eq!(doing(&sim, wolf), "pursuing");
    }
}

#[test]
fn it_comes_for_one_who_shoots_it_from_afar() {
    let mut sim = Sim::with(WOLF);
    let (wolf, ann) = (sim.spawn_with("sentry", (15, 5), json!({ "health.max": 1000 })), sim.join("ann", (5, 5)));
    sim.set(ann, "ability.range", 10);
    sim.ask(ann, wolf, "attack");
    sim.act(ann, "stop", json!({})).unwrap();
    sim.pass(12_000);
    assert_eq!((sim.tile(wolf), doing(&sim, wolf)), ((6, 5).into(), "fighting".into()));
}

#[test]
fn bait_that_it_cannot_reach_does_not_hold_it() {
    for hits in [true, false] {
        let mut sim = Files::new(WOLF).with_field(&["....^"]).sim();
        let (wolf, _bait) = (sim.spawn("sentry", (3, 0)), sim.join("bait", (4, 0)));
        let ann = sim.join("ann", (2, 0));
        if hits {
            sim.ask(ann, wolf, "attack");
        }
        assert_eq!(sim.state(ann)["health"]["current"], 99);
    }
}

#[test]
fn it_backs_away_from_blows_that_it_cannot_answer() {
    let post = "[post]\nbehaviors.post = {}";
    let script = "def perform_jab(self, player, whom: str):\n    send(player, 'jab', whom=whom)\n";
    let hero = "def on_jab(self, sender, whom):\n    hurt(whom, 1)\n";
    let files = Files::new(&format!("{WOLF}\n{post}")).with("scripts/post.py", script).with("scripts/hero.py", hero);
    let files = files.edit("templates/hero.toml", "behaviors.player", "behaviors.hero = {}\nbehaviors.player");
    let mut sim = files.with_field(&["....^"]).sim();
    let (wolf, post, ann) = (sim.spawn("sentry", (3, 0)), sim.spawn("post", (4, 0)), sim.join("ann", (4, 0)));
    sim.interact(ann, post, "jab", json!({ "whom": wolf })).unwrap();
    sim.pass(20_000);
    assert!(sim.tile(wolf).distance(sim.tile(ann)) > 5, "{}", sim.tile(wolf));
}

#[test]
fn past_its_leash_it_is_whole_again_and_goes_home_heedless() {
    let mut sim = Sim::with(WOLF);
    let wolf = sim.spawn_with("sentry", (6, 5), json!({ "enemy.leash": 10, "move.step_ms": 100 }));
    let ann = sim.join("ann", (5, 5));
    sim.ask(ann, wolf, "attack");
    sim.walk(ann, (18, 5));
    sim.pass(5000);
    let farthest = sim.seen_by(ann).heard("move", wolf).iter().map(|step| step["x"].as_i64()).max();
    assert_eq!((farthest, sim.tile(wolf)), (Some(Some(16)), (6, 5).into()));
    assert_eq!(sim.state(wolf)["health"]["current"], 6);
}

#[test]
fn lured_round_a_long_wall_it_gets_home_dozing_or_restarted() {
    for (doze, restart) in [(false, false), (true, false), (true, true)] {
        let wall = format!("{}#", ".".repeat(50));
        let mut sim = Files::new(WOLF).with("maps/field.tmj", &map(100, &[&*wall; 45], json!([]))).sim();
        let wolf = sim.spawn_with("wolf", (49, 2), json!({ "enemy.doze": doze, "move.step_ms": 50 }));
        let ann = sim.join("ann", (49, 3));
        sim.set(ann, "health.invulnerable", true);
        sim.walk(ann, (51, 3));
        sim.pass(12_000);
        assert_eq!(sim.tile(wolf).x, 51);
        sim.leave(ann);
        if restart {
            sim.restart(0);
        }
        sim.pass(20_000);
        assert!(sim.tile(wolf).x < 50 && sim.tile(wolf).y <= 5, "{}", sim.tile(wolf));
    }
}

#[test]
fn the_blow_that_kills_it_gets_no_answer() {
    let mut sim = Sim::with(WOLF);
    let wolf = sim.spawn_with("sentry", (6, 5), json!({ "aware.range": 0, "health.max": 1 }));
    let ann = sim.join("ann", (5, 5));
    sim.ask(ann, wolf, "attack");
    assert_eq!((sim.state(wolf), &sim.state(ann)["health"]["current"]), (json!(null), &json!(100)));
}
