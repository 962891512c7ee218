//! Settles the dialect of text, from its first row and the lines above that row.
//!
//! All of these may stand above the first row:
//!
//! ```text
//! # exported on Monday    a comment, which may also hold the header
//! Ferry report            a title
//! from,to,km              the header
//! ----,--,--              layout
//! Alder,Birch,4           the first row
//! ```
//!
//! A lone number at the very top promises the number of rows. Where a line could be read in two
//! ways that give different rows, the input is refused with the option that would decide.
//!
//! Nothing below the first row is looked at. A program that sends one query and waits therefore
//! gets its answer, and the dialect never depends on how many bytes one read returns.

use super::ambiguous::{Ambiguity, AmbiguousLine, KnownNodes};
use super::cell::trim;
use super::chunks::Chunks;
use super::columns::{Columns, RowOptions};
use super::comments::Comments;
use super::dialect::{Dialect, RowFormat};
use super::fault::Fault;
use super::grid::Grid;
use super::line::{CELL_LIMIT, SplitLine, comment, is_decoration, is_labelled, is_rule};
use super::number::digits;
use super::split::{BLANKS, NEVER_CLOSED};
use super::text::{LINE_LIMIT, Text};
use super::{headings, json};
use crate::error::Setting::Named;
use crate::error::{Error, Result};

/// The search for a first row gives up after this many titles.
const TITLE_LIMIT: usize = 100;
/// It also gives up once the titles hold more bytes than this.
const TITLE_BYTES: usize = 1 << 16;

/// Reads down to the first row, and keeps what it passes on the way.
struct Sniffer<'a> {
    text: Text,
    wanted: &'a RowOptions,
    nodes: KnownNodes<'a>,
    /// The line and the value of a lone number at the top.
    row_count: Option<(u64, u64)>,
    /// The lines so far that are not comments, layout or the row count. The last may be the header.
    titles: Vec<SplitLine>,
    comments: Comments,
}

/// The dialect of `text`, which may be delimited or JSON, and the chunks of its rows.
pub(super) fn open(
    text: Text,
    wanted: &RowOptions,
    nodes: KnownNodes,
) -> Result<(Dialect, Chunks)> {
    let mut sniffer = Sniffer {
        text,
        wanted,
        nodes,
        row_count: None,
        titles: Vec::new(),
        comments: Comments::default(),
    };
    let dialect = sniffer.read()?;
    // A comment below the header may really be a row, such as `#tag,5`, so it is read again with
    // the rows. In JSON no comment can be a row.
    let header_line = match dialect.grid() {
        Some(grid) => grid.header.as_ref().map_or(0, |header| header.number),
        None => u64::MAX,
    };
    sniffer.comments.kept.retain(|comment| comment.line > header_line);
    let chunks = Chunks::of_text(sniffer.comments.kept, sniffer.text, &dialect.form);
    Ok((dialect, chunks))
}

