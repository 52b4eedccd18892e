//! A round of requests that takes no game time, can be repeated without end, and leaves a player richer.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    replay::{fails_its_assert, shrink},
    rounds::{Effect, Resource, Round, Search},
};
use crate::{
    model::{Map, Name, Value},
    playtest::{
        case::{Case, Cases, Changed},
        finding::{Finding, Kind, MOVES_ITEMS, list_goods},
        game::{Counts, Game, TEST_SEED, is_gain, sum},
        guide::Guide,
        step::{Step, Target, repeat},
        workers::Workers,
        writer::{PLAYERS, Writer, keywords, literal, quoted},
    },
};

/// The most different visits in a round.
const MOST_TRADES: usize = 6;

/// How many rounds of one length are tried that end with the same request.
const MOST_TRIES: usize = 4;

/// A round is played in this many spells, and each must pay. So a fair game of chance passes once in 65,000.
const SPELLS: usize = 16;
const STEPS_IN_A_SPELL: usize = 100;

/// After this many rounds in a row that change nothing, it has run dry.
const MOST_IDLE: usize = 12;

/// How many cases that took one way through a script are tried, to learn whether it can be taken again.
const MOST_SAMPLES: usize = 3;

struct Trade<'a> {
    case: &'a Case,
    /// It could not be repeated by itself, so each thing that it changes may be what stops it.
    is_gated: bool,
    /// It ends a round that has been found, so any other round through it would only say the same.
    is_reported: bool,
}

pub fn find(guide: &Guide, cases: &Cases, workers: &Workers) -> Vec<Finding> {
    let instant = cases.all().filter(|case| !case.is_last && case.visit.steps.iter().all(|step| step.waits() == 0));
    let mut trades: Vec<_> = instant.map(|case| Trade { case, is_gated: false, is_reported: false }).collect();
    trades.sort_by_key(|trade| trade.case.goods.values().map(|count| count.unsigned_abs()).max());
    drop_one_offs(guide, &mut trades, workers);
    let mut findings = Vec::new();
    for size in 1..=MOST_TRADES {
        let effects = effects(guide, &trades);
        let search = Search::new(&effects);
        let zone = |at: usize| match &trades[at].case.visit {
            visit if visit.target.is_none() => None,
            visit => {
                if let Step::Place(_, zone, _) = &visit.place {
                    Some(zone)
                } else {
                    None
                }
            }
        };
        let goes_with =
            |round: &Round, next| round.iter().all(|(at, _)| zone(*at).zip(zone(next)).is_none_or(|(a, b)| a == b));
        let mut by_request = BTreeMap::<_, Vec<Round>>::new();
        for (last, Trade { case, .. }) in trades.iter().enumerate() {
            let rounds = by_request.entry((&case.visit.target, &case.visit.request, &case.lines)).or_default();
            if rounds.len() < MOST_TRIES && !guide.allows(&case.lines, Kind::Loop) {
                rounds.extend(search.rounds(last, size, &goes_with).into_iter().take(2));
            }
        }
        // A round can be written to end with any of its trades. Of such twins, the shortest are tried first.
        let length = |round: &Round| round.iter().map(|(_, times)| times).sum::<i64>();
        let mut twins = BTreeMap::<BTreeSet<_>, Vec<Round>>::new();
        for round in by_request.into_values().flatten() {
            let cases = round.iter().map(|(at, _)| trades[*at].case);
            let key = cases.map(|case| (&case.visit.target, &case.visit.request, &case.lines)).collect();
            twins.entry(key).or_default().push(round);
        }
        let mut tries: Vec<_> = twins.into_values().collect();
        for rounds in &mut tries {
            rounds.sort_by_key(length);
            rounds.truncate(MOST_TRIES);
        }
        tries.sort_by_key(|rounds| length(&rounds[0]));
        let confirm = |round: &Round| {
            let visits = round.iter().map(|(at, times)| (trades[*at].case, *times as usize)).collect();
            Loop { guide, visits, player: PLAYERS[0].into() }.confirm(&cases.most_held)
        };
        let results = workers
            .map("Looping", &tries, |rounds| rounds.iter().find_map(|round| Some((round.clone(), confirm(round)?))));

        let mut reported = BTreeSet::new();
        for (rounds, result) in tries.iter().zip(results) {
            let last = trades[result.as_ref().map_or(&rounds[0], |(round, _)| round)[size - 1].0].case;
            let is_known = |round: &Round| round.iter().any(|(at, _)| reported.contains(&trades[*at].case.lines));
            match result.filter(|(round, _)| size == 1 || !is_known(round)) {
                Some((_, finding)) => {
                    findings.push(finding);
                    reported.insert(&last.lines);
                    let same = |trade: &&mut Trade| {
                        trade.case.lines == last.lines && trade.case.visit.target == last.visit.target
                    };
                    trades.iter_mut().filter(same).for_each(|trade| trade.is_reported = true);
                }
                None if size == 1 => {
                    let same = |trade: &&mut Trade| trade.case.lines == last.lines && is_gain(&trade.case.goods);
                    trades.iter_mut().filter(same).for_each(|trade| trade.is_gated = true);
                }
                None => {}
            }
        }
    }
    findings
}

