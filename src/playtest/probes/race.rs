//! Requests sent together gain items that the same requests, sent one by one, do not.

use std::collections::BTreeSet;

use super::replay::{Scene, fails_its_assert, shrink};
use crate::{
    model::{Millis, Name},
    playtest::{
        case::Case,
        finding::{Finding, Kind, MOVES_ITEMS, list_goods},
        game::{Counts, Game, TEST_SEED, is_gain, sum},
        step::Step,
        writer::{PLAYERS, Writer, quoted},
    },
};

/// How many requests are raced. If the last finds nothing, none before it will.
const SIZES: [usize; 4] = [2, 3, 5, 12];

/// Time for what the requests set off to arrive.
const SETTLE: Millis = 5000;

/// The two ways must differ with every one of these, so that luck is not taken for a race.
const SEEDS: [u64; 5] = [TEST_SEED, 2, 3, 4, 5];

struct Race<'a> {
    scene: &'a Scene<'a>,
    players: Vec<Name>,
    /// How many requests each of them sends.
    each: usize,
    /// Another request, that every second one is in place of the scene's.
    other: Option<&'a Case>,
}

/// A race between the scene's request and another to the same entity, such as for two gifts that exclude each other.
pub fn find_between(scene: &Scene, other: &Case) -> Option<Finding> {
    let is_allowed = scene.is_allowed(Kind::Race) || scene.guide.allows(&other.lines, Kind::Race);
    let race = Race { scene, players: vec![scene.case.visit.player.clone()], each: 2, other: Some(other) };
    (!is_allowed).then(|| race.confirm(&scene.setup))?
}

pub fn can_pay(case: &Case) -> bool {
    case.goods.is_empty() || case.goods.values().any(|count| *count > 0)
}

pub fn find(scene: &Scene) -> Option<Finding> {
    let visit = &scene.case.visit;
    if !can_pay(scene.case) || !matches!(visit.steps[0], Step::Request { .. }) || scene.is_allowed(Kind::Race) {
        return None;
    }
    let rival = Name::from(PLAYERS[usize::from(&*visit.player == PLAYERS[0])]);
    let mut rivals_setup = scene.setup.clone();
    let own = scene.case.belongings.iter().filter(|_| scene.setup.len() > 1).chain([&visit.place]);
    rivals_setup.extend(own.map(|step| step.by(&visit.player, &rival)));

    let ways = [(vec![visit.player.clone()], scene.setup.clone()), (vec![visit.player.clone(), rival], rivals_setup)];
    ways.into_iter().find_map(|(players, setup)| {
        let race =
            |size: usize| Race { scene, each: size.div_ceil(players.len()), players: players.clone(), other: None };
        race(SIZES[SIZES.len() - 1]).excess(&setup)?;
        SIZES.into_iter().map(race).find_map(|race| race.confirm(&setup))
    })
}

