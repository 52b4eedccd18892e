//! One world on three real processes, with a real PostgreSQL and a real NATS.

#![cfg(unix)]

#[path = "support/cluster.rs"]
mod cluster;
#[path = "support/crowd.rs"]
mod crowd;
#[path = "support/nats.rs"]
mod nats;
#[allow(dead_code, reason = "other tests use the rest")]
#[path = "support/postgres.rs"]
mod postgres;
mod support;

use std::{
    fs,
    io::{BufRead, BufReader},
    process::Command,
    thread,
};

use cluster::{Cluster, HERO, THINGS, ZONES, node, socket_url};
use crowd::{Crowd, count};
use nats::{Nats, Sieve};
use postgres::Postgres;
use serde_json::{Value, json};
use support::{ADMIN_TOKEN, Client, Server, Setup, until};

fn go(client: &mut Client, zone: &str) {
    assert_eq!(client.act("go", json!({"zone": zone})), "accepted");
    await_zone(client, zone);
}

#[track_caller]
fn await_zone(client: &mut Client, zone: &str) {
    let is_there = |client: &Client| client.messages("zone").last().is_some_and(|last| last["name"] == zone);
    client.until("the zone", |client| is_there(client) && client.entities.contains_key(&client.id));
}

#[track_caller]
fn await_chat(client: &mut Client, text: &str) {
    client.until(text, |client| client.messages("chat").iter().any(|chat| chat["text"] == text));
}

/// What a start with a stopped server's folder says as it fails.
fn refused_start(server: &Server, arguments: &[&str]) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dormouse"));
    command.args(["serve", "world", "--listen", "127.0.0.1:0"]).args(arguments).current_dir(server.path(""));
    let output = command.output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

