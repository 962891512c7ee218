//! Which layout a build gets. That follows from the graph and its pairs alone, never from the machine.

use std::sync::Arc;

use crate::cells::Cell;
use crate::error::{Error, Result, Setting};
use crate::labels::EliminationTree;
use crate::support::progress::Progress;
use crate::table::build::{LabelCache, LayoutBuild, Request};
use crate::table::layouts::labels::LabelBuild;
use crate::table::layouts::landmarks::LandmarkBuild;
use crate::table::layouts::runs::{RunBuild, Survey};
use crate::table::layouts::search::SearchBuild;
use crate::table::layouts::tiles::{TileBuild, TileOrder, Tiles};
use crate::table::{LayoutChoice, Storage, Ways};

/// Labels are slower to read than tiles. So they must take at most this share of the work of the
/// searches, and save at least `STEPS_WORTH_SAVING` more. A step is about a nanosecond.
const SHARE_OF_WORK: f64 = 0.8;
const STEPS_WORTH_SAVING: f64 = 5e6;
/// Labels that take under one byte for this many pairs are far smaller than usual tiles, and may
/// take a larger share.
const PAIRS_PER_SMALL_LABEL_BYTE: u64 = 24;
const SHARE_OF_WORK_IF_SMALL: f64 = 1.5;
/// The work of reading one pair of a tile off labels, and what each hub adds to that.
const STEPS_PER_READ_PAIR: f64 = 5.0;
const STEPS_PER_READ_HUB: f64 = 0.25;
/// The estimate of the tiles' size reads the pairs of up to this many sources a second time.
const SOURCES_READ_TWICE: f64 = 128.0;
/// Tiles take at least one byte for this many pairs, unless nearly all pairs are unreachable.
const MOST_PAIRS_PER_TILE_BYTE: u64 = 100;
/// Labels take up to about this many times the least that their tree allows, if their words are wide.
const WIDE_LABELS_FACTOR: u64 = 2;
/// Where no ways are stored, tiles of more bytes than this give way to landmarks.
const MOST_TILE_BYTES_WITHOUT_WAYS: u64 = 1 << 30;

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
    match asked {
        LayoutChoice::Auto => {
            let winner = request.workers()?.install(|| labels_or_tiles(request, progress));
            let usual = winner.and_then(|winner| winner.build(request, progress));
            landmarks_in_place_of(&usual, request, progress)?.map_or(usual, Ok)
        }
        LayoutChoice::Tiles => {
            request.workers()?.install(|| tiles(request))?.build(request, progress)
        }
        LayoutChoice::Labels => Ok(Box::new(LabelBuild::of_any_length(request, progress)?)),
        LayoutChoice::Landmarks => Ok(Box::new(LandmarkBuild::new(request, progress)?.admitted()?)),
        LayoutChoice::Search => Ok(Box::new(SearchBuild::new(request)?)),
        LayoutChoice::Runs => {
            let cause =
                "the layout runs is only for all pairs of a number line with regular answers";
            Err(Error::advised(cause, "use {}", [Setting::to("layout", "auto")]))
        }
    }
}

/// Landmarks, if the `usual` build is of tiles that are too large, and landmarks are smaller.
/// The request then no longer stores ways.
fn landmarks_in_place_of(
    usual: &Result<Box<dyn LayoutBuild>>,
    request: &mut Request,
    progress: &dyn Progress,
) -> Result<Option<Box<dyn LayoutBuild>>> {
    let tile_bytes = match usual.as_ref().map(|build| build.estimate()) {
        Ok(estimate) if estimate.storage == Storage::Tiles => estimate.bytes,
        Err(Error::TooLarge { need, limit, .. }) if *limit == request.room => *need,
        _ => return Ok(None),
    };
    let (most_bytes, ways) = match request.contents.ways {
        Ways::Stored => (request.size_limit, Ways::OnRequest),
        ways => (request.size_limit.min(MOST_TILE_BYTES_WITHOUT_WAYS), ways),
    };
    if tile_bytes <= most_bytes || !LandmarkBuild::suits(request) {
        return Ok(None);
    }
    let for_landmarks = request.with_ways(ways)?;
    match LandmarkBuild::new(&for_landmarks, progress) {
        Ok(build) if build.estimate().bytes < tile_bytes => {
            *request = for_landmarks;
            Ok(Some(Box::new(build.admitted()?)))
        }
        Ok(_) => Ok(None),
        // Where both are too large, the refusal is for the smaller.
        Err(Error::TooLarge { need, .. }) if need >= tile_bytes => Ok(None),
        Err(error) => Err(error),
    }
}

