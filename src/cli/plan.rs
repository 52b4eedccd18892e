use std::path::PathBuf;

use super::{
    output::{Failure, Outcome, out, plain, spinner},
    settings::{ConfigFlag, DatabaseFlag, Flags, Settings},
    world_folder,
};
use crate::{entity::Catalog, store};

/// Show what starting a world would do to its saved data, and change nothing
#[derive(clap::Args)]
pub struct Args {
    /// The world folder
    #[arg(default_value = ".")]
    world: PathBuf,
    #[command(flatten)]
    database: DatabaseFlag,
    #[command(flatten)]
    config: ConfigFlag,
}

pub fn run(Args { world, database, config }: Args, natives: &Catalog) -> Outcome {
    let settings = Settings::gather(Flags { database, config, ..Flags::default() })?;
    let content = world_folder::load(Some(&world), natives)?;
    let reading = spinner("Reading", "the saved data");
    let planned = store::plan(&settings.database, &content);
    drop(reading);
    let steps = planned.map_err(|error| Failure::with_problems(&error.message, &error.problems, &content.folder))?;
    if steps.is_empty() {
        out("A start would change nothing in the saved data.");
    }
    steps.iter().for_each(|step| out(plain(step)));
    Ok(())
}
