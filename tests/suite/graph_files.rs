//! GraphML, dense matrices, NetworkX's lists, reverse costs, folders, and the kinds that are refused.

mod advice;
mod meaning;

use std::io::Cursor;

use hideseek::{Build, Choice, Edges, GraphFormat, Import, Input, Network, Result};
use proptest::prelude::*;

use crate::support::{Folder, seeded};

/// Reads `content` with options such as `matrix directed cost=km`.
fn read(content: impl AsRef<[u8]>, options: &str) -> Result<Network> {
    let mut import = Import::default();
    for option in options.split_whitespace() {
        match option.split_once('=').unwrap_or((option, "")) {
            ("cost", name) => import.cost = Some(name.into()),
            ("back", name) => import.reverse_cost = Some(name.into()),
            ("one-way", name) => import.one_way = Some(name.into()),
            ("two-way", name) => import.two_way = Some(name.into()),
            ("no-edge", text) => import.no_edge = Some(text.into()),
            ("name", name) => import.node_name = Some(name.into()),
            ("directed" | "undirected", _) => import.directed = Some(option == "directed"),
            ("header" | "no-header", _) => import.header = Some(option == "header"),
            ("unweighted", _) => import.unweighted = true,
            ("nodes", all) => import.nodes = Some(hideseek::NodeList::of(all.split(','))?),
            _ => import.graph_format = Some(GraphFormat::named(option).unwrap()),
        }
    }
    import.read(Input::from_reader("f", Cursor::new(content.as_ref().to_vec())))
}

/// The distances between all nodes, each row after its name.
fn distances(network: Network) -> String {
    let names =
        Vec::from_iter((0..network.nodes()).map(|it| network.name(it).unwrap().to_string()));
    let folder = Folder::new();
    let table = folder.build(&Build { graph: Some(network), ..Build::default() });
    let cell = |from: &str, to: &str| {
        let distance = table.get_by_name(from, to).unwrap().distance();
        distance.map_or("-".to_owned(), |it| table.decimal(it).to_string())
    };
    let row = |from| Vec::from_iter(names.iter().map(|to| cell(from, to))).join(" ");
    Vec::from_iter(names.iter().map(|from| format!("{from}: {}", row(from)))).join(", ")
}

#[track_caller]
fn assert_reads(content: impl AsRef<[u8]>, options: &str, expected: &str) {
    assert_eq!(distances(read(content, options).unwrap()), expected);
}

#[track_caller]
fn assert_refused(content: impl AsRef<[u8]>, options: &str, words: &[&str]) -> String {
    let message = read(content, options).unwrap_err().worded(ToString::to_string);
    words.iter().for_each(|word| assert!(message.contains(word), "no `{word}` in: {message}"));
    message
}

/// The key `km` has two ids, as where NetworkX has met integers and floats.
fn graphml(direction: &str, body: &str) -> String {
    format!(
        "<?xml version='1.0'?>\n<graphml xmlns='http://graphml.graphdrawing.org/xmlns'>\n\
         <key id='a' for='edge' attr.name='km'/><key id='b' for='edge' attr.name='km'/>\n\
         <key id='c' for='node' attr.name='km'/><key id='n' for='edge' attr.name='road'/>\n\
         <graph {direction}>\n{body}\n</graph></graphml>\n"
    )
}

const ONE_WAY: &str = "edgedefault='directed'";
const TWO_WAY: &str = "edgedefault='undirected'";
const ROADS: &str = "<node id='p&amp;&#233;'><data key='c'>9</data></node><node id='q'/><node id='r'/>\n\
    <edge source='p&amp;é' target='q'><data key='n'>A &lt; B</data><data key='a'> 1.&#53; </data></edge>\n\
    <edge source='q' target='s'><data key='b'><![CDATA[2]]></data></edge><node id='s'/><!-- <edge/> -->";

