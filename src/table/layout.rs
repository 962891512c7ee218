//! What a layout is to the rest of a table. Everything else is written once, against this.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::columns::{ColumnScan, Wanted};
use super::file::TableFile;
use super::reader::Table;
use super::runs::RunScan;
use crate::cells::Cell;
use crate::error::Result;
use crate::graph::Nodes;
use crate::support::choice::Choice;

/// How many lookups of a batch wait for memory together.
pub(crate) const BATCH: usize = 128;

/// A way to store the answers. Damage that a checksum misses must not make it panic.
pub(crate) trait Layout: Sync {
    fn storage(&self) -> Storage;

    /// Whether answers are worked out as they are read, so that a scan takes far longer than a
    /// pass over the file.
    fn is_implicit(&self) -> bool {
        false
    }

    /// The number of entries in the directory of a part that holds answers, and the bytes of each.
    fn directory(&self, part: u32) -> (u64, usize);

    /// The bytes of a block, unless its entry makes no sense.
    fn block_len(&self, file: &TableFile, block: u64) -> Option<u64>;

    /// The answer for one pair. It fails if the pair is not stored.
    fn get(&self, table: &Table, n: u32, k: u32, wanted: Wanted) -> Result<Cell>;

    /// The same for up to [`BATCH`] pairs.
    fn get_batch(
        &self,
        table: &Table,
        pairs: &[(u32, u32)],
        wanted: Wanted,
        cells: &mut [Cell; BATCH],
    ) -> Result<()>;

    /// A reader of all pairs from the first side to the second, each of distinct nodes.
    fn scan<'a>(&'a self, table: &'a Table, sides: [&Nodes; 2]) -> Result<Scan<'a>>;
}

/// The two forms in which a layout can give its blocks. Sums take a run or a column in one step.
#[derive(Clone)]
pub(crate) enum Scan<'a> {
    Runs(RunScan<'a>),
    Columns(Arc<dyn ColumnScan + 'a>),
}

/// How a table stores its answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// Runs along N, for each K.
    Runs,
    /// Runs along K, for each N.
    TransposedRuns,
    /// A bit-packed cell for each pair, in format 1. Builds write tiles in its place.
    Cells,
    /// Bit-packed tiles of 64 near sources by 64 near targets.
    Tiles,
    /// Each node's routes to a few hubs, for a graph with small separators.
    Labels,
}

impl fmt::Display for Storage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Runs => "runs",
            Self::TransposedRuns => "transposed runs",
            Self::Cells => "cells",
            Self::Tiles => "tiles",
            Self::Labels => "labels",
        })
    }
}

/// How a build stores its answers. Every layout gives the same answers and the same routes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum LayoutChoice {
    /// Runs where they suit, labels where those are several times smaller than tiles, and else tiles.
    #[default]
    Auto,
    /// For every pair of a number line whose answers compress.
    Runs,
    /// For anything, with a lookup in constant time. They grow with the pairs.
    Tiles,
    /// For a graph with small separators, such as roads. They grow with the nodes.
    Labels,
}

impl Choice for LayoutChoice {
    const ALL: &[(&str, Self)] = &[
        ("auto", Self::Auto),
        ("runs", Self::Runs),
        ("tiles", Self::Tiles),
        ("labels", Self::Labels),
    ];
}
