//! The library's one error type, and the few plain values that its messages name. It imports
//! nothing else of the crate, so every module can use it.

pub(crate) mod folder_files;
mod limit;
mod name;
mod remedy;
mod uncounted;

use std::io;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;

pub use limit::{Limit, MAX_LIMIT};
pub use name::Name;
pub(crate) use name::quoted;
pub use remedy::{Remedy, Setting};
pub use uncounted::Uncounted;

use Setting::{Job, Named, Off, On};
use folder_files::{PLAN_NAME, part_named};

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. It displays as the cause, and [`Error::remedy`] says what to do about it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum Error {
    /// The operating system refused to read or write a file.
    #[error("cannot {action} {}", path.display())]
    Io { action: &'static str, path: PathBuf, source: io::Error },

    /// There is no file at the table's path.
    #[error("there is no table at {}", path.display())]
    MissingTable { path: PathBuf },

    /// A part of a folder has not been built, or has been removed.
    #[error("the part {} is missing", path.display())]
    MissingPart { path: PathBuf },

    /// The file is something else than a table.
    #[error("{} is not a hideseek table", path.display())]
    NotATable { path: PathBuf },

    /// A later release wrote the table.
    #[error(
        "{} is from a newer release: it has the newer table format {found}, and this one reads up to format {supported}",
        path.display()
    )]
    NewerFormat { path: PathBuf, found: u32, supported: u32 },

    /// A later release wrote the table in a known format, with a layout or a section that it added.
    #[error("{} is from a newer release: it has {unknown}, which this one does not know", path.display())]
    NewerFeature { path: PathBuf, unknown: String },

    /// The table is cut short, fails a checksum or holds a wrong answer.
    #[error("{} is damaged: {damage}", path.display())]
    Damaged { path: PathBuf, damage: String },

    /// Something wrote into the table's file while it was open.
    #[error("{} changed while it was being read", path.display())]
    Changed { path: PathBuf },

    /// A query or range lies outside the table.
    #[error("`{position}` is beyond the table, which holds 0..={max}")]
    BeyondTable { position: u64, max: u32 },

    /// The text of an N or K is not a position in the table.
    #[error("{0}")]
    BadPosition(String),

    /// Ways were asked of a table that has none.
    #[error("{} holds no ways{}", path.display(), reason.map(|it| format!(": {it}")).unwrap_or_default())]
    NoCounts { path: PathBuf, reason: Option<Uncounted> },

    /// A list of moves cannot be read.
    #[error("bad move `{text}` (move {number}): {reason}")]
    BadMove { number: usize, text: String, reason: String },

    /// No ceiling is known to give the answers of the unbounded line.
    #[error("with these moves, no limit is known on how high a fastest route may climb: {reason}")]
    CeilingNeeded { reason: &'static str },

    /// Free moves lead in a circle, which makes the ways endless.
    #[error(
        "the moves {moves} cost 0 and form a cycle through {position}, so the ways are endless"
    )]
    FreeCycle { moves: String, position: u32 },

    /// Free edges lead in a circle, which makes the ways endless.
    #[error("edges of cost 0 form a cycle through {}, so the ways are endless", node.shown())]
    FreeEdges { node: Name<'static> },

    /// A graph as a whole cannot be used.
    #[error("{0}")]
    BadGraph(String),

    /// No direction was given, and this edge is not listed both ways at one cost.
    #[error(
        "the graph may be directed or undirected: the edge from {} to {} is not also listed the other way at the same cost",
        from.shown(), to.shown()
    )]
    DirectionNeeded { from: Name<'static>, to: Name<'static> },

    /// A sum of costs might overflow, unless they are rounded to these `decimals`.
    #[error("the sums of these costs might not fit in 64 bits")]
    CostsTooLarge { decimals: Option<u8> },

    /// No node has this name. `among` is the table or the graph.
    #[error("there is no node {} in {among}", name.shown())]
    UnknownNode { name: Name<'static>, among: String },

    /// The node is in the graph, but its answers were not stored. `side` is `sources` or `targets`.
    #[error("{} is outside the stored pairs: it is not among the {side} of {}", node.shown(), path.display())]
    NotStored { node: Name<'static>, side: &'static str, path: PathBuf },

    /// One element of a column is at fault.
    #[error("element {index}: {cause}")]
    AtElement { index: usize, cause: Box<Self> },

    /// A count overflowed.
    #[error("the number of ways from {} to {} does not fit in 64 bits", n.shown(), k.shown())]
    TooManyWays { n: Name<'static>, k: Name<'static> },

    /// The ways of one pair are endless or too many, though it has a distance.
    #[error("{0}")]
    Uncountable(String),

    /// The sweep kernel was asked for by name, on answers that do not form long runs.
    #[error(
        "the sweep kernel needs moves on the number line whose answers compress, and these answers do not"
    )]
    DoesNotCompress,

    /// A kernel was asked for by name, and cannot do this job.
    #[error("the {kernel} kernel needs {need}")]
    Unsuited { kernel: &'static str, need: &'static str },

    /// Labels were asked for, and a node would have over so many hubs on average.
    #[error("labels suit graphs such as roads, and this one is too densely linked: its labels would take over {}, with over {hubs} entries for each node", ByteSize(*bytes))]
    LabelsTooLong { hubs: u32, bytes: u64 },

    /// The job needs about `need` bytes of disk or memory, which is more than it may use.
    #[error("{what} would take about {}", limit.exceeded_by(*need, "the size limit"))]
    TooLarge { what: &'static str, need: u64, limit: Limit, remedy: Remedy },

    /// Writing would destroy a file that is worth keeping.
    #[error("will not replace {}: {reason}", path.display())]
    WouldReplace { path: PathBuf, reason: String, remedy: Remedy },

    /// A row of a query file, or the file as a whole, cannot be read. The `unit` that `line` counts
    /// is a line, or in Parquet a row.
    #[error("{input}, {unit} {line}: {reason}")]
    BadQuery {
        input: String,
        unit: &'static str,
        line: u64,
        reason: String,
        remedy: Option<Remedy>,
    },

    /// A row of a graph's file, of edges in memory or of a list of nodes cannot be read. The `unit`
    /// that `line` counts is a line of text, a row of Parquet or a matrix, or an element in memory.
    #[error("{input}, {unit} {line}: {reason}")]
    BadGraphRow {
        // A `String` would make this variant as large as `BadQuery`, and every `Result` larger.
        input: Box<str>,
        unit: &'static str,
        line: u64,
        reason: String,
        remedy: Option<Remedy>,
    },

    /// A sample asks for more pairs than exist.
    #[error("the sample needs {wanted} pairs, but only {found} {which}")]
    TooFewPairs { wanted: u64, found: u64, which: String },

    /// A kernel disagrees with the plain search.
    #[error("the kernel `{kernel}` is wrong: {mismatch}")]
    WrongKernel { kernel: String, mismatch: String },

    /// The system would not start another thread.
    #[error("cannot start the threads ({0})")]
    NoThreads(String),

    /// A part of a split would get no rows.
    #[error("the split's part `{name}` would be empty")]
    EmptyPart { name: String },

    /// A setting is out of range, or contradicts another.
    #[error("{cause}")]
    Invalid { cause: String, remedy: Option<Remedy> },

    /// The [`Progress`](crate::Progress) observer asked to stop.
    #[error("interrupted")]
    Cancelled,
}

