//! Scripts in the simulator. What a designer could test is in Python, under tests/worlds/scripted.

use std::sync::Arc;

use serde_json::json;

use super::run_tests;
use crate::{
    content::{self, Content},
    entity::Catalog,
    model::{Folder, Id, Map, Value},
    script,
    sim::{
        Sim,
        fixture::{Files, word},
    },
};

/// How many tests ran, and each problem of those that failed.
fn run(content: Content, seed: u64) -> (usize, Vec<String>) {
    let (mut ran, mut failures) = (0, Vec::new());
    let outcome = run_tests(&Arc::new(content), seed, "", |finished| {
        ran += 1;
        failures.extend(finished.problems.iter().map(ToString::to_string));
    });
    failures.extend(outcome.err().iter().flatten().map(ToString::to_string));
    (ran, failures)
}

#[track_caller]
fn assert_passes(folder: Folder, seed: u64) {
    let (ran, failures) = run(content::load(folder, &Catalog::default()).unwrap(), seed);
    assert!(ran > 0 && failures.is_empty(), "seed {seed}: {failures:#?}");
}

#[test]
fn every_hook_and_call_works() {
    assert_passes(Folder::Disk(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/worlds/scripted").into()), 1);
}

#[test]
fn the_demo_passes_its_own_tests() {
    (1..3).for_each(|seed| assert_passes(content::demo(), seed));
}

#[test]
fn modifiers_effects_and_their_hooks_work() {
    assert_passes(Folder::Disk(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/worlds/gear").into()), 1);
}

/// A world of a page's code blocks, each of which names its file. One for `world.toml` is added to the usual one.
fn examples_of(page: &str) -> Files {
    page.split("```").skip(1).step_by(2).fold(Files::new("").with("templates/hero.toml", ""), |files, block| {
        let (_, text) = block.split_once('\n').unwrap();
        match text.lines().next().unwrap().strip_prefix("# ").expect("an example names its file") {
            "world.toml" => files.with("world.toml", &format!("edition = 2{}{text}", crate::sim::fixture::WORLD)),
            path => files.with(path, text),
        }
    })
}

#[test]
fn the_manuals_example_of_effects_runs() {
    assert_eq!(run(examples_of(include_str!("../../../docs/effects.md")).content(), 1), (1, vec![]));
}

/// The demo of the first release, less its art. It must never be edited.
#[test]
fn the_released_demo_still_passes_its_own_tests() {
    assert_passes(Folder::Disk(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/worlds/released").into()), 1);
}

#[test]
fn the_manuals_examples_run() {
    let files = examples_of(include_str!("../../../docs/scripts.md"));
    let content = files.content();
    let mut row = Map::from_iter([("ring_times".to_owned(), json!([5, 9]))]);
    content.migrations[0].apply("bell", &mut row).unwrap();
    assert_eq!(Value::from(row), json!({"rung": 2}));
    assert_eq!(run(content, 1), (2, vec![]));
}

const BELL: &str = r#"
[bell]
behaviors.bell = { pitch = 3 }
behaviors.health = { max = 5 }
properties.n = { type = "int", default = 0, max = 1000000, save = true }
properties.log = { type = "list", default = [], max = 9, save = true }
properties.fixed = { type = "list", default = [1], const = true }
"#;

fn bell(script: &str) -> Files {
    Files::new(BELL).with("scripts/bell.py", script)
}

fn ring(files: &Files) -> (Sim, Id, Id) {
    let mut sim = files.sim();
    let (bell, ann) = (sim.spawn("bell", (6, 5)), sim.join("ann", (5, 5)));
    (sim, bell, ann)
}

#[test]
fn a_failed_test_says_where_and_why() {
    let files = bell("def perform_ring(self, player):\n    self.n = 1 // self.n\n");
    for (body, wanted) in [
        ("assert bell.n + 1 == 3", &["tests/a.py:4: AssertionError: assert 1 == 3"][..]),
        ("bell.helth", &["tests/a.py:4: AttributeError: `bell` has no `helth`; did you mean `health`?"]),
        ("world.spawn('bel', 1, 1)", &["tests/a.py:4: ValueError: there is no template `bel`; did you mean `bell`?"]),
        ("ann.answer()", &["tests/a.py:4: RuntimeError: the player has no open question"]),
        ("world.advance(-1)", &["tests/a.py:4: ValueError: advance(): `ms` must be from 0"]),
        ("def f(): assert 0\n    f()", &["tests/a.py:4: AssertionError: assert 0 (called from line 5)"]),
        (
            "ann.interact(bell, 'ring')",
            &["tests/a.py:4: RuntimeError: a script", "scripts/bell.py:2: ZeroDivisionError"],
        ),
        ("pass\ndef test_it(world): pass", &["tests/a.py:1: a later `test_it` hides this one"]),
        ("pass\ndef test_two(world, more): pass", &["tests/a.py:5: this must be written `def test_two(world):`"]),
    ] {
        let test = format!(
            "def test_it(world):\n    bell = world.spawn('bell', 6, 5)\n    ann = world.join('ann')\n    {body}\n"
        );
        let (_, failures) = run(files.clone().with("tests/a.py", &test).content(), 1);
        let fits = failures.len() == wanted.len() && failures.iter().zip(wanted).all(|(got, w)| got.starts_with(w));
        assert!(fits, "{body}: {failures:?}");
    }
}

#[test]
fn one_seed_gives_one_history() {
    let files = bell("def on_start(self):\n    self.n = random_int(0, 999999)\n").with(
        "tests/a.py",
        "def test_it(world):\n    assert [world.spawn('bell', 1, 1).n, random_int(0, 999999)] == []\n",
    );
    let [first, again, other] = [5, 5, 6].map(|seed| run(files.content(), seed).1);
    assert!(first == again && first != other, "{first:?} {again:?} {other:?}");
}

#[test]
fn a_misshapen_handler_is_a_problem() {
    for (source, wanted) in [
        (
            "def perform_open(s, p): pass\ndef validate_opne(s, p): pass",
            "2: `validate_opne` has no `perform_opne`; did you mean `validate_open`?",
        ),
        ("def on_die(self): pass", "1: this must be written `def on_die(self, by):`"),
        (
            "def on_strat(self): pass",
            "1: `on_strat` handles a message, so its parameters must start with `self, sender`; did you mean `on_start`?",
        ),
        ("def perform_open(self): pass", "1: the parameters of `perform_open` must start with `self, player`"),
        ("def f(s, p): pass\nperform_open = f", "2: `perform_open` must be a `def` at the top of the file"),
    ] {
        assert_eq!(
            script::compile("a", "a.py", source, 1, &Default::default()).err().expect(source)[0].to_string(),
            format!("a.py:{wanted}")
        );
    }
}

#[test]
fn a_fault_refuses_its_request_and_the_entity_goes_on() {
    let cases = [
        ("perform", "self.n = 'x'", "`n` must be a whole number"),
        ("perform", "self.n = 10**7", "`n` must be at most"),
        ("perform", "self.m = 1", "has no property `m`"),
        ("perform", "self.x = 1", "`x` is read only"),
        ("perform", "self.fixed.append(2)", "`fixed` is const"),
        ("perform", "self.log.extend(range(10))", "`log` must have a length of at most 9"),
        ("perform", "self.health.max = -1", "`health.max`"),
        ("perform", "self.health.mx", "`health` has no `mx`; did you mean `max`?"),
        ("perform", "self.bell.pitch = 'high'", "`bell.pitch` must be like 3"),
        ("perform", "player.health.max = 1", "read only"),
        ("perform", "player.despawn()", "only `self` can despawn()"),
        ("perform", "player.count('cion')", "did you mean `coin`?"),
        ("perform", "exchange(player, take={'coin': -1})", "0 or more"),
        ("perform", "exchange(player, give={'cake': 1})", "there is no item `cake`"),
        ("perform", "exchange(player, set={'nope': 1})", "has no property `nope`"),
        ("perform", "hurt(player, -1)", "must not be negative"),
        ("perform", "teleport(player, 'moon', 1, 1)", "there is no zone `moon`"),
        ("perform", "spawn('bell', -1, 1)", "outside the zone"),
        ("perform", "send(self, 'start')", "only the server calls `on_start`"),
        ("perform", "sleep(1, 2)", "one argument too many"),
        ("perform", "return ''", "a refusal's word"),
        ("perform", "while True: pass", "steps"),
        ("perform", "while True: self.say('ding')", "in one second"),
        ("perform", "while True: self.after(10**9, 'never')", "timers"),
        ("validate", "self.n = 1", "may change nothing"),
        ("validate", "self.log.append(1)", "may change nothing"),
        ("validate", "sleep(1)", "may change nothing"),
        ("validate", "tell(player, 'hi')", "may change nothing"),
        ("validate", "return 5", "must return nothing, or a refusal's word"),
    ];
    let function = |(n, (role, body, _))| {
        format!("def perform_{n}(self, player): pass\ndef {role}_{n}(self, player):\n    {body}\n")
    };
    let source: String = cases.iter().copied().enumerate().map(function).collect();
    let (mut sim, bell, ann) =
        ring(&bell(&(source + "def perform_ring(self, player):\n    self.n += self.fixed[0]\n")));
    for (n, (_, body, wanted)) in cases.into_iter().enumerate() {
        assert_eq!(sim.ask(ann, bell, &n.to_string()), "script_error", "{body}");
        let [fault] = &sim.faults()[..] else { panic!("{body} should have one fault") };
        let placed = [2, 3].iter().any(|line| fault.starts_with(&format!("scripts/bell.py:{}: ", 3 * n + line)));
        assert!(placed && fault.contains(wanted), "{body}: {fault}");
        sim.pass(1000);
    }
    assert_eq!(sim.ask(ann, bell, "ring"), "accepted");
    assert_eq!((&sim.state(bell)["n"], &sim.state(bell)["log"]), (&json!(1), &json!([])));
}

#[test]
fn a_storm_of_messages_or_timers_or_waiters_dies_down() {
    for (body, wanted) in [
        ("send(self, 'ping'); send(self, 'ping')", "in one second"),
        ("self.after(1, 'ping'); self.after(1, 'ping')", "timers"),
        ("send(self, 'ping'); send(self, 'ping'); wait_for('never')", "handlers waiting"),
        ("send(self, 'ping', extra=1)", "does not fit"),
    ] {
        let script = format!(
            "def perform_ring(self, player):\n    send(self, 'ping')\ndef on_ping(self, sender):\n    {body}\n"
        );
        let (mut sim, bell, ann) = ring(&bell(&script));
        assert_eq!(sim.ask(ann, bell, "ring"), "accepted");
        sim.pass(100);
        let faults = sim.faults();
        assert!(faults.iter().any(|fault| fault.contains(wanted)), "{body}: {:?}", faults.first());
        let wakes = sim.wakes();
        sim.pass(10_000);
        assert_eq!(sim.wakes(), wakes, "{body}");
    }
}

#[test]
fn a_loop_of_empty_sleeps_lets_time_pass() {
    let (mut sim, bell, _) =
        ring(&bell("def on_start(self):\n    while True:\n        sleep(0)\n        self.n += 1\n"));
    sim.pass(50);
    assert_eq!(sim.state(bell)["n"], 50);
}

const RELOADED: &str = "
def on_start(self):
    self.log.append('start v1')
    sleep(5000)
    self.log.append('looped v1')

def perform_ring(self, player):
    log = self.log
    self.after(2000, 'echo')
    sleep(1000)
    log.append('woke v1')

def on_echo(self, sender):
    self.log.append('echo v1')

def on_stop(self):
    self.log.append('stop')
";

#[test]
fn a_reload_keeps_sleepers_on_old_code_and_restarts_only_a_changed_script() {
    let files = bell(RELOADED);
    let (mut sim, bell, ann) = ring(&files);
    sim.ask(ann, bell, "ring");
    sim.reload(&files.clone().edit("templates/things.toml", "pitch = 3", "pitch = 4")).unwrap();
    sim.set(bell, "bell.pitch", 5);
    assert_eq!(sim.state(bell)["log"], json!(["start v1"]));
    sim.reload(&files.edit("scripts/bell.py", "v1", "v2")).unwrap();
    let waits: Vec<_> = sim.inspect(bell).unwrap().waiting.into_iter().map(|wait| wait.what).collect();
    assert_eq!(waits, ["perform_ring sleeps", "on_start sleeps", "the timer `echo`"]);
    sim.pass(10_000);
    assert_eq!(sim.state(bell)["log"], json!(["start v1", "start v2", "woke v1", "echo v2", "looped v2"]));
}

#[test]
fn travel_does_not_start_a_script_again_and_removal_stops_it() {
    let (mut sim, bell, ann) = ring(&bell(RELOADED));
    sim.ask(ann, bell, "ring");
    sim.patch(bell, json!({"zone": "cave"})).unwrap();
    sim.pass(1500);
    sim.run(sim.world().remove_behavior(bell, "bell")).unwrap();
    sim.pass(10_000);
    assert_eq!(sim.state(bell)["log"], json!(["start v1", "woke v1", "stop"]));
}

#[test]
fn a_reload_brings_new_offers_and_needs() {
    let files = bell("");
    let (mut sim, bell, ann) = ring(&files);
    let script = "def perform_ring(self, player): pass\ndef on_appear(self, other): self.n += 1\n";
    sim.reload(&files.with("scripts/bell.py", script)).unwrap();
    let state = sim.seen_by(ann).state(bell);
    assert_eq!((&state["interaction"]["offers"], &state["n"]), (&json!(["ring"]), &json!(1)));
}

const SHOP: &str = "
def perform_buy(self, player):
    if not exchange(player, take={'coin': 60}, give={'gem': 1}):
        return 'poor'
    self.n += 1

def perform_hush(self, player):
    self.interrupt()
";

#[test]
fn an_exchange_is_answered_only_once_it_is_durable() {
    let (mut sim, bell, ann) = ring(&bell(SHOP));
    sim.run(sim.world().save()).unwrap();
    sim.hold_commits(true);
    let req = sim.begin_interaction(ann, bell, "buy", Value::Null);
    assert_eq!((sim.answer_to(ann, req), &sim.state(bell)["n"]), (None, &json!(0)));
    assert_eq!([sim.ask(ann, bell, "buy"), sim.ask(ann, bell, "hush")], ["poor", "accepted"]);
    sim.run(async { sim.world().store().commit() });
    assert_eq!((sim.answer_to(ann, req).map(word), &sim.state(bell)["n"]), (Some("accepted".into()), &json!(1)));
    sim.crash();
    let ann = sim.join("ann", (5, 5));
    assert_eq!((sim.count(ann, "coin"), sim.count(ann, "gem")), (40, 1));
}

#[test]
fn an_entity_asleep_in_a_script_is_small() {
    let script = "def on_start(self):\n    while True:\n        sleep(60000)\n        self.n = (self.n + 1) % 24\n";
    let mut sim = Sim::start(Arc::new(bell(script).content()), 1, false).unwrap();
    sim.spawn("bell", (1, 1));
    let before = script::python::live_bytes();
    (0..500).for_each(|_| _ = sim.spawn("bell", (1, 1)));
    sim.pass(60_000);
    let each = (script::python::live_bytes() - before) / 500;
    assert!(each < 4096, "{each} bytes");
}

#[track_caller]
fn assert_story(files: Files, body: &str) {
    let test =
        format!("def test_it(world):\n    bell = world.spawn('bell', 6, 5)\n    ann = world.join('ann')\n    {body}\n");
    assert_eq!(run(files.with("tests/a.py", &test).content(), 1), (1, vec![]));
}

#[test]
fn a_jump_to_another_zone_is_one_move_for_each_script() {
    let script = "def on_move(self):\n    self.log.append([self.zone, self.x])\n";
    let files = Files::new(&format!("{BELL}behaviors.echo = {{}}"));
    let files = files.with("scripts/bell.py", script).with("scripts/echo.py", script);
    assert_story(files, "world.place(bell, 3, 3, zone='cave'); assert bell.log == [['cave', 3]] * 2");
}

#[test]
fn an_entity_equals_its_id() {
    let script =
        "def perform_ring(self, p):\n    self.log = [p == p.id, self.id != self, p == self.id, None == p.id]\n";
    assert_story(bell(script), "ann.interact(bell, 'ring'); assert bell.log == [True, False, False, False]");
}

#[test]
fn a_test_may_expect_a_script_to_fail() {
    let files = bell("def perform_ring(self, player):\n    self.n = 'x'\n");
    assert_story(files, "assert ann.interact(bell, 'ring') == 'script_error'");
}

#[test]
fn a_property_may_be_named_after_another_templates_script() {
    let rope = "[rope]\nproperties.bell = { type = 'ref', of = 'bell' }";
    let files = bell("").with("templates/rope.toml", rope);
    assert_story(files.clone(), "assert world.spawn('rope', 1, 1, set={'bell': bell}).bell == bell");
    let clash = files.with("templates/rope.toml", &format!("{rope}\nbehaviors.bell = {{}}"));
    assert!(clash.load().err().unwrap()[0].message.contains("a behavior has that name"));
}

#[test]
fn a_native_request_takes_a_whole_float_for_an_integer() {
    let asked = "[ann.act('walk', x=x, y=5.0) for x in (4.0, 4.5)]";
    assert_story(bell(""), &format!("assert {asked} == ['accepted', 'bad_request']"));
}

#[test]
fn an_entity_can_pay_and_speak_as_it_dies() {
    let script = "def perform_ring(self, p): self.despawn(); on_die(self, p)
def on_die(self, by):
    if exchange(by, give={'gem': 1}):
        tell(by, 'paid')
";
    let files = bell(script);
    for name in ["attack", "ring"] {
        let paid = "assert (ann.count('gem'), ann.heard, world.all('bell')) == (1, ['paid'], [])";
        let ask = format!("bell.health.attackable = True; ann.interact(bell, '{name}'); world.advance(2000)");
        assert_story(files.clone(), &format!("{ask}; {paid}"));
    }
}

#[test]
fn the_exchange_of_an_entity_that_despawns_is_answered_only_once_it_is_durable() {
    let script = "def perform_ring(self, p):\n    self.despawn()\n    exchange(p, give={'gem': 1})\n";
    let (mut sim, bell, ann) = ring(&bell(script));
    sim.run(sim.world().save()).unwrap();
    sim.hold_commits(true);
    let req = sim.begin_interaction(ann, bell, "ring", Value::Null);
    assert_eq!(sim.answer_to(ann, req), None);
    sim.run(async { sim.world().store().commit() });
    assert_eq!((sim.answer_to(ann, req).map(word), sim.count(ann, "gem")), (Some("accepted".into()), 1));
}
