//! `dormouse playtest`, through the real binary.

use std::{
    collections::BTreeSet,
    fs,
    path::Path,
    process::{Command, Output},
};

use serde_json::Value;
use tempfile::TempDir;

fn dormouse(command: &str, world: &Path, more: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_dormouse")).arg(command).arg(world).args(more).output().unwrap()
}

fn playtest(world: &Path, more: &[&str]) -> Value {
    let output = dormouse("playtest", world, &[&["--json"], more].concat());
    let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    assert_eq!(output.status.success(), findings(&report).is_empty());
    report
}

fn findings(report: &Value) -> &[Value] {
    report["findings"].as_array().unwrap()
}

const BRIEFLY: [&str; 4] = ["--players", "3", "--hours", "0.1"];

/// A world with one `stand`, which has this script.
fn stand(script: &str) -> TempDir {
    let world = TempDir::new().unwrap();
    let manifest = "edition = 2\nname = '<b>Stand'\nplayer = 'hero'\nstart = { zone = 'field', x = 1, y = 1 }\n\
        zones.field.map = 'field.tmx'\nitems = { coin.stack = 1000, log.stack = 10, gem = {} }";
    let templates = "[hero]\nbehaviors.player = {}\nbehaviors.inventories = { slots = 5, start = { coin = 100 } }\n\
        properties.paid = { type = 'bool', default = false }\n\
        [stand]\nbehaviors.stand = {}\nproperties.held = { type = 'int', default = 0, save = true }";
    let map = r#"<map orientation="orthogonal" width="8" height="8" tilewidth="1" tileheight="1">
        <objectgroup><object id="1" type="stand" x="4" y="4"/></objectgroup></map>"#;
    for (path, text) in
        [("world.toml", manifest), ("templates/all.toml", templates), ("field.tmx", map), ("scripts/stand.py", script)]
    {
        write(&world, path, text);
    }
    world
}

