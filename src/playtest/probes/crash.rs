//! A crash keeps a handler's change to items and loses its change to a saved property, or the reverse.

use super::replay::{Scene, fails_its_assert, shrink};
use crate::{
    model::{Millis, Value},
    playtest::{
        case::{Case, Changed},
        finding::{Finding, Kind},
        game::{Counts, Game, TEST_SEED, sum},
        guide::Guide,
        step::{Step, Target},
        writer::{Writer, quoted},
    },
};

/// How many commits of one step a crash is tried after.
const MOST_COMMITS: usize = 4;

/// Time after the restart for a saved timer or an `on_start` to finish the job.
const RECOVERY: Millis = 60_000;

/// The player's goods, and the watched properties.
type State = (Counts, Vec<Value>);

struct Probe<'a> {
    scene: &'a Scene<'a>,
    watched: Vec<&'a Changed>,
}

/// The two halves of a visit that a crash parted.
struct Torn<'a> {
    changed: &'a Changed,
    goods: Counts,
    kept_goods: bool,
}

/// The case's changes to saved properties.
pub fn watched<'a>(guide: &Guide, case: &'a Case) -> Vec<&'a Changed> {
    let is_saved = |changed: &&Changed| {
        guide.template(&changed.template).is_some_and(|template| template.properties[&changed.property].save)
    };
    case.changed.iter().filter(is_saved).collect()
}

pub fn find(scene: &Scene) -> Option<Finding> {
    let probe = Probe { scene, watched: watched(scene.guide, scene.case) };
    let steps = &scene.case.visit.steps;
    if probe.watched.is_empty() || !matches!(steps[0], Step::Request { .. }) || scene.is_allowed(Kind::Crash) {
        return None;
    }
    let ends = probe.ends(&scene.setup)?;
    (0..steps.len()).find_map(|at| {
        // What a dialogue notes before its last question does not depend on the answer.
        let is_decided = !steps[at + 1..].iter().any(|step| matches!(step, Step::Answer(..)));
        let held = (1..=MOST_COMMITS).map(|commits| {
            vec![Step::Together([vec![steps[at].clone()], vec![Step::Save; commits], vec![Step::Crash]].concat())]
        });
        let mut crashes = [vec![steps[at].clone(), Step::Crash]].into_iter().chain(held);
        crashes.find_map(|crash| {
            let crash = [&steps[..at], &crash].concat();
            probe.torn(&scene.setup, &crash, &ends).filter(|torn| torn.kept_goods || is_decided)?;
            probe.confirm(&crash)
        })
    })
}

impl<'a> Probe<'a> {
    fn recovery(&self) -> [Step; 2] {
        let visit = &self.scene.case.visit;
        [Step::Join(visit.player.clone()), Step::Wait(RECOVERY + visit.steps.iter().map(Step::waits).sum::<Millis>())]
    }

    fn opening(&self, setup: &[Step]) -> Vec<Step> {
        [setup, &[Step::Join(self.scene.case.visit.player.clone()), Step::Save]].concat()
    }

    /// How things stand after steps that end in a crash, and a recovery.
    fn after(&self, setup: &[Step], steps: &[Step]) -> Option<(Game, State)> {
        let all = [&self.opening(setup), steps, &self.recovery()].concat();
        let game = Game::after(&self.scene.guide.content, TEST_SEED, &all)?;
        let state = self.read(&game)?;
        Some((game, state))
    }

    fn read(&self, game: &Game) -> Option<State> {
        let values = self.watched.iter().map(|changed| game.state(&changed.owner).remove(&*changed.property));
        Some((game.goods(std::slice::from_ref(&self.scene.case.visit.player)), values.collect::<Option<_>>()?))
    }

    /// With none of the visit, and with all of it. Both restart too, so that only the crash's timing differs.
    fn ends(&self, setup: &[Step]) -> Option<[State; 2]> {
        let whole = [&self.scene.case.visit.steps[..], &[Step::Save, Step::Crash]].concat();
        let ends = [self.after(setup, &[Step::Crash])?.1, self.after(setup, &whole)?.1];
        (ends[0].0 != ends[1].0 && ends[0].1 != ends[1].1).then_some(ends)
    }

    fn torn(&self, setup: &[Step], crash: &[Step], [none, all]: &[State; 2]) -> Option<Torn<'a>> {
        let (mut game, (goods, values)) = self.after(setup, crash)?;
        let kept_goods = goods != none.0;
        let is_parted = |at: &usize| none.1[*at] != all.1[*at] && (values[*at] != none.1[*at]) != kept_goods;
        let changed = self.watched[(0..values.len()).find(is_parted)?];
        // No harm is done if asking again ends just as asking once would have.
        game.play_all(&self.scene.case.visit.steps);
        (self.read(&game).as_ref() != Some(all)).then(|| Torn { changed, goods: sum(&all.0, &none.0, -1), kept_goods })
    }

    fn confirm(&self, crash: &[Step]) -> Option<Finding> {
        let Scene { guide, case, lines, setup } = self.scene;
        let torn = |setup: &[Step]| self.torn(setup, crash, &self.ends(setup)?);
        let setup = shrink(setup.clone(), |setup| torn(setup).is_some());
        let Torn { changed: Changed { owner, template, property, .. }, goods, kept_goods } = torn(&setup)?;
        let (visit, whose) = (&case.visit, if matches!(owner, Target::Player(_)) { "the player's" } else { "its" });
        let items = goods.keys().map(|item| format!("`{item}`")).collect::<Vec<_>>().join(" and ");
        let mut halves = [format!("the player's {items}"), format!("{whose} saved `{property}`")];
        halves.rotate_left(usize::from(!kept_goods));
        let message = format!(
            "A crash during `{}` on `{}` can keep the change to {}, and lose the change to {}. Make both in one commit.",
            visit.request, visit.template, halves[0], halves[1],
        );
        let mut writer = Writer::new(guide);
        let counts = goods.keys().map(|item| format!("{}.count({})", visit.player, quoted(item))).collect::<Vec<_>>();
        let (counts, value) = (format!("[{}]", counts.join(", ")), format!("{}.{property}", writer.name(owner)));
        writer.steps(&self.opening(&setup));
        writer.line(&format!("before = {counts}, {value}"));
        writer.steps(&[crash, &self.recovery()].concat());
        writer.line(&format!("kept = {counts} != before[0], {value} != before[1]"));
        writer.line("assert kept[0] == kept[1]");
        let test =
            writer.finish(&format!("{} and {template} {property} survive a crash together", visit.request), &message);
        let writes = [" +=", " -=", " =", "\":", ""].map(|after| format!("{property}{after}"));
        let place = guide.blame(lines, &writes.each_ref().map(String::as_str));
        fails_its_assert(guide, &test).then(|| Finding::new(Kind::Crash, place, message, test))
    }
}
