//! Which pairs a table stores, and which of them a job works on.

use super::arrays::SIDES;
use super::catalog::{NO_SLOT, Side};
use super::{SIDE_NAMES, SOURCES, TARGETS, Table, Window};
use crate::error::{Error, Result};
use crate::graph::{Bytes, Name, NodeSet, Nodes};

/// The outcome of [`Table::select`]. Each array has the sources and then the targets.
#[derive(Clone)]
pub(super) struct Selection {
    /// The stored nodes that jobs work on.
    stored: [Nodes; 2],
    /// The nodes that the caller asked for, or `None` for a side that was left alone. For a range
    /// they may include nodes that are not stored.
    asked: [Option<Nodes>; 2],
}

impl Table {
    /// The nodes that the table has answers from, in the order of a matrix's rows. A node that was
    /// listed twice appears twice.
    pub fn sources(&self) -> Result<&Nodes> {
        self.sides().map(|sides| &sides[SOURCES])
    }

    /// The nodes that the table has answers to, in the order of a matrix's columns.
    pub fn targets(&self) -> Result<&Nodes> {
        self.sides().map(|sides| &sides[TARGETS])
    }

    /// The same table with fewer sources and targets, or with them in another order. Exports,
    /// samples, plots and sums of it cover only those. Lookups still reach every stored pair.
    /// In an undirected graph, the stored targets may also be the sources, and the other way round.
    ///
    /// ```
    /// # use hideseek::{NodeSet, Table};
    /// # let table = Table::open("data/golden/runs.table")?;
    /// let few = table.select(&NodeSet::of([5, 1]), &NodeSet::Range(16..=17))?;
    /// assert_eq!(few.stats(&())?.distance_sum, 3 + 4 + 4 + 5);
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn select(&self, sources: &NodeSet, targets: &NodeSet) -> Result<Self> {
        let resolve = |set: &NodeSet, side: usize| {
            if !self.is_graph() {
                set.require_on_line(self.max())?;
            }
            set.resolve(&self.names(), &self.sides()?[side], |name| self.unknown(name))
        };
        // The arguments are the stored sides in which to find the sources and the targets.
        let select_among = |[first, second]: [usize; 2]| {
            let window = Window::new(self, resolve(sources, first)?, resolve(targets, second)?)?;
            Ok([window.sources, window.targets])
        };
        let stored = self.while_unchanged(|| match select_among([SOURCES, TARGETS]) {
            Err(error) if self.answers_swapped_pairs() => {
                select_among([TARGETS, SOURCES]).or(Err(error))
            }
            stored => stored,
        })?;
        let ask = |set: &NodeSet, side: usize| match set {
            NodeSet::All => Ok(self.asked(side).cloned()),
            NodeSet::List(_) => Ok(Some(stored[side].clone())),
            range => {
                let all = self.asked(side).cloned().unwrap_or((0..self.nodes()).into());
                range.resolve(&self.names(), &all, |name| self.unknown(name)).map(Some)
            }
        };
        let asked =
            self.while_unchanged(|| Ok([ask(sources, SOURCES)?, ask(targets, TARGETS)?]))?;
        Ok(Self { selection: Some(Selection { stored, asked }), ..self.clone() })
    }

    /// The nodes that [`Table::select`] was asked for on this side, or `None` if it left the side
    /// alone.
    pub(crate) fn asked(&self, side: usize) -> Option<&Nodes> {
        self.selection.as_ref()?.asked[side].as_ref()
    }

    /// Whether [`Table::select`] chose the targets, or the build stored only some nodes as targets.
    pub(crate) fn has_chosen_targets(&self) -> Result<bool> {
        Ok(self.asked(TARGETS).is_some()
            || self.targets()?.distinct().len() < self.nodes() as usize)
    }

