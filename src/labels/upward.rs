//! The elimination tree and its shortcuts as flat arrays, for a job that needs no labels.

use fearless_simd::Level;

use super::shortcuts::Shortcuts;
use super::{EliminationTree, Labeller};
use crate::error::Result;
use crate::graph::Graph;
use crate::support::progress::Progress;

/// The shortcuts between each node and its ancestors. Nodes go by their position in the tree.
pub(crate) struct UpwardGraph {
    /// The position of each node.
    pub positions: Vec<u32>,
    /// How many ancestors the node at each position has.
    pub depths: Vec<u16>,
    /// How many nodes the subtree at each position has.
    pub sizes: Vec<u32>,
    /// Where each position's shortcuts start, and at the end where the last ones end.
    pub starts: Vec<usize>,
    /// The depth of the ancestor at the end of each shortcut. A node's shortcuts come by rising
    /// depth.
    pub ancestor_depths: Vec<u16>,
    /// The cost of each shortcut up to its ancestor, and down from it. No route is `u64::MAX`.
    pub costs: Vec<[u64; 2]>,
}

impl UpwardGraph {
    /// Finds the shortcuts on the current rayon pool. Progress is counted in nodes.
    pub fn new(
        graph: &Graph,
        tree: EliminationTree,
        level: Level,
        progress: &dyn Progress,
    ) -> Result<Self> {
        progress.start(tree.len() as u64);
        let labeller = Labeller { graph, tree: &tree, level, progress };
        let (shortcuts, _) = labeller.find_shortcuts(0..tree.len() as u32, 0)?;
        let EliminationTree { positions, depths, sizes, .. } = tree;
        let mut upward = Self {
            positions,
            depths,
            sizes,
            starts: vec![0],
            ancestor_depths: Vec::new(),
            costs: Vec::new(),
        };
        upward.append(shortcuts, usize::from(!graph.is_undirected()));
        Ok(upward)
    }

    /// Appends `shortcuts` in preorder. `downward` is the direction that has the routes down.
    fn append(&mut self, shortcuts: Shortcuts, downward: usize) {
        for (up, down) in shortcuts.rows(0).zip(shortcuts.rows(downward)) {
            self.ancestor_depths.extend_from_slice(up.depths);
            let routes = up.routes.iter().zip(down.routes);
            self.costs.extend(routes.map(|(up, down)| [up.distance, down.distance]));
            self.starts.push(self.costs.len());
        }
        shortcuts.halves.into_iter().for_each(|half| self.append(half, downward));
    }
}
