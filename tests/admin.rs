//! The admin routes, and the files that the server hands out.

mod support;

use std::{
    fs,
    io::{BufRead, BufReader, Read},
    path::Path,
    process::Command,
};

use serde_json::{Value, json};
use support::{ADMIN_TOKEN, Setup, until};

const SIGN: &str = "[sign]\nproperties.text = { type = 'string', default = '' }\n";
const MANUAL: &str =
    concat!(include_str!("../docs/admin.md"), include_str!("../docs/staff.md"), include_str!("../docs/history.md"));
const NONE: Value = Value::Null;

#[test]
fn every_admin_route_needs_the_token_and_is_in_the_manual() {
    let server = Setup::new().settings("limits.per_address = 0").start();
    let document = server.admin("GET", "/admin/openapi.json", NONE);
    let mut calls =
        ["/admin/nothing", "/%61dmin/zones", "/%6detrics"].map(|path| ("GET".to_owned(), path.to_owned())).to_vec();
    for (path, methods) in document["paths"].as_object().unwrap() {
        let guarded = path == "/metrics" || path.strip_prefix("/admin/").is_some_and(|rest| !rest.is_empty());
        for (method, operation) in methods.as_object().unwrap() {
            assert_eq!(operation["security"] != json!([]), guarded, "{path}");
            if guarded {
                let method = method.to_uppercase();
                assert!(MANUAL.contains(&format!("`{method} {path}`")), "{method} {path}");
                calls.push((method, path.replace(['{', '}'], "")));
            }
        }
    }
    assert!(calls.len() > 15);
    let (short, long) = (format!("Bearer {}", &ADMIN_TOKEN[..5]), format!("Bearer {ADMIN_TOKEN}x"));
    for (method, path) in calls {
        for header in
            [("accept", "*/*"), ("authorization", "Bearer "), ("authorization", &short), ("authorization", &long)]
        {
            let reply = server.http(&method, &path, &[header], "");
            assert_eq!((reply.status, &reply.json["reason"]), (401, &json!("bad_token")), "{method} {path}");
        }
    }
    assert!(!server.log().contains(ADMIN_TOKEN));

    for reference in document.to_string().split(r##""$ref":"#"##).skip(1) {
        assert!(document.pointer(reference.split('"').next().unwrap()).is_some(), "{reference}");
    }
}

#[test]
fn an_entity_is_made_read_changed_and_deleted() {
    let server = Setup::new().templates(SIGN).start();
    let made =
        server.try_admin("POST", "/admin/entities", json!([{"template": "sign", "zone": "field", "x": 1, "y": 2}]));
    assert_eq!(made.status, 201);
    let id = made.json["ids"][0].as_str().unwrap();
    let route = format!("/admin/entities/{id}");
    server.patch(id, json!({"x": 3, "y": 4, "set": {"text": "North"}}));
    server.admin("PUT", &format!("{route}/behaviors/health"), json!({"max": 7}));
    server.admin("PUT", &format!("{route}/behaviors/solid"), NONE);
    server.admin("DELETE", &format!("{route}/behaviors/solid"), NONE);

    let listed = server.admin("GET", "/admin/entities?zone=&template=&limit=&cursor=&search=north", NONE);
    let sign = &listed["entities"][0];
    assert_eq!((&sign["x"], &sign["state"]["health"]["max"], &sign["state"]["solid"]), (&json!(3), &json!(7), &NONE));
    server.admin("DELETE", &route, NONE);
    assert_eq!(server.try_admin("GET", &route, NONE).status, 404);
}

