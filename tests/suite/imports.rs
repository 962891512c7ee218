//! Graphs in: edge lists, the numbered formats, edges in memory and the generators.

use std::io::Cursor;

use hideseek::{Build, Edges, Error, Generator, Import, Input, Network, NodeList, NodeSet, Table};

use crate::support::Folder;

/// Builds the table for a file with this name and text.
fn built(name: &str, text: &str, options: &str) -> Table {
    let folder = Folder::new();
    folder.write(name, text);
    folder.stdout(&format!("hideseek build --graph {name} {options}"));
    Table::open(folder.table_path()).unwrap()
}

/// The distance and the ways for two names with a `>` between them.
fn answer(table: &Table, pair: &str) -> String {
    let (source, target) = pair.split_once('>').unwrap();
    let answer = table.get_by_name(source, target).unwrap();
    let Some(distance) = answer.distance() else { return "none".to_owned() };
    format!("{} {}", table.decimal(distance), answer.ways().map_or("-".into(), |it| it.to_string()))
}

fn names(network: &Network) -> String {
    let names = (0..network.nodes()).map(|node| network.name(node).unwrap());
    names.map(|name| serde_json::to_string(&name).unwrap()).collect::<Vec<_>>().join(" ")
}

fn input(text: &str) -> Input {
    Input::from_reader("f", Cursor::new(text.to_owned()))
}

