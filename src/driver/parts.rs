//! Builds the parts that a folder lacks. Any number of builds may work in one folder at once.
//!
//! The first to make a plan writes it, and the others adopt it. A part's bytes follow from the plan
//! alone, so it does not matter who builds one, or how often.

use super::job::Job;
use super::plan::TilePlan;
use super::request::{Request, Scrutiny};
use super::witness;
use super::work::Stopwatch;
use crate::error::{Error, Remedy, Result};
use crate::output::{Folder, PendingPart};
use crate::support::limits::Limit;
use crate::support::pipeline::on_threads;
use crate::support::progress::Progress;
use crate::table::parts::PartsOptions;
use crate::table::{AnyLayout, Blocks, Front, LayoutChoice, Table, TableFile, Writer};

/// Some parts of a table that are asked for.
#[derive(Clone)]
pub(super) struct PartsRequest {
    pub folder: Folder,
    pub request: Request,
    pub options: PartsOptions,
}

/// The same once the folder has a plan for them.
pub(super) struct PartsBuild {
    pub asked: PartsRequest,
    pub plan: Table,
    /// Those that are not there and sound.
    pub missing: Vec<u32>,
    /// Only parts that hold answers need one.
    pub job: Option<Job>,
}

/// What to do with a plan that is for another table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OtherPlan {
    /// For a build that is under way. Two builds would otherwise replace each other's plan forever.
    Refuse,
    /// A plan that has no part holds no answers.
    ReplaceIfNoParts,
    Replace,
}

impl PartsRequest {
    /// Finds or writes the plan, and checks the parts that are there.
    pub fn settle(mut self, other: OtherPlan, progress: &dyn Progress) -> Result<PartsBuild> {
        let (plan, job) = self.agree_on_plan(other, progress)?;
        let Request { wanted, threads, .. } = &self.request;
        let missing = on_threads(*threads, || {
            let mut missing = Vec::new();
            progress.start(wanted.len() as u64);
            for &part in wanted {
                let is_sound = plan.open_part(part).is_some_and(|file| file.check_all().is_ok());
                missing.extend((!is_sound).then_some(part));
                progress.step(1)?;
            }
            Ok(missing)
        })?;
        if other == OtherPlan::Replace {
            self.folder.remove_parts_from(self.options.parts)?;
        }
        Ok(PartsBuild { asked: self, plan, missing, job })
    }

    /// Whether the folder's plan is for this table, so that `force` has nothing to replace.
    pub fn has_its_plan(&self) -> Result<bool> {
        self.found_plan(OtherPlan::Replace)?.map_or(Ok(false), |plan| self.can_use(&plan))
    }

    /// Refuses so many `bytes` where the disk lacks them, once these `parts` are replaced.
    pub fn require_room(&self, bytes: u64, parts: impl Iterator<Item = u32>) -> Result<()> {
        let remedy = || Remedy::new("make room, or store fewer pairs", []);
        self.folder.require_room(bytes, parts, || self.request.keeping_mirror(remedy()))
    }

    fn open_plan(&self) -> Result<Table> {
        on_threads(self.request.threads, || self.folder.open())
    }

    /// The folder's plan, unless that is missing or damaged.
    fn found_plan(&self, other: OtherPlan) -> Result<Option<Table>> {
        match self.folder.has_plan().then(|| self.open_plan()) {
            Some(Err(Error::Damaged { .. } | Error::NotATable { .. })) => Ok(None),
            Some(Err(Error::NewerFormat { .. })) if other == OtherPlan::Replace => Ok(None),
            found => found.transpose(),
        }
    }

    fn can_use(&self, plan: &Table) -> Result<bool> {
        let contents = &self.request.contents;
        // A build that has met too many ways knows better than a plan that counts them.
        let knows_better = plan.has_counts() && !contents.counts;
        Ok(!knows_better && plan.difference(contents, self.options)?.is_none())
    }

    /// The plan, and the job if this build had to make one for it.
    fn agree_on_plan(
        &mut self,
        other: OtherPlan,
        progress: &dyn Progress,
    ) -> Result<(Table, Option<Job>)> {
        let (folder, request, options) = (&self.folder, &self.request, self.options);
        let (has_plan, seen) = (folder.has_plan(), folder.plan_header());
        // The old plan is closed at the end of this, since Windows cannot replace a mapped file.
        let (is_lost, difference) = match self.found_plan(other)? {
            Some(plan) if self.can_use(&plan)? => return Ok((plan, None)),
            Some(plan) => (false, plan.difference(&request.contents, options)?),
            None => (true, None),
        };
        let require_free = || match (&difference, other) {
            (None, _) | (_, OtherPlan::Replace) => Ok(()),
            (_, OtherPlan::ReplaceIfNoParts) if !folder.has_parts() => Ok(()),
            (Some(what), _) => Err(folder.taken_by(what)),
        };
        require_free()?;

        let job = request.clone().admit(progress)?;
        let front = job.front.of_plan(options);
        let has_strangers =
            is_lost && other != OtherPlan::Replace && folder.has_strangers_to(&front.header);
        // Planning takes a while. A plan that another build has written meanwhile is in use.
        if folder.plan_header().is_none_or(|now| seen.is_some_and(|it| it.is_like(&now))) {
            if has_strangers {
                return Err(folder.taken_by("another table, whose plan is lost"));
            }
            require_free()?;
            self.require_room(job.estimate.bytes, 0..options.parts)?;
            folder.write_plan(&front, has_plan)?;
        }
        self.request = job.request.clone();
        let ours = Some(self.open_plan()?).filter(|plan| plan.header().is_like(&front.header));
        match ours {
            Some(plan) => Ok((plan, Some(job))),
            None => self.agree_on_plan(OtherPlan::Refuse, progress),
        }
    }
}

