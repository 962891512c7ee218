//! Tables that are folders of parts.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Stdio;

use hideseek::{
    Build, Coverage, Error, Generator, Kernel, LayoutChoice, Network, NodeSet, Storage, Table,
    Uncounted,
};

use crate::graphs::doubling;
use crate::support::{Folder, HIDESEEK, classic, in_repo, with_moves};

const KRON: &str = "hideseek build --generate kron:9 --parts 4 -t d";

fn generated(generator: Generator) -> Build {
    Build { graph: Some(generator.generate(1).unwrap()), ..Build::default() }
}

fn only(part: u32) -> Build {
    Build { part: Some(part), ..Build::default() }
}

fn files_in(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let file = |entry: fs::DirEntry| {
        (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap())
    };
    let mut files: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .flatten()
        .filter(|it| it.path().is_file())
        .map(file)
        .collect();
    files.sort();
    files
}

#[test]
fn parts_give_the_answers_of_the_whole_whoever_builds_them() {
    let roads = generated(Generator::Roads(22));
    let builds = [
        (Storage::Tiles, generated(Generator::Kron(9))),
        (
            Storage::Tiles,
            Build { counts: false, ..with_moves("x+4,x-6:3,x*3,x/2", Some(400), 300) },
        ),
        (
            Storage::Tiles,
            Build {
                targets: NodeSet::of((0..150).map(|it| it * 7 % 140)),
                layout: LayoutChoice::Tiles,
                ..roads.clone()
            },
        ),
        (Storage::Labels, Build { layout: LayoutChoice::Labels, ..roads }),
        (Storage::Runs, classic(700)),
    ];
    for ((storage, build), parts) in
        builds.iter().flat_map(|it| [1, 3, 11].map(|parts| (it, parts)))
    {
        let (folder, whole) = (Folder::new(), build.in_memory(&()).unwrap());
        let build = Build { parts: Some(parts), ..build.clone() };
        assert_eq!(build.run(folder.path("once")).unwrap().parts_built, Some(parts));
        let table = Table::open(folder.path("once")).unwrap();
        assert_eq!((table.storage(), table.parts()), (*storage, Some(parts)));
        assert_eq!(table.stats(&()).unwrap(), whole.stats(&()).unwrap());
        table.verify(Coverage::Full, &()).unwrap();
        let pairs: Vec<_> =
            table.targets().unwrap().iter().map(|k| (k * 37 % table.nodes(), k)).collect();
        assert_eq!(table.get_many(&pairs).unwrap(), whole.get_many(&pairs).unwrap());
        assert!(pairs.iter().all(|&(n, k)| table.get(n, k).unwrap() == whole.get(n, k).unwrap()));
        assert!(table.bytes() <= whole.bytes() + 400 * u64::from(parts));

        Build { part: Some(parts - 1), ..build }.run(folder.path("singly")).unwrap();
        for (part, kernel) in (0..parts - 1).zip([Kernel::Queue, Kernel::Auto].repeat(9)) {
            Build { kernel, threads: Some(1), ..only(part) }.run(folder.path("singly")).unwrap();
        }
        assert!(files_in(&folder.path("once")) == files_in(&folder.path("singly")));
    }
}

#[test]
fn the_golden_folder_keeps_its_bytes_and_its_answers() {
    let (folder, golden) = (Folder::new(), in_repo("data/golden/parts"));
    Build { parts: Some(2), ..generated(Generator::Roads(12)) }.run(folder.path("d")).unwrap();
    assert!(files_in(&folder.path("d")) == files_in(&golden));
    assert_eq!(Table::open(golden).unwrap().verify(Coverage::Full, &()).unwrap(), 144 * 144);
}

#[test]
fn every_command_takes_the_folder() {
    let folder = Folder::new();
    folder.stdout(&format!("{KRON} && hideseek build --generate kron:9 -t whole"));
    folder.write("routes.csv", "source,target,route\n5,17,5 17\n");
    for command in [
        "hideseek-lookup 5 17 --fields distance,ways,route",
        "hideseek export --sources 100..200",
        "hideseek export --nearest 2",
        "hideseek stats --by source",
        "hideseek sample --count 50 --seed 1",
        "hideseek grade --input routes.csv",
        "hideseek verify | cut -d: -f2",
    ] {
        let [parts, whole] = ["d", "whole"]
            .map(|table| folder.stdout(&format!("export HIDESEEK_TABLE={table}; {command}")));
        assert_eq!(parts, whole, "{command}");
    }
    folder.stdout(
        "hideseek plot -t d -o d.png && hideseek plot -t whole -o w.png && cmp d.png w.png",
    );
}

