//! Refuses a list that reads as edges, where its top or its whole shows that it may be something else.

use foldhash::{HashMap, HashSet};

use super::Import;
use super::cost::Flaws;
use super::matrix::read_cell;
use super::numbered::Words;
use crate::error::Setting::{self, Named, Off, On};
use crate::error::{Error, Remedy, Result};
use crate::graph::Names;
use crate::rows::{Fault, KnownFlag, Line, Text, comment, digits, is_number, line_below_title};

/// Reads what KONECT's first line says of the graph, and knows a contest's first line by its width.
pub(super) fn check_top(import: &Import, text: &mut Text) -> Result<()> {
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

/// What the first lines show of a file for which an edge list's usual advice would build nonsense.
pub(super) enum WrongAdvice {
    None,
    /// A title seems to stand above the line with this number.
    Title(u64),
    /// Lines of whole numbers have many lengths.
    Ragged,
    /// There are as many rows of numbers as columns.
    Square,
    /// The first column counts the rows, or the second is a link, as in `a -> b` or SIF's `a pp b`.
    OtherEnds,
}

impl WrongAdvice {
    /// So many lines are looked at, which is all of a matrix that is narrower.
    const LINES: usize = 64;

    pub fn of(text: &mut Text, import: &Import) -> Result<Self> {
        if matches!(text.ahead()?.trim_ascii_start(), [b'[' | b'{', ..]) {
            return Ok(Self::None);
        }
        let lines = text.preview()?.filter(|(_, line)| comment(line).is_none()).take(Self::LINES);
        let delimiter = import.dialect.delimiter.map(|it| it.0);
        let lines: Vec<Line> = lines.map(|(at, line)| Line::of(at, line, delimiter)).collect();
        if let Some(line) = line_below_title(&lines).filter(|_| import.header.is_none()) {
            return Ok(Self::Title(line));
        }
        let lines: Vec<Vec<&[u8]>> = lines.iter().map(Line::cells).collect();
        // A first line that is too long to be seen whole has thousands of cells.
        let Some(last) = lines.last() else { return Ok(Self::Square) };
        let (rows, width) = (&lines[1..], last.len());

        // A contest's input may have two short lines above its edges.
        let widths: HashSet<usize> = lines.iter().skip(2).map(Vec::len).collect();
        let is_ragged = widths.len() > 2 && lines.iter().flatten().all(|it| digits(it).is_some());
        let cost = |cell: &[u8]| read_cell(cell, None, Flaws::NoArc).ok();
        // Three columns are sooner `u v w`, unless the diagonal ends in a zero.
        let is_wide = width > 3 || width == 3 && cost(last[2]).is_some_and(|it| it.digits == 0);
        let is_square = (width + 1 >= Self::LINES || [lines.len(), rows.len()].contains(&width))
            && rows.iter().flat_map(|row| row.iter().skip(1)).all(|it| cost(it).is_some());
        let id = |row: &[&[u8]]| digits(row.first()?);
        let has_ids = rows.len() > 1
            && rows.windows(2).all(|two| id(&two[0]).is_some_and(|it| id(&two[1]) == Some(it + 1)));
        let has_link = last.get(1).is_some_and(|it| [&b"->"[..], b"--", b"pp", b"pd"].contains(it));
        Ok(if is_ragged {
            Self::Ragged
        } else if is_wide && is_square {
            Self::Square
        } else if width > 2 && (has_ids || has_link) {
            Self::OtherEnds
        } else {
            Self::None
        })
    }

    pub fn mend(self, mut error: Error) -> Error {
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
            (Self::Ragged, _) => Remedy::new(
                "METIS needs {}, and another list of neighbours must be saved as an edge on each line",
                [format("metis")],
            ),
            (Self::Square, Some(_)) => Remedy::new(
                "it may be a matrix, which needs {}; if its rows are edges, name their ends with {}",
                [format("matrix"), Named("columns")],
            ),
            (Self::OtherEnds, Some("1,2")) => {
                Remedy::new("choose two with {}, by name or by number from 1", [Named("columns")])
            }
            _ => return error,
        });
        error
    }
}

#[derive(Debug, Default)]
pub(super) struct Doubts {
    /// The line of the first edge, if nothing says that it is one.
    pub first_line: Option<u64>,
    /// The rows that look like the header of a joined file.
    pub strays: Vec<Stray>,
    /// The rows that must be listed both ways.
    two_way_rows: Vec<TwoWayRow>,
    /// The memory that other lines in doubt take.
    pub bytes: u64,
}

