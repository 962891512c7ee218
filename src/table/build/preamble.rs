//! All of a table's file that comes before its blocks: the header and the arrays.

use std::sync::Arc;

use crate::graph::{Graph, Nodes, mix};
use crate::table::arc_data::ArcSections;
use crate::table::arrays::COMMON_ARRAYS;
use crate::table::catalog::{Catalog, SharedBytes};
use crate::table::contents::{Contents, Ways};
use crate::table::header::{FolderMember, Header, PLAN, PartsOptions};
use crate::table::layouts::Layout;

pub(crate) struct Preamble {
    pub header: Header,
    pub arrays: Vec<SharedBytes>,
}

impl Preamble {
    /// The preamble of a table in one file, with all arrays but those of the layout. `slotted` has the
    /// sources and the targets in the order of their slots.
    pub fn new(
        contents: &Contents,
        graph: &Graph,
        layout: impl Layout + 'static,
        slotted: &[Nodes; 2],
    ) -> Self {
        let (catalog, mut arrays) = Catalog::new(contents, slotted);
        arrays.resize(COMMON_ARRAYS, Arc::new([]));
        arrays.extend(ArcSections::arrays_of(&contents.subject));
        let mut header = Header {
            has_sections: false,
            file_len: 0,
            max: graph.max(),
            search_ceiling: graph.ceiling(),
            ways: contents.ways,
            // A build that stores ways has refused any free cycle.
            may_have_free_cycle: contents.ways != Ways::Stored,
            rules: contents.subject.rules().cloned(),
            catalog,
            arc_sections: ArcSections::of(&contents.subject),
            array_lens: arrays.iter().map(|array| (**array).as_ref().len() as u64).collect(),
            layout: Arc::new(layout),
            member: None,
        };
        if header.needs_sections() {
            header.has_sections = true;
            header.may_have_free_cycle = contents.subject.may_have_free_cycle();
        }
        Self { header, arrays }
    }

    /// Adds an array of the layout's own.
    pub fn push(&mut self, array: SharedBytes) {
        self.header.array_lens.push((*array).as_ref().len() as u64);
        self.arrays.push(array);
    }

    /// The bytes that it takes in the file, with the directory of the blocks.
    pub fn bytes(&self) -> u64 {
        self.header.blocks_start(self.header.encode().len())
    }

    /// The plan for the same table as a folder of parts. A plan has the graph, and no answers.
    pub fn of_plan(&self, options: PartsOptions) -> Self {
        let mut header = self.header.clone();
        let arrays = self.arrays[..header.graph_arrays()].to_vec();
        let checksums = arrays.iter().map(|array| crc32fast::hash((**array).as_ref()).into());
        header.member = Some(FolderMember { options, digest: checksums.fold(0, mix), part: PLAN });
        header.array_lens.truncate(arrays.len());
        Self { header, arrays }
    }

    /// The preamble of a part of `plan`. A part that holds answers needs that of the `whole` table.
    pub fn of_part(plan: &Header, part: u32, whole: Option<&Self>) -> Self {
        let no_arrays = vec![Arc::new([]) as _; plan.graph_arrays()];
        let mut preamble = Self { header: plan.of_part(part), arrays: no_arrays };
        if let Some(whole) = whole.filter(|_| plan.has_answers_in(part)) {
            preamble.header.layout = Arc::clone(&whole.header.layout);
            for array in &whole.arrays[plan.graph_arrays()..] {
                preamble.push(Arc::clone(array));
            }
        }
        preamble
    }
}
