//! Writes rows of answers in order, and has the routes that they lack made in parallel.

use std::ops::Range;

use rayon::ThreadPool;

use super::{Encoder, Rows};
use crate::answers::columns::Batch;
use crate::cells::Cell;
use crate::error::{Remedy, Result, Setting};
use crate::formats::{Column, KeptRows, Schema, Writer};
use crate::output::Output;
use crate::support::pipeline::{map_in_order, tasks_in_flight};
use crate::support::progress::Progress;
use crate::support::workers::Workers;

/// The most that a task weighs, in positions, unless it is one row.
const TASK_WEIGHT: u64 = 1 << 16;
/// The most that the tasks in flight weigh together, unless they are two.
const IN_FLIGHT_WEIGHT: u64 = 1 << 22;
/// How many copies of a route an estimate encodes, so that the file's header counts for little.
const ESTIMATED_ROUTES: usize = 16;
/// The rows in one task of [`write_columns`].
const TASK_ROWS: usize = 1 << 16;

pub(crate) struct RowWriter<'a> {
    encoder: &'a Encoder<'a>,
    pool: &'a ThreadPool,
    writer: Writer<'a>,
}

impl<'a> RowWriter<'a> {
    pub fn new(
        encoder: &'a Encoder,
        pool: &'a ThreadPool,
        output: Output,
        size_limit: u64,
    ) -> Result<Self> {
        Ok(Self { encoder, pool, writer: Writer::new(encoder.schema(), output, size_limit)? })
    }

    /// Writes the encoded rows, and has the pool finish the rest. The caller must not be one of the
    /// pool's threads.
    pub fn write(&mut self, rows: Rows, progress: &dyn Progress) -> Result<()> {
        self.writer.write(rows.encoded)?;
        let Some(batch) = rows.rest else { return Ok(()) };
        let tasks = self.tasks(&batch.cells, rows.len - batch.cells.len());
        let heaviest = tasks.iter().map(|&(_, weight)| weight).max().unwrap_or(1);
        let most = 4 * self.pool.current_num_threads();
        let in_flight = ((IN_FLIGHT_WEIGHT / heaviest) as usize).clamp(2, most);
        let encoder = self.encoder;
        // A task that is heavier than it seemed leaves a rest of its own, which is cut finer.
        let encode = |(rows, _): (Range<usize>, u64)| match rows.len() {
            1 => encoder.rows_within(batch.slice(rows), usize::MAX),
            _ => encoder.rows(batch.slice(rows)),
        };
        map_in_order(self.pool, in_flight, tasks, encode, |rows| {
            self.write(rows, progress)?;
            progress.step(0)
        })
    }

    /// Writes the rows that `encode` makes of each item, and ends the file. Progress is in rows.
    pub fn write_all<Item: Send>(
        mut self,
        items: impl Iterator<Item = Item>,
        encode: impl Fn(Item) -> Result<Rows> + Sync,
        progress: &dyn Progress,
    ) -> Result<Output> {
        map_in_order(self.pool, tasks_in_flight(self.pool), items, encode, |rows| {
            let len = rows.len as u64;
            self.write(rows, progress).and_then(|()| progress.step(len))
        })?;
        self.into_output()
    }

    /// Divides rows that lack their routes into tasks, and gives each task's rows and weight.
    fn tasks(&self, cells: &[Cell], fitted: usize) -> Vec<(Range<usize>, u64)> {
        let mut tasks: Vec<(Range<usize>, u64)> = Vec::new();
        for (row, &cell) in cells.iter().enumerate() {
            match (tasks.last_mut(), self.encoder.weight_after(cell, fitted)) {
                (Some((rows, weight)), more) if *weight + more <= TASK_WEIGHT => {
                    (rows.end, *weight) = (row + 1, *weight + more);
                }
                (_, weight) => tasks.push((row..row + 1, weight)),
            }
        }
        tasks
    }

    /// Ends the file, and returns its output for committing.
    pub fn into_output(self) -> Result<Output> {
        Ok(self.writer.finish()?.0)
    }
}

/// Writes and commits a result of `len` rows, of which `columns` makes any range. Progress is in
/// rows.
pub(crate) fn write_columns(
    schema: &Schema,
    len: usize,
    columns: impl Fn(Range<usize>) -> Result<Vec<Column>> + Sync,
    workers: &Workers,
    output: Output,
    progress: &dyn Progress,
) -> Result<()> {
    let mut writer = Writer::new(schema, output, u64::MAX)?;
    let tasks = Vec::from_iter(0..len.div_ceil(TASK_ROWS) as u32);
    let encode = |task: u32| {
        let first = task as usize * TASK_ROWS;
        let rows = first..len.min(first + TASK_ROWS);
        let encode = || schema.encode(columns(rows.clone())?, &KeptRows::default());
        (schema.table.while_unchanged(encode), rows.len() as u64)
    };
    progress.start(len as u64);
    workers.map_in_order(workers.tasks_in_flight(), tasks, encode, |(encoded, rows)| {
        writer.write(encoded?).and_then(|()| progress.step(rows))
    })?;
    writer.finish()?.0.commit()
}

/// Writes and commits a file of one row, without starting a thread.
pub(crate) fn write_one(
    encoder: &Encoder,
    pair: (u32, u32),
    output: Output,
    size_limit: u64,
) -> Result<()> {
    let batch = Batch { pairs: vec![pair], cells: encoder.cells(&[pair])?, ..Batch::default() };
    let encoded = encoder.rows_within(batch, usize::MAX)?.encoded;
    let mut writer = Writer::new(encoder.schema(), output, size_limit)?;
    writer.write(encoded)?;
    writer.finish()?.0.commit()
}

/// Writes and commits a row for each fastest route of `pair`.
pub(crate) fn write_routes(
    encoder: &Encoder,
    pair: (u32, u32),
    output: Output,
    size_limit: u64,
    progress: &dyn Progress,
) -> Result<()> {
    let (schema, limit) = (encoder.schema(), output.limit(size_limit));
    let (mut routes, cell) = (schema.table.routes(pair.0, pair.1)?, encoder.cells(&[pair])?[0]);
    if limit.bytes() < u64::MAX && routes.ways() > 1 {
        let need = encoder.estimate(&[pair; ESTIMATED_ROUTES], routes.ways())?;
        let remedy = |_| {
            Remedy::new("raise {}, or read the first from a pipe", [Setting::Named("size_limit")])
        };
        limit.admit("the routes", need, remedy)?;
    }
    progress.start(routes.ways());
    let mut writer = Writer::new(encoder.schema(), output, size_limit)?;
    loop {
        let mut batch = Batch::default();
        while batch.routes.items.len() < TASK_WEIGHT as usize && routes.advance() {
            batch.pairs.push(pair);
            batch.cells.push(cell);
            batch.routes.items.extend(routes.nodes());
            batch.routes.end_list();
            batch.moves.items.extend(routes.moves());
            batch.moves.end_list();
        }
        let rows = batch.pairs.len() as u64;
        if rows == 0 {
            return writer.finish()?.0.commit();
        }
        writer.write(schema.table.while_unchanged(|| encoder.encode(&batch))?)?;
        progress.step(rows)?;
    }
}
