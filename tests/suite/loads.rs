//! Loads and betweenness: every method against a list of all routes, and the command.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use hideseek::{
    Build, Demand, Edges, Error, Generator, LoadMethod, Loaded, Loads, LoadsBy, Network, NodeSet,
    Output, Progress, Table, Values,
};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::support::{Folder, seeded};

use LoadMethod::{Levels, Pairs, Search, Sweep};

type Edge = (u32, u32, u64);
type Trip = (u32, u32, f64);
/// The nodes of each row, its load, and the summary.
type Found = (Vec<Vec<u32>>, Vec<f64>, Loaded);

/// Loads need only the graph, so the table stores one pair unless `is_full`.
fn table_of(network: Network, is_full: bool) -> Table {
    let one = || NodeSet::of([network.name(0).unwrap()]);
    let [sources, targets] = [(); 2].map(|()| if is_full { NodeSet::All } else { one() });
    Build { graph: Some(network), sources, targets, ..Build::default() }.in_memory(&()).unwrap()
}

fn demand_of(trips: &[Trip]) -> Demand {
    let mut demand = Demand::default();
    trips.iter().for_each(|&(source, target, trips)| demand.push(source, target, trips).unwrap());
    demand
}

fn try_loads(table: &Table, loads: &Loads) -> Result<Found, Error> {
    let (mut columns, loaded) = loads.columns(table, &())?;
    let Values::Floats(values) = columns.pop().unwrap().values else { panic!("no loads") };
    let mut keys = vec![Vec::new(); values.len()];
    for column in columns {
        let Values::Nodes(nodes) = column.values else { panic!("no nodes") };
        keys.iter_mut().zip(nodes).for_each(|(key, node)| key.push(node));
    }
    Ok((keys, values, loaded))
}

fn loads_by(table: &Table, trips: Option<&[Trip]>, by: LoadsBy, method: LoadMethod) -> Vec<f64> {
    let loads =
        Loads { demand: trips.map(demand_of), by, method: Some(method), ..Loads::default() };
    try_loads(table, &loads).unwrap().1
}

#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], what: impl std::fmt::Debug) {
    assert_eq!(found.len(), expected.len(), "{what:?}");
    for (row, (found, expected)) in found.iter().zip(expected).enumerate() {
        let is_close = (found - expected).abs() <= 1e-9 * expected;
        assert!(is_close, "{what:?}: row {row} has {found} for {expected}");
    }
}

/// The cheapest arc between each two nodes.
struct Matrix(Vec<Vec<Option<u64>>>);

impl Matrix {
    fn new(nodes: u32, edges: &[Edge], is_directed: bool) -> Self {
        let mut costs = vec![vec![None::<u64>; nodes as usize]; nodes as usize];
        let turned = edges.iter().filter(|_| !is_directed).map(|&(a, b, cost)| (b, a, cost));
        for (from, to, cost) in edges.iter().copied().chain(turned).filter(|it| it.0 != it.1) {
            let held = &mut costs[from as usize][to as usize];
            *held = Some(held.map_or(cost, |held| held.min(cost)));
        }
        Self(costs)
    }

    /// Every route from `source` that repeats no node, with its cost and its free arcs.
    fn routes(&self, source: usize) -> Vec<(Vec<usize>, u64, usize)> {
        let (mut routes, mut next) = (vec![(vec![source], 0, 0)], 0);
        while let Some((route, distance, free)) = routes.get(next).cloned() {
            for (head, cost) in self.0[route[route.len() - 1]].iter().enumerate() {
                if let Some(cost) = cost.filter(|_| !route.contains(&head)) {
                    let longer = [&route[..], &[head]].concat();
                    routes.push((longer, distance + cost, free + usize::from(cost == 0)));
                }
            }
            next += 1;
        }
        routes
    }

