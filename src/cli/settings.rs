//! The server's settings: flags, over `DORMOUSE_*` variables, over the `--config` file, over the defaults.

use std::{
    collections::BTreeMap,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    path::{Path, PathBuf},
    sync::LazyLock,
};

use serde::Deserialize;

use super::{
    output::{Failure, Outcome, count, warn},
    world_folder,
};
use crate::{
    cluster::NatsFiles,
    content::{Document, Node, Problems, parse_value},
    model::{Map, Millis, Value, check_setting_name, suggest},
    net,
};

const DEFAULTS: &str = include_str!("../../config/dormouse.toml");

/// The settings that have no default, and so only a comment in [`DEFAULTS`]. Each is a string.
const UNSET: [&str; 7] =
    ["admin_token", "nats", "nats_ca", "nats_certificate", "nats_credentials", "nats_key", "socket_url"];

/// The settings that come in tables of the user's naming, such as `[providers.google]`, with their defaults.
const NAMED: &str = r#"
hooks = { url = "", secret = "", expire_ms = 86_400_000 }
providers = { issuer = "", client_id = "", other_client_ids = [], label = "" }
"#;

/// Those of them that must be given.
const REQUIRED: [&str; 3] = ["url", "issuer", "client_id"];

/// Variables that are not settings, but are ours.
const OTHER_VARIABLES: [&str; 2] = ["DORMOUSE_CONFIG", "DORMOUSE_LOG"];

const MAX_CONFIG_BYTES: usize = 1 << 20;
const MAX_WAIT_MS: Millis = 24 * 3_600_000;
const MAX_THREADS: u64 = 1024;

#[derive(clap::Args, Default)]
pub struct Flags {
    #[command(flatten)]
    pub config: ConfigFlag,
    #[command(flatten)]
    pub listen: ListenFlag,
    #[command(flatten)]
    pub database: DatabaseFlag,
    /// The NATS server that joins this node to others; they share a PostgreSQL database
    #[arg(long, value_name = "URL")]
    pub nats: Option<String>,
}

#[derive(clap::Args, Default)]
pub struct ConfigFlag {
    /// A TOML file of settings. DORMOUSE_* variables override it, and flags override both
    #[arg(long, value_name = "FILE", env = "DORMOUSE_CONFIG")]
    config: Option<PathBuf>,
}

#[derive(clap::Args, Default)]
pub struct ListenFlag {
    /// The server's address and port [default: 127.0.0.1:8080]
    #[arg(long, value_name = "ADDR")]
    listen: Option<String>,
}

#[derive(clap::Args, Default)]
pub struct DatabaseFlag {
    /// A SQLite file, a postgres:// URL, or `memory` to save nothing [default: dormouse.db]
    #[arg(long, value_name = "URL")]
    database: Option<String>,
}

/// It has no `Debug`, since it holds secrets.
#[derive(Deserialize)]
pub struct Settings {
    pub listen: String,
    pub database: String,
    pub nats: Option<String>,
    #[serde(flatten)]
    pub nats_files: NatsFiles,
    pub socket_url: Option<String>,
    pub threads: usize,
    pub save_every_ms: Millis,
    pub history: bool,
    pub history_days: u64,
    pub linger_ms: Millis,
    pub answer_ms: Millis,
    #[serde(flatten)]
    pub net: net::Settings,
}

