//! Works out what each node stores in place of a label: its portals and its tail.
//!
//! A *portal* of a node is a labelled ancestor, together with the best routes to it that pass no
//! other labelled node. A labelled node has one portal, which is itself.
//!
//! The *tail* is the end of the label that the node would have had: the entries for its ancestors
//! that have no label either. Only a pair within one small subtree needs the tails.
//!
//! Both come from the shortcuts, from the root of each small subtree down, in the way that
//! `fill.rs` makes labels.

use rayon::prelude::*;

use super::entries::{NO_ROUTE, best, chain};
use super::reader::WordFormat;
use super::shortcuts::{MOST_PORTALS, Shortcuts, label_len};
use super::tree::{EliminationTree, MOST_SMALL_SUBTREE};
use crate::cells::Cell;

/// A node's routes to the possible portals of its small subtree, followed by its routes to its hubs
/// within that subtree.
type SubtreeRoutes = [Cell; MOST_PORTALS + MOST_SMALL_SUBTREE as usize];

/// The portals and tails of some consecutive positions, in one direction.
#[derive(Default)]
pub(super) struct PortalWords {
    /// For each node, the number of its portals and the length of its tail.
    pub lengths: Vec<[u8; 2]>,
    pub words: Vec<u64>,
    /// For each word whose ways have escaped, its index and its ways.
    pub escapes: Vec<[u64; 2]>,
    /// The most ways in any of the words.
    pub most_ways: u64,
}

pub(super) struct PortalFinder<'a> {
    pub tree: &'a EliminationTree,
    pub format: WordFormat,
    pub direction: usize,
    /// Reads the distance at an index of the labels: those of `direction`, or those of the opposite
    /// direction if the flag is set.
    pub distance: &'a (dyn Fn(usize, bool) -> u64 + Sync),
}

impl PortalFinder<'_> {
    /// The words of the nodes that `shortcuts` covers, in preorder and in several parts.
    ///
    /// `start` is the index at which the labels of those nodes start. `ancestor_starts` gives, by
    /// depth, the index at which the label of each node above them starts.
    pub fn find(
        &self,
        shortcuts: &Shortcuts,
        mut start: usize,
        mut ancestor_starts: Vec<usize>,
    ) -> Vec<PortalWords> {
        let mut found = PortalWords::default();
        // The routes of the nodes on the path from the current small subtree's root down.
        let mut routes_by_level = [[NO_ROUTE; _]; MOST_SMALL_SUBTREE as usize];
        // The depths of the labelled ancestors that the current small subtree touches.
        let mut portal_depths: &[u16] = &[];
        let mut root_depth = 0;
        let mut subtree_end = 0;
        for row in shortcuts.rows(self.direction) {
            let depth = usize::from(self.tree.depths[row.position as usize]);
            if row.is_labelled {
                ancestor_starts.truncate(depth);
                ancestor_starts.push(start);
                found.push_portal(self.format, Cell::SOURCE, start, depth);
                found.lengths.push([1, 0]);
                start += label_len(depth as u16);
                continue;
            } else if row.position >= subtree_end {
                // This node is the root of the next small subtree.
                portal_depths = row.depths;
                root_depth = depth;
                subtree_end = row.position + self.tree.sizes[row.position as usize];
            }
            let level = depth - root_depth;
            let (higher, own) = routes_by_level.split_at_mut(level);
            let own: &mut SubtreeRoutes = &mut own[0];
            let own = &mut own[..=portal_depths.len() + level];
            own.fill(NO_ROUTE);
            own[portal_depths.len() + level] = Cell::SOURCE;
            // A shortcut leads either to a node of the subtree, whose routes it continues with, or
            // straight to a portal.
            for (&other, &shortcut) in row.depths.iter().zip(row.routes) {
                if let Some(local) = usize::from(other).checked_sub(root_depth) {
                    let onward = own.iter_mut().zip(&higher[local][..=portal_depths.len() + local]);
                    onward.for_each(|(held, &onward)| *held = best(*held, chain(shortcut, onward)));
                } else {
                    let held = &mut own[portal_depths.partition_point(|&it| it < other)];
                    *held = best(*held, shortcut);
                }
            }

            let (portals, tail) = own.split_at(portal_depths.len());
            let portals = || portal_depths.iter().map(|&depth| usize::from(depth)).zip(portals);
            // The label entry for the routes from the ancestor at one depth to that at another.
            let between = |from: usize, to: usize| match from > to {
                true => (self.distance)(ancestor_starts[from] + to, false),
                false => (self.distance)(ancestor_starts[to] + from, true),
            };
            let mut count = 0;
            for (depth, &route) in portals().filter(|(_, route)| route.is_reachable()) {
                // A portal is left out if the route to it through another portal is shorter. No
                // fastest route can then have it as its first labelled node.
                let is_shorter = |(other, to_other): (usize, &Cell)| {
                    to_other.distance < route.distance
                        && to_other.distance.saturating_add(between(other, depth)) < route.distance
                };
                if !portals().any(is_shorter) {
                    found.push_portal(self.format, route, ancestor_starts[depth], depth);
                    count += 1;
                }
            }
            // The node's entry for itself is always distance 0 and one way, so it is not stored.
            tail[..level].iter().for_each(|&route| found.push(self.format, route));
            found.lengths.push([count, (level + 1) as u8]);
        }
        let starts = [start, start + shortcuts.halves.first().map_or(0, |half| half.label_entries)];
        let below = shortcuts
            .halves
            .par_iter()
            .zip(starts)
            .flat_map_iter(|(half, start)| self.find(half, start, ancestor_starts.clone()));
        rayon::iter::once(found).chain(below).collect()
    }
}

impl PortalWords {
    /// Appends the three words of a portal.
    fn push_portal(&mut self, format: WordFormat, route: Cell, label_start: usize, depth: usize) {
        self.push(format, route);
        self.words.extend([label_start as u64, depth as u64]);
    }

    /// Appends the word for `route`.
    fn push(&mut self, format: WordFormat, route: Cell) {
        let (word, has_escaped) = format.word(route);
        self.escapes.extend(has_escaped.then_some([self.words.len() as u64, route.ways]));
        self.words.push(word);
        self.most_ways = self.most_ways.max(route.ways);
    }
}