#[test]
fn edge_lists_give_their_answers() {
    let cases = [
        ("p q 0.7\nq r 0.1\np r 0.8\n", "--directed --cost 3", "p>r", "0.8 2"),
        ("u,v,min\n4,5,8\n4,5,2\n4,5,2\n5,5,1e-40\n", "--directed --cost min", "4>5", "2 1"),
        ("4 5\n5 6\n6 5\n5 4\n", "--undirected", "6>4", "2 1"),
        ("4 5\n5 6\n6 5\n5 4\n", "", "6>4", "2 1"),
        ("4 5\n5 6\n", "--directed", "6>4", "none"),
        ("% made today\n%7E c#\nc# f#\n", "--directed", "%7E>f#", "2 1"),
        ("src,dst\n4.0,5\n5.00,6.0\n", "--directed", "4>6", "2 1"),
        ("1 02\n2 3\n02 4\n", "--directed", "1>3", "none"),
        ("-1 9223372036854775807\n9223372036854775806 3\n", "--directed", "-1>3", "none"),
        ("from\tto\nNone\tSão Tomé\nSão Tomé\tNA\n", "--directed", "None>NA", "2 1"),
        ("From, To, Toll\n4, 5, 0\n5, 6, 0.25\n", "--directed --cost toll", "4>6", "0.25 1"),
        ("4 5 0\n5 6 3\n", "--undirected --cost 3 --no-counts", "6>4", "3 -"),
        ("9 4 5 -1\n9 5 6 x\n", "--directed --unweighted --columns 2,3", "4>6", "2 1"),
        ("p,q\nq,r\n", "--directed --header --columns 1,2", "q>r", "1 1"),
        ("source_id,target_id\np,q\n", "--directed", "p>q", "1 1"),
        ("endPos,startPos\n5,4\n", "--directed", "4>5", "1 1"),
        ("West End,Start Point\np,q\n", "--directed --no-header", "West End>Start Point", "1 1"),
        ("u,v\np,q\nu,v\nq,r\n", "--directed", "p>r", "2 1"),
        ("u,v\na,u\n\"u\",v\nv,d\n", "--directed --header", "a>d", "3 1"),
        ("- --\n-- ---\n--- .\n", "--directed", "->.", "3 1"),
        ("-- ---\n--- .\n", "--directed", "-->.", "2 1"),
        ("n,k\n-,--\n--,.\n", "--directed", "->.", "2 1"),
        ("src dst\n--- ---\n4 5\n", "--directed", "4>5", "1 1"),
        ("| u | v |\n|---|---|\n| p | q |\n", "--directed", "p>q", "1 1"),
        ("from to km\nA B 2,5\nB C 1,5\n", "--directed --cost km", "A>C", "4 1"),
        ("from to\n\"Paris,TX\" Rome\n", "--directed", "Paris,TX>Rome", "1 1"),
        ("#Nodes: 3\n# by hand\n1 2\n2 3\n", "--directed", "1>3", "2 1"),
        ("#\tmine\n1\t2\n#\tnote\n2\t3\n", "--directed", "1>3", "2 1"),
        ("u,v\n#\tmine\np,q\n#\tnote\nq,r\n", "--directed", "p>r", "2 1"),
        ("\"from\" \"to\"\n\"e1\" 1 2\n", "--directed", "1>2", "1 1"),
        ("node1,node2\n1,2\nnode1,node2\n2.0,3\n", "--directed", "1>3", "2 1"),
        ("p1 p2\n1 2\np1 p2\n2.0 3\n", "--directed --header", "1>3", "2 1"),
        ("u,v\nS,U\nU,V\nV,T\n", "--directed", "S>T", "3 1"),
        ("from,to\nstart,end\nend,p\n", "--directed", "start>p", "2 1"),
        ("from,to\n1,2\nS,T\nT,1\n", "--directed", "S>2", "3 1"),
        ("p q\nq r\np q\n", "--directed", "p>r", "2 1"),
        ("u,v\n1,1E+05\n100000,2\n", "--directed", "1>2", "2 1"),
        ("\"u\" \"v\"\n\"1\" \"p\" \"q\"\n", "--directed", "p>q", "1 1"),
        ("0 1\n", "--directed", "0>1", "1 1"),
        ("0\t1\t2\n5\t6\t7\n", "--directed --cost 3", "0>1", "2 1"),
        ("p,q\nr,s\n", "--directed --no-header", "p>q", "1 1"),
        ("[{\"u\":\"p\",\"v\":\"q\",\"w\":1.250}]", "--directed --cost w", "p>q", "1.25 1"),
        ("1 2 0.30000000000000004\n2 3 1e3\n", "--directed --cost 3", "1>3", "1000.3 1"),
        ("1 2 1234567890123456789\n", "--directed --cost 3", "1>2", "1234567890123456789 1"),
        ("1 2 0.04\n2 3 1.25\n", "--directed --cost 3 --decimals 1", "1>3", "1.3 1"),
        ("u;v;w\n1;2;1,125\n2;3;0,5\n", "--directed --cost w", "1>3", "1.625 1"),
        ("u;v;w\n1;2;1.125\n2;3;0.5\n", "--directed --cost w", "1>3", "1.625 1"),
        (
            "u;v;w\n1;2;1,125\n2;3;2.000\n",
            "--directed --cost w --decimal-mark ,",
            "1>3",
            "2001.125 1",
        ),
        (
            "u,v,w\n1,2,\"1,125\"\n2,3,0.5\n",
            "--directed --cost w --decimal-mark .",
            "1>3",
            "1125.5 1",
        ),
        ("1 2 Inf\n1 3 4\n3 2 4\n5 1 +infinity\n", "--directed --cost 3", "1>2", "8 1"),
        ("1 2 Inf\n2 3 1\n", "--directed --cost 3", "1>1", "0 1"),
        ("p,1:q\nq:r;2\n", "--directed --delimiter :", "p,1>r;2", "2 1"),
        ("9 2\n1 2\n2 3\n", "--directed --skip 1", "1>3", "2 1"),
        ("# roads out east\n1 2 5\n", "--directed --cost 3", "1>2", "5 1"),
        ("# dst src km\n1 2 5\n", "--directed --cost km", "2>1", "5 1"),
        ("# src dst sign\n1 2 -1\n", "--directed --unweighted", "1>2", "1 1"),
        ("# ToNode\tFromNode\n# more\n\n01\t2\n", "--directed", "2>01", "1 1"),
        (
            "#p1\tp2\ts\nA\tB\t2\nB\tC\t1\n",
            "--directed --header --columns 1,2 --cost 3",
            "A>C",
            "3 1",
        ),
        ("#p1 p2\nA B\nB C\n", "--directed --header", "A>C", "2 1"),
        ("% sym unweighted\n1 2\n", "--undirected", "2>1", "1 1"),
        ("u,v\n% Robusta,p\n\"% Arabica\",p\n", "--directed", "% Arabica>p", "1 1"),
        ("\"u\",\"v\"\n\"ZA\",\"NA\"\n\"NA\",\"BW\"\n", "--directed", "ZA>BW", "2 1"),
        ("u,v\n1,?\n?,depot\n", "--directed", "1>depot", "2 1"),
        (
            ",source,target\n0,New York,\"Paris, \"\"TX\"\"\"\n",
            "--directed",
            "New York>Paris, \"TX\"",
            "1 1",
        ),
        ("1\t2\nSan Jose\t1\n", "--directed", "San Jose>2", "2 1"),
        ("V1,V2\n1,2\n", "--directed", "1>2", "1 1"),
        ("Edges\nsrc | dst\n----+----\n p | q\n(1 row)\n", "--directed", "p>q", "1 1"),
        ("{\"dst\":\"\\u00e9\",\"\\u0073rc\":\"e\"}\n", "--directed", "e>é", "1 1"),
        ("p 2 q\nq 3 r\n", "--directed --cost 2", "p>r", "5 1"),
        ("from,to\nto,be\n", "--directed --no-header", "from>be", "2 1"),
    ];
    for (text, options, pair, expected) in cases {
        assert_eq!(answer(&built("g.txt", text, options), pair), expected, "{text}");
    }
}

