//! Moves, all the routes of a pair, and grades, against brute force.

use hideseek::{Attempt, Build, Name, NodeSet, Table, Verdict};
use proptest::prelude::*;

use crate::naive::{self, Step};
use crate::support::{Folder, classic, seeded, with_moves};

const CEILING: u32 = 24;
const MAX: u32 = 14;

/// Every list of moves that leads from `n` to `k` for exactly `budget`, in the order of `steps`.
fn walks(
    steps: &[Step],
    (n, k): (u32, u32),
    budget: u64,
    least: &[Option<u64>],
) -> Vec<Vec<usize>> {
    let mut found = Vec::from_iter((n == k && budget == 0).then(Vec::new));
    for (index, step) in steps.iter().enumerate() {
        if let Some((next, left)) = step.from(n, CEILING).zip(budget.checked_sub(step.cost))
            && least[next as usize].is_some_and(|least| least <= left)
        {
            let rests = walks(steps, (next, k), left, least);
            found.extend(rests.into_iter().map(|rest| [vec![index], rest].concat()));
        }
    }
    found
}

fn spelled(step: Step) -> String {
    naive::rules(&[Step { cost: 1, ..step }], None).moves.to_string()
}

fn table_of(folder: &Folder, steps: &[Step], sides: [NodeSet; 2]) -> Table {
    let [sources, targets] = sides;
    folder.build(&Build {
        rules: naive::rules(steps, Some(CEILING)),
        sources,
        targets,
        ..classic(MAX)
    })
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn all_routes_are_those_of_brute_force(steps in naive::any_steps(5), shape in 0..3usize) {
        prop_assume!(!naive::has_free_cycle(&steps, CEILING));
        let [all, few] = [NodeSet::From(0), NodeSet::of([9, 2])];
        let sides = [[all.clone(), all.clone()], [few.clone(), all.clone()], [all, few]];
        let folder = Folder::new();
        let table = table_of(&folder, &steps, sides[shape].clone());
        let searches: Vec<_> = (0..=CEILING).map(|n| naive::search(&steps, n, CEILING)).collect();
        for k in table.targets().unwrap().iter() {
            let least: Vec<_> = searches.iter().map(|row| row[k as usize].map(|it| it.0)).collect();
            for n in table.sources().unwrap().iter() {
                let expected = walks(&steps, (n, k), least[n as usize].unwrap_or(0), &least);
                let ways: Vec<_> = table.routes(n, k).unwrap().collect();
                prop_assert_eq!(ways.len(), expected.len());
                for (way, walk) in ways.iter().zip(expected) {
                    let mut nodes = vec![n];
                    walk.iter().for_each(|&it| nodes.extend(steps[it].from(nodes[nodes.len() - 1], CEILING)));
                    prop_assert_eq!(&way.nodes, &nodes);
                    prop_assert_eq!(&way.moves, &Vec::from_iter(walk.iter().map(|&it| spelled(steps[it]))));
                }
                let nodes: Vec<u32> = table.route(n, k).unwrap().map(Result::unwrap).collect();
                let one = hideseek::Way { nodes, moves: table.moves(n, k).unwrap() };
                prop_assert!(ways.contains(&one) || ways.is_empty() && one.moves.is_empty());
            }
        }
    }

    #[test]
    fn grades_are_those_of_following_the_moves(
        steps in naive::any_steps(5),
        tries in prop::collection::vec((0..=MAX, prop::collection::vec(0..60usize, 1..5)), 60),
    ) {
        prop_assume!(!naive::has_free_cycle(&steps, CEILING));
        let folder = Folder::new();
        let table = table_of(&folder, &steps, [NodeSet::From(0), NodeSet::From(0)]);
        for (n, choices) in tries {
            let taken: Vec<Step> = choices.iter().map(|choice| steps[choice % steps.len()]).collect();
            let follow = |at: &mut u32, step: &Step| step.from(*at, CEILING).inspect(|&to| *at = to);
            let nodes: Vec<u32> = [n].into_iter().chain(taken.iter().scan(n, follow)).collect();
            let (end, cost) = (nodes[nodes.len() - 1], taken.iter().map(|it| it.cost).sum::<u64>());
            let k = end.min(MAX);
            let distance = naive::search(&steps, n, CEILING)[k as usize].map(|it| it.0);
            let verdict = |cost| match (end == k, Some(cost) == distance) {
                (false, _) => Verdict::WrongEnd,
                (_, false) => Verdict::Longer,
                _ => Verdict::Optimal,
            };
            let text = Vec::from_iter(taken.iter().map(|&step| spelled(step))).join(" ");
            let grade = table.grade(n, k, Attempt::TextOfMoves(&text)).unwrap();
            if nodes.len() <= taken.len() {
                prop_assert_eq!((grade.verdict, grade.step), (Verdict::Illegal, Some(nodes.len() as u64)));
                continue;
            }
            prop_assert_eq!((grade.verdict, grade.cost), (verdict(cost), Some(cost.into())));
            let cheapest = |hop: &[u32]| {
                steps.iter().filter(|it| it.from(hop[0], CEILING) == Some(hop[1])).map(|it| it.cost).min()
            };
            let cost: u64 = nodes.windows(2).filter_map(cheapest).sum();
            let grade = table.grade(n, k, Attempt::Nodes(&nodes)).unwrap();
            prop_assert_eq!((grade.verdict, grade.cost), (verdict(cost), Some(cost.into())));
        }
    }
}

