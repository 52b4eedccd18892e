//! How the server is doing: for people, for load balancers and for Prometheus.

use std::sync::atomic::Ordering::Relaxed;

use actix_web::{HttpResponse, http::header, web::Data};
use prometheus::{CounterVec, GaugeVec, Opts, Registry, TextEncoder, core::Collector};
use schemars::JsonSchema;
use serde::Serialize;

use super::failure::Answer;
use crate::{model::Refusal, net::Hub, world::ZoneMeters};

#[derive(Serialize, JsonSchema)]
pub struct Info {
    /// The world's name.
    name: String,
    /// Whether guests may sign in.
    guests: bool,
    /// The server's version.
    version: &'static str,
    /// The OpenID Connect providers that one can sign in with.
    providers: Vec<ProviderInfo>,
}

#[derive(Serialize, JsonSchema)]
struct ProviderInfo {
    /// For `/auth/oidc`.
    name: String,
    /// For its button.
    label: String,
    issuer: String,
    client_id: String,
    /// Absent until the provider has been reached.
    #[serde(skip_serializing_if = "Option::is_none")]
    authorization_endpoint: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Health {
    /// Always `ok`.
    status: &'static str,
}

pub async fn info(hub: Data<Hub>) -> HttpResponse {
    let name = hub.world.content().rules.definitions.name.clone();
    let providers = hub.providers.iter().map(|(name, provider)| ProviderInfo {
        name: name.clone(),
        label: if provider.settings.label.is_empty() { name } else { &provider.settings.label }.clone(),
        issuer: provider.settings.issuer.clone(),
        client_id: provider.settings.client_id.clone(),
        authorization_endpoint: provider.authorization_endpoint(),
    });
    let (guests, version) = (hub.settings.guests, env!("CARGO_PKG_VERSION"));
    HttpResponse::Ok().json(Info { name, guests, version, providers: providers.collect() })
}

pub async fn health(hub: Data<Hub>) -> Answer {
    hub.world.membership()?;
    if !hub.world.store().healthy() {
        return Err(
            Refusal::new("unavailable", "The database is failing. Play goes on, but is not being saved.").into()
        );
    }
    Ok(HttpResponse::Ok().insert_header((header::CACHE_CONTROL, "no-store")).json(Health { status: "ok" }))
}

pub async fn metrics(hub: Data<Hub>) -> HttpResponse {
    let (zones, net, page) = (hub.world.meters(), &hub.meters, Readings::new());
    let by_zone = |name, help, read: fn(&ZoneMeters) -> u64| {
        page.family(name, help, ["zone"], zones.iter().map(|zone| ([&*zone.zone], read(zone) as f64)));
    };
    by_zone("wakes_total", "Messages and timers that entities handled.", |zone| zone.wakes);
    by_zone("steps_total", "Steps that entities took.", |zone| zone.steps);
    by_zone("faults_total", "Behaviors that panicked and scripts that failed.", |zone| zone.faults);
    by_zone("entities", "Entities, players included.", |zone| zone.entities);
    by_zone("players", "Players, lingering ones included.", |zone| zone.players);
    by_zone("subscriptions", "Clients and entities that listen to their surroundings.", |zone| zone.subscriptions);
    by_zone("queue", "Messages and due timers that wait for the zone.", |zone| zone.queue);
    by_zone("late_total", "Messages and timers that waited over 100 ms for the zone.", |zone| zone.late);

    let closed = net.sockets_closed.get();
    page.single("sockets", "Open WebSockets.", net.sockets_opened.get().saturating_sub(closed));
    page.single("sign_ins_total", "Tokens given out.", net.sign_ins.get());
    page.single("requests_total", "Clients' requests that were passed to the world.", net.requests.get());
    page.single("rate_limited_total", "Clients' messages that were over the rate limit.", net.rate_limited.get());
    page.single("messages_sent_total", "Messages written to sockets.", net.messages_sent.get());
    page.single("frames_sent_total", "Frames written to sockets.", net.frames_sent.get());
    page.single("bytes_sent_total", "Bytes written to sockets.", net.bytes_sent.get());
    let dropped = [("too_slow", &net.too_slow), ("silent", &net.dead)].map(|(why, count)| ([why], count.get() as f64));
    page.family("sockets_dropped_total", "Sockets that the server gave up on.", ["reason"], dropped);
    page.add(net.request_time.0.clone());

    let (store, saved) = (hub.world.store(), hub.world.store().stats());
    page.single("database_healthy", "1 while the database takes writes, else 0.", store.healthy().into());
    page.single("database_waiting", "Entities with changes that are not yet durable.", saved.waiting);
    page.single("database_commits_total", "Commits that succeeded.", saved.commits);
    page.family("database_commit_seconds_total", "The time spent in them.", [], [([], saved.commit_seconds)]);
    page.single("database_rows_total", "Rows written or deleted.", saved.rows);
    page.single("database_failures_total", "Commits that failed.", saved.failures);

    let hooks = store.hooks();
    let waiting = hooks.iter().map(|hook| ([&*hook.name], hook.waiting.load(Relaxed) as f64));
    page.family("notifications_waiting", "Notifications that a hook has yet to take.", ["hook"], waiting);
    let ended = hooks.iter().flat_map(|hook| {
        let outcomes = [("sent", &hook.sent), ("expired", &hook.expired), ("dropped", &hook.dropped)];
        outcomes.map(|(outcome, count)| ([&*hook.name, outcome], count.load(Relaxed) as f64))
    });
    page.family("notifications_total", "Notifications that are done with.", ["hook", "outcome"], ended);
    HttpResponse::Ok().content_type("text/plain; version=0.0.4; charset=utf-8").body(page.text())
}

/// One reading of the meters. A name that ends in `_total` is a counter.
struct Readings(Registry);

impl Readings {
    fn new() -> Self {
        Self(Registry::new_custom(Some("dormouse".into()), None).expect("the prefix is not empty"))
    }

    fn single(&self, name: &str, help: &str, value: u64) {
        self.family(name, help, [], [([], value as f64)]);
    }

    fn family<'a, const N: usize>(
        &self,
        name: &str,
        help: &str,
        labels: [&str; N],
        samples: impl IntoIterator<Item = ([&'a str; N], f64)>,
    ) {
        let (options, samples) = (Opts::new(name, help), samples.into_iter());
        if name.ends_with("_total") {
            let counters = CounterVec::new(options, &labels).expect("the names are valid");
            samples.for_each(|(labels, value)| counters.with_label_values(&labels).inc_by(value));
            self.add(counters);
        } else {
            let gauges = GaugeVec::new(options, &labels).expect("the names are valid");
            samples.for_each(|(labels, value)| gauges.with_label_values(&labels).set(value));
            self.add(gauges);
        }
    }

    fn add(&self, family: impl Collector + 'static) {
        self.0.register(Box::new(family)).expect("each name is used once");
    }

    fn text(&self) -> String {
        TextEncoder.encode_to_string(&self.0.gather()).expect("an empty family is not gathered")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_decides_its_type_and_a_label_stays_on_its_line() {
        let page = Readings::new();
        page.family("steps_total", "Steps.", ["zone"], [(["a\"} 1\nb"], 2.0)]);
        page.family("players", "Players.", ["zone"], []);
        page.single("sockets", "Sockets.", 7);
        let text = page.text();
        let wanted =
            ["dormouse_steps_total counter", r#"{zone="a\"} 1\nb"} 2"#, "dormouse_sockets gauge", "dormouse_sockets 7"];
        assert!(wanted.iter().all(|end| text.lines().any(|line| line.ends_with(end))), "{text}");
    }
}
