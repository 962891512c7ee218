//! Answers files and streams of queries.
//!
//! A reader thread cuts the input into chunks of whole rows, rayon's threads read and answer them,
//! and the calling thread writes the answers in order.

use std::cell::OnceCell;
use std::sync::mpsc::TryRecvError;

use super::finder::Finder;
use super::queries::Queries;
use super::writer::write_one;
use super::{Encoder, RowWriter, Rows, forecast};
use crate::formats::Kept;
use crate::rows::{self, Cell, Chunk, Chunks, Commas, NodeKind, Shape, Wanted};
use crate::support::pipeline::{Pipeline, thread_pool};
use crate::{
    Choice, DEFAULT_SIZE_LIMIT, Error, Field, Format, Input, Output, Progress, Result, Setting,
    Table,
};

/// Without routes, answers take at most about so many times the bytes of plain queries.
const GROWTH: u64 = 16;
/// The most chunks in flight, which bounds the memory on any number of cores.
const IN_FLIGHT_LIMIT: usize = 32;

/// How to answer queries.
///
/// ```
/// use hideseek::{Input, Lookup, Output, Table};
///
/// # let folder = tempfile::tempdir()?;
/// # let answers = folder.path().join("answers.csv");
/// # let table = Table::open("data/golden/runs.table")?;
/// let input = Input::from_reader("queries", "To;From\n17;5\n".as_bytes());
/// Lookup::default().answer_all(&table, input, Output::create(&answers)?, &(), Err)?;
/// assert_eq!(std::fs::read_to_string(&answers)?, "n,k,distance,ways\n5,17,4,2\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Lookup {
    /// The format of the answers.
    pub format: Format,
    /// The fields to write. Empty stands for the distance, and the ways if the table has them.
    pub fields: Vec<Field>,
    /// The names, or the numbers from 1, of the columns of N and K; `None` to recognise them.
    pub columns: Option<[String; 2]>,
    /// Whether the first row is a header; `None` to recognise one.
    pub header: Option<bool>,
    /// Whether to write each row of the input whole, before the fields of its answer.
    pub keep_columns: KeepColumns,
    /// Whether to leave a name or a kept cell as it is where a spreadsheet would run it. Otherwise it gets a
    /// leading `'`.
    pub verbatim: bool,
    /// The most bytes that the answers may take. `None` stands for [`DEFAULT_SIZE_LIMIT`] in a
    /// file, and for no limit in a stream.
    pub size_limit: Option<u64>,
    /// The number of threads, or `None` for one on each core.
    pub threads: Option<usize>,
}

/// Whether a [`Lookup`] writes its input's columns. That is always done in the input's own format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum KeepColumns {
    /// It writes N and K alone.
    #[default]
    No,
    /// It writes them, and [`Lookup::format`] is not used.
    InAnyFormat,
    /// It writes them, and fails unless the input has [`Lookup::format`].
    InSameFormat,
}

/// The answers to a chunk.
struct Answered {
    /// Each stretch of rows, and the bad row after it.
    stretches: Vec<(Rows, Option<Error>)>,
    /// The rows that it held, good or bad.
    rows: u64,
    /// An error if no more rows can be read.
    outcome: Result<()>,
    input_bytes: u64,
}

impl Lookup {
    /// Answers one query whose N and K are spelled as in a file, and commits `output`.
    pub fn answer_one(&self, table: &Table, [n, k]: [&str; 2], output: Output) -> Result<()> {
        let encoder = self.encoder(table, self.format)?;
        let [n, k] =
            [n, k].map(|text| Cell { text: text.as_bytes().into(), commas: Commas::GroupDigits });
        let (pair, size_limit) = (Finder::new(table).pair(&n, &k)?, self.size_limit(&output));
        write_one(&encoder, pair, output, size_limit)
    }

    /// The words of a typed line, for [`Self::answer_one`]. Text names are split as the cells of a
    /// file's first row are, so one with a space in it needs quotes, or a comma or a tab beside it.
    pub fn typed_words(table: &Table, line: &str) -> Vec<String> {
        if table.has_text_names() {
            return rows::cells_of(line.trim());
        }
        let separator = if line.trim().contains([' ', '\t']) { [' ', '\t'] } else { [',', ';'] };
        let words = line.split(separator).map(|word| word.trim_matches([',', ' ']));
        words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
    }