const GENERAL: &str =
    "%%MatrixMarket matrix coordinate real general\n% x\n4 4 2\n1 2 .5\n2 3 2e0\n";
const SYMMETRIC: &str = "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n";
const DIMACS: &str = "c two roads\np sp 4 2\na 1 2 7\nc and\na 2 3 4\n";
const METIS: &str = "% a path, and a lone node\n4 2\n3\n\n1 4\n3\n";

fn matrix(kind: &str, lines: &str) -> String {
    format!("%%MatrixMarket matrix {kind}\n{lines}\n")
}

#[test]
fn numbered_formats_give_their_answers() {
    let cases = [
        ("g.mtx", GENERAL, "", "1>3", "2.5 1"),
        ("g.mtx", GENERAL, "", "3>1", "none"),
        ("g.mtx", GENERAL, "", "4>4", "0 1"),
        ("g.txt", GENERAL, "--undirected --unweighted", "3>1", "2 1"),
        ("g.MTX", SYMMETRIC, "", "1>3", "2 1"),
        (
            "g",
            &matrix("coordinate real symmetric", "2 2 3\n1 1 -4\n1 1 nan\n2 1 3"),
            "",
            "1>2",
            "3 1",
        ),
        ("g", &matrix("coordinate pattern general", "2 2 2\n1 2\n1 2"), "", "1>2", "1 1"),
        ("g", &matrix("coordinate real general", "2 2 2\n1 2 3\n2 1 inf"), "", "2>1", "none"),
        (
            "g",
            &matrix("coordinate real general", "2 2 2\n1 2 3\n2 1 2"),
            "--undirected",
            "1>2",
            "2 1",
        ),
        ("g", &matrix("coordinate unsigned-integer general", "2 2 1\n1 2 3"), "", "1>2", "3 1"),
        (
            "g",
            &matrix("coordinate real skew-symmetric", "2 2 1\n2 1 -3"),
            "--unweighted",
            "1>2",
            "1 1",
        ),
        (
            "g",
            &matrix("coordinate complex hermitian", "2 2 1\n2 1 0 -3"),
            "--unweighted",
            "1>2",
            "1 1",
        ),
        ("g", &matrix("array real general", "2 2\n-1\n0.0\n7\n0"), "", "1>2", "7 1"),
        ("g", &matrix("array real general", "2 2\n-1\n0.0\n7\n0"), "", "2>1", "none"),
        ("g", &matrix("array integer symmetric", "3 3\n0\n4\n0\n0\n5\n0"), "", "1>3", "9 1"),
        ("g", &matrix("array real skew-symmetric", "3 3\n4\n0\n-5"), "--unweighted", "1>3", "2 1"),
        ("g.gr", DIMACS, "", "3>1", "none"),
        ("g.txt", DIMACS, "--undirected", "3>1", "11 1"),
        ("g.graph", METIS, "", "4>1", "2 1"),
        ("g.graph", METIS, "", "2>1", "none"),
        ("g.graph", "3 2 1\n2 5\n1 5 3 6\n2 6\n", "", "1>3", "11 1"),
        ("g.graph", "2 1 111 2\n9 9 9 2 5\n9 9 9 1 5\n", "", "1>2", "5 1"),
        ("g.graph", "2 1 010\n9 2\n9 1\n", "", "1>2", "1 1"),
    ];
    for (name, text, options, pair, expected) in cases {
        assert_eq!(answer(&built(name, text, options), pair), expected, "{text}");
    }
}

#[test]
fn packed_and_piped_files_give_the_same_table() {
    let folder = Folder::new();
    folder.write("g.graph", METIS);
    folder.write("g.gr", DIMACS);
    folder.stdout("hideseek build --graph g.graph -t a && gzip g.graph");
    folder.stdout("hideseek build --graph g.graph.gz -t b && cmp a b");
    folder.stdout("hideseek build --graph g.gr -t c");
    folder.stdout("gzip < g.gr | hideseek build --graph - -t d && cmp c d");
    folder.stdout(
        "hideseek build --max 9 && hideseek export -o g.parquet && hideseek export -o g.csv",
    );
    let build = "hideseek build --directed --cost distance --graph";
    folder.stdout(&format!("{build} g.parquet -t e && {build} g.csv -t f && cmp e f"));
}

