//! Draws speed-up against threads.

use std::io;

use plotters::prelude::*;

use super::{Measurement, Results};
use crate::plot::chart::{DrawResult, FONT, load_font};

impl Results {
    /// An SVG of each kernel's speed-up over its fewest threads, beside the ideal line.
    pub fn scaling_svg(&self) -> io::Result<String> {
        let mut svg = String::new();
        self.draw_scaling(&mut svg).map_err(io::Error::other)?;
        Ok(svg)
    }

    fn draw_scaling(&self, svg: &mut String) -> DrawResult<()> {
        load_font()?;
        let threads = || self.results.iter().map(|result| result.threads as f64);
        let (fewest, most) =
            (threads().reduce(f64::min).unwrap_or(1.0), threads().fold(2.0, f64::max));
        let canvas = SVGBackend::with_string(svg, (800, 560)).into_drawing_area();
        canvas.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&canvas)
            .caption(format!("Scaling on {}, {}", self.machine.cpu, self.machine.simd), (FONT, 22))
            .margin(20)
            .x_label_area_size(50)
            .y_label_area_size(60)
            .build_cartesian_2d(0.0..most * 1.05, 0.0..most / fewest * 1.1)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .x_labels((most as usize + 1).min(10))
            .x_label_formatter(&|threads| format!("{threads:.0}"))
            .x_desc("threads")
            .y_desc("speed-up")
            .label_style((FONT, 16))
            .draw()?;

        let ideal =
            ("ideal".to_owned(), vec![(0.0, 0.0), (most, most / fewest)], RGBColor(150, 150, 150));
        let kernels = self
            .results
            .chunk_by(|a, b| a.kernel == b.kernel)
            .zip(colorous::TABLEAU10.iter().cycle());
        let kernels = kernels.map(|(results, colour)| {
            let points = results
                .iter()
                .map(|it| (it.threads as f64, it.pairs_per_second / results[0].pairs_per_second));
            let warning = if results.iter().any(Measurement::is_noisy) { " (noisy)" } else { "" };
            (
                results[0].kernel.clone() + warning,
                points.collect(),
                RGBColor(colour.r, colour.g, colour.b),
            )
        });
        for (index, (name, points, colour)) in [ideal].into_iter().chain(kernels).enumerate() {
            let line = LineSeries::new(points, colour.filled().stroke_width(2))
                .point_size(if index == 0 { 0 } else { 4 });
            let key = move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2));
            chart.draw_series(line)?.label(name).legend(key);
        }
        chart
            .configure_series_labels()
            .position(SeriesLabelPosition::UpperLeft)
            .label_font((FONT, 16))
            .background_style(WHITE)
            .draw()?;
        Ok(canvas.present()?)
    }
}
