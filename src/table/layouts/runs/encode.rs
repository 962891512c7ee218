//! Packs lists of runs into blocks. `block.rs` describes the result.

use std::ops::Range;

use super::Bands;
use super::block::{BitField, ENTRY_LEN, Entry};
use crate::cells::Cell;
use crate::cells::runs::{Run, RunLists, Span, extend_clipped};
use crate::table::bits::{BitWriter, width_of};
use crate::table::{Blocks, PackError};

/// The most runs in a record. It bounds the work of a lookup, and the size of a block.
const RUN_LIMIT: usize = u8::MAX as usize;

/// Packs the blocks with these numbers. Each of `stretches` has every line's runs over one range of
/// indexes. The stretches are in order, and together cover the blocks' bands.
pub(crate) fn encode(
    bands: Bands,
    blocks: Range<u64>,
    stretches: &[RunLists],
) -> Result<Blocks, PackError> {
    let mut packed = Blocks::default();
    let (mut spans, mut runs, mut line_runs) = (Vec::new(), Vec::new(), Vec::new());
    for block in blocks {
        let (band, lines) = bands.block(block);
        let first = stretches.partition_point(|lists| lists.sources.end <= band.start);
        let stretches =
            &stretches[first..stretches.partition_point(|lists| lists.sources.start < band.end)];
        // A stretch that is exactly the band has its records ready.
        if let [lists] = stretches
            && lists.sources == band
        {
            let records = lines.map(|line| (line, lists.line(line as usize)));
            push_block(&mut packed, bands, band.start, records)?;
            continue;
        }
        // Otherwise each record is pieced together from the stretches that overlap the band.
        spans.clear();
        runs.clear();
        for line in lines.clone() {
            line_runs.clear();
            for lists in stretches {
                extend_clipped(&mut line_runs, lists.line(line as usize), &band);
            }
            spans.push(Span::append(&line_runs, &mut runs));
        }
        let records = lines.zip(spans.iter().map(|span| &runs[span.range()]));
        push_block(&mut packed, bands, band.start, records)?;
    }
    Ok(packed)
}

/// Packs one block from each line's number and canonical runs.
fn push_block<'a>(
    packed: &mut Blocks,
    bands: Bands,
    band_start: u32,
    lines: impl Iterator<Item = (u32, &'a [Run])> + Clone,
) -> Result<(), PackError> {
    let mut bounds = Bounds::default();
    for (line, runs) in lines.clone() {
        if let Some(run) = runs.iter().find(|run| run.ways == Cell::TOO_MANY_WAYS) {
            return Err(PackError::TooManyWays { source: run.start, target: line });
        }
        bounds.include(runs);
    }
    if bounds.runs > RUN_LIMIT {
        return Err(PackError::TooManyRuns);
    }
    let fields @ [distance, slope, ways] = bounds.fields();
    let (offset, band_bits) = (packed.bytes.len(), bands.band_bits(band_start) as u8);
    let mut bits = BitWriter::new(&mut packed.bytes);
    for (_, runs) in lines {
        // A line with fewer runs than the record holds repeats its last run.
        let run_at = |place: usize| runs[place.min(runs.len() - 1)];
        for run in (1..bounds.runs).map(run_at) {
            bits.push((run.start - band_start).into(), band_bits);
        }
        for run in (0..bounds.runs).map(run_at) {
            let is_sloped = run.is_reachable() && run.len() > 1;
            let stored_distance =
                if run.is_reachable() { run.distance(run.start) - distance.base } else { 0 };
            let stored_slope =
                if is_sloped { (run.slope as u64).wrapping_sub(slope.base) } else { 0 };
            bits.push(stored_distance, distance.width);
            bits.push(stored_slope, slope.width);
            bits.push(run.ways - ways.base, ways.width);
        }
    }
    bits.finish();
    let entry = Entry { offset: offset as u64, fields, runs: bounds.runs as u8 };
    packed.close(offset, &entry.middle());
    Ok(())
}

/// The least and the greatest value of each field in a block.
///
/// A field that means nothing for a run, such as the slope of a single index, is left out. Such a
/// field is stored as the base, and so never widens the block.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bounds {
    /// The most runs in a record.
    pub runs: usize,
    distance: Option<(u64, u64)>,
    slope: Option<(i64, i64)>,
    ways: Option<(u64, u64)>,
}

impl Bounds {
    /// Widens the bounds to cover one more record.
    #[inline]
    pub fn include(&mut self, record: &[Run]) {
        fn widen<T: Ord + Copy>(bounds: &mut Option<(T, T)>, value: T) {
            let (low, high) = bounds.unwrap_or((value, value));
            *bounds = Some((low.min(value), high.max(value)));
        }
        self.runs = self.runs.max(record.len());
        for run in record {
            widen(&mut self.ways, run.ways);
            if run.is_reachable() {
                widen(&mut self.distance, run.distance(run.start));
                if run.len() > 1 {
                    widen(&mut self.slope, run.slope);
                }
            }
        }
    }

    fn fields(self) -> [BitField; 3] {
        let slope = self.slope.map(|(low, high)| (low as u64, high as u64));
        [self.distance, slope, self.ways].map(|bounds| {
            let (base, high) = bounds.unwrap_or_default();
            BitField { base, width: width_of(high.wrapping_sub(base)) }
        })
    }

    /// The bytes of a block with these bounds and `lines` records, its entry included.
    pub fn block_bytes(self, band_bits: u32, lines: usize) -> u64 {
        let entry =
            Entry { offset: 0, fields: self.fields(), runs: self.runs.clamp(1, RUN_LIMIT) as u8 };
        ENTRY_LEN as u64 + entry.records_len(band_bits, lines)
    }
}
