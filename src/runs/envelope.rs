//! The better of two lists of runs, source by source.

use super::Run;

/// Sets `best` to the canonical list for the nearer of `held` and of `offer` raised by `cost`.
/// Where they tie, their ways add up to at most `ways_cap`. Both cover the same sources.
pub(crate) fn envelope(held: &[Run], offer: &[Run], cost: u64, ways_cap: u64, best: &mut Vec<Run>) {
    best.clear();
    for (held, offer) in aligned(held, offer) {
        push_best(held, offer.after(cost), ways_cap, best);
    }
}

/// Whether `offer`, raised by `cost`, beats or ties `held` for any source that it reaches.
#[inline]
pub(crate) fn matters(held: &[Run], offer: &[Run], cost: u64) -> bool {
    aligned(held, offer).any(|(held, offer)| {
        let is_as_near = |source| offer.distance(source) + cost <= held.distance(source);
        offer.is_reachable()
            && (!held.is_reachable() || is_as_near(held.start) || is_as_near(held.end - 1))
    })
}

/// Two lists over the same sources, cut so that their runs match.
#[inline]
fn aligned<'a>(mut left: &'a [Run], mut right: &'a [Run]) -> impl Iterator<Item = (Run, Run)> {
    std::iter::from_fn(move || {
        let (a, b) = (left.first()?, right.first()?);
        let shared = a.start.max(b.start)..a.end.min(b.end);
        left = &left[usize::from(a.end == shared.end)..];
        right = &right[usize::from(b.end == shared.end)..];
        Some((a.over(shared.clone()), b.over(shared)))
    })
}

/// Appends the better of two runs over the same sources. They cross at most once.
#[inline]
fn push_best(a: Run, b: Run, ways_cap: u64, best: &mut Vec<Run>) {
    if !a.is_reachable() || !b.is_reachable() {
        return if a.is_reachable() { a } else { b }.append_to(best);
    }
    let lead = |source| b.distance(source).wrapping_sub(a.distance(source)) as i64;
    let (first_lead, last_lead) = (lead(a.start), lead(a.end - 1));
    let tie = Run { ways: a.ways.saturating_add(b.ways).min(ways_cap), ..a };
    match (first_lead.signum(), last_lead.signum()) {
        (1, 1) => a.append_to(best),
        (-1, -1) => b.append_to(best),
        (0, 0) => tie.append_to(best),
        _ => {
            let (early, late) = if first_lead > last_lead { (a, b) } else { (b, a) };
            let (gap, closing) = (first_lead.unsigned_abs(), a.slope.abs_diff(b.slope));
            let early_end = a.start + gap.div_ceil(closing) as u32;
            let late_start = early_end + u32::from(gap.is_multiple_of(closing));
            let pieces = [
                early.over(a.start..early_end),
                tie.over(early_end..late_start),
                late.over(late_start..a.end),
            ];
            pieces
                .into_iter()
                .filter(|piece| piece.len() > 0)
                .for_each(|piece| piece.append_to(best));
        }
    }
}
