"""Reads tables by docs/format.md alone. `readers.py` compares it with the product."""

import itertools
import math
import struct
import zlib


def unpack(form, data, offset=0):
    return struct.unpack_from("<" + form, data, offset)


def open_table(file):
    header = Header(file)
    layouts = {b"RUNS": Runs, b"TILE": Tiles, b"LABL": Labels, b"SRCH": Search, b"LMRK": Landmarks}
    return layouts[header.layout](file, header)


class Header:
    """What a header of any format says. `fields` starts with the layout's own."""

    def __init__(self, file):
        magic, version, body, length, self.max = unpack("8sIIQI", file)
        assert (magic, length) == (b"HIDESEEK", len(file))
        assert unpack("I", file, 16 + body) == (zlib.crc32(file[: 16 + body]),)
        self.directory, self.parts, self.part = 20 + body, 1, 0
        self.second_decimals = self.has_text_ids = None
        if version == 4:
            self.parts, _, _, self.digest, self.part, version = unpack("II?QII", file, body - 9)
        if version == 5:
            self.read_sections(file)
        else:
            self.read_fixed(file, version)

    def read_fixed(self, file, version):
        self.layout = [b"RUNS", b"TILE", b"LABL"][version - 1]
        if version == 1:
            self.fields = file[28:31]
            return
        self.highest, self.counts, self.fields = unpack("I?2s", file, 28)
        self.decimals, self.kind, self.first_name = unpack("BIq", file, 35)
        self.sides = [unpack("II", file, offset) for offset in (56, 64)]
        if version == 2:
            self.lengths, self.alignment = unpack("14Q", file, 72), 1
        else:
            (count,) = unpack("Q", file, 72)
            self.lengths, self.alignment = unpack(f"{count}Q", file, 80), 64

    def read_sections(self, file):
        self.highest, self.layout, count = unpack("I4sQ", file, 28)
        sections, start, self.lengths, self.alignment = {}, 44, [], 64
        for _ in range(count):
            tag, size = unpack("4sQ", file, start)
            sections[tag], arrays = unpack(f"{size}sQ", file, start + 12)
            self.lengths += unpack(f"{arrays}Q", file, start + 20 + size)
            start += 20 + size + 8 * arrays
        self.sides = [unpack("II", sections[b"PAIR"], offset) for offset in (0, 8)]
        self.kind, self.first_name = unpack("Iq", sections[b"NAME"])
        self.decimals = sections[b"ARCS"][0]
        self.counts = unpack("I", sections[b"WAYS"], 1) == (0,)
        self.fields = sections[self.layout][4 if self.layout == b"RUNS" else 0 :]
        if b"SCND" in sections:
            self.second_decimals = sections[b"SCND"][0]
        if b"EDGE" in sections:
            self.has_text_ids = sections[b"EDGE"][0] == 1
        if b"PART" in sections:
            self.parts, _, _, self.digest, self.part = unpack("II?QI", sections[b"PART"])


def open_folder(folder):
    """The tiles of a folder, as a function from a pair to its answer."""
    plan = open_table((folder / "plan.hideseek").read_bytes())
    names = [f"part-{part:05}.hideseek" for part in range(plan.parts)]
    parts = [open_table((folder / name).read_bytes()) for name in names]
    assert [(it.part, it.digest) for it in parts] == [(i, plan.digest) for i in range(plan.parts)]
    return lambda n, k: plan.get(n, k, parts)


class Table:
    def __init__(self, file, header):
        self.file = file
        vars(self).update(vars(header))

    def entry(self, block):
        return self.file[self.directory + self.ENTRY * block :][: self.ENTRY]

    def block(self, block, length):
        entry = self.entry(block)
        data = self.file[unpack("Q", entry)[0] :][:length]
        assert unpack("I", entry[-4:]) == (
            zlib.crc32(data + entry[:-4] + struct.pack("<Q", block)),
        )
        return data


