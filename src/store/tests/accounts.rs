use super::*;
use crate::store::accounts::{MAX_TOKENS, tables};

on_both_databases![
    a_token_names_one_character_for_ever,
    a_taken_name_gives_no_way_in,
    only_the_newest_tokens_work,
    no_secret_is_stored,
    a_sign_in_that_nobody_waited_for_leaves_its_name_free,
    a_guest_is_claimed_once,
    a_token_ends_by_logout_a_new_password_or_a_reset,
    a_login_that_races_a_new_password_does_not_outlast_it,
    only_a_guests_token_outlasts_the_lifetime,
    an_identity_belongs_to_one_character,
    a_name_that_looks_like_another_is_taken_and_older_twins_still_open,
];

const PASSWORD: &str = "pâté on toast";

async fn a_token_names_one_character_for_ever(site: Site) {
    let content = world("");
    let store = site.open(&content);
    let (first, guest) = (store.register("Ann'; --", PASSWORD).await.unwrap(), store.guest("bob").await.unwrap());
    let ann = store.character(&first).await.unwrap();
    assert_eq!(ann.name, "Ann'; --");

    let store = site.restart(store, &content).await;
    let second = store.login("ANN'; --", "pa\u{302}te\u{301} on toast").await.unwrap();
    assert_ne!(first, second);
    assert_eq!((store.character(&first).await, store.character(&second).await), (Ok(ann.clone()), Ok(ann.clone())));
    let bob = store.character(&guest).await.unwrap().id;
    assert!(ann.id < bob && bob < store.ids().next());
    for token in ["", "not-a-token", &"A".repeat(43), &first[1..]] {
        assert_eq!(store.character(token).await.unwrap_err().reason, "bad_token");
    }
}

async fn a_taken_name_gives_no_way_in(site: Site) {
    let store = site.open(&world(""));
    store.register("ann", PASSWORD).await.unwrap();
    let (one, other) = tokio::join!(store.guest("bob"), store.guest("BOB"));
    assert!(one.is_ok());
    let outcomes = [
        (other, "name_taken"),
        (store.guest("A\u{200b}nn").await, "name_taken"),
        (store.register("bob", PASSWORD).await, "name_taken"),
        (store.login("ann", "another password").await, "bad_credentials"),
        (store.login("ann", "").await, "bad_credentials"),
        (store.login("bob", PASSWORD).await, "bad_credentials"),
        (store.login("nobody", PASSWORD).await, "bad_credentials"),
        (store.register("cid", "short").await, "bad_request"),
        (store.register("cid", &"long".repeat(65)).await, "bad_request"),
        (store.guest("c").await, "bad_request"),
    ];
    for (index, (outcome, reason)) in outcomes.into_iter().enumerate() {
        assert_eq!(outcome.unwrap_err().reason, reason, "case {index}");
    }
    assert_eq!(site.sql("SELECT count(*) FROM token"), json!([[2]]));
}

async fn only_the_newest_tokens_work(site: Site) {
    let store = site.open(&world(""));
    let mut tokens = vec![store.register("ann", PASSWORD).await.unwrap()];
    for _ in 0..MAX_TOKENS {
        tokens.push(store.login("ann", PASSWORD).await.unwrap());
    }
    assert_eq!(site.sql("SELECT count(*) FROM token"), json!([[MAX_TOKENS]]));
    assert!(store.character(&tokens[1]).await.is_ok());
    // Not even from memory, while the database is down.
    let _outage = site.outage();
    assert!(store.character(&tokens[0]).await.is_err());
}

async fn no_secret_is_stored(site: Site) {
    let store = site.open(&world(""));
    let token = store.register("ann", PASSWORD).await.unwrap();
    let stored = site.sql("SELECT * FROM account JOIN token ON id = token.account").to_string();
    assert!(stored.contains("$argon2id$") && !stored.contains(&token) && !stored.contains("toast"), "{stored}");
}

