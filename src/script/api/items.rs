//! Items as scripts see them and name them.

use serde_json::json;

use crate::{
    behaviors::inventories::wear,
    entity::new_item_data,
    items::{Ledger, Op, Pick},
    model::{BAG, Definitions, EQUIPPED, Id, Item, Lot, Map, Name, Refusal, Value},
    script::{
        python::{Arguments, Data, Raise, Reply},
        scene::{Answer, Scene, give},
    },
};

const ITEM: &str = "Item";
const NEW_ITEM: &str = "NewItem";

/// Who held an item when a script was given it, so that a commit knows where to look.
const HOLDER: &str = "_holder";

/// A lot as an object, with a unique item's properties as attributes.
pub fn item_record(lot: &Lot, holder: Option<Id>, equipped: bool, world: &Definitions) -> Data {
    let text = |id: Id| Data::Text(id.to_string());
    let fixed = [
        ("id", lot.unique.as_ref().map(|unique| text(unique.id)).into()),
        ("item", Data::from(&*lot.item)),
        ("count", Data::Int(lot.count as i64)),
        ("equipped", Data::Bool(equipped)),
        (HOLDER, holder.map(text).into()),
    ];
    let values = lot.unique.iter().zip(world.items.get(&lot.item)).flat_map(|(unique, item)| item.values(unique));
    let values = values.map(|(name, _, value)| (name.to_string(), value.into()));
    Data::Record(ITEM.into(), fixed.map(|(name, value)| (name.to_owned(), value)).into_iter().chain(values).collect())
}

/// An object that [`item_record`] made.
pub struct GivenItem {
    pub id: Option<Id>,
    pub holder: Option<Id>,
    item: Name,
    count: u64,
    equipped: bool,
}

impl GivenItem {
    pub fn read(data: &Data) -> Option<Self> {
        let Data::Record(class, fields) = data else { return None };
        let field = |name: &str| fields.iter().find(|(key, _)| key == name && &**class == ITEM).map(|(_, value)| value);
        let id = |name| if let Some(Data::Text(id)) = field(name) { id.parse().ok() } else { None };
        let (Data::Text(item), Data::Int(count)) = (field("item")?, field("count")?) else { return None };
        let (item, count, equipped) =
            (item.as_str().into(), *count as u64, field("equipped") == Some(&Data::Bool(true)));
        Some(Self { id: id("id"), holder: id(HOLDER), item, count, equipped })
    }

    fn pick(self) -> Pick {
        let Self { id, item, count, equipped, .. } = self;
        id.map_or_else(|| Pick::Held { key: item, count, place: equipped.then(|| EQUIPPED.into()) }, Pick::Carried)
    }
}

/// A dict of counts, or a list of items and of what `new_item` gives. It is empty if left out.
pub fn goods_of(call: &mut Arguments, name: &str) -> Result<Vec<Pick>, Raise> {
    goods_in(call.optional(name), call, name)
}

pub fn goods_in(given: Data, call: &Arguments, name: &str) -> Result<Vec<Pick>, Raise> {
    let counted = |(key, count): (Data, Data)| match (key, count) {
        (Data::Text(key), Data::Int(count @ 0..)) => {
            Ok(Pick::Held { key: key.into(), count: count as u64, place: None })
        }
        (Data::Text(key), count) => Err(Raise::Value(format!(
            "{}(): the count of `{key}` must be a whole number, 0 or more, not {}",
            call.function,
            count.describe()
        ))),
        (key, _) => Err(call.wrong(name, "keyed by strings", &key)),
    };
    let listed = |data: Data| match (GivenItem::read(&data), data) {
        (Some(item), _) => Ok(item.pick()),
        (_, Data::Record(class, fields)) if &*class == NEW_ITEM => {
            let values = fields.into_iter().map(|(name, value)| Ok((name, value.into_stored()?)));
            let mut data = values.collect::<Result<Map, String>>()?;
            Ok(Pick::New(data.remove("item").as_ref().and_then(Value::as_str).unwrap_or_default().into(), data))
        }
        (_, Data::Text(id)) if id.parse::<Id>().is_ok() => Ok(Pick::Held { key: id.into(), count: 1, place: None }),
        (_, other) => Err(call.wrong(name, "a dict of counts, or a list of items", &other)),
    };
    match given {
        Data::None => Ok(Vec::new()),
        Data::Dict(pairs) => pairs.into_iter().map(counted).collect(),
        Data::List(items) => items.into_iter().map(listed).collect(),
        one => listed(one).map(|pick| vec![pick]),
    }
}

pub fn new_item(scene: &mut Scene, call: &mut Arguments) -> Answer {
    let name = call.text("item")?;
    let given = call.rest(Data::into_stored)?;
    let data = new_item_data(&name, scene.cx.definitions().item(&name)?, given)?;
    let fields = data.iter().map(|(name, value)| (name.to_string(), value.into()));
    Ok(Reply::Now(Data::Record(NEW_ITEM.into(), fields.chain([("item".into(), Data::Text(name))]).collect())))
}

