//! Times one kernel on one number of threads, with the build's own job.

use std::ops::Range;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::Measurement;
use super::check::{Sample, check_table, referee};
use crate::driver::Job;
use crate::error::Limit;
use crate::error::{Error, Remedy, Result};
use crate::graph::Nodes;
use crate::search::Kernel;
use crate::support::choice::Choice;
use crate::support::progress::Progress;

/// A kernel that would take one thread longer than this is timed on a sample of sources.
const WHOLE_SECONDS: f64 = 4.0;
/// How long such a sample should keep each thread busy, and in how many tasks.
const SAMPLE_SECONDS: f64 = 1.5;
const SAMPLE_TASKS_PER_THREAD: u32 = 12;

/// A warm-up, and then the trials that count.
pub(super) fn measure(
    kernel: &str,
    mut job: Job,
    trials: usize,
    progress: &dyn Progress,
) -> Result<Measurement> {
    let sample = choose_sample(&job)?;
    let [sources, targets] = job.request.contents.sides.each_ref().map(Nodes::len);
    let searched =
        sample.as_ref().map_or(sources.min(targets), |it| it.slices.iter().map(Range::len).sum());
    let mut result = Measurement {
        kernel: kernel.to_owned(),
        threads: job.build.workers().count(),
        sources: searched as u64,
        is_sampled: sample.is_some(),
        ..Measurement::default()
    };
    for seed in 0..=trials as u64 {
        let mut warm_up = Measurement::default();
        let result = if seed == 0 { &mut warm_up } else { &mut result };
        match &sample {
            Some(sample) => result.seconds.push(sampled_trial(kernel, &job, sample, seed)?),
            None => whole_trial(kernel, &mut job, seed, result)?,
        }
        progress.step(1)?;
    }
    result.has_handed_over =
        Kernel::named(kernel).is_some_and(|own| own != Kernel::Auto && own != job.build.kernel().0);
    Ok(result)
}

/// Evenly spread sources, if a search of all would be slow, going by a few in the middle.
fn choose_sample(job: &Job) -> Result<Option<Sample>> {
    // Where the time does not shrink with the sources, a sample would say nothing.
    let Some(work) = job.build.tasks() else { return Ok(None) };
    let Some((space, batch)) = work.search_space() else { return Ok(None) };
    let sources = space.sources.len() as u32;
    let middle = sources / 2 / batch * batch;
    let probe = middle..sources.min(middle + 8u32.next_multiple_of(batch));
    let time = || work.search_only(probe.clone(), &mut |_, _| Ok(()));
    let per_source = time().and_then(|_| time())?.as_secs_f64() / probe.len() as f64;

    let tasks = SAMPLE_TASKS_PER_THREAD * job.build.workers().count() as u32;
    let len = (SAMPLE_SECONDS / f64::from(SAMPLE_TASKS_PER_THREAD) / per_source).min(sources.into())
        as u32;
    let (len, stride) = (len.max(1).next_multiple_of(batch), sources / tasks);
    let is_worth_it = per_source * f64::from(sources) > WHOLE_SECONDS && len + batch <= stride;
    let start = |task: u32| (task * stride + (stride - len) / 2) / batch * batch;
    let slices = (0..tasks).map(start).map(|start| start..start + len);
    Ok(is_worth_it.then(|| Sample { space, slices: slices.collect() }))
}

/// The time that each thread spent searching, on average.
fn sampled_trial(kernel: &str, job: &Job, sample: &Sample, seed: u64) -> Result<f64> {
    let work = job.build.tasks().expect("only a build with tasks is sampled");
    job.build.workers().install(|| {
        let referee = referee(kernel, job, sample, seed);
        let search = |slice: &Range<u32>| work.search_only(slice.clone(), &mut &referee);
        let busy: Duration =
            sample.slices.par_iter().with_max_len(1).map(search).sum::<Result<_>>()?;
        Ok(busy.as_secs_f64() / job.build.workers().count() as f64)
    })
}

/// Builds the table in a temporary file, and adds its times to `result`.
fn whole_trial(kernel: &str, job: &mut Job, seed: u64, result: &mut Measurement) -> Result<()> {
    let folder = std::env::temp_dir();
    let failed = Error::io("write a table in", &folder);
    let fewer = |_| Remedy::new("time fewer pairs, or make room in the temporary folder", []);
    Limit::of_disk(&folder)
        .map_or(Ok(()), |disk| disk.admit("a trial's table", job.estimate().bytes, fewer))?;
    let file = tempfile::tempfile().map_err(&failed)?;
    let filled = job.fill(Some(&file), &folder, &())?;
    let syncing = Instant::now();
    file.sync_all().map_err(&failed)?;
    let packing = filled.packing / job.build.workers().count() as u32;
    result.write_seconds.push((filled.writing + syncing.elapsed()).as_secs_f64());
    result.encode_seconds.push(packing.as_secs_f64());
    result.seconds.push(filled.working.saturating_sub(packing).as_secs_f64());
    job.build.workers().install(|| check_table(kernel, job, &filled.table, seed))
}
