//! Reads what stands above the first row of delimited text, and settles the shape from it.
//!
//! Nothing after that row is looked at, so a program that waits gets its answer, and the size of
//! reads never matters.

use super::cells::{BLANKS, trim};
use super::comments::{self, Comments};
use super::line::{CELL_LIMIT, Line, comment, is_frame, is_rule, is_tight};
use super::text::{LINE_LIMIT, Text};
use super::{
    Columns, Fault, FirstRow, Form, Grid, NodeKind, Shape, Wanted, is_number, json, names,
};
use crate::error::quoted;
use crate::{Error, Result};

/// How many lines and bytes of titles are looked through for a row.
const TITLE_LIMIT: usize = 100;
const TITLE_BYTES: usize = 1 << 16;

struct Top<'a> {
    text: &'a mut Text,
    wanted: &'a Wanted,
    nodes: NodeKind<'a>,
    count: Option<(u64, u64)>,
    /// The lines above the first row. The last may be the header.
    titles: Vec<Line>,
    comments: Comments,
}

/// Leaves `text` at the first row.
pub(super) fn read(text: &mut Text, wanted: &Wanted, nodes: NodeKind) -> Result<Shape> {
    let (titles, comments) = Default::default();
    let mut top = Top { text, wanted, nodes, count: None, titles, comments };
    let row = loop {
        top.pass_over()?;
        if top.titles.is_empty()
            && let Some(shape) = json::open(top.text, wanted)?
        {
            return Ok(shape);
        }
        let Some(line) = top.peek()? else { break None };
        if line.width() > CELL_LIMIT {
            return Err(top.refusal(&line, &format!("has more than {CELL_LIMIT} cells")));
        }
        let count = str::from_utf8(trim(&line.text)).ok().and_then(|text| text.parse().ok());
        let is_empty = line.width() == 0 || matches!(line.cells()[..], [[b'#', b' ', ..]]);
        let is_underline = !top.titles.is_empty() && line.is_underline(top.has_numbers());
        if is_empty || is_underline && !top.may_be_names(&line) {
            top.text.take(line.len);
        } else if let (Some(count), None, []) = (count, top.count, &top.titles[..]) {
            top.count = Some((line.number, count));
            top.text.take(line.len);
        } else if top.is_first_row(&line) {
            break Some(line);
        } else if top.titles.len() == TITLE_LIMIT
            || top.titles.iter().map(|it| it.len).sum::<usize>() > TITLE_BYTES
        {
            return Err(top.no_row());
        } else {
            top.text.take(line.len);
            top.titles.push(line);
        }
    };
    Ok(Shape { count: top.count, ..top.settle(row)? })
}

