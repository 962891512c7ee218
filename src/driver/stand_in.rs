//! Weighs a table of the number line by a *stand-in*: the table for the same moves and a lower `max`.
//!
//! That gives a quick refusal where even a survey of the real table would take long, and it lets
//! the refusal name a `max` that does fit.

use std::ops::RangeInclusive;

use super::choice::choose;
use crate::error::{Error, Limit, Remedy, Result, Setting};
use crate::graph::Graph;
use crate::search::{Kernel, KernelChoice};
use crate::table::build::{LabelCache, Request, Sampling};
use crate::table::{Contents, LayoutChoice, Subject};

/// A survey of a graph with more arcs than this takes seconds.
const QUICK_ARCS: usize = 1 << 24;
/// The `max` of the first stand-in.
const FIRST_MAX: u32 = 1 << 16;
/// A table that grows with its pairs is quick to weigh up to this `max`.
const QUICK_MAX_OF_PAIRS: u32 = 4 * FIRST_MAX;

/// The size of the table for one `max`, from which the sizes for others follow.
#[derive(Clone, Copy)]
struct KnownSize {
    max: u32,
    bytes: u64,
    grows_with_pairs: bool,
}

impl KnownSize {
    fn of(request: &Request, max: u32) -> Result<Self> {
        let estimate = choose(&mut stand_in(request, max), &())?.estimate();
        Ok(Self { max, bytes: estimate.bytes, grows_with_pairs: estimate.grows_with_pairs })
    }

    /// Measured: the size grows with some power of `max` in this range.
    fn powers(self) -> RangeInclusive<f64> {
        if self.grows_with_pairs { 1.8..=2.1 } else { 1.1..=1.25 }
    }

    /// The least that the table for a higher `max` takes.
    fn least_bytes_at(self, max: u32) -> u64 {
        let ratio = f64::from(max + 1) / f64::from(self.max + 1);
        (self.bytes as f64 * ratio.powf(*self.powers().start())) as u64
    }
}

/// Whether a lower `max` is the advice for this request, if its table is too large.
pub(super) fn applies_to(request: &Request) -> bool {
    request.is_whole_line() && matches!(request.layout, LayoutChoice::Auto | LayoutChoice::Runs)
}

/// Refuses a table that is far too large, where weighing the table itself would take long.
pub(super) fn refuse_early(request: &Request) -> Result<()> {
    if is_quick(&request.graph) || request.room.bytes() == u64::MAX {
        return Ok(());
    }
    require_fit(request, 0)
}

/// The refusal of a table that is known to take at least `least_bytes`, with a `max` that would fit.
pub(super) fn refusal(request: &Request, least_bytes: u64) -> Option<Error> {
    require_fit(request, least_bytes).err()
}

/// Fails if `least_bytes`, or the size that follows from a stand-in, does not fit.
fn require_fit(request: &Request, least_bytes: u64) -> Result<()> {
    let max = request.graph.max();
    let small = KnownSize::of(request, max.min(FIRST_MAX))?;
    let extrapolated = small.least_bytes_at(max);
    // A table that grows with its pairs may have been refused for its directory alone, which says
    // far less than the stand-in does.
    let known = if least_bytes > extrapolated {
        KnownSize { max, bytes: least_bytes, ..small }
    } else {
        small
    };
    request.room.admit("the table", least_bytes.max(extrapolated), |_| {
        request.with_advice_on_parts(max_that_fits(request, known), small.grows_with_pairs)
    })
}

/// Advises a round `max` whose table fits. Where weighing that table is quick, it confirms the advice.
fn max_that_fits(request: &Request, mut known: KnownSize) -> Remedy {
    let nearly_all_room = request.room.bytes() / 20 * 19;
    loop {
        let room = request.room.room_for(known.bytes);
        let [slowest, fastest] = [*known.powers().start(), *known.powers().end()];
        let fitting = |power| room.fitting(known.max.into(), power);
        let max = fitting(slowest).min(fitting(fastest)).min(request.graph.max().into()) as u32;
        let is_quick = is_quick(&shortened(&request.graph, max))
            && (!known.grows_with_pairs || max <= QUICK_MAX_OF_PAIRS);
        match is_quick.then(|| KnownSize::of(request, max)) {
            Some(Ok(smaller)) if smaller.bytes > nearly_all_room => known = smaller,
            _ => return Remedy::new("{} would fit", [Setting::to("max", max)]),
        }
        if max == 0 {
            return Remedy::new("no table is that small", []);
        }
    }
}

/// The request for all pairs up to `max`, in one file of any size.
pub(super) fn stand_in(request: &Request, max: u32) -> Request {
    let rules = request.contents.subject.rules().cloned().unwrap_or_default();
    let sides = [0, 1].map(|_| (0..max + 1).into());
    Request {
        contents: Contents::new(Subject::Line { rules, max }, sides, request.contents.ways),
        graph: shortened(&request.graph, max),
        layout: LayoutChoice::Auto,
        kernel: KernelChoice::Own(Kernel::Auto),
        room: Limit::Size(u64::MAX),
        sampling: Sampling::STAND_IN,
        parts: 1,
        wanted_parts: vec![0],
        label_cache: LabelCache::default(),
        ..*request
    }
}

/// The line up to `max`, with enough positions above that for its answers to compress as those of
/// the whole line do.
fn shortened(line: &Graph, max: u32) -> Graph {
    let headroom = (line.ceiling() - line.max()).min(max + 1024);
    line.shrunk(max, max + headroom)
}

fn is_quick(graph: &Graph) -> bool {
    graph.arcs_per_search() <= QUICK_ARCS
}