#[derive(Debug)]
pub(super) struct Stray {
    /// Its place among the edges.
    pub index: usize,
    pub line: u64,
    /// Whether both its names are those of columns. If not, it stands out only among numbers.
    pub has_headings: bool,
}

/// A row that is read as one-way, though a flag marks it as two-way.
#[derive(Debug)]
pub(super) struct TwoWayRow {
    /// Its place among the edges.
    pub index: usize,
    /// Its line, or its index in memory.
    pub place: u64,
    pub flag: &'static KnownFlag,
}

impl Doubts {
    pub fn push_two_way(&mut self, row: TwoWayRow) {
        // The check at the end takes about as much again.
        self.bytes += 2 * size_of::<TwoWayRow>() as u64;
        self.two_way_rows.push(row);
    }

    /// The error has the line of the row.
    pub fn settle(&self, names: &Names, ends: &[[u32; 2]]) -> Result<(), (u64, Fault)> {
        let size_line =
            self.first_line.and_then(|line| Some((line, size_line(line, names, ends)?)));
        let doubt = size_line.or_else(|| self.stray_header(names, ends));
        doubt.or_else(|| self.missing_way_back(ends)).map_or(Ok(()), Err)
    }

    /// The first two-way row whose reverse is not listed.
    fn missing_way_back(&self, ends: &[[u32; 2]]) -> Option<(u64, Fault)> {
        self.two_way_rows.first()?;
        let mut lacking: HashSet<[u32; 2]> =
            self.two_way_rows.iter().map(|it| ends[it.index]).collect();
        for &[from, to] in ends {
            lacking.remove(&[to, from]);
        }
        let row = self.two_way_rows.iter().find(|row| lacking.contains(&ends[row.index]))?;
        let KnownFlag { name, two_way_value } = *row.flag;
        let cause = format!("`{name}` marks this edge as two-way, but it is listed only one way");
        let setting = Setting::to(if two_way_value { "two_way" } else { "one_way" }, name);
        Some((row.place, Fault::advised(cause, "follow that flag with {}", [setting])))
    }

    /// A header's names are nodes of no other edge.
    fn stray_header(&self, names: &Names, ends: &[[u32; 2]]) -> Option<(u64, Fault)> {
        self.strays.first()?;
        let pairs: HashSet<[u32; 2]> = self.strays.iter().map(|it| ends[it.index]).collect();
        let mut is_met: HashMap<u32, bool> =
            pairs.iter().flatten().map(|&it| (it, false)).collect();
        let mut others = (0..names.len).filter(|node| !is_met.contains_key(node)).peekable();
        let among_numbers = others.peek().is_some() && others.all(|it| number(names, it).is_some());
        let mut strays = self.strays.iter().filter(|stray| stray.has_headings || among_numbers);
        strays.clone().next()?;
        for node in ends.iter().filter(|&pair| !pairs.contains(pair)).flatten() {
            is_met.entry(*node).and_modify(|is_met| *is_met = true);
        }
        let stray = strays.find(|it| !ends[it.index].iter().any(|end| is_met[end]))?;
        let cause = "this line looks like another header, and no other edge has its names";
        let advice =
            "remove it and check the order of the columns below it, or list the nodes with {}";
        Some((stray.line, Fault::advised(cause, advice, [Named("nodes")])))
    }
}

fn number(names: &Names, node: u32) -> Option<i64> {
    names.name(node).ok()?.as_integer()
}

/// A contest's input starts with the numbers of nodes and edges, which look like an edge.
fn size_line(line: u64, names: &Names, ends: &[[u32; 2]]) -> Option<Fault> {
    let (&[nodes, edges], rest @ [_, ..]) = ends.split_first()? else { return None };
    let (nodes, edges) = (number(names, nodes)?, number(names, edges)?);
    let is_counted = |&node| number(names, node).is_some_and(|name| (0..=nodes).contains(&name));
    (edges == rest.len() as i64 && rest.as_flattened().iter().all(is_counted)).then(|| {
        let cause = format!("`{nodes} {edges}` may be an edge, or the numbers of nodes and edges");
        let advice = "pass over it with {}, or add {} if it is an edge";
        Fault::advised(cause, advice, [Setting::to("skip", line), Off("header")])
    })
}
