//! Named columns of numbers, with one number for each node.

use crate::error::{Error, Limit, Remedy, Result, quoted};
use crate::table::Table;

/// What an [`Aggregate`](crate::Aggregate) sums: one or more named columns, each with a weight for
/// every node of one table. A weight may be negative.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    names: Vec<String>,
    /// For each name, the weight of each node.
    pub(super) columns: Vec<Vec<f64>>,
}

impl Weights {
    /// The weights of `nodes`, which are indexes as [`Table::node`] gives them. Each column has a
    /// name, and a number for each of `nodes`.
    ///
    /// The numbers of a node that repeats add up, and a node that is not listed weighs 0. A number
    /// that is not finite gives [`Error::AtElement`].
    pub fn new(
        table: &Table,
        nodes: &[u32],
        columns: impl IntoIterator<Item = (impl Into<String>, impl AsRef<[f64]>)>,
    ) -> Result<Self> {
        let (names, columns): (Vec<String>, Vec<_>) =
            columns.into_iter().map(|(name, numbers)| (name.into(), numbers)).unzip();
        let mut weights = Self::zero(table, names)?;
        nodes.iter().try_for_each(|&node| table.require_within(node))?;
        for (column, numbers) in columns.iter().enumerate() {
            weights.add_column(column, nodes, numbers.as_ref())?;
        }
        Ok(weights)
    }

    /// The names of the columns, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    /// Columns in which every node weighs 0.
    pub(super) fn zero(table: &Table, names: Vec<String>) -> Result<Self> {
        if names.is_empty() {
            return Err(Error::invalid("there is no column of weights"));
        } else if let Some(at) = (1..names.len()).find(|&at| names[..at].contains(&names[at])) {
            let name = quoted(names[at].as_bytes());
            return Err(Error::invalid(format!("several columns of weights are called {name}")));
        }
        // An aggregate holds the weights, as many sums, and a copy of those as its result.
        let need = (3 * size_of::<f64>() * names.len()) as u64 * u64::from(table.nodes());
        let remedy = |_| Remedy::new("take fewer columns at a time", []);
        Limit::admit_memory("the weights and their sums", need, remedy)?;
        let columns = names.iter().map(|_| vec![0.0; table.nodes() as usize]).collect();
        Ok(Self { names, columns })
    }

    fn add_column(&mut self, column: usize, nodes: &[u32], numbers: &[f64]) -> Result<()> {
        let name = quoted(self.names[column].as_bytes());
        if numbers.len() != nodes.len() {
            let (nodes, numbers) = (nodes.len(), numbers.len());
            return Err(Error::invalid(format!("{name} has {numbers} weights for {nodes} nodes")));
        }
        for (index, (&node, &number)) in nodes.iter().zip(numbers).enumerate() {
            self.add(column, node, number).map_err(|why| {
                let cause = Box::new(Error::invalid(format!("in {name}, {number:?} {why}")));
                Error::AtElement { index, cause }
            })?;
        }
        Ok(())
    }

    /// Adds `number` to a node's weight, or says what is wrong with the number.
    pub(super) fn add(
        &mut self,
        column: usize,
        node: u32,
        number: f64,
    ) -> Result<(), &'static str> {
        let weight = &mut self.columns[column][node as usize];
        *weight += number;
        match number {
            _ if weight.is_finite() => Ok(()),
            _ if number.is_nan() => Err("is a missing value"),
            _ if number.is_infinite() => Err("is not finite"),
            _ => Err("makes its node's weight too large for a float"),
        }
    }
}
