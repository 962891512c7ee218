//! Reads a block: its entry in the directory, and the records that the entry describes.
//!
//! A *record* is one line's runs within the block's band. All records of a block have the same
//! size, so a lookup can compute where its record lies. A record holds:
//!
//! - the start of each run but the first, counted from the start of the band;
//! - each run's distance, slope and ways, each less the block's smallest (frame-of-reference
//!   coding).
//!
//! Damage that a checksum misses must not panic, so the arithmetic here wraps.

use std::ops::Range;

use super::Bands;
use crate::cells::Cell;
use crate::cells::runs::Run;
use crate::table::bits::{self, NARROW, low_bits, read_narrow};

pub(crate) const ENTRY_LEN: usize = 40;
/// Where an entry has the widths of its three fields, and the number of runs in a record.
const WIDTHS_AT: usize = 32;
const RUNS_AT: usize = 35;

/// The most runs in a record that [`Record::short_run`] reads.
const SHORT_RUNS: u32 = 4;
/// Every field of such a record starts within this many bits of the record's first byte.
const SHORT_BITS: u32 = 512;
/// The bytes that hold those bits, and a whole word from the last of them on.
const SHORT_BYTES: usize = SHORT_BITS as usize / 8 + 8;

/// The bytes that `block` takes, unless its entry makes no sense.
pub(crate) fn block_len(entry: &[u8; ENTRY_LEN], bands: Bands, block: u64) -> Option<u64> {
    let (entry, (band, lines)) = (Entry::decode(entry), bands.block(block));
    let is_valid = entry.runs > 0 && entry.fields.iter().all(|field| field.width <= 64);
    is_valid.then(|| entry.records_len(bands.band_bits(band.start), lines.len()))
}

/// How a block stores one field: each value is `base` plus a number of `width` bits.
#[derive(Clone, Copy, Debug)]
pub(super) struct BitField {
    pub base: u64,
    pub width: u8,
}

/// A block's entry in the directory.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    /// Where the records start in the file.
    pub offset: u64,
    /// The distance at a run's start, its slope and its ways.
    pub fields: [BitField; 3],
    /// The runs in each record. A line that has fewer repeats its last one.
    pub runs: u8,
}

impl Entry {
    #[inline]
    pub fn decode(bytes: &[u8; ENTRY_LEN]) -> Self {
        let word = |index: usize| u64::from_le_bytes(bytes.as_chunks().0[index]);
        let field =
            |index: usize| BitField { base: word(index + 1), width: bytes[WIDTHS_AT + index] };
        Self { offset: word(0), fields: [field(0), field(1), field(2)], runs: bytes[RUNS_AT] }
    }

    /// The entry's bytes between its offset and its checksum.
    pub fn middle(self) -> Vec<u8> {
        let bases = self.fields.into_iter().flat_map(|field| field.base.to_le_bytes());
        bases.chain(self.fields.map(|field| field.width)).chain([self.runs]).collect()
    }

    /// The bytes that the records of `lines` lines take.
    pub fn records_len(self, band_bits: u32, lines: usize) -> u64 {
        (self.record_bits(band_bits) * lines as u64).div_ceil(8)
    }

    #[inline]
    fn run_bits(self) -> u32 {
        let [distance, slope, ways] = self.fields;
        u32::from(distance.width) + u32::from(slope.width) + u32::from(ways.width)
    }

    #[inline]
    fn record_bits(self, band_bits: u32) -> u64 {
        // The first run stores no start.
        (u32::from(self.runs) * (band_bits + self.run_bits()) - band_bits).into()
    }

    /// Splits a run's bits into its three fields. The run must have at most [`NARROW`] bits.
    #[inline(always)]
    fn unpack(self, mut packed: u64) -> [u64; 3] {
        let mut next = |BitField { base, width }| {
            let offset = low_bits(packed, width.into());
            packed >>= width;
            base.wrapping_add(offset)
        };
        let [distance, slope, ways] = self.fields;
        [next(distance), next(slope), next(ways)]
    }

    /// The bit of the file at which a record starts. `line` counts from the block's first line. The
    /// entry must have passed its checksum.
    #[inline]
    pub fn record_bit(self, band_bits: u32, line: u32) -> u64 {
        self.offset * 8 + self.record_bits(band_bits) * u64::from(line)
    }
}

/// One line's runs within one band.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    pub file: &'a [u8],
    pub entry: Entry,
    /// The bits of a run's start. The band is 2^`band_bits` wide.
    pub band_bits: u32,
    /// The bit of the file at which the record starts.
    pub bit: u64,
}

