//! Answers files and streams of queries.
//!
//! A reader thread cuts the input into chunks of whole rows, rayon's threads read and answer them,
//! and the calling thread writes the answers in order.

use std::cell::OnceCell;
use std::sync::mpsc::TryRecvError;

use super::queries::{Queries, Reading};
use super::roll::Roll;
use super::{Encoder, Finder, RowWriter, Rows, forecast};
use crate::formats::Kept;
use crate::rows::{Chunk, Chunks, Shape, Wanted};
use crate::support::pipeline::{Pipeline, thread_pool};
use crate::{
    Choice, Error, Format, Input, KeepColumns, Lookup, Output, Progress, Result, RouteColumn,
    Setting, Table, Tally, Verdict,
};

/// Without routes, answers take at most about so many times the bytes of plain queries.
const GROWTH: u64 = 16;
/// The most chunks in flight, which bounds the memory on any number of cores.
const IN_FLIGHT_LIMIT: usize = 32;

pub(super) struct Stream<'a> {
    pub lookup: &'a Lookup,
    pub table: &'a Table,
    /// The column of routes, if those are to be graded.
    pub graded: Option<&'a RouteColumn>,
}

/// The answers to a chunk.
struct Answered {
    /// Each stretch of rows, and the bad row after it.
    stretches: Vec<(Rows, Option<Error>)>,
    /// The rows that it held, good or bad.
    rows: u64,
    tally: Tally,
    /// An error if no more rows can be read.
    outcome: Result<()>,
    input_bytes: u64,
}

impl<'a> Stream<'a> {
    pub fn run(
        &self,
        mut input: Input,
        output: Output,
        progress: &dyn Progress,
        mut on_bad_row: impl FnMut(Error) -> Result<()>,
    ) -> Result<Tally> {
        input.must_differ_from(&output)?;
        let mut encoder = self.encoder(self.lookup.format)?;
        let pool = thread_pool(self.lookup.threads)?;
        self.admit(&mut input, &output, encoder.has_routes(), progress)?;
        input.len().inspect(|&len| progress.start(len));
        let (shape, chunks) = self.open(input)?;
        self.kept(&shape, &encoder)?.into_iter().for_each(|kept| encoder.keep(kept));
        if encoder.schema().format == Format::Parquet && output.is_terminal() {
            return Err(Error::advised(
                "Parquet is binary",
                "name a file with {}",
                [Setting::Named("output")],
            ));
        }

        let size_limit = self.lookup.size_limit(&output);
        let (mut writer, mut rows) = (RowWriter::new(&encoder, &pool, output, size_limit)?, 0);
        let mut tally = Tally::default();
        let mut write = |answered: Result<Answered>| {
            let answered = answered?;
            for (stretch, bad_row) in answered.stretches {
                writer.write(stretch, progress)?;
                bad_row.map_or(Ok(()), &mut on_bad_row)?;
            }
            rows += answered.rows;
            Verdict::ALL.iter().for_each(|&(_, it)| tally.add(it, answered.tally.count(it)));
            answered.outcome.and_then(|()| progress.step(answered.input_bytes))
        };
        let (chunks, reader) = chunks.read_ahead()?;
        let (encoder, shape) = (&encoder, &shape);
        let (roll, mut bytes) = (OnceCell::new(), 0);
        let may_roll = self.graded.is_none() && encoder.schema().kept.is_none();
        pool.in_place_scope_fifo(|scope| {
            let mut pipeline = Pipeline::new(scope);
            let most_in_flight = (2 * pool.current_num_threads() + 1).min(IN_FLIGHT_LIMIT);
            loop {
                let chunk = match pipeline.in_flight() {
                    0 => chunks.recv().map_err(TryRecvError::from),
                    in_flight if in_flight < most_in_flight => chunks.try_recv(),
                    _ => Err(TryRecvError::Empty),
                };
                match chunk {
                    Ok(chunk) => {
                        bytes += chunk.as_ref().map_or(0, Chunk::len) as u64;
                        if may_roll
                            && roll.get().is_none()
                            && Roll::is_worth_making(self.table, bytes)
                        {
                            let made = self.table.steady(|| Roll::new(self.table))?;
                            roll.get_or_init(|| made);
                        }
                        let roll = roll.get();
                        pipeline.push(move || self.answer(encoder, roll, shape, &chunk?));
                    }
                    Err(_) => match pipeline.pop() {
                        Some(answered) => write(answered)?,
                        None => return Ok::<(), Error>(()),
                    },
                }
            }
        })?;
        // A reader that died has not reached the end of the input.
        reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        shape.check_count(rows).or_else(on_bad_row)?;
        writer.into_output()?.commit().map(|()| tally)
    }