impl Sniffer<'_> {
    /// Takes lines until the first row comes. That row is left in the text.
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
            let (len, is_first) = (line.len, self.row_count.is_none() && self.titles.is_empty());
            if line.width() > CELL_LIMIT {
                return Err(self.error(&line, &format!("has more than {CELL_LIMIT} cells")));
            } else if let Some(row_count) = digits(trim(&line.text)).filter(|_| is_first) {
                self.row_count = Some((line.number, row_count));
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

    /// Splits the next line without taking it. A quoted cell may carry it over several lines.
    fn peek(&mut self, delimiter: Option<u8>) -> Result<SplitLine> {
        let (number, mut is_all) = (self.text.line(), false);
        loop {
            match SplitLine::read(number, self.text.rest(), delimiter, is_all) {
                Some(line) => return Ok(line),
                None if is_all => return Err(self.text.error(number, NEVER_CLOSED.into())),
                None => is_all = self.text.rest().len() > LINE_LIMIT || !self.text.read_more()?,
            }
        }
    }

    fn nodes_are_numbers(&self) -> bool {
        matches!(self.nodes, KnownNodes::Numbers)
    }

    /// The last title, if it has the two cells that a header needs.
    fn last_title(&self) -> Option<&SplitLine> {
        self.titles.last().filter(|last_title| last_title.width() > 1)
    }

    /// Whether `line` is blank or only drawn around the rows.
    ///
    /// A line such as `--- ---` could also be a row of two nodes. It is layout if no such node can
    /// exist, if it has only one cell, or if it is the rule under a header in Markdown.
    fn is_layout(&self, line: &SplitLine) -> bool {
        let is_markdown =
            line.has_outer_bars && self.last_title().is_some_and(|it| it.number + 1 == line.number);
        let may_be_nodes = match self.nodes {
            KnownNodes::Numbers => false,
            KnownNodes::Named(is_node) => line.cells().into_iter().any(is_node),
            KnownNodes::Unseen => true,
        };
        match is_rule(&line.text) || !self.titles.is_empty() && line.is_underline() {
            true => !may_be_nodes || is_markdown || line.width() < 2,
            false => line.is_blank() || is_decoration(&line.text),
        }
    }

    /// Whether `line` is plainly a header. It then has known names such as `from,to`, or a name
    /// that an option asks for, or it is pandas' `,0,1`.
    fn is_header(&self, line: &SplitLine) -> bool {
        let cells = line.cells();
        let has_known_names =
            headings::known(&cells).is_some() && !cells.iter().any(|cell| is_labelled(cell));
        let heads_weights = self.wanted.are_weights && !line.has_value();
        let has_names = has_known_names || heads_weights || self.wanted.is_named_in(&cells);
        (has_names && line.width() > 1 && !line.has_pair()) || line.is_numbered_after(1)
    }

    /// Whether `line` is the first row, and not one more title or the header.
    fn starts_rows(&self, line: &SplitLine) -> bool {
        let is_under_comment = || !matches!(self.comments.header(line, self.wanted), Ok(None));
        // Prose can hold the names by chance, but is seldom as wide as the line below.
        let is_under_header = self.last_title().is_some_and(|last_title| {
            self.is_header(last_title)
                && (last_title.delimiter != BLANKS || last_title.width() == line.width())
        });
        match self.wanted.header {
            Some(false) => line.width() > 1 || line.has_pair(),
            Some(true) => {
                self.last_title().is_some() || !self.is_header(line) && is_under_comment()
            }
            // Names cannot be told from prose, so the line below any possible header is a row.
            None if !self.nodes_are_numbers() && self.last_title().is_some() => true,
            None if self.is_header(line) => false,
            None if !self.nodes_are_numbers() => line.width() > 1,
            None => line.has_pair() || is_under_header || line.has_value() && is_under_comment(),
        }
    }

    /// Chooses the header and the columns, given the first `row`. `None` means that the input ended
    /// before any row.
    fn settle(&mut self, row: Option<SplitLine>) -> Result<Dialect> {
        let is_header =
            |last_title: &&SplitLine| self.wanted.header.unwrap_or(self.is_header(last_title));
        let fits = |last_title: &&SplitLine| self.wanted.among(&last_title.cells()).is_ok();
        let header = match (self.last_title().filter(is_header), &row) {
            (Some(header), _) => Some(header.clone()),
            (None, Some(row)) => self.unknown_header(row)?,
            (None, None) if self.titles.is_empty() => return Ok(self.without_rows()),
            (None, None) => {
                Some(self.last_title().filter(fits).ok_or_else(|| self.no_row())?.clone())
            }
        };
        let row = match (&header, row) {
            (Some(header), Some(row)) => self.split_first_row(header, row)?,
            (_, row) => row.unwrap_or_default(),
        };
        let first = header.as_ref().unwrap_or(&row);
        let located = |fault| self.text.error(first.number, fault);
        let columns = match &header {
            Some(header) => self.wanted.among(&header.cells()).map_err(located)?,
            None => self.wanted.by_place(&row.text, row.width()).map_err(located)?,
        };
        // The first line is beyond doubt if the user has said whether it is a header, if it is a
        // comment, or if it is a row below a row count.
        let is_comment = self.comments.kept.iter().any(|comment| comment.line == first.number);
        let is_sure = self.wanted.header.is_some()
            || is_comment
            || header.is_none() && self.row_count.is_some();
        let ambiguous = AmbiguousLine::of_first(first, &columns, self.wanted).filter(|_| !is_sure);
        let first_line = match (ambiguous, self.nodes) {
            // `0,1` is how pandas heads two unnamed columns, and it is also a likely row.
            (Some(it), _)
                if it.kind == Ambiguity::PandasHeader && b",;".contains(&row.delimiter) =>
            {
                Err(Fault::header_or_row(&row.text))
            }
            (Some(ambiguous), KnownNodes::Named(is_node)) => {
                ambiguous.is_row(is_node, false).map(|_| None)
            }
            (ambiguous, _) => Ok(ambiguous.filter(|_| !self.nodes_are_numbers())),
        };
        Ok(Dialect {
            first_line: first_line.map_err(located)?,
            ..self.dialect(header, &row, columns)
        })
    }

    /// Finds the header of `row`, where no line of known names stands above it.
    ///
    /// The last title is the header if it splits as the row does. Otherwise a comment may be the
    /// header. A title that is left over is refused if it could be a header or a faulty row.
    fn unknown_header(&self, row: &SplitLine) -> Result<Option<SplitLine>> {
        let split_as_row =
            |title: &SplitLine| SplitLine::of(title.number, &title.text, Some(row.delimiter));
        // Prose has spaces too, so between blanks a header must be just as wide as the row.
        let has_row_shape = |title: &SplitLine| {
            let width = title.width() + usize::from(title.may_lack_row_names(row));
            title.width() > 1 && (row.delimiter != BLANKS || width == row.width())
        };
        let row_shaped: Vec<SplitLine> =
            self.titles.iter().map(split_as_row).filter(has_row_shape).collect();
        let last_title_line = self.titles.last().map(|title| title.number);
        if let Some(header) = row_shaped.last()
            && Some(header.number) == last_title_line
        {
            // Of several such titles, the last is the header only if its names tell the ends.
            let stands_out =
                row_shaped.len() == 1 || RowOptions::default().among(&header.cells()).is_ok();
            if stands_out && !header.has_value() {
                return Ok(Some(header.clone()));
            }
            let first = &row_shaped[0];
            return Err(self.text.error(first.number, Fault::header_or_row(&first.text)));
        }
        let header = self.comments.header(row, self.wanted);
        let header = header.map_err(|(line, fault)| self.text.error(line, fault))?;
        let is_doubtful = |title: &&SplitLine| {
            let is_unlike_prose = title.width() <= 2 || title.delimiter != BLANKS;
            let may_be_row = is_unlike_prose && (title.has_value() || !self.nodes_are_numbers());
            let has_delimiter = row.delimiter != BLANKS && title.text.contains(&row.delimiter);
            let may_be_header = header.is_none() && headings::roles_in(&title.text) != [0; 2];
            may_be_row || has_delimiter || may_be_header
        };
        self.titles.iter().find(is_doubtful).or(row_shaped.first()).map_or(Ok(header), |title| {
            let fault = Fault::about(&title.text, "may be a header, a title or a faulty row");
            Err(self.text.error(title.number, Fault::or_skip(fault, row.number - 1)))
        })
    }

    /// Splits the first `row`, which may suggest another delimiter than the `header` does.
    ///
    /// The header's delimiter wins if the row has it. The exception is a header with spaces, since
    /// people type `n k` above rows such as `1,2`. The row then keeps its own delimiter if that is
    /// a tab, gives two numbers, or alone gives the header's width.
    fn split_first_row(&mut self, header: &SplitLine, row: SplitLine) -> Result<SplitLine> {
        let as_header = self.peek(Some(header.delimiter))?;
        match row.delimiter {
            own if own == header.delimiter || as_header.width() < 2 => Ok(row),
            _ if header.delimiter != BLANKS => Ok(as_header),
            own if own == b'\t' || row.has_numbers_at(0) => Ok(row),
            _ if row.width() != header.width() => Ok(as_header),
            _ if as_header.width() != header.width() => Ok(row),
            _ => {
                let fault = Fault::about(&row.text, "may be split at its spaces, as the header is");
                let advice = "give both one delimiter, or name it with {}";
                Err(self.text.error(row.number, fault.advise(advice, [Named("delimiter")])))
            }
        }
    }

    /// The dialect of an input that has nothing but comments. Those may really be rows, so the last
    /// comment gives the shape against which they are checked.
    fn without_rows(&self) -> Dialect {
        let last = self.comments.kept.last().map_or(&b""[..], |it| trim(&it.text));
        let row = SplitLine::of(0, last, self.wanted.delimiter());
        let chosen = vec![row.width().max(2) - 2, row.width().max(2) - 1];
        let mut dialect = self.dialect(None, &row, Columns { chosen, ..Columns::of_nothing() });
        dialect.wanted.header = Some(false);
        dialect
    }

    fn dialect(&self, header: Option<SplitLine>, row: &SplitLine, columns: Columns) -> Dialect {
        let form =
            RowFormat::Delimited(Grid::new(header, row, &columns.ends(), self.nodes_are_numbers()));
        Dialect {
            row_count: self.row_count,
            ..Dialect::new(self.text.name(), self.wanted, form, columns)
        }
    }

    /// The error for an input in which only titles were found.
    fn no_row(&self) -> Error {
        let both = self.wanted.roles().join(" and ");
        self.error(&self.titles[0], &format!("is not a row with {both}, and none follows"))
    }

    fn error(&self, line: &SplitLine, reason: &str) -> Error {
        self.text.error(line.number, Fault::about(&line.text, reason))
    }
}
