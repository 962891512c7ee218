//! The tasks of a table of tiles: search from 64 near sources, and pack their strip.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use rayon::prelude::*;

use super::Estimate;
use super::plan::TilePlan;
use super::request::Request;
use super::witness::Witness;
use super::work::{Answers, Stopwatch, TaskError, Tasks, Work};
use crate::graph::Graph;
use crate::lane_rows::SIDE;
use crate::search::{KernelSet, Pick, Queue, Relay, SearchSpace};
use crate::support::pipeline::cores;
use crate::support::slices::split;
use crate::support::spares::Spares;
use crate::table::tiles::{self, Tiles};
use crate::table::{AnyLayout, Blocks, Contents, Front, Unfit};
use crate::{Cell, Kernel, Limit, Progress, Result, SimdLevel, Storage};

/// A large graph samples only as many strips as fit in these arcs, so that a refusal comes soon.
const SAMPLED_ARCS: usize = 1 << 24;
/// The plain searches in each direction: one for each so many sources, and at least one.
const SOURCES_PER_WITNESS: u32 = 8;
const MOST_WITNESSES: u32 = 3;
/// The time to write a byte to a disk, for the estimate.
pub(super) const DISK_SECONDS: f64 = 2e-9;

pub(super) struct TileWork {
    space: Arc<SearchSpace>,
    tiles: Tiles,
    tasks: Range<u32>,
    front: Front,
    kernels: Arc<KernelSet>,
    witnesses: Vec<Witness>,
    /// The longest that a witness took.
    plain: Duration,
    estimate: Estimate,
    most_in_flight: usize,
    idle: Spares<Relay>,
    spent: Spares<Blocks>,
    sampled: Mutex<HashMap<u32, Blocks>>,
}

fn space_of(request: &Request, plan: &TilePlan, graph: &Graph) -> Arc<SearchSpace> {
    let mut space =
        SearchSpace::new(graph, plan.slotted.clone(), plan.tiles.is_transposed, request.simd);
    space.labels = request.prepared.labels.clone();
    Arc::new(space)
}

/// `count` of the strips `tasks`, evenly spread.
fn spread(tasks: &Range<u32>, count: u32) -> impl IndexedParallelIterator<Item = u32> + use<> {
    let (end, len) = (tasks.end, tasks.len() as u32);
    (0..count.min(len))
        .into_par_iter()
        .map(move |part| end - 1 - (2 * part + 1) * len / (2 * count.min(len)))
}

/// About how much the tiles would take, by a few strips that are read off the request's labels.
pub(super) fn sampled_bytes(
    request: &Request,
    plan: &TilePlan,
    progress: &dyn Progress,
) -> Result<u64> {
    let (tiles, space) = (plan.tiles, space_of(request, plan, &request.graph));
    let mut kernels = Pick::Own(Kernel::Auto).for_tiles(&space, u64::MAX)?;
    kernels.prepare(&space, progress)?;
    let kernels = Arc::new(kernels);
    let weigh = |strip| -> Result<_, TaskError> {
        let mut relay = Relay::new(&kernels, &space, Duration::ZERO);
        let rows = relay.search(tiles.lanes_of(strip), progress)?;
        Ok((
            tiles::pack(rows, tiles, strip, space.level(), Blocks::default())?.len(),
            tiles.tiles_in(strip),
        ))
    };
    let weighed: Vec<_> = spread(&(0..tiles.strips()), 2).map(weigh).collect();
    let (bytes, sampled): (Vec<u64>, Vec<u64>) = weighed
        .into_iter()
        .collect::<Result<_, _>>()
        .map_err(|it| it.into_error(&request.contents, &space))?;
    Ok(bytes.iter().sum::<u64>().saturating_mul(tiles.tile_count()) / sampled.iter().sum::<u64>())
}

impl TileWork {
    /// Picks the kernels for the strips `tasks`, on the current rayon pool.
    pub fn new(request: &Request, plan: &TilePlan, tasks: Range<u32>) -> Result<Self> {
        let (Request { contents, graph, pick, .. }, tiles) = (request, plan.tiles);
        let front = Front::new(contents, graph, AnyLayout::Tiles(tiles), &plan.slotted);
        let space = space_of(request, plan, &pick.graph_for_tiles(graph, tiles.lanes as usize));
        let kernels = Arc::new(pick.for_tiles(&space, Limit::of_memory().bytes() / 4 * 3)?);
        let bytes = front.header.blocks_start(0);
        let (memory, kernel) = (kernels.bytes(), kernels.busiest());
        Ok(Self {
            space,
            tiles,
            tasks,
            front,
            kernels,
            witnesses: Vec::new(),
            plain: Duration::ZERO,
            estimate: Estimate {
                bytes,
                memory,
                time: Duration::ZERO,
                kernel,
                storage: Storage::Tiles,
            },
            most_in_flight: 1,
            idle: Spares::new(),
            spent: Spares::new(),
            sampled: Mutex::default(),
        })
    }

