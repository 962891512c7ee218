//! Reads matrices, from delimited text and from memory. The cell in row I and column J is the cost
//! from I to J. In a dense matrix, zero and infinity are no edge. The diagonal never is an edge.

use super::cost::{Cost, ExactCost, OnBadCost};
use super::{Edges, Import, NodeList};
use crate::error::Setting::{Named, Off, On};
use crate::error::{Error, Result, quoted};
use crate::graph::Network;
use crate::rows::{DecimalMark, Fault, RawCell, Text, boolean, digits, name_in};
use crate::support::progress::checkpoint;

/// The edges of a matrix so far.
struct MatrixEdges<'a> {
    import: &'a Import,
    edges: Edges,
    on_bad_cost: OnBadCost,
}

impl<'a> MatrixEdges<'a> {
    /// Starts a matrix with `side` rows. Without `names`, the nodes count from 0.
    fn new(import: &'a Import, names: Option<NodeList>, side: usize) -> Result<Self> {
        let names = names.map_or_else(|| NodeList::counted(side), Ok)?;
        if names.0.len as usize != side {
            let cause = format!("the matrix has {side} rows, and the list {} nodes", names.0.len);
            return Err(Error::advised(cause, "name each row in {}", [Named("nodes")]));
        }
        let on_bad_cost =
            if import.unweighted { OnBadCost::NegativeIsEdge } else { OnBadCost::Refused };
        Ok(Self { import, edges: Edges::among(names), on_bad_cost })
    }

    /// Takes a cell outside the diagonal, and tells whether it is an edge.
    #[inline]
    fn add(&mut self, ends: [usize; 2], cost: ExactCost, place: u64) -> bool {
        let is_edge = cost.digits != 0 && !cost.is_infinite;
        if is_edge {
            let cost = (!self.import.unweighted).then_some(cost);
            self.edges.add_numbered(ends.map(|it| it as u32), cost, place);
        }
        is_edge
    }

    /// Makes the graph. Cells are one-way arcs unless the user says otherwise. In a symmetric
    /// matrix every arc has its reverse, which makes the graph undirected.
    fn finish(self, locate: impl Fn(u64, Fault) -> Error) -> Result<Network> {
        self.edges.finish(self.import.directed.or(Some(true)), self.import.decimals, locate)
    }
}

