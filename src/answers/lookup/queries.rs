//! Turns the rows of a chunk into queries.

use super::finder::Finder;
use super::name_index::NameIndex;
use crate::answers::columns::Batch;
use crate::answers::grade::{Grader, RouteColumn};
use crate::error::{Error, Result};
use crate::formats::Kept;
use crate::rows::{self, BATCH_ROWS, Chunk, Dialect, Row, RowBatch};
use crate::table::{Table, Wanted};

/// What to make of the rows, beside their pairs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Reading<'a> {
    pub kept: Option<&'a Kept>,
    /// The column of routes, if those are to be graded.
    pub graded: Option<&'a RouteColumn>,
    pub index: Option<&'a NameIndex<'a>>,
    /// The output's separator, if names from the index can be copied there.
    pub echo_separator: Option<u8>,
    /// Whether to take pairs that are not stored, and to pass over positions beyond the table.
    pub takes_any_pair: bool,
    /// What to look up for each row, to find those whose ways overflow or whose part is missing.
    pub trial_lookup: Option<Wanted>,
}

/// The queries of a chunk.
pub(crate) struct Queries {
    /// Each stretch of good rows with the bad row after it, so that output can stop just there.
    pub stretches: Vec<(Batch, Option<Error>)>,
    /// How many rows the chunk held, good or bad.
    pub rows: u64,
    /// An error if no more rows can be read.
    pub outcome: Result<()>,
}

/// Collects the queries of one chunk.
struct QueryCollector<'a> {
    finder: Finder<'a>,
    dialect: &'a Dialect,
    reading: Reading<'a>,
    /// Where each row has a route to grade: the grader, and whether routes are given as moves.
    grading: Option<(Grader<'a>, bool)>,
    /// The stretches that a bad row has ended, and the stretch that is still growing.
    ended: Vec<(Batch, Option<Error>)>,
    open: Batch,
    passed_over: u64,
}

impl Queries {
    pub fn read(table: &Table, reading: Reading, dialect: &Dialect, chunk: &Chunk) -> Result<Self> {
        let len = chunk.text.len();
        let mut open = Batch { pairs: Vec::with_capacity(len / 8), ..Batch::default() };
        open.kept.text.items.reserve(if reading.has_kept() { len + len / 8 } else { 0 });
        let finder = Finder {
            checks_pairs: reading.trial_lookup.is_some()
                || !reading.takes_any_pair && !table.is_full(),
            trial_lookup: reading.trial_lookup,
            ..Finder::new(table)
        };
        let grading = reading.graded.map(|it| (Grader::new(table), it.has_moves(&dialect.columns)));
        let takes_numbers = !finder.has_text()
            && reading.kept.is_none()
            && reading.index.is_none()
            && grading.is_none();
        let mut collector = QueryCollector {
            finder,
            dialect,
            reading,
            grading,
            ended: Vec::new(),
            open,
            passed_over: 0,
        };
        let outcome = table.while_unchanged(|| {
            match rows::read(dialect, chunk, takes_numbers, &mut |it| collector.take(it)) {
                Err(error) if !matches!(error, Error::BadQuery { .. }) => Err(error),
                outcome => Ok(outcome),
            }
        })?;
        let (mut stretches, mut rows) = (collector.ended, 0);
        stretches.push((collector.open, None));
        for (batch, bad_row) in &mut stretches {
            if reading.kept.is_some() {
                batch.kept.stored = chunk.stored.slice(rows..rows + batch.pairs.len());
            }
            rows += batch.pairs.len() + usize::from(bad_row.is_some());
        }
        Ok(Self { stretches, rows: rows as u64 + collector.passed_over, outcome })
    }
}

impl Reading<'_> {
    fn has_kept(&self) -> bool {
        self.kept.is_some() || self.echo_separator.is_some()
    }
}

impl QueryCollector<'_> {
    fn take(&mut self, batch: RowBatch) -> Result<()> {
        match batch {
            RowBatch::Numbers(_, pairs) if self.finder.are_stored(pairs) => {
                self.open.pairs.extend_from_slice(pairs)
            }
            RowBatch::Numbers(first_line, pairs) => {
                for (line, &pair) in (first_line..).zip(pairs) {
                    match self.finder.pair_of_numbers(pair) {
                        Ok(pair) => self.open.pairs.push(pair),
                        Err(error) => {
                            self.refuse(&Row { line, text: b"0", cells: &[], written: &[] }, error)?
                        }
                    }
                }
            }
            RowBatch::Cells(cells) => {
                let found = self.reading.index.map_or([None; BATCH_ROWS], |it| it.find(cells));
                for (pair, row) in found.into_iter().zip(cells.rows()) {
                    self.add(&row, pair).or_else(|error| self.refuse(&row, error))?;
                }
            }
            RowBatch::Comment(doubt) => {
                let has_text = self.finder.has_text();
                if let Err(fault) =
                    self.finder.with_nodes(|is_node| doubt.is_row(is_node, !has_text))?
                {
                    self.end_stretch(self.dialect.error(doubt.line, fault));
                }
            }
            RowBatch::Bad(error) => self.end_stretch(error),
        }
        Ok(())
    }

    /// Adds a row, whose nodes the index may have `found`.
    #[inline(always)]
    fn add(&mut self, row: &Row, found: Option<(u32, u32)>) -> Result<()> {
        let pair = match found {
            Some((n, k)) => self.finder.stored(n, k)?,
            None => self.finder.pair(&row.cells[0], &row.cells[1])?,
        };
        if let Some((grader, has_moves)) = &mut self.grading {
            self.open.grades.push(grader.grade_cell(pair, &row.cells[2], *has_moves)?);
        }
        let text = &mut self.open.kept.text.items;
        if let Some(kept) = self.reading.kept {
            kept.push(text, row);
        } else if let Some(separator) = self.reading.echo_separator.filter(|_| found.is_some()) {
            let [n, k] = [0, 1].map(|end| &*row.cells[end].text);
            // Most rows are just that text already, and one copy is quicker than two.
            let starts_row =
                n.as_ptr() == row.text.as_ptr() && row.text.get(n.len()) == Some(&separator);
            if starts_row && row.text.len() == n.len() + 1 + k.len() {
                text.extend_from_slice(row.text);
            } else {
                [n, &[separator], k].iter().for_each(|part| text.extend_from_slice(part));
            }
            text.push(separator);
        }
        if self.reading.has_kept() {
            self.open.kept.text.end_list();
        }
        self.open.pairs.push(pair);
        Ok(())
    }

    /// Blames the row for `error`, unless that is the table's fault.
    #[cold]
    fn refuse(&mut self, row: &Row, error: Error) -> Result<()> {
        if self.reading.takes_any_pair && matches!(error, Error::BeyondTable { .. }) {
            self.passed_over += 1;
        } else if let Some(error) =
            self.dialect.refuse(row.line, row.text, Finder::blame(error)?)?
        {
            self.end_stretch(error);
        }
        Ok(())
    }

    fn end_stretch(&mut self, bad_row: Error) {
        self.ended.push((std::mem::take(&mut self.open), Some(bad_row)));
    }
}
