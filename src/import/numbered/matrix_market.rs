//! Matrix Market. The entry in row I and column J is an edge from I to J, unless I is J.

use super::file::{NumberedFile, Size, SizedEdges, Words};
use crate::error::Setting::On;
use crate::error::{Result, quoted};
use crate::graph::Network;
use crate::rows::{Fault, Number};

const BANNER: &str = "the banner `%%MatrixMarket matrix coordinate ...`";

/// What the first line says of the matrix.
#[derive(Clone, Copy)]
struct Banner {
    /// Whether the file lists every cell, column by column. A zero is then no edge.
    is_dense: bool,
    /// How many numbers an entry's value has: 0 in a pattern, 2 if it is complex, and otherwise 1.
    numbers: usize,
    /// Whether the file lists only the lower triangle.
    is_symmetric: bool,
    /// Whether the matrix is skew-symmetric, so that the triangle lacks the diagonal.
    is_skew: bool,
}

/// Whether `line` is the banner. Some collections start it with one `%` in place of two.
pub fn is_banner(line: &[u8]) -> bool {
    let first = Words::of(line).next().unwrap_or_default().to_ascii_lowercase();
    matches!(&first[..], b"%%matrixmarket" | b"%matrixmarket")
}

fn is_skipped(line: &[u8]) -> bool {
    matches!(line, [] | [b'%', ..])
}

pub fn read(mut file: NumberedFile) -> Result<Network> {
    let is_unweighted = file.import.unweighted;
    let banner = file.expect(BANNER, <[u8]>::is_empty, |_, words| banner(words, is_unweighted))?;
    if banner.is_symmetric {
        file.import.refuse_directed(file.text.name(), "a symmetric matrix")?;
    }
    let size = file.expect("the size line", is_skipped, |_, words| size(words, banner))?;
    file.promise(size)?;
    if banner.is_dense {
        for column in 1..=size.nodes {
            let first_row =
                if banner.is_symmetric { column + u64::from(banner.is_skew) } else { 1 };
            for row in first_row..=size.nodes {
                file.expect("an entry", is_skipped, |graph, words| {
                    entry(graph, [row, column], words, banner)
                })?;
            }
        }
        file.next::<()>(is_skipped, |_, _| {
            Err("there are more entries than the matrix has".into())
        })?;
    }
    // Each entry that has a cost, with its line, to find the cells that are listed twice.
    let mut listed_cells = Vec::new();
    let mut listed = |graph: &mut SizedEdges, mut words: Words| {
        let [row, column] = [words.number("a node")?, words.number("a node")?];
        let place =
            if banner.is_symmetric { [column.min(row), column.max(row)] } else { [column, row] };
        if row != column && banner.numbers > 0 && !is_unweighted {
            listed_cells.push((place.map(|it| it as u32), words.line));
        }
        entry(graph, [row, column], words, banner)
    };
    while file.next(is_skipped, &mut listed)?.is_some() {}
    // A repeated cell is refused: SciPy would add the values up, and an edge list would take the
    // least.
    listed_cells.sort_unstable();
    let repeats = listed_cells.windows(2).filter(|two| two[0].0 == two[1].0);
    let first_repeat = repeats.map(|two| (two[0].1, two[1].1)).min_by_key(|&(_, line)| line);
    if let Some((earlier_line, line)) = first_repeat {
        let reason = format!(
            "this repeats the entry of line {earlier_line}, so the cost may be their sum or the least; keep one"
        );
        return Err(file.text.error(line, reason.into()));
    }
    drop(listed_cells);
    let directed = file.import.directed.unwrap_or(!banner.is_symmetric);
    file.finish(Some(directed))
}

/// Adds the entry between `ends`, whose value is in `words`.
fn entry(
    graph: &mut SizedEdges,
    ends: [u64; 2],
    mut words: Words,
    banner: Banner,
) -> Result<(), Fault> {
    let is_zero = |word| Number::read(word, None).is_some_and(|it| it.digits == 0);
    if banner.is_dense && (ends[0] == ends[1] || Words::of(words.rest).all(is_zero)) {
        return Ok(());
    }
    let value = (0..banner.numbers).try_fold(None, |_, _| words.cost().map(Some))?;
    graph.add(
        ends,
        value.map(|value| if ends[0] == ends[1] { b"0" } else { value }),
        words.line,
    )?;
    words.end()
}

fn banner(mut words: Words, is_unweighted: bool) -> Result<Banner, Fault> {
    if !words.next().is_some_and(is_banner) {
        return Err(format!("{BANNER} is missing").into());
    }
    let mut one_of = |known: &[&'static str]| {
        let word = words.next().unwrap_or_default();
        let found = known.iter().copied().find(|it| word.eq_ignore_ascii_case(it.as_bytes()));
        let (word, known) = (quoted(word), known.join(" or "));
        found.ok_or_else(|| format!("the banner has {word}, where a graph needs {known}"))
    };
    one_of(&["matrix"])?;
    let is_dense = one_of(&["coordinate", "array"])? == "array";
    let field = one_of(
        &["pattern", "integer", "unsigned-integer", "real", "double", "complex"][is_dense.into()..],
    )?;
    let numbers = usize::from(field != "pattern") + usize::from(field == "complex");
    let symmetry = one_of(&["general", "symmetric", "skew-symmetric", "hermitian"])?;
    let is_skew = symmetry == "skew-symmetric";
    if !is_unweighted && (numbers == 2 || numbers == 1 && is_skew) {
        let reason = format!(
            "the values of a {} matrix are no costs",
            if is_skew { symmetry } else { field }
        );
        return Err(Fault::advised(reason, "{} reads its pattern", [On("unweighted")]));
    }
    Ok(Banner { is_dense, numbers, is_symmetric: symmetry != "general", is_skew })
}

fn size(mut words: Words, banner: Banner) -> Result<Size, Fault> {
    let rows = words.number("the number of rows")?;
    let columns = words.number("the number of columns")?;
    let edges = (!banner.is_dense).then(|| words.number("the number of entries")).transpose()?;
    if rows != columns {
        return Err(format!("the matrix is {rows} by {columns}, and a graph's is square").into());
    }
    words.end().map(|()| Size { nodes: rows, edges, is_doubled: false })
}
