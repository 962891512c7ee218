//! Keeps (N, K) and (K, N) out of different parts of a split, on a directed graph.
//!
//! They are two pairs there, and a sample may hold both. But one mostly gives the other's answer
//! away. A split by pair deals both to one part. A split by source or by target cannot, so there
//! only one of them is drawn.

use foldhash::{HashMap, HashSet};

use super::Pair;
use super::split::Dealer;
use crate::error::{Error, Result};
use crate::table::Table;

/// Whether (N, K) and (K, N) are two pairs that must still not be in different files.
pub(super) fn are_linked(table: &Table) -> bool {
    table.is_graph() && !table.is_symmetric()
}

/// Deals each pair to the part that has its reverse, or else to the one that is furthest behind.
///
/// Each of the `strata` is shared out as evenly as that allows. So the pairs that leave no choice
/// go first, and single pairs last.
pub(super) fn deal_together<'a>(strata: impl Iterator<Item = &'a [Pair]>, dealer: &mut Dealer) {
    // The part for each pair whose reverse was dealt in an earlier stratum.
    let mut promised: HashMap<Pair, usize> = HashMap::default();
    for stratum in strata {
        let mut free = Vec::new();
        for &pair in stratum {
            match promised.remove(&pair) {
                Some(part) => dealer.give(part, &[pair]),
                None => free.push(pair),
            }
        }
        let in_stratum: HashSet<Pair> = free.iter().copied().collect();
        let has_reverse = |(n, k): Pair| n != k && in_stratum.contains(&(k, n));
        for &(n, k) in free.iter().filter(|&&(n, k)| n < k && has_reverse((n, k))) {
            dealer.deal(&[(n, k), (k, n)]);
        }
        for &(n, k) in free.iter().filter(|&&pair| !has_reverse(pair)) {
            promised.insert((k, n), dealer.deal(&[(n, k)]));
        }
    }
}

/// Replaces each of the `drawn` pairs that follows its reverse.
///
/// `redraw` gets the pairs that have just been kept, and those to replace. It never again draws a
/// kept pair or its reverse, and gives too few pairs only when it has no more.
pub(super) fn replace_reverses(
    mut drawn: Vec<Pair>,
    mut redraw: impl FnMut(&[Pair], &[Pair]) -> Result<Vec<Pair>>,
) -> Result<Vec<Pair>> {
    let wanted = drawn.len() as u64;
    let mut kept: Vec<Pair> = Vec::new();
    let mut seen: HashSet<Pair> = HashSet::default();
    while !drawn.is_empty() {
        let (fresh, reverses): (Vec<Pair>, Vec<Pair>) =
            drawn.into_iter().partition(|&(n, k)| seen.insert((n.min(k), n.max(k))));
        drawn = if reverses.is_empty() { Vec::new() } else { redraw(&fresh, &reverses)? };
        kept.extend(fresh);
    }
    let found = kept.len() as u64;
    if found < wanted {
        let which = "can be split by node, which takes a pair or its reverse but not both";
        return Err(Error::TooFewPairs { wanted, found, which: which.to_owned() });
    }
    Ok(kept)
}
