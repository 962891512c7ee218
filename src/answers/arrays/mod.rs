//! Answers in memory: columns of pairs, and matrices.

mod columns;
mod matrix;
mod near;
mod numbers;
mod routes;

use std::iter::{repeat_with, zip};

use rayon::prelude::*;

pub use matrix::MatrixPlan;
pub use near::NearColumns;
use numbers::Distances;
pub use numbers::Unreachable;

use crate::error::Limit;
use crate::error::{Error, Remedy, Result};
use crate::formats::Element;
use crate::graph::{Name, NameKind};
use crate::support::pipeline::on_threads;
use crate::support::progress::Progress;
use crate::table::{Table, Wanted};

/// The pairs that are put side by side for one call of the table.
pub(super) const PAIRS_AT_ONCE: usize = 1 << 10;

/// Fills arrays that the caller owns, with the values that an `.npy` file would hold.
///
/// ```
/// # let table = hideseek::Table::open("data/golden/runs.table")?;
/// let arrays = hideseek::Arrays { table: &table, unreachable: None, threads: None, progress: &() };
/// let (mut distances, mut ways) = ([0; 2], [0; 2]);
/// arrays.look_up([&[5, 1], &[17, 2]], &mut distances, &mut ways)?;
/// assert_eq!((distances, ways), ([4, 1], [2, 2]));
/// # Ok::<(), hideseek::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Arrays<'a, 'p> {
    /// The table that answers.
    pub table: &'a Table,
    /// The distance of a pair without a route, or `None` for infinity.
    pub unreachable: Option<Unreachable>,
    /// The number of threads, or `None` for one on each core.
    pub threads: Option<usize>,
    /// Watches each call.
    pub progress: &'p dyn Progress,
}

impl Arrays<'_, '_> {
    /// How many names one task finds, or how many stored pairs it looks up.
    const TASK: usize = 1 << 15;
    /// How many pairs one task looks up, where each takes a search.
    const TASK_OF_SEARCHES: usize = 64;

    /// How many pairs one task looks up. A call with no more pairs runs on the calling thread.
    fn task_len(table: &Table, wanted: Wanted) -> usize {
        if table.searches_for(wanted) { Self::TASK_OF_SEARCHES } else { Self::TASK }
    }

    /// Whether a lookup of this many pairs may start threads.
    #[doc(hidden)]
    pub fn is_parallel(table: &Table, pairs: usize) -> bool {
        pairs
            > Self::task_len(table, Wanted { second_costs: table.has_second_cost(), ..Wanted::ALL })
    }

    /// Refuses a lookup whose four columns would not fit in memory.
    #[doc(hidden)]
    pub fn admit(pairs: u64) -> Result<()> {
        let remedy = |_| Remedy::new("look up fewer pairs at a time", []);
        let need = pairs.saturating_mul(4 + 4 + 8 + 8);
        Limit::admit_memory("the lookup", need, remedy)
    }

