//! Reads a table's tiles off the graph's labels, with no search at all.

use std::ops::Range;
use std::sync::Arc;

use super::SearchSpace;
use super::method::{TileKernel, TileSearch, TimeLimit};
use crate::error::{Error, Result};
use crate::graph::Nodes;
use crate::labels::{Labels, Reader};
use crate::lane_rows::{Column, LaneCells, LaneRows, SIDE};

/// The targets that are worked out between two looks at the time.
const TURN: usize = 1 << 14;

pub(super) fn for_tiles(space: &SearchSpace) -> Result<TileKernel> {
    let unsuited = Error::Unsuited { kernel: "labels", need: "a graph with small separators" };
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
                Box::new(Lookups { space: Arc::clone(space), labels, targets, cells })
            }))
        }),
    })
}

/// The nodes by rising position, and the rank of each.
fn by_position(reader: &Reader, nodes: &Nodes) -> Result<(Vec<u32>, Vec<usize>)> {
    let keyed =
        nodes.iter().enumerate().map(|(rank, node)| Ok((reader.position(node)?, (node, rank))));
    let mut keyed: Vec<_> = keyed.collect::<Result<_>>()?;
    keyed.sort_unstable();
    Ok(keyed.into_iter().map(|(_, ranked)| ranked).unzip())
}

struct Lookups {
    space: Arc<SearchSpace>,
    labels: Arc<Labels>,
    targets: Arc<(Vec<u32>, Vec<usize>)>,
    cells: LaneCells<u64>,
}

impl TileSearch for Lookups {
    fn search(&mut self, ranks: Range<u32>, limit: &mut TimeLimit) -> bool {
        let (reader, (targets, columns)) = (self.labels.reader(self.space.level()), &*self.targets);
        let Ok((sources, lanes)) = by_position(&reader, &self.space.sources.slice(ranks)) else {
            return false;
        };
        self.cells.clear();
        let (cells, side) = (self.cells.as_mut(), self.space.is_transposed.into());
        targets.chunks(TURN).zip(columns.chunks(TURN)).all(|(targets, columns)| {
            let mut keep = |index: usize, distances: &[u64], ways: &[u64]| {
                let column = columns[index];
                cells.is_touched[column / SIDE] = true;
                lanes
                    .iter()
                    .zip(distances)
                    .for_each(|(&lane, &it)| cells.distances[column].0[lane] = it);
                lanes.iter().zip(ways).for_each(|(&lane, &it)| cells.ways[column].0[lane] = it);
                Ok(())
            };
            reader.columns((side, &sources), targets, true, &mut keep).is_ok() && !limit.is_over()
        })
    }

    fn answers(&self) -> LaneRows<'_> {
        LaneRows::U64(&self.cells)
    }
}
