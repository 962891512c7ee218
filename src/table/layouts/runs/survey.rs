//! Searches a few lines along each axis, to learn whether a table forms runs, and how large it is.
//!
//! One sampled search is a *probe*. The probes depend on the graph alone, and the bands on the
//! probes. So every kernel and every machine builds a table with the same bands.

use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::Bands;
use super::encode::Bounds;
use crate::cells::Cell;
use crate::cells::runs::{self, Run, extend_clipped};
use crate::error::{Error, Result};
use crate::graph::Graph;
use crate::search::{PlainSearch, RunFigures};
use crate::support::random::Random;
use crate::table::build::SpotCheck;

/// Bands are narrowed until no sampled record holds more runs than this. The format allows 255,
/// which leaves room for the lines that were not sampled.
const RUNS_PER_RECORD: usize = 16;
/// A line with more runs than this does not compress.
const RUNS_PER_LINE: usize = 1 << 15;
/// About how many arcs the searches of one axis may follow.
const ARC_BUDGET: usize = 1 << 22;
/// To judge whether runs pay, their size is compared with that of bit-packed cells, in blocks of
/// this many cells.
const CELLS_PER_BLOCK: usize = 1 << 11;
/// An allowance in bytes for the header and other small parts of the file.
const OVERHEAD: u64 = 512;

#[derive(Clone, Debug)]
pub(crate) struct Survey {
    pub bands: Bands,
    /// The expected size of the file.
    pub bytes: u64,
    /// The mean time of one plain search, in the direction in which the build will search.
    pub search_time: Duration,
    pub spot_checks: Vec<SpotCheck>,
    /// The sampled lines.
    lines: Vec<Vec<Run>>,
}

/// What one search shows.
struct Probe {
    /// The runs of the searched line, or `None` if there are over [`RUNS_PER_LINE`].
    runs: Option<Vec<Run>>,
    /// The size of the line as bit-packed cells.
    cell_bytes: u64,
    time: Duration,
    spot_check: SpotCheck,
}

impl Survey {
    /// Runs on the current rayon pool. It gives `None` for a table that does not compress.
    pub fn take(graph: &Graph) -> Result<Option<Self>> {
        let max = graph.max();
        let positions = probe_positions(graph);
        let probe_axis = |is_reversed: bool| -> Result<Vec<Probe>> {
            let searched = graph.reversed_if(is_reversed);
            let probe = |search: &mut PlainSearch, &position: &u32| {
                Probe::take(search, position, is_reversed)
            };
            let probes: Vec<_> =
                positions.par_iter().map_init(|| PlainSearch::new(&searched), probe).collect();
            probes.into_iter().collect()
        };
        // A search from N gives the line of that N, and a backward search from K that of K.
        let (forward, backward) = (false, true);
        let (by_source, by_target) = rayon::join(|| probe_axis(forward), || probe_axis(backward));
        let (by_source, by_target) = (by_source?, by_target?);

        let spot_checks: Vec<_> =
            by_source.iter().chain(&by_target).map(|it| it.spot_check).collect();
        let as_runs = |is_transposed, lines: &[Probe], searches: &[Probe]| {
            let lines: Vec<_> = lines.iter().map(|it| it.runs.clone()).collect::<Option<_>>()?;
            let bands = widest_bands(max, is_transposed, &lines);
            let bytes = run_bytes(bands, &lines) + OVERHEAD;
            let search_time =
                searches.iter().map(|it| it.time).sum::<Duration>() / searches.len() as u32;
            Some(Self { bands, bytes, search_time, spot_checks: spot_checks.clone(), lines })
        };
        // The probes at the two ends are not typical, so averages leave them out.
        let (inner_sources, inner_targets) = (&by_source[EDGE_PROBES..], &by_target[EDGE_PROBES..]);
        let row_bytes = inner_sources.iter().map(|probe| probe.cell_bytes).sum::<u64>()
            / inner_sources.len() as u64;
        let bytes_as_cells = row_bytes * graph.targets() as u64 + OVERHEAD;

        let (upright, transposed) = (false, true);
        let candidates = [
            as_runs(upright, &by_target, inner_sources),
            as_runs(transposed, &by_source, inner_targets),
        ];
        let smallest = candidates.into_iter().flatten().min_by_key(|runs| runs.bytes);
        // Runs are slower to read than cells, so they must halve the size to be worth it.
        Ok(smallest.filter(|runs| runs.bytes <= bytes_as_cells / 2 + 2 * OVERHEAD))
    }