/// It follows `was`, for a name that a script saved before the item was renamed.
pub fn item_info(scene: &mut Scene, call: &mut Arguments) -> Answer {
    let (name, items) = (call.text("name")?, &scene.cx.definitions().items);
    let renamed = || items.iter().find(|(_, item)| item.was.as_deref() == Some(&name));
    let info = items.get_key_value(&*name).or_else(renamed).map(|(name, item)| {
        json!({ "name": name, "was": item.was, "stack": item.stack, "bound": item.bound, "unique": item.is_unique() })
    });
    give(call, info.as_ref())
}

/// From the second edition on, a bag reads as it is now and not as it was when its player asked.
fn read_ledger<R>(scene: &mut Scene, id: Id, call: &Arguments, read: impl Fn(&Ledger) -> R) -> Result<R, Raise> {
    if id == scene.cx.id() {
        return Ok(read(scene.cx.ledger()));
    }
    let current = if scene.edition() >= 2 { scene.cx.ledger_of(id, &read) } else { None };
    current.map_or_else(|| scene.in_private(id, call).map(|asker| read(&asker.ledger)), Ok)
}

pub fn count(scene: &mut Scene, id: Id, call: &mut Arguments) -> Answer {
    let key = key_of(call)?;
    let count = read_ledger(scene, id, call, |ledger| ledger.count(BAG, &key))?;
    scene.cx.definitions().check_key(&key, 0)?;
    give(call, Data::Int(count as i64))
}

pub fn equipped(scene: &mut Scene, id: Id, call: &mut Arguments) -> Answer {
    let (key, world) = (key_of(call)?, scene.cx.definitions());
    let is_worn = read_ledger(scene, id, call, |ledger| match key.parse() {
        Ok(id) if !world.items.contains_key(&key) => Ok(ledger.find(EQUIPPED, id).is_some()),
        _ => holds(ledger.items(EQUIPPED).map(|item| &**item), &key, world),
    })??;
    give(call, Data::Bool(is_worn))
}

pub fn items(scene: &mut Scene, id: Id, call: &mut Arguments) -> Answer {
    let (key, world) = (call.maybe("name", Arguments::text)?, scene.cx.definitions());
    key.iter().try_for_each(|key| world.check_key(key, 0))?;
    let found = read_ledger(scene, id, call, |ledger| {
        let records = [BAG, EQUIPPED].into_iter().flat_map(|place| {
            let chosen = |key: &str| ledger.select(place, &key.into(), ledger.count(place, key)).unwrap_or_default();
            let lots = key.as_deref().map_or_else(|| ledger.lots(place).collect(), chosen);
            lots.into_iter().map(move |lot| item_record(&lot, Some(id), place == EQUIPPED, world))
        });
        records.collect()
    })?;
    give(call, Data::List(found))
}

pub fn equip(scene: &mut Scene, _: Id, call: &mut Arguments) -> Answer {
    change_worn(scene, call, Op::Equip)
}

pub fn unequip(scene: &mut Scene, _: Id, call: &mut Arguments) -> Answer {
    change_worn(scene, call, Op::Unequip)
}

fn change_worn(scene: &mut Scene, call: &mut Arguments, step: fn(Name) -> Op) -> Answer {
    let key = key_of(call)?;
    call.finish()?;
    scene.spend(call, 1)?;
    match wear(step(key), scene.cx) {
        Ok(()) => give(call, Data::Bool(true)),
        Err(refusal) => give(call, failure(refusal, &call.function)?),
    }
}

/// A refusal as a script is given it. One that is the script's own mistake is raised.
pub fn failure(refusal: Refusal, function: &str) -> Result<Data, Raise> {
    match &*refusal.reason {
        "bad_request" => Err(Raise::Value(format!("{function}(): {refusal}"))),
        "script_error" => Err(refusal.into()),
        reason => Ok(Data::Failed(reason.into())),
    }
}

/// The argument `item`: a name, a unique item's id, or an item.
fn key_of(call: &mut Arguments) -> Result<Name, Raise> {
    let given = call.required("item")?;
    match (GivenItem::read(&given), given) {
        (Some(GivenItem { id, item, .. }), _) => Ok(id.map_or(item, |id| id.to_string().into())),
        (_, Data::Text(key)) => Ok(key.into()),
        (_, other) => Err(call.wrong("item", "a string", &other)),
    }
}

/// Whether any of the items is `wanted`, or is a tool of that kind.
pub fn holds<'a>(mut items: impl Iterator<Item = &'a str>, wanted: &str, world: &Definitions) -> Result<bool, String> {
    let is_tool = |item: &Item| item.tool.as_deref() == Some(wanted);
    if !world.items.values().any(is_tool) {
        world.item(wanted)?;
    }
    Ok(items.any(|item| item == wanted || world.item(item).is_ok_and(is_tool)))
}
