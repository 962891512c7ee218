//! Loads the shortcuts of a [`Hierarchy`] for a batch of sources at once, after Buchhold, Sanders
//! and Wagner (2019).
//!
//! 1. Each source *climbs*: it finds its routes to its own ancestors that only go up.
//! 2. One *sweep* goes down the tree in preorder, through the targets and their ancestors. On
//!    entering a node, it takes the best of the climbs and of the shortcuts down to the node. The
//!    node's ancestors are a stack, so the sweep holds one row for each depth and stays in the cache.
//! 3. On leaving a node, the sweep has seen all flow that passes it. It adds the node's own trips,
//!    and hands the flow back to the shortcuts and the climbs that tie for the best.
//! 4. Each climb hands its flow back down to its source.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f64x4, i64x4, mask64x4};

use super::hierarchy::{DOWN, Hierarchy, NO_PARENT, Shortcut, UP};
use super::lanes::{
    BatchTrips, LANES, Lanes, MOST_WAYS, VECTORS, WIDTH, ZEROS, add, get, set, sum,
};
use super::tasks::{Job, Spreader, Sums, Tasks};
use super::ties::Slack;
use crate::error::{Error, Result};
use crate::search::SimdLevel;
use crate::support::lane::bits;
use crate::support::simd::dispatch;

/// A sweep to few targets takes less time than adding up the sums of a task.
const BATCHES_PER_TASK: usize = 4;
/// A row holds each distance less 2^63, since vectors compare signed numbers faster. Adding a cost
/// then never overflows, not even to the distance of a node that has no route.
const AT_SOURCE: i64 = i64::MIN;
const NO_ROUTE: i64 = 0;

/// Spreads all trips. It fails as unsuited if a node has over `most_hubs` ancestors on average.
pub(super) fn spread(job: &Job, most_hubs: u32) -> Result<Sums> {
    let hierarchy = Hierarchy::new(job, most_hubs)?;
    let mut sources = job.trips.sources.clone();
    sources.sort_unstable_by_key(|&source| hierarchy.positions[source as usize]);
    let tasks = Tasks {
        sources: &sources,
        batch: LANES,
        batches_per_task: BATCHES_PER_TASK,
        arcs: hierarchy.shortcuts.len(),
        spreader_bytes: hierarchy.height * (size_of::<Row>() + LANES * size_of::<UpwardRoute>())
            + BatchTrips::bytes(job.trips, job.nodes()),
    };
    let sums = job.run(tasks, &|| Box::new(Sweep::new(job, &hierarchy)))?;
    hierarchy.unpack(sums, job.progress)
}

/// The routes of one source to one of its ancestors that only go up.
#[derive(Clone, Copy)]
struct UpwardRoute {
    position: u32,
    distance: i64,
    ways: f64,
    flow_per_way: f64,
}

/// The fastest routes of all sources to a node that the sweep has entered and not yet left.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Row {
    distances: [i64; LANES],
    /// The longest distances that tie with those.
    limits: [i64; LANES],
    ways: Lanes,
    /// The flow per way that has come back from the nodes below.
    passing: Lanes,
}

/// A node that the sweep has entered, and the lanes whose sources lie in its subtree.
#[derive(Clone, Copy, Default)]
struct Entered {
    position: usize,
    first_lane: usize,
    end_lane: usize,
    /// Where its shortcuts start in [`Sweep::tying`].
    first_tying: usize,
}

/// What a sweep adds up beside the loads.
struct Totals<S: Simd> {
    /// The trips that have a route, and those that have none.
    routed: f64x4<S>,
    unrouted: f64x4<S>,
    /// The ways of all nodes, which show any that are too many.
    ways: f64x4<S>,
    has_unsafe_distance: bool,
}

struct Sweep<'a> {
    hierarchy: &'a Hierarchy,
    simd: Level,
    trips: BatchTrips<'a>,
    /// A bit for each position that is a target or lies above one.
    wanted: Vec<u64>,
    /// Below this distance, a step that is not free is too long to tie with no step at all.
    safe_distance: i64,
    /// The position of each lane's source. They rise.
    sources: Vec<usize>,
    /// For each lane, a rung for each depth down to that of its source.
    climbs: [Vec<UpwardRoute>; LANES],
    /// The stack, by depth.
    rows: Vec<Row>,
    entered: Vec<Entered>,
    /// For each node on the stack, the shortcuts down to it that tie for the best in any lane. Near
    /// sources mostly agree on one.
    tying: Vec<usize>,
}

