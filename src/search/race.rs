//! Times the kernels for tiles against each other while they work, and goes on with the fastest.
//!
//! No survey predicts how a vector kernel will fare on a graph, or on one region of it. So each
//! thread has a *leader*, which searches its batches of sources:
//!
//! - A leader that takes longer than the plain search would is stopped, and the next kernel gets
//!   the batch. So no kernel can be very slow for long.
//! - Now and then the other kernels search a batch again, as *challengers*. One that is clearly
//!   faster becomes the leader. Challenges that fail come ever more rarely.
//!
//! All kernels find the same answers, so timing never shows in the file.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::method::{Clock, Make, TileKernel, TileSearch, TimeLimit};
use super::{Kernel, SearchSpace};
use crate::cells::lanes::LaneRows;
use crate::error::{Error, Result};
use crate::support::progress::Progress;

/// A challenger wins only if it takes less than this share of the leader's time.
const CHALLENGER_SHARE: f64 = 0.75;
/// A challenger must set up its buffers, so the first challenge waits until the searches have
/// taken a few times as long as that: `FIRST_WAIT`, and this much for each node.
const FIRST_WAIT_PER_NODE: Duration = Duration::from_nanos(600);
const FIRST_WAIT: Duration = Duration::from_micros(500);
/// The wait after a challenge, as a multiple of the time that the challenge took. It doubles each
/// time that the leader wins.
const FIRST_BACKOFF: u32 = 12;
/// Added to the leader's time limit, so that a hiccup of the machine does not stop it.
const SLACK: Duration = Duration::from_millis(2);
/// A kernel that was asked for by name may take this many times as long as one that `auto` tries.
const NAMED_KERNEL_FACTOR: u32 = 20;

/// The kernels that may share a build. The last has no time limit: it is the plain search, or the only kernel.
pub(crate) struct Candidates {
    pub(super) members: Vec<(Kernel, TileKernel)>,
    pub(super) is_auto: bool,
}

impl Candidates {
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
        let space = Arc::clone(space);
        Ok(KernelSet { space, members, is_auto: self.is_auto, clock: Instant::now })
    }
}

/// What all threads of a build share.
pub(crate) struct KernelSet {
    pub space: Arc<SearchSpace>,
    members: Vec<Member>,
    is_auto: bool,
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
pub(crate) struct RacingSearch {
    kernels: Arc<KernelSet>,
    /// The time of one plain search.
    plain_time: Duration,
    /// The leader's index among the members, and its search.
    leader: usize,
    search: Option<Box<dyn TileSearch>>,
    /// How much longer the leader searches before the next challenge.
    until_challenge: Duration,
    /// See [`FIRST_BACKOFF`].
    backoff: u32,
}

impl RacingSearch {
    /// `plain_time` is the time of one plain search, from which the time limits follow.
    pub fn new(kernels: &Arc<KernelSet>, plain_time: Duration) -> Self {
        let kernels = Arc::clone(kernels);
        let until_challenge = FIRST_WAIT + FIRST_WAIT_PER_NODE * kernels.space.graph.ceiling();
        Self {
            kernels,
            plain_time,
            leader: 0,
            search: None,
            until_challenge,
            backoff: FIRST_BACKOFF,
        }
    }

    /// The answers from the space's sources at `ranks`.
    pub fn search(&mut self, ranks: Range<u32>, progress: &dyn Progress) -> Result<LaneRows<'_>> {
        let (old_leader, started) = (self.leader, (self.kernels.clock)());
        let others = (0..self.kernels.members.len()).filter(|&member| member != old_leader);
        let mut untried = [old_leader].into_iter().chain(others);
        let took = self.first_to_finish(&mut untried, &ranks, progress)?;

        self.until_challenge = self.until_challenge.saturating_sub(took);
        let was_stopped = self.leader != old_leader;
        let may_be_beaten = || self.search.as_ref().is_none_or(|it| !it.is_clearly_fastest());
        if was_stopped || self.until_challenge.is_zero() && may_be_beaten() {
            // A named kernel has no challengers. It only takes the lead back from the plain search.
            let (plain, is_auto) = (self.plain_member(), self.kernels.is_auto);
            let challengers = untried.filter(|&it| it != plain && (is_auto || old_leader == plain));
            let best = self.challenge(challengers, took, &ranks, progress);
            self.backoff = match (was_stopped, self.leader == old_leader) {
                // One bad batch says little about the next, so the old leader soon gets another try.
                (true, _) => 0,
                (false, true) => self.backoff.saturating_mul(2).max(FIRST_BACKOFF),
                (false, false) => FIRST_BACKOFF,
            };
            let lost = ((self.kernels.clock)() - started).saturating_sub(best);
            self.until_challenge = lost.saturating_mul(self.backoff);
        }
        self.kernels.members[self.leader].delivered.fetch_add(1, Relaxed);
        self.search.as_ref().map(|search| search.answers()).ok_or(Error::Cancelled)
    }

    /// Lets `members` search in turn until one finishes within the time limit, and returns its time.
    fn first_to_finish(
        &mut self,
        members: &mut impl Iterator<Item = usize>,
        ranks: &Range<u32>,
        progress: &dyn Progress,
    ) -> Result<Duration> {
        for member in members {
            let is_plain = member == self.plain_member();
            let allowed = if is_plain { Duration::MAX } else { self.time_limit(ranks) };
            if let Some(took) = self.attempt(member, ranks, allowed, progress) {
                if is_plain {
                    self.plain_time = took / ranks.len() as u32;
                }
                return Ok(took);
            }
            progress.step(0)?;
        }
        Err(Error::Cancelled)
    }

    /// Lets each challenger try to beat the `best` time so far, and returns the best of all.
    fn challenge(
        &mut self,
        challengers: impl Iterator<Item = usize>,
        mut best: Duration,
        ranks: &Range<u32>,
        progress: &dyn Progress,
    ) -> Duration {
        for member in challengers {
            let allowed = match self.kernels.is_auto {
                true => best.mul_f64(CHALLENGER_SHARE),
                false => self.time_limit(ranks),
            };
            best = self.attempt(member, ranks, allowed, progress).unwrap_or(best);
        }
        best
    }

    fn time_limit(&self, ranks: &Range<u32>) -> Duration {
        let factor = if self.kernels.is_auto { 1 } else { NAMED_KERNEL_FACTOR };
        (self.plain_time * ranks.len() as u32 + SLACK) * factor
    }

    fn plain_member(&self) -> usize {
        self.kernels.members.len() - 1
    }

    /// Lets a member search. If it finishes within `allowed`, it becomes the leader, and its time is returned.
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
        let kernels = Arc::new(KernelSet {
            space: Arc::new(SearchSpace::new(&graph, sides, false, SimdLevel::Scalar)),
            members: paces.iter().chain([&plain]).map(member).collect(),
            is_auto,
            clock: || NOW.get(),
        });
        let mut search = RacingSearch::new(&kernels, Duration::from_millis(100));
        let leader = |batch: u32| {
            search.search(batch..batch + 1, &()).unwrap();
            search.leader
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
