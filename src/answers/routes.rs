//! Lists every fastest route of a pair.
//!
//! The arcs that lie on any of them are found first. They form a graph without cycles or dead ends,
//! so a walk through it spends each step on a route that it will give.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use super::route::make_room;
use crate::{Error, Result, Table};

/// One fastest route.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Way {
    /// Its positions, or the indexes of its nodes.
    pub nodes: Vec<u32>,
    /// Its moves, as [`Table::moves`] spells them. A graph has none.
    pub moves: Vec<String>,
}

/// Every fastest route of a pair. See [`Table::routes`].
#[derive(Clone, Debug)]
pub struct Routes {
    source: u32,
    move_names: Vec<String>,
    /// In order, so that those of a node stand together.
    links: Vec<Link>,
    /// The links of the route in hand.
    path: Vec<usize>,
    is_started: bool,
    ways: u64,
}

/// An arc of a fastest route.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Link {
    from: u32,
    /// The index of its move.
    by: u8,
    to: u32,
    /// The first link that leaves `to`, or the number of links if none does.
    next: usize,
}

impl Table {
    /// Every fastest route from `n` to `k`, as many as there are ways. They come in the order of
    /// the rules' moves, or of a graph's nodes. Memory follows the nodes that they pass, and not
    /// their number. It fails if free steps make them endless.
    ///
    /// ```
    /// # let table = hideseek::Table::open("data/golden/runs.table")?;
    /// let moves: Vec<_> = table.routes(1, 2)?.map(|way| way.moves).collect();
    /// assert_eq!(moves, [["x+1"], ["x*2"]]);
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn routes(&self, n: u32, k: u32) -> Result<Routes> {
        self.steady(|| {
            let answer = self.get(n, k)?;
            let links = answer.distance().map(|it| self.links((n, k), it)).transpose()?;
            let ways = links.as_ref().map_or(Some(0), |links| count(links, n));
            let Some(ways) = ways else {
                let [n, k] = [self.name(n)?.shown(), self.name(k)?.shown()];
                return Err(Error::BadGraph(format!(
                    "the fastest routes from {n} to {k} are endless, since free steps on them form a cycle"
                )));
            };
            if answer.ways().is_some_and(|stored| stored != ways) {
                return Err(self.damaged(format!("its ways from {n} to {k} are wrong")));
            }
            let (links, move_names) = (links.unwrap_or_default(), self.rules().moves.names());
            Ok(Routes { source: n, move_names, links, path: Vec::new(), is_started: false, ways })
        })
    }

    fn links(&self, (n, k): (u32, u32), distance: u64) -> Result<Vec<Link>> {
        let is_backward = self.walks_backward();
        let (start, end) = if is_backward { (k, n) } else { (n, k) };
        let mut costs = self.costs_from(start, end, distance)?;
        if costs.get(&end) != Some(&(distance, false)) {
            return Err(self.damaged(format!("its distances lead nowhere from {n} to {k}")));
        }
        costs.insert(end, (distance, true));
        let (mut links, mut waiting) = (Vec::new(), vec![(end, distance)]);
        while let Some((node, total)) = waiting.pop() {
            for (other, cost) in self.arcs_of(node, !is_backward)? {
                let tight =
                    costs.get_mut(&other).filter(|it| Some(it.0) == total.checked_sub(cost));
                let Some((before, is_seen)) = tight else { continue };
                waiting.extend((!std::mem::replace(is_seen, true)).then_some((other, *before)));
                let (from, to) = if is_backward { (node, other) } else { (other, node) };
                let moves = self.rules().moves.between(from.into(), to.into());
                let moves = moves.filter(|it| it.1 == cost).map(|(by, _)| by);
                let all = moves.chain(self.is_graph().then_some(0));
                links.extend(all.map(|by| Link { from, by, to, next: 0 }));
            }
        }
        links.sort_unstable();
        links.dedup();
        for index in 0..links.len() {
            links[index].next = first_link(&links, links[index].to);
        }
        Ok(links)
    }

