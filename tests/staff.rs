//! Staff and their roles, the staff log, accounts as staff see them, sanctions and erasure.

mod support;

use serde_json::{Value, json};
use support::{ADMIN_TOKEN, Client, Server, Setup, until};

const NONE: Value = Value::Null;
const PASSWORD: &str = "a long enough password";
const BANK: &str = "[bank]\nbehaviors.inventories = { per_player = true }\n";

const EVERYONE: &str = "viewer moderator designer owner";

/// Who may call each route. It is written out here, so that a new route fails until someone has decided that.
const ROLES: &[(&str, &str)] = &[
    ("GET /admin/entities", EVERYONE),
    ("POST /admin/entities", "designer owner"),
    ("GET /admin/entities/{id}", EVERYONE),
    ("PATCH /admin/entities/{id}", "moderator designer owner"),
    ("DELETE /admin/entities/{id}", "moderator designer owner"),
    ("GET /admin/entities/{id}/tables/{name}", EVERYONE),
    ("POST /admin/entities/{id}/restore", "designer owner"),
    ("PUT /admin/entities/{id}/behaviors/{name}", "designer owner"),
    ("DELETE /admin/entities/{id}/behaviors/{name}", "designer owner"),
    ("GET /admin/history", EVERYONE),
    ("GET /admin/history/flows", EVERYONE),
    ("POST /admin/history/undo", "owner"),
    ("GET /admin/zones", EVERYONE),
    ("GET /admin/zones/{zone}/path", EVERYONE),
    ("GET /admin/zones/{zone}/watch", EVERYONE),
    ("GET /admin/content", EVERYONE),
    ("POST /admin/reload", "designer owner"),
    ("POST /admin/save", "designer owner"),
    ("GET /admin/names", EVERYONE),
    ("GET /admin/accounts", EVERYONE),
    ("GET /admin/accounts/{name}", EVERYONE),
    ("DELETE /admin/accounts/{name}", "owner"),
    ("PUT /admin/accounts/{name}/ban", "moderator owner"),
    ("DELETE /admin/accounts/{name}/ban", "moderator owner"),
    ("PUT /admin/accounts/{name}/mute", "moderator owner"),
    ("DELETE /admin/accounts/{name}/mute", "moderator owner"),
    ("PUT /admin/accounts/{name}/password", "owner"),
    ("GET /admin/parcels", EVERYONE),
    ("POST /admin/parcels", "owner"),
    ("GET /admin/me", EVERYONE),
    ("GET /admin/staff", "owner"),
    ("POST /admin/staff", "owner"),
    ("DELETE /admin/staff/{name}", "owner"),
    ("GET /admin/staff-log", EVERYONE),
    ("GET /admin/openapi.json", EVERYONE),
    ("GET /metrics", EVERYONE),
];

/// Adds a member who is named after their role, and gives their token.
fn hire(server: &Server, role: &str) -> String {
    server.admin("POST", "/admin/staff", json!({"name": role, "role": role}))["token"].as_str().unwrap().into()
}

fn call(server: &Server, token: &str, method: &str, path: &str, body: Value) -> u16 {
    server.http(method, path, &[("authorization", &format!("Bearer {token}"))], &body.to_string()).status
}

fn auth(server: &Server, route: &str, body: Value) -> Value {
    server.http("POST", &format!("/auth/{route}"), &[], &body.to_string()).json
}

fn register(server: &Server, name: &str) -> String {
    auth(server, "register", json!({"name": name, "password": PASSWORD}))["token"].as_str().unwrap().into()
}

fn turned_away(server: &Server, token: &str) -> Value {
    let mut client = Client::connect(server);
    client.send(json!({"type": "hello", "protocol": 1, "token": token}));
    let error = client.end();
    assert!(client.messages("welcome").is_empty());
    error["reason"].clone()
}

