//! Proves a ceiling: a position that no fastest route between positions in `0..=max` goes above.
//!
//! The proof is for sets of steps (`x+a`, `x-d`) and multiplications (`x*A+B`) in which every
//! downward step has a cost. A set of steps and divisions is such a set walked backwards, and has
//! the same routes. Below, `a` and `d` are the largest steps, `S` is the sum of all downward ones,
//! and `A` and `B` belong to the multiplication in hand. Cut a fastest route at its multiplications
//! into stretches of steps. Any exchange below stays legal if the upward steps of the stretch go
//! first, because the line has no top.
//!
//! 1. **A stretch rises at most `W = max((d-1)a, (a-1)d)` above the higher of its ends.** Among `d`
//!    upward and `a` downward steps some always cancel out, and dropping them would be cheaper. So
//!    a stretch has fewer than `d` upward steps, or fewer than `a` downward ones.
//! 2. **After a multiplication, the downward steps add up to at most `D = (A-1)S`, so the stretch
//!    stays within `D` of its end; or it starts low.** If it held `A` copies of one downward step,
//!    a single copy before the multiplication would be cheaper. That is legal unless it goes below
//!    0, and then the stretch starts at most at `L = Ad + max(B, 0)`.
//! 3. **Every stretch ends at most at `E = max(max, S + the largest -B)`.** The last one does. If
//!    one does and stays within `D` of its end, its multiplication began at most at
//!    `(E + (A-1)S - B) / A <= E`. If it starts low, that began below `d + max(-B, 0) <= E`.
//!
//! So the first stretch stays within `E + W`, one that starts low within `max(E, L) + W`, and any
//! other within `E + D`. The code takes the largest `D` and `L`. For the classic moves the bound is
//! `max + 1`.

use super::Move;

/// The ceiling, or why none is proven.
pub(super) fn proven(moves: &[Move], max: u64) -> Result<u128, &'static str> {
    let multiplies = moves.iter().any(|one| one.factor > 1);
    let divides = moves.iter().any(|one| one.divisor > 1);
    if multiplies && divides {
        return Err("they both multiply and divide");
    }
    let undone: Vec<Move> = moves.iter().map(|one| one.undone()).collect();
    let forwards = (!divides).then(|| bound(moves, max)).flatten();
    let backwards = (!multiplies).then(|| bound(&undone, max)).flatten();
    match forwards.or(backwards) {
        Some(bound) => Ok(bound),
        None if divides => Err("they divide, and step upward for free"),
        None => Err("they can rise, and step downward for free"),
    }
}

/// The bound of the proof above, for steps and multiplications. There is none if a downward step is
/// free.
fn bound(moves: &[Move], max: u64) -> Option<u128> {
    // The names stand for the proof's letters: `up` is a, `down` is d, `down_sum` is S, `wander` is
    // W, `end` is E, `descent` is D and `low_start` is L.
    let steps = || moves.iter().filter(|one| one.is_step());
    let scalings = || moves.iter().filter(|one| !one.is_step());
    if steps().any(|step| step.offset < 0 && step.cost == 0) {
        return None;
    }
    let rise = |one: &Move| u128::from(one.offset.max(0).unsigned_abs());
    let fall = |one: &Move| u128::from(one.offset.min(0).unsigned_abs());
    let up = steps().map(rise).max().unwrap_or(0);
    let down = steps().map(fall).max().unwrap_or(0);
    let down_sum: u128 = steps().map(fall).sum();
    let wander = (down.saturating_sub(1) * up).max(up.saturating_sub(1) * down);

    let Some(factor) = scalings().map(|one| u128::from(one.factor)).max() else {
        return Some(u128::from(max) + wander);
    };
    let end = u128::from(max).max(down_sum + scalings().map(fall).max().unwrap_or(0));
    let descent = (factor - 1) * down_sum;
    let low_start = if down == 0 { 0 } else { factor * down + scalings().map(rise).max()? };
    Some((end + descent.max(wander)).max(low_start + wander))
}
