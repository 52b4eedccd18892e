use std::{
    io::{Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    thread,
};

use super::*;

on_both_databases![an_outage_loses_nothing, an_outage_does_not_pile_up_entities_that_came_and_went];

async fn an_outage_loses_nothing(site: Site) {
    let content = world(SIGN);
    let store = site.open(&content);
    let token = store.guest("ann").await.unwrap();
    let ann = store.character(&token).await.unwrap();
    let sign = spawn(&store, "sign", json!({"text": "before"}));
    store.flush().await.unwrap();

    let outage = site.outage();
    let (reply, mut durable) = oneshot::channel();
    let during = Change::Save(snapshot(sign, "sign", json!({"text": "during"})));
    store.write(vec![
        during,
        Change::Hold(sign, holding("coin", 1)),
        Change::Then(Box::new(|| reply.send(()).unwrap())),
    ]);
    eventually("the failure is noticed", || !store.healthy()).await;
    store.write(vec![Change::Save(snapshot(sign, "sign", json!({"text": "latest"})))]);
    assert_eq!(store.flush().await.unwrap_err().reason, "unavailable");
    assert_eq!(store.guest("bob").await.unwrap_err().reason, "unavailable");
    assert_says(&store.evolve(content, Vec::new(), false).await.unwrap_err()[0], &["database"]);
    assert_eq!(store.character(&token).await.as_ref(), Ok(&ann));
    let left =
        Record { snapshot: snapshot(ann.id, "hero", json!({})), items: vec![holding("log", 2)], rows: Vec::new() };
    store.write(vec![Change::Keep(left.clone().into())]);
    assert_eq!(store.load_character(ann.id).await, Ok(Some(left)));
    assert_eq!(durable.try_recv(), Err(oneshot::error::TryRecvError::Empty));

    drop(outage);
    durable.await.unwrap();
    eventually("all is saved", || store.healthy() && store.stats().waiting == 0).await;
    assert_eq!(site.sql("SELECT text, count FROM entity_sign JOIN item ON id = owner"), json!([["latest", 1]]));
    assert!(store.guest("bob").await.is_ok() && store.stats().failures > 0);
}

async fn an_outage_does_not_pile_up_entities_that_came_and_went(site: Site) {
    let store = site.open(&world(SIGN));
    let saved = [spawn(&store, "sign", json!({})), spawn(&store, "sign", json!({}))];
    store.flush().await.unwrap();
    let outage = site.outage();
    let brief = (0..1000).map(|_| spawn(&store, "sign", json!({})));
    brief.chain(saved).for_each(|id| store.write(vec![Change::Delete { id, template: "sign".into() }]));
    assert!(store.flush().await.is_err() && store.flush().await.is_err());
    assert_eq!(store.stats().waiting, 2);
    drop(outage);
    assert_eq!(field(&store).await, json!([]));
}

#[tokio::test]
async fn a_full_disk_is_an_outage() {
    let site = Site::sqlite();
    let store = site.open(&world(SIGN));
    let limit = async |pages: u32| {
        let pragma = format!("PRAGMA max_page_count = {pages}");
        let set = move |writer: &mut Writer| writer.link.transaction(Access::Read, |db| db.execute(&pragma, &[]));
        store.on_writer(set).await.unwrap().unwrap();
    };
    limit(1).await;
    spawn(&store, "sign", json!({"text": "x".repeat(60_000)}));
    assert!(store.flush().await.is_err() && !store.healthy());
    limit(1000).await;
    eventually("it recovers unasked", || store.healthy()).await;
    assert_eq!(site.sql("SELECT length(text) FROM entity_sign"), json!([[60_000]]));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_server_that_lost_its_lock_cannot_overwrite_its_successor() {
    let (site, content) = (Site::postgres(), world(SIGN));
    let old = site.open(&content);
    let sign = spawn(&old, "sign", json!({"text": "old"}));
    old.flush().await.unwrap();
    drop(site.outage());
    let new = site.open(&content);
    new.write(vec![Change::Save(snapshot(sign, "sign", json!({"text": "new"})))]);
    new.close().await.unwrap();

    let (reply, durable) = oneshot::channel();
    old.write(vec![
        Change::Delete { id: sign, template: "sign".into() },
        Change::Then(Box::new(|| reply.send(()).unwrap())),
    ]);
    assert!(durable.await.is_err() && !old.healthy());
    assert_says(old.close().await.unwrap_err(), &["restart the server"]);
    assert_eq!(site.sql("SELECT text FROM entity_sign"), json!([["new"]]));
}

/// A network between the store and the test's PostgreSQL that loses the answers to commits.
#[derive(Default)]
struct Network {
    answers_to_lose: AtomicUsize,
    /// Whether losing an answer also takes the network down.
    fragile: AtomicBool,
    down: AtomicBool,
    /// Holds every byte, with no error.
    frozen: AtomicBool,
}

impl Network {
    /// Also gives the URL that leads through it.
    fn to(site: &Site) -> (Arc<Self>, String) {
        let (network, listener) = (Arc::new(Self::default()), TcpListener::bind("127.0.0.1:0").unwrap());
        let port = site.server.as_ref().unwrap().port;
        let url = site.url.replace(&format!(":{port}"), &format!(":{}", listener.local_addr().unwrap().port()));
        let shared = network.clone();
        thread::spawn(move || {
            for near in listener.incoming().flatten().filter(|_| !shared.down.load(SeqCst)) {
                let Ok(far) = TcpStream::connect(("127.0.0.1", port)) else { return };
                for (from, to, answers) in [(&near, &far, false), (&far, &near, true)] {
                    let (network, from, to) = (shared.clone(), from.try_clone().unwrap(), to.try_clone().unwrap());
                    thread::spawn(move || network.carry(from, to, answers));
                }
                // PostgreSQL never learns that a connection ended, as when a cable is cut.
                std::mem::forget(far);
            }
        });
        (network, url)
    }

    fn carry(&self, mut from: TcpStream, mut to: TcpStream, answers: bool) {
        let mut bytes = [0; 65_536];
        while let Ok(count @ 1..) = from.read(&mut bytes) {
            while self.frozen.load(SeqCst) {
                thread::sleep(Duration::from_millis(10));
            }
            let commits = answers && bytes[..count].windows(6).any(|word| word == b"COMMIT");
            if commits && self.answers_to_lose.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1)).is_ok() {
                self.down.store(self.fragile.load(SeqCst), SeqCst);
                return drop(to.shutdown(Shutdown::Both));
            }
            if to.write_all(&bytes[..count]).is_err() {
                return;
            }
        }
    }
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_commit_of_unknown_fate_is_done_again_or_undone() {
    let site = Site::postgres();
    let (network, url) = Network::to(&site);
    let store = Store::open(&url, &world(SIGN), NEVER).unwrap();
    let sign = spawn(&store, "sign", json!({"text": "north"}));
    store.write(vec![Change::Hold(sign, holding("coin", 5))]);
    network.answers_to_lose.store(1, SeqCst);
    let token = store.guest("ann").await.unwrap();
    assert_eq!(network.answers_to_lose.load(SeqCst), 0);
    assert_eq!(store.character(&token).await.unwrap().name, "ann");
    assert_eq!(site.sql("SELECT count, (SELECT count(*) FROM token) FROM item"), json!([[5, 1]]));

    network.fragile.store(true, SeqCst);
    network.answers_to_lose.store(1, SeqCst);
    let brief = spawn(&store, "sign", json!({}));
    assert_eq!(store.guest("bob").await.unwrap_err().reason, "unavailable");
    assert_eq!(site.sql("SELECT name FROM account ORDER BY name"), json!([["ann"], ["bob"]]));
    store.write(vec![Change::Delete { id: brief, template: "sign".into() }]);
    network.fragile.store(false, SeqCst);
    network.down.store(false, SeqCst);
    store.flush().await.unwrap();
    assert!(store.guest("bob").await.is_ok());

    network.answers_to_lose.store(1, SeqCst);
    let shout = "def migrate_sign(row):\n    row['text'] += '!'";
    store.evolve(world_with(&format!("{ITEMS}{CAVE}"), SIGN, &[shout]), Vec::new(), false).await.unwrap();
    assert_eq!(network.answers_to_lose.load(SeqCst), 0);
    spawn(&store, "sign", json!({}));
    assert_eq!(field(&store).await, json!([["sign", {"text": "north!"}], ["sign", null]]));
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_database_that_hangs_counts_as_failing() {
    let site = Site::postgres();
    let (network, url) = Network::to(&site);
    let store = Store::open(&url, &world(SIGN), NEVER).unwrap();
    let token = store.guest("ann").await.unwrap();
    network.frozen.store(true, SeqCst);
    spawn(&store, "sign", json!({}));
    assert!(store.flush().await.is_err() && !store.healthy());
    assert!(store.character(&token).await.is_ok());
    network.frozen.store(false, SeqCst);
    eventually("it answers", || store.healthy()).await;
    assert_eq!(field(&store).await, json!([["sign", null]]));
}
