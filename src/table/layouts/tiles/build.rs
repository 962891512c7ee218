//! Builds a table of tiles. A task makes one strip.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::order::TileOrder;
use super::strips::StripMaker;
use crate::cells::lanes::SIDE;
use crate::error::{Error, Result};
use crate::graph::Graph;
use crate::labels::Labels;
use crate::search::{Kernel, KernelChoice, PlainSearch, SearchSpace, SecondCostRows, SimdLevel};
use crate::support::progress::Progress;
use crate::support::slices::split;
use crate::support::workers::{Workers, join, map_all};
use crate::table::build::{
    AnswerAt, DISK_SECONDS_PER_BYTE, Estimate, LabelCache, LayoutBuild, Preamble, Request,
    SpotCheck, Stopwatch, TaskList, Tasks,
};
use crate::table::verify::SearchLines;
use crate::table::{Blocks, Storage, Table, Window};

/// The strips for an estimate follow about this many arcs in all, so that a refusal comes soon.
const SAMPLED_ARCS: usize = 1 << 24;
/// A build makes one spot check in each direction for this many sources, and at least one.
const SOURCES_PER_SPOT_CHECK: u32 = 64;
/// The labels kernel, when it is asked for by name, may have this many hubs on any graph.
const HUBS_FOR_NAMED_KERNEL: u32 = 256;

pub(crate) struct TileBuild {
    order: TileOrder,
    /// With all its arcs, and never reversed.
    graph: Graph,
    workers: Workers,
    preamble: Preamble,
    estimate: Estimate,
    spot_checks: Vec<SpotCheck>,
    most_in_flight: usize,
    strips: StripMaker,
}

impl TileBuild {
    /// Prepares the kernels, and makes a few of the wanted strips to estimate all.
    pub fn new(request: &mut Request, order: TileOrder, progress: &dyn Progress) -> Result<Self> {
        let (tiles, workers) = (order.tiles, request.workers()?);
        let labels = workers.install(|| labels_for_kernel(request, progress))?;
        let Request { contents, graph, kernel, .. } = &*request;
        let searched = workers.install(|| kernel.graph_for_tiles(graph, tiles.lanes as usize))?;
        let space = search_space(&order, &searched, request.simd, labels);

        let memory = request.memory().bytes();
        let candidates = kernel.for_tiles(&space, memory / 4 * 3)?;
        let thread_bytes = candidates.thread_bytes() + SecondCostRows::bytes(graph, &space);
        let workers = request.fitted(workers, thread_bytes)?;
        let check = || spot_checks(request, &space, tiles.is_mirrored);
        let (checked, kernels) = workers.install(|| join(check, || candidates.prepare(&space)));
        let (spot_checks, plain_time) = checked?;

        let strips = StripMaker::new(request, tiles, kernels?, plain_time);
        let (candidates, count) = strips_to_sample(request, &order, &space);
        let sample = workers.install(|| strips.sample(&candidates, count, progress))?;

        let preamble = Preamble::new(contents, graph, tiles, &order.slotted);
        // The sampled bytes include the tiles' entries in the directory.
        let bytes_per_tile = sample.bytes as f64 / sample.tiles as f64;
        let bytes_of = |tiles: u64| (bytes_per_tile * tiles as f64) as u64;
        let bytes = preamble.bytes() - tiles.directory_len() + bytes_of(tiles.tile_count());
        let longest_strip = bytes_of(tiles.tiles_in(tiles.strips() - 1));
        let threads = workers.count() as u64;
        let most_in_flight = (memory / 2 / longest_strip.max(1)).clamp(1, 4 * threads);
        let strip_count = u64::from(tiles.strips());
        let strips_held = (most_in_flight + u64::from(sample.strips)).min(strip_count);
        let seconds_per_strip = sample.time.as_secs_f64() / f64::from(sample.strips);
        let searching = seconds_per_strip * f64::from(tiles.strips()) / workers.at_once() as f64;
        let estimate = Estimate {
            bytes,
            memory: thread_bytes * threads.min(strip_count) + longest_strip * strips_held,
            time: Duration::from_secs_f64(searching.max(DISK_SECONDS_PER_BYTE * bytes as f64)),
            kernel: strips.kernels.busiest(),
            storage: Storage::Tiles,
            grows_with_pairs: true,
        };
        let (graph, most_in_flight) = (graph.clone(), most_in_flight as usize);
        Ok(Self { order, graph, workers, preamble, estimate, spot_checks, most_in_flight, strips })
    }