#[test]
fn every_failure_has_a_reason_and_names_its_cause() {
    let server = Setup::new().templates(SIGN).start();
    let sign = format!("/admin/entities/{}", server.spawn("sign", 1, 1));
    let second_is_wrong = r#"[{"template":"sign","zone":"field","x":1,"y":1}, {"x":"1"}]"#;
    for (method, path, body, status, words) in [
        ("GET", "/nothing", "", 404, "nothing"),
        ("GET", "/admin/nothing", "", 404, "nothing"),
        ("GET", "/ws", "", 426, "WebSocket"),
        ("GET", "/auth/guest", "", 405, "POST"),
        ("PUT", "/admin/entities", "", 405, "GET, POST"),
        ("GET", "/admin/entities/%ff", "", 404, "id"),
        ("GET", "/admin/entities?limit=many", "", 400, "`limit`"),
        ("GET", "/admin/entities?limit=1001", "", 400, "limit"),
        ("GET", "/admin/entities?cursor=x", "", 400, "`cursor`"),
        ("GET", "/admin/entities?zome=field", "", 400, "`zome`"),
        ("POST", "/admin/entities", "", 400, "JSON object"),
        ("POST", "/admin/entities", "{\"template\"", 400, "line 1"),
        ("POST", "/admin/entities", second_is_wrong, 400, "`[1].x`"),
        ("POST", "/admin/entities", &" ".repeat(33 << 20), 413, "bytes"),
        ("PATCH", &sign, r#"{"sett": {}}"#, 400, "`sett`"),
        ("PATCH", &sign, r#"{"set": {"text": 1}}"#, 400, "text"),
        ("PATCH", &sign, r#"{"x": 1.5}"#, 400, "`x` is unusable: it must be a whole number, not 1.5."),
        ("PATCH", &sign, r#"{"x": 2, "expect": {"set": {"text": "other"}}}"#, 409, "`text` has been changed"),
        ("POST", &format!("{sign}/restore"), "", 404, "no deleted entity"),
        ("POST", "/admin/reload?expect=other", "", 409, "`expect`"),
        ("PATCH", &sign, "{} {}", 400, "trailing"),
        ("GET", "/admin/zones/field/path?from=1,1", "", 400, "`to`"),
        ("GET", "/admin/zones/field/path?from=1&to=2,2", "", 400, "`from`"),
        ("GET", "/admin/zones/field/watch?area=1,2,3", "", 400, "`area`"),
        ("POST", "/admin/reload?dry_run", "", 400, "`dry_run`"),
        ("POST", "/admin/reload?dryrun=true", "", 400, "`dryrun`"),
    ] {
        let reply = server.http(method, path, &[("authorization", &format!("bearer {ADMIN_TOKEN}"))], body);
        assert_eq!(reply.status, status, "{method} {path}: {}", reply.text());
        assert!(reply.json["reason"].is_string(), "{method} {path}");
        assert!(reply.json["message"].as_str().unwrap().contains(words), "{method} {path}: {}", reply.text());
    }
}

#[test]
fn zones_paths_content_and_metrics_describe_the_world() {
    let server = Setup::new().templates(SIGN).start();
    let mut ann = server.join("ann");
    ann.act("walk", json!({"x": 6, "y": 5}));
    assert_eq!(server.admin("GET", "/admin/zones", NONE)["zones"][0]["players"], 1);
    let walk = server.admin("GET", "/admin/zones/field/path?from=0,0&to=2,2", NONE);
    assert_eq!(walk, json!({"path": [[0, 0], [1, 1], [2, 2]], "length": 2.0 * 2f64.sqrt()}));
    assert_eq!(server.admin("GET", "/admin/content", NONE)["templates"]["hero"]["behaviors"]["move"]["step_ms"], 50);
    assert_eq!(server.get("/info").json["name"], "Proving Ground");
    for name in ["steps_total", "players", "sockets", "requests_total", "request_seconds_count", "database_healthy"] {
        until(name, || server.metric(&format!("dormouse_{name}")) == 1.0);
    }
}

#[test]
fn a_spectator_is_streamed_its_area_until_it_leaves() {
    let server = Setup::new().templates(SIGN).start();
    let (idle, far) = (server.metric("dormouse_subscriptions"), server.spawn("sign", 60, 60));
    let request =
        format!("GET /admin/zones/field/watch?area=9,9,0,0 HTTP/1.0\r\nauthorization: Bearer {ADMIN_TOKEN}\r\n\r\n");
    let lines = BufReader::new(server.dial(request)).lines().map(Result::unwrap);
    let mut messages = lines.filter_map(|line| serde_json::from_str::<Vec<Value>>(&line).ok()).flatten();
    assert_eq!(messages.next().unwrap()["type"], "zone");
    server.patch(&far, json!({"set": {"text": "unseen"}}));
    let near = server.spawn("sign", 2, 2);
    assert_eq!(messages.next().unwrap()["id"], near);
    drop(messages);
    until("its subscription to end", || server.metric("dormouse_subscriptions") == idle);
}

#[test]
fn assets_are_typed_and_cannot_run_or_reach_further() {
    let setup = Setup::new()
        .file("art/big oak.svg", "<svg/>")
        .file("maps/tiles.tsx", "<tileset/>")
        .file("../outside.png", "secret");
    let server = setup.file("scripts/bell.py", "# secret").file(".hidden/a.png", "secret").database("saved.db").start();
    #[cfg(unix)]
    std::os::unix::fs::symlink(server.path("outside.png"), server.path("world/art/link.png")).unwrap();

    let oak = server.get("/assets/art/big%20oak.svg");
    assert_eq!(
        (oak.text(), oak.header("content-type"), oak.header("x-content-type-options")),
        ("<svg/>", "image/svg+xml", "nosniff")
    );
    assert!(oak.header("content-security-policy").starts_with("sandbox;"));
    assert_eq!(
        server.http("GET", "/assets/art/big%20oak.svg", &[("if-none-match", oak.header("etag"))], "").status,
        304
    );
    assert_eq!(server.get("/assets/maps/tiles.tsx").header("content-type"), "application/xml");

    let absolute = server.path("outside.png").display().to_string();
    let inside =
        ["world.toml", "scripts/bell.py", "scripts/bell.py%00.png", ".hidden/a.png", "art/link.png", "art", ""];
    let outside = [
        "../outside.png",
        "%2e%2e%2foutside.png",
        "art/..%5c..%5coutside.png",
        "../saved.db",
        &absolute,
        "../Cargo.toml",
    ];
    for path in inside.iter().chain(&outside).flat_map(|path| [format!("/assets/{path}"), format!("/web/{path}")]) {
        assert_eq!(server.get(&path).json["reason"], "not_found", "{path}");
    }
}

#[test]
fn a_map_is_packed_and_kept_for_as_long_as_its_url_is_current() {
    let server = Setup::new().start();
    let url = server.join("ann").messages("zone")[0]["map"].as_str().unwrap().to_owned();
    let (plain, packed) = (server.get(&url), server.http("GET", &url, &[("accept-encoding", "br, gzip")], ""));
    assert_eq!((&plain.json["width"], packed.header("content-encoding")), (&json!(64), "gzip"));
    let mut unpacked = Vec::new();
    flate2::read::GzDecoder::new(&packed.bytes[..]).read_to_end(&mut unpacked).unwrap();
    assert_eq!(unpacked, plain.bytes);
    assert!(plain.header("cache-control").contains("immutable"));
    assert_eq!(server.get("/maps/field.json?v=stale").header("cache-control"), "no-cache");
}

#[test]
fn pages_have_a_policy_and_only_public_routes_allow_other_origins() {
    let server = Setup::new().start();
    for page in ["/", "/admin/"].map(|path| server.get(path)) {
        assert_eq!((page.status, page.header("content-type")), (200, "text/html; charset=utf-8"));
        assert!(page.header("content-security-policy").contains("script-src 'self' blob:;"));
    }
    assert_eq!(server.get("/admin").header("location"), "admin/");
    assert_eq!(server.http("HEAD", "/healthz", &[], "").status, 200);
    for (method, path, allowed) in
        [("OPTIONS", "/auth/login", "*"), ("POST", "/auth/login", "*"), ("OPTIONS", "/admin/zones", "")]
    {
        assert_eq!(
            server.http(method, path, &[], "").header("access-control-allow-origin"),
            allowed,
            "{method} {path}"
        );
    }
}

#[test]
fn warnings_are_told_and_stop_no_reload() {
    let server = Setup::new().templates(SIGN).start();
    let running = || server.admin("GET", "/admin/content", NONE)["warnings"].clone();
    let map = r#"<map orientation="orthogonal" width="32" height="32" tilewidth="16" tileheight="16">
        <objectgroup><object id="1" class="sing" x="0" y="0"/></objectgroup></map>"#;
    fs::write(server.path("world/maps/field.tmj"), map).unwrap();
    let planned = server.admin("POST", "/admin/reload?dry_run=true", NONE)["warnings"].clone();
    assert_eq!((&planned[0]["file"], &planned[0]["line"]), (&json!("maps/field.tmj"), &json!(2)));
    assert_eq!(running(), json!([]));
    assert_eq!(server.admin("POST", "/admin/reload", NONE)["warnings"], planned);
    assert_eq!(running(), planned);
}

#[test]
fn a_reload_reports_tries_and_pulls() {
    let server = Setup::new().templates(SIGN).start();
    let reload = |query: &str| server.try_admin("POST", &format!("/admin/reload{query}"), NONE);
    let has = |template: &str| server.admin("GET", "/admin/content", NONE)["templates"][template].is_object();
    let (world, origin) = (server.path("world"), server.path("origin"));
    let git = |folder: &Path, words: &str| {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
        assert!(
            Command::new("git")
                .current_dir(folder)
                .args(identity)
                .args(words.split(' '))
                .output()
                .unwrap()
                .status
                .success()
        );
    };
    let commit = |folder: &Path, template: &str| {
        fs::write(folder.join(format!("templates/{template}.toml")), format!("[{template}]\nbehaviors.solid = {{}}"))
            .unwrap();
        ["add .", "commit -m more"].iter().for_each(|words| git(folder, words));
    };

    fs::write(world.join("templates/more.toml"), "[rock]\nbehaviors.solid = {").unwrap();
    let broken = reload("");
    assert_eq!((broken.status, &broken.json["problems"][0]["file"]), (422, &json!("templates/more.toml")));
    fs::write(world.join("templates/more.toml"), "[rock]\nbehaviors.solid = {}").unwrap();
    assert!(reload("?dry_run=true").json["plan"].is_array() && !has("rock"));
    assert!(reload("").status == 200 && has("rock"));

    let setup = [
        "init -b main",
        "add .",
        "commit -m first",
        "clone . ../origin",
        "remote add -f origin ../origin",
        "branch -u origin/main",
    ];
    setup.iter().for_each(|words| git(&world, words));
    commit(&origin, "bush");
    assert!(reload("?pull=true").status == 200 && has("bush"));
    commit(&origin, "theirs");
    commit(&world, "ours");
    let diverged = reload("?pull=true");
    assert!(
        diverged.status == 422 && diverged.text().contains("git pull failed") && !has("ours"),
        "{}",
        diverged.text()
    );
}
