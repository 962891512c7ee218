//! Lists every fastest route of a pair.
//!
//! The arcs that lie on any fastest route are found first. They form a directed acyclic graph
//! without dead ends, so a depth-first walk through it never takes a step in vain.

use crate::error::{Error, Result};
use crate::search::pair::{PairSearch, UNREACHED, count_ways};
use crate::table::{StoredPair, Table};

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
    /// Sorted, so that the links that leave a node stand together.
    links: Vec<Link>,
    /// The current route, as indexes into `links`.
    path: Vec<usize>,
    is_started: bool,
    ways: u64,
}

/// An arc of a fastest route.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Link {
    from: u32,
    /// The index of the arc's move. It is 0 in a graph.
    move_index: u8,
    to: u32,
    /// The first link that leaves `to`, or the number of links if none does.
    next: usize,
}

impl Table {
    /// Every fastest route from `n` to `k`, as many as there are ways. They come in the order of
    /// the rules' moves, or of a graph's nodes. Memory grows with the nodes that the routes pass,
    /// and not with the number of routes. It fails if a cycle of free steps makes the routes
    /// endless.
    ///
    /// ```
    /// # let table = hideseek::Table::open("data/golden/runs.table")?;
    /// let moves: Vec<_> = table.routes(1, 2)?.map(|way| way.moves).collect();
    /// assert_eq!(moves, [["x+1"], ["x*2"]]);
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn routes(&self, n: u32, k: u32) -> Result<Routes> {
        self.while_unchanged(|| {
            let is_single = false;
            let pair = StoredPair::find(self, n, k, is_single)?;
            let stored_ways = match self.stores_ways().then(|| self.ways(n, k)) {
                // Labels may hold a pair whose ways overflow. Its first routes can still be listed.
                Some(Err(Error::TooManyWays { .. })) => None,
                ways => ways.transpose()?,
            };
            let found = pair.map(|pair| self.links(&pair));
            let (links, ways) = found.transpose()?.unwrap_or_default();
            if stored_ways.is_some_and(|stored| stored != ways) {
                return Err(self.damaged(format!("its ways from {n} to {k} are wrong")));
            }
            let move_names = self.rules().moves.names();
            Ok(Routes { source: n, move_names, links, path: Vec::new(), is_started: false, ways })
        })
    }

    /// The arcs of the fastest routes, and the number of those routes.
    fn links(&self, pair: &StoredPair) -> Result<(Vec<Link>, u64)> {
        let mut links = Vec::new();
        let add_link = |from: u64, to: u64, cost| {
            // On the number line, each move that makes this step at this cost is a link of its own.
            // A graph has no moves, and gets one link.
            let moves = self.rules().moves.between(from.into(), to.into());
            let moves = moves.filter(|it| it.1 == cost).map(|(move_index, _)| move_index);
            let all = moves.chain(self.is_graph().then_some(0));
            links.extend(all.map(|move_index| Link {
                from: from as u32,
                move_index,
                to: to as u32,
                next: 0,
            }));
        };
        let ways = self.with_search_buffers(|buffers| {
            let mut search = PairSearch::new(pair, buffers, pair.ends, 0, UNREACHED)?;
            search.find_routes(&())?;
            if search.distance != pair.distance {
                return Err(pair.leads_nowhere());
            }
            count_ways(&search, &(), |_| true, add_link)
        })?;
        let Ok(ways) = ways else {
            let [n, k] = pair.ends.map(|node| node as u32);
            return Err(Error::BadGraph(self.endless_routes((n, k))?));
        };
        links.sort_unstable();
        links.dedup();
        for index in 0..links.len() {
            links[index].next = first_link(&links, links[index].to);
        }
        Ok((links, ways))
    }
}

/// The index of the first link that leaves `node`, or the number of links if none does.
fn first_link(links: &[Link], node: u32) -> usize {
    let first = links.partition_point(|link| link.from < node);
    if links.get(first).is_some_and(|link| link.from == node) { first } else { links.len() }
}

impl Routes {
    /// How many routes there are in all, up to `u64::MAX`.
    pub fn ways(&self) -> u64 {
        self.ways
    }

    /// Goes on to the next route, and returns whether there is one.
    pub(crate) fn advance(&mut self) -> bool {
        let Self { links, path, .. } = self;
        let mut next = if std::mem::replace(&mut self.is_started, true) {
            // Backtracks to the last link that has a later alternative, and takes that alternative.
            let has_sibling =
                |&link: &usize| links.get(link + 1).is_some_and(|it| it.from == links[link].from);
            let Some(branch) = std::iter::from_fn(|| path.pop()).find(has_sibling) else {
                return false;
            };
            branch + 1
        } else {
            first_link(links, self.source)
        };
        // Completes the route with the first link of each node.
        while let Some(link) = links.get(next) {
            path.push(next);
            next = link.next;
        }
        self.ways > 0
    }

    /// The nodes of the current route.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = u32> {
        std::iter::once(self.source).chain(self.path.iter().map(|&link| self.links[link].to))
    }

    /// The moves of the current route, by index.
    pub(crate) fn moves(&self) -> impl Iterator<Item = u8> {
        self.path.iter().map(|&link| self.links[link].move_index)
    }
}

impl Iterator for Routes {
    type Item = Way;

    fn next(&mut self) -> Option<Way> {
        self.advance().then(|| {
            let name = |move_index: u8| self.move_names.get(usize::from(move_index)).cloned();
            Way { nodes: self.nodes().collect(), moves: self.moves().filter_map(name).collect() }
        })
    }
}
