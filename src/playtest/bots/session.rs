//! A few bots in one world, each woken in turn to take its next steps.

use std::mem;

use serde_json::json;

use super::{
    arguments::Filler,
    bot::{Bot, Doing, Interest, Open, Plan, REJOIN},
    choosing::{Chooser, offers, target_of},
    panels::buttons,
    recorder::Recorder,
};
use crate::{
    model::{Id, Map, Millis, Name, Refusal, ServerMessage, Tile, Value, map_of},
    playtest::{
        case::{Case, Cases, Visit},
        economy::{Economy, SAMPLES},
        flows,
        game::{Counts, goods_in, sum},
        guide::Guide,
        step::{Step, Target},
        writer::PLAYERS,
    },
};

const NEWCOMER_VISITS: u32 = 25;

/// How often a newcomer repeats one request, to come to the end of a stock, a list or a count.
const MOST_REPEATS: u32 = 70;

/// A bot gives up on work, a fight or a handler that goes on for longer.
const LONGEST_VISIT: Millis = 30_000;
const MOST_STEPS_IN_A_VISIT: usize = 60;

/// The pause between visits grows to this while nothing is new and no work pays.
const LONGEST_PAUSE: Millis = 20_000;

const CRASH_EVERY: Millis = 25 * 60_000;

pub struct Session<'a> {
    guide: &'a Guide,
    recorder: Recorder<'a>,
    chooser: Chooser,
    /// All but the one that is awake.
    bots: Vec<Bot>,
    newcomers: u32,
    /// Visits since any showed something new.
    dull: u64,
}

impl<'a> Session<'a> {
    pub fn play(guide: &'a Guide, bots: usize, length: Millis, seed: u64) -> Result<(Cases, Economy), Refusal> {
        let bots = (0..bots).map(|at| Bot::new(PLAYERS[at].into(), at == 1, 0)).collect();
        let (recorder, chooser) = (Recorder::start(guide)?, Chooser::new(seed));
        let mut session = Self { guide, recorder, chooser, bots, newcomers: 1, dull: 0 };
        let (mut samples, mut crashes) = (0, 1);
        while let Some(at) = (0..session.bots.len()).min_by_key(|at| session.bots[*at].due) {
            let due = session.bots[at].due.min(length);
            if let Some(ms) = due.checked_sub(session.recorder.now()).filter(|ms| *ms > 0) {
                session.recorder.play(Step::Wait(ms));
            }
            if due >= crashes * CRASH_EVERY && due < length {
                session.crash();
                crashes += 1;
            }
            let mut bot = session.bots.remove(at);
            session.wake(&mut bot);
            session.bots.push(bot);
            let suspects = session.bots.iter().rev().filter_map(|bot| match &bot.doing {
                Doing::Visiting(open) => Some(&open.case),
                _ => bot.last.as_ref(),
            });
            session.recorder.explain_faults(suspects);

            let (economy, residents) =
                (&mut session.recorder.economy, session.bots.iter_mut().filter(|bot| !bot.is_newcomer));
            let sampled = samples..(due * SAMPLES as Millis / length) as usize + 1;
            for bot in residents {
                sampled.clone().filter(|at| *at > 0).for_each(|at| economy.sample(at, &bot.goods));
            }
            samples = sampled.end;
            if due == length {
                break;
            }
        }
        let Recorder { cases, mut economy, starting_goods, mut game, began, .. } = session.recorder;
        flows::measure(&mut game, began, &mut economy)?;
        economy.sample(0, &starting_goods);
        Ok((cases, economy))
    }

    /// Scripts must also start from whatever a crash leaves.
    fn crash(&mut self) {
        self.recorder.play(Step::Crash);
        for bot in &mut self.bots {
            (bot.doing, bot.next) = (Doing::Nothing, Vec::new());
        }
    }

