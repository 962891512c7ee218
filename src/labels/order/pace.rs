//! Keeps the caller informed: loops count their work, and ask now and then whether to go on.

/// Is told how many more nodes are placed, often none, and gives `None` to cancel.
pub(super) type Step<'a> = &'a (dyn Fn(u64) -> Option<()> + Sync);

/// The nodes and arcs between two steps, which take a few milliseconds at worst.
const STRIDE: usize = 1 << 16;

pub(super) struct Pace<'a> {
    step: Step<'a>,
    work: usize,
}

impl<'a> Pace<'a> {
    pub fn new(step: Step<'a>) -> Self {
        Self { step, work: 0 }
    }

    /// Counts a node and its row. `None` means stop.
    pub fn visit(&mut self, row: &[u32]) -> Option<()> {
        self.work += 1 + row.len();
        if self.work < STRIDE {
            return Some(());
        }
        self.work = 0;
        (self.step)(0)
    }
}