/// The layout that was picked, with what was worked out for it on the way.
enum Winner {
    Tiles(TileOrder),
    Labels(Arc<EliminationTree>),
}

impl Winner {
    fn build(self, request: &mut Request, progress: &dyn Progress) -> Result<Box<dyn LayoutBuild>> {
        Ok(match self {
            Self::Tiles(order) => Box::new(TileBuild::new(request, order, progress)?),
            Self::Labels(tree) => Box::new(LabelBuild::new(request, tree)?),
        })
    }
}

/// Tiles, unless their directory alone is too large. Ordering the nodes would then be wasted.
fn tiles(request: &Request) -> Result<Winner> {
    request.require_room(Tiles::of_request(request).directory_len(), true)?;
    TileOrder::new(request).map(Winner::Tiles)
}

/// Labels if they are quicker to make than tiles, or far smaller and hardly slower. The work of
/// both is estimated from counts, and neither is made.
fn labels_or_tiles(request: &mut Request, progress: &dyn Progress) -> Result<Winner> {
    let Request { contents, graph, label_cache, .. } = request;
    let tree = match label_cache.tree_if_worthwhile(contents, graph, progress)? {
        Some(tree) if !contents.has_all_pairs() => {
            return labels_or_tiles_read_off_them(request, tree, progress);
        }
        None => label_cache.tree_if_searches_are_slow(contents, graph, progress)?,
        short => short,
    };
    let Some(tree) = tree else { return tiles(request) };
    let searching = LabelCache::search_steps(contents, graph);
    let most_steps = if tree.stored_bytes(graph) < contents.pairs() / PAIRS_PER_SMALL_LABEL_BYTE {
        SHARE_OF_WORK_IF_SMALL * searching
    } else {
        SHARE_OF_WORK * searching - STEPS_WORTH_SAVING
    };
    if tree.making_steps(graph) <= most_steps { Ok(Winner::Labels(tree)) } else { tiles(request) }
}

/// The choice for chosen pairs whose tiles would be read off the labels of `tree`. Those tiles must
/// be smaller than the labels, and take less work to read than the labels take to make.
/// Bounds decide most cases. Where they do not, it makes the labels, and if need be also estimates
/// the tiles.
fn labels_or_tiles_read_off_them(
    request: &mut Request,
    tree: Arc<EliminationTree>,
    progress: &dyn Progress,
) -> Result<Winner> {
    let Request { contents, graph, .. } = &*request;
    let passes = 1.0 + (SOURCES_READ_TWICE / f64::from(contents.searches())).min(1.0);
    let steps_per_pair = STEPS_PER_READ_PAIR + STEPS_PER_READ_HUB * tree.mean_depth();
    let reading = passes * steps_per_pair * contents.pairs() as f64;
    let least_tile_bytes = contents.pairs() / MOST_PAIRS_PER_TILE_BYTE;
    let most_tile_bytes = contents.pairs().saturating_mul(size_of::<Cell>() as u64);
    let least_label_bytes = tree.stored_bytes(graph);
    if reading > SHARE_OF_WORK * tree.making_steps(graph) + STEPS_WORTH_SAVING
        || least_tile_bytes > WIDE_LABELS_FACTOR * least_label_bytes
    {
        return Ok(Winner::Labels(tree));
    }

    let labels = match request.labels(&tree, progress) {
        // Labels that could not have won are not worth a refusal.
        Err(Error::TooLarge { .. }) if least_label_bytes > most_tile_bytes => {
            return tiles(request);
        }
        labels => labels?,
    };
    let label_bytes = labels.bytes();
    if least_tile_bytes > label_bytes {
        return Ok(Winner::Labels(tree));
    }

    let order = TileOrder::new(request)?;
    let tile_bytes = TileBuild::size_by_labels(request, &order, labels, progress)?;
    Ok(if tile_bytes > label_bytes { Winner::Labels(tree) } else { Winner::Tiles(order) })
}