#[test]
fn a_bad_part_is_named_with_the_command_that_mends_it() {
    let folder = Folder::new();
    folder
        .stdout(&format!("{KRON} && hideseek build --generate kron:9 --seed 2 --parts 4 -t other"));
    let (intact, part) = (files_in(&folder.path("d")), "d/part-00002.hideseek");
    let command = "hideseek build --part 2 --table=d";
    for harm in [
        "rm $P",
        "truncate -s 1000 $P",
        ": > $P",
        "cp other/part-00002.hideseek $P",
        "cp d/part-00001.hideseek $P",
        "printf 9 | dd of=$P bs=1 seek=9 conv=notrunc",
        "printf 12345678 | dd of=$P bs=1 seek=2000 conv=notrunc",
    ] {
        for mend in [command, KRON] {
            folder.stdout(&format!("P={part}; {harm}"));
            for job in ["verify", "stats", "export -o m.npy --fields distance"] {
                folder.assert_fails(&format!("hideseek {job} -t d"), 1, &[part, command]);
            }
            let stamp = || fs::metadata(folder.path("d/part-00001.hideseek")).unwrap().ino();
            let before = stamp();
            folder.stdout(mend);
            assert!(files_in(&folder.path("d")) == intact && stamp() == before, "{harm}");
        }
    }
}

#[test]
fn the_parts_that_are_there_answer() {
    let (folder, whole) = (Folder::new(), generated(Generator::Kron(9)).in_memory(&()).unwrap());
    folder.stdout(&format!("{KRON} --part 3 && {KRON} --part 1"));
    let (table, mut found) = (Table::open(folder.path("d")).unwrap(), 0);
    for (n, k) in (0..512).map(|n| (n, n * 5 % 512)) {
        match table.get(n, k) {
            Ok(answer) => (found += 1, assert_eq!(answer, whole.get(n, k).unwrap())).0,
            Err(error) => assert!(matches!(error, Error::MissingPart { .. }), "{error}"),
        }
    }
    assert!((100..412).contains(&found), "{found}");
    let info: serde_json::Value =
        serde_json::from_str(&folder.stdout("hideseek info -t d --json")).unwrap();
    assert_eq!(
        serde_json::json!([info["parts"], info["missing_parts"], info["distance_sum"]]).to_string(),
        "[4,[0,2],null]"
    );
    folder.write("q", String::from_iter((0..512).map(|n| format!("{n} {}\n", n * 5 % 512))));
    let some = folder.assert_fails("hideseek-lookup -t d -i q --keep-going", 1, &["is missing"]);
    assert_eq!(some.stdout.lines().count(), 1 + found);
    assert!(folder.run(KRON).stderr.contains("2 of 4 parts built"));
    // A table that is open finds the new parts.
    assert_eq!(table.stats(&()).unwrap(), whole.stats(&()).unwrap());
    folder.assert_fails("hideseek info -t d/part-00000.hideseek", 2, &["name its folder"]);
}

#[test]
fn other_options_are_refused_and_nothing_of_the_users_is_removed() {
    let folder = Folder::new();
    folder.stdout(
        "mkdir d && echo mine > d/notes && echo also mine > d/part-00001.hideseek && touch file",
    );
    folder.stdout(&format!("{KRON} && {KRON} --threads 1 --kernel queue"));
    let intact = files_in(&folder.path("d"));
    for options in ["--seed 2", "--no-counts", "--counts", "--sources 0..99", "--layout labels"] {
        folder.assert_fails(&format!("{KRON} {options}"), 1, &["will not replace d", "--force"]);
    }
    folder.assert_fails("hideseek build --generate kron:9 --parts 5 -t d", 1, &["in 4 parts"]);
    folder.assert_fails("hideseek build --generate kron:9 --force -t d", 1, &["--parts 4"]);
    folder.assert_fails("hideseek build --generate kron:9 -t d/plan.hideseek", 1, &["one file of"]);
    assert!(folder.stdout("hideseek build --part 1 -t d --dry-run").starts_with("storage"));
    folder.assert_fails("hideseek build --max 9 --parts 4 --force -t file", 1, &["it is a file"]);
    for wrong in [
        "--max 9 --part 1 -t d",
        "--part 4 -t d",
        "--part 0 -t e",
        "--parts 0 -t e",
        "--parts 50001 -t e",
    ] {
        folder.assert_fails(&format!("hideseek build {wrong}"), 2, &["part"]);
    }
    folder.assert_fails("hideseek build --generate kron:9 --parts 2 --size-limit 1kB -t e", 1, &[]);
    assert!(files_in(&folder.path("d")) == intact && !folder.path("e").exists());

    folder.stdout("rm d/plan.hideseek");
    folder.assert_fails("hideseek info -t d", 1, &["plan.hideseek", "missing"]);
    folder.assert_fails(&format!("{KRON} --seed 2"), 1, &["plan is lost", "--force"]);
    assert!(folder.run(KRON).stderr.contains("0 of 4 parts built"));

    folder.stdout("hideseek build --max 99 --parts 2 --force -t d && hideseek verify -t d");
    assert_eq!(
        folder.stdout("cat d/notes d/displaced-*/*; ls d | grep -c ^part-"),
        "mine\nalso mine\n2\n"
    );
}

