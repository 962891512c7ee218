//! Second costs and edge ids, against a naive search of the rows that made the graph.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;
use std::fs;

use hideseek::{
    Arrays, Build, Coverage, Element, Error, Field, Import, Input, Kernel, LayoutChoice, Name,
    NodeSet, Storage, Table, Unreachable,
};
use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng, SeedableRng};

use crate::support::{Folder, in_repo};

/// A cost and a second cost.
type Costs = (u64, u64);

/// An edge list. A row's id is its index.
struct Rows {
    nodes: u32,
    rows: Vec<(u32, u32, Costs)>,
    is_directed: bool,
}

impl Rows {
    /// Small costs, so that routes tie. The seed also picks the kind of graph.
    fn random(seed: u64, nodes: u32) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut below = |bound: u64| random.next_u64() % bound;
        let (least_cost, costs) = [(1, 3), (0, 3), (1, 1), (0, 2), (1, 2)][seed as usize % 5];
        let scales = [(1, 1), (1, 1 << 40), (1 << 45, 1)][seed as usize % 3];
        let mut rows = Vec::new();
        for from in 0..nodes {
            // Node 0 is a hub in some graphs.
            let edges = if from == 0 && seed % 7 == 3 { 150 } else { 1 + below(4) };
            for _ in 0..edges {
                let reach = if edges > 4 || below(40) == 0 { nodes.into() } else { 6 };
                let to = (from + below(reach) as u32) % nodes;
                let costs = ((least_cost + below(costs)) * scales.0, below(4) * scales.1);
                rows.push(if below(3) == 0 { (to, from, costs) } else { (from, to, costs) });
            }
        }
        Self { nodes, rows, is_directed: seed % 2 == 1 }
    }

    fn build(&self) -> Build {
        let mut text = "id,from,to,time,length\n".to_owned();
        for (id, (from, to, (cost, second))) in self.rows.iter().enumerate() {
            writeln!(text, "{id},{from},{to},{cost},{second}").unwrap();
        }
        let import = Import {
            directed: Some(self.is_directed),
            cost: Some("time".into()),
            second_cost: Some("length".into()),
            edge_id: Some("id".into()),
            ..Import::default()
        };
        let graph = import.read(Input::from_reader("rows", std::io::Cursor::new(text))).unwrap();
        Build { graph: Some(graph), ..Build::default() }
    }

    /// The costs and the id of the row that counts between each two nodes.
    fn arcs(&self) -> HashMap<(u32, u32), (Costs, i64)> {
        let mut arcs = HashMap::new();
        for (id, &(from, to, costs)) in (0..).zip(&self.rows) {
            for ends in [(from, to), (to, from)].into_iter().take(2 - usize::from(self.is_directed))
            {
                let held = arcs.entry(ends).or_insert((costs, id));
                *held = (costs, id).min(*held);
            }
        }
        arcs
    }

    /// Bellman and Ford's search, on both costs.
    fn best_from(&self, source: u32) -> Vec<Option<Costs>> {
        let mut best = vec![None; self.nodes as usize];
        best[source as usize] = Some((0, 0));
        let back = self.rows.iter().rev().filter(|_| !self.is_directed);
        let arcs = self.rows.iter().copied().chain(back.map(|&(from, to, it)| (to, from, it)));
        loop {
            let before = best.clone();
            for (from, to, (cost, second)) in arcs.clone() {
                let offer = best[from as usize].map(|(a, b)| (a + cost, b + second));
                best[to as usize] = offer.into_iter().chain(best[to as usize]).min();
            }
            if best == before {
                return best;
            }
        }
    }

    /// Checks the stored pairs by lookups and as a matrix, and the routes of some of them.
    fn assert_answered_by(&self, table: &Table) {
        let (sources, targets) = (table.sources().unwrap(), table.targets().unwrap());
        let (arcs, mut expected) = (self.arcs(), Vec::new());
        for n in sources.iter() {
            let best = self.best_from(n);
            for (k, best) in targets.iter().map(|k| (k, best[k as usize])) {
                let found = table.distance(n, k).unwrap().zip(table.second_cost(n, k).unwrap());
                assert_eq!(found, best, "from {n} to {k}");
                expected.push(best.map_or(-1, |(_, second)| second as i64));
                if expected.len() % 23 != 0 {
                    continue;
                }
                let route: Vec<u32> = table.route(n, k).unwrap().map(Result::unwrap).collect();
                assert_eq!(route.first().zip(route.last()), best.map(|_| (&n, &k)));
                assert_eq!(HashSet::<&u32>::from_iter(&route).len(), route.len(), "{route:?}");
                let steps = Vec::from_iter(route.windows(2).map(|it| arcs[&(it[0], it[1])]));
                let total = steps.iter().fold((0, 0), |(a, b), ((c, d), _)| (a + c, b + d));
                assert_eq!(total, best.unwrap_or_default(), "{route:?}");
                let ids = Vec::from_iter(steps.iter().map(|step| Name::Integer(step.1)));
                assert_eq!(table.edges(n, k).unwrap(), ids);
            }
        }
        assert_eq!(matrix(table).unwrap(), expected);
        table.verify(Coverage::Full, &()).unwrap();
    }
}

