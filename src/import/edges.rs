//! Collects edges by the names of their ends, and makes the [`Network`]. Every reader ends here.

use std::sync::Arc;

use super::cost::{ExactCost, OnBadCost};
use super::deferred::{DeferredChecks, TwoWayRow};
use super::edge_costs::{EdgeCosts, NO_EDGE};
use super::edge_data::{self, EdgeData, MergedEdges};
use super::interner::{
    BYTES_BETWEEN_CHECKS, NameInterner, is_rounded, may_be_grouped, rounded, whole,
};
use super::node_list::not_listed;
use super::row_rules::Value;
use super::{Cost, NodeList};
use crate::error::Setting::Named;
use crate::error::{Error, Result};
use crate::graph::{Name, NameKind, Names, Network};
use crate::rows::{Fault, KnownFlag, is_grouped};
use crate::support::progress::checkpoint;

/// The bytes that an edge and its cost take until the graph is made.
const BYTES_PER_EDGE: u64 = 24;

/// Edges by name, on their way to a [`Network`]. An error names the edge, counted from 0.
///
/// A name keeps its type, so `"17"` is text, and all must have the same. Integers are put in rising
/// order, and text in the order first seen.
///
/// ```
/// let mut edges = hideseek::Edges::default();
/// edges.push_with_cost("Ada", "Bo", 0.1)?;
/// edges.push_with_cost("Bo", "Cy", "0.25")?;
/// let network = edges.into_network(Some(false), None)?;
/// assert_eq!((network.nodes(), network.arcs(), network.decimals()), (3, 4, 2));
/// # Ok::<(), hideseek::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Edges {
    /// All nodes, if they were listed beforehand.
    listed: Option<NodeList>,
    /// The names so far. It stays empty if the nodes are listed.
    interner: NameInterner,
    /// Each edge's source and target, as [`Self::number`] gives them.
    ends: Vec<[u32; 2]>,
    /// One cost for each edge, or none at all in a graph without costs.
    pub(super) costs: EdgeCosts,
    data: EdgeData,
    /// The index of the first edge of the last row, which makes two edges if it also leads back.
    last_row: usize,
    /// How many edges were not in the input, but were added as the reverse of a two-way row.
    ways_back: u64,
    /// The index of the edge from the input's first line, if that line was held back as a possible
    /// header and added last. Its nodes must still come first.
    pub(super) first: Option<usize>,
    /// The size in bytes at which the free memory was last checked.
    checked_bytes: u64,
    pub(super) deferred: DeferredChecks,
}

impl Edges {
    /// No edges yet, between these nodes and no others.
    pub fn among(nodes: NodeList) -> Self {
        Self { listed: Some(nodes), ..Self::default() }
    }