/// An exchange that changes nothing else looks endless on paper. One that is not, such as buying a lot by its id,
/// would be tried in every round that it seems to pay for.
fn drop_one_offs(guide: &Guide, trades: &mut Vec<Trade>, workers: &Workers) {
    let way = |case: &Case| {
        let is_exchange = [1, -1].iter().all(|sign| case.goods.values().any(|count| count.signum() == *sign));
        (is_exchange && case.changed.is_empty() && case.target_goods.is_empty())
            .then(|| (case.visit.target.clone(), case.visit.request.clone(), case.lines.clone()))
    };
    let mut samples = BTreeMap::<_, Vec<&Case>>::new();
    for (way, case) in trades.iter().filter_map(|trade| Some((way(trade.case)?, trade.case))) {
        samples.entry(way).or_default().push(case);
    }
    let samples: Vec<_> = samples.into_iter().collect();
    let repeats = workers
        .map("Repeating", &samples, |(_, cases)| cases.iter().take(MOST_SAMPLES).any(|it| can_repeat(guide, it)));
    let one_offs: BTreeSet<_> = samples.into_iter().zip(repeats).filter(|(_, can)| !can).map(|(it, _)| it.0).collect();
    trades.retain(|trade| way(trade.case).is_none_or(|way| !one_offs.contains(&way)));
}

/// Whether it works twice in a few tries, for a player who is given its price each time.
fn can_repeat(guide: &Guide, case: &Case) -> bool {
    let player = std::slice::from_ref(&case.visit.player);
    let costs = case.goods.iter().filter(|(_, count)| **count < 0);
    let stake: Vec<_> =
        costs.map(|(item, count)| Step::Give(player[0].clone(), item.clone(), count.unsigned_abs())).collect();
    case.setups().iter().filter_map(|setup| Game::after(&guide.content, TEST_SEED, setup)).any(|mut game| {
        let works = |_: &_| {
            game.play_all(&stake);
            let before = game.goods(player);
            game.play_all(&case.visit.steps);
            game.goods(player) != before
        };
        (0..4).filter(works).nth(1).is_some()
    })
}

/// What each trade uses and supplies. One that is of no more use has no effect.
fn effects(guide: &Guide, trades: &[Trade]) -> Vec<Effect> {
    let mut effects: Vec<Effect> = trades.iter().map(|trade| effect(guide, trade)).collect();
    let supplied: BTreeSet<_> =
        effects.iter().flatten().filter(|(_, count)| **count > 0).map(|(what, _)| what.clone()).collect();
    let mut seen = BTreeSet::new();
    for (effect, trade) in effects.iter_mut().zip(trades) {
        // A value that nothing brings back, such as a log's, may well be no condition at all.
        let is_idle = |what: &Resource| {
            matches!(what, Resource::Other(name) if name.contains(" is ")) && !supplied.contains(what)
        };
        effect.retain(|what, _| trade.is_gated || !is_idle(what));
        let is_spent = trade.is_gated && effect.values().all(|count| *count > 0);
        if trade.is_reported || is_spent || !seen.insert((trade.case.visit.target.clone(), effect.clone())) {
            effect.clear();
        }
    }
    effects
}