async fn a_sign_in_that_nobody_waited_for_leaves_its_name_free(site: Site) {
    let store = site.open(&world(""));
    let (release, held) = std::sync::mpsc::channel::<()>();
    let (started, busy) = oneshot::channel();
    store.0.queue.run(Box::new(move |_| {
        started.send(()).unwrap();
        held.recv().unwrap();
    }));
    busy.await.unwrap();
    assert!(futures_util::FutureExt::now_or_never(store.guest("ann")).is_none());
    release.send(()).unwrap();
    // The first may share the sign-in's commit. The second has nothing to write but its undoing.
    store.flush().await.unwrap();
    store.flush().await.unwrap();
    assert!(store.guest("ann").await.is_ok());
    assert_eq!(site.sql("SELECT count(*) FROM account JOIN token ON id = token.account"), json!([[1]]));
}

#[tokio::test]
async fn a_flood_of_passwords_is_refused_and_not_queued() {
    let store = Store::open("memory", &world(""), NEVER).unwrap();
    let flood = (0..1000).map(|_| Box::pin(store.register("ann", PASSWORD)));
    let refused = futures_util::future::select_all(flood).await.0;
    assert_eq!(refused.unwrap_err().reason, "rate_limited");
    assert!(store.register("bob", PASSWORD).await.is_ok());
}

fn identity(subject: &str) -> Identity {
    Identity { issuer: "https://id.example.com".into(), subject: subject.into() }
}

fn reason<T>(outcome: Result<T, Refusal>) -> String {
    outcome.map_or_else(|refusal| refusal.reason.into(), |_| "ok".into())
}

/// Gives whether the token has been reported as ended.
fn watch(store: &Store, token: &str) -> impl Fn() -> bool + use<> {
    let (end, ended) = std::sync::mpsc::channel();
    let watch = store.watch_token(token, move || end.send(()).unwrap()).unwrap();
    move || (&watch, ended.try_recv().is_ok()).1
}

async fn a_guest_is_claimed_once(site: Site) {
    let store = site.open(&world(""));
    let token = store.guest("ann").await.unwrap();
    assert_eq!(reason(store.change_password(&token, PASSWORD, PASSWORD).await), "not_allowed");
    assert_eq!(reason(store.claim(&token, "short").await), "bad_request");
    let (one, other) = tokio::join!(store.claim(&token, PASSWORD), store.claim(&token, PASSWORD));
    let mut outcomes = [reason(one), reason(other)];
    outcomes.sort();
    assert_eq!(outcomes, ["not_allowed", "ok"]);
    let again = store.login("Ann", PASSWORD).await.unwrap();
    assert_eq!(store.character(&again).await.unwrap(), store.character(&token).await.unwrap());
}

async fn a_token_ends_by_logout_a_new_password_or_a_reset(site: Site) {
    let store = site.open(&world(""));
    let (bob, first) = (store.guest("bob").await.unwrap(), store.register("ann", PASSWORD).await.unwrap());
    let (second, ann) = (store.login("ann", PASSWORD).await.unwrap(), store.character(&first).await.unwrap());
    let linked = store.login_as(identity("a"), FirstTime::Token(&second)).await.unwrap();
    let ended = [&bob, &first, &second, &linked].map(|token| watch(&store, token));
    let newly_ended = || ended.each_ref().map(|ended| ended());

    store.logout(&first).await.unwrap();
    assert_eq!(reason(store.logout(&first).await), "bad_token");
    assert_eq!(reason(store.change_password(&second, "not the old one", "a new password").await), "bad_credentials");
    assert_eq!(newly_ended(), [false, true, false, false]);

    let third = store.change_password(&second, PASSWORD, "a new password").await.unwrap();
    assert_eq!(newly_ended(), [false, false, true, true]);
    assert_eq!(reason(store.character(&second).await), "bad_token");
    assert_eq!(reason(store.login("ann", PASSWORD).await), "bad_credentials");

    let third_ended = watch(&store, &third);
    store.reset_password(ann.id, "set by the staff").await.unwrap();
    assert!(third_ended());
    assert_eq!(reason(store.login_as(identity("a"), FirstTime::Refuse).await), "name_needed");
    assert_eq!(store.character(&store.login("ann", "set by the staff").await.unwrap()).await, Ok(ann));
}

