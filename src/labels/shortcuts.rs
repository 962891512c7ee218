//! Finds each node's shortcuts: its best routes to and from the ancestors that it reaches through
//! lower nodes alone.
//!
//! A subtree hands its parent a matrix of the routes through it, between the ancestors that it
//! touches. The parent adds up those of its children and its own arcs. Its row and column are then
//! its shortcuts, and eliminating it merges that row into all the others. A route that only ties is
//! kept, since it is another way. Subtrees share nothing, so they run side by side.

use std::ops::Range;

use super::entries::EntryVec;
use super::{Labeller, admit};
use crate::answer::Cell;
use crate::error::Result;
use crate::support::simd::dispatch;

/// Labels are padded to a multiple of so many entries, so that they take whole vectors and cache lines.
pub(super) const PADDING: usize = 16;
/// A node with more shortcuts keeps a label, since its portals would take longer to read.
pub(super) const MOST_PORTALS: usize = 12;
/// So many nodes are not worth another task.
const GRAIN: usize = 1 << 11;
/// So many large fronts of siblings are added up at once, since there may be thousands.
const MOST_WAITING: usize = 8;
/// A front with so many rows is worth a look at the free memory, and one with fewer at reuse.
const HUGE_FRONT: usize = 1 << 12;
const SPARE_FRONT: usize = 64;
/// Bounds the recursion, whatever the tree's shape.
const MOST_SPLITS: u32 = 200;

/// The shortcuts of some whole subtrees, cut into the tasks that later steps take too.
pub(super) struct Piece {
    /// The nodes that it holds itself. They lie above all those of its halves.
    pub positions: Range<u32>,
    /// The entries in all labels, with those of the halves.
    pub entries: usize,
    pub halves: Vec<Piece>,
    farthest_small: u64,
    /// For its nodes from the last to the first: where their shortcuts end, and whether they keep a label.
    rows: Vec<(usize, bool)>,
    /// The depth of each shortcut's ancestor, rising for each node.
    depths: Vec<u16>,
    /// The routes up to it, and in a directed graph those down from it.
    routes: [Vec<Cell>; 2],
}

/// One node of a piece, in one direction.
pub(super) struct Row<'a> {
    pub position: u32,
    pub is_labelled: bool,
    pub depths: &'a [u16],
    pub routes: &'a [Cell],
}

impl Piece {
    /// Its own nodes in preorder.
    #[inline(always)]
    pub fn rows(&self, direction: usize) -> impl Iterator<Item = Row<'_>> {
        self.positions.clone().zip((0..self.rows.len()).rev()).map(move |(position, row)| {
            let (start, (end, is_labelled)) =
                (row.checked_sub(1).map_or(0, |it| self.rows[it].0), self.rows[row]);
            Row {
                position,
                is_labelled,
                depths: &self.depths[start..end],
                routes: &self.routes[direction][start..end],
            }
        })
    }

    /// The longest shortcut of a node without a label.
    pub fn farthest_small(&self) -> u64 {
        self.halves.iter().map(Self::farthest_small).fold(self.farthest_small, u64::max)
    }
}

/// The entries in the label of a node at `depth`.
#[inline(always)]
pub(super) fn label_len(depth: u16) -> usize {
    (usize::from(depth) + 1).next_multiple_of(PADDING)
}

/// The routes through a subtree, between the ancestors at `depths`.
#[derive(Default)]
pub(super) struct Front {
    /// The depth of the subtree's root.
    root: u16,
    is_labelled: bool,
    depths: Vec<u16>,
    /// Row by row. Those of an undirected graph end at the diagonal.
    routes: EntryVec,
    stride: usize,
}

/// What one task works with.
struct Scratch {
    /// The fronts whose parents are yet to come.
    waiting: Vec<Front>,
    spare: Vec<Front>,
    depths: Vec<u16>,
    places: Vec<usize>,
    /// The node's own arcs: the ancestor's depth, the cost and the direction.
    arcs: Vec<(u16, u64, usize)>,
    pivot: EntryVec,
}

