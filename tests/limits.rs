//! Clients that flood, stall or go silent hurt only themselves.

mod support;

use std::{
    io::{Read, Write},
    net::{SocketAddr, TcpStream},
    process::Command,
    thread::sleep,
    time::Duration,
};

use serde_json::{Value, json};
use socket2::{Domain, Socket, Type};
use support::{Client, Server, Setup, until};
use tokio_tungstenite::tungstenite::Message;

const BOARD: &str = r#"
[board]
properties.text = { type = "string", default = "" }
properties.scroll = { type = "string", default = "", priority = "low" }
"#;

/// A player whose kernel holds little for them, so that the server soon notices when they do not read.
fn narrow_client(server: &Server, name: &str) -> Client {
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
    socket.set_recv_buffer_size(4096).unwrap();
    socket.connect(&server.address.parse::<SocketAddr>().unwrap().into()).unwrap();
    let mut client = Client::over(socket.into(), &[]).unwrap();
    client.enter(&server.token(name));
    client
}

fn write_pages(server: &Server, board: &str, property: &str, pages: usize, bytes: usize) -> String {
    let write = |page| {
        let text = format!("{page:08}").repeat(bytes / 8);
        server.patch(board, json!({"set": {property: text}}));
        text
    };
    (0..pages).map(write).reduce(|_, later| later).unwrap()
}

fn rest_of(mut stream: TcpStream) -> String {
    let mut bytes = Vec::new();
    let _ = stream.read_to_end(&mut bytes);
    String::from_utf8(bytes).unwrap()
}

#[test]
fn a_flood_is_refused_request_by_request_and_others_play_on() {
    let server = Setup::new().settings("limits.requests_per_second = 5").start();
    let (mut ann, mut bob) = (server.join("ann"), server.join("bob"));
    for _ in 0..1000 {
        ann.request(json!({"type": "action_requested", "action": "stop"}));
        ann.request(json!({"type": "nonsense"}));
        ann.socket.send(Message::Ping(Default::default())).unwrap();
    }
    assert_eq!(bob.act("walk", json!({"x": 6, "y": 5})), "accepted");
    ann.until("every answer", |ann| ann.answers.len() == 2000);
    let served = ann.answers.values().filter(|answer| *answer != "rate_limited").count() + ann.pongs;
    assert!((10..500).contains(&served), "{served}");
}

#[test]
fn a_burst_past_the_requests_in_flight_is_slowed_and_not_refused() {
    let server = Setup::new().settings("limits.requests_per_second = 0").start();
    let mut ann = server.join("ann");
    (0..2000).for_each(|_| drop(ann.request(json!({"type": "action_requested", "action": "stop"}))));
    ann.until("every answer", |ann| ann.answers.len() == 2000);
    assert!(ann.answers.values().all(|answer| answer == "accepted"));
}

#[test]
fn an_answer_to_the_server_is_not_lost_to_the_rate_limit() {
    let script = "def perform_talk(self, player):\n    self.said = ask(player, 'password')\n";
    let guard = "[guard]\nbehaviors.guard = {}\nproperties.said = { type = 'string', default = '' }";
    let server = Setup::new().templates(guard).file("scripts/guard.py", script);
    let server = server.settings("limits.requests_per_second = 1").start();
    let (guard, mut ann) = (server.spawn("guard", 6, 5), server.join("ann"));
    ann.interact(&guard, "talk", json!({}));
    ann.until("the question", |ann| !ann.messages("action_requested").is_empty());
    while ann.act("stop", json!({})) != "rate_limited" {}
    let req = ann.messages("action_requested")[0]["req"].clone();
    ann.send(json!({"type": "accepted", "req": req, "value": "mellon"}));
    ann.until("the guard to hear", |ann| ann.state(&guard)["said"] == "mellon");
}

#[test]
fn a_client_that_stops_reading_is_dropped_and_told_why() {
    let server = Setup::new().templates(BOARD).settings("linger_ms = 0\nlimits.stall_ms = 300").start();
    let (board, mut deaf) = (server.spawn("board", 6, 5), narrow_client(&server, "deaf"));
    write_pages(&server, &board, "text", 40, 8000);
    until("its player to go", || server.metric("dormouse_players") == 0.0);
    assert_eq!(deaf.end()["reason"], "too_slow");
    until("its socket to close", || server.metric("dormouse_sockets") == 0.0);
}

