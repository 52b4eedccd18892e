//! Numbers under modifiers, and effects.

use crate::{
    model::{Id, suggest},
    script::{
        python::{Arguments, Data, Raise},
        scene::{Answer, NOTHING, Scene, give, not_here},
    },
};

pub fn stat(scene: &mut Scene, id: Id, call: &mut Arguments) -> Answer {
    let path = call.text("path")?;
    match scene.cx.stat_of(id, &path).ok_or_else(|| not_here(id))? {
        Some(value) => give(call, Data::from(&value)),
        None => {
            let (template, world) = (scene.seen(id)?.template().clone(), scene.cx.definitions());
            let hint = suggest(
                &path,
                world
                    .templates
                    .get(&template)
                    .into_iter()
                    .flat_map(|it| it.properties.keys())
                    .filter(|it| ***it != *path),
            );
            Err(Raise::Value(format!("stat(): a `{template}` has no numeric setting or property `{path}`{hint}")))
        }
    }
}

pub fn affect(scene: &mut Scene, call: &mut Arguments) -> Answer {
    scene.spend(call, 1)?;
    let (target, name, ms) = (call.id("target")?, call.text("name")?, call.maybe("ms", Arguments::millis)?);
    call.finish()?;
    scene.cx.affect(target, &name, ms)?;
    NOTHING
}

pub fn cure(scene: &mut Scene, call: &mut Arguments) -> Answer {
    scene.spend(call, 1)?;
    let (target, name) = (call.id("target")?, call.text("name")?);
    call.finish()?;
    scene.cx.cure(target, &name)?;
    NOTHING
}