#[test]
fn a_fault_names_its_line_and_leaves_the_old_table() {
    let folder = Folder::with_table(3);
    let old = std::fs::read(folder.table_path()).unwrap();
    let cost = "--directed --cost 3";
    let cases = [
        ("g", "4 5\n5 6\n", "", "say which, with --directed or --undirected"),
        ("g", "u,v,w\n4,5,6\n", "--directed", "g, line 2: there are 3 columns"),
        ("g", "u,v\np,q\n,r\n", "--directed", "g, line 3: the source is missing"),
        ("g", "u;v\n1;2\n2;1.000\n", "--directed", "line 3: `1.000` may be a number in groups"),
        ("g", "u,v\n4,5\n5,6\n6,nan\n", "--directed", "line 4: `nan` is a missing value"),
        ("g", "cat,dog\np,q\n", "--directed", "line 1: `cat,dog` may be a header or a row"),
        ("g", "4 5 9\n", "--directed --unweighted", "as in --columns 1,2"),
        ("g", "1 2 7 1000\n", cost, "are the source and the target"),
        ("g", "Road_to_Rio\tMan_from_Mars\np\tq\n", "--directed", "--header or --no-header"),
        ("g", "West End,Start Point\np,q\n", "--directed", "--header or --no-header"),
        ("g", "0\t1\t2\np\tq\t7\n", cost, "--header or --no-header"),
        ("g", "u,v\na,u\nu,v\nv,d\n", "--directed --header", "line 3: this line looks like"),
        ("g", "u v\n-- ---\n--- .\n", "--directed", "line 2: this line looks like"),
        ("g", "4 3\n1 2 5\n2 3 5\n3 4 5\n", cost, "may be the numbers of nodes and edges"),
        (
            "g",
            "source,target\n1,2\nto,from\n3,2\n",
            "--directed",
            "line 3: this line looks like another",
        ),
        (
            "g",
            "u,v\np,q\nv,u\nr,q\nv,u\n",
            "--directed --header",
            "line 3: this line looks like another",
        ),
        ("g", "u,v\n1,2\nhead,tail\n3,2\n", "--directed", "line 3: this line looks like another"),
        ("g", "# u v\nnode1 node2\n1 2\n", "--directed", "line 2: this line looks like another"),
        ("g", "u,v,note\nParis, TX,Rome,\n", "--directed --unweighted", "needs quotes"),
        ("g", "\"u\",\"v\"\n\"p\",\"q\",3\n", "--directed", "line 2: `\"p\",\"q\",3` has 3 cells"),
        ("g", "#a,#b\n# x\nc,d\nd,e\n", "--directed", "line 1: `#a,#b` may be a comment or a row"),
        ("g", "u\tv\na\tb\n#\tb\n", "--directed", "may be a comment or a row"),
        ("g", "u,v\n1,1.23457E+11\n", "--directed", "line 2: `1.23457E+11` is an id that"),
        ("g", "{\"u\":[1,2],\"v\":[2,3]}", "--directed", "a record for each pair"),
        ("g", "{\"u\":1,\"v\":2}\n{\"u\":2,\"v\":3,\"w\":5}", "--directed", "line 2: there are 3"),
        ("g", "from to\nNew York,Rome\n", "--directed", "line 2: `New York,Rome` may be split at"),
        ("g", "u,v\nA,B\nU,V\n", "--directed", "line 3: this line looks like another"),
        ("g", "# nothing\n", "--directed", "there is no edge in g"),
        ("g", "4 5 1\n5 6 -0.5\n", cost, "line 2: the cost `-0.5` is negative"),
        ("g", "4 5 1\n5 6 NaN\n", cost, "line 2: the cost `NaN` is a missing value"),
        ("g", "4 5 1\n5 6 -Inf\n", cost, "line 2: the cost `-Inf` is negative"),
        ("g", "4,5,2.125\n5,6,\"0,5\"\n", cost, "line 1: the cost may be 2.125 or 2125"),
        ("g", "4;5;2,125\n5;6;0.5\n", cost, "--decimal-mark . or --decimal-mark ,"),
        ("g", "4;5;0,5\n5;6;0.5\n", cost, "line 2: this cost has another decimal mark"),
        ("g", "4;5;0.5\n", "--directed --cost 3 --decimal-mark ,", "has the other decimal mark"),
        ("g", "# targets from Rome\n1 2 5\n", cost, "--no-header if it is only a comment"),
        ("g", "# p q\nA B\nB C\n", "--directed --header", "line 1: the header may be this comment"),
        ("g", "% bip unweighted\n1 1\n", "--undirected", "line 1: this graph is bipartite"),
        ("g", "% sym positive\n1 2\n", "--directed", "--undirected in place of --directed"),
        (
            "g",
            "u,v\n1,2\n2,9007199254740992.0\n",
            "--directed",
            "line 3: `9007199254740992.0` is an id",
        ),
        ("g", "u,v\n1e+19,1.5e+19\n", "--directed", "line 2: `1e+19` is an id that"),
        ("g", "1,2\n2,#REF!\n", "--directed", "line 2: `#REF!` is no node"),
        ("g", "1,2\n#REF!,2\n", "--directed", "line 2: `#REF!` is no node"),
        ("g", "1,2\n2,3\u{a0}000\n", "--directed", "000` needs plain digits"),
        ("g", "1,2\n2,?\n", "--directed", "line 2: `?` is no node"),
        ("g", "1,2\n2,3 # ford\n", "--directed", "line 2: `3 # ford` is no node"),
        ("g", "\"u\",\"v\"\n\"p\",\"q\"\n\"q\",NA\n", "--directed", "line 3: `NA` is a missing"),
        ("g", "\"p\",NA\n\"q\",\"p\"\n", "--directed", "line 1: `NA` is a missing"),
        ("g", "u,v\np,% q\n% q,r\n", "--directed", "line 3: `% q,r` may be a comment or a row"),
        ("g", "% q,r\np,% q\n", "--directed --no-header", "line 1: `% q,r` may be a comment"),
        ("g", "#p q\nq r\n", "--directed --no-header", "line 1: `#p q` may be a comment"),
        ("g", "from,to\nto,be\n", "--directed", "line 1: `from,to` may be a header or a row"),
        ("g", "left,right\n1,2\n", "--directed", "line 1: `left,right` may be a header or a row"),
        ("g", "0,1\n1,2\n", "--directed", "line 1: `0,1` may be a header or a row"),
        ("g", "4,5,1\n5,6,\n", cost, "line 2: the cost is missing"),
        ("g", "4;5;7\n5;6;1,500\n", cost, "line 2: the cost may be 1.5 or 1500"),
        ("g", "4;5;7\n5;6;1.500\n", cost, "line 2: the cost may be 1.5 or 1500"),
        ("g", "4 5 1e30\n", cost, "give them in a larger unit"),
        ("g", "4 5 0\n5 6 1\n", "--undirected --cost 3 --counts", "--no-counts"),
        ("g.mtx", "2 2 0\n", "", "line 1: the banner"),
        ("g", &matrix("array pattern general", "2 2"), "", "line 1: the banner has `pattern`"),
        ("g", &matrix("array real general", "2 2\n0\n1"), "", "line 4: an entry is missing"),
        ("g", &matrix("coordinate complex general", "2 2 0"), "", "--unweighted reads its"),
        ("g", &matrix("coordinate real skew-symmetric", "2 2 0"), "", "--unweighted reads its"),
        (
            "g",
            &matrix("coordinate real general", "3 3 3\n1 2 3\n2 3 1\n1 2 4"),
            "",
            "line 5: this repeats the entry of line 3",
        ),
        (
            "g",
            &matrix("coordinate real symmetric", "2 2 2\n1 2 3\n2 1 3"),
            "",
            "line 4: this repeats",
        ),
        ("g.mtx", &GENERAL.replace("4 4 2", "4 5 2"), "", "line 3: the matrix is 4 by 5"),
        ("g.mtx", &GENERAL.replace("4 4 2", "4 4 3"), "", "line 3: this promises 3 edges"),
        ("g.mtx", &GENERAL.replace("4 4 2", "4 4 1"), "", "line 5: there are more edges"),
        ("g.gr", &DIMACS.replace("a 1", "a 0"), "", "line 3: 0 is no node"),
        ("g.gr", "p sp 5 99999999999999999\n", "", "line 1: 5 nodes and 99999999999999999 edges"),
        ("g", "p edge 2 1\ne 1 2\n", "", "line 1: `p edge 2 1` stands where"),
        ("g.graph", "3 1\n2\n1\n", "", "line 3: the file ends after 2 of its 3 nodes"),
        ("g.graph", "2 1\n2\n1\n1\n", "", "line 4: there are more nodes"),
        ("g.graph", "3 1\n\n3\n1\n", "", "line 4: 3 lists 1, but 1 does not list 3"),
    ];
    for (name, text, options, message) in cases {
        folder.write(name, text);
        folder.assert_fails(
            &format!("hideseek build --force --graph {name} {options}"),
            1,
            &[message],
        );
    }
    folder.write("g", b"u,v\np,q\nq,caf\xe9\n");
    folder.assert_fails("hideseek build --force --graph g --directed", 1, &["line 3", "not UTF-8"]);
    let endless = "ulimit -v 1000000; yes 1 2 | hideseek build --force --graph - --directed";
    folder.assert_fails(endless, 1, &["the graph would take", "memory"]);
    assert_eq!(std::fs::read(folder.table_path()).unwrap(), old);
}

