//! What a build does to the files around it.

use std::fs;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use hideseek::{Build, Error, Kernel, Progress, Table};

use crate::support::{Folder, classic, with_moves};

#[test]
fn only_a_table_that_loses_nothing_is_replaced() {
    let folder = Folder::with_table(50);
    folder.stdout("hideseek build --max 50 --moves '2x,+1,-1'");
    folder.stdout("hideseek build --max 60");
    for other in
        ["--max 59", "--max 60 --moves x+1", "--max 60 --ceiling 60", "--max 60 --no-counts"]
    {
        folder.assert_fails(&format!("hideseek build {other}"), 1, &["--force"]);
    }
    folder.stdout("hideseek build --max 5 --force");

    folder.write("thesis.txt", "years of work");
    folder.assert_fails(
        "hideseek build --max 5 --force -t thesis.txt",
        1,
        &["not a hideseek table"],
    );
    assert_eq!(folder.read("thesis.txt"), "years of work");
}

#[test]
fn a_file_that_appears_during_the_build_is_kept() {
    let folder = Folder::new();
    let plan = classic(50).plan(folder.table_path(), &()).unwrap();
    folder.write("hideseek.table", "someone else's");
    assert!(matches!(plan.run(&()), Err(Error::WouldReplace { .. })));
    assert_eq!(folder.read("hideseek.table"), "someone else's");
}

#[test]
fn a_reader_keeps_its_answers_while_the_table_is_replaced() {
    let folder = Folder::with_table(500);
    let reader = Table::open(folder.table_path()).unwrap();
    folder.stdout("hideseek build --max 3 --moves x+1 --force");
    assert_eq!(reader.get(5, 237).unwrap().ways(), Some(5));
}

#[test]
fn a_bad_path_fails_in_the_plan() {
    let folder = Folder::with_table(5);
    for path in ["missing/t.table", "hideseek.table/t.table", ".", "new/"] {
        assert!(
            matches!(classic(100_000).plan(folder.path(path), &()), Err(Error::Io { .. })),
            "{path}"
        );
    }
}

#[test]
fn a_table_has_ordinary_permissions_and_links_stay_links() {
    let folder = Folder::new();
    folder.stdout("umask 022; hideseek build --max 5 -t real; ln -s real link; hideseek build --max 9 -t link");
    assert_eq!(fs::metadata(folder.path("real")).unwrap().permissions().mode() & 0o777, 0o644);
    folder.stdout("ln -s later dangling; hideseek build --max 5 -t dangling; test -f later");
    assert!(folder.path("link").is_symlink());
    assert_eq!(Table::open(folder.path("real")).unwrap().max(), 9);
}

#[test]
fn a_pipe_is_written_to_and_not_replaced() {
    let folder = Folder::with_table(30);
    folder.stdout("mkfifo pipe; cat pipe > copy & hideseek build --max 30 -t pipe; wait; cmp copy hideseek.table");
    assert!(fs::metadata(folder.path("pipe")).unwrap().file_type().is_fifo());
}

#[test]
fn a_disk_that_takes_no_more_is_a_message() {
    let folder = Folder::with_table(30);
    // The limit on file size stands in for a full disk: allocating fails in the same place.
    folder.assert_fails(
        "trap '' XFSZ; ulimit -f 64; hideseek build --max 5000",
        1,
        &["cannot write hideseek.table"],
    );
    assert_eq!(Table::open(folder.table_path()).unwrap().max(), 30);
    assert_eq!(folder.names(), ["hideseek.table"]);
}

