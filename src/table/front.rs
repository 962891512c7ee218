//! What a build knows of a file before it searches: the header and the arrays.

use std::sync::Arc;

use super::arrays::COMMON;
use super::catalog::{Catalog, SharedBytes};
use super::contents::Contents;
use super::header::{AnyLayout, Header};
use super::parts::{Member, PLAN, PartsOptions};
use crate::graph::{Graph, Nodes, mix};

/// All of a table that comes before its blocks.
pub(crate) struct Front {
    pub header: Header,
    pub arrays: Vec<SharedBytes>,
}

impl Front {
    /// That of a table that is yet to be written. Its sides have their slots as in `slotted`.
    pub fn new(
        contents: &Contents,
        graph: &Graph,
        layout: AnyLayout,
        slotted: &[Nodes; 2],
    ) -> Self {
        let (catalog, mut arrays) = Catalog::new(contents, slotted);
        arrays.resize(COMMON, Arc::new([]));
        let header = Header {
            file_len: 0,
            max: graph.max(),
            has_counts: contents.counts,
            uncounted: contents.uncounted,
            search_ceiling: graph.ceiling(),
            rules: contents.subject.rules().cloned(),
            catalog,
            array_lens: arrays.iter().map(|array| (**array).as_ref().len() as u64).collect(),
            layout,
            member: None,
        };
        Self { header, arrays }
    }

    /// Adds an array of the layout's own.
    pub fn push(&mut self, array: SharedBytes) {
        self.header.array_lens.push((*array).as_ref().len() as u64);
        self.arrays.push(array);
    }

    /// The plan of this table in parts. It has the graph, and no answers.
    pub fn of_plan(&self, options: PartsOptions) -> Self {
        let (mut header, arrays) = (self.header.clone(), self.arrays[..COMMON].to_vec());
        let sums = arrays.iter().map(|array| crc32fast::hash((**array).as_ref()).into());
        header.member = Some(Member { options, digest: sums.fold(0, mix), part: PLAN });
        header.array_lens.truncate(COMMON);
        Self { header, arrays }
    }

    /// That of a part of `plan`. `whole` is needed for a part that holds answers.
    pub fn of_part(plan: &Header, part: u32, whole: Option<&Self>) -> Self {
        let header = plan.of_part(part);
        let mut front = Self { header, arrays: vec![Arc::new([]) as _; COMMON] };
        if let Some(whole) = whole.filter(|_| plan.fills(part)) {
            front.header.layout = whole.header.layout;
            whole.arrays[COMMON..].iter().for_each(|array| front.push(Arc::clone(array)));
        }
        front
    }
}