/// The matrix of whole second costs, with -1 where there is no route.
fn matrix(table: &Table) -> hideseek::Result<Vec<i64>> {
    let unreachable = Some(Unreachable::Whole(-1));
    let arrays = Arrays { table, unreachable, threads: Some(1), progress: &() };
    let plan = arrays.matrix(Field::SecondCost)?;
    let width = if plan.element() == Element::I32 { 1 } else { 2 };
    let mut words = vec![0; width * plan.shape().iter().product::<usize>()];
    assert!(plan.fill(&mut words, &())?.is_none());
    let cell = |words: &[u32]| match *words {
        [low, high] => i64::from(high) << 32 | i64::from(low),
        _ => (words[0] as i32).into(),
    };
    Ok(words.chunks(width).map(cell).collect())
}

const LAYOUTS: [LayoutChoice; 3] =
    [LayoutChoice::Tiles, LayoutChoice::Labels, LayoutChoice::Search];

#[test]
fn every_layout_agrees_with_a_naive_search() {
    for seed in 0..30 {
        let rows = Rows::random(seed, [1, 7, 70, 140][seed as usize % 4]);
        for layout in LAYOUTS {
            rows.assert_answered_by(&Build { layout, ..rows.build() }.in_memory(&()).unwrap());
        }
    }
}

#[test]
fn chosen_pairs_agree_with_it_too() {
    for seed in 0..30 {
        let rows = Rows::random(seed, 150);
        let every = |step: usize| NodeSet::of((0..150u32).rev().step_by(step));
        for (sources, targets) in [(1, 11), (11, 2), (5, 5), (7, 9)] {
            let (sources, targets) = (every(sources), every(targets));
            let layout = LAYOUTS[seed as usize / 10];
            let table = Build { sources, targets, layout, ..rows.build() }.in_memory(&()).unwrap();
            rows.assert_answered_by(&table);
            if !rows.is_directed {
                // An undirected table also answers its pairs the other way round.
                let side = |nodes: &hideseek::Nodes| NodeSet::of(nodes.iter());
                let sides = [table.targets(), table.sources()].map(|it| side(it.unwrap()));
                rows.assert_answered_by(&table.select(&sides[0], &sides[1]).unwrap());
            }
        }
    }
}

/// Its labels are made in several tasks.
#[test]
fn a_large_graph_gets_the_same_tiles_from_labels_as_from_searches() {
    for seed in [0, 1, 5] {
        let rows = Rows::random(seed, 6000);
        let build = Build { targets: NodeSet::of([17, 3000, 5999]), ..rows.build() };
        let with =
            |layout, kernel| Build { layout, kernel, ..build.clone() }.in_memory(&()).unwrap();
        let searched = with(LayoutChoice::Tiles, Kernel::Queue);
        assert!(with(LayoutChoice::Tiles, Kernel::Labels).as_bytes() == searched.as_bytes());
        let labels = Build { layout: LayoutChoice::Labels, ..rows.build() }.in_memory(&()).unwrap();
        rows.assert_answered_by(&labels.select(&NodeSet::of([4, 4321]), &NodeSet::All).unwrap());
    }
}