#[test]
fn ties_go_the_same_way_in_every_release() {
    let folder = Folder::new();
    // Two routes from 0 to 5 cross, so the lowest first step does not lead to the lowest last one.
    let crossed = "0 1 1\n0 2 1\n1 4 1\n2 3 1\n3 5 1\n4 5 1\n";
    let uneven = "0 1 2\n0 2 1\n1 3 1\n2 4 1\n4 3 1\n3 5 1\n";
    let free = "0 1 1\n0 3 1\n1 2 0\n2 4 0\n3 4 0\n4 5 1\n";
    for (edges, options, route) in [
        (crossed, "", "0 1 4 5"),
        (crossed, "--sources 0 --targets 5", "0 2 3 5"),
        (crossed, "--sources 0 --targets 4..6", "0 1 4 5"),
        (crossed, "--sources 0..2 --targets 5", "0 1 4 5"),
        (crossed, "--sources 0", "0 2 3 5"),
        (uneven, "--sources 0..3 --targets 5", "0 1 3 5"),
        (uneven, "--sources 0 --targets 5", "0 1 3 5"),
        (free, "--no-counts", "0 1 2 4 5"),
        (free, "--no-counts --sources 0 --targets 5", "0 1 2 4 5"),
        (free, "--no-counts --sources 0 --targets 3..6", "0 1 2 4 5"),
    ] {
        folder.write("edges", edges);
        folder.stdout(&format!(
            "hideseek build --force --graph edges --undirected --cost 3 {options}"
        ));
        let found = folder.stdout("hideseek-lookup 0 5 --fields route");
        assert_eq!(found.trim(), route, "{edges}{options}");
    }
}

#[test]
fn a_route_through_hubs_is_the_first_of_all_routes() {
    let folder = Folder::new();
    // Three joined hubs share their leaves, and some leaves are joined too.
    let spokes = (3..300).flat_map(|leaf| [(leaf % 3, leaf), (leaf / 7 % 3, leaf)]);
    let rim = (3..290).step_by(2).map(|leaf| (leaf, leaf + 9));
    let edges = spokes.chain(rim).chain([(0, 1), (1, 2)]);
    let lines = edges.map(|(a, b)| format!("{a} {b} {}\n", 1 + (a + b / 2) % 3));
    folder.write("edges", lines.collect::<String>());
    for costs in ["--unweighted", "--cost 3"] {
        folder.stdout(&format!(
            "hideseek build --force --graph edges --columns 1,2 --undirected {costs}"
        ));
        let table = Table::open(folder.table_path()).unwrap();
        for (n, k) in (0..300).step_by(23).flat_map(|n| (0..300).map(move |k| (n, k))) {
            let route: Vec<u32> = table.route(n, k).unwrap().map(Result::unwrap).collect();
            assert_eq!(route, table.routes(n, k).unwrap().next().unwrap().nodes, "{costs}");
        }
    }
}

