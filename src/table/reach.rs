//! What a table's arcs say about all its pairs at once.

use super::Table;
use crate::error::Result;

/// The values of `is_backward`: along the arcs, or against them.
const FORWARD: bool = false;
const BACKWARD: bool = true;

impl Table {
    /// Whether every node reaches every other, whichever pairs are stored. The first call may have
    /// to walk the graph.
    pub fn is_strongly_connected(&self) -> Result<bool> {
        if let Some(&known) = self.file.is_strongly_connected.get() {
            return Ok(known);
        }
        let found = self.is_connected_by_steps()
            || self.while_unchanged(|| self.is_connected_by_search())?;
        Ok(*self.file.is_strongly_connected.get_or_init(|| found))
    }

    /// Whether every arc goes both ways at one cost, so that (N, K) and (K, N) have one distance.
    pub(crate) fn is_symmetric(&self) -> bool {
        let Some(line) = &self.file.line else { return self.is_undirected() };
        let moves = &self.rules().moves.0;
        // The graph is symmetric if each move has a move that undoes it. Failing that, the odd move
        // may be too long ever to be made under the ceiling, so the arcs themselves are compared.
        let can_return = |from| {
            line.successors(from).all(|(to, cost)| line.successors(to).any(|it| it == (from, cost)))
        };
        moves.iter().all(|one| moves.contains(&one.undone()))
            || (0..=line.ceiling()).all(can_return)
    }

    /// Whether the moves alone show that every position reaches every other. They do with `x+1` and
    /// `x-1`. Without a ceiling, one of those and a step of any length the other way is enough.
    fn is_connected_by_steps(&self) -> bool {
        let rules = self.rules();
        let steps = || rules.moves.0.iter().filter(|one| one.factor == 1).map(|one| one.offset);
        let leads_back = |unit: i32, step: i32| {
            step == -unit || step.signum() == -unit && rules.ceiling.is_none()
        };
        steps().any(|unit| unit.abs() == 1 && steps().any(|step| leads_back(unit, step)))
    }

    /// Whether node 0 reaches every node, and every node reaches node 0.
    fn is_connected_by_search(&self) -> Result<bool> {
        // Moves that lead only one way leave an end of the line without an arc in or out. Seeing
        // that saves a walk over the whole line.
        for (end, is_backward) in
            [(0, FORWARD), (0, BACKWARD), (self.max(), FORWARD), (self.max(), BACKWARD)]
        {
            if self.arcs_of(end, is_backward)?.next().is_none() {
                return Ok(self.max() == 0);
            }
        }
        let is_undirected = self.is_graph() && self.is_undirected();
        Ok(self.first_reaches_all(FORWARD)?
            && (is_undirected || self.first_reaches_all(BACKWARD)?))
    }

    /// Whether a depth-first search from node 0 reaches every node. On the number line the search
    /// may pass above `max`, as routes do.
    fn first_reaches_all(&self, is_backward: bool) -> Result<bool> {
        let mut is_seen = vec![false; self.header().search_ceiling.max(self.max()) as usize + 1];
        let mut waiting = vec![0];
        is_seen[0] = true;
        while let Some(node) = waiting.pop() {
            for (next, _) in self.arcs_of(node, is_backward)? {
                if let Some(is_seen @ false) = is_seen.get_mut(next as usize) {
                    *is_seen = true;
                    waiting.push(next);
                }
            }
        }
        Ok(!is_seen[..=self.max() as usize].contains(&false))
    }
}
