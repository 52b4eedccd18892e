//! A script failed on a request that a client can send.

use super::replay::shrink;
use crate::{
    model::Problem,
    playtest::{
        case::Fault,
        finding::{Finding, Kind},
        game::{Game, TEST_SEED},
        guide::Guide,
        step::Step,
        writer::{Writer, keywords, literal},
    },
    sim::{place_fault, run_test_text},
};

pub fn confirm(guide: &Guide, Fault { problem, replays }: &Fault) -> Option<Finding> {
    let is_it = |other: &Problem| (&other.file, other.line) == (&problem.file, problem.line);
    // A test stops at its first fault, so no other may come before this one.
    let first_fault = |steps: &[Step], alone: bool| {
        let mut game = Game::after(&guide.content, TEST_SEED, steps)?;
        let faults = game.sim.faults().into_iter().take(if alone { 1 } else { usize::MAX });
        faults.map(|fault| place_fault(&fault).unwrap_or_else(|| Problem::new("world.toml", 1, fault))).find(is_it)
    };
    replays.iter().filter(|steps| first_fault(steps, false).is_some()).find_map(|steps| {
        let steps = shrink(steps.clone(), |steps| first_fault(steps, false).is_some());
        let found = first_fault(&steps, true).or_else(|| first_fault(&steps, false))?;
        let message = format!("{}, {}.", found.message, occasion(&steps));
        let mut writer = Writer::new(guide);
        writer.steps(&steps);
        let script = problem.file.rsplit('/').next().unwrap_or_default().trim_end_matches(".py");
        let test = writer.finish(&format!("{script} has no fault at line {}", problem.line), &message);
        let failures = run_test_text(&guide.content, &test, TEST_SEED);
        let place = (problem.file.as_str().into(), problem.line);
        // The first is where the test stopped, and the rest are the faults that stopped it.
        (failures.len() > 1).then(|| Finding::new(Kind::Fault, place, message, test))
    })
}

/// The last request, and what came of it, in words.
fn occasion(steps: &[Step]) -> String {
    fn flatten(step: &Step) -> Vec<&Step> {
        if let Step::Together(inner) = step { inner.iter().flat_map(flatten).collect() } else { vec![step] }
    }
    let steps: Vec<_> = steps.iter().flat_map(flatten).collect();
    let Some(last) = steps.iter().rposition(|step| matches!(step, Step::Request { .. })) else {
        return "with no request from anyone".into();
    };
    let times = steps.iter().filter(|step| **step == steps[last]).count();
    let deeds = steps[last..].iter().filter_map(|step| match step {
        Step::Request { name, args, .. } => {
            let args = keywords(args).replacen(", ", " with ", 1);
            Some(format!(
                "asks for `{name}`{args}{}",
                if times > 1 { format!(" {times} times") } else { String::new() }
            ))
        }
        Step::Answer(_, Some(value)) => Some(format!("answers {}", literal(value))),
        Step::Answer(_, None) => Some("declines its question".into()),
        Step::Leave(_) => Some("leaves".into()),
        _ => None,
    });
    format!("when a player {}", deeds.collect::<Vec<_>>().join(", then "))
}
