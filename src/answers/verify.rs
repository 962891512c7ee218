//! Checks a table against its checksums, and against plain searches.

use std::fmt;

use rayon::prelude::*;

use crate::search::Queue;
use crate::support::random::Random;
use crate::table::Window;
use crate::{Cell, Progress, Region, Result, Table};

/// About how many arcs the sampled searches may follow.
const ARC_BUDGET: usize = 1 << 28;

/// Which answers [`Table::verify`] searches again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// All those of up to 256 sources, drawn with this seed.
    Sample {
        /// Chooses the sources.
        seed: u64,
    },
    /// Every pair.
    Full,
}

impl Table {
    /// Checks every checksum, and compares stored answers with a plain search. Returns the number
    /// of pairs that it compared.
    pub fn verify(&self, coverage: Coverage, progress: &dyn Progress) -> Result<u64> {
        self.steady(|| self.compare_with_searches(coverage, progress))
    }

    fn compare_with_searches(&self, coverage: Coverage, progress: &dyn Progress) -> Result<u64> {
        (0..self.layout().block_count())
            .into_par_iter()
            .try_for_each(|block| self.check_block(block))?;

        let all = self.window(&Region::default())?;
        let graph = self.graph();
        // A backward search from K gives a whole stored line, which is far quicker to read.
        let is_backward =
            coverage == Coverage::Full && !self.layout().is_transposed && !self.layout().is_cells();
        let graph = if is_backward { graph.reversed() } else { graph };
        let origins = match coverage {
            Coverage::Full => (0..=self.max()).collect(),
            Coverage::Sample { seed } => {
                let count = (ARC_BUDGET / graph.arcs_per_search()).clamp(8, 256);
                sample_positions(seed, count, self.max())
            }
        };
        progress.start(origins.len() as u64);
        origins.par_iter().try_for_each_init(
            || (Queue::new(&graph), vec![Cell::UNREACHABLE; graph.targets()]),
            |(queue, stored), &origin| {
                let (one, every) = (origin..origin + 1, all.targets.clone());
                let line = if is_backward { all.part(every, one) } else { all.part(one, every) };
                compare(&line, queue.row(origin), stored)?;
                progress.step(1)
            },
        )?;
        Ok(origins.len() as u64 * graph.targets() as u64)
    }
}

/// Up to `count` positions in rising order. Half are uniform, and half are uniform in their
/// logarithm, since the few low ones have the most intricate answers.
pub(crate) fn sample_positions(seed: u64, count: usize, max: u32) -> Vec<u32> {
    if count > max as usize {
        return (0..=max).collect();
    }
    let (mut random, sources) = (Random::new(seed), u64::from(max) + 1);
    let mut chosen = random.distinct(count as u64 / 2, sources);
    for _ in 0..count / 2 {
        let octave = random.below(u64::from(sources.ilog2()) + 1);
        chosen.push(random.below(sources >> octave));
    }
    chosen.sort_unstable();
    chosen.dedup();
    chosen.into_iter().map(|source| source as u32).collect()
}

/// Compares one row or column of a table with what a search found.
fn compare(line: &Window, found: &[Cell], stored: &mut [Cell]) -> Result<()> {
    line.fill(stored, |cell| cell)?;
    let Some(at) = stored.iter().zip(found).position(|(stored, found)| stored != found) else {
        return Ok(());
    };
    let columns = line.targets.len();
    let pair =
        (line.sources.start + (at / columns) as u32, line.targets.start + (at % columns) as u32);
    Err(line.table.damaged(Mismatch { pair, given: stored[at], right: found[at] }.to_string()))
}

/// An answer that differs from the plain search's.
pub(crate) struct Mismatch {
    pub pair: (u32, u32),
    pub given: Cell,
    pub right: Cell,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |cell: Cell| match cell.ways {
            0 => "no route".to_owned(),
            ways => format!("distance {} and {ways} ways", cell.distance),
        };
        let Self { pair: (n, k), given, right } = *self;
        write!(
            f,
            "from {n} to {k} it has {}, where a plain search finds {}",
            describe(given),
            describe(right)
        )
    }
}
