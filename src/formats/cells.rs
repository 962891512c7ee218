//! Spells text as a cell of CSV or TSV, or as a string of JSON.

use crate::rows::{needs_formula_guard, trim};

/// Appends `value` as a cell between `separator`s, in quotes if it needs them. Unless `verbatim`,
/// a value that a spreadsheet would run gets a leading `'`.
#[inline]
pub(super) fn push_cell(text: &mut Vec<u8>, value: &[u8], separator: u8, verbatim: bool) {
    let needs_quotes = needs_quotes(value, separator);
    text.extend(needs_quotes.then_some(b'"'));
    text.extend((!verbatim && needs_formula_guard(value)).then_some(b'\''));
    if !needs_quotes {
        return text.extend_from_slice(value);
    }
    for &byte in value {
        text.extend(std::iter::repeat_n(byte, 1 + usize::from(byte == b'"')));
    }
    text.push(b'"');
}

#[inline]
pub(super) fn push_json_string(text: &mut Vec<u8>, value: &[u8]) {
    serde_json::to_writer(text, &String::from_utf8_lossy(value)).expect("memory takes any string");
}

/// A line that starts with either sign may be taken for a comment, and spaces around a bare cell
/// are no part of it.
#[inline]
fn needs_quotes(value: &[u8], separator: u8) -> bool {
    let is_special = |byte: u8| (byte == separator) | matches!(byte, b'"' | b'\n' | b'\r');
    value.iter().fold(false, |found, &byte| found | is_special(byte))
        || matches!(value, [b'#' | b'%', ..])
        || trim(value).len() < value.len()
}

/// Whether `value` is written as it stands, in CSV and in TSV.
pub(crate) fn is_plain_cell(value: &[u8]) -> bool {
    !needs_quotes(value, b',') && !needs_quotes(value, b'\t') && !needs_formula_guard(value)
}
