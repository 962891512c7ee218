//! Answers pairs from the arrays, which may lie in a file.

use std::cell::RefCell;

use fearless_simd::Level;
use prefetch_index::prefetch_index;

use super::ARRAYS;
use super::label::{FAR, Group, Label, Marks, NO_ROUTE, joined};
use super::order::MOST_PORTALS;
use super::pack::KEEPS_LABEL;
use crate::error::Result;
use crate::support::pages::{Array, Items};
use crate::support::simd::dispatch;

/// How many pairs are taken through each step together, so that their waits for memory overlap.
const CHUNK: usize = 16;
const WORDS_PER_CACHE_LINE: usize = 32;

thread_local! {
    static MARKS: RefCell<Marks> = RefCell::new(Marks::new());
}

pub(crate) struct LandmarkReader<'a> {
    /// For the sources, and for the targets.
    sides: [Side<'a>; 2],
}

/// The records of one direction.
struct Side<'a> {
    starts: Items<'a, u64>,
    words: Items<'a, u16>,
    array: Array<'a>,
    dense_hubs: usize,
}

/// Some nodes in a record, each as two words.
type NodeList<'a> = &'a [[u16; 2]];

/// What the records say of one end of a pair.
#[derive(Clone, Copy, Default)]
struct End<'a> {
    node: u32,
    /// Whether its labels are those of its portals, which are one step away.
    borrows: bool,
    labels: [Label<'a>; MOST_PORTALS],
    label_count: usize,
    /// The neighbours that a borrower lists beside its portals, in rising order.
    neighbours: NodeList<'a>,
}

impl<'a> LandmarkReader<'a> {
    /// The last two `arrays` are empty for an undirected graph.
    pub fn new(arrays: [Array<'a>; ARRAYS], dense_hubs: u32) -> Self {
        let side = |first: usize| {
            let (array, dense_hubs) = (arrays[first + 1], dense_hubs as usize);
            Side { starts: arrays[first].items(), words: array.items(), array, dense_hubs }
        };
        Self { sides: [side(0), side(if arrays[2].len() == 0 { 0 } else { 2 })] }
    }

    /// Gives `answer` the index of each of `pairs`, and the number of arcs on its fastest routes if
    /// it has any.
    pub fn look_up(
        &self,
        pairs: &[(u32, u32)],
        answer: &mut dyn FnMut(usize, Option<u32>),
    ) -> Result<()> {
        let ([sources, targets], level) = (&self.sides, Level::new());
        let ends = |(n, k): (u32, u32)| -> Result<_> { Ok([sources.end(n)?, targets.end(k)?]) };
        MARKS.with_borrow_mut(|marks| {
            marks.reserve(sources.starts.unchecked.len());
            for (first, pairs) in (0..).step_by(CHUNK).zip(pairs.chunks(CHUNK)) {
                for prefetch in
                    [Side::prefetch_record, Side::prefetch_portals, Side::prefetch_labels]
                {
                    for &(n, k) in pairs {
                        prefetch(sources, n);
                        prefetch(targets, k);
                    }
                }
                // The labels of the next pair load while this pair is worked out.
                let mut next = ends(pairs[0])?;
                for index in 0..pairs.len() {
                    let [source, target] = next;
                    if let Some(&pair) = pairs.get(index + 1) {
                        next = ends(pair)?;
                    }
                    let steps = steps_between(&source, &target, marks, level);
                    answer(first + index, (steps != NO_ROUTE).then_some(steps));
                }
            }
            Ok(())
        })
    }
}

impl<'a> Side<'a> {
    /// Where the record of `node` starts, if its page is undamaged. It is only for prefetching.
    fn likely_start(&self, node: u32) -> usize {
        self.starts.unchecked.get(node as usize).map_or(0, |&start| start as usize)
    }

    fn prefetch_record(&self, node: u32) {
        prefetch_index(self.words.unchecked, self.likely_start(node));
    }

    fn likely_portals(&self, node: u32) -> impl Iterator<Item = u32> {
        let record = self.words.unchecked.get(self.likely_start(node)..).unwrap_or_default();
        split_portals(record).unwrap_or_default().0.iter().map(|&portal| joined(portal))
    }

    fn prefetch_portals(&self, node: u32) {
        for portal in self.likely_portals(node) {
            prefetch_index(self.starts.unchecked, portal as usize);
        }
    }

    fn prefetch_labels(&self, node: u32) {
        self.likely_portals(node).for_each(|portal| self.prefetch_record(portal));
    }