impl Import {
    /// The graph of a square matrix, whose `cells` come row by row. Zero, infinity and the diagonal
    /// are no edge, and a symmetric matrix is undirected. [`Self::nodes`] names its rows, which
    /// otherwise count from 0.
    ///
    /// ```
    /// let cells = [0.0, 2.5, 0.0, 2.5, 0.0, 1.0, f64::INFINITY, 1.0, 0.0];
    /// let path = hideseek::Import::default().read_matrix(3, cells)?;
    /// assert_eq!((path.arcs(), path.is_directed()), (4, false));
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    pub fn read_matrix<'a>(
        &self,
        side: usize,
        cells: impl IntoIterator<Item: Into<Cost<'a>>>,
    ) -> Result<Network> {
        let cells = cells.into_iter().map(Into::into);
        self.read_cells("the matrix", side, false, cells).map_err(Error::in_graph)
    }

    /// The graph of a sparse matrix with `side` rows, whose `entries` are each a row, a column and a
    /// cost. Unlike in a dense matrix, a zero is a free edge. The diagonal is no edge.
    #[doc(hidden)]
    pub fn read_sparse_matrix<'a>(
        &self,
        side: usize,
        entries: impl IntoIterator<Item = (usize, usize, Cost<'a>)>,
    ) -> Result<Network> {
        let mut matrix = MatrixEdges::new(self, self.nodes.clone(), side)?;
        for (row, column, cost) in entries.into_iter().filter(|(row, column, _)| row != column) {
            let located = |fault: Fault| {
                Error::BadGraph(format!("graph[{row}, {column}]: {}", fault.unplaced()))
            };
            if row.max(column) >= side {
                return Err(located(format!("the matrix is only {side} by {side}").into()));
            }
            let cost = (!self.unweighted).then(|| cost.exact(OnBadCost::Refused)).transpose();
            let ends = [row as u32, column as u32];
            matrix.edges.add_numbered(ends, cost.map_err(located)?, row as u64);
            matrix.edges.require_room()?;
        }
        matrix.finish(|row, fault| fault.at("the matrix", "row", row)).map_err(Error::in_graph)
    }

    /// Reads the dense matrix called `name`, whose cells may come `by_column`.
    pub(super) fn read_cells<'a>(
        &self,
        name: &str,
        side: usize,
        by_column: bool,
        mut cells: impl Iterator<Item = Cost<'a>>,
    ) -> Result<Network> {
        let locate = |row, fault: Fault| fault.at(name, "row", row);
        let mut matrix = MatrixEdges::new(self, self.nodes.clone(), side)?;
        for outer in 0..side {
            checkpoint()?;
            for inner in 0..side {
                let ends @ [row, column] = if by_column { [inner, outer] } else { [outer, inner] };
                let cost = match cells.next() {
                    Some(Cost::Whole(0) | Cost::Float(0.0)) => continue,
                    Some(_) if row == column => continue,
                    Some(Cost::Text(text)) => {
                        read_cell(text.trim().as_bytes(), None, matrix.on_bad_cost)
                            .map_err(|it| in_column(column, it))
                    }
                    Some(cell) => {
                        cell.exact(matrix.on_bad_cost).map_err(|it| in_column(column, it))
                    }
                    None => Err("the cells end here".into()),
                };
                matrix.add(ends, cost.map_err(|fault| locate(row as u64, fault))?, row as u64);
            }
            matrix.edges.require_room()?;
        }
        matrix.finish(locate)
    }
}

/// A cell of text is a cost, or else `True` for 1 or `False` for 0.
#[inline]
pub(super) fn read_cell(
    text: &[u8],
    mark: Option<DecimalMark>,
    on_bad_cost: OnBadCost,
) -> Result<ExactCost, Fault> {
    match boolean(text) {
        Some(is_edge) => Ok(ExactCost::whole(is_edge.into())),
        None => ExactCost::read(text, mark, on_bad_cost),
    }
}

#[cold]
fn in_column(column: usize, fault: Fault) -> Fault {
    fault.within(format_args!("column {column}")).advise("0 or inf stands for no edge", [])
}

