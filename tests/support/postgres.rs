//! A PostgreSQL server of a test's own, in a temporary folder and on a free loopback port.

#![cfg_attr(not(unix), allow(unused))]

#[cfg(unix)]
use std::os::unix::{fs::PermissionsExt, fs::chown, process::CommandExt};
use std::{
    env, fs,
    net::TcpListener,
    path::{Path, PathBuf},
    process::Command,
};

use tempfile::TempDir;

pub const PASSWORD: &str = "a-password-for-tests";

pub struct Postgres {
    folder: TempDir,
    programs: PathBuf,
    /// The user and group to run as. PostgreSQL refuses to run as root.
    owner: Option<(u32, u32)>,
    pub port: u16,
}

impl Postgres {
    pub fn start() -> Self {
        Self::start_with("", &[])
    }

    /// `settings` are lines for postgresql.conf, and `files` go beside it.
    pub fn start_with(settings: &str, files: &[(&str, Vec<u8>)]) -> Self {
        let owner = (id("-u", None) == Some(0)).then(|| {
            let ids = |user| Some((id("-u", Some(user))?, id("-g", Some(user))?));
            ids("postgres").or_else(|| ids("nobody")).expect("there is a user `postgres` or `nobody`")
        });
        let mut server = Self { folder: TempDir::new().unwrap(), programs: find_programs(), owner, port: 0 };
        server.hand_over(server.folder.path());
        server.put("password", PASSWORD.as_bytes());
        let options = "-D data -U dormouse --pwfile=password --auth=scram-sha-256 --no-sync --locale=C --encoding=UTF8";
        server.run("initdb", options).unwrap();
        let common = "listen_addresses = '127.0.0.1'\nunix_socket_directories = ''\nshared_buffers = 32MB";
        server.put("data/postgresql.conf", format!("{common}\n{settings}\n").as_bytes());
        files.iter().for_each(|(name, bytes)| server.put(&format!("data/{name}"), bytes));

        // Another test may take the port between the look and the start.
        let mut outcome = Ok(());
        for _ in 0..5 {
            server.port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
            outcome = server.launch();
            if outcome.is_ok() {
                break;
            }
        }
        outcome.unwrap();
        server
    }

    pub fn url(&self) -> String {
        format!("postgres://dormouse:{PASSWORD}@127.0.0.1:{}/postgres", self.port)
    }

    /// As abruptly as a crash.
    pub fn stop(&self) {
        self.run("pg_ctl", "stop -D data -m immediate").unwrap();
    }

    /// After [`Self::stop`], on the same port.
    pub fn resume(&self) {
        self.launch().unwrap();
    }

    fn launch(&self) -> Result<(), String> {
        self.run("pg_ctl", &format!("start -D data -l log -w -o -p{}", self.port))
    }

    fn put(&self, name: &str, bytes: &[u8]) {
        let path = self.folder.path().join(name);
        fs::write(&path, bytes).unwrap();
        #[cfg(unix)]
        fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
        self.hand_over(&path);
    }

    fn hand_over(&self, path: &Path) {
        #[cfg(unix)]
        if let Some((user, group)) = self.owner {
            chown(path, Some(user), Some(group)).unwrap();
        }
    }

    fn run(&self, program: &str, arguments: &str) -> Result<(), String> {
        let mut command = Command::new(self.programs.join(program));
        #[cfg(unix)]
        if let Some((user, group)) = self.owner {
            command.uid(user).gid(group);
        }
        let output =
            command.args(arguments.split(' ')).current_dir(&self.folder).output().map_err(|e| e.to_string())?;
        if output.status.success() {
            return Ok(());
        }
        let log = fs::read_to_string(self.folder.path().join("log")).unwrap_or_default();
        Err(format!("{program} failed: {}\n{log}", String::from_utf8_lossy(&output.stderr)))
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        // The test may have left it stopped.
        let _ = self.run("pg_ctl", "stop -D data -m immediate");
    }
}

fn id(flag: &str, user: Option<&str>) -> Option<u32> {
    String::from_utf8(Command::new("id").arg(flag).args(user).output().ok()?.stdout).ok()?.trim().parse().ok()
}

/// Debian keeps the server's programs off the PATH, in a folder for each version.
fn find_programs() -> PathBuf {
    let mut versions: Vec<_> = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten().collect();
    versions.sort_by_key(fs::DirEntry::file_name);
    let path = env::var_os("PATH").unwrap_or_default();
    let mut folders = env::split_paths(&path).chain(versions.iter().rev().map(|version| version.path().join("bin")));
    let has_both = |folder: &PathBuf| {
        ["initdb", "pg_ctl"].iter().all(|name| folder.join(name).with_extension(env::consts::EXE_EXTENSION).exists())
    };
    folders.find(has_both).expect("PostgreSQL's initdb and pg_ctl are on the PATH or under /usr/lib/postgresql")
}
