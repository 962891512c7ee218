//! Makes strips of tiles: one search from 64 near sources, and then the packing of its answers.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::Tiles;
use super::pack::pack;
use crate::cells::lanes::LaneRows;
use crate::error::Result;
use crate::graph::Graph;
use crate::search::{KernelSet, RacingSearch, SecondCostRows};
use crate::support::buffer_pool::BufferPool;
use crate::support::lock::lock;
use crate::support::progress::Progress;
use crate::support::workers::map_all;
use crate::table::build::{Request, Stopwatch};
use crate::table::{Blocks, Subject};

pub(super) struct StripMaker {
    subject: Subject,
    /// With all its arcs, and never reversed.
    graph: Graph,
    tiles: Tiles,
    pub kernels: Arc<KernelSet>,
    /// The time of one plain search.
    plain_time: Duration,
    /// Searches are lent to tasks, so there are never more sets of buffers than busy threads.
    idle_searches: BufferPool<RacingSearch>,
    idle_second_costs: BufferPool<SecondCostRows>,
    /// Strips that have been written, whose memory the next ones take over.
    pub spent_blocks: BufferPool<Blocks>,
    /// The strips that were made for the estimate, by number. They need not be made again.
    sampled: Mutex<HashMap<u32, Blocks>>,
}

/// What the strips that were made for an estimate have taken, between them.
pub(super) struct StripSample {
    pub strips: u32,
    pub tiles: u64,
    pub bytes: u64,
    pub time: Duration,
}

impl StripMaker {
    pub fn new(request: &Request, tiles: Tiles, kernels: KernelSet, plain_time: Duration) -> Self {
        Self {
            subject: request.contents.subject.clone(),
            graph: request.graph.clone(),
            tiles,
            kernels: Arc::new(kernels),
            plain_time,
            idle_searches: BufferPool::new(),
            idle_second_costs: BufferPool::new(),
            spent_blocks: BufferPool::new(),
            sampled: Mutex::default(),
        }
    }

    /// Makes up to `count` of `strips`, evenly spread, on the current rayon pool, and keeps them.
    pub fn sample(
        &self,
        strips: &[u32],
        count: usize,
        progress: &dyn Progress,
    ) -> Result<StripSample> {
        let (len, count, busy) = (strips.len(), count.min(strips.len()), Stopwatch::default());
        let make_middle_of = |slice: u32| {
            // The slices count from the end, where the strips of a mirrored table are longest.
            let strip = strips[len - 1 - (2 * slice as usize + 1) * len / (2 * count)];
            (strip, busy.time(|| self.make(strip, progress, &Stopwatch::default())))
        };
        let (mut tiles, mut bytes) = (0, 0);
        for (strip, blocks) in map_all(count as u32, make_middle_of) {
            let blocks = blocks?;
            tiles += self.tiles.tiles_in(strip);
            bytes += blocks.len();
            lock(&self.sampled).insert(strip, blocks);
        }
        Ok(StripSample { strips: count as u32, tiles, bytes, time: busy.total() })
    }

    /// The tiles of a strip. `packing` gets the time that went into packing them.
    pub fn make(&self, strip: u32, progress: &dyn Progress, packing: &Stopwatch) -> Result<Blocks> {
        let sampled = lock(&self.sampled).remove(&strip);
        if let Some(blocks) = sampled {
            return Ok(blocks);
        }
        let (space, lanes) = (&self.kernels.space, self.tiles.lanes_of(strip));
        let append = |rows: LaneRows, blocks| {
            let packed = packing.time(|| pack(rows, self.tiles, strip, space.level(), blocks));
            packed.map_err(|unfit| unfit.into_error(&self.subject, space))
        };
        let mut blocks = self.with_search(|search| {
            let rows = search.search(lanes.clone(), progress)?;
            let mut spent = self.spent_blocks.take().unwrap_or_default();
            spent.entries.clear();
            spent.bytes.clear();
            append(rows, spent)
        })?;
        let new_rows = || SecondCostRows::new(&self.graph, space);
        if let Some(mut rows) = self.idle_second_costs.take().or_else(new_rows) {
            blocks = append(rows.find(lanes, self.tiles.columns_in(strip), progress)?, blocks)?;
            self.idle_second_costs.give(rows);
        }
        Ok(blocks)
    }

    pub fn with_search<T>(&self, work: impl FnOnce(&mut RacingSearch) -> T) -> T {
        let mut search = self
            .idle_searches
            .take()
            .unwrap_or_else(|| RacingSearch::new(&self.kernels, self.plain_time));
        let result = work(&mut search);
        self.idle_searches.give(search);
        result
    }
}