#[test]
fn graphml_gives_its_graph() {
    let directed = "p&é: 0 1.5 - 3.5, q: - 0 - 2, r: - - 0 -, s: - - - 0";
    let undirected = "p&é: 0 1.5 - 3.5, q: 1.5 0 - 2, r: - - 0 -, s: 3.5 2 - 0";
    assert_reads(graphml(ONE_WAY, ROADS), "cost=km", directed);
    assert_reads(graphml(ONE_WAY, ROADS).replace('\n', ""), "cost=KM", directed);
    assert_reads(graphml("", ROADS), "cost=km directed", directed);
    assert_reads(graphml(TWO_WAY, ROADS), "cost=km", undirected);
    assert_reads(graphml(ONE_WAY, ROADS), "cost=km undirected", undirected);

    let mixed = "<edge source='3' target='2'/><edge source='2' target='1' directed='true'/>";
    assert_reads(graphml(TWO_WAY, mixed), "", "1: 0 - -, 2: 1 0 1, 3: 2 1 0");
    let with_default =
        graphml(TWO_WAY, mixed).replacen("'km'/>", "'km'><default>4</default></key>", 1);
    assert_reads(&with_default, "cost=km", "1: 0 - -, 2: 4 0 4, 3: 8 4 0");
    assert_refused(&with_default, "", &["`km`", "unweighted"]);
    let nested = "<node id='g'><data key='c'><node id='no'/></data><graph edgedefault='directed'>\
                  <edge source='g' target='h'><data key='n'>Elm</data></edge><node id='h'/></graph></node>";
    assert_reads(graphml(TWO_WAY, nested), "", "g: 0 1, h: - 0");
}

#[test]
fn faulty_graphml_is_refused_at_its_line() {
    let whole = graphml(ONE_WAY, ROADS);
    let edge = |data: &str| graphml(ONE_WAY, &format!("<edge source='p' target='q'>{data}</edge>"));
    let entity = |text: String| text.replacen("\n", "<!DOCTYPE graphml [<!ENTITY e '7'>]>\n", 1);
    let cases: &[(String, &str, &[&str])] = &[
        (whole.clone(), "", &["line 7", "costs: `km`;", "unweighted"]),
        (whole.clone(), "cost=m", &["`m` is no attribute", "`km`, `road`"]),
        (whole.clone(), "cost=km back=road", &["leave out `reverse_cost`"]),
        (whole.replace("</graphml>", ""), "cost=km", &["ends before"]),
        (whole.replace("</node>", "</edge>"), "cost=km", &["line 6", "cannot be read"]),
        (whole.repeat(2), "cost=km", &["second graph"]),
        (graphml("", ROADS), "cost=km", &["directed or undirected"]),
        (graphml(TWO_WAY, ROADS), "cost=km directed", &["leave out `directed"]),
        (graphml(ONE_WAY, "<hyperedge/>"), "", &["line 6", "hyperedge"]),
        (graphml(ONE_WAY, "<node id='1'/><node id='1.0'/>"), "", &["one id"]),
        (graphml(ONE_WAY, "<edge source='p'/>"), "", &["line 6", "empty"]),
        (graphml(ONE_WAY, &"<desc>".repeat(2000)), "", &["within each other"]),
        (edge(""), "cost=km", &["line 6", "has no `km`"]),
        (edge("<data key='a'>-1</data>"), "cost=km", &["line 6", "negative"]),
        (edge("<data key='a'>1</data><data key='b'>2</data>"), "cost=km", &["two costs"]),
        (entity(edge("<data key='a'>1&e;</data>")), "cost=km", &["`1&e;` is not a number"]),
        (entity(graphml(ONE_WAY, "<node id='&e;'/>")), "", &["line 6", "entity"]),
    ];
    for (text, options, words) in cases {
        assert_refused(text, options, words);
    }
    let far = graphml(ONE_WAY, &("<edge source='p' target='q'/>\r\n".repeat(20_000) + "<node/>"));
    assert_refused(far, "", &["line 20006"]);
}

