//! Estimates the size of a file of answers, from a pass over all its queries.

use super::queries::{Queries, Reading};
use crate::answers::encode::Encoder;
use crate::error::Limit;
use crate::error::{Remedy, Result, Setting};
use crate::formats::{Field, Kept};
use crate::rows::{Chunks, Dialect};
use crate::support::progress::Progress;
use crate::table::Table;

/// The most queries in the sample. A full sample drops every second query, and goes on.
const SAMPLE_LEN: usize = 1 << 12;

/// Refuses the answers to `chunks` if they would pass `limit`. Faults of the input are left for
/// the pass that answers it.
pub(super) fn admit(
    table: &Table,
    encoder: &Encoder,
    kept: Option<&Kept>,
    (dialect, chunks): (&Dialect, Chunks),
    limit: Limit,
    progress: &dyn Progress,
) -> Result<()> {
    let (mut rows, mut weight, mut kept_bytes) = (0u64, 0.0, 0);
    // Every `step`-th query, so that the order of the input does not matter.
    let (mut sample, mut step) = (Vec::new(), 1);
    for chunk in chunks.map_while(Result::ok) {
        for (batch, _) in
            Queries::read(table, Reading { kept, ..Reading::default() }, dialect, &chunk)?.stretches
        {
            let cells = encoder.cells(&batch.pairs)?;
            weight += cells.into_iter().map(|cell| encoder.weight(cell)).sum::<u64>() as f64;
            kept_bytes += batch.kept.text.items.len() as u64;
            for pair in batch.pairs {
                if sample.len() == SAMPLE_LEN {
                    (sample, step) = (sample.into_iter().step_by(2).collect(), 2 * step);
                }
                sample.extend((rows & (step - 1) == 0).then_some(pair));
                rows += 1;
            }
        }
        progress.step(0)?;
    }
    let kept_bytes = kept.and_then(Kept::stored_bytes).unwrap_or(kept_bytes);
    let need = encoder.estimate_by_weight(&sample, weight)?.saturating_add(kept_bytes);
    limit.admit("the answers", need, |room| {
        let fitting = format!("about {} of the {rows} queries would fit", room.fitting(rows, 1.0));
        match encoder.has_routes() {
            true => Remedy::new(
                fitting + ", and {} writes no routes",
                [Setting::to("fields", Field::Distance)],
            ),
            false => Remedy::new(fitting, []),
        }
    })
}
