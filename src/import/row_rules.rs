//! What the cells beside an edge's ends mean: its costs, its id, and whether it leads both ways.
//!
//! Files and data frames both go through these rules.

use super::cost::{Cost, ExactCost, OnBadCost};
use super::{Edges, Import};
use crate::error::{Setting, quoted};
use crate::graph::Name;
use crate::rows::{
    Columns, DecimalMark, Fault, KnownFlag, Number, Spelling, boolean, is_missing, is_number,
};

/// One cell after a row's ends: a cost, an id or a flag.
#[derive(Clone, Copy)]
pub(super) enum Value<'a> {
    /// Text from a file, with its decimal mark if that is known.
    Written(&'a [u8], Option<DecimalMark>),
    /// A value from memory.
    Given(Cost<'a>),
}

impl Value<'_> {
    /// The cell as a message shows it.
    fn text(self) -> String {
        match self {
            Self::Written(text, _) => String::from_utf8_lossy(text).into_owned(),
            Self::Given(Cost::Whole(number)) => number.to_string(),
            Self::Given(Cost::Float(number)) => number.to_string(),
            Self::Given(Cost::Text(text)) => text.trim().to_owned(),
        }
    }

    /// The cell as a flag: 1 or 0, `true` or `false`, `t` or `f`, `yes` or `no`, `y` or `n`, in any
    /// case. It is `None` for anything else.
    fn flag(self) -> Option<bool> {
        let text = match self {
            Self::Written(text, _) => text,
            Self::Given(Cost::Text(text)) => text.trim().as_bytes(),
            Self::Given(Cost::Whole(1) | Cost::Float(1.0)) => return Some(true),
            Self::Given(Cost::Whole(0) | Cost::Float(0.0)) => return Some(false),
            Self::Given(_) => return None,
        };
        match text {
            b"1" | b"1.0" | b"t" | b"T" | b"y" | b"Y" => Some(true),
            b"0" | b"0.0" | b"f" | b"F" | b"n" | b"N" => Some(false),
            _ if text.eq_ignore_ascii_case(b"yes") => Some(true),
            _ if text.eq_ignore_ascii_case(b"no") => Some(false),
            _ => boolean(text),
        }
    }
}

/// The user's marker for no edge, such as `-1` or `NA`.
struct NoEdge {
    text: String,
    /// The marker's value if it is a number, so that `-1` also matches `-1.0`.
    number: Option<f64>,
}

impl NoEdge {
    fn new(text: &str, mark: Option<DecimalMark>) -> Self {
        let text = text.trim().to_owned();
        Self { number: number_in(text.as_bytes(), mark), text }
    }

    fn matches(&self, value: Value) -> bool {
        let own = self.text.as_bytes();
        match value {
            Value::Written(text, mark) => {
                text == own || self.number.is_some() && number_in(text, mark) == self.number
            }
            // In memory, a missing value has no spelling of its own.
            Value::Given(Cost::Float(number)) if number.is_nan() => is_missing(own),
            Value::Given(Cost::Float(number)) if number.is_infinite() => {
                self.text.parse() == Ok(number)
            }
            Value::Given(Cost::Float(number)) => self.number == Some(number),
            Value::Given(Cost::Whole(number)) => self.number == Some(number as f64),
            Value::Given(Cost::Text(text)) => {
                let text = text.trim().as_bytes();
                is_missing(text) && is_missing(own) || self.matches(Value::Written(text, None))
            }
        }
    }
}

/// The value of `text` as a float. It is `None` for `1,250`, whose comma may mark thousands.
fn number_in(text: &[u8], mark: Option<DecimalMark>) -> Option<f64> {
    let number = Number::read(text, mark)?;
    let scale = 10f64.powi(number.exponent.abs());
    let digits = if number.is_negative { -(number.digits as f64) } else { number.digits as f64 };
    let is_sure = number.spelling != Spelling::Doubtful(DecimalMark::Comma);
    is_sure.then_some(if number.exponent < 0 { digits / scale } else { digits * scale })
}

