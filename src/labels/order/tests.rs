use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::elimination_order;
use crate::labels::tree::EliminationTree;
use crate::support::random::Random;

type Edges = Vec<(u32, u32)>;

struct Graph {
    starts: Vec<u32>,
    neighbours: Vec<u32>,
}

impl Graph {
    /// The graph with node `i` renamed `ids[i]`.
    fn new(ids: &[u32], edges: &Edges) -> Self {
        let mut rows = vec![BTreeSet::new(); ids.len()];
        for &(from, to) in edges.iter().filter(|(from, to)| from != to) {
            let (from, to) = (ids[from as usize], ids[to as usize]);
            rows[from as usize].insert(to);
            rows[to as usize].insert(from);
        }
        let mut graph = Self { starts: vec![0], neighbours: Vec::new() };
        for row in rows {
            graph.neighbours.extend(row);
            graph.starts.push(graph.neighbours.len() as u32);
        }
        graph
    }

    fn plain(nodes: u32, edges: &Edges) -> Self {
        Self::new(&Vec::from_iter(0..nodes), edges)
    }

    fn row(&self, node: u32) -> &[u32] {
        let node = node as usize;
        &self.neighbours[self.starts[node] as usize..self.starts[node + 1] as usize]
    }

    /// An order whose tree keeps the budget. It must be a permutation, and the steps must add up.
    fn order(&self, most_hubs: u64) -> Option<Vec<u32>> {
        let placed = AtomicU64::new(0);
        let report = |more| {
            placed.fetch_add(more, Relaxed);
            Some(())
        };
        let order = elimination_order(&self.starts, &self.neighbours, most_hubs, &report)?;
        let mut sorted = order.clone();
        sorted.sort_unstable();
        assert!(sorted.into_iter().eq(0..self.starts.len() as u32 - 1));
        assert_eq!(placed.into_inner(), order.len() as u64);
        EliminationTree::of_order(&order, |node| self.row(node), most_hubs).and(Some(order))
    }

    /// The depths in the tree, by plain elimination.
    fn depths(&self, order: &[u32]) -> Vec<u64> {
        let mut ranks = vec![0; order.len()];
        order.iter().enumerate().for_each(|(rank, &node)| ranks[node as usize] = rank);
        let mut higher = vec![BTreeSet::new(); order.len()];
        for (rank, &node) in order.iter().enumerate() {
            let around = self.row(node).iter().map(|&next| ranks[next as usize]);
            higher[rank].extend(around.filter(|&other| other > rank));
        }
        let mut parents = Vec::new();
        for rank in 0..order.len() {
            let mut row = std::mem::take(&mut higher[rank]);
            parents.push(row.pop_first().inspect(|&parent| higher[parent].extend(row)));
        }
        let mut depths = vec![0; order.len()];
        for (rank, parent) in parents.into_iter().enumerate().rev() {
            depths[rank] = 1 + parent.map_or(0, |parent| depths[parent]);
        }
        depths
    }
}

fn grid(width: u32, nodes: u32) -> Edges {
    let across = (0..nodes).filter(|node| node % width > 0).map(|node| (node - 1, node));
    across.chain((width..nodes).map(|node| (node - width, node))).collect()
}

fn roads(side: u32, random: &mut Random) -> Edges {
    grid(side, side * side).into_iter().filter(|_| random.below(10) < 7).collect()
}

fn cliques(size: u32, nodes: u32) -> Edges {
    (0..nodes).flat_map(|node| (node / size * size..node).map(move |other| (other, node))).collect()
}

fn scattered(nodes: u32, edges: u32, random: &mut Random) -> Edges {
    let mut node = || random.below(nodes.into()) as u32;
    (0..edges).map(|_| (node(), node())).collect()
}