    fn wake(&mut self, bot: &mut Bot) {
        let now = self.recorder.now();
        bot.due = now + 1000;
        if bot.is_newcomer
            && bot.visits >= NEWCOMER_VISITS
            && bot.next.is_empty()
            && matches!(bot.doing, Doing::Nothing)
        {
            self.recorder.play(Step::Leave(bot.name.clone()));
            self.newcomers += 1;
            *bot = Bot { due: bot.due, ..Bot::new(format!("{}{}", PLAYERS[1], self.newcomers).into(), true, now) };
        }
        let Some(id) = self.join(bot) else { return };
        match mem::replace(&mut bot.doing, Doing::Nothing) {
            Doing::Visiting(open) => self.go_on(bot, *open),
            Doing::Walking { plan, zone, goal, last } => match self.place(id) {
                Some((same, here)) if same == zone && here != goal && here != last => {
                    bot.due = now + (Millis::from(here.distance(goal)) * 200).max(1000);
                    bot.doing = Doing::Walking { plan, zone, goal, last: here };
                }
                Some((same, _)) if same == zone => self.begin(bot, id, plan),
                _ => self.chooser.learn(&plan.interest, false, false),
            },
            Doing::Nothing => {
                let picture = self.recorder.game.sim.seen_by(id);
                let plan =
                    bot.next.pop().or_else(|| self.chooser.plan(self.guide, &self.recorder.game, bot, id, &picture));
                drop(picture);
                plan.into_iter().for_each(|plan| self.set_out(bot, id, plan));
            }
        }
    }

    fn join(&mut self, bot: &mut Bot) -> Option<Id> {
        if self.recorder.game.joined(&bot.name).is_none() {
            self.recorder.play(Step::Join(bot.name.clone()));
            if bot.visits == 0 {
                bot.goods = goods_in(&self.seen(bot, None));
                self.recorder.starting_goods.clone_from(&bot.goods);
            }
        }
        self.recorder.game.joined(&bot.name)
    }

    /// The `state` of an entity, or of the bot itself, as its client has it.
    fn seen(&self, bot: &Bot, other: Option<Id>) -> Map {
        let Some(id) = self.recorder.game.joined(&bot.name) else { return Map::new() };
        let picture = self.recorder.game.sim.seen_by(id);
        picture.entities.get(&other.unwrap_or(id)).map(|seen| seen.state.clone()).unwrap_or_default()
    }

    fn place(&self, id: Id) -> Option<(Name, Tile)> {
        let picture = self.recorder.game.sim.seen_by(id);
        Some((picture.zone.clone()?, picture.entities.get(&id)?.tile))
    }

    fn outcome(&self, bot: &Bot, request: Option<u64>) -> Option<Result<(), Refusal>> {
        self.recorder.game.sim.answer_to(self.recorder.game.joined(&bot.name)?, request?)
    }

    /// Walks to the plan's place, unless it is there, cannot get there, or cares to try from afar.
    fn set_out(&mut self, bot: &mut Bot, id: Id, plan: Plan) {
        bot.tried.insert(plan.interest.clone());
        let (Some(there), Some((zone, here))) = (plan.tile, self.place(id)) else { return self.begin(bot, id, plan) };
        let is_stepped_on = plan.target.is_none() || self.guide.is_stepped_on(&plan.template);
        let mut sides = [(0, 1), (-1, 0), (1, 0), (0, -1)].map(|(dx, dy)| there.offset(dx, dy));
        sides.sort_by_key(|side| side.x.abs_diff(here.x) + side.y.abs_diff(here.y));
        let terrain = self.guide.content.zones.get(map_of(&zone)).map(|zone| &zone.terrain);
        let sides =
            sides.into_iter().filter(|side| terrain.is_none_or(|terrain| terrain.in_reach(*side, there, |_| false)));
        let from_afar = !is_stepped_on && self.chooser.chance.u8(..10) == 0;
        for goal in
            is_stepped_on.then_some(there).into_iter().chain(sides).take_while(|goal| *goal != here && !from_afar)
        {
            let args = Map::from_iter([("x".into(), goal.x.into()), ("y".into(), goal.y.into())]);
            self.recorder.play(Step::Request { player: bot.name.clone(), target: None, name: "walk".into(), args });
            if self.outcome(bot, self.recorder.game.last_request) == Some(Ok(())) {
                bot.due = self.recorder.now() + Millis::from(here.distance(goal) + 2) * 250;
                bot.doing = Doing::Walking { plan, zone, goal, last: here };
                return;
            }
        }
        self.begin(bot, id, plan);
    }

