use futures_util::FutureExt;

use super::*;

fn now<T>(future: impl Future<Output = T>) -> T {
    future.now_or_never().expect("a scratch store answers at once")
}

#[test]
fn a_crash_after_any_call_leaves_exactly_the_calls_before_it() {
    let content = world(SIGN);
    for survivors in 0..=6 {
        let scratch = Scratch::new();
        let store = scratch.open(&content, true).unwrap();
        let [giver, taker] = [(); 2].map(|()| spawn(&store, "hero", json!({})));
        store.write(vec![Change::Hold(giver, holding("coin", 10))]);
        assert!(store.commit() && !store.commit());

        let accepted = Arc::new(Mutex::new(0));
        for given in 1..=6 {
            let accepted = accepted.clone();
            let then = Change::Then(Box::new(move || *accepted.lock() += 1));
            store.write(vec![
                Change::Hold(giver, holding("coin", 10 - given)),
                Change::Hold(taker, holding("coin", given)),
                then,
            ]);
        }
        assert_eq!(store.waiting(), 6);
        assert_eq!(now(store.load_character(taker)).unwrap().unwrap().items, [holding("coin", 6)]);
        // A sign-in is durable at once, and takes no waiting call with it.
        let token = now(store.guest("ann")).unwrap();
        store.commit_some(survivors as usize);

        let reborn = scratch.open(&content, true).unwrap();
        assert!(now(store.flush()).is_err(), "the crashed store writes no more");
        let coins = |id| now(reborn.load_character(id)).unwrap().unwrap().items.first().map_or(0, |held| held.count);
        assert_eq!((coins(giver), coins(taker), *accepted.lock()), (10 - survivors, survivors, survivors));
        assert!(now(reborn.character(&token)).unwrap().id < reborn.ids().next());
    }
}

#[test]
fn every_call_is_ready_at_once_with_no_runtime() {
    let scratch = Scratch::new();
    let store = scratch.open(&world(""), true).unwrap();
    now(store.register("ann", "long enough")).unwrap();
    now(store.login("ann", "long enough")).unwrap();
    now(store.evolve(world(SIGN), Vec::new(), false)).unwrap();
    spawn(&store, "sign", json!({}));
    now(store.close()).unwrap();
    assert_eq!(now(field(&scratch.open(&world(SIGN), true).unwrap())), json!([["sign", null]]));
}

#[tokio::test(start_paused = true)]
async fn a_reload_ends_with_its_leaders_session_though_another_has_begun() {
    let (before, after) = (world(""), world(SIGN));
    let lead = async {
        let database = FakePostgres::new(None);
        let (store, serve) = database.join(0, &before, NEVER, || {}).unwrap();
        tokio::task::spawn_local(serve);
        let [first, second] = [(); 2].map(|()| store.ids().next());
        assert!(store.begin_reload(first).await.unwrap());
        database.end_session(0);
        assert!(store.rejoin(before.clone()).await.is_ok());
        assert!(store.begin_reload(second).await.unwrap());
        let refused = store.commit_reload(first, after.clone()).await.unwrap_err();
        assert!(refused[0].message.contains("lost its connection"), "{refused:?}");
        assert!(matches!(store.reload_outcome(first, after.clone()).await, Ok(ReloadOutcome::Dropped)));
        assert!(matches!(store.reload_outcome(second, after.clone()).await, Ok(ReloadOutcome::Pending)));
        assert!(!store.commit_reload(second, after.clone()).await.unwrap().is_empty());
    };
    tokio::task::LocalSet::new().run_until(lead).await;
}
