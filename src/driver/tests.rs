//! Builds that go wrong in ways that no input is known to cause.

use std::ops::Range;
use std::sync::Arc;

use super::runs::{Basis, RunWork};
use super::survey::Survey;
use super::*;
use crate::graph::Graph;
use crate::search::{Queue, Recorder, Search};
use crate::table::runs::Layout;
use crate::{Cell, Coverage, Limit, Table};

/// Builds a table that does not compress as if the survey had found that it does.
fn build_misled(max: u32, kernel: Kernel) -> Report {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("misled.table");
    let rules = Rules { moves: "x+2,x-2".parse().unwrap(), ceiling: None };
    let mut plan = Build { max, rules: rules.clone(), ..Build::default() }.plan(&path).unwrap();
    let compressing = Rules { moves: "x+1".parse().unwrap(), ceiling: None };
    let mut survey = Survey::take(&Graph::new(&compressing, max, true).unwrap()).unwrap().unwrap();
    (survey.graph, survey.witnesses) = (plan.job.graph.clone(), Vec::new());
    let basis = Basis {
        survey: Arc::new(survey),
        rules,
        pick: Pick::Own(kernel),
        simd: SimdLevel::best(),
        threads: 2,
    };
    plan.job.work = Box::new(RunWork::new(basis, Layout::runs(max, false, 0), Vec::new()).unwrap());
    if kernel == Kernel::Auto {
        let shattered = plan.job.work.rehearse(0..max + 1, &mut |_, _| Ok(())).unwrap_err();
        plan.job.work.recover(shattered.into()).unwrap();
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
struct Faulty(Queue);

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
        let mut plan = build.plan(folder.path().join("wrong.table")).unwrap();
        let request = Request {
            contents: &plan.job.contents,
            graph: &plan.job.graph,
            pick: &Pick::Custom(Arc::new(|graph| Box::new(Faulty(Queue::new(graph))))),
            simd: SimdLevel::best(),
            threads: None,
            size: Limit::Size(u64::MAX),
        };
        plan.job = request.admit().unwrap();
        let error = plan.run(&()).unwrap_err();
        assert!(
            matches!(error, Error::WrongKernel { .. }) && error.to_string().contains("from 77 to"),
            "{error}"
        );
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
