//! The lower envelope of two lists of runs: for each source, the nearer of the two answers.

use super::Run;

/// Sets `best` to the canonical list of the nearer answers of `held` and `offer`, after `cost` is
/// added to `offer`.
///
/// Both lists must cover the same sources. Where they tie, their ways are added, up to `ways_cap`.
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
        // Both runs are straight, so comparing their ends is enough.
        let is_as_near = |source| offer.distance(source) + cost <= held.distance(source);
        offer.is_reachable()
            && (!held.is_reachable() || is_as_near(held.start) || is_as_near(held.end - 1))
    })
}

/// Walks two lists over the same sources, and cuts their runs into pairs that cover the same
/// sources.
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

/// Appends the lower envelope of two runs over the same sources. Two straight lines cross at most
/// once.
#[inline]
fn push_best(a: Run, b: Run, ways_cap: u64, best: &mut Vec<Run>) {
    if !a.is_reachable() || !b.is_reachable() {
        return if a.is_reachable() { a } else { b }.append_to(best);
    }
    // By how much `a` is nearer than `b`.
    let lead = |source| b.distance(source).wrapping_sub(a.distance(source)) as i64;
    let (first_lead, last_lead) = (lead(a.start), lead(a.end - 1));
    let tie = Run { ways: a.ways.saturating_add(b.ways).min(ways_cap), ..a };
    match (first_lead.signum(), last_lead.signum()) {
        (1, 1) => a.append_to(best),
        (-1, -1) => b.append_to(best),
        (0, 0) => tie.append_to(best),
        _ => {
            // The runs meet. `early` is nearer before the crossing, and `late` after it. They tie
            // only if the crossing falls exactly on a source.
            let (early, late) = if first_lead > last_lead { (a, b) } else { (b, a) };
            let (gap, closing_rate) = (first_lead.unsigned_abs(), a.slope.abs_diff(b.slope));
            let early_end = a.start + gap.div_ceil(closing_rate) as u32;
            let late_start = early_end + u32::from(gap.is_multiple_of(closing_rate));
            let parts = [
                early.over(a.start..early_end),
                tie.over(early_end..late_start),
                late.over(late_start..a.end),
            ];
            parts.into_iter().filter(|part| part.len() > 0).for_each(|part| part.append_to(best));
        }
    }
}