#[test]
fn moves_and_all_routes_are_written() {
    let folder = Folder::with_table(100_000);
    let lookup = |arguments: &str| folder.stdout(&format!("hideseek-lookup {arguments}"));
    assert_eq!(lookup("5 17 --fields moves"), "x-1 x*2 x*2 x+1\n");
    assert_eq!(
        lookup("5 9 --fields moves --format jsonl"),
        "{\"n\":5,\"k\":9,\"moves\":[\"x*2\",\"x-1\"]}\n"
    );
    assert_eq!(lookup("1 2 --all-routes"), "1 2\n1 2\n");
    assert_eq!(
        lookup("1 2 --all-routes --fields moves --format csv"),
        "n,k,moves\n1,2,x+1\n1,2,x*2\n"
    );
    assert_eq!(lookup("7 7 --all-routes"), "7\n");
    assert_eq!(lookup("50001 99999 --all-routes"), "50001 50000 100000 99999\n");
    assert_eq!(lookup("100000 0 --all-routes | wc -w").trim(), "100001");
    folder.assert_fails("hideseek-lookup 1 2 --all-routes --fields ways", 2, &["--fields"]);
    folder.assert_fails("hideseek-lookup --all-routes", 2, &[]);
    folder.build(&classic(15));
    assert_eq!(lookup("8 15 --all-routes"), "8 16 15\n");
}

#[test]
fn vast_numbers_of_routes_stream_and_endless_ones_are_refused() {
    let folder = Folder::new();
    folder.stdout("hideseek build --max 200 --moves x+1,x+2:2 --no-counts");
    let first = folder.stdout("hideseek-lookup 0 200 --all-routes | head -5000 | sort -u | wc -l");
    assert_eq!(first.trim(), "5000");
    assert_eq!(folder.stdout("hideseek-lookup 0 25 --all-routes | wc -l").trim(), "121393");
    assert_eq!(folder.stdout("hideseek-lookup 1 0 --all-routes"), "");
    folder.assert_fails("hideseek-lookup 0 200 --all-routes -o all.txt", 1, &["--size-limit"]);
    folder.write("edges", "u,v,w\na,b,1\nb,c,0\nc,b,0\nc,d,1\na,e,1\n");
    folder.stdout("hideseek build --graph edges --cost w --directed --no-counts --force");
    folder.assert_fails("hideseek-lookup a d --all-routes", 1, &["`a` to `d` is endless"]);
    assert_eq!(folder.stdout("hideseek-lookup a e --all-routes"), "[\"a\",\"e\"]\n");
    folder.assert_fails("hideseek-lookup a e --fields moves", 2, &["no moves"]);
}

