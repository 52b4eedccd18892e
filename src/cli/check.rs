use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde::Serialize;

use super::{
    output::{Failure, Outcome, count, out, show_warnings, spinner, status},
    world_folder,
};
use crate::{
    content::{self, ZoneFacts},
    entity::Catalog,
    model::{Folder, Name, Problem},
    sim, terrain,
};

/// Report every problem in a world, or in one Tiled map
#[derive(clap::Args)]
pub struct Args {
    /// A world folder, or a map file
    #[arg(value_name = "WORLD_OR_MAP", default_value = ".")]
    path: PathBuf,
    /// Print the problems and each zone's facts as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Report {
    problems: Vec<Problem>,
    warnings: Vec<Problem>,
    zones: BTreeMap<Name, ZoneFacts>,
}

pub fn run(Args { path, json }: Args, natives: &Catalog) -> Outcome {
    let examined = examine(&path, natives);
    if json {
        let lost =
            |message| Report { problems: vec![Problem::new(path.to_string_lossy(), 1, message)], ..Report::default() };
        let report = examined.map_or_else(lost, |(_, report)| report);
        out(serde_json::to_string_pretty(&report)?);
        return if report.problems.is_empty() { Ok(()) } else { Err(Failure::silent()) };
    }
    let (folder, report) = examined?;
    show_warnings(&report.warnings, &folder);
    if !report.problems.is_empty() {
        return Err(world_folder::rejection(&report.problems, &folder));
    }
    for (name, ZoneFacts { width, height, blocked, entities }) in report.zones {
        status("Zone", format!("{name}: {width} by {height} tiles, {blocked} blocked, {}", count(entities, "entity")));
    }
    let warned = match report.warnings.len() {
        0 => String::new(),
        warnings => format!(", {}", count(warnings, "warning")),
    };
    status("Checked", format!("{}: no problems{warned}", path.display()));
    Ok(())
}

fn examine(path: &Path, natives: &Catalog) -> Result<(Folder, Report), String> {
    let _spinner = spinner("Checking", path.display());
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_source =
        path.extension().is_some_and(|end| ["toml", "py", "js"].iter().any(|it| end.eq_ignore_ascii_case(it)));
    if path.is_file() && !is_source {
        let folder = world_folder::holding(path);
        let mut report = Report::default();
        match terrain::import(&folder, &name, None) {
            Ok(map) => report.zones = [("map".into(), ZoneFacts::new(&map.terrain, 0))].into(),
            Err(problems) => report.problems = problems,
        }
        return Ok((folder, report));
    }
    let folder = world_folder::find(path)?;
    let survey = content::survey(folder.clone(), natives);
    let mut problems = survey.content.err().unwrap_or_default();
    // A broken test is worth telling, though it does not stop a world from being served.
    problems.extend(sim::check_tests(&folder, &survey.library));
    Ok((folder, Report { problems, warnings: survey.warnings, zones: survey.zones }))
}
