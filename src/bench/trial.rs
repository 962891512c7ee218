//! Times one kernel on one number of threads.
//!
//! A build overlaps searching, packing and writing. A trial runs the same tasks one phase at a
//! time, in waves that fit in memory, so that each phase has a time of its own.

use std::ops::Range;
use std::time::Instant;

use rayon::ThreadPool;
use rayon::prelude::*;

use super::Measurement;
use super::check::check;
use crate::driver::{Driver, Schedule, Workers};
use crate::runs::Strip;
use crate::table::{Header, Unfit, Writer};
use crate::{Error, Kernel, Progress, Result, Rules};

/// A kernel that would take one thread longer than this is timed on a sample of sources.
const WHOLE_SECONDS: f64 = 4.0;
/// How long such a sample should keep each thread busy, and in how many tasks.
const SAMPLE_SECONDS: f64 = 1.5;
const SAMPLE_TASKS_PER_THREAD: u32 = 12;
const SAMPLE_TASK_CELLS: u32 = 1 << 19;
/// The memory for the answers of one wave.
const WAVE_BYTES: u64 = 2 << 30;

pub(super) struct Course<'a> {
    name: &'a str,
    rules: &'a Rules,
    driver: Driver<'a>,
    /// The sources to search, where that is not all of them.
    sample: Option<Vec<Range<u32>>>,
}

#[derive(Default)]
struct Seconds {
    search: f64,
    encode: f64,
    write: f64,
}

fn timed<T>(seconds: &mut f64, work: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let result = work();
    *seconds += started.elapsed().as_secs_f64();
    result
}

impl<'a> Course<'a> {
    pub fn new(
        name: &'a str,
        rules: &'a Rules,
        pool: &'a ThreadPool,
        schedule: &'a Schedule,
        workers: &'a Workers<'a>,
    ) -> Result<Self> {
        let mut course =
            Self { name, rules, driver: Driver { pool, schedule, workers }, sample: None };
        // A sweep's time does not shrink with its sources, so a sample would say nothing.
        if schedule.kernel != Kernel::Sweep {
            course.sample = course.choose_sample()?;
        }
        Ok(course)
    }

    /// Evenly spread sources, if a search of all would be slow, going by a batch in the middle.
    fn choose_sample(&self) -> Result<Option<Vec<Range<u32>>>> {
        let Driver { schedule, workers, .. } = self.driver;
        let (sources, batch) = (schedule.graph.max() + 1, schedule.kernel.batch());
        // A trial keeps its answers for the check, and those that do not compress take a run each.
        let longest =
            if schedule.layout.is_cells() { (SAMPLE_TASK_CELLS / sources).max(1) } else { sources };
        let probe = sources / 2..sources.min(sources / 2 + longest.min(8 * batch));
        let mut seconds = 0.0;
        workers.strip(&schedule.graph, probe.start..probe.start + 1, &())?;
        timed(&mut seconds, || workers.strip(&schedule.graph, probe.clone(), &()))?;
        let per_source = seconds / probe.len() as f64;

        let tasks = SAMPLE_TASKS_PER_THREAD * schedule.threads as u32;
        let len = (SAMPLE_SECONDS / f64::from(SAMPLE_TASKS_PER_THREAD) / per_source)
            .min(sources.into()) as u32;
        let len = len.max(1).next_multiple_of(batch).min(longest);
        let stride = sources / tasks;
        let is_worth_it = per_source * f64::from(sources) > WHOLE_SECONDS && len < stride;
        let task = |task: u32| task * stride + (stride - len) / 2;
        Ok(is_worth_it.then(|| (0..tasks).map(task).map(|start| start..start + len).collect()))
    }

    /// A warm-up, and then the trials that count.
    pub fn measure(&self, trials: usize, progress: &dyn Progress) -> Result<Measurement> {
        let mut timings = Vec::new();
        for trial in 0..=trials as u64 {
            timings.push(self.driver.pool.install(|| match &self.sample {
                Some(sample) => self.sampled_trial(sample, trial),
                None => self.whole_trial(trial),
            })?);
            progress.step(1)?;
        }
        let phase =
            |seconds: fn(&Seconds) -> f64| timings[1..].iter().map(seconds).collect::<Vec<_>>();
        let whole_phase = |seconds| if self.sample.is_none() { phase(seconds) } else { Vec::new() };
        let targets = self.driver.schedule.graph.targets() as u64;
        let sources = self
            .sample
            .as_ref()
            .map_or(targets, |sample| sample.iter().map(|part| part.len() as u64).sum());
        Ok(Measurement {
            kernel: self.name.to_owned(),
            threads: self.driver.schedule.threads,
            sources,
            is_sampled: self.sample.is_some(),
            seconds: phase(|seconds| seconds.search),
            encode_seconds: whole_phase(|seconds| seconds.encode),
            write_seconds: whole_phase(|seconds| seconds.write),
            ..Measurement::default()
        })
    }

    fn search(&self, parts: &[Range<u32>]) -> Result<Vec<Strip>> {
        let Driver { schedule, workers, .. } = self.driver;
        let search = |sources: &Range<u32>| workers.strip(&schedule.graph, sources.clone(), &());
        parts.par_iter().with_max_len(1).map(search).collect()
    }

    fn sampled_trial(&self, sample: &[Range<u32>], seed: u64) -> Result<Seconds> {
        let Driver { schedule, workers, .. } = self.driver;
        let mut seconds = Seconds::default();
        let strips = timed(&mut seconds.search, || self.search(sample))?;
        check(self.name, schedule, &strips, seed)?;
        workers.recycle(strips);
        Ok(seconds)
    }

    fn whole_trial(&self, seed: u64) -> Result<Seconds> {
        let Self { driver, .. } = self;
        let schedule = driver.schedule;
        let folder = std::env::temp_dir();
        let failed = Error::io("write a table in", &folder);
        let file = tempfile::tempfile().map_err(&failed)?;
        let mut writer =
            Writer::new(&file, Header::new(self.rules, schedule.layout, &schedule.graph))
                .map_err(&failed)?;

        let mut seconds = Seconds::default();
        let groups_per_wave = ((WAVE_BYTES / schedule.group_bytes) as usize)
            .max(schedule.most_in_flight.min(schedule.threads));
        for wave in schedule.groups.chunks(groups_per_wave) {
            let parts: Vec<_> = wave.iter().flat_map(|group| group.parts.clone()).collect();
            let strips = timed(&mut seconds.search, || self.search(&parts))?;
            check(self.name, schedule, &strips, seed)?;
            let packings = wave.par_iter().map(|group| driver.pack(group, &strips));
            let packed: Vec<_> = timed(&mut seconds.encode, || packings.collect::<Result<_, _>>())
                .map_err(|unfit| match unfit {
                    Unfit::TooManyRuns => Error::invalid(
                        "these moves are too irregular to time at this max; lower it",
                    ),
                    Unfit::Failed(error) => error,
                })?;
            driver.workers.recycle(strips);
            timed(&mut seconds.write, || {
                packed.iter().try_for_each(|pieces| writer.append(pieces))
            })
            .map_err(&failed)?;
        }
        timed(&mut seconds.write, || writer.finish().and_then(|_| file.sync_all()))
            .map_err(&failed)?;
        Ok(seconds)
    }
}
