//! Tells what a column or an attribute of an edge may hold, where the user has not said.

use super::headings::words;
use super::number::{hexadecimal_float, is_infinity, is_number};

/// The last word of a cost's name, as in `weight` and `travel_time`.
const COST_WORDS: [&str; 6] = ["cost", "distance", "duration", "length", "time", "weight"];

/// Whether the last word of `name` is one of [`COST_WORDS`].
pub(crate) fn is_named_as_cost(name: &[u8]) -> bool {
    let last = words(name).last().unwrap_or_default();
    COST_WORDS.iter().any(|word| last.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether an attribute with this `name` and `value` may be an edge's cost. A weight is as often a
/// strength as a cost, so only the user can tell.
pub(crate) fn may_be_cost(name: &[u8], value: &[u8]) -> bool {
    is_number(value)
        || hexadecimal_float(value).is_some()
        || is_infinity(value)
        || is_named_as_cost(name)
}

/// A usual name for the flag that says whether a row leads one way or both.
#[derive(Debug)]
pub(crate) struct KnownFlag {
    pub name: &'static str,
    /// The value that marks a row as two-way.
    pub two_way_value: bool,
}

static KNOWN_FLAGS: [KnownFlag; 5] = [
    KnownFlag { name: "directed", two_way_value: false },
    KnownFlag { name: "oneway", two_way_value: false },
    KnownFlag { name: "one_way", two_way_value: false },
    KnownFlag { name: "bidirectional", two_way_value: true },
    KnownFlag { name: "is_bidirectional", two_way_value: true },
];

impl KnownFlag {
    /// A quick test of whether `text` may hold a flag's name. Every such name has `way` or `dir` in
    /// it.
    #[doc(hidden)]
    pub fn may_be_in(text: &[u8]) -> bool {
        text.windows(3).any(|it| it.eq_ignore_ascii_case(b"way") || it.eq_ignore_ascii_case(b"dir"))
    }

    /// The known flag with this `name`, in any case.
    pub fn named(name: &[u8]) -> Option<&'static Self> {
        KNOWN_FLAGS.iter().find(|flag| name.eq_ignore_ascii_case(flag.name.as_bytes()))
    }
}
