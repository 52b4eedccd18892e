use std::{path::PathBuf, sync::Arc, time::Instant};

use annotate_snippets::Level;

use super::{
    output::{BAD, Outcome, count, out, plain, render, status},
    world_folder,
};
use crate::{
    content::Content,
    entity::Catalog,
    sim::{self, Finished},
};

/// Run a world's own tests, in virtual time
#[derive(clap::Args)]
pub struct Args {
    /// The world's folder
    #[arg(default_value = ".")]
    world: PathBuf,
    /// Run only the tests whose file or name holds this text
    filter: Option<String>,
    /// Decides all chance in the tests and in their worlds
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
}

pub fn run(Args { world, filter, seed }: Args, natives: &Catalog) -> Outcome {
    run_on(&Arc::new(world_folder::load(Some(&world), natives)?), filter, seed)
}

pub fn run_on(content: &Arc<Content>, filter: Option<String>, seed: u64) -> Outcome {
    let (began, mut passed, mut failed) = (Instant::now(), 0, 0);
    let report = |Finished { name, printed, problems }| {
        printed.iter().for_each(|line| out(plain(line)));
        if problems.is_empty() {
            passed += 1;
            return status("Passed", name);
        }
        failed += 1;
        out(format_args!("{BAD}{:>12}{BAD:#} {} with seed {seed}", "Failed", plain(&name)));
        render(Level::ERROR, &problems, &content.folder).iter().for_each(|problem| out(format_args!("{problem}\n")));
    };
    sim::run_tests(content, seed, filter.as_deref().unwrap_or_default(), report)
        .map_err(|problems| world_folder::rejection(&problems, &content.folder))?;
    match (passed, failed, filter) {
        (0, 0, Some(filter)) => Err(format!("no test's file or name holds `{filter}`").into()),
        (0, 0, None) => Err("there are no tests; write `def test_NAME(world):` in a file under `tests/`".into()),
        (_, 0, _) => {
            status("Finished", format!("{} in {:.2?}, with seed {seed}", count(passed, "test"), began.elapsed()));
            Ok(())
        }
        _ => Err(format!("{failed} of {} failed, with seed {seed}", count(passed + failed, "test")).into()),
    }
}
