//! Output that appears whole or not at all, and never in place of something worth keeping.

mod file;
mod replace;
mod split;

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use same_file::Handle;

pub(crate) use file::{PendingFile, inherit_access};
pub use replace::keep_inputs;
use replace::{Payload, is_among, leads_to_table};
pub(crate) use replace::{TABLE_MAGIC, TableContents, is_read_only, starts_like_table};
pub(crate) use split::{is_part_name, part_path, parts_of};

use crate::error::Limit;
use crate::error::{Error, Result};
use crate::support::url::refuse_url;

const STDOUT: &str = "/dev/stdout";

/// Where results go: standard output, a device or pipe, or a file.
///
/// A file takes its name only in [`Output::commit`], after it is synced. Dropping the output
/// instead leaves whatever had that name as it was. It never replaces a read-only file, one that
/// starts like a table, or one in the folder of a table in parts. A URL is refused.
#[derive(Debug)]
pub struct Output {
    path: PathBuf,
    destination: Destination,
    payload: Payload,
}

#[derive(Debug)]
enum Destination {
    Stdout {
        stdout: io::Stdout,
        /// Whether it is known not to be redirected into a table.
        is_checked: bool,
    },
    /// A device or a pipe, which is written in place.
    Stream(File),
    File(PendingFile),
    Nowhere,
}

impl Output {
    /// Standard output.
    pub fn stdout() -> Self {
        let destination = Destination::Stdout { stdout: io::stdout(), is_checked: false };
        Self { path: "standard output".into(), destination, payload: Payload::Results }
    }

    /// An output that discards its bytes, for estimating the size of a result.
    pub(crate) fn nowhere() -> Self {
        Self { path: "the estimate".into(), destination: Destination::Nowhere, ..Self::stdout() }
    }

    /// Opens `path` for writing, so that a bad path fails before any work is done.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        Self::open(path.as_ref(), Payload::Results)
    }

    /// Opens `path` for a table that will hold `contents`.
    pub(crate) fn for_table(
        path: &Path,
        contents: impl TableContents + 'static,
        force: bool,
    ) -> Result<Self> {
        Self::open(path, Payload::Table { contents: Box::new(contents), force })
    }

    /// Updates what the table will hold. It fails if the table may then no longer replace the file.
    pub(crate) fn will_hold(&mut self, held: impl TableContents + 'static) -> Result<()> {
        if let Payload::Table { contents, .. } = &mut self.payload {
            *contents = Box::new(held);
        }
        self.file().map_or(Ok(()), |_| self.payload.may_replace(&self.path))
    }

    fn open(path: &Path, payload: Payload) -> Result<Self> {
        refuse_url(path)?;
        let destination = if !is_stream(path) {
            payload.may_replace(path)?;
            PendingFile::open(path).map(Destination::File)
        } else if leads_to_table(path) {
            return Err(payload.refusal(path, "it is a table"));
        } else {
            File::options().append(true).open(path).map(Destination::Stream)
        };
        let destination = destination.map_err(Error::io("write", path))?;
        Ok(Self { path: path.to_owned(), destination, payload })
    }

    /// Makes the output final.
    pub fn commit(mut self) -> Result<()> {
        let flushed = self.flush();
        let failed = Error::io("write", &self.path);
        let Destination::File(mut pending) = self.destination else {
            return flushed.map_err(failed);
        };
        pending.sync().map_err(&failed)?;
        // Another file may have taken the name since `open`. The lock keeps two writers from both
        // finding the name free.
        let _lock = pending.lock_folder();
        self.payload.may_replace(&self.path)?;
        pending.take_name().map_err(failed)
    }

    /// Syncs the file, and checks that it may take its name. After that, [`Self::commit`] is quick
    /// and unlikely to fail.
    pub(crate) fn prepare(&mut self) -> Result<()> {
        let Destination::File(pending) = &mut self.destination else { return Ok(()) };
        pending.sync().map_err(Error::io("write", &self.path))?;
        self.payload.may_replace(&self.path)
    }

    /// Writes `bytes`, and makes the output final.
    pub fn commit_bytes(mut self, bytes: &[u8]) -> Result<()> {
        self.write_all(bytes).map_err(Error::io("write", &self.path))?;
        self.commit()
    }

    /// Removes every unfinished file of the process, for a program that must exit without waiting
    /// for its jobs.
    #[doc(hidden)]
    pub fn abandon_all() {
        file::abandon_all();
    }

    /// Whether both outputs would end up as one file.
    #[doc(hidden)]
    pub fn is_same_as(&self, other: &Self) -> bool {
        let targets = self.pending().zip(other.pending()).map(|it| (&it.0.target, &it.1.target));
        targets.is_some_and(|(own, other)| own == other || is_among(&[own], other))
    }

    /// Fails if this output is the same regular file as `file`, under whatever name. The message
    /// calls that file `role`.
    pub(crate) fn must_not_be(&self, file: &Handle, role: &str) -> Result<()> {
        let own = match &self.destination {
            Destination::Stdout { .. } => Handle::stdout(),
            Destination::Stream(stream) => stream.try_clone().and_then(Handle::from_file),
            _ => Handle::from_path(&self.path),
        };
        if own.is_ok_and(|own| own == *file)
            && file.as_file().metadata().is_ok_and(|it| it.is_file())
        {
            return Err(self.payload.refusal(&self.path, &format!("it is {role}")));
        }
        Ok(())
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    /// A path that leads to the output. For standard output, [`Self::path`] is only a name for
    /// messages.
    pub(crate) fn location(&self) -> &Path {
        if let Destination::Stdout { .. } = self.destination {
            Path::new(STDOUT)
        } else {
            &self.path
        }
    }

    pub(crate) fn is_terminal(&self) -> bool {
        matches!(&self.destination, Destination::Stdout { stdout, .. } if stdout.is_terminal())
    }

    fn pending(&self) -> Option<&PendingFile> {
        if let Destination::File(pending) = &self.destination { Some(pending) } else { None }
    }

    /// The unfinished file, unless this is a stream.
    pub(crate) fn file(&self) -> Option<&File> {
        self.pending().map(|pending| &pending.file)
    }

    /// The tighter of `size_limit` and the free space on the file's disk.
    pub(crate) fn limit(&self, size_limit: u64) -> Limit {
        let disk = self.pending().and_then(|pending| Limit::of_disk(pending.folder()));
        Limit::Size(size_limit).or_tighter(disk)
    }
}

/// Whether `path` must be written to, never replaced. `/dev/stdout` counts even where the shell
/// has pointed it at a regular file.
fn is_stream(path: &Path) -> bool {
    let descriptors = [STDOUT, "/dev/stderr", "/dev/fd", "/proc/self/fd"];
    descriptors.iter().any(|name| path.starts_with(name))
        || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file())
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.destination {
            Destination::Stdout { is_checked: false, .. } if leads_to_table(Path::new(STDOUT)) => {
                Err(io::Error::other("it is a table"))
            }
            Destination::Stdout { stdout, is_checked } => {
                *is_checked = true;
                stdout.write(bytes)
            }
            Destination::Stream(file) => file.write(bytes),
            Destination::Nowhere => Ok(bytes.len()),
            Destination::File(PendingFile { file, behind, .. }) => {
                let written = file.write(bytes)?;
                behind.wrote(file, written as u64).map(|()| written)
            }
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        let Destination::Stdout { stdout, .. } = &mut self.destination else { return Ok(()) };
        stdout.flush()
    }
}
