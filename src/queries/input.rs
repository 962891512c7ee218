//! Where queries come from, and how that text is cut into chunks of whole rows.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use encoding_rs_io::DecodeReaderBytesBuilder;
use same_file::Handle;

use super::records::Splitter;
use crate::{Error, Output, Result};

/// The longest line, or row with line breaks in it.
pub(super) const LINE_LIMIT: usize = 1 << 20;
pub(super) const TOO_LONG: &str = "the line is longer than the limit of 1 MiB";
const CHUNK_BYTES: usize = 1 << 17;

/// A file or stream of queries, in UTF-8, or in UTF-16 with a byte-order mark.
pub struct Input {
    name: String,
    reader: Box<dyn Read + Send>,
    file: Option<Handle>,
}

impl Input {
    /// The file at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let file = File::open(path).map_err(Error::io("read", path))?;
        let handle = file.try_clone().and_then(Handle::from_file).ok();
        Ok(Self { file: handle, ..Self::from_reader(path.display().to_string(), file) })
    }

    /// Standard input.
    pub fn stdin() -> Self {
        Self { file: Handle::stdin().ok(), ..Self::from_reader("standard input", io::stdin()) }
    }

    /// Any reader. Messages call it `name`.
    pub fn from_reader(name: impl Into<String>, reader: impl Read + Send + 'static) -> Self {
        Self { name: name.into(), reader: Box::new(reader), file: None }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// The size, if this is a regular file.
    pub(super) fn len(&self) -> Option<u64> {
        let metadata = self.file.as_ref()?.as_file().metadata().ok()?;
        metadata.is_file().then_some(metadata.len())
    }

    pub(super) fn must_differ_from(&self, output: &Output) -> Result<()> {
        self.file.as_ref().map_or(Ok(()), |file| output.must_not_be(file, "the input"))
    }
}

impl std::fmt::Debug for Input {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Input").field(&self.name).finish()
    }
}

/// Why no more can be read.
pub(super) enum Stop {
    Io(io::Error),
    /// A fault so many lines after the last chunk.
    Fault(u64, String),
}

impl Stop {
    pub fn into_error(self, input: &str, next_line: u64) -> Error {
        match self {
            Self::Io(error) => Error::io("read", Path::new(input))(error),
            Self::Fault(lines, reason) => {
                Error::BadQuery { input: input.to_owned(), line: next_line + lines, reason }
            }
        }
    }
}

/// Counts bytes before they are decoded, which is what a progress bar must compare with a size.
struct Counted(Box<dyn Read + Send>, Arc<AtomicU64>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&len| _ = self.1.fetch_add(len as u64, Relaxed))
    }
}

pub(super) struct Chunker {
    reader: Box<dyn Read + Send>,
    bytes_read: Arc<AtomicU64>,
    buffer: Box<[u8]>,
    /// Text that has been read and not yet handed on.
    pub pending: Vec<u8>,
    /// Whether the last byte read was a carriage return. It is given its line feed at once, since
    /// waiting to see would hold a query back, so a real one is dropped.
    after_return: bool,
    is_finished: bool,
}

impl Chunker {
    pub fn new(input: Input) -> Self {
        let bytes_read = Arc::default();
        let counted = Counted(input.reader, Arc::clone(&bytes_read));
        let reader = Box::new(
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(counted),
        );
        let buffer = vec![0; CHUNK_BYTES].into();
        Self {
            reader,
            bytes_read,
            buffer,
            pending: Vec::new(),
            after_return: false,
            is_finished: false,
        }
    }

    pub fn take_bytes_read(&self) -> u64 {
        self.bytes_read.swap(0, Relaxed)
    }

    /// Reads once into `pending`, and at the end completes the last line. Returns `false` after
    /// that.
    pub fn read_more(&mut self) -> Result<bool, Stop> {
        if self.is_finished {
            return Ok(false);
        }
        let text = match self.reader.read(&mut self.buffer) {
            Ok(len) => &self.buffer[..len],
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return Ok(true),
            Err(error) => return Err(Stop::Io(error)),
        };
        self.is_finished = text.is_empty();
        if self.is_finished && !self.pending.is_empty() {
            self.pending.push(b'\n');
        }
        self.pending.extend_from_slice(
            text.strip_prefix(b"\n").filter(|_| self.after_return).unwrap_or(text),
        );
        self.after_return = text.ends_with(b"\r");
        if self.after_return {
            self.pending.push(b'\n');
        }
        Ok(true)
    }

    /// The next whole rows. It reads only when it holds none, so a lone query is passed on at once.
    pub fn next_chunk(&mut self, splitter: &mut Splitter) -> Result<Option<Vec<u8>>, Stop> {
        loop {
            let whole = splitter.whole_len(&self.pending);
            if whole > 0 {
                let rest = self.pending[whole..].to_vec();
                self.pending.truncate(whole);
                return Ok(Some(std::mem::replace(&mut self.pending, rest)));
            }
            if self.pending.len() > LINE_LIMIT || !self.read_more()? {
                let reason = match memchr::memchr2(b'\n', b'\r', &self.pending) {
                    Some(_) => "a quote opens a cell here and is never closed",
                    None if self.pending.is_empty() => return Ok(None),
                    None => TOO_LONG,
                };
                return Err(Stop::Fault(0, reason.to_owned()));
            }
        }
    }
}

/// What to say about a file that starts with `head`, if it is not text that can be read.
pub(super) fn foreign_format(head: &[u8]) -> Option<&'static str> {
    const WORKBOOK: &str =
        "this is a workbook or a zip archive; save the sheet as CSV, or unzip the archive";
    let signatures: [(&[u8], &str); 9] = [
        (b"PK\x03\x04", WORKBOOK),
        (b"\xd0\xcf\x11\xe0", "this is an Excel workbook; save the sheet as CSV"),
        (
            b"\x1f\x8b",
            "this file is compressed with gzip; pipe it in through `gzip -dc`, with --input -",
        ),
        (
            b"\x28\xb5\x2f\xfd",
            "this file is compressed with zstd; pipe it in through `zstd -dc`, with --input -",
        ),
        (
            b"\xfd7zXZ",
            "this file is compressed with xz; pipe it in through `xz -dc`, with --input -",
        ),
        (
            b"BZh",
            "this file is compressed with bzip2; pipe it in through `bzip2 -dc`, with --input -",
        ),
        (b"PAR1\x15", "this is a Parquet file; save its two columns as CSV"),
        (b"\x93NUMPY", "this is a NumPy array; save it with numpy.savetxt"),
        (b"HIDESEEK\x01", "this is a table, not a file of queries; name it with --table"),
    ];
    let known = signatures.iter().find(|(signature, _)| head.starts_with(signature));
    let has_nul = head.iter().take(16).any(|&byte| byte == 0);
    let binary = "this is binary data, or UTF-16 without a byte-order mark; save it as UTF-8 text";
    known.map(|&(_, advice)| advice).or(has_nul.then_some(binary))
}