#[test]
fn a_matrix_is_read_as_tools_write_it() {
    let (counted, named) = ("0: 0 2 3.5, 1: - 0 1.5, 2: - - 0", "x: 0 2 3.5, y: - 0 1.5, z: - - 0");
    for (text, options, expected) in [
        ("0,2,0\n0,0,1.5\n0,0,0\n", "", counted),
        ("# saved\n-1 2.0e+00 inf\n0.0e+00  7 1.5\n\ninf inf 0", "", counted),
        ("0;2;0\r\n0;0;1,5\r\n0;0;0\r\n;;\r\n", "", counted),
        (",2,0\n0,,1.5\n0,0,\n", "no-header", counted),
        ("0,1,2\n0,2,0\n0,0,1.5\n0,0,0\n", "header", counted),
        (",0,1,2\n0,0,2,0\n1,0,0,1.5\n2,0,0,0\n", "", counted),
        ("0,2,0\n0,0,1.5\n0,0,0\n", "nodes=x,y,z", named),
        ("x,y,z\n0,2,0\n0,0,1.5\n0,0,0\n", "", named),
        ("id\tx\ty\tz\nx\t0\t2\t0\ny\t0\t0\t1.5\nz\t0\t0\t0\n", "", named),
        ("\"x\" \"y\" \"z\"\n\"x\" 0 2 0\n\"y\" 0 0 1.5\n\"z\" 0 0 0\n", "", named),
        ("\"\",\"x\",\"y\",\"z\"\n\"1\",0,2,0\n\"2\",0,0,1.5\n\"3\",0,0,0\n", "", named),
        ("0 -2\ninf 0\n", "unweighted", "0: 0 1, 1: - 0"),
        ("0 2\n0 0\n", "undirected", "0: 0 2, 1: 2 0"),
    ] {
        assert_reads(text, &format!("matrix {options}"), expected);
    }
    assert!(!read("0 2\n2 0\n", "matrix").unwrap().is_directed());
    let cases: &[(&str, &str, &[&str])] = &[
        ("0,1,2\n0,2,0\n0,0,1\n0,0,0\n", "", &["line 4", "3 by 3", "`header: true`"]),
        ("0 1 1\n1 0 1\n", "", &["ends after 2 rows"]),
        ("0 1 1\n1 0 1\n1 0\n", "", &["line 3", "2 cells"]),
        ("2\n0 1\n1 0\n", "", &["`skip: 1`"]),
        ("0,1,1\n,0,1\n1,1,0\n", "", &["line 2", "column 1", "missing"]),
        ("0,-1\n1,0\n", "", &["line 1", "column 2", "negative"]),
        (",5,3\n5,,2\n3,2,\n", "", &["header or a row"]),
        (",x,y\ny,0,1\nx,2,0\n", "", &["line 2", "`y`", "same names and order"]),
        (",2,1\n1,0,1\n2,2,0\n", "", &["line 2", "same names and order"]),
        ("x,x\n0,1\n1,0\n", "", &["twice"]),
        ("0;1.250\n1;0\n", "", &["decimal_mark"]),
        ("0,1\n1,0\n", "nodes=a,b,c", &["2 rows"]),
        ("0,1\n1,0\n", "cost=3", &["leave out `cost`"]),
    ];
    for (text, options, words) in cases {
        assert_refused(text, &format!("matrix {options}"), words);
    }
}

fn npy(kind: &str, order: &str, shape: &str, cells: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{kind}', 'fortran_order': {order}, 'shape': ({shape}), }}");
    [b"\x93NUMPY\x01\0\x76\0", format!("{header:117}\n").as_bytes(), cells].concat()
}

#[test]
fn a_matrix_is_read_from_npy() {
    let square = |kind, cells: &[u8]| npy(kind, "False", "2, 2", cells);
    let floats = [0.0, 0.1, f64::INFINITY, f64::NAN];
    for (bytes, expected) in [
        (square("<f8", floats.map(f64::to_le_bytes).as_flattened()), "0: 0 0.1, 1: - 0"),
        (
            square(">f4", floats.map(|it| (it as f32).to_be_bytes()).as_flattened()),
            "0: 0 0.1, 1: - 0",
        ),
        (square("<u2", &[0, 0, 255, 255, 1, 0, 0, 0]), "0: 0 65535, 1: 1 0"),
        (square("|b1", &[0, 1, 0, 0]), "0: 0 1, 1: - 0"),
        (npy("|i1", "True", "2, 2", &[0, 7, 0, 0]), "0: 0 -, 1: 7 0"),
    ] {
        assert_reads(bytes, "matrix", expected);
    }
    assert_eq!(read(npy("|u1", "False", "4, 4", &[1; 16]), "").unwrap().arcs(), 12);
    assert_refused(square("|u1", &[1; 4]), "", &["or 2 edges", "`graph_format: matrix`"]);
    assert_refused(square("|i1", &[0, 1, 255, 0]), "matrix", &["row 1", "column 0", "negative"]);
    assert_refused(square("<i4", &[1; 12]), "matrix", &["cut short"]);
    assert_refused(square("<c8", &[1; 32]), "matrix", &["no square matrix", "<c8"]);
    assert_refused(npy("|u1", "False", "3, 2", &[1; 6]), "", &["no square matrix", "savetxt"]);
    assert_refused(npy("|u1", "False", "9999999999, 9999999999", &[]), "", &["limit"]);
}

