//! The graph that a table answers for: its nodes' names and its arcs.

use std::ops::{RangeBounds, RangeInclusive};
use std::sync::Arc;

use super::Table;
use super::arrays::{ARCS, NAMES};
use super::catalog::Catalog;
use crate::cells::Answer;
use crate::error::{Error, Result, Setting};
use crate::graph::{Adjacency, Bytes, Decimal, Graph, Name, NameKind, Names, Network};
use crate::support::pages::Array;

/// Where the heads and the costs of the arcs stand among a table's arrays. Their starts come first.
const HEADS: usize = ARCS + 1;
const COSTS: usize = ARCS + 2;
/// The first of the three arrays of the reversed arcs. They are empty in an undirected graph.
const REVERSED_ARCS: usize = ARCS + 3;
/// The bytes of one head, which is the node that an arc leads to.
const HEAD_LEN: usize = 4;
/// The bytes of one cost.
const COST_LEN: usize = 8;

impl Table {
    /// Whether the table is for a [`Network`](crate::Network), and not for the number line.
    pub fn is_graph(&self) -> bool {
        self.file.line.is_none()
    }

    /// The number of nodes. Their indexes, which most methods take, run from 0 to [`Table::max`].
    pub fn nodes(&self) -> u32 {
        self.max() + 1
    }

    /// The number of arcs between the nodes. An undirected edge is two.
    pub fn arcs(&self) -> u64 {
        match &self.header().rules {
            Some(rules) => rules.moves.arcs_within(self.max()),
            None => (self.array(HEADS).len() / HEAD_LEN) as u64,
        }
    }

    /// Whether the nodes' names are text, and not integers.
    pub fn has_text_names(&self) -> bool {
        self.names().kind == NameKind::Text
    }

    /// Whether the nodes' names spell tuples. See
    /// [`Network::with_tuple_names`](crate::Network::with_tuple_names).
    #[doc(hidden)]
    pub fn has_tuple_names(&self) -> bool {
        self.names().are_tuples()
    }

    /// The decimal places of a distance: with 2, a stored 150 means 1.5. It is 0 unless the costs
    /// had fractions.
    pub fn decimals(&self) -> u8 {
        self.header().catalog.decimals
    }

    /// A distance, or a sum of distances, in the unit of the costs.
    pub fn decimal(&self, distance: impl Into<u128>) -> Decimal {
        Decimal { units: distance.into(), places: self.decimals() }
    }

    /// The stored distances that lie in `range`, which is in the unit of the costs. The result may
    /// be empty.
    pub fn distances(&self, range: impl RangeBounds<Decimal>) -> RangeInclusive<u64> {
        Decimal::units_within(range, self.decimals())
    }

    /// The range that a user means by a single `distance`. Where distances count steps, that is
    /// exactly this distance. On a graph with costs the user could also mean "at most", so a single
    /// number is refused.
    #[doc(hidden)]
    pub fn single_distance(&self, distance: Decimal) -> Result<RangeInclusive<u64>> {
        let counts_steps =
            self.decimals() == 0 && self.while_unchanged(|| self.uniform_cost())? == Some(1);
        if !self.is_graph() || self.arcs() == 0 || counts_steps {
            return Ok(self.distances(distance..=distance));
        }
        let cause = format!("on a graph with costs, a distance of {distance} is ambiguous");
        let readings = [format!("..={distance}"), format!("{distance}..={distance}")];
        let readings = readings.map(|range| Setting::To("distance", range));
        Err(Error::advised(cause, "give {} for at most that, or {} for exactly that", readings))
    }

