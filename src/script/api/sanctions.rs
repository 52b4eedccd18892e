//! A script's bans and mutes.

use super::{basics::HEAVY_EFFECT, remote::target_of};
use crate::{
    model::{Sanction, SanctionKind},
    script::{
        python::Arguments,
        scene::{Answer, NOTHING, Scene},
    },
};

fn impose(kind: SanctionKind, scene: &mut Scene, call: &mut Arguments) -> Answer {
    scene.spend(call, HEAVY_EFFECT)?;
    let (who, reason, ms) = (target_of(call, "who")?, call.text("reason")?, call.maybe("ms", Arguments::millis)?);
    call.finish()?;
    let sanction = Sanction::new(kind, &reason, &scene.cx.settings().module.file, scene.cx.now(), ms)?;
    scene.cx.sanction(who, sanction, "script")?;
    NOTHING
}

pub fn ban(scene: &mut Scene, call: &mut Arguments) -> Answer {
    impose(SanctionKind::Ban, scene, call)
}

pub fn mute(scene: &mut Scene, call: &mut Arguments) -> Answer {
    impose(SanctionKind::Mute, scene, call)
}
