use std::sync::atomic::Ordering::Relaxed;

use tokio::time::timeout;

use super::*;
use crate::model::Notification;

on_both_databases![a_notification_waits_out_an_outage_and_a_restart, a_leased_notification_goes_to_one_taker];

/// Long enough to see that nothing is due.
const MOMENT: Duration = Duration::from_millis(200);

fn notify(store: &Store, hook: &str, body: &str) {
    store.write(vec![Change::Notify(Box::new(Notification { hook: hook.into(), body: body.into() }))]);
}

async fn a_notification_waits_out_an_outage_and_a_restart(site: Site) {
    let content = world("");
    let store = site.open(&content);
    let mut news = store.open_hooks(vec!["news".into(), "old".into()], None).await.remove(0);
    let outage = site.outage();
    [("news", "1"), ("old", "2"), ("unknown", "3"), ("news", "4")].iter().for_each(|it| notify(&store, it.0, it.1));
    assert!(timeout(MOMENT, news.take()).await.is_err());
    drop(outage);
    let first = news.take().await;
    assert_eq!((&*first.body, first.tries), ("1", 1));
    news.finish(first, Some(Duration::from_secs(3600))).await;
    assert_eq!(news.take().await.body, "4");

    drop(news);
    let store = site.restart(store, &content).await;
    let mut news = store.open_hooks(vec!["news".into()], None).await.remove(0);
    let unfinished = news.take().await;
    assert_eq!((&*unfinished.body, unfinished.tries, news.hook.waiting.load(Relaxed)), ("4", 2, 2));
    news.finish(unfinished, None).await;
    assert_eq!(site.sql("SELECT body FROM dormouse_notification"), json!([["1"]]));
}

async fn a_leased_notification_goes_to_one_taker(site: Site) {
    let store = site.open(&world(""));
    let mut takers = store.open_hooks(vec!["news".into(); 2], Some(3_600_000)).await;
    let [one, other] = &mut takers[..] else { unreachable!() };
    ["1", "2"].iter().for_each(|body| notify(&store, "news", body));
    store.flush().await.unwrap();
    let (first, second) = tokio::join!(one.take(), other.take());
    assert_ne!(first.body, second.body);
    assert!(timeout(MOMENT, other.take()).await.is_err());
    // As when its node has died, and the lease has run out.
    site.sql("UPDATE dormouse_notification SET due = 0 WHERE body = '2'");
    assert_eq!(other.take().await.body, "2");
}