#[test]
fn a_build_that_is_too_large_names_a_max_that_fits() {
    let folder = Folder::new();
    for (options, max) in
        [("--size-limit 300KB", "1e5"), ("--size-limit 2MiB --moves 'x±1,x±3,x±7,x*3,x*7'", "1e7")]
    {
        let refused = folder.assert_fails(
            &format!("hideseek build --force {options} --max {max}"),
            1,
            &["--size-limit"],
        );
        let remedy = refused.stderr.rsplit("; ").next().unwrap().replace("would fit\n", "");
        folder.stdout(&format!("hideseek build --force {options} {remedy}"));
    }
    folder.assert_fails("hideseek build --force --size-limit 10", 1, &["no table is that small"]);
    folder.assert_fails("hideseek build --max 10000001", 2, &["10^7"]);
    folder.assert_fails("hideseek build --ceiling 100000001", 2, &["10^8"]);
    folder.assert_fails("hideseek build --max 10 --ceiling 9", 2, &["above --ceiling"]);
}

/// Counts progress, and cancels once it reaches `limit`.
#[derive(Default)]
struct Watch {
    total: AtomicU64,
    done: AtomicU64,
    limit: u64,
}

impl Progress for Watch {
    fn start(&self, total: u64) {
        self.total.store(total, Relaxed);
    }

    fn advance(&self, units: u64) {
        self.done.fetch_add(units, Relaxed);
    }

    fn is_cancelled(&self) -> bool {
        self.done.load(Relaxed) >= self.limit
    }
}

#[test]
fn progress_adds_up_and_cancelling_leaves_the_old_table() {
    for kernel in [Kernel::Queue, Kernel::Lanes, Kernel::Sweep] {
        let folder = Folder::with_table(30);
        let run = |watch: &Watch| {
            Build { kernel, ..classic(2000) }.plan(folder.table_path(), &()).unwrap().run(watch)
        };
        assert!(matches!(run(&Watch { limit: 2, ..Watch::default() }), Err(Error::Cancelled)));
        assert_eq!(Table::open(folder.table_path()).unwrap().max(), 30);
        assert_eq!(folder.names(), ["hideseek.table"]);

        let watch = Watch { limit: u64::MAX, ..Watch::default() };
        run(&watch).unwrap();
        assert_eq!(watch.done.into_inner(), watch.total.into_inner());
    }
}

/// A job of many minutes, which has announced itself, and so has its file open.
fn long_job(folder: &Folder, line: &str) -> Child {
    let mut child = folder.command("sh").args(["-c", line]).stderr(Stdio::piped()).spawn().unwrap();
    let mut announcement = [0; 14];
    std::io::Read::read_exact(child.stderr.as_mut().unwrap(), &mut announcement).unwrap();
    assert_eq!(&announcement, b"This will take");

    child
}

const LONG_BUILD: &str = "exec hideseek build --max 2000000 --kernel queue";

#[test]
fn a_signal_leaves_the_old_table_and_no_stray_file() {
    let folder = Folder::with_table(30);
    // Only Linux has files without a name, which even a killed process leaves no trace of.
    let signals = [("TERM", Some(143)), ("KILL", None)];
    for (signal, status) in signals.into_iter().take(if cfg!(target_os = "linux") { 2 } else { 1 })
    {
        let mut child = long_job(&folder, LONG_BUILD);
        folder.stdout(&format!("kill -{signal} {}", child.id()));
        assert_eq!(child.wait().unwrap().code(), status);
        assert_eq!(Table::open(folder.table_path()).unwrap().max(), 30);
        assert_eq!(folder.names(), ["hideseek.table"]);
    }
}

#[test]
fn a_build_can_run_inside_rayon() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    assert_eq!(
        pool.install(|| Folder::new().build(&classic(300)).get(5, 237).unwrap().ways()),
        Some(5)
    );
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let folder = Folder::new();
    let mut child = long_job(&folder, &format!("trap '' INT HUP; {LONG_BUILD}"));
    // Had either of the first two been heard, its number would be in the status.
    folder.stdout(&format!("kill -HUP {0}; kill -INT {0}; kill -TERM {0}", child.id()));
    assert_eq!(child.wait().unwrap().code(), Some(143));
}

#[test]
fn a_long_export_is_announced_off_a_terminal() {
    let folder = Folder::with_table(1_000_000);
    let mut child = long_job(&folder, "exec hideseek export --size-limit 1PB > /dev/null");
    child.kill().and_then(|()| child.wait()).unwrap();
}

