//! A move in the form that is fastest for a search to follow.

use super::Move;

/// A move, or the reverse of one, compiled to a multiplication, an addition and a rotation.
///
/// Write the divisor as `odd * 2^shift`. Multiplying by the inverse of `odd` modulo 2^64 and
/// rotating right by `shift` divides exactly (Granlund and Montgomery, 1994). The same steps send
/// every number that is negative or not a multiple far above any ceiling. So all kinds of move
/// share one formula, with no division.
#[derive(Clone, Copy, Debug)]
pub struct Arc {
    factor: u64,
    offset: u64,
    shift: u32,
    cost: u32,
}

impl Arc {
    pub(crate) fn new(Move { factor, offset, divisor, cost }: Move) -> Self {
        let shift = divisor.trailing_zeros();
        let odd = u64::from(divisor >> shift);
        // Newton's method finds the inverse of `odd` modulo 2^64. An odd number is its own inverse
        // in the lowest three bits, and each step doubles the correct bits.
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

    /// Where the move leads from `position`, without the checks of [`Arc::follow`]. An illegal move
    /// lands above every ceiling, so a slice's bounds check rejects it.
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

    /// Whether the move never leads downward.
    pub(crate) fn rises(self) -> bool {
        // A move that divides has a shift, or a huge factor: the inverse of its divisor. A negative
        // offset is huge too.
        self.shift == 0 && self.factor.max(self.offset) <= u32::MAX.into()
    }
}
