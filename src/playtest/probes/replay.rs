//! What every probe does: sets a case up again, cuts steps away, and runs the test that it wrote.

use crate::{
    model::Problem,
    playtest::{
        case::Case,
        finding::Kind,
        game::{Counts, Game, TEST_SEED, sum},
        guide::Guide,
        step::Step,
    },
    script::python::trace::{self, Line},
    sim::run_test_text,
};

/// What shrinking one finding may cost, in steps. Starting a world counts as [`START`] of them.
const EFFORT: usize = 300_000;
const START: usize = 1500;

/// A case, and steps after which it happens again.
pub struct Scene<'a> {
    pub guide: &'a Guide,
    pub case: &'a Case,
    pub setup: Vec<Step>,
    /// All that ran, after its waits too.
    pub lines: Vec<Line>,
}

impl Scene<'_> {
    pub fn is_allowed(&self, kind: Kind) -> bool {
        self.guide.allows(&self.lines, kind)
    }
}

pub fn set_up<'a>(guide: &'a Guide, case: &'a Case) -> Option<Scene<'a>> {
    let (player, signs) = ([case.visit.player.clone()], |goods: &Counts| -> Vec<_> {
        goods.iter().map(|(item, count)| (item.clone(), count.signum())).collect()
    });
    // The last of a stock is no different from the first, but for the world around it.
    let setups = case.setups().into_iter().skip(usize::from(case.is_last));
    let tried: Vec<_> = setups
        .filter_map(|setup| {
            let mut game = Game::after(&guide.content, TEST_SEED, &setup)?;
            let before = game.goods(&player);
            let ((), lines) = trace::record(|| game.play_all(&case.visit.steps));
            let goods = sum(&game.goods(&player), &before, -1);
            (!goods.is_empty()).then_some((signs(&goods) == signs(&case.goods), Scene { guide, case, setup, lines }))
        })
        .scan(false, |is_found, (is_same, scene)| (!std::mem::replace(is_found, is_same)).then_some((is_same, scene)))
        .collect();
    // Luck may give other items each time.
    tried.into_iter().min_by_key(|(is_same, _)| !is_same).map(|(_, scene)| scene)
}

/// Cuts away all that `shows` does not need: halves, then quarters, and so on down to single steps.
pub fn shrink(mut steps: Vec<Step>, shows: impl Fn(&[Step]) -> bool) -> Vec<Step> {
    let (mut effort, mut size) = (0, steps.len());
    while size > 0 && effort < EFFORT {
        let (mut end, before) = (steps.len(), steps.len());
        while end > 0 && effort < EFFORT {
            let start = end.saturating_sub(size);
            let fewer = [&steps[..start], &steps[end..]].concat();
            effort += START + fewer.len();
            if shows(&fewer) {
                steps = fewer;
            }
            end = start;
        }
        size = if size == 1 && steps.len() < before { 1 } else { (size / 2).min(steps.len()) };
    }
    for at in 0..steps.len() {
        if let (Step::Together(inner), true) = (&steps[at], effort < EFFORT) {
            let apart = [&steps[..at], inner, &steps[at + 1..]].concat();
            if shows(&apart) {
                return shrink(apart, shows);
            }
        }
    }
    steps
}

/// Whether the test gets as far as its `assert`, and fails there.
pub fn fails_its_assert(guide: &Guide, test: &str) -> bool {
    let problems = run_test_text(&guide.content, test, TEST_SEED);
    matches!(&problems[..], [Problem { message, .. }] if message.starts_with("AssertionError"))
}
