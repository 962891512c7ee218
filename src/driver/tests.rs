//! Plans that run in pieces, and builds that go wrong in ways that no input is known to cause.

use std::ops::Range;
use std::sync::Arc;

use super::plan::TaskPlan;
use super::survey::Survey;
use super::work::Stopwatch;
use super::*;
use crate::graph::Graph;
use crate::search::{Queue, Recorder, Search};
use crate::table::runs::Bands;
use crate::{Cell, Coverage, Generator, Table};

/// Builds a table that does not compress as if the survey had found that it does.
fn build_misled(max: u32, kernel: Kernel) -> Report {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("misled.table");
    let rules = Rules { moves: "x+2,x-2".parse().unwrap(), ceiling: None };
    let mut plan = Build { max, rules, ..Build::default() }.plan(&path, &()).unwrap();
    let compressing = Rules { moves: "x+1".parse().unwrap(), ceiling: None };
    let mut survey = Survey::take(&Graph::new(&compressing, max, true).unwrap()).unwrap().unwrap();
    (survey.bands, survey.witnesses) = (Bands::runs(max, false, 0), Vec::new());
    let (request, tasks) =
        (Request { pick: Pick::Own(kernel), ..plan.job.request }, 0..survey.bands.band_count());
    plan.job = request.job(TaskPlan::Runs(survey), tasks, &()).unwrap();
    if kernel == Kernel::Auto {
        let shattered = plan.job.work.rehearse(0..max + 1, &mut |_, _| Ok(())).unwrap_err();
        plan.job = plan.job.work.recover(shattered).unwrap();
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
        let mut plan = build.plan(folder.path().join("wrong.table"), &()).unwrap();
        let pick = Pick::Custom(Arc::new(|graph| Box::new(Faulty(Queue::new(graph)))));
        plan.job = Request { pick, ..plan.job.request }.admit(&()).unwrap();
        let error = plan.run(&()).unwrap_err();
        assert!(
            matches!(error, Error::WrongKernel { .. }) && error.to_string().contains("from 77 to"),
            "{error}"
        );
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}

#[test]
fn any_range_of_a_saved_plan_runs_alone() {
    let roads =
        Build { graph: Some(Generator::Roads(17).generate(1).unwrap()), ..Build::default() };
    for build in [Build { max: 2000, ..Build::default() }, roads] {
        let request = build.request().unwrap();
        let saved = serde_json::to_string(&request.clone().plan(&()).unwrap()).unwrap();
        let run = |request: &Request, tasks: Range<u32>| {
            let (job, mut bytes) = (
                request.job(serde_json::from_str(&saved).unwrap(), tasks, &()).unwrap(),
                Vec::new(),
            );
            let collect = |pieces: &mut [crate::table::Blocks]| {
                pieces.iter().for_each(|piece| bytes.extend_from_slice(&piece.bytes));
                Ok(())
            };
            job.run_tasks(&(), &Stopwatch::default(), collect).unwrap();
            bytes
        };
        let (tasks, plain) = (
            request.clone().plan(&()).unwrap().tasks(),
            Request { pick: Pick::Own(Kernel::Queue), ..request.clone() },
        );
        let (last, middle, first) = (run(&plain, 4..tasks), run(&request, 1..4), run(&plain, 0..1));
        let folder = tempfile::tempdir().unwrap();
        build.run(folder.path().join("whole")).unwrap();
        let (whole, blocks) =
            (std::fs::read(folder.path().join("whole")).unwrap(), [first, middle, last].concat());
        assert!(whole.ends_with(&blocks) && 2 * blocks.len() > whole.len());
    }
}
