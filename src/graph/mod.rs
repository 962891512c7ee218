//! Graphs: the number line under some moves, or a user's edges. Searches see both as a [`Graph`].

mod adjacency;
mod arc_data;
mod components;
mod decimal;
mod free_cycle;
mod generate;
mod moves;
mod names;
mod network;
mod nodes;
mod notes;
mod order;

use std::sync::Arc as Shared;

pub use crate::error::{MAX_LIMIT, Name};
pub(crate) use adjacency::Adjacency;
pub(crate) use arc_data::{EdgeIds, SecondCosts};
pub(crate) use components::components_in_order;
pub use decimal::Decimal;
pub use generate::Generator;
pub(crate) use moves::Move;
pub use moves::{Arc, CEILING_LIMIT, Moves, Rules};
pub(crate) use names::{Bytes, NameKind, Names, mix};
pub(crate) use network::direction_needed;
pub use network::{EDGE_LIMIT, NODE_LIMIT, Network};
pub use nodes::{NodeSet, Nodes};
pub use notes::ImportNotes;
pub(crate) use order::in_balls;

use crate::cells::Cell;
use crate::error::{Error, Result};
use crate::support::progress::checkpoint_at;

/// The nodes `0..=ceiling` and the arcs between them. Sources and targets lie in `0..=max`.
///
/// On the number line a node is a position. A [`Network`]'s nodes are their indexes.
#[derive(Clone, Debug)]
pub struct Graph {
    forward: Links,
    backward: Links,
    /// The arcs of `forward` and of `backward` with their second costs, if they have those.
    second_costs: Option<[Shared<Adjacency>; 2]>,
    max: u32,
    ceiling: u32,
    /// Whether searches count ways.
    counts: bool,
}

/// A graph's arcs in one direction: computed from moves, or stored as edges.
#[derive(Clone, Debug)]
pub(crate) enum Links {
    Moves(Vec<Arc>),
    Edges(Shared<Adjacency>),
}

impl Graph {
    /// The graph that answers all pairs in `0..=max`, with their ways if `counts` is set.
    pub fn new(rules: &Rules, max: u32, counts: bool) -> Result<Self> {
        let ceiling = rules.search_ceiling(max);
        // Where the rules have a free cycle and also need a ceiling, the cycle is reported. No
        // ceiling would mend it.
        if let (Err(Error::CeilingNeeded { .. }), true) = (&ceiling, counts) {
            free_cycle::refuse_moves(&rules.moves, max.max(free_cycle::LOW_CEILING))?;
        }
        let ceiling = ceiling?;
        if counts {
            free_cycle::refuse_moves(&rules.moves, ceiling)?;
        }
        Ok(Self::of_moves(&rules.moves, max, ceiling, counts))
    }

    /// The number line under `moves`. This neither checks the ceiling nor looks for free cycles.
    pub(crate) fn of_moves(moves: &Moves, max: u32, ceiling: u32, counts: bool) -> Self {
        let forward = Links::Moves(moves.0.iter().map(|&one| Arc::new(one)).collect());
        let backward = Links::Moves(moves.0.iter().map(|one| Arc::new(one.undone())).collect());
        Self { forward, backward, second_costs: None, max, ceiling, counts }
    }

    /// The graph of stored arcs and their reverses, which must have at least one node. This does
    /// not look for free cycles.
    pub(crate) fn of_edges([forward, backward]: [Shared<Adjacency>; 2], counts: bool) -> Self {
        let max = forward.nodes() as u32 - 1;
        let (forward, backward) = (Links::Edges(forward), Links::Edges(backward));
        Self { forward, backward, second_costs: None, max, ceiling: max, counts }
    }

    /// The same graph, whose stored arcs have these second costs.
    pub(crate) fn with_second_costs(self, costs: Option<&SecondCosts>) -> Self {
        Self { second_costs: costs.map(|costs| costs.arcs.clone()), ..self }
    }

    /// The arcs with their second costs: those that leave each node if `direction` is 0, and those
    /// that enter it if `direction` is 1.
    pub(crate) fn second_costs(&self, direction: usize) -> Option<&Shared<Adjacency>> {
        self.second_costs.as_ref().map(|costs| &costs[direction])
    }

    pub(crate) fn has_second_costs(&self) -> bool {
        self.second_costs.is_some()
    }

    /// The graph with every arc turned around: its answer for (K, N) is this one's for (N, K).
    pub(crate) fn reversed(&self) -> Self {
        let second_costs = self.second_costs.clone().map(|[forward, backward]| [backward, forward]);
        Self {
            forward: self.backward.clone(),
            backward: self.forward.clone(),
            second_costs,
            ..*self
        }
    }

    /// The graph for a search that goes against the arcs if it `is_backward`, and else along them.
    pub(crate) fn reversed_if(&self, is_backward: bool) -> Self {
        if is_backward { self.reversed() } else { self.clone() }
    }

    /// The number line under this graph's moves, with a lower `max` and `ceiling`.
    pub(crate) fn shrunk(&self, max: u32, ceiling: u32) -> Self {
        Self { max, ceiling, ..self.clone() }
    }

