//! Copies of zones, on one node.

use serde_json::json;

use crate::{
    model::{Id, Tile},
    sim::{Sim, fixture::*},
};

const THINGS: &str = r#"
    [chest]
    behaviors.inventories = { slots = 9, shared = true }
    [gate]
    behaviors.portal = {}
    [sky]
    global = true
    [crop]
    behaviors.crop = {}
    properties.size = { type = "int", default = 0, save = true }
    [die]
    behaviors.die = {}
    properties.rolled = { type = "int", default = 0 }
"#;

const ZONES: &str = r#"
zones.dungeon = { map = "maps/room.tmj", copies = { idle_ms = 1000, exit = { zone = "cave", x = 9, y = 4 } } }
zones.farm = { map = "maps/room.tmj", copies = { idle_ms = 1000, keep = true } }
"#;

fn room(templates: &[&str]) -> String {
    let objects = templates.iter().zip(1..).map(|(it, id)| json!({ "id": id, "type": it, "x": 4, "y": 2 + id }));
    map(10, &[], objects.collect())
}

fn files() -> Files {
    Files::new(THINGS)
        .with("world.toml", &format!("{WORLD}{ZONES}"))
        .with("templates/hero.toml", &format!("{HERO}properties.party = {{ type = 'string', default = '' }}"))
        .with("maps/room.tmj", &room(&["chest", "die"]))
        .with("scripts/die.py", "def on_start(self):\n    self.rolled = random_int(1, 10**9)\n")
        .with(
            "scripts/crop.py",
            "def perform_sow(self, player):\n    self.after(60000, 'grow')\ndef on_grow(self, sender):\n    self.size += 1\n",
        )
}

impl Sim {
    #[track_caller]
    fn go(&mut self, id: Id, zone: &str) {
        self.patch(id, json!({ "zone": zone, "x": 3, "y": 3 })).unwrap();
    }

    fn place_of(&self, id: Id) -> (String, Tile) {
        (self.inspect(id).unwrap().entity.zone.to_string(), self.tile(id))
    }

    fn open_copies(&self) -> Vec<String> {
        let zones = self.run(self.world().zones()).unwrap().into_iter().map(|zone| zone.name.to_string());
        zones.filter(|name| name.contains(':')).collect()
    }

    #[track_caller]
    fn the(&self, template: &str, zone: &str) -> Id {
        let found: Vec<_> = self.list(Some(template)).into_iter().filter(|it| *it.zone == *zone).collect();
        assert_eq!(found.len(), 1, "{found:?}");
        found[0].id
    }

    fn deposit(&mut self, player: Id, zone: &str) -> Id {
        let chest = self.the("chest", zone);
        self.interact(player, chest, "give", json!({ "item": "coin", "count": 7 })).unwrap();
        chest
    }

    /// How many entities and map objects the database has in a zone.
    fn saved_in(&self, zone: &str) -> (usize, usize) {
        let crate::store::ZonePart { records, placed } = self.run(self.world().store().load_zone(zone, None)).unwrap();
        (records.len(), placed.len())
    }
}