    /// Adds an edge to a graph without costs.
    #[inline]
    pub fn push<'a>(&mut self, from: impl Into<Name<'a>>, to: impl Into<Name<'a>>) -> Result<()> {
        self.push_element([from.into(), to.into()], None, OnBadCost::Refused)
    }

    /// Adds an edge to a graph in which each has a cost.
    #[inline]
    pub fn push_with_cost<'a>(
        &mut self,
        from: impl Into<Name<'a>>,
        to: impl Into<Name<'a>>,
        cost: impl Into<Cost<'a>>,
    ) -> Result<()> {
        self.push_element([from.into(), to.into()], Some(cost.into()), OnBadCost::Refused)
    }

    /// Adds the arcs there and back, to a graph that is to be directed. A cost that is negative, NaN
    /// or empty makes no arc, as in pgRouting.
    pub fn push_with_reverse_cost<'a>(
        &mut self,
        from: impl Into<Name<'a>>,
        to: impl Into<Name<'a>>,
        cost: impl Into<Cost<'a>>,
        reverse_cost: impl Into<Cost<'a>>,
    ) -> Result<()> {
        let place = self.given();
        let back =
            reverse_cost.into().exact(OnBadCost::NoArc).map_err(|it| at_element(place, it))?;
        self.push_element([from.into(), to.into()], Some(cost.into()), OnBadCost::NoArc)?;
        self.add_way_back(back, place);
        Ok(())
    }

    /// Gives the edge that was pushed last a second cost, such as its length beside its time. Either
    /// every edge has a second cost or none has.
    ///
    /// ```
    /// let mut edges = hideseek::Edges::default();
    /// edges.push_with_cost("Ada", "Bo", 90)?;
    /// edges.add_second_cost(1.25)?;
    /// edges.add_id("Mill Lane")?;
    /// let network = edges.into_network(Some(false), None)?;
    /// assert_eq!((network.second_decimals(), network.has_edge_ids()), (Some(2), true));
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn add_second_cost<'a>(&mut self, cost: impl Into<Cost<'a>>) -> Result<()> {
        let place = self.given().saturating_sub(1);
        self.take_second_cost(Value::Given(cost.into()), place).map_err(|it| at_element(place, it))
    }

    /// Gives the edge that was pushed last an id, which need not be unique. Either every edge has an
    /// id or none has. If some ids are text, all are.
    pub fn add_id<'a>(&mut self, id: impl Into<Name<'a>>) -> Result<()> {
        let taken = match id.into() {
            Name::Integer(id) => self.take_id(Value::Given(id.into())),
            Name::Text(id) => self.take_id(Value::Given(Cost::Text(&id))),
        };
        taken.map_err(|fault| at_element(self.given().saturating_sub(1), fault))
    }

    /// Gives the edges of the last row their second cost.
    pub(super) fn take_second_cost(&mut self, value: Value, place: u64) -> Result<(), Fault> {
        if self.data.second_costs.len() != self.last_row || self.ends.is_empty() {
            return Err("each edge must have one second cost".into());
        }
        let cost = match self.last_row_has_edge() {
            true => edge_data::second_cost(value)?,
            false => ExactCost::whole(0),
        };
        for [from, to] in &self.ends[self.last_row..] {
            self.data.second_costs.push(cost, place, from == to);
        }
        Ok(())
    }

    /// Gives the edges of the last row their id.
    pub(super) fn take_id(&mut self, value: Value) -> Result<(), Fault> {
        if self.data.rows.len() != self.last_row || self.ends.is_empty() {
            return Err("each edge must have one id".into());
        }
        let id = self.last_row_has_edge().then_some(value);
        let row = self.data.ids.push(id)?;
        self.data.rows.resize(self.ends.len(), row);
        Ok(())
    }

    /// Whether the last row leads any way at a finite cost. If not, its other cells are not read.
    pub(super) fn last_row_has_edge(&self) -> bool {
        let is_finite = |edge| self.costs.get(edge).is_none_or(|cost| !cost.is_infinite);
        (self.last_row..self.ends.len()).any(is_finite)
    }

    /// The graph, with its costs rounded to `decimals` places if that is given. If `directed` is
    /// not given, each edge must have been pushed both ways.
    pub fn into_network(self, directed: Option<bool>, decimals: Option<u8>) -> Result<Network> {
        self.finish(directed, decimals, at_element)
    }

    /// Adds an edge from memory, whose place is its index.
    #[inline]
    fn push_element(
        &mut self,
        ends: [Name; 2],
        cost: Option<Cost>,
        on_bad_cost: OnBadCost,
    ) -> Result<()> {
        self.require_room()?;
        let place = self.given();
        self.keep_types(&ends).map_err(|fault| at_element(place, fault))?;
        let cost = cost.map(|cost| cost.exact(on_bad_cost)).transpose();
        cost.and_then(|cost| self.add(ends, cost, place)).map_err(|fault| at_element(place, fault))
    }

    /// Fails unless names from memory are all integers or all text.
    #[inline]
    pub(super) fn keep_types(&mut self, [from, to]: &[Name; 2]) -> Result<(), Fault> {
        if self.listed.is_some() {
            return Ok(());
        }
        self.interner.keep_type(from).and_then(|()| self.interner.keep_type(to))
    }

    pub(super) fn len(&self) -> u64 {
        self.ends.len() as u64
    }

    /// The number of edges in the input, without the reverses that were added.
    pub(super) fn given(&self) -> u64 {
        self.len() - self.ways_back
    }

    /// Adds an edge by its names. `place` is kept for a fault that shows only at the end.
    #[inline]
    pub(super) fn add(
        &mut self,
        [from, to]: [Name; 2],
        cost: Option<ExactCost>,
        place: u64,
    ) -> Result<(), Fault> {
        if self.costs.len() != cost.map_or(0, |_| self.ends.len()) {
            return Err("some edges have a cost, and some have none".into());
        }
        let ends = [self.number(&from, place)?, self.number(&to, place)?];
        self.add_numbered(ends, cost, place);
        Ok(())
    }

    /// Adds a row's edge, whose ends already have their [`Self::number`].
    #[inline]
    pub(super) fn add_numbered(&mut self, ends: [u32; 2], cost: Option<ExactCost>, place: u64) {
        self.last_row = self.ends.len();
        self.append(ends, cost, place);
    }

    #[inline]
    fn append(&mut self, ends: [u32; 2], cost: Option<ExactCost>, place: u64) {
        if let Some(cost) = cost {
            self.costs.push(cost, place, ends[0] == ends[1]);
        }
        self.ends.push(ends);
    }

    /// Adds the reverse of the last edge at this `cost`, unless the cost says that there is no arc.
    pub(super) fn add_way_back(&mut self, cost: ExactCost, place: u64) {
        if let Some(&[from, to]) = self.ends.last().filter(|_| cost != ExactCost::ABSENT) {
            self.append([to, from], Some(cost), place);
            self.ways_back += 1;
        }
    }

    /// The index of the last edge, unless it is a loop or no edge at all.
    fn last_proper_edge(&self) -> Option<usize> {
        let last = self.ends.len().checked_sub(1)?;
        let [from, to] = self.ends[last];
        (from != to && !self.costs.get(last).is_some_and(|cost| cost.is_infinite)).then_some(last)
    }

    /// Adds the reverse of the last edge, at that edge's cost.
    pub(super) fn make_last_two_way(&mut self, place: u64) {
        if let Some(edge) = self.last_proper_edge() {
            let [from, to] = self.ends[edge];
            self.append([to, from], self.costs.get(edge), place);
            self.ways_back += 1;
        }
    }

    /// Notes that `flag` marks the last edge as two-way, so that its reverse must be listed too.
    pub(super) fn expect_way_back(&mut self, flag: &'static KnownFlag, place: u64) {
        if let Some(index) = self.last_proper_edge() {
            self.deferred.push_two_way(TwoWayRow { index, place, flag });
        }
    }

    /// Replaces the names by those of `other`. A node that had the number `i` gets `numbers[i]`.
    pub(super) fn take_names_of(&mut self, other: Self, numbers: &[u32]) {
        (self.listed, self.interner) = (other.listed, other.interner);
        self.ends.as_flattened_mut().iter_mut().for_each(|end| *end = numbers[*end as usize]);
    }

    /// Adds the reverse of the edge with this index, with that edge's costs and id.
    pub(super) fn add_reverse(&mut self, edge: usize) {
        let [from, to] = self.ends[edge];
        self.append([to, from], self.costs.get(edge), 0);
        self.data.repeat(edge);
    }

    /// The fast path for edges between integers, in a graph with no costs and no list of nodes.
    pub(super) fn add_integer_pairs(&mut self, pairs: &[(u32, u32)]) {
        let mut serial = |name: u32| self.interner.serial_of_integer(name.into());
        self.ends.extend(pairs.iter().map(|&(from, to)| [serial(from), serial(to)]));
    }

    /// The number that stands for `name` in the edges. With a list of nodes it is the name's index
    /// there, and an unlisted name is a fault. Without a list it is the name's serial.
    #[inline]
    pub(super) fn number(&mut self, name: &Name, place: u64) -> Result<u32, Fault> {
        let Some(NodeList(names)) = &self.listed else { return self.interner.serial(name, place) };
        match name {
            Name::Integer(_) if let Ok(Some(node)) = names.find(name) => Ok(node),
            _ => self.listed_node(names, name),
        }
    }

    /// Finds `name` in the list of `names`. Among numbers, another spelling such as `1e+05` is
    /// found too. A rounded id is refused, and so is `1.000` if the list has 1000.
    fn listed_node(&self, names: &Names, name: &Name) -> Result<u32, Fault> {
        if let Name::Text(text) = name
            && self.are_numbers()
            && is_rounded(text)
        {
            return Err(rounded(text));
        }
        let find = |name: &Name| names.find(name).ok().flatten();
        if let Name::Text(text) = name
            && self.are_numbers()
            && text.contains('.')
            && is_grouped(text.as_bytes())
            && find(&text.replace('.', "").into()).is_some()
        {
            return Err(may_be_grouped(text));
        }
        let respelled = || whole(&name.to_string()).filter(|_| self.are_numbers());
        let node = find(name).or_else(|| find(&respelled()?.into()));
        node.ok_or_else(|| not_listed(names, name))
    }

    pub(super) fn has_node(&self, name: &Name) -> bool {
        let is_listed = |NodeList(names): &NodeList| matches!(names.find(name), Ok(Some(_)));
        self.listed.as_ref().map_or_else(|| self.interner.contains(name), is_listed)
    }

    /// Whether all nodes so far are numbers.
    pub(super) fn are_numbers(&self) -> bool {
        let is_numbered = |NodeList(names): &NodeList| names.kind != NameKind::Text;
        self.listed.as_ref().map_or(self.interner.are_numbers(), is_numbered)
    }

    /// Fails if the graph has outgrown the limits or the memory. It checks only once in
    /// [`BYTES_BETWEEN_CHECKS`], so it is cheap enough to call for every edge.
    #[inline]
    pub(super) fn require_room(&mut self) -> Result<()> {
        let bytes = BYTES_PER_EDGE * self.len() + self.other_bytes();
        if bytes < self.checked_bytes + BYTES_BETWEEN_CHECKS {
            return Ok(());
        }
        self.check_size().inspect(|()| self.checked_bytes = bytes)
    }

    fn check_size(&self) -> Result<()> {
        checkpoint()?;
        let nodes = self.listed.as_ref().map_or(self.interner.len() as u64, |it| it.0.len.into());
        Network::check_size_with_names(nodes, self.len(), self.other_bytes())
    }

    /// About the bytes of all but the edges' ends and costs.
    #[inline]
    fn other_bytes(&self) -> u64 {
        self.interner.bytes() + self.deferred.bytes + self.data.bytes()
    }

    /// Runs the checks that need all edges, and makes the graph. `locate` makes the error for a
    /// fault at one of the places that [`Self::add`] was given.
    pub(super) fn finish(
        self,
        directed: Option<bool>,
        decimals: Option<u8>,
        locate: impl Fn(u64, Fault) -> Error,
    ) -> Result<Network> {
        self.check_size()?;
        let Self { listed, interner, mut ends, mut costs, mut data, first, deferred, .. } = self;
        let located = |(place, fault)| locate(place, fault);
        let first_word = interner.first_word();
        let names = match listed {
            Some(NodeList(names)) => names,
            None => {
                let first_ends: &[u32] = match first.and_then(|edge| ends.get(edge)) {
                    Some(pair) => pair,
                    None => &[],
                };
                let (names, node_of) = interner.into_names(first_ends, located)?;
                ends.as_flattened_mut().iter_mut().for_each(|end| *end = node_of[*end as usize]);
                Arc::new(names)
            }
        };
        deferred.settle(&names, &ends).map_err(located)?;
        costs.marks.share(&mut data.second_costs.marks);
        costs.check_marks().and_then(|()| data.second_costs.check_marks()).map_err(located)?;
        let (mut network, units) = if costs.len() == ends.len() {
            let ((mut network, units), notes) = costs.settle_unit(decimals, |places, units| {
                let edges = ends.iter().zip(units).map(|(&[from, to], &cost)| (from, to, cost));
                let edges = edges.filter(|&(_, _, cost)| cost != NO_EDGE);
                let network = Network::new(Arc::clone(&names), edges, places, directed)?;
                Ok((network, if data.is_empty() { Vec::new() } else { units.to_vec() }))
            })?;
            network.notes = notes;
            (network, units)
        } else if decimals.is_some() {
            let cause = "the edges have no costs to round";
            return Err(Error::advised(cause, "leave out {}", [Named("decimals")]));
        } else {
            let edges = ends.iter().map(|&[from, to]| (from, to, 1));
            (Network::new(names, edges, 0, directed)?, Vec::new())
        };
        network.notes.first_word = first_word;
        if data.is_empty() {
            return Ok(network);
        }
        let first = first.unwrap_or(0);
        data.attach_to(network, &MergedEdges { ends: &ends, costs: &units, directed, first })
    }
}

/// The error for a fault in the edge with this `index`, among edges from memory.
pub(super) fn at_element(index: u64, fault: Fault) -> Error {
    fault.at("the edges", "element", index).in_graph()
}