#[test]
fn routes_are_read_as_people_write_them() {
    let folder = Folder::new();
    let table = folder.build(&classic(20));
    let grade = |text: &str| table.grade(5, 17, Attempt::Text(text)).unwrap();
    for text in [
        "5 10 9 18 17",
        " 5,4,8,16,17 ",
        "[5.0, 10.0, 9.0, 18.0, 17.0]",
        "(\"5\"; \"4\"; \"8\"; \"16\"; \"17\")",
        "5->10 -> 9->18 ->17",
        "5 → 4 → 8 → 16 → 17",
        "x*2 x-1 x*2 x-1",
        "2x -1 ×2 −1",
        "X * 2 x - 1 2 * x x -1",
        "['x-1', '*2', '2x:1', '+ 1']",
        "x*2 => x-1 => x*2 => x-1",
    ] {
        assert_eq!(grade(text).verdict, Verdict::Optimal, "{text}");
    }
    let doublings = Vec::from_iter((0..120).map(|power| (5u128 << power).to_string())).join(" ");
    for (text, verdict, cost, step) in [
        ("5 10 20 19 18 17", Verdict::Longer, Some(5), None),
        ("4 8 16 17", Verdict::WrongEnd, Some(3), None),
        ("", Verdict::WrongEnd, None, None),
        (&doublings, Verdict::WrongEnd, Some(119), None),
        (&"x*2 ".repeat(500), Verdict::WrongEnd, Some(500), None),
        ("5 10 10 17", Verdict::Illegal, None, Some(2)),
        ("5 4 3 2 1 0 -1", Verdict::Illegal, None, Some(6)),
        ("x*2, x*2 + 1", Verdict::Illegal, None, Some(2)),
        ("x*2:5", Verdict::Illegal, None, Some(1)),
        ("5 10 nine", Verdict::Unreadable, None, None),
        ("5 2.5", Verdict::Unreadable, None, None),
        ("x±1", Verdict::Unreadable, None, None),
        (",", Verdict::Unreadable, None, None),
    ] {
        let grade = grade(text);
        assert_eq!((grade.verdict, grade.cost, grade.step), (verdict, cost, step), "{text}");
    }
    for names in [["5 4", "3"], ["5", ""]].map(|names| names.map(Name::from)) {
        assert_eq!(table.grade(5, 3, Attempt::Names(&names)).unwrap().verdict, Verdict::Unreadable);
    }
    for down in [
        Attempt::Text("-1 -1"),
        Attempt::Text("[-1, -1]"),
        Attempt::Names(&[Name::from(-1), Name::from(-1)]),
        Attempt::Names(&["x-1".into(), "x - 1".into()]),
    ] {
        assert_eq!(table.grade(5, 3, down).unwrap().verdict, Verdict::Optimal, "{down:?}");
    }
    let table = folder.build(&with_moves("x*2+1,x+2", None, 20));
    for (pair, attempt) in [
        ((5, 13), Attempt::TextOfMoves("2x +1 +2")),
        ((5, 13), Attempt::Moves(&["2x+1", "x + 2"])),
        ((5, 7), Attempt::Names(&[Name::from(5), "7".into()])),
        ((5, 5), Attempt::TextOfMoves("")),
        ((5, 4), Attempt::TextOfMoves("[]")),
        ((5, 4), Attempt::Nodes(&[])),
    ] {
        let verdict = table.grade(pair.0, pair.1, attempt).unwrap().verdict;
        assert_eq!(verdict, Verdict::Optimal, "{attempt:?}");
    }
}

#[test]
fn routes_of_graphs_are_listed_and_graded_by_name() {
    let folder = Folder::new();
    folder.write("edges", "u,v,w\nA,\"B, b\",0.1\n\"B, b\",D,0.2\nA,(C),0.2\n(C),D,0.1\nA,D,0.5\n");
    for sides in ["", "--sources A --targets D"] {
        folder
            .stdout(&format!("hideseek build --force --graph edges --cost w --undirected {sides}"));
        let routes = folder.stdout("hideseek-lookup A D --all-routes");
        assert_eq!(routes, "[\"A\",\"B, b\",\"D\"]\n[\"A\",\"(C)\",\"D\"]\n");
        let table = Table::open(folder.table_path()).unwrap();
        let (n, k) = (table.node("A").unwrap(), table.node("D").unwrap());
        for (text, verdict, step) in [
            ("[\"A\",\"B, b\",\"D\"]", Verdict::Optimal, None),
            ("['A', 'B, b', 'D']", Verdict::Optimal, None),
            ("A -> B, b -> D", Verdict::Optimal, None),
            ("A \"B, b\" D", Verdict::Optimal, None),
            ("A (C) D", Verdict::Optimal, None),
            ("A,D", Verdict::Longer, None),
            ("(C) A (C)", Verdict::WrongEnd, None),
            ("A (C) E D", Verdict::Illegal, Some(2)),
            ("A; (C); B, b; D", Verdict::Illegal, Some(2)),
            ("no idea", Verdict::Unreadable, None),
        ] {
            let grade = table.grade(n, k, Attempt::Text(text)).unwrap();
            assert_eq!((grade.verdict, grade.step), (verdict, step), "{text}");
        }
        assert_eq!(
            folder.stdout("printf 'u,v,route\\nA,D,A D\\n' | hideseek grade"),
            "source,target,verdict,cost,distance,step\nA,D,longer,0.5,0.3,\n"
        );
    }
}