    /// Dijkstra's search, through the stored nodes that are on a fastest route and any others that
    /// are near enough. Each cost has a mark beside it for the caller.
    fn costs_from(&self, start: u32, end: u32, distance: u64) -> Result<HashMap<u32, (u64, bool)>> {
        let is_backward = self.walks_backward();
        let mut costs = HashMap::from([(start, (0, false))]);
        let mut frontier = BinaryHeap::from([Reverse((0, start))]);
        while let Some(Reverse((cost, node))) = frontier.pop() {
            if cost > costs[&node].0 {
                continue;
            }
            for (next, more) in self.arcs_of(node, is_backward)? {
                let Some(left) = (distance - cost).checked_sub(more) else { continue };
                let (n, k) = if is_backward { (end, next) } else { (next, end) };
                if costs.get(&next).is_none_or(|known| cost + more < known.0)
                    && (!self.is_stored(next, is_backward)?
                        || self.get(n, k)?.distance() == Some(left))
                {
                    make_room(&mut costs)?;
                    costs.insert(next, (cost + more, false));
                    frontier.push(Reverse((cost + more, next)));
                }
            }
        }
        Ok(costs)
    }
}

fn first_link(links: &[Link], node: u32) -> usize {
    let first = links.partition_point(|link| link.from < node);
    if links.get(first).is_some_and(|link| link.from == node) { first } else { links.len() }
}

/// The number of routes along `links`, which saturates, or `None` if those form a cycle.
fn count(links: &[Link], source: u32) -> Option<u64> {
    // A node goes by its first link.
    let (mut arriving, mut ways) = (vec![0u32; links.len() + 1], vec![0u64; links.len() + 1]);
    links.iter().for_each(|link| arriving[link.next] += 1);
    let first = first_link(links, source);
    ways[first] = 1;
    let mut ready = Vec::from_iter((arriving[first] == 0).then_some(first));
    while let Some(node) = ready.pop() {
        for link in links[node..].chunk_by(|a, b| a.from == b.from).next().unwrap_or_default() {
            ways[link.next] = ways[link.next].saturating_add(ways[node]);
            arriving[link.next] -= 1;
            ready.extend((arriving[link.next] == 0).then_some(link.next));
        }
    }
    arriving.iter().all(|&left| left == 0).then_some(ways[links.len()])
}

impl Routes {
    /// How many routes there are in all, up to `u64::MAX`.
    pub fn ways(&self) -> u64 {
        self.ways
    }

    /// Goes on to the next route, and returns whether there is one.
    pub(super) fn advance(&mut self) -> bool {
        let Self { links, path, .. } = self;
        let mut next = if std::mem::replace(&mut self.is_started, true) {
            let has_sibling =
                |&link: &usize| links.get(link + 1).is_some_and(|it| it.from == links[link].from);
            let Some(turn) = std::iter::from_fn(|| path.pop()).find(has_sibling) else {
                return false;
            };
            turn + 1
        } else {
            first_link(links, self.source)
        };
        while let Some(link) = links.get(next) {
            path.push(next);
            next = link.next;
        }
        self.ways > 0
    }

    pub(super) fn nodes(&self) -> impl Iterator<Item = u32> {
        std::iter::once(self.source).chain(self.path.iter().map(|&link| self.links[link].to))
    }

    pub(super) fn moves(&self) -> impl Iterator<Item = u8> {
        self.path.iter().map(|&link| self.links[link].by)
    }
}

impl Iterator for Routes {
    type Item = Way;

    fn next(&mut self) -> Option<Way> {
        self.advance().then(|| {
            let name = |by: u8| self.move_names.get(usize::from(by)).cloned();
            Way { nodes: self.nodes().collect(), moves: self.moves().filter_map(name).collect() }
        })
    }
}
