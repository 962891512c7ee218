//! Brandes' algorithm for a batch of sources at once. All arcs must cost the same.
//!
//! The searches go level by level together, with one bit for each source (Then and others, VLDB
//! 2014). In a small world, the sources of a batch reach a node at only two or three different
//! levels. So a node is *visited* that often, and not once for each source.
//!
//! On the way out, each visit notes the arcs by which any of its sources goes on to a new node, and
//! adds its ways to their heads. The way back takes the same arcs.
//!
//! Both ways add whole rows, without a look at each lane's level. On the way out, a head keeps only
//! the lanes that are new to it. On the way back, flows are written only when a level ends. So a
//! successor that already has a flow from some source lies exactly one level further from it.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f64x4, mask64x4};
use prefetch_index::prefetch_index;

use super::LoadsBy;
use super::lanes::{
    BatchTrips, LANES, Lanes, MOST_WAYS, VECTORS, WIDTH, ZEROS, add, get, set, sum, too_many_ways,
};
use super::tasks::{Job, Spreader, Sums, Tasks, arcs_of};
use crate::error::Result;
use crate::graph::in_balls;
use crate::search::SimdLevel;
use crate::support::huge::HugePageArray;
use crate::support::lane::bits;
use crate::support::simd::dispatch;

/// A bit for each lane.
type Mask = u32;
const _: () = assert!(Mask::BITS as usize == LANES);
/// Ordering the sources by nearness takes about as long as a batch, so it needs this many batches.
const FEWEST_BATCHES_TO_ORDER: usize = 16;
/// The row at the head of an arc is fetched this many arcs before it is needed.
const ARCS_AHEAD: usize = 6;
const LANES_PER_CACHE_LINE: usize = 8;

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
        spreader_bytes: 3 * size_of::<Lanes>() * job.nodes()
            + 4 * size_of::<(u32, u32)>() * arcs_of(job.graph).arcs()
            + BatchTrips::bytes(job.trips, job.nodes()),
    };
    job.run(tasks, &|| Box::new(Levels::new(job)))
}

/// A node, and the sources that reach it at one level.
#[derive(Clone, Copy)]
struct Visit {
    node: u32,
    mask: Mask,
    /// Where the visit's arcs start and end in [`Levels::onward`].
    first_arc: usize,
    end_arc: usize,
}

struct Levels<'a> {
    job: &'a Job<'a>,
    simd: Level,
    trips: BatchTrips<'a>,
    /// For each node, the sources that have reached it.
    seen: Vec<Mask>,
    /// For each node, the sources that reach it at the next level. It is zero between levels.
    arriving: Vec<Mask>,
    /// The visits, level by level.
    visits: Vec<Visit>,
    /// Where each level starts in `visits`, and at the end where the last one ends.
    level_starts: Vec<usize>,
    /// The arcs that lead on from each visit, and their heads.
    onward: Vec<(u32, u32)>,
    ways: HugePageArray<Lanes>,
    /// On the way out, the ways that arrive at the next level. On the way back, the flows per way.
    handed: HugePageArray<Lanes>,
    /// The flows per way that the visits of the current level will write when it ends.
    pending: Vec<Lanes>,
}

/// `values` in those lanes of this `vector` that are in `mask`, and zero in the others.
#[inline(always)]
fn masked<S: Simd>(simd: S, values: f64x4<S>, mask: Mask, vector: usize) -> f64x4<S> {
    let lanes = mask64x4::from_bitmask(simd, u64::from(mask >> (WIDTH * vector)));
    lanes.select(values, f64x4::splat(simd, 0.0))
}

#[inline(always)]
fn load_masked<S: Simd>(simd: S, lanes: &Lanes, mask: Mask) -> [f64x4<S>; VECTORS] {
    let mut vectors = [f64x4::splat(simd, 0.0); VECTORS];
    for (index, vector) in vectors.iter_mut().enumerate() {
        *vector = masked(simd, get(simd, lanes, index), mask, index);
    }
    vectors
}

