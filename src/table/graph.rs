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
            None => self.array(ARCS + 1).len() as u64 / 4,
        }
    }

    /// Whether the nodes' names are text, and not integers.
    pub fn has_text_names(&self) -> bool {
        self.names().kind == NameKind::Text
    }

    /// Whether that text spells tuples. See [`Network::with_tuple_names`](crate::Network::with_tuple_names).
    #[doc(hidden)]
    pub fn has_tuple_names(&self) -> bool {
        self.names().are_tuples()
    }

    /// Distances are counted in units of 10^-this. It is 0 unless the costs had fractions.
    pub fn decimals(&self) -> u8 {
        self.header().catalog.decimals
    }

    /// A distance, or a sum of distances, in the unit of the costs.
    pub fn decimal(&self, distance: impl Into<u128>) -> Decimal {
        Decimal { units: distance.into(), places: self.decimals() }
    }

    /// The distances that lie in `range`, which is in the unit of the costs. There may be none.
    pub fn distances(&self, range: impl RangeBounds<Decimal>) -> RangeInclusive<u64> {
        Decimal::units_within(range, self.decimals())
    }

    /// The range that a user means by one number. Where steps are counted, that is exactly this
    /// distance. On a graph with costs it may as well be a radius, and is refused.
    #[doc(hidden)]
    pub fn single_distance(&self, distance: Decimal) -> Result<RangeInclusive<u64>> {
        let counts_steps =
            self.decimals() == 0 && self.while_unchanged(|| self.uniform_cost())? == Some(1);
        if !self.is_graph() || self.arcs() == 0 || counts_steps {
            return Ok(self.distances(distance..=distance));
        }
        let cause = format!("on a graph with costs, a distance of {distance} has two readings");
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

    /// The index of names. A loop over many names should take it once.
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

    /// The graph that the answers are for. A stored one is read whole.
    pub fn graph(&self) -> Result<Graph> {
        self.graph_counting(self.stores_ways())
    }

    /// The graph for searches that count the ways, or for quicker ones that do not.
    pub(crate) fn graph_counting(&self, counts: bool) -> Result<Graph> {
        let header = self.header();
        Ok(match &header.rules {
            Some(rules) => Graph::of_moves(&rules.moves, header.max, header.search_ceiling, counts),
            None => Graph::of_edges(self.adjacencies()?, counts),
        })
    }

    /// A graph's names and arcs, read whole.
    pub(super) fn network(&self) -> Result<Network> {
        Network::check_size(self.nodes().into(), self.arcs())?;
        let names = match self.names() {
            Names { kind: NameKind::Counted, first, len, .. } => Names::counted(first, len),
            // The index is made anew, since only a table's own arrays are read with bounds checks.
            _ => {
                Names::of(&(0..self.nodes()).map(|it| self.name(it)).collect::<Result<Vec<_>>>()?)?
            }
        };
        let network = Network::of_arcs(names.into(), self.adjacencies()?, self.decimals());
        Ok(if self.has_tuple_names() { network.with_tuple_names() } else { network })
    }

    /// A graph's arcs, and the arcs turned around.
    fn adjacencies(&self) -> Result<[Arc<Adjacency>; 2]> {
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
        let forward = read(self.arc_arrays(false))?;
        let backward =
            if self.is_undirected() { Arc::clone(&forward) } else { read(self.arc_arrays(true))? };
        Ok([forward, backward])
    }

    /// Each arc that leaves `node`, or that enters it, as its other end and its cost. It reads
    /// nothing else of the graph. On the number line they reach above `max`.
    #[inline]
    pub(crate) fn arcs_of(
        &self,
        node: u32,
        is_backward: bool,
    ) -> Result<impl Iterator<Item = (u32, u64)>> {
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
        Ok(moves.chain(heads.zip(costs.cycle())))
    }

    /// The cost of a graph's arc, if it has that one.
    pub(crate) fn arc_cost(&self, from: u32, to: u32) -> Result<Option<u64>> {
        let (heads, costs) = self.stored_arcs(from, false)?;
        let arc = heads.as_chunks().0.binary_search_by_key(&to, |&head| u32::from_le_bytes(head));
        let costs = costs.as_chunks().0;
        Ok(arc.ok().map(|arc| u64::from_le_bytes(costs[arc % costs.len()])))
    }

    /// The bytes of a node's heads, and of their costs or of the one cost of all arcs.
    #[inline]
    fn stored_arcs(&self, node: u32, is_backward: bool) -> Result<(&[u8], &[u8])> {
        let [starts, heads, costs] = self.arc_arrays(is_backward);
        let (start, end) =
            (starts.u32(node)? as usize, starts.u32(node.saturating_add(1))? as usize);
        let own_costs = if costs.len() == 8 { 0..8 } else { 8 * start..8 * end };
        Ok((heads.slice(4 * start..4 * end)?, costs.slice(own_costs)?))
    }

    /// What every arc of a graph costs, if the table stores one cost for all.
    pub(crate) fn uniform_cost(&self) -> Result<Option<u64>> {
        let costs = self.array(ARCS + 2);
        (costs.len() == 8).then(|| costs.element(0).map(u64::from_le_bytes)).transpose()
    }

    pub(crate) fn is_undirected(&self) -> bool {
        self.array(ARCS + 3).len() == 0
    }

    fn arc_arrays(&self, is_backward: bool) -> [Array<'_>; 3] {
        let first = if is_backward && !self.is_undirected() { ARCS + 3 } else { ARCS };
        std::array::from_fn(|index| self.array(first + index))
    }
}