    /// Answers every query of `input`, in order and in flat memory, and commits `output`. An answer
    /// is written as soon as no more input is waiting. Progress is in bytes of input.
    ///
    /// Answers with routes are refused at the start if they would pass the size limit or the free
    /// disk. For that, a stream that is answered into a file is first copied to a temporary file.
    ///
    /// `on_bad_row` gets an [`Error::BadQuery`] for each row that cannot be read. It returns `Ok`
    /// to skip the row, or an error to stop; pass `Err` to stop at the first.
    pub fn answer_all(
        &self,
        table: &Table,
        mut input: Input,
        output: Output,
        progress: &dyn Progress,
        mut on_bad_row: impl FnMut(Error) -> Result<()>,
    ) -> Result<()> {
        input.must_differ_from(&output)?;
        let mut encoder = self.encoder(table, self.format)?;
        let pool = thread_pool(self.threads)?;
        self.admit(table, &mut input, &output, encoder.has_routes(), progress)?;
        input.len().inspect(|&len| progress.start(len));
        let (shape, chunks) = self.open(table, input)?;
        self.kept(&shape, &encoder)?.into_iter().for_each(|kept| encoder.keep(kept));
        if encoder.schema().format == Format::Parquet && output.is_terminal() {
            return Err(Error::advised(
                "Parquet is binary",
                "name a file with {}",
                [Setting::Named("output")],
            ));
        }

        let size_limit = self.size_limit(&output);
        let (mut writer, mut rows) = (RowWriter::new(&encoder, &pool, output, size_limit)?, 0);
        let mut write = |answered: Result<Answered>| {
            let answered = answered?;
            for (stretch, bad_row) in answered.stretches {
                writer.write(stretch, progress)?;
                bad_row.map_or(Ok(()), &mut on_bad_row)?;
            }
            rows += answered.rows;
            answered.outcome.and_then(|()| progress.step(answered.input_bytes))
        };
        let chunks = chunks.read_ahead()?;
        let (encoder, shape) = (&encoder, &shape);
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
                    Ok(chunk) => pipeline.push(move || answer(table, encoder, shape, &chunk?)),
                    Err(_) => match pipeline.pop() {
                        Some(answered) => write(answered)?,
                        None => return Ok::<(), Error>(()),
                    },
                }
            }
        })?;
        shape.check_count(rows).or_else(on_bad_row)?;
        writer.into_output()?.commit()
    }

    fn size_limit(&self, output: &Output) -> u64 {
        self.size_limit.unwrap_or(output.file().map_or(u64::MAX, |_| DEFAULT_SIZE_LIMIT))
    }

    fn encoder<'a>(&self, table: &'a Table, format: Format) -> Result<Encoder<'a>> {
        Encoder::new(table, format, &self.fields, self.verbatim)
    }

    fn open(&self, table: &Table, input: Input) -> Result<(Shape, Chunks)> {
        let wanted =
            Wanted { columns: self.columns.clone(), header: self.header, further: Vec::new() };
        if !table.has_text_names() {
            return rows::open(input, &wanted, NodeKind::Numbers);
        }
        let (names, damage) = (table.names(), OnceCell::new());
        let is_node = |name: &[u8]| {
            names.find_key(name).map_err(|error| damage.set(error)).is_ok_and(|node| node.is_some())
        };
        let opened = rows::open(input, &wanted, NodeKind::Named(&is_node));
        damage.into_inner().map_or(opened, Err)
    }

    /// Refuses answers that would be too large, where the input can be read ahead.
    fn admit(
        &self,
        table: &Table,
        input: &mut Input,
        output: &Output,
        has_routes: bool,
        progress: &dyn Progress,
    ) -> Result<()> {
        let limit = output.limit(self.size_limit(output));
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
            let Ok((shape, chunks)) = self.open(table, input) else { return Ok(()) };
            let kept = self.kept(&shape, &self.encoder(table, self.format)?)?;
            let format =
                kept.as_ref().map_or(self.format, |kept| kept.format().unwrap_or(Format::Csv));
            let encoder = self.encoder(table, format)?;
            forecast::admit(table, &encoder, kept.as_ref(), (&shape, chunks), limit, progress)
        })?
    }

    fn kept(&self, shape: &Shape, encoder: &Encoder) -> Result<Option<Kept>> {
        if self.keep_columns == KeepColumns::No {
            return Ok(None);
        }
        let kept = Kept::new(shape, &encoder.schema().fields, self.verbatim);
        if self.keep_columns == KeepColumns::InSameFormat && kept.format() != Some(self.format) {
            let own = kept.format().map_or("text between spaces or bars", Format::name);
            return Err(Error::advised(
                format!(
                    "the input is {own}, and its columns cannot be kept as {}",
                    self.format.name()
                ),
                "{} writes the input's own format, so ask for no other",
                [Setting::On("keep_columns")],
            ));
        }
        Ok(Some(kept))
    }
}

fn answer(table: &Table, encoder: &Encoder, shape: &Shape, chunk: &Chunk) -> Result<Answered> {
    let (stretches, outcome) = Queries::read(table, encoder.schema().kept.as_ref(), shape, chunk)?;
    let mut answered =
        Answered { stretches: Vec::new(), rows: 0, outcome, input_bytes: chunk.input_bytes };
    for (batch, bad_row) in stretches {
        answered.rows += batch.pairs.len() as u64 + u64::from(bad_row.is_some());
        answered.stretches.push((encoder.answer(batch)?, bad_row));
    }
    Ok(answered)
}
