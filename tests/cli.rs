//! The command line, through the real binary.

mod support;

use std::{
    fs,
    net::TcpListener,
    path::PathBuf,
    process::{Child, Command, Stdio},
};

use serde_json::{Value, json};
use support::until;
use tempfile::TempDir;

/// A temporary folder that holds a new world in `farm/`. Commands run there.
struct Home(TempDir);

#[derive(Debug)]
struct Ended {
    code: Option<i32>,
    out: String,
    err: String,
}

impl Home {
    fn new() -> Self {
        let home = Self(TempDir::new().unwrap());
        home.succeeds("new farm");
        home
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), text).unwrap();
    }

    /// Leading `NAME=value` words are variables, as in a shell.
    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dormouse"));
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("DORMOUSE_")) {
            command.env_remove(name);
        }
        let variables: Vec<_> = line.split_whitespace().map_while(|word| word.split_once('=')).collect();
        command.args(line.split_whitespace().skip(variables.len())).envs(variables).env("NO_COLOR", "1");
        command.current_dir(self.0.path());
        command
    }

    fn run(&self, line: &str) -> Ended {
        let output = self.command(line).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ended { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }

    #[track_caller]
    fn succeeds(&self, line: &str) -> String {
        let ended = self.run(line);
        assert_eq!(ended.code, Some(0), "{ended:?}");
        ended.out
    }

    /// It exits with 1 and one line, which holds `words`.
    #[track_caller]
    fn fails(&self, line: &str, words: &str) -> String {
        let ended = self.run(line);
        assert!(ended.code == Some(1) && ended.err.lines().count() == 1 && ended.err.contains(words), "{ended:?}");
        ended.err
    }

    /// Starts a server on a free port, without waiting for it.
    fn launch(&self, line: &str) -> Running {
        let log = fs::File::create(self.path("log")).unwrap();
        let mut command = self.command(&format!("{line} --listen 127.0.0.1:0"));
        Running {
            process: command.stdout(log.try_clone().unwrap()).stderr(log).spawn().unwrap(),
            log: self.path("log"),
        }
    }

    fn serve(&self, line: &str) -> Running {
        let mut server = self.launch(line);
        server.wait_for("/admin/");
        server
    }
}

struct Running {
    process: Child,
    log: PathBuf,
}

impl Running {
    fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    #[track_caller]
    fn wait_for(&mut self, words: &str) {
        until(words, || self.log().contains(words) || self.process.try_wait().unwrap().is_some());
        assert!(self.log().contains(words), "{}", self.log());
    }

    #[track_caller]
    fn word_after(&mut self, label: &str) -> String {
        self.wait_for(label);
        self.log().split_once(label).unwrap().1.split([' ', '/']).next().unwrap().into()
    }

    fn admin(&mut self, token: &str, path: &str, body: Option<Value>) -> Result<Value, ureq::Error> {
        let (url, bearer) = (format!("http://{}/admin{path}", self.word_after("http://")), format!("Bearer {token}"));
        let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
        let mut answer = match body {
            Some(body) => agent.post(url).header("authorization", bearer).send_json(body)?,
            None => agent.get(url).header("authorization", bearer).call()?,
        };
        answer.body_mut().read_json()
    }

