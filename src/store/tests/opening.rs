use std::fs;

use super::*;

on_both_databases![
    a_second_server_is_refused,
    a_newer_format_is_refused_untouched,
    another_programs_tables_are_left_alone
];

fn files(site: &Site) -> Vec<(PathBuf, Vec<u8>)> {
    let paths = fs::read_dir(&site.folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect();
    files.sort();
    files
}

fn refusal(url: &str) -> String {
    Store::open(url, &world(""), NEVER).err().expect("the start is refused").to_string()
}

async fn a_second_server_is_refused(site: Site) {
    let content = world(SIGN);
    let store = site.open(&content);
    assert_says(refusal(&site.url), &["another Dormouse server"]);
    assert_eq!(plan(&site.url, &content).unwrap(), [""; 0]);
    spawn(&store, "sign", json!({}));
    assert_eq!(field(&site.restart(store, &content).await).await, json!([["sign", null]]));
}

async fn a_newer_format_is_refused_untouched(site: Site) {
    site.open(&world("")).close().await.unwrap();
    site.sql("UPDATE dormouse_meta SET value = '99' WHERE key = 'format'");
    let (meta, bytes) = (site.sql("SELECT * FROM dormouse_meta ORDER BY key"), files(&site));
    assert_says(site.refusal(&world(SIGN)), &["format 99", "newer"]);
    assert!(files(&site) == bytes);
    assert_eq!(site.sql("SELECT * FROM dormouse_meta ORDER BY key"), meta);
}

async fn another_programs_tables_are_left_alone(site: Site) {
    site.sql("CREATE TABLE account (iban text)");
    let before = files(&site);
    assert_says(site.refusal(&world("")), &["not a Dormouse database", "`account`"]);
    assert!(files(&site) == before);
}

#[test]
fn a_setting_that_names_no_database_is_refused_in_a_sentence() {
    let site = Site::sqlite();
    fs::write(&site.url, "Dear diary, ".repeat(100)).unwrap();
    assert_says(refusal(&site.url), &["world.db", "not a Dormouse database"]);
    assert_says(refusal(site.folder.path().to_str().unwrap()), &["is a folder"]);
    assert_says(refusal(site.path("lost/world.db").to_str().unwrap()), &["no folder", "lost"]);
    assert_says(refusal(""), &["SQLite file"]);
    assert_eq!(files(&site).len(), 1);
}

#[test]
fn no_reading_of_a_url_shows_its_password() {
    let urls = [
        "postgres://ann:s3cret@db/world",
        "POSTGRESQL://ann:s3cret/s3cret?s3cret@db:5/world?sslmode=require",
        "postgres://ann:s3cret@s3cret@db/world",
        "postgres://ann:s3cret/world",
        "postgres://db/world?password=s3cret",
        "postgres://db/world?password=s3cret@s3cret",
        "postgres://ann:s3cret@db/world?colour=red",
        "postgres:/ann:s3cret@db/world",
        "mysql://ann:s3cret@db/world",
        "host=db password=s3cret",
    ];
    for url in urls {
        let shown = Address::parse(url).map_or_else(|error| error.to_string(), |address| address.to_string());
        assert!(!shown.contains("s3cret"), "{url}: {shown}");
    }
    assert_eq!(Address::parse(urls[1]).unwrap().to_string(), "postgres://db:5/world");
}

#[cfg(unix)]
#[tokio::test]
async fn a_link_to_a_file_shares_its_lock() {
    let site = Site::sqlite();
    let _store = site.open(&world(""));
    std::os::unix::fs::symlink(&site.url, site.path("alias.db")).unwrap();
    assert_says(refusal(site.path("alias.db").to_str().unwrap()), &["another Dormouse server"]);
}

#[tokio::test]
async fn a_plan_makes_and_changes_no_file() {
    let site = Site::sqlite();
    assert_says(plan(&site.url, &world(SIGN)).unwrap().join("\n"), &["entity_sign", "`text`"]);
    assert!(files(&site).is_empty());
    let store = site.open(&world(""));
    store.character(&store.guest("ann").await.unwrap()).await.unwrap();
    store.close().await.unwrap();
    let before = files(&site);
    assert_eq!(
        before.iter().map(|(path, _)| path.clone()).collect::<Vec<_>>(),
        [site.path("world.db"), site.path("world.db-lock")]
    );
    assert_eq!(plan(&site.url, &world(SIGN)).unwrap().len(), 1);
    assert!(files(&site) == before);
}

#[tokio::test]
async fn a_backup_is_one_file_that_a_server_can_start_on() {
    let (site, restored, content) = (Site::sqlite(), Site::sqlite(), world(SIGN));
    let target = PathBuf::from(&restored.url);
    assert_says(backup(&site.url, &target).unwrap_err(), &["no such file"]);
    let store = site.open(&content);
    spawn(&store, "sign", json!({"text": "north"}));
    store.flush().await.unwrap();
    fs::write(restored.path("world.db-wal"), "").unwrap();
    assert_says(backup(&site.url, &target).unwrap_err(), &["-wal"]);
    fs::remove_file(restored.path("world.db-wal")).unwrap();
    backup(&site.url, &target).unwrap();
    assert_says(backup(&site.url, &target).unwrap_err(), &["exists"]);
    assert_eq!((files(&restored).len(), site.path("world.db-wal").exists()), (1, true));
    assert_eq!(field(&restored.open(&content)).await, json!([["sign", {"text": "north"}]]));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_failed_connection_names_the_cause_but_not_the_password() {
    let site = Site::postgres();
    let wrong = refusal(&site.url.replace(server::PASSWORD, "s3cret"));
    assert_says(refusal(&format!("{}?sslmode=require", site.url)), &["TLS"]);
    site.sql("CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0");
    assert_says(refusal(&format!("{}?dbname=latin", site.url)), &["LATIN1", "UTF8"]);
    let _outage = site.outage();
    let down = refusal(&site.url);
    assert_says(&wrong, &["127.0.0.1", "password authentication failed"]);
    assert_says(&down, &["127.0.0.1", "refused"]);
    assert!(!wrong.contains("s3cret") && !down.contains(server::PASSWORD));
}
