"""Read hideseek's files back with their real readers, and compare the values.

Usage: readers.py FOLDER, where the folder holds the two binaries. `.ci/run` runs this.
"""

import datetime
import decimal
import json
import os
import random
import re
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import duckdb
import networkx
import numpy
import pandas
import pyarrow.parquet
import scipy.sparse.csgraph
from table_reader import open_folder, open_table

ROOT = Path(__file__).resolve().parent.parent
BINARIES = Path(sys.argv.pop(1)).resolve()
COLUMNS = ["n", "k", "distance", "ways"]


def run(line, status=0):
    path = f"{BINARIES}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(line, shell=True, env={"PATH": path}, capture_output=True, check=False)
    assert done.returncode == status, done.stderr
    return (done.stderr if status else done.stdout).decode()


def looked_up(table, pairs, fields="distance,ways"):
    """The rows that single lookups give, by way of the judge's format."""
    Path("pairs.txt").write_text("".join(f"{n} {k}\n" for n, k in pairs))
    lines = iter(run(f"hideseek-lookup -t {table} --fields {fields} < pairs.txt").splitlines())
    parse = {
        "distance": lambda line: None if line == "-1" else int(line),
        "ways": int,
        "route": lambda line: [int(word) for word in line.split()],
    }
    return [(*pair, *(parse[name](next(lines)) for name in fields.split(","))) for pair in pairs]


def frame_rows(frame):
    rows = frame.astype(object).itertuples(index=False)
    return [tuple(None if pandas.isna(value) else value for value in row) for row in rows]


NAMINGS = {
    "counted": lambda node: node - 3,
    "integers": lambda node: (node - 20) * 7**19,
    "text": lambda node: ['=1+"{}"', "a,\t{}", "two\nlines {}", "#é{}"][node % 4].format(node),
}


def built_graph(naming, is_directed, places=0, options=""):
    """Builds the table of a seeded graph with ties and islands. Its costs are in whole units."""
    graph = networkx.gnm_random_graph(90, 170, seed=places, directed=is_directed)
    graph = networkx.relabel_nodes(graph, NAMINGS[naming])
    costs = random.Random(1)
    with open("edges.jsonl", "w") as file:
        for u, v, edge in graph.edges(data=True):
            edge["weight"] = costs.randint(1, 3)
            print(json.dumps({"u": u, "v": v, "w": edge["weight"] / 10**places}), file=file)
        # Loops are ignored, and name the nodes that have no edge.
        file.writelines(json.dumps({"u": u, "v": u, "w": 1}) + "\n" for u in graph)
    direction = "--directed" if is_directed else "--undirected"
    run(f"hideseek build --force --graph edges.jsonl --cost w {direction} {options}")
    return graph


def exported(fields):
    lines = run(f"hideseek export --format jsonl --fields {fields}").splitlines()
    return [tuple(json.loads(line).values()) for line in lines]


