//! A user's own graph: named nodes, and edges with exact costs.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::names::{hash, mix};
use super::{
    Adjacency, EdgeIds, Graph, ImportNotes, Name, NameKind, Names, SecondCosts, free_cycle,
};
use crate::error::Limit;
use crate::error::{Error, Remedy, Result};

/// The most nodes in a graph.
pub const NODE_LIMIT: u32 = 100_000_000;
/// The most edges in a graph.
pub const EDGE_LIMIT: u64 = 1_000_000_000;

/// A graph to [`Build`](crate::Build) a table for. Cloning it copies nothing.
///
/// It comes from [`Import`](crate::Import), [`Edges`](crate::Edges) or a
/// [`Generator`](crate::Generator). Of parallel edges the cheapest counts, once, and loops are
/// ignored.
#[derive(Clone)]
pub struct Network {
    pub(crate) names: Arc<Names>,
    /// The arcs, and the arcs turned around. In an undirected graph, both are one allocation.
    pub(crate) arcs: [Arc<Adjacency>; 2],
    pub(crate) second_costs: Option<SecondCosts>,
    /// For each of the arcs, the id of its edge.
    pub(crate) edge_ids: Option<Arc<EdgeIds>>,
    decimals: u8,
    parallel_edges: u64,
    loops: u64,
    pub(crate) notes: ImportNotes,
    fingerprint: Arc<OnceLock<u64>>,
}

impl Network {
    /// The nodes `0..nodes`, with edges that are each two nodes and a whole cost.
    ///
    /// ```
    /// let triangle = hideseek::Network::numbered(3, &[(0, 1, 5), (1, 2, 5), (0, 2, 10)], false)?;
    /// assert_eq!(triangle.arcs(), 6);
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn numbered(nodes: u32, edges: &[(u32, u32, u64)], is_directed: bool) -> Result<Self> {
        Self::check_size(nodes.into(), edges.len() as u64)?;
        if let Some((from, to, _)) = edges.iter().find(|(from, to, _)| *from.max(to) >= nodes) {
            return Err(Error::invalid(format!("the edge from {from} to {to} leaves 0..{nodes}")));
        }
        Self::new(Names::counted(0, nodes).into(), edges.iter().copied(), 0, Some(is_directed))
    }

    /// Refuses a graph that exceeds a limit, or that the memory could not hold.
    pub(crate) fn check_size(nodes: u64, edges: u64) -> Result<()> {
        Self::check_size_with_names(nodes, edges, 0)
    }

    /// Like [`Self::check_size`], for a graph whose names take `name_bytes` and have yet to be sorted
    /// and indexed.
    pub(crate) fn check_size_with_names(nodes: u64, edges: u64, name_bytes: u64) -> Result<()> {
        if nodes > NODE_LIMIT.into() || edges > EDGE_LIMIT {
            return Err(Error::BadGraph(format!(
                "{nodes} nodes and {edges} edges are above the limit of 10^8 nodes and 10^9 edges"
            )));
        }
        let remedy = |_| Remedy::new("use a machine with more memory", []);
        let need = 16 * nodes + 48 * edges + 2 * name_bytes;
        Limit::admit_memory("the graph", need, remedy)
    }

    /// Makes the graph of `edges`, which join nodes of `names` at costs in units of 10^-`decimals`.
    ///
    /// If `is_directed` is `None`, every edge must be listed in both directions. The caller must
    /// have checked the size with [`Self::check_size`].
    pub(crate) fn new(
        names: Arc<Names>,
        edges: impl Iterator<Item = (u32, u32, u64)> + Clone,
        decimals: u8,
        is_directed: Option<bool>,
    ) -> Result<Self> {
        if names.len == 0 {
            return Err(Error::BadGraph("the graph has no nodes".to_owned()));
        }
        let listed = edges.clone().count();
        // How many arcs each edge makes.
        let copies = if is_directed == Some(false) { 2 } else { 1 };
        let edges = edges.filter(|(from, to, _)| from != to);
        let unturned = (copies == 2).then(|| edges.clone()).into_iter().flatten();
        let turned = edges.map(|(from, to, cost)| (to, from, cost)).chain(unturned);
        // A radix sort in two stable passes: the turned arcs are grouped by head, and turning them
        // back groups them by tail.
        let mut forward = Adjacency::new(names.len as usize, turned)?.reversed()?;
        let without_loops = forward.arcs() / copies;
        forward.merge_parallel()?;
        if forward.longest_route() > i64::MAX as u128 {
            return Err(Error::CostsTooLarge { decimals: fitting_decimals(&forward, decimals) });
        }

        // `None` if the graph is its own reverse.
        let backward =
            (copies == 1).then(|| forward.reversed()).transpose()?.filter(|it| *it != forward);
        if let (Some(backward), None) = (&backward, is_directed) {
            return Err(direction_needed(&names, &forward, backward));
        }
        let parallel_edges = (without_loops - forward.arcs() / copies) as u64;
        let loops = (listed - without_loops) as u64;
        let forward = Arc::new(forward);
        let backward = backward.map_or_else(|| Arc::clone(&forward), Arc::new);
        Ok(Self { parallel_edges, loops, ..Self::of_arcs(names, [forward, backward], decimals) })
    }

    /// Marks each name as the spelling of a Python tuple, if the names are text. A table keeps the
    /// mark, but treats the names like any other text.
    #[doc(hidden)]
    pub fn with_tuple_names(mut self) -> Self {
        if self.names.kind == NameKind::Text {
            Arc::make_mut(&mut self.names).first = 1;
        }
        self
    }

