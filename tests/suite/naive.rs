//! An oracle that shares no code with the crate, and random rules to try it on.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use hideseek::{Answer, Rules, Table};
use proptest::prelude::*;

/// x goes to (x * times + plus) / over, at this cost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub times: i64,
    pub plus: i64,
    pub over: i64,
    pub cost: u64,
}

impl Step {
    pub fn from(self, x: u32, ceiling: u32) -> Option<u32> {
        let scaled = i64::from(x) * self.times + self.plus;
        let y = u32::try_from(scaled / self.over).ok()?;
        (scaled >= 0 && scaled % self.over == 0 && y <= ceiling && y != x).then_some(y)
    }
}

pub const fn step(times: i64, plus: i64, over: i64, cost: u64) -> Step {
    Step { times, plus, over, cost }
}

pub const CLASSIC: [Step; 3] = [step(1, -1, 1, 1), step(1, 1, 1, 1), step(2, 0, 1, 1)];

pub fn rules(steps: &[Step], ceiling: Option<u32>) -> Rules {
    let spell = |&Step { times, plus, over, cost }: &Step| match over {
        1 => format!("x*{times}{plus:+}:{cost}"),
        _ => format!("x/{over}:{cost}"),
    };
    Rules { moves: steps.iter().map(spell).collect::<Vec<_>>().join(",").parse().unwrap(), ceiling }
}

/// Distances by Dijkstra's search; then ways, by passing them along tight arcs in topological
/// order. Ways saturate at `u128::MAX`.
pub fn search(steps: &[Step], source: u32, ceiling: u32) -> Vec<Option<(u64, u128)>> {
    let arcs = |x| steps.iter().filter_map(move |step| Some((step.from(x, ceiling)?, step.cost)));
    search_arcs(arcs, source, ceiling)
}

/// The same for any arcs. Past a free cycle the ways mean nothing.
pub fn search_arcs<I: Iterator<Item = (u32, u64)>>(
    arcs: impl Fn(u32) -> I,
    source: u32,
    ceiling: u32,
) -> Vec<Option<(u64, u128)>> {
    let mut distances = vec![None; ceiling as usize + 1];
    let mut heap = BinaryHeap::from([Reverse((0, source))]);
    while let Some(Reverse((distance, x))) = heap.pop() {
        if distances[x as usize].is_none() {
            distances[x as usize] = Some(distance);
            heap.extend(arcs(x).map(|(y, cost)| Reverse((distance + cost, y))));
        }
    }
    let known = &distances;
    let tight = |x: u32| {
        let is_tight = move |&(y, cost): &(u32, u64)| {
            known[x as usize].is_some_and(|d| known[y as usize] == Some(d + cost))
        };
        arcs(x).filter(is_tight).map(|(y, _)| y as usize)
    };
    let mut arriving = vec![0; distances.len()];
    (0..=ceiling).flat_map(tight).for_each(|y| arriving[y] += 1);
    let mut ways = vec![0u128; distances.len()];
    ways[source as usize] = 1;
    let mut ready = vec![source as usize];
    ready.retain(|&x| arriving[x] == 0);
    while let Some(x) = ready.pop() {
        for y in tight(x as u32) {
            ways[y] = ways[y].saturating_add(ways[x]);
            arriving[y] -= 1;
            ready.extend((arriving[y] == 0).then_some(y));
        }
    }
    distances
        .iter()
        .zip(ways)
        .map(|(distance, ways)| distance.map(|distance| (distance, ways)))
        .collect()
}

/// Whether free moves can return to where they began, found by peeling off dead ends.
pub fn has_free_cycle(steps: &[Step], ceiling: u32) -> bool {
    let mut is_left = vec![true; ceiling as usize + 1];
    loop {
        let before = is_left.clone();
        for x in (0..=ceiling).chain((0..=ceiling).rev()) {
            let mut next =
                steps.iter().filter(|step| step.cost == 0).filter_map(|step| step.from(x, ceiling));
            is_left[x as usize] &= next.any(|y| is_left[y as usize]);
        }
        if is_left == before {
            return is_left.contains(&true);
        }
    }
}

/// Compares every stored pair with the oracle.
pub fn assert_all_pairs(table: &Table, steps: &[Step], ceiling: u32) {
    for n in 0..=table.max() {
        for (k, found) in (0..=table.max()).zip(search(steps, n, ceiling)) {
            let expected =
                found.map_or(Answer::Unreachable, |(distance, ways)| Answer::Reachable {
                    distance,
                    ways: table.has_counts().then(|| ways.try_into().unwrap()),
                });
            assert_eq!(table.get(n, k).unwrap(), expected, "{n} to {k} for {}", table.rules());
        }
    }
}

/// Checks that the route has the right ends, that each step is a move, and that the costs add up.
pub fn assert_route(table: &Table, steps: &[Step], ceiling: u32, (n, k): (u32, u32)) {
    let route: Vec<u32> = table.route(n, k).unwrap().map(Result::unwrap).collect();
    let Some(distance) = table.get(n, k).unwrap().distance() else {
        return assert_eq!(route, [0u32; 0]);
    };
    assert_eq!((route.first(), route.last()), (Some(&n), Some(&k)));
    let cheapest = |hop: &[u32]| {
        let moves = steps.iter().filter(|step| step.from(hop[0], ceiling) == Some(hop[1]));
        moves
            .map(|step| step.cost)
            .min()
            .unwrap_or_else(|| panic!("{hop:?} is no move of {}", table.rules()))
    };
    assert_eq!(
        route.windows(2).map(cheapest).sum::<u64>(),
        distance,
        "{route:?} for {}",
        table.rules()
    );
}

/// One to five different moves, with steps up to `longest`. Steps of 1 are common, since they make
/// tables compress.
pub fn any_steps(longest: i64) -> impl Strategy<Value = Vec<Step>> {
    let formula = prop_oneof![
        4 => prop_oneof![Just(-1), Just(1)].prop_map(|plus| (1, plus, 1)),
        2 => prop_oneof![-longest..=-2, 2..=longest].prop_map(|plus| (1, plus, 1)),
        2 => (2..=5i64).prop_map(|times| (times, 0, 1)),
        1 => (2..=4i64, -2 * longest..=2 * longest).prop_map(|(times, plus)| (times, plus, 1)),
        2 => (2..=6i64).prop_map(|over| (1, 0, over)),
    ];
    let cost = prop_oneof![10 => Just(1), 2 => Just(0), 3 => 2..=9u64, 1 => Just(300), 1 => Just(1_000_000_000)];
    let steps = proptest::collection::btree_map(formula, cost, 1..=5);
    steps.prop_map(|steps| {
        steps.into_iter().map(|((times, plus, over), cost)| step(times, plus, over, cost)).collect()
    })
}
