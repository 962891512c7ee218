//! Makes the arrays of second costs, from the roots of the tree down.

use std::sync::Arc;

use rayon::prelude::*;

use super::shortcuts::ShortcutCosts;
use super::{Costs, NO_ROUTE, SECOND_COST_ARRAYS, chain};
use crate::error::Result;
use crate::labels::reader::{LABELS, LabelReader, PORTAL_WORDS, PORTALS};
use crate::labels::shortcuts::Shortcuts;
use crate::labels::{Labeller, admit_memory};
use crate::support::huge::HugePageArray;

/// How many numbers one parallel task narrows.
const CHUNK: usize = 1 << 16;

/// The second costs for the finished `labels`, which were made of `shortcuts`.
pub(in crate::labels) fn arrays(
    labeller: Labeller,
    shortcuts: &Shortcuts,
    labels: &LabelReader,
) -> Result<[Arc<HugePageArray<u8>>; SECOND_COST_ARRAYS]> {
    let costs = &ShortcutCosts::new(labeller, shortcuts)?;
    let mut arrays = std::array::from_fn(|_| Arc::new(HugePageArray::zeroed(0)));
    for direction in 0..2 - usize::from(labeller.graph.is_undirected()) {
        let filler = Filler { labeller, costs, labels, direction };
        let lens = [PORTALS, LABELS].map(|array| labels.word_count(array, direction));
        // The wide numbers and their narrow copy exist at the same time.
        admit_memory(((lens[0] + lens[1]) * (size_of::<u64>() + size_of::<u32>())) as u64)?;
        let [mut of_portals, mut of_labels] = lens.map(HugePageArray::<u64>::zeroed);
        let filled = rayon::join(
            || filler.fill_portals(&mut of_portals),
            || filler.fill_labels(shortcuts, &mut of_labels, Vec::new()),
        );
        filled.0.and(filled.1)?;
        arrays[2 * direction] = Arc::new(narrowed(of_portals));
        arrays[2 * direction + 1] = Arc::new(narrowed(of_labels));
    }
    Ok(arrays)
}

/// The bytes of the numbers, with 32 bits for each if all fit.
fn narrowed(wide: HugePageArray<u64>) -> HugePageArray<u8> {
    let mut narrow = HugePageArray::<u32>::zeroed(wide.len());
    let fits = narrow.par_chunks_mut(CHUNK).zip(wide.par_chunks(CHUNK)).all(|(narrow, wide)| {
        narrow.iter_mut().zip(wide).for_each(|(narrow, &wide)| *narrow = wide as u32);
        wide.iter().fold(0, |bits, wide| bits | wide) <= u32::MAX.into()
    });
    if fits { narrow.into_bytes() } else { wide.into_bytes() }
}

/// Fills the arrays of one direction. A word without a route keeps a second cost of 0.
struct Filler<'a> {
    labeller: Labeller<'a>,
    costs: &'a ShortcutCosts,
    labels: &'a LabelReader<'a>,
    direction: usize,
}

impl Filler<'_> {
    /// Sets `entries` to the second costs of the labels that `shortcuts` covers. `above` has those
    /// of the labels above them, by depth.
    fn fill_labels<'a>(
        &self,
        shortcuts: &Shortcuts,
        mut entries: &'a mut [u64],
        mut above: Vec<&'a [u64]>,
    ) -> Result<()> {
        let Self { labeller, costs, labels, direction } = *self;
        let depth = |position: u32| usize::from(labeller.tree.depths[position as usize]);
        let words = |position| labels.words(LABELS, direction, costs.label(position));
        let mut distances = Vec::new();
        for position in shortcuts.positions.clone().filter(|&it| !costs.label(it).is_empty()) {
            let own = entries.split_off_mut(..costs.label(position).len()).unwrap_or_default();
            let own_words = words(position)?;
            above.truncate(depth(position));
            distances.clear();
            distances.extend((0..above.len()).map(|hub| labels.distance(own_words.get(hub))));
            for (held, &distance) in own.iter_mut().zip(&distances) {
                *held = if distance < u64::MAX { u64::MAX } else { 0 };
            }
            for shortcut in costs.of(position) {
                let (ancestor, step) =
                    (costs.ancestors[shortcut], costs.costs(direction, shortcut));
                // A shortcut that loses for its own ancestor loses for every hub above that too.
                if step.0 != distances[depth(ancestor)] || step.0 == u64::MAX {
                    continue;
                }
                let (onward_words, onward) = (words(ancestor)?, above[depth(ancestor)]);
                let hubs = own[..=depth(ancestor)].iter_mut().zip(&distances).zip(onward);
                for (hub, ((held, &distance), &second_cost)) in hubs.enumerate() {
                    let offer = chain(step, (labels.distance(onward_words.get(hub)), second_cost));
                    *held = (*held).min(if offer.0 == distance { offer.1 } else { u64::MAX });
                }
            }
            above.push(own);
        }
        labeller.progress.step(0)?;
        let halves = shortcuts
            .halves
            .iter()
            .map(|half| (half, entries.split_off_mut(..half.label_entries).unwrap_or_default()));
        let fill = |(half, entries)| self.fill_labels(half, entries, above.clone());
        Vec::from_iter(halves).into_par_iter().try_for_each(fill)
    }

    /// Sets the second costs of the portals and the tails. Those of a labelled node are 0, since it
    /// is its own portal.
    fn fill_portals(&self, entries: &mut [u64]) -> Result<()> {
        let Self { labeller: Labeller { tree, .. }, costs, labels, direction } = *self;
        let stored = |route: Costs| if route.0 < u64::MAX { route.1 } else { 0 };
        // For each node from the root of the current small subtree down: its best routes to the
        // subtree's possible portals, followed by those to its hubs within the subtree.
        let mut routes_by_level: Vec<Vec<Costs>> = Vec::new();
        let mut portal_depths: Vec<usize> = Vec::new();
        let depth = |position: u32| usize::from(tree.depths[position as usize]);
        for position in (0..tree.len() as u32).filter(|&it| costs.label(it).is_empty()) {
            let record = labels.record(tree.nodes[position as usize], direction)?;
            let (root_depth, level) = (record.labelled_hubs(), usize::from(record.tail) - 1);
            if level == 0 {
                portal_depths.clear();
                portal_depths.extend(costs.of(position).map(|it| depth(costs.ancestors[it])));
            }
            let place = |depth: usize| portal_depths.partition_point(|&it| it < depth);
            routes_by_level.resize(routes_by_level.len().max(level + 1), Vec::new());
            let (higher, own) = routes_by_level.split_at_mut(level);
            let own = &mut own[0];
            own.clear();
            own.resize(portal_depths.len() + level, NO_ROUTE);
            own.push((0, 0));
            for shortcut in costs.of(position) {
                let (other, step) =
                    (depth(costs.ancestors[shortcut]), costs.costs(direction, shortcut));
                if let Some(local) = other.checked_sub(root_depth) {
                    let onward = own.iter_mut().zip(&higher[local]);
                    onward.for_each(|(held, &onward)| *held = chain(step, onward).min(*held));
                } else {
                    own[place(other)] = step.min(own[place(other)]);
                }
            }
            for portal in labels.portals(record, direction)? {
                entries[portal.index] = stored(own[place(portal.hubs - 1)]);
            }
            let tail_start = record.start as usize + PORTAL_WORDS * usize::from(record.portals);
            let tail = entries[tail_start..][..level].iter_mut().zip(&own[portal_depths.len()..]);
            tail.for_each(|(entry, &route)| *entry = stored(route));
        }
        Ok(())
    }
}
