use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    output::{GOOD, Outcome, out, plain, status},
    test, world_folder,
};
use crate::{
    content::{self, kit},
    entity::Catalog,
    model::{Folder, locate, suggest},
};

/// List the kit's modules, copy one into a world, or test one
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Write a module into the world's `kit/` folder, where it takes the place of the bundled one
    Copy {
        name: String,
        /// The world's folder
        #[arg(default_value = ".")]
        world: PathBuf,
    },
    /// Run a module's own tests
    Test {
        name: String,
        /// A world whose copy of the module to test, in place of the bundled one
        world: Option<PathBuf>,
        /// Decides all chance in the tests and in their worlds
        #[arg(long, value_name = "N", default_value_t = 1)]
        seed: u64,
    },
}

pub fn run(Args { command }: Args, natives: &Catalog) -> Outcome {
    match command {
        Some(Command::Copy { name, world }) => copy(&name, &world),
        Some(Command::Test { name, world, seed }) => {
            let world = world.as_deref().map(world_folder::find).transpose()?;
            let folder = kit::test_world(&name, world.as_ref()).ok_or_else(|| unknown(&name, world.as_ref()))?;
            let content =
                content::load(folder.clone(), natives).map_err(|all| world_folder::rejection(&all, &folder))?;
            test::run_on(&Arc::new(content), None, seed)
        }
        None => {
            for kit::Listing { name, about, copied } in kit::listings(world_folder::find(Path::new(".")).ok().as_ref())
            {
                let whose = if copied { " (this world's own)" } else { "" };
                out(format_args!("{GOOD}{:>12}{GOOD:#} {}{whose}", plain(&name), plain(&about)));
            }
            out("\nName them in world.toml, as in:\n\n  kit = [\"shop\", \"quests\"]");
            Ok(())
        }
    }
}

fn unknown(name: &str, world: Option<&Folder>) -> String {
    let hint = suggest(name, kit::listings(world).iter().map(|listing| &listing.name));
    format!("the kit has no module `{name}`; `dormouse kit` lists them{hint}")
}

fn copy(name: &str, world: &Path) -> Outcome {
    let Folder::Disk(root) = world_folder::find(world)? else { unreachable!("it was found on disk") };
    let files = kit::bundled_files(name);
    if files.is_empty() || name.contains('/') {
        return Err(unknown(name, None).into());
    }
    let target = locate(&root, &format!("kit/{name}"));
    if target.exists() {
        return Err(format!("`{}` exists already; move it away to get a fresh copy", target.display()).into());
    }
    // Hidden until it is whole, so that a server which watches the folder never loads half a module.
    let draft = target.with_file_name(format!(".{name}"));
    let write = || -> io::Result<()> {
        for (path, bytes) in &files {
            let path = draft.join(&path[format!("kit/{name}/").len()..]);
            fs::create_dir_all(path.parent().unwrap_or(&draft))?;
            fs::File::create(path)?.write_all(bytes)?;
        }
        fs::rename(&draft, &target)
    };
    write().map_err(|error| format!("cannot write `{}`: {error}", target.display()))?;
    status("Copied", format!("the module `{name}` to {}", target.display()));
    out(format_args!(
        "\nKeep \"{name}\" in the `kit` of world.toml. The world now runs this copy, with the same saved data."
    ));
    Ok(())
}
