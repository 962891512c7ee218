//! Reads what stands above the first row of text, and settles the dialect from it.
//!
//! Nothing after that row is looked at, so a program that waits gets its answer, and the size of
//! reads never matters.

use super::cell::trim;
use super::chunks::Chunks;
use super::columns::{Columns, RowOptions};
use super::comments::Comments;
use super::dialect::{Dialect, Form};
use super::doubt::{Doubt, Nodes, Suspect};
use super::fault::Fault;
use super::grid::Grid;
use super::line::{CELL_LIMIT, Line, comment, is_frame, is_labelled, is_rule};
use super::number::digits;
use super::split::{BLANKS, NEVER_CLOSED};
use super::text::{LINE_LIMIT, Text};
use super::{json, names};
use crate::error::Setting::Named;
use crate::error::{Error, Result};

/// How many lines and bytes of titles are looked through for a row.
const TITLE_LIMIT: usize = 100;
const TITLE_BYTES: usize = 1 << 16;

struct Top<'a> {
    text: Text,
    wanted: &'a RowOptions,
    nodes: Nodes<'a>,
    count: Option<(u64, u64)>,
    /// The other lines above the first row. The last may be the header.
    titles: Vec<Line>,
    comments: Comments,
}

pub(super) fn open(text: Text, wanted: &RowOptions, nodes: Nodes) -> Result<(Dialect, Chunks)> {
    let (count, titles, comments) = Default::default();
    let mut top = Top { text, wanted, nodes, count, titles, comments };
    let dialect = top.read()?;
    // The comments below any header are read with the rows, which some of them may be.
    let above = dialect.grid().map_or(u64::MAX, |it| it.header.as_ref().map_or(0, |it| it.number));
    top.comments.kept.retain(|comment| comment.line > above);
    let chunks = Chunks::of_text(top.comments.kept, top.text, &dialect.form);
    Ok((dialect, chunks))
}

