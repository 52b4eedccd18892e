//! A server under test, as a child process, and what the kernel says that it costs.

use std::{
    fs,
    net::TcpListener,
    path::Path,
    process::{Child, Command, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::world;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const TOKEN: &str = "the-benchmarks-admin-token";
pub const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Peer {
    Dormouse,
    Colyseus,
    Go,
    Bun,
}

/// Those of `wanted` that are installed.
pub fn among<const N: usize>(installed: &[Peer], wanted: [Peer; N]) -> impl Iterator<Item = Peer> {
    wanted.into_iter().filter(|peer| installed.contains(peer))
}

pub fn install_peers() -> bool {
    let script = Path::new(ROOT).join("benches/peers/install");
    Command::new(script).stdout(std::io::stderr()).status().is_ok_and(|status| status.success())
}

/// The load generator has core 1, and a server core 0.
pub fn keep_to_own_core() {
    let mut taskset = Command::new("taskset");
    taskset.args(["--pid", "--cpu-list", "1", &std::process::id().to_string()]).stdout(Stdio::null());
    assert!(taskset.status().is_ok_and(|status| status.success()), "the benchmarks need `taskset` and two cores");
}

/// The seconds that a process's threads have run, in the kernel too.
pub fn cpu_of(process: u32) -> f64 {
    let threads = fs::read_dir(format!("/proc/{process}/task")).unwrap().flatten();
    let stats = threads.filter_map(|thread| fs::read_to_string(thread.path().join("schedstat")).ok());
    stats.map(|stat| stat.split(' ').next().unwrap().parse::<f64>().unwrap() / 1e9).sum()
}

/// How to start a server. Its settings are environment variables.
pub struct Setup {
    peer: Peer,
    home: TempDir,
    cores: &'static str,
    settings: Vec<(&'static str, String)>,
}

impl Setup {
    /// On one core and an open map, with nothing saved.
    pub fn new(peer: Peer, side: usize) -> Self {
        // Not the system's temporary folder, which may be in memory and make a commit free.
        let home = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        world::write(&home.path().join("world"), side, |_, _| false);
        Self { peer, home, cores: "0", settings: Vec::new() }.with("DORMOUSE_DATABASE", "memory")
    }

    pub fn with(mut self, setting: &'static str, value: impl ToString) -> Self {
        self.settings.push((setting, value.to_string()));
        self
    }

    pub fn with_walls(self, side: usize, is_wall: impl Fn(usize, usize) -> bool) -> Self {
        world::write(&self.home.path().join("world"), side, is_wall);
        self
    }

    pub fn with_view_limit(self, limit: usize) -> Self {
        let manifest = self.home.path().join("world/world.toml");
        fs::write(&manifest, format!("view_limit = {limit}\n{}", fs::read_to_string(&manifest).unwrap())).unwrap();
        self
    }

    pub fn with_copies(self) -> Self {
        world::add_copies(&self.home.path().join("world"));
        self
    }

    pub fn with_services(self) -> Self {
        world::add_services(&self.home.path().join("world"));
        self
    }

    pub fn on_sqlite(self) -> Self {
        self.with("DORMOUSE_DATABASE", "world.db")
    }

    pub fn on_both_cores(self) -> Self {
        Self { cores: "0,1", ..self }
    }

    pub fn start(self) -> Server {
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        // Node closes an idle connection after five seconds.
        let http = ureq::Agent::config_builder().proxy(None).max_idle_age(Duration::from_secs(2));
        let http = http.timeout_global(Some(PATIENCE)).build().into();
        let mut server = Server { process: self.launch(port), port, http, setup: self };
        server.await_health();
        server
    }

    fn launch(&self, port: u16) -> Child {
        let peers = |file: &str| format!("{ROOT}/target/peers/{file}");
        let mut command = Command::new("taskset");
        command.args(["--cpu-list", self.cores]).current_dir(&self.home);
        match self.peer {
            Peer::Dormouse => command.args([env!("CARGO_BIN_EXE_dormouse"), "serve", "world", "--listen"]),
            Peer::Colyseus => {
                command.args([&peers("node"), "--expose-gc", "--max-old-space-size=8192", &peers("colyseus.js")])
            }
            Peer::Go => command.arg(peers("go-peer")),
            Peer::Bun => command.args([peers("node_modules/.bin/bun"), peers("bun.js")]),
        };
        command.arg(if self.peer == Peer::Dormouse { format!("127.0.0.1:{port}") } else { port.to_string() });
        command.envs([
            ("NODE_ENV", "production"),
            ("DORMOUSE_ADMIN_TOKEN", TOKEN),
            ("DORMOUSE_LIMITS_PER_ADDRESS", "0"),
        ]);
        command.envs(self.settings.iter().cloned());
        let log = fs::File::create(self.home.path().join("log")).unwrap();
        command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap()
    }
}

pub struct Server {
    process: Child,
    pub port: u16,
    http: ureq::Agent,
    setup: Setup,
}

impl Server {
    pub fn peer(&self) -> Peer {
        self.setup.peer
    }

    fn await_health(&mut self) {
        let began = Instant::now();
        while self.get("/healthz").is_err() {
            let waiting = self.process.try_wait().unwrap().is_none() && began.elapsed() < PATIENCE;
            assert!(waiting, "{:?} did not start:\n{}", self.peer(), self.log());
            sleep(Duration::from_millis(10));
        }
    }

    /// Kills it, and gives the seconds until a new one is healthy.
    pub fn restart(&mut self) -> f64 {
        self.kill();
        let began = Instant::now();
        self.process = self.setup.launch(self.port);
        self.await_health();
        began.elapsed().as_secs_f64()
    }

    fn kill(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.setup.home.path().join(name)
    }

    pub fn log(&self) -> String {
        fs::read_to_string(self.setup.home.path().join("log")).unwrap()
    }

    pub fn get(&self, path: &str) -> Result<String, ureq::Error> {
        let request = self.http.get(format!("http://127.0.0.1:{}{path}", self.port));
        request.header("authorization", format!("Bearer {TOKEN}")).call()?.body_mut().read_to_string()
    }

    pub fn send(&self, method: &str, path: &str, body: &Value) -> Value {
        let request =
            ureq::http::Request::builder().method(method).uri(format!("http://127.0.0.1:{}{path}", self.port));
        let request =
            request.header("authorization", format!("Bearer {TOKEN}")).header("content-type", "application/json");
        let response = self.http.run(request.body(body.to_string()).unwrap());
        let mut response = response.unwrap_or_else(|error| panic!("{method} {path}: {error}\n{}", self.log()));
        response.body_mut().read_json().unwrap_or_default()
    }

    pub fn fill(&self, template: &str, tiles: impl Iterator<Item = (usize, usize)>) {
        let mut wanted =
            tiles.map(|(x, y)| json!({ "template": template, "zone": "field", "x": x, "y": y })).peekable();
        while wanted.peek().is_some() {
            self.send("POST", "/admin/entities", &wanted.by_ref().take(1000).collect());
        }
    }

    /// The sum of a metric's samples, or NaN if the server has none.
    pub fn metric(&self, name: &str) -> f64 {
        let page = self.get("/metrics").unwrap();
        let samples =
            page.lines().filter(|line| line.trim_start_matches("dormouse_").split([' ', '{']).next() == Some(name));
        samples.map(|line| line.rsplit(' ').next().unwrap().parse().unwrap()).reduce(|a, b| a + b).unwrap_or(f64::NAN)
    }

    pub fn cpu(&self) -> f64 {
        cpu_of(self.process.id())
    }

    /// The part of [`Self::cpu`] that is in the kernel, to a hundredth of a second.
    pub fn kernel_cpu(&self) -> f64 {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.process.id())).unwrap();
        stat.rsplit(')').next().unwrap().split_whitespace().nth(12).unwrap().parse::<f64>().unwrap() / 100.0
    }

    /// Resident bytes, after a full collection where there is a collector.
    pub fn memory(&self) -> f64 {
        if matches!(self.peer(), Peer::Colyseus | Peer::Go) {
            self.send("POST", "/admin/collect", &json!({}));
        }
        sleep(Duration::from_secs(1));
        self.resident()
    }

    pub fn resident(&self) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id())).unwrap();
        let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB"));
        resident.unwrap().parse::<f64>().unwrap() * 1024.0
    }

    /// By how much a counter and the CPU seconds grow, each second.
    pub fn rates(&self, counter: &str, seconds: u64) -> (f64, f64) {
        let (count, cpu, began) = (self.metric(counter), self.cpu(), Instant::now());
        sleep(Duration::from_secs(seconds));
        let (cpu, seconds) = (self.cpu() - cpu, began.elapsed().as_secs_f64());
        ((self.metric(counter) - count) / seconds, cpu / seconds)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}