#[test]
fn a_second_cost_changes_no_distance_and_no_ways() {
    for seed in 0..10 {
        let rows = Rows::random(seed, 60);
        let edges = Vec::from_iter(rows.rows.iter().map(|&(from, to, (cost, _))| (from, to, cost)));
        let graph = hideseek::Network::numbered(60, &edges, rows.is_directed).ok();
        let plain = Build { graph, ..Build::default() }.in_memory(&()).unwrap();
        let counts = plain.has_counts();
        let pairs = Vec::from_iter((0..3600).map(|pair| (pair / 60, pair % 60)));
        for layout in LAYOUTS {
            // Only a table that searches would keep the ways beside a free cycle.
            let counts = counts || layout != LayoutChoice::Search;
            let table = Build { layout, counts, ..rows.build() }.in_memory(&()).unwrap();
            assert_eq!(table.get_many(&pairs).unwrap(), plain.get_many(&pairs).unwrap());
        }
    }
}

#[test]
fn parts_are_built_from_their_plan_alone() {
    for (seed, layout) in (0..4).zip([LAYOUTS[0], LAYOUTS[0], LAYOUTS[1], LAYOUTS[1]]) {
        let (rows, folder) = (Rows::random(seed, 200), Folder::new());
        let (build, path) =
            (Build { layout, parts: Some(3), ..rows.build() }, folder.path("parts"));
        for part in build.plan_parts(&path, &()).unwrap() {
            Build { part: Some(part), ..Build::default() }.run(&path).unwrap();
        }
        rows.assert_answered_by(&Table::open(&path).unwrap());
        assert_eq!(build.run(&path).unwrap().parts_built, Some(0));
    }
}

fn golden(name: &str) -> Vec<u8> {
    fs::read(in_repo(&format!("data/golden/second-{name}.table"))).unwrap()
}

#[test]
fn the_golden_tables_keep_their_answers() {
    for (name, storage) in [("tiles", Storage::Tiles), ("labels", Storage::Labels)] {
        let table = Table::from_bytes(golden(name)).unwrap();
        assert_eq!((table.format_version(), table.storage()), (5, storage));
        let (n, k) = (table.node("Light").unwrap(), table.node("Mill").unwrap());
        assert_eq!(table.second_cost(n, k).unwrap(), Some(34));
        assert_eq!(table.edges(n, k).unwrap(), ["pier", "steps", "lane"].map(Name::from));
        table.verify(Coverage::Full, &()).unwrap();
    }
}

/// Where the header and each array of a table in format 5 lie. A checksum follows each.
fn sealed_ranges(file: &[u8], directory_len: usize) -> Vec<std::ops::Range<usize>> {
    let number = |at: usize| u32::from_le_bytes(file[at..at + 4].try_into().unwrap()) as usize;
    let (mut ranges, mut at) = (Vec::from_iter(Some(0..16 + number(12))), 44);
    let mut end = 20 + number(12) + directory_len;
    for _ in 0..number(36) {
        at += 20 + number(at + 4);
        for _ in 0..number(at - 8) {
            let (start, len) = (end.next_multiple_of(64), number(at));
            ranges.extend((len > 0).then_some(start..start + len));
            (end, at) = (start + len + if len > 0 { 4 } else { 0 }, at + 8);
        }
    }
    ranges
}

/// The second cost and the edges of each pair of a golden table, or the error for that pair.
fn answers(table: &Table) -> Vec<hideseek::Result<(Option<u64>, Vec<Name<'_>>)>> {
    let answer = |n, k| Ok((table.second_cost(n, k)?, table.edges(n, k)?));
    (0..25).map(|pair| answer(pair / 5, pair % 5)).collect()
}