/// Reads a matrix in delimited text. A header may name the nodes, and each row may then start with
/// its node's name:
///
/// ```text
/// ,x,y
/// x,0,2
/// y,3,0
/// ```
pub(super) fn read(import: &Import, mut text: Text) -> Result<Network> {
    let input = text.name().to_owned();
    let locate = |line, fault: Fault| fault.at(&input, "line", line);
    let (mut delimiter, mark) = (import.dialect.delimiter, import.dialect.decimal_mark);
    let mut peek = |text: &mut Text| -> Result<(u64, Vec<Vec<u8>>)> {
        let none = || Error::BadGraph(format!("there is no row of a matrix in {input}"));
        let (line, cells) = text.peek_cells(&mut delimiter)?.ok_or_else(none)?;
        Ok((line, cells.into_iter().map(RawCell::name).collect()))
    };
    let (top, first) = peek(&mut text)?;
    // Unless the user says, the first line is a header if its first cell is no cost.
    let corner = first.first().cloned().unwrap_or_default();
    let has_header =
        import.header.unwrap_or(read_cell(&corner, None, OnBadCost::NegativeIsEdge).is_err());
    // Without a header, the first row serves only to give the matrix its size.
    let mut header = &first[..];
    let mut has_row_names = false;
    let mut names = import.nodes.clone();
    if has_header {
        text.next_line()?;
        let (_, row) = peek(&mut text)?;
        if import.header.is_none() && row.get(1) == Some(&corner) {
            // A symmetric matrix with a blank diagonal reads as a smaller one with names.
            return Err(locate(top, Fault::header_or_row(&first.join(&b','))));
        } else if names.is_some() {
            let cause = format!("the header of {input} names its nodes");
            return Err(Error::advised(cause, "leave out {}", [Named("nodes")]));
        }
        // The corner is the header's cell above the rows' names. R writes no such cell.
        let has_corner =
            row.len() <= first.len() && (corner.is_empty() || row.first() == first.get(1));
        header = first.get(usize::from(has_corner)..).unwrap_or_default();
        has_row_names = has_corner || row.len() > first.len();
        let mut cells = header.iter().map(|name| name_in(name).map_err(|it| locate(top, it)));
        let next = || Ok(cells.next().transpose()?.map(|name| (top, name)));
        names = Some(NodeList::collect(&input, "line", false, next)?);
    }

    let (side, width) = (header.len(), header.len() + usize::from(has_row_names));
    let misshapen = |line, cause: String| {
        let fault =
            Fault::from(format!("{cause}, but line {top} makes the matrix {side} by {side}"));
        locate(
            line,
            match (side, has_header) {
                (1, _) => Fault::or_skip(fault, top),
                (_, true) => fault.advise("if that is no header, add {}", [Off("header")]),
                (_, false) => fault.advise("if that is a header, add {}", [On("header")]),
            },
        )
    };
    let mut matrix = MatrixEdges::new(import, names, side)?;
    matrix.edges.costs.marks.may_have_commas = delimiter.is_some_and(|it| it.0 == b';');
    // Most cells are no edge and have one spelling, such as `0.0`. Remembering the last such
    // spelling spares parsing them.
    let mut no_edge = b"0".to_vec();
    for row in 0..side {
        let Some((line, cells)) = text.peek_cells(&mut delimiter)? else {
            return Err(misshapen(text.line() - 1, format!("the file ends after {row} rows")));
        };
        // A short row is filled up with empty cells, since a last row may end in a blank diagonal.
        // Between blanks it is refused, since any of its cells could be the missing one.
        if cells.len() > width || cells.len() < width && delimiter.is_some_and(|it| it.0 == b' ') {
            let cells = cells.len().saturating_sub(has_row_names.into());
            return Err(misshapen(line, format!("this row has {cells} cells")));
        }
        let cell = |column| cells.get(column).copied().unwrap_or(RawCell(b""));
        if has_row_names {
            check_name(&cell(0).name(), row, header).map_err(|fault| locate(line, fault))?;
        }
        for column in (0..side).filter(|&column| column != row) {
            let place = column + usize::from(has_row_names);
            if cell(place).0 != no_edge {
                let cost = read_cell(cell(place).text().trim_ascii(), mark, matrix.on_bad_cost);
                let cost = cost.map_err(|fault| locate(line, in_column(place + 1, fault)))?;
                if !matrix.add([row, column], cost, line) {
                    cell(place).0.clone_into(&mut no_edge);
                }
            }
        }
        text.next_line()?;
        matrix.edges.require_room()?;
    }
    match text.peek_cells(&mut delimiter)? {
        Some((line, _)) => Err(misshapen(line, format!("this is row {}", side + 1))),
        None => matrix.finish(locate),
    }
}

/// Fails unless the `row` starts with the name of its column in the `header`. The row's number will
/// do too, from 0 as pandas writes it or from 1 as R does, unless that number names another column.
fn check_name(name: &[u8], row: usize, header: &[Vec<u8>]) -> Result<(), Fault> {
    let is_counted = digits(name).is_some_and(|it| it == row as u64 || it == row as u64 + 1);
    if name == header[row] || is_counted && !header.iter().any(|it| it == name) {
        return Ok(());
    }
    let reason = format!("stands where the header has {}", quoted(&header[row]));
    Err(Fault::about(name, &reason).advise("give rows and columns the same names and order", []))
}
