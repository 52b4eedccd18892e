//! The load generator: any number of players on one thread, the same for every server.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    rc::Rc,
    time::{Duration, Instant},
};

use futures_util::{
    SinkExt, StreamExt,
    stream::{SplitSink, SplitStream},
};
use rustc_hash::FxHashMap;
use serde_json::json;
use tokio::{
    net::TcpStream,
    task::{LocalSet, spawn_local},
    time::{sleep, sleep_until},
};
use tokio_tungstenite::{
    WebSocketStream, client_async_with_config,
    tungstenite::{ClientRequestBuilder, Message, protocol::WebSocketConfig},
};

use crate::{
    protocol::{Heard, Protocol, Reader},
    server::{PATIENCE, Peer, Server},
    world::START,
};

/// The most players that time the steps of others. If all of a crowd did, the timing would be the load.
pub const OBSERVERS: usize = 50;

const STEP: Duration = Duration::from_millis(100);

const JOINING_AT_ONCE: usize = 25;

type Socket = WebSocketStream<TcpStream>;

pub fn run<T>(work: impl Future<Output = T>) -> T {
    LocalSet::new().block_on(&tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap(), work)
}

#[derive(Default)]
pub struct Tally {
    pub requests: usize,
    pub accepted: usize,
    /// That were asked for.
    pub steps: usize,
    /// That reached the players who read all that they are sent.
    pub moves: usize,
    /// Of those players' frames' contents.
    pub bytes: usize,
    frames: usize,
    /// From a request to its answer.
    pub answer_ms: Vec<f64>,
    /// From a player's request for a step to another player's seeing it.
    pub seen_ms: Vec<f64>,
}

/// Who reads all that they are sent. The others take it from their sockets, and look only for their answers.
#[derive(Clone, Copy, PartialEq)]
pub enum Readers {
    All,
    Observers,
}

/// How each player moves.
#[derive(Clone, Copy)]
pub struct Gait {
    pub requests_a_second: usize,
    /// How many steps east each request asks for.
    pub steps: u32,
    /// Whether each also goes a row up or down, by chance.
    pub weaves: bool,
}

impl Gait {
    pub fn steps_a_second(requests_a_second: usize) -> Self {
        Self { requests_a_second, steps: 1, weaves: false }
    }
}

/// What the readers of the sockets share with the writer.
#[derive(Default)]
struct Shared {
    tally: RefCell<Tally>,
    /// When each player asked for each column, or for a later step of a walk, when that was due.
    asked: RefCell<FxHashMap<(u32, u32), Instant>>,
}

#[derive(Default)]
struct Seat {
    number: Cell<Option<u32>>,
    unanswered: RefCell<VecDeque<Instant>>,
    /// An observer's picture: the column where it last saw each player.
    columns: Option<RefCell<FxHashMap<u32, u32>>>,
}

pub struct Player {
    socket: SplitSink<Socket, Message>,
    seat: Rc<Seat>,
    tile: (u32, u32),
}

impl Player {
    /// Its id on a Dormouse that has started once.
    pub fn id(&self) -> String {
        format!("1-{}", self.seat.number.get().unwrap())
    }

    async fn take_place(&self, server: &Server) {
        let ((x, y), began) = (self.tile, Instant::now());
        let elsewhere = server.peer() == Peer::Dormouse && (x as usize, y as usize) != START;
        let path = || format!("/admin/entities/{}", self.id());
        while self.seat.number.get().is_none() || (elsewhere && server.get(&path()).is_err()) {
            assert!(began.elapsed() < PATIENCE, "a player could not join:\n{}", server.log());
            sleep(Duration::from_millis(1)).await;
        }
        if elsewhere {
            server.send("PATCH", &path(), &json!({ "x": x, "y": y }));
        }
    }

    pub fn is_answered(&self) -> bool {
        self.seat.unanswered.borrow().is_empty()
    }

    pub async fn ask(&mut self, request: Message) {
        self.seat.unanswered.borrow_mut().push_back(Instant::now());
        self.socket.send(request).await.expect("the server keeps every player");
    }
}

pub struct Swarm {
    protocol: Protocol,
    pub players: Vec<Player>,
    shared: Rc<Shared>,
    chance: fastrand::Rng,
}

impl Swarm {
    /// Joins a player for each tile. A peer's player gets to its tile with its first step.
    pub async fn join(server: &Server, protocol: Protocol, tiles: Vec<(usize, usize)>) -> Self {
        Self::join_with(server, protocol, tiles, Readers::All).await
    }

    pub async fn join_with(server: &Server, protocol: Protocol, tiles: Vec<(usize, usize)>, readers: Readers) -> Self {
        let (shared, mut players) = (Rc::<Shared>::default(), Vec::new());
        for batch in tiles.chunks(JOINING_AT_ONCE) {
            for &(x, y) in batch {
                let (socket, frames) = connect(server, protocol, players.len()).await.split();
                let observes = players.len() % tiles.len().div_ceil(OBSERVERS) == 0;
                let seat = Rc::new(Seat { columns: observes.then(RefCell::default), ..Seat::default() });
                let reads_all = observes || readers == Readers::All;
                spawn_local(listen(frames, Reader::new(protocol), reads_all, seat.clone(), shared.clone()));
                players.push(Player { socket, seat, tile: (x as u32, y as u32) });
            }
            for player in &players[players.len() - batch.len()..] {
                player.take_place(server).await;
            }
        }
        Self { protocol, players, shared, chance: fastrand::Rng::with_seed(1) }
    }