#[test]
fn damage_is_caught_and_nonsense_cannot_panic() {
    let like_golden = Build::like(&Table::from_bytes(golden("tiles")).unwrap()).unwrap();
    let search = Folder::new().bytes_of(&Build { layout: LayoutChoice::Search, ..like_golden });
    for (name, intact, directory_len) in
        [("tiles", golden("tiles"), 32), ("labels", golden("labels"), 0), ("search", search, 0)]
    {
        let table = Table::from_bytes(intact.clone()).unwrap();
        let right = Vec::from_iter(answers(&table).into_iter().map(Result::unwrap));
        for at in 0..intact.len() {
            let mut bytes = intact.clone();
            bytes[at] ^= 1 << (at % 8);
            let Ok(table) = Table::from_bytes(bytes) else { continue };
            for (found, right) in answers(&table).iter().zip(&right) {
                assert!(found.as_ref().ok().is_none_or(|found| found == right));
            }
            assert!(table.verify(Coverage::Full, &()).is_err(), "byte {at} of {name}");
        }
        let mut wrong_second_costs = 0;
        for range in sealed_ranges(&intact, directory_len) {
            for (at, byte) in range.clone().flat_map(|at| [0, 1, 255].map(|byte| (at, byte))) {
                let mut bytes = intact.clone();
                bytes[at] = byte;
                let checksum = crc32fast::hash(&bytes[range.clone()]);
                bytes[range.end..][..4].copy_from_slice(&checksum.to_le_bytes());
                let Ok(table) = Table::from_bytes(bytes) else { continue };
                answers(&table);
                let _ =
                    (table.get(0, 4), table.routes(0, 4).map(Iterator::count), table.stats(&()));
                if table.nodes() == 5
                    && let Err(Error::Damaged { damage, .. }) = table.verify(Coverage::Full, &())
                {
                    wrong_second_costs += usize::from(damage.contains("it has the second cost"));
                }
            }
        }
        // A table that searches stores no second cost that could be wrong.
        assert_eq!(wrong_second_costs > 0, name != "search", "{name}");
    }
}

#[cfg(unix)]
mod programs {
    use super::*;

    /// The rows of an export of the graph in `text`, without the header, joined by spaces.
    fn exported(text: &str, options: &str, fields: &str) -> String {
        let folder = Folder::new();
        folder.write("graph", text);
        folder.stdout(&format!("hideseek build --graph graph {options}"));
        let rows =
            folder.stdout(&format!("hideseek export --distance 0.. --no-self --fields {fields}"));
        Vec::from_iter(rows.lines().skip(1)).join(" ")
    }

