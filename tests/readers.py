"""Read hideseek's files back with their real readers, and compare the values.

Usage: readers.py FOLDER, where the folder holds the two binaries. `.ci/run` runs this.
"""

import datetime
import decimal
import json
import os
import re
import struct
import subprocess
import sys
import tempfile
import unittest
import zlib
from pathlib import Path

import duckdb
import numpy
import pandas
import pyarrow.parquet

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


def read_pair(file, n, k):
    """One answer from a table's bytes, by docs/format.md alone."""
    magic, version, body_length = struct.unpack_from("<8sII", file)
    assert (magic, version) == (b"HIDESEEK", 1)
    assert struct.unpack_from("<I", file, 16 + body_length) == (
        zlib.crc32(file[: 16 + body_length]),
    )
    length, largest, transposed, split, lines_log2 = struct.unpack_from("<QI?BB", file, 16)
    assert length == len(file)

    index, line = (k, n) if transposed else (n, k)
    band_bits = max((index | 1).bit_length() - 1 - split, 0)
    band = (band_bits << split) + (index >> band_bits)
    block = band * ((largest >> lines_log2) + 1) + (line >> lines_log2)
    entry = file[20 + body_length + 40 * block :][:40]
    offset, *bases, w1, w2, w3, runs, checksum = struct.unpack("<QQqQBBBBI", entry)
    first_line = line >> lines_log2 << lines_log2
    lines = min(1 << lines_log2, largest + 1 - first_line)
    record_bits = (runs - 1) * band_bits + runs * (w1 + w2 + w3)
    records = file[offset : offset + (lines * record_bits + 7) // 8]
    assert checksum == zlib.crc32(records + entry[:36] + struct.pack("<Q", block))

    bits = int.from_bytes(records, "little") >> (line - first_line) * record_bits
    starts = [0] + [(bits >> run * band_bits) % 2**band_bits for run in range(runs - 1)]
    within = index % 2**band_bits
    chosen = max(run for run in range(runs) if starts[run] <= within)
    bits >>= (runs - 1) * band_bits + chosen * (w1 + w2 + w3)
    distance = bases[0] + bits % 2**w1
    slope = bases[1] + (bits >> w1) % 2**w2
    ways = bases[2] + (bits >> w1 + w2) % 2**w3
    return (n, k, distance + slope * (within - starts[chosen]) if ways else None, ways)


class Readers(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, ROOT)
        os.chdir(folder.name)

    def tables(self):
        """Each way of storing, and then distances past 2^32 with ways past 2^63."""
        run("hideseek build -t wide.table --max 92 --moves x+1:500000000,x+2:1000000000")
        return [*sorted((ROOT / "data" / "golden").glob("*.table")), "wide.table"]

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
                run(f"hideseek export -t {table} {region} --fields {field} -o m.npy")
                matrix = numpy.load("m.npy", mmap_mode="r")
                self.assertEqual((matrix.shape, matrix.dtype), ((30, 88), wide.get(field, "int32")))
                expected = [-1 if row[column] is None else row[column] for row in rows]
                self.assertEqual(matrix.ravel().tolist(), expected)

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

    def test_fastparquet_reads_values_of_every_width_in_any_order(self):
        run("hideseek build -t wide.table --max 92 --moves x+1:500000000,x+2:1000000000")
        run("hideseek build -t long.table --max 100000 --moves x+1:1300")
        for table in ["wide.table", "long.table"]:
            for extension in ["csv", "parquet"]:
                run(f"hideseek sample -t {table} --count 4000 -o s.{extension}")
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
            file = Path(table).read_bytes()
            side = struct.unpack_from("<I", file, 24)[0] + 1
            pairs = [divmod(pair, side) for pair in range(0, side * side, 13)]
            self.assertEqual([read_pair(file, *pair) for pair in pairs], looked_up(table, pairs))

    def test_the_datasets_page_runs(self):
        page = (ROOT / "docs" / "datasets.md").read_text()
        run("hideseek build")
        for block in re.findall(r"```sh\n(.*?)```", page, re.DOTALL):
            run(f"set -e\n{block}")
        (loading,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
        subprocess.run([sys.executable, "-c", loading], check=True, stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    unittest.main()
