//! Reads what stands above the first query, and settles the file's dialect from it.
//!
//! The first line that holds two numbers, or starts like a pair of them, is the first query.
//! Nothing after it is looked at, so a program that waits gets its answer, and the size of reads
//! never matters. A line above it is passed over only if it cannot be a query with a fault in it.

use super::columns::{self, Chosen};
use super::input::{Chunker, LINE_LIMIT, Stop, TOO_LONG, foreign_format};
use super::json;
use super::line::{Kind, Line, LineReader, Reading};
use super::records::BLANKS;
use super::rows::{Dialect, Grid};
use crate::error::quoted;

/// How many lines of titles and the like are looked through for a query.
const TITLE_LIMIT: usize = 100;

pub(super) struct Preamble {
    pub dialect: Dialect,
    /// The line that the rows start on.
    pub first_line: u64,
    /// The line that gives the number of queries, and that number.
    pub count: Option<(u64, u64)>,
}

/// A place in the text that has not been handed on.
#[derive(Clone, Copy, Default)]
struct Mark {
    offset: usize,
    lines_before: u64,
}

impl Mark {
    fn after(self, reading: &Reading) -> Self {
        Self { offset: self.offset + reading.len, lines_before: self.lines_before + reading.lines }
    }

    fn fault(self, reason: impl Into<String>) -> Stop {
        Stop::Fault(self.lines_before, reason.into())
    }
}

/// A line above the first query that is not empty, a comment or the count.
struct Title {
    start: Mark,
    line: Line,
    /// The reading under which it is surely a header, if there is one.
    as_header: Option<Reading>,
}

/// All that stands above the first query.
struct Top<'a> {
    chosen: Chosen<'a>,
    count: Option<(u64, u64)>,
    titles: Vec<Title>,
    /// The last comment that names both columns.
    comment_header: Option<(Mark, Reading)>,
    end: Mark,
}

/// Leaves the chunker at the first row.
pub(super) fn read(chunker: &mut Chunker, chosen: Chosen) -> Result<Preamble, Stop> {
    let mut top =
        Top { chosen, count: None, titles: Vec::new(), comment_header: None, end: Mark::default() };
    let (mut reader, mut is_all) = (LineReader::new(), false);
    let (dialect, start) = loop {
        let rest = &chunker.pending[top.end.offset..];
        if let Some(advice) = foreign_format(rest).filter(|_| top.end.lines_before == 0) {
            return Err(top.end.fault(advice));
        }
        let Some(line) = reader.read(rest, is_all || rest.len() > LINE_LIMIT) else {
            if rest.len() > LINE_LIMIT {
                return Err(top.end.fault(TOO_LONG));
            } else if is_all || top.end.offset > LINE_LIMIT && !top.titles.is_empty() {
                break top.settle(None)?;
            } else if top.titles.is_empty() {
                // Comments may go on for any length.
                chunker.pending.drain(..std::mem::take(&mut top.end.offset));
            }
            is_all = !chunker.read_more()?;
            continue;
        };
        let text = &line.under(BLANKS).text;
        if text.len() > LINE_LIMIT {
            return Err(top.end.fault(TOO_LONG));
        } else if top.titles.is_empty() && json::starts_json(text) {
            break (
                Dialect::JsonLines { chosen: chosen.cloned().or_else(|| json::unknown_keys(text)) },
                top.end,
            );
        } else if let Some(query) = top.take(line) {
            break top.settle(Some(&query))?;
        } else if top.titles.len() == TITLE_LIMIT {
            break top.settle(None)?;
        }
    };
    chunker.pending.drain(..start.offset);
    Ok(Preamble { dialect, first_line: start.lines_before + 1, count: top.count })
}

