//! The library's one error type.

use std::io;
use std::path::{Path, PathBuf};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. Each message names the cause and, where there is one, the remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    /// The operating system refused to read or write a file.
    #[error("cannot {action} {}", path.display())]
    Io { action: &'static str, path: PathBuf, source: io::Error },

    /// There is no file at the table's path.
    #[error(
        "there is no table at {}; build one with `hideseek build`, or name another with --table",
        path.display()
    )]
    MissingTable { path: PathBuf },

    /// The file is something else than a table.
    #[error("{} is not a hideseek table", path.display())]
    NotATable { path: PathBuf },

    /// A later release wrote the table.
    #[error(
        "{} has the newer table format {found}, and this release reads format {supported}; \
         upgrade hideseek",
        path.display()
    )]
    NewerFormat { path: PathBuf, found: u32, supported: u32 },

    /// The table is cut short, fails a checksum or holds a wrong answer.
    #[error("{} is damaged: {damage}; build it again", path.display())]
    Damaged { path: PathBuf, damage: String },

    /// A query or range lies outside the table.
    #[error("{position} {}", Error::beyond_table(*max))]
    BeyondTable { position: u32, max: u32 },

    /// The text of an N or K is not a position in the table.
    #[error("{0}")]
    BadPosition(String),

    /// Ways were asked of a table that has none.
    #[error("{} was built with --no-counts, so it holds no ways", path.display())]
    NoCounts { path: PathBuf },

    /// A list of moves cannot be read.
    #[error("bad move `{text}` (move {number}): {reason}")]
    BadMove { number: usize, text: String, reason: String },

    /// No ceiling is known to give the answers of the unbounded line.
    #[error(
        "these moves need --ceiling, the highest position that a route may visit: {reason}, \
         so no ceiling is proven to give the answers of the unbounded line"
    )]
    CeilingNeeded { reason: &'static str },

    /// Free moves lead in a circle, which makes the ways endless.
    #[error(
        "the free moves {moves} form a cycle through {position}, so the ways are endless; \
         give one of them a cost"
    )]
    FreeCycle { moves: String, position: u32 },

    /// A count overflowed.
    #[error(
        "the number of ways from {n} to {k} does not fit in 64 bits; \
         build with --no-counts to store distances alone"
    )]
    TooManyWays { n: u32, k: u32 },

    /// The sweep kernel was asked for by name, on answers that do not form long runs.
    #[error(
        "the sweep kernel needs a table that compresses, and this one does not; use --kernel auto"
    )]
    DoesNotCompress,

    /// The job needs more disk or memory than it may use.
    #[error("{need}, but {limit}; {remedy}")]
    TooLarge { need: String, limit: String, remedy: String },

    /// Writing would destroy a file that is worth keeping.
    #[error("will not replace {}: {reason}", path.display())]
    WouldReplace { path: PathBuf, reason: String },

    /// A row of a query file, or the file as a whole, cannot be read.
    #[error("{input}, line {line}: {reason}")]
    BadQuery { input: String, line: u64, reason: String },

    /// A sample asks for more pairs than exist.
    #[error("the sample needs {wanted} pairs, but only {found} {which}")]
    TooFewPairs { wanted: u64, found: u64, which: String },

    /// A benchmarked kernel disagrees with the reference.
    #[error("the kernel `{kernel}` is wrong: {mismatch}")]
    WrongKernel { kernel: String, mismatch: String },

    /// The system would not start another thread.
    #[error("cannot start the threads ({0}); lower --threads")]
    NoThreads(String),

    /// A part of a split would get no rows.
    #[error("the part `{name}` would be empty; raise --count or its share, or sample more targets")]
    EmptyPart { name: String },

    /// An option is out of range, or contradicts another.
    #[error("{0}")]
    Invalid(String),

    /// The [`Progress`](crate::Progress) observer asked to stop.
    #[error("interrupted")]
    Cancelled,
}

impl Error {
    pub(crate) fn beyond_table(max: u32) -> String {
        format!("is beyond the table, which holds 0..={max}; build one with a larger --max")
    }

    pub(crate) fn no_threads(cause: impl std::fmt::Display) -> Self {
        Self::NoThreads(cause.to_string())
    }

    /// For `map_err`: names what was being done to which file.
    pub(crate) fn io(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Io { action, path: path.to_owned(), source }
    }
}

/// A user's text for a message: short, and with nothing in it that a terminal would act on.
pub(crate) fn quoted(text: &[u8]) -> String {
    const SHOWN: usize = 80;
    let shown = String::from_utf8_lossy(&text[..text.len().min(SHOWN)]);
    let escape =
        |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
    format!(
        "`{}{}`",
        shown.chars().map(escape).collect::<String>(),
        if text.len() > SHOWN { "..." } else { "" }
    )
}