#[test]
fn options_that_do_not_apply_are_refused() {
    let folder = Folder::new();
    folder.write("g.mtx", SYMMETRIC);
    folder.write("g.graph", METIS);
    let cases = [
        ("--graph g.mtx --directed", "leave out --directed"),
        ("--graph g.graph --directed", "leave out --directed"),
        ("--graph g.mtx --cost 3", "leave out --cost"),
        ("--graph g.mtx --delimiter ,", "leave out --delimiter"),
        ("--generate kron:4 --skip 1", "--skip"),
        ("--skip 1", "--graph"),
        ("--graph g.mtx --no-header", "leave out --no-header"),
        ("--graph g.mtx --decimals 2", "leave out --decimals"),
        ("--graph g.mtx --moves x+1", "--moves"),
        ("--graph g.mtx --seed 2", "--seed"),
        ("--generate kron:4 --directed", "--directed"),
        ("--generate kron:4 --max 5", "--max"),
        ("--generate kron:4 --graph g.mtx", "--graph"),
        ("--generate kron:64", "from 1 to 25"),
        ("--generate grid:4", "roads:SIDE"),
        ("--max 5 --unweighted", "--unweighted"),
        ("--undirected", "--graph"),
        ("--seed 2", "--generate"),
    ];
    for (options, message) in cases {
        folder.assert_fails(&format!("hideseek build {options}"), 2, &[message]);
    }
    folder.assert_fails("hideseek build --graph g.mtx -t g.mtx --force", 1, &["will not replace"]);
    folder.assert_fails("hideseek bench --graph g.mtx --json ./g.mtx", 1, &["will not replace"]);
    assert_eq!(folder.read("g.mtx"), SYMMETRIC);
}