const SIX_PARTS: &str = "hideseek build --generate kron:11 --parts 6 --threads 1";

#[test]
fn builds_may_race() {
    let folder = Folder::new();
    folder.stdout(&format!("{SIX_PARTS} -t calm"));
    folder.stdout(&format!(
        "echo 0 1 2 3 4 5 0 1 2 3 4 5 | xargs -n1 -P12 {SIX_PARTS} -t a/raced --part"
    ));
    assert!(files_in(&folder.path("a/raced")) == files_in(&folder.path("calm")));
}

/// Starts a build of the folder `killed`, and kills it as soon as it has written `file`. Returns
/// whether parts were still left to build.
fn kill_after(folder: &Folder, file: &str) -> bool {
    folder.stdout("rm -rf killed");
    let mut command = folder.command(HIDESEEK);
    command.args(SIX_PARTS.split(' ').skip(1)).args(["-t", "killed"]).stderr(Stdio::null());
    let mut build = command.spawn().unwrap();
    while !folder.path("killed").join(file).exists() && build.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    build.kill().unwrap();
    build.wait().unwrap();
    let info = Table::open(folder.path("killed")).unwrap().info(&());
    !info.expect("each part is whole or missing").missing_parts.is_empty()
}

#[test]
fn a_build_that_is_killed_midway_resumes() {
    let folder = Folder::new();
    folder.stdout(&format!("{SIX_PARTS} -t calm"));
    for file in ["plan.hideseek", "part-00000.hideseek", "part-00002.hideseek"] {
        // On a busy machine the build may finish first, which proves nothing.
        assert!((0..50).any(|_| kill_after(&folder, file)), "no kill after {file} hit the build");
        folder.stdout(&format!("{SIX_PARTS} -t killed && rm -f killed/.p*"));
        assert!(files_in(&folder.path("killed")) == files_in(&folder.path("calm")), "{file}");
    }
}

#[test]
fn a_plan_from_a_newer_release_is_neither_damaged_nor_lost() {
    let folder = Folder::new();
    folder.write("g", "1 2 0.3333333333333333\n2 3 1\n");
    let build = "hideseek build --graph g --directed --cost 3 --parts 2 -t d";
    folder.stdout(build);
    let mut plan = fs::read(folder.path("d/plan.hideseek")).unwrap();
    let tag = plan.windows(4).position(|it| it == b"WAYS").unwrap();
    plan[tag..tag + 4].copy_from_slice(b"NEXT");
    let body_end = 16 + u32::from_le_bytes(plan[12..16].try_into().unwrap()) as usize;
    let checksum = crc32fast::hash(&plan[..body_end]);
    plan[body_end..body_end + 4].copy_from_slice(&checksum.to_le_bytes());
    folder.write("d/plan.hideseek", plan);

    let before = files_in(&folder.path("d"));
    for line in ["hideseek info -t d", "hideseek build --part 1 -t d", build] {
        let ran = folder.assert_fails(line, 1, &["newer", "NEXT"]);
        assert!(!ran.stderr.contains("damaged") && !ran.stderr.contains("lost"), "{ran:?}");
    }
    assert!(files_in(&folder.path("d")) == before);
}

