//! The rayon driver: searches and packs groups of sources in parallel, and delivers them in order.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::ThreadPool;
use rayon::prelude::*;

use super::schedule::{Group, Schedule};
use crate::graph::Graph;
use crate::runs::Strip;
use crate::search::Worker;
use crate::support::pipeline::map_in_order;
use crate::support::stock::Stock;
use crate::table::{Blocks, Unfit};
use crate::{Kernel, Progress, Result};

/// The blocks that one task packs.
const BLOCKS_PER_PIECE: u64 = 32;

/// Lends kernels to tasks, so that there are never more sets of buffers than busy threads.
pub(crate) struct Workers<'a> {
    make: Box<dyn Fn() -> Worker + Sync + 'a>,
    idle: Stock<Worker>,
    /// Strips that have been packed, whose memory the next ones take over.
    spent: Stock<Strip>,
}

impl<'a> Workers<'a> {
    pub fn new(make: impl Fn() -> Worker + Sync + 'a) -> Self {
        Self { make: Box::new(make), idle: Stock::new(), spent: Stock::new() }
    }

    pub fn strip(
        &self,
        graph: &Graph,
        sources: Range<u32>,
        progress: &dyn Progress,
    ) -> Result<Strip> {
        let mut worker = self.idle.take().unwrap_or_else(&self.make);
        let mut strip = self.spent.take().unwrap_or_default();
        let searched = worker.search(graph, sources, &mut strip, progress);
        self.idle.give(worker);
        searched.map(|()| strip)
    }

    pub fn recycle(&self, strips: impl IntoIterator<Item = Strip>) {
        strips.into_iter().for_each(|strip| self.spent.give(strip));
    }
}

pub(crate) struct Driver<'a> {
    pub pool: &'a ThreadPool,
    pub schedule: &'a Schedule,
    pub workers: &'a Workers<'a>,
}

impl Driver<'_> {
    /// Hands all blocks to `write`, in file order.
    pub fn run(
        &self,
        progress: &dyn Progress,
        mut write: impl FnMut(Vec<Blocks>) -> Result<()>,
    ) -> Result<(), Unfit> {
        progress.start(self.schedule.work());
        let progress = Abortable { inner: progress, is_aborted: AtomicBool::new(false) };
        // Each part is a job, and whichever ends a group packs it. A job that waited for its
        // group's other parts would take on new work meanwhile, and hold the writer up.
        let parts = self.schedule.groups.iter().flat_map(|group| {
            let searched = Arc::new(Mutex::new(Vec::new()));
            group.parts.iter().map(move |sources| (group, sources, Arc::clone(&searched)))
        });
        let job = |(group, sources, searched): (&Group, &Range<u32>, Arc<Mutex<Vec<Strip>>>)| {
            let strip = self.workers.strip(&self.schedule.graph, sources.clone(), &progress)?;
            let mut searched = searched.lock().unwrap_or_else(PoisonError::into_inner);
            searched.push(strip);
            if searched.len() < group.parts.len() {
                return Ok(Vec::new());
            }
            searched.sort_unstable_by_key(|strip| strip.sources.start);
            let pieces = self.pack(group, &searched);
            self.workers.recycle(searched.drain(..));
            progress.advance((self.schedule.kernel == Kernel::Sweep).into());
            pieces
        };
        // Aborting only here, in order, makes the error that is reported the same on every run.
        map_in_order(
            self.pool,
            self.schedule.most_in_flight,
            parts,
            |part| Ok(job(part)),
            |pieces| {
                let written = pieces.and_then(|pieces| Ok(write(pieces)?));
                written.inspect_err(|_| progress.is_aborted.store(true, Relaxed))
            },
        )
    }

    pub fn pack(&self, group: &Group, strips: &[Strip]) -> Result<Vec<Blocks>, Unfit> {
        let Range { start, end } = group.blocks;
        let pack_piece = |piece: u64| {
            let first = start + piece * BLOCKS_PER_PIECE;
            Blocks::encode(self.schedule.layout, first..end.min(first + BLOCKS_PER_PIECE), strips)
        };
        let pieces: Vec<_> =
            (0..(end - start).div_ceil(BLOCKS_PER_PIECE)).into_par_iter().map(pack_piece).collect();
        pieces.into_iter().collect()
    }
}

/// Also cancels the tasks in flight once one of them has failed.
struct Abortable<'a> {
    inner: &'a dyn Progress,
    is_aborted: AtomicBool,
}

impl Progress for Abortable<'_> {
    fn advance(&self, units: u64) {
        self.inner.advance(units);
    }

    fn is_cancelled(&self) -> bool {
        self.is_aborted.load(Relaxed) || self.inner.is_cancelled()
    }
}
