//! Writes a table's histogram, or the totals of its sources or targets, as rows.

use std::ops::Range;

use crate::answers::{Unreachable, distance_scale, write_columns};
use crate::error::{Error, Result, Setting};
use crate::formats::{Column, Format, Scale, Schema, Values};
use crate::graph::Nodes;
use crate::output::Output;
use crate::support::choice::Choice;
use crate::support::pipeline::on_threads;
use crate::support::progress::Progress;
use crate::support::workers::Workers;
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
        self.format.require_named_columns("statistics")?;
        let workers = Workers::new(self.threads, false)?;
        let figures = workers.install(|| self.figures(table, distance_scale(table)?, progress))?;
        let schema = Schema::new(table, self.format, figures.columns(0..0), self.verbatim);
        write_columns(
            &schema,
            figures.len(),
            |it| Ok(figures.columns(it)),
            &workers,
            output,
            progress,
        )?;
        Ok(figures.len() as u64)
    }

    /// The same rows in memory. Where [`Arrays`](crate::Arrays) would give integers, every pair has
    /// a route: no distance is then missing, and a histogram has no row for unreachable pairs.
    #[doc(hidden)]
    pub fn columns(&self, table: &Table, progress: &dyn Progress) -> Result<Vec<Column>> {
        on_threads(self.threads, || {
            let may_be_missing =
                matches!(Unreachable::in_table(None, table)?, Unreachable::Float(_));
            let distances = Scale { may_be_missing, ..distance_scale(table)? };
            let figures = self.figures(table, distances, progress)?;
            Ok(figures.columns(0..figures.len()))
        })
    }

    fn figures<'a>(
        &self,
        table: &'a Table,
        distances: Scale,
        progress: &dyn Progress,
    ) -> Result<Figures<'a>> {
        let Some(by) = self.by else {
            if self.centrality {
                let either = ["source", "target"].map(|side| Setting::to("by", side));
                return Err(Error::advised(
                    "centrality needs a row for each node",
                    "give {} or {}",
                    either,
                ));
            }
            let mut histogram = table.histogram(progress)?;
            if distances.may_be_missing {
                histogram.distances.push(Values::MISSING);
                histogram.pairs.push(histogram.unreachable_pairs);
            }
            return Ok(Figures::ByDistance(histogram, distances));
        };
        let nodes = table
            .while_unchanged(|| if by == By::Source { table.sources() } else { table.targets() })?;
        let (totals, centralities) = if self.centrality {
            let (totals, centralities) = table.centralities(by, progress)?.into_iter().unzip();
            (totals, Some(centralities))
        } else {
            (table.totals(by, progress)?, None)
        };
        let distances = Scale { largest: None, ..distances };
        Ok(Figures::ByNode { by, nodes, totals, centralities, distances })
    }
}

/// The numbers of a summary, from which any range of its rows can be made.
enum Figures<'a> {
    /// The unreachable pairs may come last, at a missing distance.
    ByDistance(Histogram, Scale),
    ByNode {
        by: By,
        nodes: &'a Nodes,
        totals: Vec<Totals>,
        centralities: Option<Vec<Centrality>>,
        distances: Scale,
    },
}

impl Figures<'_> {
    fn len(&self) -> usize {
        match self {
            Self::ByDistance(histogram, _) => histogram.distances.len(),
            Self::ByNode { totals, .. } => totals.len(),
        }
    }

    fn columns(&self, rows: Range<usize>) -> Vec<Column> {
        match self {
            Self::ByDistance(Histogram { distances, pairs, .. }, scale) => vec![
                Column::new("distance", Values::Decimals(distances[rows.clone()].to_vec(), *scale)),
                Column::new("pairs", Values::Decimals(pairs[rows].to_vec(), Scale::WHOLE)),
            ],
            Self::ByNode { by, nodes, totals, centralities, distances } => {
                let nodes = rows.clone().map(|row| nodes.at(row as u32)).collect();
                let mut columns = vec![Column::new(by.name(), Values::Nodes(nodes))];
                columns.extend(total_columns(&totals[rows.clone()], *distances));
                columns.extend(
                    centralities.iter().flat_map(|it| centrality_columns(&it[rows.clone()])),
                );
                columns
            }
        }
    }
}

fn total_columns(totals: &[Totals], distances: Scale) -> [Column; 3] {
    let reachable = totals.iter().map(|it| it.reachable).collect();
    let sums = totals.iter().map(|it| Some(it.sum)).collect();
    let largest = totals.iter().map(|it| if it.reachable > 0 { it.max } else { Values::MISSING });
    let sum_scale = Scale { may_be_missing: false, ..distances };
    [
        Column::new("reachable", Values::Decimals(reachable, Scale::WHOLE)),
        Column::new("distance_sum", Values::LongDecimals(sums, sum_scale)),
        Column::new("max_distance", Values::Decimals(largest.collect(), distances)),
    ]
}

fn centrality_columns(nodes: &[Centrality]) -> [Column; 2] {
    [
        Column::new("closeness", Values::Floats(nodes.iter().map(|it| it.closeness).collect())),
        Column::new("harmonic", Values::Floats(nodes.iter().map(|it| it.harmonic).collect())),
    ]
}