fn effect(guide: &Guide, Trade { case, is_gated, .. }: &Trade) -> Effect {
    let mut effect: Effect = case.goods.iter().map(|(item, count)| (Resource::Item(item.clone()), *count)).collect();
    let mut add = |name: String, count: i64| *effect.entry(Resource::Other(name)).or_default() += count;
    case.target_goods.iter().for_each(|(item, count)| add(format!("{:?} has {item}", case.visit.target), *count));
    let is_rejoin = matches!(case.visit.steps[0], Step::Leave(_));
    for Changed { owner, template, property, old, new } in &case.changed {
        let name =
            if matches!(owner, Target::Player(_)) { property.to_string() } else { format!("{owner:?} {property}") };
        let Some(change) = new.as_i64().zip(old.as_i64()).map(|(new, old)| new.saturating_sub(old)) else {
            // Whatever else it does, a gain is first tried by itself.
            let is_needed = !is_rejoin && (*is_gated || !is_gain(&case.goods));
            add(format!("{name} is {old}"), -i64::from(is_needed));
            add(format!("{name} is {new}"), 1);
            continue;
        };
        let has_most = guide.template(template).is_some_and(|template| template.properties[property].max.is_some());
        add(format!("{name} spare"), if change < 0 { 1 } else { -i64::from(*is_gated || has_most) });
        add(name, if is_rejoin { 0 } else { change });
    }
    effect.retain(|_, count| *count != 0);
    effect
}

struct Loop<'a> {
    guide: &'a Guide,
    /// Each with how often it comes in a round.
    visits: Vec<(&'a Case, usize)>,
    player: Name,
}

