//! Questions and trades end with their parties, and one player cannot use up what a script has for all.

use serde_json::{Value, json};

use crate::{
    model::{ClientMessage, Id, ServerMessage, Withdrawal},
    sim::{Sim, fixture::*},
};

const SHOP: &str = r#"
[shop]
behaviors.shop = {}
behaviors.health = { max = 1, respawn_ms = 60000 }
"#;

const SCRIPT: &str = r#"
def perform_talk(self, player):
    ask(player, "dialogue", text="Welcome.")
    if ask(player, "dialogue", text="A log?"):
        exchange(player, take={"coin": 1}, give={"log": 1})
def perform_slay(self, player, whom):
    hurt(whom, 1000)
def perform_ring(self, player):
    self.after(60000, "echo")
    sleep(60000)
def validate_open(self, player):
    if self.distance_to(player) > 50:
        return "too_far"
    return "locked"
def perform_open(self, player):
    pass
"#;

struct Scene {
    sim: Sim,
    shop: Id,
    ann: Id,
    bob: Id,
}

impl Scene {
    fn new() -> Self {
        let mut sim = Files::new(SHOP).with("scripts/shop.py", SCRIPT).sim();
        let (shop, ann, bob) = (sim.spawn("shop", (7, 5)), sim.join("ann", (5, 5)), sim.join("bob", (6, 5)));
        Self { sim, shop, ann, bob }
    }

    fn slay(&mut self, whom: Id) {
        let (slayer, cy) = (self.sim.spawn("shop", (9, 9)), self.sim.join("cy", (9, 9)));
        self.sim.interact(cy, slayer, "slay", json!({ "whom": whom })).unwrap();
    }

    fn offer(&mut self) -> u64 {
        self.sim.begin_interaction(self.ann, self.bob, "trade", json!({ "give": { "coin": 30 } }))
    }

    fn cancel(&mut self, req: u64) {
        self.sim.request(self.ann, |_| ClientMessage::Cancel { req: req.into() });
    }

    fn answer(&self, req: u64) -> String {
        self.sim.answer_to(self.ann, req).map_or("pending".into(), word)
    }
}

type Ending = fn(&mut Scene);

#[test]
fn a_dialogue_ends_with_either_party() {
    let endings: [Ending; 6] = [
        |scene| scene.slay(scene.ann),
        |scene| scene.slay(scene.shop),
        |scene| scene.sim.run(scene.sim.world().delete(scene.shop)).map(drop).unwrap(),
        |scene| scene.sim.patch(scene.shop, json!({ "zone": "cave" })).unwrap(),
        |scene| scene.sim.patch(scene.ann, json!({ "zone": "cave" })).unwrap(),
        |scene| drop(scene.sim.sign_in("ann")),
    ];
    for (case, end) in endings.into_iter().enumerate() {
        let mut scene = Scene::new();
        assert_eq!(scene.sim.ask(scene.ann, scene.shop, "talk"), "accepted");
        end(&mut scene);
        scene.sim.pass(10);
        assert_eq!(scene.sim.seen_by(scene.ann).questions, [], "case {case}");
    }
}

#[test]
fn the_dead_offer_nothing_unless_their_script_knows_of_death() {
    let mut scene = Scene::new();
    scene.slay(scene.shop);
    let Scene { mut sim, shop, ann, .. } = scene;
    sim.restart(0);
    sim.sign_in("ann").unwrap();
    assert_eq!(
        (sim.ask(ann, shop, "talk"), &sim.state(shop)["interaction"]["offers"]),
        ("unavailable".into(), &json!([]))
    );
    let corpse =
        format!("{SCRIPT}def validate_talk(self, player):\n    return None if self.health.current == 0 else 'alive'\n");
    sim.reload(&Files::new(SHOP).with("scripts/shop.py", &corpse)).unwrap();
    assert_eq!([sim.ask(ann, shop, "talk"), sim.ask(ann, shop, "ring")], ["accepted", "unavailable"]);
}

#[test]
fn a_trade_is_withdrawn_at_once_when_its_maker_goes() {
    let endings: [(Ending, &str); 6] = [
        (|scene| scene.slay(scene.ann), "unavailable"),
        (|scene| scene.slay(scene.bob), "unavailable"),
        (|scene| drop(scene.sim.walk(scene.ann, (4, 5))), "too_far"),
        (|scene| drop(scene.sim.walk(scene.bob, (7, 6))), "too_far"),
        (|scene| scene.sim.disconnect(scene.ann), "cancelled"),
        (|scene| scene.sim.leave(scene.ann), "cancelled"),
    ];
    for (case, (end, refusal)) in endings.into_iter().enumerate() {
        let mut scene = Scene::new();
        let req = scene.offer();
        end(&mut scene);
        assert_eq!(
            (scene.answer(req), scene.sim.seen_by(scene.bob).questions.len()),
            (refusal.into(), 0),
            "case {case}"
        );
    }
}

#[test]
fn an_offer_can_be_called_off_but_not_without_end() {
    let mut scene = Scene::new();
    let answers = [(); 5].map(|()| {
        let req = scene.offer();
        scene.cancel(req);
        scene.answer(req)
    });
    assert_eq!(answers, ["cancelled", "cancelled", "cancelled", "cancelled", "rate_limited"]);
    let told = &scene.sim.seen_by(scene.bob).messages;
    assert!(matches!(told.last(), Some(ServerMessage::Withdrawn { reason: Withdrawal::Cancelled, .. })));
}

#[test]
fn a_declined_trade_is_followed_by_a_pause_and_an_accepted_one_by_its_result() {
    let mut scene = Scene::new();
    let req = scene.offer();
    scene.sim.respond(scene.bob, None);
    assert_eq!(scene.sim.answer_to(scene.ann, req).unwrap().unwrap_err().detail.as_deref(), Some("declined"));
    let early = scene.offer();
    scene.sim.pass(5000);
    let late = scene.offer();
    scene.sim.respond(scene.bob, Some(true.into()));
    assert_eq!([early, late].map(|req| scene.answer(req)), ["rate_limited", "accepted"]);
    let result = json!(scene.sim.seen_by(scene.bob).messages.last());
    assert_eq!(result, json!({ "type": "traded", "with": scene.ann, "got": { "coin": 30 }, "gave": {} }));
}

#[test]
fn one_player_cannot_use_up_a_scripts_handlers_and_timers() {
    let Scene { mut sim, shop, ann, bob } = Scene::new();
    let answers: Vec<_> = (0..102).map(|_| sim.ask(ann, shop, "ring")).collect();
    assert_eq!(answers[99..], ["accepted", "rate_limited", "rate_limited"]);
    assert_eq!(sim.ask(bob, shop, "ring"), "accepted");
}

#[test]
fn a_scripts_refusal_is_noted_with_its_line_and_its_player() {
    let Scene { mut sim, shop, ann, .. } = Scene::new();
    assert_eq!(word(sim.interact(ann, shop, "open", Value::Null)), "locked");
    let incident = sim.inspect(shop).unwrap().recent.remove(0);
    assert_eq!(
        (incident.file.as_deref(), incident.line, incident.player),
        (Some("scripts/shop.py"), Some(14), Some(ann))
    );
}
