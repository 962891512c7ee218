//! Sums weights over what each node reaches, and holds no pairs.
//!
//! An *origin* is a node that gets a row: a source, or with [`By::Target`] a target. The nodes of
//! the other side are its *destinations*. There are three methods, and `choice.rs` takes the
//! cheapest.
//!
//! | Method | Suits |
//! |---|---|
//! | A bounded search from each origin | A very short distance, or scattered origins |
//! | A bounded search from near origins side by side, in lanes | Many origins on roads |
//! | A scan of the table | Long distances, no limit, or few destinations |
//!
//! A sum of floats depends on the order of its terms. So each method adds in an order that the
//! question alone decides, and the choice of method looks at neither the threads nor the clock.

mod choice;
mod decay;
mod lanes;
mod question;
mod read;
mod scan;
mod search;
mod sums;
mod weights;

use std::ops::{Bound, Range};

pub use choice::AggregateMethod;
pub use decay::Decay;
pub use weights::Weights;

use self::choice::Method;
use self::question::Question;
use self::sums::Sums;
use super::write_columns;
use crate::error::{Error, Result, quoted};
use crate::formats::{Column, Format, Schema, Values};
use crate::graph::{Decimal, Nodes};
use crate::output::Output;
use crate::support::choice::Choice;
use crate::support::progress::Progress;
use crate::support::workers::Workers;
use crate::table::{By, Table};

/// An aggregate over at most this many pairs is over sooner than threads would start.
const FEW_PAIRS: u64 = 1 << 18;

/// For each selected source, the sum over the selected targets in range of their weights times a
/// decay. A node counts for itself, and a target that was selected twice counts once.
///
/// ```
/// use std::ops::Bound::{Included, Unbounded};
///
/// use hideseek::{Aggregate, Decay, NodeSet, Output, Table, Weights};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("jobs.csv");
/// # let table = Table::open("data/golden/runs.table")?;
/// let jobs = Weights::new(&table, &[5, 6, 17], [("jobs", [10.0, 4.0, 99.0])])?;
/// let aggregate = Aggregate {
///     weights: Some(&jobs),
///     distance: (Unbounded, Included("2".parse()?)),
///     decay: Decay::Linear,
///     ..Aggregate::default()
/// };
/// let five = table.select(&NodeSet::of([5]), &NodeSet::All)?;
/// aggregate.run(&five, Output::create(&path)?, &())?;
/// assert_eq!(std::fs::read_to_string(&path)?, "source,jobs\n5,12.0\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Aggregate<'a> {
    /// What to sum. With `None` every node weighs 1, and the one column of sums is `count`.
    pub weights: Option<&'a Weights>,
    /// The two ends of the distances that count, in the unit of the costs.
    pub distance: (Bound<Decimal>, Bound<Decimal>),
    /// How a weight falls with its distance.
    pub decay: Decay,
    /// The side that gets a row for each node. The weights are those of the other side.
    pub by: By,
    /// CSV, TSV, JSON Lines or Parquet.
    pub format: Format,
    /// Whether to leave a name as it is in CSV and TSV where a spreadsheet would run it.
    pub verbatim: bool,
    /// The number of threads, or `None` for one on each core. The sums do not depend on it.
    pub threads: Option<usize>,
    /// Lets a test force a method. One that cannot serve the question gives way to a plain search.
    #[doc(hidden)]
    pub method: Option<AggregateMethod>,
}

impl Default for Aggregate<'_> {
    fn default() -> Self {
        Self {
            weights: None,
            distance: (Bound::Unbounded, Bound::Unbounded),
            decay: Decay::Flat,
            by: By::Source,
            format: Format::default(),
            verbatim: false,
            threads: None,
            method: None,
        }
    }
}

impl Aggregate<'_> {
    /// Writes the rows, and commits `output`. Returns how many there are.
    pub fn run(&self, table: &Table, output: Output, progress: &dyn Progress) -> Result<u64> {
        self.format.require_named_columns("aggregates")?;
        let workers = self.workers(table)?;
        let (nodes, sums) = table.while_unchanged(|| self.sums(table, &workers, progress))?;
        let columns = |rows| self.columns_at(&nodes, &sums, rows);
        let schema = Schema::new(table, self.format, columns(0..0), self.verbatim);
        write_columns(&schema, nodes.len(), |it| Ok(columns(it)), &workers, output, progress)?;
        Ok(nodes.len() as u64)
    }

    /// The same rows in memory.
    #[doc(hidden)]
    pub fn columns(&self, table: &Table, progress: &dyn Progress) -> Result<Vec<Column>> {
        let workers = self.workers(table)?;
        let (nodes, sums) = table.while_unchanged(|| self.sums(table, &workers, progress))?;
        Ok(self.columns_at(&nodes, &sums, 0..nodes.len()))
    }

    /// Whether an aggregate of `table` starts threads. A small one runs on the calling thread.
    #[doc(hidden)]
    pub fn is_parallel(table: &Table) -> Result<bool> {
        let pairs = || Ok(table.sources()?.len() as u64 * table.targets()?.len() as u64);
        Ok(table.while_unchanged(pairs)? > FEW_PAIRS)
    }

    fn workers(&self, table: &Table) -> Result<Workers> {
        Workers::new(self.threads, !Self::is_parallel(table)?)
    }

    /// The origins as they were listed, with any repeats, and their sums.
    fn sums(
        &self,
        table: &Table,
        workers: &Workers,
        progress: &dyn Progress,
    ) -> Result<(Nodes, Sums)> {
        let side = self.by.name();
        if self.names().any(|name| name == side) {
            let cause = format!("the nodes' column is called `{side}`; rename those weights");
            return Err(Error::invalid(cause));
        }
        let question = Question::new(self, table)?;
        let mut sums = Sums::zero(self.names().count(), question.origins.len());
        if !question.destinations.is_empty() && !question.distances.is_empty() {
            match question.choose(self.method, progress)? {
                Method::Scan => question.scan(&mut sums, workers, progress),
                Method::Search(plan) => question.search(&plan, &mut sums, workers, progress),
            }?;
        }
        for (name, column) in self.names().zip(&mut sums.0) {
            column.iter_mut().for_each(|sum| *sum /= question.factors.divisor());
            if !column.iter().all(|sum| sum.is_finite()) {
                let name = quoted(name.as_bytes());
                return Err(Error::invalid(format!("a sum of {name} is too large for a float")));
            }
        }
        let listed = if self.by == By::Source { table.sources()? } else { table.targets()? };
        if *listed != question.origins {
            sums = sums.at(&listed.ranks_among(&question.origins));
        }
        Ok((listed.clone(), sums))
    }

    /// The names of the columns of sums.
    fn names(&self) -> impl Iterator<Item = &str> {
        let named = self.weights.into_iter().flat_map(Weights::names);
        named.chain(self.weights.is_none().then_some("count"))
    }

    fn columns_at(&self, nodes: &Nodes, sums: &Sums, rows: Range<usize>) -> Vec<Column> {
        let are_counts = self.weights.is_none() && self.decay == Decay::Flat;
        let values = |sums: &[f64]| match are_counts {
            true => Values::Counts(sums.iter().map(|&sum| sum as u64).collect()),
            false => Values::Floats(sums.to_vec()),
        };
        let nodes = rows.clone().map(|row| nodes.at(row as u32)).collect();
        let mut columns = vec![Column::new(self.by.name(), Values::Nodes(nodes))];
        for (name, sums) in self.names().zip(&sums.0) {
            columns.push(Column::new(name.to_owned(), values(&sums[rows.clone()])));
        }
        columns
    }
}
