//! Joins a table to a format: looks pairs up, finds their routes, and encodes the rows.

use crate::answers::columns::{Batch, Producer};
use crate::cells::Cell;
use crate::error::{Error, Result, Setting};
use crate::formats::{Encoded, Field, Format, Kept, Printer, Schema, Writer};
use crate::output::Output;
use crate::support::workers::map_all;
use crate::table::{Table, Wanted};

/// A row's *weight* measures its size in the positions of a route. This is the weight of a row
/// without its route.
const ROW_WEIGHT: u64 = 4;
/// How many rows become columns at a time on their way to text. Those stay in the fastest cache.
const PRINTED_ROWS: usize = 512;
/// The most positions in the routes of one task. The [`RowWriter`](super::RowWriter) shares the
/// rows that are left among further tasks.
const BATCH_POSITIONS: usize = 1 << 18;
/// Where each route takes a search, idle threads share the searches for this many rows.
const SEARCHED_AT_ONCE: usize = 32;
/// About how much of a sample is encoded for an estimate.
const MEASURED_WEIGHT: u64 = 1 << 22;

/// Some rows, as far encoded as one task can take them in bounded memory.
pub(crate) struct Rows {
    pub(super) len: usize,
    pub(super) encoded: Encoded,
    /// The last rows, which still lack their routes.
    pub(super) rest: Option<Box<Batch>>,
}

/// Which fields of a table to write, and in what format.
pub(crate) struct Encoder<'a> {
    table: &'a Table,
    producer: Producer<'a>,
    schema: Schema,
    /// A cost that no arc is below, and the number of positions. Each bounds a route's length.
    least_cost: u64,
    positions: u64,
}

impl<'a> Encoder<'a> {
    /// Unless `verbatim`, a name that a spreadsheet would run is written as text.
    pub fn new(table: &'a Table, format: Format, fields: &[Field], verbatim: bool) -> Result<Self> {
        Self::of_columns(
            Producer::new(table, &Field::or_defaults(fields, table))?,
            format,
            verbatim,
        )
    }

    /// The same for the columns that `producer` makes.
    pub fn of_columns(producer: Producer<'a>, format: Format, verbatim: bool) -> Result<Self> {
        if format == Format::Npy {
            return Err(Error::advised(
                "an .npy file is a matrix of sources by targets",
                "{} writes one; use .parquet or .csv for a list of pairs",
                [Setting::Job("export")],
            ));
        }
        let table = producer.table();
        let [least_cost, _] = table.arc_cost_bounds()?;
        let positions = u64::from(table.header().search_ceiling) + 1;
        let mut schema = Schema::new(table, format, producer.empty_columns()?, verbatim);
        schema.key_len = Producer::PAIR_LEN;
        Ok(Self { table, producer, schema, least_cost, positions })
    }

    /// Writes the input's columns in place of the pair, and in the input's format.
    pub fn keep(&mut self, kept: Kept) {
        self.schema.format = kept.format().unwrap_or(Format::Csv);
        self.schema.kept = Some(kept);
    }

