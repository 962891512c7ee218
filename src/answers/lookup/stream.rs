//! Answers files and streams of queries.
//!
//! A reader thread cuts the input into chunks of whole rows, rayon's threads read and answer them,
//! and the calling thread writes the answers in order.

use std::cell::OnceCell;
use std::sync::mpsc::TryRecvError;

use super::name_index::NameIndex;
use super::queries::{Queries, Reading};
use super::{Finder, forecast};
use crate::answers::columns::Producer;
use crate::answers::encode::{Encoder, RowWriter, Rows};
use crate::answers::{KeepColumns, Lookup, RouteColumn, Tally, Verdict};
use crate::error::{Error, Result, Setting};
use crate::formats::{Format, Kept};
use crate::output::{Output, keep_inputs};
use crate::rows::{Chunk, Chunks, Dialect, Input, RowOptions};
use crate::support::choice::Choice;
use crate::support::pipeline::{Pipeline, thread_pool};
use crate::support::progress::Progress;
use crate::table::Table;

/// Without routes, answers take at most about `GROWTH` times the bytes of plain queries.
const GROWTH: u64 = 16;
/// The most chunks in flight, which bounds the memory on any number of cores.
const IN_FLIGHT_LIMIT: usize = 32;

pub(crate) struct Stream<'a> {
    pub lookup: &'a Lookup,
    pub table: &'a Table,
    /// The column of routes, if those are to be graded.
    pub graded: Option<&'a RouteColumn>,
}

/// The answers to a chunk.
struct Answered {
    /// Each stretch of rows, and the bad row after it.
    stretches: Vec<(Rows, Option<Error>)>,
    /// How many rows the chunk held, good or bad.
    rows: u64,
    tally: Tally,
    /// An error if no more rows can be read.
    outcome: Result<()>,
    input_bytes: u64,
}

impl<'a> Stream<'a> {
    pub fn run(
        &self,
        input: Input,
        output: Output,
        progress: &dyn Progress,
        mut on_bad_row: impl FnMut(Error) -> Result<()>,
    ) -> Result<Tally> {
        keep_inputs(input.folder().as_slice(), [output.location()])?;
        input.handle().map_or(Ok(()), |file| output.must_not_be(file, "the input"))?;
        let mut encoder = self.encoder(self.lookup.format)?;
        let pool = thread_pool(self.lookup.threads)?;
        self.admit(&input, &output, encoder.has_routes(), progress)?;
        input.len().inspect(|&len| progress.start(len));
        let (dialect, chunks) = self.open(input, self.lookup.keep_columns != KeepColumns::No)?;
        self.kept(&dialect, &encoder)?.into_iter().for_each(|kept| encoder.keep(kept));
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
        let (encoder, dialect) = (&encoder, &dialect);
        let (index, mut bytes) = (OnceCell::new(), 0);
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
                        bytes += chunk
                            .as_ref()
                            .map_or(0, |chunk| chunk.input_bytes.max(chunk.text.len() as u64));
                        if index.get().is_none() && NameIndex::is_worth_making(self.table, bytes) {
                            let made = self.table.while_unchanged(|| NameIndex::new(self.table))?;
                            index.get_or_init(|| made);
                        }
                        let index = index.get();
                        pipeline.push(move || self.answer(encoder, index, dialect, &chunk?));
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
        dialect.check_count(rows).or_else(on_bad_row)?;
        writer.into_output()?.commit().map(|()| tally)
    }

    fn encoder(&self, format: Format) -> Result<Encoder<'a>> {
        let Lookup { fields, verbatim, .. } = self.lookup;
        match self.graded {
            Some(_) => {
                Encoder::of_columns(Producer::of_grades(self.table, fields)?, format, *verbatim)
            }
            None => Encoder::new(self.table, format, fields, *verbatim),
        }
    }

    fn open(&self, input: Input, whole_rows: bool) -> Result<(Dialect, Chunks)> {
        let further = self.graded.map(|column| column.wanted(self.table)).into_iter().collect();
        let wanted = RowOptions {
            columns: self.lookup.columns.clone(),
            header: self.lookup.header,
            dialect: self.lookup.dialect,
            further,
            may_lack_further: false,
            whole_rows,
            are_edges: false,
            are_weights: false,
        };
        Finder::new(self.table).open(input, &wanted)
    }

    /// Refuses answers that would be too large, where the input is a file.
    fn admit(
        &self,
        input: &Input,
        output: &Output,
        has_routes: bool,
        progress: &dyn Progress,
    ) -> Result<()> {
        let limit = output.limit(self.lookup.size_limit(output));
        let may_pass =
            has_routes || input.len().unwrap_or(0).saturating_mul(GROWTH) > limit.bytes();
        if !may_pass || limit.bytes() == u64::MAX {
            return Ok(());
        }
        input.preview(|input| {
            let Ok((dialect, chunks)) = self.open(input, false) else { return Ok(()) };
            let kept = self.kept(&dialect, &self.encoder(self.lookup.format)?)?;
            let format = kept
                .as_ref()
                .map_or(self.lookup.format, |kept| kept.format().unwrap_or(Format::Csv));
            let encoder = self.encoder(format)?;
            forecast::admit(
                self.table,
                &encoder,
                kept.as_ref(),
                (&dialect, chunks),
                limit,
                progress,
            )
        })
    }

    fn kept(&self, dialect: &Dialect, encoder: &Encoder) -> Result<Option<Kept>> {
        if self.lookup.keep_columns == KeepColumns::No {
            return Ok(None);
        }
        let kept = Kept::new(
            dialect,
            &encoder.schema().columns[Producer::PAIR_LEN..],
            self.lookup.verbatim,
            self.lookup.keep_index,
        );
        if self.lookup.keep_columns == KeepColumns::InSameFormat
            && kept.format() != Some(self.lookup.format)
        {
            let own = kept.format().map_or("text with another delimiter", Format::name);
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
        index: Option<&NameIndex>,
        dialect: &Dialect,
        chunk: &Chunk,
    ) -> Result<Answered> {
        let kept = encoder.schema().kept.as_ref();
        let echo_separator = index.and(encoder.schema().separator());
        let attempt = |trial_lookup| {
            let graded = self.graded;
            let reading = Reading {
                kept,
                graded,
                index,
                echo_separator,
                takes_any_pair: false,
                trial_lookup,
            };
            let Queries { stretches, rows, outcome } =
                Queries::read(self.table, reading, dialect, chunk)?;
            let (tally, input_bytes) = (Tally::default(), chunk.input_bytes);
            let mut answered =
                Answered { stretches: Vec::new(), rows, tally, outcome, input_bytes };
            for (batch, bad_row) in stretches {
                batch.grades.iter().for_each(|grade| answered.tally.add(grade.verdict, 1));
                answered.stretches.push((encoder.answer(batch)?, bad_row));
            }
            Ok(answered)
        };
        // A batch fails as a whole. The second attempt looks each pair up alone, to blame its row.
        match attempt(None) {
            Err(Error::TooManyWays { .. } | Error::Uncountable(_) | Error::MissingPart { .. }) => {
                attempt(Some(encoder.wanted()))
            }
            answered => answered,
        }
    }
}