impl Top<'_> {
    /// Passes over a line, or gives it back if it is the first query.
    fn take(&mut self, line: Line) -> Option<Line> {
        let start = self.end;
        let as_header = match line.kind(self.chosen) {
            Kind::Number(count) if self.count.is_none() && self.titles.is_empty() => {
                self.count = Some((start.lines_before + 1, count));
                self.end = start.after(line.likeliest());
                return None;
            }
            Kind::Empty | Kind::Comment(None) => {
                self.end = start.after(line.likeliest());
                return None;
            }
            Kind::Comment(Some(header)) => {
                self.end = start.after(&header);
                self.comment_header = Some((start, header));
                return None;
            }
            Kind::Query if self.titles.is_empty() && line.numbered_header().is_some() => {
                line.numbered_header().cloned()
            }
            Kind::Query if line.starts_as_prose() && !self.knows_columns() => None,
            Kind::Number(_) | Kind::Query => return Some(line),
            Kind::Header(header) => Some(header),
            Kind::Text => None,
        };
        self.end = start.after(as_header.as_ref().unwrap_or(line.likeliest()));
        self.titles.push(Title { start, line, as_header });
        None
    }

    /// Whether a row with words in it could be read.
    fn knows_columns(&self) -> bool {
        let has_header = self.comment_header.is_some()
            || self.titles.iter().any(|title| title.as_header.is_some());
        has_header || self.chosen.is_some_and(columns::are_numbers)
    }

    /// The dialect, and where the rows start.
    fn settle(&self, query: Option<&Line>) -> Result<(Dialect, Mark), Stop> {
        if let Some((start, header)) = self.named_header(query) {
            return self.settle_under(start, header, query);
        }
        let may_be_query = |title: &&Title| {
            let row = query.map(|query| title.line.under(query.likeliest().delimiter));
            title.line.is_like_a_query()
                || row.is_some_and(|row| {
                    row.delimiter != BLANKS && row.width() > 1 && row.has_value()
                })
        };
        let doubtful = self.titles.iter().find(may_be_query);
        let first = doubtful.map_or(self.end, |title| title.start);
        let Some(row) = query.or(doubtful.map(|title| &title.line)).map(Line::likeliest) else {
            return match self.titles.first() {
                Some(Title { start, line, .. }) => Err(start.fault(format!(
                    "{} is not a query, and none follows; a query is two whole numbers, as in `5 17`",
                    quoted(&line.likeliest().text)
                ))),
                None => Ok((Dialect::Cells(Grid::bare(BLANKS, [0, 1], 2)), self.end)),
            };
        };

        let fits = |header: &Reading| header.width() + row_names(header, row) == row.width();
        let above = self.titles.iter().rfind(|title| title.start.offset < first.offset);
        let other_header = above.map(|title| (title.start, title.line.under(row.delimiter)));
        match (other_header, &self.comment_header) {
            (Some((start, header)), _)
                if header.width() > 1 && (row.delimiter != BLANKS || fits(header)) =>
            {
                Ok((Dialect::Cells(self.grid(start, header, Some(row))?), start.after(header)))
            }
            (_, Some((start, header))) if fits(header) => {
                Ok((Dialect::Cells(self.grid(*start, header, Some(row))?), first))
            }
            _ => {
                let row_start = if query.is_some() { self.end } else { first };
                Ok((Dialect::Cells(self.bare_grid(row_start, row)?), first))
            }
        }
    }

    fn settle_under(
        &self,
        start: Mark,
        header: &Reading,
        query: Option<&Line>,
    ) -> Result<(Dialect, Mark), Stop> {
        // The header's delimiter holds, unless the rows plainly have another.
        let row = query.and_then(|query| {
            [query.under(header.delimiter), query.likeliest()]
                .into_iter()
                .find(|row| row.width() > 1)
        });
        let grid = self.grid(start, header, row)?;
        let (above, below) = self
            .titles
            .split_at(self.titles.partition_point(|title| title.start.offset <= start.offset));
        if let Some(title) = above
            .iter()
            .filter(|title| title.as_header.is_none())
            .find(|title| grid.has_pair(&title.line.under(grid.delimiter).cells()))
        {
            let text = quoted(&title.line.likeliest().text);
            return Err(title
                .start
                .fault(format!("{text} looks like a query, but stands above the header")));
        }
        let rule = below.first().filter(|title| title.line.is_rule());
        Ok((
            Dialect::Cells(grid),
            rule.map_or(start.after(header), |rule| rule.start.after(rule.line.likeliest())),
        ))
    }

    /// The last line that names both columns. Prose can do that by chance, so one that is split at
    /// blanks, and is not as wide as the query, gives way to a line below it.
    fn named_header(&self, query: Option<&Line>) -> Option<(Mark, &Reading)> {
        self.titles.iter().enumerate().rev().find_map(|(index, title)| {
            let header = title.as_header.as_ref()?;
            let differs = query.is_some_and(|query| query.under(BLANKS).width() != header.width());
            let is_prose = header.delimiter == BLANKS && differs && index + 1 < self.titles.len();
            (!is_prose).then_some((title.start, header))
        })
    }

    /// The dialect of a file without a header, whose `row` stands at `start`.
    fn bare_grid(&self, start: Mark, row: &Reading) -> Result<Grid, Stop> {
        let width = row.width().max(2);
        let columns = columns::without_header(&row.text, width, self.chosen)
            .map_err(|reason| start.fault(reason))?;
        // Typed input mixes tabs and spaces, so two bare columns may have either between them.
        let is_typed =
            row.delimiter == b'\t' && width == 2 && !row.cells().concat().contains(&b' ');
        Ok(Grid::bare(if is_typed { BLANKS } else { row.delimiter }, columns, width))
    }

    /// The dialect of rows like `row` under `header`, which stands at `start`.
    fn grid(&self, start: Mark, header: &Reading, row: Option<&Reading>) -> Result<Grid, Stop> {
        let shift = row.map_or(0, |row| row_names(header, row));
        let columns =
            columns::find(&header.cells(), self.chosen).map_err(|reason| start.fault(reason))?;
        Ok(Grid {
            delimiter: row.unwrap_or(header).delimiter,
            columns: columns.map(|column| column + shift),
            width: header.width() + shift,
            header: Some(header.text.clone()),
        })
    }
}

/// 1 where R's `write.table` has put a quoted name before each row and none in the header, else 0.
fn row_names(header: &Reading, row: &Reading) -> usize {
    let is_quoted = |reading: &Reading| reading.text.starts_with(b"\"");
    usize::from(is_quoted(header) && is_quoted(row) && row.width() == header.width() + 1)
}
