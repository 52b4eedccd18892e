//! Parcels from the server itself.

use super::handle::World;
use crate::{
    entity::{Chain, Errand, Host, make_lots},
    model::{Change, Goods, HistoryEntry, Id, Letter, Map, Parcel, Refusal},
};

impl World {
    /// Makes goods, and sends them to an entity or a character. It ends once that is durable.
    pub async fn post(&self, to: Id, goods: Goods, letter: Option<Letter>) -> Result<(), Refusal> {
        let (node, content) = (&self.node, self.content());
        node.errands.check_room(to, 0)?;
        let goods =
            goods.iter().map(|(item, count)| make_lots(item, *count, Map::new(), &content.rules.definitions, &**node));
        let goods = goods.collect::<Result<Vec<_>, _>>()?.concat();
        let parcel = Parcel { id: node.next_id(), to, giver: None, posted_at: self.now(), letter, goods };
        node.errands.count(to, 1);
        let made = |lot| Change::Moved(HistoryEntry::of(parcel.posted_at, None, Some(parcel.id), lot, "admin".into()));
        let mut changes: Vec<_> = parcel.goods.iter().map(made).collect();
        changes.push(Change::Post(Box::new(parcel)));
        node.write(changes);
        let saved = node.store.flush().await;
        node.errands.run(Errand::Announce(to), saved.is_ok(), self.router.host(), Chain::default());
        saved
    }

    /// Has each service hear once that a character is no more, and sends back what waited for them.
    pub async fn announce_erasure(&self, character: Id) -> Result<(), Refusal> {
        let services: Vec<_> = self.content().rules.definitions.services().map(|(_, id)| id).collect();
        for service in services {
            let args = Map::from_iter([("id".to_owned(), character.to_string().into())]);
            self.post(service, Goods::new(), Some(Letter { sender: None, name: "erased".into(), args })).await?;
        }
        self.node.errands.run(Errand::Announce(character), false, self.router.host(), Chain::default());
        Ok(())
    }
}