fn write(world: &TempDir, path: &str, text: &str) {
    let path = world.path().join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// The script has one finding of this kind, on this line. Its test fails until `wrong` is replaced by `right`.
#[track_caller]
fn finds(kind: &str, line: u32, script: &str, (wrong, right): (&str, &str)) {
    let world = stand(script);
    let report = playtest(world.path(), &BRIEFLY);
    let [finding] = findings(&report) else { panic!("{:#}", report["findings"]) };
    assert_eq!(
        (&finding["kind"], &finding["file"], &finding["line"]),
        (&kind.into(), &"scripts/stand.py".into(), &line.into())
    );
    let test = finding["test"].as_str().unwrap();
    assert!(test.lines().count() < 25, "{test}");
    write(&world, "tests/found.py", test);
    assert!(dormouse("check", world.path(), &[]).status.success(), "{test}");
    assert!(!dormouse("test", world.path(), &[]).status.success(), "{test}");

    write(&world, "scripts/stand.py", &script.replace(wrong, right));
    assert!(dormouse("test", world.path(), &[]).status.success(), "{test}");
    assert_eq!(findings(&playtest(world.path(), &BRIEFLY)), [] as [Value; 0]);

    write(&world, "scripts/stand.py", &script.replace("):\n", &format!("):  # playtest: allow {kind}\n")));
    assert_eq!(findings(&playtest(world.path(), &BRIEFLY)), [] as [Value; 0]);
}

#[test]
fn a_fault_is_found() {
    let script = "def perform_share(self, player, ways: int):\n    self.held = 100 // ways\n";
    finds("fault", 2, script, ("// ways", "// (ways or 1)"));
}

#[test]
fn a_race_is_found() {
    let script =
        "def perform_open(self, player):\n    commit(transfer(None, player, {'log': 1}))\n    self.despawn()\n";
    finds("race", 2, script, (")\n    self.despawn()", ", remove(self))"));
}

#[test]
fn a_race_between_two_different_requests_is_found() {
    let script = "def offer(self, player, item, mark):\n    if not self.held % 2 and not player.paid and ask(player, 'sure'):\n        \
        commit(transfer(None, player, {item: 1}), mark)\n\
        def perform_log(self, player):\n    offer(self, player, 'log', change(self, expect={'held': 0}, set={'held': 1}))\n\
        def perform_gem(self, player):\n    offer(self, player, 'gem', change(player, expect={'paid': False}, set={'paid': True}))\n";
    let report = playtest(stand(script).path(), &["--players", "9", "--hours", "0.1"]);
    let says =
        |finding: &Value| finding["message"].as_str().unwrap().contains("sends `gem` and `log` to `stand` together");
    assert!(findings(&report).iter().any(says), "{:#}", report["findings"]);
}

#[test]
fn a_change_that_a_crash_loses_is_found() {
    let script = "def perform_pay(self, player):\n    if commit(transfer(player, None, {'coin': 10})):\n        self.held += 10\n";
    finds("crash", 3, script, ("):\n        self.held += 10", ", change(self, add={'held': 10})):\n        pass"));
}

#[test]
fn a_loop_of_two_requests_is_found() {
    let script = "def perform_buy(self, player):\n    exchange(player, take={'coin': 10}, give={'log': 1})\n\
        def perform_sell(self, player):\n    exchange(player, take={'log': 1}, give={'coin': 11})\n";
    finds("loop", 4, script, ("11", "10"));
}

#[test]
fn a_gift_that_leaving_renews_is_a_loop() {
    let script = "def perform_ask(self, player):\n    \
        commit(transfer(None, player, {'gem': 1}), change(player, expect={'paid': False}, set={'paid': True}))\n";
    finds(
        "loop",
        2,
        script,
        ("player, expect={'paid': False}, set={'paid': True}", "self, expect={'held': 0}, set={'held': 1}"),
    );
}

#[test]
fn the_economy_is_measured_and_one_seed_gives_one_report() {
    let world = stand(
        "def perform_fish(self, player):\n    sleep(3000)\n    exchange(player, take={'coin': 1}, give={'log': 1})\n    \
         if self.held:\n        exchange(player, give={'gem': 1})\n",
    );
    let page = world.path().join("report.html");
    let report = playtest(world.path(), &[&BRIEFLY[..], &["--html", page.to_str().unwrap()]].concat());
    let (economy, fished) = (&report["economy"], &report["economy"]["items"]["log"]["sources"]["scripts/stand.py:3"]);
    assert!(
        fished.as_u64() > Some(10) && *fished == economy["items"]["coin"]["sinks"]["scripts/stand.py:3"],
        "{economy:#}"
    );
    assert!(economy["items"]["log"]["best_hour"]["by"]["scripts/stand.py:3"].as_u64() > Some(0));
    assert_eq!(economy["unreached"]["items"], serde_json::json!(["gem"]));
    assert_eq!(economy["unreached"]["lines"], serde_json::json!({"scripts/stand.py": [5]}));
    let page = fs::read_to_string(page).unwrap();
    assert!(page.contains("&lt;b&gt;Stand") && !page.contains("<b>Stand") && page.contains("<polyline"));

    assert_eq!(playtest(world.path(), &BRIEFLY), report);
    assert_ne!(playtest(world.path(), &[&BRIEFLY[..], &["--seed", "2"]].concat()), report);
}

mod whole_worlds {
    use super::*;

    #[test]
    #[ignore = "slow in a debug build"]
    fn the_mistakes_planted_in_the_mine_are_found_and_no_sound_script_is_blamed() {
        let mine = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/worlds/mine");
        let scripts = fs::read_dir(mine.join("scripts")).unwrap().map(|entry| entry.unwrap().path());
        let label = |path: std::path::PathBuf| {
            let kind = fs::read_to_string(&path).unwrap()[2..].split(':').next().unwrap().to_owned();
            (format!("scripts/{}", path.file_name().unwrap().display()), kind)
        };
        let mut planted: BTreeSet<_> = scripts.map(label).filter(|(_, kind)| kind != "sound").collect();
        // Its lost property is a third entity's, which the manual lists as not found.
        planted.retain(|(file, _)| file != "scripts/weighbridge.py");
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let report = playtest(&mine, &["--players", "12"]);
        let found: BTreeSet<_> = findings(&report).iter().map(|one| (text(&one["file"]), text(&one["kind"]))).collect();
        assert_eq!((planted.len(), found), (19, planted));
    }

    #[test]
    #[ignore = "slow in a debug build"]
    fn the_bundled_worlds_have_no_finding() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        for (world, hours) in [("config/world", "0.25"), ("config/starter", "0.5"), ("tests/worlds/kit", "0.1")] {
            let report = playtest(&root.join(world), &["--players", "3", "--hours", hours]);
            assert_eq!(findings(&report), [] as [Value; 0], "{world}");
        }
    }
}
