//! The ways to store a table's answers. Each layout has a module here, with two sides:
//!
//! - The side that reads implements [`Layout`]. Lookups, scans and sums are written once, against
//!   that trait.
//! - The side that builds implements [`LayoutBuild`], which the driver runs.
//!
//! `names.rs` has the names that users see. Outside this folder, only two places list the layouts:
//! `table/header/body.rs`, which finds one by its tag, and `driver/choice.rs`, which picks one.

pub(crate) mod labels;
pub(crate) mod landmarks;
mod names;
pub(crate) mod runs;
pub(crate) mod search;
pub(crate) mod tiles;

use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

pub(crate) use names::Tag;
pub use names::{LayoutChoice, Storage};

use super::Table;
use super::build::{LayoutBuild, Request};
use super::columns::{ColumnScan, Wanted};
use super::contents::Ways;
use super::file::TableFile;
use crate::cells::Cell;
use crate::error::Result;
use crate::graph::Nodes;
use crate::support::progress::Progress;
use runs::RunScan;

/// The most pairs in one call of [`Layout::get_batch`]. Their waits for memory overlap.
pub(crate) const BATCH: usize = 128;

/// The side of a layout that reads. A value of it is the layout's own fields of a header.
///
/// A layout for graphs also holds any second costs, and gives those in place of the distances for
/// [`Wanted::second_costs`]. Damage that a checksum misses must not make it panic.
pub(crate) trait Layout: Debug + Send + Sync + RefUnwindSafe {
    /// The layout's name in a header.
    fn tag(&self) -> Tag;

    /// The bytes of its fields in a header.
    fn fields(&self) -> Vec<u8>;

    /// The name that users see.
    fn storage(&self) -> Storage;

    /// How many arrays it adds to those that every table has.
    fn array_count(&self) -> usize {
        0
    }

    /// Its blocks, if it keeps answers in blocks and not only in arrays.
    fn blocks(&self) -> Option<&dyn BlockLayout> {
        None
    }

    /// Which parts of a folder hold its answers.
    fn spread(&self) -> Spread {
        Spread::FirstPart
    }

    /// Whether it computes each answer as that is read. A scan of all pairs then takes far longer
    /// than a pass over the file, and a single pair of a scan nearly as long as its lookup.
    fn computes_answers(&self) -> bool {
        false
    }

    /// Whether a lookup of these fields takes a search from both ends.
    fn searches_for(&self, _wanted: Wanted) -> bool {
        false
    }

    /// About the nanoseconds that its scan takes to compute a distance, where the rectangle's smaller
    /// side has `lanes` nodes. A window searches the graph instead where that is quicker.
    fn nanos_per_pair(&self, _table: &Table, _lanes: usize) -> f64 {
        0.0
    }

    /// What its scan of all distances from the first side to the second would cost.
    fn scan_cost(&self, table: &Table, sides: [&Nodes; 2]) -> ScanCost;

    /// The answer for one pair. It fails if the pair is not stored.
    fn get(&self, table: &Table, n: u32, k: u32, wanted: Wanted) -> Result<Cell>;

    /// The answers for up to [`BATCH`] pairs. It fails if one of them is not stored.
    fn get_batch(
        &self,
        table: &Table,
        pairs: &[(u32, u32)],
        wanted: Wanted,
        cells: &mut [Cell; BATCH],
    ) -> Result<()>;

    /// A reader of all pairs from the first side to the second. No side repeats a node.
    fn scan<'a>(&'a self, table: &'a Table, sides: [&Nodes; 2]) -> Result<Scan<'a>>;

    /// The side that builds, for the wanted parts of the folder whose `plan` has this layout.
    fn resume(
        &self,
        plan: &Table,
        request: &mut Request,
        progress: &dyn Progress,
    ) -> Result<Box<dyn LayoutBuild>>;
}

/// What a layout with blocks says of them. `directory.rs` has what all blocks share.
pub(crate) trait BlockLayout {
    /// The number of blocks in a part that holds answers.
    fn count_in(&self, part: u32) -> u64;

    /// The bytes of each block's entry in the directory.
    fn entry_len(&self) -> usize;

    /// The bytes of a block, or `None` if its entry makes no sense.
    fn block_len(&self, file: &TableFile, block: u64) -> Option<u64>;

    /// Whether the blocks run to gigabytes. Plain writes are then quicker than a memory map, which
    /// would fault in and clear each page first.
    fn are_bulky(&self) -> bool;
}

/// Which parts of a folder hold a layout's answers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spread {
    /// Part 0 holds all answers. A build may change the layout's fields after it has written the
    /// plan, so a reader takes them from the header of part 0.
    FirstPart,
    /// The answers form this many shares, which are dealt out to the parts in turn. The plan fixes
    /// the layout's fields for all parts.
    Dealt { shares: u32 },
}

/// What a layout may need of the rest of a header, to make sense of its own fields.
#[derive(Clone, Copy)]
pub(crate) struct Dimensions {
    pub max: u32,
    pub search_ceiling: u32,
    /// The numbers of stored sources and targets.
    pub sides: [u32; 2],
    pub parts: u32,
    pub ways: Ways,
    pub has_second_costs: bool,
    pub is_graph: bool,
}

/// What a scan of some rectangle costs. Jobs choose between scans, lookups and searches by it.
#[derive(Clone, Copy)]
pub(crate) struct ScanCost {
    /// Whether the scan is quicker than a lookup for each pair. A scan pays for each block that it
    /// opens, however few of the block's pairs are wanted.
    pub beats_lookups: bool,
    /// How many pairs the scan gives while a search reaches one node.
    pub pairs_per_step: f64,
    /// How many pairs it gives in that time to a reader that can drop a whole run at once.
    pub pairs_per_step_by_runs: f64,
    /// Whether it passes over whole groups of pairs that lie beyond the wanted distances.
    pub skips_far_pairs: bool,
}

impl ScanCost {
    /// The cost of a scan that gives columns. A column takes about as long with one lane as with many.
    fn of_columns([sources, targets]: [&Nodes; 2], beats_lookups: bool) -> Self {
        let pairs_per_step = sources.len().min(targets.len()).clamp(2, 16) as f64;
        Self::even(pairs_per_step, beats_lookups)
    }

    /// The cost of a scan that takes as long for any pair, however its pairs are read.
    pub(super) fn even(pairs_per_step: f64, beats_lookups: bool) -> Self {
        let skips_far_pairs = false;
        Self {
            beats_lookups,
            pairs_per_step,
            pairs_per_step_by_runs: pairs_per_step,
            skips_far_pairs,
        }
    }
}

/// The two forms in which a layout can give a rectangle of pairs. Sums take a whole run, or a
/// column of up to 64 pairs, in one step.
#[derive(Clone)]
pub(crate) enum Scan<'a> {
    Runs(RunScan<'a>),
    Columns(Arc<dyn ColumnScan + 'a>),
}
