//! What may be overwritten. Every file that the crate writes is judged here.

use std::collections::HashSet;
use std::fmt::Debug;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use crate::error::Setting::{Named, On};
use crate::error::folder_files::PLAN_NAME;
use crate::error::{Error, Remedy, Result};

/// The first bytes of every table.
pub(crate) const TABLE_MAGIC: &[u8; 8] = b"HIDESEEK";

/// What a table that is being written will hold.
pub(crate) trait TableContents: Debug + Send + Sync {
    /// Describes the table at `path` if it has answers that these contents lack. `None` means that
    /// replacing it loses nothing.
    fn loss_in_replacing(&self, path: &Path) -> Result<Option<String>>;
}

/// What is being written, which decides what it may replace.
#[derive(Debug)]
pub(super) enum Payload {
    /// Answers, a picture or a report: they replace anything but a table or a file in its folder.
    Results,
    /// A table replaces only an empty file or another table. Without `force`, the new table must
    /// hold all answers of the old one.
    Table { contents: Box<dyn TableContents>, force: bool },
}

impl Payload {
    /// Fails if the file at `path` must stay.
    pub fn may_replace(&self, path: &Path) -> Result<()> {
        let Some(metadata) = fs::metadata(path).ok().filter(fs::Metadata::is_file) else {
            return Ok(());
        };
        let is_table = starts_like_table(path).map_err(Error::io("read", path))?;
        match self {
            Self::Results if is_table => return Err(self.refusal(path, "it is a table")),
            Self::Results if is_in_table_folder(path) => {
                return Err(self.refusal(path, "it is in the folder of a table in parts"));
            }
            Self::Table { contents, force: false } if is_table => {
                if let Some(loss) = contents.loss_in_replacing(path)? {
                    let advice = "add {} to replace it, or name another file with {}";
                    let remedy = Remedy::new(advice, [On("force"), Named("table")]);
                    let reason = format!("it is {loss}");
                    return Err(Error::WouldReplace { path: path.to_owned(), reason, remedy });
                }
            }
            Self::Table { .. } if !is_table && metadata.len() > 0 => {
                return Err(self.refusal(path, "it is not a hideseek table"));
            }
            _ => {}
        }
        if is_read_only(path) {
            return Err(self.refusal(path, "it is read-only"));
        }
        Ok(())
    }

    pub fn refusal(&self, path: &Path, reason: &str) -> Error {
        let setting = if matches!(self, Self::Results) { "output" } else { "table" };
        let remedy = Remedy::new("name another file with {}", [Named(setting)]);
        Error::WouldReplace { path: path.to_owned(), reason: reason.to_owned(), remedy }
    }
}

/// Whether `file` is protected from writing. A rename needs only the folder's permission, so it
/// would replace such a file without complaint.
pub(crate) fn is_read_only(file: &Path) -> bool {
    let is_denied = |error: std::io::Error| error.kind() == ErrorKind::PermissionDenied;
    // The mode counts too, since root can open any file.
    fs::metadata(file).is_ok_and(|metadata| metadata.permissions().readonly())
        || File::options().append(true).open(file).is_err_and(is_denied)
}

fn is_in_table_folder(file: &Path) -> bool {
    fs::canonicalize(file).is_ok_and(|file| file.with_file_name(PLAN_NAME).exists())
}

/// Whether the file at `path` is a table of any format, whole or not.
pub(crate) fn starts_like_table(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(TABLE_MAGIC.len() as u64).read_to_end(&mut start)?;
    Ok(start == TABLE_MAGIC)
}

/// Whether a stream leads to a table, as it does after `>> hideseek.table`.
pub(super) fn leads_to_table(stream: &Path) -> bool {
    stream.is_file() && starts_like_table(stream).unwrap_or(false)
}

/// Fails if one of `outputs` is one of the `inputs`, under whatever name. An input that is a folder
/// protects all files in it, at any depth.
pub fn keep_inputs(inputs: &[&Path], outputs: impl IntoIterator<Item: AsRef<Path>>) -> Result<()> {
    match outputs.into_iter().find(|output| is_among(inputs, output.as_ref())) {
        Some(output) => {
            let (path, reason) = (output.as_ref().to_owned(), "it is an input".to_owned());
            Err(Error::WouldReplace { path, reason, remedy: Remedy::new("name another file", []) })
        }
        None => Ok(()),
    }
}

/// Whether `path` is one of these regular files and folders, or is in one of the folders, under
/// whatever name.
pub(super) fn is_among(inputs: &[&Path], path: &Path) -> bool {
    // Comparing opens the file, and opening a named pipe would use it up.
    let can_compare = |path: &Path| path.is_file() || path.is_dir();
    if !can_compare(path) {
        return false;
    }
    let mut waiting: Vec<PathBuf> = inputs.iter().map(PathBuf::from).collect();
    // Links to folders may lead in a circle.
    let mut seen_folders: HashSet<PathBuf> = HashSet::new();
    while let Some(input) = waiting.pop() {
        if can_compare(&input) && same_file::is_same_file(&input, path).unwrap_or(false) {
            return true;
        }
        if input.is_dir()
            && fs::canonicalize(&input).is_ok_and(|folder| seen_folders.insert(folder))
        {
            waiting.extend(fs::read_dir(input).into_iter().flatten().flatten().map(|it| it.path()));
        }
    }
    false
}
