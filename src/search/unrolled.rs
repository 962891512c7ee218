//! [`Arcs`], the one interface through which a search's inner loop sees both moves and edges.
//!
//! The compiler makes a copy of the loop for each implementation: for edges, for any moves, and for
//! the common sets of two or three moves, which are unrolled.

use crate::graph::{Adjacency, Arc, Graph};

/// The arcs that leave every position.
pub(super) trait Arcs: Copy {
    /// Calls `visit` with the index, the cost and the landing of each arc from `position`.
    ///
    /// An illegal move lands beyond every ceiling, so the caller's bounds check rejects it.
    fn for_each(&self, position: u32, visit: impl FnMut(usize, u64, usize));
}

impl Arcs for &[Arc] {
    #[inline(always)]
    fn for_each(&self, position: u32, mut visit: impl FnMut(usize, u64, usize)) {
        for (index, arc) in self.iter().enumerate() {
            visit(index, arc.cost(), as_index(arc.landing(position)));
        }
    }
}

impl Arcs for &Adjacency {
    #[inline(always)]
    fn for_each(&self, node: u32, mut visit: impl FnMut(usize, u64, usize)) {
        let heads = self.heads_of(node).iter().map(|&head| head as usize).enumerate();
        match self.costs[..] {
            [cost] => heads.for_each(|(index, next)| visit(index, cost, next)),
            _ => {
                let costs = &self.costs[self.starts[node as usize] as usize..];
                for ((index, next), &cost) in heads.zip(costs) {
                    visit(index, cost, next);
                }
            }
        }
    }
}

/// Two or three moves, of which the first `STEPS` only add or subtract.
///
/// Each move gets its own code, and so its own branches. The processor predicts those far better
/// than the shared branches of a loop.
#[derive(Clone, Copy)]
pub(super) struct Unrolled<const LEN: usize, const STEPS: usize>(pub [Arc; LEN]);

impl<const LEN: usize, const STEPS: usize> Unrolled<LEN, STEPS> {
    #[inline(always)]
    fn visit(&self, index: usize, position: u32, visit: &mut impl FnMut(usize, u64, usize)) {
        if let Some(arc) = self.0.get(index) {
            let landing =
                if index < STEPS { arc.step_landing(position) } else { arc.landing(position) };
            visit(index, arc.cost(), as_index(landing));
        }
    }
}

impl<const LEN: usize, const STEPS: usize> Arcs for Unrolled<LEN, STEPS> {
    #[inline(always)]
    fn for_each(&self, position: u32, mut visit: impl FnMut(usize, u64, usize)) {
        const { assert!(LEN <= 3) };
        self.visit(0, position, &mut visit);
        self.visit(1, position, &mut visit);
        self.visit(2, position, &mut visit);
    }
}

#[inline(always)]
fn as_index(landing: u64) -> usize {
    usize::try_from(landing).unwrap_or(usize::MAX)
}

/// A graph's moves with the steps first, which is the order that [`with_unrolled`] expects.
pub(super) fn steps_first(graph: &Graph) -> Vec<Arc> {
    let mut arcs = graph.arcs().to_vec();
    arcs.sort_by_key(|arc| !arc.is_step());
    arcs
}

/// Evaluates `$body` with `$name` bound to the fastest [`Arcs`] for the slice `$arcs`.
macro_rules! with_unrolled {
    ($arcs:expr, $name:ident => $body:expr) => {
        match *$arcs {
            [a, b] if a.is_step() => with_unrolled!(@ Unrolled::<2, 1>([a, b]), $name => $body),
            [a, b, c] if b.is_step() => with_unrolled!(@ Unrolled::<3, 2>([a, b, c]), $name => $body),
            [a, b, c] if a.is_step() => with_unrolled!(@ Unrolled::<3, 1>([a, b, c]), $name => $body),
            ref arcs => with_unrolled!(@ arcs, $name => $body),
        }
    };
    (@ $arcs:expr, $name:ident => $body:expr) => {{
        let $name = $arcs;
        $body
    }};
}
pub(super) use with_unrolled;