async fn a_login_that_races_a_new_password_does_not_outlast_it(site: Site) {
    let store = site.open(&world(""));
    let ann = store.character(&store.register("ann", PASSWORD).await.unwrap()).await.unwrap();
    // The logins read the old hash at once, and most are still being checked when the reset is written.
    let logins = futures_util::future::join_all((0..8).map(|_| store.login("ann", PASSWORD)));
    tokio::join!(store.reset_password(ann.id, "set by the staff"), logins).0.unwrap();
    assert_eq!(site.sql("SELECT count(*) FROM token"), json!([[0]]));
}

async fn only_a_guests_token_outlasts_the_lifetime(site: Site) {
    let store = site.open(&world(""));
    store.limit_token_lifetime(3_600_000);
    let (ann, bob) = (store.register("ann", PASSWORD).await.unwrap(), store.guest("bob").await.unwrap());
    assert_eq!(reason(store.character(&ann).await), "ok");
    site.sql("UPDATE token SET issued = issued - 3600000");
    assert_eq!(reason(store.character(&ann).await), "bad_token");
    store.claim(&bob, PASSWORD).await.unwrap();
    assert_eq!(reason(store.character(&bob).await), "ok");
}

async fn an_identity_belongs_to_one_character(site: Site) {
    let store = site.open(&world(""));
    let ann = store.login_as(identity("a"), FirstTime::Name("ann")).await.unwrap();
    let again = store.login_as(identity("a"), FirstTime::Name("another")).await.unwrap();
    assert_eq!(store.character(&again).await.unwrap(), store.character(&ann).await.unwrap());
    let bob = store.guest("bob").await.unwrap();
    assert_eq!(reason(store.login_as(identity("a"), FirstTime::Token(&bob)).await), "already_linked");
    assert_eq!(reason(store.login_as(identity("b"), FirstTime::Name("bob")).await), "name_taken");
    let elsewhere = Identity { issuer: "https://other.example.com".into(), ..identity("a") };
    assert_eq!(reason(store.login_as(elsewhere, FirstTime::Refuse).await), "name_needed");

    let make = |name| store.login_as(identity("c"), FirstTime::Name(name));
    let _double_click = tokio::join!(make("cid"), make("dee"));
    assert_eq!(site.sql("SELECT count(*) FROM account"), json!([[3]]));
}

async fn a_name_that_looks_like_another_is_taken_and_older_twins_still_open(site: Site) {
    let content = world("");
    let store = site.open(&content);
    store.register("ann", PASSWORD).await.unwrap();
    assert_eq!(reason(store.guest("\u{430}nn").await), "name_taken");
    assert_eq!(reason(store.login("\u{430}nn", PASSWORD).await), "bad_credentials");

    // As format 1 could have it.
    site.sql("INSERT INTO account SELECT '0-7', '\u{430}nn', '\u{430}nn', password FROM account");
    site.sql("DELETE FROM dormouse_likeness");
    store.change_accounts(|db| tables::upgrade(db).map(|()| Ok(Vec::new()))).await.unwrap();
    for name in ["ann", "\u{430}nn"] {
        let twin = store.character(&store.login(name, PASSWORD).await.unwrap()).await.unwrap();
        assert_eq!((&*twin.name, &*reason(store.guest("\u{391}nn").await)), (name, "name_taken"));
        store.change_accounts(move |db| tables::erase(db, twin.id).map(Ok)).await.unwrap();
    }
    assert_eq!(reason(store.guest("\u{391}nn").await), "ok");
}