#[test]
fn a_key_is_one_copy_and_an_idle_one_is_deleted_with_all_but_its_characters() {
    let mut sim = files().sim();
    let [ann, bob, cy] = ["ann", "bob", "cyd"].map(|name| sim.join(name, (5, 5)));
    [(ann, "dungeon:a"), (bob, "dungeon:a"), (cy, "dungeon:b")].into_iter().for_each(|(id, zone)| sim.go(id, zone));
    assert!(sim.seen_by(ann).sees(bob) && !sim.seen_by(ann).sees(cy));
    let (chest, rolled) = (sim.deposit(cy, "dungeon:b"), sim.state(sim.the("die", "dungeon:b"))["rolled"].clone());
    let sky = sim.spawn("sky", (1, 1));
    sim.go(sky, "dungeon:b");
    sim.leave(cy);
    sim.pass(999);
    assert_eq!(sim.open_copies(), ["dungeon:a", "dungeon:b"]);
    sim.pass(5);
    assert_eq!((sim.open_copies(), sim.saved_in("dungeon:b")), (vec!["dungeon:a".into()], (0, 0)));
    assert!(sim.inspect(chest).is_err() && !sim.seen_by(ann).sees(sky));

    // Another party has the key by now.
    sim.go(bob, "dungeon:b");
    sim.sign_in("cyd").unwrap();
    assert_eq!((sim.place_of(cy), sim.count(cy, "coin")), (("cave".into(), Tile::new(9, 4)), 93));
    assert_eq!(sim.count(sim.the("chest", "dungeon:b"), "coin"), 0);
    assert_ne!(sim.state(sim.the("die", "dungeon:b"))["rolled"], rolled);
}

#[test]
fn a_kept_copy_opens_as_it_was_with_its_deadlines_caught_up() {
    let mut sim = files().with("maps/room.tmj", &room(&["chest", "crop"])).sim();
    let ann = sim.join("ann", (5, 5));
    sim.go(ann, "farm:ann");
    let (chest, crop) = (sim.deposit(ann, "farm:ann"), sim.the("crop", "farm:ann"));
    assert_eq!(sim.ask(ann, crop, "sow"), "accepted");
    sim.leave(ann);
    sim.pass(2000);
    sim.restart(100_000);
    assert_eq!((sim.open_copies().len(), sim.list(None).len()), (0, 0));
    sim.sign_in("ann").unwrap();
    sim.pass(1);
    assert_eq!(
        (sim.place_of(ann).0, sim.count(chest, "coin"), &sim.state(crop)["size"]),
        ("farm:ann".into(), 7, &json!(1))
    );
}

#[test]
fn a_kept_copy_is_deleted_with_the_character_whose_id_is_its_key() {
    let mut sim = files().sim();
    let players = ["ann", "bob"].map(|name| sim.join(name, (5, 5)));
    let farms = players.map(|id| format!("farm:{id}"));
    for (id, farm) in players.into_iter().zip(&farms) {
        sim.go(id, farm);
        sim.deposit(id, farm);
        sim.go(id, "field");
    }
    sim.pass(2000);
    let kept = sim.saved_in(&farms[0]);
    sim.erase(players[0]).unwrap();
    sim.crash();
    sim.pass(2000);
    assert_ne!(kept, (0, 0));
    assert_eq!((farms.map(|farm| sim.saved_in(&farm)), sim.open_copies()), ([(0, 0), kept], vec![]));
}

#[test]
fn an_open_copy_outlasts_a_crash_and_then_closes_if_nobody_returns() {
    let mut sim = files().sim();
    let [ann, bob] = ["ann", "bob"].map(|name| sim.join(name, (5, 5)));
    sim.go(bob, "dungeon:b");
    sim.go(ann, "dungeon:a");
    let chest = sim.deposit(ann, "dungeon:a");
    sim.crash();
    sim.sign_in("ann").unwrap();
    sim.pass(2000);
    sim.sign_in("bob").unwrap();
    assert_eq!((sim.count(chest, "coin"), sim.open_copies()), (7, vec!["dungeon:a".into()]));
    assert_eq!((sim.place_of(ann).0, sim.place_of(bob).0), ("dungeon:a".into(), "cave".into()));
}

