//! Turns the bytes of an input into lines of UTF-8, whether they come as gzip or UTF-16, and
//! whether lines end in LF, CRLF or CR.

use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use memchr::{memchr, memchr_iter, memchr2};

use super::cell::RawCell;
use super::dialect::Delimiter;
use super::fault::Fault;
use super::line::{SplitLine, comment};
use super::split::{NEVER_CLOSED, Splitter};
use crate::error::{Error, Result};
use crate::support::progress::checkpoint;

/// The most bytes in a line, or in a row whose quoted cells hold line breaks.
pub(super) const LINE_LIMIT: usize = 1 << 20;
pub(super) const TOO_LONG: &str = "the line is longer than the limit of 1 MiB";
/// How many bytes one read asks for.
const READ_BYTES: usize = 1 << 17;
/// How many bytes are enough to know a foreign format by its signature.
const SIGNATURE_BYTES: usize = 16;
/// Where a tar archive has its signature, `ustar`.
const TAR_SIGNATURE: std::ops::Range<usize> = 257..263;

/// A buffered stream of text that counts its lines. A caller looks at [`Self::rest`], calls
/// [`Self::read_more`] if that is too little, and then *takes* the bytes that it has used.
pub(crate) struct Text {
    name: String,
    reader: Box<dyn Read + Send>,
    bytes_read: Arc<AtomicU64>,
    /// From `start` to `end`, the text that has been read and not yet taken.
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    /// The number of the line at `start`.
    line: u64,
    /// Whether the last byte taken was a carriage return. If the next read starts with a line feed,
    /// that is the second half of a CRLF and is dropped. Waiting for it would hold a row back.
    after_return: bool,
    is_finished: bool,
    /// The most bytes in a line. METIS raises it, since one line holds all edges of a node.
    pub line_limit: usize,
}

