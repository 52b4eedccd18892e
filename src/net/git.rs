//! Fast-forwards a world's checkout.

use std::{
    io::Read,
    path::Path,
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use url::Url;

pub const PULL_TIME: Duration = Duration::from_secs(60);
const MAX_REPORT_BYTES: u64 = 4096;

/// Blocks for at most `patience`. An error says what git said.
pub fn pull(folder: &Path, patience: Duration) -> Result<(), String> {
    let mut git = Command::new("git");
    git.arg("-C").arg(folder).args(["pull", "--ff-only", "--no-rebase", "--quiet"]);
    // Nobody is there to type a password, whether git, ssh or a credential manager asks.
    git.envs([("GIT_TERMINAL_PROMPT", "0"), ("GCM_INTERACTIVE", "never")]);
    git.envs([("SSH_ASKPASS", "false"), ("SSH_ASKPASS_REQUIRE", "force")]);
    // The server's secrets are not for hooks, and a server started from a hook must not pull that hook's repository.
    for (name, _) in std::env::vars_os() {
        if name
            .to_str()
            .is_some_and(|name| name.starts_with("DORMOUSE_") || ["GIT_DIR", "GIT_WORK_TREE"].contains(&name))
        {
            git.env_remove(name);
        }
    }
    git.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut git = git.spawn().map_err(|error| format!("git could not be run: {error}"))?;

    let (mut stderr, (report, reported)) = (git.stderr.take().expect("it was piped"), mpsc::channel());
    thread::spawn(move || {
        let mut said = Vec::new();
        let _ = stderr.by_ref().take(MAX_REPORT_BYTES).read_to_end(&mut said);
        let _ = report.send(said);
        let _ = std::io::copy(&mut stderr, &mut std::io::sink());
    });

    let deadline = Instant::now() + patience;
    loop {
        match git.try_wait().map_err(|error| format!("git was lost: {error}"))? {
            Some(status) if status.success() => return Ok(()),
            Some(_) => {
                let said = reported.recv_timeout(Duration::from_secs(1)).unwrap_or_default();
                return Err(format!("git pull failed: {}", summarise(&String::from_utf8_lossy(&said))));
            }
            None if Instant::now() < deadline => thread::sleep(Duration::from_millis(10)),
            None => {
                let _ = git.kill().and_then(|()| git.wait());
                return Err(format!("git pull took longer than {patience:?}, and was stopped"));
            }
        }
    }
}

/// One line, without git's hints, and without the credentials that a remote's URL may hold.
fn summarise(said: &str) -> String {
    let words = said.lines().filter(|line| !line.starts_with("hint:")).flat_map(str::split_whitespace);
    words.map(without_credentials).collect::<Vec<_>>().join(" ")
}

fn without_credentials(word: &str) -> String {
    let bare = word.trim_start_matches('\'').trim_end_matches(['\'', ':']);
    let strip = |mut url: Url| url.set_password(None).and(url.set_username("")).ok().map(|()| url);
    match Url::parse(bare).ok().and_then(strip) {
        Some(url) => word.replace(bare, url.as_str()),
        _ if word.contains("://") => "(a URL)".into(),
        _ => word.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_holds_no_password() {
        let said = "hint: try again\nfatal: unable to access 'https://ann:p@ss@example.com/w.git/':\n denied";
        assert_eq!(summarise(said), "fatal: unable to access 'https://example.com/w.git/': denied");
    }

    #[test]
    fn a_remote_that_never_answers_is_given_up() {
        let (folder, silent) = (tempfile::tempdir().unwrap(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
        let url = format!("git://{}/world", silent.local_addr().unwrap());
        for words in [&["init", "--quiet"][..], &["remote", "add", "origin", &url]] {
            assert!(Command::new("git").arg("-C").arg(folder.path()).args(words).output().unwrap().status.success());
        }
        assert!(pull(folder.path(), Duration::from_millis(300)).unwrap_err().contains("was stopped"));
    }
}
