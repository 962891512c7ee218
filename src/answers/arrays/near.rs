//! The near pairs as columns in memory.

use super::Arrays;
use super::numbers::Unreachable;
use crate::answers::columns::{Batch, Producer};
use crate::answers::near::{Near, NearRows};
use crate::error::Limit;
use crate::error::{Remedy, Result, Setting};
use crate::formats::{Column, Element, Field, Values};
use crate::support::pipeline::thread_pool;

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
        let fields: &[Field] =
            if with_ways { &[Field::Distance, Field::Ways] } else { &[Field::Distance] };
        let mut values = self.near_columns(near, None, fields)?.into_iter().map(|it| it.values);
        let (Some(Values::Nodes(sources)), Some(Values::Nodes(targets))) =
            (values.next(), values.next())
        else {
            unreachable!("the pair comes first")
        };
        let (distances, element) = match values.next() {
            Some(Values::Integers(integers)) => (bytemuck::cast_vec(integers), Element::I64),
            Some(Values::Floats(floats)) => (bytemuck::cast_vec(floats), Element::F64),
            _ => unreachable!("distances in memory are integers or floats"),
        };
        let ways = if let Some(Values::Counts(ways)) = values.next() { ways } else { Vec::new() };
        Ok(NearColumns { sources, targets, distances, element, ways })
    }

    /// The near pairs with any `fields`, as [`Self::columns`] gives them. `include_self` is as in
    /// [`Export`](crate::Export::include_self).
    #[doc(hidden)]
    pub fn near_columns(
        &self,
        near: &Near,
        include_self: Option<bool>,
        fields: &[Field],
    ) -> Result<Vec<Column>> {
        let producer = Producer::new(self.table, fields)?;
        if producer.route_nodes() == 0 {
            return self.collect_near(&producer, near, include_self);
        }
        // The pairs come first, so that routes which would not fit are refused before they are made.
        match &self.collect_near(&Producer::new(self.table, &[])?, near, include_self)?[..] {
            [
                Column { values: Values::Nodes(sources), .. },
                Column { values: Values::Nodes(targets), .. },
            ] => self.produce(&producer, [sources, targets]),
            _ => unreachable!("without fields there is only the pair"),
        }
    }

    /// The columns must need no routes.
    fn collect_near(
        &self,
        producer: &Producer,
        near: &Near,
        include_self: Option<bool>,
    ) -> Result<Vec<Column>> {
        let (table, pool) = (self.table, thread_pool(self.threads)?);
        let unreachable =
            Unreachable::for_places(self.unreachable, table, producer.fewest_places())?;
        let rows =
            NearRows::new(table, near, include_self, producer.wanted(), &pool, self.progress)?;
        admit(rows.estimate as usize)?;
        let produce = |batch: Batch| {
            unreachable
                .fill_in(table.while_unchanged(|| producer.columns(&batch, 0, &batch.cells))?)
        };
        let mut columns = unreachable.fill_in(producer.empty_columns()?)?;
        // A full column doubles, so the free memory is looked at whenever the rows have doubled.
        let mut admitted = 0;
        rows.for_each(&produce, &mut |more| {
            let len = Column::rows(&columns) + Column::rows(&more);
            if len > admitted {
                admit(admitted)?;
                admitted = len.max(2 * admitted);
            }
            Column::append_rows(&mut columns, more);
            Ok(())
        })?;
        Ok(columns)
    }
}

/// Fails unless the free memory holds `rows` more rows.
fn admit(rows: usize) -> Result<()> {
    let need = (rows as u64).saturating_mul(ROW_BYTES);
    Limit::admit_memory("the near pairs", need, |_| {
        let sides = ["sources", "targets"].map(Setting::Named);
        Remedy::new("ask for nearer ones, or narrow them with {} and {}", sides)
    })
}