    /// The index of the node that has `name`, in O(1).
    pub fn node<'a>(&self, name: impl Into<Name<'a>>) -> Result<u32> {
        let name = name.into();
        self.names().find(&name)?.ok_or_else(|| self.unknown(&name))
    }

    /// The name of the node with this index.
    pub fn name(&self, node: u32) -> Result<Name<'_>> {
        self.require_within(node)?;
        let names = self.names();
        names.name_with(node, |range| names.arrays[0].slice(range))
    }

    /// The answer for two nodes that are given by name.
    ///
    /// ```
    /// # let table = hideseek::Table::open("data/golden/runs.table")?;
    /// assert_eq!(table.get_by_name(5, "17")?.distance(), Some(4));
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn get_by_name<'a>(
        &self,
        source: impl Into<Name<'a>>,
        target: impl Into<Name<'a>>,
    ) -> Result<Answer> {
        self.get(self.node(source)?, self.node(target)?)
    }

    /// The index of names. A loop over many names should call this once, before the loop.
    #[inline]
    pub(crate) fn names(&self) -> Names<Array<'_>> {
        let Catalog { names: kind, first_name: first, .. } = self.header().catalog;
        let arrays = std::array::from_fn(|index| self.array(NAMES + index));
        Names { kind, len: self.nodes(), first, arrays }
    }

    /// The error for a name that no node has.
    pub(crate) fn unknown(&self, name: &Name) -> Error {
        match name.as_integer().map(u64::try_from) {
            Some(Ok(position)) if !self.is_graph() => {
                Error::BeyondTable { position, max: self.max() }
            }
            _ => Error::UnknownNode {
                name: name.clone().into_owned(),
                among: self.path().display().to_string(),
            },
        }
    }

    /// The graph that the answers are for. A network's arcs are all read into memory.
    pub fn graph(&self) -> Result<Graph> {
        self.graph_counting(self.stores_ways())
    }

    /// The graph to search. Without `counts`, searches of it skip the ways and are quicker.
    pub(crate) fn graph_counting(&self, counts: bool) -> Result<Graph> {
        let header = self.header();
        Ok(match &header.rules {
            Some(rules) => Graph::of_moves(&rules.moves, header.max, header.search_ceiling, counts),
            None => Graph::of_edges(self.adjacencies()?, counts),
        })
    }

    /// [`Self::graph`] with any second costs.
    pub(super) fn graph_with_second_costs(&self) -> Result<Graph> {
        if !self.has_second_cost() {
            return self.graph();
        }
        // A search needs no names, and reading them would take longer than it does.
        let names = Names::counted(0, self.nodes()).into();
        let network = Network::of_arcs(names, self.adjacencies()?, self.decimals());
        Ok(self.with_second_costs(network)?.graph(self.stores_ways()))
    }

    /// A graph's names and arcs, read whole.
    pub(super) fn network(&self) -> Result<Network> {
        Network::check_size(self.nodes().into(), self.arcs())?;
        let names = match self.names() {
            Names { kind: NameKind::Counted, first, len, .. } => Names::counted(first, len),
            // The index of names is rebuilt and not copied. A stored index may be damaged, and only
            // a table reads one with bounds checks.
            _ => {
                Names::of(&(0..self.nodes()).map(|it| self.name(it)).collect::<Result<Vec<_>>>()?)?
            }
        };
        let network = Network::of_arcs(names.into(), self.adjacencies()?, self.decimals());
        let network = self.with_edge_ids(self.with_second_costs(network)?)?;
        Ok(if self.has_tuple_names() { network.with_tuple_names() } else { network })
    }

    /// A graph's arcs, and the arcs turned around.
    pub(super) fn adjacencies(&self) -> Result<[Arc<Adjacency>; 2]> {
        if let Some(arcs) = self.file.arcs.get() {
            return Ok(arcs.clone());
        }
        let read = |[starts, heads, costs]: [Array; 3]| {
            let arcs = Adjacency {
                starts: starts.to_vec(u32::from_le_bytes)?,
                heads: heads.to_vec(u32::from_le_bytes)?,
                costs: costs.to_vec(u64::from_le_bytes)?,
            };
            let is_valid = arcs.is_valid() && arcs.nodes() == self.nodes() as usize;
            is_valid
                .then(|| Arc::new(arcs))
                .ok_or_else(|| self.damaged("its graph makes no sense".into()))
        };
        let [forward_arrays, backward_arrays] =
            [false, true].map(|is_backward| self.arc_arrays(is_backward));
        let forward = read(forward_arrays)?;
        let backward =
            if self.is_undirected() { Arc::clone(&forward) } else { read(backward_arrays)? };
        Ok(self.file.arcs.get_or_init(|| [forward, backward]).clone())
    }

    /// The other end and the cost of each arc that leaves `node`, or with `is_backward` of each arc
    /// that enters it. No other arcs are read. On the number line the other end may lie above
    /// `max`.
    #[inline]
    pub(crate) fn arcs_of(
        &self,
        node: u32,
        is_backward: bool,
    ) -> Result<impl Iterator<Item = (u32, u64)>> {
        // The number line has only moves, and a graph only stored arcs. Chaining the two gives one
        // type of iterator for both.
        let (mut moves, mut heads, mut costs): (&[_], &[u8], &[u8]) = (&[], &[], &[]);
        match &self.file.line {
            Some(line) => moves = if is_backward { line.reverse_arcs() } else { line.arcs() },
            None => (heads, costs) = self.stored_arcs(node, is_backward)?,
        }
        let ceiling = self.header().search_ceiling;
        let heads = heads.as_chunks().0.iter().map(|&head| u32::from_le_bytes(head));
        let costs = costs.as_chunks().0.iter().map(|&cost| u64::from_le_bytes(cost));
        let moves =
            moves.iter().filter_map(move |arc| Some((arc.follow(node, ceiling)?, arc.cost())));
        // `cycle` repeats a cost that is stored once for all arcs.
        Ok(moves.chain(heads.zip(costs.cycle())))
    }

    /// The cost of the arc from `from` to `to`, if the graph has such an arc.
    pub(crate) fn arc_cost(&self, from: u32, to: u32) -> Result<Option<u64>> {
        let (heads, costs) = self.stored_arcs(from, false)?;
        let arc = heads.as_chunks().0.binary_search_by_key(&to, |&head| u32::from_le_bytes(head));
        let costs = costs.as_chunks().0;
        // The remainder picks the only cost, where one is stored for all arcs.
        Ok(arc.ok().map(|arc| u64::from_le_bytes(costs[arc % costs.len()])))
    }

    /// The index of the arc from `from` to `to` among all arcs. The table's own routes take only
    /// arcs that exist, so a missing one shows damage.
    pub(super) fn arc_index(&self, from: u32, to: u32) -> Result<usize> {
        let heads = self.stored_arcs(from, false)?.0.as_chunks().0;
        match heads.binary_search_by_key(&to, |&head| u32::from_le_bytes(head)) {
            Ok(place) => Ok(self.array(ARCS).u32(from)? as usize + place),
            Err(_) => Err(self.damaged(format!("it lacks the arc from {from} to {to}"))),
        }
    }

    /// The bytes of the heads and the costs of a node's arcs. Where all arcs cost the same, there
    /// is only one cost.
    #[inline]
    fn stored_arcs(&self, node: u32, is_backward: bool) -> Result<(&[u8], &[u8])> {
        let [starts, heads, costs] = self.arc_arrays(is_backward);
        let (start, end) =
            (starts.u32(node)? as usize, starts.u32(node.saturating_add(1))? as usize);
        let is_uniform = costs.len() == COST_LEN;
        let own_costs = if is_uniform { 0..COST_LEN } else { COST_LEN * start..COST_LEN * end };
        Ok((heads.slice(HEAD_LEN * start..HEAD_LEN * end)?, costs.slice(own_costs)?))
    }

    /// What every arc of a graph costs, if the table stores one cost for all.
    pub(crate) fn uniform_cost(&self) -> Result<Option<u64>> {
        let costs = self.array(COSTS);
        (costs.len() == COST_LEN).then(|| costs.element(0).map(u64::from_le_bytes)).transpose()
    }

    /// A distance that no pair of a graph is above. Where the costs differ, that takes reading them.
    pub(crate) fn distance_bound(&self, may_read_arcs: bool) -> Result<Option<u64>> {
        Ok(match self.uniform_cost()? {
            // A route has fewer arcs than the graph has nodes.
            Some(cost) => Some(cost.saturating_mul(self.max().into())),
            None if may_read_arcs => self.adjacencies()?[0].longest_route().try_into().ok(),
            None => None,
        })
    }

    /// A cost that no arc is below, and one that no arc is above.
    pub(crate) fn arc_cost_bounds(&self) -> Result<[u64; 2]> {
        if self.is_graph() {
            // Where a graph's costs differ, they are not known without reading all its edges.
            return Ok(self.uniform_cost()?.map_or([0, u64::MAX], |cost| [cost, cost]));
        }
        let costs = self.rules().moves.0.iter().map(|one| u64::from(one.cost));
        Ok([costs.clone().min().unwrap_or(0), costs.max().unwrap_or(0)])
    }

    /// Whether no reversed arcs are stored. That is also true of the number line, which stores no
    /// arcs at all.
    pub(crate) fn is_undirected(&self) -> bool {
        self.array(REVERSED_ARCS).len() == 0
    }

    /// The starts, the heads and the costs of the arcs, or of the reversed arcs.
    pub(super) fn arc_arrays(&self, is_backward: bool) -> [Array<'_>; 3] {
        let first = if is_backward && !self.is_undirected() { REVERSED_ARCS } else { ARCS };
        std::array::from_fn(|index| self.array(first + index))
    }
}
