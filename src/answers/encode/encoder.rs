//! Joins a table to a format: looks pairs up, finds their routes, and encodes the rows.

use crate::cells::Cell;
use crate::error::{Error, Result, Setting};
use crate::formats::{Batch, Column, Encoded, Field, Format, Kept, Printer, Schema, Writer};
use crate::graph::Rules;
use crate::output::Output;
use crate::support::spares::Spares;
use crate::table::{Table, Wanted};

/// A row without a route weighs as much as so many positions of one.
const ROW_WEIGHT: u64 = 4;
/// The most positions in the routes of one task. The [`RowWriter`](super::RowWriter) shares the
/// rows that are left among further tasks.
const BATCH_POSITIONS: usize = 1 << 18;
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
    schema: Schema,
    /// A cost that no arc is below, and the number of positions. Each bounds a route's length.
    least_cost: u64,
    positions: u64,
}

impl Field {
    /// The fields to write: those asked for, or else the distance and any ways that the table has.
    pub(crate) fn choose(asked: &[Self], table: &Table) -> Result<Vec<Self>> {
        if let Some(index) = (1..asked.len()).find(|&index| asked[..index].contains(&asked[index]))
        {
            return Err(Error::invalid(format!("the fields name {} twice", asked[index])));
        }
        if asked.contains(&Self::Ways) {
            table.require_counts()?;
        }
        if asked.contains(&Self::Moves) {
            table.require_moves()?;
        }
        Ok(match asked {
            [] if table.has_counts() => vec![Self::Distance, Self::Ways],
            [] => vec![Self::Distance],
            asked => asked.to_vec(),
        })
    }
}

/// What a Parquet file says of the table that its answers are from.
fn metadata(table: &Table) -> Vec<(&'static str, String)> {
    if table.is_graph() {
        return vec![
            ("hideseek.nodes", table.nodes().to_string()),
            ("hideseek.arcs", table.arcs().to_string()),
            ("hideseek.directed", (!table.is_undirected()).to_string()),
            ("hideseek.decimals", table.decimals().to_string()),
        ];
    }
    let Rules { moves, ceiling } = table.rules();
    vec![
        ("hideseek.moves", moves.to_string()),
        ("hideseek.ceiling", ceiling.map_or("none".to_owned(), |ceiling| ceiling.to_string())),
        ("hideseek.max", table.max().to_string()),
    ]
}

impl<'a> Encoder<'a> {
    /// Unless `verbatim`, a name that a spreadsheet would run is written as text.
    pub fn new(table: &'a Table, format: Format, fields: &[Field], verbatim: bool) -> Result<Self> {
        if format == Format::Npy {
            return Err(Error::advised(
                "an .npy file is a matrix of N by K",
                "{} writes one; use .parquet or .csv for a list of pairs",
                [Setting::Job("export")],
            ));
        }
        let (rules, positions) = (table.rules(), u64::from(table.header().search_ceiling) + 1);
        let costs = rules.moves.0.iter().map(|one| u64::from(one.cost));
        // Where a graph's costs differ, they are not known without reading all its edges.
        let (least_cost, most_cost) = match table.is_graph() {
            true => table.uniform_cost()?.map_or((0, u64::MAX), |cost| (cost, cost)),
            false => (costs.clone().min().unwrap_or(0), costs.max().unwrap_or(0)),
        };
        let schema = Schema {
            table: table.clone(),
            format,
            ends: if table.is_graph() { &["source", "target"] } else { &["n", "k"] },
            columns: Field::choose(fields, table)?.into_iter().map(Column::Field).collect(),
            move_names: rules.moves.names(),
            kept: None,
            verbatim,
            largest_distance: most_cost.saturating_mul(positions),
            metadata: metadata(table),
            spare: Spares::new(),
        };
        Ok(Self { table, schema, least_cost, positions })
    }

    /// Writes the input's columns in place of the pair, and in the input's format.
    pub fn keep(&mut self, kept: Kept) {
        self.schema.format = kept.format().unwrap_or(Format::Csv);
        self.schema.kept = Some(kept);
    }

    /// Writes the columns of a grade, and then those of `fields` that are not among them.
    pub fn grade(&mut self, fields: &[Field]) {
        let asked = fields.iter().map(|&field| Column::Field(field));
        let further = asked.filter(|column| !Column::GRADE.contains(column));
        self.schema.columns = Column::GRADE.into_iter().chain(further).collect();
    }

    /// Writes `columns` in place of the fields, and of each pair only as many nodes as `ends` names.
    pub fn summarize(&mut self, ends: &'static [&'static str], columns: Vec<Column>) {
        (self.schema.ends, self.schema.columns) = (ends, columns);
    }

    /// Adds to what a Parquet file says of itself.
    pub fn describe(&mut self, metadata: Vec<(&'static str, String)>) {
        self.schema.metadata.extend(metadata);
    }

    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    pub fn wanted(&self) -> Wanted {
        Wanted { ways: self.schema.columns.contains(&Column::Field(Field::Ways)), ..Wanted::ALL }
    }

    /// How many nodes of its route a row needs.
    pub fn route_nodes(&self) -> usize {
        let nodes =
            |it: &Column| if let Column::Field(field) = it { field.route_nodes() } else { 0 };
        self.schema.columns.iter().map(nodes).max().unwrap_or(0)
    }

    pub fn has_routes(&self) -> bool {
        self.route_nodes() == usize::MAX
    }

    /// The size of an answer's row, in positions. It leaves out a route that has no bound.
    pub fn weight(&self, cell: Cell) -> u64 {
        self.weight_after(cell, usize::MAX)
    }

    /// The same, where a task had room for `fitted` routes. Without a least cost, the distance says
    /// nothing of a route's length, so it is taken to be like those.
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
            && let Some(mut printer) = Printer::new(&self.schema, &batch)
        {
            self.table.while_unchanged(|| {
                self.table
                    .try_for_each_batch(&batch.pairs, self.wanted(), |_, cells| printer.push(cells))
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
            Ok(Rows { len, encoded: self.schema.encode(batch)?, rest })
        })
    }

    /// Returns how many rows have their routes, if those are wanted, before `room` runs out.
    fn add_routes(&self, batch: &mut Batch, room: usize) -> Result<usize> {
        let has_moves = self.schema.columns.contains(&Column::Field(Field::Moves));
        let most_nodes = self.route_nodes();
        for (row, &(n, k)) in batch.pairs.iter().enumerate().take_while(|_| most_nodes > 0) {
            // A route may be held whole, so one that looks too long is not begun.
            if self.weight(batch.cells[row]) > room as u64 {
                return Ok(row);
            }
            for position in self.table.route(n, k)?.take(most_nodes) {
                if batch.routes.items.len() == room {
                    return Ok(row);
                }
                batch.routes.items.push(position?);
            }
            batch.routes.end_list();
            if has_moves {
                batch.moves.items.extend(self.table.rules().moves.along(batch.routes.get(row)));
                batch.moves.end_list();
            }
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
        let (cells, empty) = (self.cells(sample)?, size(self.schema.encode(Batch::default())?)?);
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
