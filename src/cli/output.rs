//! All that the commands print. Nothing here minds a closed pipe.

use std::{collections::HashMap, fmt::Display, io::Write, path::Path, time::Duration};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::model::{Folder, Problem};

pub const GOOD: Style = AnsiColor::BrightGreen.on_default().bold();
pub const BAD: Style = AnsiColor::BrightRed.on_default().bold();
const WARY: Style = AnsiColor::Yellow.on_default().bold();

/// A larger file's problems are shown without their lines.
const MAX_QUOTED_FILE_BYTES: usize = 64 << 20;
const MAX_QUOTED_LINE_BYTES: usize = 1000;

pub type Outcome<T = ()> = Result<T, Failure>;

/// Why a command ends with status 1. Any error or sentence converts to it.
#[derive(Default)]
pub struct Failure {
    details: Vec<String>,
    message: String,
}

impl<E: Display> From<E> for Failure {
    fn from(error: E) -> Self {
        Self { details: Vec::new(), message: error.to_string() }
    }
}

impl Failure {
    /// Shows each problem with its line from `folder`, and then the message.
    pub fn with_problems(message: impl Display, problems: &[Problem], folder: &Folder) -> Self {
        Self { details: render(Level::ERROR, problems, folder), message: message.to_string() }
    }

    /// Prints nothing: the command has said all there is to say.
    pub fn silent() -> Self {
        Self::default()
    }

    pub fn render(&self) -> String {
        let details: String = self.details.iter().map(|detail| format!("{detail}\n\n")).collect();
        format!("{details}{BAD}error{BAD:#}: {}", plain(&self.message))
    }

    pub fn print(&self) {
        if !self.message.is_empty() {
            err(self.render());
        }
    }
}

/// A line of a command's result, on standard output. Colours are dropped where they would not show.
pub fn out(line: impl Display) {
    let _ = writeln!(anstream::stdout().lock(), "{line}");
}

/// A line on standard error.
pub fn err(line: impl Display) {
    let _ = writeln!(anstream::stderr().lock(), "{line}");
}

/// A line such as `     Created my-world`.
pub fn status(verb: &str, rest: impl Display) {
    out(format_args!("{GOOD}{verb:>12}{GOOD:#} {}", plain(&rest.to_string())));
}

pub fn warn(message: impl Display) {
    err(format_args!("{WARY}warning{WARY:#}: {}", plain(&message.to_string())));
}

/// Turns on a terminal until it is dropped, and shows nothing elsewhere.
pub fn spinner(verb: &'static str, subject: impl Display) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{prefix:>12.cyan.bold} {msg} {spinner} {elapsed}").expect("a valid template");
    let bar = ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear);
    let bar = bar.with_prefix(verb).with_message(plain(&subject.to_string()));
    bar.enable_steady_tick(Duration::from_millis(100));
    bar
}

/// "1 zone", "2 zones".
pub fn count(number: usize, noun: &str) -> String {
    match noun.strip_suffix('y') {
        _ if number == 1 => format!("1 {noun}"),
        Some(stem) => format!("{number} {stem}ies"),
        None => format!("{number} {noun}s"),
    }
}

pub fn start_log() {
    let filter = std::env::var("DORMOUSE_LOG").or_else(|_| std::env::var("RUST_LOG")).unwrap_or_default();
    let mut log = env_logger::Builder::new();
    log.parse_filters("info,actix_server=warn,async_nats=warn,tokio_postgres=warn").parse_filters(&filter);
    // A program that embeds the command line may have brought its own logger.
    let _ = log.format_target(false).try_init();
}

/// Keeps text from a file from steering the terminal.
pub fn plain(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n', "\u{fffd}")
}

pub fn show_warnings(warnings: &[Problem], folder: &Folder) {
    render(Level::WARNING, warnings, folder).iter().for_each(|warning| err(format_args!("{warning}\n")));
}

/// Each problem as a compiler shows one, with its path as the user would type it.
pub fn render(level: Level, problems: &[Problem], folder: &Folder) -> Vec<String> {
    let mut files = HashMap::new();
    let rendered = problems.iter().map(|problem| {
        let lines: &Vec<String> = files.entry(&problem.file).or_insert_with(|| {
            let text = folder.read_text(&problem.file, MAX_QUOTED_FILE_BYTES).unwrap_or_default();
            text.lines().map(String::from).collect()
        });
        let path = match folder {
            Folder::Disk(root) if root != Path::new(".") => root.join(&problem.file).display().to_string(),
            _ => problem.file.clone(),
        };
        let number = problem.line as usize;
        let title = Group::with_title(level.clone().primary_title(&problem.message));
        let report = match lines.get(number.saturating_sub(1)).filter(|line| is_quotable(line)) {
            Some(line) => {
                let span = line.len() - line.trim_start().len()..line.trim_end().len();
                let snippet = Snippet::source(line).line_start(number).path(plain(&path));
                title.element(snippet.annotation(AnnotationKind::Primary.span(span)))
            }
            None => title.element(Origin::path(plain(&path)).line(number)),
        };
        Renderer::styled().render(&[report])
    });
    rendered.collect()
}

/// A line that may hold a password or a token is never repeated, since errors end up in logs.
fn is_quotable(line: &str) -> bool {
    let may_be_secret = || {
        let line = line.to_lowercase();
        ["://", "password=", "admin", "secret", "url"].iter().any(|sign| line.contains(sign))
    };
    line.len() <= MAX_QUOTED_LINE_BYTES && !line.trim().is_empty() && !may_be_secret()
}
