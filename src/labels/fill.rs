//! Fills in the labels, from the roots of the tree down.
//!
//! A route from a node to one of its hubs starts with one of the node's shortcuts, and goes on from
//! the ancestor at the shortcut's end. So a node's label is the merge of those ancestors' labels,
//! each raised by its shortcut. The ancestors come first in preorder, so their labels are ready.
//! Separate subtrees are filled in parallel.

use rayon::prelude::*;

use super::Labeller;
use super::entries::{Entries, EntriesMut};
use super::shortcuts::{Shortcuts, label_len};
use crate::cells::Cell;
use crate::error::Result;
use crate::support::lane::Lane;
use crate::support::simd::dispatch;

/// A node with more shortcuts than this takes long enough to be worth a check for cancellation.
const MANY_SHORTCUTS: usize = 64;

impl Labeller<'_> {
    /// Sets `entries` to the labels of the nodes that `shortcuts` covers, in one direction and in
    /// preorder. `ancestors` holds the labels of the nodes above them, by depth.
    ///
    /// Returns the largest distance and the most ways in those labels and shortcuts.
    pub fn fill<'a, L: Lane + Sync>(
        self,
        shortcuts: &Shortcuts,
        direction: usize,
        mut entries: EntriesMut<'a, L>,
        mut ancestors: Vec<Entries<'a, L>>,
    ) -> Result<Cell> {
        let mut largest = Cell::UNREACHABLE;
        for row in shortcuts.rows(direction) {
            for &route in row.routes.iter().filter(|route| route.is_reachable()) {
                largest = larger(largest, route);
            }
            if !row.is_labelled {
                continue;
            }
            let depth = self.tree.depths[row.position as usize];
            let mut label = entries.split_off(label_len(depth));
            ancestors.truncate(depth.into());
            let found = dispatch!(self.level, simd => {
                label.clear();
                for (&ancestor_depth, &shortcut) in row.depths.iter().zip(row.routes).rev() {
                    // The deepest ancestors come first. Most shortcuts are longer than a route that
                    // is known by then, and so lose for every hub above their ancestor too.
                    if shortcut.distance <= label.distances[usize::from(ancestor_depth)].into() {
                        label.merge(simd, ancestors[usize::from(ancestor_depth)], shortcut);
                    }
                }
                label.offer(depth.into(), Cell::SOURCE);
                let finite = label.distances.iter().map(|&distance| {
                    if distance == L::FULL { L::default() } else { distance }
                });
                let distance = finite.fold(L::default(), L::max);
                let ways = label.ways.iter().copied().fold(L::default(), L::max);
                Cell { distance: distance.into(), ways: ways.into() }
            });
            largest = larger(largest, found);
            ancestors.push(label.into_ref());
            if row.depths.len() > MANY_SHORTCUTS {
                self.progress.step(0)?;
            }
        }
        self.progress.step(if direction == 0 { shortcuts.positions.len() as u64 } else { 0 })?;
        let halves: Vec<_> = shortcuts
            .halves
            .iter()
            .map(|half| (half, entries.split_off(half.label_entries)))
            .collect();
        let fill = |(half, entries)| self.fill(half, direction, entries, ancestors.clone());
        let found =
            halves.into_par_iter().map(fill).try_reduce(|| largest, |a, b| Ok(larger(a, b)))?;
        Ok(larger(largest, found))
    }
}

/// The larger distance and the larger ways.
pub(super) fn larger(a: Cell, b: Cell) -> Cell {
    Cell { distance: a.distance.max(b.distance), ways: a.ways.max(b.ways) }
}