impl Text {
    /// The text of `reader`, whose first bytes are `head`.
    pub(super) fn new(name: String, reader: Box<dyn Read + Send>, head: &[u8]) -> Result<Self> {
        let bytes_read = Arc::default();
        let counted = CountingReader { inner: reader, bytes_read: Arc::clone(&bytes_read) };
        let unpacked: Box<dyn Read + Send> = match head {
            // The signature of gzip.
            [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(counted)),
            _ => Box::new(counted),
        };
        let decoded =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(unpacked);
        let mut text = Self {
            name,
            reader: Box::new(decoded),
            bytes_read,
            buffer: Vec::new(),
            start: 0,
            end: 0,
            line: 1,
            after_return: false,
            is_finished: false,
            line_limit: LINE_LIMIT,
        };
        while text.rest().len() < SIGNATURE_BYTES
            && first_line(text.rest()).is_none()
            && text.read_more()?
        {}
        foreign_format(text.rest()).map_or(Ok(()), |advice| Err(text.error(1, advice.into())))?;
        Ok(text)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn error(&self, line: u64, fault: Fault) -> Error {
        fault.at(&self.name, "line", line)
    }

    /// The next line with its number, and without its end.
    pub fn next_line(&mut self) -> Result<Option<(u64, &[u8])>> {
        let number = self.line;
        let Some((len, with_end)) = self.peek_line()? else { return Ok(None) };
        Ok(Some((number, &self.take_line(with_end)[..len])))
    }

    /// Takes one line of `len` bytes, its end included.
    pub(super) fn take_line(&mut self, len: usize) -> &[u8] {
        self.line += 1;
        self.advance(len)
    }

    /// The coming lines that are not empty, trimmed and with their numbers. They are not taken.
    /// Only the whole lines of [`Self::ahead`] are given.
    pub fn preview(&mut self) -> Result<impl Iterator<Item = (u64, &[u8])> + Clone> {
        let (first, mut rest) = (self.line, self.ahead()?);
        let lines = std::iter::from_fn(move || {
            let (_, len) = first_line(rest)?;
            rest.split_off(..len).map(<[u8]>::trim_ascii)
        });
        Ok((first..).zip(lines).filter(|(_, line)| !line.is_empty()))
    }

    /// At least the next [`READ_BYTES`], or all that is left, without taking them. They may end
    /// within a line.
    pub fn ahead(&mut self) -> Result<&[u8]> {
        while self.rest().len() < READ_BYTES && self.read_more()? {}
        Ok(self.rest())
    }

    /// Passes over empty rows and comments, and gives the next line's number and cells without
    /// taking that line. If `delimiter` is `None`, it is set to the one that the line shows.
    pub fn peek_cells(
        &mut self,
        delimiter: &mut Option<Delimiter>,
    ) -> Result<Option<(u64, Vec<RawCell<'_>>)>> {
        while let Some((len, with_end)) = self.peek_line()? {
            let line = &self.rest()[..len];
            if comment(line).is_none() && !line.iter().all(|byte| b",;\t \"".contains(byte)) {
                let own = delimiter
                    .get_or_insert_with(|| Delimiter(SplitLine::of(0, line, None).delimiter));
                let mut cells = Vec::new();
                let record = Splitter::new(&self.rest()[..with_end], own.0).next(&mut cells);
                let record = record.filter(|record| record.is_well_quoted);
                let unclosed = || self.error(self.line, NEVER_CLOSED.into());
                return record.map(|_| Some((self.line, cells))).ok_or_else(unclosed);
            }
            self.take_line(with_end);
        }
        Ok(None)
    }

    /// Reads until [`Self::rest`] starts with a whole line, and gives the line's length without and
    /// with its line end. `None` means that the input has ended.
    pub(super) fn peek_line(&mut self) -> Result<Option<(usize, usize)>> {
        let mut seen = 0;
        loop {
            let line = first_line(&self.rest()[seen..])
                .map(|(len, with_end)| (seen + len, seen + with_end));
            seen = line.map_or(self.rest().len(), |(len, _)| len);
            if seen > self.line_limit {
                let reason =
                    format!("the line is longer than the limit of {} MiB", self.line_limit >> 20);
                return Err(self.error(self.line, reason.into()));
            } else if line.is_some() || !self.read_more()? {
                return Ok(line);
            }
        }
    }

    /// The number of the line that [`Self::rest`] starts on.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// The text that has been read and not yet taken.
    #[inline]
    pub fn rest(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// Takes the first `len` bytes of [`Self::rest`].
    pub fn take(&mut self, len: usize) -> &[u8] {
        self.line += line_ends(&self.rest()[..len]);
        self.advance(len)
    }

    fn advance(&mut self, len: usize) -> &[u8] {
        self.start += len;
        let taken = &self.buffer[self.start - len..self.start];
        self.after_return = taken.last().map_or(self.after_return, |&last| last == b'\r');
        taken
    }

    /// How many bytes of the file were read since the last call.
    pub(super) fn take_bytes_read(&self) -> u64 {
        self.bytes_read.swap(0, Relaxed)
    }

    /// Adds one read to [`Self::rest`]. At the end of the input it adds a line feed, if the last
    /// line lacks one. Only the calls after that return `false`.
    pub fn read_more(&mut self) -> Result<bool> {
        if self.is_finished {
            return Ok(false);
        }
        checkpoint()?;
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        self.buffer.resize(self.buffer.len().max(self.end + READ_BYTES), 0);
        match self.reader.read(&mut self.buffer[self.end..][..READ_BYTES]) {
            Ok(0) => {
                self.is_finished = true;
                self.buffer[self.end] = b'\n';
                self.end += usize::from(!matches!(self.rest(), [] | [.., b'\n' | b'\r']));
            }
            Ok(len) => {
                self.end += len;
                let ends_return = std::mem::take(&mut self.after_return) && self.buffer[0] == b'\n';
                self.start = usize::from(ends_return);
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(Error::io("read", Path::new(&self.name))(error)),
        }
        Ok(true)
    }
}

/// The length of the first line without and with its line end. `None` if `text` has no line end.
#[inline]
pub(super) fn first_line(text: &[u8]) -> Option<(usize, usize)> {
    memchr2(b'\n', b'\r', text).map(|len| (len, past_line_end(text, len)))
}

/// Where the text goes on after the line end at `end`.
#[inline]
pub(super) fn past_line_end(text: &[u8], end: usize) -> usize {
    end + if text[end..].starts_with(b"\r\n") { 2 } else { 1 }
}

/// Counts the line ends in `text`. LF, CRLF and a lone CR each count once.
pub(super) fn line_ends(text: &[u8]) -> u64 {
    let feeds = memchr_iter(b'\n', text).count() as u64;
    if memchr(b'\r', text).is_none() {
        return feeds;
    }
    // The count for 128 bytes fits in a `u8`, which lets the compiler use vector instructions.
    let lone_returns = text.chunks(128).zip(text[1..].chunks(128)).map(|(bytes, next)| {
        let is_lone = |(&byte, &next)| u8::from((byte == b'\r') & (next != b'\n'));
        u64::from(bytes.iter().zip(next).map(is_lone).sum::<u8>())
    });
    feeds + lone_returns.sum::<u64>() + u64::from(text.ends_with(b"\r"))
}

/// Counts the bytes of a file before they are unpacked, so that progress can be compared with the
/// file's size.
struct CountingReader {
    inner: Box<dyn Read + Send>,
    bytes_read: Arc<AtomicU64>,
}

impl Read for CountingReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = self.inner.read(buffer)?;
        self.bytes_read.fetch_add(len as u64, Relaxed);
        Ok(len)
    }
}

/// What to say about a file that starts with `head`, if it is not text that can be read.
pub(super) fn foreign_format(head: &[u8]) -> Option<&'static str> {
    const WORKBOOK: &str =
        "this is a workbook or a zip archive; save the sheet as CSV, or unzip the archive";
    let signatures: [(&[u8], &str); 8] = [
        (b"PK\x03\x04", WORKBOOK),
        (b"\xd0\xcf\x11\xe0", "this is an Excel workbook; save the sheet as CSV"),
        (b"\x28\xb5\x2f\xfd", "this file is compressed with zstd; pipe it in through `zstd -dc`"),
        (b"\xfd7zXZ", "this file is compressed with xz; pipe it in through `xz -dc`"),
        (b"BZh9", "this file is compressed with bzip2; pipe it in through `bzip2 -dc`"),
        (b"PAR1\x15", "this is a Parquet file, where plain text or gzip is expected"),
        (b"\x93NUMPY", "this is a NumPy array; save it with numpy.savetxt"),
        (b"HIDESEEK", "this is a hideseek table, not a file of rows"),
    ];
    let known = signatures.iter().find(|(signature, _)| head.starts_with(signature));
    let has_nul =
        head.iter().take(SIGNATURE_BYTES).take_while(|&&byte| byte != b'\n').any(|&byte| byte == 0);
    let binary = "this is binary data, or UTF-16 without a byte-order mark; save it as UTF-8 text";
    let is_tar = matches!(head.get(TAR_SIGNATURE), Some(b"ustar\0" | b"ustar "))
        && head[..TAR_SIGNATURE.start].contains(&0);
    let tar = "this is a tar archive; unpack it with `tar -xf`, and name the file in it";
    known.map(|&(_, advice)| advice).or(is_tar.then_some(tar)).or(has_nul.then_some(binary))
}
