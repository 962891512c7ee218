//! The tasks of a table of tiles: search from 64 near sources, and pack their strip.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use rayon::prelude::*;

use super::Estimate;
use super::witness::Witness;
use super::work::{Answers, Setback, Stopwatch, Tasks, Work};
use crate::graph::{Graph, in_balls};
use crate::search::{Course, Pick, Queue, Relay, Team};
use crate::sheet::SIDE;
use crate::support::pipeline::cores;
use crate::support::slices::split;
use crate::support::stock::Stock;
use crate::table::tiles::{self, Grid, Tiled};
use crate::table::{Blocks, Contents, Header, Shape, Unfit};
use crate::{Cell, Kernel, Limit, Nodes, Progress, Result, SimdLevel, Storage};

/// A large graph samples only as many strips as fit in these arcs, so that a refusal comes soon.
const SAMPLED_ARCS: usize = 1 << 24;
/// The plain searches in each direction: one for each so many sources, and at least one.
const SOURCES_PER_WITNESS: u32 = 8;
const MOST_WITNESSES: u32 = 3;
/// With fewer lanes, the order of the columns hardly matters.
const LANES_WORTH_ORDERING: u32 = 8;
/// The time to write a byte to a disk, for the estimate.
const DISK_SECONDS: f64 = 2e-9;

pub(super) struct TileWork {
    course: Arc<Course>,
    grid: Grid,
    tiled: Tiled,
    arrays: Vec<Vec<u8>>,
    team: Arc<Team>,
    witnesses: Vec<Witness>,
    /// The longest that a witness took.
    plain: Duration,
    estimate: Estimate,
    most_in_flight: usize,
    idle: Stock<Relay>,
    spent: Stock<Blocks>,
    sampled: Mutex<HashMap<u32, Blocks>>,
}

/// The tiles of `contents`, and whether they are searched from the targets, which are then fewer.
pub(super) fn grid_of(contents: &Contents, graph: &Graph) -> (Grid, bool) {
    let [sources, targets] = &contents.sides;
    let is_mirrored = graph.is_undirected() && sources.sorted() == targets.sorted();
    let (lanes, columns) = (sources.len().min(targets.len()), sources.len().max(targets.len()));
    (
        Grid { lanes: lanes as u32, columns: columns as u32, is_mirrored },
        targets.len() < sources.len(),
    )
}

impl TileWork {
    /// Orders the nodes and picks the kernels, on the current rayon pool.
    pub fn new(contents: &Contents, graph: &Graph, pick: &Pick, simd: SimdLevel) -> Result<Self> {
        let (grid, is_transposed) = grid_of(contents, graph);
        let slot = |graph: &Graph, nodes: &Nodes| match nodes.len() > SIDE
            && grid.lanes >= LANES_WORTH_ORDERING
        {
            true => Nodes::from(in_balls(graph, nodes, SIDE)),
            false => nodes.sorted(),
        };
        let [sources, targets] = &contents.sides;
        let (sources, targets) = match grid.is_mirrored {
            true => {
                let both = slot(graph, sources);
                (both.clone(), both)
            }
            false => rayon::join(|| slot(graph, sources), || slot(&graph.reversed(), targets)),
        };
        let (tiled, arrays) = Tiled::new(contents, [&sources, &targets], grid, is_transposed);
        let searched = pick.graph_for_tiles(graph, grid.lanes as usize);
        let course = Arc::new(Course::new(&searched, [sources, targets], is_transposed, simd));
        let team = Arc::new(pick.for_tiles(&course, Limit::of_memory().bytes() / 4 * 3)?);
        let bytes = Header::new(None, Shape::Tiles(Box::new(tiled.clone())), graph).overhead();
        let (memory, kernel) = (team.bytes(), team.busiest());
        Ok(Self {
            course,
            grid,
            tiled,
            arrays,
            team,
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
            idle: Stock::new(),
            spent: Stock::new(),
            sampled: Mutex::default(),
        })
    }

