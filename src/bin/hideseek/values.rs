//! The values of options, as people type them, and counts as people read them.

use std::ops::Bound::{self, Excluded, Included, Unbounded};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use clap::builder::{PathBufValueParser, TypedValueParser};
use hideseek::{DEFAULT_SIZE_LIMIT, Decimal, Error, SimdLevel, Table, parse_number};
use indicatif::HumanCount;

use crate::common::{STDOUT, choice, misuse, note};

/// The help of `--distance`.
pub const DISTANCE_HELP: &str = "Only pairs at these distances: ..=900 is at most 900, 5..=9 is 5 to 9, \
                                 5..9 leaves out 9, and 5.. is at least 5";

/// The help of `--moves`.
pub const MOVES_HELP: &str = "The moves from a position x, with commas between: x+A, x-A, x*A, x*A+B, \
                              x*A-B or x/A. Each costs 1, or 5 if written x*2:5 [default: x-1,x+1,x*2]";

pub fn number<T: TryFrom<u64>>(text: &str) -> Result<T, String> {
    let value = parse_number(text).map_err(|error| error.to_string())?;
    value.try_into().map_err(|_| format!("`{text}` is far above the limit"))
}

/// The two ends of a range: `A..=B` or `A..B` without B, where A may be left out, or `A..`.
/// Text without `..` is no range.
pub fn ends<T>(
    text: &str,
    bound: impl Fn(&str) -> hideseek::Result<T>,
) -> hideseek::Result<Option<(Bound<T>, Bound<T>)>> {
    let Some((first, rest)) = text.split_once("..") else { return Ok(None) };
    let start = if first.is_empty() { Unbounded } else { Included(bound(first)?) };
    let end = match rest.strip_prefix('=') {
        Some(last) => Included(bound(last)?),
        None if rest.is_empty() && !first.is_empty() => Unbounded,
        None => Excluded(bound(rest)?),
    };
    Ok(Some((start, end)))
}

/// The distances in such a range, or at one number, in the unit of the costs.
pub fn distances(text: &str, table: &Table) -> hideseek::Result<RangeInclusive<u64>> {
    distance_ends(text, table).map(|ends| table.distances(ends))
}

/// The two ends of those distances, as they were typed.
pub fn distance_ends(
    text: &str,
    table: &Table,
) -> hideseek::Result<(Bound<Decimal>, Bound<Decimal>)> {
    let refused = |why: &str| invalid_value(text, "--distance <RANGE>", why);
    let bound = |text: &str| {
        let whole = parse_number(text).map(|units| Decimal { units: units.into(), places: 0 });
        let bound = whole.or_else(|_| text.parse());
        bound.map_err(|why| refused(&format!("{why}; write ..=B, A..=B, or A..B without B")))
    };
    let ends = match ends(text, bound)? {
        Some(ends) => ends,
        None => {
            let only = bound(text)?;
            table.single_distance(only).map(|_| (Included(only), Included(only)))?
        }
    };
    let unit = table.decimal(1u8);
    let empty = || {
        refused(&format!("the range is empty, in a table whose distances are multiples of {unit}"))
    };
    (!table.distances(ends).is_empty()).then_some(ends).ok_or_else(empty)
}

/// Words a fault as clap does, for a value that cannot be read without the table.
pub fn invalid_value(text: &str, option: &str, why: &str) -> Error {
    misuse(format!("invalid value '{}' for '{option}': {why}", text.escape_debug()))
}

#[derive(clap::Args)]
pub struct SizeLimit {
    /// Refuse to write a larger file than this, such as 20GiB
    #[arg(long, value_name = "SIZE", default_value_t = ByteSize(DEFAULT_SIZE_LIMIT))]
    size_limit: ByteSize,
}

#[derive(clap::Args)]
pub struct Simd {
    /// Use older vector instructions than the best that the processor has
    #[arg(id = "simd", long, value_name = "LEVEL", value_parser = choice::<SimdLevel>())]
    #[arg(hide_short_help = true)]
    pub level: Option<SimdLevel>,
}

impl SizeLimit {
    pub fn bytes(&self) -> u64 {
        self.size_limit.as_u64()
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