    #[test]
    fn every_kind_of_edge_list_gives_both_ways_one_second_cost_and_one_id() {
        let both = "--second-cost km --edge-id id";
        let graphml = r#"<graphml><key id="d0" for="edge" attr.name="t"/>
            <key id="d1" for="edge" attr.name="km"><default>9</default></key>
            <graph edgedefault="directed">
            <edge id="6" source="1" target="2"><data key="d0">3</data></edge>
            <edge id="7" source="2" target="1" directed="false" km="0.5"><data key="d0">3</data></edge>
            <edge id="8" source="1" target="2"><data key="d0">3</data><data key="d1">.5</data></edge>
            </graph></graphml>"#;
        for (text, options) in [
            (
                "1 2 3 9 6\n2 1 3 0.5 7\n1 2 3 0.5 8\n",
                "--undirected --cost 3 --second-cost 4 --edge-id 5",
            ),
            ("from;to;t;km;id\n1;2;3;0,500;7\n1;2;3,5;0;8\n", "--undirected --cost t"),
            ("from,to,t,r,km,id\n1,2,3,3,0.5,7\n1,2,-1,-1,,\n", "--cost t --reverse-cost r"),
            (
                "from,to,t,km,id,ow\n1,2,3,0.5,7,no\n1,2,NA,NA,,no\n",
                "--cost t --one-way ow --no-edge NA",
            ),
            (r#"{"from":1,"to":2,"t":3,"km":0.5,"id":7}"#, "--undirected --cost t"),
            ("1 2 {'t': 3, 'km': 0.5, 'id': 7}\n", "--undirected --cost t"),
            (graphml, "--cost t"),
        ] {
            let named = if options.contains("--edge-id") { "" } else { both };
            let rows = exported(text, &format!("{options} {named}"), "distance,second_cost,edges");
            assert_eq!(rows, "1,2,3,0.5,7 2,1,3,0.5,7", "{text}");
        }
        let unweighted = exported(graphml, &format!("--unweighted {both}"), "distance,second_cost");
        assert_eq!(unweighted, "1,2,1,0.5 2,1,1,0.5");
    }

    #[test]
    fn ids_are_integers_only_if_all_print_as_they_were_written() {
        let edges = |ids: [&str; 2]| {
            let text = format!("1 2 {}\n2 3 {}\n", ids[0], ids[1]);
            exported(&text, "--directed --edge-id 3", "edges")
        };
        assert_eq!(edges(["-4", "0"]), "1,2,-4 1,3,-4 0 2,3,0");
        assert!(edges(["4", "007"]).contains(r#"1,3,"[""4"",""007""]""#));
        assert!(edges(["x", "y"]).contains(r#"1,3,"[""x"",""y""]""#));
    }

    #[test]
    fn each_cost_keeps_its_own_decimals() {
        let text = "from,to,t,m\na,b,0.333333333333333,123456.789012345\nb,c,1000,0.000000001\n";
        let rows = |more| {
            exported(
                text,
                &format!("--directed --cost t --second-cost m {more}"),
                "distance,second_cost",
            )
        };
        assert!(rows("").contains("a,c,1000.333333333333333,123456.789012346"));
        assert!(rows("--decimals 1").contains("a,c,1000.3,123456.789012346"));
    }

    #[test]
    fn a_second_cost_that_differs_by_direction_makes_the_graph_directed() {
        let text = "from,to,t,km\n1,2,3,4\n2,1,3,5\n";
        for layout in ["tiles", "labels"] {
            let options = format!("--directed --cost t --second-cost km --layout {layout}");
            assert_eq!(exported(text, &options, "second_cost"), "1,2,4 2,1,5");
        }
    }

    #[test]
    fn bad_values_and_missing_fields_are_refused() {
        let folder = Folder::new();
        let build = "hideseek build --graph g.csv --undirected --cost t";
        for (cells, words) in [
            ("-1,b", "negative"),
            (",b", "missing"),
            ("inf,b", "second cost is infinite"),
            ("far,b", "not a number"),
            ("2,", "id is missing"),
        ] {
            folder.write("g.csv", format!("from,to,t,km,id\n1,2,3,4,a\n2,3,4,{cells}\n"));
            folder.assert_fails(
                &format!("{build} --second-cost km --edge-id id"),
                1,
                &["line 3", words],
            );
        }
        folder.write("g.csv", "from,to,t,km\n1,2,3,9e18\n2,3,4,9e18\n");
        folder.assert_fails(
            &format!("{build} --second-cost km"),
            1,
            &["second costs", "larger unit"],
        );
        folder.stdout(build);
        for (field, option) in [("second_cost", "--second-cost"), ("edges", "--edge-id")] {
            let ran = folder.run(&format!("hideseek-lookup 1 2 --fields {field}"));
            assert!(ran.status != Some(0) && ran.stderr.contains(option), "{ran:?}");
        }
    }

    #[test]
    fn a_build_adds_second_costs_to_a_table_but_does_not_drop_them() {
        let folder = Folder::new();
        folder.write("g.csv", "from,to,t,km,toll\n1,2,3,4,5\n");
        let build = |more| format!("hideseek build --graph g.csv --undirected --cost t {more}");
        folder.stdout(&build(""));
        folder.stdout(&build("--second-cost km"));
        folder.assert_fails(&build(""), 1, &["a second cost", "--force"]);
        folder.assert_fails(&build("--second-cost toll"), 1, &["another second cost"]);
        folder.stdout(&build("--second-cost km --edge-id toll"));
        folder.assert_fails(&build("--second-cost km"), 1, &["edge ids"]);
        folder.stdout(&build("--second-cost km -t parts --parts 2"));
        folder.assert_fails(&build("--second-cost toll -t parts --parts 2"), 1, &["second cost"]);
    }

    #[test]
    fn exports_samples_and_lookups_give_the_same_rows() {
        let rows = Rows::random(5, 140);
        for layout in LAYOUTS {
            let folder = Folder::new();
            folder.build(&Build { layout, ..rows.build() });
            for job in ["export", "export --nearest 3", "sample --count 300 --seed 1"] {
                for fields in ["", "--fields edges,second_cost,next"] {
                    folder.stdout(&format!("hideseek {job} {fields} > rows.csv"));
                    let again = folder.stdout(&format!("hideseek-lookup -i rows.csv {fields}"));
                    assert!(again == folder.read("rows.csv"), "{job} {fields}");
                    assert!(again.lines().next().unwrap().contains("second_cost"));
                }
            }
        }
    }
}
