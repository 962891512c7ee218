//! Builds the parts that a folder lacks.

use super::folder::PendingPart;
use super::request::{OtherPlan, PartsRequest};
use crate::driver::job::Job;
use crate::error::{Error, Limit, Result};
use crate::support::pipeline::on_threads;
use crate::support::progress::Progress;
use crate::table::build::{Preamble, Request, Sampling, SpotCheck, Stopwatch};
use crate::table::{Blocks, Table, TableFile, TableWriter, Window};

/// A request for some parts, once the folder has a plan for them.
pub(crate) struct PartsBuild {
    pub asked: PartsRequest,
    pub plan: Table,
    /// The wanted parts that are not in the folder, or are damaged.
    pub missing: Vec<u32>,
    /// Only parts that hold answers need a job.
    pub job: Option<Job>,
}

/// The part that is being written.
struct OpenPart<'a> {
    number: u32,
    file: PendingPart,
    writer: TableWriter,
    spot_check: Option<(Window<'a>, SpotCheck)>,
}

impl PartsBuild {
    /// Finds or writes the plan, and checks the parts that are there.
    pub fn new(mut asked: PartsRequest, other: OtherPlan, progress: &dyn Progress) -> Result<Self> {
        let (plan, job) = asked.agree_on_plan(other, progress)?;
        let missing = asked.missing_parts(&plan, progress)?;
        if other == OtherPlan::Replace {
            asked.folder.remove_parts_from(asked.options.parts)?;
        } else if other == OtherPlan::ReplaceIfNoParts {
            // A part has the format of its plan, so another version is only damage to be mended.
            let mut newer = asked.folder.newer_parts(missing.iter().copied());
            newer.find(|it| matches!(it, Error::NewerFeature { .. })).map_or(Ok(()), Err)?;
        }
        Ok(Self { asked, plan, missing, job })
    }

    /// Whether a missing part holds answers. Any other part is only a header.
    pub fn needs_job(&self) -> bool {
        self.missing.iter().any(|&part| self.plan.header().has_answers_in(part))
    }

    /// Makes the job for the missing parts, if they need one.
    pub fn with_job(mut self, progress: &dyn Progress) -> Result<Self> {
        if !self.needs_job() {
            self.job = None;
        } else if self.job.is_none() {
            match self.resumed_job(progress) {
                Ok(job) => self.job = Some(job),
                Err(error) => return self.start_again(error, progress),
            }
        }
        if let Some(job) = &mut self.job {
            job.request.wanted_parts.clone_from(&self.missing);
            let bytes = job.estimate_of_wanted_parts().bytes;
            self.asked.require_disk(bytes, self.missing.iter().copied())?;
        }
        Ok(self)
    }

    /// The job for a plan that another build has written. That build has admitted its size.
    fn resumed_job(&self, progress: &dyn Progress) -> Result<Job> {
        let header = self.plan.header();
        let mut request = Request {
            room: Limit::Size(u64::MAX),
            sampling: Sampling::RESUMED,
            wanted_parts: self.missing.clone(),
            ..self.asked.request.with_ways(header.ways)?
        };
        let build = header.layout.resume(&self.plan, &mut request, progress)?;
        build.preamble(progress)?;
        Job::new(request, build)
    }

    /// Goes on under a new plan, after this build or another has found that the ways cannot be stored.
    fn start_again(self, error: Error, progress: &dyn Progress) -> Result<Self> {
        let Self { mut asked, plan, .. } = self;
        let has_new_plan = matches!(error, Error::Changed { .. }) && plan.require_plan().is_err();
        if !has_new_plan {
            asked.request = asked.request.without_ways(error)?;
        }
        // Windows cannot replace a plan that is mapped.
        drop(plan);
        Self::new(asked, OtherPlan::Refuse, progress)?.with_job(progress)
    }

    pub fn run(mut self, progress: &dyn Progress) -> Result<Self> {
        while let Err(error) = self.write_missing(progress) {
            let recovered = match &mut self.job {
                Some(job) => job.build.recover(error).map(|build| job.build = build),
                None => Err(error),
            };
            if let Err(error) = recovered {
                self = Self { job: None, ..self }.start_again(error, progress)?;
            }
        }
        Ok(self)
    }

    /// One run of tasks fills part after part, so that the threads search on while a part is finished.
    fn write_missing(&self, progress: &dyn Progress) -> Result<()> {
        let whole = self.job.as_ref().map(|job| job.build.preamble(progress)).transpose()?;
        let header = self.plan.header();
        let (answering, empty): (Vec<u32>, _) =
            self.missing.iter().partition(|&&part| header.has_answers_in(part));
        let mut waiting = answering.iter();
        let mut open: Option<OpenPart> = None;
        let mut write = |pieces: &mut [Blocks]| {
            if let Some(part) = &mut open {
                self.append(part, pieces)?;
            }
            // A part without blocks is full as soon as it is begun.
            while open.as_ref().is_none_or(|part| part.writer.is_full()) {
                if let Some(part) = open.take() {
                    self.finish(part, progress)?;
                }
                let Some(&number) = waiting.next() else { break };
                progress.step(0)?;
                open = Some(self.begin(number, whole)?);
            }
            Ok(())
        };
        write(&mut [])?;
        if let Some(job) = &self.job {
            job.run_tasks(progress, &Stopwatch::default(), &mut write)?;
        }
        empty.into_iter().try_for_each(|part| {
            progress.step(0).and_then(|()| self.plan.require_plan())?;
            self.asked.folder.write_empty_part(header, part)
        })
    }

    fn begin(&self, number: u32, whole: Option<&Preamble>) -> Result<OpenPart<'_>> {
        let file = self.asked.folder.begin_part(number)?;
        let preamble = Preamble::of_part(self.plan.header(), number, whole);
        let writer = TableWriter::new(Some(file.file()), &file.path, &preamble)?;
        Ok(OpenPart { number, file, writer, spot_check: None })
    }

    fn append<'a>(&'a self, part: &mut OpenPart<'a>, pieces: &mut [Blocks]) -> Result<()> {
        part.writer.append(pieces)?;
        // A worker that builds only some parts seldom reads them, and fresh memory costs it time.
        if self.asked.request.wanted_parts.len() < self.asked.options.parts as usize {
            part.file.release_cache(part.writer.len_with(&[]));
        }
        // The check's search is made now. After the part's last task it would leave the threads idle.
        if part.spot_check.is_none()
            && let Some(tasks) = self.job.as_ref().and_then(|job| job.build.tasks())
        {
            part.spot_check = tasks.spot_check_of_part(&self.plan, part.number)?;
        }
        Ok(())
    }

    /// Checks a full part, and gives it its name.
    fn finish(&self, part: OpenPart, progress: &dyn Progress) -> Result<()> {
        let OpenPart { number, file, writer, spot_check } = part;
        self.plan.adopt(number, writer.finish()?);
        match (&self.job, spot_check) {
            (Some(job), Some((window, spot_check))) => job.compare(&window, &[spot_check])?,
            (Some(job), None) if number == 0 => job.check(&self.plan, progress)?,
            _ => {}
        }
        self.plan.require_plan()?;
        // Another build may have finished the same part. On NFS, replacing it would break its readers.
        let is_sound =
            |twin: TableFile| on_threads(self.asked.request.threads, || twin.check_all()).is_ok();
        if self.plan.open_part(number).is_some_and(is_sound) { Ok(()) } else { file.commit() }
    }
}
