//! Gives a *slot* to each node that a search reaches: an index into the search's own vectors.
//!
//! So those vectors grow with the nodes that are visited, and not with the graph.

use std::cell::Cell;

use foldhash::HashMap;

pub(crate) trait Slots {
    /// The memory for each slot.
    const BYTES: u64;
    /// Whether [`Self::may_be_reached`] is exact, and far quicker than [`Self::find`].
    const KNOWS_ENDS: bool;

    fn find(&self, node: u64) -> Option<usize>;

    /// Gives a slot to a node that has none. Returns that slot, and how many slots there now are.
    fn add(&mut self, node: u64) -> (usize, usize);

    /// Notes that the search from `end` has reached a node that has a slot.
    fn note_reached(&mut self, _end: usize, _node: u64) {}

    /// False only if the search from `end` has not reached `node`.
    fn may_be_reached(&self, _end: usize, _node: u64) -> bool {
        true
    }

    /// Takes all slots back, in a time that follows their number.
    fn clear(&mut self);
}

/// The slots for nodes that are numbered from 0. Its arrays start as zeros, which cost no memory
/// until they are touched.
pub(crate) struct DenseSlots {
    /// For each end, a bit for each node that the end has reached.
    reached: [Vec<u64>; 2],
    /// The slot of each node that has a bit in `reached`.
    slots: Vec<u32>,
    /// The node in each slot.
    nodes: Vec<u32>,
}

impl DenseSlots {
    pub fn new(nodes: usize) -> Self {
        Self {
            reached: [0, 1].map(|_| vec![0; nodes.div_ceil(64)]),
            slots: vec![0; nodes],
            nodes: Vec::new(),
        }
    }
}

impl Slots for DenseSlots {
    const BYTES: u64 = 8;
    const KNOWS_ENDS: bool = true;

    #[inline(always)]
    fn find(&self, node: u64) -> Option<usize> {
        (self.may_be_reached(0, node) | self.may_be_reached(1, node))
            .then(|| self.slots[node as usize] as usize)
    }

    #[inline(always)]
    fn add(&mut self, node: u64) -> (usize, usize) {
        let slot = self.nodes.len();
        self.slots[node as usize] = slot as u32;
        self.nodes.push(node as u32);
        (slot, slot + 1)
    }

    #[inline(always)]
    fn note_reached(&mut self, end: usize, node: u64) {
        self.reached[end % 2][node as usize / 64] |= 1 << (node % 64);
    }

    #[inline(always)]
    fn may_be_reached(&self, end: usize, node: u64) -> bool {
        self.reached[end % 2]
            .get(node as usize / 64)
            .is_some_and(|word| word >> (node % 64) & 1 != 0)
    }

    fn clear(&mut self) {
        for words in &mut self.reached {
            self.nodes.iter().for_each(|&node| words[node as usize / 64] = 0);
        }
        self.nodes.clear();
    }
}

/// How many consecutive positions get their slots together. Most moves lead to a near position.
const PAGE: usize = 8;

/// The slots for the positions of the unbounded number line.
#[derive(Default)]
pub(crate) struct PagedSlots {
    /// The first slot of each page, by the page's number.
    pages: HashMap<u64, usize>,
    /// The entry of `pages` that was found last.
    last_page: Cell<Option<(u64, usize)>>,
}

impl Slots for PagedSlots {
    const BYTES: u64 = 64 / PAGE as u64;
    const KNOWS_ENDS: bool = false;

    #[inline(always)]
    fn find(&self, node: u64) -> Option<usize> {
        let page = node / PAGE as u64;
        let last = self.last_page.get().filter(|last| last.0 == page);
        let found = last.or_else(|| Some((page, *self.pages.get(&page)?)))?;
        self.last_page.set(Some(found));
        Some(found.1 + node as usize % PAGE)
    }

    #[inline(never)]
    fn add(&mut self, node: u64) -> (usize, usize) {
        let first = self.pages.len() * PAGE;
        self.pages.insert(node / PAGE as u64, first);
        (first + node as usize % PAGE, first + PAGE)
    }

    fn clear(&mut self) {
        *self = Self::default();
    }
}