    /// Makes the plain searches and a few strips on the current rayon pool, and estimates the rest.
    /// The strips are kept. Until then, the estimate has the least size, and the memory of one thread.
    pub fn sample(&mut self, contents: &Contents, most_strips: usize) -> Result<(), Setback> {
        self.hear_witnesses(contents)?;
        let (grid, busy) = (self.grid, Stopwatch::default());
        let count = (SAMPLED_ARCS / self.course.graph.arcs_per_search()).clamp(2, most_strips);
        let count = grid.strips().min(count as u32);
        let strips = (0..count).into_par_iter().map(|part| {
            let strip = grid.strips() - 1 - (2 * part + 1) * grid.strips() / (2 * count);
            busy.time(|| Ok((strip, self.strip(strip, &(), &Stopwatch::default())?)))
        });
        let strips: Vec<Result<_, Setback>> = strips.collect();
        let strips: HashMap<u32, Blocks> = strips.into_iter().collect::<Result<_, _>>()?;

        let tiles: u64 = strips.keys().map(|&strip| grid.tiles_in(strip)).sum();
        let tile_bytes = strips.values().map(Blocks::len).sum::<u64>() as f64 / tiles as f64;
        let threads = rayon::current_num_threads();
        let searching = busy.total().as_secs_f64() * f64::from(grid.strips()) / f64::from(count);
        let Estimate { bytes, memory, time, kernel, .. } = &mut self.estimate;
        *bytes = (*bytes + (tile_bytes * grid.tile_count() as f64) as u64)
            .saturating_sub(grid.directory_len());
        let seconds = (searching / cores().min(threads) as f64).max(DISK_SECONDS * *bytes as f64);
        (*time, *kernel) = (Duration::from_secs_f64(seconds), self.team.busiest());

        let strip_bytes = (tile_bytes * grid.tiles_in(grid.strips() - 1) as f64) as u64;
        let spare = Limit::of_memory().bytes() / 2 / strip_bytes.max(1);
        self.most_in_flight = spare.clamp(1, 4 * threads as u64) as usize;
        *memory = *memory * threads as u64
            + strip_bytes * (self.most_in_flight as u64 + u64::from(count));
        self.sampled = Mutex::new(strips);
        Ok(())
    }

    /// Searches from both ends of the order, which are a hub and a far corner, and from between.
    fn hear_witnesses(&mut self, contents: &Contents) -> Result<(), Setback> {
        let (course, count) =
            (&self.course, (self.grid.lanes / SOURCES_PER_WITNESS).clamp(1, MOST_WITNESSES));
        let hear = |index: u32| {
            let is_turned = index >= count;
            let (graph, slotted) = match is_turned {
                true => (course.graph.reversed(), &course.targets),
                false => (course.graph.clone(), &course.sources),
            };
            let slot = (u64::from(index % count) * (slotted.len() as u64 - 1)
                / u64::from(count.max(2) - 1)) as u32;
            let (origin, is_backward) = (slotted.at(slot), is_turned != course.is_transposed);
            let [own, other] =
                [is_backward, !is_backward].map(|side| &contents.sides[usize::from(side)]);
            let (mut queue, time) = (Queue::new(&graph), Stopwatch::default());
            time.time(|| queue.run(origin));
            let row = queue.answers();
            let far_side = if is_turned { &course.sources } else { &course.targets };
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
            self.idle.take().unwrap_or_else(|| Relay::new(&self.team, &self.course, self.plain));
        let result = work(&mut relay);
        self.idle.give(relay);
        result
    }

    fn strip(
        &self,
        strip: u32,
        progress: &dyn Progress,
        packing: &Stopwatch,
    ) -> Result<Blocks, Setback> {
        self.with_relay(|relay| {
            let sheet = relay.search(self.grid.lanes_of(strip), progress)?;
            let spent = self.spent.take().unwrap_or_default();
            Ok(packing.time(|| tiles::pack(sheet, self.grid, strip, self.course.level(), spent))?)
        })
    }
}

impl Work for TileWork {
    fn course(&self) -> &Course {
        &self.course
    }

    fn shape(&self) -> (Shape, &[Vec<u8>]) {
        (Shape::Tiles(Box::new(self.tiled.clone())), &self.arrays)
    }

    fn estimate(&self) -> Estimate {
        self.estimate
    }

    fn kernel(&self) -> (Kernel, SimdLevel) {
        (self.team.busiest(), self.course.simd)
    }

    fn witnesses(&self) -> &[Witness] {
        &self.witnesses
    }

    fn tasks(&self) -> Tasks {
        let (count, units) = (self.grid.strips() as usize, self.grid.lanes.into());
        Tasks { count, most_in_flight: self.most_in_flight, units, batch: Some(SIDE as u32) }
    }

    fn run(
        &self,
        task: usize,
        progress: &dyn Progress,
        packing: &Stopwatch,
    ) -> Result<Vec<Blocks>, Setback> {
        let strip = task as u32;
        let sampled = self.sampled.lock().unwrap_or_else(PoisonError::into_inner).remove(&strip);
        let blocks = sampled.map_or_else(|| self.strip(strip, progress, packing), Ok)?;
        progress.step(self.grid.lanes_of(strip).len() as u64)?;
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
                let sheet = searching.time(|| relay.search(lanes.clone(), &()))?;
                look(lanes.clone(), &|source, target| {
                    sheet.cell((source - lanes.start) as usize, target as usize)
                })
            })
        })?;
        Ok(searching.total())
    }
}