    #[cfg(unix)]
    fn signal(&mut self, name: &str) -> Option<i32> {
        let kill = format!("kill -{name} {}", self.process.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        until("the server to stop", || self.process.try_wait().unwrap().is_some());
        self.process.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn oak() -> Option<Value> {
    Some(json!({"template": "oak", "zone": "meadow", "x": 2, "y": 2}))
}

#[test]
fn a_new_world_is_sound_and_never_overwrites() {
    let home = Home::new();
    assert!(home.succeeds("check farm").contains("meadow: 20 by 15 tiles, 81 blocked, 5 entities"));
    assert!(home.succeeds("test farm").contains("test_logs_are_sold_for_coins"));
    assert!(home.succeeds("check farm/world.toml").contains("no problems"));
    assert!(fs::read_to_string(home.path("farm/world.toml")).unwrap().starts_with("name = \"farm\""));
    assert!(fs::read_to_string(home.path("farm/__builtins__.pyi")).unwrap().contains("def exchange("));

    home.write("notes/world.toml", "mine");
    home.fails("new notes", "`notes` is not empty");
    home.fails("new notes/world.toml", "is a file");
    assert_eq!(fs::read_dir(home.path("notes")).unwrap().count(), 1);

    home.succeeds("new a\"b\\c'");
    home.succeeds("check a\"b\\c'");
}

#[test]
fn the_rpg_template_is_the_demo_under_a_new_name() {
    let home = Home::new();
    home.succeeds("new saga --template rpg");
    assert!(home.succeeds("check saga").contains("no problems"));
    assert!(home.succeeds("test saga story").contains("Passed tests/story.py"));
    assert!(fs::read_to_string(home.path("saga/world.toml")).unwrap().contains("\nname = \"saga\"\n"));
    assert!(home.path("saga/pyrightconfig.json").exists() && !home.path("saga/migrations").exists());
}

#[test]
fn check_shows_each_problem_with_its_line() {
    let home = Home::new();
    home.write("farm/templates/goat.toml", "[goat]\nbehaviors.health.mx = 12\nglobl = true\n");
    home.write("farm/tests/goat.py", "def test_it(world):\n    assert )\n");
    let ended = home.run("check farm");
    assert_eq!(ended.code, Some(1));
    for words in
        ["did you mean `max`?", "goat.toml:2:1", "2 | behaviors.health.mx = 12", "goat.py:2", "found 3 problems"]
    {
        assert!(ended.err.contains(words), "{words} in {}", ended.err);
    }

    let ended = home.run("check farm --json");
    let report: Value = serde_json::from_str(&ended.out).unwrap();
    assert_eq!((ended.code, &*ended.err), (Some(1), ""));
    assert_eq!(
        json!([report["problems"][1]["file"], report["problems"][1]["line"]]),
        json!(["templates/goat.toml", 3])
    );
    assert_eq!(report["zones"], json!({"meadow": {"width": 20, "height": 15, "blocked": 81, "entities": 5}}));
}

#[test]
fn check_takes_a_lone_map_and_always_answers_in_json_when_asked() {
    let home = Home::new();
    let report: Value = serde_json::from_str(&home.succeeds("check farm/maps/meadow.tmx --json")).unwrap();
    assert_eq!(report["zones"], json!({"map": {"width": 20, "height": 15, "blocked": 81, "entities": 0}}));
    let ended = home.run("check nowhere --json");
    let report: Value = serde_json::from_str(&ended.out).unwrap();
    assert_eq!((ended.code, &report["problems"][0]["file"]), (Some(1), &json!("nowhere")));
}

#[test]
fn a_start_that_cannot_work_is_one_sentence_and_touches_nothing() {
    let home = Home::new();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    home.fails(&format!("serve farm --listen {}", taken.local_addr().unwrap()), "is already in use");
    home.fails("serve nowhere", "there is no file or folder `nowhere`");
    home.fails("serve farm/maps", "has no world.toml");
    home.fails("serve farm --listen 8080", "an address and a port");
    home.fails("serve farm --config none.toml", "cannot read the settings file `none.toml`");
    home.fails("DORMOUSE_GUESTS=perhaps serve farm", "DORMOUSE_GUESTS");
    assert!(!home.path("dormouse.db").exists());

    let closed = taken.local_addr().unwrap();
    drop(taken);
    for url in [format!("postgres://me:sesame@{closed}/w"), format!("mysql://me:sesame@{closed}/w")] {
        assert!(
            !home.fails(&format!("serve farm --listen 127.0.0.1:0 --database {url}"), "database").contains("sesame")
        );
    }
}

#[test]
fn with_no_command_the_demo_is_served_with_a_token_made_for_it() {
    let home = Home::new();
    let mut server = home.serve("--database memory");
    let token = server.word_after("Admin token ");
    assert_eq!(server.admin(&token, "/zones", None).unwrap()["zones"].as_array().unwrap().len(), 2);
    assert!(matches!(server.admin("guess", "/zones", None), Err(ureq::Error::StatusCode(401))));

    let health = format!("DORMOUSE_LISTEN={} health", server.word_after("http://"));
    home.succeeds(&health);
    drop(server);
    home.fails(&health, "no server answers");
}

#[cfg(unix)]
#[test]
fn each_signal_saves_and_a_given_token_is_not_printed() {
    let home = Home::new();
    let line = "DORMOUSE_ADMIN_TOKEN=sesame DORMOUSE_SAVE_EVERY_MS=3600000 serve farm";
    for (signal, oaks) in [("TERM", 4), ("INT", 5), ("HUP", 6), ("TERM", 7)] {
        let mut server = home.serve(line);
        assert_eq!(server.admin("sesame", "/entities?template=oak", None).unwrap()["total"], oaks);
        server.admin("sesame", "/entities", oak()).unwrap();
        assert_eq!(server.signal(signal), Some(0));
        assert!(!server.log().contains("sesame") && !server.log().contains("token"), "{}", server.log());
    }
}

#[cfg(unix)]
#[test]
fn a_signal_ends_a_start_that_waits_for_its_database() {
    let (home, silent) = (Home::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let mut server = home.launch(&format!("serve farm --database postgres://me@{}/w", silent.local_addr().unwrap()));
    silent.set_nonblocking(true).unwrap();
    let mut connection = None;
    until("it to dial", || {
        connection = silent.accept().ok();
        connection.is_some()
    });
    assert_eq!(server.signal("TERM"), Some(0));
}

#[test]
fn watch_reloads_a_saved_file_and_outlasts_a_broken_one() {
    let home = Home::new();
    let mut server = home.serve("DORMOUSE_ADMIN_TOKEN=sesame serve farm --watch --database farm/dormouse.db");
    home.write("farm/templates/more/rock.toml", "[rock]\nbehaviors.soild = {}");
    server.wait_for("did you mean `solid`?");
    server.admin("sesame", "/entities", oak()).unwrap();

    home.write("farm/templates/more/rock.toml", "[rock]\nbehaviors.solid = {}");
    let rock = json!({"template": "rock", "zone": "meadow", "x": 2, "y": 3});
    until("the new template", || server.admin("sesame", "/entities", Some(rock.clone())).is_ok());
    server.wait_for("Reloaded");
}

#[test]
fn plan_changes_nothing_and_a_backup_can_be_served() {
    let home = Home::new();
    assert!(home.succeeds("plan farm").contains("carpenter"));
    assert!(!home.path("dormouse.db").exists());

    let mut server = home.serve("DORMOUSE_ADMIN_TOKEN=sesame serve farm");
    let id = server.admin("sesame", "/entities", oak()).unwrap()["id"].as_str().unwrap().to_owned();
    let _ = server.admin("sesame", "/save", Some(json!({})));
    assert!(home.succeeds("plan farm").contains("change nothing"));
    home.succeeds("backup copy.db");
    home.fails("backup copy.db", "exists");
    drop(server);

    let mut restored = home.serve("DORMOUSE_ADMIN_TOKEN=sesame serve farm --database copy.db");
    assert_eq!(restored.admin("sesame", &format!("/entities/{id}"), None).unwrap()["template"], "oak");
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let home = Home::new();
    assert!(home.succeeds("completions zsh").contains("--database"));
    for line in ["completions bash", "check farm", "check farm --json", "plan farm", "--help"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = home.command(line).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]), "{line}");
    }
}

#[test]
fn the_manual_gives_every_setting_with_its_default() {
    let manual = include_str!("../docs/commands.md");
    let mut defaults: toml::Table = include_str!("../config/dormouse.toml").parse().unwrap();
    let limits = defaults.remove("limits").unwrap().try_into::<toml::Table>().unwrap();
    for (key, value) in defaults.into_iter().chain(limits.into_iter().map(|(key, it)| (format!("limits.{key}"), it))) {
        assert!(manual.replace('`', "").contains(&format!("| {key} | {value} |")), "{key}");
    }
}

#[test]
fn the_manuals_example_world_is_sound() {
    let home = Home::new();
    let mut examples =
        include_str!("../docs/world-files.md").split("```toml").skip(1).map(|it| it.split("```").next().unwrap());
    home.write("valley/world.toml", examples.next().unwrap());
    home.write("valley/templates/animals.toml", examples.next().unwrap());
    home.write("valley/templates/farmer.toml", "farmer.behaviors.player = {}");
    home.write("valley/maps/farm.tmx", &fs::read_to_string(home.path("farm/maps/meadow.tmx")).unwrap());
    home.succeeds("check valley");
}