    /// Each arc that leaves `node`, as where it leads and what it costs.
    #[inline]
    pub fn successors(&self, node: u32) -> impl Iterator<Item = (u32, u64)> + Clone {
        self.forward.of(node, self.ceiling)
    }

    /// Each arc that leads to `node`, as where it starts and what it costs.
    pub fn predecessors(&self, node: u32) -> impl Iterator<Item = (u32, u64)> {
        self.backward.of(node, self.ceiling)
    }

    /// The reversed graph under new numbers. Row i holds the arcs into `nodes[i]`, and `number`
    /// gives the new number of the node that each arc comes from.
    pub(crate) fn arcs_into(
        &self,
        nodes: &[u32],
        number: impl Fn(u32) -> u32,
    ) -> Result<Adjacency> {
        let mut costs = self.forward.costs();
        let first = costs.next().unwrap_or(1);
        let is_uniform = costs.all(|cost| cost == first);
        let (mut starts, mut heads, mut costs) = (vec![0], Vec::new(), Vec::new());
        heads.reserve(self.arcs_per_search());
        for (turn, &node) in nodes.iter().enumerate() {
            checkpoint_at(turn)?;
            match self.backward.edges() {
                Some(edges) => heads.extend(edges.heads_of(node).iter().map(|&it| number(it))),
                None => heads.extend(self.predecessors(node).map(|(tail, _)| number(tail))),
            }
            if !is_uniform {
                self.predecessors(node).for_each(|(_, cost)| costs.push(cost));
            }
            starts.push(heads.len() as u32);
        }
        // If all arcs cost the same, that one cost is stored.
        costs.resize(costs.len().max(1), first);
        Ok(Adjacency { starts, heads, costs })
    }

    /// The moves that leave every position of the number line. A [`Network`] has none.
    pub fn arcs(&self) -> &[Arc] {
        self.forward.moves()
    }

    /// The moves that lead from every position to its predecessors.
    pub fn reverse_arcs(&self) -> &[Arc] {
        self.backward.moves()
    }

    /// The largest source and target.
    pub fn max(&self) -> u32 {
        self.max
    }

    /// The highest node.
    pub fn ceiling(&self) -> u32 {
        self.ceiling
    }

    /// The count at which ways saturate: 1 without counts, else [`Cell::TOO_MANY_WAYS`].
    pub fn ways_cap(&self) -> u64 {
        if self.counts { Cell::TOO_MANY_WAYS } else { 1 }
    }

    pub(crate) fn has_counts(&self) -> bool {
        self.counts
    }

    pub(crate) fn links(&self) -> &Links {
        &self.forward
    }

    /// How many nodes a search may visit: `0..=ceiling`.
    pub(crate) fn positions(&self) -> usize {
        self.ceiling as usize + 1
    }

    /// How many nodes can be a source or a target: `0..=max`.
    pub(crate) fn targets(&self) -> usize {
        self.max as usize + 1
    }

    /// About how many steps one plain search takes at most.
    pub(crate) fn arcs_per_search(&self) -> usize {
        match &self.forward {
            Links::Moves(arcs) => self.positions() * arcs.len(),
            Links::Edges(edges) => self.positions() + edges.arcs(),
        }
    }

    /// The one cost that all arcs have, if they have the same cost and it is not 0.
    pub(crate) fn uniform_cost(&self) -> Option<u64> {
        let mut costs = self.forward.costs();
        costs.next().filter(|&first| first > 0 && costs.all(|cost| cost == first))
    }

    pub(crate) fn least_cost(&self) -> u64 {
        self.forward.costs().min().unwrap_or(0)
    }

    pub(crate) fn has_free_arcs(&self) -> bool {
        self.forward.costs().any(|cost| cost == 0)
    }

    /// Whether the graph is known to be its own reverse.
    pub(crate) fn is_undirected(&self) -> bool {
        match (&self.forward, &self.backward) {
            (Links::Edges(forward), Links::Edges(backward)) => Shared::ptr_eq(forward, backward),
            _ => false,
        }
    }

    /// Whether most positions lie above `max`, so that a search gains by stopping early.
    pub(crate) fn has_high_ceiling(&self) -> bool {
        self.positions() > 2 * self.targets() + 64
    }
}

impl Links {
    #[inline]
    fn moves(&self) -> &[Arc] {
        if let Self::Moves(arcs) = self { arcs } else { &[] }
    }

    #[inline]
    fn edges(&self) -> Option<&Adjacency> {
        if let Self::Edges(edges) = self { Some(edges) } else { None }
    }

    /// The head and the cost of each arc from `node`. Either the moves or the edges are empty, so
    /// chaining them gives one type of iterator for both kinds of graph.
    #[inline]
    fn of(&self, node: u32, ceiling: u32) -> impl Iterator<Item = (u32, u64)> + Clone {
        let by_move = move |arc: &Arc| Some((arc.follow(node, ceiling)?, arc.cost()));
        self.moves().iter().filter_map(by_move).chain(Adjacency::of_any(self.edges(), node))
    }

    /// Every cost that occurs, at least once.
    fn costs(&self) -> impl Iterator<Item = u64> {
        let edges = self.edges().into_iter().flat_map(|edges| edges.costs.iter().copied());
        self.moves().iter().map(|arc| arc.cost()).chain(edges)
    }
}
