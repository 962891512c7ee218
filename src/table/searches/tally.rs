//! Counts a window's pairs at each distance, by searches that keep no distances.

use super::batches::ranks_in_balls;
use crate::cells::lanes::SIDE;
use crate::error::{Limit, Remedy, Result, Setting};
use crate::search::TallySearch;
use crate::search::wave::LANES;
use crate::support::progress::Progress;
use crate::support::workers::fold_in_turns;
use crate::table::Window;

/// The pairs at one distance, for some nodes of the side that is searched from.
pub(crate) struct Tally<'a> {
    pub distance: u64,
    /// The nodes' ranks in their side, and how many such pairs each node has.
    pub ranks: &'a [u32],
    pub pairs: &'a [u32],
}

impl Window<'_> {
    /// Whether [`Self::fold_tallies`] can search from this side, and beats a scan.
    pub(crate) fn can_tally_from(&self, side: usize) -> Result<bool> {
        let lens = [self.sources.len(), self.targets.len()];
        Ok(self.is_searched()
            && !self.wanted.second_costs
            && (SIDE + 1..=lens[1 - side]).contains(&lens[side])
            && self.table.is_graph()
            && self.table.uniform_cost()?.is_some_and(|cost| cost > 0))
    }

    /// Visits the tallies of all nodes of a side, for distances up to `farthest`, on the current
    /// rayon pool. Each thread passes its own state to `visit`, and those states are returned.
    /// No node of the window may repeat.
    pub(crate) fn fold_tallies<T: Default + Send>(
        &self,
        side: usize,
        farthest: u64,
        progress: &dyn Progress,
        visit: impl Fn(&mut T, Tally) + Sync,
    ) -> Result<Vec<T>> {
        let sides = [&self.sources, &self.targets];
        let arcs = &self.table.adjacencies()?[side];
        // Near origins reach a node on few different levels.
        let ranks = ranks_in_balls(self.table, sides[side], side, LANES)?;
        let origins = Vec::from_iter(ranks.iter().map(|&rank| sides[side].at(rank)));
        let mut is_counted = vec![false; arcs.nodes()];
        sides[1 - side].iter().for_each(|node| is_counted[node as usize] = true);

        let (batches, cost) = (origins.len().div_ceil(LANES), arcs.cost(0));
        let threads = rayon::current_num_threads().min(batches) as u64;
        let bytes = threads * TallySearch::BYTES_PER_NODE * arcs.nodes() as u64;
        Limit::of_memory_for(bytes).admit("the searches", bytes, |_| {
            Remedy::new("lower {}", [Setting::Named("threads")])
        })?;
        let states = fold_in_turns(batches, 1, progress, |(search, state): &mut (_, T), batch| {
            let search = Option::get_or_insert_with(search, || TallySearch::new(arcs, &is_counted));
            let places = batch * LANES..origins.len().min((batch + 1) * LANES);
            let ranks = &ranks[places.clone()];
            search.run(&origins[places], farthest / cost, progress, &mut |steps, pairs| {
                visit(state, Tally { distance: steps * cost, ranks, pairs });
            })
        })?;
        Ok(states.into_iter().map(|(_, state)| state).collect())
    }
}
