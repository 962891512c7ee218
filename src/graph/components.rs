//! Numbers the strongly connected components of a graph, by Kosaraju's two passes.

use super::Adjacency;
use crate::error::Result;
use crate::support::progress::checkpoint_at;

/// The number of each node's component. No arc leads to a lower number.
pub(crate) fn components_in_order(forward: &Adjacency, backward: &Adjacency) -> Result<Vec<u32>> {
    const NONE: u32 = u32::MAX;
    let (mut components, mut waiting) = (vec![NONE; forward.nodes()], Vec::new());
    // No arc leads from the nodes that are left into the component of the one that finished last.
    for (number, root) in (0..).zip(finishing_order(forward)?.into_iter().rev()) {
        checkpoint_at(number as usize)?;
        waiting.push(root);
        while let Some(node) = waiting.pop() {
            if components[node as usize] == NONE {
                components[node as usize] = number;
                waiting.extend(backward.heads_of(node));
            }
        }
    }
    Ok(components)
}

/// The nodes in the order in which a depth-first search is done with them.
fn finishing_order(arcs: &Adjacency) -> Result<Vec<u32>> {
    let (mut is_seen, mut finished) = (vec![false; arcs.nodes()], Vec::new());
    let mut is_new = |node: &u32| !std::mem::replace(&mut is_seen[*node as usize], true);
    // Each node on the search's path, with the heads that it has yet to try.
    let step_to = |node: u32| (node, arcs.heads_of(node).iter().copied());
    let mut path = Vec::new();
    for root in 0..arcs.nodes() as u32 {
        path.extend(is_new(&root).then(|| step_to(root)));
        while let Some((node, heads)) = path.last_mut() {
            if let Some(head) = heads.find(&mut is_new) {
                path.push(step_to(head));
            } else {
                finished.push(*node);
                path.pop();
                checkpoint_at(finished.len())?;
            }
        }
    }
    Ok(finished)
}
