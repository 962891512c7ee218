//! Lets several kernels share a table of tiles, so that none of them can run off a cliff.
//!
//! No survey tells how a vector kernel will fare on a graph, or on one part of it, so they are
//! timed. The leader has as long as the plain search would take, and then hands over. Now and then
//! the others search the same sources again, and one that is clearly faster takes the lead. They
//! all find the same answers, so timing never shows in the file.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::method::{Clock, Make, TileKernel, TileSearch, TimeLimit};
use super::{Kernel, SearchSpace};
use crate::cells::lanes::LaneRows;
use crate::error::{Error, Result};
use crate::support::progress::Progress;

/// A challenger has this share of the leader's time.
const HANDICAP: f64 = 0.75;
/// The first challenge comes when the searches have taken a few times as long as setting up does.
const SET_UP_PER_NODE: Duration = Duration::from_nanos(600);
const SET_UP: Duration = Duration::from_micros(500);
/// The next waits for so many times as long as the last one took, and the factor doubles each time.
const FIRST_RESPITE: u32 = 12;
/// A hiccup of the machine is no reason to hand over.
const SLACK: Duration = Duration::from_millis(2);
/// A kernel that was asked for by name has so many times as long as one that `auto` tries.
const LOYALTY: u32 = 20;

/// The kernels that may share a build. The last is the one that never gives up.
pub(crate) struct Offers {
    pub(super) members: Vec<(Kernel, TileKernel)>,
    pub(super) is_auto: bool,
}

impl Offers {
    /// The most memory that one thread takes: that of a leader and a challenger.
    pub fn thread_bytes(&self) -> u64 {
        let mut bytes: Vec<u64> = self.members.iter().map(|(_, offer)| offer.bytes).collect();
        bytes.sort_unstable();
        bytes.iter().rev().take(2).sum()
    }

    /// Lets each kernel prepare for the graph.
    pub fn prepare(self, space: &Arc<SearchSpace>) -> Result<KernelSet> {
        let member = |(kernel, offer): (Kernel, TileKernel)| {
            Ok(Member { kernel, make: (offer.prepare)(space)?, delivered: AtomicU32::new(0) })
        };
        let members = self.members.into_iter().map(member).collect::<Result<_>>()?;
        let (space, plain) = (Arc::clone(space), Duration::ZERO);
        Ok(KernelSet { space, members, is_auto: self.is_auto, plain, clock: Instant::now })
    }
}

/// What all threads of a build share.
pub(crate) struct KernelSet {
    pub space: Arc<SearchSpace>,
    members: Vec<Member>,
    is_auto: bool,
    /// The time of one plain search, once that is known.
    pub plain: Duration,
    clock: Clock,
}

struct Member {
    kernel: Kernel,
    make: Make<dyn TileSearch>,
    /// How many batches it has delivered.
    delivered: AtomicU32,
}

impl KernelSet {
    /// The kernel that has done the most so far.
    pub fn busiest(&self) -> Kernel {
        let busiest = self.members.iter().rev().max_by_key(|it| it.delivered.load(Relaxed));
        busiest.map_or(Kernel::Queue, |member| member.kernel)
    }
}

/// A set of kernels at work on one thread.
pub(crate) struct Relay {
    kernels: Arc<KernelSet>,
    /// The time of one plain search.
    plain: Duration,
    leader: usize,
    search: Option<Box<dyn TileSearch>>,
    /// The time that the leader may still search unchallenged.
    unchallenged: Duration,
    respite: u32,
}

impl Relay {
    pub fn new(kernels: &Arc<KernelSet>) -> Self {
        let (kernels, plain) = (Arc::clone(kernels), kernels.plain);
        let unchallenged = SET_UP + SET_UP_PER_NODE * kernels.space.graph.ceiling();
        Self { kernels, plain, leader: 0, search: None, unchallenged, respite: FIRST_RESPITE }
    }

    /// The answers from the space's sources at `ranks`.
    pub fn search(&mut self, ranks: Range<u32>, progress: &dyn Progress) -> Result<LaneRows<'_>> {
        let (last, is_auto) = (self.kernels.members.len() - 1, self.kernels.is_auto);
        let fair = (self.plain * ranks.len() as u32 + SLACK) * if is_auto { 1 } else { LOYALTY };
        let first = self.leader;
        let mut untried = [first].into_iter().chain((0..=last).filter(|&member| member != first));
        let started = (self.kernels.clock)();
        let mut took = loop {
            let member = untried.next().ok_or(Error::Cancelled)?;
            let allowed = if member == last { Duration::MAX } else { fair };
            if let Some(took) = self.attempt(member, &ranks, allowed, progress) {
                break took;
            }
            progress.step(0)?;
        };
        if self.leader == last {
            self.plain = took / ranks.len() as u32;
        }