/// Starts to fetch the row that the arc some way after `place` in `onward` leads to.
#[inline(always)]
fn prefetch(rows: &[Lanes], onward: &[(u32, u32)], place: usize) {
    if let Some(&(_, head)) = onward.get(place + ARCS_AHEAD) {
        for lane in (0..LANES).step_by(LANES_PER_CACHE_LINE) {
            prefetch_index(rows.as_flattened(), head as usize * LANES + lane);
        }
    }
}

impl<'a> Levels<'a> {
    fn new(job: &'a Job<'a>) -> Self {
        let nodes = job.nodes();
        Self {
            job,
            simd: SimdLevel::best().level(),
            trips: BatchTrips::new(job.trips, nodes, None),
            seen: vec![0; nodes],
            arriving: vec![0; nodes],
            visits: Vec::new(),
            level_starts: Vec::new(),
            onward: Vec::new(),
            ways: HugePageArray::zeroed(nodes),
            handed: HugePageArray::zeroed(nodes),
            pending: Vec::new(),
        }
    }

    fn restart(&mut self, sources: &[u32]) {
        let (ways, handed) = (&mut self.ways[..], &mut self.handed[..]);
        self.visits.clear();
        self.onward.clear();
        for (node, seen) in self.seen.iter_mut().enumerate().filter(|it| *it.1 != 0) {
            (*seen, ways[node], handed[node]) = (0, ZEROS, ZEROS);
        }
        for (lane, &node) in sources.iter().enumerate() {
            self.visits.push(Visit { node, mask: 1 << lane, first_arc: 0, end_arc: 0 });
            self.seen[node as usize] = 1 << lane;
            ways[node as usize][lane] = 1.0;
        }
        self.level_starts = vec![0, sources.len()];
        self.trips.start(sources);
    }

    /// Notes the onward arcs of `level`, and adds the visits of the next level. Returns whether
    /// there are any.
    fn find_next_level(&mut self, level: usize) -> bool {
        let Self { visits, level_starts, onward, .. } = self;
        let (seen, arriving) = (&mut self.seen[..], &mut self.arriving[..]);
        let (arcs, next) = (arcs_of(self.job.graph), visits.len());
        for place in level_starts[level]..next {
            let Visit { node, mask, .. } = visits[place];
            visits[place].first_arc = onward.len();
            let first_arcs = (arcs.starts[node as usize]..).step_by(64);
            for (heads, first_arc) in arcs.heads_of(node).chunks(64).zip(first_arcs) {
                // No branch could predict which arcs lead on, so each gets a bit first.
                let leads_on = |&head: &u32| u64::from(mask & !seen[head as usize] != 0);
                for bit in bits(heads.iter().rev().fold(0, |all, head| 2 * all + leads_on(head))) {
                    let node = heads[bit];
                    onward.push((first_arc + bit as u32, node));
                    if arriving[node as usize] == 0 {
                        visits.push(Visit { node, mask: 0, first_arc: 0, end_arc: 0 });
                    }
                    arriving[node as usize] |= mask;
                }
            }
            visits[place].end_arc = onward.len();
        }
        for Visit { node, mask, .. } in &mut visits[next..] {
            *mask = std::mem::take(&mut arriving[*node as usize]) & !seen[*node as usize];
            seen[*node as usize] |= *mask;
        }
        level_starts.push(visits.len());
        visits.len() > next
    }

