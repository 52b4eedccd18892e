//! `serve --watch`: reloads the world when its files are saved.

use std::{
    path::{Component, Path},
    sync::Arc,
    time::Duration,
};

use notify::{
    Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher,
    event::{CreateKind, ModifyKind, RemoveKind},
};
use tokio::{sync::Notify, time::timeout};

use super::output::{Failure, Outcome, count, show_warnings, status};
use crate::{content::IMAGES, net, world::World};

/// An editor saves in several steps, and a checkout writes many files. A reload waits for this much quiet.
const QUIET: Duration = Duration::from_millis(150);

/// What a load reads. The database may be in the folder too, and must not set off a reload at each save.
const EXTENSIONS: [&str; 11] = ["toml", "py", "js", "tmx", "tsx", "tx", "tmj", "tsj", "tj", "json", "xml"];

pub struct Watch {
    changed: Arc<Notify>,
    _watcher: RecommendedWatcher,
}

impl Watch {
    /// Begun before the world is read, so that no change falls between the two.
    pub fn begin(folder: &Path) -> Outcome<Self> {
        let changed = Arc::new(Notify::new());
        let (root, bell) = (folder.canonicalize()?, changed.clone());
        let watched = root.clone();
        let watcher = notify::recommended_watcher(move |event: notify::Result<Event>| match event {
            Ok(event) if matters(&event, &root) => bell.notify_one(),
            Ok(_) => {}
            Err(error) => log::warn!("a change to the world's files may have been missed: {error}"),
        });
        let watching = watcher.and_then(|mut it| it.watch(&watched, RecursiveMode::Recursive).map(|()| it));
        Ok(Self {
            changed,
            _watcher: watching.map_err(|error| format!("cannot watch `{}`: {error}", folder.display()))?,
        })
    }

    pub async fn reload_on_change(self, world: World) {
        loop {
            self.changed.notified().await;
            while timeout(QUIET, self.changed.notified()).await.is_ok() {}
            match net::reload(&world, false, false).await {
                // The store logs what it did to saved data.
                Ok(reload) => {
                    show_warnings(&reload.warnings, &world.content().folder);
                    status("Reloaded", &world.content().rules.definitions.name);
                }
                Err(problems) => {
                    let message = format!("found {}; the world runs on as it was", count(problems.len(), "problem"));
                    Failure::with_problems(message, &problems, &world.content().folder).print();
                }
            }
        }
    }
}

fn matters(event: &Event, root: &Path) -> bool {
    let may_be_folder = match event.kind {
        EventKind::Access(_) => return false,
        EventKind::Create(CreateKind::Folder) | EventKind::Remove(RemoveKind::Folder) => true,
        kind => matches!(kind, EventKind::Modify(ModifyKind::Name(_))),
    };
    let is_hidden = |part: Component| part.as_os_str().as_encoded_bytes().starts_with(b".");
    let mut paths = event.paths.iter().map(|path| path.strip_prefix(root).unwrap_or(path));
    let is_read = |path: &Path| match path.extension() {
        Some(extension) => EXTENSIONS.iter().chain(&IMAGES).any(|known| extension.eq_ignore_ascii_case(known)),
        None => may_be_folder,
    };
    event.need_rescan() || paths.any(|path| is_read(path) && !path.components().any(is_hidden))
}

#[cfg(test)]
mod tests {
    use notify::event::{AccessKind, RenameMode};

    use super::*;

    #[test]
    fn only_a_change_to_what_a_load_reads_matters() {
        let root = Path::new("/home/.worlds/farm");
        let matters = |kind, path: &str| matters(&Event::new(kind).add_path(root.join(path)), root);
        let written = EventKind::Modify(ModifyKind::Any);
        assert!(matters(written, "scripts/Door.PY") && matters(written, "art/tiles.png"));
        assert!(matters(EventKind::Modify(ModifyKind::Name(RenameMode::From)), "scripts"));
        assert!(!matters(EventKind::Access(AccessKind::Any), "world.toml"));
        for path in ["dormouse.db-wal", "save", ".git/config.json", "scripts/.door.py", "scripts/door.py~"] {
            assert!(!matters(written, path), "{path}");
        }
    }
}