impl Settings {
    pub fn gather(flags: Flags) -> Outcome<Self> {
        let ours = std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"DORMOUSE_"));
        let variables = ours.map(|(name, value)| {
            let name = name.to_string_lossy().into_owned();
            value.into_string().map_err(|_| format!("{name} is not valid Unicode")).map(|value| (name, value))
        });
        Self::gather_from(flags, variables.collect::<Result<_, _>>()?)
    }

    fn gather_from(flags: Flags, variables: BTreeMap<String, String>) -> Outcome<Self> {
        let mut values = Values::defaults();
        if let Some(path) = &flags.config.config {
            values.take_file(path)?;
        }
        values.take_variables(&variables)?;
        for (key, text) in
            [("listen", flags.listen.listen), ("database", flags.database.database), ("nats", flags.nats)]
        {
            if let Some(text) = text {
                values.set(key, text.into()).map_err(|fault| format!("--{key}: {fault}"))?;
            }
        }
        values.check_required()?;
        Ok(values.settings()?)
    }

    fn check(&self) -> Result<(), String> {
        let ranges = [
            ("threads", self.threads as u64, 0, MAX_THREADS),
            ("save_every_ms", self.save_every_ms, 1, MAX_WAIT_MS),
            ("linger_ms", self.linger_ms, 0, MAX_WAIT_MS),
            ("answer_ms", self.answer_ms, 1, MAX_WAIT_MS),
        ];
        if let Some((key, value, min, max)) = ranges.iter().find(|(_, value, min, max)| !(min..=max).contains(&value)) {
            return Err(format!("`{key}` must be from {min} to {max}, not {value}"));
        }
        if !self
            .listen
            .rsplit_once(':')
            .is_some_and(|(host, port)| !host.is_empty() && !host.contains('/') && port.parse::<u16>().is_ok())
        {
            return Err(format!(
                "`listen` must be an address and a port, such as 127.0.0.1:8080, not `{}`",
                self.listen
            ));
        }
        if self.database.trim().is_empty() {
            return Err("`database` must be a SQLite file, a postgres:// URL, or `memory`".into());
        }
        let is_socket = |text: &str| url::Url::parse(text).is_ok_and(|url| ["ws", "wss"].contains(&url.scheme()));
        if let Some(wrong) = self.socket_url.as_ref().filter(|text| !is_socket(text)) {
            return Err(format!(
                "`socket_url` must be a WebSocket's URL, such as wss://a.example.com/ws, not `{wrong}`"
            ));
        }
        self.net.check()
    }
}

/// Every setting by its path, such as `limits.stall_ms`. It is valid at all times.
#[derive(Clone)]
struct Values(BTreeMap<String, Value>);

impl Values {
    fn defaults() -> Self {
        let mut values: BTreeMap<_, _> = UNSET.iter().map(|key| (key.to_string(), Value::Null)).collect();
        for (key, value) in toml::from_str::<Map>(DEFAULTS).expect("the defaults are valid TOML") {
            match value {
                Value::Object(table) => {
                    values.extend(table.into_iter().map(|(inner, it)| (format!("{key}.{inner}"), it)))
                }
                value => values.extend([(key, value)]),
            }
        }
        Self(values)
    }

    /// Adds a table such as `providers.google`, with its defaults, unless it is there.
    fn declare(&mut self, kind: &str, name: &str) -> Result<(), String> {
        check_setting_name(name).map_err(|rule| format!("under `{kind}`, {rule}"))?;
        for (key, default) in &named()[kind] {
            self.0.entry(format!("{kind}.{name}.{key}")).or_insert_with(|| default.clone());
        }
        Ok(())
    }

    fn check_required(&self) -> Result<(), String> {
        let is_required = |path: &str| path.rsplit_once('.').is_some_and(|(_, key)| REQUIRED.contains(&key));
        match self.0.iter().find(|(path, value)| is_required(path) && *value == "") {
            Some((path, _)) => {
                Err(format!("the setting `{path}` is missing; give it in the file, or as {}", variable(path)))
            }
            None => Ok(()),
        }
    }

    fn settings(&self) -> Result<Settings, String> {
        let mut tree = Value::Null;
        for (path, value) in &self.0 {
            *path.split('.').fold(&mut tree, |table, key| &mut table[key]) = value.clone();
        }
        serde_json::from_value(tree).map_err(|error| error.to_string())
    }

