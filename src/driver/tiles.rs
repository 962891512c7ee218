//! The tasks of a table of tiles: search from 64 near sources, and pack their strip.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use super::job::Job;
use super::plan::TilePlan;
use super::request::{Estimate, Request};
use super::witness::Witness;
use super::work::{Answers, Stopwatch, Tasks, Work, refusal};
use crate::cells::lanes::SIDE;
use crate::error::Result;
use crate::graph::Graph;
use crate::search::{Kernel, KernelSet, Pick, Queue, Relay, SearchSpace, SimdLevel};
use crate::support::progress::Progress;
use crate::support::slices::split;
use crate::support::spares::Spares;
use crate::support::workers::{join, map_all};
use crate::table::tiles::{self, Tiles};
use crate::table::{AnyLayout, Blocks, Front, Storage, Subject};

/// A large graph samples only as many strips as fit in these arcs, so that a refusal comes soon.
const SAMPLED_ARCS: usize = 1 << 24;
/// The plain searches in each direction: one for each so many sources, and at least one.
const SOURCES_PER_WITNESS: u32 = 64;
/// The time to write a byte to a disk, for the estimate.
pub(super) const DISK_SECONDS: f64 = 2e-9;

struct TileWork {
    subject: Subject,
    tiles: Tiles,
    kernels: Arc<KernelSet>,
    idle: Spares<Relay>,
    spent: Spares<Blocks>,
    sampled: Mutex<HashMap<u32, Blocks>>,
}

/// The strips that an estimate goes by.
#[derive(Default)]
struct Sample {
    strips: u32,
    tiles: u64,
    bytes: u64,
    busy: Stopwatch,
}

fn space_of(request: &Request, plan: &TilePlan, graph: &Graph) -> Arc<SearchSpace> {
    let mut space =
        SearchSpace::new(graph, plan.slotted.clone(), plan.tiles.is_transposed, request.simd);
    space.labels = request.prepared.labels.clone();
    Arc::new(space)
}

/// About how much the tiles would take, by a few strips that are read off the request's labels.
pub(super) fn sampled_bytes(
    request: &Request,
    plan: &TilePlan,
    progress: &dyn Progress,
) -> Result<u64> {
    let (tiles, space) = (plan.tiles, space_of(request, plan, &request.graph));
    let offers = Pick::Own(Kernel::Auto).for_tiles(&space, u64::MAX)?;
    let kernels = offers.prepare(&space)?;
    let sample = TileWork::new(request, tiles, kernels).sample(
        &Vec::from_iter(0..tiles.strips()),
        2,
        progress,
    )?;
    Ok(sample.bytes.saturating_mul(tiles.tile_count()) / sample.tiles)
}

impl Request {
    /// It makes a few of the wanted strips at once, to estimate all.
    pub(super) fn tile_job(&self, plan: &TilePlan, progress: &dyn Progress) -> Result<Job> {
        let (Self { contents, graph, pick, .. }, tiles) = (self, plan.tiles);
        let front = Front::new(contents, graph, AnyLayout::Tiles(tiles), &plan.slotted);
        let pool = self.pool_for(graph)?;
        let space = space_of(
            self,
            plan,
            &pool.install(|| pick.graph_for_tiles(graph, tiles.lanes as usize)),
        );
        let memory = self.memory().bytes();
        let offers = pick.for_tiles(&space, memory / 4 * 3)?;
        let thread_bytes = offers.thread_bytes();
        let pool = self.fitted(pool, thread_bytes)?;
        let threads = pool.count();

        let hear = || hear_witnesses(self, &space, tiles.is_mirrored);
        let (heard, kernels) = pool.install(|| join(hear, || offers.prepare(&space)));
        let ((witnesses, plain), mut kernels) = (heard?, kernels?);
        kernels.plain = plain;
        let work = Box::new(TileWork::new(self, tiles, kernels));
        let [fewest, most] = self.scrutiny.strips;
        let mut strips = Vec::from_iter(self.wanted.iter().flat_map(|&part| tiles.strips_of(part)));
        if strips.len() < fewest {
            strips = (0..tiles.strips()).collect();
        }
        strips.sort_unstable();
        let count = (SAMPLED_ARCS / space.graph.arcs_per_search()).clamp(fewest, most);
        let sample = pool.install(|| work.sample(&strips, count, progress))?;

        let tile_bytes = sample.bytes as f64 / sample.tiles as f64;
        let bytes_of = |tiles: u64| (tile_bytes * tiles as f64) as u64;
        let arrays =
            front.header.blocks_start(front.header.encode().len()) - front.header.directory_len();
        let bytes = arrays + bytes_of(tiles.tile_count());
        let searching = sample.busy.total().as_secs_f64() * f64::from(tiles.strips())
            / f64::from(sample.strips);
        let seconds = (searching / pool.at_once() as f64).max(DISK_SECONDS * bytes as f64);
        let strip_bytes = bytes_of(tiles.tiles_in(tiles.strips() - 1));
        let in_flight = (memory / 2 / strip_bytes.max(1)).clamp(1, 4 * threads as u64);
        let estimate = Estimate {
            bytes,
            memory: thread_bytes * threads as u64
                + strip_bytes * (in_flight + u64::from(sample.strips)),
            time: Duration::from_secs_f64(seconds),
            kernel: work.kernels.busiest(),
            storage: Storage::Tiles,
        };
        let tasks = Tasks {
            count: tiles.strips(),
            most_in_flight: in_flight as usize,
            units: tiles.lanes.into(),
            batches: Some((SIDE as u32, space)),
        };
        Ok(Job { request: self.clone(), pool, front, estimate, witnesses, tasks, work })
    }
}

