//! Builds that no option or input is known to cause.

use std::ops::Range;
use std::sync::Arc;

use super::job::Job;
use super::plan::Destination;
use super::*;
use crate::cells::Cell;
use crate::error::Error;
use crate::graph::{Graph, NodeSet, Rules};
use crate::search::{Kernel, KernelChoice, PlainSearch, Recorder, Search};
use crate::table::build::Request;
use crate::table::layouts::runs::{Bands, RunBuild, Survey};
use crate::table::{Coverage, Storage, Table};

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
