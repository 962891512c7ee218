//! The values of options, as people type them.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use bytesize::ByteSize;
use clap::builder::{PathBufValueParser, TypedValueParser};
use hideseek::{DEFAULT_SIZE_LIMIT, Region, parse_number};

pub fn number<T: TryFrom<u64>>(text: &str) -> Result<T, String> {
    let value = parse_number(text).map_err(|error| error.to_string())?;
    value.try_into().map_err(|_| format!("`{text}` is far above the limit"))
}

/// `A..=B`, `A..B` without B, or a single number.
pub fn range<T: TryFrom<u64>>(text: &str) -> Result<RangeInclusive<T>, String> {
    let bound =
        |text| number::<u64>(text).map_err(|why| format!("{why}; write A..=B, or A..B without B"));
    let (first, last) = match text.split_once("..") {
        None => (bound(text)?, Some(bound(text)?)),
        Some((first, last)) => match last.strip_prefix('=') {
            Some(last) => (bound(first)?, Some(bound(last)?)),
            None => (bound(first)?, bound(last)?.checked_sub(1)),
        },
    };
    let last = last.filter(|&last| first <= last).ok_or("the range is empty")?;
    let narrow =
        |value: u64| T::try_from(value).map_err(|_| format!("{value} is beyond any table"));
    Ok(narrow(first)?..=narrow(last)?)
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
pub struct RegionOptions {
    /// The values of N, written A..=B, or A..B without B [default: all]
    #[arg(long, value_name = "RANGE", value_parser = range::<u32>)]
    sources: Option<RangeInclusive<u32>>,

    /// The values of K [default: all]
    #[arg(long, value_name = "RANGE", value_parser = range::<u32>)]
    targets: Option<RangeInclusive<u32>>,
}

impl From<RegionOptions> for Region {
    fn from(RegionOptions { sources, targets }: RegionOptions) -> Self {
        Self { sources, targets }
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
