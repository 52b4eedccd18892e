use std::sync::Arc;

use tokio::sync::Mutex;

use super::git;
use crate::{
    content::{self, Content},
    model::{Folder, Problem},
    world::{World, problem},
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
    let content = reread(world.content(), pull).await?;
    let warnings = content.warnings.clone();
    Ok(Reload { plan: world.reload(content, dry_run, pull).await?, warnings })
}

pub async fn reread(running: Arc<Content>, pull: bool) -> Result<Arc<Content>, Vec<Problem>> {
    let content = tokio::task::spawn_blocking(move || read(&running, pull)).await;
    content.map_err(|error| problem(format!("reading it failed: {error}")))?.map(Arc::new)
}

fn read(running: &Content, pull: bool) -> Result<Content, Vec<Problem>> {
    let pulled = match &running.folder {
        _ if !pull => Ok(()),
        Folder::Disk(path) => git::pull(path, git::PULL_TIME),
        Folder::Memory(_) => Err("this world is built into the program, so there is nothing to pull".into()),
    };
    pulled.map_err(|message| vec![Problem::new(".git", 1, message)])?;
    content::load(running.folder.clone(), &running.natives)
}