    fn encoder(&self, format: Format) -> Result<Encoder<'a>> {
        let Lookup { fields, verbatim, .. } = self.lookup;
        let mut encoder = Encoder::new(self.table, format, fields, *verbatim)?;
        if self.graded.is_some() {
            encoder.grade(fields);
        }
        Ok(encoder)
    }

    fn open(&self, input: Input) -> Result<(Shape, Chunks)> {
        let further = self.graded.map(|column| column.wanted(self.table)).into_iter().collect();
        let wanted = Wanted {
            columns: self.lookup.columns.clone(),
            header: self.lookup.header,
            further,
            are_edges: false,
        };
        Finder::new(self.table).open(input, &wanted)
    }

    /// Refuses answers that would be too large, where the input can be read ahead.
    fn admit(
        &self,
        input: &mut Input,
        output: &Output,
        has_routes: bool,
        progress: &dyn Progress,
    ) -> Result<()> {
        let limit = output.limit(self.lookup.size_limit(output));
        let may_pass = match input.len() {
            _ if limit.bytes() == u64::MAX => false,
            Some(len) => has_routes || len.saturating_mul(GROWTH) > limit.bytes(),
            // A program on a pipe waits for each answer, unless those go to a file.
            None => has_routes && output.file().is_some(),
        };
        if !may_pass {
            return Ok(());
        }
        input.preview(|input| {
            let Ok((shape, chunks)) = self.open(input) else { return Ok(()) };
            let kept = self.kept(&shape, &self.encoder(self.lookup.format)?)?;
            let format = kept
                .as_ref()
                .map_or(self.lookup.format, |kept| kept.format().unwrap_or(Format::Csv));
            let encoder = self.encoder(format)?;
            forecast::admit(self.table, &encoder, kept.as_ref(), (&shape, chunks), limit, progress)
        })?
    }

    fn kept(&self, shape: &Shape, encoder: &Encoder) -> Result<Option<Kept>> {
        if self.lookup.keep_columns == KeepColumns::No {
            return Ok(None);
        }
        let kept = Kept::new(shape, &encoder.schema().columns, self.lookup.verbatim);
        if self.lookup.keep_columns == KeepColumns::InSameFormat
            && kept.format() != Some(self.lookup.format)
        {
            let own = kept.format().map_or("text between spaces or bars", Format::name);
            return Err(Error::advised(
                format!(
                    "the input is {own}, and its columns cannot be kept as {}",
                    self.lookup.format.name()
                ),
                "{} writes the input's own format, so ask for no other",
                [Setting::On("keep_columns")],
            ));
        }
        Ok(Some(kept))
    }

    fn answer(
        &self,
        encoder: &Encoder,
        roll: Option<&Roll>,
        shape: &Shape,
        chunk: &Chunk,
    ) -> Result<Answered> {
        let echo = roll.and(encoder.schema().separator());
        let reading =
            Reading { kept: encoder.schema().kept.as_ref(), graded: self.graded, roll, echo };
        let (stretches, outcome) = Queries::read(self.table, reading, shape, chunk)?;
        let mut answered = Answered {
            stretches: Vec::new(),
            rows: 0,
            tally: Tally::default(),
            outcome,
            input_bytes: chunk.input_bytes,
        };
        for (batch, bad_row) in stretches {
            answered.rows += batch.pairs.len() as u64 + u64::from(bad_row.is_some());
            batch.grades.iter().for_each(|grade| answered.tally.add(grade.verdict, 1));
            answered.stretches.push((encoder.answer(batch)?, bad_row));
        }
        Ok(answered)
    }
}
