use super::*;

const BELL: &str = r#"
[bell]
behaviors.bell = { echo_ms = 5 }
behaviors.skills = { mining = 1 }
properties.rung = { type = "int", default = 0 }
[other]
properties.mood = { type = "int", default = 0 }
"#;

fn warnings(changes: &[(&str, &str)]) -> Vec<String> {
    let content = sound(&[&[(THINGS, BELL), ("scripts/bell.py", "")], changes].concat());
    content.warnings.iter().filter(|warning| warning.file.ends_with(".py")).map(ToString::to_string).collect()
}

fn in_handler(line: &str) -> Vec<String> {
    let script = format!(
        "PAY = {{'coins': 1}}\ndef perform_ring(self, player):\n    {line}\ndef on_echo(self, sender):\n    pass"
    );
    warnings(&[("scripts/bell.py", &script)])
}

#[test]
fn a_misspelt_name_is_warned_of() {
    for (line, said) in [
        ("self.runng += 1", "3: no template with this script has the property `runng`; did you mean `rung`?"),
        ("print(self.mood)", "3: no template with this script has the property `mood`; did you mean `move`?"),
        ("print(player.helth.max)", "3: no template with `player` has the property `helth`; did you mean `health`?"),
        ("sleep(self.bell.eco_ms)", "3: no template gives `bell` the setting `eco_ms`; did you mean `echo_ms`?"),
        ("spawn('bel', 1, 1)", "3: there is no template `bel`; did you mean `bell`?"),
        ("self.nearby(1, template='ghost')", "3: there is no template `ghost`"),
        ("exchange(player, give=PAY)", "1: there is no item `coins`; did you mean `coin`?"),
        ("player.count('gem')", "3: there is no item `gem`"),
        ("grant_xp(player, 'minning', 1)", "3: no template lists the skill `minning`; did you mean `mining`?"),
        ("player.level('cooking')", "3: no template lists the skill `cooking`"),
        ("teleport(player, 'feld', 1, 1)", "3: there is no zone `feld`; did you mean `field`?"),
        ("find('gate')", "3: no map has an object named `gate`"),
        ("self.after(1, 'eco')", "3: no script has `on_eco`; did you mean `echo`?"),
    ] {
        assert_eq!(in_handler(line), [format!("scripts/bell.py:{said}")]);
    }
    for (name, meant) in [("on_helth_loss", "on_health_loss"), ("preform_ring", "perform_ring"), ("On_Die", "on_die")] {
        let found = warnings(&[("scripts/bell.py", &format!("def {name}(self, amount, by):\n    pass"))]);
        assert_eq!(found, [format!("scripts/bell.py:1: nothing calls `{name}`; did you mean `{meant}`?")]);
    }
}

#[test]
fn what_only_looks_wrong_is_not() {
    for line in [
        "print(self.rung, self.x, self.skills.mining, self.bell.echo_ms, self.say, player.player.name)",
        "hasattr(self, 'mood') and self.mood",
        "'banana'.count('a'); text = 'b'; text.count('b')",
        "spawn = print; spawn('ghost')",
        "player = find(str(1)); print(player.anything)",
        "player.level('cooking') and grant_xp(player, 'cooking', 1)",
        "send(self, 'for_whoever_listens')",
        "class Note:\n        def text(self):\n            return self.words",
    ] {
        assert_eq!(in_handler(line), [""; 0], "{line}");
    }
    let script = "def on_dye(self, sender):\n    send(self, 'dye')\ndef on_ping(self, sender):\n    pass";
    assert_eq!(warnings(&[("scripts/bell.py", script)]), [""; 0]);
}

#[test]
fn the_first_edition_is_told_that_others_can_run_a_players_action() {
    let hero = format!("{HERO}behaviors.hero = {{}}");
    let open = "def perform_eat(self, player):\n    pass\n";
    let with = |script: &str, world: &str| {
        warnings(&[("templates/hero.toml", &hero), ("scripts/hero.py", script), ("world.toml", world)])
    };
    assert!(with(open, WORLD)[0].starts_with("scripts/hero.py:1: any other player can make this one `eat`"));
    assert_eq!(with(open, &format!("edition = 2\n{WORLD}")), [""; 0]);
    let guarded = format!("{open}def validate_eat(self, player):\n    if player.id != self.id:\n        return 'no'");
    assert_eq!(with(&guarded, WORLD), [""; 0]);
}

#[test]
fn the_bundled_worlds_have_no_warning_of_a_script() {
    let starter = Folder::Disk(concat!(env!("CARGO_MANIFEST_DIR"), "/config/starter").into());
    for folder in [demo(), starter] {
        let warnings = survey(folder, &behaviors::catalog()).warnings;
        assert_eq!(
            warnings.iter().filter(|warning| warning.file.ends_with(".py")).collect::<Vec<_>>(),
            [] as [&crate::model::Problem; 0]
        );
    }
}