    /// About the size of the tiles, going by two strips that are read off `labels`. It runs on the
    /// current rayon pool.
    pub fn size_by_labels(
        request: &Request,
        order: &TileOrder,
        labels: Arc<Labels>,
        progress: &dyn Progress,
    ) -> Result<u64> {
        let (tiles, space) =
            (order.tiles, search_space(order, &request.graph, request.simd, Some(labels)));
        let kernels =
            KernelChoice::Own(Kernel::Auto).for_tiles(&space, u64::MAX)?.prepare(&space)?;
        // The kernel `labels` runs alone, and so needs no time to beat.
        let strips = StripMaker::new(request, tiles, kernels, Duration::ZERO);
        let sample = strips.sample(&Vec::from_iter(0..tiles.strips()), 2, progress)?;
        Ok(sample.bytes.saturating_mul(tiles.tile_count()) / sample.tiles)
    }
}

fn search_space(
    order: &TileOrder,
    graph: &Graph,
    simd: SimdLevel,
    labels: Option<Arc<Labels>>,
) -> Arc<SearchSpace> {
    let mut space = SearchSpace::new(graph, order.slotted.clone(), order.tiles.is_transposed, simd);
    space.labels = labels;
    Arc::new(space)
}

/// The labels to read the tiles off, where that is asked for or is quicker than searching.
fn labels_for_kernel(
    request: &mut Request,
    progress: &dyn Progress,
) -> Result<Option<Arc<Labels>>> {
    let Request { contents, graph, kernel, label_cache, .. } = request;
    let is_asked_for = matches!(kernel, KernelChoice::Own(Kernel::Labels));
    let tree = if is_asked_for {
        let most_hubs = LabelCache::worthwhile_hubs(contents, graph).max(HUBS_FOR_NAMED_KERNEL);
        label_cache.tree(graph, most_hubs, progress)
    } else if contents.has_all_pairs() {
        // Where `auto` gives all pairs tiles, searches are about as quick as any labels.
        *label_cache = LabelCache::default();
        Ok(None)
    } else {
        label_cache.tree_if_worthwhile(contents, graph, progress)
    };
    match tree.and_then(|tree| tree.map(|tree| request.labels(&tree, progress)).transpose()) {
        // Labels that would only have saved time are not worth a refusal.
        Err(Error::TooLarge { .. }) if !is_asked_for => Ok(None),
        labels => labels,
    }
}

/// The strips that an estimate may go by, in rising order, and how many of them it should make.
/// They are those of the wanted parts, unless those are too few.
fn strips_to_sample(
    request: &Request,
    order: &TileOrder,
    space: &SearchSpace,
) -> (Vec<u32>, usize) {
    let (tiles, (fewest, most)) = (order.tiles, request.sampling.strips.clone().into_inner());
    let mut strips: Vec<u32> =
        request.wanted_parts.iter().flat_map(|&part| tiles.strips_of(part)).collect();
    if strips.len() < fewest {
        strips = (0..tiles.strips()).collect();
    }
    strips.sort_unstable();
    (strips, (SAMPLED_ARCS / space.graph.arcs_per_search()).clamp(fewest, most))
}

/// Plain searches from both ends of the order, which are a hub and a far corner, and from between.
/// It also gives the longest time that one of them took.
fn spot_checks(
    request: &Request,
    space: &SearchSpace,
    is_mirrored: bool,
) -> Result<(Vec<SpotCheck>, Duration)> {
    let per_direction = (space.sources.len() as u32 / SOURCES_PER_SPOT_CHECK)
        .max(1)
        .min(request.sampling.spot_checks);
    let search = |index: u32| {
        let starts_at_column = index >= per_direction;
        let (graph, origins) = match starts_at_column {
            true => (space.graph.reversed(), &space.targets),
            false => (space.graph.clone(), &space.sources),
        };
        let (step, last_step) = (index % per_direction, per_direction.max(2) - 1);
        let slot = u64::from(step) * (origins.len() as u64 - 1) / u64::from(last_step);
        let origin = origins.at(slot as u32);
        let (mut queue, stopwatch) = (PlainSearch::new(&graph), Stopwatch::default());
        stopwatch.time(|| queue.run(origin));
        let is_backward = starts_at_column != space.is_transposed;
        let check = SpotCheck::of_row(&request.contents, origin, is_backward, queue.answers())?;
        Ok((check, stopwatch.total()))
    };
    // In a mirrored table, a backward search would repeat a forward one.
    let searched = map_all(if is_mirrored { per_direction } else { 2 * per_direction }, search);
    let (checks, times): (_, Vec<_>) = searched.into_iter().collect::<Result<_>>()?;
    Ok((checks, times.into_iter().max().unwrap_or_default()))
}