#[test]
fn one_who_comes_as_a_copy_closes_is_never_lost() {
    for (zone, wait) in ["dungeon:a", "farm:a"].into_iter().flat_map(|zone| (997..1003).map(move |wait| (zone, wait))) {
        let hero = "def perform_return(self, player, zone, ms):\n    sleep(ms)\n    teleport(self, zone, 3, 3)\n";
        let files = files().with("scripts/homing.py", hero);
        let mut sim = files.edit("templates/hero.toml", "[hero]", "[hero]\nbehaviors.homing = {}").sim();
        let ann = sim.join("ann", (5, 5));
        sim.go(ann, zone);
        sim.go(ann, "field");
        sim.act(ann, "return", json!({ "zone": zone, "ms": wait })).unwrap();
        sim.pass(5000);
        sim.restart(0);
        sim.sign_in("ann").unwrap();
        assert_eq!(
            (sim.place_of(ann).0, sim.count(ann, "coin"), sim.saved_in(zone)),
            (zone.into(), 100, (2, 2)),
            "{wait}"
        );
    }
}

#[test]
fn a_portal_takes_its_key_from_the_player() {
    let mut sim = files().sim();
    let gate = |per| json!({ "portal.zone": "dungeon", "portal.x": 3, "portal.y": 3, "portal.per": per });
    sim.spawn_with("gate", (6, 5), gate("party"));
    sim.spawn_with("gate", (4, 5), gate("player"));
    let players = [("ann", "red", 6), ("bob", "red", 6), ("cyd", "", 6), ("dee", "red", 4)].map(|(name, party, x)| {
        let player = sim.join(name, (5, 5));
        sim.set(player, "party", party);
        sim.walk(player, (x, 5));
        sim.pass(500);
        player
    });
    let wanted = ["red".into(), "red".into(), players[2].to_string(), players[3].to_string()];
    assert_eq!(players.map(|player| sim.place_of(player).0), wanted.map(|key| format!("dungeon:{key}")));
}

#[test]
fn a_wrong_name_or_setting_says_what_is_wrong() {
    let mut sim = files().sim();
    let ann = sim.join("ann", (5, 5));
    let long = format!("farm:{}", "x".repeat(65));
    for (zone, why) in [
        ("dungeon", "`dungeon:KEY`"),
        ("cave:a", "no `copies`"),
        ("farm:", "1 to 64"),
        ("farm:a b", "1 to 64"),
        ("farm:@party", "1 to 64"),
        (&long, "1 to 64"),
        ("frm:a", "`farm`"),
    ] {
        let refusal = sim.patch(ann, json!({ "zone": zone })).unwrap_err();
        assert!(refusal.message.contains(why), "{refusal}");
    }
    let portal = |settings| files().edit("templates/things.toml", "portal = {}", settings);
    for (files, why) in [
        (files().edit("world.toml", "zone = \"cave\"", "zone = \"farm:a\""), "not in a copy"),
        (files().edit("world.toml", "x = 9", "x = 99"), "`exit` is wrong"),
        (files().edit("world.toml", "keep = true", "kep = true"), "`keep`"),
        (files().edit("world.toml", "zone = \"field\"", "zone = \"farm\""), "`start` is wrong"),
        (portal("portal = { zone = 'farm' }"), "set `per`"),
        (portal("portal = { zone = 'cave', per = 'player' }"), "not a zone with `copies`"),
        (portal("portal = { zone = 'farm', per = 'prty' }"), "`party`"),
    ] {
        let problems = files.load().err().unwrap_or_default();
        assert!(problems.iter().any(|problem| problem.message.contains(why)), "{why}: {problems:?}");
    }
}

#[test]
fn a_reload_reaches_open_and_closed_copies() {
    let mut sim = files().sim();
    let [ann, bob] = ["ann", "bob"].map(|name| sim.join(name, (5, 5)));
    sim.go(ann, "farm:ann");
    sim.go(bob, "farm:bob");
    let chests = [(ann, "farm:ann"), (bob, "farm:bob")].map(|(id, zone)| sim.deposit(id, zone));
    sim.leave(bob);
    sim.pass(2000);
    sim.reload(&files().with("maps/room.tmj", &room(&["chest", "die", "crop"]))).unwrap();
    sim.sign_in("bob").unwrap();
    assert_ne!(sim.the("crop", "farm:ann"), sim.the("crop", "farm:bob"));
    assert_eq!(chests.map(|chest| sim.count(chest, "coin")), [7, 7]);
}