#[test]
fn waiting_bytes_are_capped_however_long_a_stall_may_last() {
    let server = Setup::new().templates(BOARD).settings("linger_ms = 0\nlimits.stall_ms = 3600000").start();
    let (board, _deaf) = (server.spawn("board", 6, 5), narrow_client(&server, "deaf"));
    write_pages(&server, &board, "text", 600, 60_000);
    until("its socket to close", || server.metric("dormouse_sockets") == 0.0);
    assert_eq!(server.metric(r#"dormouse_sockets_dropped_total{reason="too_slow"}"#), 1.0);
}

#[test]
fn a_client_cannot_fill_the_server_with_its_own_refusals() {
    let server = Setup::new().settings("limits.stall_ms = 3600000").start();
    let mut hoarder = narrow_client(&server, "hoarder");
    hoarder.socket.get_ref().set_write_timeout(Some(Duration::from_secs(1))).unwrap();
    let nonsense = Message::text(json!({"req": "x".repeat(60_000)}).to_string());
    let taken = (0..1000).take_while(|_| hoarder.socket.send(nonsense.clone()).is_ok()).count();
    assert!(taken < 1000 && server.metric("dormouse_sockets_dropped_total") == 0.0, "{taken}");
    assert!(server.metric("dormouse_sockets") == 1.0);
}

#[test]
fn a_client_that_is_behind_gets_merged_updates_and_a_true_picture() {
    let server = Setup::new().templates(BOARD).settings("limits.stall_ms = 3600000").start();
    let (board, mut slow, mut ann) = (server.spawn("board", 6, 6), narrow_client(&server, "slow"), server.join("ann"));
    let last = write_pages(&server, &board, "scroll", 100, 8000);
    ann.act("walk", json!({"x": 15, "y": 5}));
    ann.until("her arrival", |ann| ann.tile(&ann.id) == Some((15, 5)));
    slow.until("the present", |slow| slow.state(&board)["scroll"] == last && slow.tile(&ann.id) == Some((15, 5)));
    assert!(slow.messages("update").len() < 50);
    assert!(slow.messages("move").iter().any(|step| step["ms"] == 0));
}

#[test]
fn a_slow_reader_is_neither_stalled_nor_dead() {
    let server = Setup::new().templates(BOARD).settings("[limits]\nstall_ms = 1500\nheartbeat_ms = 500").start();
    let (board, mut slow) = (server.spawn("board", 6, 6), narrow_client(&server, "slow"));
    let last = write_pages(&server, &board, "text", 20, 40_000);
    slow.until("the last page", |slow| {
        sleep(Duration::from_millis(200));
        slow.state(&board)["text"] == last
    });
    assert_eq!(slow.act("stop", json!({})), "accepted");
}

#[test]
fn a_healthy_client_survives_twenty_thousand_spawns() {
    let server = Setup::new().templates(BOARD).start();
    let mut ann = server.join("ann");
    let boards = (0..20_000).map(|n| json!({"template": "board", "zone": "field", "x": n % 20, "y": n / 20 % 20}));
    std::thread::scope(|scope| {
        scope.spawn(|| server.admin("POST", "/admin/entities", boards.collect()));
        ann.until("them all", |ann| ann.entities.len() == 20_001);
    });
    assert_eq!(ann.act("stop", json!({})), "accepted");
}

#[test]
fn a_peer_that_answers_no_ping_is_dropped_and_one_that_does_is_kept() {
    let server = Setup::new().settings("linger_ms = 0\nlimits.heartbeat_ms = 400").start();
    let (dead, mut idle) = (server.join("dead"), server.join("idle"));
    idle.until("the other's end", |idle| idle.messages("despawn").iter().any(|gone| gone["id"] == dead.id));
    (0..4).for_each(|_| idle.read());
    assert_eq!(idle.act("stop", json!({})), "accepted");
}

#[test]
fn a_socket_that_never_says_hello_is_closed() {
    let server = Setup::new().settings("limits.hello_ms = 1000").start();
    let (token, mut ann, mut mute) = (server.token("ann"), Client::connect(&server), Client::connect(&server));
    ann.enter(&token);
    assert_eq!(mute.end()["reason"], "too_slow");
    assert_eq!(ann.act("stop", json!({})), "accepted");
}

#[test]
fn an_address_is_limited_and_only_a_trusted_proxy_may_name_another() {
    for (proxies, stranger_gets_in) in [("[]", false), ("['127.0.0.0/8']", true)] {
        let server = Setup::new().settings(&format!("trusted_proxies = {proxies}\nlimits.per_address = 2")).start();
        let open = |chain| Client::over(server.dial(""), &[("x-forwarded-for", chain)]);
        let (first, _second) = (open("192.0.2.1").unwrap(), open("192.0.2.1").unwrap());
        assert_eq!(open("192.0.2.7, 192.0.2.1").err(), Some(429));
        assert_eq!(open("192.0.2.2").is_ok(), stranger_gets_in);
        drop(first);
        until("a place to come free", || open("192.0.2.1").is_ok());

        let sign_in = |name, chain| {
            server.http("POST", "/auth/guest", &[("x-forwarded-for", chain)], &json!({"name": name}).to_string())
        };
        assert_eq!(["ann", "bob"].map(|name| sign_in(name, "192.0.2.1").status), [200, 200]);
        let refused = sign_in("cat", "192.0.2.1");
        assert_eq!((refused.status, refused.json["reason"].as_str()), (429, Some("rate_limited")));
        assert!(!refused.header("retry-after").is_empty());
        assert_eq!(sign_in("cat", "192.0.2.2").status == 200, stranger_gets_in);
    }
}

#[test]
fn guesses_at_the_admin_token_are_limited() {
    let server = Setup::new().settings("limits.per_address = 2").start();
    let guess = || server.http("GET", "/admin/zones", &[("authorization", "Bearer guess")], "").status;
    (0..5).for_each(|_| drop(server.admin("GET", "/admin/zones", Value::Null)));
    assert_eq!([guess(), guess(), guess()], [401, 401, 429]);
    assert_eq!(server.try_admin("GET", "/admin/zones", Value::Null).status, 429);
}

#[test]
fn bots_say_which_setting_stops_them() {
    let server = Setup::new().settings("limits.per_address = 3").start();
    let bots =
        Command::new(env!("CARGO_BIN_EXE_dormouse")).args(["bots", &server.address, "--count", "5"]).output().unwrap();
    assert!(!bots.status.success() && String::from_utf8_lossy(&bots.stderr).contains("per_address = 0"));
}

#[test]
fn slow_http_is_cut_off_with_a_reason() {
    let server = Setup::new().start();
    let silent = server.dial("");
    let half_a_body = server.dial("POST /auth/guest HTTP/1.1\r\nhost: a\r\ncontent-length: 99\r\n\r\n{");
    let trickle = server.dial("GET /healthz HTTP/1.1\r\nhost: a\r\n\r\n");
    let mut dripper = trickle.try_clone().unwrap();
    std::thread::spawn(move || {
        let line = b"GET /".iter().chain(&[b'a'; 500]);
        line.take_while(|byte| (sleep(Duration::from_millis(300)), dripper.write_all(&[**byte]).is_ok()).1).count()
    });
    assert_eq!(rest_of(silent), "");
    for stream in [half_a_body, trickle] {
        let answer = rest_of(stream);
        assert!(answer.contains("HTTP/1.1 408 ") && answer.contains(r#""reason":"too_slow""#), "{answer}");
    }
}

#[test]
fn what_is_not_a_usable_request_is_refused() {
    let server = Setup::new().start();
    assert!(rest_of(server.dial("not http\r\n\r\n")).starts_with("HTTP/1.1 400 "));
    let many_headers = format!("GET / HTTP/1.1\r\n{}\r\n", "a: b\r\n".repeat(200));
    assert!(rest_of(server.dial(many_headers)).starts_with("HTTP/1.1 431 "));
    let upgrade = "HTTP/1.1\r\nhost: a\r\nconnection: upgrade\r\nupgrade: websocket\r\n\r\n";
    for (request, status) in [(format!("GET /ws {upgrade}"), 400), (format!("GET /elsewhere {upgrade}"), 404)] {
        let answer = rest_of(server.dial(request));
        assert!(answer.starts_with(&format!("HTTP/1.1 {status} ")), "{answer}");
        let body: Value = serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).unwrap();
        assert!(body["reason"].is_string() && body["message"].is_string(), "{answer}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn stalled_downloads_share_one_copy() {
    const SIZE: usize = 1 << 20;
    let picture: Vec<u8> = (0..=SIZE).map(|at| (at % 251) as u8).collect();
    let server = Setup::new().file("art/large.png", &picture).start();
    let memory = || {
        let status = std::fs::read_to_string(format!("/proc/{}/status", server.pid())).unwrap();
        status.split("RssAnon:").nth(1).unwrap().split_whitespace().next().unwrap().parse::<usize>().unwrap() << 10
    };
    let stall = |_| {
        let download = server.dial("GET /assets/art/large.png HTTP/1.1\r\nHost: a\r\n\r\n");
        download.peek(&mut [0]).unwrap();
        download
    };
    assert!(server.get("/assets/art/large.png").bytes == picture);
    let before = memory();
    let stalled: Vec<_> = (0..60).map(stall).collect();
    let grown = memory().saturating_sub(before);
    assert!(grown < stalled.len() * SIZE / 2, "{grown} bytes");
}