impl LayoutBuild for TileBuild {
    fn estimate(&self) -> Estimate {
        self.estimate
    }

    fn workers(&self) -> &Workers {
        &self.workers
    }

    fn kernel(&self) -> (Kernel, SimdLevel) {
        (self.strips.kernels.busiest(), self.strips.kernels.space.simd)
    }

    fn preamble(&self, _: &dyn Progress) -> Result<&Preamble> {
        Ok(&self.preamble)
    }

    fn tasks(&self) -> Option<&dyn Tasks> {
        Some(self)
    }

    fn spot_checks(&self) -> &[SpotCheck] {
        &self.spot_checks
    }
}

impl Tasks for TileBuild {
    fn of_parts(&self, parts: &[u32]) -> TaskList {
        let tiles = self.order.tiles;
        let numbers: Vec<u32> = parts.iter().flat_map(|&part| tiles.strips_of(part)).collect();
        let units = numbers.iter().map(|&strip| tiles.lanes_of(strip).len() as u64).sum();
        TaskList { numbers, units }
    }

    fn most_in_flight(&self) -> usize {
        self.most_in_flight
    }

    fn run(&self, strip: u32, progress: &dyn Progress, packing: &Stopwatch) -> Result<Vec<Blocks>> {
        let blocks = self.strips.make(strip, progress, packing)?;
        progress.step(self.order.tiles.lanes_of(strip).len() as u64)?;
        Ok(vec![blocks])
    }

    fn recycle(&self, written: Vec<Blocks>) {
        written.into_iter().for_each(|blocks| self.strips.spent_blocks.give(blocks));
    }

    /// It covers the first lane of the part's last strip.
    fn spot_check_of_part<'t>(
        &self,
        plan: &'t Table,
        part: u32,
    ) -> Result<Option<(Window<'t>, SpotCheck)>> {
        let TileOrder { tiles, slotted: [sources, targets] } = &self.order;
        let Some(strip) = tiles.strips_of(part).next_back() else { return Ok(None) };
        let lane = tiles.lanes_of(strip).start;
        let columns = tiles.columns_in(strip);
        let (source_slots, target_slots) = match tiles.is_transposed {
            false => (lane..lane + 1, 0..columns),
            true => (0..columns, lane..lane + 1),
        };
        let window = Window::new(plan, sources.slice(source_slots), targets.slice(target_slots))?;
        let lines = SearchLines { window: &window, is_backward: tiles.is_transposed };
        let ((origin, others), (mut queue, _)) = (lines.ends(&window), lines.scratch(&self.graph));
        let row = queue.row(origin);
        let check = SpotCheck::new(0, lines.is_backward, others.iter().map(|it| row[it as usize]));
        Ok(Some((window, check)))
    }

    fn search_space(&self) -> Option<(Arc<SearchSpace>, u32)> {
        Some((Arc::clone(&self.strips.kernels.space), SIDE as u32))
    }

    fn search_only(
        &self,
        ranks: Range<u32>,
        look: &mut dyn FnMut(Range<u32>, AnswerAt) -> Result<()>,
    ) -> Result<Duration> {
        let searching = Stopwatch::default();
        self.strips.with_search(|search| {
            split(ranks, SIDE as u32).try_for_each(|lanes| {
                let rows = searching.time(|| search.search(lanes.clone(), &()))?;
                look(lanes.clone(), &|source, target| {
                    rows.cell((source - lanes.start) as usize, target as usize)
                })
            })
        })?;
        Ok(searching.total())
    }
}