#[test]
fn of_two_builds_on_one_new_path_one_is_refused() {
    for _ in 0..20 {
        let folder = Folder::new();
        let plan = |moves| {
            Build { force: false, ..with_moves(moves, None, 9) }
                .plan(folder.table_path(), &())
                .unwrap()
        };
        let outcomes = std::thread::scope(|scope| {
            [plan("x+1"), plan("x-1")]
                .map(|plan| scope.spawn(|| plan.run(&())))
                .map(|it| it.join().unwrap())
        });
        let kept = Table::open(folder.table_path()).unwrap().rules().to_string();
        match outcomes {
            [Ok(_), Err(Error::WouldReplace { .. })] => assert_eq!(kept, "x+1"),
            [Err(Error::WouldReplace { .. }), Ok(_)] => assert_eq!(kept, "x-1"),
            outcomes => panic!("{outcomes:?}"),
        }
    }
}

#[test]
fn whatever_starts_like_a_table_is_safe_from_other_outputs() {
    let folder = Folder::with_table(9);
    for content in [&b"HIDESEEK\x63\0\0\0 of a later release"[..], b"HIDESEEK"] {
        folder.write("kept", content);
        for line in [
            "hideseek-lookup 1 2 -o kept",
            "hideseek-lookup 1 2 >> kept",
            "hideseek export -o kept",
            "hideseek sample --count 1 -o kept",
            "hideseek plot -o kept",
            "hideseek bench --max 9 --json kept",
            "hideseek bench --max 9 --plot kept",
            "hideseek build --max 9 -t kept",
        ] {
            folder.assert_fails(line, 1, &["it is a", "table"]);
            assert_eq!(fs::read(folder.path("kept")).unwrap(), content, "{line}");
        }
    }
}

#[test]
fn a_read_only_file_stays_and_a_shared_one_keeps_its_group() {
    let folder = Folder::with_table(9);
    folder.stdout("echo mine > a.csv; chmod a-w a.csv hideseek.table");
    for line in ["hideseek export -o a.csv", "hideseek build --max 20 --force"] {
        folder.assert_fails(line, 1, &["read-only"]);
    }
    // Any group that this user may give a file will do: for root, any at all.
    folder.stdout("chmod 660 hideseek.table; for g in $(id -G) 4242; do chgrp $g hideseek.table || true; done");
    let access =
        || fs::metadata(folder.table_path()).map(|it| (it.gid(), it.mode() & 0o777)).unwrap();
    let before = access();
    folder.stdout("hideseek build --max 20");
    assert_eq!((access(), before.1), (before, 0o660));
}

#[cfg(target_os = "linux")]
#[test]
fn a_limit_on_memory_gives_a_table_or_a_refusal() {
    let folder = Folder::new();
    let limited = |megabytes: u32, options| {
        format!("ulimit -v {megabytes}000; hideseek build --force {options}")
    };
    folder.assert_fails(&limited(300, "--max 10^7"), 1, &["of memory", "would fit"]);
    let ran = folder.run(&limited(900, "--threads 64 --max 30000"));
    assert!(ran.status == Some(0) && !ran.stderr.contains("64 threads"), "{ran:?}");
}

#[test]
fn writing_into_an_open_table_is_an_error() {
    let other = Folder::new().bytes_of(&with_moves("x+1", None, 3000));
    let folder = Folder::with_table(300);
    let table = Table::open(folder.table_path()).unwrap();
    table.get(5, 17).unwrap();
    fs::write(folder.table_path(), other).unwrap();
    assert!(matches!(table.get(5, 17), Err(Error::Changed { .. })));
    fs::write(folder.table_path(), "").unwrap();
    assert!(matches!(table.get_many(&[(5, 17)]), Err(Error::Changed { .. })));
    assert!(matches!(table.stats(&()), Err(Error::Changed { .. })));
}
