//! Joins a table to a format: looks pairs up, finds their routes, and encodes the rows.

use std::io;

use crate::formats::{Batch, Column, Encoded, Kept, Printer, Schema, Writer};
use crate::support::spares::Spares;
use crate::table::Wanted;
use crate::{Cell, Error, Field, Format, Result, Rules, Setting, Table};

/// A row without a route weighs as much as so many positions of one.
const ROW_WEIGHT: u64 = 4;
/// Rows with routes that weigh more are shared among tasks by the [`RowWriter`](super::RowWriter).
const BATCH_WEIGHT: u64 = 1 << 18;
/// About how much of a sample is encoded for an estimate.
const MEASURED_WEIGHT: u64 = 1 << 22;

/// Some rows, as far encoded as one task can take them in bounded memory.
pub(crate) enum Rows {
    Encoded(Encoded),
    WithoutRoutes(Box<Batch>),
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
            spare: Spares::new().into(),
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
        Wanted { ways: self.schema.columns.contains(&Column::Field(Field::Ways)) }
    }

    pub fn has_routes(&self) -> bool {
        self.schema.columns.iter().any(|it| matches!(it, Column::Field(field) if field.is_list()))
    }

    /// A bound on the size of an answer's row, in positions.
    pub fn weight(&self, cell: Cell) -> u64 {
        let steps = || cell.distance.checked_div(self.least_cost).unwrap_or(u64::MAX);
        ROW_WEIGHT + if self.has_routes() { steps().min(self.positions) } else { 0 }
    }

    /// The answers to `pairs`.
    pub fn cells(&self, pairs: &[(u32, u32)]) -> Result<Vec<Cell>> {
        let mut all = Vec::with_capacity(pairs.len());
        if !pairs.is_empty() {
            self.table.steady(|| {
                self.table
                    .for_each_batch(pairs, self.wanted(), |_, cells| all.extend_from_slice(cells))
            })?;
        }
        Ok(all)
    }

    /// Looks `pairs` up, and encodes their rows.
    pub fn look_up(&self, pairs: &[(u32, u32)]) -> Result<Rows> {
        self.answer(Batch { pairs: pairs.to_vec(), ..Batch::default() })
    }

    /// The same for a batch that lacks its cells.
    pub fn answer(&self, mut batch: Batch) -> Result<Rows> {
        if !self.has_routes()
            && let Some(mut printer) = Printer::new(&self.schema, &batch)
        {
            self.table.steady(|| {
                self.table
                    .try_for_each_batch(&batch.pairs, self.wanted(), |_, cells| printer.push(cells))
            })?;
            return Ok(Rows::Encoded(printer.finish()));
        }
        batch.cells = self.cells(&batch.pairs)?;
        self.rows(batch)
    }

    /// Encodes a batch that has its cells.
    pub fn rows(&self, batch: Batch) -> Result<Rows> {
        let weight = || batch.cells.iter().map(|&cell| self.weight(cell)).sum::<u64>();
        if self.has_routes() && weight() > BATCH_WEIGHT {
            return Ok(Rows::WithoutRoutes(batch.into()));
        }
        self.encode(batch).map(Rows::Encoded)
    }

    /// The same whatever its routes weigh.
    pub fn encode(&self, mut batch: Batch) -> Result<Encoded> {
        let has_moves = self.schema.columns.contains(&Column::Field(Field::Moves));
        self.table.steady(|| {
            for (row, &(n, k)) in batch.pairs.iter().enumerate().take_while(|_| self.has_routes()) {
                for position in self.table.route(n, k)? {
                    batch.routes.items.push(position?);
                }
                batch.routes.end_list();
                if has_moves {
                    batch.moves.items.extend(self.table.rules().moves.along(batch.routes.get(row)));
                    batch.moves.end_list();
                }
            }
            self.schema.encode(batch)
        })
    }

    /// The size of a file of `count` rows that are like those of `sample`.
    pub fn estimate(&self, sample: &[(u32, u32)], count: u64) -> Result<u64> {
        let weight: u64 = self.cells(sample)?.into_iter().map(|cell| self.weight(cell)).sum();
        self.estimate_by_weight(sample, weight as f64 / sample.len().max(1) as f64 * count as f64)
    }

    /// The size of a file whose rows are like those of `sample`, and have `weight` in all.
    pub fn estimate_by_weight(&self, sample: &[(u32, u32)], weight: f64) -> Result<u64> {
        let size = |batch: Batch| -> Result<u64> {
            let mut writer =
                Writer::new(&self.schema, io::sink(), "the estimate".into(), u64::MAX)?;
            writer.write(self.encode(batch)?)?;
            Ok(writer.finish()?.1)
        };
        // Bytes follow weight closely, so a few long routes are enough to go by.
        let (mut measured, mut measured_weight) = (Batch::default(), 0);
        let cells = self.cells(sample)?;
        let sample_weight: u64 = cells.iter().map(|&cell| self.weight(cell)).sum();
        let step = sample_weight.div_ceil(MEASURED_WEIGHT).max(1) as usize;
        for (&pair, &cell) in sample.iter().zip(&cells).step_by(step) {
            measured.pairs.push(pair);
            measured.cells.push(cell);
            measured_weight += self.weight(cell);
        }
        let empty = size(Batch::default())?;
        let per_weight =
            size(measured)?.saturating_sub(empty) as f64 / measured_weight.max(1) as f64;
        Ok(empty.saturating_add((per_weight * weight) as u64))
    }
}
