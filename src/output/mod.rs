//! Output that appears whole or not at all.

mod write_behind;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use same_file::Handle;

pub(crate) use write_behind::WriteBehind;

use crate::{Error, Result};

/// Where results go: standard output, a device or pipe, or a file.
///
/// A file takes its name only in [`Output::commit`], after it is synced. Dropping the output
/// instead leaves whatever had that name as it was.
#[derive(Debug)]
pub struct Output {
    path: PathBuf,
    sink: Sink,
}

#[derive(Debug)]
enum Sink {
    Stdout(io::Stdout),
    Stream(File),
    File { file: AtomicWriteFile, folder: PathBuf, behind: WriteBehind },
}

impl Output {
    /// Standard output.
    pub fn stdout() -> Self {
        Self { path: "standard output".into(), sink: Sink::Stdout(io::stdout()) }
    }

    /// Opens `path` for writing, so that a bad path fails before any work is done.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let sink = Sink::open(path).map_err(Error::io("write", path))?;
        Ok(Self { path: path.to_owned(), sink })
    }

    /// Makes the output final.
    pub fn commit(mut self) -> Result<()> {
        let flushed = self.flush();
        match self.sink {
            Sink::File { file, behind, .. } => behind.finish().and_then(|()| file.commit()),
            Sink::Stdout(_) | Sink::Stream(_) => flushed,
        }
        .map_err(Error::io("write", &self.path))
    }

    /// Writes `bytes`, and makes the output final.
    pub fn commit_bytes(mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes).map_err(Error::io("write", &self.path))?;
        self.commit()
    }

    /// Fails if this is the same regular file as `file`, under whatever name.
    pub(crate) fn must_not_be(&self, file: &Handle, role: &str) -> Result<()> {
        let own = match &self.sink {
            Sink::Stdout(_) => Handle::stdout(),
            Sink::Stream(stream) => stream.try_clone().and_then(Handle::from_file),
            Sink::File { .. } => Handle::from_path(&self.path),
        };
        if own.is_ok_and(|own| own == *file)
            && file.as_file().metadata().is_ok_and(|it| it.is_file())
        {
            let reason = format!("it is {role}; name another file with --output");
            return Err(Error::WouldReplace { path: self.path.clone(), reason });
        }
        Ok(())
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// The unfinished file, unless this is a stream.
    pub(crate) fn file(&self) -> Option<&File> {
        match &self.sink {
            Sink::File { file, .. } => Some(file),
            Sink::Stdout(_) | Sink::Stream(_) => None,
        }
    }

    /// The free bytes on the file's disk, unless this is a stream or the system will not say.
    pub(crate) fn free_space(&self) -> Option<u64> {
        match &self.sink {
            Sink::File { folder, .. } => fs4::available_space(folder).ok(),
            Sink::Stdout(_) | Sink::Stream(_) => None,
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.sink {
            Sink::Stdout(stdout) => stdout,
            Sink::Stream(file) => file,
            Sink::File { file, .. } => file,
        }
    }
}

impl Sink {
    fn open(path: &Path) -> io::Result<Self> {
        if is_stream(path) {
            return File::options().append(true).open(path).map(Self::Stream);
        }
        if path.as_os_str().as_encoded_bytes().ends_with(b"/") {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        // A symbolic link keeps pointing at its file, even at one that is yet to be written.
        let target = match (fs::canonicalize(path), fs::read_link(path)) {
            (Ok(target), _) => target,
            (Err(error), _) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            (_, Ok(link)) => return Self::open(&path.with_file_name("").join(link)),
            (_, Err(_)) => std::path::absolute(path)?,
        };
        let file = AtomicWriteFile::options().read(true).open(&target)?;
        let folder = target.parent().unwrap_or(&target).to_owned();
        Ok(Self::File { file, folder, behind: WriteBehind::default() })
    }
}

/// Whether `path` must be written to, never replaced. `/dev/stdout` counts even where the shell
/// has pointed it at a regular file.
pub(crate) fn is_stream(path: &Path) -> bool {
    let descriptors = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
    descriptors.iter().any(|name| path.starts_with(name))
        || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.writer().write(bytes)?;
        if let Sink::File { file, behind, .. } = &mut self.sink {
            behind.wrote(file, written as u64)?;
        }
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}
