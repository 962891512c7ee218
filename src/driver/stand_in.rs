//! Weighs a table of the number line by a smaller one, to refuse it early and say what would fit.

use std::ops::RangeInclusive;
use std::time::Duration;

use super::plan::TilePlan;
use super::request::{Estimate, Request, Scrutiny};
use super::survey::Survey;
use crate::error::{Remedy, Result, Setting};
use crate::graph::Graph;
use crate::search::{Kernel, Pick};
use crate::support::limits::Limit;
use crate::support::progress::Progress;
use crate::support::workers::Workers;
use crate::table::{Contents, IN_MEMORY, Subject};

/// A survey of a graph with more arcs than this takes seconds.
const QUICK_ARCS: usize = 1 << 24;
const QUICK_BUILD: Duration = Duration::from_secs(1);
/// The `max` of the smaller table that stands in for such a graph.
const STAND_IN_MAX: u32 = 1 << 16;

/// The size of a whole table of the number line, from which those for other values of `max` follow.
struct Weighed {
    graph: Graph,
    bytes: u64,
    is_tiled: bool,
}

impl Weighed {
    /// The size grows with some power of `max` in this range.
    fn growth(&self) -> RangeInclusive<f64> {
        if self.is_tiled { 1.8..=2.1 } else { 1.1..=1.25 }
    }
}

impl Request {
    /// The survey, if the table compresses. A small table is enough to refuse one that is far too
    /// large, and is weighed first wherever the real one would take long.
    pub(super) fn survey(&self, pool: &Workers) -> Result<Option<Survey>> {
        let refuse_early = |is_tiled: bool| {
            let small = self.weigh(self.graph.max().min(STAND_IN_MAX), is_tiled)?;
            let growth = self.graph.targets() as f64 / small.graph.targets() as f64;
            let bytes = (small.bytes as f64 * growth.powf(*small.growth().start())) as u64;
            self.require_room(bytes, small.is_tiled, || self.max_below(small))
        };
        if !is_quick(&self.graph) {
            refuse_early(false)?;
        }
        let survey = pool.install(|| Survey::take(&self.graph))?;
        if survey.is_none() && is_quick(&self.graph) && self.graph.max() > 2 * STAND_IN_MAX {
            refuse_early(true)?;
        }
        Ok(survey)
    }

    /// Weighs the table for a smaller `max`, with enough room above it to compress as the real one
    /// would. `is_tiled` says that the real one is known not to.
    fn weigh(&self, max: u32, is_tiled: bool) -> Result<Weighed> {
        let graph = self.stand_in(max);
        let pool = self.pool_for(&graph)?;
        if !is_tiled && let Some(survey) = pool.install(|| Survey::take(&graph))? {
            return Ok(Weighed { graph, bytes: survey.bytes, is_tiled });
        }
        let small = self.for_line(graph);
        let job = small.tile_job(&pool.install(|| TilePlan::new(&small)), &())?;
        Ok(Weighed { graph: small.graph, bytes: job.estimate.bytes, is_tiled: true })
    }

    /// The request for all pairs of a shorter line, in one file of any size.
    fn for_line(&self, graph: Graph) -> Self {
        let (rules, max) =
            (self.contents.subject.rules().cloned().unwrap_or_default(), graph.max());
        let sides = [0, 1].map(|_| (0..max + 1).into());
        let contents = Contents::new(Subject::Line { rules, max }, sides, self.contents.counts);
        let (pick, prepared, scrutiny) =
            (Pick::Own(Kernel::Auto), Default::default(), Scrutiny::BRIEF);
        let (size, parts, wanted) = (Limit::Size(u64::MAX), 1, vec![0]);
        Self { contents, graph, pick, prepared, scrutiny, size, parts, wanted, ..*self }
    }

    /// A survey overrates runs whose blocks differ much. This builds as large a table as is quick,
    /// and takes the `surveyed` one to be off by as much.
    pub(super) fn corrected_run_bytes(
        &self,
        surveyed: Estimate,
        progress: &dyn Progress,
    ) -> Result<u64> {
        let share = QUICK_BUILD.div_duration_f64(surveyed.time);
        let max = (f64::from(self.graph.max()) * share) as u32;
        let graph = if share < 1.0 { self.stand_in(max) } else { self.graph.clone() };
        let mut small = self.for_line(graph).admit(progress)?;
        let (expected, built) =
            (small.estimate.bytes, small.fill(None, IN_MEMORY.as_ref(), progress)?);
        let runs = (surveyed.bytes - self.part_headers()) as f64;
        Ok((runs * built.table.bytes() as f64 / expected as f64) as u64 + self.part_headers())
    }

    fn stand_in(&self, max: u32) -> Graph {
        self.graph.shrunk(max, max + (self.graph.ceiling() - self.graph.max()).min(max + 1024))
    }

    /// A round `max` whose table fits. Where that is quick, weighing it confirms it.
    pub(super) fn max_that_fits(&self, bytes: u64, is_tiled: bool) -> Remedy {
        self.max_below(Weighed { graph: self.graph.clone(), bytes, is_tiled })
    }

    fn max_below(&self, mut known: Weighed) -> Remedy {
        loop {
            let room = self.size.room_for(known.bytes);
            let fitting = |power: &f64| room.fitting(known.graph.max().into(), *power);
            let max = fitting(known.growth().start()).min(fitting(known.growth().end()));
            let max = max.min(self.graph.max().into()) as u32;
            let is_quick =
                is_quick(&self.stand_in(max)) && (!known.is_tiled || max <= 4 * STAND_IN_MAX);
            match is_quick.then(|| self.weigh(max, false)) {
                Some(Ok(smaller)) if smaller.bytes > self.size.bytes() / 20 * 19 => known = smaller,
                _ => return Remedy::new("{} would fit", [Setting::to("max", max)]),
            }
            if max == 0 {
                return Remedy::new("no table is that small", []);
            }
        }
    }
}

fn is_quick(graph: &Graph) -> bool {
    graph.arcs_per_search() <= QUICK_ARCS
}
