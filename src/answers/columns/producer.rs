//! Gives the columns of a pair their names, types and values.

use std::ops::Range;
use std::sync::Arc;

use super::Batch;
use crate::answers::{Grade, Verdict};
use crate::cells::Cell;
use crate::error::Result;
use crate::formats::{Column, Field, Scale, Values};
use crate::support::choice::Choice;
use crate::table::{Table, Wanted};

/// What a column says about its pair.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Source,
    Target,
    Field(Field),
    Verdict,
    /// The cost of a graded route.
    Cost,
    /// The first illegal step of a graded route.
    Step,
}

/// The rows that only serve an estimate of size have no grades, and get this one.
const TYPICAL_GRADE: Grade =
    Grade { verdict: Verdict::Optimal, cost: Some(0), distance: None, step: None };

/// Turns batches into columns: the source and the target, and then the chosen fields.
pub(crate) struct Producer<'a> {
    table: &'a Table,
    contents: Vec<Content>,
    distances: Scale,
    move_names: Arc<[String]>,
}

impl Table {
    /// What the columns of the source and the target are called.
    #[doc(hidden)]
    pub fn pair_columns(&self) -> [&'static str; 2] {
        if self.is_graph() { ["source", "target"] } else { ["n", "k"] }
    }

    /// A column with the id of each of `arcs`, which are pairs (from, to) that the graph has. The
    /// table must [have ids](Self::has_edge_ids).
    pub(crate) fn edge_id_values(&self, arcs: &[(u32, u32)]) -> Result<Values> {
        let ids = arcs.iter().map(|&(from, to)| self.edge_id(from, to));
        if self.has_text_edge_ids() {
            return ids.map(|id| Ok(id?.to_string())).collect::<Result<_>>().map(Values::Texts);
        }
        let integers = ids.map(|id| Ok(id?.as_integer().unwrap_or_default()));
        integers.collect::<Result<_>>().map(Values::Integers)
    }
}

impl<'a> Producer<'a> {
    /// How many columns the pair itself takes.
    pub const PAIR_LEN: usize = 2;

    pub fn new(table: &'a Table, fields: &[Field]) -> Result<Self> {
        let distances = distance_scale(table)?;
        Field::require(fields, table)?;
        let fields = fields.iter().copied().map(Content::Field);
        let contents = [Content::Source, Content::Target].into_iter().chain(fields).collect();
        Ok(Self { table, contents, distances, move_names: table.rules().moves.names().into() })
    }

    /// The columns of a grade, and then those of `fields` that are not among them.
    pub fn of_grades(table: &'a Table, fields: &[Field]) -> Result<Self> {
        let mut producer = Self::new(table, fields)?;
        let distance = Content::Field(Field::Distance);
        producer.contents.retain(|&content| content != distance);
        let grade = [Content::Verdict, Content::Cost, distance, Content::Step];
        producer.contents.splice(Self::PAIR_LEN..Self::PAIR_LEN, grade);
        Ok(producer)
    }

    /// Leaves out the columns of the source and the target.
    pub fn without_pair(mut self) -> Self {
        self.contents.drain(..Self::PAIR_LEN);
        self
    }