    /// Sets `nodes[i]` to the node called `name(i)`, which must be a stored source, or a stored
    /// target if `as_target`. The first name that is none gives [`Error::AtElement`].
    #[doc(hidden)]
    pub fn find<'n>(
        &self,
        name: impl Fn(usize) -> Name<'n> + Sync,
        as_target: bool,
        nodes: &mut [u32],
    ) -> Result<()> {
        let (table, names) = (self.table, self.table.names());
        let is_full = table.stored_lens()[usize::from(as_target)] == table.nodes();
        let refusal = |index, node: Option<u32>| {
            let cause = match node {
                None => table.unknown(&name(index)),
                Some(node) => table.not_stored(as_target.into(), node),
            };
            Error::AtElement { index, cause: Box::new(cause) }
        };
        self.each(nodes.chunks_mut(Self::TASK).enumerate(), |(task, nodes)| {
            // Positions, and ids without gaps, need only a subtraction.
            let mut subtract = |(index, place): (usize, &mut u32)| match name(index) {
                Name::Integer(name) => {
                    let node = name.wrapping_sub(names.first) as u64;
                    *place = node as u32;
                    node < names.len.into()
                }
                Name::Text(_) => false,
            };
            if is_full
                && names.kind == NameKind::Counted
                && (task * Self::TASK..).zip(&mut *nodes).all(&mut subtract)
            {
                return Ok(());
            }
            for (index, place) in (task * Self::TASK..).zip(nodes) {
                *place = match names.find(&name(index))? {
                    Some(node) if is_full || table.is_stored(node, as_target)? => node,
                    Some(node)
                        if table.answers_swapped_pairs()
                            && table.is_stored(node, !as_target)? =>
                    {
                        node
                    }
                    node => return Err(refusal(index, node)),
                };
            }
            Ok(())
        })
    }

    /// Answers the pairs that two columns of nodes make. Each distance is the bits of an `i64` or
    /// an `f64`, and the result says which.
    ///
    /// `distances` and `ways` are as long as the columns of nodes, or empty for a field that is not
    /// wanted. Asking for the ways of a table that has none is an error.
    pub fn look_up(
        &self,
        [sources, targets]: [&[u32]; 2],
        distances: &mut [u64],
        ways: &mut [u64],
    ) -> Result<Element> {
        let fits = |column: &[u64]| column.is_empty() || column.len() == sources.len();
        if targets.len() != sources.len() || !fits(distances) || !fits(ways) {
            return Err(Error::invalid("the columns differ in length"));
        }
        let (table, wanted) = (self.table, Wanted { ways: !ways.is_empty(), ..Wanted::ALL });
        if wanted.ways {
            table.require_counts()?;
        }
        let unreachable = Unreachable::in_table(self.unreachable, table)?;
        let task_len = Self::task_len(table, wanted);
        let asked = sources.chunks(task_len).zip(targets.chunks(task_len));
        let answers = task_columns(distances, task_len).zip(task_columns(ways, task_len));
        self.each(asked.zip(answers), |((sources, targets), (distances, ways))| {
            let numbers = Distances::new(table.decimals(), unreachable);
            let (mut distances, mut ways) = (distances.iter_mut(), ways.iter_mut());
            let mut pairs = Vec::new();
            for (n, k) in sources.chunks(PAIRS_AT_ONCE).zip(targets.chunks(PAIRS_AT_ONCE)) {
                pairs.clear();
                pairs.extend(n.iter().copied().zip(k.iter().copied()));
                table.for_each_batch(&pairs, wanted, |_, cells| {
                    zip(cells, &mut distances).for_each(|(&cell, it)| *it = numbers.bits(cell));
                    zip(cells, &mut ways).for_each(|(cell, it)| *it = cell.ways);
                })?;
            }
            numbers.require_exact()
        })?;
        Ok(unreachable.element())
    }

    /// Runs `work` on every task. The error is that of the first task to have one.
    pub(super) fn each<T: Send>(
        &self,
        tasks: impl Iterator<Item = T>,
        work: impl Fn(T) -> Result<()> + Sync,
    ) -> Result<()> {
        let mut tasks: Vec<T> = tasks.collect();
        self.progress.start(tasks.len() as u64);
        let run =
            |task| self.progress.step(1).and_then(|()| self.table.while_unchanged(|| work(task)));
        if tasks.len() < 2 {
            return tasks.pop().map_or(Ok(()), run);
        }
        on_threads(self.threads, || {
            tasks.into_par_iter().find_map_first(|task| run(task).err()).map_or(Ok(()), Err)
        })
    }
}

/// Each task's share of a column. If the column is empty, so is every share.
fn task_columns(column: &mut [u64], task_len: usize) -> impl Iterator<Item = &mut [u64]> {
    column.chunks_mut(task_len).chain(repeat_with(Default::default))
}
