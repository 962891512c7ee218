//! What a Parquet file says of the sample that it holds.

use super::Sample;
use crate::error::Result;
use crate::graph::Nodes;
use crate::support::choice::Choice;
use crate::table::Table;

/// A set of more nodes is given by its size.
const LISTED: usize = 10_000;

impl Sample {
    /// The seed and the filters, as the options of the program spell them.
    pub(super) fn metadata(
        &self,
        table: &Table,
        excluded: u64,
    ) -> Result<Vec<(&'static str, String)>> {
        let window = table.window()?;
        let distance = match self.distance.clone().map(|range| range.into_inner()) {
            None => "all".to_owned(),
            Some((first, u64::MAX)) => format!("{}..", table.decimal(first)),
            Some((first, last)) => format!("{}..={}", table.decimal(first), table.decimal(last)),
        };
        let mut metadata = vec![
            ("hideseek.seed", self.seed.to_string()),
            ("hideseek.count", self.count.to_string()),
            ("hideseek.sources", spelled(table, &window.sources)?),
            ("hideseek.targets", spelled(table, &window.targets)?),
            ("hideseek.distance", distance),
            ("hideseek.balance", self.balance.to_string()),
            ("hideseek.excluded", excluded.to_string()),
        ];
        if let Some(split) = &self.split {
            metadata.push(("hideseek.split", split.to_string()));
            metadata.push(("hideseek.split_by", self.split_by.name().to_owned()));
        }
        Ok(metadata)
    }
}

fn spelled(table: &Table, nodes: &Nodes) -> Result<String> {
    Ok(match nodes.as_range() {
        Some(range) if range == (0..table.nodes()) => "all".to_owned(),
        Some(range) if !table.is_graph() => format!("{}..={}", range.start, range.end - 1),
        _ if nodes.len() > LISTED => format!("{} nodes", nodes.len()),
        _ => {
            let names = nodes.iter().map(|node| table.name(node)).collect::<Result<Vec<_>>>()?;
            serde_json::json!(names).to_string()
        }
    })
}
