//! What a zone shows when it is behind, and what a crowd is told.

use std::time::Duration;

use serde_json::json;

use crate::{model::ClientMessage, sim::Sim};

fn queue_and_late(sim: &Sim) -> (u64, u64) {
    sim.world().meters().iter().fold((0, 0), |(queue, late), zone| (queue + zone.queue, late + zone.late))
}

#[test]
fn timers_that_a_stall_made_late_are_counted_and_the_queue_empties() {
    let mut sim = Sim::with("[wolf]\nbehaviors.enemy = {}");
    let wolves: Vec<_> = (0..30).map(|x| sim.spawn("wolf", (x, 60))).collect();
    sim.pass(60_000);
    sim.run(sim.world().delete(wolves[0])).unwrap();
    sim.patch(wolves[1], json!({ "zone": "cave", "x": 1, "y": 1 })).unwrap();
    let (queue, before) = queue_and_late(&sim);
    assert_eq!(queue, 0);

    sim.run(async { tokio::time::advance(Duration::from_secs(10)).await });
    let (queue, late) = queue_and_late(&sim);
    assert!(queue == 0 && late - before >= 29, "{queue} wait and {late} were late");
}

#[test]
fn a_newcomer_sees_a_crowd_as_it_is_now() {
    let mut sim = Sim::with("");
    let crowd: Vec<_> = (0..20).map(|n| sim.join(&format!("player{n}"), (5, 5))).collect();
    sim.walk(crowd[0], (6, 5));
    sim.set(crowd[1], "health.max", 7);
    let late = sim.join("late", (5, 5));
    let picture = sim.seen_by(late);
    assert_eq!(picture.entities[&crowd[0]].tile, (6, 5).into());
    assert_eq!(picture.state(crowd[0])["move"]["facing"], "east");
    assert_eq!(picture.state(crowd[1])["health"]["max"], 7);
}

#[test]
fn steps_taken_at_once_reach_everyone_and_come_before_their_answers() {
    let mut sim = Sim::with("");
    let crowd: Vec<_> = (0..20).map(|n| sim.join(&format!("player{n}"), (n, 5))).collect();
    for y in 6..30 {
        for (x, player) in crowd.iter().enumerate() {
            let args = json!({ "x": x, "y": y }).as_object().cloned();
            sim.enqueue(*player, |req| ClientMessage::ActionRequested { req, action: "walk".into(), args });
        }
        sim.pass(100);
    }
    for player in crowd.iter().copied() {
        let picture = sim.seen_by(player);
        assert!(picture.entities.iter().all(|(id, seen)| seen.tile == sim.tile(*id)));
        let own = picture.messages.iter().filter_map(|message| {
            let message = json!(message);
            (message["type"] == "accepted" || (message["id"] == json!(player) && message["ms"] == 100))
                .then(|| message["type"] == "accepted")
        });
        assert_eq!(own.collect::<Vec<_>>(), [false, true].repeat(24));
    }
}

#[test]
fn a_request_that_has_waited_too_long_for_its_zone_is_refused_and_the_next_is_served() {
    let mut sim = Sim::with("");
    let ann = sim.join("ann", (5, 5));
    for (stall, answer) in [(1900, None), (2100, Some("unavailable")), (0, None)] {
        let req = sim.enqueue(ann, |req| ClientMessage::ActionRequested { req, action: "stop".into(), args: None });
        sim.run(tokio::time::advance(Duration::from_millis(stall)));
        assert_eq!(sim.answer_to(ann, req).unwrap().err().as_ref().map(|refusal| &*refusal.reason), answer);
    }
}
