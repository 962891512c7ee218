//! Chooses the columns to read.

use super::attributes::KnownFlag;
use super::dialect::DialectOptions;
use super::fault::Fault;
use super::names;
use crate::error::Setting::{self, Named};
use crate::error::quoted;

/// What the user has said about an input. A column is a name in any case, or a number from 1.
#[derive(Clone, Debug, Default)]
pub(crate) struct RowOptions {
    /// The columns of the source and the target.
    pub columns: Option<[String; 2]>,
    /// Whether the first row is a header.
    pub header: Option<bool>,
    pub dialect: DialectOptions,
    /// More columns, such as a cost. Each is the first of its list that the input has.
    pub further: Vec<Vec<String>>,
    /// Whether the rows are edges, and not queries.
    pub are_edges: bool,
    /// Whether all columns of Parquet are to be read, and not only the chosen ones.
    #[cfg_attr(not(feature = "parquet"), allow(dead_code))]
    pub whole_rows: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Columns {
    /// The names of all columns, or none if there is no header.
    pub names: Vec<Vec<u8>>,
    /// The places of the source, the target and the further columns. Among edges, those of any
    /// other columns that are named as a [`KnownFlag`] follow.
    pub chosen: Vec<usize>,
    /// How many columns there are, apart from an index and the further ones.
    pub counted: usize,
}

fn called(names: &[&[u8]], wanted: &str) -> Vec<usize> {
    let wanted = wanted.trim().to_lowercase();
    let is_called = |name: &[u8]| String::from_utf8_lossy(name).to_lowercase() == wanted;
    (0..names.len()).filter(|&column| is_called(names[column])).collect()
}

fn number(wanted: &str) -> Option<usize> {
    wanted.trim().parse::<usize>().ok()?.checked_sub(1)
}

/// How an option chooses `names[index]`, which heads this `column`: by name, where that is plain.
fn spelled(names: &[&[u8]], index: usize, column: usize) -> String {
    let name = String::from_utf8_lossy(names[index]);
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "_. ".contains(c))
        && number(&name).is_none()
        && called(names, &name).len() == 1;
    if is_plain { name.into_owned() } else { (column + 1).to_string() }
}

impl RowOptions {
    /// What messages call the two columns.
    pub fn roles(&self) -> [&'static str; 2] {
        if self.are_edges { ["the source", "the target"] } else { ["N", "K"] }
    }

    pub(super) fn delimiter(&self) -> Option<u8> {
        self.dialect.delimiter.map(|delimiter| delimiter.0)
    }

    /// Whether a row with these cells holds the names that were asked for.
    pub(super) fn is_named_in(&self, cells: &[&[u8]]) -> bool {
        let is_there = |name: &String| number(name).is_none() && !called(cells, name).is_empty();
        let mut names = self.columns.iter().flatten().chain(self.further.iter().flatten());
        names.any(is_there)
    }

    /// The columns under the header `names`.
    pub fn among(&self, names: &[&[u8]]) -> Result<Columns, Fault> {
        self.choose(names, names.len(), &names.join(&b','))
    }

    /// The columns where there is no header, and the first `row` has `width` cells.
    pub(super) fn by_place(&self, row: &[u8], width: usize) -> Result<Columns, Fault> {
        self.choose(&[], width.max(2), row)
    }