    pub fn table(&self) -> &'a Table {
        self.table
    }

    fn fields(&self) -> impl Iterator<Item = Field> {
        self.contents.iter().filter_map(|&content| match content {
            Content::Field(field) => Some(field),
            _ => None,
        })
    }

    pub fn has(&self, field: Field) -> bool {
        self.contents.contains(&Content::Field(field))
    }

    /// Whether any column is read from the pair's cell.
    pub fn reads_cells(&self) -> bool {
        self.fields().any(|field| field.route_nodes() == 0)
    }

    /// The fewest decimal places of the distances and of any column of second costs.
    pub fn fewest_places(&self) -> u8 {
        let second = self.table.second_decimals().filter(|_| self.has(Field::SecondCost));
        second.unwrap_or(u8::MAX).min(self.distances.places)
    }

    /// What a cell must hold.
    pub fn wanted(&self) -> Wanted {
        Wanted { ways: self.has(Field::Ways), ..Wanted::ALL }
    }

    /// How many nodes of its route a row needs.
    pub fn route_nodes(&self) -> usize {
        self.fields().map(Field::route_nodes).max().unwrap_or(0)
    }

    /// Ends the route whose nodes have just been added to `batch`, and adds its moves if a column
    /// needs them.
    pub fn end_route(&self, batch: &mut Batch, row: usize) {
        batch.routes.end_list();
        if self.has(Field::Moves) {
            batch.moves.items.extend(self.table.rules().moves.along(batch.routes.get(row)));
            batch.moves.end_list();
        }
    }

    /// The columns with no rows, which still tell their names and types.
    pub fn empty_columns(&self) -> Result<Vec<Column>> {
        self.columns(&Batch::default(), 0, &[])
    }

    /// The columns of some rows of `batch`: a row for each of `cells`, from the row `first` on.
    /// It reads the table for second costs and edge ids.
    pub fn columns(&self, batch: &Batch, first: usize, cells: &[Cell]) -> Result<Vec<Column>> {
        self.contents.iter().map(|&content| self.column(content, batch, first, cells)).collect()
    }

    fn column(
        &self,
        content: Content,
        batch: &Batch,
        first: usize,
        cells: &[Cell],
    ) -> Result<Column> {
        let rows = first..first + cells.len();
        let pairs = batch.pairs[rows.clone()].iter();
        let grades = rows.map(|row| batch.grades.get(row).unwrap_or(&TYPICAL_GRADE));
        let [source, target] = self.table.pair_columns();
        Ok(match content {
            Content::Source => Column::new(source, Values::Nodes(pairs.map(|it| it.0).collect())),
            Content::Target => Column::new(target, Values::Nodes(pairs.map(|it| it.1).collect())),
            Content::Field(field) => {
                Column::new(field.name(), self.field(field, batch, first, cells)?)
            }
            Content::Verdict => {
                let words = Verdict::ALL.iter().map(|&(word, _)| word.to_owned()).collect();
                let indexes = grades.map(|grade| grade.verdict as u8).collect();
                Column::new("verdict", Values::Words(indexes, words))
            }
            Content::Cost => {
                let scale = Scale { largest: None, ..self.distances };
                Column::new("cost", Values::LongDecimals(grades.map(|it| it.cost).collect(), scale))
            }
            Content::Step => {
                let steps = grades.map(|grade| grade.step.unwrap_or(Values::MISSING)).collect();
                let scale = Scale { may_be_missing: true, ..Scale::WHOLE };
                Column::new("step", Values::Decimals(steps, scale))
            }
        })
    }

    fn field(&self, field: Field, batch: &Batch, first: usize, cells: &[Cell]) -> Result<Values> {
        let rows = first..first + cells.len();
        Ok(match field {
            Field::Distance => Values::Decimals(cells.iter().map(units).collect(), self.distances),
            Field::SecondCost => self.second_costs(batch, rows)?,
            Field::Edges => self.edges(batch, rows)?,
            Field::Ways => Values::Counts(cells.iter().map(|cell| cell.ways).collect()),
            Field::Route => batch.routes.slice(rows).into_values(Values::Nodes),
            Field::Moves => {
                let words = Arc::clone(&self.move_names);
                batch.moves.slice(rows).into_values(|indexes| Values::Words(indexes, words))
            }
            Field::Next => Values::OptionalNodes(
                rows.map(|row| batch.routes.get(row).get(1).copied()).collect(),
            ),
        })
    }

    fn second_costs(&self, batch: &Batch, rows: Range<usize>) -> Result<Values> {
        let mut costs = Vec::with_capacity(rows.len());
        let mut add = |_: &[(u32, u32)], cells: &[Cell]| costs.extend(cells.iter().map(units));
        match batch.second_costs.get(rows.clone()) {
            Some(cells) => add(&[], cells),
            None => self.table.for_each_batch(&batch.pairs[rows], Wanted::SECOND_COSTS, add)?,
        }
        let places = self.table.second_decimals().unwrap_or(0);
        Ok(Values::Decimals(costs, Scale { places, may_be_missing: true, largest: None }))
    }

    fn edges(&self, batch: &Batch, rows: Range<usize>) -> Result<Values> {
        let (mut arcs, mut ends) = (Vec::new(), Vec::with_capacity(rows.len()));
        for row in rows {
            arcs.extend(batch.routes.get(row).windows(2).map(|step| (step[0], step[1])));
            ends.push(arcs.len());
        }
        Ok(Values::Lists { items: Box::new(self.table.edge_id_values(&arcs)?), ends })
    }
}

/// The cell's distance, as a column of decimals holds it.
#[inline]
fn units(cell: &Cell) -> u64 {
    if cell.is_reachable() { cell.distance } else { Values::MISSING }
}

/// The scale of a column of the table's distances.
pub(crate) fn distance_scale(table: &Table) -> Result<Scale> {
    let [_, most_cost] = table.arc_cost_bounds()?;
    let largest = most_cost.saturating_mul(u64::from(table.header().search_ceiling) + 1);
    Ok(Scale { places: table.decimals(), may_be_missing: true, largest: Some(largest) })
}
