use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use include_dir::{Dir, include_dir};

use super::output::{Outcome, out, plain, status};
use crate::{
    content::{DEMO, MANIFEST, embedded_files},
    script,
};

static STARTER: Dir = include_dir!("$CARGO_MANIFEST_DIR/config/starter");

/// It is the same for every template.
const EDITOR_SETTINGS: &str = "pyrightconfig.json";

/// Pyright, and so Pylance, takes a file of this name to declare what every script may use without importing it.
const STUB_PATH: &str = "__builtins__.pyi";

const IGNORED_BY_GIT: &str = "/dormouse.db*\n*.tiled-session\n";

/// Write a small working world to start from
#[derive(clap::Args)]
pub struct Args {
    /// The folder to make. One that exists must be empty
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// What to start from
    #[arg(long, value_enum, default_value = "basic")]
    template: Template,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Template {
    /// One map, three templates and a script, as in the tutorial
    Basic,
    /// The demo: the whole kit, with a town, a dungeon for each party and a farm for each player
    Rpg,
}

impl Template {
    fn files(self) -> Vec<(String, &'static [u8])> {
        let starter = embedded_files(&STARTER).into_iter();
        match self {
            Self::Basic => starter.collect(),
            Self::Rpg => {
                // A new world has no saved data to migrate.
                let demo = embedded_files(&DEMO).into_iter().filter(|(path, _)| !path.starts_with("migrations/"));
                demo.chain(starter.filter(|(path, _)| path == EDITOR_SETTINGS)).collect()
            }
        }
    }
}

pub fn run(Args { folder, template }: Args) -> Outcome {
    let shown = plain(&folder.display().to_string());
    let failed = |error: io::Error| format!("cannot make a world in `{shown}`: {error}");
    if folder.is_file() {
        return Err(format!("`{shown}` is a file; name a new or empty folder").into());
    }
    fs::create_dir_all(&folder).map_err(failed)?;
    // A fresh clone, or a folder that Finder has opened, is empty to its owner.
    let mut entries = fs::read_dir(&folder).map_err(failed)?.flatten();
    if entries.any(|entry| entry.file_name() != ".git" && entry.file_name() != ".DS_Store") {
        return Err(format!("`{shown}` is not empty; name a new or empty folder").into());
    }
    write_world(&folder, template).map_err(failed)?;

    status("Created", format!("a world in {shown}"));
    let is_bare = shown.chars().all(|letter| letter.is_alphanumeric() || "_-./\\:".contains(letter));
    let typed = if is_bare { shown } else { format!("'{}'", shown.replace('\'', r"'\''")) };
    out(format_args!("\nPlay it, and see each change as you save it:\n\n  dormouse serve {typed} --watch"));
    out(format_args!("\nRun its tests:\n\n  dormouse test {typed}"));
    Ok(())
}

fn write_world(folder: &Path, template: Template) -> io::Result<()> {
    let write = |path: &str, bytes: &[u8]| {
        let path = folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::File::create_new(path)?.write_all(bytes)
    };
    let name = std::path::absolute(folder)?.file_name().map(|name| toml::Value::from(&*name.to_string_lossy()));
    for (path, bytes) in template.files() {
        match &name {
            Some(name) if path == MANIFEST => {
                let text = String::from_utf8_lossy(bytes);
                let old = text.lines().find(|line| line.starts_with("name = ")).unwrap_or_default();
                write(&path, text.replacen(old, &format!("name = {name}"), 1).as_bytes())?;
            }
            _ => write(&path, bytes)?,
        }
    }
    write(STUB_PATH, script::STUB.as_bytes())?;
    write(".gitignore", IGNORED_BY_GIT.as_bytes())
}
