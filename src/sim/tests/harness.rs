//! The simulator's own ways to race, crash and change the date, from Rust and from a world's tests.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::sim::{fixture::Files, run_tests, simulator::parse_date};

const BOX: &str = r#"
[box]
behaviors.box = {}
properties.held = { type = "int", default = 0, save = true }
properties.rung = { type = "string", default = "" }
"#;

const SCRIPT: &str = r#"
from datetime import datetime

def perform_open(self, player):
    if not self.held and exchange(player, give={"log": 1}):
        self.held = 1

def perform_wind(self, player):
    self.after(86_400_000, "ring")

def on_ring(self, sender):
    self.rung += datetime.now().isoformat()[:16]
"#;

fn files() -> Files {
    Files::new(BOX).with("scripts/box.py", SCRIPT)
}

#[track_caller]
fn passes(body: &str) {
    let start = "def test_it(world):\n    box, ann = world.spawn('box', 6, 5), world.join('ann')";
    let content = files().with("tests/it.py", &format!("{start}\n    {}", body.replace('\n', "\n    "))).content();
    let mut results = Vec::new();
    run_tests(&Arc::new(content), 1, "", |finished| results.push(finished.problems)).unwrap();
    assert_eq!(results, [[]], "{body}");
}

#[test]
fn requests_made_together_all_arrive_before_a_commit_returns() {
    let mut sim = files().sim();
    let (ann, chest) = (sim.join("ann", (5, 5)), sim.spawn("box", (6, 5)));
    let requests = sim.together(|sim| {
        let requests = [(); 3].map(|()| sim.begin_interaction(ann, chest, "open", Value::Null));
        assert_eq!(requests.map(|req| sim.answer_to(ann, req)), [None, None, None]);
        requests
    });
    assert_eq!(requests.map(|req| sim.answer_to(ann, req)), [Some(Ok(())), Some(Ok(())), Some(Ok(()))]);
    assert_eq!(sim.count(ann, "log"), 3);

    passes(
        "with world.together():\n    assert ann.interact(box, 'open') == 'pending'\n    world.advance(5000)\n    \
         ann.interact(box, 'open')\n    assert box.held == 0\nassert (box.held, ann.count('log')) == (1, 2)",
    );
    passes("with world.together():\n    ann.interact(box, 'open')\n    world.save()\n    assert box.held == 1");
    passes("with world.together():\n    assert world.join('bob').count('log') == 0");
}

#[test]
fn a_crash_keeps_what_a_server_would_have_saved() {
    for (ms, held) in [(0, 0), (999, 0), (1000, 1)] {
        let mut sim = files().sim();
        let (ann, chest) = (sim.join("ann", (5, 5)), sim.spawn("box", (6, 5)));
        sim.interact(ann, chest, "open", Value::Null).unwrap();
        sim.pass(ms);
        sim.crash();
        let ann = sim.join("ann", (5, 5));
        assert_eq!((sim.count(ann, "log"), &sim.state(chest)["held"]), (1, &json!(held)), "after {ms} ms");
    }
    passes("ann.interact(box, 'open')\nworld.crash()\nassert (world.join('ann').count('log'), box.held) == (1, 0)");
    passes(
        "world.save()\nwith world.together():\n    ann.interact(box, 'open')\n    world.crash()\n\
         assert world.join('ann').count('log') == 0",
    );
}

#[test]
fn the_date_can_be_set_forwards_and_back() {
    passes(
        "ann.interact(box, 'wind')\nworld.advance(3_600_000)\nworld.set_date('2027-01-02T17:59Z')\n\
         assert (now(), box.rung) == (1798912740000, '')\nworld.advance(86_400_000)\n\
         assert box.rung == '2027-01-03T16:59'\nann.interact(box, 'wind')\nworld.set_date('2035-06-01')\n\
         assert box.rung == '2027-01-03T16:592035-06-01T00:00'",
    );
    let mut sim = files().sim();
    let ann = sim.join("ann", (5, 5));
    sim.set_date("2027-01-02T18:59:00+01:00");
    assert_eq!((sim.now(), sim.act(ann, "stop", Value::Null)), (1_798_912_740_000, Ok(())));
    assert_eq!(parse_date("2027-01-02 17:59"), Ok(1_798_912_740_000));
    assert!(["Saturday", "2027-02-30", "1969-12-31", "9999-01-01"].iter().all(|date| parse_date(date).is_err()));
}

#[test]
fn scripts_and_tests_import_from_the_library_in_the_second_edition() {
    let pay =
        "from lib.shop.prices import LOGS\n\ndef pay(player, ways):\n    exchange(player, give={'log': LOGS // ways})";
    let test = "from lib.shop.prices import LOGS\nfrom lib.box import pay\ndef test_it(world):\n    \
        box, ann = world.spawn('box', 6, 5), world.join('ann')\n    ann.interact(box, 'open', ways=1)\n    \
        assert ann.count('log') == LOGS\n    ann.interact(box, 'open', ways=0)";
    let old = files()
        .with("scripts/box.py", "from lib.box import pay\ndef perform_open(self, player, ways):\n    pay(player, ways)")
        .with("scripts/lib/box.py", pay)
        .with("scripts/lib/shop/prices.py", "LOGS = 3\r\n")
        .with("tests/it.py", test);
    assert!(old.load().err().unwrap()[0].message.contains("edition = 2"));

    let new = old.edit("world.toml", "name =", "edition = 2\nname =");
    let mut problems = Vec::new();
    run_tests(&Arc::new(new.content()), 1, "", |finished| problems = finished.problems).unwrap();
    let places: Vec<_> = problems.iter().map(|problem| (&*problem.file, problem.line)).collect();
    assert_eq!(places, [("tests/it.py", 7), ("scripts/lib/box.py", 4)]);
    let unused = new.with("scripts/lib/spare.py", "\ndef f():\n    slep(1)").load().err().unwrap();
    assert!(unused[0].to_string().starts_with("scripts/lib/spare.py:3: the name `slep`"));
}