    /// Passes the ways of `level` on to the next. Returns whether they all fit.
    #[inline(always)]
    fn count_ways<S: Simd>(&mut self, simd: S, level: usize) -> bool {
        let Self { visits, level_starts, onward, .. } = self;
        let (ways, handed) = (&mut self.ways[..], &mut self.handed[..]);
        for visit in &visits[level_starts[level]..level_starts[level + 1]] {
            if visit.first_arc == visit.end_arc {
                continue;
            }
            let own = load_masked(simd, &ways[visit.node as usize], visit.mask);
            for place in visit.first_arc..visit.end_arc {
                prefetch(handed, onward, place);
                let row = &mut handed[onward[place].1 as usize];
                for (vector, &own) in own.iter().enumerate() {
                    add(simd, row, vector, own);
                }
            }
        }
        let mut all_fit = true;
        for visit in &visits[level_starts[level + 1]..level_starts[level + 2]] {
            let node = visit.node as usize;
            let new = load_masked(simd, &handed[node], visit.mask);
            handed[node] = ZEROS;
            for (vector, &new) in new.iter().enumerate() {
                add(simd, &mut ways[node], vector, new);
            }
            all_fit &= sum(new) <= MOST_WAYS;
        }
        all_fit
    }

    /// Gives the visits of `level` their own trips, and the flows of the level after.
    #[inline(always)]
    fn hand_back<S: Simd>(&mut self, simd: S, level: usize, sums: &mut Sums) {
        let Self { visits, level_starts, onward, pending, .. } = self;
        let (all_ways, handed) = (&self.ways[..], &mut self.handed[..]);
        let (zero, one) = (f64x4::splat(simd, 0.0), f64x4::splat(simd, 1.0));
        let visits = &visits[level_starts[level]..level_starts[level + 1]];
        let mut routed = zero;
        pending.clear();
        for &Visit { node, mask, first_arc, end_arc } in visits {
            let ways = load_masked(simd, &all_ways[node as usize], mask);
            let (mut passing, mut flows) = ([zero; VECTORS], [zero; VECTORS]);
            for place in first_arc..end_arc {
                prefetch(handed, onward, place);
                let (arc, head) = onward[place];
                let row = &handed[head as usize];
                for (vector, passing) in passing.iter_mut().enumerate() {
                    *passing += get(simd, row, vector);
                }
                // There are no sums for arcs where only nodes are asked for.
                if let Some(load) = sums.arcs.get_mut(arc as usize) {
                    for (vector, flow) in flows.iter_mut().enumerate() {
                        *flow = ways[vector] * get(simd, row, vector);
                    }
                    *load += sum(flows);
                }
            }
            // At level 0 the trips start, and neither pass nor end.
            if level > 0 {
                let (trips, mut own) = (self.trips.to(node), ZEROS);
                for (vector, flow) in flows.iter_mut().enumerate() {
                    let (is_own, ways) = (ways[vector].simd_gt(zero), ways[vector]);
                    let ending = is_own.select(get(simd, trips, vector), zero);
                    let flow_per_way = passing[vector] + ending / ways.max(one);
                    set(&mut own, vector, is_own.select(flow_per_way, zero));
                    *flow = ways * passing[vector];
                    routed += ending;
                }
                sums.nodes[node as usize] += sum(flows);
                pending.push(own);
            }
        }
        sums.routed += routed.reduce_sum();
        for (visit, own) in visits.iter().zip(&*pending) {
            for vector in 0..VECTORS {
                add(simd, &mut handed[visit.node as usize], vector, get(simd, own, vector));
            }
        }
    }
}

impl Spreader for Levels<'_> {
    fn spread(&mut self, sources: &[u32], sums: &mut Sums) -> Result<()> {
        self.restart(sources);
        let mut last_level = 0;
        while self.find_next_level(last_level) {
            if !dispatch!(self.simd, simd => self.count_ways(simd, last_level)) {
                return Err(too_many_ways("levels"));
            }
            last_level += 1;
            self.job.progress.step(0)?;
        }
        for level in (0..=last_level).rev() {
            dispatch!(self.simd, simd => self.hand_back(simd, level, sums));
            self.job.progress.step(0)?;
        }
        for &target in &self.trips.listed {
            let unseen = bits((!self.seen[target as usize]).into());
            sums.unrouted += unseen.map(|lane| self.trips.to(target)[lane]).sum::<f64>();
        }
        Ok(())
    }
}
