//! Where rows come from, and whether that is text, gzip or Parquet.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::dialect::DialectOptions;
use super::text::Text;
use crate::error::{Error, Result, Setting};

/// A file or stream of rows: text, gzip or Parquet. Or a folder of Parquet files.
pub struct Input {
    pub(crate) name: String,
    pub(crate) reader: Box<dyn Read + Send>,
    /// The open file, if the input is one.
    file: Option<Handle>,
    /// The files inside, if the input is a folder.
    files: Option<Vec<PathBuf>>,
}

/// An [`Input`] whose kind is known. Each `String` is its name in messages.
pub(crate) enum Opened {
    Text(Text),
    #[cfg(feature = "parquet")]
    Parquet(String, File),
    #[cfg(feature = "parquet")]
    Folder(String, Vec<PathBuf>),
}

impl Opened {
    /// The text, unless the input is Parquet.
    pub fn text(&mut self) -> Option<&mut Text> {
        match self {
            Self::Text(text) => Some(text),
            #[cfg(feature = "parquet")]
            _ => None,
        }
    }
}

impl Input {
    /// The file or the folder at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        #[cfg(feature = "parquet")]
        if path.is_dir() {
            let files = Some(super::folder::files(path)?);
            return Ok(Self {
                files,
                ..Self::from_reader(path.display().to_string(), io::empty())
            });
        }
        let file = File::open(path).map_err(Error::io("read", path))?;
        Ok(Self::from_file(path.display().to_string(), file))
    }

    /// Standard input.
    pub fn stdin() -> Self {
        Self { file: Handle::stdin().ok(), ..Self::from_reader("standard input", io::stdin()) }
    }

    /// Any reader. Messages call it `name`.
    pub fn from_reader(name: impl Into<String>, reader: impl Read + Send + 'static) -> Self {
        Self { name: name.into(), reader: Box::new(reader), file: None, files: None }
    }

    fn from_file(name: String, file: File) -> Self {
        let handle = file.try_clone().and_then(Handle::from_file).ok();
        Self { file: handle, ..Self::from_reader(name, file) }
    }

    /// The size, if this is a regular file or a folder.
    pub(crate) fn len(&self) -> Option<u64> {
        if let Some(files) = &self.files {
            return files.iter().map(|file| Some(file.metadata().ok()?.len())).sum();
        }
        let metadata = self.file.as_ref()?.as_file().metadata().ok()?;
        metadata.is_file().then_some(metadata.len())
    }

    /// The input's path, if the input is a folder.
    pub(crate) fn folder(&self) -> Option<&Path> {
        self.files.as_ref().map(|_| Path::new(&self.name))
    }

    /// The open file, if the input is a file.
    pub(crate) fn handle(&self) -> Option<&Handle> {
        self.file.as_ref()
    }

    /// Lets `look` read the input, and then rewinds it. A pipe cannot be read twice, so for a pipe
    /// `look` is not called.
    pub(crate) fn preview(&self, look: impl FnOnce(Self) -> Result<()>) -> Result<()> {
        if let files @ Some(_) = self.files.clone() {
            return look(Self { files, ..Self::from_reader(self.name.clone(), io::empty()) });
        }
        let Some(mut file) = self.regular_file() else { return Ok(()) };
        let failed = Error::io("read", Path::new(&self.name));
        let position = file.stream_position().map_err(&failed)?;
        look(Self::from_file(self.name.clone(), file.try_clone().map_err(&failed)?))?;
        file.seek(SeekFrom::Start(position)).map(drop).map_err(&failed)
    }

    /// The input as lines of text.
    pub(crate) fn text(mut self) -> Result<Text> {
        if self.files.is_some() {
            return Err(Error::io("read", Path::new(&self.name))(
                io::ErrorKind::IsADirectory.into(),
            ));
        }
        let head = self.head()?;
        Text::new(self.name, self.reader, &head)
    }

    /// Whether the input starts as NumPy's `.npy` does.
    pub(crate) fn is_npy(&mut self) -> Result<bool> {
        Ok(self.head()? == b"\x93NUM")
    }

    /// Tells text from Parquet, and passes over the lines that are to be skipped.
    pub(crate) fn opened(mut self, options: DialectOptions) -> Result<Opened> {
        #[cfg(feature = "parquet")]
        if let Some(files) = self.files {
            return Ok(Opened::Folder(self.name, files));
        }
        let head = self.head()?;
        if head != b"PAR1\x15" {
            let mut text = Text::new(self.name, self.reader, &head)?;
            while text.line() <= options.skip && text.next_line()?.is_some() {}
            return Ok(Opened::Text(text));
        } else if options.delimiter.is_some() || options.skip > 0 {
            let cause = format!("{} is Parquet", self.name);
            let given = if options.skip > 0 { "skip" } else { "delimiter" };
            return Err(Error::advised(cause, "leave out {}", [Setting::Named(given)]));
        }
        #[cfg(feature = "parquet")]
        {
            // Parquet is read from its end, so a pipe is first copied into a temporary file.
            let file = match self.regular_file() {
                Some(file) => Ok(file),
                None => tempfile::tempfile()
                    .and_then(|mut copy| io::copy(&mut self.reader, &mut copy).map(|_| copy)),
            };
            let file = file.map_err(Error::io("copy the input into", &std::env::temp_dir()))?;
            Ok(Opened::Parquet(self.name, file))
        }
        #[cfg(not(feature = "parquet"))]
        Err(Error::no_parquet())
    }

    /// The first four bytes, or five after Parquet's `PAR1`. They are put back, to be read again.
    ///
    /// Four bytes tell the kind of file. Waiting for more would hold back the shortest query, which
    /// is `1 2` and a line feed.
    fn head(&mut self) -> Result<Vec<u8>> {
        let mut head = Vec::new();
        let mut read = self.reader.by_ref().take(4).read_to_end(&mut head);
        if head == b"PAR1" {
            read = self.reader.by_ref().take(1).read_to_end(&mut head);
        }
        read.map_err(Error::io("read", Path::new(&self.name)))?;
        let rest = std::mem::replace(&mut self.reader, Box::new(io::empty()));
        self.reader = Box::new(Cursor::new(head.clone()).chain(rest));
        Ok(head)
    }

    /// A second handle of the input, if that is a regular file. Both handles share one position.
    fn regular_file(&self) -> Option<File> {
        self.len().and(self.file.as_ref())?.as_file().try_clone().ok()
    }
}

impl std::fmt::Debug for Input {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Input").field(&self.name).finish()
    }
}
