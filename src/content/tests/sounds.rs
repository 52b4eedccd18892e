use super::sound;

#[test]
fn sounds_are_served_and_each_slip_in_their_catalogue_is_a_warning() {
    let catalogue = r#"{
        "sounds": {"bell": "Bell.OGG", "gong": "gong.ogg"},
        "events": {"hit.hero": {"file": ["bell.ogg"], "volume": 0.5},
                   "jump": "bell.ogg",
                   "die": {"file": "bell.ogg", "volume": 7}},
        "zones": {"feild": "bell.ogg",
                  "field": "../world.toml"}
    }"#;
    let content = sound(&[("art/sounds.json", catalogue), ("art/bell.ogg", "OggS")]);
    assert_eq!(content.asset("art/bell.ogg").unwrap(), b"OggS");
    let wanted =
        [(2, "no `art/gong.ogg`"), (4, "the events are"), (5, "`volume`"), (6, "`field`?"), (7, "must end in")];
    assert_eq!(content.warnings.len(), wanted.len(), "{:#?}", content.warnings);
    for (warning, (line, words)) in content.warnings.iter().zip(wanted) {
        assert!(warning.line == line && warning.message.contains(words), "{warning}");
    }
}