    /// The value is left out of what is wrong with its type, since it may be a secret.
    fn set(&mut self, path: &str, value: Value) -> Result<(), String> {
        let Some(old) = self.0.get(path) else {
            let key = path.rsplit('.').next().unwrap_or(path);
            let misplaced = self.0.keys().find(|known| known.rsplit('.').next() == Some(key));
            return Err(match misplaced {
                Some(known) => match known.rsplit_once('.') {
                    Some((table, _)) => format!("`{key}` belongs below a `[{table}]` line"),
                    None => format!("`{key}` belongs at the top of the file, above any `[table]` line"),
                },
                None => format!("unknown setting `{path}`{}", suggest(path, self.0.keys())),
            });
        };
        let (fits, wanted) = match old {
            Value::Bool(_) => (value.is_boolean(), "true or false"),
            Value::Number(_) => (value.is_u64(), "a whole number, 0 or more"),
            Value::Array(_) => (value.is_array(), "a list of strings"),
            _ => (value.is_string(), "a string"),
        };
        if !fits {
            return Err(format!("`{path}` must be {wanted}"));
        }
        let mut changed = self.clone();
        changed.0.insert(path.into(), value);
        changed.settings().map_err(|fault| format!("`{path}` is wrong: {fault}"))?.check()?;
        *self = changed;
        Ok(())
    }

    fn take_file(&mut self, path: &Path) -> Outcome {
        let (folder, name) = (world_folder::holding(path), path.file_name().unwrap_or_default().to_string_lossy());
        let text = folder.read_text(&name, MAX_CONFIG_BYTES);
        let text = text.map_err(|error| format!("cannot read the settings file `{}`: {error}", path.display()))?;
        let mut problems = Problems::default();
        let document = Document::parse(&name, &text, &mut problems);
        if document.whole {
            self.take_table(&document.root, "", &mut problems);
        }
        match &problems.into_vec()[..] {
            [] => Ok(()),
            all => Err(Failure::with_problems(
                format!("found {} in the settings", count(all.len(), "problem")),
                all,
                &folder,
            )),
        }
    }

    fn take_table(&mut self, table: &Node, prefix: &str, problems: &mut Problems) {
        for node in table.table(problems).unwrap_or_default() {
            let path = format!("{prefix}{}", node.key);
            let inside = format!("{path}.");
            if let Some(kind) = prefix.strip_suffix('.').filter(|kind| named().contains_key(*kind)) {
                let is_table = node.value().is_some_and(|value| value.is_object());
                match self.declare(kind, &node.key) {
                    Ok(()) if is_table => self.take_table(node, &inside, problems),
                    Ok(()) => {
                        problems.add(&node.at, format!("`{}` belongs below a line such as `[{kind}.NAME]`", node.key))
                    }
                    Err(fault) => problems.add(&node.at, fault),
                }
            } else if named().contains_key(&path) || self.0.keys().any(|known| known.starts_with(&inside)) {
                self.take_table(node, &inside, problems);
            } else if let Some(value) = node.value() {
                let tables = self.0.keys().filter_map(|known| Some(known.split_once('.')?.0));
                let tables = tables.chain(named().keys().map(String::as_str));
                let hint = if value.is_object() { suggest(&path, tables) } else { String::new() };
                if let Err(fault) = self.set(&path, value) {
                    problems.add(&node.at, fault + &hint);
                }
            }
        }
    }

    fn take_variables(&mut self, variables: &BTreeMap<String, String>) -> Result<(), String> {
        // Compose passes on a variable that was not set as an empty one.
        let variables = || variables.iter().filter(|(_, text)| !text.trim().is_empty());
        for (name, _) in variables() {
            if let Some((kind, table)) = table_of(name).filter(|_| self.0.keys().all(|path| variable(path) != *name)) {
                self.declare(kind, &table).map_err(|fault| format!("{name}: {fault}"))?;
            }
        }
        let paths: BTreeMap<_, _> = self.0.keys().map(|path| (variable(path), path.clone())).collect();
        for (name, text) in variables() {
            if let Some(path) = paths.get(name) {
                self.set(path, spelt(text.trim(), &self.0[path])).map_err(|fault| format!("{name}: {fault}"))?;
            } else if let Some(hint) = near_variable(name, paths.keys()) {
                warn(format_args!("{name} is not a setting, and is ignored; did you mean {hint}?"));
            }
        }
        Ok(())
    }
}

