//! The `labels` kernel, which reads a table's tiles off the graph's hub labels without a search.
//!
//! The label reader is fastest when nodes come in the order of their positions in the elimination
//! tree. So the kernel sorts the sources and the targets that way, and puts each answer back in the
//! lane and the column of its ranks.

use std::ops::Range;
use std::sync::Arc;

use super::SearchSpace;
use super::method::{TileKernel, TileSearch, TimeLimit};
use crate::cells::lanes::{Column, LaneCells, LaneRows, SIDE};
use crate::error::{Error, Result};
use crate::graph::Nodes;
use crate::labels::{LabelReader, Labels};

/// How many targets are answered between two checks of the time limit.
const TARGETS_PER_TIME_CHECK: usize = 1 << 14;

pub(super) fn for_tiles(space: &SearchSpace) -> Result<TileKernel> {
    let unsuited =
        Error::Unsuited { kernel: "labels", need: "a graph that suits labels, as roads do" };
    let labels = space.labels.clone().ok_or(unsuited)?;
    let column_bytes = size_of::<Column<u64>>() * (1 + usize::from(space.graph.has_counts()));
    Ok(TileKernel {
        bytes: (column_bytes * space.targets.len()) as u64,
        is_promising: true,
        prepare: Box::new(move |space| {
            let targets = Arc::new(by_position(&labels.reader(space.level()), &space.targets)?);
            Ok(Box::new(move |space| {
                let cells = LaneCells::new(space.targets.len(), space.graph.has_counts());
                let (labels, targets) = (Arc::clone(&labels), Arc::clone(&targets));
                Box::new(LabelLookups { space: Arc::clone(space), labels, targets, cells })
            }))
        }),
    })
}

/// Sorts `nodes` by their positions in the elimination tree. Returns the sorted nodes, and the rank
/// that each has in `nodes`.
pub(super) fn by_position(reader: &LabelReader, nodes: &Nodes) -> Result<(Vec<u32>, Vec<usize>)> {
    let keyed =
        nodes.iter().enumerate().map(|(rank, node)| Ok((reader.position(node)?, (node, rank))));
    let mut keyed: Vec<_> = keyed.collect::<Result<_>>()?;
    keyed.sort_unstable();
    Ok(keyed.into_iter().map(|(_, ranked)| ranked).unzip())
}

struct LabelLookups {
    space: Arc<SearchSpace>,
    labels: Arc<Labels>,
    /// The targets and their columns, as [`by_position`] gives them.
    targets: Arc<(Vec<u32>, Vec<usize>)>,
    cells: LaneCells<u64>,
}

impl TileSearch for LabelLookups {
    fn search(&mut self, ranks: Range<u32>, limit: &mut TimeLimit) -> bool {
        let reader = self.labels.reader(self.space.level());
        let (targets, columns) = &*self.targets;
        let Ok((sources, lanes)) = by_position(&reader, &self.space.sources.slice(ranks)) else {
            return false;
        };
        self.cells.clear();
        let (cells, side) = (self.cells.as_mut(), self.space.is_transposed.into());
        targets.chunks(TARGETS_PER_TIME_CHECK).zip(columns.chunks(TARGETS_PER_TIME_CHECK)).all(
            |(targets, columns)| {
                let mut store_column = |index: usize, distances: &[u64], ways: &[u64]| {
                    let column = columns[index];
                    cells.is_touched[column / SIDE] = true;
                    lanes
                        .iter()
                        .zip(distances)
                        .for_each(|(&lane, &distance)| cells.distances[column].0[lane] = distance);
                    lanes
                        .iter()
                        .zip(ways)
                        .for_each(|(&lane, &count)| cells.ways[column].0[lane] = count);
                    Ok(())
                };
                reader.columns((side, &sources), targets, true, &mut store_column).is_ok()
                    && !limit.is_over()
            },
        )
    }

    fn answers(&self) -> LaneRows<'_> {
        LaneRows::U64(&self.cells)
    }
}
