//! What each release stored opens, whole. A folder of `tests/formats` holds a world, the SQLite file that a release wrote
//! for it, a `pg_dump` of that release's tables, and what that release showed of each.
//! None is ever changed: a new format gets a new folder.

#[allow(dead_code, reason = "other tests use the rest")]
#[path = "support/postgres.rs"]
mod server;
mod support;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::{Value, json};
use support::Setup;

fn copy(from: &Path, under: &str, mut setup: Setup) -> Setup {
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let name = format!("{under}{}", entry.file_name().to_str().unwrap());
        setup = match entry.path().is_dir() {
            true => copy(&entry.path(), &format!("{name}/"), setup),
            false => setup.file(&name, fs::read(entry.path()).unwrap()),
        };
    }
    setup
}

/// A later release may show more, but nothing less.
#[track_caller]
fn assert_holds(now: &Value, then: &Value) {
    match then {
        Value::Object(fields) => fields.iter().for_each(|(key, then)| assert_holds(&now[key], then)),
        Value::Array(list) if now.as_array().is_some_and(|now| now.len() == list.len()) => {
            list.iter().enumerate().for_each(|(index, then)| assert_holds(&now[index], then));
        }
        _ => assert_eq!(now, then),
    }
}

fn releases() -> Vec<PathBuf> {
    let releases = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats")).unwrap();
    let releases: Vec<_> = releases.map(|entry| entry.unwrap().path()).collect();
    assert!(!releases.is_empty());
    releases
}

#[test]
fn the_sqlite_file_of_every_release_opens_whole() {
    for release in releases() {
        let home = tempfile::tempdir().unwrap();
        let database = home.path().join("world.db");
        fs::write(&database, fs::read(release.join("world.db")).unwrap()).unwrap();
        opens_whole(&release, "shown.json", database.to_str().unwrap());
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_postgresql_database_of_every_release_opens_whole() {
    for release in releases() {
        let server = server::Postgres::start();
        let dump = fs::read_to_string(release.join("postgres.sql")).unwrap();
        postgres::Client::connect(&server.url(), postgres::NoTls).unwrap().batch_execute(&dump).unwrap();
        // The first release's dump has the same rows as its SQLite file.
        let shown = if release.ends_with("1") { "shown.json" } else { "shown-postgres.json" };
        opens_whole(&release, shown, &server.url());
    }
}

fn opens_whole(release: &Path, shown: &str, database: &str) {
    let setup = Setup::new().file("templates/hero.toml", "").database(database).settings("history_days = 0");
    let mut server = copy(&release.join("world"), "", setup).start();
    // The second start finds what the first upgraded.
    for _ in 0..2 {
        let then: Value = serde_json::from_slice(&fs::read(release.join(shown)).unwrap()).unwrap();

        let login = server.http("POST", "/auth/login", &[], &then["account"].to_string());
        assert_eq!(login.status, 200);
        for (path, then) in then["pages"].as_object().into_iter().flatten() {
            assert_holds(&server.admin("GET", path, Value::Null), then);
        }
        if let Some(token) = then["staff_token"].as_str() {
            assert_eq!(
                server.http("GET", "/admin/me", &[("authorization", &format!("Bearer {token}"))], "").status,
                200
            );
        }
        let [mut guest, _account] =
            ["guest_token", "account_token"].map(|token| server.resume(then[token].as_str().unwrap()));
        if let Some(report) = then["report"].as_str() {
            assert_eq!(guest.act("report", json!({})), report);
        }
        let entities = then["entities"].as_array().unwrap();
        assert_eq!(server.admin("GET", "/admin/entities", Value::Null)["total"], json!(entities.len()));
        for entity in entities {
            assert_holds(&server.entity(entity["id"].as_str().unwrap()), entity);
        }
        let audit =
            Command::new(env!("CARGO_BIN_EXE_dormouse")).args(["audit", "--database", database]).output().unwrap();
        assert!(audit.status.success(), "{audit:?}");
        assert!(server.stop().success());
        server.start();
    }
}
