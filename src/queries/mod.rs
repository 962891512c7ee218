//! Answers files and streams of queries.
//!
//! `preamble` reads up to the first query and settles the dialect. A reader thread then cuts the
//! rest into chunks of whole rows (`input`), rayon's threads parse and answer them (`rows`), and
//! the calling thread writes the answers in order.

mod columns;
mod input;
mod json;
mod line;
mod number;
mod plain;
mod preamble;
mod records;
mod rows;

use std::sync::mpsc::{Receiver, TryRecvError, sync_channel};

pub use input::Input;
use input::{Chunker, Stop};
pub use number::parse_number;
use preamble::Preamble;
use rows::{Dialect, Parsed};

use crate::formats::{Encoder, RowWriter, Rows};
use crate::queries::number::{Commas, position};
use crate::support::pipeline::{Pipeline, thread_pool};
use crate::{Error, Field, Format, Output, Progress, Result, Table};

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
    /// The number of threads, or `None` for one on each core.
    pub threads: Option<usize>,
}

impl Lookup {
    /// Answers one query whose N and K are spelled as in a file, and commits `output`.
    pub fn answer_one(&self, table: &Table, [n, k]: [&str; 2], output: Output) -> Result<()> {
        let encoder = Encoder::new(table, self.format, &self.fields)?;
        let read = |name, text: &str| {
            position(name, text.as_bytes(), Commas::GroupDigits, table.max())
                .map_err(Error::BadPosition)
        };
        let rows = encoder.look_up(&[(read("N", n)?, read("K", k)?)])?;
        let mut writer = RowWriter::new(&encoder, output, u64::MAX)?;
        writer.write(rows, &())?;
        writer.into_output()?.commit()
    }

    /// Answers every query of `input`, in order and in flat memory, and commits `output`. An answer
    /// is written as soon as no more input is waiting. Progress is in bytes of input.
    ///
    /// `on_bad_row` gets an [`Error::BadQuery`] for each row that cannot be read. It returns `Ok`
    /// to skip the row, or an error to stop; pass `Err` to stop at the first.
    pub fn answer_all(
        &self,
        table: &Table,
        input: Input,
        output: Output,
        progress: &dyn Progress,
        on_bad_row: impl FnMut(Error) -> Result<()>,
    ) -> Result<()> {
        input.must_differ_from(&output)?;
        let encoder = Encoder::new(table, self.format, &self.fields)?;
        let pool = thread_pool(self.threads)?;
        input.len().inspect(|&len| progress.start(len));
        let name = input.name().to_owned();
        let mut chunker = Chunker::new(input);
        let Preamble { dialect, first_line, count } =
            preamble::read(&mut chunker, self.columns.as_ref())
                .map_err(|stop| stop.into_error(&name, 1))?;

        let writer = RowWriter::new(&encoder, output, u64::MAX)?;
        let mut answers = Answers { writer, progress, on_bad_row, name, line: first_line, rows: 0 };
        let chunks = read_ahead(chunker, &dialect)?;
        let answer = |chunk: &[u8]| {
            let mut parsed = dialect.parse(chunk, table.max());
            // Rows are encoded between the bad ones, so that output can stop just before any of
            // them.
            let ends =
                parsed.bad_rows.iter().map(|bad| bad.pairs_before).chain([parsed.pairs.len()]);
            let stretches = ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end));
            let rows: Result<_> =
                stretches.map(|stretch| encoder.look_up(&parsed.pairs[stretch])).collect();
            parsed.pairs = Vec::new();
            Ok((parsed, rows?))
        };
        pool.in_place_scope_fifo(|scope| {
            let mut pipeline = Pipeline::new(scope);
            let most_in_flight = 2 * pool.current_num_threads() + 1;
            loop {
                let chunk = match pipeline.in_flight() {
                    0 => chunks.recv().map_err(TryRecvError::from),
                    in_flight if in_flight < most_in_flight => chunks.try_recv(),
                    _ => Err(TryRecvError::Empty),
                };
                match chunk {
                    Ok(Ok((chunk, input_bytes))) => {
                        pipeline.push(move || (answer(&chunk), input_bytes))
                    }
                    Ok(Err(stop)) => {
                        std::iter::from_fn(|| pipeline.pop())
                            .try_for_each(|done| answers.write(done))?;
                        return Err(stop.into_error(&answers.name, answers.line));
                    }
                    Err(_) => match pipeline.pop() {
                        Some(done) => answers.write(done)?,
                        None => return Ok(()),
                    },
                }
            }
        })?;
        answers.finish(count)
    }
}

/// Whole rows, and the bytes of input that were read for them.
type Chunk = (Vec<u8>, u64);

/// Reads on a thread of its own, so that waiting for input never holds an answer back. The thread
/// is not joined: after a failure it may be waiting for input that never comes.
fn read_ahead(mut chunker: Chunker, dialect: &Dialect) -> Result<Receiver<Result<Chunk, Stop>>> {
    let (sender, receiver) = sync_channel(2);
    let mut splitter = dialect.splitter();
    let read = move || {
        while let Some(chunk) = chunker.next_chunk(&mut splitter).transpose() {
            let is_last = chunk.is_err();
            if sender.send(chunk.map(|chunk| (chunk, chunker.take_bytes_read()))).is_err()
                || is_last
            {
                break;
            }
        }
    };
    std::thread::Builder::new().spawn(read).map_err(Error::no_threads)?;
    Ok(receiver)
}

/// The writing end, which keeps count of lines and rows.
struct Answers<'a, F> {
    writer: RowWriter<'a>,
    progress: &'a dyn Progress,
    on_bad_row: F,
    name: String,
    /// The line that the next chunk starts on.
    line: u64,
    rows: u64,
}

impl<F: FnMut(Error) -> Result<()>> Answers<'_, F> {
    fn write(&mut self, (answered, input_bytes): (Result<(Parsed, Vec<Rows>)>, u64)) -> Result<()> {
        let (parsed, stretches) = answered?;
        let mut bad_rows = parsed.bad_rows.into_iter();
        for rows in stretches {
            self.writer.write(rows, self.progress)?;
            if let Some(bad) = bad_rows.next() {
                self.report(self.line + bad.lines_before, bad.reason)?;
            }
        }
        self.line += parsed.lines;
        self.rows += parsed.rows;
        if let Some(reason) = parsed.fault {
            return Err(Stop::Fault(0, reason).into_error(&self.name, self.line));
        }
        self.progress.step(input_bytes)
    }

    fn report(&mut self, line: u64, reason: String) -> Result<()> {
        (self.on_bad_row)(Error::BadQuery { input: self.name.clone(), line, reason })
    }

    /// `count` is the line that announced the number of queries, and that number.
    fn finish(mut self, count: Option<(u64, u64)>) -> Result<()> {
        match count {
            Some((line, count)) if count != self.rows => {
                let reason = format!(
                    "`{count}` stands alone, so it is taken as the number of queries, but the input holds {}",
                    self.rows
                );
                self.report(line, reason)?;
            }
            _ => {}
        }
        self.writer.into_output()?.commit()
    }
}
