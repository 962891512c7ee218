//! Brandes' algorithm for a batch of sources at once. All arcs must cost the same.
//!
//! The searches go level by level together, with one bit for each source (Then and others, VLDB
//! 2014). In a small world, the sources of a batch reach a node at only two or three different
//! levels. So a node is *visited* that often, and not once for each source.
//!
//! A visit adds up whole rows of its neighbours, without a look at their levels. That is right
//! because rows are written only when a level ends. If a source first reaches a node at some level,
//! then each predecessor that already has ways from this source lies exactly one level before. The
//! same holds on the way back, for the successors that already have a flow.

use fearless_simd::Level;

use super::LoadsBy;
use super::lanes::{BatchTrips, LANES, Lanes, MOST_WAYS, ZEROS, sum, too_many_ways};
use super::tasks::{Job, Spreader, Sums, Tasks, arcs_of};
use crate::error::Result;
use crate::graph::{Adjacency, in_balls};
use crate::search::SimdLevel;
use crate::support::simd::dispatch;

/// A bit for each lane.
type Mask = u32;
const _: () = assert!(Mask::BITS as usize == LANES);
/// Ordering the sources by nearness takes about as long as a batch, so it needs this many batches.
const FEWEST_BATCHES_TO_ORDER: usize = 16;

/// Spreads all trips.
pub(super) fn spread(job: &Job) -> Result<Sums> {
    let mut sources = job.trips.sources.clone();
    if sources.len() >= FEWEST_BATCHES_TO_ORDER * LANES {
        sources = in_balls(job.graph, &sources.into(), LANES)?;
    }
    let tasks = Tasks {
        sources: &sources,
        batch: LANES,
        batches_per_task: 1,
        arcs: if job.by == LoadsBy::Edge { arcs_of(job.graph).arcs() } else { 0 },
        spreader_bytes: 3 * size_of::<Row>() * job.nodes()
            + BatchTrips::bytes(job.trips, job.nodes()),
    };
    job.run(tasks, &|| Box::new(Levels::new(job)))
}

/// The lanes of a node, on cache lines of their own.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Row(Lanes);

struct Levels<'a> {
    job: &'a Job<'a>,
    simd: Level,
    trips: BatchTrips<'a>,
    /// For each node, the sources that have reached it.
    seen: Vec<Mask>,
    /// For each node, the sources that reach it at one level. It is zero between levels.
    at_level: Vec<Mask>,
    /// Each visit: a node, and the sources that reach it then. The visits come level by level.
    visits: Vec<(u32, Mask)>,
    /// Where each level starts in `visits`, and at the end where the last one ends.
    level_starts: Vec<usize>,
    ways: Vec<Row>,
    flows_per_way: Vec<Row>,
    /// What the visits of the current level will write when it ends.
    pending: Vec<Row>,
    /// Room for a list of nodes, or of the arcs of one node.
    picked: Vec<u32>,
}

/// `values` in the lanes of `mask`, and zero in the others.
#[inline(always)]
fn masked(values: &Lanes, mask: Mask) -> Lanes {
    let mut kept = ZEROS;
    for lane in 0..LANES {
        kept[lane] = if u64::from(mask) & 1 << lane != 0 { values[lane] } else { 0.0 };
    }
    kept
}

#[inline(always)]
fn add(total: &mut Lanes, more: &Lanes) {
    for lane in 0..LANES {
        total[lane] += more[lane];
    }
}

/// The places among `neighbours` of those that share a source with `mask` in `at_level`. No branch
/// depends on a neighbour, since none could be predicted.
#[inline(always)]
fn pick<'a>(neighbours: &[u32], at_level: &[Mask], mask: Mask, room: &'a mut [u32]) -> &'a [u32] {
    let mut len = 0;
    for (place, &neighbour) in (0..).zip(neighbours) {
        room[len] = place;
        len += usize::from(at_level[neighbour as usize] & mask != 0);
    }
    &room[..len]
}

impl<'a> Levels<'a> {
    fn new(job: &'a Job<'a>) -> Self {
        let nodes = job.nodes();
        let most_arcs = |arcs: &Adjacency| arcs.starts.windows(2).map(|it| it[1] - it[0]).max();
        let most_arcs = most_arcs(arcs_of(job.graph)).max(most_arcs(arcs_of(&job.reversed)));
        Self {
            job,
            simd: SimdLevel::best().level(),
            trips: BatchTrips::new(job.trips, nodes, None),
            seen: vec![0; nodes],
            at_level: vec![0; nodes],
            visits: Vec::new(),
            level_starts: Vec::new(),
            ways: vec![Row(ZEROS); nodes],
            flows_per_way: vec![Row(ZEROS); nodes],
            pending: Vec::new(),
            picked: vec![0; nodes.max(most_arcs.unwrap_or(0) as usize) + 1],
        }
    }

    fn restart(&mut self, sources: &[u32]) {
        for (node, _) in self.visits.drain(..) {
            if std::mem::take(&mut self.seen[node as usize]) != 0 {
                self.ways[node as usize] = Row(ZEROS);
                self.flows_per_way[node as usize] = Row(ZEROS);
            }
        }
        for (lane, &source) in sources.iter().enumerate() {
            self.visits.push((source, 1 << lane));
            self.seen[source as usize] = 1 << lane;
            self.ways[source as usize].0[lane] = 1.0;
        }
        self.level_starts = vec![0, sources.len()];
        self.trips.start(sources);
    }

