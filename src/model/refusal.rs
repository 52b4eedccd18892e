use std::{borrow::Cow, fmt};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Why something was not done: a stable word for programs, and a sentence for people.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Refusal {
    /// The word, such as `too_far`.
    pub reason: Cow<'static, str>,
    /// The sentence.
    pub message: Cow<'static, str>,
    /// A second word, where one reason has several causes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Cow<'static, str>>,
}

impl Refusal {
    /// A refusal with its own word and sentence.
    pub fn new(reason: impl Into<Cow<'static, str>>, message: impl Into<Cow<'static, str>>) -> Self {
        Self { reason: reason.into(), message: message.into(), detail: None }
    }

    pub(crate) fn with_detail(self, detail: &'static str) -> Self {
        Self { detail: Some(detail.into()), ..self }
    }

    /// A refusal by its word alone. The protocol's words get their usual sentence.
    pub fn word(reason: impl Into<Cow<'static, str>>) -> Self {
        let reason = reason.into();
        let message = match &*reason {
            "bad_request" => "That request makes no sense.".into(),
            "rate_limited" => "Too many requests; slow down.".into(),
            "no_such_target" => "That is not here.".into(),
            "unavailable" => "That cannot be done now.".into(),
            "unreachable" => "There is no way there.".into(),
            "too_far" => "That is too far away.".into(),
            "level_too_low" => "Your level is too low for that.".into(),
            "missing_tool" => "You need the right tool equipped.".into(),
            "missing_items" => "The items for that are missing.".into(),
            "inventory_full" => "There is no room in the bag.".into(),
            "not_allowed" => "That is not allowed.".into(),
            "cancelled" => "That was called off.".into(),
            "changed" => "Things have changed meanwhile.".into(),
            "gone" => "That is no longer there.".into(),
            "script_error" => "Something went wrong in the game's code.".into(),
            other => sentence_of(other).into(),
        };
        Self { reason, message, detail: None }
    }

    /// A `bad_request` that says what is wrong.
    pub fn bad_request(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new("bad_request", message)
    }
}

/// `door_locked` reads as "Door locked."
fn sentence_of(word: &str) -> String {
    let mut letters = word.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).chain(['.']).collect()
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Refusal {}