#[test]
fn a_part_that_meets_too_many_ways_replans_the_folder() {
    let (nodes, build) = (doubling(66).0, overflowing_late());
    let folder = Folder::new();
    let refused = Build { require_counts: true, ..build.clone() }.run(folder.path("strict"));
    assert!(matches!(refused, Err(Error::TooManyWays { .. })));
    assert_eq!(build.run(folder.path("once")).unwrap().uncounted, Some(Uncounted::TooManyWays));

    let path = folder.path("singly");
    assert_eq!(build.plan_parts(&path, &()).unwrap(), [0, 1, 2]);
    assert!(Table::open(&path).unwrap().has_counts());
    // All three have read the plan before the first replaces it.
    let plans = [0, 1, 2].map(|part| only(part).plan(&path, &()).unwrap());
    for plan in plans {
        plan.run(&()).unwrap();
    }
    build.run(&path).unwrap();
    assert!(files_in(&path) == files_in(&folder.path("once")));
    assert_eq!(Table::open(&path).unwrap().distance(0, nodes - 1).unwrap(), Some(65));
}

#[test]
fn more_parts_than_open_files_work() {
    let folder = Folder::new();
    let build = "hideseek build --generate urand:12 --no-counts";
    let stats = |table: &str| {
        folder.stdout(&format!("ulimit -n 40; {build} {table} && hideseek stats {}", &table[..4]))
    };
    assert_eq!(stats("-t d --parts 100"), stats("-t w"));
}

#[test]
fn a_part_that_changes_under_a_reader_is_an_error() {
    let folder = Folder::new();
    folder.stdout(KRON);
    let table = Table::open(folder.path("d")).unwrap();
    let stats = table.stats(&()).unwrap();
    folder.stdout(&format!("rm d/part-00001.hideseek && {KRON}"));
    assert_eq!(table.stats(&()).unwrap(), stats);
    let unread = Table::open(folder.path("d")).unwrap();
    folder.stdout(&format!("cp -r d old && {KRON} --seed 2 --force"));
    assert!(matches!(unread.stats(&()), Err(Error::Changed { .. })));
    let table = Table::open(folder.path("old")).unwrap();
    assert_eq!(table.stats(&()).unwrap(), stats);
    folder.stdout("truncate -s 100 old/part-00002.hideseek");
    // The table still maps the file that was cut, whatever becomes of its name.
    for command in ["true", "rm old/part-00002.hideseek", "hideseek build --part 2 -t old"] {
        folder.stdout(command);
        let error = table.stats(&()).unwrap_err();
        assert!(matches!(error, Error::Changed { path } if path.ends_with("part-00002.hideseek")));
    }
}

#[test]
fn headers_of_nonsense_with_valid_checksums_cannot_panic() {
    for options in ["--generate kron:7", "--generate roads:5 --layout labels", "--max 40"] {
        let folder = Folder::new();
        folder.stdout(&format!("hideseek build {options} --parts 2 -t d"));
        for (name, intact) in files_in(&folder.path("d")) {
            let (path, end) = (
                folder.path("d").join(name),
                16 + usize::from(u16::from_le_bytes([intact[12], intact[13]])),
            );
            for (at, byte) in (8..end).flat_map(|at| [0, 1, 3, 255].map(|byte| (at, byte))) {
                let mut bytes = intact.clone();
                bytes[at] = byte;
                let checksum = crc32fast::hash(&bytes[..end]);
                bytes[end..][..4].copy_from_slice(&checksum.to_le_bytes());
                fs::write(&path, bytes).unwrap();
                let _ = Table::open(folder.path("d"))
                    .map(|table| (table.get(20, 3), table.missing_parts()));
            }
            fs::write(&path, intact).unwrap();
        }
        folder.stdout("hideseek verify -t d");
    }
}

#[test]
fn a_dry_run_tells_the_size_and_writes_nothing() {
    for options in [
        "--generate kron:12",
        "--generate roads:60",
        "--max 20000",
        "--max 5000 --moves x+1",
        "--generate kron:4 --parts 50",
        "--generate kron:12 --parts 4",
    ] {
        let folder = Folder::new();
        // Under a low limit, `auto` would take landmarks for a small world.
        let limit = if options.contains("kron") { "" } else { "--size-limit 1kB" };
        let told = folder.stdout(&format!("hideseek build {options} {limit} --dry-run --json"));
        let told: serde_json::Value = serde_json::from_str(&told).unwrap();
        assert!(
            folder.names().is_empty() && told["memory_bytes"].is_u64() && told["seconds"].is_f64()
        );
        folder.stdout(&format!("hideseek build {options}"));
        let table = Table::open(folder.table_path()).unwrap();
        assert_eq!(told["storage"], table.storage().to_string());
        let ratio = told["bytes"].as_f64().unwrap() / table.bytes() as f64;
        assert!((0.7..1.3).contains(&ratio), "{options}: {ratio}");
    }
    let folder = Folder::new();
    folder.assert_fails(
        "hideseek build --generate kron:12 --layout tiles --size-limit 1MB",
        1,
        &["--parts"],
    );
    let labels = folder.run("hideseek build --generate roads:60 --size-limit 1kB");
    assert!(labels.status == Some(1) && !labels.stderr.contains("--parts"));
}

