use std::{fs, path::PathBuf, sync::Arc, time::Instant};

use annotate_snippets::Level;

use super::{
    output::{Failure, Outcome, count, out, plain, render, spinner, status, warn},
    world_folder,
};
use crate::{
    entity::Catalog,
    model::{Folder, Problem},
    playtest::{self, Economy, Options, Report, duration, largest},
};

const MAX_HOURS: f64 = 10_000.0;

/// How many sources, sinks or ways to earn the terminal shows of each item.
const MOST_SHOWN: usize = 3;

/// Have bots look for a world's faults and exploits, and measure its economy
#[derive(clap::Args)]
pub struct Args {
    /// The world's folder
    #[arg(default_value = ".")]
    world: PathBuf,
    /// How many bots play
    #[arg(long, value_name = "N", default_value_t = 6, value_parser = clap::value_parser!(u16).range(1..=10_000))]
    players: u16,
    /// How long each plays, in the world's time
    #[arg(long, value_name = "H", default_value_t = 1.0, value_parser = hours)]
    hours: f64,
    /// Decides all that the bots do
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// Print the findings and the economy as one JSON object
    #[arg(long)]
    json: bool,
    /// Also write the report, with plots, as one HTML page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

fn hours(text: &str) -> Result<f64, String> {
    let hours = text.parse().ok().filter(|hours| (0.001..=MAX_HOURS).contains(hours));
    hours.ok_or_else(|| format!("it must be a number from 0.001 to {MAX_HOURS}"))
}

pub fn run(Args { world, players, hours, seed, json, html }: Args, natives: &Catalog) -> Outcome {
    let content = Arc::new(world_folder::load(Some(&world), natives)?);
    let unwritable = |path: &PathBuf, error| format!("cannot write `{}`: {error}", path.display());
    // Before the run, which may be long.
    html.iter().try_for_each(|path| fs::write(path, "").map_err(|error| unwritable(path, error)))?;
    // The bots set off every fault and `print` many times over.
    log::set_max_level(log::LevelFilter::Off);
    let (began, bar) = (Instant::now(), spinner("Starting", ""));
    let progress = |stage: &'static str, done: usize, total: usize| {
        bar.set_prefix(stage);
        bar.set_message(format!("{done} of {total}"));
    };
    let report = playtest::run(&content, &Options { players: players.into(), hours, seed }, &progress)?;
    drop(bar);

    if let Some(path) = &html {
        let page = playtest::page(&content.rules.definitions.name, &report.findings, &report.economy);
        fs::write(path, page).map_err(|error| unwritable(path, error))?;
    }
    if json {
        out(serde_json::to_string_pretty(&report)?);
        return if report.findings.is_empty() { Ok(()) } else { Err(Failure::silent()) };
    }
    show_economy(&report.economy);
    show_findings(&report, &content.folder);
    html.iter().for_each(|path| status("Wrote", path.display()));
    let summary =
        format!("{} for {hours} h in {:.1?}, with seed {seed}", count(players.into(), "bot"), began.elapsed());
    match report.findings.len() {
        0 => status("Finished", format!("no findings by {summary}")),
        findings => Err(format!("{} by {summary}", count(findings, "finding")))?,
    }
    Ok(())
}

fn show_economy(economy: &Economy) {
    let detail = |label: &str, parts: Vec<String>| {
        if !parts.is_empty() {
            out(format_args!("{:>12} {label:<9} {}", "", plain(&parts.join(", "))));
        }
    };
    let top = |amounts| {
        let all = largest(amounts).into_iter().filter(|(_, count)| *count > 0);
        all.take(MOST_SHOWN).map(|(activity, count)| format!("{count} ({activity})")).collect()
    };
    for (item, flows) in &economy.items {
        let [made, used] =
            [&flows.sources, &flows.sinks].map(|all| all.values().fold(0_i64, |sum, n| sum.saturating_add(*n)));
        status("Item", format!("{item}: {made} in, {used} out, at best {:+} in an hour", flows.best_hour.gain));
        detail("from", top(&flows.sources));
        detail("to", top(&flows.sinks));
        detail("best hour", top(&flows.best_hour.by));
    }
    let in_order = |mut times: Vec<(u64, String)>| {
        times.sort_by_key(|(ms, _)| *ms);
        times.iter().map(|(ms, what)| format!("{what} after {}", duration(*ms))).collect::<Vec<_>>().join(", ")
    };
    for (skill, levels) in economy.levels.iter().filter(|(_, levels)| levels.len() > 1) {
        status(
            "Skill",
            format!(
                "{skill}: {}",
                in_order(levels.iter().skip(1).map(|(level, ms)| (*ms, level.to_string())).collect())
            ),
        );
    }
    for (quest, stages) in &economy.quests {
        status(
            "Quest",
            format!("{quest}: {}", in_order(stages.iter().map(|(stage, ms)| (*ms, stage.clone())).collect())),
        );
    }
    let unreached = &economy.unreached;
    let missed: usize = unreached.lines.values().map(Vec::len).sum();
    status("Reached", format!("{} of {} of script", economy.lines - missed, count(economy.lines, "line")));
    for (file, lines) in &unreached.lines {
        status("Unreached", format!("{file}: {}", lines.iter().map(u32::to_string).collect::<Vec<_>>().join(", ")));
    }
    for (what, names) in [
        ("quests", unreached.quests.join(", ")),
        ("items", unreached.items.join(", ")),
        ("zones", unreached.zones.join(", ")),
    ] {
        if !names.is_empty() {
            status("Unreached", format!("{what}: {names}"));
        }
    }
}

fn show_findings(Report { findings, unconfirmed, .. }: &Report, folder: &Folder) {
    for finding in findings {
        let problem = Problem::new(&finding.file, finding.line, &finding.message);
        let shown = render(Level::ERROR.with_name(finding.kind.name()), &[problem], folder).concat();
        let test = finding.test.lines().skip_while(|line| line.starts_with('#')).collect::<Vec<_>>().join("\n");
        out(format_args!("\n{shown}\nThis fails, as a file in tests/, until it is mended:\n\n{}\n", plain(&test)));
    }
    unconfirmed.iter().for_each(|fault| warn(format!("a bot met this fault, but no replay did: {fault}")));
}