#[test]
fn networkx_lists_are_read_by_their_keys() {
    for text in [
        "p q {'w': 3, 'note': \"it's {'w': 9}, or so\"}\n# later\nq r {'a': [1, {'w': 8}], 'w': 0.5}\n",
        "p,q,{'w': np.int64(3)}\nq,r,{'a': 'x\\\\', 'w': np.float64(0.5)}\n",
        "p\tq\t{'W': '3'}\r\nq\tr\t{'W': 8, 'w': 5e-1}\r\n",
    ] {
        assert_reads(text, "directed cost=w", "p: 0 3 3.5, q: - 0 0.5, r: - - 0");
        assert_refused(text, "directed", &["line 1", "unweighted"]);
    }
    assert_reads("2 1 {}\n1 3 {'name': 'Elm'}\n", "directed", "1: 0 - 1, 2: 1 0 2, 3: - - 0");
    assert_refused("p q {'w': 1}\nq r {}\n", "directed cost=w", &["line 2", "`w`"]);
    assert_refused("p q {}\n#q r {}\n", "directed", &["line 2", "a comment or an edge"]);
    for text in ["(0, 0) (0, 1) {}\n", "(0, 0) (0, 1)\n", "New York Rome {}\n"] {
        assert_refused(text, "directed unweighted", &["line 1", "write_graphml"]);
    }
}

#[test]
fn a_reverse_cost_makes_the_way_back() {
    let expected = "1: 0 5 5 7, 2: - 0 0 2, 3: - 7 0 2, 4: - - - 0";
    let both_ways = "1: 0 5 5 7, 2: 5 0 0 2, 3: 5 0 0 2, 4: 7 2 2 0";
    for text in [
        "source,target,c,r\n1,2,5,-1\n2,3,0,7\n4,3,,2\n1,4,-1.0,NULL\n",
        "4\nr u v c\n-1 1 2 5\n7 2 3 -0\n2 4 3 -inf\nNA 1 4 NA\n",
        "1 2 {'c': 5, 'r': None}\n2 3 {'c': 0, 'r': 7}\n4 3 {'c': -1, 'r': 2}\n",
    ] {
        let network = read(text, "cost=c back=r").unwrap();
        assert_eq!(network.notes().infinite_edges, 0);
        assert_eq!(distances(network), expected);
        assert_reads(text, "cost=c back=r undirected", both_ways);
        assert_refused(text, "back=r", &["needs `cost`"]);
    }
    assert_refused("u,v,c,r\n1,2,5,x\n", "cost=c back=r", &["line 2", "not a number"]);
    assert_refused("u,v,c,r\n1,2,5,1\n", "cost=c back=3", &["twice"]);

    let mut edges = Edges::default();
    for (from, to, cost, back) in [(1, 2, 5.0, -1.0), (2, 3, 0.0, 7.0), (4, 3, f64::NAN, 2.0)] {
        edges.push_with_reverse_cost(from, to, cost, back).unwrap();
    }
    let error = edges.push_with_reverse_cost(1, 2, "x", 1).unwrap_err();
    assert!(error.to_string().contains("element 3"), "{error}");
    assert_eq!(distances(edges.into_network(Some(true), None).unwrap()), expected);
}

#[test]
fn a_metis_line_is_as_long_as_its_edges_need() {
    let hub: String = (2..=200_000).map(|node| format!("{node} ")).collect();
    let star = format!("200000 199999\n{hub}\n{}", "1\n".repeat(199_999));
    assert_eq!(read(star, "metis").unwrap().arcs(), 399_998);
    assert_refused(format!("2 1\n{}", " ".repeat(2 << 20)), "metis", &["line 2", "limit"]);
}

