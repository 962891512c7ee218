//! Finds each node's *shortcuts*: its best routes to and from the ancestors that it can reach
//! through lower nodes alone.
//!
//! This is the customisation step of a customisable contraction hierarchy (Dibbelt, Strasser and
//! Wagner, 2016). It is organised like the multifrontal method for sparse matrices (Duff and Reid,
//! 1983), from the leaves of the tree up:
//! 1. Each subtree hands its parent a *front*: a matrix of the best routes through the subtree,
//!    between the ancestors that the subtree touches.
//! 2. The parent merges its children's fronts and its own arcs into one front. Its own row and
//!    column in that front are its shortcuts.
//! 3. Eliminating the parent merges its row into all other rows, which leaves the front of its
//!    subtree.
//!
//! A route that only ties is kept, since it is one more way. Separate subtrees share nothing, so
//! they run in parallel.

use std::ops::Range;

use super::entries::EntryVec;
use super::{Labeller, admit_memory};
use crate::cells::Cell;
use crate::error::Result;
use crate::support::simd::dispatch;

/// Labels are padded to a multiple of this many entries, so that they fill whole vectors and cache
/// lines.
pub(super) const PADDING: usize = 16;
/// A node with more shortcuts than this keeps a label, since its portals would take longer to read.
pub(super) const MOST_PORTALS: usize = 12;
/// Subtrees with at most this many nodes are not split into further tasks.
const NODES_PER_TASK: usize = 1 << 11;
/// Once this many large fronts of siblings are waiting, they are merged. A node may have thousands
/// of children, whose fronts would otherwise fill the memory.
const MOST_WAITING: usize = 8;
/// The memory is checked before a front with this many rows is made.
const HUGE_FRONT: usize = 1 << 12;
/// A used front with fewer rows than this is kept for reuse.
const SPARE_FRONT: usize = 64;
/// Bounds the recursion, whatever the tree's shape.
const MOST_SPLITS: u32 = 200;

/// The shortcuts of some whole subtrees.
///
/// A value holds the shortcuts of one range of positions itself, and may have two halves below it.
/// That tree of tasks is also how the later steps share out their work.
pub(super) struct Shortcuts {
    /// The nodes whose shortcuts this value holds itself. If there are halves, these nodes are the
    /// chain above them.
    pub positions: Range<u32>,
    /// How many entries the labels of all its nodes have, including those of the halves.
    pub label_entries: usize,
    /// Either empty, or the two halves of the subtrees below `positions`.
    pub halves: Vec<Shortcuts>,
    /// The longest shortcut of any of its own nodes that has no label.
    longest_unlabelled_shortcut: u64,
    /// For each of its own nodes, from the last to the first: where the node's shortcuts end in
    /// `depths` and `routes`, and whether the node keeps a label.
    rows: Vec<(usize, bool)>,
    /// The depth of the ancestor at the end of each shortcut. A node's shortcuts come by rising
    /// depth.
    depths: Vec<u16>,
    /// For each shortcut, the routes up to the ancestor, and in a directed graph the routes down
    /// from it.
    routes: [Vec<Cell>; 2],
}

/// The shortcuts of one node, in one direction.
pub(super) struct NodeShortcuts<'a> {
    pub position: u32,
    pub is_labelled: bool,
    pub depths: &'a [u16],
    pub routes: &'a [Cell],
}

impl Shortcuts {
    /// The shortcuts of each node in `positions`, in preorder. The halves are left out.
    #[inline(always)]
    pub fn rows(&self, direction: usize) -> impl Iterator<Item = NodeShortcuts<'_>> {
        self.positions.clone().zip((0..self.rows.len()).rev()).map(move |(position, row)| {
            let start = row.checked_sub(1).map_or(0, |previous| self.rows[previous].0);
            let (end, is_labelled) = self.rows[row];
            NodeShortcuts {
                position,
                is_labelled,
                depths: &self.depths[start..end],
                routes: &self.routes[direction][start..end],
            }
        })
    }

    /// The longest shortcut of any node without a label, including the nodes of the halves.
    pub fn longest_unlabelled_shortcut(&self) -> u64 {
        self.halves
            .iter()
            .map(Self::longest_unlabelled_shortcut)
            .fold(self.longest_unlabelled_shortcut, u64::max)
    }
}

/// How many entries the label of a node at `depth` has, with its padding.
#[inline(always)]
pub(super) fn label_len(depth: u16) -> usize {
    (usize::from(depth) + 1).next_multiple_of(PADDING)
}

