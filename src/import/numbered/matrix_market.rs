//! Matrix Market's coordinate format. The entry in row I and column J is an edge from I to J.

use super::reader::{Reader, Size, Words};
use crate::error::quoted;
use crate::rows::Fault;
use crate::{Network, Result};

const BANNER: &str = "the banner `%%MatrixMarket matrix coordinate ...`";

/// Some collections write it with one `%`.
pub(super) fn is_banner(line: &[u8]) -> bool {
    let first = Words::of(line).next().unwrap_or_default().to_ascii_lowercase();
    matches!(&first[..], b"%%matrixmarket" | b"%matrixmarket")
}

fn is_skipped(line: &[u8]) -> bool {
    matches!(line, [] | [b'%', ..])
}

pub(super) fn read(mut file: Reader) -> Result<Network> {
    let (has_costs, is_symmetric) = file.expect(BANNER, <[u8]>::is_empty, kind)?;
    if is_symmetric {
        file.refuse_directed("a symmetric matrix")?;
    }
    let size = file.expect("the size line", is_skipped, size)?;
    file.promise(size)?;
    while file.next(is_skipped, |graph, words| graph.add_line(words, has_costs))?.is_some() {}
    let directed = file.import.directed.unwrap_or(!is_symmetric);
    file.finish(Some(directed))
}

/// Whether the entries have values, and whether the matrix is symmetric.
fn kind(mut banner: Words) -> Result<(bool, bool), Fault> {
    if !banner.next().is_some_and(is_banner) {
        return Err(format!("{BANNER} is missing").into());
    }
    let mut one_of = |known: &[&'static str]| {
        let word = banner.next().unwrap_or_default();
        let found = known.iter().copied().find(|it| word.eq_ignore_ascii_case(it.as_bytes()));
        let (word, known) = (quoted(word), known.join(" or "));
        found.ok_or_else(|| format!("the banner has {word}, where a graph needs {known}"))
    };
    one_of(&["matrix"])?;
    one_of(&["coordinate"])?;
    let has_costs = one_of(&["pattern", "integer", "real"])? != "pattern";
    Ok((has_costs, one_of(&["general", "symmetric"])? == "symmetric"))
}

fn size(mut words: Words) -> Result<Size, Fault> {
    let rows = words.number("the number of rows")?;
    let columns = words.number("the number of columns")?;
    let edges = words.number("the number of entries")?;
    if rows != columns {
        return Err(format!("the matrix is {rows} by {columns}, and a graph's is square").into());
    }
    words.end().map(|()| Size { nodes: rows, edges, is_doubled: false })
}
