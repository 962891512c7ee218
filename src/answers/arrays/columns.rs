//! The columns of some pairs, in memory.

use super::Arrays;
use super::numbers::Unreachable;
use crate::answers::columns::{Batch, Producer};
use crate::cells::Cell;
use crate::error::{Error, Result};
use crate::formats::{Column, Field};
use crate::table::Wanted;

impl Arrays<'_, '_> {
    /// The columns that a file of these pairs has: the source, the target, and then the `fields`.
    #[doc(hidden)]
    pub fn columns(&self, pairs: [&[u32]; 2], fields: &[Field]) -> Result<Vec<Column>> {
        self.produce(&Producer::new(self.table, fields)?, pairs)
    }

    /// The same without the source and the target.
    #[doc(hidden)]
    pub fn field_columns(&self, pairs: [&[u32]; 2], fields: &[Field]) -> Result<Vec<Column>> {
        self.produce(&Producer::new(self.table, fields)?.without_pair(), pairs)
    }

    pub(super) fn produce(&self, producer: &Producer, pairs: [&[u32]; 2]) -> Result<Vec<Column>> {
        let [sources, targets] = pairs;
        if sources.len() != targets.len() {
            return Err(Error::invalid("the columns differ in length"));
        }
        let unreachable = match producer.reads_cells() {
            true => {
                Unreachable::for_places(self.unreachable, self.table, producer.fewest_places())?
            }
            // No column will need it, and choosing it may read the whole graph.
            false => Unreachable::Float(f64::INFINITY),
        };
        let routes = match producer.route_nodes() {
            0 => Vec::new(),
            most_nodes => self.routes(pairs, most_nodes)?,
        };
        let second_costs = producer.has(Field::SecondCost);
        let task_len = Self::task_len(self.table, Wanted { second_costs, ..producer.wanted() });
        let mut pieces = vec![Vec::new(); sources.len().div_ceil(task_len)];
        self.each(pieces.iter_mut().enumerate(), |(task, piece)| {
            let rows = task * task_len..sources.len().min((task + 1) * task_len);
            let pairs = rows.clone().map(|row| (sources[row], targets[row])).collect();
            let mut batch = Batch { pairs, ..Batch::default() };
            let mut cells = Vec::with_capacity(rows.len());
            if producer.reads_cells() {
                let wanted = producer.wanted();
                self.table.for_each_batch(&batch.pairs, wanted, |_, found| cells.extend(found))?;
            } else {
                cells.resize(rows.len(), Cell::UNREACHABLE);
            }
            for (row, route) in routes.get(rows).unwrap_or_default().iter().enumerate() {
                batch.routes.items.extend(route);
                producer.end_route(&mut batch, row);
            }
            *piece = unreachable.fill_in(producer.columns(&batch, 0, &cells)?)?;
            Ok(())
        })?;
        drop(routes);
        let mut columns = unreachable.fill_in(producer.empty_columns()?)?;
        pieces.into_iter().for_each(|piece| Column::append_rows(&mut columns, piece));
        Ok(columns)
    }
}