/// The longest distance that ties with `distance`, as rows hold them.
#[inline(always)]
fn limit(slack: Slack, distance: i64) -> i64 {
    distance + slack.of((distance ^ AT_SOURCE) as u64) as i64
}

/// One of the vectors of `distances`.
#[inline(always)]
fn distances<S: Simd>(simd: S, distances: &[i64; LANES], vector: usize) -> i64x4<S> {
    i64x4::from_slice(simd, &distances[WIDTH * vector..][..WIDTH])
}

/// The lanes of one `vector` in which `shortcut`, from the row `from`, is too slow for the row `to`.
#[inline(always)]
fn is_slower<S: Simd>(
    simd: S,
    from: &Row,
    shortcut: Shortcut,
    to: &Row,
    vector: usize,
) -> mask64x4<S> {
    let offer = distances(simd, &from.distances, vector) + shortcut.cost as i64;
    offer.simd_gt(distances(simd, &to.limits, vector))
}

impl<'a> Sweep<'a> {
    fn new(job: &Job<'a>, hierarchy: &'a Hierarchy) -> Self {
        let blank = Row {
            distances: [NO_ROUTE; LANES],
            limits: [NO_ROUTE; LANES],
            ways: ZEROS,
            passing: ZEROS,
        };
        let safe_distance = hierarchy.slack.first_to_reach(hierarchy.least_cost());
        let mut sweep = Self {
            hierarchy,
            simd: SimdLevel::best().level(),
            trips: BatchTrips::new(job.trips, job.nodes(), Some(&hierarchy.positions)),
            wanted: vec![0; job.nodes().div_ceil(64)],
            safe_distance: AT_SOURCE.saturating_add_unsigned(safe_distance),
            sources: Vec::new(),
            climbs: [const { Vec::new() }; LANES],
            rows: vec![blank; hierarchy.height],
            entered: vec![Entered::default(); hierarchy.height],
            tying: Vec::new(),
        };
        job.trips.even().0.iter().for_each(|&it| sweep.want(hierarchy.positions[it as usize]));
        sweep
    }

    /// Marks the node at `position` and its ancestors as wanted.
    fn want(&mut self, mut position: u32) {
        while position != NO_PARENT {
            let (word, bit) = (&mut self.wanted[position as usize / 64], 1 << (position % 64));
            if *word & bit != 0 {
                return;
            }
            *word |= bit;
            position = self.hierarchy.parents[position as usize];
        }
    }

    /// Step 1, for one lane.
    fn climb(&mut self, lane: usize) {
        let (hierarchy, rungs, source) =
            (self.hierarchy, &mut self.climbs[lane], self.sources[lane]);
        let blank = UpwardRoute { position: 0, distance: NO_ROUTE, ways: 0.0, flow_per_way: 0.0 };
        rungs.clear();
        rungs.resize(usize::from(hierarchy.depths[source]), blank);
        rungs.push(UpwardRoute { distance: AT_SOURCE, ways: 1.0, ..blank });
        let mut position = source as u32;
        for depth in (0..rungs.len()).rev() {
            rungs[depth].position = position;
            for shortcut in &hierarchy.shortcuts[hierarchy.range(position as usize, UP)] {
                let distance = rungs[depth].distance + shortcut.cost as i64;
                let above = &mut rungs[usize::from(shortcut.depth)];
                above.distance = above.distance.min(distance);
            }
            position = hierarchy.parents[position as usize];
        }
        // Which shortcuts tie is known only once the distances are final.
        for depth in (0..rungs.len()).rev() {
            let own = rungs[depth];
            for shortcut in &hierarchy.shortcuts[hierarchy.range(own.position as usize, UP)] {
                let above = &mut rungs[usize::from(shortcut.depth)];
                let ties =
                    own.distance + shortcut.cost as i64 <= limit(hierarchy.slack, above.distance);
                above.ways += if ties { own.ways * shortcut.ways } else { 0.0 };
            }
        }
    }