    /// Has a bot's arguments filled in, for a request to an entity with this `state`.
    fn fill<T>(&mut self, bot: &Bot, target: &Map, fill: impl FnOnce(&mut Filler) -> T) -> T {
        let (own, others) = (self.seen(bot, None), self.bots.iter().map(|bot| bot.name.clone()).collect::<Vec<_>>());
        fill(&mut Filler {
            guide: self.guide,
            bot,
            others: &others,
            own: &own,
            target,
            chance: &mut self.chooser.chance,
        })
    }

    /// Sends the plan's request.
    fn begin(&mut self, bot: &mut Bot, id: Id, plan: Plan) {
        // Such as another bot's offer of a trade, which must not be taken for a part of this visit.
        for _ in 0..MOST_STEPS_IN_A_VISIT {
            let Some(step) = self.answer(bot, "unasked") else { break };
            self.recorder.play(step);
        }
        self.count_goods(bot);
        let found = plan.target.as_ref().map(|target| self.recorder.game.find(target, &bot.name));
        let shown = if found == Some(None) { Map::new() } else { self.seen(bot, found.flatten()) };
        let request =
            plan.request.clone().or_else(|| self.chooser.request(&offers(&shown)).filter(|_| found.is_some()));
        let (Some(request), Some((zone, tile))) = (request, self.place(id)) else {
            self.dull += 1;
            return self.chooser.learn(&plan.interest, false, false);
        };
        self.recorder.economy.reached_zones.insert(map_of(&zone).into());
        let args = plan
            .args
            .clone()
            .unwrap_or_else(|| self.fill(bot, &shown, |filler| filler.request(&plan.template, &request)));

        let (player, target) = (bot.name.clone(), plan.target.clone());
        let mut before = vec![(Target::Player(player.clone()), self.guide.world().player.clone())];
        before.extend(
            target.clone().filter(|one| matches!(one, Target::Placed(..))).map(|one| (one, plan.template.clone())),
        );
        let before: Vec<_> = before
            .into_iter()
            .map(|(owner, template)| (owner.clone(), template, self.recorder.game.state(&owner)))
            .collect();
        let mut case = Case {
            earlier: self.recorder.earlier.get(&target).cloned().unwrap_or_default(),
            visit: Visit {
                place: Step::Place(player.clone(), zone, tile),
                player: player.clone(),
                target: target.clone(),
                template: plan.template.clone(),
                request: request.clone(),
                steps: Vec::new(),
            },
            belongings: Vec::new(),
            surroundings: Vec::new(),
            lines: Vec::new(),
            goods: Default::default(),
            target_goods: Default::default(),
            changed: Vec::new(),
            is_last: false,
        };
        self.recorder.describe(&mut case, &before);

        // What can be done only once is first done honestly, so that the probes get a case of it.
        let is_first = self.recorder.is_new(format!("sent {target:?} {request}"));
        let may_cheat = !is_first && plan.again.is_none() && self.guide.handler(&plan.template, &request).is_some();
        let cheat = if may_cheat { self.chooser.chance.u8(..24) } else { u8::MAX };
        let send = Step::Request { player: player.clone(), target, name: request.clone(), args };
        let steps = match cheat {
            _ if &*request == REJOIN => vec![Step::Leave(player.clone()), Step::Join(player)],
            0 => vec![Step::Together(vec![send; self.chooser.chance.usize(2..=5)])],
            1 => vec![Step::Together(vec![send, Step::Leave(player)]), Step::Wait(5000)],
            2 => vec![send, Step::Leave(player), Step::Wait(5000)],
            _ => vec![send],
        };
        let began = self.recorder.now();
        let mut open = Open { plan, case, before, began, request: None, cheated: cheat <= 2, was_new: false };
        self.recorder.game.last_request = None;
        steps.into_iter().for_each(|step| self.take(&mut open, step));
        open.request = self.recorder.game.last_request;
        self.go_on(bot, open);
    }

    fn take(&mut self, open: &mut Open, step: Step) {
        let is_own = !matches!(step, Step::Wait(_));
        open.case.visit.steps.push(step.clone());
        let (mut lines, is_new) = self.recorder.play(step);
        lines.retain(|line| is_own && !open.case.lines.contains(line));
        open.case.lines.append(&mut lines);
        open.was_new |= is_new;
    }