#[test]
fn the_advised_decimals_fit() {
    // One cost overflows when it is scaled, or only a sum does, or the sum even at fewer places.
    let cases = [("1e-12", "1e10", 8), ("0.001", "5e15", 2), ("1e-300", "9e16", 2)];
    for (small, large, advised) in cases {
        let text = format!("1 2 {small}\n2 3 {large}\n3 4 {large}\n");
        let import = Import { directed: Some(true), cost: Some("3".into()), ..Import::default() };
        let error = import.read(input(&text)).unwrap_err();
        assert!(matches!(error, Error::CostsTooLarge { decimals } if decimals == Some(advised)));
        Import { decimals: Some(advised), ..import }.read(input(&text)).unwrap();
    }
}

#[test]
fn costs_are_rounded_to_fit_only_where_that_hardly_changes_them() {
    let network = |small: f64, decimals| {
        let mut edges = Edges::default();
        for (from, cost) in [(1, small), (2, 98_765.432_109_876_5), (3, f64::INFINITY)] {
            edges.push_with_cost(from, from + 1, cost).unwrap();
        }
        edges.into_network(Some(true), decimals)
    };
    let rounded = network(1.0 / 81.0, None).unwrap();
    assert_eq!((rounded.decimals(), rounded.nodes(), rounded.arcs()), (13, 4, 2));
    assert!(!rounded.notes().is_rounded && rounded.notes().infinite_edges == 1);
    assert!(network(1e-4 / 81.0, None).unwrap().notes().is_rounded);
    assert!(!network(0.5, None).unwrap().notes().is_rounded);
    assert!(!network(1.0 / 81.0, Some(3)).unwrap().notes().is_rounded);
    for refused in [network(1e-7 / 81.0, None), network(1.0 / 81.0, Some(15))] {
        assert!(matches!(refused, Err(Error::CostsTooLarge { decimals: Some(13) })));
    }
}

#[test]
fn long_fractions_and_unasked_rounding_show_computed_costs() {
    let are_computed = |costs: &[&str], decimals| {
        let mut edges = Edges::default();
        for (from, &cost) in (0..).zip(costs) {
            edges.push_with_cost(from, from + 1, cost).unwrap();
        }
        edges.into_network(Some(true), decimals).unwrap().notes().has_computed_costs
    };
    for cost in ["0.3333333333333333", "1.234567890123", "0.0001234567890123"] {
        assert!(are_computed(&["1", cost], None), "{cost}");
        assert!(!are_computed(&["1", cost], Some(16)), "{cost}");
    }
    for cost in ["0.30000000000000004", "1.23456789012", "1234567890123456", "1e-15", "inf"] {
        assert!(!are_computed(&["1", cost], None), "{cost}");
    }
    assert!(are_computed(&["1.00000000001", "1e9"], None));
}

