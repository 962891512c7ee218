//! Cuts an input into chunks of whole rows, which threads can then read side by side.

use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::JoinHandle;

use super::cells::{self, BLANKS};
use super::text::{LINE_LIMIT, TOO_LONG, Text, first_line, past_line_end};
use super::{Form, json, line};
use crate::{Error, Result};

/// The most cells in a chunk, once its short rows are filled up to the header's width.
const CHUNK_CELLS: usize = 1 << 20;

pub(crate) struct Chunk {
    pub(super) text: Vec<u8>,
    /// The number of its first line.
    pub line: u64,
    /// The bytes of input that were read for it.
    pub input_bytes: u64,
}

impl Chunk {
    /// The length of its text, by which a caller can make room.
    pub fn len(&self) -> usize {
        self.text.len()
    }
}

/// The chunks of an input. It ends after an error.
pub(crate) struct Chunks(Option<Box<dyn FnMut() -> Result<Option<Chunk>> + Send>>);

impl Chunks {
    pub(super) fn new(next: impl FnMut() -> Result<Option<Chunk>> + Send + 'static) -> Self {
        Self(Some(Box::new(next)))
    }

    pub(super) fn of_text(mut text: Text, form: &Form) -> Self {
        let (delimiter, width) = match form {
            Form::Json(records) if records.is_array => return Self::of_array(text),
            Form::Delimited(grid) => (grid.delimiter, grid.width),
            _ => (BLANKS, 1),
        };
        let whole_len = move |rest: &[u8]| {
            let lines = first_lines(rest, CHUNK_CELLS / width);
            // One row may have more lines than that.
            let len = cells::whole_len(lines, delimiter);
            if len == 0 && lines.len() < rest.len() {
                cells::whole_len(rest, delimiter)
            } else {
                len
            }
        };
        Self::new(move || match cut(&mut text, whole_len)? {
            None if !text.rest().is_empty() => {
                let reason = first_line(text.rest()).map_or(TOO_LONG, |_| cells::NEVER_CLOSED);
                Err(text.error(text.line(), reason.into()))
            }
            chunk => Ok(chunk),
        })
    }

    fn of_array(mut text: Text) -> Self {
        let mut is_closed = false;
        Self::new(move || {
            if !is_closed {
                let chunk = cut(&mut text, json::whole_len)?.ok_or_else(|| {
                    let reason = "the JSON array is never closed, or has a record of over 1 MiB";
                    text.error(text.line(), reason.into())
                })?;
                is_closed = chunk.text.ends_with(b"]");
                return Ok(Some(chunk));
            }
            while let Some((number, after)) = text.next_line()? {
                if !line::is_passed_over(after) {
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

/// The next whole rows, unless the text ends or a row passes the limit first. It reads only when it
/// holds none, so a lone row is passed on at once.
fn cut(text: &mut Text, whole_len: impl Fn(&[u8]) -> usize) -> Result<Option<Chunk>> {
    loop {
        let (len, line) = (whole_len(text.rest()), text.line());
        if len > 0 {
            let input_bytes = text.take_bytes_read();
            return Ok(Some(Chunk { text: text.take(len).to_vec(), line, input_bytes }));
        } else if text.rest().len() > LINE_LIMIT || !text.read_more()? {
            return Ok(None);
        }
    }
}

/// The start of `text`, with no more than about `most` lines.
fn first_lines(text: &[u8], most: usize) -> &[u8] {
    // Counting takes time, and a row takes four bytes at least.
    let end = (text.len() / 4 > most).then(|| memchr::memchr2_iter(b'\n', b'\r', text).nth(most));
    end.flatten().map_or(text, |end| &text[..past_line_end(text, end)])
}
