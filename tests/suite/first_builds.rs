//! Graphs and lists that a first build meets, and that need no option.

use crate::support::Folder;

#[test]
fn a_graph_whose_ways_cannot_be_stored_gets_its_distances_and_the_reason() {
    let steps = |node: u32| [(node % 36 < 35, node + 1), (node < 35 * 36, node + 36)];
    let edges =
        (0..36 * 36).flat_map(|node| steps(node).map(|(is_in, to)| is_in.then_some((node, to))));
    let grid: String = edges.flatten().map(|(from, to)| format!("{from} {to} 1\n")).collect();
    for (edges, query, distance, reason) in [
        (&grid[..], "0 1295", "70\n", "64 bits"),
        ("1 2 0\n2 3 4\n", "1 3", "4\n", "edges of cost 0 form a cycle"),
    ] {
        let (folder, build) = (Folder::new(), "hideseek build --graph g.txt --undirected --cost 3");
        folder.write("g.txt", edges);
        folder.assert_fails(&format!("{build} --counts"), 1, &[reason, "--no-counts"]);
        let summary = folder.run(build).stderr;
        assert!(summary.contains("distances alone") && summary.contains(reason), "{summary}");
        assert_eq!(folder.stdout(&format!("hideseek-lookup {query}")), distance);
        folder.assert_fails(&format!("hideseek-lookup {query} --fields ways"), 1, &[reason]);
        folder.stdout(&format!("{build} && hideseek verify"));
    }
    Folder::new().assert_fails("hideseek build --moves 'x*2:0,x-1:0' --max 9", 1, &["--no-counts"]);
}

#[test]
fn a_repeated_stop_is_stored_once_and_has_a_row_for_each_line() {
    let folder = Folder::new();
    folder.write("g.txt", "a b 1\nb c 2\nc d 4\n");
    folder.write("stops.txt", "c\na\nc\n");
    let rows =
        "source,target,distance\nc,c,0\nc,a,3\nc,c,0\na,c,3\na,a,0\na,c,3\nc,c,0\nc,a,3\nc,c,0\n";
    let (build, stops) = (
        "hideseek build --force --graph g.txt --undirected --cost 3",
        "--sources @stops.txt --targets @stops.txt",
    );
    for (stored, chosen) in [(stops, ""), ("", stops)] {
        folder.stdout(&format!("{build} {stored} && hideseek verify --full"));
        assert_eq!(folder.stdout(&format!("hideseek export --fields distance {chosen}")), rows);
        folder.stdout(&format!("hideseek export -o m.npy {chosen}"));
        let matrix = std::fs::read(folder.path("m.npy")).unwrap();
        assert!(matrix.ends_with(bytemuck::cast_slice(&[0i32, 3, 0, 3, 0, 3, 0, 3, 0])));
        assert_eq!(
            folder.stdout(&format!("hideseek stats {chosen}")),
            "distance,pairs\n0,2\n3,2\n,0\n"
        );
        let by_source = folder.stdout(&format!("hideseek stats --by source {chosen}"));
        assert!(by_source.ends_with("\nc,2,3,3\na,2,3,3\nc,2,3,3\n"), "{by_source}");
        folder.assert_fails(&format!("hideseek sample --count 5 {chosen}"), 1, &["needs 5 pairs"]);
    }
    folder.write("line.txt", "5\n1\n5\n");
    let line =
        "hideseek build --force --max 20 && hideseek export --sources @line.txt --targets 17";
    assert_eq!(folder.stdout(line), "n,k,distance,ways\n5,17,4,2\n1,17,5,2\n5,17,4,2\n");
}

#[test]
fn the_advice_to_store_fewer_pairs_keeps_an_undirected_table_mirrored() {
    let (folder, build) = (Folder::new(), "hideseek build --generate urand:11 --no-counts");
    folder.stdout(&format!("{build} -t whole"));
    let limit = std::fs::metadata(folder.path("whole")).unwrap().len() * 3 / 4;
    let build = format!("{build} --size-limit {limit}");
    let refusal = folder.assert_fails(&build, 1, &["store fewer pairs", "the same nodes"]).stderr;
    let advice = refusal.split_once("give ").unwrap().1;
    let sides: Vec<_> = advice.split(' ').filter(|word| word.starts_with("--")).collect();
    // Half of the nodes as sources alone make as many pairs to store as the whole table has.
    folder.assert_fails(&format!("{build} {} 0..1024", sides[0]), 1, &["would take"]);
    folder.stdout(&format!("{build} {} 0..1024 {} 0..1024", sides[0], sides[1]));
}

#[test]
fn a_url_is_no_path() {
    let folder = Folder::with_table(20);
    for command in [
        "hideseek build --max 9 -t",
        "hideseek build --max 9 --parts 2 -t",
        "hideseek build --part 0 -t",
        "hideseek-lookup 1 2 -t",
        "hideseek export -o",
        "hideseek sample --count 4 --split a=0.5,b=0.5 -o",
        "hideseek bench --max 9 --json",
    ] {
        folder.assert_fails(&format!("{command} s3://bucket/x.csv"), 2, &["is a URL"]);
        assert_eq!(folder.names(), ["hideseek.table"]);
    }
}
