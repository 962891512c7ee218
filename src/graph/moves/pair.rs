//! What the moves alone tell about one pair, whose positions may be far above any table's.

use std::ops::RangeInclusive;

use foldhash::HashSet;

use super::{Move, Moves, ceiling};
use crate::error::{Error, Result};

/// The most remainders that are followed to show that a pair is unreachable.
const REMAINDER_LIMIT: usize = 1 << 12;

impl Move {
    /// [`Move::landing`] within 64 bits.
    #[inline]
    pub fn follow(self, position: u64) -> Option<u64> {
        self.landing(position.into())?.try_into().ok()
    }
}

impl Moves {
    /// Positions that hold every fastest route from `n` to `k`. `None` says that there is no route.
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

    /// Steps keep the remainder by their common divisor. Where no other moves lead from N's to K's,
    /// this saves a search of all that N reaches.
    fn remainders_allow(&self, n: u64, k: u64) -> bool {
        let (steps, mut scalings): (Vec<Move>, Vec<Move>) =
            self.0.iter().partition(|it| it.is_step());
        let modulus = steps.iter().map(|step| step.offset.unsigned_abs().into()).fold(0, gcd);
        let (mut start, mut end) = (n, k);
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
