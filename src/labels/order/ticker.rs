//! Reports progress from long loops, and lets the caller cancel them.

/// A callback that is told how many more nodes have been ordered, which is often 0. It returns
/// `None` to cancel the work.
pub(super) type Report<'a> = &'a (dyn Fn(u64) -> Option<()> + Sync);

/// How many nodes and arcs are visited between two reports. They take a few milliseconds at worst.
const WORK_PER_REPORT: usize = 1 << 16;

/// Counts the work of a loop, and calls a [`Report`] now and then.
pub(super) struct Ticker<'a> {
    report: Report<'a>,
    work: usize,
}

impl<'a> Ticker<'a> {
    pub fn new(report: Report<'a>) -> Self {
        Self { report, work: 0 }
    }

    /// Counts the visit of a node with the neighbours in `row`. Returns `None` if the loop should
    /// stop.
    pub fn visit(&mut self, row: &[u32]) -> Option<()> {
        self.work += 1 + row.len();
        if self.work < WORK_PER_REPORT {
            return Some(());
        }
        self.work = 0;
        (self.report)(0)
    }
}