    fn record(&self, node: u32) -> Result<&'a [u16]> {
        let bounds = self.starts.slice(node as usize..node as usize + 2)?;
        // Bounds past the end must fail, and not wrap in a narrower `usize`.
        let [start, end] = [0, 1].map(|at| usize::try_from(bounds[at]).unwrap_or(usize::MAX));
        self.words.slice(start..end)
    }

    /// The label in a hub's `record`, which starts to load.
    fn label(&self, record: &'a [u16]) -> Result<Label<'a>> {
        let [KEEPS_LABEL, words @ ..] = record else {
            return Err(self.array.damaged("has a record that makes no sense"));
        };
        (0..words.len()).step_by(WORDS_PER_CACHE_LINE).for_each(|at| prefetch_index(words, at));
        Ok(Label::new(words, self.dense_hubs))
    }

    fn end(&self, node: u32) -> Result<End<'a>> {
        let (record, mut end) = (self.record(node)?, End { node, ..End::default() });
        let Some((portals, neighbours)) = split_portals(record) else {
            end.labels[0] = self.label(record)?;
            return Ok(End { label_count: 1, ..end });
        };
        for (label, &portal) in end.labels.iter_mut().zip(portals) {
            *label = self.label(self.record(joined(portal))?)?;
        }
        Ok(End { borrows: true, label_count: portals.len(), neighbours, ..end })
    }
}

/// The portals and the other neighbours in a borrower's `record`. A hub's record gives `None`.
fn split_portals(record: &[u16]) -> Option<(NodeList<'_>, NodeList<'_>)> {
    let (&count, nodes) = record.split_first()?;
    let count = Some(usize::from(count)).filter(|&count| count <= MOST_PORTALS)?;
    nodes.as_chunks().0.split_at_checked(count)
}

impl<'a> End<'a> {
    fn labels(&self) -> &[Label<'a>] {
        &self.labels[..self.label_count]
    }

    fn lists(&self, node: u32) -> bool {
        self.neighbours.binary_search_by_key(&node, |&listed| joined(listed)).is_ok()
    }

    /// Visits each group of its labels whose distance is below `limit`.
    #[inline(always)]
    fn for_groups_below(&self, limit: u32, mut visit: impl FnMut(Group)) {
        for label in self.labels() {
            label.groups().take_while(|group| group.distance < limit).for_each(&mut visit);
        }
    }
}

/// The number of arcs on the fastest routes from `source` to `target`, or [`NO_ROUTE`].
fn steps_between(source: &End, target: &End, marks: &mut Marks, level: Level) -> u32 {
    if source.node == target.node {
        return 0;
    } else if source.lists(target.node) || target.lists(source.node) {
        return 1;
    }
    // The dense parts mostly give the answer, and the groups that cannot beat it are passed over.
    let mut least = dispatch!(level, _ => {
        let mut least = NO_ROUTE;
        for one in source.labels() {
            for &other in target.labels() {
                least = least.min(one.meet_dense(other));
            }
        }
        least
    });
    // The hub of a shorter route lies in the half near one end or in the half near the other. Few
    // hubs are that near, so only those are marked.
    let half = if least == NO_ROUTE { least } else { least / 2 };
    least = meet_groups([source, target], half, 0, least, marks);
    least = meet_groups([target, source], least.saturating_sub(half), half, least, marks);
    if least > FAR {
        let far = |one: &Label| target.labels().iter().map(|&other| one.meet_far(other)).min();
        least = source.labels().iter().filter_map(far).fold(least, u32::min);
    }
    least.saturating_add(u32::from(source.borrows) + u32::from(target.borrows))
}

/// The least of `bound` and the routes through hubs in the groups of both ends. It takes only the
/// hubs at a distance below `marked_below` in the one end's labels, and of at least `met_from` in the
/// other's.
fn meet_groups(
    [one, other]: [&End; 2],
    marked_below: u32,
    met_from: u32,
    bound: u32,
    marks: &mut Marks,
) -> u32 {
    let mut nearest = NO_ROUTE;
    marks.clear();
    one.for_groups_below(marked_below, |group| {
        marks.mark(group);
        nearest = nearest.min(group.distance);
    });
    let mut least = bound;
    other.for_groups_below(bound.saturating_sub(nearest), |group| {
        if group.distance >= met_from {
            least = least.min(marks.meet(group));
        }
    });
    least
}
