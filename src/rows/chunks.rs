//! Cuts an input into chunks of whole rows, which threads can then read side by side.

use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::JoinHandle;

use memchr::{memrchr, memrchr2};

use super::dialect::RowFormat;
use super::json;
use super::line::comment;
use super::split::{BLANKS, NEVER_CLOSED, Splitter};
use super::text::{LINE_LIMIT, TOO_LONG, Text, first_line, past_line_end};
use crate::error::{Error, Result};

/// About the most cells in a chunk of text. A short row counts with the header's width, since a
/// writer that keeps the columns fills it up to that.
const CHUNK_CELLS: usize = 1 << 20;
/// The shortest row, such as `1 2` with its line feed.
const LEAST_ROW_BYTES: usize = 4;
const OPEN_ARRAY: &str = "the JSON array is never closed, or has a record of over 1 MiB";

/// Some whole rows, as `text` or as `stored` columns of Parquet.
#[derive(Default)]
pub(crate) struct Chunk {
    pub text: Vec<u8>,
    pub stored: ParquetRows,
    /// The number of the first line, or of the first row in Parquet.
    pub line: u64,
    /// How many bytes of the file were read for this chunk, for reports of progress.
    pub input_bytes: u64,
}

/// Rows of Parquet, with the file's own types. It is empty in a chunk of text.
#[derive(Default)]
pub(crate) struct ParquetRows(#[cfg(feature = "parquet")] pub Option<arrow_array::RecordBatch>);

impl ParquetRows {
    #[cfg_attr(not(feature = "parquet"), allow(unused_variables))]
    pub fn slice(&self, rows: std::ops::Range<usize>) -> Self {
        Self(
            #[cfg(feature = "parquet")]
            self.0.as_ref().map(|all| all.slice(rows.start, rows.len())),
        )
    }
}

/// An iterator over the chunks of an input. After an error it gives no more.
pub(crate) struct Chunks(Option<Box<dyn FnMut() -> Result<Option<Chunk>> + Send>>);

impl Chunks {
    pub(super) fn new(next: impl FnMut() -> Result<Option<Chunk>> + Send + 'static) -> Self {
        Self(Some(Box::new(next)))
    }

    /// The chunks in `first`, which are comments from the top, and then the rows of `text`.
    pub(super) fn of_text(first: Vec<Chunk>, mut text: Text, form: &RowFormat) -> Self {
        let (delimiter, width) = match form {
            RowFormat::Json(true) => return Self::of_array(text),
            RowFormat::Delimited(grid) => (grid.delimiter, grid.width),
            _ => (BLANKS, 1),
        };
        let chunk_len = move |rest: &[u8]| {
            match whole_len(first_lines(rest, CHUNK_CELLS / width), delimiter) {
                // A single row has more lines than a chunk should, and cannot be cut.
                0 => whole_len(rest, delimiter),
                len => len,
            }
        };
        let mut first = first.into_iter();
        Self::new(move || match first.next() {
            Some(comment) => Ok(Some(comment)),
            None => cut(&mut text, chunk_len),
        })
    }

    /// The chunks of one JSON array, whose opening bracket has been taken.
    fn of_array(mut text: Text) -> Self {
        let mut is_closed = false;
        Self::new(move || {
            if !is_closed {
                let chunk = match cut(&mut text, json::whole_len) {
                    Ok(None) | Err(Error::BadQuery { .. }) => {
                        Err(text.error(text.line(), OPEN_ARRAY.into()))
                    }
                    chunk => chunk,
                }?;
                is_closed = chunk.as_ref().is_some_and(|chunk| chunk.text.ends_with(b"]"));
                return Ok(chunk);
            }
            while let Some((number, after)) = text.next_line()? {
                if !json::is_no_record(after) {
                    return Err(text.error(number, "there is more after the JSON array".into()));
                }
            }
            Ok(None)
        })
    }

    /// Reads on a thread of its own, so that waiting for input never holds an answer back. Join the
    /// thread only at the end of the chunks: after a failure it may wait for input that never comes.
    pub fn read_ahead(mut self) -> Result<(Receiver<Result<Chunk>>, JoinHandle<()>)> {
        let (sender, receiver) = sync_channel(2);
        let read = move || _ = self.try_for_each(|chunk| sender.send(chunk).ok());
        Ok((receiver, std::thread::Builder::new().spawn(read).map_err(Error::no_threads)?))
    }
}

impl Iterator for Chunks {
    type Item = Result<Chunk>;

    fn next(&mut self) -> Option<Result<Chunk>> {
        let chunk = self.0.as_mut()?().transpose();
        self.0.take_if(|_| !matches!(chunk, Some(Ok(_))));
        chunk
    }
}

/// Takes the next chunk from `text`. `whole_len` tells how many of some bytes are whole rows. More
/// input is read only if no whole row is at hand, so a lone row is passed on at once.
fn cut(text: &mut Text, whole_len: impl Fn(&[u8]) -> usize) -> Result<Option<Chunk>> {
    loop {
        let (len, line) = (whole_len(text.rest()), text.line());
        if len > 0 {
            let (input_bytes, text) = (text.take_bytes_read(), text.take(len).to_vec());
            return Ok(Some(Chunk { text, stored: ParquetRows::default(), line, input_bytes }));
        } else if text.rest().len() > LINE_LIMIT || !text.read_more()? {
            let reason = first_line(text.rest()).map_or(TOO_LONG, |_| NEVER_CLOSED);
            return if text.rest().is_empty() {
                Ok(None)
            } else {
                Err(text.error(line, reason.into()))
            };
        }
    }
}

/// How many bytes at the start of `text` are whole records and comments. A line end inside quotes
/// ends no record, so text with quotes may have to be split to find out.
fn whole_len(text: &[u8], delimiter: u8) -> usize {
    let text = &text[..memrchr2(b'\n', b'\r', text).map_or(0, |end| end + 1)];
    // A quote after ordinary text either closes a cell or is ordinary itself. If the last quote is
    // such a one, no cell is open, and the text need not be split.
    let is_closed = |quote| {
        text[..quote].last().is_some_and(|&it| it != delimiter && !b"\" \n\r".contains(&it))
    };
    if delimiter == BLANKS || memrchr(b'"', text).is_none_or(is_closed) {
        return text.len();
    }
    let (mut splitter, mut cells) = (Splitter::new(text, delimiter), Vec::new());
    while let Some((len, with_end)) = first_line(splitter.rest()) {
        if comment(&splitter.rest()[..len]).is_some() {
            splitter.skip(with_end);
        } else if splitter.next(&mut cells).is_none() {
            break;
        }
        cells.clear();
    }
    splitter.at
}

/// The start of `text`, with no more than about `most` lines.
fn first_lines(text: &[u8], most: usize) -> &[u8] {
    // Counting lines takes time, so it is skipped where the text is too short to hold too many.
    let end = (text.len() / LEAST_ROW_BYTES > most)
        .then(|| memchr::memchr2_iter(b'\n', b'\r', text).nth(most));
    end.flatten().map_or(text, |end| &text[..past_line_end(text, end)])
}