fn write(server: &Server, path: &str, text: &str) {
    let path = server.path("world").join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[test]
fn nats_without_postgres_is_refused_in_one_sentence() {
    let server = Setup::new().start();
    let told = refused_start(&server, &["--nats", "nats://127.0.0.1:1", "--database", "other.db"]);
    assert!(told.contains("`nats` needs a postgres:// `database`") && told.trim().lines().count() == 1, "{told}");
    assert!(!server.path("other.db").exists());
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn a_crowd_on_every_node_sees_each_step_and_is_told_the_way_to_its_zone() {
    let nats = Nats::start("");
    let cluster = Cluster::start(&nats.url());
    let mut crowd: Vec<_> = (0..15).map(|number| cluster.nodes[number % 3].join(&format!("p{number}"))).collect();
    for zone in ["field", "north"] {
        crowd.iter_mut().for_each(|client| go(client, zone));
        for client in &mut crowd {
            client.until("the others", |client| client.entities.len() == 15);
            let advice = client.messages("zone").last().unwrap()["socket_url"].clone();
            let owner = cluster.owner_of(zone);
            let is_remote = client.socket.get_ref().peer_addr().unwrap().to_string() != cluster.nodes[owner].address;
            assert_eq!(advice, json!(is_remote.then(|| socket_url(owner))));
        }
        // Over two chunks' borders.
        for client in &mut crowd {
            client.request(json!({"type": "action_requested", "action": "walk", "args": {"x": 25, "y": 5}}));
        }
        for client in &mut crowd {
            client
                .until("all to arrive", |it| it.entities.values().filter(|other| other.tile == (25, 5)).count() == 15);
        }
    }
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn a_client_of_any_node_plays_in_the_whole_world() {
    // So small that a view takes several frames.
    let nats = Nats::start("max_payload: 1024\nauthorization { user: me, password: \"s@me\" }");
    let cluster = Cluster::start(&nats.url().replace("//", "//me:s%40me@"));
    let [a, b, c] = [0, 1, 2].map(|node| &cluster.nodes[node]);
    let beacon = cluster.spawn("beacon", "south", (40, 40), json!({}));
    let oracle = cluster.spawn("oracle", "south", (1, 1), json!({}));
    cluster.spawn("portal", "field", (6, 5), json!({"portal.zone": "north", "portal.x": 5, "portal.y": 5}));
    let chests: Vec<_> = (0..60).map(|n| json!({"template": "chest", "zone": ZONES[n % 3], "x": 7, "y": 7})).collect();
    let chests = b.admin("POST", "/admin/entities", chests.into())["ids"].clone();

    // Travel keeps the socket, the id, unsaved state, items and a sleeping handler.
    let mut ann = cluster.nodes[cluster.owner_of("south")].join("ann");
    let id = ann.id.clone();
    assert_eq!(ann.act("walk", json!({"x": 6, "y": 5})), "accepted");
    await_zone(&mut ann, "north");
    ann.until("the view", |ann| ann.entities.values().filter(|entity| entity.template == "chest").count() == 20);
    assert_eq!(ann.act("voyage", json!({"zone": "field"})), "accepted");
    await_chat(&mut ann, "off we go");
    await_chat(&mut ann, "awake in field");
    assert_eq!((&ann.state(&id)["mood"], count(ann.state(&id), "coin")), (&json!("eager"), 5000));

    // Direct messages go there and back, and a global entity is seen from afar.
    assert_eq!(ann.act("call", json!({"oracle": oracle})), "accepted");
    await_chat(&mut ann, "heard");
    assert_eq!(c.entity(&oracle)["state"]["heard"], "from field");
    assert_eq!(
        (&ann.state(&id)["health"]["current"], &ann.state(&id)["skills"]["woodcutting"]["xp"]),
        (&json!(93), &json!(7))
    );
    a.patch(&beacon, json!({"set": {"level": 3}}));
    ann.until("the beacon", |ann| ann.state(&beacon)["level"] == 3);
    b.patch(&beacon, json!({"zone": "north", "x": 30}));
    ann.until("the beacon to move", |ann| ann.tile(&beacon) == Some((30, 40)));

    // What no node could read is refused where it comes in.
    let deep = (0..120).fold(json!(1), |inner, _| json!([inner]));
    assert_eq!(ann.act("go", json!({"zone": deep})), "bad_request");

    for node in [a, b, c] {
        node.patch(&id, json!({"set": {"friend": chests[1]}}));
        let wrong = node.try_admin("PATCH", &format!("/admin/entities/{id}"), json!({"set": {"friend": oracle}}));
        assert!(wrong.status == 400 && wrong.text().contains("oracle"), "{}", wrong.text());
        assert_eq!(node.admin("GET", "/admin/entities?template=chest&limit=7", Value::Null)["total"], 60);
        assert_eq!(node.admin("GET", "/admin/zones/north/path?from=0,0&to=3,0", Value::Null)["length"], 3.0);
        assert_eq!(node.try_admin("GET", "/admin/entities/99-99", Value::Null).status, 404);
        let watch = format!("GET /admin/zones/south/watch HTTP/1.0\r\nauthorization: Bearer {ADMIN_TOKEN}\r\n\r\n");
        assert!(BufReader::new(node.dial(watch)).lines().any(|line| line.unwrap().contains("oracle")));
    }
    c.admin("DELETE", &format!("/admin/entities/{beacon}"), Value::Null);
    ann.until("the beacon to go", |ann| !ann.entities.contains_key(&beacon));

    // Of three sign-ins at once, one stays.
    go(&mut ann, "north");
    let token = ann.token.clone();
    ann.send(json!({"type": "bye"}));
    ann.end();
    let mut rivals = [a, b, c].map(Client::connect);
    rivals.iter_mut().for_each(|rival| rival.send(json!({"type": "hello", "protocol": 1, "token": token})));
    rivals.iter_mut().for_each(|rival| await_zone(rival, "north"));
    assert_eq!(a.admin("GET", "/admin/entities?template=hero", Value::Null)["total"], 1);
    let last = b.resume(&token);
    assert_eq!((&last.id, count(last.state(&id), "coin")), (&id, 5000));
    rivals.iter_mut().for_each(|rival| assert_eq!(rival.end()["reason"], "replaced"));
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn a_lost_message_is_noticed_and_mended() {
    let nats = Nats::start("");
    let sieve = Sieve::before(&nats);
    let cluster = Cluster::start(&sieve.url);
    let (field, north) = (cluster.owner_of("field"), cluster.owner_of("north"));
    let (oracle, beacon) =
        (cluster.spawn("oracle", "field", (4, 4), json!({})), cluster.spawn("beacon", "north", (1, 1), json!({})));
    let mut ann = cluster.nodes[cluster.owner_of("south")].join("ann");

    // The last thing that happens in the world.
    sieve.lose("whisper");
    cluster.nodes[field].patch(&oracle, json!({"set": {"heard": "whisper"}}));
    ann.until("the view to be sent again", |ann| ann.state(&oracle)["heard"] == "whisper");
    assert!(sieve.has_lost_it() && ann.messages("zone").len() > 1);

    sieve.lose("4242");
    cluster.nodes[north].patch(&beacon, json!({"set": {"level": 4242}}));
    for (node, name) in cluster.nodes.iter().zip(["bob", "cat", "dan"]) {
        node.join(name).until("the beacon", |client| client.state(&beacon)["level"] == 4242);
    }
    assert!(sieve.has_lost_it());

    for lost in ["\"say\"", "\"Answer\""] {
        until("a request to get through", || ann.act("stop", json!({})) == "accepted");
        sieve.lose(lost);
        assert_eq!(ann.act("say", json!({"text": "hello"})), "unavailable");
    }

    // The bell for a traveller, and then the word that it has come.
    for (lost, zone) in [("\"Collect\"", "north"), ("\"Attached\"", "field")] {
        until("a request to get through", || ann.act("stop", json!({})) == "accepted");
        sieve.lose(lost);
        ann.act("go", json!({"zone": zone}));
        await_zone(&mut ann, zone);
        assert!(sieve.has_lost_it());
    }
    assert_eq!(cluster.nodes[0].admin("GET", "/admin/entities?search=ann", Value::Null)["total"], 1);
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn a_killed_or_frozen_node_loses_its_zones_and_nothing_else() {
    let nats = Nats::start("");
    let mut cluster = Cluster::start(&nats.url());
    let crowd = Crowd::gather(&cluster);

    cluster.nodes[2].kill();
    cluster.await_spread(&[0, 1]);
    crowd.await_laps();
    cluster.nodes[2].start();
    cluster.await_spread(&[0, 1, 2]);
    crowd.await_laps();

    // This one has sockets too, and wakes with changes that it must never write.
    cluster.signal(1, "STOP");
    cluster.await_spread(&[0, 2]);
    cluster.signal(1, "CONT");
    cluster.await_spread(&[0, 1, 2]);
    crowd.audit(&cluster);
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn a_node_that_wakes_cannot_overwrite_its_successor() {
    let nats = Nats::start("");
    let mut cluster = Cluster::start(&nats.url());
    // Its changes wait for a long time, so that it surely has some when it is frozen.
    cluster.nodes[2].stop();
    let settings = fs::read_to_string(cluster.nodes[2].path("dormouse.toml")).unwrap();
    fs::write(cluster.nodes[2].path("dormouse.toml"), format!("save_every_ms = 4000\n{settings}")).unwrap();
    cluster.nodes[2].start();
    cluster.await_spread(&[0, 1, 2]);
    let zone = cluster.zone_of(2);
    let beacon = cluster.spawn("beacon", &zone, (1, 1), json!({}));
    let mut ann = cluster.nodes[2].join("ann");
    go(&mut ann, &zone);
    cluster.nodes[0].admin("POST", "/admin/save", Value::Null);
    assert_eq!(ann.act("walk", json!({"x": 6, "y": 5})), "accepted");

    cluster.signal(2, "STOP");
    cluster.await_spread(&[0, 1]);
    let mut again = cluster.nodes[0].resume(&ann.token);
    cluster.nodes[0].patch(&ann.id, json!({"x": 20, "y": 20}));
    cluster.nodes[0].patch(&beacon, json!({"set": {"level": 9}}));
    cluster.nodes[0].admin("POST", "/admin/save", Value::Null);
    cluster.signal(2, "CONT");

    assert_eq!(ann.end()["reason"], "replaced");
    cluster.await_spread(&[0, 1, 2]);
    assert_eq!(cluster.number("SELECT x FROM entity_hero"), 20);
    until("the newer socket to play on", || again.act("stop", json!({})) == "accepted");
    cluster.nodes[2].join("bob").until("the beacon", |bob| bob.state(&beacon)["level"] == 9);
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn outages_of_nats_and_postgres_lose_no_item_and_mend() {
    let mut nats = Nats::start("");
    let cluster = Cluster::start(&nats.url());
    let crowd = Crowd::gather(&cluster);

    nats.stop();
    nats.resume();
    crowd.await_laps();
    nats.stop();
    until("the nodes to miss each other", || cluster.owners(0).values().any(String::is_empty));
    nats.resume();
    crowd.await_laps();

    cluster.postgres.stop();
    until("the nodes to notice", || cluster.nodes.iter().all(|node| node.get("/healthz").status == 503));
    cluster.postgres.resume();
    cluster.await_spread(&[0, 1, 2]);
    crowd.await_laps();

    // Cuts commits off at any point.
    for _ in 0..3 {
        cluster.number(
            "SELECT count(pg_terminate_backend(pid)) FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 2",
        );
        crowd.await_laps();
    }
    cluster.await_spread(&[0, 1, 2]);
    crowd.audit(&cluster);
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn a_rolling_restart_loses_nothing() {
    let nats = Nats::start("");
    let mut cluster = Cluster::start(&nats.url());
    let crowd = Crowd::gather(&cluster);
    for node in 0..3 {
        let next = (node + 1) % 3;
        crowd.fall_back_to(&cluster.nodes[next].address);
        let zone = cluster.zone_of(node);
        assert!(cluster.nodes[node].stop().success());
        assert!(cluster.nodes[node].log().contains(&format!("handed over the zone {zone}")));
        crowd.await_laps();
        cluster.nodes[node].start();
        cluster.await_spread(&[0, 1, 2]);
    }
    crowd.audit(&cluster);
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn a_reload_reaches_every_node_or_none() {
    let nats = Nats::start("");
    let cluster = Cluster::start(&nats.url());
    let beacons = ZONES.map(|zone| cluster.spawn("beacon", zone, (1, 1), json!({"level": 2})));
    let mut ann = cluster.nodes[2].join("ann");
    let hashes =
        || [0, 1, 2].map(|n| cluster.nodes[n].admin("GET", "/admin/content", Value::Null)["client"]["content"].clone());
    let before = hashes();
    let edit = |node: &Server, migration: &str| {
        write(node, "templates/things.toml", &format!("{THINGS}\n[rock]\nbehaviors.solid = {{}}"));
        write(node, "migrations/0001_brighter.py", &format!("def migrate_beacon(row):\n    {migration}\n"));
    };
    let refused = |why: &str| {
        let reply = cluster.nodes[0].try_admin("POST", "/admin/reload", Value::Null);
        assert!(reply.status == 422 && reply.text().contains(why), "{}", reply.text());
        assert_eq!(hashes(), before);
    };

    cluster.nodes[..2].iter().for_each(|node| edit(node, "row['level'] *= 10"));
    refused(&format!("on the node {}", cluster.nodes[2].address));
    // This fails only once every node has paused.
    cluster.nodes.iter().for_each(|node| edit(node, "row['level'] //= 0"));
    refused("ZeroDivisionError");
    ZONES.iter().rev().for_each(|zone| go(&mut ann, zone));

    cluster.nodes.iter().for_each(|node| edit(node, "row['level'] *= 10"));
    let plan = cluster.nodes[1].admin("POST", "/admin/reload?dry_run=true", Value::Null);
    assert!(plan["plan"].to_string().contains("0001_brighter") && hashes() == before, "{plan}");
    let done = cluster.nodes[1].admin("POST", "/admin/reload", Value::Null);
    assert!(hashes().iter().all(|hash| *hash == done["content"] && *hash != before[0]));
    ann.until("the migration", |ann| beacons.iter().all(|beacon| ann.state(beacon)["level"] == 20));
    assert_eq!(ann.messages("content").len(), 2);
    ZONES.iter().for_each(|zone| drop(cluster.spawn("rock", zone, (2, 2), json!({}))));

    // A zone is renamed with a player in it, and another is added.
    go(&mut ann, "south");
    for node in &cluster.nodes {
        let manifest = fs::read_to_string(node.path("world/world.toml")).unwrap().replace("south", "deep");
        write(node, "world.toml", &format!("{manifest}zones.west.map = 'maps/field.tmj'\n"));
        write(node, "migrations/0002_deep.py", "def migrate__names(row):\n    row['zones']['south'] = 'deep'\n");
    }
    cluster.nodes[2].admin("POST", "/admin/reload", Value::Null);
    await_zone(&mut ann, "deep");
    assert_eq!(cluster.nodes[0].admin("GET", "/admin/entities?zone=deep", Value::Null)["total"], 3);
    until("a way to the new zone", || ann.act("go", json!({"zone": "west"})) == "accepted");
    await_zone(&mut ann, "west");
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn reloads_amid_travel_and_trade_keep_every_total() {
    let nats = Nats::start("");
    let cluster = Cluster::start(&nats.url());
    let crowd = Crowd::gather(&cluster);
    for round in 0..3 {
        let hero = format!("{HERO}properties.new{round} = {{ type = 'int', default = 0, save = true }}");
        cluster.nodes.iter().for_each(|node| write(node, "templates/hero.toml", &hero));
        // Two nodes are asked at once, and take turns.
        thread::scope(|scope| {
            for node in [&cluster.nodes[round], &cluster.nodes[(round + 1) % 3]] {
                scope.spawn(|| node.admin("POST", "/admin/reload", Value::Null));
            }
        });
        crowd.await_laps();
    }
    crowd.audit(&cluster);
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn other_content_and_other_worlds_are_kept_out() {
    let (nats, postgres) = (Nats::start(""), Postgres::start());
    let mut first = node(&postgres.url(), &nats.url()).start();
    let mut second = node(&postgres.url(), &nats.url()).start();
    let ann = second.join("ann");
    second.stop();
    write(&second, "scripts/oracle.py", "def on_start(self):\n    pass\n");
    let told = refused_start(&second, &["--database", &postgres.url(), "--nats", &nats.url()]);
    assert!(told.contains("other content"), "{told}");
    assert!(refused_start(&second, &["--database", &postgres.url()]).contains("in use"));

    // The same content, the same NATS and the same ids, in another database.
    let mut admin = ::postgres::Client::connect(&postgres.url(), ::postgres::NoTls).unwrap();
    admin.batch_execute("CREATE DATABASE twin").unwrap();
    let twin_url = format!("{}/twin", postgres.url().strip_suffix("/postgres").unwrap());
    let twins = [(); 2].map(|()| node(&twin_url, &nats.url()).start());
    let (mut bob, mut cat) = (twins[1].join("bob"), first.join("cat"));
    let (far, near) = (twins[0].spawn("beacon", 1, 1), first.spawn("beacon", 2, 2));
    bob.until("its own world's beacon", |bob| bob.tile(&far) == Some((1, 1)));
    cat.until("its own world's beacon", |cat| cat.tile(&near) == Some((2, 2)));
    assert_eq!(cat.entities.values().filter(|entity| entity.template == "beacon").count(), 1);
    assert_eq!(twins[1].admin("GET", "/admin/entities", Value::Null)["total"], 2);

    first.stop();
    second.start();
    assert_eq!(second.resume(&ann.token).id, ann.id);
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn a_player_goes_on_as_it_was_when_its_zone_is_handed_over() {
    let nats = Nats::start("");
    let mut cluster = Cluster::start(&nats.url());
    let (zone, mut ann) = (cluster.zone_of(2), cluster.nodes[0].join("ann"));
    go(&mut ann, &zone);
    assert_eq!(ann.act("wait", json!({})), "accepted");
    let watch = format!("GET /admin/zones/{zone}/watch HTTP/1.0\r\nauthorization: Bearer {ADMIN_TOKEN}\r\n\r\n");
    let watch = BufReader::new(cluster.nodes[1].dial(watch));

    assert!(cluster.nodes[2].stop().success());
    cluster.await_spread(&[0, 1]);
    assert_eq!(ann.act("ring", json!({})), "accepted");
    await_chat(&mut ann, "rung");
    assert_eq!(ann.state(&ann.id)["mood"], "patient");
    cluster.spawn("oracle", &zone, (1, 1), json!({}));
    assert!(watch.lines().any(|line| line.unwrap().contains("oracle")));
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn a_node_that_alone_has_no_nats_gives_up_its_zones() {
    let nats = Nats::start("");
    let sieve = Sieve::before(&nats);
    let cluster = Cluster::start_apart([&nats.url(), &nats.url(), &sieve.url]);
    let crowd = Crowd::gather(&cluster);
    sieve.block();
    cluster.await_spread(&[0, 1]);
    assert_eq!(cluster.nodes[2].get("/healthz").status, 503);
    crowd.await_laps();
    sieve.unblock();
    cluster.await_spread(&[0, 1, 2]);
    crowd.audit(&cluster);
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn messages_follow_a_traveller_and_arrive_once() {
    let nats = Nats::start("");
    let cluster = Cluster::start(&nats.url());
    let mut ann = cluster.nodes[0].join("ann");
    let oracle = cluster.spawn("oracle", "south", (1, 1), json!({}));
    // The answers chase a player who is changing nodes.
    for round in 1..=10 {
        assert_eq!(ann.act("call_and_go", json!({"oracle": oracle, "zone": ZONES[round % 2]})), "accepted");
        ann.until("the answer", |ann| ann.messages("chat").len() == round);
    }
    let state = &cluster.nodes[1].entity(&ann.id)["state"];
    assert_eq!((&state["health"]["current"], &state["skills"]["woodcutting"]["xp"]), (&json!(30), &json!(70)));
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn an_ended_token_loses_its_socket_on_another_node_even_without_nats() {
    let mut nats = Nats::start("");
    let cluster = Cluster::start(&nats.url());
    let mut ann = cluster.nodes[0].join("ann");
    nats.stop();
    let logout = cluster.nodes[1].http("POST", "/auth/logout", &[], &json!({"token": ann.token}).to_string());
    assert_eq!((logout.status, &ann.end()["reason"]), (204, &json!("bad_token")));
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn copies_open_on_any_node_move_with_it_and_close() {
    let nats = Nats::start("");
    let mut cluster = Cluster::start(&nats.url());
    let (mut ann, mut bob) = (cluster.nodes[0].join("ann"), cluster.nodes[0].join("bob"));
    go(&mut ann, "farm:ann");
    go(&mut bob, "dungeon:red");
    let chest = cluster.spawn("chest", "farm:ann", (5, 6), json!({}));
    cluster.spawn("chest", "dungeon:red", (5, 6), json!({}));
    assert_eq!(ann.interact(&chest, "give", json!({"item": "coin", "count": 7})), "accepted");

    // The node that their sockets are on is the one that stays.
    assert!(cluster.nodes[1].stop().success());
    cluster.nodes[2].kill();
    until("one node to run all", || cluster.owners(0).values().filter(|node| !node.is_empty()).count() == 5);
    let tokens = [&mut ann, &mut bob].map(|client| {
        until("a request to get through", || client.act("stop", json!({})) == "accepted");
        client.send(json!({"type": "bye"}));
        client.token.clone()
    });
    until("the copies to close", || cluster.owners(0).len() == 3);
    assert_eq!(cluster.number("SELECT count(*) FROM entity_chest"), 1);
    await_zone(&mut cluster.nodes[0].resume(&tokens[1]), "field");
    await_zone(&mut cluster.nodes[0].resume(&tokens[0]), "farm:ann");
    assert_eq!(count(&cluster.nodes[0].entity(&chest)["state"], "coin"), 7);
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn what_staff_do_on_one_node_holds_on_the_others() {
    let nats = Nats::start("");
    let cluster = Cluster::start(&nats.url());
    let [a, b, c] = [0, 1, 2].map(|node| &cluster.nodes[node]);
    let token = a.admin("POST", "/admin/staff", json!({"name": "mo", "role": "moderator"}))["token"].clone();
    let bearer = format!("Bearer {}", token.as_str().unwrap());
    let as_mo = |node: &Server, method, path| {
        node.http(method, path, &[("authorization", &bearer)], r#"{"reason": "spam"}"#).status
    };
    let mut ann = a.join("ann");
    assert_eq!(as_mo(b, "PUT", "/admin/accounts/ann/mute"), 204);
    for zone in ["north", "south"] {
        go(&mut ann, zone);
        assert_eq!(ann.act("say", json!({"text": "hi"})), "muted");
    }
    until("ann to be listed", || {
        c.admin("GET", "/admin/accounts?search=N", Value::Null)["accounts"][0]["online"] == true
    });
    assert_eq!(as_mo(c, "PUT", "/admin/accounts/ann/ban"), 204);
    assert_eq!(ann.end()["reason"], "banned");
    let mut again = Client::connect(b);
    again.send(json!({"type": "hello", "protocol": 1, "token": ann.token}));
    assert_eq!(again.end()["reason"], "banned");
    assert_eq!(b.admin("GET", "/admin/accounts/ann", Value::Null)["items"]["coin"], 5000);
    a.admin("DELETE", "/admin/staff/mo", Value::Null);
    assert_eq!(as_mo(b, "GET", "/admin/me"), 401);

    let chest = cluster.spawn("chest", "north", (3, 3), json!({"inventories.start": {"coin": 9}}));
    let before = a.entity(&chest)["items"].clone();
    b.admin("DELETE", &format!("/admin/entities/{chest}?undoable=true"), Value::Null);
    let restore =
        |node: &Server| node.try_admin("POST", &format!("/admin/entities/{chest}/restore"), Value::Null).status;
    let mut answers =
        thread::scope(|scope| [a, b, c].map(|node| scope.spawn(move || restore(node))).map(|it| it.join().unwrap()));
    answers.sort_unstable();
    assert_eq!((answers, &c.entity(&chest)["items"]), ([204, 404, 404], &before));

    c.admin("DELETE", "/admin/accounts/ann", Value::Null);
    assert_eq!(cluster.number(&format!("SELECT count(*) FROM item WHERE owner = '{}'", ann.id)), 0);
    let log = a.admin("GET", &format!("/admin/staff-log?id={}", ann.id), Value::Null);
    assert_eq!(
        log["entries"].as_array().unwrap().iter().map(|it| &it["action"]).collect::<Vec<_>>(),
        ["erase", "ban", "mute"]
    );
}
