//! Tables are read at the best SIMD level, so the others are tried here.

use super::*;
use crate::cells::Cell;
use crate::graph::Rules;
use crate::search::{PlainSearch, SimdLevel};

#[test]
fn every_simd_level_reads_what_a_search_finds() {
    for moves in ["x-1,x+1,x+9,x-9", "x-1:3,x+2:1000000000,x/2:1000000000"] {
        let rules = Rules { moves: moves.parse().unwrap(), ceiling: Some(199) };
        let graph = Graph::new(&rules, 199, true).unwrap();
        let tree = EliminationTree::new(&graph, 256, &()).unwrap().unwrap();
        let labels = Labels::new(&graph, &tree, Level::new(), &()).unwrap();
        assert_eq!(labels.format.is_wide, moves.contains(':'));
        let (mut queue, mut cells) = (PlainSearch::new(&graph), [Cell::UNREACHABLE; 200]);
        for (n, simd) in (0..200).flat_map(|n| SimdLevel::available().map(move |it| (n, it))) {
            let pairs: Vec<_> = (0..200).map(|k| (n, k)).collect();
            labels.reader(simd.level()).look_up(&pairs, true, &mut cells).unwrap();
            assert_eq!(cells, queue.row(n)[..200], "{moves} from {n} at {simd}");
        }
    }
}
