//! Reads a demand as a file of queries with one more column, the trips.

use std::sync::OnceLock;

use super::{Demand, Loads};
use crate::answers::lookup::{Finder, NameIndex};
use crate::error::{Error, Result, Setting, quoted};
use crate::rows::{
    self, BATCH_ROWS, ChosenCell, Chunk, Columns, Dialect, DialectOptions, Fault, Input,
    MarkEvidence, Row, RowBatch, RowFormat, RowOptions,
};
use crate::support::pipeline::{map_in_order, tasks_in_flight, thread_pool};
use crate::support::progress::Progress;
use crate::table::Table;

/// The column of a demand that holds the trips.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TripsColumn {
    /// `trips` or `demand`. Where there are only two columns, each row is one trip.
    #[default]
    Known,
    /// This one: a name in any case, or a number from 1.
    Named(String),
    /// No column. Each row is one trip, whatever else it holds.
    None,
}

/// How to read a [`Demand`] from any file that a [`Lookup`](crate::Lookup) reads.
#[derive(Clone, Debug, Default)]
pub struct DemandFile {
    /// The column of the trips.
    pub trips: TripsColumn,
    /// The columns of the source and the target, by name or by number from 1.
    pub columns: Option<[String; 2]>,
    /// Whether the first row is a header, or `None` to recognise that.
    pub header: Option<bool>,
    /// What to take as given about text.
    pub dialect: DialectOptions,
    /// The number of threads, or `None` for one on each core.
    pub threads: Option<usize>,
}

impl DemandFile {
    /// Reads all of `input`. The first bad row is an error that gives its line.
    pub fn read(&self, table: &Table, input: Input, progress: &dyn Progress) -> Result<Demand> {
        Loads::require_graph(table)?;
        let pool = thread_pool(self.threads)?;
        input.len().inspect(|&len| progress.start(len));
        let (dialect, chunks) =
            table.while_unchanged(|| Finder::new(table).open(input, &self.wanted()))?;
        self.require_trips(&dialect.columns).map_err(Fault::unplaced)?;

        let (index, mut bytes) = (OnceLock::new(), 0);
        let chunks = chunks.map(|chunk| -> Result<Chunk> {
            let chunk = chunk?;
            bytes += chunk.input_bytes.max(chunk.text.len() as u64);
            if index.get().is_none() && NameIndex::is_worth_making(table, bytes) {
                let made = table.while_unchanged(|| NameIndex::new(table))?;
                index.get_or_init(|| made);
            }
            Ok(chunk)
        });
        let read = |chunk: Result<Chunk>| {
            let (chunk, finder) = (chunk?, Finder::new(table));
            let mut reader = ChunkReader {
                file: self,
                finder,
                index: index.get(),
                dialect: &dialect,
                part: Part::default(),
            };
            table.while_unchanged(|| {
                rows::read(&dialect, &chunk, false, &mut |batch| reader.take(batch))
            })?;
            Ok((reader.part, chunk.input_bytes))
        };
        let mut whole = Part::default();
        map_in_order(&pool, tasks_in_flight(&pool), chunks, read, |(part, input_bytes)| {
            whole.append(part);
            progress.step(input_bytes)
        })?;
        dialect.check_count(whole.rows)?;
        whole.marks.check_in(&dialect, "number")?;
        Ok(whole.demand)
    }

    /// Of a data frame with these columns, the indexes of the source, the target and any trips.
    #[doc(hidden)]
    pub fn columns_among(&self, names: &[String]) -> Result<Vec<usize>> {
        let names: Vec<&[u8]> = names.iter().map(String::as_bytes).collect();
        let columns = self.wanted().among(&names).map_err(Fault::unplaced)?;
        self.require_trips(&columns).map_err(Fault::unplaced)?;
        Ok(columns.chosen)
    }

    fn wanted(&self) -> RowOptions {
        RowOptions {
            columns: self.columns.clone(),
            header: self.header,
            dialect: self.dialect,
            further: match &self.trips {
                TripsColumn::Known => vec![vec!["trips".to_owned(), "demand".to_owned()]],
                TripsColumn::Named(name) => vec![vec![name.clone()]],
                TripsColumn::None => Vec::new(),
            },
            may_lack_further: self.trips == TripsColumn::Known,
            ..RowOptions::default()
        }
    }

