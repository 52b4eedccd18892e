//! Finds a panel's buttons, and the inputs that go with each.

use crate::model::{Map, Value};

pub struct Button<'a> {
    pub request: &'a str,
    pub args: Map,
    /// Its `input` and `choice` elements, each with its argument's name.
    pub inputs: Vec<(&'a str, &'a Value)>,
}

/// Every element at any depth, but none inside one that `skips` picks.
fn elements<'a>(value: &'a Value, skips: &dyn Fn(&Value) -> bool) -> Vec<&'a Value> {
    match value {
        Value::Array(items) => items.iter().flat_map(|item| elements(item, skips)).collect(),
        Value::Object(map) if !skips(value) => {
            let inner = ["row", "column", "list", "tabs", "body"].into_iter().filter_map(|key| map.get(key));
            [value].into_iter().chain(inner.flat_map(|inner| elements(inner, skips))).collect()
        }
        _ => Vec::new(),
    }
}

fn inputs<'a>(elements: &[&'a Value]) -> Vec<(&'a str, &'a Value)> {
    let named = |element: &&'a Value| Some((element.get("input").or(element.get("choice"))?.as_str()?, *element));
    elements.iter().filter_map(named).collect()
}

pub fn buttons(body: &Value) -> Vec<Button<'_>> {
    let inside = |value| elements(value, &|_| false);
    let has_button =
        |element: &Value| elements(&element["row"], &|_| false).iter().any(|one| one.get("button").is_some());
    let (all, shared) = (inside(body), inputs(&elements(body, &has_button)));
    let rows: Vec<_> = all.iter().filter_map(|element| element.get("row")).map(inside).collect();
    let buttons = all.iter().filter(|element| element.get("button").is_some()).filter_map(|button| {
        let row = rows.iter().rfind(|row| row.iter().any(|element| std::ptr::eq(*element, *button)));
        let inputs = match button["inputs"].as_array() {
            Some(names) => inputs(&all).into_iter().filter(|(name, _)| names.iter().any(|one| one == name)).collect(),
            None => row.map(|row| inputs(row)).filter(|own| !own.is_empty()).unwrap_or_else(|| shared.clone()),
        };
        let args = button["args"].as_object().cloned().unwrap_or_default();
        Some(Button { request: button["request"].as_str()?, args, inputs })
    });
    buttons.collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_button_takes_the_inputs_of_its_row_or_else_of_the_panel() {
        let body = json!([
            "Welcome",
            {"choice": "size", "options": ["S", "L"]},
            {"tabs": [{"tab": "Buy", "body": [{"row": [{"input": "count"}, {"button": "Buy", "request": "buy"}]}]}]},
            {"row": [{"button": "Try", "request": "try", "args": {"item": "hat"}}]},
        ]);
        let names = |button: &Button| button.inputs.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(" ");
        let found: Vec<_> = buttons(&body).iter().map(|one| (one.request, one.args.len(), names(one))).collect();
        assert_eq!(found, [("buy", 0, "count".to_owned()), ("try", 1, "size".to_owned())]);
    }
}
