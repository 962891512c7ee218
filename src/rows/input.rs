//! Where rows come from, and whether that is text, gzip or Parquet.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::Path;

use same_file::Handle;

use super::text::Text;
use crate::{Error, Output, Result};

/// The most of a pipe that a preview puts aside. One that never ends must not fill the disk.
const PREVIEW_BYTES: u64 = 1 << 30;

/// A file or stream of rows: text, gzip or Parquet.
pub struct Input {
    name: String,
    reader: Box<dyn Read + Send>,
    file: Option<Handle>,
}

pub(crate) enum Opened {
    Text(Text),
    #[cfg(feature = "parquet")]
    Parquet(String, File),
}

impl Input {
    /// The file at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let file = File::open(path).map_err(Error::io("read", path))?;
        Ok(Self::from_file(path.display().to_string(), file))
    }

    /// Standard input.
    pub fn stdin() -> Self {
        Self { file: Handle::stdin().ok(), ..Self::from_reader("standard input", io::stdin()) }
    }

    /// Any reader. Messages call it `name`.
    pub fn from_reader(name: impl Into<String>, reader: impl Read + Send + 'static) -> Self {
        Self { name: name.into(), reader: Box::new(reader), file: None }
    }

    fn from_file(name: String, file: File) -> Self {
        let handle = file.try_clone().and_then(Handle::from_file).ok();
        Self { file: handle, ..Self::from_reader(name, file) }
    }

    /// The size, if this is a regular file.
    pub(crate) fn len(&self) -> Option<u64> {
        let metadata = self.file.as_ref()?.as_file().metadata().ok()?;
        metadata.is_file().then_some(metadata.len())
    }

    pub(crate) fn must_differ_from(&self, output: &Output) -> Result<()> {
        self.file.as_ref().map_or(Ok(()), |file| output.must_not_be(file, "the input"))
    }

    /// Lets `look` read the input, and leaves it to be read again.
    pub(crate) fn preview<T>(&mut self, look: impl FnOnce(Self) -> T) -> Result<T> {
        let name = self.name.clone();
        let failed = Error::io("read", Path::new(&name));
        let mut file = match self.regular_file() {
            Some(file) => file,
            None => {
                let start = self.spool(PREVIEW_BYTES)?;
                self.put_back(start.try_clone().map_err(&failed)?);
                start
            }
        };
        let position = file.stream_position().map_err(&failed)?;
        let seen = look(Self::from_file(name.clone(), file.try_clone().map_err(&failed)?));
        file.seek(SeekFrom::Start(position)).map_err(&failed)?;
        Ok(seen)
    }

    /// The input as lines of text.
    pub(crate) fn text(mut self) -> Result<Text> {
        let head = self.head()?;
        Text::new(self.name, self.reader, &head)
    }

    pub(crate) fn opened(mut self) -> Result<Opened> {
        let head = self.head()?;
        if head != b"PAR1\x15" {
            return Text::new(self.name, self.reader, &head).map(Opened::Text);
        }
        #[cfg(feature = "parquet")]
        {
            // Parquet is read from its end.
            let file = self.regular_file().map_or_else(|| self.spool(u64::MAX), Ok)?;
            Ok(Opened::Parquet(self.name, file))
        }
        #[cfg(not(feature = "parquet"))]
        Err(Error::no_parquet())
    }

    /// Enough bytes to tell the kind of file, and no more than the shortest query has.
    fn head(&mut self) -> Result<Vec<u8>> {
        let mut head = Vec::new();
        let mut read = self.reader.by_ref().take(4).read_to_end(&mut head);
        if head == b"PAR1" {
            read = self.reader.by_ref().take(1).read_to_end(&mut head);
        }
        read.map_err(Error::io("read", Path::new(&self.name)))?;
        self.put_back(Cursor::new(head.clone()));
        Ok(head)
    }

    fn put_back(&mut self, start: impl Read + Send + 'static) {
        let rest = std::mem::replace(&mut self.reader, Box::new(io::empty()));
        self.reader = Box::new(start.chain(rest));
    }

    /// Another handle, which shares its position with this one.
    fn regular_file(&self) -> Option<File> {
        self.len().and(self.file.as_ref())?.as_file().try_clone().ok()
    }

    /// Moves up to `most` bytes into a temporary file.
    fn spool(&mut self, most: u64) -> Result<File> {
        let spooled = tempfile::tempfile().and_then(|mut file| {
            io::copy(&mut self.reader.by_ref().take(most), &mut file)?;
            file.rewind().map(|()| file)
        });
        spooled.map_err(Error::io("copy the input into", &std::env::temp_dir()))
    }
}

impl std::fmt::Debug for Input {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Input").field(&self.name).finish()
    }
}