    /// Fails where no column is known to hold the trips, but one might.
    fn require_trips(&self, columns: &Columns) -> Result<(), Fault> {
        if self.trips == TripsColumn::Known && columns.chosen.len() == 2 && columns.counted > 2 {
            return Err(unknown_trips());
        }
        Ok(())
    }
}

fn unknown_trips() -> Fault {
    Fault::advised(
        "the demand has more than two columns, and none is called `trips` or `demand`",
        "name the column of the trips with {}, or take each row as one trip with {}",
        [Setting::Named("trips"), Setting::Off("trips")],
    )
}

/// What some rows hold.
#[derive(Default)]
struct Part {
    demand: Demand,
    /// The number of rows, with those that have no trips.
    rows: u64,
    marks: MarkEvidence,
}

impl Part {
    fn append(&mut self, later: Self) {
        self.demand.rows.extend(later.demand.rows);
        self.rows += later.rows;
        self.marks.append(&later.marks);
    }

    /// The number in a `cell` of this `line`, or what is wrong with the cell.
    #[inline]
    fn number(&mut self, cell: &ChosenCell, line: u64) -> Result<f64, &'static str> {
        let (number, spelling) = cell.float()?;
        self.marks.note(spelling, line, ());
        Ok(number)
    }
}

/// Reads the rows of one chunk.
struct ChunkReader<'a> {
    file: &'a DemandFile,
    finder: Finder<'a>,
    index: Option<&'a NameIndex<'a>>,
    dialect: &'a Dialect,
    part: Part,
}

impl ChunkReader<'_> {
    fn take(&mut self, batch: RowBatch) -> Result<()> {
        match batch {
            RowBatch::Cells(cells) => {
                let found = self.index.map_or([None; BATCH_ROWS], |index| index.find(cells));
                for (pair, row) in found.into_iter().zip(cells.rows()) {
                    let added = match pair.map_or_else(|| self.pair(&row), Ok) {
                        Ok(pair) => self.add(pair, &row),
                        Err(error) => Err(Finder::blame(error)?),
                    };
                    if let Err(fault) = added {
                        self.dialect.refuse(row.line, row.text, fault)?.map_or(Ok(()), Err)?;
                    }
                }
                Ok(())
            }
            RowBatch::Comment(doubt) => {
                let has_text = self.finder.has_text();
                let verdict = self.finder.with_nodes(|is_node| doubt.is_row(is_node, !has_text))?;
                verdict.map(drop).map_err(|fault| self.dialect.error(doubt.line, fault))
            }
            RowBatch::Bad(error) => Err(error),
            RowBatch::Numbers(..) => unreachable!("the rows were asked for as cells"),
        }
    }

    /// The row's two nodes. Loads need only the graph, so the table need not store the pair.
    #[inline]
    fn pair(&self, row: &Row) -> Result<(u32, u32), Error> {
        let source = self.finder.node("the source", &row.cells[0])?;
        Ok((source, self.finder.node("the target", &row.cells[1])?))
    }

    #[inline]
    fn add(&mut self, (source, target): (u32, u32), row: &Row) -> Result<(), Fault> {
        let cell = row.cells.get(2);
        // Each record of JSON has its own keys, so trips may first turn up below the top.
        let has_more_keys =
            matches!(self.dialect.form, RowFormat::Json(_)) && row.written.len() > 2;
        if cell.is_none() && has_more_keys && self.file.trips == TripsColumn::Known {
            let reason = "this record has more keys than the first, which has no trips";
            let advice = "give each record its trips, or take each as one trip with {}";
            return Err(Fault::advised(reason, advice, [Setting::Off("trips")]));
        }
        let trips = cell.map_or(Ok(1.0), |cell| self.part.number(cell, row.line));
        trips.and_then(|trips| self.part.demand.try_push(source, target, trips)).map_err(
            |cause| match cell.map_or(&[][..], ChosenCell::name) {
                [] => format!("the number of trips {cause}"),
                text => format!("the number of trips {} {cause}", quoted(text)),
            },
        )?;
        self.part.rows += 1;
        Ok(())
    }
}
