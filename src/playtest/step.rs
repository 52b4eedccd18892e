//! What can be done to a world. Each step is also a line of a test, and any list of them can be played.

use crate::model::{Id, Map, Millis, Name, Tile, Value};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    /// One that is there when the world starts, and so has the same id in every replay.
    Placed(Id, Name),
    /// The one of a template that is nearest to the player.
    Nearest(Name),
    Player(Name),
}

/// How far [`Target::Nearest`] looks.
pub const NEAR: u32 = 128;

/// A player who is not in the world joins it first.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Join(Name),
    Leave(Name),
    /// An action, or with a target an interaction.
    Request {
        player: Name,
        target: Option<Target>,
        name: Name,
        args: Map,
    },
    /// Answers the oldest open question, if there is one. `None` declines.
    Answer(Name, Option<Value>),
    Wait(Millis),
    Together(Vec<Step>),
    Save,
    Crash,
    // No client can do these. They stand for the play that brought a bot to where it was.
    Place(Name, Name, Tile),
    Give(Name, Name, u64),
    Set(Target, Name, Value),
}

impl Step {
    /// The same, done by another player.
    pub fn by(&self, from: &Name, to: &Name) -> Self {
        let mut step = self.clone();
        let swap = |player: &mut Name| match player {
            _ if player == from => *player = to.clone(),
            _ if player == to => *player = from.clone(),
            _ => {}
        };
        match &mut step {
            Self::Request { player, target: Some(Target::Player(other)), .. } => {
                [player, other].into_iter().for_each(swap)
            }
            Self::Join(player)
            | Self::Leave(player)
            | Self::Request { player, .. }
            | Self::Answer(player, _)
            | Self::Place(player, ..)
            | Self::Give(player, ..)
            | Self::Set(Target::Player(player), ..) => swap(player),
            Self::Together(steps) => *steps = steps.iter().map(|step| step.by(from, to)).collect(),
            Self::Wait(_) | Self::Save | Self::Crash | Self::Set(..) => {}
        }
        step
    }

    /// The players who must be in the world for it.
    pub fn needs(&self) -> Vec<&Name> {
        match self {
            Self::Request { player, target: Some(Target::Player(other)), .. } => vec![player, other],
            Self::Join(player)
            | Self::Request { player, .. }
            | Self::Answer(player, _)
            | Self::Place(player, ..)
            | Self::Give(player, ..)
            | Self::Set(Target::Player(player), ..) => vec![player],
            _ => Vec::new(),
        }
    }

    pub fn waits(&self) -> Millis {
        match self {
            Self::Wait(ms) => *ms,
            Self::Together(steps) => steps.iter().map(Self::waits).sum(),
            _ => 0,
        }
    }
}

pub fn repeat(steps: &[Step], times: usize) -> Vec<Step> {
    steps.iter().cycle().take(steps.len() * times).cloned().collect()
}
