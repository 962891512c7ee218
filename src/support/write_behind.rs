//! Sends a file to the disk while it is still being written, so that the last sync has little to
//! do.

use std::fs::File;
use std::io;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::{self, JoinHandle};

/// How much may be written between two syncs.
const SYNC_BYTES: u64 = 2 << 20;

#[derive(Debug, Default)]
pub(crate) struct WriteBehind {
    /// The bytes written since a sync was last requested.
    unsynced: u64,
    /// The thread that syncs, and the channel for requests to it. The first request starts it.
    thread: Option<(SyncSender<()>, JoinHandle<io::Result<()>>)>,
}

impl WriteBehind {
    /// Notes that `file` has grown by `bytes`. It never waits for the disk.
    pub fn wrote(&mut self, file: &File, bytes: u64) -> io::Result<()> {
        self.unsynced += bytes;
        if self.unsynced < SYNC_BYTES {
            return Ok(());
        }
        self.unsynced = 0;
        let (requests, _) = match &mut self.thread {
            Some(thread) => thread,
            idle => {
                let ((requests, received), file) = (sync_channel(1), file.try_clone()?);
                let sync = move || received.iter().try_for_each(|()| file.sync_data());
                idle.insert((requests, thread::Builder::new().spawn(sync)?))
            }
        };
        // Sending fails if a sync is due already, or if one has failed, which `finish` reports.
        let _ = requests.try_send(());
        Ok(())
    }

    /// Waits for the syncs. The system reports a write error only once, so it may be found here.
    pub fn finish(self) -> io::Result<()> {
        let Some((requests, thread)) = self.thread else { return Ok(()) };
        drop(requests);
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