impl Top<'_> {
    fn read(&mut self) -> Result<Dialect> {
        loop {
            if self.titles.is_empty()
                && let Some(dialect) = json::open(&mut self.text, self.wanted)?
            {
                return Ok(dialect);
            }
            let Some((len, with_end)) = self.text.peek_line()? else { return self.settle(None) };
            let text = &self.text.rest()[..len];
            if comment(text).is_some() {
                self.comments.push(self.text.line(), self.text.take_line(with_end));
                continue;
            } else if text.is_empty() {
                self.text.take_line(with_end);
                continue;
            }
            let line = self.peek(self.wanted.delimiter())?;
            let (len, is_first) = (line.len, self.count.is_none() && self.titles.is_empty());
            if line.width() > CELL_LIMIT {
                return Err(self.error(&line, &format!("has more than {CELL_LIMIT} cells")));
            } else if let Some(count) = digits(trim(&line.text)).filter(|_| is_first) {
                self.count = Some((line.number, count));
            } else if !self.is_layout(&line) {
                let bytes: usize = self.titles.iter().map(|title| title.len).sum();
                if self.starts_rows(&line) {
                    return self.settle(Some(line));
                } else if self.titles.len() == TITLE_LIMIT || bytes > TITLE_BYTES {
                    return Err(self.no_row());
                }
                self.titles.push(line);
            }
            self.text.take(len);
        }
    }

    /// The line that comes next, with any lines that its quotes hold.
    fn peek(&mut self, delimiter: Option<u8>) -> Result<Line> {
        let (number, mut is_all) = (self.text.line(), false);
        loop {
            match Line::read(number, self.text.rest(), delimiter, is_all) {
                Some(line) => return Ok(line),
                None if is_all => return Err(self.text.error(number, NEVER_CLOSED.into())),
                None => is_all = self.text.rest().len() > LINE_LIMIT || !self.text.read_more()?,
            }
        }
    }

    fn has_numbers(&self) -> bool {
        matches!(self.nodes, Nodes::Numbers)
    }

    /// The last title, if it has enough cells for a header.
    fn above(&self) -> Option<&Line> {
        self.titles.last().filter(|above| above.width() > 1)
    }

    /// Whether `line` is only drawn around the rows. Dashes may be names, except in Markdown's rule.
    fn is_layout(&self, line: &Line) -> bool {
        let is_markdown =
            line.is_framed && self.above().is_some_and(|it| it.number + 1 == line.number);
        let may_be_nodes = match self.nodes {
            Nodes::Numbers => false,
            Nodes::Named(is_node) => line.cells().into_iter().any(is_node),
            Nodes::Unseen => true,
        };
        match is_rule(&line.text) || !self.titles.is_empty() && line.is_underline() {
            true => !may_be_nodes || is_markdown || line.width() < 2,
            false => line.is_blank() || is_frame(&line.text),
        }
    }

    /// Whether the names in `line` are known ones, or those that were asked for.
    fn is_header(&self, line: &Line) -> bool {
        let cells = line.cells();
        let is_known = names::known(&cells).is_some() && !cells.iter().any(|it| is_labelled(it));
        (is_known || self.wanted.is_named_in(&cells)) && line.width() > 1 && !line.has_pair()
            || line.is_numbered_after(1)
    }

    /// Whether `line` ends the titles and the header.
    fn starts_rows(&self, line: &Line) -> bool {
        let is_under_comment = || !matches!(self.comments.header(line, self.wanted), Ok(None));
        // Prose can hold the names by chance, but is seldom as wide as the line below.
        let is_under_header = self.above().is_some_and(|above| {
            self.is_header(above) && (above.delimiter != BLANKS || above.width() == line.width())
        });
        match self.wanted.header {
            Some(false) => line.width() > 1 || line.has_pair(),
            Some(true) => self.above().is_some() || !self.is_header(line) && is_under_comment(),
            None if !self.has_numbers() && self.above().is_some() => true,
            None if self.is_header(line) => false,
            None if !self.has_numbers() => line.width() > 1,
            None => line.has_pair() || is_under_header || line.has_value() && is_under_comment(),
        }
    }

    fn settle(&mut self, row: Option<Line>) -> Result<Dialect> {
        let is_header = |above: &&Line| self.wanted.header.unwrap_or(self.is_header(above));
        let fits = |above: &&Line| self.wanted.among(&above.cells()).is_ok();
        let header = match (self.above().filter(is_header), &row) {
            (Some(header), _) => Some(header.clone()),
            (None, Some(row)) => self.unknown_header(row)?,
            (None, None) if self.titles.is_empty() => return Ok(self.without_rows()),
            (None, None) => Some(self.above().filter(fits).ok_or_else(|| self.no_row())?.clone()),
        };
        let row = match (&header, row) {
            (Some(header), Some(row)) => self.laid_out(header, row)?,
            (_, row) => row.unwrap_or_default(),
        };
        let first = header.as_ref().unwrap_or(&row);
        let located = |fault| self.text.error(first.number, fault);
        let columns = match &header {
            Some(header) => self.wanted.among(&header.cells()).map_err(located)?,
            None => self.wanted.by_place(&row.text, row.width()).map_err(located)?,
        };
        let is_comment = self.comments.kept.iter().any(|comment| comment.line == first.number);
        let is_sure =
            self.wanted.header.is_some() || is_comment || header.is_none() && self.count.is_some();
        let doubt = Doubt::of_first(first, &columns, self.wanted).filter(|_| !is_sure);
        let first_line = match (doubt, self.nodes) {
            // Between commas, that is how pandas heads two columns of numbers.
            (Some(it), _) if it.kind == Suspect::Numbered && b",;".contains(&row.delimiter) => {
                Err(Fault::header_or_row(&row.text))
            }
            (Some(doubt), Nodes::Named(is_node)) => doubt.is_row(is_node, false).map(|_| None),
            (doubt, _) => Ok(doubt.filter(|_| !self.has_numbers())),
        };
        Ok(Dialect {
            first_line: first_line.map_err(located)?,
            ..self.dialect(header, &row, columns)
        })
    }

    /// The header of `row`, where no line of known names stands above it. Other names make one only
    /// in the shape of the rows, and failing that a comment may.
    fn unknown_header(&self, row: &Line) -> Result<Option<Line>> {
        let alike = self.titles.iter().map(|it| Line::of(it.number, &it.text, Some(row.delimiter)));
        let fits = |title: &Line| {
            let width = title.width() + usize::from(title.may_lack_row_names(row));
            title.width() > 1 && (row.delimiter != BLANKS || width == row.width())
        };
        let (alike, last) = (Vec::from_iter(alike.filter(fits)), self.titles.last());
        if let Some(header) = alike.last().filter(|it| Some(it.number) == last.map(|it| it.number))
        {
            let is_telling =
                alike.len() == 1 || RowOptions::default().among(&header.cells()).is_ok();
            let either = self.text.error(alike[0].number, Fault::header_or_row(&alike[0].text));
            return (is_telling && !header.has_value()).then(|| Some(header.clone())).ok_or(either);
        }
        let header = self.comments.header(row, self.wanted);
        let header = header.map_err(|(line, fault)| self.text.error(line, fault))?;
        let is_doubtful = |title: &&Line| {
            let is_short = title.width() <= 2 || title.delimiter != BLANKS;
            is_short && (title.has_value() || !self.has_numbers())
                || row.delimiter != BLANKS && title.text.contains(&row.delimiter)
                || header.is_none() && names::roles_in(&title.text) != [0; 2]
        };
        self.titles.iter().find(is_doubtful).or(alike.first()).map_or(Ok(header), |title| {
            let fault = Fault::about(&title.text, "may be a header, a title or a faulty row");
            Err(self.text.error(title.number, Fault::or_skip(fault, row.number - 1)))
        })
    }

    /// The first `row` in its cells. The header's delimiter holds, unless the row has only another,
    /// or that is spaces and the row is plainly laid out by another.
    fn laid_out(&mut self, header: &Line, row: Line) -> Result<Line> {
        let alike = self.peek(Some(header.delimiter))?;
        match row.delimiter {
            own if own == header.delimiter || alike.width() < 2 => Ok(row),
            _ if header.delimiter != BLANKS => Ok(alike),
            own if own == b'\t' || row.has_numbers_at(0) => Ok(row),
            _ if row.width() != header.width() => Ok(alike),
            _ if alike.width() != header.width() => Ok(row),
            _ => {
                let fault = Fault::about(&row.text, "may be split at its spaces, as the header is");
                let advice = "give both one delimiter, or name it with {}";
                Err(self.text.error(row.number, fault.advise(advice, [Named("delimiter")])))
            }
        }
    }

    /// Where there are only comments, the last shows what shape they would have as rows.
    fn without_rows(&self) -> Dialect {
        let last = self.comments.kept.last().map_or(&b""[..], |it| trim(&it.text));
        let row = Line::of(0, last, self.wanted.delimiter());
        let chosen = vec![row.width().max(2) - 2, row.width().max(2) - 1];
        let mut dialect = self.dialect(None, &row, Columns { chosen, ..Columns::of_nothing() });
        dialect.wanted.header = Some(false);
        dialect
    }

    fn dialect(&self, header: Option<Line>, row: &Line, columns: Columns) -> Dialect {
        let form = Form::Delimited(Grid::new(header, row, &columns.ends(), self.has_numbers()));
        Dialect { count: self.count, ..Dialect::new(self.text.name(), self.wanted, form, columns) }
    }

    fn no_row(&self) -> Error {
        let both = self.wanted.roles().join(" and ");
        self.error(&self.titles[0], &format!("is not a row with {both}, and none follows"))
    }

    fn error(&self, line: &Line, reason: &str) -> Error {
        self.text.error(line.number, Fault::about(&line.text, reason))
    }
}
