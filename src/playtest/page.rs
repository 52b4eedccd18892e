//! A report as one HTML page, which needs no other file and runs no script.

use super::{
    economy::{ByCause, Economy, Flows, HOUR, duration, largest},
    finding::Finding,
};
use crate::model::Millis;

const MOST_BARS: usize = 8;

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// Each row is a label, a length, and that length in words. `longest` fills the width.
fn bars(rows: impl IntoIterator<Item = (String, f64, String)>, longest: f64, class: &str) -> String {
    let row = |(label, length, shown): (String, f64, String)| {
        let (label, width) = (escape(&label), 100.0 * length / longest.max(1.0));
        format!("<tr><td>{label}<td><div class='bar {class}' style='width:{width:.1}%'></div><td>{shown}")
    };
    format!("<table>{}</table>", rows.into_iter().map(row).collect::<String>())
}

fn times(title: &str, mut rows: Vec<(String, Millis)>) -> String {
    rows.sort_by_key(|(_, ms)| *ms);
    let longest = rows.last().map_or(0, |(_, ms)| *ms) as f64;
    let rows = rows.into_iter().map(|(label, ms)| (label, ms as f64, duration(ms)));
    format!("<section><h3>{}</h3>{}</section>", escape(title), bars(rows, longest, "time"))
}

fn plot(held: &[f64], span: Millis) -> String {
    let most = held.iter().copied().fold(0.0, f64::max);
    let point = |(at, count): (usize, &f64)| {
        format!("{:.1},{:.1} ", 2.0 + 296.0 * at as f64 / (held.len() - 1) as f64, 66.0 - 50.0 * count / most.max(0.1))
    };
    let (points, span) = (held.iter().enumerate().map(point).collect::<String>(), duration(span));
    format!(
        "<h4>Held by a bot, on average</h4><svg viewBox='0 0 300 80' role='img' aria-label='At most {most}'>\
         <line x1='0' x2='300' y1='16' y2='16'/><line x1='0' x2='300' y1='66' y2='66'/><polyline points='{points}'/>\
         <text y='12'>{most}</text><text y='78'>start</text><text x='300' y='78' text-anchor='end'>{span}</text></svg>"
    )
}

fn item(name: &str, Flows { sources, sinks, best_hour, held }: &Flows, span: Millis) -> String {
    let longest = sources.values().chain(sinks.values()).max().map_or(0.0, |most| *most as f64);
    let side = |title: &str, amounts: &ByCause, class: &str| {
        let rows = largest(amounts).into_iter().take(MOST_BARS);
        let rows = rows.map(|(activity, count)| (activity.to_owned(), count as f64, count.to_string()));
        let table = if amounts.is_empty() { "<p class='dim'>None".into() } else { bars(rows, longest, class) };
        format!("<h4>{title}</h4>{table}")
    };
    let ways: Vec<_> = largest(&best_hour.by).iter().map(|(way, count)| format!("{count:+} {}", escape(way))).collect();
    let best = match best_hour.gain {
        0 => String::new(),
        gain => format!("<h4>Best hour</h4><p><b>+{gain}</b> <span class='dim'>{}</span>", ways.join(", ")),
    };
    let (sources, sinks) = (side("Sources", sources, "gain"), side("Sinks", sinks, "loss"));
    format!("<section><h3>{}</h3>{}{sources}{sinks}{best}</section>", escape(name), plot(held, span))
}

fn unreached(economy: &Economy) -> String {
    let unreached = &economy.unreached;
    let names = |names: &[crate::model::Name]| names.iter().map(ToString::to_string).collect::<Vec<_>>();
    let lines = unreached.lines.iter().map(|(file, lines)| {
        format!("{file}: {}", lines.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "))
    });
    let parts = [
        ("Quests", unreached.quests.clone()),
        ("Items", names(&unreached.items)),
        ("Zones", names(&unreached.zones)),
        ("Lines of script", lines.collect()),
    ];
    let part = |(title, all): &(&str, Vec<String>)| {
        let all: String = all.iter().map(|one| format!("<p>{}", escape(one))).collect();
        format!(
            "<section><h3>{title}</h3>{}</section>",
            if all.is_empty() { "<p class='dim'>All reached" } else { &all }
        )
    };
    parts.iter().map(part).collect()
}

pub fn page(world: &str, findings: &[Finding], economy: &Economy) -> String {
    let finding = |Finding { kind, file, line, message, test }: &Finding| {
        let (kind, file, message, test) = (kind.name(), escape(file), escape(message), escape(test));
        format!(
            "<section><h3>{kind}: {file}:{line}</h3><p>{message}<details><summary>Its test</summary><pre>{test}</pre></details></section>"
        )
    };
    let findings =
        if findings.is_empty() { "<p>None.".into() } else { findings.iter().map(finding).collect::<String>() };
    let span = (economy.hours.min(24.0) * HOUR as f64) as Millis;
    let items: String = economy.items.iter().map(|(name, flows)| item(name, flows, span)).collect();
    let levels = economy.levels.iter().map(|(skill, levels)| {
        times(skill, levels.iter().map(|(level, ms)| (format!("level {level}"), *ms)).collect())
    });
    let quests = economy.quests.iter().map(|(quest, stages)| times(quest, stages.clone().into_iter().collect()));
    let (world, css, progress) = (escape(world), include_str!("page.css"), levels.chain(quests).collect::<String>());
    let (Economy { players, hours, requests, .. }, unreached) = (economy, unreached(economy));
    format!(
        "<!doctype html><html lang='en'><meta charset='utf-8'><meta name='viewport' content='width=device-width'>\
         <title>Playtest of {world}</title><style>{css}</style><h1>Playtest of {world}</h1>\
         <p class='dim'>{players} bots played for {hours} h each, and made {requests} requests.\
         <h2>Findings</h2>{findings}<h2>Items</h2><div class='cards'>{items}</div>\
         <h2>The least time to each level and quest</h2><div class='cards'>{progress}</div>\
         <h2>What no bot reached</h2><div class='cards'>{unreached}</div></html>\n"
    )
}