impl Error {
    /// What would let the job through, where something would.
    pub fn remedy(&self) -> Option<Remedy> {
        Some(match self {
            Self::TooLarge { remedy, .. } | Self::WouldReplace { remedy, .. } => remedy.clone(),
            Self::Invalid { remedy, .. }
            | Self::BadQuery { remedy, .. }
            | Self::BadGraphRow { remedy, .. } => return remedy.clone(),
            Self::AtElement { cause, .. } => return cause.remedy(),
            Self::MissingTable { .. } => Remedy::new(
                "build one with {}, or name another with {}",
                [Job("build"), Named("table")],
            ),
            Self::NewerFormat { .. } | Self::NewerFeature { .. } => {
                Remedy::new("upgrade hideseek", [])
            }
            Self::Damaged { path, .. } | Self::MissingPart { path } => match part_named(path) {
                Some(part) => {
                    let folder = path.parent().filter(|&it| it != "").unwrap_or(".".as_ref());
                    Remedy::new("build it with {}", [Setting::Part(part, folder.to_owned())])
                }
                None if path.ends_with(PLAN_NAME) => Remedy::new(
                    "repeat the command that built the folder, which keeps its parts",
                    [],
                ),
                None => Remedy::new("build it again", []),
            },
            Self::Changed { .. } => Remedy::new(
                "try again; to replace a table that is in use, move the new file over it and do not copy it",
                [],
            ),
            &Self::BeyondTable { position, .. } if position <= MAX_LIMIT.into() => {
                Remedy::new("build one with {}", [Setting::to("max", position)])
            }
            Self::BeyondTable { .. } => Remedy::new(
                "no table goes past 10^7, but {} answers without a table",
                [Job("solve")],
            ),
            Self::NoCounts { reason: None, .. } => {
                Remedy::new("build it without {}", [Off("counts")])
            }
            Self::NoCounts { reason: Some(reason), .. } => reason.remedy(),
            Self::CeilingNeeded { .. } => Remedy::new(
                "give {}, the highest position that a route may visit",
                [Named("ceiling")],
            ),
            Self::DirectionNeeded { .. } => {
                Remedy::new("say which, with {} or {}", [On("directed"), Off("directed")])
            }
            &Self::CostsTooLarge { decimals: Some(decimals) } => {
                Remedy::new("{} would fit", [Setting::to("decimals", decimals)])
            }
            Self::CostsTooLarge { .. } => Remedy::new("give them in a larger unit", []),
            &Self::NotStored { side, .. } => {
                Remedy::new("build a table whose {} include it", [Named(side)])
            }
            Self::FreeCycle { .. } | Self::FreeEdges { .. } => Remedy::new(
                "give one of them a cost, or store distances alone with {}",
                [Off("counts")],
            ),
            Self::TooManyWays { .. } => {
                let settings = [Off("counts"), Setting::to("fields", "distance")];
                Remedy::new("leave out the ways: build with {}, or ask a table for {}", settings)
            }
            Self::Uncountable(_) => {
                Remedy::new("leave out the ways, as with {}", [Setting::to("fields", "distance")])
            }
            Self::DoesNotCompress | Self::Unsuited { .. } => {
                Remedy::new("use {}", [Setting::to("kernel", "auto")])
            }
            Self::LabelsTooLong { .. } => Remedy::new("use {}", [Setting::to("layout", "auto")]),
            Self::WrongKernel { .. } => {
                Remedy::new("{} is the plain search", [Setting::to("kernel", "queue")])
            }
            Self::NoThreads(_) => Remedy::new("lower {}", [Named("threads")]),
            Self::EmptyPart { .. } => Remedy::new(
                "raise {} or its share, or sample more sources and targets",
                [Named("count")],
            ),
            _ => return None,
        })
    }