fn named() -> &'static BTreeMap<String, Map> {
    static TABLES: LazyLock<BTreeMap<String, Map>> = LazyLock::new(|| toml::from_str(NAMED).expect("it is valid TOML"));
    &TABLES
}

fn variable(path: &str) -> String {
    format!("DORMOUSE_{}", path.replace(['.', '-'], "_").to_uppercase())
}

/// `DORMOUSE_PROVIDERS_GOOGLE_ISSUER` belongs to the table `google` under `providers`.
fn table_of(name: &str) -> Option<(&'static str, String)> {
    named().iter().find_map(|(kind, keys)| {
        let rest = name.strip_prefix(&variable(kind))?.strip_prefix('_')?.to_lowercase();
        let table = keys.keys().find_map(|key| rest.strip_suffix(key)?.strip_suffix('_'))?;
        Some((kind.as_str(), table.to_owned()))
    })
}

/// Kubernetes sets variables such as `DORMOUSE_PORT` for a service of that name, so only likely slips are told.
fn near_variable<'a>(name: &str, known: impl Iterator<Item = &'a String>) -> Option<&'a str> {
    let key = name.trim_start_matches("DORMOUSE");
    let is_near = |known: &&str| {
        strsim::osa_distance(name, known) <= 2 || known.ends_with(key) || name.starts_with(&format!("{known}_"))
    };
    let mut known = known.map(String::as_str).chain(OTHER_VARIABLES);
    known.find(is_near).filter(|_| !OTHER_VARIABLES.contains(&name))
}

/// A variable's text, as the same type of value as `like`.
fn spelt(text: &str, like: &Value) -> Value {
    match (like, &*text.to_lowercase()) {
        (Value::Bool(_), "true" | "yes" | "on" | "1") => true.into(),
        (Value::Bool(_), "false" | "no" | "off" | "0") => false.into(),
        (Value::Array(_), _) if !text.starts_with('[') => text.split([',', ' ']).filter(|it| !it.is_empty()).collect(),
        (Value::Array(_) | Value::Number(_), _) => parse_value(text).unwrap_or_default(),
        _ => text.into(),
    }
}

