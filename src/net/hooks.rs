//! Sends scripts' notifications to the URLs in the settings, signed as the Standard Webhooks specification says.

use std::{
    collections::BTreeMap,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::{Duration, SystemTime},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, Mac};
use sha2::Sha256;
use tokio::time::sleep;

use super::{
    outbound::{self, AGENT},
    settings::Hook,
};
use crate::{
    model::Millis,
    store::{Delivery, HookQueue, Store},
};

const FIRST_RETRY: Duration = Duration::from_secs(1);
const LONGEST_RETRY: Duration = Duration::from_secs(300);

/// After any failure, so that a long queue does not hammer a receiver that is down.
const PAUSE: Duration = Duration::from_millis(50);

/// Longer than a call can take.
const LEASE_MS: Millis = outbound::TIMEOUT.as_millis() as Millis + 5000;

struct Failure {
    why: String,
    /// How long the receiver wants to be left alone.
    retry_after: Option<Duration>,
}

/// Each hook gets a task that makes one call at a time, so a slow receiver holds up no other.
pub async fn start(store: &Store, hooks: &BTreeMap<String, Hook>, in_cluster: bool) {
    let names = hooks.keys().map(|name| name.as_str().into()).collect();
    for (queue, settings) in
        store.open_hooks(names, in_cluster.then_some(LEASE_MS)).await.into_iter().zip(hooks.values())
    {
        tokio::spawn(send_all(queue, Arc::new(settings.clone())));
    }
}

async fn send_all(mut queue: HookQueue, settings: Arc<Hook>) {
    let (hook, mut failing) = (queue.hook.clone(), false);
    let lifetime = Duration::from_millis(settings.expire_ms);
    loop {
        let delivery = queue.take().await;
        if delivery.age() > lifetime {
            log::error!("a notification for the hook `{}` has expired, after {} tries", hook.name, delivery.tries - 1);
            hook.expired.fetch_add(1, Relaxed);
            queue.finish(delivery, None).await;
            continue;
        }
        match send(settings.clone(), &delivery).await {
            Ok(()) => {
                if std::mem::take(&mut failing) {
                    log::info!("the hook `{}` works again", hook.name);
                }
                hook.sent.fetch_add(1, Relaxed);
                queue.finish(delivery, None).await;
            }
            Err(Failure { why, retry_after }) => {
                if !std::mem::replace(&mut failing, true) {
                    log::warn!("the hook `{}` failed: {why}; it is tried again", hook.name);
                }
                let retry = retry_delay(delivery.tries);
                queue.finish(delivery, Some(retry)).await;
                sleep(retry_after.unwrap_or_default().clamp(PAUSE, LONGEST_RETRY)).await;
            }
        }
    }
}

fn retry_delay(tries: u32) -> Duration {
    FIRST_RETRY.saturating_mul(2u32.saturating_pow(tries - 1)).min(LONGEST_RETRY)
}

async fn send(settings: Arc<Hook>, Delivery { id, body, made, .. }: &Delivery) -> Result<(), Failure> {
    // The date keeps the ids of two worlds apart, for a receiver that hears both.
    let (id, body) = (format!("msg_{made:x}_{id:x}"), body.clone());
    let response = outbound::in_background(move || {
        let timestamp = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let mut request = AGENT.post(&settings.url).content_type("application/json");
        if !settings.secret.is_empty() {
            request = request.header("webhook-signature", signature(&settings.key()?, &id, timestamp, &body));
        }
        let response = request.header("webhook-id", id).header("webhook-timestamp", timestamp).send(body);
        // A URL such as Discord's is itself the secret.
        response
            .map(|response| response.into_parts().0)
            .map_err(|error| error.to_string().replace(&settings.url, "its URL"))
    });
    let response = response.await.map_err(|why| Failure { why, retry_after: None })?;
    if response.status.is_success() {
        return Ok(());
    }
    let seconds = response.headers.get("retry-after").and_then(|value| value.to_str().ok()?.trim().parse().ok());
    let retry_after = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    Err(Failure { why: format!("it answered {}", response.status), retry_after })
}

fn signature(key: &[u8], id: &str, timestamp: u64, body: &str) -> String {
    let mac = Hmac::<Sha256>::new_from_slice(key).expect("any length will do");
    format!(
        "v1,{}",
        BASE64_STANDARD.encode(mac.chain_update(format!("{id}.{timestamp}.{body}")).finalize().into_bytes())
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_wait_doubles_up_to_five_minutes() {
        assert_eq!([1, 2, 3, 9, 10, u32::MAX].map(|tries| retry_delay(tries).as_secs()), [1, 2, 4, 256, 300, 300]);
    }
}