impl Race<'_> {
    /// The visit's steps, once for each request that is sent.
    fn visits(&self) -> Vec<Vec<Step>> {
        let visits =
            [self.scene.case, self.other.unwrap_or(self.scene.case)].map(|case| &case.visit).into_iter().cycle();
        let senders = self.players.iter().cycle().take(self.each * self.players.len()).zip(visits);
        senders.map(|(sender, visit)| visit.steps.iter().map(|step| step.by(&visit.player, sender)).collect()).collect()
    }

    /// All the requests at once, and then all their first answers, and so on.
    fn together(&self) -> Vec<Step> {
        let visits = self.visits();
        let at_once = (0..visits.iter().map(Vec::len).max().unwrap_or(0)).flat_map(|at| {
            let steps = visits.iter().filter_map(|visit| visit.get(at).cloned());
            let (waits, acts): (Vec<_>, Vec<_>) = steps.partition(|step| matches!(step, Step::Wait(_)));
            (!acts.is_empty())
                .then_some(Step::Together(acts))
                .into_iter()
                .chain(waits.into_iter().max_by_key(Step::waits))
        });
        at_once.chain([Step::Wait(SETTLE)]).collect()
    }

    /// What the players gain together, and then one by one in each order that matters.
    fn gains(&self, setup: &[Step], seed: u64) -> Option<(Counts, Vec<Counts>)> {
        let gain = |steps: Vec<Step>| {
            let mut game = Game::after(&self.scene.guide.content, seed, setup)?;
            self.players.iter().for_each(|player| game.play(&Step::Join(player.clone())));
            let before = game.goods(&self.players);
            game.play_all(&steps);
            Some(sum(&game.goods(&self.players), &before, -1))
        };
        let orders = [self.visits()].into_iter().chain(self.other.map(|_| self.visits().into_iter().rev().collect()));
        let apart = orders.map(|visits| gain([visits.concat(), vec![Step::Wait(SETTLE)]].concat()));
        Some((gain(self.together())?, apart.collect::<Option<_>>()?))
    }

    /// The items of which racing leaves more. Having bought less, and so kept more money, does not count.
    fn excess(&self, setup: &[Step]) -> Option<(BTreeSet<Name>, [Counts; 2])> {
        let ((together, mut orders), mut items) = (self.gains(setup, TEST_SEED)?, BTreeSet::new());
        for apart in &orders {
            let more = sum(&together, apart, -1);
            let is_cheaper = is_gain(&more) && together.values().any(|count| *count > 0);
            let counts = |(item, more): &(&Name, &i64)| **more > 0 && (is_cheaper || together.get(*item) > Some(&0));
            let mut extra = more.iter().filter(counts).map(|(item, _)| item.clone()).peekable();
            extra.peek()?;
            items.extend(extra);
        }
        Some((items, [together, orders.swap_remove(0)]))
    }

    fn confirm(&self, setup: &[Step]) -> Option<Finding> {
        let Scene { guide, case, lines, .. } = self.scene;
        self.excess(setup)?;
        let setup = shrink(setup.to_vec(), |setup| self.excess(setup).is_some());
        let (items, [together, apart]) = self.excess(&setup)?;
        let total = |goods: &Counts| items.iter().filter_map(|item| goods.get(item)).sum::<i64>();
        let totals = SEEDS.iter().map(|seed| {
            let (together, apart) = self.gains(&setup, *seed)?;
            Some([total(&together), apart.iter().map(total).max()?])
        });
        let totals: Vec<[i64; 2]> = totals.collect::<Option<_>>()?;
        let fair = totals.iter().map(|[_, apart]| *apart).max()?;
        if totals.iter().any(|[together, _]| *together <= fair) {
            return None;
        }

        let net = |goods: &Counts| {
            let part = |sign| goods.clone().into_iter().filter(|(_, count)| count.signum() == sign).collect::<Counts>();
            let cost = if part(-1).is_empty() { String::new() } else { format!(" for {}", list_goods(&part(-1))) };
            list_goods(&part(1)) + &cost
        };
        let (visit, size) = (&case.visit, self.each * self.players.len());
        let who = if self.players.len() == 1 { "A player who sends" } else { "Two players who send" };
        let requests = match self.other {
            Some(other) => format!("`{}` and `{}`", visit.request, other.visit.request),
            None => format!("{size} `{}` requests", visit.request),
        };
        let message = format!(
            "{who} {requests} to `{}` together can get {}, where one by one they give {}. \
             Each passes the check before the first has changed anything: make the check part of the commit.",
            visit.template,
            net(&together),
            net(&apart),
        );
        let counts = self
            .players
            .iter()
            .flat_map(|player| items.iter().map(move |item| format!("{player}.count({})", quoted(item))));
        let (counts, mut writer) = (counts.collect::<Vec<_>>().join(" + "), Writer::new(guide));
        writer.steps(&[setup, self.players.iter().cloned().map(Step::Join).collect()].concat());
        writer.line(&format!("before = {counts}"));
        writer.steps(&self.together());
        writer.line(&format!("assert {counts} - before <= {fair}"));
        let test = writer.finish(&format!("{} cannot be raced", visit.label()), &message);
        fails_its_assert(guide, &test)
            .then(|| Finding::new(Kind::Race, guide.blame(lines, &MOVES_ITEMS), message, test))
    }
}