    fn answer(&mut self, bot: &mut Bot, activity: &str) -> Option<Step> {
        let id = self.recorder.game.joined(&bot.name)?;
        let question = self.recorder.game.sim.seen_by(id).questions.first()?.args.clone();
        Some(Step::Answer(bot.name.clone(), self.chooser.answer(activity, &question)))
    }

    /// Answers what is asked, and waits while the visit is under way.
    fn go_on(&mut self, bot: &mut Bot, mut open: Open) {
        let steps = &mut open.case.visit.steps;
        let waited = self.recorder.now() - open.began - steps.iter().map(Step::waits).sum::<Millis>();
        match steps.last_mut() {
            Some(Step::Wait(ms)) => *ms += waited,
            _ => steps.extend((waited > 0).then_some(Step::Wait(waited))),
        }
        let is_answer = |step: &&Step| matches!(step, Step::Answer(..));
        while open.case.visit.steps.len() < MOST_STEPS_IN_A_VISIT
            && let Some(chosen) = self.answer(bot, &open.case.visit.label())
        {
            let given = open.case.visit.steps.iter().filter(is_answer).count();
            let same =
                open.plan.again.as_ref().and_then(|(case, _)| case.visit.steps.iter().filter(is_answer).nth(given));
            let step = same.cloned().unwrap_or(chosen);
            self.take(&mut open, step);
        }
        if self.recorder.now() < open.began + LONGEST_VISIT && self.is_under_way(bot, &open) {
            bot.due = self.recorder.now() + 1000;
            bot.doing = Doing::Visiting(Box::new(open));
        } else {
            self.end(bot, open);
        }
    }

    fn is_under_way(&self, bot: &Bot, open: &Open) -> bool {
        let (game, Visit { target, request, .. }) = (&self.recorder.game, &open.case.visit);
        let Some(id) = game.joined(&bot.name) else { return false };
        let is_sleeping = || {
            let asked = target.as_ref().map_or(Some(id), |target| game.find(target, &bot.name));
            let waits =
                asked.and_then(|asked| game.sim.inspect(asked).ok()).map(|found| found.waiting).unwrap_or_default();
            waits.iter().any(|wait| wait.what.starts_with(&format!("perform_{request} ")))
        };
        match self.outcome(bot, open.request) {
            None => open.request.is_some(),
            Some(Err(_)) => false,
            Some(Ok(())) => {
                self.seen(bot, None).get("player").is_some_and(|player| player["state"] != "idle")
                    || !open.case.lines.is_empty() && is_sleeping()
            }
        }
    }

    /// Gives what the bot has gained or lost since it last looked.
    fn count_goods(&mut self, bot: &mut Bot) -> Counts {
        let state = self.seen(bot, None);
        let goods = if state.is_empty() { bot.goods.clone() } else { goods_in(&state) };
        let change = sum(&goods, &bot.goods, -1);
        if goods.keys().any(|item| !bot.goods.contains_key(item)) {
            bot.tried.clear();
        }
        self.recorder.economy.reached_items.extend(goods.keys().cloned());
        self.recorder.cases.note_held(&goods);
        bot.goods = goods;
        change
    }

    fn end(&mut self, bot: &mut Bot, Open { plan, mut case, before, began, request, cheated, was_new }: Open) {
        let (now, label) = (self.recorder.now(), case.visit.label());
        let word = self.outcome(bot, request).and_then(Result::err).map(|refusal| refusal.reason);
        case.goods = self.count_goods(bot);
        self.recorder.compare(&mut case, &before);
        self.recorder.economy.progress(self.guide, &self.recorder.game.state(&before[0].0), now - bot.born);
        if case.changed.iter().any(|changed| changed.owner == before[0].0 && !changed.new.is_number()) {
            bot.tried.clear();
        }
        let gained: Vec<_> = case.goods.iter().filter(|(_, count)| **count > 0).map(|(item, _)| item).collect();
        let was_new = self.recorder.is_new(format!("{label} {word:?} {gained:?}")) | was_new;
        let paid = !gained.is_empty() && now > began;
        self.chooser.learn(&plan.interest, was_new, paid);
        self.dull = if was_new { 0 } else { self.dull + u64::from(plan.again.is_none()) };
        bot.visits += u32::from(plan.again.is_none());
        bot.due = now + if paid { 300 } else { (300 + 20 * self.dull).min(LONGEST_PAUSE) };
        self.read_messages(bot, &plan.interest);

        let is_scripted = !case.lines.is_empty() || &*case.visit.request == REJOIN;
        let did_something = !case.goods.is_empty() || !case.changed.is_empty();
        if word.is_none() || did_something {
            self.recorder.remember(&case);
        }
        if is_scripted && !cheated {
            if did_something {
                self.recorder.cases.add(case.clone());
            }
            self.plan_repeat(bot, plan, &case, word.is_none() && now == began);
        }
        bot.last = Some(case);
    }

