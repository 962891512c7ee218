//! A heat map of a table's distances or ways.

mod axis;
pub(crate) mod chart;
mod draw;
mod scale;

use std::io;

use rayon::prelude::*;

use axis::{Axis, Tick};
use scale::Scale;

use crate::error::{Error, Result};
use crate::formats::Field;
use crate::output::Output;
use crate::support::choice::Choice;
use crate::table::Table;

/// The side of the map itself, in pixels.
const MAP: u32 = 1000;

/// How the positions are spread along the axes of a [`Plot`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Axes {
    /// Logarithmic where both axes span over 2000 positions and two powers of ten, else linear.
    #[default]
    Auto,
    /// Every position is equally wide.
    Linear,
    /// Every doubling is equally wide.
    Log,
}

impl Choice for Axes {
    const ALL: &[(&str, Self)] =
        &[("auto", Self::Auto), ("linear", Self::Linear), ("log", Self::Log)];
}

/// A PNG heat map, with K along the bottom and N up the side.
///
/// Each pixel shows the exact answer for the pair at its centre. The font is built in.
#[derive(Clone, Debug)]
pub struct Plot {
    /// [`Field::Distance`] or [`Field::Ways`].
    pub field: Field,
    /// The scale of the axes.
    pub axes: Axes,
}

impl Default for Plot {
    fn default() -> Self {
        Self { field: Field::Distance, axes: Axes::Auto }
    }
}

/// What a picture shows.
struct HeatMap {
    title: String,
    field: Field,
    sources: Vec<Tick>,
    targets: Vec<Tick>,
    colours: Scale,
    /// The decimal places of the values.
    decimals: u8,
    /// The value at each pixel, from the top left, or `None` for an unreachable pair.
    values: Vec<Option<u64>>,
}

impl Plot {
    /// Draws the picture, and commits `output`.
    pub fn run(&self, table: &Table, output: Output) -> Result<()> {
        let png =
            draw::png(&table.while_unchanged(|| self.heat_map(table))?).map_err(io::Error::other);
        let png = png.map_err(Error::io("draw", output.path()))?;
        output.commit_bytes(&png)
    }

    fn heat_map(&self, table: &Table) -> Result<HeatMap> {
        Field::require(&[self.field], table)?;
        if !matches!(self.field, Field::Distance | Field::Ways) {
            return Err(Error::invalid(
                "a plot shows the distance or the ways, and not routes or second costs",
            ));
        }
        let window = table.window()?;
        let (sources, targets) =
            (Axis::new(table, &window.sources), Axis::new(table, &window.targets));
        let is_log = match self.axes {
            Axes::Auto => sources.is_wide() && targets.is_wide(),
            axes => axes == Axes::Log,
        };
        let [rows, columns] = [&sources, &targets].map(|axis| axis.pixels(is_log));

        let value = |pixel: u32| {
            let n = rows[(MAP - 1 - pixel / MAP) as usize];
            let k = columns[(pixel % MAP) as usize];
            match self.field {
                Field::Ways => table.get(n, k).map(|answer| answer.distance().and(answer.ways())),
                _ => table.distance(n, k),
            }
        };
        let values: Vec<Option<u64>> =
            (0..MAP * MAP).into_par_iter().map(value).collect::<Result<_>>()?;
        let shown = || values.iter().flatten().copied();
        let (low, high) = (shown().min().unwrap_or(0), shown().max().unwrap_or(0));
        // Long walks dwarf everything else, so wide ranges of values get a logarithmic scale.
        // A graph has no such walks, and its least distance says nothing of the usual ones.
        let is_linear = table.is_graph() && self.field == Field::Distance;
        let colours = Scale::new(low, high, !is_linear && high / 16 > low);
        let subject = if self.field == Field::Ways { "Fastest ways" } else { "Distance" };
        let title = match table.is_graph() {
            true => format!("{subject} from N to K, in a graph of {} nodes", table.nodes()),
            false => format!("{subject} from N to K, for {}", table.rules()),
        };
        let decimals = if self.field == Field::Ways { 0 } else { table.decimals() };
        let (sources, targets) = (sources.ticks(is_log)?, targets.ticks(is_log)?);
        Ok(HeatMap { title, field: self.field, sources, targets, colours, decimals, values })
    }
}