class Readers(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, ROOT)
        os.chdir(folder.name)

    def tables(self):
        """Each way of storing, and then distances past 2^32 with ways past 2^63."""
        run("hideseek build -t wide.table --max 92 --moves x+1:500000000,x+2:1000000000")
        golden = ROOT / "data" / "golden"
        return [
            *(golden / f"{name}.table" for name in ["cells", "runs", "transposed"]),
            "wide.table",
        ]

    def test_rows(self):
        pairs = [(n, k) for n in range(40) for k in range(3, 93)]
        nullable = {"distance": "Int64", "ways": "UInt64"}
        for table in self.tables():
            expected = looked_up(table, pairs)
            for extension in ["csv", "tsv", "jsonl", "parquet"]:
                run(f"hideseek export -t {table} --sources 0..40 --targets 3..=92 -o e.{extension}")
            types = "{n: 'INT', k: 'INT', distance: 'BIGINT', ways: 'UBIGINT'}"
            for source in [
                f"read_csv('e.csv', columns={types})",
                f"read_csv('e.tsv', columns={types})",
                f"read_json('e.jsonl', columns={types})",
                "'e.parquet'",
            ]:
                self.assertEqual(duckdb.sql(f"select * from {source}").fetchall(), expected)
            for frame in [
                pandas.read_csv("e.csv", dtype=nullable),
                pandas.read_csv("e.tsv", sep="\t", dtype=nullable),
                pandas.read_json("e.jsonl", lines=True, dtype=nullable),
                pandas.read_parquet("e.parquet"),
                pandas.read_parquet("e.parquet", engine="fastparquet"),
            ]:
                self.assertEqual(list(frame.columns), COLUMNS)
                self.assertEqual(frame_rows(frame), expected)
            rows = pyarrow.parquet.read_table("e.parquet").to_pylist()
            self.assertEqual([tuple(row.values()) for row in rows], expected)

    def test_matrices(self):
        pairs = [(n, k) for n in range(30) for k in range(5, 93)]
        for table in self.tables():
            rows = looked_up(table, pairs)
            wide = {"distance": "int64", "ways": "uint64"} if table == "wide.table" else {}
            for column, field in [(2, "distance"), (3, "ways")]:
                region = "--sources 0..30 --targets 5..=92"
                marker = "--unreachable -1" if field == "distance" else ""
                run(f"hideseek export -t {table} {region} --fields {field} {marker} -o m.npy")
                matrix = numpy.load("m.npy", mmap_mode="r")
                self.assertEqual((matrix.shape, matrix.dtype), ((30, 88), wide.get(field, "int32")))
                expected = [-1 if row[column] is None else row[column] for row in rows]
                self.assertEqual(matrix.ravel().tolist(), expected)

    def test_statistics(self):
        Path("g.csv").write_text("a,b,0.5\nb,c,2\n")
        run("hideseek build --graph g.csv --directed --cost 3 --targets b -t g.table")
        for table in ["g.table", ROOT / "data" / "golden" / "runs.table"]:
            for options in ["", "--by source", "--by target", "--by source --centrality"]:
                run(f"hideseek stats -t {table} {options} -o s.parquet")
                lines = run(f"hideseek stats -t {table} {options} --format jsonl").splitlines()
                rows = pyarrow.parquet.read_table("s.parquet").to_pylist()
                self.assertEqual(rows, [json.loads(line) for line in lines])

    def test_near_pairs_and_next_nodes(self):
        for naming in NAMINGS:
            built_graph(naming, True)
            routes = exported("distance,route")
            expected = [
                (source, target, route[1] if distance else None)
                for source, target, distance, route in routes
                if distance is not None and distance <= 4
            ]
            for name in ["n.parquet", "n.jsonl"]:
                run(f"hideseek export --distance 0..=4 --fields next -o {name}")
                self.assertEqual(duckdb.sql(f"select * from '{name}'").fetchall(), expected)

    def test_routes_and_metadata(self):
        table, fields = ROOT / "data" / "golden" / "cells.table", "route,distance"
        expected = looked_up(table, [(n, k) for n in range(20) for k in range(20)], fields)
        for name in ["r.parquet", "r.jsonl"]:
            run(f"hideseek-lookup -t {table} --fields {fields} -i pairs.txt -o {name}")
            self.assertEqual(duckdb.sql(f"select * from '{name}'").fetchall(), expected)
        rows = pyarrow.parquet.read_table("r.parquet").to_pylist()
        self.assertEqual([tuple(row.values()) for row in rows], expected)
        metadata = pyarrow.parquet.read_metadata("r.parquet").metadata
        self.assertEqual(metadata[b"hideseek.moves"], b"x+4,x-6:3,x*3,x/2")
        self.assertEqual(metadata[b"hideseek.ceiling"], b"120")

    def test_moves_and_grades(self):
        table = ROOT / "data" / "golden" / "runs.table"
        routes = {"n": [5, 5, 5], "k": [9, 9, 5], "moves": [["2x", "-1"], ["x*3"], []]}
        pyarrow.parquet.write_table(pyarrow.table(routes), "q.parquet")
        run(f"hideseek grade -t {table} -i q.parquet --fields moves -o g.parquet")
        self.assertEqual(
            duckdb.sql("select * from 'g.parquet'").fetchall(),
            [
                (5, 9, "optimal", 2, 2, None, ["x*2", "x-1"]),
                (5, 9, "illegal", None, 2, 1, ["x*2", "x-1"]),
                (5, 5, "optimal", 0, 0, None, []),
            ],
        )

    def test_fastparquet_reads_values_of_every_width_in_any_order(self):
        run("hideseek build -t wide.table --max 92 --moves x+1:500000000,x+2:1000000000")
        run("hideseek build -t long.table --max 100000 --moves x+1:1300")
        for table in ["wide.table", "long.table"]:
            for extension in ["csv", "parquet"]:
                run(f"hideseek sample -t {table} --count 4000 --seed 0 -o s.{extension}")
            expected = pandas.read_csv("s.csv", dtype={"ways": "UInt64"})
            frame = pandas.read_parquet("s.parquet", engine="fastparquet")
            self.assertEqual(frame_rows(frame), frame_rows(expected))

    def test_parquet_queries_of_every_number_type(self):
        table = ROOT / "data" / "golden" / "runs.table"
        lookup = f"hideseek-lookup -t {table} -i q.parquet"
        whole = ["int8", "uint32", "int64", "uint64", "float32", "float64", "string"]
        columns = [pyarrow.array([5, 1]).cast(kind) for kind in whole]
        columns.append(pyarrow.array([decimal.Decimal("5.00"), decimal.Decimal("1.00")]))
        for column in columns:
            queries = pyarrow.table({"goal": [17, 2], "start": column})
            pyarrow.parquet.write_table(queries, "q.parquet", compression="zstd")
            self.assertEqual(run(lookup), "n,k,distance,ways\n5,17,4,2\n1,2,1,2\n")
        for value, words in [
            (datetime.date(1970, 1, 6), "neither numbers nor text"),
            (decimal.Decimal("0.05"), "not a whole number"),
            (1.234, "not a whole number"),
            (float("nan"), "row 1: N is missing"),
        ]:
            pyarrow.parquet.write_table(pyarrow.table({"n": [value], "k": [17]}), "q.parquet")
            self.assertIn(words, run(lookup, status=1))

    def test_parquet_edges_keep_their_names(self):
        def build(status=0, **columns):
            pyarrow.parquet.write_table(pyarrow.table(columns), "g.parquet")
            return run("hideseek build --graph g.parquet --directed --cost w --force", status)

        ids = pyarrow.array([decimal.Decimal(-1), decimal.Decimal(30)], pyarrow.decimal128(38, 2))
        build(u=ids, v=[30.0, 7.0], w=[decimal.Decimal("1.250"), decimal.Decimal("2.125")])
        self.assertEqual(run("hideseek-lookup -- -1 7"), "3.375\n1\n")
        build(u=[1.5], v=[2.5], w=[1.125])
        self.assertEqual(run("hideseek-lookup 1.5 2.5"), "1.125\n1\n")
        self.assertIn("`v` holds neither", build(status=1, u=["a"], v=[["b", "c"]], w=[1]))
        minutes = [datetime.timedelta(minutes=5)]
        self.assertIn("Duration", build(status=1, u=["a"], v=["b"], w=minutes))
        for kind, bits in [("float32", 24), ("float64", 53)]:
            ids = pyarrow.array([2.0**bits - 1, 2.0**bits], kind)
            self.assertIn("row 2: a node's id", build(status=1, u=ids, v=[1, 2], w=[1, 1]))
        build(u=pandas.Categorical(["b", "a"]), v=["c", "b"], w=[float("inf"), 2.0])
        self.assertEqual(run("printf 'a b\\nb c' | hideseek-lookup"), "2\n1\n-1\n0\n")

    def test_a_kept_frame_keeps_its_categories_and_its_index(self):
        table = ROOT / "data" / "golden" / "runs.table"
        line = f"hideseek-lookup -t {table} -i q.parquet --keep-columns -o a.parquet"
        rows = range(20000)
        sizes = [["hi", None, "lo"][row % 3] for row in rows]
        queries = pandas.DataFrame(
            {
                "size": pandas.Categorical(sizes, ["lo", "mid", "hi"], ordered=True),
                "kind": pandas.Categorical([f"k{row * 7 % 300}" for row in rows]),
                "n": [-1 if row % 999 == 0 else 5 for row in rows],
                "k": 17,
            },
            index=pandas.RangeIndex(10, 40010, 2, name="id"),
        )
        good = queries[queries.n > 0]
        for frame, options, status in [(queries, "--keep-going", 1), (good, "", 0)]:
            frame.to_parquet("q.parquet", row_group_size=9000)
            run(f"{line} {options}", status)
            answers = pandas.read_parquet("a.parquet")
            pandas.testing.assert_frame_equal(answers[list(good)], good)
            sizes = duckdb.sql("select size from 'a.parquet' limit 3").fetchall()
            self.assertEqual(sizes, [(None,), ("lo",), ("hi",)])

    def test_kept_parquet_columns_keep_their_types(self):
        rows = range(10000)
        queries = pyarrow.table(
            {
                "ways": [f"={row}" for row in rows],
                "n": pyarrow.array([None if row % 999 == 7 else 5 for row in rows], "int16"),
                "k": [17.0] * len(rows),
                "tags": [[[row], None, []] if row % 3 else None for row in rows],
                "who": [{"id": row, "is_new": row % 2 == 0} for row in rows],
                "when": pyarrow.array(rows, pyarrow.timestamp("ms", "Asia/Seoul")),
                "took": pyarrow.array(rows, pyarrow.duration("s")),
                "kind": pyarrow.array(["a", "b"] * 5000).dictionary_encode(),
                "key": pyarrow.array([bytes(16)] * len(rows), pyarrow.uuid()),
                "price": [decimal.Decimal(row) / 100 for row in rows],
            }
        )
        pyarrow.parquet.write_table(queries, "q.parquet", row_group_size=3000)
        table = ROOT / "data" / "golden" / "runs.table"
        line = f"hideseek-lookup -t {table} -i q.parquet --keep-columns --keep-going -o a.parquet"
        self.assertIn("skipped 11 bad rows", run(line, status=1))
        queries = pyarrow.parquet.read_table("q.parquet")
        answers = pyarrow.parquet.read_table("a.parquet")
        self.assertEqual(answers.select(queries.column_names).schema, queries.schema)
        good = [row for row in queries.to_pylist() if row["n"]]
        added = {"distance": 4, "hideseek_ways": 2}
        self.assertEqual(answers.to_pylist(), [row | added for row in good])

    def test_many_row_groups(self):
        run("hideseek build --max 1200 && hideseek export -o all.parquet")
        info = json.loads(run("hideseek info --json"))
        sums = duckdb.sql("select count(*), sum(distance), sum(ways) from 'all.parquet'").fetchall()
        self.assertEqual(sums, [(info["pairs"], info["distance_sum"], info["ways_sum"])])
        self.assertGreater(pyarrow.parquet.read_metadata("all.parquet").num_row_groups, 1)

    def test_the_format_page_is_enough_to_read_a_table(self):
        for table in self.tables():
            reader = open_table(Path(table).read_bytes())
            side = reader.max + 1
            pairs = [divmod(pair, side) for pair in range(0, side * side, 13)]
            self.assertEqual([(*it, *reader.get(*it)) for it in pairs], looked_up(table, pairs))

    def test_the_format_page_is_enough_to_read_a_graph(self):
        Path("few").write_text("40\n-2\n7\n")
        shapes = set()
        for naming, is_directed, options in [
            ("text", False, ""),
            ("integers", True, ""),
            ("counted", True, "--sources @few"),
            ("counted", False, "--sources 5..80 --targets @few"),
        ]:
            graph = built_graph(naming, is_directed, 1, options)
            reader = open_table(Path("hideseek.table").read_bytes())
            shapes.add((reader.kind, reader.mirrored, reader.transposed, reader.lanes < 64))
            node = {name: reader.node(name) for name in graph}
            rows = exported("distance,ways")
            listed = [(n, k) for n in reader.listed(0) for k in reader.listed(1)]
            self.assertEqual([(node[n], node[k]) for n, k, *_ in rows], listed)
            for n, k, distance, ways in rows[::7]:
                units = None if distance is None else round(distance * 10**reader.decimals)
                self.assertEqual(reader.get(node[n], node[k]), (units, ways))
            arcs = graph.to_directed().edges(data="weight")
            self.assertEqual(reader.arcs(), sorted((node[u], node[v], w) for u, v, w in arcs))
        self.assertEqual(
            [set(values) for values in zip(*shapes)], [{0, 1, 2}] + 3 * [{False, True}]
        )

    def test_the_format_page_is_enough_to_read_a_folder(self):
        for options in ["", "--targets 0..300"]:
            run(f"hideseek build --force --generate kron:9 --parts 3 -t folder {options}")
            get = open_folder(Path("folder"))
            pairs = [(n, n * 7 % 300) for n in range(512)]
            self.assertEqual([(*it, *get(*it)) for it in pairs], looked_up("folder", pairs))

    def test_the_format_page_is_enough_to_read_labels(self):
        layers = [(node, node // 2 * 2 + step) for node in range(100) for step in (2, 3)]
        Path("doubling").write_text("".join(f"{u} {v}\n" for u, v in layers))
        built_graph("text", True, 1, "--layout labels")
        Path("ties").write_text("".join(f"{u} {v} {10**6}\n" for u, v in layers[:100]))
        shapes = set()
        for options in [
            None,
            "--graph ties --undirected --cost 3",
            "--generate roads:20",
            "--generate roads:9 --no-counts --sources 3..30",
            "--graph doubling --directed",
            "--graph doubling --undirected --sources 0..40 --targets 40..70",
            "--max 99",
        ]:
            if options:
                run(f"hideseek build --force --layout labels {options}")
            reader = open_table(Path("hideseek.table").read_bytes())
            shapes.add((reader.wide, reader.counts, bool(reader.escapes), bool(reader.arrays[19])))
            rows = exported("distance,ways" if reader.counts else "distance")
            for n, k, distance, *ways in rows[:: len(rows) // 900 | 1]:
                units = None if distance is None else round(distance * 10**reader.decimals)
                expected = (units, *(ways or [int(units is not None)]))
                self.assertEqual(reader.get(reader.node(n), reader.node(k)), expected)
        self.assertEqual([set(values) for values in zip(*shapes)], 4 * [{False, True}])

    def test_the_format_page_is_enough_to_read_landmarks(self):
        edges = [(u, u * u % 97) for u in range(100)] + [(u, u + 1) for u in range(150)]
        Path("squares").write_text("".join(f"{u} {v} 2.5\n" for u, v in edges))
        shapes = set()
        for options in [
            "--graph squares --undirected --cost 3",
            "--graph squares --directed --unweighted --columns 1,2 --no-counts",
            "--generate kron:8",
            "--generate urand:8",
            "--generate kron:4",
        ]:
            run(f"hideseek build --force --layout landmarks {options}")
            reader = open_table(Path("hideseek.table").read_bytes())
            shapes.add((reader.dense_hubs > 0, reader.cost > 1, bool(reader.arrays[17])))
            for n, k, distance in exported("distance")[::7]:
                units = None if distance is None else round(distance * 10**reader.decimals)
                self.assertEqual(reader.distance(reader.node(n), reader.node(k)), units)
        self.assertEqual([set(values) for values in zip(*shapes)], 3 * [{False, True}])

    def test_the_format_page_is_enough_to_read_a_table_that_searches(self):
        graph = built_graph("text", True, 1, "--layout search")
        reader = open_table(Path("hideseek.table").read_bytes())
        arcs = [(reader.node(u), reader.node(v), w) for u, v, w in graph.edges(data="weight")]
        self.assertEqual((reader.arcs(), len(reader.arrays)), (sorted(arcs), 14))

    def test_the_format_page_is_enough_to_read_sections(self):
        Path("thirds").write_text("".join(f"{u} {u * 7 % 90} {1 / 3 + u % 4}\n" for u in range(90)))
        build = "hideseek build --force --graph thirds --undirected --cost 3"
        for layout in ["tiles", "labels"]:
            run(f"{build} --layout {layout}")
            file = Path("hideseek.table").read_bytes()
            reader = open_table(file)
            self.assertEqual((file[8], reader.counts), (5, False))
            for n, k, distance in exported("distance")[::7]:
                units, _ = reader.get(reader.node(n), reader.node(k))
                self.assertEqual(None if units is None else units / 10**reader.decimals, distance)
        run(f"{build} --layout tiles && {build} --layout tiles --parts 2 -t folder")
        whole, get = open_table(Path("hideseek.table").read_bytes()), open_folder(Path("folder"))
        pairs = [(n, n * 49 % 90) for n in range(90)]
        self.assertEqual([get(*it) for it in pairs], [whole.get(*it) for it in pairs])

    def test_graphs_agree_with_scipy_and_networkx(self):
        for places, naming in enumerate(NAMINGS):
            graph = built_graph(naming, places != 1, places)
            rows = exported("ways,route")
            for n, k, ways, route in rows:
                routes = [[]]
                if has_path := networkx.has_path(graph, n, k):
                    routes = list(networkx.all_shortest_paths(graph, n, k, "weight"))
                self.assertEqual(ways, len(routes) if has_path else 0)
                self.assertIn(route, routes)
            for n, k, *_ in sorted(rows, key=lambda row: row[2])[-5:]:
                pair = shlex.join([str(n), str(k)])
                lines = run(f"hideseek-lookup --all-routes --format jsonl -- {pair}").splitlines()
                routes = networkx.all_shortest_paths(graph, n, k, "weight")
                self.assertCountEqual([json.loads(line)["route"] for line in lines], routes)
            order = [k for _, k, *_ in rows[: len(graph)]]
            expected = scipy.sparse.csgraph.dijkstra(networkx.to_numpy_array(graph, order))
            run("hideseek export -o m.npy")
            matrix = numpy.load("m.npy")
            is_float = places or numpy.isinf(expected).any()
            self.assertEqual(matrix.dtype, "float64" if is_float else "int32")
            self.assertEqual(matrix.tolist(), (expected / 10**places).tolist())

    def test_rows_of_graphs(self):
        for places, naming in enumerate(NAMINGS):
            graph = built_graph(naming, True, places)
            expected = exported("distance,route")
            for name in ["e.csv", "e.tsv", "e.parquet"]:
                run(f"hideseek export --verbatim --fields distance,route -o {name}")
            self.assertEqual(duckdb.sql("select * from 'e.parquet'").fetchall(), expected)
            for frame in [
                pandas.read_csv("e.csv", dtype={"route": str}),
                pandas.read_csv("e.tsv", sep="\t", dtype={"route": str}),
                pandas.read_parquet("e.parquet"),
                pandas.read_parquet("e.parquet", engine="fastparquet"),
            ]:
                routes = frame.pop("route")
                self.assertEqual(list(frame.columns), ["source", "target", "distance"])
                self.assertEqual(frame_rows(frame), [row[:3] for row in expected])
                if naming == "text":
                    routes = [json.loads(it) if isinstance(it, str) else list(it) for it in routes]
                    self.assertEqual(routes, [row[3] for row in expected])
            metadata = pyarrow.parquet.read_metadata("e.parquet").metadata
            self.assertEqual(int(metadata[b"hideseek.arcs"]), graph.number_of_edges())
            self.assertNotIn(b"hideseek.moves", metadata)

    def test_the_datasets_page_runs(self):
        page = (ROOT / "docs" / "datasets.md").read_text()
        run("hideseek build")
        for block in re.findall(r"```sh\n(.*?)```", page, re.DOTALL):
            run(f"set -e\n{block}")
        (loading,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
        subprocess.run([sys.executable, "-c", loading], check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    unittest.main()