#[test]
fn an_idle_copy_costs_no_wake_and_an_admin_can_open_one() {
    let mut sim = files().sim();
    let new = serde_json::from_value(json!({ "template": "crop", "zone": "farm:z", "x": 1, "y": 1 })).unwrap();
    let crop = sim.run(sim.world().spawn(vec![new])).unwrap()[0];
    assert_eq!(sim.place_of(crop).0, "farm:z");
    sim.pass(2000);
    assert_eq!((sim.saved_in("farm:z"), sim.list(None).len(), sim.wakes()), ((3, 2), 0, 0));
}

#[test]
fn past_the_limit_a_traveller_stays_where_it_is() {
    let mut sim = files().with("maps/room.tmj", &room(&[])).sim();
    let ann = sim.join("ann", (5, 5));
    let new =
        |key| serde_json::from_value(json!({ "template": "gate", "zone": format!("dungeon:{key}"), "x": 1, "y": 1 }));
    let refusal = sim.run(
        sim.world().spawn((0..=crate::world::Options::default().max_copies).map(|key| new(key).unwrap()).collect()),
    );
    assert_eq!(refusal.unwrap_err().reason, "unavailable");
    assert_eq!(
        (word(sim.patch(ann, json!({ "zone": "farm:a" }))), sim.place_of(ann).0),
        ("unavailable".into(), "field".into())
    );
    sim.go(ann, "dungeon:7");
    sim.pass(2000);
    sim.go(ann, "farm:a");
}

#[test]
fn scripts_count_a_copys_players_and_reach_it_with_chat_and_parcels() {
    let script = r#"
def perform_count(self, player, zone):
    tell(None, str(population(zone)))
def perform_post(self, player, to):
    return commit(post(self, to, {"coin": 5})).reason
"#;
    let files = files().with("scripts/scout.py", script).edit("world.toml", "name =", "edition = 2\nname =");
    let mut sim = files.edit("templates/hero.toml", "[hero]", "[hero]\nbehaviors.scout = {}").sim();
    let [ann, bob] = ["ann", "bob"].map(|name| sim.join(name, (5, 5)));
    let chests = ["dungeon:a", "farm:a"].map(|zone| {
        sim.go(bob, zone);
        sim.the("chest", zone)
    });
    ["farm:a", "farm:b", "field"].into_iter().for_each(|zone| sim.act(ann, "count", json!({ "zone": zone })).unwrap());
    let heard = sim.seen_by(bob).messages.iter().map(|it| json!(it)).collect::<Vec<_>>();
    assert_eq!(heard.iter().filter_map(|it| it["text"].as_str()).collect::<Vec<_>>(), ["1", "0", "1"]);

    sim.go(bob, "field");
    sim.pass(2000);
    chests.into_iter().for_each(|chest| sim.act(ann, "post", json!({ "to": chest })).unwrap());
    sim.pass(2000);
    assert_eq!((sim.count(ann, "coin"), sim.open_copies().len()), (95, 0));
    sim.go(bob, "farm:a");
    sim.pass(1);
    assert_eq!(sim.count(chests[1], "coin"), 5);
}

/// Ann is in her farm, and Bob's is closed. Each has a chest with 7 coins.
fn two_farms() -> (Sim, [Id; 2], [Id; 2]) {
    crate::store::audit_every_commit();
    let mut sim = files().sim();
    let players = ["ann", "bob"].map(|name| sim.join(name, (5, 5)));
    let chests = [(players[0], "farm:ann"), (players[1], "farm:bob")].map(|(id, zone)| {
        sim.go(id, zone);
        sim.deposit(id, zone)
    });
    sim.leave(players[1]);
    sim.pass(2000);
    assert_eq!(sim.reload(&files()).unwrap(), [""; 0]);
    (sim, players, chests)
}