    /// The whole message, from the cause to the remedy, with each setting as `spell` writes it.
    pub fn worded(&self, spell: impl Fn(&Setting) -> String) -> String {
        let cause = match self {
            Self::Io { source, .. } => format!("{self}: {source}"),
            Self::TooLarge { what, need, limit, .. } => {
                let excess = limit.exceeded_by(*need, &spell(&Named("size_limit")));
                format!("{what} would take about {excess}")
            }
            _ => self.to_string(),
        };
        match self.remedy() {
            Some(remedy) => format!("{cause}; {}", remedy.worded(spell)),
            None => cause,
        }
    }

    /// Whether the error is about a table that a later release wrote.
    pub fn is_from_newer_release(&self) -> bool {
        matches!(self, Self::NewerFormat { .. } | Self::NewerFeature { .. })
    }

    /// Whether one query is at fault and the table is not, so that other queries can go on.
    #[doc(hidden)]
    pub fn is_about_a_query(&self) -> bool {
        use Error::{BadPosition, BadQuery, BeyondTable, NotStored, UnknownNode};
        matches!(
            self,
            BadPosition(_)
                | BadQuery { .. }
                | BeyondTable { .. }
                | NotStored { .. }
                | UnknownNode { .. }
        )
    }

    /// Turns a [`Self::BadQuery`] into a [`Self::BadGraphRow`], and leaves any other error alone.
    ///
    /// Queries and graphs share one reader of rows, which reports every bad row as a query. The
    /// functions that read a graph or a list of nodes pass their errors through here.
    pub(crate) fn in_graph(self) -> Self {
        match self {
            Self::BadQuery { input, unit, line, reason, remedy } => {
                Self::BadGraphRow { input: input.into(), unit, line, reason, remedy }
            }
            other => other,
        }
    }

    pub(crate) fn invalid(cause: impl Into<String>) -> Self {
        Self::Invalid { cause: cause.into(), remedy: None }
    }

    /// An invalid setting, with the [`Remedy`] that `advice` and `settings` make.
    pub(crate) fn advised(
        cause: impl Into<String>,
        advice: &'static str,
        settings: impl Into<Vec<Setting>>,
    ) -> Self {
        Self::Invalid { cause: cause.into(), remedy: Some(Remedy::new(advice, settings)) }
    }

    #[cfg(not(feature = "parquet"))]
    pub(crate) fn no_parquet() -> Self {
        Self::invalid("Parquet needs the cargo feature `parquet`, which this build lacks")
    }

    pub(crate) fn no_threads(cause: impl std::fmt::Display) -> Self {
        Self::NoThreads(cause.to_string())
    }

    /// For `map_err`: names what was being done to which file.
    pub(crate) fn io(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Io { action, path: path.to_owned(), source }
    }
}
