//! `hideseek plot`

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use hideseek::{Axes, Error, Field, Output, Plot, Setting};

use crate::common::signals::cancel_on_signals;
use crate::common::{TableOption, choice, note, spelled};
use crate::sets::PairOptions;
use crate::values::picture_path;

const EXAMPLES: &str = "\
Examples:
  # The whole table
  hideseek plot -o distance.png

  # The number of fastest routes, in one corner
  hideseek plot --field ways --sources 0..250 --targets 0..1000 -o ways.png";

/// Draw the distances of all pairs as a heat map
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// What the colour shows: the distance, or the number of fastest routes
    #[arg(long, default_value = "distance")]
    #[arg(value_parser = PossibleValuesParser::new(["distance", "ways"])
        .map(|name| if name == "ways" { Field::Ways } else { Field::Distance }))]
    field: Field,

    /// The scale of the axes; auto takes log where both span a wide range
    #[arg(long, value_parser = choice::<Axes>(), default_value = "auto")]
    axes: Axes,

    /// The picture to write
    #[arg(short, long, value_name = "FILE.png", value_parser = picture_path("png"))]
    output: PathBuf,

    #[command(flatten, next_help_heading = "Which pairs")]
    pairs: PairOptions,
}

impl Args {
    pub fn run(self, table: &TableOption) -> anyhow::Result<()> {
        let table = self.pairs.select(table, &[&self.output])?;
        cancel_on_signals();
        let plot = Plot { field: self.field, axes: self.axes };
        plot.run(&table, Output::create(&self.output)?).map_err(with_one_field)?;
        note(format_args!("Wrote {}", self.output.display()));
        Ok(())
    }
}

/// Other commands take `--fields`, which the library's advice names. A plot takes one `--field`.
fn with_one_field(error: Error) -> anyhow::Error {
    let Error::TooManyWays { .. } = error else { return error.into() };
    anyhow::Error::msg(error.worded(|setting| match setting {
        Setting::To("fields", field) => format!("--field {field}"),
        other => spelled(other),
    }))
}
