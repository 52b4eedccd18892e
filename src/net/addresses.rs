//! Who a client really is, and how much each address may do.

use std::{
    collections::HashMap,
    net::{IpAddr, Ipv6Addr, SocketAddr},
    sync::Arc,
    time::{Duration, Instant},
};

use actix_http::header::HeaderMap;
use parking_lot::Mutex;

use super::settings::{Proxy, Settings};

const WINDOW: Duration = Duration::from_secs(60);

/// Plain HTTP connections that a peer may hold beyond `per_address`: a browser opens several for one page.
const SPARE_CONNECTIONS: u32 = 400;

/// What an address holds until it lets go.
#[derive(Clone, Copy)]
pub enum Holding {
    Socket,
    Connection,
}

/// What an address may do only so often in a minute.
#[derive(Clone, Copy)]
pub enum Attempt {
    SignIn,
    WrongAdminToken,
}

#[derive(Default)]
struct Tally {
    held: [u32; 2],
    /// When each window opened, and the attempts in it.
    windows: [Option<(Instant, u32)>; 2],
}

#[derive(Default)]
struct Tallies {
    by_address: HashMap<IpAddr, Tally>,
    sweep_at: usize,
}

impl Tallies {
    fn of(&mut self, address: IpAddr, now: Instant) -> &mut Tally {
        if self.by_address.len() >= self.sweep_at {
            let open = |window: &(Instant, u32)| now < window.0 + WINDOW;
            self.by_address.retain(|_, tally| tally.held != [0; 2] || tally.windows.iter().flatten().any(open));
            self.sweep_at = 2 * self.by_address.len() + 256;
        }
        self.by_address.entry(counted_as(address)).or_default()
    }
}

/// One IPv6 customer has a whole /64 to pick addresses from.
fn counted_as(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        v4 => v4,
    }
}

pub struct Addresses {
    proxies: Vec<Proxy>,
    limit: u32,
    tallies: Mutex<Tallies>,
}

/// Gives a [`Holding`] back when dropped.
pub struct Permit(Option<(Arc<Addresses>, IpAddr, Holding)>);

impl Drop for Permit {
    fn drop(&mut self) {
        if let Some((addresses, address, what)) = &self.0 {
            addresses.tallies.lock().of(*address, Instant::now()).held[*what as usize] -= 1;
        }
    }
}

impl Addresses {
    pub fn new(settings: &Settings) -> Self {
        Self {
            proxies: settings.trusted_proxies.clone(),
            limit: settings.limits.per_address,
            tallies: Mutex::default(),
        }
    }

    pub fn trusts(&self, address: IpAddr) -> bool {
        self.proxies.iter().any(|proxy| proxy.contains(address.to_canonical()))
    }

    /// Each proxy appends the address that it heard from, so the list is true from the right up to the first stranger.
    pub fn client(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let lines: Vec<_> = headers.get_all("x-forwarded-for").collect();
        let mut hops = lines.iter().rev().flat_map(|line| line.as_bytes().rsplit(|byte| *byte == b','));
        let mut client = peer;
        while self.trusts(client)
            && let Some(hop) = hops.next().and_then(parse_hop)
        {
            client = hop;
        }
        client.to_canonical()
    }

    /// `None` when the address holds its share already.
    pub fn hold(self: &Arc<Self>, address: IpAddr, what: Holding) -> Option<Permit> {
        let limit = match what {
            _ if self.limit == 0 => return Some(Permit(None)),
            Holding::Connection if self.trusts(address) => return Some(Permit(None)),
            Holding::Connection => self.limit.saturating_add(SPARE_CONNECTIONS),
            Holding::Socket => self.limit,
        };
        let mut tallies = self.tallies.lock();
        let held = &mut tallies.of(address, Instant::now()).held[what as usize];
        (*held < limit).then(|| {
            *held += 1;
            Permit(Some((self.clone(), address, what)))
        })
    }

    /// Counts `count` attempts, or says how long the address must wait. A count of 0 only asks.
    pub fn attempt(&self, address: IpAddr, what: Attempt, count: u32, now: Instant) -> Result<(), Duration> {
        if self.limit == 0 {
            return Ok(());
        }
        let mut tallies = self.tallies.lock();
        let window = &mut tallies.of(address, now).windows[what as usize];
        match window {
            Some((opened, made)) if now < *opened + WINDOW && *made >= self.limit => return Err(*opened + WINDOW - now),
            Some((opened, made)) if now < *opened + WINDOW => *made += count,
            _ => *window = (count > 0).then_some((now, count)),
        }
        Ok(())
    }
}

/// Some proxies add the port.
fn parse_hop(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    hop.trim_matches(['[', ']']).parse().or_else(|_| hop.parse().map(|hop: SocketAddr| hop.ip())).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn addresses(settings: &str) -> Arc<Addresses> {
        Arc::new(Addresses::new(&toml::from_str(settings).unwrap()))
    }

    fn ip(text: &str) -> IpAddr {
        text.parse().unwrap()
    }

    #[test]
    fn the_client_is_the_rightmost_stranger() {
        let addresses = addresses("trusted_proxies = ['10.0.0.0/8', '::1']");
        for (peer, lines, client) in [
            ("192.0.2.9", &["192.0.2.1"][..], "192.0.2.9"),
            ("10.0.0.1", &[], "10.0.0.1"),
            ("10.0.0.1", &["192.0.2.66, 192.0.2.1, 10.2.2.2"], "192.0.2.1"),
            ("::ffff:10.0.0.1", &["192.0.2.66", "192.0.2.1:443"], "192.0.2.1"),
            ("::1", &["[2001:db8::1]:443"], "2001:db8::1"),
            ("10.0.0.1", &["192.0.2.66, unknown"], "10.0.0.1"),
        ] {
            let mut headers = HeaderMap::new();
            for line in lines {
                headers.append("x-forwarded-for".parse().unwrap(), line.parse().unwrap());
            }
            assert_eq!(addresses.client(ip(peer), &headers), ip(client), "{peer} {lines:?}");
        }
    }

    #[test]
    fn a_subnet_shares_its_sockets_and_gets_them_back() {
        let addresses = addresses("limits.per_address = 1");
        let first = addresses.hold(ip("2001:db8::1"), Holding::Socket).unwrap();
        assert!(addresses.hold(ip("2001:db8::2"), Holding::Socket).is_none());
        assert!(addresses.hold(ip("2001:db8:0:1::1"), Holding::Socket).is_some());
        drop(first);
        assert!(addresses.hold(ip("2001:db8::2"), Holding::Socket).is_some());
    }

    #[test]
    fn attempts_are_forgotten_after_a_minute() {
        let (addresses, start) = (addresses("limits.per_address = 2"), Instant::now());
        let attempt = |number: u32, seconds| {
            addresses.attempt(IpAddr::V4(number.into()), Attempt::SignIn, 1, start + Duration::from_secs(seconds))
        };
        assert_eq!([attempt(1, 0), attempt(1, 1), attempt(1, 20)], [Ok(()), Ok(()), Err(Duration::from_secs(40))]);
        assert_eq!(attempt(1, 60), Ok(()));
        (2..10_000).for_each(|number| attempt(number, number.into()).unwrap());
        assert!(addresses.tallies.lock().by_address.len() < 1000);
    }
}
