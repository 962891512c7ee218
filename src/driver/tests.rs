//! Builds that no option or input is known to cause.

use std::ops::Range;
use std::sync::Arc;

use super::job::Job;
use super::plan::Destination;
use super::*;
use crate::answers::{Arrays, Near};
use crate::cells::Cell;
use crate::error::Error;
use crate::formats::Field;
use crate::graph::{Graph, Network, NodeSet, Rules};
use crate::search::{Kernel, KernelChoice, PlainSearch, Recorder, Search};
use crate::table::build::Request;
use crate::table::layouts::runs::{Bands, RunBuild, Survey};
use crate::table::{Coverage, LayoutChoice, Storage, Table, Ways};

fn job_of(plan: &mut Plan) -> &mut Job {
    match &mut plan.destination {
        Destination::File(job, _) | Destination::Replacement(job, _) => job,
        Destination::Folder(parts) => parts.job.as_mut().unwrap(),
    }
}

/// Builds a table that does not compress as if the survey had found that it does.
fn build_misled(max: u32, kernel: Kernel) -> Report {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("misled.table");
    let rules = Rules { moves: "x+2,x-2".parse().unwrap(), ceiling: None };
    let mut plan = Build { max, rules, ..Build::default() }.plan(&path, &()).unwrap();
    let compressing = Rules { moves: "x+1".parse().unwrap(), ceiling: None };
    let mut survey = Survey::take(&Graph::new(&compressing, max, true).unwrap()).unwrap().unwrap();
    (survey.bands, survey.spot_checks) = (Bands::runs(max, false, 0), Vec::new());
    let job = job_of(&mut plan);
    let request = Request { kernel: KernelChoice::Own(kernel), ..job.request.clone() };
    job.build = Box::new(RunBuild::new(&request, survey).unwrap());
    if kernel == Kernel::Auto {
        let shattered =
            job.build.tasks().unwrap().search_only(0..max + 1, &mut |_, _| Ok(())).unwrap_err();
        job.build = job.build.recover(shattered).unwrap();
    }
    let report = plan.run(&()).unwrap();
    Table::open(&path).unwrap().verify(Coverage::Full, &()).unwrap();
    report
}

#[test]
fn a_record_with_too_many_runs_restarts_with_narrower_bands() {
    assert_eq!(build_misled(1100, Kernel::Queue).storage, Storage::Runs);
}

#[test]
fn a_sweep_that_shatters_hands_over() {
    assert_ne!(build_misled(2500, Kernel::Auto).kernel, Kernel::Sweep);
}

/// Counts one way too many for every pair from one source.
struct Faulty(PlainSearch);

impl Search for Faulty {
    fn search(&mut self, sources: Range<u32>, recorder: &mut Recorder) {
        let extra = u64::from(sources.start == 77);
        recorder.push_row(
            self.0.row(sources.start).iter().map(|&cell| Cell { ways: cell.ways + extra, ..cell }),
        );
    }
}

#[test]
fn a_table_that_contradicts_the_plain_searches_gets_no_name() {
    for sources in [NodeSet::All, NodeSet::From(1)] {
        let folder = tempfile::tempdir().unwrap();
        let build = Build { max: 300, sources, ..Build::default() };
        let mut plan = build.plan(folder.path().join("wrong.table"), &()).unwrap();
        let kernel =
            KernelChoice::Custom(Arc::new(|graph| Box::new(Faulty(PlainSearch::new(graph)))));
        let job = job_of(&mut plan);
        *job = Job::admit(Request { kernel, ..job.request.clone() }, &()).unwrap();
        let error = plan.run(&()).unwrap_err();
        assert!(
            matches!(error, Error::WrongKernel { .. }) && error.to_string().contains("from 77 to"),
            "{error}"
        );
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}

#[test]
fn a_part_that_contradicts_its_plain_search_gets_no_name() {
    let folder = tempfile::tempdir().unwrap();
    let sources = NodeSet::Range(77..=90);
    let build = Build { max: 300, sources, parts: Some(2), ..Build::default() };
    let mut plan = build.plan(&folder, &()).unwrap();
    let (job, kernel) = (
        job_of(&mut plan),
        KernelChoice::Custom(Arc::new(|graph| Box::new(Faulty(PlainSearch::new(graph))))),
    );
    *job = Job::admit(Request { kernel, ..job.request.clone() }, &()).unwrap();
    assert!(matches!(plan.run(&()), Err(Error::WrongKernel { .. })));
    assert_eq!(Table::open(&folder).unwrap().missing_parts(), [0, 1]);
}

fn with_ways_on_request(build: &Build) -> Table {
    let request = build.request().unwrap().with_ways(Ways::OnRequest).unwrap();
    let mut job = Job::admit(request, &()).unwrap();
    let table = job.fill(None, "on request".as_ref(), &()).unwrap().table;
    job.check(&table, &()).unwrap();
    Table::from_bytes(table.as_bytes().unwrap().to_vec()).unwrap()
}

#[test]
fn ways_on_request_are_those_that_a_build_would_store() {
    // Free arcs that form no cycle must not change the routes either.
    let steps = |node: u32| {
        [1, 2, 9].map(|step| (node, (node + step) % 70, u64::from(node % 3 + step / 2)))
    };
    let edges: Vec<_> = (0..70).flat_map(steps).collect();
    let graph = Some(Network::numbered(70, &edges, true).unwrap());
    for layout in [LayoutChoice::Tiles, LayoutChoice::Labels] {
        let build = Build { graph: graph.clone(), layout, ..Build::default() };
        let (stored, on_request) = (build.in_memory(&()).unwrap(), with_ways_on_request(&build));
        assert!(on_request.has_counts() && on_request.format_version() == 5);
        let pairs: Vec<(u32, u32)> = (0..70 * 70).map(|pair| (pair / 70, pair % 70)).collect();
        let answers = |table: &Table| {
            let arrays = Arrays { table, unreachable: None, threads: None, progress: &() };
            let mut matrix = vec![0; pairs.len()];
            arrays.matrix(Field::Ways).unwrap().fill(&mut matrix, &()).unwrap();
            let near = arrays.near(&Near { nearest: Some(9), distance: None }, true).unwrap();
            let route = |&(n, k): &_| table.route(n, k).unwrap().flatten().collect::<Vec<_>>();
            let routes: Vec<_> = pairs.iter().map(route).collect();
            let ways_sum = table.stats(&()).unwrap().ways_sum.unwrap();
            (
                table.get(0, 40).unwrap(),
                table.get_many(&pairs).unwrap(),
                matrix,
                near,
                routes,
                ways_sum,
            )
        };
        assert!(answers(&on_request) == answers(&stored));
        assert!(stored.stats(&()).unwrap().most_ways.unwrap().value > 1);
        on_request.verify(Coverage::Full, &()).unwrap();
    }
}

#[test]
fn endless_ways_on_request_are_an_error_of_their_pair_alone() {
    let edges = [(0, 1, 1), (1, 2, 0), (2, 1, 0), (0, 3, 1)];
    let graph = Some(Network::numbered(4, &edges, true).unwrap());
    let table = with_ways_on_request(&Build { graph, ..Build::default() });
    assert_eq!(table.ways(0, 3).unwrap(), 1);
    assert!(matches!(table.get(0, 2), Err(Error::Uncountable(_))));
    assert_eq!(table.route(0, 2).unwrap().flatten().collect::<Vec<_>>(), [0, 1, 2]);
}
