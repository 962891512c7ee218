//! Finds a title that reads as a row, such as `Ferry report` above rows of names.

use super::headings;
use super::line::SplitLine;
use super::split::BLANKS;

/// The number of the first line below a title, if `lines` seem to start with one.
///
/// A title has spaces, and holds neither a pair of numbers nor the names of a header. Below it
/// comes a header, or else rows that all have another delimiter.
pub(crate) fn line_below_title(lines: &[SplitLine]) -> Option<u64> {
    let is_header = |line: &SplitLine| headings::known(&line.cells()).is_some();
    let may_be_title =
        |line: &SplitLine| line.text.contains(&b' ') && !line.has_pair() && !is_header(line);
    if !may_be_title(lines.first()?) {
        return None;
    }
    if is_header(lines.get(1)?) {
        return Some(lines[1].number);
    }
    let (titles, rows) = lines.split_at(lines.iter().position(|line| line.delimiter != BLANKS)?);
    let has_title = !titles.is_empty()
        && titles.iter().all(may_be_title)
        && rows.iter().all(|row| row.delimiter == rows[0].delimiter);
    has_title.then_some(rows[0].number)
}