impl Loop<'_> {
    fn own(&self, case: &Case, steps: &[Step]) -> Vec<Step> {
        steps.iter().map(|step| step.by(&case.visit.player, &self.player)).collect()
    }

    fn round(&self) -> Vec<Step> {
        self.visits.iter().flat_map(|(case, times)| repeat(&self.own(case, &case.visit.steps), *times)).collect()
    }

    /// Where each visit was made, and half way between the first and the last; with nothing, and with all it had.
    fn setups(&self, most_held: &Counts) -> Vec<Vec<Step>> {
        let mut stake = Counts::new();
        for (case, times) in &self.visits {
            let costs = case.goods.clone().into_iter().filter(|(_, count)| *count < 0).collect();
            stake = sum(&stake, &costs, -(*times as i64));
        }
        let give = |(item, count): (&Name, &i64)| {
            Some(Step::Give(self.player.clone(), item.clone(), *count.min(most_held.get(item)?) as u64))
        };
        let stake: Vec<_> = stake.iter().filter_map(give).collect();
        let mut setups = Vec::new();
        for way in 0..3 {
            setups.extend(self.visits.iter().rev().map(|(case, _)| self.own(case, &case.setups()[way])));
        }
        if let ([Step::Place(player, zone, one)], [Step::Place(_, _, other)]) =
            (&setups[0][..], &setups[self.visits.len() - 1][..])
        {
            let between = one.offset((other.x - one.x) / 2, (other.y - one.y) / 2);
            setups.push(vec![Step::Place(player.clone(), zone.clone(), between)]);
        }
        setups.dedup();
        setups.into_iter().map(|setup| [setup, stake.clone()].concat()).collect()
    }

    /// What each round gains, if every one of so many spells pays. A first round may be needed to get going.
    fn gains(&self, setup: &[Step], spells: usize) -> Option<Vec<Counts>> {
        let (round, player) = (self.round(), std::slice::from_ref(&self.player));
        let mut game =
            Game::after(&self.guide.content, TEST_SEED, &[setup, &[Step::Join(self.player.clone())], &round].concat())?;
        let (start, mut gains) = (game.goods(player), Vec::new());
        let mut goods = start.clone();
        for _ in 0..spells {
            let mut spell = Counts::new();
            for _ in 0..(STEPS_IN_A_SPELL / round.len()).max(2) {
                game.play_all(&round);
                let gain = sum(&game.goods(player), &goods, -1);
                // A full bag is no end, since what it holds can be put down.
                let over =
                    sum(&game.goods(player), &start, -1).into_iter().filter(|(item, count)| *count >= self.stack(item));
                for (item, count) in over {
                    let args = Map::from_iter([("item".into(), Value::from(&*item)), ("count".into(), count.into())]);
                    game.play(&Step::Request { player: self.player.clone(), target: None, name: "drop".into(), args });
                }
                (goods, spell) = (game.goods(player), sum(&spell, &gain, 1));
                gains.push(gain);
                if gains.rchunks_exact(MOST_IDLE).next().is_some_and(|last| last.iter().all(Counts::is_empty)) {
                    return None;
                }
            }
            is_gain(&spell).then_some(())?;
        }
        Some(gains)
    }

    fn stack(&self, item: &str) -> i64 {
        self.guide.world().items.get(item).map_or(1, |item| item.stack as i64)
    }

    fn confirm(&self, most_held: &Counts) -> Option<Finding> {
        let setup = self.setups(most_held).into_iter().find(|setup| self.gains(setup, 2).is_some())?;
        self.gains(&setup, SPELLS)?;
        let setup = shrink(setup, |setup| self.gains(setup, 2).is_some());
        let gains = self.gains(&setup, 2)?;
        let measured = if gains.iter().all(|gain| *gain == gains[0]) { 1 } else { gains.len() };
        let gain = gains[..measured].iter().fold(Counts::new(), |all, gain| sum(&all, gain, 1));
        let rounds = if measured == 1 { "Each round leaves".into() } else { format!("{measured} rounds left") };
        let message = format!(
            "A player can repeat this without end, and in no time: {}. {rounds} them {} richer.",
            self.visits.iter().map(|(case, times)| in_words(case, *times)).collect::<Vec<_>>().join(", then "),
            list_goods(&gain),
        );
        let (last, player) = (self.visits.last()?.0, &self.player);
        let items: BTreeSet<_> =
            self.visits.iter().flat_map(|(case, _)| case.goods.keys()).map(|item| quoted(item)).collect();
        let items = items.into_iter().collect::<Vec<_>>().join(", ");
        // Rounds come first that a mended world may still allow, as many as the bag has room for.
        let mut tests = [100, 20, 5, 1, 0]
            .into_iter()
            .filter(|first| first * self.round().len() <= 5 * STEPS_IN_A_SPELL)
            .map(|first| {
                let mut writer = Writer::new(self.guide);
                writer.steps(&[&setup[..], &[Step::Join(player.clone())]].concat());
                writer.repeat(&self.round(), first);
                writer.line(&format!("before = {{item: {player}.count(item) for item in [{items}]}}"));
                writer.repeat(&self.round(), measured);
                writer.line(&format!("gains = [{player}.count(item) - had for item, had in before.items()]"));
                writer.line("assert min(gains) < 0 or max(gains) == 0");
                writer.finish(&format!("{} is no endless gain", last.visit.label()), &message)
            });
        let test = tests.find(|test| fails_its_assert(self.guide, test))?;
        Some(Finding::new(Kind::Loop, self.guide.blame(&last.lines, &MOVES_ITEMS), message, test))
    }
}

fn in_words(case: &Case, times: usize) -> String {
    let words = case.visit.steps.iter().filter_map(|step| match step {
        Step::Request { name, args, .. } => {
            Some(format!("`{name}`{} on `{}`", keywords(args).replacen(", ", " with ", 1), case.visit.template))
        }
        Step::Answer(_, Some(value)) => Some(format!("answering {}", literal(value))),
        Step::Leave(_) => Some("leaving and joining".into()),
        _ => None,
    });
    words.chain((times > 1).then(|| format!("{times} times"))).collect::<Vec<_>>().join(" ")
}