    /// Adds to what a Parquet file says of itself.
    pub fn describe(&mut self, metadata: Vec<(&'static str, String)>) {
        self.schema.metadata.extend(metadata);
    }

    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    pub fn wanted(&self) -> Wanted {
        self.producer.wanted()
    }

    pub fn has(&self, field: Field) -> bool {
        self.producer.has(field)
    }

    /// How many nodes of its route a row needs.
    pub fn route_nodes(&self) -> usize {
        self.producer.route_nodes()
    }

    pub fn has_routes(&self) -> bool {
        self.route_nodes() == usize::MAX
    }

    /// The size of an answer's row, in positions. It leaves out a route that has no bound.
    pub fn weight(&self, cell: Cell) -> u64 {
        self.weight_after(cell, usize::MAX)
    }

    /// The weight of a row, once a task has had room for `fitted` routes. Without a least cost, the
    /// distance says nothing of a route's length. The route is then taken to be as long as those.
    pub(super) fn weight_after(&self, cell: Cell, fitted: usize) -> u64 {
        let typical = || BATCH_POSITIONS.checked_div(fitted).map_or(u64::MAX, |it| it as u64);
        let steps = || cell.distance.checked_div(self.least_cost).unwrap_or_else(typical);
        ROW_WEIGHT + if self.has_routes() { steps().min(self.positions) } else { 0 }
    }

    /// The answers to `pairs`.
    pub fn cells(&self, pairs: &[(u32, u32)]) -> Result<Vec<Cell>> {
        let mut all = Vec::with_capacity(pairs.len());
        if !pairs.is_empty() {
            self.table.while_unchanged(|| {
                self.table
                    .for_each_batch(pairs, self.wanted(), |_, cells| all.extend_from_slice(cells))
            })?;
        }
        Ok(all)
    }

    /// Looks the pairs of a batch up, and encodes its rows.
    pub fn answer(&self, mut batch: Batch) -> Result<Rows> {
        if self.route_nodes() == 0
            && let Some(mut printer) = self.printer(&batch)
        {
            // Each few cells are printed as they come, and never reach main memory.
            let mut first = 0;
            self.table.while_unchanged(|| {
                self.table.try_for_each_batch(&batch.pairs, self.wanted(), |_, cells| {
                    let columns = self.producer.columns(&batch, first, cells)?;
                    first += cells.len();
                    printer.push(&columns)
                })
            })?;
            return Ok(Rows { len: batch.pairs.len(), encoded: printer.finish(), rest: None });
        }
        batch.cells = self.cells(&batch.pairs)?;
        self.rows(batch)
    }

    /// Encodes a batch that has its cells, or as much of it as one task should.
    pub fn rows(&self, batch: Batch) -> Result<Rows> {
        self.rows_within(batch, BATCH_POSITIONS)
    }

    /// Encodes the first rows, whose routes together have at most `room` positions.
    pub(super) fn rows_within(&self, mut batch: Batch, room: usize) -> Result<Rows> {
        self.table.while_unchanged(|| {
            let (len, fitted) = (batch.pairs.len(), self.add_routes(&mut batch, room)?);
            let mut rest = None;
            if fitted < len {
                rest = Some(batch.slice(fitted..len).into());
                batch = batch.slice(0..fitted);
            }
            Ok(Rows { len, encoded: self.encode(&batch)?, rest })
        })
    }

    /// Encodes a batch that has its cells, and any routes that the columns need.
    pub(super) fn encode(&self, batch: &Batch) -> Result<Encoded> {
        let Some(mut printer) = self.printer(batch) else {
            return self.schema.encode(self.producer.columns(batch, 0, &batch.cells)?, &batch.kept);
        };
        for (index, cells) in batch.cells.chunks(PRINTED_ROWS).enumerate() {
            printer.push(&self.producer.columns(batch, index * PRINTED_ROWS, cells)?)?;
        }
        Ok(printer.finish())
    }

    /// `None` unless the format is text.
    fn printer<'b>(&'b self, batch: &'b Batch) -> Option<Printer<'b>> {
        Printer::new(&self.schema, &batch.kept, batch.pairs.len(), batch.routes.items.len())
    }

    /// Adds the routes that the columns need, until they have `room` positions. Returns how many
    /// rows are then complete.
    fn add_routes(&self, batch: &mut Batch, room: usize) -> Result<usize> {
        let (most_nodes, is_searched) = (self.route_nodes(), self.table.searches_for(Wanted::ALL));
        let mut searched = Vec::new().into_iter();
        for row in (0..batch.pairs.len()).take_while(|_| most_nodes > 0) {
            let (n, k) = batch.pairs[row];
            // A route may be held whole, so one that looks too long is not begun.
            if self.weight(batch.cells[row]) > room as u64 {
                return Ok(row);
            }
            if is_searched && searched.len() == 0 {
                let pairs = &batch.pairs[row..batch.pairs.len().min(row + SEARCHED_AT_ONCE)];
                let search = |at: u32| self.table.route(pairs[at as usize].0, pairs[at as usize].1);
                searched = map_all(pairs.len() as u32, search).into_iter();
            }
            let route = searched.next().unwrap_or_else(|| self.table.route(n, k))?;
            for position in route.take(most_nodes) {
                if batch.routes.items.len() == room {
                    return Ok(row);
                }
                batch.routes.items.push(position?);
            }
            self.producer.end_route(batch, row);
        }
        Ok(batch.pairs.len())
    }

    /// The size of a file of `count` rows that are like those of `sample`.
    pub fn estimate(&self, sample: &[(u32, u32)], count: u64) -> Result<u64> {
        let weight: u64 = self.cells(sample)?.into_iter().map(|cell| self.weight(cell)).sum();
        self.estimate_by_weight(sample, weight as f64 / sample.len().max(1) as f64 * count as f64)
    }

    /// The size of a file whose rows are like those of `sample`, and have `weight` in all.
    pub fn estimate_by_weight(&self, sample: &[(u32, u32)], weight: f64) -> Result<u64> {
        let size = |encoded| {
            let mut writer = Writer::new(&self.schema, Output::nowhere(), u64::MAX)?;
            writer.write(encoded).and_then(|()| Ok(writer.finish()?.1))
        };
        let weigh = |cells: &[Cell]| cells.iter().map(|&cell| self.weight(cell)).sum::<u64>();
        let (cells, empty) = (self.cells(sample)?, size(self.encode(&Batch::default())?)?);
        // Bytes follow weight closely, so a few long routes are enough to go by.
        let mut step = weigh(&cells).div_ceil(MEASURED_WEIGHT).max(1) as usize;
        loop {
            let mut measured = Batch::default();
            (measured.pairs, measured.cells) =
                sample.iter().copied().zip(cells.iter().copied()).step_by(step).unzip();
            let scale = weight / weigh(&measured.cells).max(1) as f64;
            let room = if step < sample.len() { 2 * MEASURED_WEIGHT as usize } else { usize::MAX };
            let rows = self.rows_within(measured, room)?;
            let Some(rest) = rows.rest else {
                let bytes = size(rows.encoded)?.saturating_sub(empty);
                return Ok(empty.saturating_add((bytes as f64 * scale) as u64));
            };
            // The routes are longer than their weights say.
            step *= (2 * rows.len).div_ceil((rows.len - rest.pairs.len()).max(1));
        }
    }
}
