//! One run of a handler, from its start through its waits to its end.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    behavior::Scripted,
    kind::Script,
    message::Whereabouts,
    python::{Budget, Data, Function, Mode, Outcome, Paused, Raise},
    scene::{Power, Scene},
};
use crate::{
    entity::{self, Asker, Reply},
    model::{Id, Millis, Problem, Refusal, Ticket},
    space::Seen,
};

/// The longest word that a script may refuse with.
pub const MAX_WORD_BYTES: usize = 200;

pub type Cx<'a, 'e> = entity::Cx<'a, 'e, Arc<Script>>;

/// The arguments after `self`: by position, and by name.
pub type Given = (Vec<Data>, Vec<(String, Data)>);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Wait {
    /// With what the call then returns, which is a bool for a walk that went nowhere.
    Sleep(Millis, Option<bool>),
    Message(String, Option<Millis>),
    Walk(Ticket),
    Answer(Ticket),
    /// An exchange, first for the other side and then for the database.
    Exchange(Ticket),
}

impl Wait {
    pub fn deadline(&self) -> Option<Millis> {
        match self {
            Self::Sleep(until, _) => Some(*until),
            Self::Message(_, until) => *until,
            _ => None,
        }
    }
}

/// What a handler knows of an entity beyond what the board shows.
pub enum Known {
    Asker(Asker),
    Last(Seen),
    Elsewhere(Id, Whereabouts),
}

#[derive(Default, Serialize, Deserialize)]
pub struct Task {
    pub handler: String,
    /// It was interrupted during an exchange. It may learn how that went, and ends at its next other wait.
    pub doomed: bool,
    #[serde(skip)]
    pub known: Option<Box<Known>>,
    /// The answer that its request is still owed.
    #[serde(skip)]
    pub reply: Option<Box<Reply>>,
}

#[derive(Serialize, Deserialize)]
pub struct Sleeper {
    pub task: Task,
    pub wait: Wait,
    pub paused: Paused,
}

impl Sleeper {
    pub fn describe(&self) -> String {
        let what = match &self.wait {
            Wait::Sleep(..) => "sleeps".into(),
            Wait::Message(name, _) => format!("waits for `{name}`"),
            Wait::Walk(_) => "walks".into(),
            Wait::Answer(_) => "waits for a player's answer".into(),
            Wait::Exchange(_) => "waits for an exchange".into(),
        };
        format!("{} {what}", self.task.handler)
    }
}

/// Runs a function with `self` before the given arguments.
pub fn call(function: &Function, (mut positional, named): Given, scene: &mut Scene) -> Result<Outcome<Wait>, Problem> {
    let (module, cx) = (&scene.cx.settings().module, &*scene.cx);
    let properties = cx.properties().iter().map(|(name, property)| (&**name, &property.default));
    let settings = cx.behaviors().filter_map(|behavior| cx.raw_settings(behavior)).flatten();
    let holds = (properties.chain(settings.map(|(name, value)| (name.as_str(), value))))
        .any(|(name, value)| (value.is_array() || value.is_object()) && module.may_read(function, name));
    positional.insert(0, scene.me());
    module.call(function, (positional, named), if holds { Mode::Holding } else { Mode::Plain }, Budget::HANDLER, scene)
}

/// Reports the fault, and gives the refusal for it. The player is not told the details.
pub fn fail(fault: Problem, cx: &mut Cx) -> Refusal {
    cx.fault(fault.to_string());
    Refusal::word("script_error")
}

pub fn refusal(word: String) -> Result<Refusal, String> {
    match word.len() {
        1..=MAX_WORD_BYTES => Ok(Refusal::word(word)),
        _ => Err(format!("a refusal's word must have from 1 to {MAX_WORD_BYTES} bytes")),
    }
}

impl Scripted {
    /// Starts a handler. Gives how a request that it serves stands when it ends or first waits.
    pub fn begin(
        &mut self,
        function: &Function,
        given: Given,
        known: Option<Known>,
        cx: &mut Cx,
    ) -> Result<(), Refusal> {
        let mut task = Task { handler: function.name.clone(), known: known.map(Box::new), ..Task::default() };
        let power = if function.name == "on_stop" { Power::Last(self) } else { Power::Full(self) };
        let outcome = call(function, given, &mut Scene { cx, power, known: task.known.as_deref() });
        let serves = function.name.starts_with("perform_");
        if serves && matches!(outcome, Ok(Outcome::Waiting(Wait::Exchange(_), _))) {
            task.reply = cx.defer().map(Box::new);
        }
        self.conclude(task, outcome, serves, cx)
    }

    pub fn resume(&mut self, at: usize, result: Result<Data, Raise>, cx: &mut Cx) {
        let Sleeper { task, paused, .. } = self.sleepers.remove(at);
        let mut scene = Scene { cx, power: Power::Full(self), known: task.known.as_deref() };
        let outcome = paused.resume(result, Budget::HANDLER, &mut scene);
        let serves = task.reply.is_some();
        // Its request, if it still has one, is answered from the task.
        let _ = self.conclude(task, outcome, serves, cx);
    }

    fn conclude(
        &mut self,
        mut task: Task,
        outcome: Result<Outcome<Wait>, Problem>,
        serves: bool,
        cx: &mut Cx,
    ) -> Result<(), Refusal> {
        let exchanging = matches!(outcome, Ok(Outcome::Waiting(Wait::Exchange(_), _)));
        let reply = task.reply.take_if(|_| !exchanging);
        let standing = match outcome {
            Ok(Outcome::Done(Data::Text(word))) if serves => Err(refusal(word).unwrap_or_else(|why| {
                let module = &cx.settings().module;
                let line = module.functions.iter().find(|f| f.name == task.handler).map_or(1, |f| f.line);
                fail(Problem::new(&*module.file, line, why), cx)
            })),
            Ok(Outcome::Done(_)) => Ok(()),
            Ok(Outcome::Waiting(wait, paused)) => {
                if exchanging || !task.doomed {
                    self.sleepers.reserve_exact(usize::from(self.sleepers.is_empty()));
                    self.sleepers.push(Sleeper { task, wait, paused });
                }
                Ok(())
            }
            Err(fault) => Err(fail(fault, cx)),
        };
        if let Some(reply) = reply {
            cx.answer(*reply, standing.clone());
        }
        standing
    }

    /// Ends the waiting handlers that `chosen` picks.
    pub fn end(&mut self, chosen: impl Fn(&Task) -> bool, cx: &mut Cx) {
        self.sleepers.retain_mut(|Sleeper { task, wait, .. }| match wait {
            _ if !chosen(task) => true,
            Wait::Exchange(_) => {
                task.doomed = true;
                true
            }
            Wait::Walk(_) => {
                super::natives::halt(cx);
                false
            }
            _ => false,
        });
    }

    /// Resumes each handler that now waits for this, but none that begins to wait meanwhile.
    pub fn release(&mut self, wanted: impl Fn(&Wait) -> bool, result: impl Fn() -> Result<Data, Raise>, cx: &mut Cx) {
        // A wait that is over is marked by a deadline of 0, which no other can have.
        const OVER: Wait = Wait::Sleep(0, None);
        self.sleepers.iter_mut().filter(|sleeper| wanted(&sleeper.wait)).for_each(|sleeper| sleeper.wait = OVER);
        while let Some(at) = self.sleepers.iter().position(|sleeper| sleeper.wait == OVER) {
            self.resume(at, result(), cx);
        }
    }
}
