//! Parcels from the server itself.

use super::{handle::World, zone::stopped};
use crate::{
    entity::{Chain, Errand, Host, make_lots},
    model::{Change, Goods, Id, Letter, Map, Parcel, Refusal},
};

impl World {
    /// Makes goods, and sends them to an entity or a character. It ends once that is durable.
    pub async fn post(&self, to: Id, goods: Goods, letter: Option<Letter>) -> Result<(), Refusal> {
        let (node, content) = (&self.node, self.content());
        let host = node.zones().first().map(|zone| zone.host.clone()).ok_or_else(stopped)?;
        node.errands.check_room(to, 0)?;
        let goods =
            goods.iter().map(|(item, count)| make_lots(item, *count, Map::new(), &content.rules.definitions, &**node));
        let goods = goods.collect::<Result<Vec<_>, _>>()?.concat();
        let parcel = Parcel { id: node.next_id(), to, giver: None, posted_at: self.now(), letter, goods };
        node.errands.count(to, 1);
        node.write(vec![Change::Post(Box::new(parcel))]);
        let saved = node.store.flush().await;
        node.errands.run(Errand::Announce(to), saved.is_ok(), host, Chain::default());
        saved
    }

    /// Has each service hear once that a character is no more, and sends back what waited for them.
    pub async fn announce_erasure(&self, character: Id) -> Result<(), Refusal> {
        let services: Vec<_> = self.content().rules.definitions.services().map(|(_, id)| id).collect();
        for service in services {
            let args = Map::from_iter([("id".to_owned(), character.to_string().into())]);
            self.post(service, Goods::new(), Some(Letter { sender: None, name: "erased".into(), args })).await?;
        }
        let host = self.node.zones().first().map(|zone| zone.host.clone()).ok_or_else(stopped)?;
        self.node.errands.run(Errand::Announce(character), false, host, Chain::default());
        Ok(())
    }
}