#[test]
fn the_summary_names_what_may_be_a_slip() {
    let folder = Folder::new();
    let summary = |text: &str| {
        folder.write("g", text);
        folder.run("hideseek build --graph g --directed --cost w --force").stderr
    };
    let slips = summary("u,v,w\n1,2,0.00000123456789012345\n2,l3,98765.5\n2,4,inf\n");
    for part in ["because of \"l3\" on line 3", "rounded to 13 decimal", "1 edge of infinite"] {
        assert!(slips.contains(part), "{slips}");
    }
    let alike = summary("u,v,w\nOslo,Malmö,1\nOSLO,Malmo\u{308},1\noslo,7,1\n");
    assert!(alike.contains("5 names differ only in case or Unicode form, such as \"Oslo\" and"));
    assert!(!alike.contains("because of") && !alike.contains("rounded"), "{alike}");
}

#[test]
fn nodes_are_rising_integers_or_text_as_first_seen_or_as_listed() {
    let read = |text, list: Option<&str>| {
        let nodes = list.map(|list| NodeList::read(input(list))).transpose()?;
        Import { directed: Some(true), nodes, ..Import::default() }.read(input(text))
    };
    let order = |text, list| names(&read(text, list).unwrap());
    assert_eq!(order("30 4\n-2 30.0\n", None), "-2 4 30");
    assert_eq!(order("1e+05 4\n3.000000e+00 100000\n", None), "3 4 100000");
    assert_eq!(order("1e+05 4\n", Some("100000\n4\n")), "100000 4");
    assert_eq!(order("2.000 1.000\n", None), "1 2");
    assert_eq!(order("z y\nx y\n", None), r#""z" "y" "x""#);
    assert_eq!(order("9 8\n8.0 07\n6 9\n", None), r#""9" "8" "8.0" "07" "6""#);
    assert_eq!(order("4 9\n", Some("# all\n9\n\n7.0\n4\n")), "9 7 4");
    assert_eq!(order("4 9\n", Some("9\n\"#a, b\"\n4\nc\n")), r##""9" "#a, b" "4" "c""##);

    let fault = |text, list| read(text, Some(list)).unwrap_err().to_string();
    assert_eq!(fault("4 9\n9 5\n", "4\n9\n"), "f, line 2: 5 is not in the list of nodes");
    assert_eq!(fault("4 9\n", "4\n9\n\n4.0\n"), "f, line 4: 4 is listed twice");
    assert_eq!(fault("p q\n", "p\nq\np\n"), "f, line 3: `p` is listed twice");
    assert!(fault("u;v\n1.000;2\n", "1\n2\n1000\n").contains("may be a number in groups"));
    assert!(fault("4 9\n", "4\nNA\n9\n").starts_with("f, line 2: `NA` is a missing value"));
}

#[test]
fn edges_in_memory_name_the_bad_element() {
    let mut edges = Edges::among(NodeList::of([8, 3, 5]).unwrap());
    edges.push_with_cost(8, 3, 0.1 + 0.2).unwrap();
    edges.push_with_cost(3, "5", "1.50").unwrap();
    let faults = [
        (edges.push_with_cost(3, 5, f64::NAN), "the cost `NaN` is a missing value"),
        (edges.push_with_cost(3, 5, f64::NEG_INFINITY), "the cost `-inf` is negative"),
        (edges.push_with_cost(3, 5, -2), "the cost `-2` is negative"),
        (edges.push_with_cost(3, 4, 1), "4 is not in the list"),
        (edges.push(3, 5), "some edges have a cost"),
    ];
    for (outcome, cause) in faults {
        let message = outcome.unwrap_err().to_string();
        assert!(message.starts_with(&format!("the edges, element 2: {cause}")), "{message}");
    }
    let graph = Some(edges.into_network(Some(false), None).unwrap());
    let table = Folder::new().build(&Build { graph, ..Build::default() });
    assert_eq!((answer(&table, "5>8"), table.decimals()), ("1.8 1".into(), 1));
    assert!(Edges::default().push("p", "").unwrap_err().to_string().ends_with("a name is empty"));
}

#[test]
fn names_in_memory_keep_their_type() {
    let mut edges = Edges::default();
    edges.push("17", "3").unwrap();
    let mixed = edges.push("3", 17).unwrap_err().to_string();
    assert!(mixed.contains("element 1: 17 is an integer among strings"), "{mixed}");
    let graph = Some(edges.into_network(Some(true), None).unwrap());
    let table = Folder::new().build(&Build { graph, ..Build::default() });
    let again = Folder::new().build(&Build::like(&table).unwrap());
    assert_eq!([table.name(0).unwrap(), again.name(0).unwrap()], ["17".into(), "17".into()]);
}

#[test]
fn generated_graphs_follow_their_seed() {
    let generate = |spec: &str, seed| spec.parse::<Generator>().unwrap().generate(seed).unwrap();
    let table = |spec, seed| {
        let (graph, sources) = (Some(generate(spec, seed)), NodeSet::of([0]));
        Folder::new().build(&Build { graph, sources, ..Build::default() })
    };
    let sizes = ["kron:10", "urand:10", "roads:32"].map(|spec| {
        let graph = generate(spec, 1);
        assert_ne!(graph.arcs(), generate(spec, 2).arcs());
        (graph.nodes(), graph.arcs(), graph.is_directed())
    });
    // Published timings rest on these graphs, so no release may change them.
    assert_eq!(sizes, [(1024, 21132, false), (1024, 32228, false), (1024, 2858, false)]);
    let roads = table("roads:32", 3);
    assert!((0..1024).all(|node| roads.get(0, node).unwrap().distance().is_some()));
}

#[test]
fn sets_choose_the_stored_pairs() {
    let folder = Folder::new();
    let sides = |options: &str| {
        folder.stdout(&format!("hideseek build --force {options}"));
        let Build { sources, targets, .. } =
            Build::like(&Table::open(folder.table_path()).unwrap()).unwrap();
        [sources, targets]
    };
    folder.write("list", "# two\n1e1\n3\n");
    let chosen = sides("--max 10^2 --sources @list --targets 99..");
    assert_eq!(chosen, [NodeSet::of([10, 3]), NodeSet::of([99, 100])]);
    folder.write("numbers", "-5 40\n40 7\n");
    let chosen = sides("--graph numbers --directed --sources -5..40 --targets 7..=40");
    assert_eq!(chosen, [NodeSet::of([-5, 7]), NodeSet::of([7, 40])]);
    folder.write("text", "u v\n1e6 1..3\n@list 007\n");
    for name in ["1e6", "1..3", "@list", "007"] {
        let chosen = sides(&format!("--graph text --directed --targets {name}"));
        assert_eq!(chosen, [NodeSet::All, NodeSet::of([name])]);
    }
    folder.assert_fails("hideseek build --graph text --directed --sources 7", 1, &["no node `7`"]);
    folder.assert_fails("hideseek build --sources 3..3", 2, &["is empty"]);
    folder.write("list", "3\nx\n");
    folder.assert_fails(
        "hideseek build --sources @list",
        1,
        &["list, line 2: `x` is not a number"],
    );
}

#[test]
fn the_summary_counts_what_was_dropped_and_suggests_a_stored_pair() {
    let folder = Folder::new();
    folder.write("g", "u,v\n-p,it's $HOME\x1b\n-p,q\n-p,q\nq,q\nq,q\n");
    folder.write("list", "it's $HOME\x1b\n");
    let summary =
        folder.run("hideseek build --graph g --directed --sources -p --targets @list").stderr;
    for part in [
        "3 nodes and 2 directed edges",
        "1 parallel edge left out",
        "2 edges from a node to itself",
        "1 source to 1 target",
    ] {
        assert!(summary.contains(part) && !summary.contains('\x1b'), "{summary}");
    }
    let words = summary.split("Try: hideseek-lookup").nth(1).unwrap();
    assert_eq!(folder.stdout(&format!("printf '%s|' {words}")), "--|-p|it's $HOME\x1b|");
}

#[test]
fn bench_takes_its_problem_from_a_named_table() {
    let folder = Folder::new();
    let bench = |options: &str| {
        let fixed = "--kernels queue --threads 1 --trials 1 --json b.json";
        folder.stdout(&format!("hideseek {options} {fixed}"));
        let json: serde_json::Value = serde_json::from_str(&folder.read("b.json")).unwrap();
        let result = &json["results"][0];
        let pairs =
            result["pairs_per_second"].as_f64().unwrap() * result["seconds"][0].as_f64().unwrap();
        pairs.round() as u64
    };
    folder.stdout("hideseek build --generate roads:5 --sources 0..3 -t g");
    folder.stdout("hideseek build --moves x+3,x-1 --ceiling 49");
    assert_eq!(bench("bench -t g"), 3 * 25);
    assert_eq!(bench("-t g bench --sources 7"), 25);
    assert_eq!(bench("bench -t hideseek.table"), 50 * 50);
    assert_eq!(bench("bench -t hideseek.table --max 9"), 10 * 10);
    assert_eq!(bench("bench --max 59"), 60 * 60);
    folder.assert_fails("hideseek bench -t g --max 9", 2, &["--max does not go with --table"]);
}

#[test]
fn a_contests_size_line_is_not_taken_for_an_edge() {
    let folder = Folder::new();
    folder.write("sized", "# a contest\n4 3\n1 2\n2 3\n1 4\n");
    let build = "hideseek build --undirected --force --graph";
    for options in ["", "--unweighted"] {
        folder.assert_fails(
            &format!("{build} sized {options}"),
            1,
            &["line 2: `4 3`", "--no-header"],
        );
    }
    folder.stdout(&format!("{build} sized --no-header"));
    folder.stdout(&format!("echo 5 1 | cat sized - | {build} -"));
}
