use super::{WORLD, assert_problems, map, sound};

#[track_caller]
fn assert_added(lines: &str, wanted: &[(&str, &str)]) {
    assert_problems(&[("world.toml", &format!("{WORLD}{lines}"))], wanted);
}

#[track_caller]
fn assert_changed(from: &str, to: &str, wanted: &[(&str, &str)]) {
    assert_problems(&[("world.toml", &WORLD.replace(from, to))], wanted);
}

#[test]
fn every_key_is_read() {
    let more = r#"view_radius = 9
zones."Old Mine" = { map = 'maps\mine.tmx', collision = { layers = ["ground"] } }
items.axe = { tool = "axe", was = "hatchet" }
recipes.axe = { needs = { coin = 2 }, makes = { axe = 1 }, work_ms = 1_500 }
client = { min_version = "1.10.0", update_url = "https://example.com/new" }
"#;
    let content = sound(&[("world.toml", &format!("{WORLD}{more}")), ("maps/mine.tmx", &map(&[]))]);
    let world = &content.rules.definitions;
    assert_eq!((&*world.name, &*world.player, &*world.start_zone, world.view_radius), ("Test", "hero", "field", 9));
    assert_eq!((world.items["axe"].stack, world.items["axe"].was.as_deref()), (1, Some("hatchet")));
    assert_eq!((world.recipes["axe"].needs["coin"], world.recipes["axe"].work_ms), (2, 1500));
    assert_eq!(content.min_version, Some(semver::Version::new(1, 10, 0)));
    assert!(content.zones["Old Mine"].map_url.starts_with("/maps/Old%20Mine.json?v="));
}

#[test]
fn the_start_and_the_player_must_exist() {
    assert_changed("x = 1", "x = 8", &[("world.toml:3", "(8, 1) is outside")]);
    assert_changed("zone = \"field\"", "zone = \"feild\"", &[("world.toml:3", "did you mean `field`?")]);
    assert_changed(", y = 1", "", &[("world.toml:3", "needs `y`")]);
    assert_changed("\"hero\"", "\"Hero\"", &[("world.toml:2", "did you mean `hero`?")]);
    assert_changed("field.tmx", "feild.tmx", &[("world.toml:4", "did you mean `maps/field.tmx`?")]);
    assert_problems(&[("templates/hero.toml", "\n[hero]")], &[("hero.toml:2", "needs `behaviors.player = {}`")]);
    assert_problems(&[("templates/hero.toml", "[hero]\nabstract = true")], &[("world.toml:2", "is abstract")]);
    let global = "[hero]\nbehaviors.player = {}\nglobal = true";
    assert_problems(&[("templates/hero.toml", global)], &[("hero.toml:3", "cannot be `global`")]);
}

#[test]
fn a_misspelt_key_is_one_problem_and_not_two() {
    assert_changed("player", "palyer", &[("world.toml:2", "did you mean `player`?")]);
    assert_changed(".map", ".mpa", &[("world.toml:4", "did you mean `map`?")]);
    assert_added("zones.field.collision.layer = ['ground']", &[("world.toml:6", "did you mean `layers`?")]);
    assert_added("colour = 1", &[("world.toml:6", "the keys here are name, edition, player")]);
}

#[test]
fn a_wrong_value_is_named() {
    assert_added("view_limit = 0", &[("world.toml:6", "from 1 to")]);
    assert_added("view_radius = 0", &[("world.toml:6", "from 1 to 128, not 0")]);
    assert_added("items.log.stack = '5'", &[("world.toml:6", "not \"5\"")]);
    assert_added("items.Coin = {}", &[("world.toml:6", "only in letter case")]);
    assert_added("items.gold.was = 'coin'", &[("world.toml:6", "`coin` still exists")]);
    assert_added("recipes.mint.makes.con = 1", &[("world.toml:6", "did you mean `coin`?")]);
    assert_added("recipes.mint.makes.coin = -1", &[("world.toml:6", "not -1")]);
    assert_added("client.min_version = '1.2'", &[("world.toml:6", "three parts")]);
    assert_added("client.update_url = 'JavaScript:go()'", &[("world.toml:6", "a URL")]);
    assert_added("zones.field.collision.layers = 'ground'", &[("world.toml:6", "`layers` is wrong")]);
    assert_added("zones.'../up'.map = 'maps/field.tmx'", &[("world.toml:6", "the zone name")]);
}

#[test]
fn a_syntax_error_brings_no_false_leads() {
    assert_changed("\"hero\"", "\"hero", &[("world.toml:2", "not valid TOML")]);
    assert_changed("y = 1 }", "y = 1", &[("world.toml:3", "a `{` is not closed")]);
    assert_changed("name =", "name\u{a0}=", &[("world.toml:1", "U+00A0")]);
    assert_changed("\"Test\"", "“Test”", &[("world.toml:1", "U+201C")]);
    assert_added("name = 'Again'", &[("world.toml:6", "duplicate key (at `name`)")]);
}
