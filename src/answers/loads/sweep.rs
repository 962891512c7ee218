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

use fearless_simd::Level;

use super::hierarchy::{DOWN, Hierarchy, NO_PARENT, UP};
use super::lanes::{BatchTrips, LANES, Lanes, MOST_WAYS, ZEROS, sum};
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
        spreader_bytes: hierarchy.height * (size_of::<Row>() + LANES * size_of::<Rung>())
            + BatchTrips::bytes(job.trips, job.nodes()),
    };
    let sums = job.run(tasks, &|| Box::new(Sweep::new(job, &hierarchy)))?;
    hierarchy.unpack(sums, job.progress)
}

/// The routes of one source to one of its ancestors that only go up.
#[derive(Clone, Copy)]
struct Rung {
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
    climbs: [Vec<Rung>; LANES],
    /// The stack, by depth.
    rows: Vec<Row>,
    entered: Vec<Entered>,
}

/// The longest distance that ties with `distance`, as rows hold them.
#[inline(always)]
fn limit(slack: Slack, distance: i64) -> i64 {
    distance + slack.of((distance ^ AT_SOURCE) as u64) as i64
}

impl<'a> Sweep<'a> {
    fn new(job: &Job<'a>, hierarchy: &'a Hierarchy) -> Self {
        let blank = Row { distances: [NO_ROUTE; LANES], ways: ZEROS, passing: ZEROS };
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
        let blank = Rung { position: 0, distance: NO_ROUTE, ways: 0.0, flow_per_way: 0.0 };
        rungs.clear();
        rungs.resize(usize::from(hierarchy.depths[source]), blank);
        rungs.push(Rung { distance: AT_SOURCE, ways: 1.0, ..blank });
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
    fn sweep(&mut self, sums: &mut Sums) -> bool {
        let hierarchy = self.hierarchy;
        // The trips that have a route, and those that have none.
        let mut outcomes = [ZEROS; 2];
        let (mut height, mut first_lane, mut all_fit) = (0, 0, true);
        let words = std::mem::take(&mut self.wanted);
        let mut positions = words
            .iter()
            .enumerate()
            .flat_map(|(word, &set)| bits(set).map(move |bit| 64 * word + bit));
        loop {
            let next = positions.next();
            let depth = next.map_or(0, |position| usize::from(hierarchy.depths[position]));
            while height > depth {
                height -= 1;
                self.leave(height, &mut outcomes, sums);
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
            self.entered[depth] = Entered { position, first_lane, end_lane };
            all_fit &= self.enter(depth);
            height = depth + 1;
        }
        self.wanted = words;
        sums.routed += sum(|lane| outcomes[0][lane]);
        sums.unrouted += sum(|lane| outcomes[1][lane]);
        all_fit
    }

    /// Fills the row of the node that was entered at `depth`. Returns whether its ways fit, and its
    /// distances are safe.
    #[inline(always)]
    fn enter(&mut self, depth: usize) -> bool {
        let (hierarchy, slack) = (self.hierarchy, self.hierarchy.slack);
        let Entered { position, first_lane, end_lane } = self.entered[depth];
        let shortcuts = &hierarchy.shortcuts[hierarchy.range(position, DOWN)];
        let (above, own) = self.rows.split_at_mut(depth);
        let own = &mut own[0];

        let mut best = [NO_ROUTE; LANES];
        for shortcut in shortcuts {
            let from = &above[usize::from(shortcut.depth)];
            for lane in 0..LANES {
                best[lane] = best[lane].min(from.distances[lane] + shortcut.cost as i64);
            }
        }
        own.distances = best;
        for lane in first_lane..end_lane {
            own.distances[lane] = own.distances[lane].min(self.climbs[lane][depth].distance);
        }

        let mut limits = own.distances;
        for distance in &mut limits {
            *distance = limit(slack, *distance);
        }
        let mut ways = ZEROS;
        for shortcut in shortcuts {
            let from = &above[usize::from(shortcut.depth)];
            for lane in 0..LANES {
                let ties = from.distances[lane] + shortcut.cost as i64 <= limits[lane];
                let more = from.ways[lane] * shortcut.ways;
                ways[lane] += if ties { more } else { 0.0 };
            }
        }
        (own.ways, own.passing) = (ways, ZEROS);
        for lane in first_lane..end_lane {
            let rung = &self.climbs[lane][depth];
            if rung.distance <= limit(slack, own.distances[lane]) {
                own.ways[lane] += rung.ways;
            }
        }

        let mut all_fit = sum(|lane| own.ways[lane]) <= MOST_WAYS;
        if !slack.is_exact() {
            let is_unsafe = |it: &i64| (self.safe_distance <= *it) & (*it < NO_ROUTE);
            all_fit &= own.distances.iter().filter(|it| is_unsafe(it)).count() == 0;
        }
        all_fit
    }

    /// Hands back the flow of the node that was entered at `depth`.
    #[inline(always)]
    fn leave(&mut self, depth: usize, [routed, unrouted]: &mut [Lanes; 2], sums: &mut Sums) {
        let (hierarchy, slack) = (self.hierarchy, self.hierarchy.slack);
        let Entered { position, first_lane, end_lane } = self.entered[depth];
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
        sums.nodes[position] += sum(|lane| own.ways[lane] * own.passing[lane]);

        let (mut flows_per_way, mut limits) = (ZEROS, own.distances);
        for lane in 0..LANES {
            let has_route = own.ways[lane] > 0.0;
            let arriving = if has_route { ending[lane] } else { 0.0 };
            routed[lane] += arriving;
            unrouted[lane] += ending[lane] - arriving;
            let ways = if own.ways[lane] > 1.0 { own.ways[lane] } else { 1.0 };
            flows_per_way[lane] = own.passing[lane] + arriving / ways;
            limits[lane] = limit(slack, limits[lane]);
        }
        let range = hierarchy.range(position, DOWN);
        for (shortcut, load) in hierarchy.shortcuts[range.clone()].iter().zip(&mut sums.arcs[range])
        {
            let (from, mut handed) = (&mut above[usize::from(shortcut.depth)], ZEROS);
            for lane in 0..LANES {
                let ties = from.distances[lane] + shortcut.cost as i64 <= limits[lane];
                let flow = flows_per_way[lane] * shortcut.ways;
                handed[lane] = if ties { flow } else { 0.0 };
                from.passing[lane] += handed[lane];
            }
            *load += sum(|lane| handed[lane] * from.ways[lane]);
        }
        for lane in first_lane..end_lane {
            let rung = &mut self.climbs[lane][depth];
            if rung.distance <= limits[lane] {
                rung.flow_per_way = flows_per_way[lane];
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
        if !dispatch!(self.simd, _ => self.sweep(sums)) {
            let need = "ways that fit in a float, and no cost too small to break a tie";
            return Err(Error::Unsuited { kernel: "sweep", need });
        }
        (0..sources.len()).for_each(|lane| self.descend(lane, sums));
        Ok(())
    }
}
