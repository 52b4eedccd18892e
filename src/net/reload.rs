use tokio::sync::Mutex;

use super::git;
use crate::{
    content::{self, Content},
    model::{Folder, Problem},
    world::World,
};

/// One at a time, so that two pulls never share a checkout, and an older reading never replaces a newer one.
static TURN: Mutex<()> = Mutex::const_new(());

pub struct Reload {
    /// What was done, or would be, in sentences.
    pub plan: Vec<String>,
    /// Those of the files that were just read.
    pub warnings: Vec<Problem>,
}

/// Rereads the world's folder, and unless `dry_run`, runs what it finds.
pub async fn reload(world: &World, dry_run: bool, pull: bool) -> Result<Reload, Vec<Problem>> {
    let _turn = TURN.lock().await;
    let running = world.content();
    let content = tokio::task::spawn_blocking(move || reread(&running, pull)).await;
    let content =
        content.map_err(|error| vec![Problem::new("world.toml", 1, format!("reading it failed: {error}"))])??;
    let warnings = content.warnings.clone();
    Ok(Reload { plan: world.reload(content, dry_run, pull).await?, warnings })
}

pub fn reread(running: &Content, pull: bool) -> Result<Content, Vec<Problem>> {
    let pulled = match &running.folder {
        _ if !pull => Ok(()),
        Folder::Disk(path) => git::pull(path, git::PULL_TIME),
        Folder::Memory(_) => Err("this world is built into the program, so there is nothing to pull".into()),
    };
    pulled.map_err(|message| vec![Problem::new(".git", 1, message)])?;
    content::load(running.folder.clone(), &running.natives)
}