/// Its ways pass 64 bits, but only in searches that planning does not make.
fn overflowing_late() -> Build {
    let (_, mut edges) = doubling(66);
    edges.extend((200..4000).map(|node| (node, 199, 1)));
    let graph = Some(Network::numbered(6000, &edges, true).unwrap());
    Build { graph, layout: LayoutChoice::Tiles, parts: Some(3), ..Build::default() }
}

#[test]
fn a_forced_build_that_fails_leaves_the_old_table() {
    let folder = Folder::new();
    folder.stdout(KRON);
    let (path, old) = (folder.path("d"), files_in(&folder.path("d")));
    let is_intact = || files_in(&path) == old && fs::read_dir(&path).unwrap().count() == old.len();
    // The new plan fits under this limit on a file's size, and no part does.
    let new = "hideseek build --generate urand:11 --parts 2 --force";
    folder.stdout(&format!("{new} -t fresh"));
    let blocks = fs::metadata(folder.path("fresh/plan.hideseek")).unwrap().len() / 512 + 1;
    for part in ["", "--part 1"] {
        let line = format!("ulimit -f {blocks}; {new} {part} -t d");
        folder.assert_fails(&line, 1, &["cannot write", "part-0000"]);
        assert!(is_intact(), "{part}");
    }

    let strict = Build { force: true, require_counts: true, ..overflowing_late() };
    drop(strict.plan(&path, &()).unwrap());
    assert!(matches!(strict.run(&path), Err(Error::TooManyWays { .. })));
    assert!(matches!(strict.plan_parts(&path, &()), Err(Error::TooManyWays { .. })));
    let unbuilt = strict.plan_replacement(&path, &()).unwrap().unwrap();
    assert!(matches!(unbuilt.commit(), Err(Error::MissingPart { .. })));
    assert!(is_intact());

    folder.stdout(&format!("echo 0 1 0 1 | xargs -n1 -P4 {new} -t d --part"));
    assert!(files_in(&path) == files_in(&folder.path("fresh")));
    assert_eq!(fs::read_dir(&path).unwrap().count(), 3);
}

#[test]
fn a_forced_build_gives_the_files_of_a_fresh_one() {
    let labels = Build { layout: LayoutChoice::Labels, ..generated(Generator::Roads(12)) };
    for build in [overflowing_late(), generated(Generator::Kron(8)), labels, classic(300)] {
        let (folder, build) = (Folder::new(), Build { parts: Some(3), force: true, ..build });
        folder.stdout(&format!("{KRON} && cp -r d planned"));
        let fresh = build.run(folder.path("fresh")).unwrap();
        let forced = build.run(folder.path("d")).unwrap();
        assert_eq!((forced.parts_built, forced.bytes), (Some(3), fresh.bytes));
        assert!(forced.threads > 0);
        assert_eq!(build.plan_parts(folder.path("planned"), &()).unwrap(), [1, 2]);
        build.run(folder.path("planned")).unwrap();
        for name in ["d", "planned"] {
            assert!(files_in(&folder.path(name)) == files_in(&folder.path("fresh")), "{name}");
        }
    }
}

