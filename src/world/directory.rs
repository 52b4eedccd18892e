//! Which zone each entity is in.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{Definitions, DenseMap, Id, Name, is_copy};

#[derive(Clone, Default)]
pub struct Address {
    pub zone: Name,
    pub template: Name,
}

#[derive(Default)]
struct Group {
    address: Address,
    count: usize,
    /// Only in a copy, whose closing must not cost a look at every entity in the world.
    members: Option<FxHashSet<Id>>,
}

/// Entities are many and addresses few, so each entity holds only the number of its group.
#[derive(Default)]
pub struct Directory {
    entities: DenseMap<Id, u32>,
    groups: Vec<Group>,
    vacant: Vec<u32>,
    /// By zone and template.
    numbers: FxHashMap<Name, FxHashMap<Name, u32>>,
}

impl Directory {
    pub fn insert(&mut self, id: Id, zone: &Name, template: &Name) {
        self.remove(id);
        let number = *self.numbers.entry(zone.clone()).or_default().entry(template.clone()).or_insert_with(|| {
            let number = self.vacant.pop().unwrap_or(self.groups.len() as u32);
            self.groups.resize_with(self.groups.len().max(number as usize + 1), Group::default);
            let address = Address { zone: zone.clone(), template: template.clone() };
            self.groups[number as usize] = Group { address, count: 0, members: is_copy(zone).then(Default::default) };
            number
        });
        let group = &mut self.groups[number as usize];
        group.count += 1;
        group.members.iter_mut().for_each(|members| _ = members.insert(id));
        self.entities.insert(id, number);
    }

    pub fn remove(&mut self, id: Id) {
        let Some(number) = self.entities.remove(&id) else { return };
        let group = &mut self.groups[number as usize];
        group.count -= 1;
        group.members.iter_mut().for_each(|members| _ = members.remove(&id));
        if group.count == 0 {
            let Address { zone, template } = std::mem::take(group).address;
            let templates = self.numbers.entry(zone.clone()).or_default();
            templates.remove(&template);
            if templates.is_empty() {
                self.numbers.remove(&zone);
            }
            self.vacant.push(number);
        }
    }

    pub fn get(&self, id: Id) -> Option<&Address> {
        self.entities.get(&id).map(|number| &self.groups[*number as usize].address)
    }

    /// Those that have an entity.
    pub fn zones(&self) -> impl Iterator<Item = &Name> {
        self.numbers.keys()
    }

    fn groups_in(&self, zone: &str) -> impl Iterator<Item = (u32, &Group)> {
        let numbers = self.numbers.get(zone).into_iter().flat_map(FxHashMap::values);
        numbers.map(|number| (*number, &self.groups[*number as usize]))
    }

    pub fn players_in(&self, zone: &str, world: &Definitions) -> usize {
        let plays =
            |name: &Name| world.templates.get(name).is_some_and(|it| it.behaviors.iter().any(|it| &*it.0 == "player"));
        let groups = self.groups_in(zone).map(|(_, group)| group);
        groups.filter(|it| it.address.template == world.player || plays(&it.address.template)).map(|it| it.count).sum()
    }

    pub fn in_zones(&self, zones: &[Name]) -> Vec<(Id, &Address)> {
        let (mut found, mut wanted) = (Vec::new(), FxHashSet::default());
        for (number, Group { address, members, .. }) in zones.iter().flat_map(|zone| self.groups_in(zone)) {
            match members {
                Some(members) => found.extend(members.iter().map(|id| (*id, address))),
                None => _ = wanted.insert(number),
            }
        }
        let rest = self.entities.iter().take_while(|_| !wanted.is_empty()).filter(|(_, it)| wanted.contains(it));
        found.extend(rest.map(|(id, number)| (*id, &self.groups[*number as usize].address)));
        found
    }

    /// Removes the entities of these zones.
    pub fn take_zones(&mut self, zones: &[Name]) -> Vec<(Id, Address)> {
        let taken: Vec<_> = self.in_zones(zones).into_iter().map(|(id, address)| (id, address.clone())).collect();
        taken.iter().for_each(|(id, _)| self.remove(*id));
        taken
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Ids;

    #[test]
    fn copies_that_come_and_go_leave_nothing_behind() {
        let (mut directory, ids, rock) = (Directory::default(), Ids::new(1), Name::from("rock"));
        directory.insert(ids.next(), &"town".into(), &rock);
        for key in 0..100 {
            let (copy, id) = (Name::from(format!("cave:{key}")), ids.next());
            [id, ids.next(), ids.next()].into_iter().for_each(|id| directory.insert(id, &copy, &rock));
            directory.insert(id, &"town".into(), &rock);
            assert_eq!(directory.take_zones(&[copy]).len(), 2);
        }
        assert_eq!(
            (directory.in_zones(&["town".into()]).len(), directory.numbers.len(), directory.groups.len()),
            (101, 1, 2)
        );
    }
}
