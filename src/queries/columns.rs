//! Finds the columns of N and K by their names.

use crate::error::quoted;

/// The names that are recognised, N's before K's.
const KNOWN: [[&str; 2]; 5] =
    [["n", "k"], ["source", "target"], ["src", "dst"], ["from", "to"], ["start", "end"]];

/// More names that are too telling to read in the other order.
const HINTS: [&str; 2] = ["origin", "destination"];

const ADVICE: &str = "call them n and k, or choose with --columns FROM,TO";

/// What `--columns` gave, if anything.
pub(super) type Chosen<'a> = Option<&'a [String; 2]>;

fn is_named(cell: &[u8], name: &str) -> bool {
    String::from_utf8_lossy(cell).to_lowercase() == name.trim().to_lowercase()
}

fn called(header: &[&[u8]], names: &[&str]) -> Vec<usize> {
    (0..header.len())
        .filter(|&column| names.iter().any(|name| is_named(header[column], name)))
        .collect()
}

/// The columns that have a known name for N, and those that have one for K.
fn known(header: &[&[u8]]) -> [Vec<usize>; 2] {
    [0, 1].map(|role| called(header, &KNOWN.map(|names| names[role])))
}

/// Whether a name such as `target_pos` suggests the role of N (0) or K (1), and not the other.
fn hints_at(cell: &[u8], role: usize) -> bool {
    let words: Vec<&[u8]> = cell.split(|byte| !byte.is_ascii_alphanumeric()).collect();
    let suggests = |role: usize| {
        !called(&words, &[&KNOWN.map(|names| names[role])[..], &[HINTS[role]]].concat()).is_empty()
    };
    suggests(role) && !suggests(1 - role)
}

/// Whether `--columns` gave numbers, and not names.
pub(super) fn are_numbers(names: &[String; 2]) -> bool {
    names.iter().all(|name| number(name, usize::MAX).is_some())
}

/// Whether these cells name both columns, and so are surely a header.
pub(super) fn names_both(cells: &[&[u8]], chosen: Chosen) -> bool {
    let is_chosen =
        |names: &[String; 2]| names.iter().all(|name| !called(cells, &[name]).is_empty());
    chosen.is_some_and(is_chosen) || known(cells).iter().all(|columns| !columns.is_empty())
}

/// The columns of N and K under `header`, or why they cannot be told.
pub(super) fn find(header: &[&[u8]], chosen: Chosen) -> Result<[usize; 2], String> {
    let listed = || quoted(&header.join(&b", "[..]));
    if let Some(names) = chosen {
        let column =
            |name: &String| match (&called(header, &[name])[..], number(name, header.len())) {
                (&[column], _) | (&[], Some(column)) => Ok(column),
                ([], None) => Err(format!("there is no column `{name}` among {}", listed())),
                _ => Err(format!(
                    "several columns are called `{name}`; give --columns their numbers"
                )),
            };
        return Ok([column(&names[0])?, column(&names[1])?]);
    }
    let pairs = KNOWN.iter().map(|names| names.map(|name| called(header, &[name])));
    let pairs: Vec<_> = pairs.filter(|[n, k]| !n.is_empty() && !k.is_empty()).collect();
    let [n, k] = if let [pair] = &pairs[..] { pair.clone() } else { known(header) };
    // A column without a name is the index that pandas and R write.
    let named: Vec<usize> =
        (0..header.len()).filter(|&column| !header[column].is_empty()).collect();
    match (&n[..], &k[..], &named[..]) {
        (&[n], &[k], _) => Ok([n, k]),
        (&[], &[], &[n, k]) if !hints_at(header[n], 1) && !hints_at(header[k], 0) => Ok([n, k]),
        (&[n], &[], &[first, second]) => Ok([n, first + second - n]),
        (&[], &[k], &[first, second]) => Ok([first + second - k, k]),
        _ => Err(format!("cannot tell which of the columns {} are N and K; {ADVICE}", listed())),
    }
}

/// The columns of N and K in a file that has no header, and whose first `row` has `width` cells.
pub(super) fn without_header(
    row: &[u8],
    width: usize,
    chosen: Chosen,
) -> Result<[usize; 2], String> {
    let row = quoted(row);
    match chosen.map(|names| names.each_ref().map(|name| number(name, width))) {
        Some([Some(n), Some(k)]) => Ok([n, k]),
        Some(_) => Err(format!(
            "there is no header above {row}, so --columns takes numbers from 1 to {width}"
        )),
        None if width <= 2 => Ok([0, 1]),
        None => Err(format!(
            "{row} has {width} columns and there is no header to tell which are N and K; \
             add a header that calls them n and k, or choose by number, as in --columns 2,3"
        )),
    }
}

fn number(name: &str, width: usize) -> Option<usize> {
    name.trim().parse::<usize>().ok()?.checked_sub(1).filter(|&column| column < width)
}
