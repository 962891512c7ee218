//! Reads the pairs that a sample must leave out.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::mirror::Mirror;
use super::{Pair, Sample};
use crate::answers::{Finder, Queries, Reading};
use crate::error::Limit;
use crate::error::{Error, Remedy, Result, Setting};
use crate::rows::{DialectOptions, Input, RowOptions};
use crate::support::progress::Progress;
use crate::table::{Table, Window};

/// Pairs that a [`Sample`] must not draw. On a graph, (N, K) stands for (K, N) too. On the number
/// line it does so where every move can be undone at the same cost.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Exclusion {
    /// The rows of a file, which is read as a [`Lookup`](crate::Lookup) reads queries.
    File {
        /// Where it is.
        path: PathBuf,
        /// The columns of N and K; `None` to recognise them.
        columns: Option<[String; 2]>,
        /// Whether the first row is a header; `None` to recognise one.
        header: Option<bool>,
    },
    /// Positions, or the indexes of nodes.
    Pairs(Vec<(u32, u32)>),
}

impl Exclusion {
    /// Whether a pair for which the table gives `error` is simply not there to be drawn. A name
    /// that the graph lacks is refused instead: it may be misspelled, and then its pair would leak.
    #[doc(hidden)]
    pub fn passes_over(error: &Error) -> bool {
        matches!(error, Error::BeyondTable { .. } | Error::NotStored { .. })
    }

    pub(super) fn path(&self) -> Option<&Path> {
        if let Self::File { path, .. } = self { Some(path) } else { None }
    }

    fn read(
        &self,
        table: &Table,
        dialect: DialectOptions,
        pairs: &mut Vec<Pair>,
        progress: &dyn Progress,
    ) -> Result<()> {
        let (path, columns, header) = match self.clone() {
            Self::File { path, columns, header } => (path, columns, header),
            Self::Pairs(given) => {
                pairs.extend(given);
                return Ok(());
            }
        };
        let wanted = RowOptions { columns, header, dialect, ..RowOptions::default() };
        let (dialect, chunks) = Finder::new(table).open(Input::open(path)?, &wanted)?;
        let (reading, mut rows) = (Reading { takes_any_pair: true, ..Reading::default() }, 0);
        for chunk in chunks {
            let room = pairs.capacity();
            let queries = Queries::read(table, reading, &dialect, &chunk?)?;
            for (batch, bad_row) in queries.stretches {
                pairs.extend(batch.pairs);
                bad_row.map_or(Ok(()), Err)?;
            }
            rows += queries.outcome.map(|()| queries.rows)?;
            if pairs.capacity() > room {
                let need = pairs.capacity() as u64 * BYTES_PER_PAIR;
                Limit::of_memory().admit("the excluded pairs", need, |_| {
                    Remedy::new("give {} fewer", [Setting::Named("exclude")])
                })?;
            }
            progress.step(0)?;
        }
        dialect.check_count(rows)
    }
}

/// The memory for an excluded pair and its reverse: once as they are read, and again with their
/// distances.
const BYTES_PER_PAIR: u64 = 48;

/// What a draw throws away: the excluded pairs, and mirror images.
#[derive(Clone)]
pub(super) struct Excluded<'a> {
    window: Window<'a>,
    within: RangeInclusive<u64>,
    /// The excluded pairs that could otherwise be drawn, sorted.
    pairs: Vec<Pair>,
    /// Their distances, in any order.
    pub distances: Vec<u64>,
    pub mirror: Option<Mirror<'a>>,
}

impl<'a> Excluded<'a> {
    pub fn read(
        Sample { exclude, dialect, seed, .. }: &Sample,
        window: &Window<'a>,
        within: &RangeInclusive<u64>,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let mut pairs = Vec::new();
        exclude.iter().try_for_each(|it| it.read(window.table, *dialect, &mut pairs, progress))?;
        let mut excluded = Self {
            window: window.clone(),
            within: within.clone(),
            pairs: Vec::new(),
            distances: Vec::new(),
            mirror: Mirror::of(window, *seed)?,
        };
        excluded.add(pairs).map(|()| excluded)
    }

    /// Excludes `pairs` too, and their reverses where a pair stands for its reverse.
    pub fn add(&mut self, mut pairs: Vec<Pair>) -> Result<()> {
        let Window { table, sources, targets, wanted, .. } = &self.window;
        if table.is_graph() || table.is_symmetric() {
            let given = pairs.len();
            pairs.extend_from_within(..);
            pairs[given..].iter_mut().for_each(|pair| *pair = (pair.1, pair.0));
        }
        let (sources, targets) = (sources.sorted(), targets.sorted());
        pairs.retain(|&(n, k)| sources.contains(n) && targets.contains(k) && self.stays((n, k)));
        pairs.par_sort_unstable();
        pairs.dedup();
        table.for_each_batch(&pairs, *wanted, |pairs, cells| {
            for (&pair, cell) in pairs.iter().zip(cells) {
                if cell.is_reachable() && self.within.contains(&cell.distance) {
                    self.pairs.push(pair);
                    self.distances.push(cell.distance);
                }
            }
        })?;
        self.pairs.par_sort_unstable();
        Ok(())
    }

    pub fn len(&self) -> u64 {
        self.pairs.len() as u64
    }

    /// Whether `pair` is among those that could be drawn both ways round.
    pub fn is_in_square(&self, pair: Pair) -> bool {
        self.mirror.as_ref().is_some_and(|mirror| mirror.has(pair))
    }

    fn stays(&self, pair: Pair) -> bool {
        let is_image = self.mirror.as_ref().is_some_and(|mirror| mirror.is_image(pair));
        !is_image && self.pairs.binary_search(&pair).is_err()
    }

    /// The first `count` of `drawn` that are not thrown away. If `drawn` is a uniform draw in
    /// random order, the result is a uniform draw from the pairs that are left.
    pub fn sift(&self, drawn: &[Pair], count: u64) -> impl Iterator<Item = Pair> {
        drawn.iter().copied().filter(|&pair| self.stays(pair)).take(count as usize)
    }

    /// Fails if fewer than `wanted` pairs are `left`.
    pub fn require(&self, wanted: u64, left: u64) -> Result<()> {
        if wanted <= left {
            return Ok(());
        }
        let which = match self.len() {
            0 => "are reachable and pass the filters".to_owned(),
            len => format!("are reachable and pass the filters, once {len} are excluded"),
        };
        Err(Error::TooFewPairs { wanted, found: left, which })
    }
}
