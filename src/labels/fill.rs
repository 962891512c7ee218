//! Fills the labels from the top down. A node's label is the merge of the labels that its shortcuts
//! lead to, each raised by its shortcut.

use rayon::prelude::*;

use super::Labeller;
use super::entries::{Entries, EntriesMut};
use super::shortcuts::{Piece, label_len};
use crate::answer::Cell;
use crate::error::Result;
use crate::support::lane::Lane;
use crate::support::simd::dispatch;

impl Labeller<'_> {
    /// Sets `entries` to the labels of a piece in one direction, in preorder. Returns the largest
    /// distance and the most ways in them, and in the shortcuts.
    pub fn fill<'a, L: Lane + Sync>(
        self,
        piece: &Piece,
        direction: usize,
        mut entries: EntriesMut<'a, L>,
        mut ancestors: Vec<Entries<'a, L>>,
    ) -> Result<Cell> {
        let mut most = Cell::UNREACHABLE;
        for row in piece.rows(direction) {
            row.routes
                .iter()
                .filter(|it| it.is_reachable())
                .for_each(|&it| most = larger(most, it));
            if !row.is_labelled {
                continue;
            }
            let depth = self.tree.depths[row.position as usize];
            let mut label = entries.split_off(label_len(depth));
            ancestors.truncate(depth.into());
            let found = dispatch!(self.level, simd => {
                label.clear();
                for (&above, &shortcut) in row.depths.iter().zip(row.routes).rev() {
                    // Most shortcuts lose to a route by a lower ancestor, and all beyond them too.
                    if shortcut.distance <= label.distances[usize::from(above)].into() {
                        label.merge(simd, ancestors[usize::from(above)], shortcut);
                    }
                }
                label.offer(depth.into(), Cell::SOURCE);
                let finite = label.distances.iter().map(|&it| if it == L::FULL { L::default() } else { it });
                let [distance, ways] = [finite.fold(L::default(), L::max), label.ways.iter().copied().fold(L::default(), L::max)];
                Cell { distance: distance.into(), ways: ways.into() }
            });
            most = larger(most, found);
            ancestors.push(label.into_ref());
            if row.depths.len() > 64 {
                self.progress.step(0)?;
            }
        }
        self.progress.step(if direction == 0 { piece.positions.len() as u64 } else { 0 })?;
        let halves: Vec<_> =
            piece.halves.iter().map(|half| (half, entries.split_off(half.entries))).collect();
        let fill = |(half, entries)| self.fill(half, direction, entries, ancestors.clone());
        let found =
            halves.into_par_iter().map(fill).try_reduce(|| most, |a, b| Ok(larger(a, b)))?;
        Ok(larger(most, found))
    }
}

/// The larger distance and the larger ways.
pub(super) fn larger(a: Cell, b: Cell) -> Cell {
    Cell { distance: a.distance.max(b.distance), ways: a.ways.max(b.ways) }
}