fn log(server: &Server, query: &str) -> Vec<String> {
    let page = server.admin("GET", &format!("/admin/staff-log{query}"), NONE);
    let line = |entry: &Value| ["by", "action", "target"].map(|field| entry[field].as_str().unwrap()).join(" ");
    page["entries"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn every_admin_route_is_held_to_its_roles() {
    let server = Setup::new().start();
    let tokens: Vec<_> = EVERYONE.split(' ').map(|role| (role, hire(&server, role))).collect();
    let (document, mut seen) = (server.admin("GET", "/admin/openapi.json", NONE), 0);
    for (path, methods) in document["paths"].as_object().unwrap() {
        for (method, operation) in methods.as_object().unwrap().iter().filter(|(_, one)| one["security"] != json!([])) {
            let route = format!("{} {path}", method.to_uppercase());
            let (_, allowed) = ROLES.iter().find(|(known, _)| *known == route).expect(&route);
            assert_eq!(operation["x-roles"], json!(allowed.split(' ').collect::<Vec<_>>()), "{route}");
            for (role, token) in &tokens {
                let status = call(&server, token, &method.to_uppercase(), &path.replace(['{', '}'], ""), NONE);
                assert_eq!(status == 403, !allowed.contains(role), "{route} as {role}: {status}");
                assert!(status != 401 && status < 500, "{route} as {role}: {status}");
            }
            seen += 1;
        }
    }
    assert_eq!(seen, ROLES.len());
}

#[test]
fn a_moderator_moves_only_players_and_a_designer_cannot_fill_a_bag() {
    let server = Setup::new().templates(BANK).start();
    let (moderator, designer, mut ann) = (hire(&server, "moderator"), hire(&server, "designer"), server.join("ann"));
    let [player, bank] = [ann.id.clone(), server.spawn("bank", 1, 1)].map(|id| format!("/admin/entities/{id}"));
    let gift = json!({"item": "coin", "count": 999});
    for (token, method, path, body, status) in [
        (&moderator, "PATCH", &player, json!({"x": 9}), 204),
        (&moderator, "PATCH", &player, json!({"x": 8, "set": {"health.max": 1}}), 403),
        (&moderator, "PATCH", &bank, json!({"x": 9}), 403),
        (&moderator, "DELETE", &bank, NONE, 403),
        (&designer, "PUT", &format!("{player}/behaviors/pickup"), gift, 403),
        (&designer, "PUT", &format!("{player}/behaviors/player"), json!({}), 409),
        (&designer, "PATCH", &bank, json!({"x": 9}), 204),
        (&moderator, "DELETE", &player, NONE, 204),
    ] {
        assert_eq!(call(&server, token, method, path, body), status, "{method} {path}");
    }
    assert_eq!(ann.end()["reason"], "removed");
    assert_eq!(server.admin("GET", "/admin/accounts/ann", NONE)["place"], json!({"zone": "field", "x": 9, "y": 5}));
}

#[test]
fn a_token_outlasts_a_crash_until_it_is_removed_and_every_change_is_logged() {
    let mut server = Setup::new().templates(BANK).database("saved.db").start();
    let designer = hire(&server, "designer");
    for (name, status) in [("Designer", 409), ("ADMIN", 409), (" ", 400), ("a\nb", 400), ("..", 400)] {
        assert_eq!(call(&server, ADMIN_TOKEN, "POST", "/admin/staff", json!({"name": name, "role": "owner"})), status);
    }
    server.kill();
    server.start();
    let bank = server.spawn("bank", 1, 1);
    let route = format!("/admin/entities/{bank}");
    assert_eq!(call(&server, &designer, "PATCH", &route, json!({"x": 2})), 204);
    assert_eq!(call(&server, &designer, "PATCH", &route, json!({"x": -2})), 400);
    assert_eq!(call(&server, &designer, "POST", "/admin/reload?dry_run=true", NONE), 200);
    assert_eq!(call(&server, &designer, "POST", "/admin/reload", NONE), 200);
    assert_eq!(call(&server, ADMIN_TOKEN, "DELETE", "/admin/staff/admin", NONE), 409);
    server.admin("DELETE", "/admin/staff/Designer", NONE);
    assert_eq!(call(&server, &designer, "GET", "/admin/me", NONE), 401);

    let (patch, spawn) = (format!("designer patch {bank}"), format!("admin spawn {bank}"));
    let all = ["admin remove_staff designer", "designer reload the world", &patch, &spawn, "admin add_staff designer"];
    assert_eq!(log(&server, ""), all);
    assert_eq!(log(&server, "?by=designer"), all[1..3]);
    assert_eq!(log(&server, &format!("?id={bank}")), all[2..4]);
    let next = server.admin("GET", "/admin/staff-log?limit=3", NONE)["next"].clone();
    assert_eq!(log(&server, &format!("?cursor={}", next.as_str().unwrap())), all[3..]);
    server.stop();
    assert!(!String::from_utf8_lossy(&std::fs::read(server.path("saved.db")).unwrap()).contains(&designer));
}

#[test]
fn a_ban_closes_every_way_in_until_it_is_lifted_or_runs_out() {
    let mut server = Setup::new().database("saved.db").start();
    let token = register(&server, "ann");
    let mut ann = server.resume(&token);
    for body in [json!({"reason": " "}), json!({"reason": "spam", "ms": 0}), json!({"reason": "spam", "ms": -1})] {
        assert_eq!(server.try_admin("PUT", "/admin/accounts/ann/ban", body).status, 400);
    }
    server.admin("PUT", "/admin/accounts/ANN/ban", json!({"reason": "spam", "ms": 3 * 86_400_000}));
    assert_eq!(ann.end()["message"], "You are banned for 3 days more: spam");
    server.kill();
    server.start();
    assert_eq!(turned_away(&server, &token), "banned");
    assert_eq!(auth(&server, "login", json!({"name": "ann", "password": PASSWORD}))["reason"], "banned");
    assert_eq!(
        auth(&server, "password", json!({"token": token, "old": PASSWORD, "new": PASSWORD}))["reason"],
        "banned"
    );
    assert_eq!(log(&server, ""), ["admin ban ann"]);

    server.admin("DELETE", "/admin/accounts/ann/ban", NONE);
    assert_eq!(server.resume(&token).id, ann.id);
    server.admin("PUT", "/admin/accounts/ann/ban", json!({"reason": "a moment", "ms": 200}));
    until("the ban to end", || server.admin("GET", "/admin/accounts/ann", NONE)["sanctions"] == json!([]));
    assert_eq!(server.resume(&token).id, ann.id);
}

#[test]
fn a_mute_holds_whether_it_is_given_or_lifted_online_or_off() {
    let mut server = Setup::new().database("saved.db").start();
    let token = server.token("ann");
    let say = |server: &Server| server.resume(&token).act("say", json!({"text": "hi"}));
    server.admin("PUT", "/admin/accounts/ann/mute", json!({"reason": "spam"}));
    assert_eq!(say(&server), "muted");
    server.stop();
    server.start();
    assert_eq!(say(&server), "muted");
    server.stop();
    server.start();
    server.admin("DELETE", "/admin/accounts/ann/mute", NONE);
    let mut ann = server.resume(&token);
    assert_eq!(ann.act("say", json!({"text": "hi"})), "accepted");
    server.admin("PUT", "/admin/accounts/ann/mute", json!({"reason": "spam"}));
    assert_eq!(ann.act("say", json!({"text": "hi"})), "muted");
    server.admin("DELETE", "/admin/accounts/ann/mute", NONE);
    assert_eq!(ann.act("say", json!({"text": "hi"})), "accepted");
}

#[test]
fn accounts_are_found_and_shown_online_or_off() {
    let mut server = Setup::new().templates(BANK).database("saved.db").start();
    let (bank, mut ann) = (server.spawn("bank", 6, 5), server.join("Ánn"));
    ["100% a/b", "joann", "bob"].iter().for_each(|name| drop(register(&server, name)));
    assert_eq!(ann.interact(&bank, "give", json!({"item": "coin", "count": 20})), "accepted");
    let names = |server: &Server, query: &str| {
        let page = server.admin("GET", &format!("/admin/accounts?{query}"), NONE);
        page["accounts"].as_array().unwrap().iter().map(|one| one["name"].clone()).collect::<Value>()
    };
    assert_eq!(names(&server, "search=NN"), json!(["joann", "Ánn"]));
    assert_eq!(names(&server, "search=%25"), json!(["100% a/b"]));
    assert_eq!(names(&server, &format!("search={}", ann.id)), json!(["Ánn"]));
    assert_eq!(names(&server, "limit=2&cursor=bob"), json!(["joann", "Ánn"]));
    assert_eq!(server.admin("GET", "/admin/accounts/100%25%20a%2Fb", NONE)["place"], NONE);
    assert_eq!(server.try_admin("GET", "/admin/accounts/nobody", NONE).status, 404);

    for online in [true, false] {
        let account = server.admin("GET", &format!("/admin/accounts/{}?by=id", ann.id), NONE);
        assert_eq!((&account["online"], &account["guest"]), (&json!(online), &json!(true)));
        assert_eq!(account["items"], json!({"axe": 1, "coin": 30}));
        assert_eq!(account["deposits"], json!([{"place": bank, "item": "coin", "count": 20}]));
        server.stop();
        server.start();
    }
}

#[test]
fn a_gift_waits_for_the_offline_through_a_crash() {
    let mut server = Setup::new().database("saved.db").start();
    let token = server.token("ann");
    for (to, items, status) in
        [("bob", json!({"coin": 1}), 404), ("ann", json!({"gold": 1}), 400), ("ann", json!({}), 400)]
    {
        assert_eq!(server.try_admin("POST", "/admin/parcels", json!({"to": to, "items": items})).status, status);
    }
    server.admin("POST", "/admin/parcels", json!({"to": "ANN", "items": {"log": 3}}));
    server.kill();
    server.start();
    let account = || server.admin("GET", "/admin/accounts/ann", NONE);
    let waiting = server.admin("GET", &format!("/admin/parcels?to={}", account()["id"].as_str().unwrap()), NONE);
    assert_eq!(waiting["parcels"][0]["items"][0]["count"], 3);
    let _ann = server.resume(&token);
    until("the gift", || account()["items"]["log"] == 3);
    assert_eq!(log(&server, ""), ["admin gift ann"]);
}

#[test]
fn a_reset_password_is_the_only_way_in() {
    let server = Setup::new().start();
    let mut ann = server.resume(&register(&server, "ann"));
    server.admin("PUT", "/admin/accounts/ann/password", json!({"password": "what staff chose"}));
    assert_eq!(ann.end()["reason"], "bad_token");
    assert_eq!(auth(&server, "login", json!({"name": "ann", "password": PASSWORD}))["reason"], "bad_credentials");
    assert!(auth(&server, "login", json!({"name": "ann", "password": "what staff chose"}))["token"].is_string());
    assert!(!server.admin("GET", "/admin/staff-log", NONE).to_string().contains("chose"));
}

#[test]
fn erasure_takes_the_name_the_character_and_its_deposits_online_or_off() {
    for online in [true, false] {
        let mut server = Setup::new().templates(BANK).database("saved.db").start();
        let token = register(&server, "Zebulon");
        let (bank, mut leaver, mut bob) = (server.spawn("bank", 6, 5), server.resume(&token), server.join("bob"));
        for client in [&mut leaver, &mut bob] {
            assert_eq!(client.interact(&bank, "give", json!({"item": "coin", "count": 20})), "accepted");
        }
        server.admin("PUT", "/admin/accounts/zebulon/mute", json!({"reason": "Zebulon was rude"}));
        if !online {
            server.stop();
            server.start();
        }
        server.admin("DELETE", "/admin/accounts/zebulon", NONE);
        server.kill();
        server.start();
        assert_eq!(turned_away(&server, &token), "bad_token");
        assert_eq!(log(&server, "?limit=2"), ["erase", "mute"].map(|action| format!("admin {action} {}", leaver.id)));
        assert_eq!(server.entity(&bank)["items"], json!([{"place": bob.id, "item": "coin", "count": 20}]));
        assert_eq!(server.admin("GET", "/admin/entities", NONE)["total"], 1);

        let database = rusqlite::Connection::open(server.path("saved.db")).unwrap();
        let column = |sql: &str| -> Vec<String> {
            database.prepare(sql).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
        };
        for table in column("SELECT name FROM sqlite_schema WHERE type = 'table'") {
            for name in column(&format!("SELECT name FROM pragma_table_info('{table}')")) {
                let found = column(&format!("SELECT \"{name}\" FROM \"{table}\" WHERE \"{name}\" LIKE '%zebulon%'"));
                assert_eq!(found, [""; 0], "{table}.{name}");
            }
        }
        assert_eq!(column(&format!("SELECT item FROM item WHERE owner = '{}'", leaver.id)), [""; 0]);
        assert_ne!(server.resume(&register(&server, "Zebulon")).id, leaver.id);
    }
}
