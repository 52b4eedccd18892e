//! Nodes that reach each other through NATS as hosts run it: with TLS, with credentials, and as a cluster of its own.

#[path = "support/cluster.rs"]
#[allow(dead_code, reason = "tests/cluster.rs uses the rest")]
mod cluster;
#[path = "support/nats.rs"]
#[allow(dead_code, reason = "tests/cluster.rs uses the rest")]
mod nats;
#[path = "support/postgres.rs"]
#[allow(dead_code, reason = "tests/cluster.rs uses the rest")]
mod postgres;
mod support;

use std::{fs, net::TcpListener, path::Path, process::Command};

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use cluster::{Cluster, ZONES, node};
use nats::Nats;
use nkeys::KeyPair;
use postgres::Postgres;
use serde_json::{Value, json};
use support::{Client, Server, until};
use tempfile::TempDir;

/// Walks through every zone, which takes every node, and hears itself in each.
fn tour(client: &mut Client) {
    for zone in ZONES.into_iter().rev() {
        until("the journey", || {
            client.act("go", json!({"zone": zone})) == "accepted"
                && client.act("stop", json!({})) == "accepted"
                && client.messages("zone").last().is_some_and(|last| last["name"] == zone)
        });
    }
}

/// Two nodes with these settings make one world. Gives a third's folder, for [`refusal`].
fn play(postgres: &Postgres, settings: &str) -> Server {
    let [one, mut other] = [(); 2].map(|()| node(&postgres.url(), "").settings(settings).start());
    until("both nodes to run a zone", || {
        let zones = one.admin("GET", "/admin/zones", Value::Null)["zones"].to_string();
        zones.contains(&one.address) && zones.contains(&other.address)
    });
    tour(&mut one.join("ann"));
    other.kill();
    other
}

/// Why a node with these settings does not start.
fn refusal(stopped: &Server, postgres: &Postgres, settings: &str) -> String {
    fs::write(stopped.path("other.toml"), settings).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_dormouse"));
    command.args([
        "serve",
        "world",
        "--listen",
        "127.0.0.1:0",
        "--config",
        "other.toml",
        "--database",
        &postgres.url(),
    ]);
    let output = command.current_dir(stopped.path("")).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

/// Writes NAME.pem and NAME.key, signed by `authority`, or as an authority of its own.
fn certify(folder: &Path, name: &str, authority: Option<&str>) {
    let mut words = format!("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} ");
    words += &format!("-out {name}.pem -keyout {name}.key");
    if let Some(ca) = authority {
        words += &format!(" -CA {ca}.pem -CAkey {ca}.key -addext subjectAltName=IP:127.0.0.1");
        words += " -addext basicConstraints=CA:FALSE";
    }
    let output = Command::new("openssl").args(words.split(' ')).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
#[ignore = "needs PostgreSQL, NATS and openssl"]
fn tls_checks_both_sides() {
    let folder = TempDir::new().unwrap();
    for (name, authority) in [("ca", None), ("stranger", None), ("nats", Some("ca")), ("node", Some("ca"))] {
        certify(folder.path(), name, authority);
    }
    let at = folder.path().display();
    let tls = format!(
        "tls {{ cert_file: '{at}/nats.pem', key_file: '{at}/nats.key', ca_file: '{at}/ca.pem', verify: true }}"
    );
    let (nats, plain, postgres) = (Nats::start(&tls), Nats::start(""), Postgres::start());
    let url = format!("nats = 'tls://127.0.0.1:{}'\n", nats.port);
    let (ca, own) = (
        format!("nats_ca = '{at}/ca.pem'\n"),
        format!("nats_certificate = '{at}/node.pem'\nnats_key = '{at}/node.key'\n"),
    );
    let stopped = play(&postgres, &format!("{url}{ca}{own}"));
    for (settings, words) in [
        (format!("{url}{ca}"), "cannot use NATS"),
        (format!("{url}{own}nats_ca = '{at}/stranger.pem'"), "UnknownIssuer"),
        (format!("nats = '{}'\n{ca}", plain.url()), "cannot use NATS"),
        (format!("{url}{own}nats_ca = 'missing.pem'"), "`nats_ca`, missing.pem"),
        (format!("{url}nats_key = '{at}/node.key'"), "needs `nats_certificate`"),
    ] {
        let said = refusal(&stopped, &postgres, &settings);
        assert!(said.contains(words), "{settings}: {said}");
    }
}

fn jwt(issuer: &KeyPair, subject: &KeyPair, mut nats: Value) -> String {
    nats["version"] = 2.into();
    let claims = json!({"iss": issuer.public_key(), "sub": subject.public_key(), "nats": nats});
    let parts = [json!({"typ": "JWT", "alg": "ed25519-nkey"}), claims];
    let text = parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    format!("{text}.{}", BASE64_URL_SAFE_NO_PAD.encode(issuer.sign(text.as_bytes()).unwrap()))
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn a_credentials_file_lets_a_node_in() {
    let (operator, account, user) = (KeyPair::new_operator(), KeyPair::new_account(), KeyPair::new_user());
    let limits = json!({"subs": -1, "conn": -1, "data": -1, "payload": -1});
    let nats = Nats::start(&format!(
        "operator: '{}'\nresolver: MEMORY\nresolver_preload {{ {}: '{}' }}",
        jwt(&operator, &operator, json!({"type": "operator"})),
        account.public_key(),
        jwt(&operator, &account, json!({"type": "account", "limits": limits})),
    ));
    let (folder, postgres) = (TempDir::new().unwrap(), Postgres::start());
    let user_jwt = jwt(&account, &user, json!({"type": "user", "subs": -1, "data": -1, "payload": -1}));
    let settings = |seed: &str| {
        let block = |name, text| format!("-----BEGIN {name}-----\r\n{text}\r\n------END {name}------\r\n\r\n");
        let path = folder.path().join("node.creds");
        fs::write(&path, block("NATS USER JWT", &*user_jwt) + &block("USER NKEY SEED", seed)).unwrap();
        format!("nats = '{}'\nnats_credentials = '{}'", nats.url(), path.display())
    };
    let stopped = play(&postgres, &settings(&user.seed().unwrap()));
    let another = KeyPair::new_user().seed().unwrap();
    for (seed, words) in [(&*another, "authorization"), ("nonsense", "`nats_credentials`")] {
        let said = refusal(&stopped, &postgres, &settings(seed));
        assert!(said.contains(words) && !said.contains(seed), "{said}");
    }
}

#[test]
#[ignore = "needs PostgreSQL and NATS"]
fn three_servers_may_lose_any_one() {
    let ports = [(); 3].map(|()| TcpListener::bind("127.0.0.1:0").unwrap()).map(|it| it.local_addr().unwrap().port());
    let routes = ports.map(|port| format!("'nats://127.0.0.1:{port}'")).join(", ");
    let mut servers = ports
        .map(|port| Nats::start(&format!("cluster {{ name: bus, listen: '127.0.0.1:{port}', routes: [{routes}] }}")));
    // Each node is given one server, so that each loss is some node's, and that node has to know of the others by itself.
    let urls = servers.each_ref().map(Nats::url);
    let cluster = Cluster::start_apart(urls.each_ref().map(String::as_str));
    let mut ann = cluster.nodes[0].join("ann");
    tour(&mut ann);
    for server in &mut servers {
        server.stop();
        cluster.await_spread(&[0, 1, 2]);
        tour(&mut ann);
        server.resume();
    }
    assert!(cluster.nodes.iter().all(|node| node.log().contains("NATS: disconnected")));
}
