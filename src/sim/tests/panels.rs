use serde_json::json;

use crate::{
    model::Id,
    sim::{Sim, fixture::*},
};

fn clerk(body: &str) -> (Sim, Id, Id) {
    let script = format!("def perform_ask(self, player):\n    {body}\n");
    let files = Files::new("[clerk]\nbehaviors.clerk = {}").with("scripts/clerk.py", &script);
    let mut sim = files.edit("world.toml", "name =", "edition = 2\nname =").sim();
    let (clerk, ann) = (sim.spawn("clerk", (6, 5)), sim.join("ann", (5, 5)));
    (sim, clerk, ann)
}

#[test]
fn a_panel_reaches_one_player_and_a_sound_all_who_see() {
    let (mut sim, clerk, ann) = clerk(
        "show(player, 'a', 'T', ['hi', None, {'item': 'log', 'count': None}]); hide(player, 'a'); play('b'); play('c', to=player)",
    );
    let (bob, far) = (sim.join("bob", (7, 5)), sim.join("far", (90, 90)));
    sim.interact(ann, clerk, "ask", json!({})).unwrap();
    let shown = |player| {
        let messages = sim.seen_by(player).messages.iter().map(|message| json!(message)).collect::<Vec<_>>();
        let mut shown: Vec<_> =
            messages.into_iter().filter(|it| it["type"] == "panel" || it["type"] == "sound").collect();
        shown.sort_by_key(|it| it["name"].to_string());
        shown
    };
    let panel = |title, body| json!({ "type": "panel", "name": "a", "from": clerk, "title": title, "body": body });
    let sound = |name| json!({ "type": "sound", "name": name, "id": clerk });
    let opened = panel(json!("T"), json!(["hi", { "item": "log" }]));
    assert_eq!(shown(ann), [opened, panel(json!(null), json!(null)), sound("b"), sound("c")]);
    assert_eq!((shown(bob), shown(far)), (vec![sound("b")], vec![]));
}

#[test]
fn a_body_that_does_not_fit_is_a_fault_that_names_the_place() {
    for (body, words) in [
        ("'hi'", "`body` must be a list"),
        ("[3]", "`body[0]` must be a dict"),
        ("[{'txt': 'a'}]", "must have one of the keys"),
        ("['a', {'row': [{'item': 'lgo'}]}]", "`body[1].row[0].item`: there is no item `lgo`"),
        ("[{'button': 'Go'}]", "needs `request`"),
        ("[{'input': 'n', 'tpye': 'int'}]", "did you mean `type`?"),
        ("[{'tabs': [{'tab': 'A', 'body': [{'list': [], 'page': 0}]}]}]", "`body[0].tabs[0].body[0].page` must be"),
        ("['x' * 70000]", "`body` "),
    ] {
        let (mut sim, clerk, ann) = clerk(&format!("show(player, 'a', body={body})"));
        assert_eq!(word(sim.interact(ann, clerk, "ask", json!({}))), "script_error");
        let faults = sim.faults().concat();
        assert!(faults.contains("scripts/clerk.py:2") && faults.contains(words), "{faults}");
    }
}
