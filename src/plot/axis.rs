//! Lays the sources or the targets along a side of the map, and labels them.

use super::MAP;
use super::scale::Scale;
use crate::error::Result;
use crate::graph::{Decimal, Nodes};
use crate::table::Table;

/// A longer name is cut short. Every integer fits.
const NAME_CHARS: usize = 24;
/// So many names have room along an axis.
const NAME_TICKS: usize = 40;

/// Devanagari starts here. The built-in font lacks it, and most scripts after it.
const BEYOND_FONT: char = '\u{900}';

/// How far along the axis a label stands, from 0 to 1, and its text.
pub(super) type Tick = (f64, String);

pub(super) struct Axis<'a> {
    table: &'a Table,
    nodes: &'a Nodes,
    /// The first position, where the nodes are a range of the number line.
    first: Option<u32>,
}

impl<'a> Axis<'a> {
    pub fn new(table: &'a Table, nodes: &'a Nodes) -> Self {
        let first = nodes.as_range().filter(|_| !table.is_graph()).map(|range| range.start);
        Self { table, nodes, first }
    }

    pub fn is_wide(&self) -> bool {
        let len = self.nodes.len() as u32;
        self.first.is_some_and(|first| len > 2000 && (first + len) / 100 > first)
    }

    /// It spans positions, or else ranks.
    fn scale(&self, is_log: bool) -> Scale {
        let low = u64::from(self.first.unwrap_or(0));
        Scale::new(low, low + self.nodes.len() as u64 - 1, is_log)
    }

    fn node(&self, value: u64) -> u32 {
        self.nodes.at(value as u32 - self.first.unwrap_or(0))
    }

    /// The node at each pixel.
    pub fn pixels(&self, is_log: bool) -> Vec<u32> {
        (0..MAP).map(|pixel| self.node(self.scale(is_log).value_at(pixel, MAP))).collect()
    }

    pub fn ticks(&self, is_log: bool) -> Result<Vec<Tick>> {
        let scale = self.scale(is_log);
        let tick = |value| Ok((scale.share(value), self.label(self.node(value))?));
        let len = self.nodes.len();
        // No name is rounder than another, so as many as fit are spread evenly.
        let is_spread = self.table.has_text_names() || self.first.is_none() && len <= NAME_TICKS;
        let values = match is_spread && !is_log {
            true => (0..len as u64).step_by(len.div_ceil(NAME_TICKS)).collect(),
            false => scale.ticks(),
        };
        values.into_iter().map(tick).collect()
    }

    fn label(&self, node: u32) -> Result<String> {
        let name = self.table.name(node)?.to_string();
        // A name in a script that the font lacks would be drawn as boxes.
        if !name.chars().all(|c| c < BEYOND_FONT || ('\u{1e00}'..'\u{2200}').contains(&c)) {
            return Ok(format!("#{node}"));
        }
        let mut text: Vec<char> = name.chars().filter(|c| !c.is_control()).collect();
        if text.len() > NAME_CHARS + 1 {
            text.splice(NAME_CHARS.., ['…']);
        }
        Ok(String::from_iter(text))
    }
}

/// A value of the colour bar, which counts units of 10^-`places`.
pub(super) fn label(value: u64, places: u8) -> String {
    let exact = Decimal { units: value.into(), places }.to_string();
    match exact.parse::<f64>() {
        Ok(number) if exact.len() > 9 => format!("{number:e}"),
        _ => exact,
    }
}