    /// Makes the plain searches and a few strips on the current rayon pool, and estimates the rest.
    /// The strips are kept. Until then, the estimate has the least size, and the memory of one thread.
    pub fn sample(
        &mut self,
        contents: &Contents,
        most_strips: usize,
        progress: &dyn Progress,
    ) -> Result<(), TaskError> {
        let kernels = Arc::get_mut(&mut self.kernels).expect("no search has begun");
        kernels.prepare(&self.space, progress)?;
        self.hear_witnesses(contents)?;
        let (tiles, busy) = (self.tiles, Stopwatch::default());
        let count = (SAMPLED_ARCS / self.space.graph.arcs_per_search()).clamp(2, most_strips);
        let (end, len) = (self.tasks.end, self.tasks.len() as u32);
        let count = len.min(count as u32);
        let strips = spread(&self.tasks, count).map(|strip| {
            busy.time(|| Ok((strip, self.strip(strip, progress, &Stopwatch::default())?)))
        });
        let strips: Vec<Result<_, TaskError>> = strips.collect();
        let strips: HashMap<u32, Blocks> = strips.into_iter().collect::<Result<_, _>>()?;

        let sampled_tiles: u64 = strips.keys().map(|&strip| tiles.tiles_in(strip)).sum();
        let tile_bytes =
            strips.values().map(Blocks::len).sum::<u64>() as f64 / sampled_tiles as f64;
        let threads = rayon::current_num_threads();
        let searching = busy.total().as_secs_f64() * f64::from(len) / f64::from(count);
        let Estimate { bytes, memory, time, kernel, .. } = &mut self.estimate;
        *bytes = (*bytes
            + (tile_bytes * (tiles.first_tile(end) - tiles.first_tile(self.tasks.start)) as f64)
                as u64)
            .saturating_sub(tiles.directory_len());
        let seconds = (searching / cores().min(threads) as f64).max(DISK_SECONDS * *bytes as f64);
        (*time, *kernel) = (Duration::from_secs_f64(seconds), self.kernels.busiest());

        let strip_bytes = (tile_bytes * tiles.tiles_in(end - 1) as f64) as u64;
        let spare = Limit::of_memory().bytes() / 2 / strip_bytes.max(1);
        self.most_in_flight = spare.clamp(1, 4 * threads as u64) as usize;
        *memory = *memory * threads as u64
            + strip_bytes * (self.most_in_flight as u64 + u64::from(count));
        self.sampled = Mutex::new(strips);
        Ok(())
    }

    /// Searches from both ends of the order, which are a hub and a far corner, and from between.
    fn hear_witnesses(&mut self, contents: &Contents) -> Result<(), TaskError> {
        let (space, count) =
            (&self.space, (self.tiles.lanes / SOURCES_PER_WITNESS).clamp(1, MOST_WITNESSES));
        let hear = |index: u32| {
            let is_turned = index >= count;
            let (graph, slotted) = match is_turned {
                true => (space.graph.reversed(), &space.targets),
                false => (space.graph.clone(), &space.sources),
            };
            let slot = (u64::from(index % count) * (slotted.len() as u64 - 1)
                / u64::from(count.max(2) - 1)) as u32;
            let (origin, is_backward) = (slotted.at(slot), is_turned != space.is_transposed);
            let [own, other] =
                [is_backward, !is_backward].map(|side| &contents.sides[usize::from(side)]);
            let (mut queue, time) = (Queue::new(&graph), Stopwatch::default());
            time.time(|| queue.run(origin));
            let row = queue.answers();
            let far_side = if is_turned { &space.sources } else { &space.targets };
            if let Some(far) =
                far_side.iter().position(|node| row[node as usize].ways == Cell::TOO_MANY_WAYS)
            {
                let (source, target) =
                    if is_turned { (far as u32, slot) } else { (slot, far as u32) };
                return Err(Unfit::TooManyWays { source, target });
            }
            let rank = own.iter().position(|node| node == origin).unwrap_or(0) as u32;
            Ok((
                Witness::new(rank, is_backward, other.iter().map(|node| row[node as usize])),
                time.total(),
            ))
        };
        for heard in (0..2 * count).into_par_iter().map(hear).collect::<Vec<_>>() {
            let (witness, time) = heard?;
            self.witnesses.push(witness);
            self.plain = self.plain.max(time);
        }
        Ok(())
    }

    fn with_relay<T>(&self, work: impl FnOnce(&mut Relay) -> T) -> T {
        let mut relay =
            self.idle.take().unwrap_or_else(|| Relay::new(&self.kernels, &self.space, self.plain));
        let result = work(&mut relay);
        self.idle.give(relay);
        result
    }

    fn strip(
        &self,
        strip: u32,
        progress: &dyn Progress,
        packing: &Stopwatch,
    ) -> Result<Blocks, TaskError> {
        self.with_relay(|relay| {
            let rows = relay.search(self.tiles.lanes_of(strip), progress)?;
            let spent = self.spent.take().unwrap_or_default();
            Ok(packing.time(|| tiles::pack(rows, self.tiles, strip, self.space.level(), spent))?)
        })
    }
}

impl Work for TileWork {
    fn space(&self) -> &SearchSpace {
        &self.space
    }

    fn front(&self) -> &Front {
        &self.front
    }

    fn estimate(&self) -> Estimate {
        self.estimate
    }

    fn kernel(&self) -> (Kernel, SimdLevel) {
        (self.kernels.busiest(), self.space.simd)
    }

    fn witnesses(&self) -> &[Witness] {
        &self.witnesses
    }

    fn tasks(&self) -> Tasks {
        let count = self.tasks.len();
        let units = self.tasks.clone().map(|strip| self.tiles.lanes_of(strip).len() as u64).sum();
        Tasks { count, most_in_flight: self.most_in_flight, units, batch: Some(SIDE as u32) }
    }

    fn run(
        &self,
        task: usize,
        progress: &dyn Progress,
        packing: &Stopwatch,
    ) -> Result<Vec<Blocks>, TaskError> {
        let strip = self.tasks.start + task as u32;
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
