//! The near pairs as columns in memory.

use super::Arrays;
use super::numbers::{Distances, Unreachable};
use crate::answers::near::{Near, NearRows};
use crate::error::Limit;
use crate::error::{Remedy, Result, Setting};
use crate::formats::{Batch, Element};
use crate::support::pipeline::thread_pool;
use crate::table::Wanted;

/// A row's four columns, and the names that a caller will give its nodes.
const ROW_BYTES: u64 = 4 + 4 + 8 + 8 + 2 * 8;

/// The rows of [`Arrays::near`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NearColumns {
    /// Each row's source.
    pub sources: Vec<u32>,
    /// Its target.
    pub targets: Vec<u32>,
    /// The bits of its distance.
    pub distances: Vec<u64>,
    /// Whether those are of an `i64` or an `f64`.
    pub element: Element,
    /// Its ways. It is empty unless they were asked for.
    pub ways: Vec<u64>,
}

impl Arrays<'_, '_> {
    /// The rows that an [`Export`](crate::Export) of the near pairs has, unless they would not fit.
    ///
    /// ```
    /// # let table = hideseek::Table::open("data/golden/runs.table")?;
    /// let arrays = hideseek::Arrays { table: &table, unreachable: None, threads: None, progress: &() };
    /// let rows = arrays.near(&hideseek::Near { nearest: Some(2), distance: None }, false)?;
    /// assert_eq!((&rows.sources[..2], &rows.targets[..2]), (&[0, 0][..], &[1, 2][..]));
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn near(&self, near: &Near, with_ways: bool) -> Result<NearColumns> {
        self.near_with_self(near, None, with_ways)
    }

    /// [`Self::near`], with the choice of [`Export::include_self`](crate::Export::include_self).
    pub fn near_with_self(
        &self,
        near: &Near,
        include_self: Option<bool>,
        with_ways: bool,
    ) -> Result<NearColumns> {
        let (table, pool) = (self.table, thread_pool(self.threads)?);
        with_ways.then(|| table.require_counts()).transpose()?;
        let unreachable = Unreachable::in_table(self.unreachable, table)?;
        let wanted = Wanted { ways: with_ways, ..Wanted::ALL };
        let rows = NearRows::new(table, near, include_self, wanted, &pool, self.progress)?;
        admit(rows.estimate as usize)?;
        let (mut sources, mut targets) = (Vec::new(), Vec::new());
        let (mut distances, mut ways) = (Vec::new(), Vec::new());
        let convert = |mut batch: Batch| {
            let numbers = Distances::new(table, unreachable);
            batch.cells.iter_mut().for_each(|cell| cell.distance = numbers.bits(*cell));
            numbers.require_exact().map(|()| batch)
        };
        rows.for_each(&convert, &mut |Batch { pairs, cells, .. }| {
            if sources.len() + pairs.len() > sources.capacity() {
                admit(sources.capacity())?;
            }
            sources.extend(pairs.iter().map(|pair| pair.0));
            targets.extend(pairs.iter().map(|pair| pair.1));
            distances.extend(cells.iter().map(|cell| cell.distance));
            if with_ways {
                ways.extend(cells.iter().map(|cell| cell.ways));
            }
            Ok(())
        })?;
        Ok(NearColumns { sources, targets, distances, element: unreachable.element(), ways })
    }
}

/// Refuses so many more rows if they would not fit.
fn admit(rows: usize) -> Result<()> {
    let need = (rows as u64).saturating_mul(ROW_BYTES);
    Limit::admit_memory("the near pairs", need, |_| {
        let sides = ["sources", "targets"].map(Setting::Named);
        Remedy::new("ask for nearer ones, or narrow them with {} and {}", sides)
    })
}
