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

use super::method::{Patience, SheetSearch, SheetTerms};
use super::{Course, Kernel};
use crate::sheet::Sheet;
use crate::{Error, Progress, Result};

/// A challenger has this share of the leader's time.
const HANDICAP: f64 = 0.75;
/// The first challenge comes when the searches have taken a few times as long as setting up does.
const SET_UP_PER_NODE: Duration = Duration::from_nanos(600);
/// The next waits for so many times as long as the last one took, and the factor doubles each time.
const FIRST_RESPITE: u32 = 12;
/// A hiccup of the machine is no reason to hand over.
const SLACK: Duration = Duration::from_millis(2);
/// A kernel that was asked for by name has so many times as long as one that `auto` tries.
const LOYALTY: u32 = 20;

/// The kernels of one build. The last is the one that never gives up.
pub(crate) struct Team {
    members: Vec<(Kernel, SheetTerms)>,
    is_auto: bool,
    /// How many sheets each has delivered.
    delivered: Vec<AtomicU32>,
}

impl Team {
    pub(super) fn new(members: Vec<(Kernel, SheetTerms)>, is_auto: bool) -> Self {
        Self { delivered: members.iter().map(|_| AtomicU32::new(0)).collect(), members, is_auto }
    }

    /// The most memory that one thread takes: that of a leader and a challenger.
    pub fn bytes(&self) -> u64 {
        let mut bytes: Vec<u64> = self.members.iter().map(|(_, terms)| terms.bytes).collect();
        bytes.sort_unstable();
        bytes.iter().rev().take(2).sum()
    }

    /// The kernel that has done the most so far.
    pub fn busiest(&self) -> Kernel {
        let members = self.members.iter().zip(&self.delivered).rev();
        members.max_by_key(|(_, sheets)| sheets.load(Relaxed)).map_or(Kernel::Queue, |(it, _)| it.0)
    }
}

/// A team at work on one thread.
pub(crate) struct Relay {
    team: Arc<Team>,
    course: Arc<Course>,
    /// The time of one plain search.
    plain: Duration,
    leader: usize,
    search: Option<Box<dyn SheetSearch>>,
    /// The time that the leader may still search unchallenged.
    unchallenged: Duration,
    respite: u32,
}

impl Relay {
    pub fn new(team: &Arc<Team>, course: &Arc<Course>, plain: Duration) -> Self {
        let unchallenged = SET_UP_PER_NODE * course.graph.ceiling();
        let (team, course) = (Arc::clone(team), Arc::clone(course));
        Self { team, course, plain, leader: 0, search: None, unchallenged, respite: FIRST_RESPITE }
    }

    /// The answers from the course's sources at `ranks`.
    pub fn search(&mut self, ranks: Range<u32>, progress: &dyn Progress) -> Result<Sheet<'_>> {
        let (last, is_auto) = (self.team.members.len() - 1, self.team.is_auto);
        let fair = (self.plain * ranks.len() as u32 + SLACK) * if is_auto { 1 } else { LOYALTY };
        let first = self.leader;
        let mut untried = [first].into_iter().chain((0..=last).filter(|&member| member != first));
        let started = Instant::now();
        let mut took = loop {
            let member = untried.next().ok_or(Error::Cancelled)?;
            let allowed = if member == last { Duration::MAX } else { fair };
            if let Some(took) = self.attempt(member, &ranks, Patience::new(allowed, progress)) {
                break took;
            }
            progress.step(0)?;
        };
        if self.leader == last {
            self.plain = took / ranks.len() as u32;
        }

        self.unchallenged = self.unchallenged.saturating_sub(took);
        let has_failed = self.leader != first;
        if has_failed || self.unchallenged.is_zero() {
            for member in untried.filter(|&member| member != last && (is_auto || first == last)) {
                let allowed = if is_auto { took.mul_f64(HANDICAP) } else { fair };
                took =
                    self.attempt(member, &ranks, Patience::new(allowed, progress)).unwrap_or(took);
            }
            self.respite = match (has_failed, self.leader == first) {
                // One bad sheet, or one hiccup, says little about the next.
                (true, _) => 0,
                (false, true) => self.respite.saturating_mul(2).max(FIRST_RESPITE),
                (false, false) => FIRST_RESPITE,
            };
            self.unchallenged = started.elapsed().saturating_sub(took).saturating_mul(self.respite);
        }
        self.team.delivered[self.leader].fetch_add(1, Relaxed);
        self.search.as_ref().map(|search| search.sheet()).ok_or(Error::Cancelled)
    }

    /// Lets a member search. If it finishes it is the leader, and this gives its time.
    fn attempt(
        &mut self,
        member: usize,
        ranks: &Range<u32>,
        mut patience: Patience,
    ) -> Option<Duration> {
        let kept = self.search.take_if(|_| member == self.leader);
        let mut search = kept.unwrap_or_else(|| (self.team.members[member].1.make)(&self.course));
        patience.started = Instant::now();
        let took =
            search.search(ranks.clone(), &mut patience).then(|| patience.started.elapsed())?;
        (self.leader, self.search) = (member, Some(search));
        Some(took)
    }
}
