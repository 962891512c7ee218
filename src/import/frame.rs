//! Reads a data frame in memory, by the rules for a file with a header.

use super::edge_list::unexplained;
use super::edges::at_element;
use super::row_rules::{RowRules, Value};
use super::{Cost, GraphFormat, Import};
use crate::error::Result;
use crate::graph::{Name, Network};
use crate::rows::{Columns, Fault};

impl Import {
    /// The places of the columns to read among those of a data frame: the source, the target, any
    /// costs, any id, and then any flags of direction. They are chosen as under a file's header.
    #[doc(hidden)]
    pub fn choose_columns(&self, names: &[String]) -> Result<Vec<usize>> {
        let (columns, rules) = self.frame_columns(names)?;
        let values = self.value_columns().count();
        Ok(columns.chosen.into_iter().take(2 + values + rules.flags.len()).collect())
    }

    /// The graph of a data frame whose columns have these `names`. `ends` gives each row's source
    /// and target. `cell(row, 0)` gives its value in the third of [`Self::choose_columns`], and so on.
    ///
    /// ```
    /// use hideseek::{Import, Name};
    ///
    /// let import = Import { one_way: Some("oneway".into()), ..Import::default() };
    /// let names = ["from", "to", "oneway"].map(String::from);
    /// let (ends, flags) = ([["a", "b"], ["b", "c"]], ["no", "yes"]);
    /// let ends = ends.map(|pair| pair.map(Name::from));
    /// assert_eq!(import.read_frame(&names, ends, |row, _| flags[row].into())?.arcs(), 3);
    /// # Ok::<(), hideseek::Error>(())
    /// ```
    #[doc(hidden)]
    pub fn read_frame<'a>(
        &self,
        names: &[String],
        ends: impl IntoIterator<Item = [Name<'a>; 2]>,
        cell: impl Fn(usize, usize) -> Cost<'a>,
    ) -> Result<Network> {
        let (_, rules) = self.frame_columns(names)?;
        let mut edges = self.no_edges_yet();
        for (row, ends) in ends.into_iter().enumerate() {
            edges.require_room()?;
            let located = |fault| at_element(row as u64, fault);
            let value = |column| Value::Given(cell(row, column));
            edges.keep_types(&ends).map_err(located)?;
            rules.add(&mut edges, ends, value, row as u64).map_err(located)?;
        }
        edges.into_network(self.direction(), self.decimals)
    }

    /// Checks the settings, and chooses the columns of a frame as under a file's header.
    fn frame_columns(&self, names: &[String]) -> Result<(Columns, RowRules)> {
        self.refuse_conflicts()?;
        self.refuse_unused_settings(GraphFormat::Edges, "the frame", false)?;
        let names: Vec<_> = names.iter().map(String::as_bytes).collect();
        let columns = self.row_options().among(&names).map_err(Fault::unplaced)?;
        if !self.explains_costs() && columns.counted > 2 {
            return Err(unexplained(columns.counted).unplaced());
        }
        let rules = RowRules::for_columns(self, &columns);
        Ok((columns, rules))
    }
}
