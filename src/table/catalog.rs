//! What a table holds beside its answers, whatever its layout: its names, its arcs and its sides.
//!
//! A table has two *sides*: its sources and its targets. The layout numbers the distinct nodes of
//! each side from 0, in an order that suits it. A node's number in that order is its *slot*.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;
use serde::{Deserialize, Serialize};

use super::contents::{Contents, Subject};
use crate::graph::{NameKind, Nodes};

/// The bytes of an array that is to be written, shared with their owner.
pub(crate) type SharedBytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// The slot of a node that is not on a side.
pub(super) const NO_SLOT: u32 = u32::MAX;

/// What the header says of the names, the graph and the sides. The rest is in the arrays.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Catalog {
    /// Costs and distances count units of 10^-`decimals`.
    pub decimals: u8,
    pub names: NameKind,
    /// The name of node 0, where names are counted. For text, 1 if the names spell tuples.
    pub first_name: i64,
    /// Tells one graph from another. It is 0 on the number line.
    pub fingerprint: u64,
    pub sides: [Side; 2],
}

/// The sources or the targets.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Side {
    /// The lowest node.
    pub first: u32,
    /// How many distinct nodes there are.
    pub len: u32,
}

impl Side {
    pub fn range(self) -> Range<u32> {
        self.first..self.first + self.len
    }
}

impl Catalog {
    /// The catalog for every pair of `len` positions of the number line. It needs no arrays.
    pub fn of_line(len: u32) -> Self {
        let sides = [Side { first: 0, len }; 2];
        Self { decimals: 0, names: NameKind::Counted, first_name: 0, fingerprint: 0, sides }
    }

    /// The catalog and the arrays for `contents`. `slotted` has each side's nodes in the order of
    /// their slots.
    pub fn new(contents: &Contents, slotted: &[Nodes; 2]) -> (Self, Vec<SharedBytes>) {
        let mut arrays = Vec::new();
        for (listed, slotted) in contents.listed.iter().zip(slotted) {
            // Consecutive nodes need no array, since `Side` describes them.
            let slots = slotted.as_range().map_or_else(|| slots(slotted), |_| Vec::new());
            let listed = listed.as_range().map_or_else(|| listed.iter().collect(), |_| Vec::new());
            arrays.extend([slots, listed].map(|array| bytes_of(&Arc::new(array), |it| it)));
        }
        let side = |nodes: &Nodes| Side { first: nodes.span().start, len: nodes.len() as u32 };
        let without_graph = Self { sides: slotted.each_ref().map(side), ..Self::of_line(0) };
        let Subject::Network(network) = &contents.subject else { return (without_graph, arrays) };

        arrays.extend(network.names.arrays.clone().map(|array| Arc::new(array) as _));
        // An undirected graph equals its reverse, which is therefore not stored.
        let directions = if network.is_directed() { 2 } else { 1 };
        for arcs in &network.arcs[..directions] {
            arrays.extend([bytes_of(arcs, |it| &it.starts), bytes_of(arcs, |it| &it.heads)]);
            arrays.push(bytes_of(arcs, |it| &it.costs));
        }
        let (names, first_name) = (network.names.kind, network.names.first);
        let (decimals, fingerprint) = (network.decimals(), network.fingerprint());
        (Self { decimals, names, first_name, fingerprint, ..without_graph }, arrays)
    }

    /// Whether each side has at least one node, and fits in a table of `nodes` nodes.
    pub(super) fn is_valid(&self, nodes: u32) -> bool {
        self.sides.iter().all(|side| side.len > 0 && side.len <= nodes.saturating_sub(side.first))
    }
}

/// The slot of each node from the lowest of `slotted` to the highest.
fn slots(slotted: &Nodes) -> Vec<u32> {
    let span = slotted.span();
    let mut slots = vec![NO_SLOT; span.len()];
    (0..).zip(slotted.iter()).for_each(|(slot, node)| slots[(node - span.start) as usize] = slot);
    slots
}

/// An array of integers inside a shared owner.
struct SharedArray<O, T> {
    owner: Arc<O>,
    /// Finds the array in its owner.
    array: fn(&O) -> &[T],
}

impl<O, T: Pod> AsRef<[u8]> for SharedArray<O, T> {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice((self.array)(&self.owner))
    }
}

/// The little-endian bytes of an array in `owner`. Only a big-endian machine has to copy them.
pub(super) fn bytes_of<O: Send + Sync + 'static, T: Pod>(
    owner: &Arc<O>,
    array: fn(&O) -> &[T],
) -> SharedBytes {
    let shared = SharedArray { owner: Arc::clone(owner), array };
    if cfg!(target_endian = "little") {
        return Arc::new(shared);
    }
    let swapped = shared.as_ref().chunks(size_of::<T>()).flat_map(|it| it.iter().rev().copied());
    Arc::new(Vec::from_iter(swapped))
}