    /// The loads of the arcs and of the nodes, and the trips with a route and without.
    fn loads(&self, trips: &[Trip]) -> (Vec<Vec<f64>>, Vec<f64>, [f64; 2]) {
        let nodes = self.0.len();
        let routes = Vec::from_iter((0..nodes).map(|source| self.routes(source)));
        let closes_free_cycle = |(route, cost, _): &(Vec<usize>, u64, usize)| {
            *cost == 0 && self.0[route[route.len() - 1]][route[0]] == Some(0)
        };
        let has_free_cycle = routes.iter().flatten().any(closes_free_cycle);
        let rank =
            |route: &&(Vec<usize>, u64, usize)| (route.1, route.2 * usize::from(has_free_cycle));
        let (mut arcs, mut passing) = (vec![vec![0.0; nodes]; nodes], vec![0.0; nodes]);
        let mut outcome = [0.0; 2];
        for &(source, target, trips) in trips {
            let own =
                routes[source as usize].iter().filter(|it| it.0.last() == Some(&(target as usize)));
            let best = own.clone().map(|it| rank(&it)).min();
            let fastest = Vec::from_iter(own.filter(|it| Some(rank(it)) == best));
            outcome[usize::from(fastest.is_empty())] += trips;
            for (route, ..) in &fastest {
                let share = trips / fastest.len() as f64;
                route.windows(2).for_each(|arc| arcs[arc[0]][arc[1]] += share);
                route.windows(3).for_each(|steps| passing[steps[1]] += share);
            }
        }
        (arcs, passing, outcome)
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn every_method_shares_trips_among_all_fastest_routes(
        edges in vec((0..8u32, 0..8u32, 0..3u64), 1..18),
        (least_cost, most_cost) in prop_oneof![Just((1, 1)), Just((1, 3)), Just((0, 2))],
        is_directed: bool,
        listed in prop::option::of(vec((0..8u32, 0..8u32, (0..9u32).prop_map(f64::from)), 0..20)),
        targets in 1..=8u32,
    ) {
        let cost = |cost: u64| (least_cost + cost).min(most_cost);
        let edges = Vec::from_iter(edges.into_iter().map(|(a, b, it)| (a, b, cost(it))));
        let network = Network::numbered(8, &edges, is_directed).unwrap();
        let (is_directed, has_arcs) = (network.is_directed(), network.arcs() > 0);
        let chosen = NodeSet::Range(0..=i64::from(targets) - 1);
        let table = table_of(network, true).select(&NodeSet::All, &chosen).unwrap();
        let each = if is_directed { 1.0 } else { 0.5 };
        let all = (0..64).map(|pair| (pair / 8, pair % 8, each)).filter(|it| it.0 != it.1);
        let mut trips = listed.clone().unwrap_or_else(|| all.collect());
        trips.retain(|trip| trip.1 < targets);
        let matrix = Matrix::new(8, &edges, is_directed);
        let (arcs, passing, outcome) = matrix.loads(&trips);

        let has_one_cost = most_cost == 1 && has_arcs;
        let methods = [None, Some(Search), Some(Sweep), Some(Levels), Some(Pairs)];
        for &method in &methods[..if has_one_cost { 5 } else { 3 }] {
            let loads = Loads { demand: listed.as_deref().map(demand_of), method, ..Loads::default() };
            let (rows, found, loaded) = try_loads(&table, &loads).unwrap();
            let pairs = (0..64).map(|pair| [pair / 8, pair % 8]);
            let pairs = pairs.filter(|&[a, b]| matrix.0[a][b].is_some() && (is_directed || a < b));
            let keys = pairs.clone().map(|pair| pair.map(|it| it as u32).to_vec());
            prop_assert_eq!(rows, Vec::from_iter(keys));
            let load = |[a, b]: [usize; 2]| arcs[a][b] + if is_directed { 0.0 } else { arcs[b][a] };
            assert_close(&found, &Vec::from_iter(pairs.map(load)), method);
            prop_assert_eq!([loaded.trips, loaded.unrouted_trips], outcome);
            let by_node = try_loads(&table, &Loads { by: LoadsBy::Node, ..loads }).unwrap();
            assert_close(&by_node.1, &passing, method);
        }
    }
}

/// The edges of a square grid, each at the `cost` of its number.
fn grid(side: u32, cost: impl Fn(u32) -> u64) -> Vec<Edge> {
    let east = (0..side * side).filter(|node| node % side + 1 < side).map(|node| (node, node + 1));
    let south = (0..side * (side - 1)).map(|node| (node, node + side));
    east.chain(south).zip(0..).map(|((from, to), edge)| (from, to, cost(edge))).collect()
}

fn scrambled(number: u32) -> u32 {
    number.wrapping_mul(2_654_435_761) >> 12
}

fn some_trips(nodes: u32, rows: u32) -> Vec<Trip> {
    let trip =
        |row| (scrambled(2 * row) % nodes, scrambled(scrambled(row)) % nodes, 0.1 * f64::from(row));
    (0..rows).map(trip).collect()
}

/// Graphs with many batches of sources, and the methods that suit each beside the plain search.
fn larger_graphs() -> Vec<(Network, &'static [LoadMethod])> {
    let streets = |least: u64| grid(24, move |edge| least + u64::from(scrambled(edge) % 3));
    let with_one_ways = |edges: Vec<Edge>| {
        let back = edges.iter().zip(0..).filter(|it| !scrambled(it.1 + 7).is_multiple_of(4));
        let back = Vec::from_iter(back.map(|(&(from, to, cost), _)| (to, from, cost)));
        Network::numbered(576, &[edges, back].concat(), true).unwrap()
    };
    vec![
        (Network::numbered(576, &streets(1), false).unwrap(), &[Sweep]),
        (Network::numbered(576, &streets(0), false).unwrap(), &[Sweep]),
        (with_one_ways(streets(1)), &[Sweep]),
        (with_one_ways(streets(0)), &[Sweep]),
        (with_one_ways(grid(24, |_| 5)), &[Sweep, Levels, Pairs]),
        (Generator::Kron(9).generate(1).unwrap(), &[Sweep, Levels, Pairs]),
    ]
}

#[test]
fn the_methods_agree_and_no_bit_depends_on_the_threads() {
    for (network, methods) in larger_graphs() {
        let trips = some_trips(network.nodes(), 3000);
        let table = table_of(network, true);
        for (trips, by) in [None, Some(&trips[..])]
            .into_iter()
            .flat_map(|trips| [LoadsBy::Edge, LoadsBy::Node].map(|by| (trips, by)))
        {
            let expected = loads_by(&table, trips, by, Search);
            let methods = methods.iter().filter(|&&it| it != Pairs || trips.is_some());
            for method in methods.copied().map(Some).chain([Some(Search), None]) {
                let [one, three] = [1, 3].map(|threads| {
                    let (demand, threads) = (trips.map(demand_of), Some(threads));
                    try_loads(&table, &Loads { demand, by, method, threads, ..Loads::default() })
                });
                let one = one.unwrap();
                assert_close(&one.1, &expected, (method, by));
                assert!(one == three.unwrap(), "{method:?}");
            }
        }
    }
}

#[test]
fn loads_times_costs_add_up_to_trips_times_distances() {
    for (network, _) in larger_graphs() {
        let trips = some_trips(network.nodes(), 3000);
        let table = table_of(network, true);
        let loads = Loads { demand: Some(demand_of(&trips)), ..Loads::default() };
        let (graph, (rows, loads, _)) =
            (table.graph().unwrap(), try_loads(&table, &loads).unwrap());
        let cost = |row: &[u32]| graph.successors(row[0]).find(|arc| arc.0 == row[1]).unwrap().1;
        let driven: f64 = rows.iter().zip(loads).map(|(row, load)| load * cost(row) as f64).sum();
        let distance = |source, target| table.distance(source, target).unwrap().unwrap_or(0) as f64;
        let expected =
            trips.iter().map(|&(source, target, trips)| trips * distance(source, target));
        assert_close(&[driven], &[expected.sum()], &table);
    }
}

#[test]
fn each_shape_of_job_gets_its_method() {
    let method = |generator: &str, trips: Option<u32>| {
        let network = generator.parse::<Generator>().unwrap().generate(1).unwrap();
        let demand = trips.map(|rows| demand_of(&some_trips(network.nodes(), rows)));
        let table = table_of(network, demand.is_none());
        try_loads(&table, &Loads { demand, ..Loads::default() }).unwrap().2.method
    };
    assert_eq!(method("roads:10", None), Search);
    assert_eq!(method("roads:50", None), Sweep);
    assert_eq!(method("roads:50", Some(5)), Search);
    assert_eq!(method("kron:9", None), Levels);
    assert_eq!(method("kron:13", Some(100)), Pairs);
}

#[test]
fn ways_may_pass_any_float() {
    // The corners have 10^359 ways. Half of those take each first edge, and 599 in 1197 of those go
    // on by turning.
    let network = Network::numbered(600 * 600, &grid(600, |_| 1), false).unwrap();
    let (table, trips) = (table_of(network, false), [(0, 600 * 600 - 1, 8.0)]);
    for method in [Search, Pairs] {
        let loads = loads_by(&table, Some(&trips), LoadsBy::Node, method);
        let expected = [0.0, 4.0, 4.0, 8.0 * 599.0 / 1197.0, 8.0 * 1197.0];
        let found = [loads[0], loads[1], loads[600], loads[601], loads.iter().sum()];
        assert_close(&found, &expected, method);
    }

    // A chain of 1,100 diamonds has 2^1100 ways. From most of its nodes the ways do fit.
    let diamond = |at: u32| [(0, 1), (0, 2), (1, 3), (2, 3)].map(|(a, b)| (at + a, at + b, 1));
    let edges = Vec::from_iter((0..1100).flat_map(|index| diamond(3 * index)));
    let table = table_of(Network::numbered(3301, &edges, true).unwrap(), false);
    let trips = Vec::from_iter((0..3300).map(|source| (source, 3300 - source % 2000, 1.0)));
    let loads = |method| Loads { demand: Some(demand_of(&trips)), method, ..Loads::default() };
    for method in [Levels, Sweep] {
        assert!(matches!(try_loads(&table, &loads(Some(method))), Err(Error::Unsuited { .. })));
    }
    let found = try_loads(&table, &loads(None)).unwrap().1;
    assert_eq!(found[..2], [0.5, 0.5]);
    assert_close(&found, &loads_by(&table, Some(&trips), LoadsBy::Edge, Pairs), "diamonds");
}

#[test]
fn computed_costs_tie_as_their_exact_values_do() {
    // The last two have free edges: without a cycle, and with one.
    for (least, is_directed, methods) in
        [(1, false, &[Search, Sweep][..]), (0, true, &[Search, Sweep]), (0, false, &[Search])]
    {
        let [exact, computed] = [1.0, 21.0].map(|divisor| {
            let mut edges = Edges::default();
            for (from, to, cost) in grid(12, |edge| least + u64::from(scrambled(edge) % 4)) {
                edges.push_with_cost(from, to, cost as f64 / divisor).unwrap();
            }
            edges.into_network(Some(is_directed), None).unwrap()
        });
        let expected = loads_by(&table_of(exact, true), None, LoadsBy::Edge, Search);
        for counts in [true, false] {
            let build = Build { graph: Some(computed.clone()), counts, ..Build::default() };
            let table = build.in_memory(&()).unwrap();
            for &method in methods {
                assert_close(&loads_by(&table, None, LoadsBy::Edge, method), &expected, method);
            }
        }
    }
}

#[test]
fn exact_costs_tie_only_exactly() {
    let big = 1 << 60;
    let edges = [(0, 1, big), (1, 3, big), (0, 2, big), (2, 3, big + 1)];
    let table = table_of(Network::numbered(4, &edges, true).unwrap(), true);
    for method in [Search, Sweep] {
        assert_eq!(loads_by(&table, None, LoadsBy::Node, method), [0.0, 1.0, 0.0, 0.0]);
    }
}

/// Cancels once it has been asked some number of times.
struct Countdown(AtomicU64);

impl Progress for Countdown {
    fn is_cancelled(&self) -> bool {
        self.0.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_err()
    }
}

#[test]
fn every_method_stops_and_leaves_no_file() {
    let folder = Folder::new();
    let table = table_of(Network::numbered(400, &grid(20, |_| 1), false).unwrap(), true);
    for method in [Search, Pairs, Levels, Sweep] {
        for asked in [0, 5, 20] {
            let loads = Loads { method: Some(method), ..Loads::default() };
            let output = Output::create(folder.path("loads.csv")).unwrap();
            let outcome = loads.run(&table, output, &Countdown(asked.into()));
            assert!(matches!(outcome, Err(Error::Cancelled)), "{method:?}");
            assert!(folder.names().is_empty());
        }
    }
}

/// A folder with the table of a path from `a` over `b` to `c`, whose arcs lead one way.
fn with_path() -> Folder {
    let folder = Folder::new();
    folder.write("path.csv", "from,to\na,b\nb,c\n");
    folder.stdout("hideseek build --graph path.csv --directed");
    folder
}

#[test]
fn edge_ids_join_loads_to_their_rows() {
    let folder = Folder::new();
    folder.write("g", "id,u,v,s,km\nslow,a,b,9,1\n=fast,a,b,1,1\nfar,b,c,1,7\nnear,a,c,2,1\n");
    folder.stdout("hideseek build --graph g --directed --cost s --second-cost km --edge-id id");
    assert_eq!(
        folder.stdout("printf 'from,to,trips\\na,c,8\\n' | hideseek loads --demand -"),
        "source,target,load,edge\na,b,4.0,'=fast\na,c,4.0,near\nb,c,4.0,far\n"
    );
    folder.write("g", "id,u,v\nout,a,b\nback,b,a\n");
    let loads = |direction| {
        let build =
            format!("hideseek build --graph g --unweighted --edge-id id --force {direction}");
        folder.stdout(&format!("{build} && hideseek loads --sources a"))
    };
    assert_eq!(loads("--directed"), "source,target,load,edge\na,b,1.0,out\nb,a,0.0,back\n");
    assert_eq!(loads("--undirected"), "source,target,load,edge\na,b,0.5,out\n");
}

#[test]
fn a_demand_is_read_as_a_query_file() {
    let folder = with_path();
    for (demand, options) in [
        ("source,target,trips\na,c,1.5\nb,a,7\na,c,0.5\n", ""),
        ("Demand;Destination;Origin\n1,5;c;a\n0,5;c;a\n", ""),
        ("id,from,to,cars\n1,a,c,2e0\n2,a,b,0\n", "--trips cars"),
        ("x,y,trips\na,c,2\n", ""),
        ("a c 2\n", "--trips 3"),
        ("a,c\na,c\n", ""),
        ("from,to,day\na,c,Monday\na,c,Friday\n", "--no-trips"),
        ("{\"source\":\"a\",\"target\":\"c\",\"trips\":2}\n", ""),
        ("from,to,trips\na,c,2\nb,c,9\n", "--sources a"),
    ] {
        folder.write("demand", demand);
        let rows = folder.stdout(&format!("cat demand | hideseek loads --demand - {options}"));
        assert_eq!(rows, "source,target,load\na,b,2.0\nb,c,2.0\n", "{demand}");
    }
    folder.write("demand", "from,to,trips\na,c,1200\nc,a,0.25\nb,b,1\n");
    let ran = folder.run("hideseek loads --demand demand --by node --format tsv");
    assert_eq!(ran.stdout, "node\tload\na\t0.0\nb\t1200.0\nc\t0.0\n");
    assert_eq!(ran.stderr, "Routed 1,201 trips; 0.25 trips had no route\n");
    folder.write("demand", "from,to,trips\n");
    assert!(folder.stdout("hideseek loads --demand demand").ends_with("b,c,0.0\n"));
}

#[test]
fn a_bad_demand_is_refused_by_its_line_and_leaves_the_output() {
    let folder = with_path();
    folder.write("loads.csv", "earlier");
    let line = "hideseek loads --demand demand -o loads.csv";
    for (row, cause) in [
        ("a,z,1", "no node"),
        ("a,,1", "missing"),
        ("a,c,", "missing"),
        ("a,c", "missing"),
        ("a,c,NaN", "missing value"),
        ("a,c,inf", "infinite"),
        ("a,c,1e999", "infinite"),
        ("a,c,1e300", "too large"),
        ("a,c,-0.5", "negative"),
        ("a,c,many", "not a number"),
        ("a,c,\"1,250\"", "--decimal-mark"),
    ] {
        folder.write("demand", format!("from,to,trips\na,b,1\n{row}\nb,c,1\n"));
        folder.assert_fails(line, 1, &["line 3", cause]);
    }
    folder.write(
        "demand",
        "{\"from\":\"a\",\"to\":\"c\"}\n{\"from\":\"a\",\"to\":\"c\",\"trips\":5}\n",
    );
    folder.assert_fails(line, 1, &["line 2", "--no-trips"]);
    folder.write("demand", "from,to,cars\na,c,5\n");
    folder.assert_fails(line, 2, &["--trips", "--no-trips"]);
    assert_eq!(folder.read("loads.csv"), "earlier");
    folder.write("bare", "a,c,2\n");
    folder.assert_fails("hideseek loads --demand bare", 1, &["--trips 3"]);
    assert!(folder.stdout("hideseek loads --demand bare --trips 3").ends_with("b,c,2.0\n"));

    assert_ne!(folder.run("hideseek loads --demand demand --trips cars -o demand").status, Some(0));
    assert_eq!(folder.read("demand"), "from,to,cars\na,c,5\n");
    folder.assert_fails("hideseek loads --trips cars", 2, &["--demand"]);
    Folder::with_table(9).assert_fails("hideseek loads", 2, &["number line", "--graph"]);
}
