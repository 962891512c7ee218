//! Writes a table's histogram, or the totals of its sources or targets, as rows.

use super::rows_at_once;
use crate::answers::{Encoder, RowWriter};
use crate::formats::{Batch, Column, Figure};
use crate::support::pipeline::thread_pool;
use crate::{
    By, Cell, Choice, Error, Field, Format, Output, Progress, Result, Setting, Table, Totals,
};

/// The rows of [`Table::histogram`] or [`Table::totals`], by name and in the unit of the costs.
///
/// ```
/// use hideseek::{By, NodeSet, Output, Summary, Table};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("totals.csv");
/// # let table = Table::open("data/golden/runs.table")?;
/// let few = table.select(&NodeSet::of([5]), &NodeSet::Range(16..=17))?;
/// Summary { by: Some(By::Source), ..Summary::default() }.run(&few, Output::create(&path)?, &())?;
/// let rows = std::fs::read_to_string(&path)?;
/// assert_eq!(rows, "source,reachable,distance_sum,max_distance\n5,2,7,4\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Summary {
    /// The side that gets a row for each node, or `None` for a row for each distance.
    pub by: Option<By>,
    /// CSV, TSV, JSON Lines or Parquet.
    pub format: Format,
    /// Whether to leave a name as it is in CSV and TSV where a spreadsheet would run it.
    pub verbatim: bool,
    /// The number of threads, or `None` for one on each core.
    pub threads: Option<usize>,
}

impl Summary {
    /// Writes the rows, and commits `output`. Returns how many there are.
    pub fn run(&self, table: &Table, output: Output, progress: &dyn Progress) -> Result<u64> {
        if matches!(self.format, Format::Judge | Format::Npy) {
            let cause = format!("statistics cannot be written as {}", self.format.name());
            let advice = "choose csv, tsv, jsonl or parquet with {}";
            return Err(Error::advised(cause, advice, [Setting::Named("format")]));
        }
        let mut encoder = Encoder::new(table, self.format, &[], self.verbatim)?;
        let pool = thread_pool(self.threads)?;
        let mut rows: Box<dyn Iterator<Item = (u32, Cell, Totals)>> = match self.by {
            None => {
                encoder.summarize(
                    &[],
                    vec![Column::Field(Field::Distance), Column::Figure(Figure::Pairs)],
                );
                let histogram = pool.install(|| table.histogram(progress))?;
                let cells =
                    histogram.distances.into_iter().map(|distance| Cell { distance, ways: 1 });
                let rows = cells
                    .zip(histogram.pairs)
                    .chain([(Cell::UNREACHABLE, histogram.unreachable_pairs)]);
                Box::new(
                    rows.map(|(cell, reachable)| {
                        (0, cell, Totals { reachable, ..Totals::default() })
                    }),
                )
            }
            Some(by) => {
                let (end, nodes) = match by {
                    By::Source => (&["source"], table.sources()?),
                    By::Target => (&["target"], table.targets()?),
                };
                let figures = [Figure::Reachable, Figure::DistanceSum, Figure::MaxDistance];
                encoder.summarize(end, figures.map(Column::Figure).into());
                let totals = pool.install(|| table.totals(by, progress))?;
                Box::new(nodes.iter().zip(totals).map(|(node, it)| (node, Cell::UNREACHABLE, it)))
            }
        };
        let (mut writer, mut count) = (RowWriter::new(&encoder, &pool, output, u64::MAX)?, 0);
        loop {
            let some = rows.by_ref().take(rows_at_once(&encoder));
            let (pairs, cells, totals): (Vec<_>, _, _) =
                some.map(|(node, cell, it)| ((node, node), cell, it)).collect();
            if pairs.is_empty() {
                return writer.into_output()?.commit().map(|()| count);
            }
            count += pairs.len() as u64;
            writer.write(
                encoder.rows(Batch { pairs, cells, totals, ..Batch::default() })?,
                progress,
            )?;
            progress.step(0)?;
        }
    }
}
