//! Reads a client's message, or says what is wrong with it.

use serde::Deserialize;

use crate::model::{ClientMessage, Map, Value, describe, suggest};

const TYPES: [&str; 8] =
    ["hello", "action_requested", "interaction_requested", "set", "accepted", "refused", "cancel", "bye"];

pub fn message(text: &str) -> Result<ClientMessage, String> {
    // Serde would take an array for an object's fields in order.
    if !text.trim_start().starts_with('{') {
        return Err("A frame must hold one JSON object.".into());
    }
    let message = serde_json::from_str(text).map_err(|error| explain(text, &error))?;
    match request_of(&message) {
        Some(req) if !req.is_number() && !req.is_string() => Err("`req` must be a number or a string.".into()),
        _ => Ok(message),
    }
}

/// The `req` that the server owes an answer to.
pub fn request_of(message: &ClientMessage) -> Option<&Value> {
    match message {
        ClientMessage::ActionRequested { req, .. }
        | ClientMessage::InteractionRequested { req, .. }
        | ClientMessage::Set { req, .. } => Some(req),
        _ => None,
    }
}

/// The `req` of a message that could not be read as a whole, or null.
pub fn salvage_req(text: &str) -> Value {
    #[derive(Deserialize)]
    struct Envelope {
        req: Value,
    }
    let envelope = text.trim_start().starts_with('{').then(|| serde_json::from_str::<Envelope>(text).ok());
    envelope.flatten().map_or(Value::Null, |envelope| envelope.req)
}

/// Serde cannot name the field at fault inside a tagged enum.
fn explain(text: &str, error: &serde_json::Error) -> String {
    let Ok(fields) = serde_json::from_str::<Map>(text) else { return format!("That is not usable JSON: {error}.") };
    for (name, value) in &fields {
        let wanted = match name.as_str() {
            "type" | "token" | "action" | "target" | "interaction" | "property" if !value.is_string() => "a string",
            "version" | "content" | "reason" if !value.is_string() && !value.is_null() => "a string",
            "args" if !value.is_object() && !value.is_null() => "an object",
            "protocol" if value.as_u64().is_none_or(|number| number > u32::MAX.into()) => "a small whole number",
            _ => continue,
        };
        return format!("`{name}` must be {wanted}, not {}.", describe(value));
    }
    match fields.get("type") {
        Some(kind @ Value::String(name)) if !TYPES.contains(&name.as_str()) => {
            format!("No message has the `type` {}{}", describe(kind), suggest(name, TYPES))
        }
        _ => format!("That message is unusable: {error}."),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn nonsense_is_explained_and_keeps_its_req() {
        let deep = format!(r#"{{"type":"set","req":4,"property":"a","value":{}{}}}"#, "[".repeat(999), "]".repeat(999));
        for (text, words, req) in [
            ("{not json", "not usable JSON", json!(null)),
            (r#"["bye"]"#, "one JSON object", json!(null)),
            (r#"{"req":"a"}"#, "`type`", json!("a")),
            (r#"{"type":"helo","req":1}"#, "did you mean `hello`", json!(1)),
            (r#"{"type":"action_requested","req":2}"#, "`action`", json!(2)),
            (r#"{"type":"action_requested","action":"stop"}"#, "`req`", json!(null)),
            (r#"{"type":"action_requested","action":"stop","req":null}"#, "`req`", json!(null)),
            (r#"{"type":"action_requested","req":3,"action":"walk","args":[1]}"#, "`args` must be an object", json!(3)),
            (&deep, "recursion limit", json!(4)),
        ] {
            let explanation = message(text).unwrap_err();
            assert!(explanation.contains(words), "{explanation}");
            assert_eq!(salvage_req(text), req, "{explanation}");
        }
    }

    #[test]
    fn unknown_fields_are_passed_over() {
        assert_eq!(message(r#" {"type": "bye", "mood": "sad"}"#), Ok(ClientMessage::Bye));
    }
}
