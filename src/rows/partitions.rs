//! The partitions of a folder, such as `year=2024`. Each stands for a column that its files lack.

use std::path::{Path, PathBuf};

use super::attributes::{KnownFlag, may_be_cost};
use super::columns::RowOptions;
use super::headings;

/// How Hive, Spark and Arrow spell a null.
const NULL: &str = "__HIVE_DEFAULT_PARTITION__";

/// A column that has one value throughout a file.
#[derive(Clone)]
pub(super) struct Partition {
    pub name: String,
    pub value: String,
}

/// The partitions of one folder that are read as columns.
pub(super) struct Partitions {
    folder: PathBuf,
    names: Vec<String>,
}

impl Partitions {
    /// The partitions that may hold an edge's end, cost or direction, or that an option names. Any
    /// other, such as `region=north`, gives no column. For queries there are none.
    pub fn of_edges(folder: &Path, files: &[PathBuf], wanted: &RowOptions) -> Self {
        let mut names = Vec::new();
        for Partition { name, value } in files.iter().flat_map(|file| on_path(folder, file)) {
            let heading = name.as_bytes();
            let matters = wanted.is_named_in(&[heading])
                || headings::is_plain_heading(heading)
                || KnownFlag::named(heading).is_some()
                || may_be_cost(heading, value.as_bytes());
            if wanted.are_edges && matters && !names.contains(&name) {
                names.push(name);
            }
        }
        Self { folder: folder.to_owned(), names }
    }

    /// The value of each partition for `file`. It is empty if the file's path lacks that partition.
    pub fn of_file(&self, file: &Path) -> Vec<Partition> {
        let partition = |name: &String| {
            let own = on_path(&self.folder, file).find(|partition| partition.name == *name);
            own.unwrap_or_else(|| Partition { name: name.clone(), value: String::new() })
        };
        self.names.iter().map(partition).collect()
    }
}

/// The partitions that lead from `folder` to `file`.
fn on_path(folder: &Path, file: &Path) -> impl Iterator<Item = Partition> {
    let between = file.strip_prefix(folder).ok().and_then(Path::parent);
    between.into_iter().flatten().filter_map(|step| {
        let (name, value) = step.to_str()?.split_once('=')?;
        let value = if value == NULL { String::new() } else { unescaped(value) };
        Some(Partition { name: unescaped(name), value })
    })
}

/// The text with each escape such as `%2B` replaced by its byte.
fn unescaped(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        match piece.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(byte) => bytes.extend([byte].into_iter().chain(piece[2..].bytes())),
            None => bytes.extend([b'%'].into_iter().chain(piece.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