    /// A newcomer does what works again and again, until it does not.
    fn plan_repeat(&mut self, bot: &mut Bot, mut plan: Plan, case: &Case, worked_at_once: bool) {
        let left = match plan.again.take() {
            Some((last, _)) if last.kind() != case.kind() => {
                return last.goods.values().any(|count| *count > 0).then_some(*last).into_iter().for_each(|last| {
                    self.recorder.cases.add(Case { is_last: true, ..last });
                });
            }
            Some((_, left)) => left - 1,
            None if !bot.is_newcomer || !worked_at_once => 0,
            None if self.recorder.is_new(format!("again {} {:?}", case.visit.label(), case.lines)) => MOST_REPEATS,
            None => MOST_REPEATS * u32::from(self.chooser.chance.u8(..200) == 0),
        };
        if let (1.., Some(Step::Request { name, args, .. })) = (left, case.visit.steps.first()) {
            let again = Some((Box::new(case.clone()), left));
            bot.next.push(Plan { tile: None, request: Some(name.clone()), args: Some(args.clone()), again, ..plan });
            bot.due = self.recorder.now();
            // It may have spent all that it had.
            bot.visits += u32::from(case.goods.values().any(|count| *count < 0));
        }
    }

    /// Learns values from answers and panels, and most often goes on to press one of a panel's buttons.
    fn read_messages(&mut self, bot: &mut Bot, interest: &Interest) {
        let Some(id) = self.recorder.game.joined(&bot.name) else { return };
        let is_for_it =
            |message: &ServerMessage| message.about().is_none() && !matches!(message, ServerMessage::Content(_));
        let messages: Vec<Value> = self
            .recorder
            .game
            .sim
            .take_messages(id)
            .into_iter()
            .filter(is_for_it)
            .map(|message| json!(message))
            .collect();
        messages.iter().filter_map(|message| message.get("value")).for_each(|value| bot.hear("", value));
        let Some(panel) = messages.iter().rfind(|message| message["type"] == "panel") else { return };
        let from = panel["from"].as_str().and_then(|from| from.parse().ok()).unwrap_or(id);
        let Some(template) = self.recorder.game.sim.seen_by(id).entities.get(&from).map(|seen| seen.template.clone())
        else {
            return;
        };
        let buttons = buttons(&panel["body"]);
        buttons.iter().for_each(|button| bot.hear("", &button.args.clone().into()));
        let Some(mut button) =
            self.chooser.chance.choice(buttons).filter(|_| self.chooser.chance.u8(..5) > 0 && bot.next.is_empty())
        else {
            return;
        };
        for (name, input) in button.inputs {
            let value = match (input["options"].as_array(), input.get("value").filter(|_| self.chooser.chance.bool())) {
                (Some(options), _) => self.chooser.chance.choice(options).cloned().unwrap_or_default(),
                (None, Some(value)) => value.clone(),
                (None, None) => self.fill(bot, &Map::new(), |filler| {
                    filler.ordinary(name, input["type"].as_str().or(Some("str")), &[])
                }),
            };
            button.args.insert(name.into(), value);
        }
        let target = (from != id).then(|| target_of(from, &template, self.guide, &self.recorder.game));
        // Now and then the handler's own parameters are filled, with their odd values.
        let args = Some(button.args).filter(|_| self.chooser.chance.u8(..5) > 0);
        let request = Some(button.request.into());
        bot.next.push(Plan { interest: interest.clone(), target, template, tile: None, request, args, again: None });
    }
}
