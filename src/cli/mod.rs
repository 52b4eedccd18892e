//! The command line: one file for each command.

mod audit;
mod backup;
mod bots;
mod check;
mod completions;
mod health;
mod kit;
mod new;
mod output;
mod plan;
mod playtest;
mod serve;
mod settings;
mod signals;
mod test;
mod watch;
mod world_folder;

use std::process::ExitCode;

use clap::{
    Parser, Subcommand,
    builder::{Styles, styling::AnsiColor},
};

use self::output::Outcome;
use crate::entity::Catalog;

const STYLES: Styles = Styles::styled()
    .header(AnsiColor::BrightGreen.on_default().bold())
    .usage(AnsiColor::BrightGreen.on_default().bold())
    .literal(AnsiColor::BrightCyan.on_default().bold())
    .placeholder(AnsiColor::Cyan.on_default());

const GETTING_STARTED: &str = "\
With no command, it serves the demo world. To make your own:

  dormouse new my-world
  dormouse serve my-world --watch";

/// A world server for online tile games
#[derive(Parser)]
#[command(name = "dormouse", version, styles = STYLES, after_help = GETTING_STARTED, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    flags: settings::Flags,
}

#[derive(Subcommand)]
enum Command {
    Serve(serve::Args),
    New(new::Args),
    Kit(kit::Args),
    Check(check::Args),
    Plan(plan::Args),
    Backup(backup::Args),
    Audit(audit::Args),
    Bots(bots::Args),
    Health(health::Args),
    Test(test::Args),
    Playtest(playtest::Args),
    Completions(completions::Args),
}

/// Runs the `dormouse` command line on this process's arguments, with `natives` as the native behaviors.
pub fn run(natives: Catalog) -> ExitCode {
    let Cli { command, flags } = Cli::parse();
    output::start_log();
    let outcome: Outcome = match command.unwrap_or_else(|| Command::Serve(serve::Args::demo(flags))) {
        Command::Serve(args) => serve::run(args, natives),
        Command::New(args) => new::run(args),
        Command::Kit(args) => kit::run(args, &natives),
        Command::Check(args) => check::run(args, &natives),
        Command::Plan(args) => plan::run(args, &natives),
        Command::Backup(args) => backup::run(args),
        Command::Audit(args) => audit::run(args),
        Command::Bots(args) => bots::run(args),
        Command::Health(args) => health::run(args),
        Command::Test(args) => test::run(args, &natives),
        Command::Playtest(args) => playtest::run(args, &natives),
        Command::Completions(args) => completions::run(args),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            failure.print();
            ExitCode::FAILURE
        }
    }
}