/// A column that says whether each row leads one way or both.
#[derive(Clone, Copy)]
pub(super) enum Flag {
    /// An option names the column. A row with `two_way_value` gets its reverse edge added.
    Asked { two_way_value: bool },
    /// No option names the column, but it has a usual name such as `oneway`. No edge is added for
    /// it. A row that it marks as two-way must be listed both ways, or the graph is refused.
    Unasked(&'static KnownFlag),
}

impl Flag {
    /// Applies the flag's `value` to the edge that was added last, from `place`.
    pub fn apply(self, edges: &mut Edges, value: Value, place: u64) -> Result<(), Fault> {
        match (self, value.flag()) {
            (Self::Asked { .. }, None) => {
                let shown = quoted(value.text().as_bytes());
                return Err(format!("the flag {shown} is not 1, 0, true, false, yes or no").into());
            }
            (Self::Asked { two_way_value }, Some(value)) if value == two_way_value => {
                edges.make_last_two_way(place);
            }
            (Self::Unasked(flag), Some(value)) if value == flag.two_way_value => {
                edges.expect_way_back(flag, place);
            }
            _ => {}
        }
        Ok(())
    }
}

/// How to read the cells that follow a row's ends: its cost, its reverse cost, its second cost, its
/// id, and then its flags.
pub(super) struct RowRules {
    has_cost: bool,
    has_reverse_cost: bool,
    has_second_cost: bool,
    has_id: bool,
    no_edge: Option<NoEdge>,
    pub flags: Vec<Flag>,
}

impl RowRules {
    /// The rules for the columns that the options name, in the order of
    /// [`Import::further_columns`].
    pub fn new(import: &Import) -> Self {
        let has_flag = import.one_way.is_some() || import.two_way.is_some();
        let flag = Flag::Asked { two_way_value: import.two_way.is_some() };
        let mark = import.dialect.decimal_mark;
        Self {
            has_cost: import.cost.is_some(),
            has_reverse_cost: import.reverse_cost.is_some(),
            has_second_cost: import.second_cost.is_some(),
            has_id: import.edge_id.is_some(),
            no_edge: import.no_edge.as_deref().map(|text| NoEdge::new(text, mark)),
            flags: has_flag.then_some(flag).into_iter().collect(),
        }
    }

    /// Like [`Self::new`], and also checks the known flags among `columns` that no option names.
    pub fn for_columns(import: &Import, columns: &Columns) -> Self {
        let mut rules = Self::new(import);
        if import.checks_unasked_flags() {
            let unasked = columns.chosen.iter().skip(2 + import.further_columns().count());
            let known = unasked.filter_map(|&column| KnownFlag::named(&columns.names[column]));
            rules.flags.extend(known.map(Flag::Unasked));
        }
        rules
    }

    /// Adds a row to `edges`. `cell` gives each cell after the ends, counted from 0.
    #[inline(always)]
    pub fn add<'a>(
        &self,
        edges: &mut Edges,
        ends: [Name; 2],
        cell: impl Fn(usize) -> Value<'a>,
        place: u64,
    ) -> Result<(), Fault> {
        let cost = if self.has_cost { Some(self.cost(cell(0))?) } else { None };
        edges.add(ends, cost, place)?;
        if self.has_reverse_cost {
            edges.add_way_back(self.cost(cell(1))?, place);
        }
        let second_cost = usize::from(self.has_cost) + usize::from(self.has_reverse_cost);
        let id = second_cost + usize::from(self.has_second_cost);
        let first_flag = id + usize::from(self.has_id);
        for (index, flag) in self.flags.iter().enumerate() {
            flag.apply(edges, cell(first_flag + index), place)?;
        }
        // These come last, so that any way back gets them too.
        if self.has_second_cost {
            edges.take_second_cost(cell(second_cost), place)?;
        }
        if self.has_id {
            edges.take_id(cell(id))?;
        }
        Ok(())
    }

    /// Reads a cell of costs. The marker for no edge gives [`ExactCost::ABSENT`].
    #[inline(always)]
    pub fn cost(&self, value: Value) -> Result<ExactCost, Fault> {
        if self.no_edge.as_ref().is_some_and(|marker| marker.matches(value)) {
            return Ok(ExactCost::ABSENT);
        }
        let on_bad_cost = if self.has_reverse_cost { OnBadCost::NoArc } else { OnBadCost::Refused };
        let cost = match value {
            Value::Written(text, mark) => ExactCost::read(text, mark, on_bad_cost),
            Value::Given(cost) => cost.exact(on_bad_cost),
        };
        cost.map_err(|fault| self.advise_marker(fault, value))
    }

    /// Adds advice to the `fault` of a negative or missing cost, which is often a marker for no
    /// edge.
    #[cold]
    fn advise_marker(&self, fault: Fault, value: Value) -> Fault {
        let text = value.text();
        let may_be_marker = ExactCost::read(text.as_bytes(), None, OnBadCost::NoArc).ok()
            == Some(ExactCost::ABSENT);
        if !may_be_marker || self.no_edge.is_some() {
            return fault;
        }
        fault.advise("if that stands for no edge, add {}", [Setting::to("no_edge", text)])
    }

    /// Whether a line with these cells after its ends could be an edge.
    pub fn may_be_edge(&self, cells: &[Vec<u8>]) -> bool {
        !self.has_cost || cells.first().is_none_or(|cost| is_number(cost))
    }
}
