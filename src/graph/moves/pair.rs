//! What the moves alone tell about one pair, without a search. The pair's positions may be far
//! above those of any table.

use std::ops::RangeInclusive;

use foldhash::HashSet;

use super::{Move, Moves, ceiling};
use crate::error::{Error, Result};

/// The most remainders that are explored in the attempt to prove a pair unreachable.
const REMAINDER_LIMIT: usize = 1 << 12;

impl Move {
    /// Like [`Move::landing`], but `None` also if the landing does not fit in 64 bits.
    #[inline]
    pub fn follow(self, position: u64) -> Option<u64> {
        self.landing(position.into())?.try_into().ok()
    }
}

impl Moves {
    /// A range of positions that holds every fastest route from `n` to `k`. `None` means that there
    /// is no route.
    pub(crate) fn span(
        &self,
        n: u64,
        k: u64,
        ceiling: Option<u64>,
    ) -> Result<Option<RangeInclusive<u64>>> {
        let rises = self.0.iter().any(|one| one.factor > 1 || one.offset > 0);
        let falls = self.0.iter().any(|one| one.divisor > 1 || one.offset < 0);
        let span = match (rises, falls) {
            (_, false) => n..=k,
            (false, _) => k..=n,
            _ => {
                let proven = ceiling::proven(&self.0, n.max(k)).and_then(|proven| {
                    let why = "their numbers are so large that a fastest route might pass 2^64";
                    u64::try_from(proven).map_err(|_| why)
                });
                0..=match (proven, ceiling) {
                    (proven, Some(ceiling)) => proven.unwrap_or(ceiling).min(ceiling),
                    (proven, None) => proven.map_err(|reason| Error::CeilingNeeded { reason })?,
                }
            }
        };
        Ok((!span.is_empty() && self.remainders_allow(n, k)).then_some(span))
    }

    /// Returns `false` if remainders prove that no route leads from `n` to `k`. That saves a search
    /// of everything that `n` reaches.
    ///
    /// Steps do not change a position's remainder modulo the greatest common divisor of their
    /// sizes. So the other moves must lead from the remainder of `n` to that of `k`. For example,
    /// `x+2,x-2,x*3` never leads from an even position to an odd one.
    fn remainders_allow(&self, n: u64, k: u64) -> bool {
        let (steps, mut scalings): (Vec<Move>, Vec<Move>) =
            self.0.iter().partition(|it| it.is_step());
        let modulus = steps.iter().map(|step| step.offset.unsigned_abs().into()).fold(0, gcd);
        let (mut start, mut end) = (n, k);
        // Divisions are followed backward, as multiplications from `k`.
        if scalings.iter().all(|one| one.divisor > 1) {
            scalings.iter_mut().for_each(|one| *one = one.undone());
            (start, end) = (k, n);
        }
        if modulus == 0 || scalings.iter().any(|one| one.divisor > 1) {
            return true;
        }
        let (mut seen, mut waiting) = (HashSet::default(), vec![start % modulus]);
        while let Some(remainder) = waiting.pop() {
            if remainder == end % modulus || seen.len() > REMAINDER_LIMIT {
                return true;
            } else if seen.insert(remainder) {
                waiting.extend(scalings.iter().map(|one| {
                    let landing = remainder as i64 * i64::from(one.factor) + i64::from(one.offset);
                    landing.rem_euclid(modulus as i64) as u64
                }));
            }
        }
        false
    }
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
