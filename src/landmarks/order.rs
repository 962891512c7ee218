//! Decides which nodes keep a label and which borrow, and ranks the nodes.

use std::cmp::Reverse;

use super::in_parallel;
use crate::error::Result;
use crate::graph::{Adjacency, mix};
use crate::support::progress::{Progress, checkpoint_at};

/// The most labels that a node borrows in one direction. More make the file smaller and lookups
/// slower.
pub(super) const MOST_PORTALS: usize = 4;
/// How many of a node's neighbours are tried as its bypass. Trying all would take cubic time in a
/// dense graph.
const BYPASS_TRIES: usize = 3;
/// How many nodes one task looks at.
const TASK: usize = 1 << 12;

/// What a node is to the labels. The roles stand in the order of their ranks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    /// It keeps a label, and may be a portal.
    Hub,
    /// It is bypassed, but keeps a label since it would have too many portals.
    BypassedHub,
    /// It borrows, and the searches pass through it. None of its neighbours has this role.
    Borrower,
    /// It borrows, and the searches leave it out.
    BypassedBorrower,
}

/// The nodes by rank. Rank 0 is the *highest*.
pub(super) struct Order {
    /// The role and the rank of each node.
    pub roles: Vec<Role>,
    pub ranks: Vec<u32>,
    /// How many nodes have the role [`Role::Hub`].
    pub plain_hubs: usize,
    /// How many nodes keep a label. They have the first ranks.
    pub hubs: usize,
    /// For each direction, the arcs between the nodes that the searches pass, by rank.
    pub arcs: Vec<Adjacency>,
}

impl Order {
    /// `graph` has the arcs of each direction.
    pub fn new(graph: &[&Adjacency], progress: &dyn Progress) -> Result<Self> {
        let mut is_bypassed = vec![false; graph[0].nodes()];
        in_parallel(is_bypassed.chunks_mut(TASK), |task, flags| {
            for (node, flag) in ((task * TASK) as u32..).zip(flags) {
                *flag = has_bypass(graph, node);
            }
            progress.step(0)
        })?;
        let roles = roles(graph, &is_bypassed)?;

        let is_searched = |node: &&u32| roles[**node as usize] != Role::BypassedBorrower;
        let mut keys = Vec::with_capacity(roles.len());
        for (node, &role) in (0..).zip(&roles) {
            checkpoint_at(node as usize)?;
            let degree = |arcs: &&Adjacency| arcs.heads_of(node).iter().filter(is_searched).count();
            let weight: u64 = graph.iter().map(|arcs| degree(arcs) as u64 + 1).product();
            // Ties must fall at random. In the order of their numbers, the nodes of a path would
            // have labels as long as the path, and at random they have about 2 ln(n) hubs.
            keys.push((role, Reverse(weight), mix(mix(1, node.into()), 0) as u32, node));
        }
        keys.sort_unstable();
        let mut ranks = vec![0; keys.len()];
        (0..).zip(&keys).for_each(|(rank, &(.., node))| ranks[node as usize] = rank);
        let count_up_to = |role| keys.partition_point(|key| key.0 <= role);

        let searched = &keys[..count_up_to(Role::Borrower)];
        let mut arcs = Vec::new();
        for by_node in graph {
            let (mut starts, mut heads) = (vec![0], Vec::new());
            for (turn, &(.., node)) in searched.iter().enumerate() {
                checkpoint_at(turn)?;
                let ranked = by_node.heads_of(node).iter().map(|&head| ranks[head as usize]);
                heads.extend(ranked.filter(|&rank| (rank as usize) < searched.len()));
                starts.push(heads.len() as u32);
            }
            arcs.push(Adjacency { starts, heads, costs: vec![1] });
        }
        let (plain_hubs, hubs) = (count_up_to(Role::Hub), count_up_to(Role::BypassedHub));
        Ok(Self { roles, ranks, plain_hubs, hubs, arcs })
    }

    /// The direction that is the reverse of `direction`. An undirected graph has only one.
    pub fn opposite(&self, direction: usize) -> usize {
        self.arcs.len() - 1 - direction
    }
}

/// Whether no route needs to pass through `node`. That is so if arcs only enter it or only leave
/// it, or if one neighbour has arcs from and to all its other neighbours. That neighbour must come
/// before it in a fixed order, so that two nodes never rely on each other.
fn has_bypass(graph: &[&Adjacency], node: u32) -> bool {
    let key = |node: u32| (graph.iter().map(|arcs| arcs.range(node).len()).sum::<usize>(), node);
    let mut best = [key(node); BYPASS_TRIES];
    for arcs in graph {
        if arcs.range(node).is_empty() {
            return true;
        }
        for &neighbour in arcs.heads_of(node) {
            let mut entrant = key(neighbour);
            if !best.contains(&entrant) {
                for held in &mut best {
                    (*held, entrant) = (entrant.max(*held), entrant.min(*held));
                }
            }
        }
    }
    let stands_in = |other: u32, arcs: &Adjacency| {
        arcs.heads_of(node).iter().all(|&head| head == other || arcs.find(other, head).is_some())
    };
    best.iter().any(|&(_, other)| other != node && graph.iter().all(|arcs| stands_in(other, arcs)))
}

/// A node borrows if it has few portals, and is not itself the portal of a node that borrows.
fn roles(graph: &[&Adjacency], is_bypassed: &[bool]) -> Result<Vec<Role>> {
    let role = |&is_bypassed| if is_bypassed { Role::BypassedHub } else { Role::Hub };
    let mut roles: Vec<Role> = is_bypassed.iter().map(role).collect();
    let mut is_portal = vec![false; roles.len()];
    // Bypassed nodes go first, since they keep no other node from borrowing by being its portal.
    for (keeping, borrowing) in
        [(Role::BypassedHub, Role::BypassedBorrower), (Role::Hub, Role::Borrower)]
    {
        for node in 0..roles.len() {
            checkpoint_at(node)?;
            let portals = |direction: usize| {
                let neighbours = graph[direction].heads_of(node as u32).iter();
                neighbours.map(|&head| head as usize).filter(|&head| !is_bypassed[head])
            };
            let mut directions = 0..graph.len();
            if roles[node] == keeping
                && !is_portal[node]
                && directions.all(|direction| portals(direction).nth(MOST_PORTALS).is_none())
            {
                roles[node] = borrowing;
                (0..graph.len()).flat_map(portals).for_each(|portal| is_portal[portal] = true);
            }
        }
    }
    Ok(roles)
}
