//! Any runs, in any bands, read back as they were written.

use super::*;
use crate::cells::Cell;
use crate::cells::runs::{RunLists, RunRecorder};
use crate::graph::{Graph, Rules};
use crate::support::random::Random;
use crate::support::slices::split;
use crate::table::build::Preamble;
use crate::table::sink::Sink;
use crate::table::{Blocks, Contents, PackError, Subject, Table, TableWriter, Ways};

/// A line of straight pieces, whose numbers have up to `bits` bits.
fn any_line(random: &mut Random, len: usize, bits: u64) -> Vec<Cell> {
    let mut line = Vec::new();
    while line.len() < len {
        let mut number =
            |most_bits: u64| random.below((u64::MAX >> (64 - most_bits.min(bits))) - 1);
        let (start, slope, ways) = (number(57), number(50), number(64));
        let mut piece: Vec<_> = (0..=random.below(40))
            .map(|step| Cell { distance: start + slope * step, ways })
            .collect();
        if ways == 0 {
            piece.fill(Cell::UNREACHABLE);
        } else if random.below(2) == 0 {
            piece.reverse();
        }
        line.extend(piece);
    }
    line.truncate(len);
    line
}

/// The blocks of `lines`, recorded in stretches of `stretch_len` indexes.
fn encode(bands: Bands, lines: &[Vec<Cell>], stretch_len: u32) -> Result<Blocks, PackError> {
    let mut recorder = RunRecorder::default();
    let record = |indexes: std::ops::Range<u32>| {
        recorder.restart(indexes.start, lines.len());
        indexes.for_each(|index| recorder.push_row(lines.iter().map(|line| line[index as usize])));
        let mut lists = RunLists::default();
        recorder.finish(&mut lists);
        lists
    };
    let stretches: Vec<_> = split(0..bands.max + 1, stretch_len).map(record).collect();
    super::encode::encode(bands, 0..bands.block_count(), &stretches)
}

#[test]
fn any_runs_survive_any_layout() {
    let mut random = Random::new(2);
    for _ in 0..150 {
        let (max, bits) = (random.below(280) as u32, 2 + random.below(63));
        let bands = Bands {
            max,
            is_transposed: random.below(2) == 0,
            octave_split: [0, 0, 1, 3, 24][random.below(5) as usize],
            block_lines_log2: random.below(12) as u8,
        };
        let side = max as usize + 1;
        let lines: Vec<_> = (0..side).map(|_| any_line(&mut random, side, bits)).collect();
        let blocks = encode(bands, &lines, 1 + random.below(100) as u32).unwrap();
        assert!(
            blocks.bytes == encode(bands, &lines, max + 1).unwrap().bytes,
            "the cuts show in the bytes"
        );

        let (file, rules) = (tempfile::NamedTempFile::new().unwrap(), Rules::default());
        let (graph, all) =
            (Graph::new(&rules, max, true).unwrap(), [0, 1].map(|_| (0..max + 1).into()));
        let contents = Contents::new(Subject::Line { rules, max }, all.clone(), Ways::Stored);
        let preamble = Preamble::new(&contents, &graph, bands, &all);
        let mut writer = TableWriter::new(Some(file.as_file()), file.path(), &preamble).unwrap();
        // Half the cases are written as on a file system that cannot allocate.
        if let (Sink::Disk(disk), 0) = (&mut writer.sink, random.below(2)) {
            disk.allocated = None;
        }
        writer.append(&mut [blocks]).unwrap();
        writer.finish().unwrap();

        let table = Table::open(file.path()).unwrap();
        let mut filled = vec![Cell::SOURCE; side * side];
        table.window().unwrap().fill(&mut filled, |cell| cell).unwrap();
        for (pair, filled) in filled.into_iter().enumerate() {
            let (n, k) = (pair / side, pair % side);
            let (index, line) = bands.orient(n, k);
            assert_eq!(filled, lines[line][index]);
            assert_eq!(table.get(n as u32, k as u32).unwrap(), filled.to_answer(true));
        }
    }
}

#[test]
fn a_record_of_256_runs_is_refused() {
    let ragged = |max: u32| {
        let line: Vec<_> =
            (0..=u64::from(max)).map(|index| Cell { distance: 0, ways: 1 + index }).collect();
        encode(Bands::runs(max, false, 0), &vec![line; max as usize + 1], 100)
    };
    assert!(ragged(510).is_ok());
    assert!(matches!(ragged(511), Err(PackError::TooManyRuns)));
}
