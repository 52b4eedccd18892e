//! Follows docs/tutorial.md, and then each guide. A code block whose first line is a comment with a path is added to
//! that file. tests/web/tutorial.test.js plays the tutorial's steps in a browser.

use std::{fs, path::Path, process::Command};

use tempfile::TempDir;

const TUTORIAL: &str = include_str!("../docs/tutorial.md");

/// Whether it succeeded, and all that it said.
fn dormouse(command: &str, world: &Path) -> (bool, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_dormouse")).arg(command).arg(world).output().unwrap();
    (output.status.success(), [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap()).concat())
}

/// Each step leaves a sound world, and in the end the pages' tests pass.
fn follow(pages: &[&str]) -> TempDir {
    let world = TempDir::new().unwrap();
    assert!(dormouse("new", world.path()).0);
    let blocks = pages.iter().flat_map(|page| page.split("```").skip(1).step_by(2));
    for block in blocks.filter(|block| !block.starts_with("sh")) {
        let mut lines = block.lines().skip(1);
        let comment = lines.next().and_then(|line| line.strip_prefix("# ").or(line.strip_prefix("<!-- ")));
        let place = comment.expect("a block names its file").trim_end_matches(" -->");
        let path = world.path().join(place.trim_end_matches(", at the top"));
        let (old, new) = (fs::read_to_string(&path).unwrap_or_default(), lines.flat_map(|it| [it, "\n"]).collect());
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, if place.ends_with("top") { [new, old] } else { [old, new] }.concat()).unwrap();
        let (is_sound, said) = dormouse("check", world.path());
        assert!(is_sound && !said.contains("warning"), "after {place}:\n{said}");
    }
    let (passed, report) = dormouse("test", world.path());
    assert!(passed, "{report}");
    let written = pages.concat().matches("def test_").count();
    assert_eq!(report.matches("Passed tests/").count() - report.matches("Passed tests/carpenter").count(), written);
    world
}

#[test]
fn the_tutorial_is_true_and_its_broken_test_says_why() {
    let world = follow(&[TUTORIAL]);
    let tests = world.path().join("tests/cellar.py");
    fs::write(&tests, fs::read_to_string(&tests).unwrap().replace("\"open\"", "\"locked\"")).unwrap();
    let (passed, report) = dormouse("test", world.path());
    assert!(!passed && ["cellar.py:", "'open'", "locked", "seed"].iter().all(|it| report.contains(it)), "{report}");
}

#[test]
fn the_guide_to_a_weapon_is_true() {
    follow(&[TUTORIAL, include_str!("../docs/guides/weapon.md")]);
}

#[test]
fn the_guide_to_a_quest_is_true() {
    follow(&[TUTORIAL, include_str!("../docs/guides/quest.md")]);
}

#[test]
fn the_guide_to_a_dungeon_is_true() {
    follow(&[TUTORIAL, include_str!("../docs/guides/dungeon.md")]);
}
