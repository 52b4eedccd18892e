//! Clients that are all told the same. In a crowd, telling them costs no more than telling one.

use std::{collections::BTreeMap, mem::take, sync::Arc};

use crate::model::{Feed, Id, Notice, Priority, Sink};

/// Fewer are told one by one for less than a feed costs.
const WORTH_A_FEED: usize = 4;

#[derive(Default)]
pub struct Fanout {
    direct: Vec<(Id, Arc<dyn Sink>)>,
    /// Each with the index of its feed.
    followers: BTreeMap<Id, (Arc<dyn Sink>, usize)>,
    feeds: Vec<Box<dyn Feed>>,
}

impl Fanout {
    pub fn is_empty(&self) -> bool {
        self.direct.is_empty() && self.followers.is_empty()
    }

    pub fn members(&self) -> impl Iterator<Item = (Id, &dyn Sink)> {
        let followers = self.followers.iter().map(|(id, (sink, _))| (*id, &**sink));
        self.direct.iter().map(|(id, sink)| (*id, &**sink)).chain(followers)
    }

    pub fn add(&mut self, id: Id, sink: Arc<dyn Sink>) {
        match self.direct.len() + self.followers.len() + 1 {
            ..WORTH_A_FEED => self.direct.push((id, sink)),
            WORTH_A_FEED => {
                take(&mut self.direct).into_iter().chain([(id, sink)]).for_each(|(id, sink)| self.feed(id, sink));
            }
            _ => self.feed(id, sink),
        }
    }

    fn feed(&mut self, id: Id, sink: Arc<dyn Sink>) {
        let feed = self.feeds.iter_mut().position(|feed| feed.add(&*sink)).or_else(|| {
            let mut feed = sink.new_feed()?;
            feed.add(&*sink).then(|| self.feeds.push(feed)).map(|()| self.feeds.len() - 1)
        });
        match feed {
            Some(feed) => _ = self.followers.insert(id, (sink, feed)),
            None => self.direct.push((id, sink)),
        }
    }

    pub fn remove(&mut self, id: Id) {
        match self.followers.remove(&id) {
            Some((sink, feed)) => self.feeds[feed].remove(&*sink),
            None => self.direct.retain(|(other, _)| *other != id),
        }
        if self.followers.is_empty() {
            self.feeds.clear();
        }
    }

    pub fn deliver(&mut self, notice: &Arc<Notice>) {
        if notice.priority == Priority::High {
            // A feed is read when its followers get round to it.
            return self.members().for_each(|(_, sink)| sink.deliver(notice));
        }
        self.direct.iter().for_each(|(_, sink)| sink.deliver(notice));
        self.feeds.iter_mut().for_each(|feed| feed.push(notice));
    }
}

impl Drop for Fanout {
    fn drop(&mut self) {
        self.followers.values().for_each(|(sink, feed)| self.feeds[*feed].remove(&**sink));
    }
}
