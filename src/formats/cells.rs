//! Spells text as a cell of CSV or TSV, or as a string of JSON.

use crate::rows::is_number;

/// Appends `value` as a cell between `separator`s, in quotes if it needs them. Unless `verbatim`,
/// a value that a spreadsheet would run gets a leading `'`.
#[inline]
pub(crate) fn push_cell(text: &mut Vec<u8>, value: &[u8], separator: u8, verbatim: bool) {
    let is_special = |byte: u8| (byte == separator) | matches!(byte, b'"' | b'\n' | b'\r');
    // A line that starts with either sign may be taken for a comment.
    let needs_quotes = value.iter().fold(false, |found, &byte| found | is_special(byte))
        || matches!(value, [b'#' | b'%', ..]);
    text.extend(needs_quotes.then_some(b'"'));
    text.extend((!verbatim && would_run(value)).then_some(b'\''));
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

/// Whether a spreadsheet would take the text for a formula.
#[inline]
pub(crate) fn would_run(text: &[u8]) -> bool {
    match text {
        [b'=', ..] => true,
        [b'+' | b'-' | b'@', rest @ ..] => {
            let is_word =
                String::from_utf8_lossy(rest).chars().all(|c| c.is_alphanumeric() || c == '_');
            !is_word && !is_number(text)
        }
        _ => false,
    }
}