impl Record<'_> {
    /// The answer at `offset` from the start of the band. If the ways are 0, the pair is
    /// unreachable and the distance means nothing.
    #[inline(always)]
    pub fn cell(&self, offset: u32) -> Cell {
        let (start, [distance, slope, ways]) =
            self.short_run(offset).unwrap_or_else(|| self.any_run(offset));
        let steps = offset.wrapping_sub(start);
        Cell { distance: distance.wrapping_add(slope.wrapping_mul(steps.into())), ways }
    }

    /// The start and the fields of the run that holds `offset`.
    #[inline(never)]
    fn any_run(self, offset: u32) -> (u32, [u64; 3]) {
        let run = self.find(offset);
        (self.start(run), self.fields(run))
    }

    /// A quicker [`Self::any_run`] for a record of up to [`SHORT_RUNS`] runs of at most [`NARROW`]
    /// bits. All records of the classic moves are that short. It has one bounds check, and no
    /// branch that depends on the pair. Returns `None` for a longer record, or near the end of the
    /// file.
    #[inline(always)]
    fn short_run(&self, offset: u32) -> Option<(u32, [u64; 3])> {
        let (runs, run_bits) = (u32::from(self.entry.runs), self.entry.run_bits());
        let near: &[u8; SHORT_BYTES] = self.file.get((self.bit / 8) as usize..)?.first_chunk()?;
        if runs > SHORT_RUNS || run_bits > NARROW {
            return None;
        }
        let first_bit = (self.bit % 8) as u32;
        // The remainder shows the compiler that the read stays within `near`.
        let read = |bit: u32| read_narrow(near, ((first_bit + bit) % SHORT_BITS).into());
        let (mut run, mut start) = (0, 0);
        for later in 1..SHORT_RUNS {
            let later_start = low_bits(read((later - 1) * self.band_bits), self.band_bits) as u32;
            let has_begun = (later < runs) & (later_start <= offset);
            run += u32::from(has_begun);
            start = std::hint::select_unpredictable(has_begun, later_start, start);
        }
        Some((start, self.entry.unpack(read((runs - 1) * self.band_bits + run * run_bits))))
    }

    /// Visits the runs that lie in `indexes`, cut to fit, for the band that starts at `band_start`.
    #[inline]
    pub fn for_each_run(&self, band_start: u32, indexes: &Range<u32>, mut visit: impl FnMut(Run)) {
        let runs = u32::from(self.entry.runs);
        let mut run =
            if indexes.start > band_start { self.find(indexes.start - band_start) } else { 0 };
        let (mut start, mut covered) = (band_start + self.start(run), indexes.start);
        while covered < indexes.end {
            let end = if run + 1 < runs { band_start + self.start(run + 1) } else { indexes.end };
            if end > covered {
                let [distance, slope, ways] = self.fields(run);
                let (first, slope) = match ways {
                    0 => (Cell::UNREACHABLE, 0),
                    _ => (Cell { distance, ways }, slope as i64),
                };
                let whole = Run::new(start..end, first, slope);
                visit(whole.over(covered..end.min(indexes.end)));
                covered = end;
            }
            (run, start) = (run + 1, end);
        }
    }

    /// The last run that starts at or before `offset`, by a branchless binary search of at most
    /// eight probes.
    #[inline]
    fn find(&self, offset: u32) -> u32 {
        let (mut run, mut candidates) = (0, u32::from(self.entry.runs));
        while candidates > 1 {
            let middle = run + candidates / 2;
            run = std::hint::select_unpredictable(self.start(middle) <= offset, middle, run);
            candidates -= candidates / 2;
        }
        run
    }

    /// Where a run starts, counted from the start of the band.
    #[inline]
    fn start(&self, run: u32) -> u32 {
        let bit = self.bit + u64::from(run.saturating_sub(1) * self.band_bits);
        let stored = low_bits(read_narrow(self.file, bit), self.band_bits) as u32;
        std::hint::select_unpredictable(run == 0, 0, stored)
    }

    /// A run's distance at its start, its slope and its ways.
    #[inline]
    fn fields(&self, run: u32) -> [u64; 3] {
        let Entry { fields, runs, .. } = self.entry;
        let run_bits = self.entry.run_bits();
        let mut bit = self.bit + u64::from((u32::from(runs) - 1) * self.band_bits + run * run_bits);
        if run_bits <= NARROW {
            return self.entry.unpack(read_narrow(self.file, bit));
        }
        fields.map(|BitField { base, width }| {
            let offset = bits::read(self.file, bit, width);
            bit += u64::from(width);
            base.wrapping_add(offset)
        })
    }
}
