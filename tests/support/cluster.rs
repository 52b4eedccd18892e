//! Three nodes with three zones, each node with a world folder of its own.

use std::{
    collections::{BTreeMap, BTreeSet},
    process::Command,
};

use serde_json::{Value, json};

use crate::{
    postgres::Postgres,
    support::{Server, Setup, until},
};

pub const ZONES: [&str; 3] = ["field", "north", "south"];

const MANIFEST: &str = "
zones.north.map = 'maps/field.tmj'
zones.south.map = 'maps/field.tmj'
zones.dungeon = { map = 'maps/field.tmj', copies.idle_ms = 5000 }
zones.farm = { map = 'maps/field.tmj', copies = { idle_ms = 5000, keep = true } }
";

pub const HERO: &str = r#"
[hero]
behaviors.player = {}
behaviors.move = { step_ms = 50 }
behaviors.health = { max = 100 }
behaviors.skills = { woodcutting = 1 }
behaviors.inventories = { slots = 20, start = { coin = 5000, log = 50 } }
behaviors.wanderer = {}
properties.mood = { type = "string", default = "calm" }
properties.pose = { type = "int", default = 0, authority = "client" }
properties.friend = { type = "ref", of = "chest" }
"#;

pub const THINGS: &str = r#"
[chest]
behaviors.inventories = { slots = 20, shared = true }

[vault]
extends = "chest"

[mule]
behaviors.inventories = { slots = 5, start = { coin = 77 } }
behaviors.mule = {}
properties.trips = { type = "int", default = 0, save = true }

[beacon]
global = true
properties.level = { type = "int", default = 0, save = true }

[oracle]
behaviors.oracle = {}
properties.heard = { type = "string", default = "" }

[portal]
behaviors.portal = {}
"#;

const WANDERER: &str = r#"
def perform_go(self, player, zone):
    teleport(self, zone, 5, 5)

def perform_voyage(self, player, zone):
    self.mood = "eager"
    teleport(self, zone, 5, 5)
    tell(self, "off we go")
    sleep(300)
    self.say("awake in " + self.zone)

def perform_wait(self, player):
    self.mood = "patient"
    wait_for("bell")
    self.say("rung")

def perform_ring(self, player):
    send(self, "bell")

def perform_call_and_go(self, player, oracle, zone):
    send(oracle, "prayer", words="in haste")
    teleport(self, zone, 5, 5)

def perform_call(self, player, oracle):
    send(oracle, "prayer", words="from " + self.zone)
"#;

const MULE: &str = r#"
def on_start(self):
    while True:
        sleep(150)
        self.trips += 1
        teleport(self, {"field": "north", "north": "south", "south": "field"}[self.zone], 9, 9)
"#;

const ORACLE: &str = r#"
def on_prayer(self, sender, words):
    self.heard = words
    hurt(sender, 10)
    heal(sender, 3)
    grant_xp(sender, "woodcutting", 7)
    tell(sender, "heard")
"#;

/// What the nodes of a [`Cluster`] tell clients. The tests' clients do not go there.
pub fn socket_url(node: usize) -> String {
    format!("ws://127.0.0.1/node{node}/ws")
}

pub fn node(database: &str, nats: &str) -> Setup {
    node_with(database, nats, "")
}

fn node_with(database: &str, nats: &str, more: &str) -> Setup {
    let settings = format!(
        "{more}\nnats = '{nats}'\nthreads = 1\nanswer_ms = 2000\n[limits]\nrequests_per_second = 0\nper_address = 0\nheartbeat_ms = 600000\nstall_ms = 600000"
    );
    Setup::new()
        .manifest(MANIFEST)
        .file("templates/hero.toml", HERO)
        .templates(THINGS)
        .file("scripts/wanderer.py", WANDERER)
        .file("scripts/mule.py", MULE)
        .file("scripts/oracle.py", ORACLE)
        .settings(&settings)
        .database(database)
}

pub struct Cluster {
    pub nodes: Vec<Server>,
    pub postgres: Postgres,
}

impl Cluster {
    pub fn start(nats: &str) -> Self {
        Self::start_apart([nats; 3])
    }

    /// With each node's own way to NATS.
    pub fn start_apart(nats: [&str; 3]) -> Self {
        let postgres = Postgres::start();
        let start =
            |n: usize| node_with(&postgres.url(), nats[n], &format!("socket_url = '{}'", socket_url(n))).start();
        let cluster = Self { nodes: [0, 1, 2].map(start).into(), postgres };
        cluster.await_spread(&[0, 1, 2]);
        cluster
    }

    /// Each zone's node, as one node tells it.
    pub fn owners(&self, asked: usize) -> BTreeMap<String, String> {
        let zones = self.nodes[asked].admin("GET", "/admin/zones", Value::Null);
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        zones["zones"].as_array().unwrap().iter().map(|zone| (text(&zone["name"]), text(&zone["node"]))).collect()
    }

    /// Waits until these nodes run every zone, and each at least one.
    #[track_caller]
    pub fn await_spread(&self, nodes: &[usize]) {
        let wanted: BTreeSet<_> = nodes.iter().map(|node| self.nodes[*node].address.clone()).collect();
        let agrees = |node: &usize| self.owners(*node).into_values().collect::<BTreeSet<_>>() == wanted;
        until("the zones to spread", || nodes.iter().all(agrees));
    }

    pub fn owner_of(&self, zone: &str) -> usize {
        let owner = &self.owners(0)[zone];
        self.nodes.iter().position(|node| node.address == *owner).expect("the zone has a node")
    }

    pub fn zone_of(&self, node: usize) -> String {
        let owned = self.owners(node).into_iter().find(|(_, owner)| *owner == self.nodes[node].address);
        owned.expect("the node has a zone").0
    }

    pub fn spawn(&self, template: &str, zone: &str, (x, y): (i32, i32), set: Value) -> String {
        let new = json!({"template": template, "zone": zone, "x": x, "y": y, "set": set});
        self.nodes[0].admin("POST", "/admin/entities", new)["id"].as_str().unwrap().to_owned()
    }

    pub fn signal(&self, node: usize, signal: &str) {
        let kill = format!("kill -{signal} {}", self.nodes[node].pid());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// For a query that gives one `bigint`.
    pub fn number(&self, sql: &str) -> i64 {
        let mut database = ::postgres::Client::connect(&self.postgres.url(), ::postgres::NoTls).unwrap();
        database.query_one(sql, &[]).unwrap().get(0)
    }
}