/// A front: the best routes through a subtree, between the ancestors that the subtree touches.
#[derive(Default)]
pub(super) struct FrontalMatrix {
    /// The depth of the subtree's root.
    root_depth: u16,
    /// Whether the subtree's root keeps a label. All ancestors of a labelled node keep one too.
    is_labelled: bool,
    /// The depth of the ancestor that each row and column stands for, in rising order.
    depths: Vec<u16>,
    /// The matrix, row by row. An undirected graph uses only the part below the diagonal.
    routes: EntryVec,
    /// How far apart the rows are in `routes`. It stays the same as nodes are eliminated.
    stride: usize,
}

/// The buffers of one task.
struct Scratch {
    /// The fronts whose parents are yet to come.
    waiting: Vec<FrontalMatrix>,
    /// Used fronts, whose memory can be reused.
    spare: Vec<FrontalMatrix>,
    /// The depths of the front that is being put together.
    depths: Vec<u16>,
    /// For each row of a child's front, its row in the merged front.
    places: Vec<usize>,
    /// The arcs between the current node and its ancestors: the ancestor's depth, the cost and the
    /// direction.
    arcs: Vec<(u16, u64, usize)>,
    /// A copy of the row of the node that is being eliminated.
    pivot_row: EntryVec,
}

impl Labeller<'_> {
    /// Eliminates the whole subtrees at `positions`. Returns their shortcuts, and the fronts of
    /// their roots. `splits` is the depth of the recursion.
    pub fn find_shortcuts(
        self,
        mut positions: Range<u32>,
        splits: u32,
    ) -> Result<(Shortcuts, Vec<FrontalMatrix>)> {
        let (mut halves, mut waiting) = (Vec::new(), Vec::new());
        if positions.len() > NODES_PER_TASK && splits < MOST_SPLITS {
            let [chain, first, second] = self.tree.split(positions);
            let (first, second) = rayon::join(
                || self.find_shortcuts(first, splits + 1),
                || self.find_shortcuts(second, splits + 1),
            );
            for (half, fronts) in [first?, second?] {
                halves.push(half);
                waiting.extend(fronts);
            }
            positions = chain;
        }
        let mut shortcuts = Shortcuts {
            positions: positions.clone(),
            label_entries: halves.iter().map(|half| half.label_entries).sum(),
            halves,
            longest_unlabelled_shortcut: 0,
            rows: Vec::new(),
            depths: Vec::new(),
            routes: [Vec::new(), Vec::new()],
        };
        let mut scratch = Scratch {
            waiting,
            spare: Vec::new(),
            depths: Vec::new(),
            places: Vec::new(),
            arcs: Vec::new(),
            pivot_row: EntryVec::new(0, self.graph.has_counts()),
        };
        // In reverse preorder, every node comes after all its descendants.
        for position in positions.clone().rev() {
            let front = self.assemble(position, &mut scratch)?;
            self.eliminate(position, front, &mut scratch, &mut shortcuts)?;
        }
        self.progress.step(positions.len() as u64)?;
        Ok((shortcuts, scratch.waiting))
    }

    /// Merges a node's arcs and the fronts of its children into one front. The node itself has the
    /// last row and column.
    fn assemble(self, position: u32, scratch: &mut Scratch) -> Result<FrontalMatrix> {
        let Self { graph, tree, .. } = self;
        let Scratch { waiting, depths, arcs, .. } = &mut *scratch;
        let (node, depth) = (tree.nodes[position as usize], tree.depths[position as usize]);
        // Only arcs to ancestors count here, and those have the lower positions.
        let mut note_arc = |(other, cost): (u32, u64), direction| {
            let other = tree.positions[other as usize];
            arcs.extend((other < position).then(|| (tree.depths[other as usize], cost, direction)));
        };
        graph.successors(node).for_each(|arc| note_arc(arc, 0));
        if !graph.is_undirected() {
            graph.predecessors(node).for_each(|arc| note_arc(arc, 1));
        }
        depths.extend(arcs.iter().map(|arc| arc.0).chain([depth]));
        // The children's fronts are the last that wait, and the only ones with a deeper root.
        let first_child =
            waiting.iter().rposition(|front| front.root_depth <= depth).map_or(0, |at| at + 1);
        let mut front = self.merge_fronts(first_child, depth, scratch)?;
        let last = front.depths.len() - 1;
        front.is_labelled |=
            tree.sizes[position as usize] > tree.small_subtree || last > MOST_PORTALS;
        for (other, distance, direction) in scratch.arcs.drain(..) {
            let other = front.depths.partition_point(|&it| it < other);
            let (from, to) = if direction == 0 { (last, other) } else { (other, last) };
            front.routes.offer(from * front.stride + to, Cell { distance, ways: 1 });
        }
        Ok(front)
    }

    /// Takes the waiting fronts from the index `first` on, and merges them into one. The result
    /// also has a row and a column for each of `scratch.depths`.
    fn merge_fronts(
        self,
        first: usize,
        root_depth: u16,
        scratch: &mut Scratch,
    ) -> Result<FrontalMatrix> {
        let Scratch { waiting, spare, depths, places, .. } = scratch;
        waiting[first..].iter().for_each(|child| depths.extend_from_slice(&child.depths));
        depths.sort();
        depths.dedup();
        // Along a separator, one child's front already has all the rows, and can be taken over.
        let mut front = match waiting[first..].iter().position(|it| it.depths.len() == depths.len())
        {
            Some(whole) => waiting.swap_remove(first + whole),
            None => {
                if depths.len() >= HUGE_FRONT {
                    admit_memory((depths.len().pow(2) * size_of::<Cell>()) as u64)?;
                }
                let routes = EntryVec::new(0, self.graph.has_counts());
                let mut front =
                    spare.pop().unwrap_or(FrontalMatrix { routes, ..FrontalMatrix::default() });
                front.depths.clone_from(depths);
                (front.stride, front.is_labelled) = (depths.len(), false);
                front.routes.reset(depths.len() * depths.len());
                front
            }
        };
        front.root_depth = root_depth;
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
            spare.extend(
                (spare.len() < NODES_PER_TASK && child.stride < SPARE_FRONT).then_some(child),
            );
        }
        depths.clear();
        Ok(front)
    }

    /// Eliminates the node that has the last row of `front`. Records the node's shortcuts, and
    /// leaves the rest of the front waiting for the node's parent.
    fn eliminate(
        self,
        position: u32,
        mut front: FrontalMatrix,
        scratch: &mut Scratch,
        shortcuts: &mut Shortcuts,
    ) -> Result<()> {
        front.depths.pop();
        let FrontalMatrix { depths, routes, stride, .. } = &mut front;
        let pivot_row = &mut scratch.pivot_row;
        let (last, stride) = (depths.len(), *stride);
        let is_undirected = self.graph.is_undirected();
        let first = shortcuts.depths.len();
        shortcuts.depths.extend_from_slice(depths);
        shortcuts.routes[0].extend((0..last).map(|column| routes.get(last * stride + column)));
        if !is_undirected {
            shortcuts.routes[1].extend((0..last).map(|row| routes.get(row * stride + last)));
        }
        pivot_row.reset(last);
        // Every ancestor gains the routes that go down to the node and up to another ancestor.
        dispatch!(self.level, simd => {
            let own_row = routes.slice(last * stride..last * stride + last);
            pivot_row.slice_mut(0..last).merge(simd, own_row, Cell::SOURCE);
            let routes_down = &shortcuts.routes[usize::from(!is_undirected)][first..];
            for (row, &down) in routes_down.iter().enumerate() {
                let len = if is_undirected { row } else { last };
                let mut ancestor_row = routes.slice_mut(row * stride..row * stride + len);
                ancestor_row.merge(simd, pivot_row.slice(0..len), down);
            }
        });
        if !front.is_labelled {
            let routes =
                shortcuts.routes.iter().flat_map(|routes| routes.get(first..).unwrap_or_default());
            let distances = routes.filter(|route| route.is_reachable()).map(|route| route.distance);
            shortcuts.longest_unlabelled_shortcut =
                distances.fold(shortcuts.longest_unlabelled_shortcut, u64::max);
        }
        shortcuts.rows.push((shortcuts.depths.len(), front.is_labelled));
        shortcuts.label_entries +=
            usize::from(front.is_labelled) * label_len(self.tree.depths[position as usize]);
        // A root of the tree has no parent to wait for.
        let root_depth = front.root_depth;
        if root_depth == 0 { &mut scratch.spare } else { &mut scratch.waiting }.push(front);
        if last <= MOST_PORTALS {
            return Ok(());
        }
        // The front is large. If many large fronts of siblings are waiting, they are merged now.
        let siblings = scratch.waiting.iter().rev().take_while(|it| it.root_depth == root_depth);
        if siblings.take(NODES_PER_TASK).filter(|it| it.depths.len() > MOST_PORTALS).count()
            >= MOST_WAITING
        {
            let first = scratch
                .waiting
                .iter()
                .rposition(|it| it.root_depth != root_depth)
                .map_or(0, |at| at + 1);
            let merged = self.merge_fronts(first, root_depth, scratch)?;
            scratch.waiting.push(merged);
        }
        self.progress.step(0)
    }
}
