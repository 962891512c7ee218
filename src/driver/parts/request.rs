//! Agrees with other builds on a folder's plan, and finds the parts that the folder lacks.

use super::folder::Folder;
use crate::driver::job::Job;
use crate::error::{Error, Remedy, Result, Uncounted};
use crate::support::pipeline::on_threads;
use crate::support::progress::Progress;
use crate::table::build::Request;
use crate::table::{PartsOptions, Table, Ways};

/// A request for some parts of the table in a folder.
#[derive(Clone)]
pub(crate) struct PartsRequest {
    pub folder: Folder,
    pub request: Request,
    pub options: PartsOptions,
}

/// What to do if the folder's plan is for another table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OtherPlan {
    /// For a build that is under way. Two builds would otherwise replace each other's plan forever.
    Refuse,
    /// A plan that has no part holds no answers, so nothing is lost with it.
    ReplaceIfNoParts,
    Replace,
}

impl PartsRequest {
    /// Finds or writes the plan. If this build had to make a job for that, it gives the job too.
    pub(super) fn agree_on_plan(
        &mut self,
        other: OtherPlan,
        progress: &dyn Progress,
    ) -> Result<(Table, Option<Job>)> {
        let (folder, request, options) = (&self.folder, &self.request, self.options);
        let (had_plan, header_before) = (folder.has_plan(), folder.plan_header());
        // The old plan is closed at the end of this match, since Windows cannot replace a mapped file.
        let (is_plan_lost, difference) = match self.found_plan(other)? {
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
        if is_plan_lost && other != OtherPlan::Replace {
            folder.newer_parts(folder.parts()).next().map_or(Ok(()), Err)?;
        }

        let job = Job::admit_with_preamble(request.clone(), progress)?;
        let new_plan = job.build.preamble(progress)?.of_plan(options);
        let has_foreign_parts = is_plan_lost
            && other != OtherPlan::Replace
            && folder.has_parts_foreign_to(&new_plan.header);
        // Planning takes a while. A plan that another build has written meanwhile is in use.
        let is_unchanged = |now| header_before.is_some_and(|before| before.is_like(&now));
        if folder.plan_header().is_none_or(is_unchanged) {
            if has_foreign_parts {
                return Err(folder.taken_by("another table, whose plan is lost"));
            }
            require_free()?;
            self.require_disk(job.estimate().bytes, 0..options.parts)?;
            folder.write_plan(&new_plan, had_plan)?;
        }
        self.request = job.request.clone();
        let ours = Some(self.open_plan()?).filter(|plan| plan.header().is_like(&new_plan.header));
        match ours {
            Some(plan) => Ok((plan, Some(job))),
            None => self.agree_on_plan(OtherPlan::Refuse, progress),
        }
    }

    /// The wanted parts that are not in the folder, or that fail a checksum.
    pub(super) fn missing_parts(&self, plan: &Table, progress: &dyn Progress) -> Result<Vec<u32>> {
        let Request { wanted_parts, threads, .. } = &self.request;
        on_threads(*threads, || {
            let mut missing = Vec::new();
            progress.start(wanted_parts.len() as u64);
            for &part in wanted_parts {
                let is_sound = plan.open_part(part).is_some_and(|file| file.check_all().is_ok());
                if !is_sound {
                    missing.push(part);
                }
                progress.step(1)?;
            }
            Ok(missing)
        })
    }

    /// Whether the folder's plan is for this table, so that `force` has nothing to replace.
    pub(super) fn has_its_plan(&self) -> Result<bool> {
        self.found_plan(OtherPlan::Replace)?.map_or(Ok(false), |plan| self.can_use(&plan))
    }

    /// Fails if the disk lacks this many `bytes`, even once the files of these `parts` are replaced.
    pub(super) fn require_disk(&self, bytes: u64, parts: impl Iterator<Item = u32>) -> Result<()> {
        self.folder.require_room(bytes, parts, || {
            self.request.with_advice_on_symmetry(Remedy::new("make room, or store fewer pairs", []))
        })
    }

    fn open_plan(&self) -> Result<Table> {
        on_threads(self.request.threads, || self.folder.open())
    }

    /// The folder's plan, unless that is missing or damaged.
    fn found_plan(&self, other: OtherPlan) -> Result<Option<Table>> {
        match self.folder.has_plan().then(|| self.open_plan()) {
            Some(Err(Error::Damaged { .. } | Error::NotATable { .. })) => Ok(None),
            Some(Err(error)) if error.is_from_newer_release() && other == OtherPlan::Replace => {
                Ok(None)
            }
            found => found.transpose(),
        }
    }

    fn can_use(&self, plan: &Table) -> Result<bool> {
        let contents = &self.request.contents;
        // A plan that stores ways is outdated once a build has found that they cannot be stored.
        let cannot_store_ways =
            matches!(contents.ways, Ways::Dropped(Uncounted::TooManyWays | Uncounted::FreeCycle));
        let is_outdated = plan.stores_ways() && cannot_store_ways;
        Ok(!is_outdated && plan.difference(contents, self.options)?.is_none())
    }
}