class Runs(Table):
    ENTRY = 40
    decimals = 0

    def node(self, name):
        return name

    def get(self, n, k):
        transposed, split, lines_log2 = unpack("?BB", self.fields)
        index, line = (k, n) if transposed else (n, k)
        band_bits = max((index | 1).bit_length() - 1 - split, 0)
        band = (band_bits << split) + (index >> band_bits)
        block = band * ((self.max >> lines_log2) + 1) + (line >> lines_log2)
        *bases, w1, w2, w3, runs = unpack("QqQBBBB", self.entry(block), 8)
        first_line = line >> lines_log2 << lines_log2
        lines = min(1 << lines_log2, self.max + 1 - first_line)
        record_bits = (runs - 1) * band_bits + runs * (w1 + w2 + w3)
        records = self.block(block, (lines * record_bits + 7) // 8)

        bits = int.from_bytes(records, "little") >> (line - first_line) * record_bits
        starts = [0] + [(bits >> run * band_bits) % 2**band_bits for run in range(runs - 1)]
        within = index % 2**band_bits
        chosen = max(run for run in range(runs) if starts[run] <= within)
        bits >>= (runs - 1) * band_bits + chosen * (w1 + w2 + w3)
        distance = bases[0] + bits % 2**w1
        slope = bases[1] + (bits >> w1) % 2**w2
        ways = (bases[2] + (bits >> w1 + w2) % 2**w3) % 2**64
        return (distance + slope * (within - starts[chosen])) % 2**64 if ways else None, ways


class Graph(Table):
    """What all layouts but runs share."""

    def read_arrays(self, start):
        self.arrays = []
        for length in self.lengths:
            start += -start % self.alignment
            self.arrays.append(self.file[start : start + length])
            start += length
            for page in range(0, length, 4096):
                checksum = zlib.crc32(self.arrays[-1][page : page + 4096])
                assert unpack("I", self.file, start) == (checksum,)
                start += 4
        if self.second_decimals is not None:
            self.arc_second_costs = self.numbers(14, "Q")
            del self.arrays[14]
        if self.has_text_ids is not None:
            keys, starts = self.arrays[14], self.numbers(15, "Q")
            texts = [keys[start:end].decode() for start, end in itertools.pairwise(starts)]
            self.arc_ids = texts if self.has_text_ids else self.numbers(14, "q")
            del self.arrays[14:16]

    def numbers(self, array, form="I"):
        return [number for (number,) in struct.iter_unpack("<" + form, self.arrays[array])]

    def listed(self, side):
        first, length = self.sides[side]
        return self.numbers(2 * side + 1) or list(range(first, first + length))

    def key(self, node):
        start, end = (
            unpack("QQ", self.arrays[5], 8 * node) if self.kind == 2 else (8 * node, 8 * node + 8)
        )
        return self.arrays[4][start:end]

    def node(self, name):
        if self.kind == 0:
            return name - self.first_name
        key = name.encode() if self.kind == 2 else struct.pack("<q", name)
        h = len(key)
        for start in range(0, len(key), 8):
            h = (h ^ int.from_bytes(key[start : start + 8], "little")) * 0x9E3779B97F4A7C15 % 2**64
            h ^= h >> 32
        start, end = unpack("II", self.arrays[6], 4 * ((h >> 32) * (self.max + 1) >> 32))
        (node,) = (node for node in self.numbers(7)[start:end] if self.key(node) == key)
        return node

    def arcs(self):
        starts, heads, costs = self.numbers(8), self.numbers(9), self.numbers(10, "Q")
        return [
            (node, heads[arc], costs[arc % len(costs)])
            for node in range(self.max + 1)
            for arc in range(starts[node], starts[node + 1])
        ]


class Tiles(Graph):
    ENTRY = 16

    def __init__(self, file, header):
        super().__init__(file, header)
        self.transposed, self.mirrored = unpack("??", self.fields)
        self.lanes, self.columns = (length for _, length in self.oriented(self.sides))
        self.read_arrays(self.directory + 16 * self.first_tile((self.lanes + 63) // 64))

    def oriented(self, pair):
        return pair[::-1] if self.transposed else pair

    def first_tile(self, strip):
        before = range(self.part, strip, self.parts)
        return sum(map(self.tiles_in, before)) * (1 if self.second_decimals is None else 2)

    def tiles_in(self, strip):
        return strip + 1 if self.mirrored else (self.columns + 63) // 64

    def second_cost(self, n, k, parts=None):
        return self.get(n, k, parts, is_second=True)[0]

    def slot(self, side, node):
        offset, slots = node - self.sides[side][0], self.arrays[2 * side]
        return unpack("I", slots, 4 * offset)[0] if slots else offset

    def get(self, n, k, parts=None, is_second=False):
        lane, column = self.oriented((self.slot(0, n), self.slot(1, k)))
        if self.mirrored and lane < column:
            lane, column = column, lane
        part = parts[(lane >> 6) % self.parts] if parts else self
        block = part.first_tile(lane >> 6) + is_second * self.tiles_in(lane >> 6) + (column >> 6)
        tile = part.block(block, unpack("I", part.entry(block), 8)[0])
        if not tile:
            return None, 0
        lanes, lane, column = min(64, self.lanes - (lane >> 6 << 6)), lane % 64, column % 64
        *sizes, distance_planes = unpack("6BH", tile, 16)
        vectors, start = [], 24
        for vector, size in enumerate(sizes):
            bits = int.from_bytes(tile[start:][: 8 * size], "little")
            if vector < 2:
                planes = range(size)
                vectors.append(
                    [sum((bits >> 64 * p + i & 1) << p for p in planes) for i in range(64)]
                )
            else:
                vectors.append([(bits >> size * i) % 2**size for i in range(64)])
            start += 8 * size
        planes = int.from_bytes(tile[start:], "little")

        def value(matrix):
            widths, (column_bases, lane_bases) = vectors[matrix], vectors[2 + 2 * matrix :][:2]
            before = sum(widths[:column]) + matrix * distance_planes
            bits = ((planes >> (before + p) * lanes + lane & 1) << p for p in range(widths[column]))
            least = unpack("Q", tile, 8 * matrix)[0]
            return (least + column_bases[column] + lane_bases[lane] + sum(bits)) % 2**64

        return value(0) if value(1) else None, value(1)


class Labels(Graph):
    def __init__(self, file, header):
        super().__init__(file, header)
        self.wide, self.bits = unpack("?B", self.fields)
        self.nodes = self.highest + 1
        self.read_arrays(self.directory)
        self.minima = self.numbers(14, "H")
        self.escapes = dict(struct.iter_unpack("<QQ", self.arrays[15]))

    def word(self, array, index):
        return unpack("Q" if self.wide else "I", self.arrays[array], index << 2 + self.wide)[0]

    def routes(self, array, index):
        """The distance, the ways and the second cost of a word."""
        word, most = self.word(array, index), 2**self.bits - 1
        if word == 2 ** (32 << self.wide) - 1:
            return math.inf, 0, 0
        ways = (word & most) + 1
        if self.counts and word & most == most:
            ways = self.escapes[array - 14 << 56 | index]
        return word >> self.bits, ways, self.second_cost_of_word(array, index)

    def second_cost_of_word(self, array, index):
        if self.second_decimals is None:
            return 0
        numbers = self.arrays[22 + [17, 18, 20, 21].index(array)]
        size = len(numbers) // (len(self.arrays[array]) >> 2 + self.wide)
        return int.from_bytes(numbers[size * index :][:size], "little")

    def end(self, node, first):
        """The node's position, depth, `up_to` and `after`, and its routes by the hub's depth."""
        record = unpack("IIHBBHH", self.arrays[first], 16 * node)
        position, start, depth, portals, tail, up_to, after = record
        hubs = [[] for _ in range(depth + 1)]
        for portal in range(start, start + 3 * portals, 3):
            to_portal = self.routes(first + 1, portal)
            for hub in range(self.word(first + 1, portal + 2) + 1):
                onward = self.routes(first + 2, self.word(first + 1, portal + 1) + hub)
                hubs[hub].append(chain(to_portal, onward))
        for place in range(tail):
            entry = (
                (0, 1, 0)
                if place == tail - 1
                else self.routes(first + 1, start + 3 * portals + place)
            )
            hubs[depth + 1 - tail + place].append(entry)
        return position, depth, up_to, after, hubs

    def shared(self, a, b):
        if a[0] == b[0]:
            return a[1] + 1
        first, last = a[0] // 64, b[0] // 64
        if first == last:
            return min(self.minima[a[0] + 1 : b[0] + 1])
        least = min(a[3], b[2])
        if last - first > 1:
            level = (last - first - 1).bit_length() - 1
            row = self.minima[self.nodes + (self.nodes + 63) // 64 * level :]
            least = min(least, row[first + 1], row[last - 2**level])
        return least

    def fastest(self, n, k):
        """The routes through each hub and portal that has the least distance."""
        ends = self.end(n, 16), self.end(k, 19 if self.arrays[19] else 16)
        hubs = range(self.shared(*sorted(ends, key=lambda end: end[0])))
        found = [chain(a, b) for hub in hubs for a in ends[0][4][hub] for b in ends[1][4][hub]]
        least = min((distance for distance, *_ in found), default=math.inf)
        return [routes for routes in found if routes[0] == least < math.inf]

    def get(self, n, k):
        if not (fastest := self.fastest(n, k)):
            return None, 0
        return fastest[0][0], sum(ways for _, ways, _ in fastest) if self.counts else 1

    def second_cost(self, n, k):
        return min((second_cost for *_, second_cost in self.fastest(n, k)), default=None)


def chain(first, second):
    return first[0] + second[0], first[1] * second[1], first[2] + second[2]


class Search(Graph):
    """It has only the graph, which `arcs` gives."""

    def __init__(self, file, header):
        super().__init__(file, header)
        self.read_arrays(self.directory)


class Landmarks(Search):
    def __init__(self, file, header):
        super().__init__(file, header)
        self.cost, self.dense_hubs = unpack("QI", self.fields)

    def record(self, node, first):
        start, end = unpack("QQ", self.arrays[first], 8 * node)
        return self.arrays[first + 1][2 * start : 2 * end]

    def label(self, record):
        """Each hub of a record that keeps a label, with its steps."""
        start = 2 + self.dense_hubs // 2
        dense = int.from_bytes(record[2:start], "little")
        for hub in range(self.dense_hubs):
            if bits := dense >> 4 * hub & 15:
                yield hub, 15 - bits
        while start < len(record):
            steps, upper, count = unpack("IHH", record, start)
            for lower in unpack(f"{count + 1}H", record, start + 8):
                yield upper << 16 | lower, steps
            start += 8 + 2 * (count + 1)

    def end(self, node, first):
        """The node's steps to each of its hubs, and its neighbours."""
        record = self.record(node, first)
        (portals,) = unpack("H", record)
        if portals == 65535:
            return dict(self.label(record)), []
        nodes, hubs = unpack(f"{len(record) // 4}I", record, 2), {}
        for portal in nodes[:portals]:
            for hub, steps in self.label(self.record(portal, first)):
                hubs[hub] = min(hubs.get(hub, math.inf), steps + 1)
        return hubs, nodes[portals:]

    def distance(self, n, k):
        out, successors = self.end(n, 14)
        into, predecessors = self.end(k, 16 if self.arrays[17] else 14)
        if n == k:
            return 0
        if k in successors or n in predecessors:
            return self.cost
        return min(((out[hub] + into[hub]) * self.cost for hub in out if hub in into), default=None)
