use super::{
    output::{Outcome, out, plain, spinner, status},
    settings::{ConfigFlag, DatabaseFlag, Flags, Settings},
};
use crate::store;

const DISCREPANCIES_SHOWN: usize = 100;

/// Check that the history of items adds up to all that is held, even while the world runs
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    database: DatabaseFlag,
    #[command(flatten)]
    config: ConfigFlag,
}

pub fn run(Args { database, config }: Args) -> Outcome {
    let settings = Settings::gather(Flags { database, config, ..Flags::default() })?;
    let reading = spinner("Adding", "up the history");
    let audit = store::audit(&settings.database)?;
    drop(reading);
    audit.discrepancies.iter().take(DISCREPANCIES_SHOWN).for_each(|line| out(plain(line)));
    match audit.discrepancies.len() {
        0 => status("Balanced", format!("the history adds up to every holding. Entries: {}", audit.entries)),
        count => return Err(format!("the history does not add up. Holdings that differ: {count}").into()),
    }
    Ok(())
}