fn migrating(files: Files, line: &str) -> Files {
    files.with("migrations/0001_names.py", &format!("def migrate__names(names):\n    {line}\n"))
}

#[test]
fn a_renamed_zone_takes_its_copies_along() {
    let (mut sim, players, chests) = two_farms();
    sim.go(players[0], "dungeon:ann");
    let loot = sim.deposit(players[0], "dungeon:ann");
    let renamed =
        files().edit("world.toml", "zones.farm", "zones.ranch").edit("world.toml", "zones.dungeon", "zones.pit");
    assert!(sim.reload(&renamed).unwrap_err().iter().any(|problem| problem.message.contains("`farm` is gone")));
    sim.reload(&migrating(renamed, "names['zones'].update({'farm': 'ranch', 'dungeon': 'pit'})")).unwrap();
    sim.sign_in("bob").unwrap();
    assert_eq!(players.map(|id| sim.place_of(id).0), ["pit:ann", "ranch:bob"]);
    assert_eq!([sim.the("chest", "pit:ann"), sim.the("chest", "ranch:bob")], [loot, chests[1]]);
    sim.go(players[0], "ranch:ann");
    assert_eq!([loot, chests[0], chests[1]].map(|chest| sim.count(chest, "coin")), [7; 3]);
}

#[test]
fn a_map_edit_that_would_empty_the_copies_stops_until_one_line_moves_them_all() {
    let (mut sim, _, chests) = two_farms();
    let pasted = files().with("maps/room.tmj", &room(&["gate", "die", "chest"]));
    let problems = sim.reload(&pasted).unwrap_err();
    assert!(problems.len() == 1 && problems[0].message.contains(r#"["farm#1"] = "farm#"#), "{problems:?}");
    sim.reload(&migrating(pasted, "names['objects']['farm#1'] = 'farm#3'")).unwrap();
    sim.sign_in("bob").unwrap();
    assert_eq!(["farm:ann", "farm:bob"].map(|zone| sim.the("chest", zone)), chests);
    assert_eq!(chests.map(|chest| (sim.count(chest, "coin"), sim.tile(chest).y)), [(7, 5); 2]);
}

#[test]
fn taking_copies_from_a_zone_stops_until_they_are_discarded() {
    let (mut sim, players, _) = two_farms();
    let single = files().edit("world.toml", ", copies = { idle_ms = 1000, keep = true }", "");
    assert!(sim.reload(&single).unwrap_err()[0].message.contains("has no `copies` any more"));
    sim.reload(&migrating(single, "names['zones']['farm'] = None")).unwrap();
    sim.sign_in("bob").unwrap();
    assert_eq!(players.map(|id| sim.place_of(id).0), ["field"; 2]);
    assert_eq!(
        (sim.open_copies().len(), sim.saved_in("farm:bob"), sim.count(sim.the("chest", "farm"), "coin")),
        (0, (0, 0), 0)
    );
}

#[test]
fn an_admins_batch_is_made_whole_even_if_its_first_copies_close_before_its_last_open() {
    let sim = files().sim();
    let new = |key| json!({ "template": "chest", "zone": format!("farm:{key}"), "x": 1, "y": 1 });
    let wanted = (0..40).map(|key| serde_json::from_value(new(key)).unwrap()).collect();
    let slowly = async {
        loop {
            tokio::time::advance(std::time::Duration::from_millis(20)).await;
        }
    };
    let made = sim.run(async {
        tokio::select! { biased; made = sim.world().spawn(wanted) => made, never = slowly => never }
    });
    assert_eq!(made.unwrap().len(), 40);
    let chests = |key| sim.run(sim.world().store().load_zone(&format!("farm:{key}"), None)).unwrap().records;
    assert!(
        (0..40).all(|key| chests(key).iter().any(|it| &*it.snapshot.template == "chest" && it.snapshot.tile.x == 1))
    );
}