    /// Step 4, for one lane.
    fn descend(&mut self, lane: usize, sums: &mut Sums) {
        let (hierarchy, rungs) = (self.hierarchy, &mut self.climbs[lane]);
        for depth in 0..rungs.len() {
            let (own, mut passing) = (rungs[depth], 0.0);
            if own.ways == 0.0 {
                continue;
            }
            for index in hierarchy.range(own.position as usize, UP) {
                let shortcut = &hierarchy.shortcuts[index];
                let above = &rungs[usize::from(shortcut.depth)];
                if own.distance + shortcut.cost as i64 <= limit(hierarchy.slack, above.distance)
                    && above.flow_per_way > 0.0
                {
                    passing += above.flow_per_way * shortcut.ways;
                    sums.arcs[index] += above.flow_per_way * shortcut.ways * own.ways;
                }
            }
            rungs[depth].flow_per_way += passing;
            if depth + 1 < rungs.len() && passing > 0.0 {
                sums.nodes[own.position as usize] += passing * own.ways;
            }
        }
    }

    /// Steps 2 and 3. Returns whether all ways fit, and all distances are safe.
    #[inline(always)]
    fn sweep<S: Simd>(&mut self, simd: S, sums: &mut Sums) -> bool {
        let (hierarchy, zero) = (self.hierarchy, f64x4::splat(simd, 0.0));
        let mut totals =
            Totals { routed: zero, unrouted: zero, ways: zero, has_unsafe_distance: false };
        let (mut height, mut first_lane) = (0, 0);
        let wanted = std::mem::take(&mut self.wanted);
        let mut positions = wanted
            .iter()
            .enumerate()
            .flat_map(|(word, &set)| bits(set).map(move |bit| 64 * word + bit));
        loop {
            let next = positions.next();
            let depth = next.map_or(0, |position| usize::from(hierarchy.depths[position]));
            while height > depth {
                height -= 1;
                self.leave(simd, height, &mut totals, sums);
            }
            let Some(position) = next else { break };
            let is_before = |lane: usize, end| self.sources.get(lane).is_some_and(|&it| it < end);
            while is_before(first_lane, position) {
                first_lane += 1;
            }
            let mut end_lane = first_lane;
            while is_before(end_lane, position + hierarchy.sizes[position] as usize) {
                end_lane += 1;
            }
            let first_tying = self.tying.len();
            self.entered[depth] = Entered { position, first_lane, end_lane, first_tying };
            self.enter(simd, depth, &mut totals);
            height = depth + 1;
        }
        self.wanted = wanted;
        sums.routed += totals.routed.reduce_sum();
        sums.unrouted += totals.unrouted.reduce_sum();
        totals.ways.reduce_sum() <= MOST_WAYS && !totals.has_unsafe_distance
    }

    /// Fills the row of the node that was entered at `depth`.
    #[inline(always)]
    fn enter<S: Simd>(&mut self, simd: S, depth: usize, totals: &mut Totals<S>) {
        let (hierarchy, slack, zero) =
            (self.hierarchy, self.hierarchy.slack, f64x4::splat(simd, 0.0));
        let Entered { position, first_lane, end_lane, first_tying } = self.entered[depth];
        let range = hierarchy.range(position, DOWN);
        let shortcuts = &hierarchy.shortcuts[range.clone()];
        let (above, own) = self.rows.split_at_mut(depth);
        let own = &mut own[0];

        let no_route = i64x4::splat(simd, NO_ROUTE);
        let mut best = [no_route; VECTORS];
        if first_lane < end_lane {
            own.distances = [NO_ROUTE; LANES];
            for lane in first_lane..end_lane {
                own.distances[lane] = self.climbs[lane][depth].distance;
            }
            for (vector, best) in best.iter_mut().enumerate() {
                *best = distances(simd, &own.distances, vector);
            }
        }
        for shortcut in shortcuts {
            let from = &above[usize::from(shortcut.depth)];
            for (vector, best) in best.iter_mut().enumerate() {
                *best = best.min(distances(simd, &from.distances, vector) + shortcut.cost as i64);
            }
        }
        for (vector, best) in best.iter().enumerate() {
            best.store_slice(&mut own.distances[WIDTH * vector..][..WIDTH]);
            best.store_slice(&mut own.limits[WIDTH * vector..][..WIDTH]);
        }
        if !slack.is_exact() {
            for (vector, &best) in best.iter().enumerate() {
                let slack = ((best ^ AT_SOURCE).cast_unsigned() >> slack.bits).cast_signed();
                (best + slack).store_slice(&mut own.limits[WIDTH * vector..][..WIDTH]);
                let is_unsafe = best.simd_ge(self.safe_distance) & best.simd_lt(no_route);
                totals.has_unsafe_distance |= is_unsafe.any_true();
            }
        }

        for (shortcuts, first) in shortcuts.chunks(64).zip(range.step_by(64)) {
            // No branch could predict which shortcuts tie, so each gets a bit first.
            let mut ties = 0;
            for &shortcut in shortcuts.iter().rev() {
                let from = &above[usize::from(shortcut.depth)];
                let mut loses = is_slower(simd, from, shortcut, own, 0);
                for vector in 1..VECTORS {
                    loses &= is_slower(simd, from, shortcut, own, vector);
                }
                ties = 2 * ties + u64::from(loses.any_false());
            }
            bits(ties).for_each(|bit| self.tying.push(first + bit));
        }
        let mut ways = [zero; VECTORS];
        for &index in &self.tying[first_tying..] {
            let shortcut = hierarchy.shortcuts[index];
            let from = &above[usize::from(shortcut.depth)];
            for (vector, ways) in ways.iter_mut().enumerate() {
                let more = get(simd, &from.ways, vector) * shortcut.ways;
                *ways += is_slower(simd, from, shortcut, own, vector).select(zero, more);
            }
        }
        for (vector, &ways) in ways.iter().enumerate() {
            set(&mut own.ways, vector, ways);
            set(&mut own.passing, vector, zero);
        }
        for lane in first_lane..end_lane {
            let rung = &self.climbs[lane][depth];
            own.ways[lane] += if rung.distance <= own.limits[lane] { rung.ways } else { 0.0 };
        }
    }

