//! Forces each of the four methods, which users cannot do.

use super::choice::Method;
use super::gather::Gather;
use super::question::Question;
use super::{Near, NearRows};
use crate::support::pipeline::thread_pool;
use crate::table::Wanted;
use crate::{Answer, Build, Edges, LayoutChoice, NodeSet, Table};

/// A source, a target, their distance and their ways.
type Row = (u32, u32, u64, u64);

const NODES: u32 = 150;

/// A directed graph with many ties, some free arcs, and some pairs without a route.
fn streets(layout: LayoutChoice, least_cost: u32) -> Build {
    let mut edges = Edges::default();
    for from in 0..NODES - 1 {
        for to in [1, 12, NODES - 5].map(|step| (from + step) % NODES) {
            // The free arcs lead forward, and so form no cycle.
            let cost = if from < to { least_cost } else { 1 } + (from * 7 + to * 3) / 4 % 3;
            edges.push_with_cost(from, to, u64::from(cost)).unwrap();
        }
    }
    let graph = Some(edges.into_network(Some(true), None).unwrap());
    Build { graph, layout, ..Build::default() }
}

/// The rows by their definition, from a lookup of every pair.
fn naive_rows(table: &Table, near: &Near, includes_self: bool) -> Vec<Row> {
    let mut all = Vec::new();
    for n in table.sources().unwrap().iter() {
        let mut own: Vec<Row> = Vec::new();
        for k in table.targets().unwrap().iter().filter(|&k| includes_self || k != n) {
            let is_repeat = near.nearest.is_some() && own.iter().any(|row| row.1 == k);
            if let (Answer::Reachable { distance, ways }, false) =
                (table.get(n, k).unwrap(), is_repeat)
            {
                own.push((n, k, distance, ways.unwrap()));
            }
        }
        if let Some(count) = near.nearest {
            own.sort_by_key(|row| (row.2, row.0 != row.1));
            own.truncate(count as usize);
        }
        own.retain(|row| near.distance.as_ref().is_none_or(|range| range.contains(&row.2)));
        all.extend(own);
    }
    all
}

/// Every method that can answer `question`, with its name.
fn methods(question: &Question) -> Vec<(&'static str, Method)> {
    let graph = question.table.graph_counting(true).unwrap();
    let mut methods = vec![
        ("a scan", Method::Gather(Gather::Scan)),
        ("from each target", Method::Gather(Gather::FromTargets(graph.reversed()))),
        ("from each source", Method::FromSources(graph.clone())),
    ];
    if let Some(nearest) = question.nearest {
        methods.push(("from all targets", Method::FromAllTargets(graph, question.places(nearest))));
    }
    methods
}

fn rows_by(question: Question, method: Method) -> Vec<Row> {
    let pool = thread_pool(Some(2)).unwrap();
    let mut all = Vec::new();
    let rows = NearRows::by_method(question, method, &pool, &()).unwrap();
    let outcome = rows.for_each(&Ok, &mut |batch| {
        let rows = batch.pairs.iter().zip(&batch.cells);
        all.extend(rows.map(|(&(n, k), cell)| (n, k, cell.distance, cell.ways)));
        Ok(())
    });
    outcome.map(|()| all).unwrap()
}

#[test]
fn every_method_finds_the_same_rows() {
    let questions = [
        (Some(0..=0), None),
        (Some(2..=5), None),
        (Some(9..=u64::MAX), None),
        (None, Some(1)),
        (None, Some(4)),
        (None, Some(u64::MAX)),
        (Some(2..=6), Some(5)),
    ];
    let line = Build { max: NODES - 1, ..Build::default() };
    // Every `step`-th node, shuffled, with one of them listed twice.
    let scattered =
        |step| NodeSet::of((0..NODES).step_by(step).chain([0]).map(|it| it * 77 % NODES));
    for build in [line, streets(LayoutChoice::Tiles, 0), streets(LayoutChoice::Labels, 1)] {
        let table = build.in_memory(&()).unwrap().select(&scattered(2), &scattered(3)).unwrap();
        for (distance, nearest) in questions.clone() {
            let near = Near { distance, nearest };
            for includes_self in [false, true] {
                let sides = [table.sources().unwrap(), table.targets().unwrap()];
                let question = || {
                    Question::new(&table, sides, &near, Some(includes_self), Wanted::ALL).unwrap()
                };
                let expected = naive_rows(&table, &near, includes_self);
                for (name, method) in methods(&question()) {
                    let storage = table.storage();
                    assert_eq!(
                        rows_by(question(), method),
                        expected,
                        "{name}: {near:?} on {storage}"
                    );
                }
            }
        }
    }
}