        self.unchallenged = self.unchallenged.saturating_sub(took);
        let has_failed = self.leader != first;
        let has_rivals = || self.search.as_ref().is_none_or(|search| !search.is_clearly_fastest());
        if has_failed || self.unchallenged.is_zero() && has_rivals() {
            for member in untried.filter(|&member| member != last && (is_auto || first == last)) {
                let allowed = if is_auto { took.mul_f64(HANDICAP) } else { fair };
                took = self.attempt(member, &ranks, allowed, progress).unwrap_or(took);
            }
            self.respite = match (has_failed, self.leader == first) {
                // One bad batch, or one hiccup, says little about the next.
                (true, _) => 0,
                (false, true) => self.respite.saturating_mul(2).max(FIRST_RESPITE),
                (false, false) => FIRST_RESPITE,
            };
            self.unchallenged = ((self.kernels.clock)() - started)
                .saturating_sub(took)
                .saturating_mul(self.respite);
        }
        self.kernels.members[self.leader].delivered.fetch_add(1, Relaxed);
        self.search.as_ref().map(|search| search.answers()).ok_or(Error::Cancelled)
    }

    /// Lets a member search. If it finishes it is the leader, and this gives its time.
    fn attempt(
        &mut self,
        member: usize,
        ranks: &Range<u32>,
        allowed: Duration,
        progress: &dyn Progress,
    ) -> Option<Duration> {
        let kept = self.search.take_if(|_| member == self.leader);
        let mut search =
            kept.unwrap_or_else(|| (self.kernels.members[member].make)(&self.kernels.space));
        let mut limit = TimeLimit::new(allowed, self.kernels.clock, progress);
        let took = search.search(ranks.clone(), &mut limit).then(|| limit.elapsed())?;
        (self.leader, self.search) = (member, Some(search));
        Some(took)
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::graph::{Graph, Rules};
    use crate::search::SimdLevel;

    thread_local!(static NOW: Cell<Instant> = Cell::new(Instant::now()));

    /// A kernel that only moves the clock: by so many milliseconds for the batch with each number.
    struct Timed(fn(u32) -> u64);

    impl TileSearch for Timed {
        fn search(&mut self, ranks: Range<u32>, limit: &mut TimeLimit) -> bool {
            (0..(self.0)(ranks.start)).all(|_| {
                NOW.set(NOW.get() + Duration::from_millis(1));
                !limit.is_over()
            })
        }

        fn answers(&self) -> LaneRows<'_> {
            LaneRows::Rows { cells: &[], columns: 0 }
        }
    }

    /// The kernel that delivers each of 200 batches, and the milliseconds in all. The plain search
    /// comes last, and takes 100 for a batch.
    fn race(paces: &[fn(u32) -> u64], is_auto: bool) -> (Vec<usize>, u128) {
        let started = NOW.get();
        let plain: fn(u32) -> u64 = |_| 100;
        let member = |&pace: &fn(u32) -> u64| {
            let make: Make<dyn TileSearch> = Box::new(move |_| Box::new(Timed(pace)));
            Member { kernel: Kernel::Lanes, make, delivered: AtomicU32::new(0) }
        };
        let (graph, sides) =
            (Graph::new(&Rules::default(), 9, true).unwrap(), [0, 1].map(|_| (0..9).into()));
        let mut relay = Relay::new(&Arc::new(KernelSet {
            space: Arc::new(SearchSpace::new(&graph, sides, false, SimdLevel::Scalar)),
            members: paces.iter().chain([&plain]).map(member).collect(),
            is_auto,
            plain: Duration::from_millis(100),
            clock: || NOW.get(),
        }));
        let leader = |batch: u32| {
            relay.search(batch..batch + 1, &()).unwrap();
            relay.leader
        };
        ((0..200).map(leader).collect(), (NOW.get() - started).as_millis())
    }

    #[test]
    fn a_clearly_faster_kernel_takes_the_lead_at_little_cost() {
        let (leaders, took) = race(&[|_| 40, |_| 10], true);
        assert!(leaders.iter().all(|&leader| leader == 1));
        assert!(took < 200 * 11, "{took}");
        assert!(race(&[|_| 10, |_| 9], true).0.iter().all(|&leader| leader == 0));
    }

    #[test]
    fn a_kernel_that_falls_off_a_cliff_hands_over_and_comes_back() {
        let (leaders, took) =
            race(&[|batch| if (50..60).contains(&batch) { 1_000_000 } else { 10 }], true);
        assert_eq!([leaders[49], leaders[50], leaders[59], leaders[199]], [0, 1, 1, 0]);
        assert!(took < 200 * 25, "{took}");
    }

    #[test]
    fn a_named_kernel_stays_until_it_is_far_behind() {
        assert!(race(&[|_| 500], false).0.iter().all(|&leader| leader == 0));
        assert!(race(&[|_| 5000], false).0.iter().all(|&leader| leader == 1));
    }
}
