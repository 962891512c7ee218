//! The finite graph that rules define, in the form that searches want.

mod moves;

use moves::free_cycle;
pub use moves::{CEILING_LIMIT, MAX_LIMIT, Moves, Rules};

use crate::{Cell, Error, Result};

/// A move, or the reverse of one, compiled to a multiplication, an addition and a rotation.
///
/// Write the divisor as `odd * 2^shift`. Multiplying by the inverse of `odd` modulo 2^64 and
/// rotating right by `shift` divides exactly, and sends every number that is negative or not a
/// multiple far above any ceiling. So all kinds of move share one formula, with no division.
#[derive(Clone, Copy, Debug)]
pub struct Arc {
    factor: u64,
    offset: u64,
    shift: u32,
    cost: u32,
}

impl Arc {
    fn new(factor: u32, offset: i32, divisor: u32, cost: u32) -> Self {
        let shift = divisor.trailing_zeros();
        let odd = u64::from(divisor >> shift);
        // Each Newton step doubles the correct low bits, and an odd number starts with three.
        let newton = |guess: u64, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess)));
        let inverse = (0..5).fold(odd, newton);
        let factor = u64::from(factor).wrapping_mul(inverse);
        Self { factor, offset: (offset as u64).wrapping_mul(inverse), shift, cost }
    }

    /// Where the move leads from `position`, unless it is illegal there or stays put.
    #[inline]
    pub fn follow(self, position: u32, ceiling: u32) -> Option<u32> {
        let landing = self.landing(position);
        (landing <= u64::from(ceiling) && landing != u64::from(position)).then_some(landing as u32)
    }

    /// Like [`Arc::follow`], for loops that let a slice's bounds check do the rest.
    #[inline]
    pub(crate) fn landing(self, position: u32) -> u64 {
        let scaled = u64::from(position).wrapping_mul(self.factor);
        scaled.wrapping_add(self.offset).rotate_right(self.shift)
    }

    /// [`Arc::landing`] for an arc that [`Arc::is_step`].
    #[inline]
    pub(crate) fn step_landing(self, position: u32) -> u64 {
        u64::from(position).wrapping_add(self.offset)
    }

    /// What the move costs.
    #[inline]
    pub fn cost(self) -> u64 {
        self.cost.into()
    }

    /// Whether the move only adds or subtracts.
    pub(crate) fn is_step(self) -> bool {
        self.factor == 1 && self.shift == 0
    }
}

/// The positions `0..=ceiling` and the arcs between them. Sources and targets lie in `0..=max`.
#[derive(Clone, Debug)]
pub struct Graph {
    arcs: Vec<Arc>,
    reverse_arcs: Vec<Arc>,
    max: u32,
    ceiling: u32,
    counts: bool,
}

impl Graph {
    /// The graph that answers all pairs in `0..=max`, with their ways if `counts` is set.
    pub fn new(rules: &Rules, max: u32, counts: bool) -> Result<Self> {
        let ceiling = rules.search_ceiling(max);
        // No ceiling would mend a cycle, so that is the more useful of the two refusals.
        if let Err(Error::CeilingNeeded { .. }) = ceiling {
            free_cycle::refuse(&rules.moves, max.max(1 << 16))?;
        }
        let ceiling = ceiling?;
        free_cycle::refuse(&rules.moves, ceiling)?;
        Ok(Self::unchecked(&rules.moves, max, ceiling, counts))
    }

    pub(crate) fn unchecked(moves: &Moves, max: u32, ceiling: u32, counts: bool) -> Self {
        let moves = moves.0.iter();
        Self {
            arcs: moves.clone().map(|m| Arc::new(m.factor, m.offset, m.divisor, m.cost)).collect(),
            reverse_arcs: moves.map(|m| Arc::new(m.divisor, -m.offset, m.factor, m.cost)).collect(),
            max,
            ceiling,
            counts,
        }
    }

    /// The graph with every arc turned around: its answer for (K, N) is this one's for (N, K).
    pub(crate) fn reversed(&self) -> Self {
        Self { arcs: self.reverse_arcs.clone(), reverse_arcs: self.arcs.clone(), ..*self }
    }

    /// The same arcs on fewer positions.
    pub(crate) fn shrunk(&self, max: u32, ceiling: u32) -> Self {
        Self { max, ceiling, ..self.clone() }
    }

    /// The arcs that leave every position.
    pub fn arcs(&self) -> &[Arc] {
        &self.arcs
    }

    /// The arcs that lead from every position to its predecessors.
    pub fn reverse_arcs(&self) -> &[Arc] {
        &self.reverse_arcs
    }

    /// The largest source and target.
    pub fn max(&self) -> u32 {
        self.max
    }

    /// The highest position.
    pub fn ceiling(&self) -> u32 {
        self.ceiling
    }

    /// The count at which ways saturate: 1 without counts, else [`Cell::TOO_MANY_WAYS`].
    pub fn ways_cap(&self) -> u64 {
        if self.counts { Cell::TOO_MANY_WAYS } else { 1 }
    }

    pub(crate) fn positions(&self) -> usize {
        self.ceiling as usize + 1
    }

    pub(crate) fn targets(&self) -> usize {
        self.max as usize + 1
    }

    /// The most arcs that one plain search follows.
    pub(crate) fn arcs_per_search(&self) -> usize {
        self.positions() * self.arcs.len()
    }

    /// The cost of every move, where they all cost the same and are not free.
    pub(crate) fn uniform_cost(&self) -> Option<u64> {
        let cost = self.arcs.first()?.cost();
        (cost > 0 && self.arcs.iter().all(|arc| arc.cost() == cost)).then_some(cost)
    }

    /// Whether no arc leads downward.
    pub(crate) fn only_rises(&self) -> bool {
        // One that divides has a shift, or the inverse of its divisor for a factor.
        let rises = |arc: &Arc| arc.shift == 0 && arc.factor.max(arc.offset) <= u32::MAX.into();
        self.arcs.iter().all(rises)
    }

    /// Whether most positions lie above `max`, so that a search gains by stopping early.
    pub(crate) fn is_tall(&self) -> bool {
        self.positions() > 2 * self.targets() + 64
    }
}