impl Top<'_> {
    /// Takes the comments, empty lines and frames that come next.
    fn pass_over(&mut self) -> Result<()> {
        while !json::may_come(self.text)?
            && let Some((len, _)) = self.text.peek_line()?
        {
            let (number, line) = (self.text.line(), &self.text.rest()[..len]);
            if let Some(words) = comment(line).filter(|_| !self.may_be_row(line)) {
                self.comments.push(number, line, words);
            } else if !trim(line).is_empty() && !is_frame(line)
                || is_rule(line) && Line::of(number, line).is_some_and(|it| self.may_be_names(&it))
            {
                break;
            }
            self.text.next_line()?;
        }
        Ok(())
    }

    fn peek(&mut self) -> Result<Option<Line>> {
        let mut is_all = false;
        while self.text.peek_line()?.is_some() {
            match Line::read(self.text.line(), self.text.rest(), is_all) {
                None => is_all = self.text.rest().len() > LINE_LIMIT || !self.text.read_more()?,
                line => return Ok(line),
            }
        }
        Ok(None)
    }

    /// Whether a comment stands where it may be a row that starts with `#`.
    fn may_be_row(&self, comment: &[u8]) -> bool {
        let has_place = self.above().is_some() || self.wanted.columns.is_some();
        let is_row = |line: Line| line.has_pair() || !self.has_numbers() && self.above().is_some();
        let delimiter = self.above().map_or(b'\t', |above| above.delimiter);
        has_place && is_tight(comment, delimiter) && Line::of(0, comment).is_some_and(is_row)
    }

    /// Whether a line of dashes may be a row. Under a header between bars, it is Markdown's rule.
    fn may_be_names(&self, rule: &Line) -> bool {
        let is_markdown = |above: &Line| rule.is_framed && above.number + 1 == rule.number;
        let may_be_nodes = match self.nodes {
            NodeKind::Numbers => false,
            NodeKind::Named(is_node) => rule.cells().into_iter().any(is_node),
            NodeKind::Unseen => true,
        };
        may_be_nodes && rule.width() > 1 && !self.above().is_some_and(is_markdown)
    }

    fn has_numbers(&self) -> bool {
        matches!(self.nodes, NodeKind::Numbers)
    }

    /// The last line, if it has enough cells for a header.
    fn above(&self) -> Option<&Line> {
        self.titles.last().filter(|above| above.width() > 1)
    }

    /// Whether `line` ends the titles and the header.
    fn is_first_row(&self, line: &Line) -> bool {
        let is_under_comment =
            || line.has_value() && self.comments.header(line, self.wanted).is_some();
        // Prose can hold the names by chance, but is seldom as wide as the line below.
        let is_header = |above: &Line| {
            above.is_header(self.wanted)
                && (above.delimiter != BLANKS || above.width() == line.width())
        };
        match self.wanted.header {
            Some(false) => line.width() > 1 || line.has_pair(),
            Some(true) => self.above().is_some() || is_under_comment(),
            None if !self.has_numbers() => {
                self.above().is_some() || line.width() > 1 && !line.is_header(self.wanted)
            }
            None if line.is_header(self.wanted) => false,
            None => line.has_pair() || self.above().is_some_and(is_header) || is_under_comment(),
        }
    }

    fn settle(&mut self, row: Option<Line>) -> Result<Shape> {
        let is_header = |above: &&Line| self.wanted.header.unwrap_or(above.is_header(self.wanted));
        if let Some(header) = self.above().filter(is_header) {
            return self.under_header(header, row.as_ref());
        }
        let Some(row) = row else {
            return match self.above().map(|header| self.under_header(header, None)) {
                Some(Ok(shape)) => Ok(shape),
                _ if !self.titles.is_empty() => Err(self.no_row()),
                _ => self.without_rows(),
            };
        };
        // Names that are not known make a header only in the shape of the rows.
        let alike = self.titles.iter().filter_map(|title| title.under(row.delimiter));
        let alike: Vec<Line> = alike.filter(|title| Grid::fits(title, &row)).collect();
        let is_last =
            |header: &&Line| self.titles.last().is_some_and(|it| it.number == header.number);
        if let Some(header) = alike.last().filter(is_last) {
            let is_telling = alike.len() == 1 || Wanted::default().among(&header.cells()).is_ok();
            if header.has_value() || !is_telling {
                return Err(self.text.error(alike[0].number, Fault::header_or_row(&alike[0].text)));
            }
            return self.under_header(header, Some(&row));
        }
        let header = self.comments.header(&row, self.wanted);
        let is_doubtful = |title: &&Line| {
            let is_short = title.width() <= 2 || title.delimiter != BLANKS;
            let may_be_header = header.is_none() && names::roles_in(&title.text) != [0; 2];
            is_short && (title.has_value() || !self.has_numbers())
                || row.delimiter != BLANKS && title.text.contains(&row.delimiter)
                || may_be_header
        };
        if let Some(title) = self.titles.iter().find(is_doubtful).or(alike.first()) {
            let reason = "may be a header, a title or a faulty row; mend it, or put `# ` before it";
            return Err(self.refusal(title, reason));
        }
        let Some(header) = header else { return self.without_header(&row) };
        comments::check(&header, self.wanted).map_err(|it| self.text.error(header.number, it))?;
        let shape = self.under(&header, Some(&row))?;
        self.check_comments(&shape, header.number).map(|()| shape)
    }

    /// Fails if a comment below the line `above` may be a row of `shape`.
    fn check_comments(&self, shape: &Shape, above: u64) -> Result<()> {
        let Form::Delimited(grid) = &shape.form else { return Ok(()) };
        // Above edges between numbers, `#Nodes: 3` is no edge once another comment follows it.
        let is_lenient = grid.has_numbered_names();
        let above =
            if is_lenient { above.max(self.comments.last_line().saturating_sub(1)) } else { above };
        self.comments.tight(above).try_for_each(|(number, comment)| {
            grid.check_comment(&shape.columns, comment).map_err(|it| shape.error(*number, it))
        })
    }

    fn without_rows(&self) -> Result<Shape> {
        let is_row = |line: &Line| line.width() > 1 && !self.has_numbers() || line.has_pair();
        let mut lines = self.comments.tight(0).filter_map(|(number, text)| Line::of(*number, text));
        match lines.find(|line| is_row(line) && !line.is_header(self.wanted)) {
            Some(line) => Err(self.text.error(line.number, Fault::comment_or_row(&line.text))),
            None => Ok(self.shape(Grid::bare(BLANKS, 2), Columns::of_nothing())),
        }
    }

    fn under_header(&self, header: &Line, row: Option<&Line>) -> Result<Shape> {
        let shape = self.under(header, row)?;
        let is_sure = self.wanted.is_named_in(&header.cells()) || header.is_numbered_after(1);
        if is_sure { Ok(shape) } else { self.with_doubt(shape, header) }
    }

    fn under(&self, header: &Line, row: Option<&Line>) -> Result<Shape> {
        let columns = self.wanted.among(&header.cells());
        let columns = columns.map_err(|fault| self.text.error(header.number, fault))?;
        let grid = Grid::under(header, row, self.has_numbers());
        let mut grid =
            grid.map_err(|fault| self.text.error(row.unwrap_or(header).number, fault))?;
        let is_unseen = matches!(self.nodes, NodeKind::Unseen);
        grid.underline = row.filter(|row| is_unseen && row.is_underline(false)).map(|it| it.number);
        Ok(self.shape(grid, columns))
    }

    fn without_header(&mut self, row: &Line) -> Result<Shape> {
        let is_sure = self.wanted.header.is_some() || self.count.is_some();
        if !is_sure && self.wanted.are_edges {
            let next = self.text.preview()?.get(row.len..).and_then(|it| Line::read(0, it, true));
            if next.is_some_and(|edge| row.may_be_sizes(&edge)) {
                let reason = "is shorter than the next row, and may be the numbers of nodes and edges; if so, remove it";
                return Err(self.refusal(row, reason));
            }
        }
        let failed = |fault| self.text.error(row.number, fault);
        let is_numbered = row.is_numbered_after(0);
        if !is_sure && is_numbered && b",;".contains(&row.delimiter) {
            return Err(failed(Fault::header_or_row(&row.text)));
        }
        let columns = self.wanted.by_place(&row.text, row.width()).map_err(failed)?;
        let has_number = |&column: &usize| row.cells().get(column).is_some_and(|it| is_number(it));
        let has_numbers = columns.chosen[..2].iter().all(has_number);
        let mut grid = Grid::like(row);
        grid.is_headerless = self.wanted.header == Some(false);
        let shape = self.shape(grid, columns);
        self.check_comments(&shape, 0)?;
        if is_sure || !is_numbered && has_numbers {
            return Ok(shape);
        }
        let shape = self.with_doubt(shape, row)?;
        self.text.take(shape.first_row.as_ref().map_or(0, |_| row.len));
        Ok(shape)
    }

    /// Where nodes are names, only they can confirm that `shape` is right about the `first` line.
    fn with_doubt(&self, shape: Shape, first: &Line) -> Result<Shape> {
        let first_row = FirstRow::new(first, &shape.columns, self.wanted);
        match (self.wanted.header, self.nodes) {
            (Some(_), _) | (_, NodeKind::Numbers) => Ok(shape),
            (_, NodeKind::Unseen) => Ok(Shape { first_row: Some(first_row), ..shape }),
            (_, NodeKind::Named(is_node)) => match first_row.is_row(is_node, false) {
                Ok(_) => Ok(shape),
                Err(fault) => Err(self.text.error(first.number, fault)),
            },
        }
    }

    fn shape(&self, grid: Grid, columns: Columns) -> Shape {
        Shape::new(self.text.name(), Form::Delimited(grid.of(self.nodes)), columns)
    }

    fn no_row(&self) -> Error {
        let reason = format!("is not a row with {}, and none follows", self.wanted.both());
        self.refusal(&self.titles[0], &reason)
    }

    fn refusal(&self, line: &Line, reason: &str) -> Error {
        self.text.error(line.number, format!("{} {reason}", quoted(&line.text)).into())
    }
}
