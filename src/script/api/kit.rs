//! A world's settings and texts for the kit's modules.

use crate::{
    model::{Definitions, KitModule, Value, suggest, text_parts},
    script::{
        python::{Arguments, Data, Raise},
        scene::{Answer, Scene, give},
    },
};

/// The module that `MODULE.KEY` names, if the world has it, and the key.
fn split<'a>(world: &'a Definitions, path: &'a str) -> (Option<&'a KitModule>, Option<&'a str>) {
    let (module, key) = path.split_once('.').map_or((path, None), |(module, key)| (module, Some(key)));
    (world.kit.get(module), key)
}

/// Only what the keys lead to is copied, so a look-up costs the same however many quests or shops there are.
pub fn kit_setting(scene: &mut Scene, call: &mut Arguments) -> Answer {
    let (path, keys) = (call.text("path")?, std::iter::from_fn(|| call.take("keys")).collect::<Vec<_>>());
    let found = match split(scene.cx.definitions(), &path) {
        (None, _) => Data::None,
        (Some(module), None) => (&Value::from(module.settings.clone())).into(),
        (Some(KitModule { settings, .. }), Some(key)) => {
            let unknown = || format!("kit_setting(): there is no `{path}`{}", suggest(key, settings.keys()));
            let step = |value, key: &Data| if let Data::Text(key) = key { Value::get(value, key) } else { None };
            keys.iter().try_fold(settings.get(key).ok_or_else(unknown)?, step).into()
        }
    };
    give(call, found)
}

pub fn kit_text(scene: &mut Scene, call: &mut Arguments) -> Answer {
    let (path, values) = (call.text("path")?, call.rest(Data::into_json)?);
    let (module, key) = split(scene.cx.definitions(), &path);
    let text = module.zip(key).and_then(|(module, key)| module.texts.get(key));
    let mut filled = String::new();
    for (words, name) in text_parts(text.ok_or_else(|| format!("kit_text(): there is no text `{path}`"))?) {
        filled += words;
        match name.map(|name| values.get(name).ok_or(name)) {
            Some(Ok(Value::String(value))) => filled += value,
            Some(Ok(value)) => filled += &value.to_string(),
            Some(Err(name)) => return Err(Raise::Type(format!("kit_text(): `{path}` needs the argument `{name}`"))),
            None => {}
        }
    }
    give(call, Data::Text(filled))
}

/// It needs only the entity's template, so it works on one that has gone.
pub fn is_a(scene: &mut Scene, call: &mut Arguments) -> Answer {
    let (entity, kind, world) = (call.required("entity")?, call.text("template")?, scene.cx.definitions());
    world.check_kind(&kind)?;
    match entity {
        Data::Entity { template, .. } => give(call, Data::Bool(world.is_a(&template, &kind))),
        other => Err(call.wrong("entity", "an entity", &other)),
    }
}