    /// Hands back the flow of the node that was entered at `depth`.
    #[inline(always)]
    fn leave<S: Simd>(&mut self, simd: S, depth: usize, totals: &mut Totals<S>, sums: &mut Sums) {
        let (zero, one) = (f64x4::splat(simd, 0.0), f64x4::splat(simd, 1.0));
        let Entered { position, first_lane, end_lane, first_tying } = self.entered[depth];
        let (above, own) = self.rows.split_at_mut(depth);
        let own = &mut own[0];
        let mut ending = self.trips.to(position as u32);
        let without_source;
        if first_lane < end_lane && self.sources[first_lane] == position {
            // The trips of this lane start here, so they neither pass nor end here.
            let mut trips = *ending;
            (trips[first_lane], own.passing[first_lane]) = (0.0, 0.0);
            without_source = trips;
            ending = &without_source;
        }

        // From here on, `passing` also has the trips that end at the node.
        let mut flows = [zero; VECTORS];
        for (vector, flow) in flows.iter_mut().enumerate() {
            let (ways, trips) = (get(simd, &own.ways, vector), get(simd, ending, vector));
            let arriving = ways.simd_gt(zero).select(trips, zero);
            totals.routed += arriving;
            totals.unrouted += trips - arriving;
            totals.ways += ways;
            *flow = ways * get(simd, &own.passing, vector);
            add(simd, &mut own.passing, vector, arriving / ways.max(one));
        }
        sums.nodes[position] += sum(flows);
        for &index in &self.tying[first_tying..] {
            let shortcut = self.hierarchy.shortcuts[index];
            let from = &mut above[usize::from(shortcut.depth)];
            for (vector, flow) in flows.iter_mut().enumerate() {
                let per_way = get(simd, &own.passing, vector) * shortcut.ways;
                let per_way = is_slower(simd, from, shortcut, own, vector).select(zero, per_way);
                add(simd, &mut from.passing, vector, per_way);
                *flow = per_way * get(simd, &from.ways, vector);
            }
            sums.arcs[index] += sum(flows);
        }
        self.tying.truncate(first_tying);
        for lane in first_lane..end_lane {
            let rung = &mut self.climbs[lane][depth];
            if rung.distance <= own.limits[lane] {
                rung.flow_per_way = own.passing[lane];
            }
        }
    }
}

impl Spreader for Sweep<'_> {
    fn spread(&mut self, sources: &[u32], sums: &mut Sums) -> Result<()> {
        self.trips.start(sources);
        // Even targets stay wanted from batch to batch.
        if !self.trips.listed.is_empty() {
            self.wanted.fill(0);
            (0..self.trips.listed.len()).for_each(|index| self.want(self.trips.listed[index]));
        }
        self.sources.clear();
        self.sources
            .extend(sources.iter().map(|&it| self.hierarchy.positions[it as usize] as usize));
        (0..sources.len()).for_each(|lane| self.climb(lane));
        if !dispatch!(self.simd, simd => self.sweep(simd, sums)) {
            let need = "ways that fit in a float, and no cost too small to break a tie";
            return Err(Error::Unsuited { kernel: "sweep", need });
        }
        (0..sources.len()).for_each(|lane| self.descend(lane, sums));
        Ok(())
    }
}
