//! Follows docs/tutorial.md. A code block whose first line is a comment with a path is added to that file.
//! tests/web/tutorial.test.js plays the same steps in a browser.

use std::{fs, io::Write, path::Path, process::Command};

/// Whether it succeeded, and all that it said.
fn dormouse(command: &str, world: &Path) -> (bool, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_dormouse")).arg(command).arg(world).output().unwrap();
    (output.status.success(), [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap()).concat())
}

#[test]
fn each_step_of_the_tutorial_leaves_a_sound_world_and_its_tests_pass() {
    let home = tempfile::tempdir().unwrap();
    let world = home.path().join("farm");
    assert!(dormouse("new", &world).0);
    let page = include_str!("../docs/tutorial.md");
    for block in page.split("```").skip(1).step_by(2).filter(|block| !block.starts_with("sh")) {
        let mut lines = block.lines().skip(1);
        let comment = lines.next().and_then(|line| line.strip_prefix("# ").or(line.strip_prefix("<!-- ")));
        let path = comment.expect("a block names its file").trim_end_matches(" -->");
        let mut file = fs::OpenOptions::new().create(true).append(true).open(world.join(path)).unwrap();
        lines.for_each(|line| writeln!(file, "{line}").unwrap());
        let (is_sound, said) = dormouse("check", &world);
        assert!(is_sound && !said.contains("warning"), "after {path}:\n{said}");
    }
    let (passed, report) = dormouse("test", &world);
    assert!(passed, "{report}");
    assert_eq!(report.matches("Passed tests/cellar.py").count(), page.matches("def test_").count(), "{report}");

    let tests = world.join("tests/cellar.py");
    fs::write(&tests, fs::read_to_string(&tests).unwrap().replace("\"open\"", "\"locked\"")).unwrap();
    let (passed, report) = dormouse("test", &world);
    assert!(!passed && ["cellar.py:", "'open'", "locked", "seed"].iter().all(|it| report.contains(it)), "{report}");
}
