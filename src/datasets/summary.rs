//! Writes a table's histogram, or the totals of its sources or targets, as rows.

use super::{Pair, rows_at_once};
use crate::answers::{Encoder, RowWriter};
use crate::cells::Cell;
use crate::error::{Error, Result, Setting};
use crate::formats::{Batch, Column, Field, Figure, Format};
use crate::output::Output;
use crate::support::choice::Choice;
use crate::support::pipeline::thread_pool;
use crate::support::progress::Progress;
use crate::table::{By, Centrality, Histogram, Table, Totals};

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
    /// Whether each node also gets its [`Centrality`].
    pub centrality: bool,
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
        } else if self.centrality && self.by.is_none() {
            let either = ["source", "target"].map(|side| Setting::to("by", side));
            return Err(Error::advised("centrality is a node's", "give {} or {}", either));
        }
        let mut encoder = Encoder::new(table, self.format, &[], self.verbatim)?;
        let pool = thread_pool(self.threads)?;
        let (histogram, nodes, totals);
        let (count, row): (usize, &(dyn Fn(usize) -> Row + Sync)) = if let Some(by) = self.by {
            let figures = [Figure::Reachable, Figure::DistanceSum, Figure::MaxDistance];
            let end = if by == By::Source { &["source"] } else { &["target"] };
            let further = (0..2).filter(|_| self.centrality).map(Column::Centrality);
            encoder
                .summarize(end, figures.map(Column::Figure).into_iter().chain(further).collect());
            nodes = if by == By::Source { table.sources()? } else { table.targets()? };
            let plain = |totals| (totals, Centrality::default());
            totals = pool.install(|| match self.centrality {
                true => table.centralities(by, progress),
                false => Ok(table.totals(by, progress)?.into_iter().map(plain).collect()),
            })?;
            (totals.len(), &|row| ((nodes.at(row as u32), 0), Cell::UNREACHABLE, totals[row]))
        } else {
            let columns = vec![Column::Field(Field::Distance), Column::Figure(Figure::Pairs)];
            encoder.summarize(&[], columns);
            histogram = pool.install(|| table.histogram(progress))?;
            (histogram.distances.len() + 1, &|row| histogram_row(&histogram, row))
        };
        let at_once = rows_at_once(&encoder);
        let encode = |first: usize| {
            let (pairs, cells, totals) = (first..count.min(first + at_once)).map(row).collect();
            encoder.rows(Batch { pairs, cells, totals, ..Batch::default() })
        };
        let writer = RowWriter::new(&encoder, &pool, output, u64::MAX)?;
        progress.start(count as u64);
        writer.write_all((0..count).step_by(at_once), encode, progress)?.commit()?;
        Ok(count as u64)
    }
}

/// What a [`Batch`] has for each row.
type Row = (Pair, Cell, (Totals, Centrality));

/// The unreachable pairs come last.
fn histogram_row(histogram: &Histogram, row: usize) -> Row {
    let (cell, reachable) = match histogram.distances.get(row) {
        Some(&distance) => (Cell { distance, ways: 1 }, histogram.pairs[row]),
        None => (Cell::UNREACHABLE, histogram.unreachable_pairs),
    };
    ((0, 0), cell, (Totals { reachable, ..Totals::default() }, Centrality::default()))
}
