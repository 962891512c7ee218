//! Calls that take no `Progress` still stop within `interruptible`.

use std::io::Read;
use std::sync::Arc;

use hideseek::{Error, Generator, Import, Input, Progress, interruptible, on_threads};

struct Cancelled;

impl Progress for Cancelled {
    fn is_cancelled(&self) -> bool {
        true
    }
}

#[test]
fn a_cancelled_job_stops_on_every_thread_and_the_next_one_runs() {
    let generate = || Generator::Kron(13).generate(1);
    let endless = || Input::from_reader("blank lines", b"1 2\n".chain(std::io::repeat(b'\n')));
    for outcome in [
        interruptible(Arc::new(Cancelled), generate),
        interruptible(Arc::new(Cancelled), || on_threads(Some(2), generate)),
        interruptible(Arc::new(Cancelled), || Import::default().read(endless())),
    ] {
        assert!(matches!(outcome, Err(Error::Cancelled)));
    }
    assert_eq!(generate().unwrap().nodes(), 8192);
    assert_eq!(interruptible(Arc::new(()), generate).unwrap().unwrap().nodes(), 8192);
}