#[test]
fn replaced_files_keep_their_mode_and_read_only_ones_stay() {
    let folder = Folder::new();
    let mode = |name: &str| fs::metadata(folder.path(name)).unwrap().mode() & 0o777;
    folder.stdout(&format!("{KRON} && chmod 600 d/* && {KRON} --seed 2 --force"));
    folder.stdout(&format!("truncate -s 99 d/plan.hideseek && {KRON} --seed 2"));
    let intact = files_in(&folder.path("d"));
    assert!(intact.iter().all(|(name, _)| mode(&format!("d/{name}")) == 0o600));

    for file in ["d/plan.hideseek", "d/part-00000.hideseek", "d/part-00003.hideseek"] {
        folder.stdout(&format!("chmod 600 d/* && chmod 400 {file}"));
        for build in [KRON, "hideseek build --max 9 --parts 2 -t d"] {
            folder.assert_fails(&format!("{build} --force"), 1, &[file, "read-only"]);
            assert!(files_in(&folder.path("d")) == intact);
        }
        folder.stdout(&format!("{KRON} --seed 2 --force"));
    }
    folder.stdout("P=d/part-00003.hideseek; chmod 600 $P; truncate -s 99 $P; chmod 400 $P");
    folder.assert_fails("hideseek build --part 3 -t d", 1, &["read-only"]);
}

#[test]
fn a_plan_without_parts_does_not_block_the_advice() {
    let folder = Folder::new();
    let (_, mut edges) = doubling(66);
    edges.extend((200..6000).map(|node| (node, 199, 1)));
    folder.write("g", String::from_iter(edges.iter().map(|(n, k, _)| format!("{n} {k}\n"))));
    let build = "hideseek build --graph g --directed --layout tiles --parts 1 -t d";
    let refusal = folder.assert_fails(&format!("{build} --counts"), 1, &["64 bits"]).stderr;
    assert_eq!(folder.stdout("ls d"), "plan.hideseek\n");
    let advised = refusal.split([' ', ',']).find(|word| word.starts_with("--")).unwrap();
    folder.stdout(&format!("{build} {advised} && hideseek verify -t d"));
}

#[test]
fn a_build_whose_plan_is_replaced_does_not_take_the_folder_back() {
    let folder = Folder::new();
    let build = |scale| Build { parts: Some(2), ..generated(Generator::Kron(scale)) };
    let [first, second] = [8, 9].map(|scale| build(scale).plan(folder.path("d"), &()).unwrap());
    assert!(matches!(first.run(&()), Err(Error::WouldReplace { .. })));
    second.run(&()).unwrap();
}

/// Runs a program as on a file system that cannot sync a folder, or rename without replacing. As on
/// Windows, no file can be replaced while the program maps it.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
const LIMITED_FILE_SYSTEM: &str = r#"
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

int fsync(int fd) {
    struct stat file;
    if (fstat(fd, &file) == 0 && S_ISDIR(file.st_mode)) return errno = EINVAL, -1;
    return syscall(SYS_fsync, fd);
}

static int is_mapped(const char *path) {
    char full[4096], line[8192];
    if (!realpath(path, full)) return 0;
    FILE *maps = fopen("/proc/self/maps", "r");
    int found = 0;
    while (fgets(line, sizeof line, maps)) found |= strstr(line, full) && !strstr(line, "(deleted)");
    fclose(maps);
    return found;
}

int rename(const char *from, const char *to) {
    return is_mapped(to) ? (errno = EACCES, -1) : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

__attribute__((constructor)) static void refuse_renameat2(void) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_renameat2, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOTSUP),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {4, steps};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
        abort();
}
"#;

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[test]
fn parts_need_only_plain_renames_and_links() {
    let folder = Folder::new();
    folder.write("limited.c", LIMITED_FILE_SYSTEM);
    folder.stdout("cc -shared -fPIC limited.c -o limited.so");
    for build in [KRON, &format!("{KRON} --seed 2 --force"), "hideseek build --max 9 -t whole"] {
        folder.stdout(&format!("LD_PRELOAD=./limited.so {build}"));
    }
    folder.stdout("hideseek verify -t d && hideseek verify -t whole");
    assert_eq!(fs::read_dir(folder.path("d")).unwrap().count(), 5);
}

#[cfg(target_os = "linux")]
#[test]
fn a_dry_run_covers_the_memory_that_reading_the_graph_takes() {
    const EDGES: u64 = 6_000_000;
    let folder = Folder::new();
    // Parallel edges are merged, so only reading them takes memory: at least their ends and costs.
    folder.stdout(&format!("yes '1 2 3' | head -n {EDGES} > many; echo 1 2 3 > one"));
    let [many, one] = ["many", "one"].map(|graph| {
        let line = format!("hideseek build --graph {graph} --directed --cost 3 --dry-run --json");
        let told: serde_json::Value = serde_json::from_str(&folder.stdout(&line)).unwrap();
        told["memory_bytes"].as_u64().unwrap()
    });
    assert!(many > one + 8 * EDGES, "{many} against {one}");
}