    /// Everyone steps east, in turn and on a fixed schedule, whether or not the server keeps up.
    /// A column is then asked for only once, so a late step cannot be taken for a later one.
    pub async fn march(&mut self, gait: Gait, seconds: usize) {
        let (began, crowd) = (Instant::now(), self.players.len());
        for turn in 0..crowd * gait.requests_a_second * seconds {
            let due = began + Duration::from_secs(turn as u64) / (crowd * gait.requests_a_second) as u32;
            if due > Instant::now() {
                sleep_until(due.into()).await;
            }
            let player = &mut self.players[turn % crowd];
            let (number, now) = (player.seat.number.get().unwrap(), Instant::now());
            let steps = (0..gait.steps).map(|step| ((number, player.tile.0 + 1 + step), now + STEP * step));
            self.shared.asked.borrow_mut().extend(steps);
            let weave = if gait.weaves { self.chance.choice([-1, 1]).unwrap() } else { 0 };
            player.tile = (player.tile.0 + gait.steps, player.tile.1.saturating_add_signed(weave));
            let (x, y) = player.tile;
            self.shared.tally.borrow_mut().requests += 1;
            self.shared.tally.borrow_mut().steps += gait.steps as usize;
            player.ask(self.protocol.walk(x, y)).await;
        }
    }

    /// Waits until nothing more arrives, and gives all that was counted since the last call.
    pub async fn settle(&self) -> Tally {
        let (mut frames, began) = (usize::MAX, Instant::now());
        let answered = || self.protocol == Protocol::Colyseus || self.players.iter().all(Player::is_answered);
        while frames != self.shared.tally.borrow().frames || !answered() {
            assert!(began.elapsed() < PATIENCE, "the server did not catch up");
            frames = self.shared.tally.borrow().frames;
            sleep(Duration::from_millis(400)).await;
        }
        self.take_tally()
    }

    pub fn take_tally(&self) -> Tally {
        self.shared.tally.take()
    }

    pub fn observers(&self) -> usize {
        self.players.iter().filter(|player| player.seat.columns.is_some()).count()
    }

    /// Panics unless each observer sees this many players, each where it last asked to be.
    pub fn check_pictures(&self, in_view: usize) {
        let truth: FxHashMap<_, _> = self.players.iter().map(|it| (it.seat.number.get().unwrap(), it.tile.0)).collect();
        for columns in self.players.iter().filter_map(|observer| observer.seat.columns.as_ref()) {
            let columns = columns.borrow();
            let seen = truth.iter().filter_map(|(player, x)| Some((columns.get(player)?, x)));
            assert!(seen.clone().all(|(seen, x)| seen == x), "a picture is wrong");
            assert_eq!(seen.count(), in_view, "a picture has too many players or too few");
        }
    }
}

async fn connect(server: &Server, protocol: Protocol, player: usize) -> Socket {
    let route = if server.peer() == Peer::Colyseus { "/matchmake/join/field" } else { "/auth/guest" };
    let answer = server.send("POST", route, &json!({ "name": format!("player{player}") }));
    let text = |key: &str| answer[key].as_str().unwrap_or_default();
    let path = match server.peer() {
        Peer::Colyseus => format!("{}/{}?sessionId={}", text("processId"), text("roomId"), text("sessionId")),
        _ => "ws".into(),
    };
    let mut request = ClientRequestBuilder::new(format!("ws://127.0.0.1:{}/{path}", server.port).parse().unwrap());
    if let Some(name) = protocol.subprotocol() {
        request = request.with_sub_protocol(name);
    }
    let stream = TcpStream::connect(("127.0.0.1", server.port)).await.unwrap();
    stream.set_nodelay(true).unwrap();
    let config = WebSocketConfig::default().read_buffer_size(8192).write_buffer_size(0);
    let (mut socket, _) = client_async_with_config(request, stream, Some(config)).await.unwrap();
    if protocol == Protocol::Colyseus {
        socket.next().await.expect("the room lets the player in").unwrap();
    }
    socket.send(protocol.hello(text("token"))).await.unwrap();
    socket
}

async fn listen(
    mut frames: SplitStream<Socket>,
    mut reader: Reader,
    reads_all: bool,
    seat: Rc<Seat>,
    shared: Rc<Shared>,
) {
    while let Some(Ok(frame)) = frames.next().await {
        if !frame.is_text() && !frame.is_binary() {
            continue;
        }
        let (tally, now) = (&mut *shared.tally.borrow_mut(), Instant::now());
        let ms_since = |then: Instant| (now - then).as_secs_f64() * 1e3;
        tally.frames += 1;
        tally.bytes += if reads_all { frame.len() } else { 0 };
        let mut hear = |heard| match heard {
            Heard::Welcome { player } => seat.number.set(Some(player)),
            Heard::Appeared { player, x } => seat.columns.iter().for_each(|it| _ = it.borrow_mut().insert(player, x)),
            Heard::Gone { player } => seat.columns.iter().for_each(|it| _ = it.borrow_mut().remove(&player)),
            Heard::Moved { player, x } => {
                tally.moves += 1;
                let Some(columns) = &seat.columns else { return };
                // A step that was merged away is seen when the one that replaced it is.
                let first = columns.borrow_mut().insert(player, x).map_or(x, |before| before + 1);
                let asked = (first..=x).filter_map(|x| shared.asked.borrow().get(&(player, x)).copied());
                tally.seen_ms.extend(asked.filter(|_| seat.number.get() != Some(player)).map(ms_since));
            }
            Heard::Accepted | Heard::Refused => {
                tally.accepted += usize::from(matches!(heard, Heard::Accepted));
                tally.answer_ms.extend(seat.unanswered.borrow_mut().pop_front().map(ms_since));
            }
        };
        match reads_all {
            true => reader.read(&frame.into_data(), &mut hear),
            false => reader.skim(&frame.into_data(), seat.number.get().is_some(), &mut hear),
        }
    }
}
