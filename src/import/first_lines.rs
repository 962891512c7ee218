//! Looks at the first lines of an edge list for signs that the file is something else.
//!
//! [`check_first_lines`] refuses some files outright. [`LikelyShape`] refuses none, and only
//! improves the advice for a file that has failed anyway.

use foldhash::HashSet;

use super::Import;
use super::cost::OnBadCost;
use super::matrix::read_cell;
use super::numbered::Words;
use crate::error::Setting::{self, Named, Off, On};
use crate::error::{Error, Remedy, Result};
use crate::rows::{Fault, SplitLine, Text, comment, digits, is_number, line_below_title};

/// Refuses an edge list whose first line shows that it would be misread:
///
/// - KONECT's `% bip`, whose two sides use the same numbers for different nodes.
/// - KONECT's `% sym`, if the user has asked for a directed graph.
/// - Two numbers above a row of three, as programming contests give the graph's size.
pub(super) fn check_first_lines(import: &Import, text: &mut Text) -> Result<()> {
    let lines = text.preview()?.take(2);
    let lines: Vec<(u64, Vec<&[u8]>)> =
        lines.map(|(at, line)| (at, Words::of(line).take(4).collect())).collect();
    let Some(&(line, ref words)) = lines.first() else { return Ok(()) };
    let has_cost = |words: &[&[u8]]| words.len() > 2 && words[..3].iter().all(|it| is_number(it));
    let may_be_sizes = import.header.is_none() && lines.get(1).is_some_and(|it| has_cost(&it.1));
    let fault = match words[..] {
        [b"%", b"bip"] | [b"%", b"bip", _] => Fault::from(
            "this graph is bipartite, and each side numbers its nodes from 1; \
             give the sides different names, and remove this line",
        ),
        [b"%", b"sym"] | [b"%", b"sym", _] if import.directed == Some(true) => {
            let fault = Fault::from("`% sym` says that the edges lead both ways");
            fault.advise("give {} in place of {}", [Off("directed"), On("directed")])
        }
        [nodes, edges] if may_be_sizes && digits(nodes).and(digits(edges)).is_some() => {
            let reason =
                "this is shorter than the next row, and may be the numbers of nodes and edges";
            Fault::or_skip(reason, line)
        }
        _ => return Ok(()),
    };
    Err(text.error(line, fault))
}

/// What a file seems to be, where the usual advice for an edge list would build a wrong graph. A
/// matrix, for example, should not be told to choose two of its columns.
pub(super) enum LikelyShape {
    /// Nothing stands out, so the usual advice holds.
    EdgeList,
    /// A title seems to stand above the line with this number.
    Title(u64),
    /// Lines of whole numbers have many lengths, as where each lists a node's neighbours.
    NeighbourLists,
    /// There are as many rows of numbers as columns.
    Matrix,
    /// The ends are not the first two columns. Either the first column counts the rows, or the
    /// second is a link, as in `a -> b` or SIF's `a pp b`.
    EndsElsewhere,
}

impl LikelyShape {
    /// How many lines are looked at. A matrix that is narrower than this is seen whole.
    const SAMPLE_LINES: usize = 64;

    /// Looks at the first lines of `text`, without taking them.
    pub fn of(text: &mut Text, import: &Import) -> Result<Self> {
        if matches!(text.ahead()?.trim_ascii_start(), [b'[' | b'{', ..]) {
            return Ok(Self::EdgeList);
        }
        let lines =
            text.preview()?.filter(|(_, line)| comment(line).is_none()).take(Self::SAMPLE_LINES);
        let delimiter = import.dialect.delimiter.map(|it| it.0);
        let lines: Vec<SplitLine> =
            lines.map(|(at, line)| SplitLine::of(at, line, delimiter)).collect();
        if let Some(line) = line_below_title(&lines).filter(|_| import.header.is_none()) {
            return Ok(Self::Title(line));
        }
        let lines: Vec<Vec<&[u8]>> = lines.iter().map(SplitLine::cells).collect();
        // A first line that is too long to be seen whole has thousands of cells.
        let Some(last) = lines.last() else { return Ok(Self::Matrix) };
        let (rows, width) = (&lines[1..], last.len());

        // A contest's input may have two short lines above its edges.
        let widths: HashSet<usize> = lines.iter().skip(2).map(Vec::len).collect();
        let is_ragged = widths.len() > 2 && lines.iter().flatten().all(|it| digits(it).is_some());
        let cost = |cell: &[u8]| read_cell(cell, None, OnBadCost::NoArc).ok();
        // Three columns are more likely `u v w`, unless the last cell is a zero, as on a diagonal.
        let is_wide = width > 3 || width == 3 && cost(last[2]).is_some_and(|it| it.digits == 0);
        // A header adds one line to a square. A wide matrix has more lines than were looked at.
        let has_square_size =
            width + 1 >= Self::SAMPLE_LINES || [lines.len(), rows.len()].contains(&width);
        // The first cell of a row may be its name.
        let is_square = has_square_size
            && rows.iter().flat_map(|row| row.iter().skip(1)).all(|cell| cost(cell).is_some());
        let id = |row: &[&[u8]]| digits(row.first()?);
        let has_ids = rows.len() > 1
            && rows.windows(2).all(|two| id(&two[0]).is_some_and(|it| id(&two[1]) == Some(it + 1)));
        let has_link = last.get(1).is_some_and(|it| [&b"->"[..], b"--", b"pp", b"pd"].contains(it));
        Ok(if is_ragged {
            Self::NeighbourLists
        } else if is_wide && is_square {
            Self::Matrix
        } else if width > 2 && (has_ids || has_link) {
            Self::EndsElsewhere
        } else {
            Self::EdgeList
        })
    }

    /// Replaces the remedy of a bad row by one that suits this shape.
    pub fn improve_advice(self, mut error: Error) -> Error {
        let Error::BadQuery { remedy, line, .. } = &mut error else { return error };
        let columns = remedy.iter().flat_map(Remedy::settings).find_map(|setting| match setting {
            Setting::To("columns", columns) => Some(columns.as_str()),
            Named("columns") => Some(""),
            _ => None,
        });
        let format = |name| Setting::to("graph_format", name);
        *remedy = Some(match (self, columns) {
            (Self::Title(below), _) if *line <= below => Remedy::new(
                format!("if a title stands above line {below}, pass over it with {{}}"),
                [Setting::to("skip", below - 1)],
            ),
            (Self::NeighbourLists, _) => Remedy::new(
                "METIS needs {}, and another list of neighbours must be saved as an edge on each line",
                [format("metis")],
            ),
            (Self::Matrix, Some(_)) => Remedy::new(
                "it may be a matrix, which needs {}; if its rows are edges, name their ends with {}",
                [format("matrix"), Named("columns")],
            ),
            (Self::EndsElsewhere, Some("1,2")) => {
                Remedy::new("choose two with {}, by name or by number from 1", [Named("columns")])
            }
            _ => return error,
        });
        error
    }
}
