//! Chooses the columns to read: the two ends, and any further ones such as a cost.
//!
//! The ends come from the first of these that applies:
//!
//! 1. The user's `columns` option.
//! 2. Known names in the header, such as `from` and `to`.
//! 3. The only two columns, if they have no header or one that gives an order, such as `a,b`.
//!
//! Anything else is refused, with advice on what to choose.

use super::attributes::KnownFlag;
use super::dialect::DialectOptions;
use super::fault::Fault;
use super::headings;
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
    /// The columns to read beside the ends, such as a cost. Each has a list of possible names, and
    /// the first name that the input has is used.
    pub further: Vec<Vec<String>>,
    /// Whether a further column that the input lacks is left out, and not refused.
    pub may_lack_further: bool,
    /// Whether the rows are edges, and not queries.
    pub are_edges: bool,
    /// Whether each row is one node and its weights. All columns are then read, in their order, and
    /// the node and the first weight stand for the ends.
    pub are_weights: bool,
    /// Whether all columns of Parquet are to be read, and not only the chosen ones.
    #[cfg_attr(not(feature = "parquet"), allow(dead_code))]
    pub whole_rows: bool,
}

/// The columns of one input, and which of them are read.
#[derive(Clone, Debug)]
pub(crate) struct Columns {
    /// The names of all columns, or none if there is no header.
    pub names: Vec<Vec<u8>>,
    /// The indices of the source, the target and the further columns, in that order. In an edge
    /// list, any other columns that are named as a [`KnownFlag`] follow.
    pub chosen: Vec<usize>,
    /// The number of columns, without pandas' index and the further ones. More than two means that
    /// some column is unexplained.
    pub counted: usize,
}

/// The indices of all `names` that equal `wanted`, in any case.
fn columns_called(names: &[&[u8]], wanted: &str) -> Vec<usize> {
    let wanted = wanted.trim().to_lowercase();
    let is_called = |name: &[u8]| String::from_utf8_lossy(name).to_lowercase() == wanted;
    (0..names.len()).filter(|&column| is_called(names[column])).collect()
}

/// The index from 0, if `wanted` is a column's number from 1.
fn column_index(wanted: &str) -> Option<usize> {
    wanted.trim().parse::<usize>().ok()?.checked_sub(1)
}

/// How advice should spell the `column` whose heading is `names[index]`. It is the heading if that
/// is unique and simple to type, and otherwise the column's number.
fn as_option_value(names: &[&[u8]], index: usize, column: usize) -> String {
    let name = String::from_utf8_lossy(names[index]);
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "_. ".contains(c))
        && column_index(&name).is_none()
        && columns_called(names, &name).len() == 1;
    if is_plain { name.into_owned() } else { (column + 1).to_string() }
}

impl RowOptions {
    /// What messages call the two columns.
    pub fn roles(&self) -> [&'static str; 2] {
        match (self.are_edges, self.are_weights) {
            (true, _) => ["the source", "the target"],
            (_, true) => ["the node", "the weight"],
            _ => ["N", "K"],
        }
    }

    pub(super) fn delimiter(&self) -> Option<u8> {
        self.dialect.delimiter.map(|delimiter| delimiter.0)
    }

    /// Whether any of `cells` is a name that an option asks for, which makes their line a header.
    pub(super) fn is_named_in(&self, cells: &[&[u8]]) -> bool {
        let is_there =
            |name: &String| column_index(name).is_none() && !columns_called(cells, name).is_empty();
        let mut names = self.columns.iter().flatten().chain(self.further.iter().flatten());
        names.any(is_there)
    }

    /// Chooses the columns under a header with these `names`.
    pub fn among(&self, names: &[&[u8]]) -> Result<Columns, Fault> {
        self.choose(names, names.len(), &names.join(&b','))
    }

    /// Chooses the columns where there is no header, and the first `row` has `width` cells.
    pub(super) fn by_place(&self, row: &[u8], width: usize) -> Result<Columns, Fault> {
        self.choose(&[], width.max(2), row)
    }

