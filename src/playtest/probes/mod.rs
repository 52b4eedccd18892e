//! Tries the bots' cases again in fresh worlds, as a cheat or a crash would.

mod crash;
mod fault;
mod loops;
mod race;
mod replay;
mod rounds;

use std::collections::BTreeMap;

use super::{
    case::{Case, Cases},
    finding::{Finding, Kind},
    guide::Guide,
    step::Step,
    workers::Workers,
};

/// How many other requests to the same entity each is raced against.
const MOST_RIVALS: usize = 4;

/// How many cases are tried that went one way through a script, and differ only in their items.
const MOST_ALIKE: usize = 4;

/// Gives the findings, each place once, and the faults that no replay showed again.
pub fn run(guide: &Guide, cases: &Cases, workers: &Workers) -> (Vec<Finding>, Vec<String>) {
    let (mut findings, mut unconfirmed) = (Vec::new(), Vec::new());
    let mut faults: Vec<_> = cases.faults.values().collect();
    faults.retain(|fault| !guide.allows([&(fault.problem.file.as_str().into(), fault.problem.line)], Kind::Fault));
    for (fault, found) in faults.iter().zip(workers.map("Shrinking", &faults, |fault| fault::confirm(guide, fault))) {
        unconfirmed.extend(found.is_none().then(|| fault.problem.to_string()));
        findings.extend(found);
    }

    // Of each kind, the case with the smallest amounts, which can be repeated the most.
    let mut kinds = BTreeMap::new();
    let size = |case: &Case| case.goods.values().fold(0, |sum, count| count.abs().saturating_add(sum));
    for case in
        cases.all().filter(|case| !case.goods.is_empty() || case.visit.steps.iter().any(|step| step.waits() > 0))
    {
        kinds
            .entry(case.kind())
            .and_modify(|best| *best = std::cmp::min_by_key(*best, case, |case| size(case)))
            .or_insert(case);
    }
    let (mut kinds, mut alike) = (kinds.into_values().collect::<Vec<_>>(), BTreeMap::<_, usize>::new());
    // Setting a case up is most of the cost.
    kinds.retain(|case| {
        let count = alike.entry((case.visit.label(), &case.lines, case.is_last)).or_default();
        let is_worth_it = *count < MOST_ALIKE && (race::can_pay(case) || !crash::watched(guide, case).is_empty());
        *count += usize::from(is_worth_it);
        is_worth_it
    });
    let pays = |case: &Case| {
        matches!(case.visit.steps[0], Step::Request { .. })
            && !case.is_last
            && case.goods.values().any(|count| *count > 0)
    };
    let probe = |at: &usize| {
        let case = kinds[*at];
        let Some(scene) = replay::set_up(guide, case) else { return Vec::new() };
        let is_rival = |other: &&&Case| pays(case) && pays(other) && other.visit.target == case.visit.target;
        let mut rivals = kinds[at + 1..].iter().filter(is_rival).take(MOST_RIVALS);
        let race = race::find(&scene).or_else(|| rivals.find_map(|other| race::find_between(&scene, other)));
        race.into_iter().chain(crash::find(&scene)).collect()
    };
    findings.extend(workers.map("Cheating", &Vec::from_iter(0..kinds.len()), probe).into_iter().flatten());
    findings.extend(loops::find(guide, cases, workers));

    findings.sort_by_key(|finding| (finding.file.clone(), finding.line, finding.kind, finding.test.len()));
    findings.dedup_by_key(|finding| (finding.file.clone(), finding.line, finding.kind));
    (findings, unconfirmed)
}
