use std::sync::Arc;

use tokio::sync::{Mutex, MutexGuard};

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

/// The folder as it was just read. No other reload begins while this is held.
pub struct Reading {
    pub content: Arc<Content>,
    pulled: bool,
    _turn: MutexGuard<'static, ()>,
}

impl Reading {
    pub async fn begin(world: &World, pull: bool) -> Result<Self, Vec<Problem>> {
        let _turn = TURN.lock().await;
        Ok(Self { content: reread(world.content(), pull).await?, pulled: pull, _turn })
    }

    pub async fn apply(self, world: &World, dry_run: bool) -> Result<Reload, Vec<Problem>> {
        let plan = world.reload(self.content.clone(), dry_run, self.pulled).await?;
        Ok(Reload { plan, warnings: self.content.warnings.clone() })
    }
}

/// Rereads the world's folder, and unless `dry_run`, runs what it finds.
pub async fn reload(world: &World, dry_run: bool, pull: bool) -> Result<Reload, Vec<Problem>> {
    Reading::begin(world, pull).await?.apply(world, dry_run).await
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
