//! Which layout a build gets. That follows from the graph and its pairs alone, never from the machine.

use std::sync::Arc;

use crate::cells::Cell;
use crate::error::{Error, Result, Setting};
use crate::labels::EliminationTree;
use crate::support::progress::Progress;
use crate::table::LayoutChoice;
use crate::table::build::{LayoutBuild, Request};
use crate::table::layouts::labels::LabelBuild;
use crate::table::layouts::landmarks::LandmarkBuild;
use crate::table::layouts::runs::{RunBuild, Survey};
use crate::table::layouts::search::SearchBuild;
use crate::table::layouts::tiles::{TileBuild, TileOrder, Tiles};

/// Labels are slower to read than tiles, so for all pairs they must be this many times smaller.
const LABELS_GAIN: u64 = 3;
/// Tiles take at least one byte for this many pairs, unless nearly all pairs are unreachable.
const MOST_PAIRS_PER_TILE_BYTE: u64 = 100;
/// Labels take up to about this many times the least that their tree allows, if their words are wide.
const WIDE_LABELS_FACTOR: u64 = 2;

/// Picks the layout for `request`, and has it prepare its build.
pub(super) fn choose(
    request: &mut Request,
    progress: &dyn Progress,
) -> Result<Box<dyn LayoutBuild>> {
    let asked = request.layout;
    if matches!(asked, LayoutChoice::Auto | LayoutChoice::Runs)
        && request.is_whole_line()
        && let Some(survey) = request.workers()?.install(|| Survey::take(&request.graph))?
    {
        return Ok(Box::new(RunBuild::new(request, survey)?));
    }
    let winner = match asked {
        LayoutChoice::Auto => request.workers()?.install(|| smaller_layout(request, progress))?,
        LayoutChoice::Tiles => request.workers()?.install(|| tiles(request))?,
        LayoutChoice::Labels => return Ok(Box::new(LabelBuild::of_any_length(request, progress)?)),
        LayoutChoice::Landmarks => return Ok(Box::new(LandmarkBuild::new(request, progress)?)),
        LayoutChoice::Search => return Ok(Box::new(SearchBuild::new(request)?)),
        LayoutChoice::Runs => {
            let cause = "runs hold only every pair of a number line whose answers compress";
            return Err(Error::advised(cause, "use {}", [Setting::to("layout", "auto")]));
        }
    };
    Ok(match winner {
        Winner::Tiles(order) => Box::new(TileBuild::new(request, order, progress)?),
        Winner::Labels(tree) => Box::new(LabelBuild::new(request, tree)?),
    })
}

/// The layout that was picked, with what was worked out for it on the way.
enum Winner {
    Tiles(TileOrder),
    Labels(Arc<EliminationTree>),
}

/// Tiles, unless their directory alone is too large. Ordering the nodes would then be wasted.
fn tiles(request: &Request) -> Result<Winner> {
    request.require_room(Tiles::of_request(request).directory_len(), true)?;
    TileOrder::new(request).map(Winner::Tiles)
}

/// Labels if they are clearly smaller, and otherwise tiles. Bounds decide most cases. Where they
/// do not, it makes the labels, and if need be also estimates the tiles.
fn smaller_layout(request: &mut Request, progress: &dyn Progress) -> Result<Winner> {
    let Request { contents, graph, label_cache, .. } = request;
    let Some(tree) = label_cache.tree_if_worthwhile(contents, graph, progress)? else {
        return tiles(request);
    };
    let gain = if contents.has_all_pairs() { LABELS_GAIN } else { 1 };
    let least_tile_bytes = contents.pairs() / MOST_PAIRS_PER_TILE_BYTE;
    let most_tile_bytes = contents.pairs().saturating_mul(size_of::<Cell>() as u64);
    let least_label_bytes = tree.stored_bytes(graph);
    if least_tile_bytes > gain * WIDE_LABELS_FACTOR * least_label_bytes {
        return Ok(Winner::Labels(tree));
    }

    let labels = match request.labels(&tree, progress) {
        // Labels that could not have won are not worth a refusal.
        Err(Error::TooLarge { .. }) if least_label_bytes > most_tile_bytes => {
            return tiles(request);
        }
        labels => labels?,
    };
    let bytes_to_beat = gain * labels.bytes();
    if least_tile_bytes > bytes_to_beat {
        return Ok(Winner::Labels(tree));
    }

    let order = TileOrder::new(request)?;
    let tile_bytes = TileBuild::size_by_labels(request, &order, labels, progress)?;
    Ok(if tile_bytes > bytes_to_beat { Winner::Labels(tree) } else { Winner::Tiles(order) })
}
