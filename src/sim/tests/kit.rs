use crate::{
    behaviors,
    content::{self, kit},
    model::Folder,
    sim::{Finished, run_tests},
};

/// Gives how many tests there were.
fn assert_passes(folder: Folder, seed: u64) -> usize {
    let content = content::load(folder, &behaviors::catalog()).unwrap_or_else(|problems| panic!("{problems:#?}"));
    // These maps are bare, so their settings may be warned of. A module's own Python may not.
    let mut failures: Vec<_> = content.warnings.iter().filter(|it| it.file.ends_with(".py")).cloned().collect();
    let mut count = 0;
    let report = |finished: Finished| {
        count += 1;
        failures.extend(finished.problems);
    };
    run_tests(&content.into(), seed, "", report).unwrap();
    assert_eq!(failures, [], "with seed {seed}");
    count
}

#[test]
fn every_module_passes_its_own_tests() {
    for kit::Listing { name, .. } in kit::listings(None) {
        let count = assert_passes(kit::test_world(&name, None).unwrap(), 1);
        assert!(count > 0 || name == "common", "`{name}` has no tests");
    }
}

#[test]
fn the_whole_kit_keeps_every_total_through_races_and_crashes() {
    for seed in 1..=2 {
        assert_eq!(
            assert_passes(Folder::Disk(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/worlds/kit").into()), seed),
            1
        );
    }
}