    /// Adds the visits of the level after the last. Returns whether there are any.
    fn find_next_level(&mut self) -> bool {
        let Self { seen, at_level, visits, level_starts, picked, .. } = self;
        let (arcs, mut found) = (arcs_of(self.job.graph), 0);
        let (seen, at_level, picked) = (&mut seen[..], &mut at_level[..], &mut picked[..]);
        for &(node, mask) in &visits[level_starts[level_starts.len() - 2]..] {
            for &head in arcs.heads_of(node) {
                let arriving = &mut at_level[head as usize];
                picked[found] = head;
                found += usize::from(*arriving == 0);
                *arriving |= mask;
            }
        }
        for &node in &picked[..found] {
            let new = std::mem::take(&mut at_level[node as usize]) & !seen[node as usize];
            seen[node as usize] |= new;
            visits.extend((new != 0).then_some((node, new)));
        }
        let is_found = level_starts.last() != Some(&visits.len());
        level_starts.push(visits.len());
        is_found
    }

    /// Counts the ways of the visits of `level`. Returns whether they all fit.
    #[inline(always)]
    fn count_ways(&mut self, level: usize) -> bool {
        let Self { at_level, visits, level_starts, ways, pending, picked, .. } = self;
        let (arcs, mut all_fit) = (arcs_of(&self.job.reversed), true);
        let before = &visits[level_starts[level - 1]..level_starts[level]];
        let own = &visits[level_starts[level]..level_starts[level + 1]];
        before.iter().for_each(|&(node, mask)| at_level[node as usize] = mask);
        pending.clear();
        for &(node, mask) in own {
            let (tails, mut total) = (arcs.heads_of(node), ZEROS);
            for &place in pick(tails, at_level, mask, picked) {
                add(&mut total, &ways[tails[place as usize] as usize].0);
            }
            let total = masked(&total, mask);
            all_fit &= sum(|lane| total[lane]) <= MOST_WAYS;
            pending.push(Row(total));
        }
        before.iter().for_each(|&(node, _)| at_level[node as usize] = 0);
        for (&(node, _), row) in own.iter().zip(&*pending) {
            add(&mut ways[node as usize].0, &row.0);
        }
        all_fit
    }

    /// Gives the visits of `level` their own trips, and the flows of the level after.
    #[inline(always)]
    fn hand_back(&mut self, level: usize, sums: &mut Sums) {
        let Self { at_level, visits, level_starts, flows_per_way, pending, picked, .. } = self;
        let arcs = arcs_of(self.job.graph);
        let own = &visits[level_starts[level]..level_starts[level + 1]];
        let after = &visits[level_starts[level + 1]..level_starts[level + 2]];
        after.iter().for_each(|&(node, mask)| at_level[node as usize] = mask);
        pending.clear();
        for &(node, mask) in own {
            let ways = masked(&self.ways[node as usize].0, mask);
            let (heads, mut passing) = (arcs.heads_of(node), ZEROS);
            let first_arc = arcs.starts[node as usize];
            for &place in pick(heads, at_level, mask, picked) {
                let onward = &flows_per_way[heads[place as usize] as usize].0;
                add(&mut passing, onward);
                // There are no sums for arcs where only nodes are asked for.
                if let Some(load) = sums.arcs.get_mut((first_arc + place) as usize) {
                    *load += sum(|lane| ways[lane] * onward[lane]);
                }
            }
            // At level 0 the trips start, and do not pass.
            if level > 0 {
                let ending = masked(self.trips.to(node), mask);
                sums.nodes[node as usize] += sum(|lane| ways[lane] * passing[lane]);
                sums.routed += sum(|lane| ending[lane]);
                for lane in 0..LANES {
                    passing[lane] += ending[lane] / if ways[lane] > 1.0 { ways[lane] } else { 1.0 };
                }
                pending.push(Row(masked(&passing, mask)));
            }
        }
        after.iter().for_each(|&(node, _)| at_level[node as usize] = 0);
        for (&(node, _), row) in own.iter().zip(&*pending) {
            add(&mut flows_per_way[node as usize].0, &row.0);
        }
    }
}

impl Spreader for Levels<'_> {
    fn spread(&mut self, sources: &[u32], sums: &mut Sums) -> Result<()> {
        self.restart(sources);
        let mut last_level = 0;
        while self.find_next_level() {
            last_level += 1;
            if !dispatch!(self.simd, _ => self.count_ways(last_level)) {
                return Err(too_many_ways("levels"));
            }
            self.job.progress.step(0)?;
        }
        for level in (0..=last_level).rev() {
            dispatch!(self.simd, _ => self.hand_back(level, sums));
            self.job.progress.step(0)?;
        }
        for &target in &self.trips.listed {
            let unrouted = masked(self.trips.to(target), !self.seen[target as usize]);
            sums.unrouted += sum(|lane| unrouted[lane]);
        }
        Ok(())
    }
}
