//! What a bot asks of the kit's modules. A world that lacks one refuses its requests.

use serde_json::{json, value::RawValue};

use crate::model::{Tile, Value};

#[derive(Default)]
pub struct KitPlay {
    /// The player whom it saw last.
    acquaintance: String,
    /// A request that the last list led to.
    follow_up: Option<(&'static str, Value)>,
}

impl KitPlay {
    pub fn meet(&mut self, name: Option<&str>) {
        name.inspect(|name| (*name).clone_into(&mut self.acquaintance));
    }

    /// Picks one entry from a list of lots, letters or pieces.
    pub fn read_answer(&mut self, value: &RawValue) {
        let entries: Vec<Value> = serde_json::from_str(value.get()).unwrap_or_default();
        self.follow_up = fastrand::choice(&entries).and_then(|entry| match entry {
            _ if entry["price"].is_number() => Some(("market_buy", json!({ "id": entry["id"] }))),
            _ if entry["text"].is_string() => Some(("mail_take", json!({ "id": entry["id"] }))),
            _ => Some(("plot_build", json!({ "piece": entry["piece"].as_str()? }))),
        });
    }

    /// An action, with its arguments.
    pub fn next(&mut self, spare_item: &str, near: Tile) -> (&'static str, Value) {
        let to = &self.acquaintance;
        let choices = [
            ("party_invite", json!({ "to": to })),
            ("party_leave", json!({})),
            ("chat", json!({ "channel": "party", "text": "This way!" })),
            ("whisper", json!({ "to": to, "text": "Psst." })),
            ("friend_add", json!({ "to": to })),
            ("guild_create", json!({ "name": format!("Guild {}", fastrand::u8(..)) })),
            ("guild_invite", json!({ "to": to })),
            ("guild_leave", json!({})),
            ("mail_send", json!({ "to": to, "text": "For you.", "items": { spare_item: 1 } })),
            ("mail_list", json!({})),
            ("market_sell", json!({ "item": spare_item, "count": 1, "price": 1 })),
            ("market_list", json!({})),
            ("leaderboard", json!({})),
            ("plot", json!({})),
            ("plot_visit", json!({})),
            ("plot_remove", json!(near)),
            ("plot_leave", json!({})),
        ];
        self.follow_up.take().or_else(|| fastrand::choice(choices)).unwrap_or_default()
    }
}