    /// `names` is empty without a header. `shown` is the line that messages quote.
    fn choose(&self, names: &[&[u8]], width: usize, shown: &[u8]) -> Result<Columns, Fault> {
        let shown = quoted(shown);
        if self.are_weights {
            return Columns::of_weights(names, width, &shown);
        }
        let by_number = |wanted: &String| column_index(wanted).filter(|&column| column < width);
        let find_column = |wanted: &String| match (
            &columns_called(names, wanted)[..],
            by_number(wanted),
        ) {
            (&[column], _) | (&[], Some(column)) => Ok(column),
            ([], None) if names.is_empty() => Err(format!(
                "there is no header above {shown}, so a column is a number from 1 to {width}, not {}",
                quoted(wanted.as_bytes())
            )),
            ([], None) => Err(format!("there is no column `{wanted}` among {shown}")),
            _ => Err(format!("several columns are called `{wanted}`; choose one by its number")),
        };
        let find_first_of = |wanted: &Vec<String>| {
            let is_there = |name: &&String| !columns_called(names, name).is_empty();
            match (&wanted[..], wanted.iter().find(is_there)) {
                (_, Some(name)) | ([name], _) => find_column(name),
                _ => Err(format!("there is no column `{}` among {shown}", wanted.join("` or `"))),
            }
        };
        let is_read = |wanted: &&Vec<String>| {
            !self.may_lack_further || wanted.iter().any(|it| !columns_called(names, it).is_empty())
        };
        let further = self.further.iter().filter(is_read).map(find_first_of);
        let further = further.collect::<Result<Vec<_>, _>>()?;
        let may_be_end = |column: &usize| {
            !further.contains(column)
                && !names.get(*column).is_some_and(|it| headings::is_index(it))
        };
        let counted: Vec<usize> = (0..width).filter(may_be_end).collect();
        let counted_names: Vec<&[u8]> =
            counted.iter().filter_map(|&column| names.get(column).copied()).collect();

        let pair = match (&self.columns, headings::known(&counted_names), &counted[..]) {
            (Some([n, k]), ..) => match (by_number(n), by_number(k)) {
                // Under pandas' header `0,1`, the option `1,2` means two numbers. It must not be
                // read as the name `1` and the number 2.
                (Some(first), Some(second))
                    if [n, k].iter().any(|it| columns_called(names, it).is_empty()) =>
                {
                    [first, second]
                }
                _ => [find_column(n)?, find_column(k)?],
            },
            (_, Some(pair), _) => pair.map(|index| counted[index]),
            (_, _, &[n, k]) if names.is_empty() || headings::give_order(names[n], names[k]) => {
                [n, k]
            }
            _ => return Err(self.cannot_tell_ends(&shown, &counted_names, &counted)),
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

    /// The fault where the ends cannot be told, with the likeliest choice as advice. `counted` are
    /// the columns that may be ends, and `names` are their headings, if there is a header.
    fn cannot_tell_ends(&self, shown: &str, names: &[&[u8]], counted: &[usize]) -> Fault {
        let both = self.roles().join(" and ");
        let reason = match names.is_empty() {
            true => format!("{shown} has no header to tell which of its columns are {both}"),
            false => format!("cannot tell which of the columns {shown} are {both}"),
        };
        let choice =
            |n: usize, k: usize| Setting::to("columns", format_args!("{},{}", n + 1, k + 1));
        if counted.len() > 2 && !names.is_empty() {
            let Some(pair) = headings::likely(names) else {
                let advice = "choose two with {}, by name or by number from 1";
                return Fault::advised(reason, advice, [Named("columns")]);
            };
            let [n, k] = pair.map(|index| as_option_value(names, index, counted[index]));
            let example = Setting::to("columns", format_args!("{n},{k}"));
            return Fault::advised(
                reason,
                "choose two by name or by number, as with {}",
                [example],
            );
        }
        if self.may_lack_further && counted.len() == 3 {
            let advice = "if the last column has the trips, add {}";
            return Fault::advised(reason, advice, [Setting::to("trips", 3)]);
        }
        // An edge's further columns tend to follow its ends, and a query's id to come first.
        match (counted, self.are_edges) {
            (&[n, k], _) => Fault::advised(reason, "add {} or {}", [choice(n, k), choice(k, n)]),
            (&[n, k, ..], true) | (&[.., n, k], false) => {
                Fault::advised(reason, "give those two columns, as in {}", [choice(n, k)])
            }
            _ => Fault::advised(reason, "there must be two, or {}", [Named("columns")]),
        }
    }
}

impl Columns {
    /// The indices of the source and the target.
    pub(super) fn ends(&self) -> [usize; 2] {
        [self.chosen[0], self.chosen[1]]
    }

    /// All `width` columns: the nodes, and then their weights. It fails if the nodes seem to stand
    /// elsewhere, as they do beside an index that pandas has saved.
    fn of_weights(names: &[&[u8]], width: usize, shown: &str) -> Result<Self, Fault> {
        let heads_nodes = |name: &[u8]| {
            ["id", "node", "node_id"].iter().any(|it| name.eq_ignore_ascii_case(it.as_bytes()))
        };
        if width < 2 {
            return Err(format!("{shown} has no column of weights after the nodes").into());
        } else if let Some(column) =
            (1..names.len()).find(|&it| headings::is_index(names[it]) || heads_nodes(names[it]))
        {
            return Err(format!(
                "column {} of {shown} seems to hold nodes or an index; \
                 put the nodes first, and only named weights after them",
                column + 1
            )
            .into());
        }
        let names = names.iter().map(|name| name.to_vec()).collect();
        Ok(Self { names, chosen: (0..width).collect(), counted: 2 })
    }

    /// The columns of an input that has no rows.
    pub(super) fn of_nothing() -> Self {
        Self { names: Vec::new(), chosen: vec![0, 1], counted: 2 }
    }
}
