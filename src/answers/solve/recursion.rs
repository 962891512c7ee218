//! The answer for the classic moves (`x-1`, `x+1`, `x*2`), by a recursion that halves K. It shares
//! no code with the kernels.
//!
//! A fastest route to K is a straight walk, or its last doubling is followed by at most one step:
//! two steps after a doubling cost more than one step before it. So an even K needs the answer for
//! K / 2, and an odd K those for its two neighbours' halves.

use crate::cells::{Answer, Cell};
use crate::error::{Error, Result};

/// The largest N or K that [`solve`] takes.
pub const SOLVE_LIMIT: u64 = 1_000_000_000_000_000_000;

/// Answers (N, K) for the classic moves without a table, in O(log K) time.
///
/// ```
/// let answer = hideseek::solve(5, 17)?;
/// assert_eq!((answer.distance(), answer.ways()), (Some(4), Some(2)));
/// # Ok::<(), hideseek::Error>(())
/// ```
pub fn solve(n: u64, k: u64) -> Result<Answer> {
    let has_counts = true;
    require_within_limit(n.max(k)).map(|()| cell(n, k).to_answer(has_counts))
}

pub(super) fn require_within_limit(position: u64) -> Result<()> {
    if position > SOLVE_LIMIT {
        return Err(Error::invalid(format!("{position} is above the limit of 10^18")));
    }
    Ok(())
}

pub(super) fn cell(n: u64, k: u64) -> Cell {
    target_and_next(n, k)[0]
}

/// The answers for the targets `k` and `k + 1`. Both need only the answers for `k / 2` and `k / 2 +
/// 1`, so the recursion does not branch.
fn target_and_next(n: u64, k: u64) -> [Cell; 2] {
    let walk = |target: u64| Cell { distance: n.abs_diff(target), ways: 1 };
    if k < n || k == 0 {
        return [walk(k), walk(k + 1)];
    }
    let [half, next_half] = target_and_next(n, k / 2);
    // The odd target is a doubling and one step away from either half.
    let odd = after(best(half, next_half), 2);
    let [this, next] = match k % 2 {
        0 => [after(half, 1), odd],
        _ => [odd, after(next_half, 1)],
    };
    [best(walk(k), this), best(walk(k + 1), next)]
}

/// The routes of `cell`, made longer by `moves` moves.
fn after(cell: Cell, moves: u64) -> Cell {
    Cell { distance: cell.distance + moves, ..cell }
}

/// The shorter of two answers. If they tie, their ways add up.
fn best(a: Cell, b: Cell) -> Cell {
    match a.distance.cmp(&b.distance) {
        std::cmp::Ordering::Less => a,
        std::cmp::Ordering::Greater => b,
        std::cmp::Ordering::Equal => Cell { ways: a.ways + b.ways, ..a },
    }
}