impl Labeller<'_> {
    /// The piece for whole subtrees, and their roots' fronts.
    pub fn piece(self, mut positions: Range<u32>, splits: u32) -> Result<(Piece, Vec<Front>)> {
        let (mut halves, mut waiting) = (Vec::new(), Vec::new());
        if positions.len() > GRAIN && splits < MOST_SPLITS {
            let [chain, first, second] = self.tree.split(positions);
            let (first, second) =
                rayon::join(|| self.piece(first, splits + 1), || self.piece(second, splits + 1));
            for (half, fronts) in [first?, second?] {
                halves.push(half);
                waiting.extend(fronts);
            }
            positions = chain;
        }
        let (entries, (rows, depths, routes)) =
            (halves.iter().map(|half| half.entries).sum(), Default::default());
        let mut piece = Piece {
            positions: positions.clone(),
            entries,
            halves,
            farthest_small: 0,
            rows,
            depths,
            routes,
        };
        let (spare, depths, places, arcs) = Default::default();
        let pivot = EntryVec::new(0, self.graph.has_counts());
        let mut scratch = Scratch { waiting, spare, depths, places, arcs, pivot };
        for position in positions.clone().rev() {
            let front = self.assemble(position, &mut scratch)?;
            self.eliminate(position, front, &mut scratch, &mut piece)?;
        }
        self.progress.step(positions.len() as u64)?;
        Ok((piece, scratch.waiting))
    }

    /// The front of a node with its children and its arcs. The node itself comes last in it.
    fn assemble(self, position: u32, scratch: &mut Scratch) -> Result<Front> {
        let (Self { graph, tree, .. }, Scratch { waiting, depths, arcs, .. }) =
            (self, &mut *scratch);
        let (node, depth) = (tree.nodes[position as usize], tree.depths[position as usize]);
        let mut note = |(other, cost): (u32, u64), direction| {
            let other = tree.positions[other as usize];
            arcs.extend((other < position).then(|| (tree.depths[other as usize], cost, direction)));
        };
        graph.successors(node).for_each(|arc| note(arc, 0));
        if !graph.is_undirected() {
            graph.predecessors(node).for_each(|arc| note(arc, 1));
        }
        depths.extend(arcs.iter().map(|arc| arc.0).chain([depth]));
        let first_child =
            waiting.iter().rposition(|front| front.root <= depth).map_or(0, |at| at + 1);
        let mut front = self.unite(first_child, depth, scratch)?;
        let last = front.depths.len() - 1;
        front.is_labelled |= tree.sizes[position as usize] > tree.small || last > MOST_PORTALS;
        for (other, distance, direction) in scratch.arcs.drain(..) {
            let other = front.depths.partition_point(|&it| it < other);
            let (from, to) = if direction == 0 { (last, other) } else { (other, last) };
            front.routes.offer(from * front.stride + to, Cell { distance, ways: 1 });
        }
        Ok(front)
    }

    /// Adds up the waiting fronts from `first` on, in one that has the scratch's depths too.
    fn unite(self, first: usize, root: u16, scratch: &mut Scratch) -> Result<Front> {
        let Scratch { waiting, spare, depths, places, .. } = scratch;
        waiting[first..].iter().for_each(|child| depths.extend_from_slice(&child.depths));
        depths.sort();
        depths.dedup();
        // Along a separator, a child already touches all the same ancestors.
        let mut front = match waiting[first..].iter().position(|it| it.depths.len() == depths.len())
        {
            Some(whole) => waiting.swap_remove(first + whole),
            None => {
                if depths.len() >= HUGE_FRONT {
                    admit((depths.len().pow(2) * size_of::<Cell>()) as u64)?;
                }
                let routes = EntryVec::new(0, self.graph.has_counts());
                let mut front = spare.pop().unwrap_or(Front { routes, ..Front::default() });
                front.depths.clone_from(depths);
                (front.stride, front.is_labelled) = (depths.len(), false);
                front.routes.reset(depths.len() * depths.len());
                front
            }
        };
        front.root = root;
        for child in waiting.drain(first..) {
            front.is_labelled |= child.is_labelled;
            places.clear();
            places.extend(child.depths.iter().map(|own| depths.partition_point(|it| it < own)));
            for (row, &from) in places.iter().enumerate() {
                let columns = if self.graph.is_undirected() { &places[..row] } else { &places[..] };
                for (column, &to) in columns.iter().enumerate() {
                    let routes = child.routes.get(row * child.stride + column);
                    front.routes.offer(from * front.stride + to, routes);
                }
            }
            spare.extend((spare.len() < GRAIN && child.stride < SPARE_FRONT).then_some(child));
        }
        depths.clear();
        Ok(front)
    }

    /// Records the shortcuts of the front's last node, and leaves the front to wait without it.
    fn eliminate(
        self,
        position: u32,
        mut front: Front,
        scratch: &mut Scratch,
        piece: &mut Piece,
    ) -> Result<()> {
        front.depths.pop();
        let (Front { depths, routes, stride, .. }, pivot) = (&mut front, &mut scratch.pivot);
        let (last, stride, is_undirected) = (depths.len(), *stride, self.graph.is_undirected());
        let first = piece.depths.len();
        piece.depths.extend_from_slice(depths);
        piece.routes[0].extend((0..last).map(|column| routes.get(last * stride + column)));
        if !is_undirected {
            piece.routes[1].extend((0..last).map(|row| routes.get(row * stride + last)));
        }
        pivot.reset(last);
        dispatch!(self.level, simd => {
            pivot.slice_mut(0..last).merge(simd, routes.slice(last * stride..last * stride + last), Cell::SOURCE);
            for (row, &down) in piece.routes[usize::from(!is_undirected)][first..].iter().enumerate() {
                let len = if is_undirected { row } else { last };
                routes.slice_mut(row * stride..row * stride + len).merge(simd, pivot.slice(0..len), down);
            }
        });
        if !front.is_labelled {
            let routes =
                piece.routes.iter().flat_map(|routes| routes.get(first..).unwrap_or_default());
            let distances = routes.filter(|route| route.is_reachable()).map(|route| route.distance);
            piece.farthest_small = distances.fold(piece.farthest_small, u64::max);
        }
        piece.rows.push((piece.depths.len(), front.is_labelled));
        piece.entries +=
            usize::from(front.is_labelled) * label_len(self.tree.depths[position as usize]);
        // A root has no parent to wait for.
        let root = front.root;
        if root == 0 { &mut scratch.spare } else { &mut scratch.waiting }.push(front);
        if last <= MOST_PORTALS {
            return Ok(());
        }
        let siblings = scratch.waiting.iter().rev().take_while(|it| it.root == root);
        if siblings.take(GRAIN).filter(|it| it.depths.len() > MOST_PORTALS).count() >= MOST_WAITING
        {
            let first =
                scratch.waiting.iter().rposition(|it| it.root != root).map_or(0, |at| at + 1);
            let united = self.unite(first, root, scratch)?;
            scratch.waiting.push(united);
        }
        self.progress.step(0)
    }
}
