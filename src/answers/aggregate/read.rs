//! Reads a file of weights: a header, and then a node and its numbers in each row.

use super::Weights;
use crate::answers::Finder;
use crate::error::{Result, quoted};
use crate::rows::{
    self, ChosenCell, Dialect, DialectOptions, Fault, Input, MarkEvidence, Row, RowBatch,
    RowOptions, is_missing, is_number,
};
use crate::table::Table;

impl Weights {
    /// Reads CSV, TSV, JSON or Parquet. The file has a header, the nodes of `table` in its first
    /// column, and one or more columns of numbers. A bad row is refused by its line.
    pub fn read(table: &Table, input: Input, dialect: DialectOptions) -> Result<Self> {
        let wanted =
            RowOptions { header: Some(true), dialect, are_weights: true, ..RowOptions::default() };
        table.while_unchanged(|| {
            let finder = Finder::new(table);
            let (dialect, chunks) = finder.open(input, &wanted)?;
            let weights = Self::zero(table, column_names(table, &dialect)?)?;
            let names = &dialect.columns.names;
            let mut reader = WeightReader {
                finder,
                dialect: &dialect,
                weights,
                marks: MarkEvidence::default(),
                rows: 0,
                may_be_numbered: names.len() > 2 && names[0].is_empty(),
            };
            for chunk in chunks {
                rows::read(&dialect, &chunk?, false, &mut |batch| reader.take(batch))?;
            }
            dialect.check_count(reader.rows)?;
            if reader.may_be_numbered && reader.rows > 0 {
                let reason = "the first column has no heading, and may only number the rows; \
                              remove it, or give it a heading if it holds the nodes";
                return Err(dialect.error(header_line(&dialect), reason.into()));
            }
            reader.marks.check_in(&dialect, "weight")?;
            Ok(reader.weights)
        })
    }
}

fn header_line(dialect: &Dialect) -> u64 {
    dialect.grid().and_then(|grid| grid.header.as_ref()).map_or(1, |header| header.number)
}

/// The headings of the columns of numbers.
fn column_names(table: &Table, dialect: &Dialect) -> Result<Vec<String>> {
    const NEEDS_HEADER: &str = "weights need a header, such as `node,jobs`";
    let refused = |fault: Fault| dialect.error(header_line(dialect), fault);
    let [first, headings @ ..] = &dialect.columns.names[..] else {
        return Err(refused(NEEDS_HEADER.into()));
    };
    // Years may head the columns, so numbers alone do not make the header a row.
    let is_node = is_number(first) || str::from_utf8(first).is_ok_and(|it| table.node(it).is_ok());
    if is_node && headings.iter().any(|it| is_number(it) || is_missing(it)) {
        let row = dialect.columns.names.join(&b',');
        return Err(refused(Fault::about(&row, &format!("is a row, and {NEEDS_HEADER}"))));
    }
    let name = |heading: &Vec<u8>| Ok(rows::name_in(heading).map_err(refused)?.to_string());
    headings.iter().map(name).collect()
}

struct WeightReader<'a> {
    finder: Finder<'a>,
    dialect: &'a Dialect,
    weights: Weights,
    marks: MarkEvidence,
    rows: u64,
    /// Whether the rows so far may be as pandas and R save them by default: each has its number
    /// under no heading, and only then its node.
    may_be_numbered: bool,
}

impl WeightReader<'_> {
    fn take(&mut self, batch: RowBatch) -> Result<()> {
        match batch {
            RowBatch::Cells(cells) => cells.rows().try_for_each(|row| self.take_row(&row)),
            RowBatch::Comment(comment) => {
                let are_numbers = !self.finder.has_text();
                let is_row = self.finder.with_nodes(|it| comment.is_row(it, are_numbers))?;
                is_row.map(drop).map_err(|fault| self.dialect.error(comment.line, fault))
            }
            RowBatch::Bad(error) => Err(error),
            RowBatch::Numbers(..) => unreachable!("rows of bare numbers were not asked for"),
        }
    }

    fn take_row(&mut self, row: &Row) -> Result<()> {
        // The files of several years may have been joined, each with its header `zone,2020`.
        if self.dialect.grid().is_some_and(|grid| grid.is_layout(row.line, row.text)) {
            return Ok(());
        }
        let node = match self.finder.node("the node", &row.cells[0]) {
            Ok(node) => node,
            Err(error) => return self.refuse(row, Finder::blame(error)?),
        };
        for (column, cell) in row.cells[1..].iter().enumerate() {
            if let Err(why) = self.add(column, node, cell, row.line) {
                let heading = quoted(&self.dialect.columns.names[column + 1]);
                let fault = match cell.name() {
                    [] => "the weight is missing".into(),
                    text => Fault::about(text, why),
                };
                return Err(self.dialect.error(row.line, fault.within(heading)));
            }
        }
        self.may_be_numbered = self.may_be_numbered
            && row.cells[0].number().is_ok()
            && self.finder.node("the node", &row.cells[1]).is_ok();
        self.rows += 1;
        Ok(())
    }

    fn refuse(&self, row: &Row, fault: Fault) -> Result<()> {
        self.dialect.refuse(row.line, row.text, fault)?.map_or(Ok(()), Err)
    }

    fn add(
        &mut self,
        column: usize,
        node: u32,
        cell: &ChosenCell,
        line: u64,
    ) -> Result<(), &'static str> {
        let (number, spelling) = cell.float()?;
        self.marks.note(spelling, line, ());
        self.weights.add(column, node, number)
    }
}
