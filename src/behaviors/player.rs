//! A player's name, what they are doing, and their chat.

use serde::{Deserialize, Serialize};

use super::{
    chat::Allowance,
    events::{Died, Engage, Fighting, Interrupted, Quit, Release, Respawned, Tell, ToClient},
    movement::Move,
};
use crate::{
    entity::{Cx, Moved, Next, Request, State, Verdict},
    model::{Event, Id, Map, Name, Refusal, ServerMessage},
};

#[derive(Default, Serialize, Deserialize)]
pub struct Settings {
    /// Given when the character is made.
    name: String,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Player {
    doing: Doing,
    #[serde(default, skip_serializing_if = "Allowance::is_unused")]
    chat: Allowance,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Doing {
    #[default]
    Idle,
    Working {
        work: Name,
        /// `None` once it has let the player go.
        at: Option<Id>,
    },
    Fighting,
    Dead,
}

#[derive(Deserialize)]
struct Say {
    text: String,
}

impl Player {
    fn go(&self, doing: Doing) -> Next<Self> {
        Next::Go(Self { doing, chat: self.chat })
    }

    /// Pays for one line of chat, and gives it as others are to see it.
    pub fn spend_chat(&mut self, text: &str, cx: &Cx<Settings>) -> Result<String, Refusal> {
        cx.check_unmuted()?;
        self.chat.spend(text, cx.now())
    }

    fn engage(&mut self, engage: &Engage, at: Id, cx: &mut Cx<Settings>) -> Next<Self> {
        if cx.tile() != engage.from || self.doing == Doing::Dead || cx.is_called_off() {
            cx.send(at, Quit);
            return Next::Stay;
        }
        cx.with::<Move, _>(Move::halt);
        cx.face(engage.at);
        self.go(Doing::Working { work: engage.work.clone(), at: Some(at) })
    }
}

/// The speaker is named only if the player is sure to know of them.
fn known_or_own(speaker: Id, cx: &Cx<Settings>) -> Id {
    let in_view = cx.look(speaker).is_some_and(|seen| seen.tile().distance(cx.tile()) <= cx.definitions().view_radius);
    if in_view { speaker } else { cx.id() }
}

impl State for Player {
    const NAME: &'static str = "player";
    type Settings = Settings;

    fn needs(_: &Settings) -> Vec<&'static str> {
        vec!["move", "inventories"]
    }

    fn name<'a>(&'a self, _: &Settings) -> &'a str {
        match &self.doing {
            Doing::Idle => "idle",
            Doing::Working { work, .. } => work,
            Doing::Fighting => "fighting",
            Doing::Dead => "dead",
        }
    }

    fn exit(&mut self, cx: &mut Cx<Settings>) {
        if let Doing::Working { at: Some(at), .. } = self.doing {
            cx.send(at, Quit);
        }
    }

    fn hear(&mut self, event: &Event, cx: &mut Cx<Settings>) -> Next<Self> {
        if let Some(Tell { text, origin, speaker }) = event.get() {
            let id = known_or_own(speaker.unwrap_or(event.sender()), cx);
            cx.tell_owner(ServerMessage::Chat { id, text: text.clone(), origin: Box::new(origin.clone()) });
        }
        if let Some(ToClient(message)) = event.get() {
            let mut message = message.clone();
            if let ServerMessage::Sound { id, .. } = &mut message {
                *id = known_or_own(*id, cx);
            }
            cx.tell_owner(message);
        }
        if event.is::<Interrupted>() {
            cx.call_off();
        }
        if let Some(engage) = event.get() {
            return self.engage(engage, event.sender(), cx);
        }
        match (&mut self.doing, event.get()) {
            _ if event.is::<Died>() => self.go(Doing::Dead),
            (Doing::Dead, _) if event.is::<Respawned>() => self.go(Doing::Idle),
            (Doing::Idle | Doing::Working { .. }, Some(Fighting(true))) => self.go(Doing::Fighting),
            (Doing::Fighting, Some(Fighting(false))) => self.go(Doing::Idle),
            (Doing::Working { at, .. }, _) if event.is::<Release>() && Some(event.sender()) == *at => {
                // A `Quit` now could end the next work that it takes this player on for.
                *at = None;
                self.go(Doing::Idle)
            }
            (Doing::Working { .. }, _) if event.is::<Moved>() || event.is::<Interrupted>() => self.go(Doing::Idle),
            _ => Next::Stay,
        }
    }

    fn resume(&mut self, _: &mut Cx<Settings>) -> Next<Self> {
        if matches!(self.doing, Doing::Idle | Doing::Dead) { Next::Stay } else { self.go(Doing::Idle) }
    }

    fn validate(&self, request: &Request, _: &mut Cx<Settings>) -> Verdict {
        if request.is_action("say") { Verdict::Agree } else { Verdict::NotMine }
    }

    fn perform(&mut self, request: &Request, cx: &mut Cx<Settings>) -> Result<Next<Self>, Refusal> {
        let Say { text } = request.args()?;
        let text = self.spend_chat(&text, cx)?;
        cx.say(text);
        Ok(Next::Stay)
    }

    fn view(&self, settings: &Settings, entry: &mut Map) {
        entry.insert("name".into(), settings.name.clone().into());
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::sim::{Sim, fixture::*};

    #[test]
    fn chat_reaches_those_nearby_within_its_limits() {
        let mut sim = Sim::with("");
        let (ann, bob, cy) = (sim.join("ann", (5, 5)), sim.join("bob", (15, 5)), sim.join("cy", (90, 90)));
        let mut say = |text: &str| word(sim.act(ann, "say", json!({ "text": text })));
        assert_eq!([say(" "), say(&"é".repeat(281))], ["bad_request"; 2]);
        let answers: Vec<_> = (0..6).map(|_| say(&"é".repeat(280))).collect();
        assert_eq!(answers[4..], ["accepted", "rate_limited"]);
        sim.pass(1000);
        sim.act(ann, "say", json!({ "text": "<b>" })).unwrap();
        assert_eq!([ann, bob, cy].map(|hearer| sim.seen_by(hearer).heard("chat", ann).len()), [6, 6, 0]);
        assert_eq!(sim.seen_by(bob).state(ann)["player"], json!({ "name": "ann", "state": "idle" }));
    }

    #[test]
    fn the_allowance_of_chat_is_the_characters_however_they_come_and_go() {
        for absence in ABSENCES {
            let mut sim = Sim::with("");
            let ann = sim.join("ann", (5, 5));
            (0..5).for_each(|_| sim.act(ann, "say", json!({ "text": "hi" })).unwrap());
            absence(&mut sim, ann);
            assert_eq!(word(sim.act(ann, "say", json!({ "text": "hi" }))), "rate_limited");
        }
    }
}