impl PartsBuild {
    /// Whether a missing part holds answers.
    pub fn has_work(&self) -> bool {
        self.missing.iter().any(|&part| self.plan.header().fills(part))
    }

    /// Makes the job for the missing parts.
    pub fn ready(mut self, progress: &dyn Progress) -> Result<Self> {
        if !self.has_work() {
            self.job = None;
        } else if self.job.is_none() {
            match resumed(&self.plan, &self.asked.request, &self.missing, progress) {
                Ok(job) => self.job = Some(job),
                Err(error) => return self.start_again(error, progress),
            }
        }
        if let Some(job) = &mut self.job {
            job.request.wanted.clone_from(&self.missing);
            self.asked.require_room(job.wanted_estimate().bytes, self.missing.iter().copied())?;
        }
        Ok(self)
    }

    /// Goes on after this build or another has found that the ways cannot be stored.
    fn start_again(self, error: Error, progress: &dyn Progress) -> Result<Self> {
        let mut asked = self.asked;
        if self.plan.require_plan().is_ok() || !matches!(error, Error::Changed { .. }) {
            asked.request = asked.request.without_counts(error)?;
        }
        // Windows cannot replace a plan that is mapped.
        drop(self.plan);
        asked.settle(OtherPlan::Refuse, progress)?.ready(progress)
    }

    pub fn run(mut self, progress: &dyn Progress) -> Result<Self> {
        while let Err(error) = self.write_missing(progress) {
            let recovered = match &self.job {
                Some(job) => job.work.recover(error),
                None => Err(error),
            };
            self = match recovered {
                Ok(job) => Self { job: Some(job), ..self },
                Err(error) => Self { job: None, ..self }.start_again(error, progress)?,
            };
        }
        Ok(self)
    }

    /// One run of tasks fills part after part, so that the threads search on while one is finished.
    fn write_missing(&self, progress: &dyn Progress) -> Result<()> {
        let (tiles, whole) = (planned_tiles(&self.plan)?, self.job.as_ref().map(|job| &job.front));
        let (mut waiting, mut open) = (self.missing.iter(), None::<(u32, PendingPart, Writer)>);
        let is_worker = self.asked.request.wanted.len() < self.asked.options.parts as usize;
        let mut witness = None;
        let mut write = |pieces: &mut [Blocks]| {
            if let Some((part, pending, writer)) = &mut open {
                writer.append(pieces)?;
                // A worker seldom reads its own part, and fresh memory costs it time.
                if is_worker {
                    pending.release_cache(writer.len_with(&[]));
                }
                // Its search would otherwise come after all others, and leave the threads idle.
                if let (None, Some(tiles), Some(job)) = (&witness, &tiles, &self.job) {
                    witness = witness::of_part(&self.plan, &job.request.graph, tiles, *part)?;
                }
            }
            while open.as_ref().is_none_or(|(.., writer)| writer.is_full()) {
                if let Some((part, pending, writer)) = open.take() {
                    self.plan.adopt(part, writer.finish()?);
                    match (&self.job, witness.take()) {
                        (Some(job), Some((line, witness))) => job.hear(&line, &[witness])?,
                        (Some(job), None) if part == 0 => job.check(&self.plan, progress)?,
                        _ => {}
                    }
                    self.commit(part, pending)?;
                }
                let Some(&part) = waiting.next() else { break };
                progress.step(0)?;
                let pending = self.asked.folder.begin_part(part)?;
                let front = Front::of_part(self.plan.header(), part, whole);
                let writer = Writer::new(Some(pending.file()), &pending.path, &front)?;
                open = Some((part, pending, writer));
            }
            Ok(())
        };
        write(&mut [])?;
        self.job
            .iter()
            .try_for_each(|job| job.run_tasks(progress, &Stopwatch::default(), &mut write))
    }

    fn commit(&self, part: u32, pending: PendingPart) -> Result<()> {
        self.plan.require_plan()?;
        // On NFS, replacing what another build has just written would break its readers.
        let check = |twin: TableFile| on_threads(self.asked.request.threads, || twin.check_all());
        self.plan.open_part(part).and_then(|it| check(it).ok()).map_or_else(|| pending.commit(), Ok)
    }
}

fn planned_tiles(plan: &Table) -> Result<Option<TilePlan>> {
    let AnyLayout::Tiles(tiles) = plan.header().layout else { return Ok(None) };
    Ok(Some(TilePlan { tiles, slotted: plan.slotted()? }))
}

/// The job for some parts of a plan that was admitted when it was written.
fn resumed(plan: &Table, request: &Request, parts: &[u32], progress: &dyn Progress) -> Result<Job> {
    let layout = match plan.header().layout {
        AnyLayout::Runs(_) => LayoutChoice::Runs,
        AnyLayout::Tiles(_) => LayoutChoice::Tiles,
        AnyLayout::Labels(_) => LayoutChoice::Labels,
    };
    let (size, scrutiny) = (Limit::Size(u64::MAX), Scrutiny::RESUMED);
    let mut request = Request { layout, size, scrutiny, wanted: parts.to_vec(), ..request.clone() };
    if let Some(reason) = plan.uncounted() {
        request = request.uncounted(reason)?;
    }
    request.plan(planned_tiles(plan)?, progress).and_then(|plan| request.job(plan, progress))
}
