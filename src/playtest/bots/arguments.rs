//! Fills a request's arguments: mostly as a player would, and now and then as no honest client does.

use fastrand::Rng;
use serde_json::json;

use super::bot::Bot;
use crate::{
    model::{MAX_COUNT, Map, Name, Value},
    playtest::{game::goods_in, guide::Guide},
};

pub struct Filler<'a> {
    pub guide: &'a Guide,
    pub bot: &'a Bot,
    /// The other bots in its world.
    pub others: &'a [Name],
    /// The `state` of the bot and of its target, as the bot's client has them.
    pub own: &'a Map,
    pub target: &'a Map,
    pub chance: &'a mut Rng,
}

/// A value of any type, such as an answer that was not among the choices.
pub fn anything(chance: &mut Rng) -> Value {
    let all = [
        json!(null),
        json!(true),
        json!(-1),
        json!(0.5),
        json!(""),
        json!("?"),
        json!([]),
        json!([[1]]),
        json!({"a": 1}),
    ];
    all[chance.usize(..all.len())].clone()
}

impl Filler<'_> {
    pub fn request(&mut self, template: &str, request: &str) -> Map {
        let Some((script, function)) = self.guide.handler(template, request) else {
            return self.native(template, request).as_object().cloned().unwrap_or_default();
        };
        let parameters: Vec<_> = function.signature.named_after(2).collect();
        // One odd value at a time, so that it gets past the checks of the others.
        let odd = self.chance.usize(..3 * parameters.len().max(1));
        let mut args = Map::new();
        for (at, (name, annotation, required)) in parameters.into_iter().enumerate() {
            if at == odd {
                args.insert(name.into(), self.edge(annotation));
            } else if required || self.chance.bool() {
                args.insert(name.into(), self.ordinary(name, annotation, &self.guide.strings[script]));
            }
        }
        args
    }

    fn native(&mut self, template: &str, request: &str) -> Value {
        let stock = goods_in(self.target);
        match request {
            "take" if stock.is_empty() => Value::Null,
            "take" => json!({ "item": self.chance.choice(stock.keys()), "count": self.chance.i64(1..=3) }),
            "give" | "drop" => json!({ "item": self.item(), "count": 1 }),
            "equip" | "unequip" | "use" => json!({ "item": self.carried(request) }),
            "trade" => {
                json!({ "give": self.goods(), "want": if self.chance.bool() { json!({}) } else { self.goods() } })
            }
            "craft" => json!({ "recipe": self.recipe(template) }),
            "say" => json!({ "text": "Hello" }),
            _ => Value::Null,
        }
    }

    /// An item to equip, unequip or use: one that it makes sense for, if there is one.
    fn carried(&mut self, request: &str) -> Value {
        let described = |item: &Name| &self.guide.content.client.items[&**item];
        let keys: &[&str] = if request == "use" { &["usable"] } else { &["tool", "slot"] };
        let suits =
            |item: &&Name| keys.iter().any(|key| !matches!(described(item)[key], Value::Null | Value::Bool(false)));
        let suited: Vec<_> = self.bot.goods.keys().filter(suits).collect();
        self.chance.choice(suited).map_or_else(|| self.item(), |item| json!(item))
    }

    /// One that it has the ingredients for, if there is one.
    fn recipe(&mut self, template: &str) -> Value {
        let mut behaviors = self.guide.template(template).into_iter().flat_map(|template| &template.behaviors);
        let listed = behaviors.find_map(|(_, settings)| settings.get("recipes")?.as_array());
        let mut recipes: Vec<_> = self.guide.world().recipes.iter().collect();
        recipes.retain(|(name, _)| listed.is_none_or(|listed| listed.iter().any(|one| one == &***name)));
        self.chance.shuffle(&mut recipes);
        let has = |(item, count): (&Name, &u64)| self.bot.goods.get(item).is_some_and(|held| *held as u64 >= *count);
        let best = recipes.iter().find(|(_, recipe)| recipe.needs.iter().all(has)).or(recipes.first());
        json!(best.map(|(name, _)| name))
    }

    /// Usually one that it has, and a unique one now and then by its id.
    fn item(&mut self) -> Value {
        let bag = self.own.get("inventories").and_then(|all| all["bag"].as_array()).filter(|_| self.chance.u8(..3) > 0);
        match bag.and_then(|bag| self.chance.choice(bag)) {
            Some(stack) => stack.get("id").filter(|_| self.chance.bool()).unwrap_or(&stack["item"]).clone(),
            None => json!(self.chance.choice(self.guide.world().items.keys())),
        }
    }

    fn goods(&mut self) -> Value {
        json!({ self.item().as_str().unwrap_or_default(): self.chance.i64(1..=2) })
    }

    /// Guessed from the parameter's name and type, the script's own strings, and what the server has said.
    pub fn ordinary(&mut self, name: &str, kind: Option<&str>, strings: &[String]) -> Value {
        let fits = |value: &Value| match kind {
            Some("int") => value.is_i64(),
            Some("str") => value.is_string(),
            other => other.is_none(),
        };
        let heard = self.bot.heard.iter().filter(|(key, value)| key == name && fits(value));
        if let Some((_, value)) = self.chance.choice(heard.collect::<Vec<_>>()).filter(|_| self.chance.u8(..4) > 0) {
            return value.clone();
        }
        let is_like = |words: &[&str]| name.split('_').any(|part| words.contains(&part));
        let kind = kind.unwrap_or_else(|| match () {
            () if is_like(&["count", "amount", "n", "price", "quantity", "qty", "index", "x", "y", "bet"]) => "int",
            () if is_like(&["items", "goods"]) => "dict",
            () if is_like(&["item", "name", "text", "to"]) => "str",
            () => ["int", "str"][self.chance.usize(..2)],
        });
        match kind {
            "int" => json!([1, 1, 1, 2, 2, 3, 4, 5, 7, 10, 20, 100][self.chance.usize(..12)]),
            "float" => json!([0.5, 1.0, 2.5][self.chance.usize(..3)]),
            "bool" => self.chance.bool().into(),
            "item" => self.item(),
            "dict" | "items" => self.goods(),
            "list" => (0..self.chance.u8(1..3)).map(|_| self.ordinary(name, None, strings)).collect(),
            _ if is_like(&["to", "who", "friend", "player", "name"]) && self.chance.u8(..4) > 0 => {
                json!(self.chance.choice(self.others).unwrap_or(&self.bot.name))
            }
            _ => match self.chance.u8(..6) {
                0 | 1 if is_like(&["item"]) => self.item(),
                0 => self.item(),
                1 => self.shown(),
                2 => {
                    let heard = self.bot.heard.iter().filter_map(|(_, value)| value.as_str());
                    self.chance.choice(heard.collect::<Vec<_>>()).unwrap_or("Hello").into()
                }
                _ => {
                    // Most of a script's strings are no item's name, so those that are come first.
                    let items = &self.guide.world().items;
                    let named = strings.iter().filter(|text| !is_like(&["item"]) || items.contains_key(text.as_str()));
                    self.chance.choice(named.collect::<Vec<_>>()).map_or_else(|| self.shown(), |text| json!(text))
                }
            },
        }
    }

    /// A key or a string of the target's public state, such as one of its wares.
    fn shown(&mut self) -> Value {
        let properties = self.target.iter().filter(|(name, _)| !self.guide.content.natives.contains(name));
        let texts = properties.flat_map(|(_, value)| match value {
            Value::Object(map) => map.keys().map(String::as_str).collect(),
            Value::Array(items) => items.iter().filter_map(Value::as_str).collect(),
            other => Vec::from_iter(other.as_str()),
        });
        self.chance.choice(texts.collect::<Vec<_>>()).map_or_else(|| self.item(), Value::from)
    }

    fn edge(&mut self, kind: Option<&str>) -> Value {
        let number =
            [0, 0, -1, -1, -10, 1000, 1 << 31, MAX_COUNT as i64, i64::MAX, i64::MIN + 1][self.chance.usize(..10)];
        let all = match kind {
            Some("int") => return number.into(),
            Some("bool") => return self.chance.bool().into(),
            Some("float") => vec![json!(0), json!(-0.5), json!(1e-9), json!(1e300)],
            Some("str") => vec![json!(""), json!("?"), json!("é \n"), json!("x".repeat(5000)), json!(self.bot.name)],
            Some("list") => vec![json!([]), json!([anything(self.chance)]), json!([self.item(), self.item()])],
            Some("dict") => {
                let item = self.item().as_str().unwrap_or_default().to_owned();
                vec![json!({}), json!({ "?": 1 }), json!({ &item: number }), json!({ item: anything(self.chance) })]
            }
            _ => vec![number.into(), anything(self.chance)],
        };
        self.chance.choice(all).unwrap_or_default()
    }
}