    /// A window of the selected pairs, each once.
    pub(crate) fn window(&self) -> Result<Window<'_>> {
        self.listed_window().map(|window| window.distinct())
    }

    /// A window of the selected pairs, in which a node that was listed twice has two rows or
    /// columns.
    pub(crate) fn listed_window(&self) -> Result<Window<'_>> {
        Window::new(self, self.sources()?.clone(), self.targets()?.clone())
    }

    fn sides(&self) -> Result<&[Nodes; 2]> {
        self.selection.as_ref().map_or_else(|| self.stored_sides(), |it| Ok(&it.stored))
    }

    /// The stored sources and targets, whatever is selected.
    pub(crate) fn stored_sides(&self) -> Result<&[Nodes; 2]> {
        if let Some(sides) = self.file.sides.get() {
            return Ok(sides);
        }
        let read = |side: usize| {
            let listed = self.array(SIDES + 2 * side + 1).to_vec(u32::from_le_bytes)?;
            if listed.iter().any(|&node| node > self.max()) {
                return Err(self.damaged(format!("its {} make no sense", SIDE_NAMES[side])));
            }
            let all = self.header().catalog.sides[side].range();
            Ok(if listed.is_empty() { all.into() } else { listed.into() })
        };
        let sides = [read(SOURCES)?, read(TARGETS)?];
        Ok(self.file.sides.get_or_init(|| sides))
    }

    /// Whether every pair of the nodes is stored, whatever is selected.
    pub fn is_full(&self) -> bool {
        self.stored_lens() == [self.nodes(); 2]
    }

    /// How many sources and targets are stored.
    pub(crate) fn stored_lens(&self) -> [u32; 2] {
        self.header().catalog.sides.map(|side| side.len)
    }

    /// Whether a pair (N, K) that is not stored may be answered from (K, N). That is so in an
    /// undirected graph's table that lacks some pairs.
    #[inline]
    pub(crate) fn answers_swapped_pairs(&self) -> bool {
        !self.is_full() && self.is_graph() && self.is_undirected()
    }

    /// The pair as the table stores it: (K, N) if only that is stored and has the same answer, and
    /// otherwise (N, K).
    #[inline]
    pub(crate) fn as_stored(&self, n: u32, k: u32) -> Result<(u32, u32)> {
        let is_on = |side, node| self.is_stored(node, side == TARGETS);
        let holds = |n, k| Result::Ok(is_on(SOURCES, n)? && is_on(TARGETS, k)?);
        Ok(if self.answers_swapped_pairs() && !holds(n, k)? && holds(k, n)? {
            (k, n)
        } else {
            (n, k)
        })
    }

    /// [`Self::as_stored`] for each of `pairs`. `turned` is scratch space for the result.
    #[inline]
    pub(super) fn all_as_stored<'a>(
        &self,
        pairs: &'a [(u32, u32)],
        turned: &'a mut Vec<(u32, u32)>,
    ) -> Result<&'a [(u32, u32)]> {
        if !self.answers_swapped_pairs() {
            return Ok(pairs);
        }
        turned.clear();
        pairs.iter().try_for_each(|&(n, k)| self.as_stored(n, k).map(|it| turned.push(it)))?;
        Ok(turned)
    }

    /// Fails unless the table stores this pair, this way round.
    #[inline]
    pub(crate) fn require_stored(&self, n: u32, k: u32) -> Result<()> {
        self.slot(SOURCES, n)?;
        self.slot(TARGETS, k).map(drop)
    }

    /// The error for a node that is not stored on `side`, which is [`SOURCES`] or [`TARGETS`].
    #[cold]
    pub(crate) fn not_stored(&self, side: usize, node: u32) -> Error {
        let (side, path) = (SIDE_NAMES[side], self.path().to_owned());
        let error = |name: Name| Error::NotStored { node: name.into_owned(), side, path };
        self.name(node).map_or_else(|damage| damage, error)
    }

    /// Whether `node` is a stored source, or with `as_target` a stored target. `node` may lie
    /// beyond the table.
    #[inline]
    pub(crate) fn is_stored(&self, node: u32, as_target: bool) -> Result<bool> {
        Ok(self.find_slot(as_target.into(), node)?.is_some())
    }

    /// The node's slot: its number in the layout's order of this side. It fails if the node is not
    /// stored there.
    #[inline(always)]
    pub(super) fn slot(&self, side: usize, node: u32) -> Result<u32> {
        self.find_slot(side, node)?.ok_or_else(|| self.not_stored(side, node))
    }

    #[inline(always)]
    fn find_slot(&self, side: usize, node: u32) -> Result<Option<u32>> {
        let (slots, Side { first, len }) =
            (self.array(SIDES + 2 * side), self.header().catalog.sides[side]);
        let offset = node.wrapping_sub(first);
        // Without an array of slots, the side's nodes are consecutive and in order.
        let slot = match slots.len() / 4 {
            0 => offset,
            span if (offset as usize) < span => slots.u32(offset)?,
            _ => NO_SLOT,
        };
        Ok((slot < len).then_some(slot))
    }
}