#[test]
fn every_shape_gets_a_shallow_tree_however_it_is_numbered() {
    const N: u32 = 4096;
    let random = &mut Random::new(1);
    let tree =
        |parent: &mut dyn FnMut(u32) -> u32| (1..N).map(|n| (parent(n), n)).collect::<Edges>();
    let band = (1..=3).flat_map(|gap| (gap..N).map(move |node| (node - gap, node))).collect();
    let spokes = (0..300).map(|spoke| (N + spoke % 3, random.below(N.into()) as u32)).collect();
    let shapes = [
        ("nothing", 0, vec![], 0),
        ("one node", 1, vec![], 1),
        ("isolated nodes", N, vec![], 1),
        ("path", N, grid(1, N), 17),
        ("cycle", N, [grid(1, N), vec![(0, N - 1)]].concat(), 18),
        ("ladder", N, grid(2, N), 40),
        ("band", N, band, 60),
        ("star", N, tree(&mut |_| 0), 2),
        ("fan", N, [tree(&mut |_| 0), grid(1, N)].concat(), 18),
        ("caterpillar", N, tree(&mut |node| (node - 1) / 4 * 4), 16),
        ("binary tree", N, tree(&mut |node| (node - 1) / 2), 14),
        ("random tree", N, tree(&mut |node| random.below(node.into()) as u32), 14),
        ("pairs", N, cliques(2, N), 2),
        ("small cliques", N, cliques(6, N), 6),
        ("clique", 150, cliques(150, 150), 150),
        ("grid", N, grid(64, N), 230),
        ("roads", N, roads(64, random), 85),
        ("roads with hubs", N + 3, [roads(64, random), spokes].concat(), 90),
    ];
    for (name, nodes, edges, most) in shapes {
        let mut ids = Vec::from_iter(0..nodes);
        for _ in 0..2 {
            let graph = Graph::new(&ids, &edges);
            let depths = graph.depths(&graph.order(u64::MAX).unwrap());
            let height = depths.into_iter().max().unwrap_or(0);
            assert!(height <= most, "{name}: {height}");
            random.shuffle(&mut ids);
        }
    }
}

#[test]
fn threads_change_nothing() {
    let graph = Graph::plain(150 * 150, &roads(150, &mut Random::new(2)));
    let hubs: u64 = graph.depths(&graph.order(u64::MAX).unwrap()).iter().sum();
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| [u64::MAX, hubs, hubs * 9 / 10].map(|most| graph.order(most)))
    });
    assert!(one == three);
    assert_eq!(one.map(|order| order.is_some()), [true, true, false]);
}

#[test]
fn an_order_never_passes_its_budget() {
    let random = &mut Random::new(3);
    for _ in 0..100 {
        let nodes = 1 + random.below(500) as u32;
        let edges = random.below(u64::from(4 * nodes)) as u32;
        let graph = Graph::plain(nodes, &scattered(nodes, edges, random));
        let hubs = |order: Vec<u32>| graph.depths(&order).iter().sum::<u64>();
        let needed = hubs(graph.order(u64::MAX).unwrap());
        assert!(graph.order(needed + needed / 10).is_some());
        assert!(graph.order(needed - 1).is_none_or(|order| hubs(order) < needed));
    }
}

#[test]
fn a_small_world_is_given_up_at_its_first_cut() {
    let graph = Graph::plain(4000, &scattered(4000, 40_000, &mut Random::new(4)));
    let report = |placed| {
        assert_eq!(placed, 0);
        Some(())
    };
    assert_eq!(elimination_order(&graph.starts, &graph.neighbours, 160_000, &report), None);
}

#[test]
fn one_refusal_at_any_step_cancels() {
    let graph = Graph::plain(60 * 60, &roads(60, &mut Random::new(5)));
    for refused in 0.. {
        let calls = AtomicU64::new(0);
        let report = |_| (calls.fetch_add(1, Relaxed) != refused).then_some(());
        let order = elimination_order(&graph.starts, &graph.neighbours, u64::MAX, &report);
        assert_eq!(order.is_none(), calls.into_inner() > refused);
        if order.is_some() {
            assert!(refused > 20);
            break;
        }
    }
}