#[test]
fn a_name_that_spells_a_route_does_not_hide_it() {
    let folder = Folder::new();
    folder.write("edges", "u,v\nNew,York\nNew York,x\n");
    folder.stdout("hideseek build --graph edges --directed");
    let table = Table::open(folder.table_path()).unwrap();
    for (pair, attempt, verdict) in [
        ((0, 1), Attempt::Text("New York"), Verdict::Optimal),
        ((2, 2), Attempt::Text("New York"), Verdict::Optimal),
        ((0, 1), Attempt::Names(&["New York".into()]), Verdict::WrongEnd),
        ((0, 1), Attempt::Names(&["no idea".into()]), Verdict::Unreadable),
    ] {
        assert_eq!(table.grade(pair.0, pair.1, attempt).unwrap().verdict, verdict, "{attempt:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_search_for_a_route_that_outgrows_the_memory_is_refused() {
    let folder = Folder::new();
    folder.stdout("hideseek build --max 3e6 --sources 3e6 --targets 0");
    for options in ["--all-routes", "--fields route"] {
        let line = format!("ulimit -v 150000; hideseek-lookup 3000000 0 {options}");
        folder.assert_fails(&line, 1, &["of memory", "--sources"]);
    }
}

#[test]
fn files_are_graded() {
    let folder = Folder::with_table(100);
    folder.write("a.csv", "id,n,k,route\na,5,17,5 10 9 18 17\nb,5,17,5 17\nc,5,17,\nd,5,17,?\n");
    let ran = folder.run("hideseek grade -i a.csv");
    let rows = "5,17,optimal,4,4,\n5,17,illegal,,4,1\n5,17,wrong-end,,4,\n5,17,unreadable,,4,\n";
    assert_eq!(
        (ran.status, ran.stdout),
        (Some(0), format!("n,k,verdict,cost,distance,step\n{rows}"))
    );
    assert_eq!(ran.stderr, "1 optimal, 0 longer, 1 wrong-end, 1 illegal, 1 unreadable\n");
    folder.write("a.jsonl", "{\"n\":1,\"k\":2,\"cost\":0,\"reply\":[\"2x\"]}\n");
    assert_eq!(
        folder.stdout("hideseek grade -i a.jsonl --moves reply --keep-columns --fields route"),
        "{\"n\":1,\"k\":2,\"cost\":0,\"reply\":[\"2x\"],\"verdict\":\"optimal\",\
         \"hideseek_cost\":1,\"distance\":1,\"step\":null,\"route\":[1,2]}\n"
    );
    folder.assert_fails("hideseek grade -i a.jsonl", 1, &["no column `route` or `moves`"]);
    folder
        .write("a.jsonl", "{\"n\":1,\"k\":2,\"route\":[1,2]}\n{\"n\":1,\"k\":2,\"moves\":\"2x\"}");
    folder.assert_fails("hideseek grade -i a.jsonl", 1, &["line 2", "has `moves`, unlike"]);
    folder.assert_fails(
        "printf 'n,k,route\\n5,999,5\\n' | hideseek grade",
        1,
        &["line 2", "beyond"],
    );
    for (field, format) in
        [("route", "tsv"), ("moves", "csv"), ("moves", "jsonl"), ("moves", "parquet")]
    {
        let ran = folder.run(&format!(
            "hideseek export --fields {field} -o all.{format} &&
             hideseek grade -i all.{format} --keep-columns -o graded.{format}"
        ));
        assert!(ran.stderr.contains("10201 optimal, 0 longer"), "{ran:?}");
    }
}