/// An address that this machine can dial to reach a server that listens on `address`.
pub fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    address
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gather(file: &str, variables: &[(&str, &str)], listen: Option<&str>) -> Result<Settings, String> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.toml");
        std::fs::write(&path, file).unwrap();
        let listen = ListenFlag { listen: listen.map(String::from) };
        let flags = Flags { config: ConfigFlag { config: Some(path) }, listen, ..Flags::default() };
        let variables = variables.iter().map(|(name, text)| (name.to_string(), text.to_string())).collect();
        Settings::gather_from(flags, variables)
            .map_err(|failure| anstream::adapter::strip_str(&failure.render()).to_string())
    }

    #[test]
    fn the_embedded_defaults_are_those_of_the_code() {
        let settings = gather("", &[], None).unwrap();
        assert_eq!(format!("{:?}", settings.net), format!("{:?}", net::Settings::default()));
        assert_eq!((&*settings.listen, &*settings.database, settings.nats), ("127.0.0.1:8080", "dormouse.db", None));
    }

    #[test]
    fn a_flag_beats_a_variable_which_beats_the_file() {
        let file = "listen = 'file:1'\ndatabase = 'file.db'\nlinger_ms = 5\n[limits]\nstall_ms = 7\nper_address = 9";
        let variables = [
            ("DORMOUSE_LISTEN", "variable:2"),
            ("DORMOUSE_DATABASE", "123"),
            ("DORMOUSE_LIMITS_STALL_MS", "8"),
            ("DORMOUSE_GUESTS", "False"),
            ("DORMOUSE_TRUSTED_PROXIES", "10.0.0.0/8, ::1"),
            ("DORMOUSE_LINGER_MS", ""),
        ];
        let Settings { listen, database, linger_ms, net, .. } = gather(file, &variables, Some("flag:3")).unwrap();
        assert_eq!((&*listen, &*database, linger_ms), ("flag:3", "123", 5));
        assert_eq!(
            (net.limits.stall_ms, net.limits.per_address, net.guests, net.trusted_proxies.len()),
            (8, 9, false, 2)
        );
    }

    #[test]
    fn every_fault_in_the_file_is_told_with_its_line() {
        let file = "gests = true\nsave_every_ms = 0\nper_address = 1\n[limits]\nstal_ms = 1\nguests = false\n[limitz]";
        let told = gather(file, &[], None).err().unwrap();
        let wanted =
            ["`guests`?", "from 1 to", "below a `[limits]`", "`limits.stall_ms`?", "top of the file", "`limits`?"];
        for (text, line) in wanted.iter().zip([1, 2, 3, 5, 6, 7]) {
            assert!(told.contains(text) && told.contains(&format!("settings.toml:{line}")), "{text} in {told}");
        }
    }

    #[test]
    fn a_named_table_comes_from_the_file_or_from_variables() {
        let file = "[providers.my-studio]\nissuer = 'https://id.example.com'";
        let variables = [
            ("DORMOUSE_PROVIDERS_MY_STUDIO_CLIENT_ID", "1"),
            ("DORMOUSE_PROVIDERS_BIG_CO_ISSUER", "https://big.example.com"),
            ("DORMOUSE_PROVIDERS_BIG_CO_CLIENT_ID", "2"),
            ("DORMOUSE_PROVIDERS_BIG_CO_OTHER_CLIENT_IDS", "3,4"),
        ];
        let providers = gather(file, &variables, None).unwrap().net.providers;
        let clients = providers.iter().map(|(name, it)| (&**name, &*it.client_id, it.other_client_ids.len()));
        assert_eq!(clients.collect::<Vec<_>>(), [("big_co", "2", 2), ("my-studio", "1", 0)]);
        for (file, words) in [
            (file, "`providers.my-studio.client_id` is missing"),
            ("[providers.a]\nissuer = 'http://id.example.com'", "must be an https URL"),
            ("[providers.a]\nisuer = 'x'", "did you mean `providers.a.issuer`"),
            ("[providers]\nissuer = 'x'", "`[providers.NAME]`"),
            ("[providers.'a.b']", "ASCII letters"),
            ("[provider.a]", "did you mean `providers`"),
        ] {
            let told = gather(file, &[], None).err().unwrap();
            assert!(told.contains(words), "{told}");
        }
    }

    #[test]
    fn a_bad_variable_or_flag_is_named() {
        let told = gather("", &[("DORMOUSE_ANSWER_MS", "soon")], None).err().unwrap();
        assert!(told.contains("DORMOUSE_ANSWER_MS: `answer_ms` must be a whole number"), "{told}");
        assert!(
            gather("", &[], Some("8080")).err().unwrap().contains("--listen: `listen` must be an address and a port")
        );
    }

    #[test]
    fn a_fault_never_repeats_a_secret() {
        for line in [
            "databse = 'postgres://me:sesame@db/x'",
            "admin_token = sesame",
            "admin_tokn = 'sesame'",
            "admin_token = ['sesame']",
            "hooks.a.secret = sesame",
            "hooks.a.secret = 'whsec_sesame!'",
            "hooks.a.url = 'example.com/sesame'",
        ] {
            let told = gather(line, &[], None).err().unwrap();
            assert!(told.contains("settings.toml:1") && !told.contains("sesame"), "{told}");
        }
    }

    #[test]
    fn only_a_likely_slip_among_the_variables_is_noticed() {
        let known = ["DORMOUSE_DATABASE".to_owned(), "DORMOUSE_LIMITS_PER_ADDRESS".to_owned()];
        let near = |name| near_variable(name, known.iter());
        assert_eq!([near("DORMOUSE_DATABSE"), near("DORMOUSE_DATABASE_URL")], [Some("DORMOUSE_DATABASE"); 2]);
        assert_eq!(near("DORMOUSE_PER_ADDRESS"), Some("DORMOUSE_LIMITS_PER_ADDRESS"));
        assert_eq!([near("DORMOUSE_SERVICE_HOST"), near("DORMOUSE_LOG")], [None, None]);
    }
}
