//! Grades the routes in a file.

use super::{Attempt, Grade, Grader, Verdict};
use crate::answers::Lookup;
use crate::answers::lookup::Stream;
use crate::error::{Error, Result};
use crate::formats::Field;
use crate::output::Output;
use crate::rows::{ChosenCell, Columns, Input};
use crate::support::choice::Choice;
use crate::support::progress::Progress;
use crate::table::Table;

/// The column that holds the routes to grade: a name in any case, or a number from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RouteColumn {
    /// `route`, or in an input that has none, `moves`.
    #[default]
    Known,
    /// This one, which is read as [`Attempt::Text`].
    Route(String),
    /// This one, which is read as [`Attempt::TextOfMoves`].
    Moves(String),
}

/// How many routes got each verdict.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally([u64; Verdict::ALL.len()]);

impl Tally {
    /// The number of routes with this verdict.
    pub fn count(&self, verdict: Verdict) -> u64 {
        self.0[verdict as usize]
    }

    pub(crate) fn add(&mut self, verdict: Verdict, count: u64) {
        self.0[verdict as usize] += count;
    }
}

impl RouteColumn {
    /// The names to look for, in order.
    pub(crate) fn wanted(&self, table: &Table) -> Vec<String> {
        match self {
            Self::Known if table.is_graph() => vec![Field::Route.to_string()],
            Self::Known => vec![Field::Route.to_string(), Field::Moves.to_string()],
            Self::Route(name) | Self::Moves(name) => vec![name.clone()],
        }
    }

    /// Whether the column that was found among `columns` holds moves.
    pub(crate) fn has_moves(&self, columns: &Columns) -> bool {
        let name = columns.chosen.get(2).and_then(|&column| columns.names.get(column));
        match self {
            Self::Known => name.is_some_and(|name| name.eq_ignore_ascii_case(b"moves")),
            chosen => matches!(chosen, Self::Moves(_)),
        }
    }
}

impl Grader<'_> {
    pub fn grade_cell(
        &mut self,
        pair: (u32, u32),
        cell: &ChosenCell,
        has_moves: bool,
    ) -> Result<Grade> {
        let text = String::from_utf8_lossy(cell.name());
        self.grade(pair, if has_moves { Attempt::TextOfMoves(&text) } else { Attempt::Text(&text) })
    }
}

impl Lookup {
    /// Grades the route in each row of `input`, and otherwise works as [`Self::answer_all`] does.
    /// A row gets `verdict`, `cost`, `distance` and `step`, and then any other [`Self::fields`].
    ///
    /// ```
    /// use hideseek::{Input, Lookup, Output, RouteColumn, Table, Verdict};
    ///
    /// # let folder = tempfile::tempdir()?;
    /// # let output = Output::create(&folder.path().join("grades.csv"))?;
    /// # let table = Table::open("data/golden/runs.table")?;
    /// let input = Input::from_reader("answers", "n,k,moves\n5,9,x*2 x-1\n".as_bytes());
    /// let tally = Lookup::default().grade_all(&table, &RouteColumn::Known, input, output, &(), Err)?;
    /// assert_eq!(tally.count(Verdict::Optimal), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn grade_all(
        &self,
        table: &Table,
        column: &RouteColumn,
        input: Input,
        output: Output,
        progress: &dyn Progress,
        on_bad_row: impl FnMut(Error) -> Result<()>,
    ) -> Result<Tally> {
        if let RouteColumn::Moves(_) = column {
            table.require_moves()?;
        }
        Stream { lookup: self, table, graded: Some(column) }
            .run(input, output, progress, on_bad_row)
    }
}