    /// Whether the names were marked by [`Self::with_tuple_names`].
    #[doc(hidden)]
    pub fn has_tuple_names(&self) -> bool {
        self.names.are_tuples()
    }

    /// A graph whose arcs are sorted and merged already.
    pub(crate) fn of_arcs(names: Arc<Names>, arcs: [Arc<Adjacency>; 2], decimals: u8) -> Self {
        Self {
            names,
            arcs,
            second_costs: None,
            edge_ids: None,
            decimals,
            parallel_edges: 0,
            loops: 0,
            notes: ImportNotes::default(),
            fingerprint: Arc::default(),
        }
    }

    /// The number of nodes.
    pub fn nodes(&self) -> u32 {
        self.names.len
    }

    /// The number of arcs after merging. An undirected edge is two.
    pub fn arcs(&self) -> u64 {
        self.arcs[0].arcs() as u64
    }

    /// Whether some arc has no reverse of the same cost and second cost.
    pub fn is_directed(&self) -> bool {
        !Arc::ptr_eq(&self.arcs[0], &self.arcs[1])
    }

    /// How many decimal places the costs have. Costs and distances are counted in units of
    /// 10^-`decimals`.
    pub fn decimals(&self) -> u8 {
        self.decimals
    }

    /// How many edges repeated another one, and were merged with it.
    pub fn parallel_edges(&self) -> u64 {
        self.parallel_edges
    }

    /// How many edges led from a node to itself, and were ignored.
    pub fn loops(&self) -> u64 {
        self.loops
    }

    /// The name of the node with this index, if there is one.
    pub fn name(&self, node: u32) -> Option<Name<'_>> {
        (node < self.nodes()).then(|| self.names.name(node).ok())?
    }

    /// The index of the node that has `name`, if there is one.
    pub fn node<'a>(&self, name: impl Into<Name<'a>>) -> Option<u32> {
        self.names.find(&name.into()).ok()?
    }

    /// The graph to search. With `counts`, the caller must have checked
    /// [`Self::refuse_free_cycle`].
    pub(crate) fn graph(&self, counts: bool) -> Graph {
        Graph::of_edges(self.arcs.clone(), counts).with_second_costs(self.second_costs.as_ref())
    }

    /// Fails if edges of cost 0 form a cycle, since the ways could then not be counted.
    pub(crate) fn refuse_free_cycle(&self) -> Result<()> {
        let graph = self.graph(true);
        match graph.has_free_arcs().then(|| free_cycle::find(&graph)).flatten() {
            Some(cycle) => Err(Error::FreeEdges { node: self.names.name(cycle[0])?.into_owned() }),
            None => Ok(()),
        }
    }

    /// A hash of the names, arcs and costs. It does not depend on the order in which they were
    /// listed.
    pub(crate) fn fingerprint(&self) -> u64 {
        *self
            .fingerprint
            .get_or_init(|| self.hash_arcs(|arc| self.arcs[0].cost(arc), self.decimals.into()))
    }

    /// Hashes each node and each arc by its names, and adds the hashes up, so that their order does
    /// not matter. An arc's hash also covers its `value`, and the `unit` of all values.
    pub(super) fn hash_arcs(&self, value: impl Fn(usize) -> u64, unit: u64) -> u64 {
        let of_name = |name| match name {
            Name::Integer(value) => mix(mix(1, value as u64), 1),
            Name::Text(text) => mix(hash(text.as_bytes()), 2),
        };
        let nodes: Vec<u64> =
            (0..self.nodes()).filter_map(|node| self.name(node)).map(of_name).collect();
        let of_node = |(from, &own): (u32, &u64)| {
            let (start, arcs) = (mix(0, own), &*self.arcs[0]);
            let of_arc = |arc: usize| {
                mix(mix(mix(start, nodes[arcs.heads[arc] as usize]), value(arc)), unit)
            };
            arcs.range(from).map(of_arc).fold(own, u64::wrapping_add)
        };
        (0..).zip(&nodes).map(of_node).fold(0, u64::wrapping_add)
    }
}

/// The error for the first arc of `forward` that has no reverse of the same cost. `backward` has
/// the arcs turned around.
pub(crate) fn direction_needed(names: &Names, forward: &Adjacency, backward: &Adjacency) -> Error {
    // The first difference between the two sorted lists is an arc without a reverse.
    let mut pairs = forward.all().zip(backward.all());
    let (own, turned) = pairs.find(|(own, turned)| own != turned).unwrap_or_default();
    let (from, to) = if own < turned { (own.0, own.1) } else { (turned.1, turned.0) };
    match [from, to].map(|node| names.name(node).map(Name::into_owned)) {
        [Ok(from), Ok(to)] => Error::DirectionNeeded { from, to },
        [Err(error), _] | [_, Err(error)] => error,
    }
}

/// The most decimal places, up to `decimals`, with which the cost of every route would fit in 63
/// bits, even if each cost were rounded up.
pub(super) fn fitting_decimals(arcs: &Adjacency, decimals: u8) -> Option<u8> {
    let longest = std::iter::successors(Some(arcs.longest_route()), |longest| Some(longest / 10));
    let mut fewer = (0..=decimals).rev().zip(longest);
    fewer.find(|&(_, longest)| longest + arcs.nodes() as u128 <= i64::MAX as u128).map(|it| it.0)
}

impl fmt::Display for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a graph of {} nodes and {} arcs", self.nodes(), self.arcs())
    }
}

impl fmt::Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Network({self})")
    }
}
