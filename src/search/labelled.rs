//! Reads a table's tiles off the graph's labels, with no search at all.

use std::ops::Range;
use std::sync::Arc;

use super::method::{Method, TileKernel, TileSearch, TimeLimit};
use super::{RunFigures, RunKernel, SearchSpace};
use crate::error::{Error, Result};
use crate::graph::{Graph, Nodes};
use crate::labels::{Labels, Reader};
use crate::lane_rows::{Column, LaneCells, LaneRows, SIDE};

/// The targets that are worked out between two looks at the time.
const TURN: usize = 1 << 14;

pub(super) struct Labelled;

impl Method for Labelled {
    fn for_runs(&self, _: &Graph, _: RunFigures) -> Result<RunKernel> {
        Err(refusal("a table of tiles, and this one compresses into runs"))
    }

    fn for_tiles(&self, space: &SearchSpace) -> Result<TileKernel> {
        let labels =
            space.labels.clone().ok_or_else(|| refusal("a graph with small separators"))?;
        let column_bytes = size_of::<Column<u64>>() * (1 + usize::from(space.graph.has_counts()));
        Ok(TileKernel {
            bytes: (column_bytes * space.targets.len()) as u64,
            is_promising: true,
            prepare: Box::new(move |space, _| {
                let targets = Arc::new(by_position(&labels.reader(space.level()), &space.targets)?);
                let labels = Arc::clone(&labels);
                Ok(Box::new(move |space| {
                    let cells = LaneCells::new(space.targets.len(), space.graph.has_counts());
                    let (space, labels, targets) =
                        (Arc::clone(space), Arc::clone(&labels), Arc::clone(&targets));
                    Box::new(Lookups { space, labels, targets, cells })
                }))
            }),
        })
    }
}

fn refusal(need: &'static str) -> Error {
    Error::Unsuited { kernel: "labels", need }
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
        let Ok((sources, lanes)) = by_position(&reader, &self.space.sources.part(ranks)) else {
            return false;
        };
        self.cells.clear();
        let (cells, side) = (self.cells.as_mut(), self.space.is_transposed.into());
        targets.chunks(TURN).zip(columns.chunks(TURN)).all(|(targets, columns)| {
            let outcome =
                reader.columns((side, &sources), targets, true, &mut |index, distances, ways| {
                    let column = columns[index];
                    cells.is_touched[column / SIDE] = true;
                    lanes
                        .iter()
                        .zip(distances)
                        .for_each(|(&lane, &it)| cells.distances[column].0[lane] = it);
                    lanes.iter().zip(ways).for_each(|(&lane, &it)| cells.ways[column].0[lane] = it);
                    Ok(())
                });
            outcome.is_ok() && !limit.is_over()
        })
    }

    fn answers(&self) -> LaneRows<'_> {
        LaneRows::U64(&self.cells)
    }
}