    /// What the choice of a kernel needs to know of the survey.
    pub fn figures(&self) -> RunFigures {
        let runs = self.lines.iter().map(Vec::len).sum::<usize>() / self.lines.len();
        RunFigures {
            runs_per_target: runs + self.bands.band_count() as usize,
            plain_seconds: self.search_time.as_secs_f64(),
        }
    }

    /// The most runs that a sampled line has in one band.
    pub fn runs_in(&self, band: u32) -> usize {
        band_bounds(self.bands, band, &self.lines).runs
    }
}

/// How many of the sampled positions lie at the ends, where lines are at their most irregular.
const EDGE_PROBES: usize = 2;

/// The positions to probe: the two ends, and then a stratified sample. The range is cut into equal
/// slices, and each slice gives one random position from its middle quarter.
fn probe_positions(graph: &Graph) -> Vec<u32> {
    let slices = (ARC_BUDGET / graph.arcs_per_search()).clamp(2, 16) as u64;
    let (mut random, targets) = (Random::new(0), graph.targets() as u64);
    let spread = (0..slices)
        .map(|slice| (targets * (8 * slice + 3) + random.below(2 * targets)) / (8 * slices));
    let ends = [graph.max().min(1), graph.max()];
    ends.into_iter().chain(spread.map(|position| position as u32)).collect()
}

impl Probe {
    fn take(search: &mut PlainSearch, position: u32, is_reversed: bool) -> Result<Self> {
        let started = Instant::now();
        let row = search.row(position);
        let time = started.elapsed();
        if let Some(other) = row.iter().position(|cell| cell.ways == Cell::TOO_MANY_WAYS) {
            let (n, k) =
                if is_reversed { (other as u32, position) } else { (position, other as u32) };
            return Err(Error::TooManyWays { n: n.into(), k: k.into() });
        }
        let runs: Vec<Run> = runs::from_cells(row).take(RUNS_PER_LINE + 1).collect();
        Ok(Self {
            runs: (runs.len() <= RUNS_PER_LINE).then_some(runs),
            cell_bytes: cell_bytes(row),
            spot_check: SpotCheck::new(position, is_reversed, row.iter().copied()),
            time,
        })
    }
}

/// The size of a row as bit-packed cells, estimated from at most 16 of its blocks.
fn cell_bytes(row: &[Cell]) -> u64 {
    let blocks = row.chunks(CELLS_PER_BLOCK);
    let (mut bytes, mut cells) = (0, 0);
    for block in blocks.clone().step_by(blocks.len().div_ceil(16)) {
        let mut bounds = Bounds::default();
        block.iter().for_each(|&cell| bounds.include(&[Run::point(0, cell)]));
        bytes += bounds.block_bytes(0, block.len());
        cells += block.len() as u64;
    }
    bytes * row.len() as u64 / cells
}

/// The widest bands in which no sampled record has over [`RUNS_PER_RECORD`] runs.
fn widest_bands(max: u32, is_transposed: bool, lines: &[Vec<Run>]) -> Bands {
    let mut bands = Bands::runs(max, is_transposed, 0);
    // `runs` are one more than a record may hold. They are crowded if one band touches them all.
    let is_crowded = |bands: Bands, runs: &[Run]| {
        bands.band_of(runs[0].end - 1) == bands.band_of(runs[RUNS_PER_RECORD].start)
    };
    let windows = || lines.iter().flat_map(|line| line.windows(RUNS_PER_RECORD + 1));
    while windows().any(|runs| is_crowded(bands, runs)) {
        bands.octave_split += 1;
    }
    bands
}

/// The bounds of a block that holds the sampled `lines` in this band.
fn band_bounds(bands: Bands, band: u32, lines: &[Vec<Run>]) -> Bounds {
    let (mut bounds, mut record) = (Bounds::default(), Vec::new());
    for line in lines {
        record.clear();
        extend_clipped(&mut record, line, &bands.band(band));
        bounds.include(&record);
    }
    bounds
}

/// The size of the table if every block were like the sample, from at most 1024 of its bands.
fn run_bytes(bands: Bands, lines: &[Vec<Run>]) -> u64 {
    let stride = bands.band_count().div_ceil(1024);
    let block_lines = (bands.max as usize + 1).div_ceil(bands.blocks_per_band() as usize);
    let block_bytes = |band| {
        band_bounds(bands, band, lines)
            .block_bytes(bands.band_bits(bands.band(band).start), block_lines)
    };
    let sampled: u64 = (0..bands.band_count()).step_by(stride as usize).map(block_bytes).sum();
    sampled * u64::from(stride) * bands.blocks_per_band()
}
