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
    finding::Finding,
    guide::Guide,
    workers::Workers,
};

/// Gives the findings, each place once, and the faults that no replay showed again.
pub fn run(guide: &Guide, cases: &Cases, workers: &Workers) -> (Vec<Finding>, Vec<String>) {
    let (mut findings, mut unconfirmed) = (Vec::new(), Vec::new());
    let mut faults: Vec<_> = cases.faults.values().collect();
    faults.retain(|fault| !guide.allows(&(fault.problem.file.as_str().into(), fault.problem.line), "fault"));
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
    let probe = |case: &&Case| {
        let Some(scene) = replay::set_up(guide, case) else { return Vec::new() };
        race::find(&scene).into_iter().chain(crash::find(&scene)).collect()
    };
    findings.extend(workers.map("Cheating", &kinds.into_values().collect::<Vec<_>>(), probe).into_iter().flatten());
    findings.extend(loops::find(guide, cases, workers));

    findings.sort_by_key(|finding| (finding.file.clone(), finding.line, finding.kind, finding.test.len()));
    findings.dedup_by_key(|finding| (finding.file.clone(), finding.line, finding.kind));
    (findings, unconfirmed)
}