#[test]
fn other_kinds_are_refused_by_name_and_get_no_false_advice() {
    let tar = format!("{:\0<257}ustar\0{:\0<300}", "a-long-name-of-some-edges.csv", "");
    for (text, word) in [
        ("<NUMBER OF ZONES> 1\n<END OF METADATA>\n\t1\t2\t6\t;\n", "TNTP"),
        ("graph [\n  node [\n    id 0\n  ]\n]\n", "read_gml"),
        ("Creator \"igraph\"\nVersion 1\ngraph\n[\n]\n", "GML"),
        ("% by hand\n*Vertices 2\n*Edges\n1 2\n", "line 2: this is Pajek"),
        ("<?xml version='1.0'?>\n<gexf/>", "GEXF"),
        ("<?xml version='1.0'?>\n<osm/>", "`osm`"),
        ("digraph G {\n a -> b;\n}\n", "DOT"),
        (r#"{"directed": false, "multigraph": false, "nodes": []}"#, "node-link"),
        (&tar, "tar -xf"),
        ("0,2,0\n2,0,1\n0,1,0\n", "graph_format: matrix"),
        (",w,x,y,z\nw,1,2,0,1\nx,2,1,1,0\ny,0,1,1,3\nz,1,0,3,1\n", "graph_format: matrix"),
        (&format!("{}\n", ["0.5"; 50_000].join(" ")), "graph_format: matrix"),
        ("4 4 0\n2 3\n1\n1 2 4\n2 3\n", "graph_format: metis"),
        ("0 7 8 0.5\n1 8 9 0.5\n2 7 9 1.5\n", "`columns`"),
        ("a -> b\n", "`columns`"),
    ] {
        assert!(!assert_refused(text, "undirected", &[word]).contains("columns: "), "{text}");
    }
    assert_refused("1 2 5\n2 3 1\n1 3 2\n", "directed", &["columns: 1,2"]);
    assert_reads("*vertices x\n", "edges directed no-header", "*vertices: 0 1, x: - 0");
}

#[test]
fn a_folder_of_parquet_is_one_table() {
    let folder = Folder::with_table(20);
    folder.stdout(
        "mkdir -p parts/year=1 && touch parts/_SUCCESS parts/.part.9.crc \
         && hideseek-lookup 1 2 -o parts/part.9 --format parquet \
         && hideseek-lookup 2 5 -o parts/part.10 --format parquet \
         && hideseek-lookup 5 17 -o parts/year=1/part.parquet",
    );
    folder.stdout("hideseek build --graph parts --directed --cost distance -t g.table");
    assert_eq!(folder.stdout("hideseek-lookup -t g.table 1 17"), "7\n1\n");
    let answers = folder.stdout("hideseek-lookup -i parts --fields distance --format csv");
    assert_eq!(answers, "n,k,distance\n1,2,1\n5,17,4\n2,5,2\n");
    folder.stdout("mkdir keyed && cp -r parts/year=1 keyed");
    let build = "hideseek build --graph keyed --directed --unweighted -t keyed.table --columns";
    folder.assert_fails(&format!("{build} 1,2"), 1, &["save without partitions"]);
    folder.stdout(&format!("{build} year,k"));
    assert_eq!(folder.stdout("hideseek-lookup -t keyed.table 1 17"), "1\n1\n");
    folder.assert_fails("hideseek-lookup -i parts -o parts/part.9 --format csv", 1, &["an input"]);
    for (making, words) in [
        (
            "hideseek-lookup 1 2 --fields ways -o parts/zzz.parquet",
            ["zzz.parquet", "other columns"],
        ),
        ("echo 1 2 > parts/a.txt", ["a.txt", "not Parquet"]),
        ("mkdir parts/_temporary", ["_temporary", "unfinished"]),
        ("rm -r parts/*", ["parts", "no Parquet file"]),
    ] {
        folder.stdout(making);
        folder.assert_fails("hideseek-lookup -i parts", 1, &words);
    }
}

#[test]
fn the_program_takes_the_options_and_points_to_the_lookup() {
    let folder = Folder::new();
    folder.stdout("printf '3 2\\n2\\n1 3\\n2\\n' | hideseek build --graph - --graph-format metis");
    assert_eq!(folder.stdout("hideseek-lookup 1 3"), "2\n1\n");
    folder.stdout("echo 1 2 -1 4 | hideseek build --force --graph - --cost 3 --reverse-cost 4");
    assert_eq!(folder.stdout("hideseek-lookup 2 1"), "4\n1\n");
    folder.assert_fails("hideseek build --graph-format metis", 2, &["needs --graph"]);
    folder.assert_fails("hideseek lookup 5 17 --fields route", 2, &["hideseek-lookup"]);
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn no_damage_panics(which in 0..4usize, edits in prop::collection::vec(any::<(usize, usize, bool)>(), 1..4)) {
        let (mut bytes, options) = [
            (graphml(TWO_WAY, ROADS).into_bytes(), "graphml cost=km"),
            (b",x,y\nx,0,\"1\"\ny,2,0\n".to_vec(), "matrix"),
            (b"p q {'w': np.int64(3), 'a': [1]}\n".to_vec(), "directed cost=w"),
            (npy("|u1", "False", "2, 2", &[0, 1, 2, 0]), "matrix"),
        ][which].clone();
        for (at, from, is_cut) in edits {
            let (at, byte) = (at % bytes.len(), bytes[from % bytes.len()]);
            if is_cut { _ = bytes.remove(at) } else { bytes[at] = byte }
        }
        match read(bytes, options) {
            Ok(network) => prop_assert!(network.nodes() > 0),
            Err(error) => prop_assert!(!error.to_string().is_empty()),
        }
    }
}
