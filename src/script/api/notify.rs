//! The call that reaches a hook.

use crate::{
    model::{Notification, Value, check_setting_name},
    script::{
        python::{Arguments, Data, Raise},
        scene::{Answer, NOTHING, Scene},
    },
};

const MAX_BODY_BYTES: usize = 16 << 10;

pub fn notify(scene: &mut Scene, call: &mut Arguments) -> Answer {
    scene.spend(call, 1)?;
    let (hook, body) = (call.text("hook")?, Value::from(call.rest(Data::into_json)?).to_string());
    let unnamed = |rule| Raise::Value(format!("notify() takes a hook's name from the server's settings: {rule}"));
    check_setting_name(&hook).map_err(unnamed)?;
    if body.len() > MAX_BODY_BYTES {
        return Err(Raise::Value(format!("notify() sends at most {MAX_BODY_BYTES} bytes of JSON, not {}", body.len())));
    }
    scene.cx.notify(Notification { hook: hook.into(), body });
    NOTHING
}