/// Searches from both ends of the order, which are a hub and a far corner, and from between. Also
/// gives the longest that one took.
fn hear_witnesses(
    request: &Request,
    space: &SearchSpace,
    is_mirrored: bool,
) -> Result<(Vec<Witness>, Duration)> {
    let Request { contents, scrutiny, .. } = request;
    let count = (space.sources.len() as u32 / SOURCES_PER_WITNESS).max(1).min(scrutiny.witnesses);
    let hear = |index: u32| {
        let is_turned = index >= count;
        let (graph, slotted) = match is_turned {
            true => (space.graph.reversed(), &space.targets),
            false => (space.graph.clone(), &space.sources),
        };
        let slot =
            u64::from(index % count) * (slotted.len() as u64 - 1) / u64::from(count.max(2) - 1);
        let (origin, is_backward) = (slotted.at(slot as u32), is_turned != space.is_transposed);
        let (mut queue, time) = (Queue::new(&graph), Stopwatch::default());
        time.time(|| queue.run(origin));
        Ok((Witness::of_row(contents, origin, is_backward, queue.answers())?, time.total()))
    };
    // In a mirrored table, a backward search would repeat a forward one.
    let heard = map_all(if is_mirrored { count } else { 2 * count }, hear);
    let (witnesses, times): (_, Vec<_>) = heard.into_iter().collect::<Result<_>>()?;
    Ok((witnesses, times.into_iter().max().unwrap_or_default()))
}

impl TileWork {
    fn new(request: &Request, tiles: Tiles, kernels: KernelSet) -> Self {
        Self {
            subject: request.contents.subject.clone(),
            tiles,
            kernels: Arc::new(kernels),
            idle: Spares::new(),
            spent: Spares::new(),
            sampled: Mutex::default(),
        }
    }

    /// Makes up to `count` of the `strips`, evenly spread, on the current rayon pool, and keeps them.
    fn sample(&self, strips: &[u32], count: usize, progress: &dyn Progress) -> Result<Sample> {
        let (len, count) = (strips.len(), count.min(strips.len()));
        let mut sample = Sample { strips: count as u32, ..Sample::default() };
        let make = |slice: u32| {
            let strip = strips[len - 1 - (2 * slice as usize + 1) * len / (2 * count)];
            (strip, sample.busy.time(|| self.strip(strip, progress, &Stopwatch::default())))
        };
        for (strip, blocks) in map_all(sample.strips, make) {
            let blocks = blocks?;
            sample.tiles += self.tiles.tiles_in(strip);
            sample.bytes += blocks.len();
            self.sampled.lock().unwrap_or_else(PoisonError::into_inner).insert(strip, blocks);
        }
        Ok(sample)
    }

    fn with_relay<T>(&self, work: impl FnOnce(&mut Relay) -> T) -> T {
        let mut relay = self.idle.take().unwrap_or_else(|| Relay::new(&self.kernels));
        let result = work(&mut relay);
        self.idle.give(relay);
        result
    }

    fn strip(&self, strip: u32, progress: &dyn Progress, packing: &Stopwatch) -> Result<Blocks> {
        self.with_relay(|relay| {
            let rows = relay.search(self.tiles.lanes_of(strip), progress)?;
            let (space, spent) = (&self.kernels.space, self.spent.take().unwrap_or_default());
            let packed =
                packing.time(|| tiles::pack(rows, self.tiles, strip, space.level(), spent));
            packed.map_err(|unfit| refusal(unfit, &self.subject, space))
        })
    }
}

impl Work for TileWork {
    fn kernel(&self) -> (Kernel, SimdLevel) {
        (self.kernels.busiest(), self.kernels.space.simd)
    }

    fn run(&self, strip: u32, progress: &dyn Progress, packing: &Stopwatch) -> Result<Vec<Blocks>> {
        let sampled = self.sampled.lock().unwrap_or_else(PoisonError::into_inner).remove(&strip);
        let blocks = sampled.map_or_else(|| self.strip(strip, progress, packing), Ok)?;
        progress.step(self.tiles.lanes_of(strip).len() as u64)?;
        Ok(vec![blocks])
    }

    fn recycle(&self, written: Vec<Blocks>) {
        written.into_iter().for_each(|blocks| self.spent.give(blocks));
    }

    fn rehearse(
        &self,
        ranks: Range<u32>,
        look: &mut dyn FnMut(Range<u32>, Answers) -> Result<()>,
    ) -> Result<Duration> {
        let searching = Stopwatch::default();
        self.with_relay(|relay| {
            split(ranks, SIDE as u32).try_for_each(|lanes| {
                let rows = searching.time(|| relay.search(lanes.clone(), &()))?;
                look(lanes.clone(), &|source, target| {
                    rows.cell((source - lanes.start) as usize, target as usize)
                })
            })
        })?;
        Ok(searching.total())
    }
}
