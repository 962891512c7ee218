//! The values of options, as people type them, and counts as people read them.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use clap::builder::{PathBufValueParser, TypedValueParser};
use hideseek::{DEFAULT_SIZE_LIMIT, Decimal, Error, NodeSet, Table, keep_inputs, parse_number};
use indicatif::HumanCount;

use crate::common::{STDOUT, TableOption, misuse, note};
use crate::sets::Set;

pub fn number<T: TryFrom<u64>>(text: &str) -> Result<T, String> {
    let value = parse_number(text).map_err(|error| error.to_string())?;
    value.try_into().map_err(|_| format!("`{text}` is far above the limit"))
}

/// The distances in `A..=B`, `A..B` without B, `A..` or a single number, in the unit of the costs.
pub fn distances(text: &str, table: &Table) -> hideseek::Result<RangeInclusive<u64>> {
    let refused = |why: &str| invalid_value(text, "--distance <RANGE>", why);
    let bound = |text: &str| {
        let whole = || parse_number(text).map(|units| Decimal { units: units.into(), places: 0 });
        let bound = match table.decimals() {
            0 => whole(),
            _ => text.parse().or_else(|fault| whole().map_err(|_| fault)),
        };
        bound.map_err(|why| refused(&format!("{why}; write A..=B, or A..B without B")))
    };
    let (first, rest) = text.split_once("..").map_or((text, None), |(a, b)| (a, Some(b)));
    let first = bound(first)?;
    let range = match (rest, rest.and_then(|rest| rest.strip_prefix('='))) {
        (None, _) => table.distances(first..=first),
        (Some(""), _) => table.distances(first..),
        (_, Some(last)) => table.distances(first..=bound(last)?),
        (Some(end), _) => table.distances(first..bound(end)?),
    };
    match (range.is_empty(), table.decimals()) {
        (false, _) => Ok(range),
        (true, 0) => Err(refused("the range is empty")),
        (true, _) => Err(refused(&format!(
            "the range is empty, in a table whose distances are multiples of {}",
            table.decimal(1u8)
        ))),
    }
}

/// Words a fault as clap does, for a value that cannot be read without the table.
fn invalid_value(text: &str, option: &str, why: &str) -> Error {
    misuse(format!("invalid value '{}' for '{option}': {why}", text.escape_debug()))
}

#[derive(clap::Args)]
pub struct SizeLimit {
    /// Refuse to write a larger file
    #[arg(long, value_name = "SIZE", default_value_t = ByteSize(DEFAULT_SIZE_LIMIT))]
    size_limit: ByteSize,
}

impl SizeLimit {
    pub fn bytes(&self) -> u64 {
        self.size_limit.as_u64()
    }
}

#[derive(clap::Args)]
pub struct PairOptions {
    /// Only the pairs from these nodes: A..=B, A..B without B, A.., one node, or @FILE with a node on
    /// each line
    #[arg(long, value_name = "SET", allow_hyphen_values = true)]
    pub sources: Option<Set>,

    /// Only the pairs to these nodes
    #[arg(long, value_name = "SET", allow_hyphen_values = true)]
    pub targets: Option<Set>,
}

impl PairOptions {
    /// The lists of nodes that it reads.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.sources.iter().chain(&self.targets).filter_map(Set::file)
    }

    /// The table with only these sources and targets. None of `outputs` may be a list of them.
    pub fn select(
        &self,
        table: &TableOption,
        outputs: &[impl AsRef<Path>],
    ) -> hideseek::Result<Table> {
        keep_inputs(&Vec::from_iter(self.files()), outputs)?;
        let table = &table.open()?;
        let read = |typed: &Option<Set>, option| {
            let Some(set) = typed else { return Ok(NodeSet::All) };
            set.in_table(table).map_err(|error| match error {
                Error::Invalid { cause, remedy: None } => invalid_value(&set.0, option, &cause),
                error => error,
            })
        };
        let sources = read(&self.sources, "--sources <SET>")?;
        table.select(&sources, &read(&self.targets, "--targets <SET>")?)
    }
}

/// A path whose extension, if it has one, does not promise another format than `format`.
#[cfg_attr(not(feature = "plot"), allow(dead_code))]
pub fn picture_path(format: &'static str) -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(move |path| match path.extension() {
        Some(extension) if !extension.eq_ignore_ascii_case(format) => {
            Err(format!("the picture is written as .{format}"))
        }
        _ => Ok(path),
    })
}

pub fn counted(count: u64, thing: &str) -> String {
    format!("{} {thing}{}", HumanCount(count), if count == 1 { "" } else { "s" })
}

/// Says what went into the file at `path`, unless that is standard output.
pub fn note_written(count: u64, thing: &str, path: &Path) {
    if path != STDOUT {
        note(format_args!("Wrote {} to {}", counted(count, thing), path.display()));
    }
}
