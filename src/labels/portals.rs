//! Works out what each node stores in place of a label, or beside it: its portals and its tail.
//!
//! A portal is a labelled node, with the best routes to it that pass no other. A labelled node is
//! its own portal. The tail is the end of the label that the node would have: the entries for its
//! ancestors that have no label, which only a pair within one small subtree needs.

use rayon::prelude::*;

use super::entries::{NO_ROUTE, best, chain};
use super::reader::Packing;
use super::shortcuts::{MOST_PORTALS, Piece, label_len};
use super::tree::{MOST_SMALL, Tree};
use crate::answer::Cell;

/// A node's routes to the portals of its small subtree, and then to its ancestors in that.
type NearRoutes = [Cell; MOST_PORTALS + MOST_SMALL as usize];

/// The words of some consecutive positions, in one direction.
#[derive(Default)]
pub(super) struct Portals {
    /// For each node, the number of its portals and the length of its tail.
    pub lens: Vec<[u8; 2]>,
    pub words: Vec<u64>,
    /// The index and the ways of each word that cannot hold its own.
    pub escapes: Vec<[u64; 2]>,
    pub most_ways: u64,
}

pub(super) struct Finder<'a> {
    pub tree: &'a Tree,
    pub packing: Packing,
    pub direction: usize,
    /// The distance at an index of the labels in this direction, or in the other.
    pub distance: &'a (dyn Fn(usize, bool) -> u64 + Sync),
}

impl Finder<'_> {
    /// The portals of a piece, in preorder. Its labels start at `start`, and its ancestors' at `above`.
    pub fn find(&self, piece: &Piece, mut start: usize, mut above: Vec<usize>) -> Vec<Portals> {
        let (mut found, mut near) = (Portals::default(), [[NO_ROUTE; _]; MOST_SMALL as usize]);
        // The ancestors around the small subtree in hand, the depth of its root and its end.
        let (mut around, mut top, mut end): (&[u16], _, _) = (&[], 0, 0);
        for row in piece.rows(self.direction) {
            let depth = usize::from(self.tree.depths[row.position as usize]);
            if row.is_labelled {
                above.truncate(depth);
                above.push(start);
                found.push_portal(self.packing, Cell::SOURCE, start, depth);
                found.lens.push([1, 0]);
                start += label_len(depth as u16);
                continue;
            } else if row.position >= end {
                (around, top, end) =
                    (row.depths, depth, row.position + self.tree.sizes[row.position as usize]);
            }
            let (higher, own) = near.split_at_mut(depth - top);
            let own: &mut NearRoutes = &mut own[0];
            let own = &mut own[..=around.len() + depth - top];
            own.fill(NO_ROUTE);
            own[around.len() + depth - top] = Cell::SOURCE;
            for (&other, &shortcut) in row.depths.iter().zip(row.routes) {
                if let Some(local) = usize::from(other).checked_sub(top) {
                    let onward = own.iter_mut().zip(&higher[local][..=around.len() + local]);
                    onward.for_each(|(held, &onward)| *held = best(*held, chain(shortcut, onward)));
                } else {
                    let held = &mut own[around.partition_point(|&it| it < other)];
                    *held = best(*held, shortcut);
                }
            }

            let (portals, tail) = own.split_at(around.len());
            let portals = || around.iter().map(|&depth| usize::from(depth)).zip(portals);
            let between = |from: usize, to: usize| match from > to {
                true => (self.distance)(above[from] + to, false),
                false => (self.distance)(above[to] + from, true),
            };
            let mut count = 0;
            for (depth, &route) in portals().filter(|(_, route)| route.is_reachable()) {
                // No fastest route takes this portal first, if the way to it by another is shorter.
                let is_shorter = |(other, by): (usize, &Cell)| {
                    by.distance < route.distance
                        && by.distance.saturating_add(between(other, depth)) < route.distance
                };
                if !portals().any(is_shorter) {
                    found.push_portal(self.packing, route, above[depth], depth);
                    count += 1;
                }
            }
            // The node's own entry goes without saying.
            tail[..depth - top].iter().for_each(|&route| found.push(self.packing, route));
            found.lens.push([count, (depth - top + 1) as u8]);
        }
        let starts = [start, start + piece.halves.first().map_or(0, |half| half.entries)];
        let below = piece
            .halves
            .par_iter()
            .zip(starts)
            .flat_map_iter(|(half, start)| self.find(half, start, above.clone()));
        rayon::iter::once(found).chain(below).collect()
    }
}

impl Portals {
    fn push_portal(&mut self, packing: Packing, route: Cell, label: usize, depth: usize) {
        self.push(packing, route);
        self.words.extend([label as u64, depth as u64]);
    }

    fn push(&mut self, packing: Packing, route: Cell) {
        let (word, has_escaped) = packing.word(route);
        self.escapes.extend(has_escaped.then_some([self.words.len() as u64, route.ways]));
        self.words.push(word);
        self.most_ways = self.most_ways.max(route.ways);
    }
}