    fn choose(&self, names: &[&[u8]], width: usize, shown: &[u8]) -> Result<Columns, Fault> {
        let shown = quoted(shown);
        let numbered = |wanted: &String| number(wanted).filter(|&column| column < width);
        let find = |wanted: &String| match (&called(names, wanted)[..], numbered(wanted)) {
            (&[column], _) | (&[], Some(column)) => Ok(column),
            ([], None) if names.is_empty() => Err(format!(
                "there is no header above {shown}, so a column is a number from 1 to {width}, not {}",
                quoted(wanted.as_bytes())
            )),
            ([], None) => Err(format!("there is no column `{wanted}` among {shown}")),
            _ => Err(format!("several columns are called `{wanted}`; choose one by its number")),
        };
        let first_of = |wanted: &Vec<String>| {
            let is_there = |name: &&String| !called(names, name).is_empty();
            match (&wanted[..], wanted.iter().find(is_there)) {
                (_, Some(name)) | ([name], _) => find(name),
                _ => Err(format!("there is no column `{}` among {shown}", wanted.join("` or `"))),
            }
        };
        let further = self.further.iter().map(first_of).collect::<Result<Vec<_>, _>>()?;
        let counts = |column: &usize| {
            !further.contains(column) && !names.get(*column).is_some_and(|it| names::is_index(it))
        };
        let counted: Vec<usize> = (0..width).filter(counts).collect();
        let counted_names: Vec<&[u8]> =
            counted.iter().filter_map(|&column| names.get(column).copied()).collect();

        let pair = match (&self.columns, names::known(&counted_names), &counted[..]) {
            (Some([n, k]), ..) => match (numbered(n), numbered(k)) {
                // Under pandas' `0,1`, the columns 1 and 2 are not one name and one number.
                (Some(first), Some(second))
                    if [n, k].iter().any(|it| called(names, it).is_empty()) =>
                {
                    [first, second]
                }
                _ => [find(n)?, find(k)?],
            },
            (_, Some(pair), _) => pair.map(|index| counted[index]),
            (_, _, &[n, k]) if names.is_empty() || names::give_order(names[n], names[k]) => [n, k],
            _ => return Err(self.unsettled(&shown, &counted_names, &counted)),
        };
        let mut chosen = [&pair[..], &further].concat();
        if (1..chosen.len()).any(|at| chosen[..at].contains(&chosen[at])) {
            return Err(format!("one column of {shown} is chosen twice").into());
        }
        if self.are_edges {
            let is_flag = |column: &usize| KnownFlag::named(names[*column]).is_some();
            let flags = (0..names.len()).filter(is_flag).filter(|column| !chosen.contains(column));
            chosen.extend(Vec::from_iter(flags));
        }
        Ok(Columns {
            names: names.iter().map(|name| name.to_vec()).collect(),
            chosen,
            counted: counted.len(),
        })
    }

    /// `names` are those of the `counted` columns, if there is a header.
    fn unsettled(&self, shown: &str, names: &[&[u8]], counted: &[usize]) -> Fault {
        let both = self.roles().join(" and ");
        let reason = match names.is_empty() {
            true => format!("{shown} has no header to tell which of its columns are {both}"),
            false => format!("cannot tell which of the columns {shown} are {both}"),
        };
        let choice =
            |n: usize, k: usize| Setting::to("columns", format_args!("{},{}", n + 1, k + 1));
        if counted.len() > 2 && !names.is_empty() {
            let Some(pair) = names::likely(names) else {
                let advice = "choose two with {}, by name or by number from 1";
                return Fault::advised(reason, advice, [Named("columns")]);
            };
            let [n, k] = pair.map(|index| spelled(names, index, counted[index]));
            let example = Setting::to("columns", format_args!("{n},{k}"));
            return Fault::advised(
                reason,
                "choose two by name or by number, as with {}",
                [example],
            );
        }
        // An edge's further columns tend to follow its ends, and a query's id to come first.
        match (counted, self.are_edges) {
            (&[n, k], _) => Fault::advised(reason, "add {} or {}", [choice(n, k), choice(k, n)]),
            (&[n, k, ..], true) | (&[.., n, k], false) => {
                let example =
                    format!("for example, {{}} if they are columns {} and {}", n + 1, k + 1);
                Fault::advised(
                    reason,
                    &format!("choose two by name or by number: {example}"),
                    [choice(n, k)],
                )
            }
            _ => Fault::advised(reason, "there must be two, or {}", [Named("columns")]),
        }
    }
}

impl Columns {
    pub(super) fn ends(&self) -> [usize; 2] {
        [self.chosen[0], self.chosen[1]]
    }

    /// The columns of an input that has no rows.
    pub(super) fn of_nothing() -> Self {
        Self { names: Vec::new(), chosen: vec![0, 1], counted: 2 }
    }
}
